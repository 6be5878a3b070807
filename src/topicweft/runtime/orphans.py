"""A child ends with its parent, even if that was killed outright and could tell nobody."""

import ctypes
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from functools import partial

_SECONDS_BETWEEN_LOOKS = 0.2
_PR_SET_PDEATHSIG = 1  # from Linux's prctl.h


def end_with_parent(parent: int) -> None:
    """For a child that runs our code. The parent gives its own id, since it may be gone before the child can ask."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def tie_to_parent() -> Callable[[], object] | None:
    """The `preexec_fn` for another program, which the calling thread must wait for. Only Linux has such a tie."""
    if sys.platform != "linux":
        return None
    return partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
