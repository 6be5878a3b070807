"""A Markov chain over the sentences of documents. It sees log emissions, and knows nothing of words."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from topicweft.engine.loop import Statistics
from topicweft.kernels.chain.constrained import forward_backward, viterbi
from topicweft.kernels.chain.free import Waves, free_forward_backward, lay_out
from topicweft.kernels.some_rows import SomeRows

SMALLEST_STEP = 1e-30  # what the kernels need of a transition


@dataclass(frozen=True)
class Outline:
    """Which of S sentences make up each of D documents."""

    starts: np.ndarray  # (D + 1,)

    @cached_property
    def waves(self) -> Waves:
        """For `infer_sums`, with one row for each sentence."""
        return lay_out(np.arange(self.starts[-1]), np.arange(self.starts[-1] + 1), self.starts)


class Chain(NamedTuple):
    start: np.ndarray  # (K,), or (D, K) where it depends on the document
    transitions: np.ndarray  # (K, K)
    end: np.ndarray  # (K,), all ones without an end state

    def opening_with(self, allowed: np.ndarray | None) -> Self:
        """With each document held to the (D, K) states that it may start in."""
        return self if allowed is None else self._replace(start=self.start * allowed)

    def starts(self, n_documents: int) -> np.ndarray:
        return np.array(np.broadcast_to(self.start, (n_documents, len(self.end))), order="C")

    def infer(
        self, log_emissions: np.ndarray, outline: Outline, constraints: np.ndarray | None = None
    ) -> tuple[np.ndarray, Statistics]:
        """(S, K) posteriors, and the expected counts of starts, transitions and ends with the log likelihood."""
        if constraints is None or not constraints.any():
            every_sentence, statistics = self.infer_sums(log_emissions, outline.waves)
            return np.ascontiguousarray(every_sentence.values[:, : len(self.end)]), statistics
        starts = outline.starts
        posteriors, pairs, log_likelihoods = forward_backward(
            log_emissions, starts, self.starts(len(starts) - 1), self.transitions, self.end, constraints
        )
        filled = starts[1:] > starts[:-1]
        return posteriors, {
            "start": posteriors[starts[:-1][filled]].sum(axis=0),
            "transitions": pairs,
            "end": posteriors[starts[1:][filled] - 1].sum(axis=0),
            "log_likelihood": log_likelihoods.sum(),
        }

    def infer_sums(self, table: np.ndarray, waves: Waves) -> tuple[SomeRows, Statistics]:
        """As `infer`, where a sentence's log emissions are a sum of the table's rows. Posteriors are summed by row."""
        rows, start, pairs, end, log_likelihoods = free_forward_backward(table, waves, *self)
        return rows, {"start": start, "transitions": pairs, "end": end, "log_likelihood": log_likelihoods.sum()}

    def document_logs(self, log_emissions: np.ndarray, outline: Outline) -> np.ndarray:
        """(D,) log likelihoods."""
        return free_forward_backward(log_emissions, outline.waves, *self)[-1]

    def likeliest_path(self, log_emissions: np.ndarray, outline: Outline) -> np.ndarray:
        """(S,) states, for a chain without an end state."""
        with np.errstate(divide="ignore"):
            logs = np.log(self.starts(len(outline.starts) - 1)), np.log(self.transitions)
        return viterbi(log_emissions, outline.starts, *logs)


def normalised(weights: np.ndarray, axis: int = -1) -> np.ndarray:
    return weights / weights.sum(axis=axis, keepdims=True)


def draw(cumulative: np.ndarray, rng: np.random.Generator, size: int | None = None) -> np.ndarray:
    """Indices drawn by their cumulative weights."""
    return np.searchsorted(cumulative, rng.random(size) * cumulative[-1], side="right")
