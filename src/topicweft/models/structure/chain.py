"""The Markov chain over sentences that strTM and strTM+ share: inference, sampling and the scores of orders."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from topicweft.engine.loop import Statistics
from topicweft.kernels.chain.constrained import forward_backward
from topicweft.kernels.chain.free import LOWEST_LOG, Waves, free_forward_backward
from topicweft.kernels.chain.orders import beam_search, score_orders
from topicweft.kernels.some_rows import SomeRows
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.ordering import EXACT_SENTENCES, OrderScorer

SMALLEST_STEP = 1e-30  # what the kernels need of a transition
_WIDEST_BEAM, _WINDOW = 200, 200
_BEAM_STEPS = 500_000  # candidates that a wide beam may try in one document


class Chain(NamedTuple):
    start: np.ndarray  # (H,), or (D, H) where it depends on the document
    transitions: np.ndarray  # (H, H)
    end: np.ndarray  # (H,), all ones without an end state

    def starts(self, n_documents: int) -> np.ndarray:
        return np.array(np.broadcast_to(self.start, (n_documents, len(self.end))), order="C")


def infer_states(
    chain: Chain, log_emissions: np.ndarray, data: Encoded, duties: np.ndarray | None = None
) -> tuple[np.ndarray, Statistics]:
    """(S, H) posteriors, and the expected counts of starts, transitions and ends with the log likelihood."""
    if duties is None or not duties.any():
        every_sentence, statistics = infer_terms(chain, log_emissions, data.sentence_waves)
        return np.ascontiguousarray(every_sentence.values[:, : len(chain.end)]), statistics
    posteriors, pairs, log_likelihoods = forward_backward(
        log_emissions, data.document_starts, chain.starts(data.n_documents), chain.transitions, chain.end, duties
    )
    filled = data.document_starts[1:] > data.document_starts[:-1]
    return posteriors, {
        "start": posteriors[data.document_starts[:-1][filled]].sum(axis=0),
        "transitions": pairs,
        "end": posteriors[data.document_starts[1:][filled] - 1].sum(axis=0),
        "log_likelihood": log_likelihoods.sum(),
    }


def infer_terms(chain: Chain, log_terms: np.ndarray, waves: Waves) -> tuple[SomeRows, Statistics]:
    """As `infer_states`, from the (V, H) logs that each term adds to a sentence's, to the (V, H) counts of terms."""
    terms, start, pairs, end, log_likelihoods = free_forward_backward(log_terms, waves, *chain)
    return terms, {"start": start, "transitions": pairs, "end": end, "log_likelihood": log_likelihoods.sum()}


def normalised(weights: np.ndarray, axis: int = -1) -> np.ndarray:
    return weights / weights.sum(axis=axis, keepdims=True)


def draw(cumulative: np.ndarray, rng: np.random.Generator, size: int | None = None) -> np.ndarray:
    """Indices drawn by their cumulative weights."""
    return np.searchsorted(cumulative, rng.random(size) * cumulative[-1], side="right")


@dataclass
class ChainScorer(OrderScorer):
    """Eq. 12, the likelihood of an order summed over topic paths, and any terms for places and neighbours.

    kernels/orders.py describes the terms. Scores leave out a constant for each sentence.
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
        self._emissions = emissions / (emissions @ np.maximum(self.usual, SMALLEST_STEP))[:, None]
        placed = np.zeros((n, 1)) if self.placed is None else self.placed
        zones = np.zeros(n, dtype=np.int64) if self.zones is None else self.zones
        self._terms = placed, zones, self.joined

    def score(self, orders: np.ndarray) -> np.ndarray:
        orders = np.array(orders, dtype=np.int64, order="C")
        n = len(self._emissions)
        if orders.shape[1:] != (n,) or (orders.size and not 0 <= orders.min() <= orders.max() < n):
            raise ValueError(f"each order must hold the numbers 0 to {n - 1}")
        return score_orders(self._emissions, *self.chain, *self._terms, orders)

    def search(self, start: np.ndarray) -> np.ndarray:
        n = len(start)
        if n <= EXACT_SENTENCES:
            return super().search(start)
        placed, zones, joined = self._terms
        # A sentence's mean over the places is the same in every order, and would only mislead the beam.
        placed = placed - (placed @ np.bincount(zones, minlength=placed.shape[1]) / n)[:, None]
        queue = start[np.argsort(placed[start] @ _lateness(zones, placed.shape[1]), kind="stable")]
        width = int(np.clip(_BEAM_STEPS // n**2, 1, _WIDEST_BEAM))
        found = beam_search(self._emissions, *self.chain[:2], placed, zones, joined, queue, width, _WINDOW)
        orders = np.vstack([found, queue])
        return self._improve(orders[self.score(orders).argmax()])


def _lateness(zones: np.ndarray, n_zones: int) -> np.ndarray:
    """Weights that turn a sentence's scores by zone into their slope over the document."""
    return np.bincount(zones, weights=np.linspace(-1, 1, len(zones)), minlength=n_zones)
