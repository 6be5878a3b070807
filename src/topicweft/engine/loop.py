"""The fitting loop that every model shares, and the source of its chunks.

`Source` and `Chunks` hold a corpus in memory. Their subclasses in `shards` hold it on disk, for threads or Dask's
workers. A model uses the same few methods of either, and never asks which it has.
"""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from topicweft.corpus import Corpus
from topicweft.errors import SettingsError, TopicweftError
from topicweft.kernels.some_rows import SomeRows
from topicweft.runtime.progress import progress
from topicweft.runtime.threads import fold_in_order, keeping_threads, map_together
from topicweft.text.words import Tokenizer

log = logging.getLogger(__name__)

P = TypeVar("P")  # a model's parameters
Result = TypeVar("Result")
Statistics = dict[str, Any]
StoppingRule = Callable[[list[float]], bool]
Step = Callable[[Any, Any, Any, int], tuple[Statistics, Any]]  # parameters, chunk, state, number -> statistics, state
Encode = Callable[[Corpus], Any]  # documents -> arrays, by the vocabulary that the sample gave
LayOut = Callable[[Any, int], tuple[Any, Any]]  # arrays and their chunk's number -> the chunk, and a small summary
# How many documents of the whole corpus hold each word, given how to cut text into words and the fewest that matter.
CountWords = Callable[[Tokenizer, int], Mapping[str, int]]

_ROUNDING = 1e-6  # a relative fall that float32 sums can explain


class Stream(NamedTuple):
    """Names the random numbers of one chunk in one pass, so that they do not depend on where or when it runs."""

    seed: int
    chunk: int
    iteration: int

    def generator(self) -> np.random.Generator:
        return np.random.default_rng(list(self))


@dataclass
class Fit(Generic[P]):
    parameters: P
    history: list[float]  # the objective of each pass
    converged: bool


class Chunks:
    """Runs of documents, each with a summary and with the state that the last pass left."""

    def __init__(self, chunks: Sequence[Any], summaries: Sequence[Any] = (), states: Sequence[Any] = ()) -> None:
        self._chunks, self._summaries, self._states = chunks, summaries, list(states or [None] * len(chunks))

    def summaries(self) -> Iterable[Any]:
        return self._summaries

    def states(self) -> Iterable[Any]:
        return self._states

    def offer_states(self, of_sample: Callable[[Sequence[Any]], Iterable[Any]]) -> None:
        """Offer first states for the sample's chunks. Any other chunk starts from None."""
        self._states = list(of_sample(self._chunks))

    def allow_compaction(self, compact: Callable[[Any], Any]) -> None:
        """Say how a state may be made smaller, where keeping it is costly."""

    def resume(self, fresh: Fit[P]) -> Fit[P]:
        """The fit as its last checkpoint left it."""
        return fresh

    def run_pass(self, step: Step, parameters: Any, take: Callable[[Statistics], None], n_threads: int | None) -> None:
        """Give each chunk's statistics to `take`, in order."""

        def visit(number: int) -> Statistics:
            statistics, self._states[number] = step(parameters, self._chunks[number], self._states[number], number)
            return statistics

        fold_in_order(visit, range(len(self._chunks)), take, n_threads)

    def end_pass(self, fit: Fit, is_last: bool) -> None:
        """A chance for a checkpoint."""


class Source:
    """A corpus to fit. The phrases and the start come from its sample, which in memory is the whole of it."""

    gathered_share = 1.0  # of the documents, that summaries may describe one by one

    def __init__(self, corpus: Any, n_threads: int | None = 1) -> None:
        self.corpus, self.n_threads = corpus, n_threads

    def prepare(self, from_sample: Callable[[Any, CountWords | None], Result]) -> Result:
        """What `from_sample` makes of the sample. Unless that is the whole corpus, it can count the words of the whole.

        This comes first.
        """
        return from_sample(self.corpus, None)

    def remember(self, stage: str, compute: Callable[[], Result]) -> Result:
        """A costly result, which a resumed fit need not compute again."""
        return compute()

    def chunks(self, sample: Any, encode: Encode, lay_out: LayOut) -> Chunks:
        """The whole corpus. `sample` is encoded already, and has a method `split`."""
        parts = list(enumerate(sample.split()))
        laid_out = map_together(lambda part: lay_out(part[1], part[0]), parts, self.n_threads)
        return Chunks([chunk for chunk, _ in laid_out], [summary for _, summary in laid_out])

    def place(self, stage: str, chunks: Sequence[Any]) -> Chunks:
        """Chunks that a later stage made, so that it has the same workers and checkpoints as the first."""
        return Chunks(chunks)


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
    parameters: P,
    chunks: Chunks,
    e_step: Callable[[P, Any, Any, Stream], tuple[Statistics, Any]],
    m_step: Callable[[P, Statistics], tuple[P, float]],
    *,
    stop: StoppingRule,
    max_iter: int,
    seed: int,
    n_threads: int | None,
    label: str,
    monotone: bool = True,
) -> Fit[P]:
    """Alternate the steps until `stop` says so, or `max_iter` is reached, which is not convergence.

    `e_step` is a pure function of the parameters, a chunk, that chunk's state (None at first) and a stream. It returns
    fresh statistics, which are summed key by key in chunk order, and the chunk's next state. `SomeRows` sum to a whole
    table. `m_step` returns the next parameters and the objective of the pass. With `monotone`, a fall in the objective
    is logged as a warning.
    """
    fit = chunks.resume(Fit(parameters, history=[], converged=False))
    if len(fit.history) > max_iter:
        raise SettingsError(
            f"the fit in work_dir has made {len(fit.history)} passes, more than max_iter={max_iter}; "
            "raise max_iter, or choose another work_dir"
        )
    if fit.history:
        log.info("%s: resuming after pass %d", label, len(fit.history))
    with progress(label, max_iter) as advance, keeping_threads(n_threads):
        advance(len(fit.history))
        while len(fit.history) < max_iter and not fit.converged:
            totals: Statistics = {}
            step = partial(_step, e_step, seed, len(fit.history))
            chunks.run_pass(step, fit.parameters, partial(_accumulate, totals), n_threads)
            fit.parameters, objective = m_step(fit.parameters, totals)
            if not np.isfinite(objective):
                raise TopicweftError(f"{label}: the objective became {objective} in pass {len(fit.history) + 1}")
            if monotone and fit.history and objective < fit.history[-1] - _ROUNDING * (1 + abs(fit.history[-1])):
                log.warning("%s: the objective fell from %.8g to %.8g", label, fit.history[-1], objective)
            fit.history.append(float(objective))
            fit.converged = stop(fit.history)
            chunks.end_pass(fit, is_last=fit.converged or len(fit.history) == max_iter)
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


def _accumulate(totals: Statistics, statistics: Statistics) -> None:
    for name, value in statistics.items():
        if isinstance(value, SomeRows):
            totals[name] = value.add_to(totals[name]) if name in totals else value.whole()
        elif name in totals:
            totals[name] += value
        else:
            totals[name] = value
