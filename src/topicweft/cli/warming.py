"""Compile on a second core during the first fit of a default model."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from topicweft.kernels.simd.cache import note_as_compiled, was_compiled
from topicweft.models.methods import methods_of
from topicweft.runtime.processes import available_cores

_DEFAULTS = methods_of("structure")[0], methods_of("phrases")[0]


@contextmanager
def compiling_ahead(method: str, n_threads: int | None) -> Iterator[Callable[[], None]]:
    """Around a fit. Yields this process's share of the work, which it is to do once it has read the text."""
    if method not in _DEFAULTS or (n_threads or available_cores()) == 1 or was_compiled(method):
        yield lambda: None
        return

    def share() -> None:
        from topicweft.kernels.ahead import JOBS

        for job in JOBS[method][:0:-1]:
            job()

    # The child only saves time: whatever it fails to compile, the fit compiles, and reports any error.
    command, quiet = [sys.executable, "-P", "-m", "topicweft.kernels.ahead", method], subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as child:
        try:
            yield share
        finally:
            child.kill()
    note_as_compiled(method)
