"""Whole commands, as a user would type them. Contestants take turns, so that a drifting machine slows all alike."""

import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

_PROGRAMS = {"topicweft": ["-m", "topicweft"], "peer": [str(Path(__file__).with_name("commands.peers.py"))]}


def take_turns(
    folder: Path, tables: str, set_up: list[str], contestants: dict[str, list[str]], rounds: int
) -> dict[str, Any]:
    """Each contestant's seconds in each round, for all its commands together, and its largest process.

    A command starts with one of `_PROGRAMS`. `set_up` is not timed.
    """
    seconds: dict[str, list[float]] = {name: [] for name in contestants}
    megabytes = dict.fromkeys(contestants, 0)
    with TemporaryDirectory(dir=folder) as name:
        work = Path(name).absolute()
        for table in Path(tables).glob("*.csv"):
            (work / table.name).symlink_to(table.absolute())
        for command in set_up:
            _run(command, work)
        for _ in range(rounds):
            for name, commands in contestants.items():
                times, sizes = zip(*(_run(command, work) for command in commands), strict=True)
                seconds[name].append(sum(times))
                megabytes[name] = max(megabytes[name], *sizes)
    return {"seconds": seconds, "largest_mb": megabytes}


def _run(command: str, work: Path) -> tuple[float, int]:
    program, *arguments = shlex.split(command)
    # Each program chooses its own threads, and Python keeps its byte code, as on a user's machine.
    unset = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "PYTHONDONTWRITEBYTECODE")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    print(command, flush=True)
    began = time.perf_counter()
    process = subprocess.Popen([sys.executable, *_PROGRAMS[program], *arguments], cwd=work, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"`{command}` failed")
    return seconds, round(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)
