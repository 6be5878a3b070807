"""The weights by which one topic's terms are listed. `lists.py` chooses all the topics' lists together."""

import numpy as np
from scipy import sparse

from topicweft.runtime.threads import map_in_order

_CANDIDATES = 50  # of each topic, whose co-occurrence is counted
EXCLUSIVITY = 0.35  # the power of a term's count in the corpus that divides its weight
_BURSTS = 0.5  # at 1, a document's repeats of a term count for nothing
_LEAST_COHESION = 0.01  # a mean NPMI of this much doubles a term's weight
_ROUNDS = 5


def by_probability(topics: np.ndarray) -> np.ndarray:
    """The (K, terms) probabilities, with 0 for a term that a topic has only through smoothing."""
    floor = np.minimum(1.001 * topics.min(axis=1), 0.02 * topics.max(axis=1))
    return np.where(topics > floor[:, None], topics, 0)


def by_cohesion(topics: np.ndarray, counts: sparse.csr_array, n_threads: int | None = 1) -> np.ndarray:
    """(K, terms) weights whose rows sum to 1, from the topics and the fitted documents' (D, terms) counts.

    A term's probability is lowered if it is common in the whole corpus (the relevance of Sievert and Shirley 2014), if
    it comes in bursts, and if it seldom shares a document with the topic's other leading terms.
    """
    present, discounts = sparse.csc_array(counts > 0, dtype=np.float32), discounts_of(counts)

    def weigh(topic: np.ndarray) -> np.ndarray:
        row = by_probability(np.ascontiguousarray(topic)[None])[0] * discounts
        leading = np.argsort(-row, kind="stable")[:_CANDIDATES]
        bonds, cohesion = affinity(present[:, leading]), np.ones(len(leading))
        for _ in range(_ROUNDS):
            votes = row[leading] * cohesion
            cohesion = 1 + bonds @ votes / votes.sum() / _LEAST_COHESION
        row[leading] *= cohesion
        return row / row.sum()

    return np.array(list(map_in_order(weigh, topics, n_threads)))


def discounts_of(counts: sparse.csr_array) -> np.ndarray:
    """(terms,) lower for a term that is common in these documents, or that comes in bursts."""
    spread, occurrences = (counts > 0).sum(axis=0), np.maximum(counts.sum(axis=0), 1)
    return (np.maximum(spread, 1) / occurrences) ** _BURSTS / occurrences**EXCLUSIVITY


def affinity(present: sparse.csc_array) -> np.ndarray:
    """The positive NPMI of each pair of columns, trusted by the documents that they share: one alone proves nothing."""
    together, n_documents = (present.T @ present).toarray().astype(float), present.shape[0] + 1
    seen = np.maximum(together, 1) / n_documents
    npmi = np.log(seen / np.outer(np.diag(seen), np.diag(seen))) / -np.log(seen)
    np.fill_diagonal(together, 0)
    return np.maximum(npmi, 0) * np.maximum(together - 1, 0) / (together + 2)
