"""The latent permutation model of Chen et al. (2009): its sampler, and the probability of a document.

Topics are numbered here in their canonical order. A document's state is an `order` of all K topics and a `bag` that
counts the sentences of each: the first bag[order[0]] sentences have topic order[0], and so on. `prefix[i, k]` is the
log probability of the document's first i sentences under topic k. An order has the Mallows prior
exp(-sum_k rho[k] * inversions[k]), where inversions[k] counts the later topics that stand before k.
"""

import numpy as np

from topicweft.kernels.simd.compiling import EXACT, in_place, kernel

_TINY = 1e-200  # a running product is moved into its logarithm before it can underflow
_SMALLEST_EMISSION, _NEGLIGIBLE = 1e-100, 1e-150  # keep products away from the subnormal numbers, which are very slow


@in_place(EXACT)
def _log_likelihood(order: np.ndarray, bag: np.ndarray, prefix: np.ndarray) -> float:
    total, first = 0.0, 0
    for place in range(len(order)):
        k = order[place]
        total += prefix[first + bag[k], k] - prefix[first, k]
        first += bag[k]
    return total


@in_place(EXACT)
def _choose(weights: np.ndarray, n: int) -> int:
    """Draw from the first n log weights, which are overwritten."""
    best, total = -np.inf, 0.0
    for i in range(n):
        best = max(best, weights[i])
    for i in range(n):
        if weights[i] > best - 30:
            total += np.exp(weights[i] - best)
        weights[i] = total
    threshold, chosen = np.random.random() * total, 0
    while weights[chosen] <= threshold and chosen < n - 1:
        chosen += 1
    return chosen


@in_place(EXACT)
def _log_mallows(order: np.ndarray, rho: np.ndarray) -> float:
    total = 0.0
    for place in range(len(order)):
        inversions = 0
        for before in range(place):
            inversions += order[before] > order[place]
        total -= rho[order[place]] * inversions
    return total


@in_place(EXACT)
def _move(
    order: np.ndarray,
    bag: np.ndarray,
    prefix: np.ndarray,
    log_shares: np.ndarray,
    rho: np.ndarray,
    temper: float,
    weights: np.ndarray,
    places: np.ndarray,
) -> None:
    """One sweep of updates in random order, which makes it reversible. `temper` is the power of the likelihood."""
    n_sentences, n_topics = len(prefix) - 1, len(order)
    for _ in range(n_sentences + 2 * n_topics):
        variable = int(np.random.random() * (n_sentences + 2 * n_topics))
        if variable < n_sentences:  # draw one topic of the bag again
            k = 0
            while variable >= bag[k]:
                variable -= bag[k]
                k += 1
            bag[k] -= 1
            end, delay = n_sentences - 1, 0.0  # what the later stretches gain by starting one sentence later
            for place in range(n_topics - 1, -1, -1):
                k = order[place]
                delay += prefix[end + 1, k] - prefix[end, k]
                weights[k] = log_shares[k] + temper * delay
                end -= bag[k]
                delay -= prefix[end + 1, k] - prefix[end, k]
            bag[_choose(weights, n_topics)] += 1
        elif variable < n_sentences + n_topics:  # draw topic j's count of inversions again
            j, n_places, last = variable - n_sentences, 0, 0
            for place in range(n_topics):
                if order[place] >= j:
                    places[n_places] = place
                    last = n_places if order[place] == j else last
                    n_places += 1
            _shift(order, places, last, 0)
            for inversions in range(n_places):
                _shift(order, places, max(inversions - 1, 0), inversions)
                weights[inversions] = temper * _log_likelihood(order, bag, prefix) - rho[j] * inversions
            _shift(order, places, n_places - 1, _choose(weights, n_places))
        else:  # let two topics trade their stretches, which the other updates reach only through unlikely states
            first, second = variable - n_sentences - n_topics, int(np.random.random() * n_topics)
            a, b = order[first], order[second]
            if bag[a] + bag[b] == 0:
                continue
            gain = 0.0 if bag[a] == bag[b] else (bag[a] - bag[b]) * (log_shares[b] - log_shares[a])
            gain -= temper * _log_likelihood(order, bag, prefix) + _log_mallows(order, rho)
            order[first], order[second], bag[a], bag[b] = b, a, bag[b], bag[a]
            gain += temper * _log_likelihood(order, bag, prefix) + _log_mallows(order, rho)
            if not (gain >= 0 or np.random.random() < np.exp(gain)):
                order[first], order[second], bag[a], bag[b] = a, b, bag[b], bag[a]


@in_place(EXACT)
def _shift(order: np.ndarray, places: np.ndarray, source: int, target: int) -> None:
    """Carry the topic at places[source] to places[target], past those between."""
    step = 1 if target > source else -1
    for i in range(source, target, step):
        order[places[i]], order[places[i + step]] = order[places[i + step]], order[places[i]]


@in_place(EXACT)
def _count(
    order: np.ndarray,
    bag: np.ndarray,
    words: np.ndarray,
    starts: np.ndarray,
    counts: np.ndarray,
    totals: np.ndarray,
    change: float,
) -> float:
    """Add (1) or remove (-1) a document's words. Return their probability given all the other words, as a log."""
    log_probability, product, first = 0.0, 1.0, 0
    for k in order:
        for token in range(starts[first], starts[first + bag[k]]):
            w = words[token]
            product *= (counts[w, k] + min(change, 0.0)) / (totals[k] + min(change, 0.0))
            counts[w, k] += change
            totals[k] += change
            if product < _TINY:
                log_probability, product = log_probability + np.log(product), 1.0
        first += bag[k]
    return log_probability + np.log(product)


@kernel()
def collapsed_sweep(
    words: np.ndarray,
    sentence_starts: np.ndarray,
    document_starts: np.ndarray,
    orders: np.ndarray,
    bags: np.ndarray,
    counts: np.ndarray,
    totals: np.ndarray,
    log_shares: np.ndarray,
    rho: np.ndarray,
    seed: int,
) -> float:
    """Update the (D, K) states in place, and with them the (V, K) counts and (K,) totals, which include the prior.

    The topics' words are integrated out. The updates treat a document's words as independent given the other
    documents, which is far cheaper, and a Metropolis-Hastings step then corrects for that exactly. `log_shares` is
    (D, K). Returns the sum of each document's log probability given the rest.
    """
    np.random.seed(seed)
    n_topics = len(totals)
    product, scales, objective = np.empty(n_topics), np.empty(n_topics), 0.0
    weights, places = np.empty(n_topics), np.empty(n_topics, dtype=np.int64)
    for d in range(len(orders)):
        starts = sentence_starts[document_starts[d] : document_starts[d + 1] + 1]
        before = _count(orders[d], bags[d], words, starts, counts, totals, -1.0)
        prefix = np.zeros((len(starts), n_topics))
        for k in range(n_topics):
            scales[k] = 1 / totals[k]
        for s in range(len(starts) - 1):
            for k in range(n_topics):
                prefix[s + 1, k] = prefix[s, k]
            for first in range(starts[s], starts[s + 1], 16):  # so few factors cannot underflow
                product[:] = 1.0
                for token in range(first, min(first + 16, starts[s + 1])):
                    for k in range(n_topics):
                        product[k] *= counts[words[token], k] * scales[k]
                for k in range(n_topics):
                    prefix[s + 1, k] += np.log(product[k])
        order, bag = orders[d].copy(), bags[d].copy()
        _move(order, bag, prefix, log_shares[d], rho, 1.0, weights, places)
        after = _count(order, bag, words, starts, counts, totals, 1.0)
        gain = (after - _log_likelihood(order, bag, prefix)) - (before - _log_likelihood(orders[d], bags[d], prefix))
        if np.random.random() < np.exp(gain):
            for k in range(n_topics):
                orders[d, k], bags[d, k] = order[k], bag[k]
            objective += after
        else:
            _count(order, bag, words, starts, counts, totals, -1.0)
            objective += _count(orders[d], bags[d], words, starts, counts, totals, 1.0)
    return objective


@kernel()
def sample_topics(
    log_emissions: np.ndarray,
    document_starts: np.ndarray,
    log_shares: np.ndarray,
    rho: np.ndarray,
    sweeps: int,
    seed: int,
) -> np.ndarray:
    """(S, K) how often each sentence had each topic in `sweeps` sweeps, given (S, K) log emissions.

    As many sweeps go before, in which the words' weight rises from nothing. Every document starts from the same seed,
    so its answer does not depend on the others.
    """
    n_topics = len(rho)
    frequencies = np.zeros(log_emissions.shape)
    weights, places = np.empty(n_topics), np.empty(n_topics, dtype=np.int64)
    for d in range(len(log_shares)):
        np.random.seed(seed)
        first, n_sentences = document_starts[d], document_starts[d + 1] - document_starts[d]
        prefix = np.zeros((n_sentences + 1, n_topics))
        order, bag = np.arange(n_topics), np.zeros(n_topics, dtype=np.int64)
        for s in range(n_sentences):
            for k in range(n_topics):
                prefix[s + 1, k] = prefix[s, k] + log_emissions[first + s, k]
                weights[k] = log_shares[d, k]
            bag[_choose(weights, n_topics)] += 1
        for sweep in range(2 * sweeps):
            _move(order, bag, prefix, log_shares[d], rho, min(1.0, (sweep + 1) / sweeps), weights, places)
            if sweep >= sweeps:
                s = first
                for topic in order:
                    for _ in range(bag[topic]):
                        frequencies[s, topic] += 1 / sweeps
                        s += 1
    return frequencies


def permutation_order_scores(
    emissions: np.ndarray, shares: np.ndarray, permutations: np.ndarray, weights: np.ndarray, orders: np.ndarray
) -> np.ndarray:
    """(M,) log probabilities of a document in each of (M, n) orders, given its (n, K) emission probabilities.

    The sum is exact over bags of topics, and runs over the (P, K) `permutations` with their (P,) `weights`. A bag's
    multinomial probability holds 1 / length! for each stretch, so the forward pass keeps `mass[place, first, p]`: the
    current stretch has the topic at that place of permutation p, and began at sentence `first`.
    """
    factors = np.take(shares * np.maximum(emissions, _SMALLEST_EMISSION), permutations.T, axis=1)  # (n, K, P)
    n_sentences, n_topics, n_permutations = factors.shape
    mass, by_place = np.empty((n_topics, n_sentences, n_permutations)), np.empty((n_topics, n_permutations))
    scores = np.zeros(len(orders))
    _add_order_scores(factors, weights, orders, scores, mass, by_place, np.empty(n_permutations))
    return scores


@in_place()
def _add_order_scores(
    factors: np.ndarray,
    weights: np.ndarray,
    orders: np.ndarray,
    scores: np.ndarray,
    mass: np.ndarray,
    by_place: np.ndarray,
    earlier: np.ndarray,
) -> None:
    n_sentences, n_topics, n_permutations = factors.shape
    for m in range(len(orders)):
        by_place[:] = 0.0
        total = 1.0
        for i in range(n_sentences):
            s, scale, total = orders[m, i], 1 / total, 0.0
            for p in range(n_permutations):
                earlier[p] = 0.0 if i else weights[p]
            for place in range(n_topics):
                for p in range(n_permutations):
                    mass[place, i, p] = earlier[p]
                    earlier[p] += by_place[place, p]
                    by_place[place, p] = 0.0
                for first in range(i + 1):
                    growth = scale * (i + 1) / (i + 1 - first)
                    for p in range(n_permutations):
                        kept = mass[place, first, p] * growth
                        kept = kept * factors[s, place, p] if kept > _NEGLIGIBLE else 0.0
                        mass[place, first, p] = kept
                        by_place[place, p] += kept
                for p in range(n_permutations):
                    total += by_place[place, p]
            scores[m] += np.log(total)
