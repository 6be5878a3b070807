from itertools import product

import numpy as np
import pytest

from topicweft.arrays.ragged import offsets, owners
from topicweft.kernels.chain.constrained import BARRED, FREE, forward_backward, viterbi
from topicweft.kernels.chain.free import LOWEST_LOG, free_forward_backward, lay_out

STATES = 4


def random_chain(seed, lengths):
    rng = np.random.default_rng(seed)
    log_emissions = rng.normal(-30, 3, (sum(lengths), STATES))
    start, transitions = rng.random((len(lengths), STATES)), rng.random((STATES, STATES))
    return log_emissions, offsets(lengths), start, transitions, rng.random(STATES)


def path_weights(log_emissions, start, transitions, end):
    for path in product(range(STATES), repeat=len(log_emissions)):
        emitted = np.exp(log_emissions[range(len(path)), path].sum())
        yield path, start[path[0]] * transitions[path[:-1], path[1:]].prod() * end[path[-1]] * emitted


@pytest.mark.parametrize(
    "constraints",
    [[FREE] * 4, [FREE, BARRED, FREE, BARRED], [1, 1, 2, FREE], [1, BARRED, 2, 4], [BARRED, BARRED, 1, BARRED]],
)
def test_forward_backward_equals_a_sum_over_every_path(constraints):
    lengths = [3, 0, 5, 4] if max(constraints) > 1 else [3, 0, 5, 1]
    log_emissions, starts, start, transitions, end = random_chain(0, lengths)
    found = forward_backward(log_emissions, starts, start, transitions, end, np.tile(constraints, (4, 1)))

    posteriors, pairs, likelihoods = np.zeros(log_emissions.shape), np.zeros((STATES, STATES)), np.ones(4)
    for d in (0, 2, 3):
        rows = np.arange(starts[d], starts[d + 1])
        kept = {
            path: weight
            for path, weight in path_weights(log_emissions[rows], start[d], transitions, end)
            if {constraints[state] for state in path} | {FREE} == set(constraints) - {BARRED} | {FREE}
        }
        likelihoods[d] = sum(kept.values())
        for path, weight in kept.items():
            posteriors[rows, path] += weight / likelihoods[d]
            if len(path) > 1:
                np.add.at(pairs, (path[:-1], path[1:]), weight / likelihoods[d])
    for ours, expected in zip(found, (posteriors, pairs, np.log(likelihoods)), strict=True):
        np.testing.assert_allclose(ours, expected, atol=1e-10)


@pytest.mark.parametrize("n_states", [1, 4, 8, 9, 21, 30, 50])
@pytest.mark.parametrize("shares_a_start", [False, True])
def test_the_chain_without_constraints_equals_the_general_one(n_states, shares_a_start):
    rng = np.random.default_rng(n_states)
    lengths = np.r_[3, 0, 1, 900, rng.poisson(2, 40) * rng.choice([1, 200], 40)]
    starts, sentence_starts = offsets(lengths), offsets(rng.poisson(2, lengths.sum()))
    terms = rng.choice(np.arange(0, 60, 2), sentence_starts[-1])
    counts = np.zeros((starts[-1], 60))
    np.add.at(counts, (owners(sentence_starts), terms), 1)
    table = rng.normal(-10, 2, (60, n_states)) * rng.choice([1, 300], (60, 1))
    start = rng.random(n_states if shares_a_start else (len(lengths), n_states))
    steps = rng.random((n_states, n_states)), rng.random(n_states)

    found = free_forward_backward(table, lay_out(terms, sentence_starts, starts), start, *steps)
    free = np.full((len(lengths), n_states), FREE)
    posteriors, pairs, likelihoods = forward_backward(counts @ table, starts, start * np.ones(free.shape), *steps, free)
    firsts, lasts = (posteriors[edge[lengths > 0]].sum(axis=0) for edge in (starts[:-1], starts[1:] - 1))
    expected = counts.T @ posteriors, firsts, pairs, lasts, likelihoods
    for ours, general in zip((found.terms.whole(), *found[1:]), expected, strict=True):
        np.testing.assert_allclose(ours, general, rtol=1e-9, atol=1e-12)


def test_the_chain_without_constraints_survives_the_least_likely_path():
    """The words rule out the only start, and every change of state is as unlikely as it may be."""
    table, words = np.array([[-9000.0, 0], [0, -9000]]), np.array([0, 1, 0, 0, 1])
    start, transitions, end = np.array([1e-30, 0]), np.array([[1, 1e-30], [1e-30, 1]]), np.full(2, 1e-30)
    found = free_forward_backward(table, lay_out(words, np.arange(6), np.array([0, 1, 5])), start, transitions, end)
    np.testing.assert_allclose(found.terms.whole(), [[1, 2], [2, 0]], atol=1e-12)
    np.testing.assert_allclose(found.transitions, [[0, 1], [1, 1]], atol=1e-12)
    np.testing.assert_allclose(found.log_likelihoods, [2 * np.log(1e-30) + LOWEST_LOG, 4 * np.log(1e-30)])


@pytest.mark.parametrize("seed", range(3))
def test_viterbi_finds_the_best_of_every_path(seed):
    log_emissions, starts, start, transitions, _ = random_chain(seed, [4, 0, 1, 5])
    start[0, :2] = 0
    with np.errstate(divide="ignore"):
        found = viterbi(log_emissions, starts, np.log(start), np.log(transitions))
    for d in (0, 2, 3):
        weights = dict(path_weights(log_emissions[starts[d] : starts[d + 1]], start[d], transitions, np.ones(STATES)))
        assert tuple(found[starts[d] : starts[d + 1]]) == max(weights, key=weights.get)


def test_a_long_document_visits_groups_that_its_words_rule_out():
    log_emissions, starts, start, transitions, end = random_chain(0, [5000])
    log_emissions[:, 1:] -= 5000
    posteriors, _, likelihoods = forward_backward(
        log_emissions, starts, start, transitions, end, np.array([[FREE, 1, 2, 4]])
    )
    assert np.isfinite(likelihoods).all()
    np.testing.assert_allclose(posteriors.sum(axis=0), [4997, 1, 1, 1])
