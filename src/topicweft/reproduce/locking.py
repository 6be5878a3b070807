"""Keep two runs from writing one folder. Rule files import this, so it stays light."""

import sys
from pathlib import Path
from typing import IO

_HELD: list[IO[str]] = []


def hold_folder(folder: Path) -> None:
    """Until this process ends. Snakemake's own lock outlives a killed run and blocks the next, and this one cannot."""
    import fcntl

    folder.mkdir(parents=True, exist_ok=True)
    lock = (folder / ".lock").open("w")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        sys.exit(f"error: another run is under way in {folder}")
    except OSError:  # some cluster file systems have no locks
        print(f"warning: {folder} cannot be locked, so start no second run in it", file=sys.stderr)
    _HELD.append(lock)
