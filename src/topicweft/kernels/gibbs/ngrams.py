"""Collapsed Gibbs sampling for topical n-grams: each word has a topic, and may be bound to the word before it.

Without the counts of word w, which follows v, the chance of topic k and each status is in proportion to

    free:  prior[k] * (alone[w, k] + beta) / (totals[k] + V * beta)
    bound: prior[k] * odds * (pair_counts[v, w, k] + delta) / (followers[v, k] + V * delta)

where prior[k] is (document_counts[d, k] + alpha[k]) times the chance of the next word's status after w in topic k, and
`odds` are those of a bound word after v in its topic.
"""

import numpy as np

from topicweft.kernels.gibbs.lda import AHEAD, Index, draw, redraw, uniform
from topicweft.kernels.simd.compiling import in_place
from topicweft.kernels.simd.vectors import f32, prefetch

# The rows of counts that each word has, by topic. The first two are numbered by the next word's status.
NEXT_FREE, NEXT_BOUND = 0, 1  # by the word's own topic
ALONE = 2  # the word was not bound
FOLLOWERS = 3  # words bound to it, by their topic


@in_place()
def count_pair(pair_counts: np.ndarray, pair: int, topic: Index, change: int) -> None:
    """A pair's counts are a short list: its length at `pair`, then a topic and a count for each topic that it has."""
    end = pair + 1 + 2 * pair_counts[pair]
    place = pair + 1
    while place < end and pair_counts[place] != topic:
        place += 2
    if place == end:
        pair_counts[pair] += 1
        pair_counts[place], pair_counts[place + 1] = topic, 0
    pair_counts[place + 1] += change
    if pair_counts[place + 1] == 0:
        pair_counts[pair] -= 1
        pair_counts[place], pair_counts[place + 1] = pair_counts[end - 2], pair_counts[end - 1]


@in_place()
def count_pairs(pairs: np.ndarray, topics: np.ndarray, pair_counts: np.ndarray) -> None:
    for i in range(len(pairs)):
        count_pair(pair_counts, pairs[i], topics[i], 1)


@in_place()
def _weigh_topics(
    own: np.ndarray, alpha: np.ndarray, rows: np.ndarray, next_status: Index, gamma: np.ndarray, priors: np.ndarray
) -> None:
    """Set the module's prior[k]. A `next_status` below 0 means that no word follows directly."""
    if next_status < 0:
        for k in range(len(priors)):
            priors[k] = own[k] + alpha[k]
        return
    free, taken, same = rows[NEXT_FREE], rows[NEXT_BOUND], rows[next_status]
    prior, prior_total = gamma[next_status], gamma[0] + gamma[1]
    for k in range(len(priors)):
        priors[k] = (own[k] + alpha[k]) * (same[k] + prior) / (free[k] + taken[k] + prior_total)


@in_place()
def _add_seen_pairs(pair_counts: np.ndarray, pair: int, delta: np.float32, if_bound: np.ndarray) -> np.float32:
    """Raise the chances, which so far count only the prior, where the pair has counts. Returns the sum added."""
    added = f32(0)
    for place in range(pair + 1, pair + 1 + 2 * pair_counts[pair], 2):
        gain = if_bound[pair_counts[place]] * f32(pair_counts[place + 1]) / delta
        if_bound[pair_counts[place]] += gain
        added += gain
    return added


@in_place()
def _share_statuses(
    rows: np.ndarray, topic: Index, next_status: Index, gamma: np.ndarray, chances: np.ndarray
) -> np.float32:
    """Correct for a repeated word, whose two statuses fall in one row of counts. Returns the sum added."""
    seen = rows[NEXT_FREE, topic] + rows[NEXT_BOUND, topic] + gamma[0] + gamma[1]
    same, added = rows[next_status, topic] + gamma[next_status], f32(0)
    for status in range(2):
        outcome = status * rows.shape[1] + topic
        gain = chances[outcome] * ((same + f32(status == next_status)) / (seen + f32(1)) * seen / same - f32(1))
        chances[outcome] += gain
        added += gain
    return added


@in_place()
def sweep_ngrams(
    words: np.ndarray,
    pairs: np.ndarray,
    document_starts: np.ndarray,
    topics: np.ndarray,
    bound: np.ndarray,
    word_rows: np.ndarray,
    pair_counts: np.ndarray,
    document_counts: np.ndarray,
    totals: np.ndarray,
    alpha: np.ndarray,
    beta: np.float32,
    gamma: np.ndarray,
    delta: np.float32,
    seed: np.uint64,
    work: np.ndarray,
) -> None:
    """Draw each word's topic and status together from their exact conditional.

    pairs (N + 1,): where the counts of the word and the one before it are in `pair_counts`, or -1 if the two did not
    stand side by side. word_rows: float32 (V, 4, K). totals: int32 (K,), of the words that are not bound. `beta`,
    `gamma` (2,) and `delta` are the priors on free words, statuses and bound words. work: float32 (5 K + LANES,).
    """
    n_topics, last = len(totals), len(words) - 1
    chances, if_free, if_bound = work[: 2 * n_topics], work[:n_topics], work[n_topics : 2 * n_topics]
    inverses, factors = work[2 * n_topics : 3 * n_topics], work[3 * n_topics : 4 * n_topics]
    priors = work[4 * n_topics : 5 * n_topics]
    all_beta, all_delta = f32(len(word_rows)) * beta, f32(len(word_rows)) * delta
    for d in range(len(document_counts)):
        own = document_counts[d]
        for k in range(n_topics):
            inverses[k] = f32(1) / (f32(totals[k]) + all_beta)
            factors[k] = (own[k] + alpha[k]) * inverses[k]
        for i in range(document_starts[d], document_starts[d + 1]):
            soon = min(i + AHEAD, last)
            if pairs[soon + 1] >= 0:
                for row in range(4):
                    prefetch(word_rows[words[soon], row])
                prefetch(pair_counts[pairs[soon + 1] : pairs[soon + 1] + 1])
            else:
                prefetch(word_rows[words[soon], ALONE])

            rows, pair, status = word_rows[words[i]], pairs[i], np.int64(bound[i])
            topic: Index = np.int64(topics[i])
            next_status = np.int64(bound[i + 1]) if pairs[i + 1] >= 0 else -1
            alone, fraction = rows[ALONE], uniform(seed, i)
            drawn: Index = -1
            if pair < 0 and next_status < 0:  # with no neighbour, it is a word of LDA
                without = (own[topic] - f32(1) + alpha[topic]) / (f32(totals[topic] - 1) + all_beta)
                stay = (alone[topic] - f32(1) + beta) * without
                drawn = redraw(alone, beta, factors, topic, stay, fraction, work[4 * n_topics :])
                if drawn == topic:
                    continue

            before, topic_before = word_rows[words[max(i - 1, 0)]], np.int64(topics[max(i - 1, 0)])
            for change in (-1, 1):  # take the word out of the counts, draw, and put it back
                own[topic] += f32(change)
                if next_status >= 0:
                    rows[next_status, topic] += f32(change)
                if pair >= 0:
                    before[status, topic_before] += f32(change)
                if status:
                    before[FOLLOWERS, topic] += f32(change)
                    count_pair(pair_counts, pair, topic, change)
                else:
                    alone[topic] += f32(change)
                    totals[topic] += change
                    inverses[topic] = f32(1) / (f32(totals[topic]) + all_beta)
                factors[topic] = (own[topic] + alpha[topic]) * inverses[topic]
                if change > 0:
                    break
                if drawn >= 0:
                    topic = drawn
                    continue

                _weigh_topics(own, alpha, rows, next_status, gamma, priors)
                total = f32(0)
                for k in range(n_topics):
                    if_free[k] = priors[k] * (alone[k] + beta) * inverses[k]
                    total += if_free[k]
                if pair >= 0:
                    odds = (before[NEXT_BOUND, topic_before] + gamma[1]) / (before[NEXT_FREE, topic_before] + gamma[0])
                    followers = before[FOLLOWERS]
                    for k in range(n_topics):
                        if_bound[k] = priors[k] * (odds * delta) / (followers[k] + all_delta)
                        total += if_bound[k]
                    total += _add_seen_pairs(pair_counts, pair, delta, if_bound)
                    if next_status >= 0 and words[i] == words[i - 1]:
                        total += _share_statuses(rows, topic_before, next_status, gamma, chances)
                outcome = draw(chances if pair >= 0 else if_free, fraction * total, status * n_topics + topic)
                status = np.int64(outcome >= n_topics)
                topic = outcome - status * n_topics
            topics[i], bound[i] = topic, status
