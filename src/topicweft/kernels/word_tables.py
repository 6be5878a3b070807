"""The M-step of strTM: from expected counts to the probabilities of V words under K topics and the background."""

import numpy as np

from topicweft.kernels.compiling import kernel
from topicweft.kernels.vectors import IN_PLACE, exp64, log64

_AS_WRITTEN = {**IN_PLACE, "fastmath": {"contract"}}  # regrouped, a mixture would lose its smaller part
_TILE = 128  # words whose rows stay in the nearest cache while their columns are read or written
_SHIFT = 10  # from here up, the series below are good to 14 digits


@kernel(**_AS_WRITTEN)
def share_out(in_sentences: np.ndarray, words: np.ndarray, pi: float, first: int, counts: np.ndarray) -> None:
    """Eq. 4 for the words from `first`: divide their (n, K) counts between their topics and the background.

    `words` and `counts` are (K + 1, V), with the background last.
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


@kernel(**_AS_WRITTEN)
def set_log_mixture(target: np.ndarray, words: np.ndarray, pi: float, first: int, work: np.ndarray) -> None:
    """The (n, K) logs of the bracket in Eq. 2, for the words from `first`. `work` is (n,) scratch space."""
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


@kernel(**IN_PLACE)
def smooth(counts: np.ndarray, prior: np.ndarray, least: float, probabilities: np.ndarray) -> float:
    """EM's estimate of each row with the prior as extra counts. Returns what those add to its objective."""
    term = 0.0
    for k in range(len(counts)):
        row, extra, target, total = counts[k], prior[k], probabilities[k], 0.0
        for w in range(len(row)):
            total += row[w] + extra[w]
        for w in range(len(row)):
            target[w] = max((row[w] + extra[w]) * (1 / total), least)
            term += extra[w] * log64(target[w])
    return term


@kernel(**IN_PLACE)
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


@kernel(**IN_PLACE)
def expect_logs(counts: np.ndarray, prior: np.ndarray, least: float, weights: np.ndarray) -> float:
    """Eq. 7 and 8 for each row. Returns the posterior's part of minus its divergence from the prior."""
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
