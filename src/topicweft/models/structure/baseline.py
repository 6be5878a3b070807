"""What the four baselines share: each topic is one smoothed distribution over words."""

import logging
from abc import abstractmethod
from typing import Annotated, Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeFloat, PositiveInt

from topicweft.corpus import Corpus, Document
from topicweft.engine.loop import Source, StoppingRule, past_the_plateau
from topicweft.kernels.chain.emissions import sum_rows
from topicweft.models.estimator import PseudoCount, estimator
from topicweft.models.structure.base import StructureModel
from topicweft.models.structure.chain import normalised
from topicweft.models.structure.encoding import Encoded

log = logging.getLogger(__name__)

_SEED_SHARE = 0.05  # of an average topic's words, given to its seed words as pseudo-counts


@estimator
class Baseline(StructureModel):
    """A document that brings labels may use only their topics, the free topics and NULL.

    smoothing: The pseudo-count of every word in every topic.
    tol: The fit has converged when a pass changes the objective by less than this share.
    topic_words_: (K, V) each topic's word probabilities.
    """

    smoothing: PseudoCount = 0.1
    max_iter: PositiveInt = 500
    tol: NonNegativeFloat = 1e-5

    _saved: ClassVar[dict[str, str]] = {"topic_words_": "KV", "sentences_per_document_": "", "words_per_sentence_": ""}
    _knows_order: ClassVar[bool] = True

    @abstractmethod
    def _fit_words(self, data: Encoded) -> np.ndarray:
        """Set the model's own state, and return (V, K) word probabilities."""

    @abstractmethod
    def _sample_topics(self, n_sentences: int, rng: np.random.Generator) -> tuple[np.ndarray | None, np.ndarray]:
        """One document: its sentences' topics where they have one each, and their (n, K) shares of the topics."""

    def order(self, corpus: Any) -> pd.DataFrame:
        if not self._knows_order:
            log.warning(
                "%s gives every order of a document the same probability, so these orders are arbitrary; "
                "fit strtm-plus, strtm, htmm or lperm to order sentences",
                self.method,
            )
        return super().order(corpus)

    def _fit_topics(self, sample: Encoded, source: Source) -> None:
        self.topic_words_ = np.ascontiguousarray(self._fit_words(sample).T)
        self.sentences_per_document_ = sample.n_sentences / sample.n_documents
        self.words_per_sentence_ = len(sample.words) / sample.n_sentences

    def _stopping_rule(self) -> StoppingRule:
        return past_the_plateau(self.tol, warm_up=5)

    def _word_prior(self, data: Encoded) -> np.ndarray:
        """(V, K) pseudo-counts."""
        seeds = self._seed_matrix().T
        seed_counts = _SEED_SHARE * len(data.words) / self.n_topics_ / np.maximum(seeds.sum(axis=0), 1)
        return np.ascontiguousarray(self.smoothing + seeds * seed_counts)

    def _starting_words(self, data: Encoded, rng: np.random.Generator) -> np.ndarray:
        """(V, K): half the corpus's words, half those of the sentences that a topic may have, shared out at random."""
        allowed = self._allowed_topics(data)[data.sentence_documents]
        shares = normalised(allowed * rng.exponential(size=allowed.shape))
        if self.labels_:
            shares[~data.labels[data.sentence_documents].any(axis=1), : len(self.labels_)] = 0
        own = normalised(data.count_words(shares) + self._word_prior(data), axis=0)
        return np.ascontiguousarray(own + normalised(np.bincount(data.words, minlength=data.n_words))[:, None]) / 2

    def _log_emissions(self, data: Encoded) -> np.ndarray:
        """(S, K) the log probability of each sentence's words under each topic."""
        return sum_rows(data.words, data.sentence_starts, np.log(self.topic_words_.T, order="C"))

    def topic_terms(self) -> tuple[list[str], np.ndarray]:
        return self.vocabulary_, self.topic_words_

    def _sample(self, n_documents: int, rng: np.random.Generator) -> Corpus:
        def length(mean: float) -> int:
            return 1 + int(rng.poisson(max(mean - 1, 0)))

        documents = []
        for number in range(n_documents):
            topics, shares = self._sample_topics(length(self.sentences_per_document_), rng)
            sentences = tuple(
                self._write_sentence(rng.choice(len(row), length(self.words_per_sentence_), p=row))
                for row in shares @ self.topic_words_
            )
            labels = None if topics is None else tuple(self.topic_names_[topic] for topic in topics)
            documents.append(Document(str(number), sentences, sentence_labels=labels))
        return Corpus(documents)


@estimator
class MixtureBaseline(Baseline):
    """Each document has a mix of the topics.

    concentration: The pseudo-count in a document's mix of each topic that it may use.
    label_weight: A further pseudo-count for each of the document's labels.
    """

    concentration: PseudoCount = 1.0
    label_weight: Annotated[float, Field(ge=0, le=1e6)] = 100.0

    def _mix_priors(self, data: Encoded) -> np.ndarray:
        """(D, K) pseudo-counts."""
        return self.concentration * self._allowed_topics(data) + self.label_weight * data.labels

    def _sample_mix(self, rng: np.random.Generator) -> np.ndarray:
        return rng.dirichlet(np.full(self.n_topics_, self.concentration))


def log_prior(pseudo_counts: np.ndarray, probabilities: np.ndarray) -> float:
    """The Dirichlet term of an objective whose M-step adds these pseudo-counts. Zero counts may meet zero chances."""
    return float(np.vdot(pseudo_counts, np.log(np.maximum(probabilities, 1e-300))))


def scaled_exp(logs: np.ndarray, allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """exp(logs) over each row's largest allowed entry, 0 where not allowed; and the logs of those scales."""
    logs = np.where(allowed, logs, -np.inf)
    scales = np.asfortranarray(logs).max(axis=1)  # numpy is slow along short rows
    return np.exp(logs - scales[:, None]), scales
