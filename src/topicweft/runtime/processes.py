"""Share out work that holds the GIL, such as splitting text, among processes. Results never depend on their number.

`multiprocessing` would either run the caller's script again in each child, or fork a process that has threads.
"""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import Any, TypeVar

from topicweft.errors import TopicweftError
from topicweft.runtime.startup import start_command

Item = TypeVar("Item")
Result = TypeVar("Result")

CHARACTERS_PER_PROCESS = 2_000_000  # with less text, a process costs more to start than it saves
_MOST_PROCESSES = 8  # each holds its own copy of the libraries
_IDLE_SECONDS = 30  # after which a process ends by itself, so that a killed fit leaves none


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Team:
    """The caller and its children, which start when they are first needed."""

    def __init__(self, most: int) -> None:
        self.most, self.size = most, 1
        self.pool: Any = None
        self.chores: list[Callable[[], object]] = []

    def grow(self, characters: int) -> None:
        size = min(self.most, _MOST_PROCESSES, 1 + characters // CHARACTERS_PER_PROCESS)
        if size > self.size:
            import loky

            self.disband()
            self.size = size
            self.pool = loky.ProcessPoolExecutor(
                size - 1,
                timeout=_IDLE_SECONDS,
                initializer=_start_child,
                env={"OPENBLAS_NUM_THREADS": "1"},
            )

    def disband(self) -> None:
        if self.pool is not None:
            self.pool.shutdown(kill_workers=True)


def _start_child() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    start_command()


_team: ContextVar[_Team | None] = ContextVar("team", default=None)


@contextmanager
def using_processes(n_processes: int | None) -> Iterator[None]:
    """Allow so many in this block, the caller included. None means every core. Outside any block there is one."""
    most = 1 if multiprocessing.current_process().daemon else n_processes or available_cores()
    if (outer := _team.get()) and outer.most == most:
        yield
        return
    team = _Team(most)
    token = _team.set(team)
    try:
        yield
    finally:
        _team.reset(token)
        team.disband()


def allowed_cores() -> int:
    """Of the enclosing `using_processes`. Code that prepares text takes as many threads."""
    return team.most if (team := _team.get()) else 1


def processes_for(characters: int, *modules: str) -> int:
    """Start the children that this much text is worth, and count all who will work. Each imports `modules` ahead."""
    if (team := _team.get()) is None:
        return 1
    team.grow(characters)
    for _ in range(team.size - 1 if modules else 0):
        team.pool.submit(_import, modules)
    return min(team.size, 1 + characters // CHARACTERS_PER_PROCESS)


def _import(modules: Sequence[str]) -> None:
    for module in modules:
        import_module(module)


def while_children_work(chore: Callable[[], object]) -> None:
    """Put off the caller's `chore` until its children next have work, if it has any children."""
    if (team := _team.get()) and team.size > 1:
        team.chores.append(chore)
    else:
        chore()


def map_in_processes(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    characters: int,
    advance: Callable[[float], None] = lambda amount: None,
) -> list[Result]:
    """`characters` measures the work. The caller takes items from the front, and its children from the back."""
    team, results = _team.get(), []
    if team is None or processes_for(characters) == 1:
        for item in items:
            results.append(function(item))
            advance(1)
        return results
    from loky import BrokenProcessPool

    try:
        offered = {place: team.pool.submit(function, items[place]) for place in range(len(items) - 1, 0, -1)}
        while team.chores:
            team.chores.pop()()
        with using_processes(1):
            for place, item in enumerate(items):
                is_ours = not place or offered[place].cancel()
                results.append(function(item) if is_ours else offered[place].result())
                advance(1)
    except BrokenProcessPool:
        raise TopicweftError(
            "a process that prepares text died, perhaps for lack of memory; run again, with fewer threads if need be"
        ) from None
    return results
