"""The fitting loop that every model shares: an E-step over chunks, then an M-step on their sums."""

import logging
from collections.abc import Callable, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from topicweft.engine.job import timed
from topicweft.engine.stage import Shards
from topicweft.engine.threads import fold_in_order, keeping_threads
from topicweft.errors import SettingsError, TopicweftError
from topicweft.kernels.some_rows import SomeRows
from topicweft.progress import progress

log = logging.getLogger(__name__)

Parameters = TypeVar("Parameters")
Chunk = TypeVar("Chunk")
Statistics = dict[str, Any]
StoppingRule = Callable[[list[float]], bool]
Placing = Callable[[list[Any]], list[Any] | Shards]  # leaves chunks in memory, or makes shards of them

_ROUNDING = 1e-6  # a relative fall that float32 sums can explain


class Stream(NamedTuple):
    """Names the random numbers of one chunk in one pass, so that they do not depend on where or when it runs."""

    seed: int
    chunk: int
    iteration: int

    def generator(self) -> np.random.Generator:
        return np.random.default_rng(list(self))


@dataclass
class Fit(Generic[Parameters]):
    parameters: Parameters
    states: list[Any]  # one for each chunk; shards keep their own
    history: list[float]  # the objective of each pass
    converged: bool


def relative_change_below(tolerance: float) -> StoppingRule:
    return lambda history: len(history) > 1 and abs(history[-1] - history[-2]) <= tolerance * abs(history[-2])


def past_the_plateau(tolerance: float, warm_up: int) -> StoppingRule:
    """Topics that start alike part slowly at first, so a small gain ends the fit only once gains are shrinking."""
    small = relative_change_below(tolerance)
    return lambda history: len(history) > warm_up and small(history) and bool(np.diff(history[-3:], 2)[0] <= 0)


def levelled_off(tolerance: float, window: int) -> StoppingRule:
    """For noisy objectives: the mean of the last window is hardly above that of the one before."""

    def stop(history: list[float]) -> bool:
        if len(history) < 2 * window:
            return False
        before, last = np.mean(history[-2 * window : -window]), np.mean(history[-window:])
        return bool(last - before <= tolerance * abs(before))

    return stop


def run_em(
    parameters: Parameters,
    chunks: Sequence[Chunk] | Shards,
    e_step: Callable[[Parameters, Chunk, Any, Stream], tuple[Statistics, Any]],
    m_step: Callable[[Parameters, Statistics], tuple[Parameters, float]],
    *,
    stop: StoppingRule,
    max_iter: int,
    seed: int,
    n_threads: int | None,
    label: str,
    states: Sequence[Any] | None = None,
    monotone: bool = True,
) -> Fit[Parameters]:
    """Alternate the steps until `stop` says so, or `max_iter` is reached, which is not convergence.

    `e_step` is a pure function of the parameters, a chunk, that chunk's state (None at first) and a stream. It returns
    fresh statistics, which are summed key by key in chunk order, and the chunk's next state. `SomeRows` sum to a whole
    table. `m_step` returns the next parameters and the objective of the pass. With `monotone`, a fall in the objective
    is logged as a warning.

    Shards keep their states on disk, write checkpoints, and resume from the last one.
    """
    shards = chunks if isinstance(chunks, Shards) else None
    if isinstance(chunks, Shards):
        fit = _resume(chunks, Fit(parameters, [], history=[], converged=False), max_iter, label)
    else:
        fit = Fit(parameters, list(states or [None] * len(chunks)), history=[], converged=False)

    def run_pass() -> Statistics:
        step = partial(_step, e_step, seed, len(fit.history))
        totals: Statistics = {}
        if isinstance(chunks, Shards):
            with closing(chunks.run_pass(step, fit.parameters, n_threads)) as results:
                for statistics in results:
                    _accumulate(totals, statistics)
            return totals

        def expect(number: int) -> Statistics:
            statistics, fit.states[number] = step(fit.parameters, chunks[number], fit.states[number], number)
            return statistics

        fold_in_order(expect, range(len(chunks)), partial(_accumulate, totals), n_threads)
        return totals

    timing = timed(f"fitting {label}") if shards else nullcontext()
    with progress(label, max_iter) as advance, timing, keeping_threads(n_threads):
        advance(len(fit.history))
        while len(fit.history) < max_iter and not fit.converged:
            fit.parameters, objective = m_step(fit.parameters, run_pass())
            if not np.isfinite(objective):
                raise TopicweftError(f"{label}: the objective became {objective} in pass {len(fit.history) + 1}")
            if monotone and fit.history and objective < fit.history[-1] - _ROUNDING * (1 + abs(fit.history[-1])):
                log.warning("%s: the objective fell from %.8g to %.8g", label, fit.history[-1], objective)
            fit.history.append(float(objective))
            fit.converged = stop(fit.history)
            if shards:
                shards.end_pass(fit, is_last=fit.converged or len(fit.history) == max_iter)
            advance(1)
    return fit


def _step(
    e_step: Callable[..., tuple[Statistics, Any]],
    seed: int,
    iteration: int,
    parameters: Any,
    chunk: Any,
    state: Any,
    number: int,
) -> tuple[Statistics, Any]:
    return e_step(parameters, chunk, state, Stream(seed, number, iteration))


def _resume(shards: Shards, fresh: Fit[Parameters], max_iter: int, label: str) -> Fit[Parameters]:
    fit = shards.resume()
    if fit is None:
        return fresh
    if len(fit.history) > max_iter:
        raise SettingsError(
            f"the fit in work_dir has made {len(fit.history)} passes, more than max_iter={max_iter}; "
            "raise max_iter, or choose another work_dir"
        )
    log.info("%s: resuming after pass %d", label, len(fit.history))
    return fit


def _accumulate(totals: Statistics, statistics: Statistics) -> None:
    for name, value in statistics.items():
        if isinstance(value, SomeRows):
            totals[name] = value.add_to(totals[name]) if name in totals else value.whole()
        elif name in totals:
            totals[name] += value
        else:
            totals[name] = value
