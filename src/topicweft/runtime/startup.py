"""How our own commands start a process. Importing the package as a library changes none of this."""

import atexit
import gc
import os

# Importing scikit-learn takes longer than a small fit, and a command has no use for pipelines or cloning.
is_command = False


def start_command() -> None:
    """Call this before any model is imported."""
    global is_command
    is_command = True
    # The libraries make a million lasting objects as they load. Searching those for cycles took a fifth of a small fit.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # fits use no others, and idle ones spin
