import numpy as np
import pytest
from scipy.special import softmax

from tests.kernels.memory import SIZES, fence_stands, fenced
from topicweft.kernels.gibbs.lda import Entries, redraw, sweep_entries
from topicweft.kernels.simd.lanes import LANES


@pytest.mark.parametrize("n_topics", SIZES)
def test_each_topic_takes_its_share_of_the_unit_interval(n_topics):
    rng, n_draws, prior, stay = np.random.default_rng(n_topics), 4000, np.float32(0.3), np.float32(1.5)
    counts, factors = fenced(rng.poisson(2, n_topics)), fenced(rng.random(n_topics))
    sums, fractions = fenced(np.zeros(n_topics + LANES)), (np.arange(n_draws, dtype=np.float32) + 0.5) / n_draws
    for old in {0, n_topics // 2, n_topics - 1}:
        chances = np.where(np.arange(n_topics) == old, stay, (counts + prior) * factors)
        drawn = [redraw(counts, prior, factors, old, stay, fraction, sums) for fraction in fractions]
        np.testing.assert_allclose(np.bincount(drawn) / n_draws, chances / chances.sum(), atol=2 / n_draws)
    assert fence_stands(sums)


def test_the_starts_sampler_draws_an_entry_from_its_conditional():
    rng, n_topics, weight, old, n_draws = np.random.default_rng(0), 11, 2, 5, 20_000
    row, own, totals = rng.uniform(1, 5, (3, n_topics)).astype(np.float32)
    entry = np.array([0]), np.array([0, 1]), np.zeros(1, dtype=np.int32), np.array([weight], dtype=np.float32)
    held, work, drawn = weight * np.eye(n_topics, dtype=np.float32), np.empty((3, n_topics + LANES), np.float32), []
    for seed in rng.integers(1 << 63, size=n_draws, dtype=np.uint64):
        topics = np.array([old], dtype=np.int32)
        counts = row[None] + held[old], own[None] + held[old], (totals + held[old]).astype(float)
        sweep_entries(Entries(*entry, topics), counts[0], np.float32(0.5), *counts[1:], seed, work)
        drawn.append(topics[0])
        if len(drawn) < 100:
            assert np.allclose(np.vstack(counts), np.vstack([row, own, totals]) + held[topics[0]])
    np.testing.assert_allclose(np.bincount(drawn) / n_draws, softmax(np.log((row + 0.5) * own / totals)), atol=0.008)
