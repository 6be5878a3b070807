"""The latent permutation model (Chen, Branavan, Barzilay and Karger 2009).

These choices are ours. A document's updates treat its words as independent given the other documents, and a
Metropolis-Hastings step corrects for that. A further move lets two topics trade their stretches. The topics' shares are
sampled, and rho is drawn on a grid. With labels or seed words, the canonical order follows their likely sentences.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from typing import Annotated, ClassVar, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveInt

from topicweft.engine.loop import Chunks, Fit, Source, Statistics, Stream, levelled_off
from topicweft.kernels.gibbs.permutations import collapsed_sweep, permutation_order_scores, sample_topics
from topicweft.models.fitting import Recipe
from topicweft.models.records import record
from topicweft.models.structure.base import Labelling
from topicweft.models.structure.baseline import (
    BaselineModel,
    BaselineSettings,
    baseline_fields,
    scaled_exp,
    starting_words,
    word_prior,
)
from topicweft.models.structure.chain import normalised
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.fit import Stages, Start, fit_structure, trial_objective
from topicweft.models.structure.mallows import (
    count_inversions,
    inversion_probabilities,
    sample_orders,
    sample_rho,
    weighted_orders,
)
from topicweft.models.structure.ordering import OrderScorer
from topicweft.models.structure.preparing import Prepared
from topicweft.runtime.threads import map_in_order

_SHARE_PRIOR = 0.1
_PRIOR_RHO, _PRIOR_ORDERS = 1.0, 0.1  # rho's prior counts as this many orders for each document, drawn at that rho
_INFERENCE_SWEEPS = 15  # that are averaged to label a document, after as many to settle
_WINDOW = 10  # sweeps whose objective is averaged to judge convergence
_SCORE_PERMUTATIONS = 720  # `score` looks at one order of each document, so it can afford more
_MOST_STEPS = 20_000_000  # for one order of one document; a very long one gets fewer permutations
_SEARCHED_SENTENCES = 12


class _State(NamedTuple):
    """Here, as in the kernels, topics are in their canonical order."""

    orders: np.ndarray  # (D, K)
    bags: np.ndarray  # (D, K)
    counts: np.ndarray  # (V, K), with the prior


class _Sampler(NamedTuple):
    canonical_order: np.ndarray  # (K,)
    shares: np.ndarray  # (K,)
    rho: np.ndarray  # (K,)
    state: _State  # the sampler is serial, so the corpus is one chunk and its state changes in place


@record
class LPermSettings(BaselineSettings):
    """The fit is by collapsed Gibbs sampling, on one thread.

    tol: The fit has converged when ten sweeps raise the mean objective by less than this share.
    n_permutations: The orders of the topics over which a document's probability is summed to compare sentence orders.
    """

    method: ClassVar[str] = "lperm"

    tol: NonNegativeFloat = 3e-4
    n_permutations: Annotated[int, Field(ge=1, le=50_000)] = 32


@record
class LPermModel(BaselineModel):
    """A topic fills at most one stretch of a document.

    canonical_order_: The topics in their usual order.
    rho_: (K,) how firmly the i-th topic of that order stays ahead of the later ones.
    """

    settings: LPermSettings

    canonical_order_: Annotated[np.ndarray, "K"]
    rho_: Annotated[np.ndarray, "K"]
    bag_shares_: Annotated[np.ndarray, "K"]
    inference_sweeps_: PositiveInt = _INFERENCE_SWEEPS

    def _in_canonical_order(self, data: Encoded) -> tuple[np.ndarray, np.ndarray]:
        """(S, K) log emissions, and (D, K) shares that are 0 for the topics which a document may not use."""
        shares = normalised(self.lexicon.allowed_topics(data) * self.bag_shares_)
        return self._log_emissions(data).take(self.canonical_order_, axis=1), shares.take(self.canonical_order_, axis=1)

    def labelling(self, data: Encoded) -> Labelling:
        """Each sentence's topic and posteriors, in text that the model's `lexicon` has encoded."""

        def label_chunk(chunk: Encoded) -> np.ndarray:
            emissions, shares = self._in_canonical_order(chunk)
            settings = self.rho_, self.inference_sweeps_, self.random_state_ % 2**32
            return sample_topics(emissions, chunk.document_starts, _log(shares), *settings)

        frequencies = np.concatenate(list(map_in_order(label_chunk, data.split(), self.settings.n_threads)))
        posteriors = normalised(frequencies)[:, self.canonical_order_.argsort()]
        return Labelling(posteriors, posteriors.argmax(axis=1))

    def _scorers(self, data: Encoded, most: int | None = None) -> Iterator[OrderScorer]:
        log_emissions, shares = self._in_canonical_order(data)
        emissions, scales = scaled_exp(log_emissions, shares[data.sentence_documents] > 0)
        permutations = cache(partial(weighted_orders, self.rho_, seed=self.random_state_))
        for row, (first, stop) in zip(shares, pairwise(data.document_starts.tolist()), strict=True):
            affordable = max(1, _MOST_STEPS // (self.n_topics_ * max(stop - first, 1) ** 2))
            summed = permutations(min(most or self.settings.n_permutations, affordable))
            yield _Scorer(emissions[first:stop], row, *summed, scales[first:stop].sum())

    def _log_likelihood(self, data: Encoded) -> float:
        scorers = self._scorers(data, max(self.settings.n_permutations, _SCORE_PERMUTATIONS))
        lengths = np.diff(data.document_starts)
        return sum(scorer.score(np.arange(n)[None])[0] for scorer, n in zip(scorers, lengths, strict=True))

    def _sample_topics(self, n_sentences: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        order = self.canonical_order_[sample_orders(self.rho_, 1, rng)[0]]
        topics = np.repeat(order, rng.multinomial(n_sentences, self.bag_shares_)[order])
        return topics, np.eye(self.n_topics_)[topics]

    def _check(self) -> None:
        super()._check()
        if self.canonical_order_.dtype.kind != "i" or sorted(self.canonical_order_) != list(range(self.n_topics_)):
            raise ValueError("canonical_order_ is not an order of the topics")


@dataclass
class _Scorer(OrderScorer):
    emissions: np.ndarray
    shares: np.ndarray
    permutations: np.ndarray
    weights: np.ndarray
    log_scale: float

    def score(self, orders: np.ndarray) -> np.ndarray:
        document = self.emissions, self.shares, self.permutations, self.weights
        return permutation_order_scores(*document, orders) + self.log_scale

    def search(self, start: np.ndarray) -> np.ndarray:
        """Sort the sentences by their topics' expected places, and search on from there if they are few."""
        topic_places = self.weights @ self.permutations.argsort(axis=1)
        places = (normalised(self.emissions * self.shares) * topic_places).sum(axis=1)
        order = start[places[start].argsort(kind="stable")]
        return super().search(order) if len(order) <= _SEARCHED_SENTENCES else order


def _log(shares: np.ndarray) -> np.ndarray:
    return np.log(shares, out=np.full(shares.shape, -np.inf), where=shares > 0)


def _start(settings: LPermSettings, text: Prepared, source: Source) -> Start:
    def objective(guess: np.ndarray | None) -> float:
        trial = _start_from(settings, text, guess)
        return trial_objective(settings, trial.parameters, trial.chunks, trial.e_step, trial.m_step)

    return _start_from(settings, text, max([None, *text.guesses], key=objective) if text.guesses else None)


def _start_from(settings: LPermSettings, text: Prepared, guess: np.ndarray | None) -> Start:
    data, n_topics, prior = text.sample, text.lexicon.n_topics, word_prior(settings, text)
    rng, allowed = np.random.default_rng([settings.seed, 1]), text.lexicon.allowed_topics(data)
    order, chances = np.arange(n_topics), allowed[data.sentence_documents]
    if guess is not None:
        chances = normalised(chances * (guess + 1e-9))
        order = _usual_order(data, chances)
    elif text.lexicon.named_topics:  # unnamed ones can take any order as canonical
        words = starting_words(text, prior, np.random.default_rng(settings.seed))
        chances = normalised(scaled_exp(data.counts @ np.log(words), chances)[0])
        order = _usual_order(data, chances)
    rho, prior_orders = np.full(n_topics, _PRIOR_RHO), _PRIOR_ORDERS * data.n_documents
    prior_inversions = prior_orders * inversion_probabilities(rho) @ np.arange(n_topics)
    state = _first_state(data, chances[:, order], prior[:, order], rho, rng)

    def m_step(old: _Sampler, totals: Statistics) -> tuple[_Sampler, float]:
        shares = np.maximum(rng.dirichlet(totals["bags"] + _SHARE_PRIOR), 1e-12)
        rho = sample_rho(totals["inversions"] + prior_inversions, data.n_documents + prior_orders, rng)
        return old._replace(shares=shares, rho=rho), totals["objective"]

    return Start(
        parameters=_Sampler(order, np.full(n_topics, 1 / n_topics), rho, state),
        chunks=Chunks([(data, allowed[:, order])]),
        e_step=_sweep,
        m_step=m_step,
        stop=levelled_off(settings.tol, _WINDOW),
        monotone=False,
    )


def _usual_order(data: Encoded, guesses: np.ndarray) -> np.ndarray:
    """The topics by where their likely sentences stand, from the (S, K) guesses of labels and seed words alone."""
    numbers, lengths = data.places
    return np.argsort((numbers + 0.5) / lengths @ normalised(guesses + 1e-12, axis=0), kind="stable")


def _first_state(
    data: Encoded, chances: np.ndarray, prior: np.ndarray, rho: np.ndarray, rng: np.random.Generator
) -> _State:
    """A draw from the prior, with bags that follow each sentence's (S, K) chances."""
    bags = np.zeros(data.labels.shape, dtype=np.int64)
    np.add.at(bags, (data.sentence_documents, (chances / rng.exponential(size=chances.shape)).argmax(axis=1)), 1)
    orders = sample_orders(rho, data.n_documents, rng)
    topics = np.repeat(orders.ravel(), np.take_along_axis(bags, orders, axis=1).ravel())
    return _State(orders, bags, np.ascontiguousarray(data.counts.T @ np.eye(len(rho))[topics] + prior))


def _sweep(sampler: _Sampler, chunk: tuple[Encoded, np.ndarray], _: None, stream: Stream) -> tuple[Statistics, None]:
    (data, allowed), state = chunk, sampler.state
    text = data.words, data.sentence_starts, data.document_starts
    totals, seed = state.counts.sum(axis=0), int(stream.generator().integers(2**32))
    objective = collapsed_sweep(*text, *state, totals, _log(allowed * sampler.shares), sampler.rho, seed)
    inversions = count_inversions(state.orders).sum(axis=0)
    return {"bags": state.bags.sum(axis=0), "inversions": inversions, "objective": objective}, None


def _assemble(settings: LPermSettings, text: Prepared, fit: Fit[_Sampler]) -> LPermModel:
    order, _, rho, state = fit.parameters
    ranks = order.argsort()
    return LPermModel(
        **baseline_fields(settings, text, fit, normalised(state.counts, axis=0)[:, ranks]),
        canonical_order_=order,
        rho_=rho,
        bag_shares_=normalised(state.bags.sum(axis=0) + _SHARE_PRIOR)[ranks],
    )


_STAGES = Stages(start=_start, assemble=_assemble)
RECIPES = {"lperm": Recipe(LPermSettings, LPermModel, partial(fit_structure, _STAGES))}
