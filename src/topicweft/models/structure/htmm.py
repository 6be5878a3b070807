"""The hidden topic Markov model (Gruber, Rosen-Zvi and Weiss 2007)."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import ClassVar, NamedTuple

import numpy as np

from topicweft.engine.loop import Chunks, Statistics, Stream
from topicweft.kernels.chain.baselines import switching_forecast, switching_order_scores, switching_posteriors
from topicweft.kernels.chain.emissions import sum_rows
from topicweft.models.estimator import estimator
from topicweft.models.structure.base import Labelling
from topicweft.models.structure.baseline import MixtureBaseline, log_prior, scaled_exp
from topicweft.models.structure.chain import normalised
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.ordering import FunctionScorer, OrderScorer
from topicweft.models.structure.restarts import RestartedModel

_FOLD_IN_PASSES = 15


class _WordsAndSwitch(NamedTuple):
    log_words: np.ndarray  # (V, K)
    switch: float


@estimator
class HTMM(MixtureBaseline, RestartedModel):
    """A sentence keeps the last one's topic, or with probability `switch_` draws a topic from its document's mix.

    EM maximises the likelihood times the priors. `score` predicts each sentence with a mix estimated from those before
    it. Orders are compared under one mix that is estimated without regard to order; an order and its reverse tie.

    >>> from topicweft import HTMM
    >>> sentences = HTMM(3).fit("reviews.csv").annotate("reviews.csv")

    switch_: The probability that a sentence draws a new topic.
    """

    method: ClassVar[str] = "htmm"

    _saved: ClassVar[dict[str, str]] = {"switch_": ""}

    def _fit_words(self, data: Encoded) -> np.ndarray:
        prior = self._word_prior(data)
        n_openings = np.count_nonzero(np.diff(data.document_starts))

        def m_step(old: _WordsAndSwitch, totals: Statistics) -> tuple[_WordsAndSwitch, float]:
            # One pseudo-count each for keeping and for drawing holds the probability inside (0, 1).
            switch = (totals["draws"] - n_openings + 1) / (data.n_sentences - n_openings + 2)
            objective = totals["objective"] + np.vdot(prior, old.log_words) + np.log(old.switch * (1 - old.switch))
            return _WordsAndSwitch(np.log(normalised(totals["words"] + prior, axis=0)), float(switch)), objective

        def draw(rng: np.random.Generator) -> _WordsAndSwitch:
            return _WordsAndSwitch(np.log(self._starting_words(data, rng)), 0.5)

        chunks = [(chunk, self._mix_priors(chunk)) for chunk in data.split()]
        first = self._best_start(draw, lambda: Chunks(chunks), _e_step, m_step)
        fitted = self._run_em(first, Chunks(chunks), _e_step, m_step, self._stopping_rule())
        self.switch_ = fitted.switch
        return np.exp(fitted.log_words)

    def _emissions(self, data: Encoded) -> tuple[np.ndarray, np.ndarray]:
        return scaled_exp(self._log_emissions(data), self._allowed_topics(data)[data.sentence_documents])

    def _fold_in(self, data: Encoded, emissions: np.ndarray, switch: float) -> np.ndarray:
        priors = self._mix_priors(data)
        mixes = normalised(priors)
        for _ in range(_FOLD_IN_PASSES):
            mixes = normalised(switching_posteriors(emissions, data.document_starts, mixes, switch)[1] + priors)
        return mixes

    def _label(self, data: Encoded) -> Labelling:
        emissions, _ = self._emissions(data)
        mixes = self._fold_in(data, emissions, self.switch_)
        posteriors = normalised(switching_posteriors(emissions, data.document_starts, mixes, self.switch_)[0])
        return Labelling(posteriors, posteriors.argmax(axis=1))

    def _log_likelihood(self, data: Encoded) -> float:
        emissions, scales = self._emissions(data)
        return switching_forecast(emissions, data.document_starts, self._mix_priors(data), self.switch_) + scales.sum()

    def _scorers(self, data: Encoded) -> Iterator[OrderScorer]:
        emissions, _ = self._emissions(data)
        mixes = self._fold_in(data, emissions, 1.0)  # a mix fitted to the input order would favour it
        for mix, (first, stop) in zip(mixes, pairwise(data.document_starts), strict=True):
            yield FunctionScorer(partial(switching_order_scores, emissions[first:stop], mix, self.switch_))

    def _sample_topics(self, n_sentences: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        mix = self._sample_mix(rng)
        last_draw = np.maximum.accumulate(np.arange(n_sentences) * (rng.random(n_sentences) < self.switch_))
        topics = rng.choice(self.n_topics_, n_sentences, p=mix)[last_draw]
        return topics, np.eye(self.n_topics_)[topics]


def _e_step(
    parameters: _WordsAndSwitch, chunk: tuple[Encoded, np.ndarray], mixes: np.ndarray | None, stream: Stream
) -> tuple[Statistics, np.ndarray]:
    data, priors = chunk
    mixes = normalised(priors) if mixes is None else mixes
    log_emissions = sum_rows(data.words, data.sentence_starts, parameters.log_words)
    emissions, scales = scaled_exp(log_emissions, (priors > 0)[data.sentence_documents])
    posteriors, draws, log_likelihood = switching_posteriors(emissions, data.document_starts, mixes, parameters.switch)
    statistics = {
        "words": data.count_words(posteriors),
        "draws": draws.sum(),
        "objective": log_likelihood + scales.sum() + log_prior(priors, mixes),
    }
    return statistics, normalised(draws + priors)
