"""What the four baselines share: each topic is one smoothed distribution over words."""

import logging
from abc import abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt

from topicweft.corpus import Corpus, Document
from topicweft.engine.loop import Chunks, Fit, past_the_plateau
from topicweft.kernels.chain.emissions import sum_rows
from topicweft.models.records import record
from topicweft.models.settings import Amount, PseudoCount
from topicweft.models.structure.base import StructureModel
from topicweft.models.structure.chain import normalised
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.fit import EStep, MStep, Start, best_start, shared_fields
from topicweft.models.structure.lexicon import Lexicon
from topicweft.models.structure.preparing import Prepared
from topicweft.models.structure.settings import RestartSettings, StructureSettings

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

_SEED_SHARE = 0.05  # of an average topic's words, given to its seed words as pseudo-counts


@record
class BaselineSettings(StructureSettings):
    """A document that brings labels may use only their topics, the free topics and NULL.

    smoothing: The pseudo-count of every word in every topic.
    tol: The fit has converged when a pass changes the objective by less than this share.
    """

    smoothing: PseudoCount = 0.1
    max_iter: PositiveInt = 500
    tol: NonNegativeFloat = 1e-5


@record
class MixtureSettings(BaselineSettings, RestartSettings):
    """Each document has a mix of the topics.

    concentration: The pseudo-count in a document's mix of each topic that it may use.
    label_weight: A further pseudo-count for each of the document's labels.
    """

    concentration: PseudoCount = 1.0
    label_weight: Amount = 100.0


@record
class BaselineModel(StructureModel):
    """Each topic is one distribution over words.

    topic_words_: (K, V) each topic's word probabilities.
    """

    knows_order: ClassVar[bool] = True

    topic_words_: Annotated[np.ndarray, "KV"]
    sentences_per_document_: float
    words_per_sentence_: float

    @abstractmethod
    def _sample_topics(self, n_sentences: int, rng: np.random.Generator) -> tuple[np.ndarray | None, np.ndarray]:
        """One document: its sentences' topics where they have one each, and their (n, K) shares of the topics."""

    def order(self, corpus: Any) -> "pd.DataFrame":
        """The best order of each document: `id`, `order` (the input's sentence numbers) and `sentences`."""
        if not self.knows_order:
            log.warning(
                "%s gives every order of a document the same probability, so these orders are arbitrary; "
                "fit strtm-plus, strtm, htmm or lperm to order sentences",
                self.method,
            )
        return super().order(corpus)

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


def best_of_starts(
    settings: Any, text: Prepared, draw: Callable[..., Any], chunks: list[Any], e_step: EStep, m_step: MStep
) -> Start:
    """The start of the three baselines that EM fits."""
    first = best_start(settings, draw, text.guesses, lambda: Chunks(chunks), e_step, m_step)
    stop = past_the_plateau(settings.tol, warm_up=5)
    return Start(parameters=first, chunks=Chunks(chunks), e_step=e_step, m_step=m_step, stop=stop)


def baseline_fields(settings: BaselineSettings, text: Prepared, fit: Fit, words: np.ndarray) -> dict[str, Any]:
    """What a baseline's `assemble` begins with, given the (V, K) word probabilities."""
    return shared_fields(settings, text, fit) | {
        "topic_words_": np.ascontiguousarray(words.T),
        "sentences_per_document_": text.sample.n_sentences / text.sample.n_documents,
        "words_per_sentence_": len(text.sample.words) / text.sample.n_sentences,
    }


def word_prior(settings: BaselineSettings, text: Prepared) -> np.ndarray:
    """(V, K) pseudo-counts."""
    seeds = text.lexicon.seeds().T
    seed_counts = _SEED_SHARE * len(text.sample.words) / text.lexicon.n_topics / np.maximum(seeds.sum(axis=0), 1)
    return np.ascontiguousarray(settings.smoothing + seeds * seed_counts)


def starting_words(
    text: Prepared, prior: np.ndarray, rng: np.random.Generator, guess: np.ndarray | None = None
) -> np.ndarray:
    """(V, K): half the corpus's words, half those of the sentences that a topic may have, at random or by a guess."""
    data = text.sample
    allowed = text.lexicon.allowed_topics(data)[data.sentence_documents]
    shares = normalised(allowed * rng.exponential(size=allowed.shape))
    shares[~data.has_labels[:, 0], : len(text.lexicon.labels)] = 0
    own = normalised(data.count_words(shares if guess is None else guess) + prior, axis=0)
    return np.ascontiguousarray(own + normalised(text.term_counts)[:, None]) / 2


def mix_priors(settings: MixtureSettings, lexicon: Lexicon, data: Encoded) -> np.ndarray:
    """(D, K) the pseudo-counts of each document's mix."""
    return settings.concentration * lexicon.allowed_topics(data) + settings.label_weight * data.labels


def log_prior(pseudo_counts: np.ndarray, probabilities: np.ndarray) -> float:
    """The Dirichlet term of an objective whose M-step adds these pseudo-counts. Zero counts may meet zero chances."""
    return float(np.vdot(pseudo_counts, np.log(np.maximum(probabilities, 1e-300))))


def scaled_exp(logs: np.ndarray, allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """exp(logs) over each row's largest allowed entry, 0 where not allowed; and the logs of those scales."""
    logs = np.where(allowed, logs, -np.inf)
    scales = np.asfortranarray(logs).max(axis=1)  # numpy is slow along short rows
    return np.exp(logs - scales[:, None]), scales
