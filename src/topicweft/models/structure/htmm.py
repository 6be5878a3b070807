"""The hidden topic Markov model (Gruber, Rosen-Zvi and Weiss 2007)."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import ClassVar, NamedTuple

import numpy as np

from topicweft.engine.loop import Fit, Source, Statistics, Stream
from topicweft.kernels.chain.baselines import switching_forecast, switching_order_scores, switching_posteriors
from topicweft.kernels.chain.emissions import sum_rows
from topicweft.models.fitting import Recipe
from topicweft.models.records import record
from topicweft.models.structure.base import Labelling
from topicweft.models.structure.baseline import (
    BaselineModel,
    MixtureSettings,
    baseline_fields,
    best_of_starts,
    log_prior,
    mix_priors,
    scaled_exp,
    starting_words,
    word_prior,
)
from topicweft.models.structure.chain import normalised
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.fit import Stages, Start, fit_structure
from topicweft.models.structure.ordering import FunctionScorer, OrderScorer
from topicweft.models.structure.preparing import Prepared

_FOLD_IN_PASSES = 15


class _WordsAndSwitch(NamedTuple):
    log_words: np.ndarray  # (V, K)
    switch: float


@record
class HTMMSettings(MixtureSettings):
    method: ClassVar[str] = "htmm"


@record
class HTMMModel(BaselineModel):
    """A sentence keeps the last one's topic, or draws a topic from its document's mix.

    switch_: The probability that a sentence draws a new topic.
    """

    settings: HTMMSettings

    switch_: float

    def _emissions(self, data: Encoded) -> tuple[np.ndarray, np.ndarray]:
        return scaled_exp(self._log_emissions(data), self.lexicon.allowed_topics(data)[data.sentence_documents])

    def _fold_in(self, data: Encoded, emissions: np.ndarray, switch: float) -> np.ndarray:
        priors = mix_priors(self.settings, self.lexicon, data)
        mixes = normalised(priors)
        for _ in range(_FOLD_IN_PASSES):
            mixes = normalised(switching_posteriors(emissions, data.document_starts, mixes, switch)[1] + priors)
        return mixes

    def labelling(self, data: Encoded) -> Labelling:
        """Each sentence's topic and posteriors, in text that the model's `lexicon` has encoded."""
        emissions, _ = self._emissions(data)
        mixes = self._fold_in(data, emissions, self.switch_)
        posteriors = normalised(switching_posteriors(emissions, data.document_starts, mixes, self.switch_)[0])
        return Labelling(posteriors, posteriors.argmax(axis=1))

    def _log_likelihood(self, data: Encoded) -> float:
        emissions, scales = self._emissions(data)
        return (
            switching_forecast(
                emissions, data.document_starts, mix_priors(self.settings, self.lexicon, data), self.switch_
            )
            + scales.sum()
        )

    def _scorers(self, data: Encoded) -> Iterator[OrderScorer]:
        emissions, _ = self._emissions(data)
        mixes = self._fold_in(data, emissions, 1.0)  # a mix fitted to the input order would favour it
        for mix, (first, stop) in zip(mixes, pairwise(data.document_starts), strict=True):
            yield FunctionScorer(partial(switching_order_scores, emissions[first:stop], mix, self.switch_))

    def _sample_topics(self, n_sentences: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        mix = rng.dirichlet(np.full(self.n_topics_, self.settings.concentration))
        last_draw = np.maximum.accumulate(np.arange(n_sentences) * (rng.random(n_sentences) < self.switch_))
        topics = rng.choice(self.n_topics_, n_sentences, p=mix)[last_draw]
        return topics, np.eye(self.n_topics_)[topics]


def _start(settings: HTMMSettings, text: Prepared, source: Source) -> Start:
    data, prior = text.sample, word_prior(settings, text)
    n_openings = np.count_nonzero(np.diff(data.document_starts))

    def m_step(old: _WordsAndSwitch, totals: Statistics) -> tuple[_WordsAndSwitch, float]:
        # One pseudo-count each for keeping and for drawing holds the probability inside (0, 1).
        switch = (totals["draws"] - n_openings + 1) / (data.n_sentences - n_openings + 2)
        objective = totals["objective"] + np.vdot(prior, old.log_words) + np.log(old.switch * (1 - old.switch))
        return _WordsAndSwitch(np.log(normalised(totals["words"] + prior, axis=0)), float(switch)), objective

    def draw(rng: np.random.Generator, guess: np.ndarray | None) -> _WordsAndSwitch:
        return _WordsAndSwitch(np.log(starting_words(text, prior, rng, guess)), 0.5)

    chunks = [(chunk, mix_priors(settings, text.lexicon, chunk)) for chunk in data.split()]
    return best_of_starts(settings, text, draw, chunks, _e_step, m_step)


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


def _assemble(settings: HTMMSettings, text: Prepared, fit: Fit[_WordsAndSwitch]) -> HTMMModel:
    log_words, switch = fit.parameters
    return HTMMModel(**baseline_fields(settings, text, fit, np.exp(log_words)), switch_=switch)


_STAGES = Stages(start=_start, assemble=_assemble)
RECIPES = {"htmm": Recipe(HTMMSettings, HTMMModel, partial(fit_structure, _STAGES))}
