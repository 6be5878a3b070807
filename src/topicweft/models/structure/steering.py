"""How labels, seed words and position steer strTM+: what each topic starts from, and which a document must use."""

import logging

import numpy as np

from topicweft.kernels.chain.constrained import BARRED, FREE
from topicweft.models.structure.encoding import Encoded

log = logging.getLogger(__name__)

_MOST_REQUIRED = 5  # labels of one document; each doubles its cost


def label_constraints(data: Encoded, label_counts: np.ndarray, *, restrict: bool, require: bool) -> np.ndarray:
    """(D, K) constraints for the chain kernel. Of many labels, those that the fewest documents have are required.

    A label that only sentences have is barred from no document. A labelled sentence's is allowed, and used.
    """
    constraints = np.full(data.labels.shape, FREE, dtype=np.int64)
    is_known, used = data.known_topics >= 0, np.zeros(data.labels.shape, dtype=bool)
    used[data.sentence_documents[is_known], data.known_topics[is_known]] = True
    if restrict:
        constraints[~data.allowed_topics(np.flatnonzero(label_counts)) & ~used] = BARRED
    if require:
        rarest_first = np.argsort(label_counts, kind="stable")
        held = (data.labels & ~used)[:, rarest_first]
        ranks = held.cumsum(axis=1) - 1
        room = np.minimum(np.bincount(data.sentence_documents[~is_known], minlength=data.n_documents), _MOST_REQUIRED)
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
