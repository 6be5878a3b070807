from itertools import pairwise

import numpy as np

from topicweft.kernels.chain.emissions import mixed_counts, mixed_emissions, shares_elsewhere, sum_rows
from topicweft.models.structure.encoding import Encoded
from topicweft.ragged import offsets
from topicweft.text.tokens import count_matrix

rng = np.random.default_rng(0)
STARTS = offsets([4, 0, 300, 1, 7])
WORDS = rng.integers(0, 9, STARTS[-1], dtype=np.int32)
TABLE, POSTERIORS, ODDS = rng.random((9, 3)), rng.random((5, 3)), rng.random(len(WORDS)) * 1000
SENTENCES = np.repeat(np.arange(5), np.diff(STARTS))


def test_sums_and_counts_are_sparse_products():
    counts = count_matrix(WORDS, STARTS, 9)
    np.testing.assert_allclose(sum_rows(WORDS, STARTS, TABLE), counts @ TABLE)
    data = Encoded(WORDS, STARTS, np.array([0, 5]), np.zeros((1, 3), dtype=bool), 9)
    for n_states in (3, 8, 21):
        weights = np.random.default_rng(n_states).random((5, n_states))
        np.testing.assert_allclose(data.count_words(weights), counts.T @ weights)


def test_the_mixture_token_by_token():
    ratios = ODDS[:, None] * TABLE[WORDS]
    shares = POSTERIORS[SENTENCES] * ratios / (1 + ratios)
    counts, logs = np.zeros((9, 3)), np.zeros((5, 3))
    np.add.at(counts, WORDS, shares)
    np.add.at(logs, SENTENCES, np.log1p(ODDS[:, None] * np.maximum(TABLE[WORDS] - shares, 0)))
    np.testing.assert_allclose(mixed_counts(WORDS, STARTS, ODDS, TABLE, POSTERIORS), counts)
    np.testing.assert_allclose(mixed_emissions(WORDS, STARTS, ODDS, TABLE, POSTERIORS), logs)


def test_shares_come_from_the_other_sentences_of_the_same_document():
    background = np.arange(9.0)
    found = shares_elsewhere(WORDS, STARTS, np.array([0, 2, 2, 5]), background)
    np.testing.assert_array_equal(found[:4], background[WORDS[:4]])
    for first, stop in pairwise(STARTS[2:]):
        others = np.concatenate([WORDS[4:first], WORDS[stop:]])
        np.testing.assert_allclose(found[first:stop], [np.mean(others == word) for word in WORDS[first:stop]])
