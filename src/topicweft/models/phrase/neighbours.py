"""Where documents lie among their neighbours. A short text says little alone, but those that resemble it say more."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from topicweft.arrays.matrices import leading_axes, unit_length
from topicweft.arrays.ragged import owners
from topicweft.runtime.threads import map_together, side_by_side

_NEIGHBOURS = 10
_DOCUMENTS_A_NEIGHBOUR = 10  # in a small corpus, or a subject's documents would run out
_HEAVIEST = 64  # of a document's words. The rest are common ones, which take most of the time and tell little.
_BLOCK = 256  # documents
_OWN = 0.3  # the weight that a document's own place keeps, beside the mean of its neighbours'
_WORDS_BESIDE_VECTORS, _USUAL_AGREEMENT = 0.7, 0.5


class Neighbourhood(NamedTuple):
    graph: sparse.csr_array  # (D, D) symmetric
    axes: np.ndarray  # (D, A) latent semantic analysis of the words
    vectors: np.ndarray | None  # (D, E) centred unit rows
    trust: float  # in the words, from 0 to 1

    def views(self, n_axes: int) -> list[np.ndarray]:
        """Unit rows for the documents, drawn less and more towards their neighbours'."""
        places = unit_length(self.axes[:, :n_axes])
        if self.vectors is not None:
            places = unit_length(np.hstack([self.vectors, _WORDS_BESIDE_VECTORS * self.trust * places]))
        once = self._smoothed(places)
        return [once, self._smoothed(once)]

    def _smoothed(self, places: np.ndarray) -> np.ndarray:
        return unit_length(_OWN * places + (1 - _OWN) * unit_length(self.graph @ places))


def find_neighbourhood(
    words: sparse.csr_array, vectors: np.ndarray | None, n_axes: int, rng: np.random.Generator, n_threads: int | None
) -> Neighbourhood:
    """From (D, V) unit rows of word weights, and centred unit vectors if there are any."""
    used = words[:, np.flatnonzero(np.bincount(words.indices))]
    trust = 1.0 if vectors is None else _trust_in_words(used, vectors)
    graph, found = side_by_side(
        lambda: neighbour_graph(used, vectors, _WORDS_BESIDE_VECTORS * trust, n_threads),
        lambda: leading_axes(used, n_axes + 1, rng, n_threads),
        n_threads,
    )
    # What all documents share says nothing. It is the first axis, unless the subjects have no word in common.
    strengths, axes = found[1], found[0] * found[1]
    if axes.shape[1] > 1 and np.mean(np.abs(axes[:, 0]) > 0.1 * np.abs(axes[:, 0]).mean()) > 0.9:
        axes = axes[:, 1:] if len(strengths) > 2 and strengths[2] > 1e-3 * strengths[0] else axes
    return Neighbourhood(graph, axes, vectors, trust)


def _trust_in_words(words: sparse.csr_array, vectors: np.ndarray) -> float:
    """Less where the documents that share words have no more alike vectors for it, since the words are then noise."""
    some = np.arange(0, len(vectors), 1 + len(vectors) // _BLOCK)
    by_words, by_vectors = (words[some] @ words.T).toarray(), vectors[some] @ vectors.T
    by_words[np.arange(len(some)), some] = by_vectors[np.arange(len(some)), some] = -1
    agreement = by_vectors[np.arange(len(some)), by_words.argmax(axis=1)].mean() / max(
        by_vectors.max(axis=1).mean(), 1e-6
    )
    return float(np.clip(agreement / _USUAL_AGREEMENT, 0.05, 1))


def neighbour_graph(
    words: sparse.csr_array, vectors: np.ndarray | None, word_weight: float, n_threads: int | None
) -> sparse.csr_array:
    """Each document is joined to its nearest, by their cosine. One that is near to very many counts for less."""
    n_documents, words = words.shape[0], _heaviest(words)
    n_neighbours, columns = min(_NEIGHBOURS, -(-n_documents // _DOCUMENTS_A_NEIGHBOUR)), sparse.csr_array(words.T)

    def nearest(first: int) -> tuple[np.ndarray, np.ndarray]:
        rows = slice(first, first + _BLOCK)
        cosines = (words[rows] @ columns).toarray()
        if vectors is not None:
            cosines = word_weight * cosines + vectors[rows] @ vectors.T
        np.fill_diagonal(cosines[:, first:], 0)
        chosen = np.argpartition(-cosines, n_neighbours - 1, axis=1)[:, :n_neighbours].copy()
        return np.maximum(np.take_along_axis(cosines, chosen, axis=1), 0).ravel(), chosen.ravel()

    found = map_together(nearest, range(0, n_documents, _BLOCK), n_threads)
    weights, others = map(np.concatenate, zip(*found, strict=True))
    graph = sparse.csr_array((weights, others, np.arange(n_documents + 1) * n_neighbours), shape=(n_documents,) * 2)
    graph = graph.maximum(graph.T)
    degrees = graph.sum(axis=1)
    scales = sparse.diags_array(1 / np.sqrt(degrees + 0.3 * degrees.mean() + 1e-9))
    return sparse.csr_array(scales @ graph @ scales, dtype=np.float32)


def _heaviest(words: sparse.csr_array) -> sparse.csr_array:
    rows = owners(words.indptr)
    order = np.argsort(2.0 * rows - words.data, kind="stable")  # no weight is over 1
    kept = order[np.arange(words.nnz) - words.indptr[rows] < _HEAVIEST]
    return sparse.csr_array((words.data[kept], (rows[kept], words.indices[kept])), shape=words.shape)
