"""A kernel gives the same bits wherever its arrays lie. Which sizes are at risk depends on the processor."""

import numpy as np
import pytest

from tests.kernels.memory import outcomes_by_placement
from topicweft.kernels.chain.emissions import expect_logs, smooth
from topicweft.kernels.ctm import variational
from topicweft.kernels.ctm.monte_carlo import responsibilities
from topicweft.kernels.gibbs.folding import ngram_posteriors
from topicweft.kernels.simd.vectors import set_softmax

pytestmark = pytest.mark.parametrize("n_topics", [5, 8, 12, 20, 37])


def test_the_correlated_e_step(n_topics, monkeypatch):
    rng, calls = np.random.default_rng(0), []
    terms, counts = np.arange(9, dtype=np.int32), np.ones(9, np.float32)
    bags = variational.Bags(np.array([0, 9]), terms, counts, np.array([0, 2]), np.array([2, 5]))
    shapes = (1, 2 * n_topics), (2, n_topics), (9, n_topics), n_topics
    points, phi, topics, mean = (rng.random(shape, dtype=np.float32) for shape in shapes)
    model = topics, mean, np.eye(n_topics, dtype=np.float32), 1.0, variational.Effort(0.01, 3, 2)
    with monkeypatch.context() as patch:  # to place the scratch space too
        patch.setattr(variational, "_infer", lambda *arguments: calls.append(arguments))
        variational.infer_documents(bags, variational.Posterior(points, phi), *model, with_counts=True)
    assert len(outcomes_by_placement(variational._infer, *calls[0])) == 1


def test_softmax(n_topics):
    for logits in np.random.default_rng(0).normal(size=(10, n_topics)).astype(np.float32):
        assert len(outcomes_by_placement(set_softmax, np.zeros_like(logits), logits)) == 1


def test_responsibilities(n_topics):
    shares, topics, scales, phi, counts = np.random.default_rng(0).random((5, 1, n_topics), dtype=np.float32)
    arguments = shares, np.array([0, 1]), np.zeros(1, np.int32), topics, scales, phi, counts
    assert len(outcomes_by_placement(responsibilities, *arguments)) == 1


@pytest.mark.parametrize("estimate", [smooth, expect_logs])
def test_the_chains_m_step(n_topics, estimate):
    for counts, prior, found in np.random.default_rng(0).random((10, 3, 1, n_topics)):
        assert len(outcomes_by_placement(estimate, counts, prior, 1e-100, found)) == 1


def test_the_posteriors_of_ngrams(n_topics):
    for if_free, if_bound, binds, shares, found in np.random.default_rng(0).random((5, 5, 1, n_topics)):
        assert len(outcomes_by_placement(ngram_posteriors, if_free, if_bound, binds, shares[0], found)) == 1
