import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.preprocessing import normalize

from topicweft.arrays.matrices import descend, leading_axes, unit_length


def test_unit_rows_are_scikit_learns():
    table = np.random.default_rng(0).random((5, 7)) * (np.arange(5) != 2)[:, None]
    np.testing.assert_allclose(unit_length(table), normalize(table))
    np.testing.assert_allclose(unit_length(sparse.csr_array(table)).toarray(), normalize(table))


@pytest.mark.parametrize("shape", [(400, 150), (150, 400), (9, 60)])
def test_the_leading_axes_are_those_of_a_whole_svd_at_any_thread_count(shape):
    rng = np.random.default_rng(0)
    dense = rng.normal(size=(shape[0], 5)) @ rng.normal(size=(5, shape[1])) + rng.normal(size=shape)
    one, two = (leading_axes(sparse.csr_array(dense), 5, np.random.default_rng(1), n) for n in (1, 2))
    left, strengths, right = np.linalg.svd(dense, full_matrices=False)
    np.testing.assert_allclose(one[1], strengths[:5], rtol=1e-6)
    np.testing.assert_allclose(one[0] * one[1] @ one[2], left[:, :5] * strengths[:5] @ right[:5], atol=1e-3)
    assert all(map(np.array_equal, one, two))


def test_axes_past_the_rank_have_no_strength():
    table = sparse.csr_array(np.outer(np.arange(1, 9), np.arange(1, 31)).astype(np.float32))
    left, strengths, right = leading_axes(table, 4, np.random.default_rng(0), 1)
    assert strengths[1] < 1e-4 * strengths[0]
    np.testing.assert_allclose(left * strengths @ right, table.toarray(), rtol=1e-4)


def test_descent_finds_the_minimum_that_scipy_does():
    rng = np.random.default_rng(0)
    signed = rng.normal(0.3, 1, (200, 10)) * np.geomspace(0.1, 10, 10)

    def loss(weights):
        margins = signed @ weights
        return np.logaddexp(0, -margins).sum() + weights @ weights / 2, weights - expit(-margins) @ signed

    np.testing.assert_allclose(descend(loss, 10, 500, 4), minimize(loss, np.zeros(10), jac=True).x, atol=2e-3)
