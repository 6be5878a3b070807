"""Choose all the topics' lists together: phrases that are well attested, go together and are not said twice."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse

from topicweft.kernels.ctm.variational import share_counts
from topicweft.runtime.processes import available_cores
from topicweft.runtime.threads import map_together

LISTED = 10

_CANDIDATES = 100  # of each topic
_BY_SHARE = 0.5
_LEAST_SUPPORT = 0.5  # documents
_SPREAD = 0.3  # the power of a phrase's documents in the whole corpus
_COHESION = 40.0  # what a mean affinity of 1 adds to a phrase's log support
_REPEAT_COSTS = 0.6 * 1.2 ** np.arange(16)  # of each other list with the phrase, raised until the lists are diverse
_DIVERSE = 0.89  # the share of listed phrases that are distinct
_ROUNDS = 2  # at each cost
_STRIDE = 101  # one entry in so many is enough to share out the work evenly


def affinity(present: sparse.csc_array) -> np.ndarray:
    """The positive NPMI of each pair of columns, trusted by the documents that they share: one alone proves nothing."""
    together, n_documents = (present.T @ present).toarray().astype(float), present.shape[0] + 1
    seen = np.maximum(together, 1) / n_documents
    npmi = np.log(seen / np.outer(np.diag(seen), np.diag(seen))) / -np.log(seen)
    np.fill_diagonal(together, 0)
    return np.maximum(npmi, 0) * np.maximum(together - 1, 0) / (together + 2)


def expected_counts(
    topics: np.ndarray, counts: sparse.csr_array, shares: np.ndarray, n_threads: int | None = 1
) -> np.ndarray:
    """(terms, K): the (D, terms) counts shared out among (terms, K) topics, given the documents' (D, K) shares."""
    rows, weights = (np.ascontiguousarray(table, dtype=float) for table in (topics, shares))
    found, n_parts = np.zeros(topics.shape), n_threads or available_cores()

    def share(terms: slice) -> None:
        own = counts if n_parts == 1 else counts[:, terms]
        entries = own.indptr.astype(np.int64), own.indices.astype(np.int32), own.data.astype(float)
        share_counts(*entries, rows[terms], weights, found[terms])

    # A term's row depends on no other's, so the cuts change no bit.
    cuts = np.quantile(counts.indices[::_STRIDE] if counts.nnz else 0, np.arange(1, n_parts) / n_parts).astype(int)
    map_together(share, [slice(*ends) for ends in pairwise([0, *cuts, len(rows)])], n_parts)
    return found.astype(topics.dtype, copy=False)


def topic_support(topics: np.ndarray, counts: sparse.csr_array, shares: np.ndarray) -> np.ndarray:
    """(K, terms) how many documents hold each term for each topic's sake, from (D, terms) counts and (D, K) shares."""
    held = sparse.csr_array(counts > 0, dtype=float)
    responsibilities = expected_counts(np.ascontiguousarray(topics.T, dtype=float), held, shares).T
    support = (1 - _BY_SHARE) * responsibilities + _BY_SHARE * (held.T @ shares).T
    # These documents may be a sample, so a term that they lack keeps a place at the end.
    return np.where(support >= _LEAST_SUPPORT, support, _LEAST_SUPPORT * topics)


def weigh_together(support: np.ndarray, counts: sparse.csr_array, terms: Sequence[str]) -> np.ndarray:
    """(K, terms) weights whose rows sum to 1. A term that only repeats one higher in its list gets 0.

    `support` is (K, terms): how many of each topic's documents hold each term. `counts` is (D, terms).
    """
    present = sparse.csc_array(counts > 0, dtype=np.float32)
    weights = support * (np.diff(present.indptr) + 1.0) ** _SPREAD
    lists = [_List(row, present, terms) for row in weights]
    uses = np.zeros(len(terms))
    for cost in _REPEAT_COSTS:
        for one in lists * _ROUNDS:
            uses[one.listed] -= 1
            one.improve(cost * uses)
            uses[one.listed] += 1
        if np.count_nonzero(uses) >= _DIVERSE * uses.sum():
            break
    for row, one in zip(weights, lists, strict=True):
        one.reweigh(row)
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)


class _List:
    """One topic's candidates, and those of them that it lists."""

    def __init__(self, weights: np.ndarray, present: sparse.csc_array, terms: Sequence[str]) -> None:
        known = np.flatnonzero(weights)
        self._terms = known[np.argsort(-weights[known], kind="stable")[:_CANDIDATES]]
        self._merits = self._alone = np.log(weights[self._terms])
        self._bonds = _COHESION / (LISTED - 1) * affinity(present[:, self._terms])
        self._repeats = repeats([terms[term] for term in self._terms])
        self._chosen: list[int] = []

    @property
    def listed(self) -> np.ndarray:
        return self._terms[self._chosen]

    def improve(self, costs: np.ndarray) -> None:
        """Fill each place in turn with the best candidate, given the other places."""
        self._merits = self._alone - costs[self._terms]
        for place in range(LISTED):
            others = self._chosen[:place] + self._chosen[place + 1 :]
            scores = np.where(self._repeats[others].any(axis=0), -np.inf, self._scores(others))
            if np.isfinite(scores).any():
                self._chosen[place : place + 1] = [int(scores.argmax())]

    def reweigh(self, weights: np.ndarray) -> None:
        """In place, so that the chosen terms come first, and the other candidates before the rest."""
        if not self._chosen:
            return
        own = np.exp(self._scores(self._chosen))
        ceiling = 0.99 * own[self._chosen].min()
        rest = np.delete(np.arange(len(own)), self._chosen)
        own[rest] *= ceiling / own[rest].max(initial=ceiling)
        weights[self._terms] = 0
        weights *= 0.99 * own.min() / max(weights.max(), own.min())
        shown = list(self._chosen)
        for one in rest[np.argsort(-own[rest], kind="stable")]:
            if not self._repeats[one, shown].any():
                shown.append(one)
        weights[self._terms[shown]] = own[shown]

    def _scores(self, beside: list[int]) -> np.ndarray:
        return self._merits + self._bonds[beside].sum(axis=0)


def repeats(terms: Sequence[str]) -> np.ndarray:
    """(n, n) bool: one term has all the words of the other, whatever their number, order and hyphens."""
    stems = [{_stem(word) for word in term.replace("-", " ").split()} for term in terms]
    numbers = {stem: number for number, stem in enumerate(set().union(*stems))}
    has = np.zeros((len(terms), len(numbers)), dtype=np.float32)
    for row, own in zip(has, stems, strict=True):
        row[[numbers[stem] for stem in own]] = 1
    sizes = has.sum(axis=1)
    return has @ has.T == np.minimum.outer(sizes, sizes)


def _stem(word: str) -> str:
    """The same for most singulars, plurals and possessives of English, and of other languages that add an s."""
    word = word.removesuffix("'s")
    stem = word.rstrip("s").removesuffix("e")
    return (stem[:-1] + "i" if stem.endswith("y") else stem) if len(stem) > 2 else word
