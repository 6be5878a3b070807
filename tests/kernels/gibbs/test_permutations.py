"""lPerm's kernels against an enumeration of every bag of topics and every order of the topics."""

from collections import Counter
from itertools import permutations, product

import numpy as np
from scipy.special import gammaln

from topicweft.kernels.gibbs.permutations import collapsed_sweep, permutation_order_scores, sample_topics
from topicweft.models.structure import mallows

RHO, SHARES = np.array([0.4, 1.1, 0.7]), np.array([0.5, 0.2, 0.3])
EMISSIONS = np.random.default_rng(0).random((4, 3)) ** 3


def order_chances(rho):
    """Straight from the definition: each pair out of order costs the rho of its smaller topic."""
    weights = {
        order: np.exp(-sum(rho[b] for i, a in enumerate(order) for b in order[i + 1 :] if a > b))
        for order in permutations(range(len(rho)))
    }
    return {order: weight / sum(weights.values()) for order, weight in weights.items()}


def prior(n_sentences):
    """The chance of each sequence of topics."""
    chances = Counter()
    for (order, chance), bag in product(order_chances(RHO).items(), product(range(3), repeat=n_sentences)):
        chances[tuple(sorted(bag, key=order.index))] += chance * SHARES[list(bag)].prod()
    return chances


def joint(emissions):
    return {z: chance * emissions[range(len(z)), z].prod() for z, chance in prior(len(emissions)).items()}


def test_mallows_orders_follow_the_definition():
    rho = np.array([0.3, 1.2, 0.1, 0.8])
    expected = order_chances(rho)
    orders, weights = mallows.weighted_orders(rho, 24, seed=0)
    np.testing.assert_allclose(weights, [expected[tuple(order)] for order in orders])
    np.testing.assert_array_equal(mallows.orders_from_inversions(mallows.count_inversions(orders)), orders)
    drawn = Counter(map(tuple, mallows.sample_orders(rho, 20_000, np.random.default_rng(0)).tolist()))
    assert max(abs(drawn[order] / 20_000 - chance) for order, chance in expected.items()) < 0.01


def test_rho_is_recovered_from_many_orders():
    rng = np.random.default_rng(0)
    inversions = mallows.count_inversions(mallows.sample_orders(RHO, 20_000, rng)).sum(axis=0)
    np.testing.assert_allclose(mallows.sample_rho(inversions, 20_000, rng)[:-1], RHO[:-1], atol=0.06)


def test_document_probabilities_equal_an_enumeration():
    orders = np.array(list(permutations(range(4))))
    scores = permutation_order_scores(EMISSIONS, SHARES, *mallows.weighted_orders(RHO, 6, seed=0), orders)
    np.testing.assert_allclose(np.exp(scores), [sum(joint(EMISSIONS[order]).values()) for order in orders])


def test_inference_converges_on_the_exact_posterior():
    exact = sum(chance * np.eye(3)[list(z)] for z, chance in joint(EMISSIONS).items())
    sampled = sample_topics(np.log(EMISSIONS), np.array([0, 4]), np.log(SHARES)[None], RHO, 40_000, 0)
    np.testing.assert_allclose(sampled, exact / exact.sum(axis=1, keepdims=True), atol=0.015)


def test_the_collapsed_sampler_converges_on_the_exact_posterior():
    sentences, smoothing, n_sweeps = [[0, 0], [0, 1], [2, 2], [1], [2, 0]], 0.3, 30_000

    def counts_of(topics):
        counts = np.full((3, 3), smoothing)
        for sentence, topic in zip(sentences, topics, strict=True):
            np.add.at(counts[:, topic], sentence, 1)
        return counts

    exact = {}
    for (first, one), (second, other) in product(prior(3).items(), prior(2).items()):
        counts = counts_of(first + second)
        exact[first + second] = one * other * np.exp(gammaln(counts).sum() - gammaln(counts.sum(axis=0)).sum())

    text = np.concatenate(sentences, dtype=np.int32), np.array([0, 2, 4, 6, 7, 9]), np.array([0, 3, 5])
    orders, bags, counts = np.tile(np.arange(3), (2, 1)), np.array([[3, 0, 0], [2, 0, 0]]), counts_of([0] * 5)
    totals, log_shares, seen = counts.sum(axis=0), np.log([SHARES, SHARES]), Counter()
    for seed in range(n_sweeps):
        collapsed_sweep(*text, orders, bags, counts, totals, log_shares, RHO, seed)
        topics = tuple(k for o, b in zip(orders.tolist(), bags.tolist(), strict=True) for k in o for _ in range(b[k]))
        seen[topics] += 1
    np.testing.assert_allclose(counts, counts_of(topics))
    total = sum(exact.values())
    assert sum(abs(seen[z] / n_sweeps - chance / total) for z, chance in exact.items()) / 2 < 0.05
