"""strTM as printed: Wang, Zhang and Zhai, "Structural Topic Model for Latent Topical Structure Analysis" (2011)."""

from functools import cache
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveInt

from topicweft.engine.loop import Source, Statistics, past_the_plateau
from topicweft.kernels.chain.constrained import BARRED, FREE
from topicweft.models.estimator import Amount, PseudoCount, estimator
from topicweft.models.structure.base import Labelling
from topicweft.models.structure.chain import SMALLEST_STEP, Chain, normalised
from topicweft.models.structure.emissions import BackgroundMixture, Dirichlets, Sentences
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.hmm import HMM, ChainModel, barred, expect
from topicweft.models.structure.restarts import RestartedModel

_SMALLEST_WORD = 1e-100
_SEED_MASS = 0.05  # the prior counts of a topic's seed words, as a share of the words of an average topic


@estimator
class StrTM(ChainModel, RestartedModel):
    """Each sentence has one topic, which depends on the one before; its words come from that topic or the background.

    Document labels give the topics their first words, and limit the topic of a document's first sentence.

    >>> from topicweft import StrTM
    >>> model = StrTM(3).fit("reviews.csv")
    >>> sentences, transitions = model.annotate("reviews.csv"), model.transitions_

    pi: The share of words that come from the sentence's topic.
    eta: The Dirichlet prior on transitions (Eq. 5).
    gamma: The Dirichlet prior on words (Eq. 6).
    estimator: "vb" is the paper's variational Bayes (Eq. 7 and 8); "em" adds eta and gamma to the counts.
    label_prior: Above 0, the words of a label's documents stay in its topic's prior and do not only start it. They
        weigh this many times the words of an average topic.
    restrict_to_labels: Hold every sentence to its document's labels, as the baselines do, and not only the first.
    tol: Stop when a pass changes the objective by less than this share.
    topic_words_: (K, V) each topic's word probabilities.
    background_: (V,) the background's.
    """

    method: ClassVar[str] = "strtm"

    pi: Annotated[float, Field(gt=0, le=1)] = 0.5
    eta: PseudoCount = 0.1
    gamma: PseudoCount = 0.1
    estimator: Literal["vb", "em"] = "vb"
    label_prior: Amount = 0.0
    restrict_to_labels: bool = False
    max_iter: PositiveInt = 500
    tol: NonNegativeFloat = 1e-5

    _saved: ClassVar[dict[str, str]] = {"topic_words_": "KV", "background_": "V"}

    def _fit_topics(self, sample: Encoded, source: Source) -> None:
        chunks, n_tokens, n_sentences = self._chunks(sample, source, None)
        n_topics = self.n_topics_
        on_steps = Dirichlets(np.full((n_topics + 1, n_topics), self.eta), self.estimator, SMALLEST_STEP)

        def with_chain(step_counts: np.ndarray, emission: BackgroundMixture) -> HMM:
            """The last row of `step_counts` is T-START's."""
            steps, log_prior = on_steps.estimate(step_counts)
            return HMM(Chain(steps[-1], steps[:-1], np.ones(n_topics)), emission, log_prior + emission.log_prior)

        def m_step(hmm: HMM, totals: Statistics) -> tuple[HMM, float]:
            steps, emission = (
                np.vstack([totals["transitions"], totals["start"]]),
                hmm.emission.updated(totals, self.n_threads),
            )
            return with_chain(steps, emission), totals["log_likelihood"] + hmm.log_prior

        def draw(rng: np.random.Generator) -> HMM:
            even = np.full((n_topics + 1, n_topics), n_sentences / n_topics**2)
            return with_chain(even, self._first_emission(sample, n_tokens, rng))

        in_memory = cache(lambda: self._chunks(sample, Source(None, self.n_threads), None)[0])  # they keep no state
        first = source.remember("the start", lambda: self._best_start(draw, in_memory, expect, m_step))
        chain, emission, _ = self._run_em(first, chunks, expect, m_step, past_the_plateau(self.tol, warm_up=10))
        self.start_, self.transitions_ = normalised(chain.start), normalised(chain.transitions)
        self.topic_words_, self.background_ = normalised(emission.words[:-1]), normalised(emission.words[-1])

    def _first_emission(self, sample: Encoded, n_tokens: int, rng: np.random.Generator) -> BackgroundMixture:
        topic_size = self.pi * n_tokens / self.n_topics_
        frequencies = normalised(np.bincount(sample.words, minlength=sample.n_words))
        label_words, seeds = _label_words(sample, frequencies), self._seed_matrix()
        prior = np.full((self.n_topics_ + 1, sample.n_words), self.gamma)
        prior[:-1] += _SEED_MASS * topic_size * seeds / np.maximum(seeds.sum(axis=1, keepdims=True), 1)
        prior[: len(self.labels_)] += self.label_prior * topic_size * label_words[: len(self.labels_)]
        # Noise tells free topics apart, and labels that the same documents hold.
        noise = rng.gamma(100, 0.01, label_words.shape)
        counts = np.vstack([topic_size * label_words * noise, (1 - self.pi) * n_tokens * frequencies])
        on_words = Dirichlets(prior, self.estimator, _SMALLEST_WORD)
        return BackgroundMixture.of_counts(np.ascontiguousarray(counts), self.pi, on_words, self.n_threads)

    def _emission(self) -> BackgroundMixture:
        words = np.maximum(np.vstack([self.topic_words_, self.background_]), _SMALLEST_WORD / 2, order="C", dtype=float)
        return BackgroundMixture.of_words(words, self.pi, self.n_threads)

    def _sentences(self, data: Encoded, observed: Any) -> Sentences:
        allowed = self._allowed_topics(data) if self.labels_ else None
        if allowed is None or not self.restrict_to_labels:
            return Sentences(data, observed, openings=allowed)
        return Sentences(data, observed, constraints=np.where(allowed, FREE, BARRED).astype(np.int8))

    def _label(self, data: Encoded) -> Labelling:
        chain, log_emissions, constraints = self._evidence(data)
        posteriors, _ = chain.infer(log_emissions, data.outline, constraints)
        return Labelling(posteriors, chain.likeliest_path(barred(log_emissions, data, constraints), data.outline))

    def topic_terms(self) -> tuple[list[str], np.ndarray]:
        return self.vocabulary_, self.topic_words_

    def _word_mixture(self) -> np.ndarray:
        return np.exp(self._emission().log_mixture.T[: self.n_topics_])


def _label_words(data: Encoded, frequencies: np.ndarray) -> np.ndarray:
    """(K, V): the word frequencies of each label's documents; the corpus's for a topic that has none."""
    if not data.labels.any():
        return np.tile(frequencies, (data.labels.shape[1], 1))
    counts = data.count_words(data.labels[data.sentence_documents] * 1.0).T
    return normalised(counts + frequencies)
