"""Emissions: what a sentence says about its topic. `a + 0.5 * b` adds log likelihoods, and is an emission too."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self, cast

import numpy as np
from scipy.special import gammaln

from topicweft.engine.loop import Statistics
from topicweft.kernels.chain.emissions import (
    expect_logs,
    mixed_counts,
    mixed_emissions,
    set_log_mixture,
    share_out,
    shares_elsewhere,
    smooth,
    sum_rows,
)
from topicweft.kernels.simd.vectors import aligned_rows, aligned_zeros
from topicweft.models.structure.chain import Chain
from topicweft.models.structure.encoding import Encoded
from topicweft.runtime.threads import map_blocks

_IMPOSSIBLE = -1e6  # a log that no evidence outweighs; the kernels take no infinity
_PLAIN_UPDATES = 3  # the first steps from a start are long, and say nothing of those to come


class Sentences(NamedTuple):
    """A chunk of documents, with all that stays fixed about it while the parameters change."""

    data: Encoded
    observed: Any  # what the emission's `observe` gave
    constraints: np.ndarray | None = None  # (D, K) the topics that a document must use, or may not
    openings: np.ndarray | None = None  # (D, K) bool: the topics that it may start with
    weights: np.ndarray | float = 1.0  # (S, 1) or (S, K): how much each sentence counts in the emission's statistics


class Emission(ABC):
    """Parameters that never change in place, and the hooks by which a chain is fitted with them."""

    def observe(self, data: Encoded) -> Any:
        """Whatever the other hooks need of a chunk that no M-step changes."""
        return None

    @abstractmethod
    def log_likelihoods(self, data: Encoded, observed: Any, counted: np.ndarray | None = None) -> np.ndarray:
        """(S, K), up to a constant for each sentence. `counted` are the posteriors that went into these parameters."""

    def statistics(self, data: Encoded, observed: Any, posteriors: np.ndarray) -> Statistics:
        """Under keys that no other emission uses."""
        return {}

    def tally(self, data: Encoded, observed: Any, posteriors: np.ndarray) -> Statistics:
        """As `statistics`, but every sentence counts in full, whatever its weight."""
        return {}

    def updated(self, totals: Statistics, n_threads: int | None) -> Self:
        """The M-step."""
        return self

    def expect(self, chain: Chain, chunk: Sentences, counted: np.ndarray | None) -> tuple[Statistics, Any]:
        """The E-step: the statistics of the chain and of this emission, and the next pass's `counted`."""
        log_emissions = self.log_likelihoods(chunk.data, chunk.observed, counted)
        posteriors, statistics = chain.infer(log_emissions, chunk.data.outline, chunk.constraints)
        statistics |= self.tally(chunk.data, chunk.observed, posteriors)
        posteriors *= chunk.weights
        return statistics | self.statistics(chunk.data, chunk.observed, posteriors), posteriors

    def __add__(self, other: "Emission") -> "Sum":
        return Sum((*self._terms(), *other._terms()))

    def __rmul__(self, factor: float) -> "Sum":
        return Sum(tuple((factor * weight, part) for weight, part in self._terms()))

    def _terms(self) -> tuple[tuple[float, "Emission"], ...]:
        return ((1.0, self),)


@dataclass(frozen=True)
class Sum(Emission):
    terms: tuple[tuple[float, Emission], ...]  # each part, after its weight

    def part(self, kind: type) -> Any:
        """The first of that class, or None."""
        return next((part for _, part in self.terms if isinstance(part, kind)), None)

    def observe(self, data: Encoded) -> tuple:
        return tuple(part.observe(data) for _, part in self.terms)

    def log_likelihoods(self, data: Encoded, observed: tuple, counted: np.ndarray | None = None) -> np.ndarray:
        pairs = zip(self.terms, observed, strict=True)
        first, *others = (weight * part.log_likelihoods(data, seen, counted) for (weight, part), seen in pairs)
        return sum(others, first)

    def statistics(self, data: Encoded, observed: tuple, posteriors: np.ndarray) -> Statistics:
        found = (part.statistics(data, seen, posteriors) for (_, part), seen in zip(self.terms, observed, strict=True))
        return {name: value for statistics in found for name, value in statistics.items()}

    def tally(self, data: Encoded, observed: tuple, posteriors: np.ndarray) -> Statistics:
        found = (part.tally(data, seen, posteriors) for (_, part), seen in zip(self.terms, observed, strict=True))
        return {name: value for statistics in found for name, value in statistics.items()}

    def updated(self, totals: Statistics, n_threads: int | None) -> Self:
        return replace(self, terms=tuple((weight, part.updated(totals, n_threads)) for weight, part in self.terms))

    def _terms(self) -> tuple[tuple[float, Emission], ...]:
        return self.terms


@dataclass(frozen=True)
class Dirichlets:
    """A prior for each row of a table.

    "em" takes it as extra counts. "vb" is Eq. 7 and 8 of the strTM paper, whose rows sum to less than 1.
    """

    prior: np.ndarray
    estimator: Literal["vb", "em"]
    least: float  # no estimate is smaller

    def estimate(self, counts: np.ndarray, n_threads: int | None = 1) -> tuple[np.ndarray, float]:
        """Also what the prior adds to the objective: for "vb", minus the posterior's KL divergence from it."""
        found, is_variational = np.empty(counts.shape), self.estimator == "vb"
        fill = expect_logs if is_variational else smooth
        terms = map_blocks(
            lambda rows: fill(counts[rows], self.prior[rows], self.least, found[rows]), counts.shape, n_threads
        )
        return found, sum(terms) - (self._log_beta if is_variational else 0.0)

    @cached_property
    def _log_beta(self) -> float:
        usual = self.prior.min()  # nearly every cell has it, and its log gamma is taken once
        others = self.prior[self.prior > usual]
        cells = (self.prior.size - others.size) * gammaln(usual) + gammaln(others).sum()
        return float(cells - gammaln(self.prior.sum(axis=-1)).sum())


@dataclass(frozen=True)
class BackgroundMixture(Emission):
    """strTM's, Eq. 2: a word comes from the topic with probability `pi`, and otherwise from a learnt background."""

    words: np.ndarray  # (K + 1, V): the topics, then the background
    log_mixture: np.ndarray  # (V, K and padding): the log of the bracket in Eq. 2
    pi: float
    prior: Dirichlets | None = None  # None once it is fitted
    log_prior: float = 0.0

    @classmethod
    def of_words(cls, words: np.ndarray, pi: float, n_threads: int | None) -> Self:
        def mix(block: slice) -> None:
            set_log_mixture(log_mixture[block], words, pi, block.start, np.empty(len(log_mixture[block])))

        log_mixture = aligned_rows(words.shape[1], len(words) - 1)
        map_blocks(mix, log_mixture.shape, n_threads)
        return cls(words, log_mixture, pi)

    @classmethod
    def of_counts(cls, counts: np.ndarray, pi: float, prior: Dirichlets, n_threads: int | None) -> Self:
        words, log_prior = prior.estimate(counts, n_threads)
        return replace(cls.of_words(words, pi, n_threads), prior=prior, log_prior=log_prior)

    def log_likelihoods(self, data: Encoded, observed: None, counted: np.ndarray | None = None) -> np.ndarray:
        return sum_rows(data.words, data.sentence_starts, self.log_mixture[:, : len(self.words) - 1])

    def statistics(self, data: Encoded, observed: None, posteriors: np.ndarray) -> Statistics:
        return {"words": data.count_words(posteriors)}

    def updated(self, totals: Statistics, n_threads: int | None) -> Self:
        """A word's share in a topic is the same in every sentence, so it is applied once, here."""
        assert self.prior is not None
        in_sentences, counts = totals["words"], np.empty(self.words.shape)
        map_blocks(
            lambda block: share_out(in_sentences[block], self.words, self.pi, block.start, counts),
            in_sentences.shape,
            n_threads,
        )
        return self.of_counts(counts, self.pi, self.prior, n_threads)

    def expect(self, chain: Chain, chunk: Sentences, counted: None) -> tuple[Statistics, None]:  # type: ignore[override]
        """Alone and unconstrained, its sums are taken inside the chain's kernel, which spares two (S, K) tables."""
        if chunk.constraints is not None:
            return super().expect(chain, chunk, None)[0], None
        words, statistics = chain.infer_sums(self.log_mixture, chunk.data.word_waves)
        return statistics | {"words": words}, None


@dataclass(frozen=True)
class DocumentMixture(Emission):
    """strTM+'s: a term comes from the topic, from the document's other sentences, or from a fixed background."""

    terms: np.ndarray  # (T, K), columns sum to 1
    background: np.ndarray  # (T,)
    pi: float
    document_weight: float
    smoothing: float  # extra counts for each term, on average; they are spread like the background
    leave_one_out: bool
    one_count: np.ndarray | float = 0.0  # (K,) what one count adds to `terms`; zero to leave nothing out
    momentum: float = 0.0  # `terms` go on past each estimate, by this share of its step from the last one
    estimate: np.ndarray | None = None  # (T, K) the last one
    n_updates: int = 0

    def observe(self, data: Encoded) -> np.ndarray:
        """(N,) pi over the probability that the background and the document give each token."""
        elsewhere = shares_elsewhere(data.words, data.sentence_starts, data.document_starts, self.background)
        in_background = (1 - self.pi - self.document_weight) * self.background[data.words]
        return self.pi / (in_background + self.document_weight * elsewhere)

    def log_likelihoods(self, data: Encoded, odds: np.ndarray, counted: np.ndarray | None = None) -> np.ndarray:
        """Relative to what the background and the document alone would give."""
        own = np.zeros((data.n_sentences, self.terms.shape[1])) if counted is None else counted * self.one_count
        return mixed_emissions(data.words, data.sentence_starts, odds, self.terms, own)

    def statistics(self, data: Encoded, odds: np.ndarray, posteriors: np.ndarray) -> Statistics:
        return {"terms": mixed_counts(data.words, data.sentence_starts, odds, self.terms, posteriors)}

    def updated(self, totals: Statistics, n_threads: int | None) -> Self:
        counts, prior = totals["terms"], self.smoothing * len(self.background) * self.background[:, None]

        def add_prior(rows: slice) -> np.ndarray:
            counts[rows] += prior[rows]
            return counts[rows].sum(axis=0)

        sizes = np.sum(map_blocks(add_prior, counts.shape, n_threads), axis=0)
        map_blocks(lambda rows: np.divide(counts[rows], sizes, out=counts[rows]), counts.shape, n_threads)
        terms = counts
        if self.momentum and self.n_updates >= _PLAIN_UPDATES:
            terms = self._extrapolate(counts, n_threads)
        estimate = counts if self.momentum else None
        one_count = self.leave_one_out / sizes
        return replace(self, terms=terms, one_count=one_count, estimate=estimate, n_updates=self.n_updates + 1)

    def _extrapolate(self, estimate: np.ndarray, n_threads: int | None) -> np.ndarray:
        """Nesterov's step. EM drifts the same way for many passes, and this covers the same path in fewer."""
        terms, last = aligned_zeros(*estimate.shape), cast(np.ndarray, self.estimate)

        def step(rows: slice) -> np.ndarray:
            own = estimate[rows]
            np.maximum(own + self.momentum * (own - last[rows]), own / 2, out=terms[rows])
            return terms[rows].sum(axis=0)

        terms /= np.sum(map_blocks(step, terms.shape, n_threads), axis=0)
        return terms


class Fixed(Emission):
    """An emission that learns nothing, so that `observe` can give its log likelihoods once and for all."""

    def log_likelihoods(self, data: Encoded, observed: np.ndarray, counted: np.ndarray | None = None) -> np.ndarray:
        return observed


@dataclass(frozen=True)
class LabelledBias(Fixed):
    """The same (K,) logs for every sentence of a document that has labels."""

    logs: np.ndarray

    def observe(self, data: Encoded) -> np.ndarray:
        return data.has_labels * self.logs


@dataclass(frozen=True)
class Clamps(Fixed):
    """Holds each labelled sentence to its label's topic."""

    def observe(self, data: Encoded) -> np.ndarray:
        given = data.given_topics
        return np.where(given.any(axis=1, keepdims=True) & ~given, _IMPOSSIBLE, 0.0)
