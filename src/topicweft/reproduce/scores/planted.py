"""Short documents with known topic correlations, and how well a fit finds them."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import softmax

from topicweft.models.phrase.variational import centred_correlation
from topicweft.ragged import offsets
from topicweft.reproduce.scores.edges import EDGE_THRESHOLD, pair_values
from topicweft.text.tokens import count_matrix

_CONCENTRATION = 0.02  # of the Dirichlet that the topics come from


class Planted(NamedTuple):
    phrase_topics: np.ndarray  # (K, P), rows sum to 1; a fit is given them
    phrase_counts: sparse.csr_array  # (D, P)
    covariance: np.ndarray  # (K, K), not centred


class Recovery(NamedTuple):
    """Shares and means are NaN where there is no pair to take them over."""

    planted_pairs: int
    edges: int
    found: float  # the share of planted pairs that are edges
    false: float  # the share of edges that were not planted
    mean_r: float  # on planted pairs
    true_r: float  # the same for the true covariance, once centred


def plant_correlations(
    n_topics: int = 30,
    *,
    correlation: float = 0.7,
    variance: float = 4.0,
    block_size: int = 5,
    n_phrases: int = 1500,
    n_documents: int = 8000,
    phrases_per_document: float = 3.0,
    seed: int = 0,
) -> Planted:
    """Draw from a CTM whose topics are correlated within blocks and not between them. Lengths are Poisson."""
    rng = np.random.default_rng(seed)
    blocks = np.arange(n_topics) // block_size
    covariance = variance * (correlation * (blocks[:, None] == blocks) + (1 - correlation) * np.eye(n_topics))
    phrase_topics = rng.dirichlet(np.full(n_phrases, _CONCENTRATION), n_topics)
    eta = rng.multivariate_normal(np.zeros(n_topics), covariance, n_documents, method="cholesky")
    lengths = rng.poisson(phrases_per_document, n_documents)
    topic_counts = rng.multinomial(lengths, softmax(eta, axis=1))
    topics = np.repeat(np.tile(np.arange(n_topics), n_documents), topic_counts.ravel())
    phrases = np.empty(len(topics), dtype=np.int32)
    for topic, weights in enumerate(phrase_topics):
        phrases[topics == topic] = rng.choice(n_phrases, topic_counts[:, topic].sum(), p=weights)
    return Planted(phrase_topics, count_matrix(phrases, offsets(lengths), n_phrases), covariance)


def recovery(planted: Planted, correlation: np.ndarray, threshold: float = EDGE_THRESHOLD) -> Recovery:
    """Score a fitted, centred (K, K) correlation matrix."""
    is_planted = pair_values(planted.covariance) > 0
    fitted = pair_values(correlation)
    is_edge = fitted > threshold

    def mean(values: np.ndarray) -> float:
        return float(values.mean()) if len(values) else np.nan

    return Recovery(
        planted_pairs=int(is_planted.sum()),
        edges=int(is_edge.sum()),
        found=mean(is_edge[is_planted]),
        false=mean(~is_planted[is_edge]),
        mean_r=mean(fitted[is_planted]),
        true_r=mean(pair_values(centred_correlation(planted.covariance))[is_planted]),
    )
