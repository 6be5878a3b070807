"""Work on fixed chunks of documents in threads, with the same bits at any thread count."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import copy_context
from itertools import pairwise
from operator import iadd
from typing import Any, TypeVar

import numpy as np

from topicweft.runtime.processes import allowed_cores, available_cores
from topicweft.runtime.progress import show_progress

Item = TypeVar("Item")
Result = TypeVar("Result")

_USUAL_CHUNKS = 8
_FEWEST_TOKENS, _MOST_TOKENS = 20_000, 1_000_000
_BLOCK_CELLS = 1 << 17  # few enough to stay in the cache, and enough to outweigh a task's cost
_RANGE_ITEMS = 1 << 18  # likewise


class _Kept(threading.local):
    """Each thread has its own, so that a task which maps in turn cannot wait for its own pool."""

    def __init__(self) -> None:
        self.pools: dict[int, ThreadPoolExecutor] = {}
        self.abandoned = threading.Event()


_kept = _Kept()


def count_chunks(n_tokens: int) -> int:
    return max(1, min(_USUAL_CHUNKS, n_tokens // _FEWEST_TOKENS), -(-n_tokens // _MOST_TOKENS))


def chunk_bounds(token_starts: np.ndarray) -> list[tuple[int, int]]:
    """Ranges of documents with about equal numbers of tokens. They depend on the corpus alone, never on threads."""
    n_documents, n_tokens = len(token_starts) - 1, int(token_starts[-1])
    cuts = np.searchsorted(token_starts, np.linspace(0, n_tokens, count_chunks(n_tokens) + 1)[1:-1])
    return list(pairwise(sorted({0, *cuts.tolist(), n_documents})))


@contextmanager
def keeping_threads(n_threads: int | None) -> Iterator[None]:
    """For a loop of short maps, which would each start threads of their own. The threads end with the block."""
    n_threads = n_threads or available_cores()
    with ThreadPoolExecutor(n_threads) as pool:
        before, _kept.pools = _kept.pools, {n_threads: pool}
        try:
            yield
        finally:
            _kept.pools = before


def _pool(n_threads: int) -> AbstractContextManager[ThreadPoolExecutor]:
    kept = _kept.pools.get(n_threads)
    return nullcontext(kept) if kept else ThreadPoolExecutor(n_threads)


def map_in_order(
    function: Callable[[Item], Result], items: Iterable[Item], n_threads: int | None
) -> Generator[Result, None, None]:
    """Yield results in the order of `items`, holding only a few at a time. None means every core."""
    n_threads = n_threads or available_cores()
    if n_threads == 1:
        yield from map(function, items)
        return
    with _pool(n_threads) as pool:
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > 2 * n_threads:  # so that one slow item leaves no thread idle
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def fold_in_order(
    function: Callable[[Item], Result], items: Sequence[Item], take: Callable[[Result], None], n_threads: int | None
) -> None:
    """Call `take` on each result, one at a time and in the order of `items`.

    This thread works too, and whichever has the next result takes it. For short items that beats `map_in_order`, whose
    caller must wake for each result and take a core from a worker.
    """
    n_threads = n_threads or available_cores()
    waiting, turn, taking = deque(enumerate(items)), 0, threading.Lock()
    ready: dict[int, Result] = {}

    def take_ready(may_wait: bool) -> None:
        nonlocal turn
        if taking.acquire(blocking=may_wait):
            try:
                while turn in ready:
                    take(ready.pop(turn))
                    turn += 1
            finally:
                taking.release()

    def work() -> None:
        try:
            while claimed := _pop(waiting):
                if _kept.abandoned.is_set():
                    raise CancelledError
                ready[claimed[0]] = function(claimed[1])
                take_ready(may_wait=len(ready) > n_threads)  # waiting keeps results from piling up
        finally:
            waiting.clear()  # after an error, the others stop too

    with _pool(n_threads) as pool:
        others = [pool.submit(work) for _ in range(min(n_threads, len(items)) - 1)]
        try:
            work()
        finally:
            wait(others)
        for other in others:
            other.result()
    take_ready(may_wait=True)


def _pop(waiting: deque[Item]) -> Item | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def map_together(function: Callable[[Item], Result], items: Sequence[Item], n_threads: int | None) -> list[Result]:
    results: list[Result] = []
    fold_in_order(function, items, results.append, n_threads)
    return results


def side_by_side(first: Callable[[], Item], second: Callable[[], Result], n_threads: int | None) -> tuple[Item, Result]:
    """For two jobs that have serial stretches, each of which the other can fill. Only the first shows its progress."""
    if (n_threads or available_cores()) == 1:
        return first(), second()
    abandoned = threading.Event()

    def run_second() -> Result:
        _kept.abandoned = abandoned
        with show_progress(False):
            return second()

    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(copy_context().run, run_second)
        try:
            return first(), other.result()
        finally:
            abandoned.set()  # so that after an error or Ctrl-C, the second stops at its next item


def sum_in_order(function: Callable[[Item], tuple], items: Sequence[Item], n_threads: int | None) -> list[Any]:
    """The sums of the results' fields, for one item or more. The first result's arrays take the sums."""
    totals: list[Any] = []

    def add(result: tuple) -> None:
        totals[:] = map(iadd, totals, result) if totals else result

    fold_in_order(function, items, add, n_threads)
    return totals


def map_runs(function: Callable[[int, int], Result], starts: np.ndarray) -> list[Result]:
    """Share out work on text by ranges of its runs, at least one. Where they are cut must not change the result."""
    n_ranges = min(len(starts) - 1, int(starts[-1] - starts[0]) // _RANGE_ITEMS)
    cuts = np.searchsorted(starts, np.linspace(starts[0], starts[-1], n_ranges + 1)[1:-1]).tolist()
    ranges = list(pairwise([0, *cuts, len(starts) - 1]))
    return map_together(lambda bounds: function(*bounds), ranges, allowed_cores())


def map_blocks(function: Callable[[slice], Result], shape: tuple[int, ...], n_threads: int | None) -> list[Result]:
    """Share out an M-step's work on a table, by runs of rows that depend on its shape alone."""
    n_rows, n_columns = shape
    step = max(1, _BLOCK_CELLS // n_columns)
    blocks = [slice(first, first + step) for first in range(0, n_rows, step)]
    return map_together(function, blocks, n_threads)
