"""Score a model's sentence topics against the sentences' own labels (strTM paper, section 5.3).

Only labelled sentences are scored. A topic that stands for no label, such as the NULL topic, is wrong on all of them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from topicweft.corpus import Corpus
from topicweft.errors import InputError

NO_LABEL = -1


class AnnotationScores(NamedTuple):
    accuracy: float
    recall: float
    precision: float


def label_names(corpus: Corpus) -> list[str]:
    """Every label that a document or a sentence has, sorted. Label numbers point into this list."""
    on_sentences = {label for document in corpus for label in document.sentence_labels or () if label is not None}
    return sorted(on_sentences.union(corpus.labels))


def true_labels(corpus: Corpus, names: Sequence[str]) -> np.ndarray:
    """(S,) each sentence's label number, or NO_LABEL."""
    labels = [label for document in corpus for label in document.sentence_labels or [None] * len(document.sentences)]
    return label_numbers(labels, names)


def sentence_documents(corpus: Corpus) -> np.ndarray:
    """(S,) the document that each sentence is in."""
    return np.repeat(np.arange(len(corpus)), [len(document.sentences) for document in corpus])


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
    labels, true_counts = np.unique(truth, return_counts=True)
    is_predicted = predicted == labels[:, None]
    right = (is_predicted & (truth == predicted)).sum(axis=1)
    return AnnotationScores(
        accuracy=float(right.sum() / len(truth)),
        recall=float(np.mean(right / true_counts)),
        precision=float(np.mean(right / np.maximum(is_predicted.sum(axis=1), 1))),
    )


def label_numbers(labels: Sequence[str | None], names: Sequence[str]) -> np.ndarray:
    numbers: dict[str | None, int] = {name: number for number, name in enumerate(names)}
    return np.array([numbers.get(label, NO_LABEL) for label in labels], dtype=int)
