"""Forward-backward under constraints on each document's states, and Viterbi, in a Markov chain over sentences.

`log_emissions` is (S, H), `document_starts` (D + 1,), `start` (D, H), `transitions` (H, H) and `end` (H,). None of
them need sum to 1, but `transitions` and `end` must stay above about 1e-30, so that every document has a path.
"""

import numpy as np

from topicweft.kernels.chain.free import LOWEST_LOG
from topicweft.kernels.simd.compiling import in_place, kernel

# A state's constraint in a document: one of these, or a power of two that names a group of which it must visit one.
BARRED, FREE = -1, 0


@kernel()
def forward_backward(
    log_emissions: np.ndarray,
    document_starts: np.ndarray,
    start: np.ndarray,
    transitions: np.ndarray,
    end: np.ndarray,
    constraints: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(S, H) posteriors, (H, H) expected transition counts and (D,) log likelihoods.

    Only paths that meet the (D, H) `constraints` count. A document's groups are numbered 1, 2, 4 and so on without a
    gap, and are no more than its sentences. The chain is widened by the set of groups seen, so each doubles the cost.
    """
    n_states = len(end)
    posteriors = np.zeros(log_emissions.shape)
    pair_counts = np.zeros((n_states, n_states))
    log_likelihoods = np.zeros(len(document_starts) - 1)
    states, groups, work = np.empty(n_states, np.int64), np.empty(n_states, np.int64), np.empty(n_states)
    for d in range(len(log_likelihoods)):
        first = document_starts[d]
        n = document_starts[d + 1] - first
        if n == 0:
            continue
        m = every_group = 0  # the document has m states that are not barred
        for h in range(n_states):
            if constraints[d, h] != BARRED:
                states[m], groups[m] = h, constraints[d, h]
                every_group |= constraints[d, h]
                m += 1
        steps = np.empty((m, m))
        for i in range(m):
            for j in range(m):
                steps[i, j] = transitions[states[i], states[j]]

        emissions = np.empty((n, m))
        lowest = LOWEST_LOG / (1 + np.log2(every_group + 1))
        for t in range(n):
            top = -np.inf
            for j in range(m):
                top = max(top, log_emissions[first + t, states[j]])
            for j in range(m):
                emissions[t, j] = np.exp(max(log_emissions[first + t, states[j]] - top, lowest))
            log_likelihoods[d] += top
        for j in range(m):
            emissions[0, j] *= start[d, states[j]]
            emissions[n - 1, j] *= end[states[j]]

        n_sets = every_group + 1
        set_sizes = np.zeros(n_sets, np.int64)
        for seen in range(1, n_sets):
            set_sizes[seen] = set_sizes[seen >> 1] + (seen & 1)
        forward, backward, pairs = np.zeros((n, n_sets, m)), np.zeros((2, n_sets, m)), np.zeros((m, m))
        log_likelihoods[d] += _forward(emissions, steps, groups, set_sizes, forward, work)
        _backward(emissions, steps, groups, forward, backward, pairs, work)
        for i in range(m):
            for t in range(n):
                posteriors[first + t, states[i]] = emissions[t, i]
            for j in range(m):
                pair_counts[states[i], states[j]] += pairs[i, j] * steps[i, j]
    return posteriors, pair_counts, log_likelihoods


@in_place()
def _forward(
    emissions: np.ndarray,
    steps: np.ndarray,
    groups: np.ndarray,
    set_sizes: np.ndarray,
    forward: np.ndarray,
    reach: np.ndarray,
) -> float:
    """forward[t, seen | groups[j], j] += sum_i forward[t - 1, seen, i] * steps[i, j] * emissions[t, j].

    Both are then scaled so that forward[t] sums to 1. Returns the log likelihood. `reach` is scratch space.
    """
    n, n_sets, m = forward.shape
    log_likelihood = 0.0
    for t in range(n):
        total = 0.0
        for seen in range(n_sets):
            reached = t == 0 and seen == 0
            for j in range(m):
                reach[j] = reached
            for i in range(m if t else 0):
                weight = forward[t - 1, seen, i]
                if weight > 0:
                    reached = True
                    for j in range(m):
                        reach[j] += weight * steps[i, j]
            for j in range(m if reached else 0):
                after = seen | groups[j]
                if set_sizes[n_sets - 1] - set_sizes[after] < n - t:  # enough sentences are left for the other groups
                    forward[t, after, j] += reach[j] * emissions[t, j]
                    total += reach[j] * emissions[t, j]
        for seen in range(n_sets):
            for j in range(m):
                forward[t, seen, j] /= total
        for j in range(m):
            emissions[t, j] /= total
        log_likelihood += np.log(total)
    return log_likelihood


@in_place()
def _backward(
    emissions: np.ndarray,
    steps: np.ndarray,
    groups: np.ndarray,
    forward: np.ndarray,
    backward: np.ndarray,
    pairs: np.ndarray,
    ahead: np.ndarray,
) -> None:
    """backward[t - 1, seen, i] = sum_j steps[i, j] * emissions[t, j] * backward[t, seen | groups[j], j].

    `backward` keeps only two sentences, and starts as zeros. Turns `emissions` into posteriors, and adds the transition
    counts, divided by `steps`, to `pairs`. `ahead` is scratch space.
    """
    n, n_sets, m = forward.shape
    for j in range(m):
        backward[(n - 1) & 1, n_sets - 1, j] = 1
    for t in range(n - 1, -1, -1):
        later, current = backward[t & 1], backward[(t - 1) & 1]
        for seen in range(n_sets if t else 0):
            for j in range(m):
                ahead[j] = emissions[t, j] * later[seen | groups[j], j]
            for i in range(m):
                weight = forward[t - 1, seen, i]
                total = 0.0
                if weight > 0:
                    for j in range(m):
                        total += steps[i, j] * ahead[j]
                        pairs[i, j] += weight * ahead[j]
                current[seen, i] = total
        for j in range(m):
            emissions[t, j] = 0
        for seen in range(n_sets):
            for j in range(m):
                emissions[t, j] += forward[t, seen, j] * later[seen, j]


@kernel()
def viterbi(
    log_emissions: np.ndarray,
    document_starts: np.ndarray,
    log_start: np.ndarray,
    log_transitions: np.ndarray,
) -> np.ndarray:
    """(S,) the states of each document's likeliest path.

    best[t, j] = max_i (best[t - 1, i] + log_transitions[i, j]) + log_emissions[t, j].
    """
    n_sentences, n_states = log_emissions.shape
    path = np.zeros(n_sentences, np.int64)
    came_from = np.zeros((n_sentences, n_states), np.int32)
    best, previous = np.empty(n_states), np.empty(n_states)
    for d in range(len(document_starts) - 1):
        first, stop = document_starts[d], document_starts[d + 1]
        for t in range(first, stop):
            best, previous = previous, best
            for j in range(n_states):
                top = log_start[d, j] if t == first else -np.inf
                for i in range(0 if t == first else n_states):
                    if previous[i] + log_transitions[i, j] > top:
                        top = previous[i] + log_transitions[i, j]
                        came_from[t, j] = i
                best[j] = top + log_emissions[t, j]
        state = 0
        for j in range(n_states):
            if best[j] > best[state]:
                state = j
        for t in range(stop - 1, first - 1, -1):
            path[t] = state
            state = came_from[t, state]
    return path
