"""Probabilistic latent semantic analysis (Hofmann 1999), with document labels as priors."""

from functools import partial
from typing import ClassVar

import numpy as np
from scipy import sparse

from topicweft.engine.loop import Fit, Source, Statistics, Stream
from topicweft.kernels.chain.baselines import share_out_words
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
from topicweft.models.structure.preparing import Prepared
from topicweft.text.counting import count_matrix

_FOLD_IN_PASSES = 30


@record
class PLSASettings(MixtureSettings):
    method: ClassVar[str] = "plsa"


@record
class PLSAModel(BaselineModel):
    """Each word draws a topic from its document's mix."""

    knows_order: ClassVar[bool] = False
    settings: PLSASettings

    def _fold_in(self, counts: sparse.csr_array, priors: np.ndarray) -> np.ndarray:
        words, mixes = np.ascontiguousarray(self.topic_words_.T), normalised(priors)
        for _ in range(_FOLD_IN_PASSES):
            mixes, _ = _share_out(counts, words, mixes, priors, np.zeros((0, 0)))
        return mixes

    def labelling(self, data: Encoded) -> Labelling:
        """Each sentence's topic and posteriors, in text that the model's `lexicon` has encoded."""
        mixes = self._fold_in(data.document_counts, mix_priors(self.settings, self.lexicon, data))[
            data.sentence_documents
        ]
        posteriors = normalised(scaled_exp(self._log_emissions(data), mixes > 0)[0] * mixes)
        return Labelling(posteriors, posteriors.argmax(axis=1))

    def _log_likelihood(self, data: Encoded) -> float:
        starts, priors = data.sentence_starts[data.document_starts], mix_priors(self.settings, self.lexicon, data)
        is_odd = (np.arange(len(data.words)) - np.repeat(starts[:-1], np.diff(starts))) % 2 == 1
        halves = [count_matrix(np.where(half, data.words, -1), starts, data.n_words) for half in (is_odd, ~is_odd)]
        words = np.ascontiguousarray(self.topic_words_.T)
        return sum(
            _share_out(scored, words, self._fold_in(seen, priors), priors, np.zeros_like(words))[1]
            for seen, scored in (halves, halves[::-1])
        )

    def _sample_topics(self, n_sentences: int, rng: np.random.Generator) -> tuple[None, np.ndarray]:
        return None, np.tile(rng.dirichlet(np.full(self.n_topics_, self.settings.concentration)), (n_sentences, 1))


def _share_out(
    counts: sparse.csr_array, words: np.ndarray, mixes: np.ndarray, priors: np.ndarray, word_counts: np.ndarray
) -> tuple[np.ndarray, float]:
    """The documents' next mixes, and the log likelihood under these."""
    topic_counts = priors.copy()
    matrix = counts.indptr, counts.indices, counts.data
    log_likelihood = share_out_words(*matrix, words, mixes, topic_counts, word_counts)
    return normalised(topic_counts), log_likelihood


def _start(settings: PLSASettings, text: Prepared, source: Source) -> Start:
    prior = word_prior(settings, text)

    def m_step(words: np.ndarray, totals: Statistics) -> tuple[np.ndarray, float]:
        return normalised(totals["words"] + prior, axis=0), totals["objective"] + log_prior(prior, words)

    chunks = [(chunk.document_counts, mix_priors(settings, text.lexicon, chunk)) for chunk in text.sample.split()]
    return best_of_starts(settings, text, partial(starting_words, text, prior), chunks, _e_step, m_step)


def _e_step(
    words: np.ndarray, chunk: tuple[sparse.csr_array, np.ndarray], mixes: np.ndarray | None, stream: Stream
) -> tuple[Statistics, np.ndarray]:
    counts, priors = chunk
    mixes = normalised(priors) if mixes is None else mixes
    word_counts = np.zeros_like(words)
    next_mixes, log_likelihood = _share_out(counts, words, mixes, priors, word_counts)
    return {"words": word_counts, "objective": log_likelihood + log_prior(priors, mixes)}, next_mixes


def _assemble(settings: PLSASettings, text: Prepared, fit: Fit[np.ndarray]) -> PLSAModel:
    return PLSAModel(**baseline_fields(settings, text, fit, fit.parameters))


_STAGES = Stages(start=_start, assemble=_assemble)
RECIPES = {"plsa": Recipe(PLSASettings, PLSAModel, partial(fit_structure, _STAGES))}
