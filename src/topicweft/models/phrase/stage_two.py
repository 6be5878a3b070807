"""PhraseCTM's stage two: the correlations among phrase topics, from the phrases alone."""

from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import sparse

from topicweft.engine.loop import Fit, Placing
from topicweft.errors import SettingsError, suggest
from topicweft.models.phrase.bags import bags_of_counts, split_bags
from topicweft.models.phrase.covariance import Gaussian, centred_correlation
from topicweft.models.phrase.monte_carlo import fit_by_monte_carlo
from topicweft.models.phrase.variational import Parameters, Priors, as_term_rows, first_posterior, fit_variational

Method = Literal["monte-carlo", "variational"]


class Correlations(NamedTuple):
    correlation: np.ndarray  # (K, K), centred
    covariance: np.ndarray  # (K, K)
    mean: np.ndarray  # (K,)
    converged: bool


def fit_correlation(
    phrase_topics: np.ndarray,
    phrase_counts: Any,
    method: Method = "monte-carlo",
    seed: int = 0,
    n_threads: int | None = 1,
    max_iter: int = 300,
    place: Placing = list,
) -> Correlations:
    """Fit the logits' Gaussian to (D, P) counts, given (K, P) topics. It starts from a diagonal covariance.

    "variational" is the method as printed. With few phrases a document, its diagonal posterior finds no correlations.
    """
    topics, counts = as_term_rows(phrase_topics), sparse.csr_array(phrase_counts, dtype=np.int64)
    if method == "monte-carlo":
        fit = fit_by_monte_carlo(topics, counts, max_iter=max_iter, seed=seed, n_threads=n_threads, place=place)
    elif method == "variational":
        fit = _fit_as_printed(topics, counts, max_iter, n_threads, place)
    else:
        raise SettingsError(f"unknown method {method!r}; {suggest(method, ['monte-carlo', 'variational'])}")
    mean, covariance = fit.parameters
    return Correlations(centred_correlation(covariance), covariance, mean, fit.converged)


def _fit_as_printed(
    topics: np.ndarray, counts: sparse.csr_array, max_iter: int, n_threads: int | None, place: Placing
) -> Fit[Gaussian]:
    start = Gaussian(np.zeros(topics.shape[1]), np.eye(topics.shape[1]))
    if not counts.nnz:
        return Fit(start, [], history=[], converged=True)
    chunks = split_bags(bags_of_counts(counts[counts.sum(axis=1) > 0]))
    fit = fit_variational(
        Parameters(topics, start),
        place(chunks),
        [first_posterior(chunk, start.mean) for chunk in chunks],
        Priors(),
        tolerance=1e-4,
        max_iter=max_iter,
        n_threads=n_threads,
        label="correlations",
    )
    return Fit(fit.parameters.prior, [], fit.history, fit.converged)
