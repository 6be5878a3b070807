"""New text under fixed topics: the shares of documents and sentences, and their likelihood.

Folding in repeats shares = normalise(alpha + the sum of the words' posteriors over topics) until the shares settle.
"""

import numpy as np

from topicweft.kernels.simd.compiling import in_place

_MOST_PASSES = 200
_SETTLED = 1e-4  # the largest change in a share


@in_place()
def _update_shares(shares: np.ndarray, counts: np.ndarray, alpha: np.ndarray) -> bool:
    """Set the shares from the counts, which are then cleared. Returns whether they have settled."""
    total, change = 0.0, 0.0
    for k in range(len(shares)):
        total += counts[k] + alpha[k]
    for k in range(len(shares)):
        share = (counts[k] + alpha[k]) / total
        change = max(change, abs(share - shares[k]))
        shares[k], counts[k] = share, 0
    return change < _SETTLED


@in_place()
def _clique_posterior(words: np.ndarray, p_w_given_z: np.ndarray, shares: np.ndarray, posterior: np.ndarray) -> float:
    """posterior[k] = the product of shares[k] * p_w_given_z[w, k] over the words, normalised. Returns the sum's log."""
    log_likelihood = 0.0
    for k in range(len(shares)):
        posterior[k] = 1
    for j in range(len(words)):
        row, total = p_w_given_z[words[j]], 0.0
        for k in range(len(shares)):
            posterior[k] *= shares[k] * row[k]
            total += posterior[k]
        for k in range(len(shares)):
            posterior[k] *= 1 / total
        log_likelihood += np.log(total)
    return log_likelihood


@in_place()
def fold_in_cliques(
    words: np.ndarray,
    clique_starts: np.ndarray,
    document_starts: np.ndarray,
    p_w_given_z: np.ndarray,
    alpha: np.ndarray,
    shares: np.ndarray,
    work: np.ndarray,
) -> None:
    """Improve `shares` (D, K) until they settle. `p_w_given_z` is (V, K), and `work` is (2, K) zeros."""
    counts, posterior = work[0], work[1]
    for d in range(len(shares)):
        for _ in range(_MOST_PASSES):
            for clique in range(document_starts[d], document_starts[d + 1]):
                own = words[clique_starts[clique] : clique_starts[clique + 1]]
                _clique_posterior(own, p_w_given_z, shares[d], posterior)
                for k in range(len(alpha)):
                    counts[k] += len(own) * posterior[k]
            if _update_shares(shares[d], counts, alpha):
                break


@in_place()
def clique_log_likelihood(
    words: np.ndarray,
    clique_starts: np.ndarray,
    document_starts: np.ndarray,
    p_w_given_z: np.ndarray,
    shares: np.ndarray,
    posterior: np.ndarray,
) -> float:
    """Of the words, given the shares and that each clique has one topic. `posterior` is (K,) scratch space."""
    log_likelihood = 0.0
    for d in range(len(shares)):
        largest = 0.0
        for k in range(len(posterior)):
            largest = max(largest, shares[d, k])
        for clique in range(document_starts[d], document_starts[d + 1]):
            own = words[clique_starts[clique] : clique_starts[clique + 1]]
            agreement = 0.0
            for k in range(len(posterior)):
                agreement += (shares[d, k] / largest) ** len(own)
            log_likelihood += _clique_posterior(own, p_w_given_z, shares[d], posterior)
            log_likelihood -= np.log(agreement) + len(own) * np.log(largest)
    return log_likelihood


@in_place()
def ngram_posteriors(
    if_free: np.ndarray, if_bound: np.ndarray, binds: np.ndarray, shares: np.ndarray, posteriors: np.ndarray
) -> float:
    """Forward-backward over one document's n words. Fills `posteriors` (n, K), and returns the log likelihood.

    if_free, if_bound (n, K): the word's probability in each topic under either status. binds (n, K): the chance that
    the next word is bound to it. A word's topic bears on the rest only through that status, so a step takes O(K).
    """
    log_likelihood, p_bound = 0.0, 0.0
    for i in range(len(posteriors)):
        total, binding = 0.0, 0.0
        for k in range(len(shares)):
            posteriors[i, k] = shares[k] * ((1 - p_bound) * if_free[i, k] + p_bound * if_bound[i, k])
            total += posteriors[i, k]
            binding += posteriors[i, k] * binds[i, k]
        p_bound = binding / total
        log_likelihood += np.log(total)
    rest_if_free, rest_if_bound = 1.0, 1.0
    for i in range(len(posteriors) - 1, -1, -1):
        total, free, bound = 0.0, 0.0, 0.0
        for k in range(len(shares)):
            rest = (1 - binds[i, k]) * rest_if_free + binds[i, k] * rest_if_bound
            posteriors[i, k] *= rest
            total += posteriors[i, k]
            free += shares[k] * if_free[i, k] * rest
            bound += shares[k] * if_bound[i, k] * rest
        for k in range(len(shares)):
            posteriors[i, k] *= 1 / total
        rest_if_free, rest_if_bound = free / (free + bound), bound / (free + bound)
    return log_likelihood


@in_place()
def fold_in_ngrams(
    if_free: np.ndarray,
    if_bound: np.ndarray,
    binds: np.ndarray,
    alpha: np.ndarray,
    shares: np.ndarray,
    posteriors: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Improve one document's `shares` (K,) until they settle. `counts` is (K,) zeros."""
    for _ in range(_MOST_PASSES):
        ngram_posteriors(if_free, if_bound, binds, shares, posteriors)
        for i in range(len(posteriors)):
            for k in range(len(alpha)):
                counts[k] += posteriors[i, k]
        if _update_shares(shares, counts, alpha):
            break


@in_place()
def add_responsibilities(
    terms: np.ndarray, starts: np.ndarray, p_w_given_z: np.ndarray, shares: np.ndarray, totals: np.ndarray
) -> None:
    """Add each term's posterior over topics to its sentence's row of `totals` (S, K).

    Sentence s is terms[starts[s]:starts[s + 1]], and `shares` (S, K) is its prior. `p_w_given_z` is (terms, K).
    """
    n_topics = shares.shape[1]
    for sentence in range(len(starts) - 1):
        for position in range(starts[sentence], starts[sentence + 1]):
            term, evidence = terms[position], 0.0
            for topic in range(n_topics):
                evidence += shares[sentence, topic] * p_w_given_z[term, topic]
            if evidence > 0:
                for topic in range(n_topics):
                    totals[sentence, topic] += shares[sentence, topic] * p_w_given_z[term, topic] / evidence
