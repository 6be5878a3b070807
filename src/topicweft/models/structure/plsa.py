"""Probabilistic latent semantic analysis (Hofmann 1999), with document labels as priors."""

from typing import ClassVar

import numpy as np
from scipy import sparse

from topicweft.engine.loop import Chunks, Statistics, Stream
from topicweft.kernels.chain.baselines import share_out_words
from topicweft.models.estimator import estimator
from topicweft.models.structure.base import Labelling
from topicweft.models.structure.baseline import MixtureBaseline, log_prior, scaled_exp
from topicweft.models.structure.chain import normalised
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.restarts import RestartedModel
from topicweft.text.tokens import count_matrix

_FOLD_IN_PASSES = 30


@estimator
class PLSA(MixtureBaseline, RestartedModel):
    """Each word draws a topic from its document's mix. EM maximises the likelihood times the priors.

    A sentence gets the topic that is likeliest to have made all its words. `score` predicts every other word of a
    document from the rest, and the reverse, since a mix fitted to the words that it is scored on would flatter it.

    >>> from topicweft import PLSA
    >>> shares = PLSA(3).fit_transform("reviews.csv")
    """

    method: ClassVar[str] = "plsa"

    _knows_order: ClassVar[bool] = False

    def _fit_words(self, data: Encoded) -> np.ndarray:
        prior = self._word_prior(data)

        def m_step(words: np.ndarray, totals: Statistics) -> tuple[np.ndarray, float]:
            return normalised(totals["words"] + prior, axis=0), totals["objective"] + log_prior(prior, words)

        chunks = [(chunk.document_counts, self._mix_priors(chunk)) for chunk in data.split()]
        first = self._best_start(lambda rng: self._starting_words(data, rng), lambda: Chunks(chunks), _e_step, m_step)
        return self._run_em(first, Chunks(chunks), _e_step, m_step, self._stopping_rule())

    def _fold_in(self, counts: sparse.csr_array, priors: np.ndarray) -> np.ndarray:
        words, mixes = np.ascontiguousarray(self.topic_words_.T), normalised(priors)
        for _ in range(_FOLD_IN_PASSES):
            mixes, _ = _share_out(counts, words, mixes, priors, np.zeros((0, 0)))
        return mixes

    def _label(self, data: Encoded) -> Labelling:
        mixes = self._fold_in(data.document_counts, self._mix_priors(data))[data.sentence_documents]
        posteriors = normalised(scaled_exp(self._log_emissions(data), mixes > 0)[0] * mixes)
        return Labelling(posteriors, posteriors.argmax(axis=1))

    def _log_likelihood(self, data: Encoded) -> float:
        starts, priors = data.sentence_starts[data.document_starts], self._mix_priors(data)
        is_odd = (np.arange(len(data.words)) - np.repeat(starts[:-1], np.diff(starts))) % 2 == 1
        halves = [count_matrix(np.where(half, data.words, -1), starts, data.n_words) for half in (is_odd, ~is_odd)]
        words = np.ascontiguousarray(self.topic_words_.T)
        return sum(
            _share_out(scored, words, self._fold_in(seen, priors), priors, np.zeros_like(words))[1]
            for seen, scored in (halves, halves[::-1])
        )

    def _sample_topics(self, n_sentences: int, rng: np.random.Generator) -> tuple[None, np.ndarray]:
        return None, np.tile(self._sample_mix(rng), (n_sentences, 1))


def _share_out(
    counts: sparse.csr_array, words: np.ndarray, mixes: np.ndarray, priors: np.ndarray, word_counts: np.ndarray
) -> tuple[np.ndarray, float]:
    """The documents' next mixes, and the log likelihood under these."""
    topic_counts = priors.copy()
    matrix = counts.indptr, counts.indices, counts.data
    log_likelihood = share_out_words(*matrix, words, mixes, topic_counts, word_counts)
    return normalised(topic_counts), log_likelihood


def _e_step(
    words: np.ndarray, chunk: tuple[sparse.csr_array, np.ndarray], mixes: np.ndarray | None, stream: Stream
) -> tuple[Statistics, np.ndarray]:
    counts, priors = chunk
    mixes = normalised(priors) if mixes is None else mixes
    word_counts = np.zeros_like(words)
    next_mixes, log_likelihood = _share_out(counts, words, mixes, priors, word_counts)
    return {"words": word_counts, "objective": log_likelihood + log_prior(priors, mixes)}, next_mixes
