"""Tell the documents that no subject fits, by how much less they resemble the nearest than the fitted ones do."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from topicweft.arrays.matrices import unit_length
from topicweft.arrays.ragged import owners
from topicweft.models.base import COMMON_DOCUMENTS
from topicweft.models.phrase.clusters import fine_clusters, members_of
from topicweft.models.phrase.evidence import Reading, Subjects, learn_subjects, subject_shares

_HELD_OUT_ONE_IN, _MOST_HELD_OUT, _FEWEST_HELD_OUT = 5, 4000, 20
_DOCUMENTS_A_LANDMARK, _MOST_LANDMARKS = 10, 500
_WEIGHTS = np.array([0.2, 0.2, 1.0])  # of the three kinds of likeness
_LEAST_DEVIATION = 0.05
_FALSE_WITH_VECTORS, _FALSE_WITH_WORDS = 0.05, 0.025  # the most of a known subject's new documents that are turned away
_FAR = 0.7  # from words alone, a misfit must also have less than this share of both usual likenesses
_TERSE = 2  # distinct words


class Bounds(NamedTuple):
    """What new documents of the known subjects are like."""

    curves: list[list[float]]  # for each kind of likeness, its usual value as a polynomial in the log of the length
    deviations: list[float]
    lengths: tuple[float, float]  # the range of the logs over which the curves hold
    least: float  # the lowest standing that fits


def find_landmarks(reading: Reading, clusters: np.ndarray, rng: np.random.Generator) -> np.ndarray | None:
    """(L, E) unit means of the subjects' vectors, and of small groups of them. No single document's is kept."""
    if reading.vectors is None:
        return None
    drawn = reading.vectors[rng.permutation(len(clusters))[: _DOCUMENTS_A_LANDMARK * _MOST_LANDMARKS]]
    fine = fine_clusters(unit_length(drawn - drawn.mean(axis=0)), 1 + len(drawn) // _DOCUMENTS_A_LANDMARK, rng)
    means = [reading.vectors.sum(axis=0, keepdims=True)]
    for groups, vectors in (fine, drawn), (clusters, reading.vectors):
        members = members_of(groups, groups.max() + 1)
        means.append((members @ vectors)[members.sum(axis=1) >= COMMON_DOCUMENTS])
    return unit_length(np.vstack(means))


def learn_bounds(subjects: Subjects, reading: Reading, clusters: np.ndarray, rng: np.random.Generator) -> Bounds | None:
    """From documents that are held out of the subjects. None if there are too few."""
    order = rng.permutation(len(clusters))
    held_out, others = np.split(order, [min(len(order) // _HELD_OUT_ONE_IN, _MOST_HELD_OUT)])
    if len(held_out) < _FEWEST_HELD_OUT:
        return None
    old, new = reading.take(others), reading.take(held_out)
    subjects = learn_subjects(old, clusters[others], subjects.words.shape[1])._replace(spreads=subjects.spreads)
    nearest = subject_shares(subjects, new).argmax(axis=1)
    likeness = _likeness(subjects, find_landmarks(old, clusters[others], rng), new, nearest)
    lengths = np.log1p(new.known + new.unknown)
    low, high = np.quantile(lengths, [0.01, 0.99]).tolist()
    powers = np.vander(np.clip(lengths, low, high), 3)
    curves = np.linalg.lstsq(powers, likeness, rcond=1e-6)[0]
    deviations = np.maximum((likeness - powers @ curves).std(axis=0), _LEAST_DEVIATION)
    standing = (likeness - powers @ curves) / deviations @ _WEIGHTS[: len(deviations)]
    expected = len(standing) * (_FALSE_WITH_WORDS if reading.vectors is None else _FALSE_WITH_VECTORS)
    least = np.sort(standing)[max(int(expected - np.sqrt(expected)), 0)]  # a standard error on the safe side
    return Bounds(curves.T.tolist(), deviations.tolist(), (low, high), float(least))


def find_misfits(
    subjects: Subjects, landmarks: np.ndarray | None, bounds: Bounds | None, reading: Reading, nearest: np.ndarray
) -> np.ndarray:
    """(D,) bool, given each document's `nearest` subject."""
    likeness = _likeness(subjects, landmarks, reading, nearest)
    is_foreign = reading.words @ subjects.words.any(axis=1) == 0
    if bounds is None:
        return is_foreign & (reading.vectors is None)
    usual = (
        np.vander(np.clip(np.log1p(reading.known + reading.unknown), *bounds.lengths), 3) @ np.array(bounds.curves).T
    )
    is_low = (likeness - usual) / bounds.deviations @ _WEIGHTS[: usual.shape[1]] < bounds.least
    if reading.vectors is not None:
        return is_low & (likeness < 0.9 * usual).any(axis=1)
    return is_foreign | (is_low & (likeness < _FAR * usual).all(axis=1))


def aloof_documents(counts: sparse.csr_array) -> np.ndarray:
    """(D,) bool: terse documents whose words no fuller one has, where most are fuller: non-answers of any kind."""
    lengths = np.diff(counts.indptr)
    if not lengths.any() or np.median(lengths[lengths > 0]) < 2 * _TERSE:
        return lengths == 0
    return counts @ (counts[np.flatnonzero(lengths > _TERSE)].sum(axis=0) > 0) == 0


def _likeness(subjects: Subjects, landmarks: np.ndarray | None, reading: Reading, nearest: np.ndarray) -> np.ndarray:
    """(D, kinds): the cosine with the subject's words, the share of them that it has, and the nearest landmark's."""
    words, rows = reading.words, owners(reading.words.indptr)
    known = reading.known / np.maximum(reading.known + reading.unknown, 1)
    theirs, norms = subjects.words[words.indices, nearest[rows]], np.linalg.norm(subjects.words, axis=0)
    cosines = np.bincount(rows, words.data * theirs, len(known)) / np.maximum(norms[nearest], 1e-9) * np.sqrt(known)
    kinds = [cosines, np.bincount(rows, words.data**2 * (theirs > 0), len(known)) * known]
    if landmarks is not None and reading.vectors is not None:
        kinds.append((reading.vectors @ landmarks.T).max(axis=1))
    return np.column_stack(kinds)
