"""What a document says of its subject as a whole, by its words and its vector, and whether any subject fits it.

In a short text, EM alone shares the few words out among topics by how they co-occur, and so undoes a good start. This
evidence enters the model as a few more tokens of the document, which hold it to its subject.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from topicweft.arrays.matrices import unit_length
from topicweft.arrays.ragged import owners
from topicweft.models.phrase.clusters import members_of

_PRIOR = 0.5  # the weight of all words' usual shares in a subject, beside an average subject's own words
_WEIGHTS = np.array([1.0, 1.5, 5.0])  # of the cosine, of naive Bayes and of the vector
# A subject gets a share by how far its score is over this part of the best one. Scores from words alone are nearly
# linear in a document's true shares, so a sharper rule would hide that it mixes subjects.
_RIVAL, _RIVAL_WITH_VECTORS = 0.05, 0.25


class Reading(NamedTuple):
    """D documents or passages."""

    words: sparse.csr_array  # (D, V) unit rows of TF-IDF
    known: np.ndarray  # (D,) how many of its words are in the vocabulary
    unknown: np.ndarray  # (D,) and how many are not, besides stop words
    vectors: np.ndarray | None  # (D, E) unit rows

    def take(self, rows: np.ndarray) -> "Reading":
        vectors = None if self.vectors is None else self.vectors[rows]
        return Reading(self.words[rows], self.known[rows], self.unknown[rows], vectors)


class Subjects(NamedTuple):
    words: np.ndarray  # (V, K) the sum of each subject's rows
    vectors: np.ndarray | None  # (E + 1, K) weights for a vector's entries, and last the vectors' centre's own score
    spreads: np.ndarray  # the usual variance over the subjects of each kind of score


def inverse_frequencies(counts: sparse.csr_array) -> np.ndarray:
    spread = np.bincount(counts.indices, minlength=counts.shape[1])
    return (np.log((1 + counts.shape[0]) / (1 + spread)) + 1).astype(np.float32)


def tf_idf(counts: sparse.csr_array, idf: np.ndarray) -> sparse.csr_array:
    weights = (1 + np.log(counts.data.astype(np.float32))) * idf[counts.indices]
    table = sparse.csr_array((weights, counts.indices, counts.indptr), shape=counts.shape)
    return sparse.csr_array(unit_length(table), dtype=np.float32)


def learn_subjects(reading: Reading, clusters: np.ndarray, n_subjects: int) -> Subjects:
    """From each document's cluster, or -1. `spreads` is left empty."""
    members = members_of(clusters, n_subjects)
    vectors = None if reading.vectors is None else _discriminants(reading.vectors, members)
    return Subjects(np.ascontiguousarray((members @ reading.words).toarray().T), vectors, np.zeros(0))


def raw_scores(subjects: Subjects, reading: Reading, own: np.ndarray | None = None) -> np.ndarray:
    """(kinds, D, K), each less its mean over the subjects. Each document's words are left out of its `own` subject.

    The cosine trusts a subject's few heavy words, and naive Bayes its many light ones. Some corpora need each.
    """
    words, sums = reading.words, subjects.words
    sizes, squares, lengths = sums.sum(axis=0, dtype=float), (sums * sums).sum(axis=0, dtype=float), words.sum(axis=1)
    weight, usual = _PRIOR * sizes.mean() + 1e-9, sums.sum(axis=1)
    prior = (weight / 2 * (usual / max(usual.sum(), 1e-9) + 1 / max(int(np.count_nonzero(usual)), 1))).astype(
        np.float32
    )
    products, gains = words @ sums, words @ np.log1p(sums / prior[:, None])
    cosines = products / np.sqrt(np.maximum(squares, 1e-6))
    likelihoods = gains - np.outer(lengths, np.log(sizes + weight))
    if own is not None:
        rows, entries = np.flatnonzero(own >= 0), owners(words.indptr)
        others = np.maximum(sums[words.indices, own[entries]] - words.data, 0)
        product, gain = (
            np.bincount(entries, words.data * values, len(own))[rows]
            for values in (others, np.log1p(others / prior[words.indices]))
        )
        cosines[rows, own[rows]] = product / np.sqrt(np.maximum(squares[own[rows]] - 2 * product - 1, 1e-2))
        rest = np.maximum(sizes[own[rows]] - lengths[rows], 0)
        likelihoods[rows, own[rows]] = gain - lengths[rows] * np.log(rest + weight)
    kinds = [cosines, likelihoods]
    if subjects.vectors is not None and reading.vectors is not None:
        kinds.append(reading.vectors @ subjects.vectors[:-1] - subjects.vectors[-1])
    scores = np.array(kinds, dtype=np.float32)
    return scores - scores.mean(axis=2, keepdims=True)


def combined(scores: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """(D, K) in standard deviations. A document whose scores hardly differ keeps them small."""
    variances = (scores.var(axis=2, keepdims=True) + spreads[:, None, None]) / 2
    weights = _WEIGHTS[: len(scores)] / _WEIGHTS[: len(scores)].sum()
    return np.einsum("i,idk->dk", weights.astype(np.float32), scores / np.sqrt(variances + np.float32(1e-12)))


def subject_shares(subjects: Subjects, reading: Reading) -> np.ndarray:
    """(D, K) rows that sum to 1."""
    scores = combined(raw_scores(subjects, reading), subjects.spreads)
    rival = _RIVAL if reading.vectors is None else _RIVAL_WITH_VECTORS
    shares = np.maximum(scores - rival * scores.max(axis=1, keepdims=True), 0)
    shares[~shares.any(axis=1)] = 1
    return shares / shares.sum(axis=1, keepdims=True)


def _discriminants(vectors: np.ndarray, members: sparse.csr_array) -> np.ndarray:
    """Cosines with the subjects' means, in which what varies within subjects, such as tone, counts for less."""
    centre, sizes = vectors.mean(axis=0), members.sum(axis=1)
    centred = vectors - centre
    means = (members @ centred / np.maximum(sizes, 1)[:, None]).astype(float)
    within = (centred.T @ centred - means.T @ (means * sizes[:, None])) / len(vectors)
    weights = np.linalg.solve(within + (np.trace(within) / len(within) + 1e-6) * np.eye(len(within)), means.T)
    weights /= np.sqrt(np.maximum((means.T * weights).sum(axis=0), 1e-12))
    return np.vstack([weights, centre @ weights]).astype(np.float32)
