"""The strTM paper's measures of sentence labels and of transitions: Eq. 9 to 11, accuracy, recall and precision."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import rel_entr
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

from topicweft.errors import InputError
from topicweft.reproduce.strtm.corpus import (
    NO_LABEL,
)

_DELTA = 0.01  # the paper's smoothing
_SMALLEST = 1e-30  # keeps a divergence finite


class AnnotationScores(NamedTuple):
    accuracy: float
    recall: float
    precision: float


def align_topics(topics: np.ndarray, truth: np.ndarray, n_topics: int) -> np.ndarray:
    """(K,) each topic's label number, in the one-to-one match that gets most of `truth` right (Kuhn-Munkres)."""
    agreement = np.zeros((n_topics, truth.max(initial=0) + 1))
    both = (topics != NO_LABEL) & (truth != NO_LABEL)
    np.add.at(agreement, (topics[both], truth[both]), 1)
    matched_topics, matched_labels = linear_sum_assignment(agreement, maximize=True)
    topic_labels = np.full(n_topics, NO_LABEL)
    topic_labels[matched_topics] = matched_labels
    return topic_labels


def relabel(topics: np.ndarray, topic_labels: np.ndarray) -> np.ndarray:
    """(S,) label numbers. A sentence without a topic gets no label."""
    return np.append(topic_labels, NO_LABEL)[topics]


def annotation_scores(truth: np.ndarray, predicted: np.ndarray) -> AnnotationScores:
    """Recall and precision are means over the labels in `truth`. A label that is never predicted has precision 0."""
    scored = truth != NO_LABEL
    if not scored.any():
        raise InputError("no sentence to score has a label; give the documents sentence_labels")
    truth, predicted = truth[scored], predicted[scored]
    precision, recall, _, _ = precision_recall_fscore_support(
        truth, predicted, labels=np.unique(truth), average="macro", zero_division=0
    )
    return AnnotationScores(accuracy_score(truth, predicted), recall, precision)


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
