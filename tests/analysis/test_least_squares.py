import numpy as np
import pytest
import statsmodels.api as sm
from scipy.linalg import fractional_matrix_power
from statsmodels.stats.multitest import multipletests

from topicweft.analysis.least_squares import LeastSquares, benjamini_hochberg

RNG = np.random.default_rng(0)
CLUSTERS = np.sort(RNG.integers(12, size=80))
DESIGN = np.column_stack([np.ones(80), CLUSTERS % 3 == 0, RNG.lognormal(size=80)])
OUTCOMES = RNG.random((80, 2))


def test_without_clusters_the_errors_are_hc2_and_the_classical_ones():
    found, theirs = LeastSquares(DESIGN).estimate(np.eye(3), OUTCOMES), sm.OLS(OUTCOMES[:, 1], DESIGN).fit()
    np.testing.assert_allclose([one[1] for one in found[:3]], [theirs.params, theirs.HC2_se, theirs.bse])


@pytest.mark.parametrize("clusters", [CLUSTERS, np.arange(80)])
def test_the_sandwich_and_its_freedom_are_bell_and_mccaffreys(clusters):
    influence = np.linalg.pinv(DESIGN)[1]
    slack, columns = np.eye(80) - DESIGN @ np.linalg.pinv(DESIGN), []
    for rows in clusters == np.unique(clusters)[:, None]:
        columns.append(slack[:, rows] @ fractional_matrix_power(slack[rows][:, rows], -0.5).real @ influence[rows])
    products = np.array(columns) @ np.array(columns).T
    found = LeastSquares(DESIGN, clusters).estimate(np.eye(3)[[1]], OUTCOMES)
    np.testing.assert_allclose(found.sandwich[:, 0], np.linalg.norm(columns @ OUTCOMES, axis=0))
    assert found.sandwich_freedom[0] == pytest.approx(np.trace(products) ** 2 / np.square(products).sum())


def test_the_pooled_error_knows_how_alike_a_clusters_documents_are():
    rng = np.random.default_rng(1)
    outcomes = rng.normal(size=(12, 4000))[CLUSTERS] + rng.normal(size=(80, 4000))
    found = LeastSquares(DESIGN, CLUSTERS).estimate(np.eye(3), outcomes)
    np.testing.assert_allclose(np.square(found.pooled).mean(axis=0), found.values.var(axis=0), rtol=0.08)


def test_q_values_are_those_of_statsmodels_and_pass_over_blanks():
    p = RNG.random(20) ** 4
    q = benjamini_hochberg(np.append(p, np.nan))
    np.testing.assert_allclose(q, [*multipletests(p, method="fdr_bh")[1], np.nan])
