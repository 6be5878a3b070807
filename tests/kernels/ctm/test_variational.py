import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize
from scipy.special import logsumexp, softmax

from tests.kernels.memory import SIZES, fence_stands, fenced
from topicweft.kernels.ctm.logistic_normal import WORK_ROWS, bound, maximise, mixture_likelihood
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
from topicweft.kernels.simd.vectors import set_softmax


def single(*arrays):
    return [np.ascontiguousarray(array, dtype=np.float32) for array in arrays]


def problem(n_topics, n_terms, seed=0):
    rng = np.random.default_rng(seed)
    root = rng.normal(size=(n_topics, n_topics)) / np.sqrt(n_topics)
    rows = rng.gamma(0.5, size=(n_terms, n_topics)) / 100 + 1e-6
    return single(rows, rng.integers(1, 4, n_terms), rng.normal(size=n_topics), root @ root.T + 0.3 * np.eye(n_topics))


def plain_bound(point, rows, counts, mean, precision, phi=None):
    """Blei and Lafferty's bound, term by term, with phi and zeta at their best unless phi is given."""
    logits, log_variances = np.split(np.asarray(point, dtype=float), 2)
    variances, offset = np.exp(log_variances), logits - mean
    phi = softmax(logits + np.log(rows), axis=1) if phi is None else phi
    prior = -(offset @ precision @ offset + np.diag(precision) @ variances) / 2
    per_term = (phi * (logits + np.log(rows) - np.log(phi + 1e-300))).sum(axis=1) - logsumexp(logits + variances / 2)
    return prior + counts @ per_term + log_variances.sum() / 2


def test_softmax_is_accurate_and_survives_extremes():
    logits, shares = single(np.append(np.linspace(470, 500, 301), -1e4), np.empty(302))
    set_softmax(shares, logits)
    np.testing.assert_allclose(shares, softmax(logits.astype(float)), rtol=1e-5, atol=1e-17)


@pytest.mark.parametrize(("n_topics", "n_terms"), [(1, 3), (3, 0), (7, 5), (37, 40)])
def test_bound_and_gradient_match_the_plain_bound_and_its_finite_differences(n_topics, n_terms):
    arrays = problem(n_topics, n_terms)
    point = np.random.default_rng(1).normal(size=2 * n_topics).astype(np.float32)
    gradient, curvature, work = single(point * 0, point * 0, np.zeros((WORK_ROWS, len(point))))
    assert bound(point, *arrays, gradient, curvature, work) == pytest.approx(plain_bound(point, *arrays), rel=1e-5)
    np.testing.assert_allclose(gradient, approx_fprime(point.astype(float), plain_bound, 1e-6, *arrays), atol=2e-3)


@pytest.mark.parametrize("n_terms", [1, 30, 3000])
def test_the_optimiser_reaches_scipys_maximum(n_terms):
    arrays = problem(9, n_terms)
    point, work = single(np.zeros(18), np.zeros((WORK_ROWS, 18)))
    best = -minimize(lambda x: -plain_bound(x, *arrays), np.zeros(18), method="L-BFGS-B", tol=1e-12).fun
    before, after = maximise(point, *arrays, 1e-6, 200, work)
    assert before < after == pytest.approx(best, rel=1e-5)


# One document: two plain words, a phrase with two words that it has twice, and a phrase with three.
LINKS = [(2, [3, 4]), (5, [6, 7, 8])]
COUNTS = np.array([1, 3, 2, 2, 2, 1, 1, 1, 1], dtype=np.float32)


def infer_linked(kappa, seed, effort):
    rows, _, mean, precision = problem(4, len(COUNTS), seed)
    bags = Bags(np.array([0, 9]), np.arange(9, dtype=np.int32), COUNTS, np.array([0, 2]), np.array([2, 5]))
    posterior = Posterior(*single(np.zeros((1, 8)), np.full((2, 4), 0.25)))
    (value,), expected = infer_documents(bags, posterior, rows, mean, precision, kappa, effort, with_counts=True)
    return value, posterior.points[0], expected.whole().astype(float) / COUNTS[:, None], (rows, COUNTS, mean, precision)


@pytest.mark.parametrize("kappa", [0.001, 1.0, 5.0, 1000.0])
@pytest.mark.parametrize("seed", range(3))
def test_responsibilities_satisfy_equations_2_to_5(kappa, seed):
    _, point, phi, (rows, *_) = infer_linked(kappa, seed, Effort(1e-7, 100, 100))
    exponents = np.tile(point[:4].astype(float), (9, 1))  # Eq. 3 and 5
    for phrase, words in LINKS:
        exponents[phrase] += kappa / len(words) * sum(phi[word] for word in words)  # Eq. 2
        for word in words:
            exponents[word] += kappa / len(words) * phi[phrase]  # Eq. 4
    np.testing.assert_allclose(phi, softmax(np.log(rows) + exponents, axis=1), atol=2e-4)


@pytest.mark.parametrize("kappa", [0.001, 5.0, 1000.0])
def test_the_reported_bound_includes_the_link_potential_even_before_convergence(kappa):
    value, point, phi, arrays = infer_linked(kappa, 0, Effort(0.01, 3, 1))
    potential = sum(COUNTS[i] * kappa * np.mean([phi[i] @ phi[j] - 1 for j in words]) for i, words in LINKS)
    assert value == pytest.approx(plain_bound(point, *arrays, phi) + potential, abs=2e-3)


@pytest.mark.parametrize("n_columns", SIZES)
def test_products_by_blocks_match_numpy(n_columns):
    rng = np.random.default_rng(n_columns)
    for n_rows in [0, *SIZES]:
        rows = fenced(rng.random((n_rows, n_columns)) * 10 ** rng.uniform(-12, 2, (n_rows, 1)))
        counts, shares = fenced(rng.uniform(1, 3, n_rows)), fenced(rng.dirichlet(np.ones(n_columns)))
        gradient, expected = fenced(np.ones(n_columns)), rows.astype(float) @ shares
        value = mixture_likelihood(rows, counts, shares, gradient)
        np.testing.assert_allclose(gradient, (counts / expected) @ rows, rtol=1e-5)
        assert value == pytest.approx(counts @ np.log(expected), rel=1e-6, abs=1e-6)
        assert fence_stands(gradient)


def test_the_correlated_models_columns_match_numpy():
    counts = (10 ** np.random.default_rng(1).uniform(-20, 3, (101, 13))).astype(np.float32)
    counts[:60, 0] = 0
    smoothed = counts + np.float32(1e-11)
    sizes = smooth_and_sum(counts, np.float32(1e-11))
    np.testing.assert_allclose(sizes, smoothed.sum(axis=0, dtype=float), rtol=1e-13)
    divide_columns(counts, sizes.astype(np.float32))
    np.testing.assert_allclose(counts, np.maximum(smoothed / sizes, LEAST_PROBABILITY), rtol=1e-6)
    assert sum_logs(counts) == pytest.approx(np.log(counts, dtype=float).sum(), rel=1e-13)
