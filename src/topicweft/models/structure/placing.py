"""Two terms that strTM+ adds to the score of an order: where each sentence belongs, and which belong side by side."""

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from topicweft.engine.threads import map_in_order
from topicweft.kernels.chain.emissions import sum_rows
from topicweft.models.structure.encoding import Encoded

ZONES = 8  # the first sentence, six equal stretches, and the last sentence
_PENALTY = 20.0
_REACH = 0.3  # the share of a document over which a term's weights are alike
_EDGE_VARIANCE = 0.3  # the first and last sentences have words of their own
_ITERATIONS = 25
_LONGEST_JOINED = 2000  # sentences; the table of pairs grows with the square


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
    chunks = []
    for chunk in data.chunks():
        truth = np.eye(ZONES)[zones_of(*chunk.places)]
        chunks.append((chunk, truth, chunk.document_means(truth)[chunk.sentence_documents]))

    def penalised_loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        free = flat.reshape(-1, ZONES) * scale
        weights = free @ smoothing
        loss, gradient = _PENALTY / 2 * (free**2).sum(), np.zeros(weights.shape)
        for part, slope in map_in_order(lambda chunk: _zone_loss(weights, *chunk), chunks, n_threads):
            loss += part
            gradient += slope
        return loss, ((gradient @ smoothing.T + _PENALTY * free) * scale).ravel()

    options = {"maxiter": _ITERATIONS, "maxcor": 4}
    best = minimize(penalised_loss, np.zeros(data.n_words * ZONES), jac=True, method="L-BFGS-B", options=options)
    return (best.x.reshape(-1, ZONES) * scale) @ smoothing


def _zone_loss(weights: np.ndarray, chunk: Encoded, truth: np.ndarray, prior: np.ndarray) -> tuple[float, np.ndarray]:
    scores = sum_rows(chunk.words, chunk.sentence_starts, weights)
    scores = np.maximum(scores - scores.max(axis=1, keepdims=True), -500)
    odds = prior * np.exp(scores)
    totals = odds.sum(axis=1, keepdims=True)
    loss = np.log(totals).sum() - (scores * truth).sum()
    return loss, chunk.count_words(odds / totals - truth)


def unit_rows(counts: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    """Weighted counts, scaled so that the product of two rows is their cosine."""
    rows = counts @ sparse.diags_array(weights)
    return sparse.csr_array(sparse.diags_array(1 / np.sqrt(np.maximum(rows.power(2).sum(axis=1), 1e-12))) @ rows)


def cosines(rows: sparse.csr_array) -> np.ndarray:
    """(n, n) for one document's `unit_rows`, or an empty table if it is too long."""
    return (rows @ rows.T).toarray(order="C") if rows.shape[0] <= _LONGEST_JOINED else np.zeros((0, 0))
