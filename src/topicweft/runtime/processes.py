"""Share out work that holds the GIL, such as splitting text, among processes. Results never depend on their number.

`multiprocessing` would either run the caller's script again in each child, or fork a process that has threads.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import Any, TypeVar

from topicweft.errors import TopicweftError
from topicweft.runtime.orphans import end_with_parent
from topicweft.runtime.startup import start_command

Item = TypeVar("Item")
Result = TypeVar("Result")

CHARACTERS_PER_PROCESS = 2_000_000  # with less text, a process costs more to start than it saves
_MOST_PROCESSES = 8  # each holds its own copy of the libraries
_IDLE_SECONDS = 30  # after which a process ends by itself, and gives its memory back
_ITEMS_IN_HAND = 3  # for each child, so that none waits while the caller is busy with an item of its own


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Team:
    """The caller and its children, which start when they are first needed."""

    def __init__(self, most: int) -> None:
        self.most, self.size = most, 1
        self._pool: Any = None
        self._older_threads = set(threading.enumerate())
        self._starter = ThreadPoolExecutor(1, initializer=_block_interrupts)
        self.chores: list[Callable[[], object]] = []

    def grow(self, characters: int) -> None:
        size = min(self.most, _MOST_PROCESSES, 1 + characters // CHARACTERS_PER_PROCESS)
        if size > self.size:
            import loky

            self._stop_children()
            self.size = size
            self._pool = loky.ProcessPoolExecutor(
                size - 1,
                timeout=_IDLE_SECONDS,
                initializer=start_child,
                initargs=(os.getpid(),),
                env={"OPENBLAS_NUM_THREADS": "1"},
            )

    def submit(self, function: Callable[[Item], Result], item: Item) -> Future[Result]:
        """This may start the children. A thread does it, so that Ctrl-C cannot leave one half started."""
        return self._starter.submit(self._pool.submit, function, item).result()

    def shrink(self) -> None:
        self._stop_children()
        self._pool, self.size = None, 1

    def disband(self) -> None:
        self._starter.shutdown()
        self._stop_children()

    def _stop_children(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
            # loky does not wait for this thread, and reports a leak if the program ends while it frees the queue.
            for thread in set(threading.enumerate()) - self._older_threads:
                if thread.name == "QueueFeederThread":
                    thread.join(timeout=0.2)


def _block_interrupts() -> None:
    """Ctrl-C reaches the children too. Those that this thread starts inherit its block, and so print no traceback."""
    if sys.platform != "win32":
        from multiprocessing import resource_tracker

        resource_tracker.ensure_running()  # starting it later would lift the block
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def start_child(parent: int) -> None:
    """What a worker process does first."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    end_with_parent(parent)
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
        team.submit(_import, modules)
    return min(team.size, 1 + characters // CHARACTERS_PER_PROCESS)


def dismiss_children() -> None:
    """Take their memory back now. Any later work starts new ones."""
    if team := _team.get():
        team.shrink()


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

    # Items go out a few at a time and are never taken back: loky fails noisily if it is stopped with cancelled work.
    waiting, offered = deque(items), deque[Future[Result]]()
    try:
        with using_processes(1):
            while waiting:
                own = waiting.popleft()
                room = _ITEMS_IN_HAND * (team.size - 1) - sum(not future.done() for future in offered)
                for _ in range(min(room, len(waiting))):
                    offered.appendleft(team.submit(function, waiting.pop()))
                while team.chores:
                    team.chores.pop()()
                results.append(function(own))
                advance(1)
        for future in offered:
            results.append(future.result())
            advance(1)
    except BrokenProcessPool:
        raise TopicweftError(
            "a process that prepares text died, perhaps for lack of memory; run again, with fewer threads if need be"
        ) from None
    return results
