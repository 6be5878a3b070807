"""The zones of a document, and a regression that tells a sentence's zone from its terms."""

import numpy as np

from topicweft.arrays.matrices import descend
from topicweft.kernels.chain.emissions import sum_rows
from topicweft.kernels.simd.vectors import aligned_zeros
from topicweft.models.structure.encoding import Encoded
from topicweft.runtime.threads import keeping_threads, map_together, sum_in_order

ZONES = 8  # the first sentence, six equal stretches, and the last sentence
_PENALTY = 20.0
_REACH = 0.3  # the share of a document over which a term's weights are alike
_EDGE_VARIANCE = 0.3  # the first and last sentences have words of their own
_ITERATIONS = 25


def zones_of(places: np.ndarray, n_sentences: np.ndarray | int) -> np.ndarray:
    inner = 1 + ((places - 0.5) / np.maximum(n_sentences - 2, 1) * (ZONES - 2)).astype(np.int64)
    return np.where(places == 0, 0, np.where(places == n_sentences - 1, ZONES - 1, inner))


def fit_zone_weights(data: Encoded, n_threads: int | None) -> np.ndarray:
    """(V, ZONES): a logistic regression of each sentence's zone on its terms, given the zones of its document."""
    along = np.linspace(0, 1, ZONES)
    covariance = np.exp(-np.abs(along[:, None] - along) / _REACH) + _EDGE_VARIANCE * np.diag(along % 1 == 0)
    smoothing = np.linalg.cholesky(covariance).T
    # Dividing by the rough curvature lets rare and common terms converge together.
    scale = 1 / np.sqrt(_PENALTY + 0.1 * np.bincount(data.words, minlength=data.n_words))[:, None]

    def with_zones(chunk: Encoded) -> tuple[Encoded, np.ndarray, np.ndarray]:
        truth = np.eye(ZONES)[zones_of(*chunk.places)]
        return chunk, truth, chunk.document_means(truth)[chunk.sentence_documents]

    chunks = map_together(with_zones, data.split(), n_threads)

    def penalised_loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        free = flat.reshape(-1, ZONES) * scale
        weights = np.matmul(free, smoothing, out=aligned_zeros(*free.shape))
        loss, gradient = sum_in_order(lambda chunk: _zone_loss(weights, *chunk), chunks, n_threads)
        return loss + _PENALTY / 2 * (free**2).sum(), ((gradient @ smoothing.T + _PENALTY * free) * scale).ravel()

    with keeping_threads(n_threads):
        best = descend(penalised_loss, data.n_words * ZONES, _ITERATIONS, memory=4)
    return (best.reshape(-1, ZONES) * scale) @ smoothing


def _zone_loss(weights: np.ndarray, chunk: Encoded, truth: np.ndarray, prior: np.ndarray) -> tuple[float, np.ndarray]:
    scores = sum_rows(chunk.words, chunk.sentence_starts, weights)
    odds = prior * np.exp(np.clip(scores, -300, 300, out=scores))
    totals = odds @ np.ones(ZONES)
    errors = np.subtract(odds / totals[:, None], truth, out=aligned_zeros(*truth.shape))
    return np.log(totals).sum() - np.vdot(scores, truth), chunk.count_words(errors)
