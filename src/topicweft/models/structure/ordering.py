"""Score and search the orders of one document's sentences."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import permutations

import numpy as np
from scipy import sparse

from topicweft.arrays.matrices import unit_length
from topicweft.kernels.chain.free import LOWEST_LOG
from topicweft.kernels.chain.orders import beam_search, sample_places, score_orders
from topicweft.models.structure.chain import SMALLEST_STEP, Chain

EXACT_SENTENCES = 7  # 5,040 orders
_SENTENCE_BUDGET = 1_000_000  # sentences that the local search may score for one document
_WIDEST_BEAM, _WINDOW = 200, 200
_BEAM_STEPS = 2500  # candidates that a wide beam may try for each place

_SWEEPS, _BURN_IN = 40, 0.1
_CHAIN_WEIGHT = 0.5  # in sampling, since the chain and the regressions read the same words
_COLD = 1e9  # a factor on the scores, under which the sampler always draws the best place
_PLACES_PER_SENTENCE = 600  # that the sampler weighs over all its sweeps, so that its time grows as the document does
_CLIMBING_STEPS = 2_000_000  # places that a chain's local search may weigh in one document

_LONGEST_JOINED = 2000  # sentences; the table of pairs grows with the square


class OrderScorer(ABC):
    """What a model has worked out about one document of n sentences, whatever their order."""

    @abstractmethod
    def score(self, orders: np.ndarray) -> np.ndarray:
        """(M,) log scores of (M, n) permutations; `orders[m, i]` is the input sentence that comes i-th."""

    def search(self, start: np.ndarray) -> np.ndarray:
        """The best order found, which is exact for short documents. Only `start` may settle ties."""
        if len(start) <= EXACT_SENTENCES:
            orders = start[_all_orders(len(start))]
            return orders[self.score(orders).argmax()]
        return self._improve(start)

    def _improve(self, order: np.ndarray) -> np.ndarray:
        """Move one sentence at a time to its best place, until none moves or the budget is spent."""
        n = len(order)
        settled = 0
        for step in range(_SENTENCE_BUDGET // n**2):
            place = step % n
            candidates = order[single_moves(n, place)]
            scores = self.score(candidates)
            if scores.max() > scores[place] + 1e-9:
                order, settled = candidates[scores.argmax()], 0
            elif (settled := settled + 1) == n:
                break
        return order


@dataclass
class FunctionScorer(OrderScorer):
    """For a model that can score whole orders, but has no search of its own."""

    function: Callable[[np.ndarray], np.ndarray]

    def score(self, orders: np.ndarray) -> np.ndarray:
        return self.function(orders)


class Indifferent(OrderScorer):
    """For a model that ignores order."""

    def score(self, orders: np.ndarray) -> np.ndarray:
        return np.zeros(len(orders))

    def search(self, start: np.ndarray) -> np.ndarray:
        return start


@dataclass
class ChainScorer(OrderScorer):
    """Eq. 12, the likelihood of an order summed over topic paths, and any terms for places and neighbours.

    kernels/chain/orders.py describes the terms. Scores leave out a constant for each sentence.
    """

    chain: Chain
    log_emissions: np.ndarray  # (n, H)
    usual: np.ndarray  # (H,) each state's share of the corpus
    placed: np.ndarray | None = None
    zones: np.ndarray | None = None
    joined: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))

    def __post_init__(self) -> None:
        n = len(self.log_emissions)
        relative = self.log_emissions - self.log_emissions.max(axis=1, keepdims=True)
        emissions = np.exp(np.maximum(relative, LOWEST_LOG))
        # Against a sentence's usual likelihood, or the beam would spend the vaguest sentences first.
        self.emissions = emissions / (emissions @ np.maximum(self.usual, SMALLEST_STEP))[:, None]
        placed = np.zeros((n, 1)) if self.placed is None else self.placed
        zones = np.zeros(n, dtype=np.int64) if self.zones is None else self.zones
        self.terms = placed, zones, self.joined

    def score(self, orders: np.ndarray) -> np.ndarray:
        orders = np.array(orders, dtype=np.int64, order="C")
        n = len(self.emissions)
        if orders.shape[1:] != (n,) or (orders.size and not 0 <= orders.min() <= orders.max() < n):
            raise ValueError(f"each order must hold the numbers 0 to {n - 1}")
        return score_orders(self.emissions, *self.chain, *self.terms, orders)

    def search(self, start: np.ndarray) -> np.ndarray:
        n = len(start)
        if n <= EXACT_SENTENCES:
            return super().search(start)
        placed, zones, joined = self.terms
        # A sentence's mean over the places is the same in every order, and would only mislead the beam.
        placed = placed - (placed @ np.bincount(zones, minlength=placed.shape[1]) / n)[:, None]
        queue = start[np.argsort(placed[start] @ _lateness(zones, placed.shape[1]), kind="stable")]
        width = int(np.clip(_BEAM_STEPS // n, 1, _WIDEST_BEAM))
        found = beam_search(self.emissions, *self.chain[:2], placed, zones, joined, queue, width, _WINDOW)
        orders = np.vstack([found, queue])
        return self._improve(orders[self.score(orders).argmax()])

    def _improve(self, order: np.ndarray) -> np.ndarray:
        """The same moves, by the sampler at a temperature near 0, which weighs all n places in the time of one."""
        n, (placed, zones, joined) = len(order), self.terms
        n_sweeps, order = min(_CLIMBING_STEPS // n**2, _SWEEPS), order.copy()
        if not n_sweeps:
            return order
        nothing, halves = np.zeros((n, n)), np.full((1, n), 0.5)
        terms = _COLD * placed, zones, _COLD * joined if joined.size else nothing, nothing
        reached = self.score(order[None])[0]
        for _ in range(n_sweeps):
            sample_places(self.emissions, *self.chain, *terms, _COLD, order, halves)
            before, reached = reached, self.score(order[None])[0]
            if reached <= before + 1e-9:
                break
        return order


@dataclass
class PairScorer(OrderScorer):
    """A chain's score, plus the weighted log odds of each pair of sentences standing as it does."""

    rest: ChainScorer
    lateness: np.ndarray  # (n,)
    log_odds: np.ndarray  # (n, n) that a row comes before a column, or empty for a document that is too long
    pair_weight: float

    @property
    def _precedes(self) -> np.ndarray:
        return self.pair_weight / len(self.lateness) * self.log_odds  # a sentence is in n - 1 pairs

    def score(self, orders: np.ndarray) -> np.ndarray:
        scores = self.rest.score(orders)
        if not self.log_odds.size:
            return scores
        precedes = self._precedes
        return scores + np.array([np.triu(precedes[np.ix_(order, order)]).sum() for order in orders])

    def search(self, start: np.ndarray) -> np.ndarray:
        """Sentences by their mean place over sampled orders, which gets more pairs right than the likeliest order."""
        n, rest = len(start), self.rest
        guess = start[np.argsort(self.lateness[start], kind="stable")]
        if not self.log_odds.size:
            return guess
        # The sampler sees the sentences by their numbers in the guess, so that the input order decides nothing.
        (placed, zones, joined), pairs = rest.terms, np.ix_(guess, guess)
        n_sweeps = int(np.clip(_PLACES_PER_SENTENCE // n, 2, _SWEEPS))
        uniforms = np.random.default_rng(n).random((n_sweeps, n))
        terms = placed[guess], zones, joined[pairs], self._precedes[pairs]
        places = sample_places(rest.emissions[guess], *rest.chain, *terms, _CHAIN_WEIGHT, np.arange(n), uniforms)
        return guess[np.argsort(places[int(_BURN_IN * n_sweeps) :].mean(axis=0), kind="stable")]


def _lateness(zones: np.ndarray, n_zones: int) -> np.ndarray:
    """Weights that turn a sentence's scores by zone into their slope over the document."""
    return np.bincount(zones, weights=np.linspace(-1, 1, len(zones)), minlength=n_zones)


def neutral_order(sentences: Sequence[str], seed: int) -> np.ndarray:
    """A shuffle that depends on the sentences but not on their order, so that no tie can fall to the input order."""
    text = "\n".join(sorted(sentences)).encode(errors="replace")
    rng = np.random.default_rng([seed, zlib.crc32(text)])
    by_text = sorted(rng.permutation(len(sentences)).tolist(), key=sentences.__getitem__)
    return rng.permutation(np.array(by_text, dtype=np.int64))


@cache
def _all_orders(n: int) -> np.ndarray:
    return np.array(list(permutations(range(n))), dtype=np.int64)


def single_moves(n: int, place: int) -> np.ndarray:
    """(n, n): row i takes the sentence at `place` to place i."""
    target, position = np.ogrid[:n, :n]
    among_others = position - (position > target)
    return np.where(position == target, place, among_others + (among_others >= place))


def unit_rows(counts: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    """Weighted counts, scaled so that the product of two rows is their cosine."""
    return sparse.csr_array(unit_length(counts @ sparse.diags_array(weights)))


def cosines(rows: sparse.csr_array) -> np.ndarray:
    """(n, n) for one document's `unit_rows`, or an empty table if it is too long."""
    return (rows @ rows.T).toarray(order="C") if rows.shape[0] <= _LONGEST_JOINED else np.zeros((0, 0))
