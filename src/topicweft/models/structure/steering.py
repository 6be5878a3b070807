"""How labels and position steer strTM+: which topics a document must use, and what each topic starts from."""

import numpy as np

from topicweft.kernels.chain.constrained import BARRED, FREE
from topicweft.models.structure.encoding import Encoded

_MOST_REQUIRED = 5  # each one doubles a document's cost


def label_duties(data: Encoded, label_counts: np.ndarray, *, restrict: bool, require: bool) -> np.ndarray:
    """(D, K) duties for the chain kernel. Of many labels, those that the fewest documents have are required."""
    duties = np.full(data.labels.shape, FREE, dtype=np.int64)
    if restrict:
        duties[~data.allowed_topics(len(label_counts))] = BARRED
    if require:
        rarest_first = np.argsort(label_counts, kind="stable")
        held = data.labels[:, rarest_first]
        ranks = held.cumsum(axis=1) - 1
        room = np.minimum(np.diff(data.document_starts), _MOST_REQUIRED)
        documents, columns = np.nonzero(held & (ranks < room[:, None]))
        duties[documents, rarest_first[columns]] = 1 << ranks[documents, columns]
    return duties


def label_contrasts(data: Encoded, n_labels: int) -> np.ndarray:
    """(V, L): by how much a term is more frequent with each label than without it.

    The text that documents without the label lack is the label's own, however few of them there are. A column is zero
    if every labelled document has the label.
    """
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
