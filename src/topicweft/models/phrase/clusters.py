"""A start that finds subjects: clusters of documents, by the terms that tell documents apart.

A sampler gives topics to long posts and to chatter, since those hold the most words. Here no document weighs more than
a short one, and a term weighs by how well it foretells its documents' cluster.
"""

import warnings

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from topicweft.models.phrase.lists import LISTED, affinity

_CLUSTERED_DOCUMENTS = 20_000  # any others join the nearest cluster
_FEWEST_DOCUMENTS, _DOCUMENTS_PER_SUPPORT = (2, 10), 500  # that a term must be in; it rises with the corpus
_MOST_DIMENSIONS = 150
_LONG = 100  # terms; a longer document weighs no more
_ROUNDS = 20  # of k-means
_PRIOR_DOCUMENTS = 5  # that shrink a term's clusters towards the corpus's
_TELLING = 0.33  # a term that gives this share of what there is to know of the cluster has full weight
_LEAST_WEIGHT = 0.01  # so that a document of everyday words still has a direction
_COHESION, _REPEATS = 4.0, 2.0  # what they add to a cluster's merit and take from it, beside its phrases' log support


def cluster_documents(
    counts: sparse.csr_array,
    n_words: int,
    n_topics: int,
    seed: int,
    *,
    weigh_terms: bool = True,
    spare_clusters: float = 1.0,
    seed_terms: sparse.csr_array | None = None,
) -> np.ndarray:
    """(D,) the topic that each document starts in, or -1 for none. `counts` is (D, terms), with the words first.

    `seed_terms` is (S, terms), and marks the terms of the first S topics. A topic may be left with no document.
    """
    rng = np.random.default_rng(seed)
    fewest = np.clip(counts.shape[0] // _DOCUMENTS_PER_SUPPORT, *_FEWEST_DOCUMENTS)
    spread = np.bincount(counts.indices, minlength=counts.shape[1])
    usable = counts[:, np.flatnonzero(spread >= min(fewest, spread.max()))]
    sizes = np.minimum(counts.sum(axis=1), _LONG)
    table = tf_idf(usable)
    if weigh_terms:
        clusters = _k_means(_embed(table, n_topics, rng), sizes, n_topics, rng)
        table = table @ sparse.diags_array(_telling(usable, clusters).astype(np.float32))
    points = _embed(table, n_topics, rng)
    clusters = _k_means(points, sizes, n_topics + int(spare_clusters * n_topics), rng)
    kept = _best_clusters(counts[:, n_words:], clusters, n_topics)
    numbers = np.full(clusters.max() + 1, -1)
    numbers[kept] = np.arange(len(kept))
    topics = numbers[clusters]
    if seed_terms is None:
        return topics
    return _steer(topics, points, (tf_idf(counts) @ seed_terms.T).toarray(), n_topics)


def members(topics: np.ndarray, n_topics: int) -> sparse.csr_array:
    """(K, D) ones where the document is in the topic."""
    placed = np.flatnonzero(topics >= 0)
    return sparse.csr_array((np.ones(len(placed), np.float32), (topics[placed], placed)), shape=(n_topics, len(topics)))


def tf_idf(counts: sparse.csr_array) -> sparse.csr_array:
    """(D, terms) log counts times smoothed inverse document frequencies."""
    spread = np.bincount(counts.indices, minlength=counts.shape[1])
    weights = np.log1p(counts.data) * np.log((counts.shape[0] + 1) / (spread + 0.5))[counts.indices]
    return sparse.csr_array((weights.astype(np.float32), counts.indices, counts.indptr), shape=counts.shape)


def _embed(table: sparse.csr_array, n_topics: int, rng: np.random.Generator) -> np.ndarray:
    """(D, dimensions) unit vectors by latent semantic analysis, less what all documents have in common."""
    table = normalize(table)
    n_dimensions = min(_MOST_DIMENSIONS, 2 * n_topics + 2, *table.shape)
    axes = randomized_svd(table[_some(table.shape[0], rng)], n_dimensions, n_iter=2, random_state=_seed(rng))[2]
    points = table @ np.ascontiguousarray(axes.T)
    return normalize(points - points.mean(axis=0))


def _k_means(points: np.ndarray, sizes: np.ndarray, n_clusters: int, rng: np.random.Generator) -> np.ndarray:
    """(D,) clusters, numbered without gaps. There are fewer than were asked for if too few points differ."""
    some = _some(len(points), rng)
    means = KMeans(min(n_clusters, len(some)), n_init=1, max_iter=_ROUNDS, random_state=_seed(rng))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        means.fit(points[some], sample_weight=sizes[some])
    return np.unique(means.predict(points), return_inverse=True)[1]


def _telling(counts: sparse.csr_array, clusters: np.ndarray) -> np.ndarray:
    """(terms,) from 0 to 1: how much a term says of its document's cluster, judged by its other documents."""
    shares = np.bincount(clusters) / len(clusters)
    held = (members(clusters, len(shares)) @ (counts > 0)).tocoo()
    spread, by_chance = held.sum(axis=0), shares[held.row]
    foretold = (held.data - 1 + _PRIOR_DOCUMENTS * by_chance) / (spread[held.col] - 1 + _PRIOR_DOCUMENTS)
    gains = np.bincount(held.col, held.data * np.log(foretold / by_chance), counts.shape[1]) / spread
    return np.clip(gains / (_TELLING * np.log(max(len(shares), 2))), _LEAST_WEIGHT, 1)


def _best_clusters(phrase_counts: sparse.csr_array, clusters: np.ndarray, n_topics: int) -> list[int]:
    """Greedily, those whose top phrases are well attested, go together and are not the top phrases of one before."""
    n_clusters = clusters.max() + 1
    if n_clusters <= n_topics:
        return list(range(n_clusters))
    present = sparse.csc_array(phrase_counts > 0, dtype=np.float32)
    support = (members(clusters, n_clusters) @ present).toarray()
    own = support**2 / np.maximum(support.sum(axis=0), 1)
    tops = np.argsort(-own, axis=1, kind="stable")[:, :LISTED]
    merits = np.log(np.take_along_axis(support, tops, axis=1) + 0.5).mean(axis=1)
    merits += _COHESION * np.array([affinity(present[:, top]).mean() for top in tops])
    kept: list[int] = []
    uses = np.zeros(support.shape[1])
    for _ in range(n_topics):
        kept.append(int(np.argmax(merits - _REPEATS * uses[tops].mean(axis=1))))
        merits[kept[-1]] = -np.inf
        uses[tops[kept[-1]]] += 1
    return kept


def _steer(topics: np.ndarray, points: np.ndarray, evidence: np.ndarray, n_topics: int) -> np.ndarray:
    """Each seeded topic takes the place of the cluster most like it, and the documents that hold its seeds.

    `evidence` is (D, S): the weight of each topic's seeds in each document.
    """
    n_seeded = evidence.shape[1]
    seeded, found = normalize(evidence.T @ points), normalize(members(topics, n_topics) @ points)
    replaced = linear_sum_assignment(seeded @ found.T, maximize=True)[1]
    centres = np.vstack([seeded, np.delete(found, replaced, axis=0)])
    likeness = points @ centres.T
    # A seed may be met in passing, so it only tips the balance.
    likeness[:, :n_seeded] += 0.5 * evidence / np.maximum(evidence.sum(axis=1, keepdims=True), 1e-9)
    return likeness.argmax(axis=1)


def _some(n_documents: int, rng: np.random.Generator) -> np.ndarray:
    return np.sort(rng.permutation(n_documents)[:_CLUSTERED_DOCUMENTS])


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(1 << 31))
