"""Label sentences without reading them. A model that cannot beat these has learnt nothing about the words."""

import numpy as np

from topicweft.corpus import Corpus
from topicweft.reproduce.scores.annotation import NO_LABEL


def label_by_position(examples: Corpus, their_labels: np.ndarray, corpus: Corpus, n_stretches: int) -> np.ndarray:
    """(S,) the commonest label that `examples` have in the same stretch of a document. One stretch is the majority."""
    labelled = their_labels != NO_LABEL
    counts = np.zeros((n_stretches, their_labels.max(initial=0) + 1))
    np.add.at(counts, (_stretches(examples, n_stretches)[labelled], their_labels[labelled]), 1)
    overall = counts.sum(axis=0) / (counts.sum() + 1)  # below 1, so it only settles ties
    return (counts + overall).argmax(axis=1)[_stretches(corpus, n_stretches)]


def _stretches(corpus: Corpus, n_stretches: int) -> np.ndarray:
    lengths = [len(document.sentences) for document in corpus]
    return np.array([(2 * place + 1) * n_stretches // (2 * n) for n in lengths for place in range(n)], dtype=int)
