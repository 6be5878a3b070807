"""All that touches numba or llvmlite. The other kernels are plain Python under the decorators of `compiling`.

These are the internals that we rely on. Check each before raising the upper bound on numba. One earns its place only
if it keeps results right and repeatable, or saves about a second or a fifth of a usual command.

| what | where | without it |
| --- | --- | --- |
| `numba.config.CACHE_DIR` | compiling | numba's cache would miss an edit to a callee in another file |
| `numba.core.compiler`, for its `noalias` flag | compiling | a sum's last bits would depend on addresses |
| `_compile_for_args`, `numba.core.event` | compiling | LLVM's callbacks would swallow Ctrl-C (see `interrupts`) |
| `_nrt=False` | compiling | counting references to each row of a table would nearly double a large fit's work |
| `JITCodeLibrary`'s hooks, `_numba_type_`, `get_call_template` | compiling | a large fit would work a fifth more |
| `FunctionCache._load_overload`, `rtsys` | compiling | every command would import the whole compiler, and hold it |
| intrinsics, `llvmlite.ir`, `numba.core.cgutils` | lanes, vectors | the hot loops would take 1.3 to 3 times as long |
"""
