"""Variational EM for a correlated topic model over one or two vocabularies: PhraseCTM's stage one."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from topicweft.engine.loop import Statistics, StoppingRule, Stream, relative_change_below
from topicweft.kernels.ctm.variational import (
    LEAST_PROBABILITY,
    Bags,
    Effort,
    Posterior,
    divide_columns,
    infer_documents,
    smooth_and_sum,
    sum_logs,
)
from topicweft.kernels.some_rows import SomeRows
from topicweft.models.phrase.bags import split_bags
from topicweft.runtime.threads import map_blocks, map_in_order

_FITTING = Effort(tolerance=0.05, max_evaluations=3, link_rounds=1)  # the next pass goes on from where this one stops
_SETTLING = Effort(tolerance=0.01, max_evaluations=100, link_rounds=1)  # from the prior's mean, or with fixed topics
_INFERRING = Effort(tolerance=1e-5, max_evaluations=200, link_rounds=4)
WEAK_LINK = 0.1  # up to this kappa a link settles in one update, so its K responsibilities need not be kept


class Gaussian(NamedTuple):
    mean: np.ndarray  # (K,)
    covariance: np.ndarray  # (K, K)


def centred_correlation(covariance: np.ndarray) -> np.ndarray:
    """The correlations of the logits less their average, since the softmax ignores a shift common to all topics."""
    if len(covariance) == 1:
        return np.ones((1, 1))
    centred = covariance - covariance.mean(axis=0) - covariance.mean(axis=1, keepdims=True) + covariance.mean()
    deviations = np.sqrt(np.diag(centred))
    correlation = np.clip((centred + centred.T) / 2 / np.outer(deviations, deviations), -1, 1)
    np.fill_diagonal(correlation, 1)
    return correlation


class CorrelatedTopics(NamedTuple):
    p_term_given_topic: np.ndarray  # (terms, K) float32; within each vocabulary, a column sums to 1
    prior: Gaussian
    kappa: float = 0.0


class Priors(NamedTuple):
    """The objective is the bound plus the log density of these."""

    sizes: tuple[int, ...] = ()  # of each vocabulary; with none, the topics stay fixed
    smoothing: tuple[float, ...] = ()  # a count added to each term of each vocabulary in each topic
    covariance_documents: float = 0.0  # the weight of an inverse Wishart prior
    variance: float = 1.0  # its mode is this times the identity
    seeds: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None  # terms, their topics, and a count added to each


def as_term_rows(topics: np.ndarray) -> np.ndarray:
    """(K, terms) topics in the kernels' layout."""
    return np.ascontiguousarray(np.maximum(topics.T, LEAST_PROBABILITY), dtype=np.float32)


def normalise_topics(expected_counts: np.ndarray, priors: Priors, n_threads: int | None = 1) -> np.ndarray:
    """(terms, K) counts become probabilities, in place."""
    if priors.seeds is not None:
        expected_counts[priors.seeds[:2]] += priors.seeds[2]
    for counts, smoothing in zip(_vocabularies(expected_counts, priors), priors.smoothing, strict=True):
        _normalise(counts, np.float32(max(smoothing, LEAST_PROBABILITY)), n_threads)
    if len(evidence := expected_counts[sum(priors.sizes) :]):
        evidence[:] = evidence_rows(len(evidence))
    return expected_counts


def evidence_rows(n_topics: int) -> np.ndarray:
    """K more terms may follow the vocabularies. Each is a token of evidence, which only its own topic can give."""
    return as_term_rows(np.eye(n_topics))


def first_posterior(bags: Bags, logits: np.ndarray) -> Posterior:
    """Start from the given (D, K) or (K,) logits."""
    n_topics = logits.shape[-1]
    points = np.full((len(bags.starts) - 1, 2 * n_topics), -1, dtype=np.float32)
    points[:, :n_topics] = logits
    return Posterior(points, np.full((len(bags.link_entries), n_topics), 1 / n_topics, dtype=np.float32))


def shares_of(posteriors: list[Posterior]) -> np.ndarray:
    """(D, K) topic shares at the posterior means."""
    logits = np.concatenate([np.hsplit(posterior.points, 2)[0] for posterior in posteriors])
    return softmax(logits.astype(float), axis=1)


def variational_steps(priors: Priors, tolerance: float, n_threads: int | None) -> tuple[Any, Any, StoppingRule]:
    """The E-step, the M-step and the stopping rule."""
    return (
        partial(_expect, with_counts=bool(priors.sizes)),
        partial(_maximise, priors=priors, n_threads=n_threads),
        partial(_has_converged, tolerance=tolerance),
    )


def without_links(posterior: Posterior) -> Posterior:
    return posterior._replace(link_phi=posterior.link_phi[:0])


def infer_shares(parameters: CorrelatedTopics, bags: Bags, n_threads: int | None) -> np.ndarray:
    """(D, K) shares of new documents. Each starts from the prior's mean, so none depends on another."""

    def infer(chunk: Bags) -> Posterior:
        posterior = first_posterior(chunk, parameters.prior.mean)
        _improve(parameters, chunk, posterior, _INFERRING, with_counts=False)
        return posterior

    return shares_of(list(map_in_order(infer, split_bags(bags), n_threads)))


def _has_converged(history: list[float], tolerance: float) -> bool:
    """After a good start every step is small beside the objective, so the last must also be small beside the climb."""
    if len(history) < 3 or not relative_change_below(tolerance)(history):
        return False
    return history[-1] - history[-2] <= max(0.02 * (history[-1] - history[1]), 1e-6 * abs(history[-1]))


def _improve(
    parameters: CorrelatedTopics, bags: Bags, posterior: Posterior, effort: Effort, with_counts: bool
) -> tuple[float, SomeRows]:
    """The documents' bound, and their expected counts."""
    topics, (mean, covariance), kappa = parameters
    prior = mean.astype(np.float32), np.linalg.inv(covariance).astype(np.float32)
    bounds, counts = infer_documents(bags, posterior, topics, *prior, kappa, effort, with_counts)
    return bounds.sum() + len(bounds) * (len(mean) - np.linalg.slogdet(covariance)[1]) / 2, counts


def _expect(
    parameters: CorrelatedTopics, bags: Bags, last: Posterior | None, stream: Stream, with_counts: bool
) -> tuple[Statistics, Posterior]:
    if last is not None and len(last.link_phi) == len(bags.link_entries):
        posterior = Posterior(last.points.copy(), last.link_phi.copy())
    else:
        posterior = first_posterior(bags, parameters.prior.mean)
        if last is not None:
            posterior.points[:] = last.points
    effort = _FITTING if last is not None and with_counts else _SETTLING
    bound, counts = _improve(parameters, bags, posterior, effort, with_counts)
    logits, log_variances = np.hsplit(posterior.points, 2)
    logits = logits.astype(float)
    statistics = {
        "bound": bound,
        "counts": counts,
        "documents": len(logits),
        "logits": logits.sum(axis=0),
        "products": logits.T @ logits + np.diag(np.exp(log_variances).sum(axis=0, dtype=float)),
    }
    return statistics, posterior


def _maximise(
    parameters: CorrelatedTopics, totals: Statistics, priors: Priors, n_threads: int | None
) -> tuple[CorrelatedTopics, float]:
    objective = totals["bound"] + _log_prior(parameters, priors, n_threads)
    n_documents, weight = totals["documents"], priors.covariance_documents
    mean = totals["logits"] / n_documents
    scatter = totals["products"] - n_documents * np.outer(mean, mean)
    covariance = (scatter + weight * priors.variance * np.eye(len(mean))) / (n_documents + weight)
    topics = normalise_topics(totals["counts"], priors, n_threads) if priors.sizes else parameters.p_term_given_topic
    return CorrelatedTopics(topics, Gaussian(mean, covariance), parameters.kappa), objective


def _normalise(counts: np.ndarray, smoothing: np.float32, n_threads: int | None) -> None:
    sums = map_blocks(lambda rows: smooth_and_sum(counts[rows], smoothing), counts.shape, n_threads)
    sizes = np.sum(sums, axis=0).astype(np.float32)
    map_blocks(lambda rows: divide_columns(counts[rows], sizes), counts.shape, n_threads)


def _log_prior(parameters: CorrelatedTopics, priors: Priors, n_threads: int | None) -> float:
    """Less a constant, chosen so that the prior does not swell the objective and with it the tolerance."""
    ratios = np.linalg.eigvalsh(parameters.prior.covariance) / priors.variance
    value = -priors.covariance_documents / 2 * (np.log(ratios) + 1 / ratios - 1).sum()
    for topics, smoothing in zip(_vocabularies(parameters.p_term_given_topic, priors), priors.smoothing, strict=True):
        if smoothing:
            value += smoothing * _log_ratios(topics, n_threads)
    if priors.seeds is not None:
        value += priors.seeds[2] @ np.log(parameters.p_term_given_topic[priors.seeds[:2]], dtype=float)
    return float(value)


def _log_ratios(topics: np.ndarray, n_threads: int | None) -> float:
    """Summed, of the terms' probabilities to an even one."""
    logs = map_blocks(lambda rows: sum_logs(topics[rows]), topics.shape, n_threads)
    return float(sum(logs) + topics.size * np.log(len(topics)))


def _vocabularies(term_rows: np.ndarray, priors: Priors) -> list[np.ndarray]:
    return np.split(term_rows, np.cumsum(priors.sizes, dtype=int))[:-1]
