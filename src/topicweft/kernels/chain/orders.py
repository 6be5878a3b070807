"""Score and search orders of one document's n sentences under a chain of H states.

`emissions` is (n, H) and positive, `start` and `end` are (H,), and `transitions` is (H, H). An order's score is its log
likelihood, plus `placed[sentence, zones[place]]` for each place, plus `joined[sentence, next]` for each pair
of neighbours. `joined` is (n, n), or empty for no such term.
"""

import numpy as np

from topicweft.kernels.simd.compiling import in_place, kernel
from topicweft.kernels.simd.vectors import dot, f32, set_product


@in_place()
def _advance(reach: np.ndarray, emission: np.ndarray, transitions: np.ndarray, after: np.ndarray) -> float:
    """after[j] = sum_i reach[i] * emission[i] * transitions[i, j] / total. Returns the log of that total."""
    total = 0.0
    for j in range(len(after)):
        total += reach[j] * emission[j]
        after[j] = 0
    for i in range(len(after)):
        weight = reach[i] * emission[i] / total
        for j in range(len(after)):
            after[j] += weight * transitions[i, j]
    return np.log(total)


@kernel()
def score_orders(
    emissions: np.ndarray,
    start: np.ndarray,
    transitions: np.ndarray,
    end: np.ndarray,
    placed: np.ndarray,
    zones: np.ndarray,
    joined: np.ndarray,
    orders: np.ndarray,
) -> np.ndarray:
    """(M,) scores of (M, n) orders. An order that begins like the one before it reuses that work."""
    n, n_states = emissions.shape
    reach = np.empty((n + 1, n_states))
    for j in range(n_states):
        reach[0, j] = start[j]
    so_far = np.zeros(n + 1)
    scores = np.empty(len(orders))
    for m in range(len(orders)):
        shared = 0
        while m > 0 and shared < n and orders[m, shared] == orders[m - 1, shared]:
            shared += 1
        for t in range(shared, n):
            sentence = orders[m, t]
            if t < n - 1:
                log_scale = _advance(reach[t], emissions[sentence], transitions, reach[t + 1])
            else:
                set_product(reach[n], f32(1), emissions[sentence], end)
                log_scale = np.log(dot(reach[t], reach[n]))
            so_far[t + 1] = so_far[t] + log_scale + placed[sentence, zones[t]]
            if t > 0 and len(joined):
                so_far[t + 1] += joined[orders[m, t - 1], sentence]
        scores[m] = so_far[n]
    return scores


@kernel()
def beam_search(
    emissions: np.ndarray,
    start: np.ndarray,
    transitions: np.ndarray,
    placed: np.ndarray,
    zones: np.ndarray,
    joined: np.ndarray,
    queue: np.ndarray,
    width: int,
    window: int,
) -> np.ndarray:
    """Up to `width` good orders, grown from the front. Each step tries the first `window` unused of `queue`."""
    n, n_states = emissions.shape
    # Each row holds the sentences placed so far, then the unused ones as they stand in the queue.
    orders, next_orders = np.empty((width, n), np.int64), np.empty((width, n), np.int64)
    reach, next_reach = np.empty((width, n_states)), np.empty((width, n_states))
    scores, kept_scores = np.zeros(width), np.empty(width)
    kept_beams, kept_places = np.empty(width, np.int64), np.empty(width, np.int64)
    for t in range(n):
        orders[0, t] = queue[t]
    for j in range(n_states):
        reach[0, j] = start[j]
    n_beams = 1
    for t in range(n):
        n_kept = 0
        for beam in range(n_beams):
            for place in range(t, min(n, t + window)):
                sentence = orders[beam, place]
                total = dot(reach[beam], emissions[sentence])
                score = scores[beam] + np.log(total) + placed[sentence, zones[t]]
                if t > 0 and len(joined):
                    score += joined[orders[beam, t - 1], sentence]
                if n_kept < width or score > kept_scores[width - 1]:  # insert it among the best so far
                    rank = min(n_kept, width - 1)
                    n_kept = rank + 1
                    while rank > 0 and kept_scores[rank - 1] < score:
                        kept_scores[rank] = kept_scores[rank - 1]
                        kept_beams[rank], kept_places[rank] = kept_beams[rank - 1], kept_places[rank - 1]
                        rank -= 1
                    kept_scores[rank], kept_beams[rank], kept_places[rank] = score, beam, place
        for rank in range(n_kept):
            beam, place = kept_beams[rank], kept_places[rank]
            for other in range(n):
                next_orders[rank, other] = orders[beam, other]
            for other in range(t, place):
                next_orders[rank, other + 1] = orders[beam, other]
            next_orders[rank, t] = orders[beam, place]
            _advance(reach[beam], emissions[orders[beam, place]], transitions, next_reach[rank])
        n_beams = n_kept
        orders, next_orders = next_orders, orders
        reach, next_reach = next_reach, reach
        scores, kept_scores = kept_scores, scores
    return orders[:n_beams]


@kernel()
def sample_places(
    emissions: np.ndarray,
    start: np.ndarray,
    transitions: np.ndarray,
    end: np.ndarray,
    placed: np.ndarray,
    zones: np.ndarray,
    joined: np.ndarray,
    precedes: np.ndarray,
    chain_weight: float,
    order: np.ndarray,
    uniforms: np.ndarray,
) -> np.ndarray:
    """(sweeps, n): each sentence's expected place in each sweep of a Gibbs sampler of orders.

    An order's log probability is its score, with the log likelihood times `chain_weight`, plus `precedes[a, b]` for
    every a that comes anywhere before b. A step takes one sentence out, and draws its place among the others with
    one of the (sweeps, n) `uniforms`. Neither `joined` nor `precedes` may be empty. `order` is the start, and
    becomes the last one drawn.
    """
    n, n_states = emissions.shape
    first_order, backwards = order.copy(), transitions.T.copy()
    # Row t is for the sentence put back at place t: its state given those before it, and those after given its state.
    reach, ahead = np.empty((n, n_states)), np.empty((n, n_states))
    for h in range(n_states):
        reach[0, h], ahead[n - 1, h] = start[h], end[h]
    odds, expected = np.empty(n), np.empty(uniforms.shape)
    for sweep in range(len(uniforms)):
        for moved in first_order:
            kept = 0
            for t in range(n):
                if order[t] != moved:
                    order[kept] = order[t]
                    kept += 1

            # Each step to the right passes one sentence, which then stands a place earlier, and before the moved one.
            odds[0] = 0.0
            for t in range(n - 1):
                passed = order[t]
                gain = chain_weight * _advance(reach[t], emissions[passed], transitions, reach[t + 1])
                gain += placed[passed, zones[t]] - placed[passed, zones[t + 1]]
                odds[t + 1] = odds[t] + gain + precedes[passed, moved] - precedes[moved, passed]
            log_scale, highest = 0.0, -np.inf
            for t in range(n - 1, -1, -1):
                if t < n - 1:
                    log_scale += _advance(ahead[t + 1], emissions[order[t]], backwards, ahead[t])
                    odds[t] += joined[moved, order[t]]
                if t > 0:
                    odds[t] += joined[order[t - 1], moved]
                if 0 < t < n - 1:
                    odds[t] -= joined[order[t - 1], order[t]]
                through = 0.0
                for h in range(n_states):
                    through += reach[t, h] * emissions[moved, h] * ahead[t, h]
                odds[t] += chain_weight * (log_scale + np.log(through)) + placed[moved, zones[t]]
                highest = max(highest, odds[t])

            total, moment = 0.0, 0.0
            for t in range(n):
                weight = np.exp(odds[t] - highest)
                total, moment = total + weight, moment + t * weight
                odds[t] = total
            expected[sweep, moved] = moment / total
            place = n - 1
            while place > 0 and odds[place - 1] > uniforms[sweep, moved] * total:
                order[place] = order[place - 1]
                place -= 1
            order[place] = moved
    return expected
