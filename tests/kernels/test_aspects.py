import numpy as np
import pytest

from topicweft.kernels.chain.baselines import share_out_words
from topicweft.text.tokens import count_matrix


def test_it_equals_the_dense_e_step():
    rng = np.random.default_rng(0)
    counts = count_matrix(rng.integers(7, size=30, dtype=np.int32), np.array([0, 12, 12, 30]), 7)
    words, mixes = rng.dirichlet(np.ones(7), 2).T.copy(), rng.dirichlet(np.ones(2), 3)
    by_document, by_word = np.zeros((3, 2)), np.zeros((7, 2))
    log_likelihood = share_out_words(counts.indptr, counts.indices, counts.data, words, mixes, by_document, by_word)

    joint = mixes[:, None, :] * words
    expected = counts.toarray()[..., None] * joint / joint.sum(axis=2, keepdims=True)
    np.testing.assert_allclose(by_document, expected.sum(axis=1))
    np.testing.assert_allclose(by_word, expected.sum(axis=0))
    assert log_likelihood == pytest.approx((counts.toarray() * np.log(joint.sum(axis=2))).sum())
