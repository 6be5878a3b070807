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
