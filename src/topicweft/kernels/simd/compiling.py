"""The one decorator that compiles our kernels."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

from topicweft.sources import source_hash

Function = TypeVar("Function", bound=Callable[..., Any])

# Enough to vectorise sums, while infinities and NaN keep their meaning.
VECTOR_MATH = {"reassoc", "contract", "arcp", "nsz"}


def kernel(**options: Any) -> Callable[[Function], Function]:
    """`numba.njit` for a serial kernel that releases the GIL, cached on disk.

    Numba's cache misses an edit to a callee in another file, and a read-only install has no room for it, so each
    module gets a folder in the user's cache that is named after its source and all that it imports.

    A kernel is inlined into its callers. Otherwise a call reaches one of several copies, by what was compiled or loaded
    first, and each copy may group its sums in its own way: a first run would differ from all that follow.
    """

    def compile_lazily(function: Function) -> Function:
        root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("topicweft") / "kernels")
        config: Any = numba.config
        previous = config.CACHE_DIR
        config.CACHE_DIR = str(root / source_hash(function.__module__.removeprefix("topicweft.")))
        jit = {"nogil": True, "forceinline": True, "error_model": "numpy", **options}
        try:
            return cast(Function, numba.njit(cache=True, **jit)(function))
        except RuntimeError:  # no folder is writable
            return cast(Function, numba.njit(**jit)(function))
        finally:
            config.CACHE_DIR = previous

    return compile_lazily
