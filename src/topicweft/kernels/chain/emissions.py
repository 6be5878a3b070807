"""From terms to the log emissions of sentences, and from posteriors back to the probabilities of terms.

`words` is (N,) and `sentence_starts` (S + 1,). A `table` is (V, H), so that a term's row lies together. Counts and
probabilities in the M-step have a row for each topic. Equations are the strTM paper's.
"""

import numpy as np

from topicweft.kernels.simd.compiling import EXACT, FUSED, in_place
from topicweft.kernels.simd.lanes import LANES, larger, load, load_rest, spread, store
from topicweft.kernels.simd.vectors import aligned_rows, exp64, log64, prefetch_from, store_some, u64

_AHEAD = 16  # how many tokens ahead a row is prefetched
_FACTORS_A_LOG = 24  # factors stay below 1e12, so this many cannot overflow
_TILE = 128  # words whose rows stay in the nearest cache while their columns are read or written
_SHIFT = 10  # from here up, Stirling's series are good to 14 digits


def sum_rows(words: np.ndarray, sentence_starts: np.ndarray, table: np.ndarray) -> np.ndarray:
    """(S, H): the sum of each sentence's rows of `table`."""
    sums = np.empty((len(sentence_starts) - 1, table.shape[1]))
    _set_sums(words, sentence_starts, np.ascontiguousarray(table, dtype=float), sums)
    return sums


@in_place()
def _set_sums(words: np.ndarray, sentence_starts: np.ndarray, table: np.ndarray, sums: np.ndarray) -> None:
    """Up to three blocks of columns share a loop, since the end of each short loop is a mispredicted branch."""
    last = u64(len(words) - 1)
    for h in range(0, table.shape[1], 3 * LANES):
        is_wide = table.shape[1] - h > LANES
        for s in range(len(sums)):
            left = middle = right = spread(0.0)
            for token in range(u64(sentence_starts[s]), u64(sentence_starts[s + 1])):
                row, soon = table[u64(words[token])], table[u64(words[min(token + u64(_AHEAD), last)])]
                prefetch_from(soon, h)
                left = left + load_rest(row, h)
                if is_wide:
                    prefetch_from(soon, h + LANES)
                    prefetch_from(soon, h + 2 * LANES)
                    middle, right = middle + load_rest(row, h + LANES), right + load_rest(row, h + 2 * LANES)
            store_some(sums[s], h, left)
            if is_wide:
                store_some(sums[s], h + LANES, middle)
                store_some(sums[s], h + 2 * LANES, right)


def shares_elsewhere(
    words: np.ndarray, sentence_starts: np.ndarray, document_starts: np.ndarray, background: np.ndarray
) -> np.ndarray:
    """(N,): each token's frequency in the other sentences of its document; in `background` if they hold nothing."""
    shares = np.empty(len(words))
    _set_shares(words, sentence_starts, document_starts, background, np.zeros(len(background), np.int64), shares)
    return shares


@in_place(EXACT)
def _set_shares(
    words: np.ndarray,
    sentence_starts: np.ndarray,
    document_starts: np.ndarray,
    background: np.ndarray,
    counts: np.ndarray,
    shares: np.ndarray,
) -> None:
    for d in range(len(document_starts) - 1):
        first, stop = sentence_starts[document_starts[d]], sentence_starts[document_starts[d + 1]]
        for token in range(first, stop):
            counts[words[token]] += 1
        for s in range(document_starts[d], document_starts[d + 1]):
            begin, end = sentence_starts[s], sentence_starts[s + 1]
            n_others = stop - first - (end - begin)
            for token in range(begin, end):
                counts[words[token]] -= 1
            for token in range(begin, end):
                shares[token] = counts[words[token]] / n_others if n_others else background[words[token]]
            for token in range(begin, end):
                counts[words[token]] += 1
        for token in range(first, stop):
            counts[words[token]] = 0


def mixed_emissions(
    words: np.ndarray, sentence_starts: np.ndarray, odds: np.ndarray, table: np.ndarray, own: np.ndarray
) -> np.ndarray:
    """(S, H): the sum of log(1 + odds * table[word]) over each sentence's tokens, which each have their own odds.

    A token's share in a state is r / (1 + r), with r = odds * table[word]. The (S, H) `own` times that share is first
    taken out of the table, so that a sentence can be judged without what it added itself.
    """
    logs = np.zeros((len(sentence_starts) - 1, table.shape[1]))
    _add_mixed_logs(words, sentence_starts, odds, table, own, logs, np.empty(LANES))
    return logs


@in_place()
def _add_mixed_logs(
    words: np.ndarray,
    sentence_starts: np.ndarray,
    odds: np.ndarray,
    table: np.ndarray,
    own: np.ndarray,
    logs: np.ndarray,
    products: np.ndarray,
) -> None:
    one, last = spread(1.0), u64(len(words) - 1)
    for s in range(len(logs)):
        for h in range(0, table.shape[1], LANES):
            counted = load_rest(own[s], h)
            for first in range(sentence_starts[s], sentence_starts[s + 1], _FACTORS_A_LOG):
                product = one
                for token in range(u64(first), u64(min(first + _FACTORS_A_LOG, sentence_starts[s + 1]))):
                    prefetch_from(table[u64(words[min(token + u64(_AHEAD), last)])], h)
                    odd = spread(odds[token])
                    ratio = odd * load_rest(table[u64(words[token])], h)
                    product = product * (one + ratio * larger(one - odd * counted / (one + ratio), spread(0.0)))
                store(products, 0, product)
                for k in range(len(products)):  # a constant length would be unrolled, and not vectorised
                    products[k] = log64(products[k])
                store_some(logs[s], h, load_rest(logs[s], h) + load(products, 0))


def mixed_counts(
    words: np.ndarray, sentence_starts: np.ndarray, odds: np.ndarray, table: np.ndarray, posteriors: np.ndarray
) -> np.ndarray:
    """(V, H): how often each state itself gave each term, under the mixture of `mixed_emissions`."""
    counts = aligned_rows(*table.shape)
    _add_mixed_counts(words, sentence_starts, odds, table, posteriors, counts)
    return np.ascontiguousarray(counts[:, : table.shape[1]])


@in_place()
def _add_mixed_counts(
    words: np.ndarray,
    sentence_starts: np.ndarray,
    odds: np.ndarray,
    table: np.ndarray,
    posteriors: np.ndarray,
    counts: np.ndarray,
) -> None:
    one, last = spread(1.0), u64(len(words) - 1)
    for s in range(len(posteriors)):
        for h in range(0, table.shape[1], LANES):
            posterior = load_rest(posteriors[s], h)
            for token in range(u64(sentence_starts[s]), u64(sentence_starts[s + 1])):
                word, soon = u64(words[token]), u64(words[min(token + u64(_AHEAD), last)])
                prefetch_from(table[soon], h)
                prefetch_from(counts[soon], h)
                ratio = spread(odds[token]) * load_rest(table[word], h)
                store(counts[word], h, load(counts[word], h) + posterior * ratio / (one + ratio))


@in_place(FUSED)  # regrouped, a mixture would lose its smaller part
def share_out(in_sentences: np.ndarray, words: np.ndarray, pi: float, first: int, counts: np.ndarray) -> None:
    """Eq. 4 for the words from `first`: divide their (n, K) counts between their topics and the background.

    Topic k's share of word w is pi * words[k, w] / (pi * words[k, w] + (1 - pi) * words[K, w]). `words` and `counts`
    are (K + 1, V), with the background last.
    """
    n_topics = in_sentences.shape[1]
    for skipped in range(0, len(in_sentences), _TILE):
        rows, begin = in_sentences[skipped : skipped + _TILE], first + skipped
        background, rest = words[n_topics, begin:], counts[n_topics, begin:]
        for w in range(len(rows)):
            rest[w] = 0
        for k in range(n_topics):
            topic, own = words[k, begin:], counts[k, begin:]
            for w in range(len(rows)):
                own[w] = rows[w, k]
            for w in range(len(rows)):
                scale = own[w] / (pi * topic[w] + (1 - pi) * background[w])
                own[w] = scale * pi * topic[w]
                rest[w] += scale * (1 - pi) * background[w]


@in_place(FUSED)
def set_log_mixture(target: np.ndarray, words: np.ndarray, pi: float, first: int, work: np.ndarray) -> None:
    """Eq. 2's log(pi * topic + (1 - pi) * background), (n, K) for the words from `first`. `work` is (n,) scratch."""
    n_topics = len(words) - 1
    for skipped in range(0, len(target), _TILE):
        rows, begin = target[skipped : skipped + _TILE], first + skipped
        background = words[n_topics, begin:]
        for k in range(n_topics):
            topic = words[k, begin:]
            for w in range(len(rows)):
                work[w] = log64(pi * topic[w] + (1 - pi) * background[w])
            for w in range(len(rows)):
                rows[w, k] = work[w]


@in_place()
def smooth(counts: np.ndarray, prior: np.ndarray, least: float, probabilities: np.ndarray) -> float:
    """probabilities = counts + prior, normalised by row. Returns sum(prior * log probabilities), for the objective."""
    term = 0.0
    for k in range(len(counts)):
        row, extra, target, total = counts[k], prior[k], probabilities[k], 0.0
        for w in range(len(row)):
            total += row[w] + extra[w]
        for w in range(len(row)):
            target[w] = max((row[w] + extra[w]) * (1 / total), least)
            term += extra[w] * log64(target[w])
    return term


@in_place()
def _digamma_and_log_gamma(x: float) -> tuple[float, float]:
    """By Stirling's series at a larger argument, with no branch, so that a loop of them vectorises."""
    product, slope = 1.0, 0.0
    for i in range(_SHIFT):
        product, slope = product * (x + i), slope * (x + i) + product
    r, log = 1 / (x + _SHIFT), log64(x + _SHIFT)
    z = r * r
    first = z * (1 / 12 - z * (1 / 120 - z * (1 / 252 - z * (1 / 240 - z * (1 / 132 - z * (691 / 32760))))))
    second = r * (1 / 12 - z * (1 / 360 - z * (1 / 1260 - z * (1 / 1680 - z * (1 / 1188 - z * (691 / 360360))))))
    stirling = (x + _SHIFT - 0.5) * log - (x + _SHIFT) + 0.9189385332046727 + second
    return log - r / 2 - first - slope / product, stirling - log64(product)


@in_place()
def expect_logs(counts: np.ndarray, prior: np.ndarray, least: float, weights: np.ndarray) -> float:
    """Eq. 7 and 8: weights = exp(digamma(a) - digamma(a's row sum)), where a = counts + prior.

    Returns -KL(Dirichlet(a) || Dirichlet(prior)) over all rows, without the prior's own normaliser.
    """
    term = 0.0
    for k in range(len(counts)):
        row, extra, target, total = counts[k], prior[k], weights[k], 0.0
        for w in range(len(row)):
            total += row[w] + extra[w]
        digamma_of_total, log_gamma_of_total = _digamma_and_log_gamma(total)
        term -= log_gamma_of_total
        for w in range(len(row)):
            digamma, log_gamma = _digamma_and_log_gamma(row[w] + extra[w])
            term += log_gamma - row[w] * (digamma - digamma_of_total)
            target[w] = max(exp64(max(digamma - digamma_of_total, -690.0)), least)
    return term
