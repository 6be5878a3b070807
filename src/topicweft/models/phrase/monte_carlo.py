"""Monte Carlo EM for the logits' mean and covariance, with the topics held fixed. The caller brings the E-step.

With a few terms a document, nearly all the information is missing, and plain EM takes thousands of passes. So the
M-step adds a Fisher-scoring step: the gradient that EM follows, divided by what the terms really tell. The prior is of
sparse factors, and the result is the posterior mean, so a pair with little evidence stays near 0.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from topicweft.arrays.ragged import offsets
from topicweft.engine.loop import Chunks, Fit, Statistics, Stream, run_em
from topicweft.models.phrase.sparse_factors import denoise_correlation, no_loadings
from topicweft.models.phrase.variational import (
    Gaussian,
    centred_correlation,
)
from topicweft.runtime.threads import chunk_bounds

Placing = Callable[[list[Any]], Chunks]
_SWEEPS = 20  # of the loadings in a pass
_WARM_UP = 4  # passes in which the chains and their scores settle, before any correlation moves
_WINDOW = 10  # convergence is judged by the movement over this many passes
_TOLERANCE = 0.03
_MEMORY = 6  # pass n moves a running estimate by this over n, so the noise dies away
_FIRST_VARIANCE = 2.0
_VARIANCE_RANGE = (0.05, 10.0)  # where each document keeps to one topic, the likelihood rises for ever


class Chunk(NamedTuple):
    starts: np.ndarray  # (D + 1,) into `terms`
    terms: np.ndarray


class Scores(NamedTuple):
    means: np.ndarray  # (D, K) running estimates of each document's gradient in the mean
    variances: np.ndarray  # (D, K) and in the variances


class Estimate(NamedTuple):
    p_term_given_topic: np.ndarray
    prior: Gaussian
    powers: np.ndarray  # (3, K, K) the covariance's root, that root's inverse, and the precision
    target: np.ndarray  # the running estimate of the correlations that the likelihood alone would choose
    loadings: np.ndarray
    averages: tuple[Gaussian, ...]  # the running average of the priors, at each of the last few passes
    n_passes: int
    precisions: np.ndarray  # (K, K) what the documents tell of each correlation


def fit_by_monte_carlo(
    p_term_given_topic: np.ndarray,
    chunks: list[Chunk],
    e_step: Callable[[Estimate, Chunk, Any, Stream], tuple[Statistics, Any]],
    *,
    max_iter: int,
    seed: int,
    n_threads: int | None,
    place: Placing = Chunks,
) -> Fit[Estimate]:
    """The history holds how far the correlations moved in the last few passes."""
    n_topics = p_term_given_topic.shape[1]
    start = Gaussian(np.zeros(n_topics), _FIRST_VARIANCE * np.eye(n_topics))
    identity = np.eye(n_topics)
    first = Estimate(
        p_term_given_topic, start, _powers(start), identity, no_loadings(n_topics), (start,), 0, 0 * identity
    )
    if not chunks or n_topics == 1:
        return Fit(first, history=[], converged=True)
    return run_em(
        first,
        place(chunks),
        e_step,
        partial(_maximise, seed=seed),
        stop=lambda history: history[-1] < _TOLERANCE,
        max_iter=max_iter,
        seed=seed,
        n_threads=n_threads,
        label="correlations",
        monotone=False,
    )


def choose_terms(counts: sparse.csr_array, most: int, cost: int, rng: np.random.Generator) -> list[Chunk]:
    """Up to `most` of each document's distinct terms, since a repeat is a burst and no sign of topics that go together.

    Nor is a lone term, so its document is left out. A term is as much work as `cost` tokens.
    """
    present = counts > 0
    present = present[np.diff(present.indptr) >= 2]
    if not present.shape[0]:
        return []
    lengths = np.diff(present.indptr)
    owners = np.repeat(np.arange(len(lengths)), lengths)
    shuffled = present.indices[np.argsort(owners + rng.random(len(owners)))].astype(np.int32)
    terms = shuffled[np.arange(len(owners)) - present.indptr[owners] < most]
    starts = offsets(np.minimum(lengths, most))
    bounds = chunk_bounds(cost * starts)
    return [Chunk(starts[a : b + 1] - starts[a], terms[starts[a] : starts[b]]) for a, b in bounds]


def summarise(
    scores: np.ndarray, squares: np.ndarray, products: np.ndarray, running: Scores | None, stream: Stream
) -> tuple[Statistics, Scores]:
    """The M-step's statistics, from this pass's (D, K) gradients in the mean, and twice those in the covariance.

    The information comes from running estimates, since one pass's noise would swell it.
    """
    keep = np.float32(1 - 3 / (stream.iteration + 3))
    running = running or Scores(scores, squares)
    running = Scores(keep * running.means + (1 - keep) * scores, keep * running.variances + (1 - keep) * squares / 2)
    energy = running.means**2
    statistics = {
        "documents": np.array(len(scores)),
        "mean": scores.sum(axis=0),
        "variances": squares.sum(axis=0) / 2,
        "covariances": products,
        "mean information": energy.sum(axis=0),
        "cross information": (running.means * running.variances).sum(axis=0),
        "variance information": (running.variances**2).sum(axis=0),
        "pair information": energy.T @ energy,
    }
    return {name: value.astype(float) for name, value in statistics.items()}, running


def _maximise(parameters: Estimate, totals: Statistics, seed: int) -> tuple[Estimate, float]:
    """Add a plain EM step, which is fast where documents are long, to a scoring step, which is where they are short."""
    n_passes, prior = parameters.n_passes + 1, parameters.prior
    rate, n_topics = min(0.5, _MEMORY / n_passes), len(prior.mean)
    gradient, n_documents = totals["covariances"], totals["documents"] + n_topics
    np.fill_diagonal(gradient, 2 * totals["variances"])
    scale = np.sqrt(np.outer(np.diag(prior.covariance), np.diag(prior.covariance)))
    plain = (prior.covariance + prior.covariance @ gradient @ prior.covariance / n_documents) / scale
    growth = np.clip(np.diag(plain), 0.5, 2)
    mean, variances = _step_margins(prior, totals, rate)
    variances *= growth**rate

    correlation, target, loadings = np.eye(n_topics), parameters.target, parameters.loadings
    precisions = parameters.precisions
    if n_passes > _WARM_UP:
        information = _smooth_information(totals["pair information"]) * scale**2 + 1
        stepped = plain / np.sqrt(np.outer(growth, growth)) + np.clip(gradient * scale / information, -2, 2)
        target = target + rate * (stepped - target)
        precisions = 1 / (1 / information + 1 / n_documents) / (1 + rate)  # the last factor is for the chains' noise
        rng = np.random.default_rng([seed, n_passes, 0, 1])
        correlation, loadings = denoise_correlation(target, precisions, loadings, rng, _SWEEPS)
        # The likelihood cannot see a constant added to every covariance, so take the one that the prior fits best.
        shift = np.clip(np.average(target - correlation, weights=precisions * (1 - np.eye(n_topics))), -0.1, 0.1)
        target, variances = (target - shift) / (1 - shift), variances * (1 - shift)

    variances = np.clip(variances, *_VARIANCE_RANGE)
    prior = Gaussian(mean, correlation * np.sqrt(np.outer(variances, variances)))
    pairs = zip(parameters.averages[-1], prior, strict=True)
    average = Gaussian(*(old + 3 / max(3, n_passes - _WARM_UP) * (new - old) for old, new in pairs))
    averages = (*parameters.averages[-_WINDOW:], average)
    movement = _movement(averages[0], average) if n_passes >= _WARM_UP + 3 * _WINDOW else 1.0
    topics = parameters.p_term_given_topic
    return Estimate(topics, prior, _powers(prior), target, loadings, averages, n_passes, precisions), movement


def _powers(prior: Gaussian) -> np.ndarray:
    values, vectors = np.linalg.eigh(prior.covariance)
    return np.array([(vectors * values**power) @ vectors.T for power in (0.5, -0.5, -1)], dtype=np.float32)


def _step_margins(prior: Gaussian, totals: Statistics, rate: float) -> tuple[np.ndarray, np.ndarray]:
    """A joint step for each topic's mean and log variance, which both make it commoner and so must move together."""
    variances = np.diag(prior.covariance)
    logs = np.log(variances)
    pooling = 8.0  # the precision of a log variance around the topics' average, which holds rare topics in place
    mean_gradient = totals["mean"] - 0.25 * prior.mean
    log_gradient = totals["variances"] * variances - pooling * (logs - logs.mean())
    log_gradient -= (logs.mean() - np.log(_FIRST_VARIANCE)) / len(logs)
    mean_information = totals["mean information"] + 1
    slope = totals["cross information"] * variances / mean_information
    log_information = totals["variance information"] * variances**2 - slope**2 * mean_information + pooling
    log_step = np.clip((log_gradient - slope * mean_gradient) / log_information, -0.5, 0.5)
    moved = np.clip(variances * np.exp(rate * log_step), *_VARIANCE_RANGE)
    mean = prior.mean + rate * np.clip(mean_gradient / mean_information, -1, 1) - slope * (np.log(moved) - logs)
    return mean - mean.mean(), moved


def _smooth_information(observed: np.ndarray) -> np.ndarray:
    """Halfway to what independent topics would give, so that a pair that never met still counts as evidence."""
    observed = observed - np.diag(np.diag(observed))
    margins = observed.sum(axis=0)
    return (observed + np.outer(margins, margins) / (margins.sum() + 1e-12)) / 2


def _movement(before: Gaussian, after: Gaussian) -> float:
    """The typical change in the larger correlations, or a fifth of the change in log variance if that is more."""
    old, new = centred_correlation(before.covariance), centred_correlation(after.covariance)
    weights = (old**2 + new**2 + 1e-6) * (1 - np.eye(len(old)))
    growth = np.log(np.trace(after.covariance) / np.trace(before.covariance))
    return float(max(np.sqrt(np.average((new - old) ** 2, weights=weights)), abs(growth) / 5))
