"""The two decorators that compile our kernels. Both give serial functions that release the GIL and are cached on disk.

The same input must give the same bits, wherever its arrays lie in memory. LLVM guards a vector loop with a test of the
distance between its arrays, and takes a scalar loop if two are close. Under fast math those loops round differently.
So a `kernel` computes exactly as written, and only a kernel that is `in_place`, which needs no such test, may regroup.

Numba would optimise each kernel and make machine code of it, and do both again within every caller. Here an `in_place`
kernel that another calls stays plain LLVM code, and only what Python calls is optimised, once and whole.

With NUMBA_DISABLE_JIT=1 every kernel runs as the Python that it is written in, where a debugger can step through it.
"""

import logging
import threading
from collections.abc import Callable
from functools import cache, cached_property, update_wrapper
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Literal, TypeVar, cast

import llvmlite.binding as llvm
import numba
import numpy as np
from numba import extending
from numba.core import caching, codegen, compiler, event
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

from topicweft.kernels.simd.cache import folder_of, locked
from topicweft.kernels.simd.interrupts import hold_interrupts, raise_if_interrupted

log = logging.getLogger(__name__)

Function = TypeVar("Function", bound=Callable[..., Any])
# How a kernel joins its callers. As "source" it takes on their rules; "never" suits a long one that is called often.
Inlining = Literal["code", "source", "never"]

REGROUPED = frozenset({"reassoc", "contract", "arcp", "nsz"})  # vectorises sums; infinities and NaN keep their meaning
FUSED = frozenset({"contract"})  # a * b + c may be rounded once
EXACT: frozenset[str] = frozenset()

_IS_COMPILED = not cast(Any, numba.config).DISABLE_JIT
_choosing_folder = threading.Lock()


def kernel(inline: Inlining = "code") -> Callable[[Function], Function]:
    """A kernel that may allocate. It takes several times as long to compile as one that does not."""
    return lambda function: _as_kernel(function, inline, fastmath=False)


def in_place(math: frozenset[str] = REGROUPED, inline: Inlining = "code") -> Callable[[Function], Function]:
    """A kernel that cannot allocate, so taking a row of a table is free.

    What it writes through one array of its arguments, it must not read or write through another.
    """
    return lambda function: _as_kernel(function, inline, fastmath=set(math), _nrt=False)


def intrinsic(plain: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """An operation that is written as LLVM code. `plain` does the same in NumPy, for when nothing is compiled."""
    return extending.intrinsic if _IS_COMPILED else lambda definition: plain


def _as_kernel(function: Callable[..., Any], inline: Inlining, **options: Any) -> Any:
    if _IS_COMPILED:
        return Kernel(function, inline, **options)
    return np.errstate(all="ignore")(function)  # as in compiled code, where a hash overflows on purpose


class Kernel:
    """Python calls its `entry`, and other kernels its part. Neither exists until it is used."""

    def __init__(self, function: Callable[..., Any], inline: Inlining, **options: Any) -> None:
        update_wrapper(self, function)
        self.py_func, self.targetoptions = function, {"inline": "always" if inline == "source" else "never"}
        self._is_inlined, self._allocates = inline != "never", options.get("_nrt", True)
        self._options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.entry(*arguments, **named)

    @cached_property
    def entry(self) -> Any:
        entry = self._dispatcher(_EntryCompiler)
        folder, compile_or_load = folder_of(self.py_func.__module__), entry._compile_for_args
        entry._cache = _cache_in(folder, self.py_func) or entry._cache

        @hold_interrupts()
        def prepare(*arguments: Any, **named: Any) -> Any:
            with locked(folder / f"{self.py_func.__name__}.lock", raise_if_interrupted), global_compiler_lock:
                rtsys.initialize(entry.targetctx)  # even a kernel that does not allocate may call numba's runtime
                return compile_or_load(*arguments, **named)

        entry._compile_for_args = prepare
        return entry

    @cached_property
    def _numba_type_(self) -> Any:
        part = self._dispatcher(_PartCompiler, no_cpython_wrapper=True, forceinline=self._is_inlined)
        # Or each constant argument would be compiled apart.
        resolve = part.get_call_template
        part.get_call_template = lambda kinds, named: resolve(tuple(map(numba.types.unliteral, kinds)), named)
        self._part = part  # its type holds it only weakly
        return part._numba_type_

    def _dispatcher(self, pipeline: type, **options: Any) -> Any:
        """A kernel that allocates keeps numba's own passes, which take out most of its reference counts."""
        chosen = compiler.Compiler if self._allocates else pipeline
        return numba.njit(pipeline_class=chosen, **self._options, **options)(self.py_func)


class _Cache(caching.FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own would first import all that compiling needs, which takes longer than a small job."""
        found = cast(Any, self)._load_overload(signature, context)
        if found is None:
            _announce()
        return found


@cache
def _announce() -> None:
    log.info("compiling for this machine; later runs will not need to")


def _cache_in(folder: Path, function: Callable[..., Any]) -> _Cache | None:
    config: Any = numba.config
    with _choosing_folder:
        previous, config.CACHE_DIR = config.CACHE_DIR, str(folder)
        try:
            return _Cache(function)
        except RuntimeError:  # no folder is writable
            return None
        finally:
            config.CACHE_DIR = previous


class _Part(codegen.JITCodeLibrary):
    """LLVM code that is only ever linked into another library."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = cast(Any, self)._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda name, environment: None)


class _Whole(codegen.JITCodeLibrary):
    """An entry with its parts."""

    _optimize_functions = _Part._optimize_functions

    def _optimize_final_module(self) -> None:
        own: Any = self
        # A shared part would be one of several copies, by what was loaded first, and each may group its sums its way.
        for function in own._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr and function.name.startswith("_ZN"):
                function.linkage = "internal"
        tuning = llvm.create_pipeline_tuning_options(speed_level=3)
        # Our loops are short. Taking four vectors a turn would leave most of each to the scalar remainder.
        tuning.loop_vectorization, tuning.loop_interleaving, tuning.slp_vectorization = True, False, False
        builder = llvm.create_pass_builder(own._codegen._tm, tuning)
        builder.getModulePassManager().run(own._final_module, builder)


class _EntryCompiler(compiler.Compiler):
    library: Any = _Whole

    def define_pipelines(self) -> Any:
        state: Any = self.state
        state.flags.noalias = True  # the arguments do not overlap, as under C's `restrict`
        state.library = self.library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        return cast(Any, super()).define_pipelines()


class _PartCompiler(_EntryCompiler):
    library = _Part


class _BetweenPasses(event.Listener):
    def on_start(self, event: Any) -> None:
        raise_if_interrupted()

    def on_end(self, event: Any) -> None:
        pass


cast(Any, event).register("numba:run_pass", _BetweenPasses())
