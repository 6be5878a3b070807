"""How labels, seed words and position steer strTM+: what each topic starts from, and which a document must use."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from topicweft.engine.loop import Statistics
from topicweft.kernels.chain.constrained import BARRED, FREE
from topicweft.kernels.chain.emissions import sum_rows
from topicweft.models.structure.emissions import Emission
from topicweft.models.structure.encoding import Encoded

_MOST_REQUIRED = 5  # labels of one document; each doubles its cost


@dataclass(frozen=True)
class Marks(Emission):
    """Seed words and names mark sentences for their topics, and a topic may take only so many that it has not marked.

    A fit keeps each topic within its `room` by lowering a bias. Documents that bring labels need none.
    """

    terms: np.ndarray  # (T, K) what each term adds to a topic's log emission
    biases: np.ndarray  # (K,) for a sentence that is not marked for the topic
    descriptions: np.ndarray | None = None  # (E + 2, K): a direction, the product that marks a vector, what that adds
    room: np.ndarray | None = None  # (K,) shares of the sentences; None once it is fitted
    highest: np.ndarray | None = None  # (K,) the biases of topics that have room to spare
    lowest: float = -2.5  # so that a sentence with strong evidence still gets its topic

    def observe(self, data: Encoded) -> np.ndarray:
        """(S, K) what its marks add to each sentence."""
        scores = sum_rows(data.words, data.sentence_starts, self.terms)
        if self.descriptions is not None:
            scores = scores + self.descriptions[-1] * (data.vectors @ self.descriptions[:-2] > self.descriptions[-2])
        return scores

    def log_likelihoods(self, data: Encoded, observed: np.ndarray, counted: np.ndarray | None = None) -> np.ndarray:
        return np.where(observed > 0, observed, self.biases * ~data.has_labels)

    def tally(self, data: Encoded, observed: np.ndarray, posteriors: np.ndarray) -> Statistics:
        is_open = ~data.has_labels[:, 0] & (data.known_topics < 0)
        return {"unmarked": is_open @ (posteriors * (observed <= 0)), "open": is_open.sum()}

    def updated(self, totals: Statistics, n_threads: int | None) -> Self:
        if self.room is None or not totals["open"]:
            return self
        excess = np.log((totals["unmarked"] + 0.1) / (self.room * totals["open"] + 0.1))
        return replace(self, biases=np.clip(self.biases - excess, self.lowest, self.highest))


def label_constraints(data: Encoded, label_counts: np.ndarray, *, restrict: bool, require: bool) -> np.ndarray:
    """(D, K) constraints for the chain kernel. Of many labels, those that the fewest documents have are required.

    A label that only sentences have is barred from no document. A labelled sentence's is allowed, and used.
    """
    constraints = np.full(data.labels.shape, FREE, dtype=np.int64)
    is_known, used = data.known_topics >= 0, np.zeros(data.labels.shape, dtype=bool)
    used[data.sentence_documents[is_known], data.known_topics[is_known]] = True
    if restrict:
        offered = np.zeros_like(used) if data.either is None else data.document_sums(data.either * 1.0) > 0
        constraints[~data.allowed_topics(np.flatnonzero(label_counts)) & ~used & ~offered] = BARRED
    if require:
        rarest_first = np.argsort(label_counts, kind="stable")
        held = (data.labels & ~used)[:, rarest_first]
        ranks = held.cumsum(axis=1) - 1
        is_free = ~is_known if data.either is None else ~data.given_topics.any(axis=1)
        room = np.minimum(np.bincount(data.sentence_documents[is_free], minlength=data.n_documents), _MOST_REQUIRED)
        documents, columns = np.nonzero(held & (ranks < room[:, None]))
        constraints[documents, rarest_first[columns]] = 1 << ranks[documents, columns]
    return constraints


def label_contrasts(data: Encoded, n_labels: int) -> np.ndarray:
    """(V, L): by how much a term is more frequent with each label than without it.

    The text that documents without the label lack is the label's own, however few of them there are. A column is zero
    if every labelled document has the label.
    """
    if not n_labels:
        return np.zeros((data.n_words, 0))
    held = data.labels[:, :n_labels]
    having = data.document_counts.T @ held.astype(float)
    lacking = data.document_counts.T @ (held.any(axis=1, keepdims=True) & ~held).astype(float)
    excess = having / np.maximum(having.sum(axis=0), 1) - lacking / np.maximum(lacking.sum(axis=0), 1)
    return np.maximum(excess, 0) * lacking.any(axis=0)


def stretches(data: Encoded, n_stretches: int) -> np.ndarray:
    """(S, n): how near each sentence is to the middle of each equal stretch of its document, from 0 to 1."""
    places, lengths = data.places
    distances = ((places + 0.5) / lengths * n_stretches)[:, None] - (np.arange(n_stretches) + 0.5)
    return np.exp(-np.minimum(distances**2 / 2, 30))
