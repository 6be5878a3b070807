"""The E-steps of pLSA and HTMM.

In HTMM's chain a sentence keeps the last topic, or with probability `switch` draws one from its document's mix. That
takes O(K) a sentence, where a general chain takes O(K^2). Its `emissions` are (S, K) probabilities, which may be scaled
by sentence; log likelihoods leave those scales out.
"""

import numpy as np

from topicweft.kernels.simd.compiling import in_place, kernel
from topicweft.kernels.simd.vectors import u64


@in_place()
def share_out_words(
    starts: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
    p_w_given_z: np.ndarray,
    p_z_given_d: np.ndarray,
    document_counts: np.ndarray,
    word_counts: np.ndarray,
) -> float:
    """pLSA: add n(d, w) p(w | z) p(z | d) / p(w | d) to the (D, K) and (V, K) counts, and return the log likelihood.

    `starts`, `words` and `counts` are a (D, V) CSR matrix, and `p_w_given_z` is (V, K). With an empty `word_counts`,
    only the documents' counts are gathered and the likelihood is 0, which is all that folding in needs.
    """
    log_likelihood = 0.0
    for d in range(len(starts) - 1):
        mix, own = p_z_given_d[d], document_counts[d]
        for entry in range(u64(starts[d]), u64(starts[d + 1])):
            row, p_w = p_w_given_z[u64(words[entry])], 0.0
            for k in range(len(mix)):
                p_w += row[k] * mix[k]
            scale = counts[entry] / p_w
            if len(word_counts):
                log_likelihood += counts[entry] * np.log(p_w)
                of_word = word_counts[u64(words[entry])]
                for k in range(len(mix)):
                    share = scale * row[k] * mix[k]
                    own[k] += share
                    of_word[k] += share
            else:
                for k in range(len(mix)):
                    own[k] += scale * row[k] * mix[k]
    return log_likelihood


@kernel(inline="source")
def _advance(belief: np.ndarray, emission: np.ndarray, mix: np.ndarray, switch: float) -> float:
    """belief = (switch * mix + (1 - switch) * belief) * emission, normalised. Returns the sentence's probability."""
    total = 0.0
    for k in range(len(mix)):
        belief[k] = (switch * mix[k] + (1 - switch) * belief[k]) * emission[k]
        total += belief[k]
    for k in range(len(mix)):
        belief[k] /= total
    return total


@kernel()
def switching_posteriors(
    emissions: np.ndarray, document_starts: np.ndarray, mixes: np.ndarray, switch: float
) -> tuple[np.ndarray, np.ndarray, float]:
    """(S, K) posteriors, (D, K) expected draws from each mix (the first sentence's included), and log likelihood."""
    n_sentences, n_topics = emissions.shape
    posteriors, draws = np.empty((n_sentences, n_topics)), np.zeros(mixes.shape)
    totals, belief, backward = np.empty(n_sentences), np.zeros(n_topics), np.empty(n_topics)
    log_likelihood = 0.0
    for d in range(len(mixes)):
        first, stop = document_starts[d], document_starts[d + 1]
        for s in range(first, stop):
            totals[s] = _advance(belief, emissions[s], mixes[d], 1.0 if s == first else switch)
            log_likelihood += np.log(totals[s])
            for k in range(n_topics):
                posteriors[s, k] = belief[k]
        backward[:] = 1.0
        for s in range(stop - 1, first - 1, -1):
            drawn = 0.0
            for k in range(n_topics):
                posteriors[s, k] *= backward[k]
                # A topic that the document may not use would otherwise grow without bound.
                backward[k] *= emissions[s, k] / totals[s] if mixes[d, k] > 0 else 0.0
                draw = (1.0 if s == first else switch) * mixes[d, k] * backward[k]
                draws[d, k] += draw
                drawn += draw
            for k in range(n_topics):
                backward[k] = drawn + (1 - switch) * backward[k]
    return posteriors, draws, log_likelihood


@kernel()
def switching_order_scores(emissions: np.ndarray, mix: np.ndarray, switch: float, orders: np.ndarray) -> np.ndarray:
    """(M,) log likelihoods of one document's sentences in each of (M, n) orders."""
    scores, belief = np.zeros(len(orders)), np.zeros(len(mix))
    for m in range(len(orders)):
        for i in range(orders.shape[1]):
            scores[m] += np.log(_advance(belief, emissions[orders[m, i]], mix, switch if i else 1.0))
    return scores


@kernel()
def switching_forecast(emissions: np.ndarray, document_starts: np.ndarray, priors: np.ndarray, switch: float) -> float:
    """Log likelihood when each sentence's mix is the (D, K) pseudo-counts plus the draws expected before it."""
    n_topics = emissions.shape[1]
    belief, mix = np.zeros(n_topics), np.empty(n_topics)
    log_likelihood = 0.0
    for d in range(len(priors)):
        counts = priors[d].copy()
        for s in range(document_starts[d], document_starts[d + 1]):
            chance, all_counts = 1.0 if s == document_starts[d] else switch, counts.sum()
            for k in range(n_topics):
                mix[k] = counts[k] / all_counts
            total = _advance(belief, emissions[s], mix, chance)
            log_likelihood += np.log(total)
            for k in range(n_topics):
                counts[k] += chance * mix[k] * emissions[s, k] / total
    return log_likelihood
