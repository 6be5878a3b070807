from itertools import permutations

import numpy as np
import pytest

from topicweft.kernels.chain.orders import beam_search, sample_places, score_orders
from topicweft.models.structure.chain import Chain
from topicweft.models.structure.ordering import ChainScorer, FunctionScorer


def random_terms(n, seed):
    rng = np.random.default_rng(seed)
    chain = Chain(rng.random(3), rng.random((3, 3)) ** 3, rng.random(3))
    return rng.random((n, 3)) ** 3, chain, (rng.normal(size=(n, 4)), np.arange(n) * 4 // n, rng.random((n, n)))


def plain_score(emissions, chain, terms, order):
    placed, zones, joined = terms
    forward = chain.start * emissions[order[0]]
    for sentence in order[1:]:
        forward = forward @ chain.transitions * emissions[sentence]
    return np.log(forward @ chain.end) + placed[order, zones].sum() + joined[order[:-1], order[1:]].sum()


@pytest.mark.parametrize("n", [1, 2, 5])
def test_scores_equal_the_plain_sum_and_exact_search_finds_the_best(n):
    emissions, chain, terms = random_terms(n, seed=n)
    orders = np.array(list(permutations(range(n))) * 2)
    expected = [plain_score(emissions, chain, terms, order) for order in orders]
    np.testing.assert_allclose(score_orders(emissions, *chain, *terms, orders), expected)
    scorer = ChainScorer(chain, np.log(emissions), np.ones(3), *terms)
    np.testing.assert_array_equal(scorer.search(np.arange(n)[::-1]), orders[np.argmax(expected)])


def test_a_beam_that_drops_nothing_ranks_every_order():
    emissions, chain, terms = random_terms(5, seed=0)
    found = beam_search(emissions, *chain[:2], *terms, np.array([3, 1, 4, 0, 2]), 120, 5)
    open_ended = chain._replace(end=np.ones(3))
    expected = sorted(permutations(range(5)), key=lambda o: -plain_score(emissions, open_ended, terms, list(o)))
    np.testing.assert_array_equal(found, expected)


def test_the_search_of_longer_documents_nearly_always_finds_the_best():
    orders = np.array(list(permutations(range(8))))
    hits = 0
    for seed in range(10):
        emissions, chain, terms = random_terms(8, seed)
        scorer = ChainScorer(chain, np.log(emissions), np.ones(3), *terms)
        hits += (scorer.search(np.arange(8)) == orders[scorer.score(orders).argmax()]).all()
    assert hits >= 9


def test_the_general_search_sorts_a_long_document():
    scorer = FunctionScorer(lambda orders: -np.triu(orders[:, :, None] > orders[:, None, :]).sum(axis=(1, 2)))
    np.testing.assert_array_equal(scorer.search(np.random.default_rng(0).permutation(20)), np.arange(20))


def test_an_order_that_names_no_sentence_is_refused():
    emissions, chain, _ = random_terms(2, seed=0)
    with pytest.raises(ValueError, match="0 to 1"):
        ChainScorer(chain, np.log(emissions), np.ones(3)).score(np.array([[0, 2]]))


def test_sampled_places_are_the_means_over_every_order():
    emissions, chain, terms = random_terms(5, seed=1)
    rng, orders = np.random.default_rng(0), np.array(list(permutations(range(5))))
    precedes = rng.normal(size=(5, 5)) / 2
    scores = [
        plain_score(emissions, chain, terms, one) + np.triu(precedes[np.ix_(one, one)], 1).sum() for one in orders
    ]
    expected = np.average(orders.argsort(axis=1), axis=0, weights=np.exp(scores))
    places = sample_places(emissions, *chain, *terms, precedes, 1.0, np.arange(5), rng.random((20_000, 5)))
    np.testing.assert_allclose(places.mean(axis=0), expected, atol=0.04)
