from itertools import product

import numpy as np
import pytest

from topicweft.kernels.gibbs.folding import (
    add_responsibilities,
    clique_log_likelihood,
    fold_in_cliques,
    fold_in_ngrams,
    ngram_posteriors,
)

RNG = np.random.default_rng(0)
P_W_GIVEN_Z = np.ascontiguousarray(RNG.dirichlet(np.ones(4), 3).T, dtype=np.float32)
ALPHA, SHARES = np.array([0.2, 0.5, 1.0]), np.array([0.2, 0.5, 0.3])
CLIQUES = [[0], [1, 2], [3, 3, 0]]
FLAT = np.concatenate(CLIQUES).astype(np.int32), np.array([0, 1, 3, 6]), np.array([0, 3])
IF_FREE, IF_BOUND, BINDS = RNG.random((3, 4, 3))
BINDS[[1, 3]] = 0


def clique_joints(shares):
    return np.array([(shares * P_W_GIVEN_Z[clique]).prod(axis=0) for clique in CLIQUES])


def test_the_likelihood_of_cliques_is_given_that_their_topics_agree():
    expected = np.log(clique_joints(SHARES).sum(axis=1) / [(SHARES ** len(clique)).sum() for clique in CLIQUES]).sum()
    assert clique_log_likelihood(*FLAT, P_W_GIVEN_Z, SHARES[None].copy(), np.empty(3)) == pytest.approx(expected)


def test_folded_in_shares_of_cliques_are_a_fixed_point():
    shares = np.full((1, 3), 1 / 3)
    fold_in_cliques(*FLAT, P_W_GIVEN_Z, ALPHA, shares, np.zeros((2, 3)))
    joints = clique_joints(shares[0])
    counts = ALPHA + np.diff(FLAT[1]) @ (joints / joints.sum(axis=1, keepdims=True))
    np.testing.assert_allclose(shares[0], counts / counts.sum(), atol=2e-4)


def enumerate_ngrams(shares):
    posteriors = np.zeros((4, 3))
    for topics, bound in product(product(range(3), repeat=4), product((False, True), repeat=4)):
        binds = np.append(0, BINDS[range(3), topics[:3]])
        emissions = np.where(bound, binds * IF_BOUND[range(4), topics], (1 - binds) * IF_FREE[range(4), topics])
        posteriors[range(4), topics] += (shares[list(topics)] * emissions).prod()
    return posteriors / posteriors[0].sum(), np.log(posteriors[0].sum())


def test_forward_backward_over_ngrams_equals_enumeration():
    posteriors, (expected, log_likelihood) = np.empty((4, 3)), enumerate_ngrams(SHARES)
    assert ngram_posteriors(IF_FREE, IF_BOUND, BINDS, SHARES, posteriors) == pytest.approx(log_likelihood)
    np.testing.assert_allclose(posteriors, expected)


def test_folded_in_shares_of_ngrams_are_a_fixed_point():
    shares = np.full(3, 1 / 3)
    fold_in_ngrams(IF_FREE, IF_BOUND, BINDS, ALPHA, shares, np.empty((4, 3)), np.zeros(3))
    counts = ALPHA + enumerate_ngrams(shares)[0].sum(axis=0)
    np.testing.assert_allclose(shares, counts / counts.sum(), atol=2e-4)


def test_a_sentence_gets_the_sum_of_its_terms_posteriors():
    totals = np.zeros((3, 3))
    add_responsibilities(FLAT[0], FLAT[1], P_W_GIVEN_Z.astype(float), np.tile(SHARES, (3, 1)), totals)
    posteriors = SHARES * P_W_GIVEN_Z / (P_W_GIVEN_Z @ SHARES)[:, None]
    np.testing.assert_allclose(totals, [posteriors[clique].sum(axis=0) for clique in CLIQUES])
