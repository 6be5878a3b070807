"""All that touches numba or llvmlite. The other kernels are plain Python under the decorators of `compiling`.

These are the internals that we rely on. Check each before raising the upper bound on numba.

| what | where | why |
| --- | --- | --- |
| `numba.config.CACHE_DIR` | compiling | numba's cache misses an edit to a callee in another file |
| `_nrt=False` | compiling | counting references to each row of a table costs more than a short loop over it |
| `numba.core.compiler`, for its `noalias` flag | compiling | without it, a sum's last bits depend on addresses |
| `JITCodeLibrary`'s hooks, `_numba_type_`, `get_call_template` | compiling | to optimise once, not in every caller |
| `FunctionCache._load_overload`, `rtsys` | compiling | loading a cached kernel would import the whole compiler |
| `_compile_for_args`, `numba.core.event` | compiling | LLVM's callbacks would swallow Ctrl-C (see `interrupts`) |
| intrinsics, `llvmlite.ir`, `numba.core.cgutils` | lanes, vectors | numba has no vector type, bit cast or prefetch |
| `get_host_cpu_features`, `numba.config.CPU_FEATURES` | lanes | how many running sums fit in the registers |
"""
