"""Stage two's samplers: of each document's logits, and of the loadings that explain their correlations.

The logits move by elliptical slice sampling (Murray et al. 2010). The loadings have a spike-and-slab prior, and are
drawn by Gibbs sampling.
"""

import math

import numpy as np

from topicweft.kernels.simd.compiling import in_place
from topicweft.kernels.simd.vectors import add_scaled, dot, exp32, f32, fill

MOST_SHARED = 0.95  # of a topic's variance; the rest is its own, which keeps the matrix invertible
_MOST_SHRINKS = 50  # by then the bracket is narrower than rounding


@in_place()
def _log_likelihood(
    offset: np.ndarray,
    direction: np.ndarray,
    angle: float,
    mean: np.ndarray,
    terms: np.ndarray,
    p_term_given_topic: np.ndarray,
    shares: np.ndarray,
) -> float:
    """sum(log(p_term_given_topic[terms] @ shares)), where shares = softmax(mean + cos * offset + sin * direction)."""
    along, across, total = f32(math.cos(angle)), f32(math.sin(angle)), f32(0)
    for k in range(len(mean)):
        shares[k] = exp32(mean[k] + along * offset[k] + across * direction[k])
        total += shares[k]
    for k in range(len(mean)):
        shares[k] *= f32(1) / total
    value, product = 0.0, 1.0
    for term in terms:
        product *= dot(p_term_given_topic[term], shares)
        if product < 1e-250:
            value, product = value + math.log(product), 1.0
    return value + math.log(product)


@in_place()
def slice_chains(
    offsets: np.ndarray,
    starts: np.ndarray,
    terms: np.ndarray,
    p_term_given_topic: np.ndarray,
    mean: np.ndarray,
    prior_draws: np.ndarray,
    n_steps: np.ndarray,
    rng: np.random.Generator,
    shares: np.ndarray,
) -> None:
    """Advance each document's chain, and leave its last topic shares in `shares` (D, K).

    `offsets` (D, K) are the logits less their prior `mean`. `terms` has an entry for every occurrence. Document d takes
    rows d to d + n_steps[d] of `prior_draws`, which are independent draws of an offset from the prior: chains share the
    costly draws, but no chain meets one twice. All are float32.
    """
    for d in range(len(offsets)):
        offset, own, theta = offsets[d], terms[starts[d] : starts[d + 1]], shares[d]
        value = _log_likelihood(offset, offset, 0.0, mean, own, p_term_given_topic, theta)
        for step in range(n_steps[d]):
            direction = prior_draws[d + step]
            level = value + math.log(1 - rng.random())
            # The bracket narrows with the posterior. Placed at random around 0, any fixed width is valid.
            width = 2 * math.pi / max(1.0, math.sqrt(len(own)))
            high = width * rng.random()
            low = high - width
            for shrink in range(_MOST_SHRINKS + 1):
                angle = low + (high - low) * rng.random() if shrink < _MOST_SHRINKS else 0.0
                value = _log_likelihood(offset, direction, angle, mean, own, p_term_given_topic, theta)
                if value >= level:
                    break
                low, high = (angle, high) if angle < 0 else (low, angle)
            along, across = f32(math.cos(angle)), f32(math.sin(angle))
            for k in range(len(mean)):
                offset[k] = along * offset[k] + across * direction[k]


@in_place()
def responsibilities(
    shares: np.ndarray,
    starts: np.ndarray,
    terms: np.ndarray,
    p_term_given_topic: np.ndarray,
    scales: np.ndarray,
    scaled_phi: np.ndarray,
    topic_counts: np.ndarray,
) -> None:
    """Set each document's expected `topic_counts` (D, K), and each occurrence's phi times its document's `scales`."""
    for d in range(len(shares)):
        theta, scale = shares[d], scales[d]
        fill(topic_counts[d], f32(0))
        for i in range(starts[d], starts[d + 1]):
            row, phi = p_term_given_topic[terms[i]], scaled_phi[i]
            inverse = f32(1) / dot(row, theta)
            for k in range(len(theta)):
                phi[k] = inverse * row[k] * theta[k]
            add_scaled(topic_counts[d], f32(1), phi)
            for k in range(len(theta)):
                phi[k] *= scale[k]


@in_place()
def sweep_loadings(
    loadings: np.ndarray,
    residual: np.ndarray,
    weights: np.ndarray,
    log_odds: np.ndarray,
    means: np.ndarray,
    variances: np.ndarray,
    thresholds: np.ndarray,
    normals: np.ndarray,
) -> None:
    """Draw each of the (R, K) `loadings` in turn, and keep `residual` equal to the data less loadings.T @ loadings.

    The data are (K, K) and symmetric, with Gaussian noise of precision `weights`, whose diagonal is 0. A loading of
    factor r is not zero with `log_odds[r]`, and is then Gaussian around `means[r]` with variance `variances[r]`. A
    draw that would take a topic over MOST_SHARED is refused.
    `thresholds` are logistic and `normals` Gaussian noise, both (R, K).
    """
    n_factors, n_topics = loadings.shape
    for r in range(n_factors):
        factor = loadings[r]
        for i in range(n_topics):
            old, weight, left = factor[i], weights[i], residual[i]
            information, score = f32(0), f32(0)
            for j in range(n_topics):
                information += weight[j] * factor[j] * factor[j]
                score += weight[j] * factor[j] * left[j]
            precision = information + 1 / variances[r]
            posterior_mean = (score + information * old + means[r] / variances[r]) / precision
            log_bayes_factor = 0.5 * (
                posterior_mean**2 * precision - means[r] ** 2 / variances[r] - math.log(precision * variances[r])
            )
            is_in_slab = log_odds[r] + log_bayes_factor > thresholds[r, i]
            new = f32(posterior_mean + normals[r, i] / math.sqrt(precision) if is_in_slab else 0)
            if new == old:
                continue
            shared = new * new - old * old
            for other in range(n_factors):
                shared += loadings[other, i] * loadings[other, i]
            if shared <= MOST_SHARED:
                add_scaled(left, old - new, factor)
                for j in range(n_topics):
                    residual[j, i] = left[j]
                factor[i] = new
