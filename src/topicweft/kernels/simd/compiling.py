"""The two decorators that compile our kernels. Both give serial functions that release the GIL and are cached on disk.

The same input must give the same bits, wherever its arrays lie in memory. LLVM guards a vector loop with a test of the
distance between its arrays, and takes a scalar loop if two are close. Under fast math those loops round differently.
So a `kernel` computes exactly as written, and only a kernel that is `in_place`, which needs no such test, may regroup.
"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import compiler, event
from platformdirs import user_cache_path

from topicweft.kernels.simd.interrupts import hold_interrupts, raise_if_interrupted
from topicweft.sources import source_hash

Function = TypeVar("Function", bound=Callable[..., Any])

REGROUPED = frozenset({"reassoc", "contract", "arcp", "nsz"})  # vectorises sums; infinities and NaN keep their meaning
FUSED = frozenset({"contract"})  # a * b + c may be rounded once
EXACT: frozenset[str] = frozenset()


def kernel(inline: str = "never") -> Callable[[Function], Function]:
    """A kernel that may allocate. With `inline="always"`, it becomes part of its caller and takes on its rules."""
    return lambda function: _compile_lazily(function, inline=inline, fastmath=False)


def in_place(math: frozenset[str] = REGROUPED) -> Callable[[Function], Function]:
    """A kernel that cannot allocate, so taking a row of a table is free.

    What it writes through one array of its arguments, it must not read or write through another.
    """
    return lambda function: _compile_lazily(function, fastmath=set(math), _nrt=False, pipeline_class=_WithoutAliases)


class _WithoutAliases(compiler.Compiler):
    """Tells LLVM that the arguments do not overlap, as C's `restrict` does."""

    def define_pipelines(self) -> Any:
        self.state.flags.noalias = True
        return cast(Any, super()).define_pipelines()


class _BetweenPasses(event.Listener):
    def on_start(self, event: Any) -> None:
        raise_if_interrupted()

    def on_end(self, event: Any) -> None:
        pass


cast(Any, event).register("numba:run_pass", _BetweenPasses())


def _compile_lazily(function: Function, **options: Any) -> Function:
    """Numba's cache misses an edit to a callee in another file, and a read-only install has no room for it, so each
    module gets a folder in the user's cache that is named after its source and all that it imports.

    A kernel is inlined into its callers. Otherwise a call reaches one of several copies, by what was compiled or loaded
    first, and each copy may group its sums in its own way: a first run would differ from all that follow.
    """
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("topicweft") / "kernels")
    config: Any = numba.config
    previous = config.CACHE_DIR
    config.CACHE_DIR = str(root / source_hash(function.__module__.removeprefix("topicweft.")))
    options = {"nogil": True, "forceinline": True, "error_model": "numpy", **options}
    try:
        compiled: Any = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no folder is writable
        compiled = numba.njit(**options)(function)
    finally:
        config.CACHE_DIR = previous
    compiled._compile_for_args = hold_interrupts()(compiled._compile_for_args)  # it also loads from the cache
    return cast(Function, compiled)
