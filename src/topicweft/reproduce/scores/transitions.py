"""Compare a model's transitions with those between the sentences' own labels (strTM paper, Eq. 9 to 11)."""

import numpy as np
from scipy.special import rel_entr

from topicweft.reproduce.scores.annotation import NO_LABEL

_DELTA = 0.01  # the paper's smoothing
_SMALLEST = 1e-30  # keeps a divergence finite


def count_transitions(labels: np.ndarray, documents: np.ndarray, n_labels: int) -> np.ndarray:
    """(L + 1, L) counts of each label after each label, from (S,) labels and documents. The last row is the start's.

    A sentence without a label belongs to no pair.
    """
    before, counted = _pairs(labels, documents, n_labels)
    counts = np.zeros((n_labels + 1, n_labels))
    np.add.at(counts, (before[counted], labels[counted]), 1)
    return counts


def smooth_transitions(counts: np.ndarray) -> np.ndarray:
    """Eq. 9, divided by the count of the preceding label so that rows sum to 1."""
    return (counts + _DELTA) / (counts + _DELTA).sum(axis=1, keepdims=True)


def transitions_between_labels(transitions: np.ndarray, topic_labels: np.ndarray, n_labels: int) -> np.ndarray:
    """(L, L) from a model's (K, K), without the topics that stand for no label. A label with no topic is uniform."""
    is_label = topic_labels[:, None] == np.arange(n_labels)
    kept = np.maximum(is_label.T @ transitions @ is_label, _SMALLEST)
    return kept / kept.sum(axis=1, keepdims=True)


def symmetric_kl(estimated: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """(L,) the mean of both divergences for each row. Eq. 10 is the mean over the rows."""
    return (rel_entr(estimated, truth) + rel_entr(truth, estimated)).sum(axis=1) / 2


def structural_fitness(labels: np.ndarray, documents: np.ndarray, transitions: np.ndarray) -> dict[int, float]:
    """Eq. 11 for each document with a labelled pair: the mean log probability of its steps, the first included."""
    before, counted = _pairs(labels, documents, transitions.shape[1])
    steps = np.bincount(documents[counted])
    totals = np.bincount(documents[counted], np.log(transitions[before[counted], labels[counted]]))
    return {int(document): float(totals[document] / steps[document]) for document in np.flatnonzero(steps)}


def _pairs(labels: np.ndarray, documents: np.ndarray, start: int) -> tuple[np.ndarray, np.ndarray]:
    """The label before each sentence, and whether both are known."""
    before = np.where(np.diff(documents, prepend=-1) == 0, np.roll(labels, 1), start)
    return before, (before != NO_LABEL) & (labels != NO_LABEL)
