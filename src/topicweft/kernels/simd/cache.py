"""Where compiled kernels are kept."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from topicweft.runtime.sources import source_hash

_SECONDS_BETWEEN_TRIES = 0.02


def folder_of(module: str) -> Path:
    """Numba's own cache misses an edit to a callee in another file, and a read-only install has no room for it.

    So each module has a folder in the user's cache, which is named after its source and all that it imports.
    """
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("topicweft") / "kernels")
    return root / source_hash(module.removeprefix("topicweft."))


@contextmanager
def locked(path: Path, while_waiting: Callable[[], None]) -> Iterator[None]:
    """Wait for a process that is compiling the same kernel. This only saves work, so it is skipped where it fails."""
    with ExitStack() as stack:
        with suppress(OSError, ImportError):
            import fcntl

            path.parent.mkdir(parents=True, exist_ok=True)
            file = stack.enter_context(path.open("ab"))
            while True:
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                except BlockingIOError:
                    while_waiting()
                    time.sleep(_SECONDS_BETWEEN_TRIES)
        yield
