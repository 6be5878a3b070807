"""How our own commands start a process. Importing the package as a library changes none of this."""

import atexit
import gc
import os


def start_command() -> None:
    """Call this before any library is imported."""
    # The libraries make a million lasting objects as they load. Searching those for cycles took a fifth of a small fit.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # fits use no others, and idle ones spin
