"""Stage two from each document's words: correlations with lower bounds, and the edges that the data support.

It shares `monte_carlo` with `stage_two`. The E-step is another, since a slice sampler crawls in a posterior as narrow
as many words make it.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy import sparse

from topicweft.engine.loop import Statistics, Stream
from topicweft.kernels.ctm.augmented import SIDE_BY_SIDE, draw_logits, draw_topics
from topicweft.kernels.simd.lanes import LANES
from topicweft.models.phrase.monte_carlo import Chunk, Estimate, Scores, choose_terms, fit_by_monte_carlo, summarise
from topicweft.models.phrase.variational import as_term_rows, centred_correlation

if TYPE_CHECKING:
    import pandas as pd

LEAST_CORRELATION = 0.1  # not 0, since the topics' own error can bring a weak correlation about

_MOST_DOCUMENTS = 10_000
_MOST_WORDS = 100
_LEAST_DOCUMENTS = 5  # a rarer word's topic was learnt from the very documents that it would now describe
_BURN_IN = 8  # sweeps in the first pass
_SWEEPS = 1
_NORMAL_QUANTILE = 1.96
_TOPIC_ERROR = 0.25  # the share of a correlation that overlapping topics may have added


class Intervals(NamedTuple):
    correlation: np.ndarray  # (K, K), centred
    low: np.ndarray
    high: np.ndarray
    converged: bool


class _Chains(NamedTuple):
    offsets: np.ndarray  # (K, D) the logits less their prior mean
    running: Scores


def fit_intervals(
    word_topics: np.ndarray,
    word_counts: sparse.csr_array,
    seed: int = 0,
    n_threads: int | None = 1,
    max_iter: int = 300,
) -> Intervals:
    """Fit the logits' Gaussian to (D, V) counts, given (K, V) topics. Each correlation gets a 95% lower bound.

    Errors in the topics can blur documents together, which weakens every correlation by an amount that the data do not
    show. So only a positive bound from below holds. The other ends are the widest that there are, -1 and 1. Related
    topics can also take in each other's words, which makes them seem closer, and the bound allows for that.
    """
    rng = np.random.default_rng(seed)
    common = np.flatnonzero((word_counts > 0).sum(axis=0) >= _LEAST_DOCUMENTS)
    counts = word_counts[np.sort(rng.permutation(word_counts.shape[0])[:_MOST_DOCUMENTS])][:, common]
    topics = as_term_rows(word_topics[:, common])
    chunks = choose_terms(counts, _MOST_WORDS, 1, rng)
    fit = fit_by_monte_carlo(
        topics / topics.sum(axis=0), chunks, _expect, max_iter=max_iter, seed=seed, n_threads=n_threads
    )
    correlation = centred_correlation(fit.parameters.averages[-1].covariance)
    margin = _NORMAL_QUANTILE / np.sqrt(np.maximum(fit.parameters.precisions, 1e-6)) + _TOPIC_ERROR * abs(correlation)
    np.fill_diagonal(margin, 0)
    low = np.where(correlation > margin, correlation - margin, -1)
    return Intervals(correlation, low, np.ones_like(correlation), fit.converged)


def supported_edges(correlation: np.ndarray, low: np.ndarray, high: np.ndarray) -> "pd.DataFrame":
    """The pairs whose lower bound is over `LEAST_CORRELATION`, the strongest first."""
    import pandas as pd

    pairs = np.nonzero(np.triu(low > LEAST_CORRELATION, 1))
    columns = {"source": pairs[0], "target": pairs[1], "correlation": correlation[pairs]}
    table = pd.DataFrame({**columns, "low": low[pairs], "high": high[pairs]})
    return table.sort_values("correlation", ascending=False, kind="stable", ignore_index=True)


def _expect(parameters: Estimate, chunk: Chunk, chains: _Chains | None, stream: Stream) -> tuple[Statistics, _Chains]:
    """Advance the chains, and estimate the gradient by the blend that `stage_two` explains."""
    rng, mean, precision = stream.generator(), parameters.prior.mean.astype(np.float32), parameters.powers[2]
    offsets = chains.offsets.copy() if chains else np.zeros((len(mean), len(chunk.starts) - 1), dtype=np.float32)
    for _ in range(_SWEEPS if chains else _BURN_IN):
        counts, log_rates = sweep(offsets, chunk, parameters.p_term_given_topic, mean, precision, rng)

    stiffness = np.diag(precision)[:, None]
    expected = np.exp(offsets + mean[:, None] + log_rates)
    blend = stiffness / (stiffness + counts + np.float32(0.2))
    rest = 1 - blend
    scores = blend * (counts - expected) + rest * (precision @ offsets)
    products = scores @ scores.T - (rest @ rest.T) * precision
    squares = scores**2 - rest**2 * stiffness - blend**2 * expected
    statistics, running = summarise(scores.T, squares.T, products, chains and chains.running, stream)
    return statistics, _Chains(offsets, running)


def sweep(
    offsets: np.ndarray,
    chunk: Chunk,
    p_word_given_topic: np.ndarray,
    mean: np.ndarray,
    precision: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Redraw the (K, D) `offsets` in place. Gives the (K, D) topic counts and (D,) log rates behind them."""
    n_topics, n_documents = offsets.shape
    # The words cannot see a shift of all the logits, and the rate would hold it back, so it is drawn from the prior.
    pulls = precision.sum(axis=0)
    offsets += (
        rng.standard_normal(n_documents, dtype=np.float32) * np.sqrt(pulls.sum()) - pulls @ offsets
    ) / pulls.sum()
    weights, counts = np.exp(offsets + mean[:, None]), np.zeros_like(offsets)
    scratch = (np.empty(size, dtype=np.float32) for size in (n_topics, n_topics + LANES))
    draw_topics(weights, *chunk, p_word_given_topic, rng.integers(1 << 63, dtype=np.uint64), counts, *scratch)
    log_rates = np.log(rng.standard_gamma(np.diff(chunk.starts)) / weights.sum(axis=0)).astype(np.float32)
    fractions, uniforms = rng.random((2, *offsets.shape), dtype=np.float32)
    fractions = np.maximum(fractions, np.float32(1e-8))
    noise = np.log(fractions / (1 - fractions)), uniforms
    work = np.empty(SIDE_BY_SIDE, dtype=np.float32)
    draw_logits(offsets, mean, precision, counts, np.log(counts + np.float32(0.5)), log_rates, *noise, work)
    return counts, log_rates
