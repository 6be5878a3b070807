"""A Gibbs sampler of documents' logits, for documents of many words.

Given each word's topic, and a `rate` drawn from Gamma(words, sum(exp(logits))), the softmax falls apart: topic k's
count is Poisson with mean rate * exp(logit k). Each logit can then be drawn alone, for many documents side by side.
So tables are (K, D) here. All are float32, and `offsets` are the logits less their prior `mean`.
"""

import numpy as np

from topicweft.kernels.gibbs.lda import AHEAD, redraw, uniform
from topicweft.kernels.simd.compiling import in_place
from topicweft.kernels.simd.vectors import add_scaled, exp32, f32, fill, prefetch

SIDE_BY_SIDE = 128  # documents, whose logits stay in the cache
_WIDTH = f32(0.6)  # the scale of a logistic distribution that is close to the standard normal


@in_place()
def draw_topics(
    weights: np.ndarray,
    starts: np.ndarray,
    words: np.ndarray,
    p_word_given_topic: np.ndarray,
    seed: np.uint64,
    counts: np.ndarray,
    own: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Draw each word's topic in proportion to weights[k, d] * p_word_given_topic[word, k], and add it to `counts`.

    `own` (K,) and `sums` (K + LANES,) are scratch space.
    """
    for d in range(len(starts) - 1):
        likely = 0
        for k in range(len(own)):
            own[k] = weights[k, d]
            likely = k if own[k] > own[likely] else likely
        for i in range(starts[d], starts[d + 1]):
            prefetch(p_word_given_topic[words[min(i + AHEAD, len(words) - 1)]])
            row = p_word_given_topic[words[i]]
            counts[redraw(row, f32(0), own, likely, row[likely] * own[likely], uniform(seed, i), sums), d] += 1


@in_place()
def _logistic_density(x: np.float32) -> np.float32:
    tail = exp32(-abs(x))
    return tail / ((f32(1) + tail) * (f32(1) + tail))


@in_place()
def _draw_one_topic(
    offsets: np.ndarray,
    centres: np.ndarray,
    stiffness: np.float32,
    mean: np.float32,
    counts: np.ndarray,
    guesses: np.ndarray,
    log_rates: np.ndarray,
    logistics: np.ndarray,
    uniforms: np.ndarray,
) -> None:
    """A Metropolis step for log p(x) = count * x - exp(log_rate + mean + x) - stiffness * (x - centre)^2 / 2.

    The proposal is logistic around the mode, which three steps of Newton's method find.
    """
    for d in range(len(offsets)):
        centre, count, level, old = centres[d], counts[d], log_rates[d] + mean, offsets[d]
        mode = (stiffness * centre + (count + f32(0.5)) * (guesses[d] - level) - f32(0.5)) / (
            stiffness + count + f32(0.5)
        )
        expected = exp32(level + mode)
        mode += (count - expected - stiffness * (mode - centre)) / (expected + stiffness)
        expected = exp32(level + mode)
        variance = f32(1) / (expected + stiffness)
        mode += (count - expected - stiffness * (mode - centre)) * variance
        scale = _WIDTH * np.sqrt(variance)
        middle = mode - f32(0.5) * expected * variance * variance  # the skew puts the mean below the mode
        new = middle + scale * logistics[d]
        gain = (new - old) * (count - stiffness * (f32(0.5) * (new + old) - centre))
        gain += exp32(level + old) - exp32(level + new)
        odds = exp32(gain) * _logistic_density((old - middle) / scale)
        offsets[d] = new if uniforms[d] * _logistic_density(logistics[d]) < odds else old


@in_place()
def draw_logits(
    offsets: np.ndarray,
    mean: np.ndarray,
    precision: np.ndarray,
    counts: np.ndarray,
    guesses: np.ndarray,
    log_rates: np.ndarray,
    logistics: np.ndarray,
    uniforms: np.ndarray,
    work: np.ndarray,
) -> None:
    """Draw each of the `offsets` in turn given the others.

    `guesses` is log(counts + 1/2), `logistics` and `uniforms` are noise, and `work` (SIDE_BY_SIDE,) is scratch space.
    """
    n_topics, n_documents = offsets.shape
    for a in range(0, n_documents, SIDE_BY_SIDE):
        b = min(a + SIDE_BY_SIDE, n_documents)
        centres = work[: b - a]
        for k in range(n_topics):
            fill(centres, f32(0))
            for other in range(n_topics):
                if other != k:
                    add_scaled(centres, -precision[k, other] / precision[k, k], offsets[other][a:b])
            _draw_one_topic(
                offsets[k][a:b],
                centres,
                precision[k, k],
                mean[k],
                counts[k][a:b],
                guesses[k][a:b],
                log_rates[a:b],
                logistics[k][a:b],
                uniforms[k][a:b],
            )
