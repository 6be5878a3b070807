"""PhraseCTM's stage two: the correlations among phrase topics, from the phrases alone.

It is fitted as printed, or by Monte Carlo EM with one elliptical-slice chain for each document.
"""

from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import sparse

from topicweft.engine.loop import Chunks, Fit, Statistics, Stream, run_em
from topicweft.errors import SettingsError, suggest
from topicweft.kernels.ctm.monte_carlo import responsibilities, slice_chains
from topicweft.models.phrase.bags import bags_of_counts, split_bags
from topicweft.models.phrase.monte_carlo import (
    Chunk,
    Estimate,
    Placing,
    Scores,
    choose_terms,
    fit_by_monte_carlo,
    summarise,
)
from topicweft.models.phrase.variational import (
    CorrelatedTopics,
    Gaussian,
    Priors,
    as_term_rows,
    centred_correlation,
    variational_steps,
)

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
    place: Placing = Chunks,
) -> Correlations:
    """Fit the logits' Gaussian to (D, P) counts, given (K, P) topics. It starts from a diagonal covariance.

    "variational" is the method as printed. With few phrases a document, its diagonal posterior finds no correlations.
    """
    topics, counts = as_term_rows(phrase_topics), sparse.csr_array(phrase_counts, dtype=np.int64)
    if method == "monte-carlo":
        chunks = choose_terms(counts, _MOST_PHRASES, _PHRASE_COST, np.random.default_rng(seed))
        found = fit_by_monte_carlo(
            topics, chunks, _expect, max_iter=max_iter, seed=seed, n_threads=n_threads, place=place
        )
        fit = Fit(found.parameters.averages[-1], found.history, found.converged)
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
        return Fit(start, history=[], converged=True)
    chunks = split_bags(bags_of_counts(counts[counts.sum(axis=1) > 0]))
    e_step, m_step, stop = variational_steps(Priors(), 1e-4, n_threads)
    fit = run_em(
        CorrelatedTopics(topics, start),
        place(chunks),
        e_step,
        m_step,
        stop=stop,
        max_iter=max_iter,
        seed=0,
        n_threads=n_threads,
        label="correlations",
    )
    return Fit(fit.parameters.prior, fit.history, fit.converged)


_STEPS = 4  # of a chain in a pass, times the root of its number of phrases
_BURN_IN = 4  # the first pass is this much longer
_MOST_PHRASES = 24  # drawn at random from a longer document, since a chain slows as its posterior narrows
_PHRASE_COST = 8  # in tokens, when the work is cut into chunks


class _Chains(NamedTuple):
    whitened: np.ndarray  # (D, K) the logits in the prior's own units, so that they follow when the prior moves
    running: Scores


def _expect(parameters: Estimate, chunk: Chunk, chains: _Chains | None, stream: Stream) -> tuple[Statistics, _Chains]:
    """Advance the chains, and estimate the gradient of the log likelihood and its Fisher information.

    The gradient in the mean is the posterior expectation of the prior's pull, and equally of the likelihood's. The
    first is noisy for a weak likelihood and the second for a strong one. By Stein's identity any fixed blend of them is
    right too, and blending by their curvatures cancels most of the noise. The same holds for the covariance.
    """
    rng, topics, prior = stream.generator(), parameters.p_term_given_topic, parameters.prior
    lengths = np.diff(chunk.starts).astype(np.float32)[:, None]
    mean, (root, inverse_root, precision) = prior.mean.astype(np.float32), parameters.powers
    shape = (len(lengths), len(mean))
    n_steps = np.ceil(_STEPS * np.sqrt(np.diff(chunk.starts)) * (1 if chains else _BURN_IN)).astype(np.int64)
    draws = rng.standard_normal((shape[0] + n_steps.max(), shape[1]), dtype=np.float32)
    draws = draws @ root
    logits = chains.whitened @ root if chains else np.zeros(shape, dtype=np.float32)
    shares, topic_counts = np.empty_like(logits), np.empty_like(logits)
    phi = np.empty((len(chunk.terms), len(mean)), dtype=np.float32)

    shares[:] = np.exp(mean) / np.exp(mean).sum()
    responsibilities(shares, chunk.starts, chunk.terms, topics, shares, phi, topic_counts)
    stiffness = np.diag(precision)
    blend = stiffness / (stiffness + 0.5 * (topic_counts + lengths * shares))

    slice_chains(logits, chunk.starts, chunk.terms, topics, mean, draws, n_steps, rng, shares)
    responsibilities(shares, chunk.starts, chunk.terms, topics, blend, phi, topic_counts)
    rest = 1 - blend
    pull = blend * (topic_counts - lengths * shares)
    scores = pull + rest * (logits @ precision)
    expected = np.sqrt(lengths) * blend * shares
    products = scores.T @ scores + expected.T @ expected - phi.T @ phi - (rest.T @ rest) * precision
    by_document = sparse.csr_array((np.ones(len(phi), dtype=np.float32), np.arange(len(phi)), chunk.starts))
    squares = scores**2 + expected**2 - by_document @ phi**2 - rest**2 * stiffness + blend * pull

    statistics, running = summarise(scores, squares, products, chains and chains.running, stream)
    return statistics, _Chains(logits @ inverse_root, running)
