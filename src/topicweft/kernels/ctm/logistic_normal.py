"""One document's variational bound under a logistic-normal prior, and its maximum by L-BFGS.

The K logits' posterior is Gaussian, with a diagonal covariance. A `point` holds its K means (the paper's lambda) and
then its K log variances. The responsibilities phi and the Taylor parameter zeta are collapsed. A document is `rows`
(n, K), each distinct term's probability under each topic, and `counts` (n,). All arrays are float32.
"""

import math

import numpy as np

from topicweft.kernels.simd.compiling import in_place, kernel
from topicweft.kernels.simd.lanes import (
    LANES,
    Lanes,
    lane,
    load,
    load_rest,
    running_sums,
    split_exponent,
    spread,
    store,
    sum_each,
)
from topicweft.kernels.simd.vectors import (
    add_scaled,
    dot,
    exp32,
    f32,
    fill,
    set_scaled,
    set_softmax,
    store_some,
    u64,
)

MEMORY = 4  # pairs that L-BFGS remembers
WORK_ROWS = 10 + 3 * MEMORY  # scratch space is (WORK_ROWS, 2 K)
_LONGEST_STEP = f32(3)


@kernel(inline="source")  # without reference counts, only the caller can hold the rows
def _block(matrix: np.ndarray, first: int) -> tuple[np.ndarray, ...]:
    """LANES rows from `first`. Past the end, the last is repeated."""
    last = len(matrix) - 1
    return (
        matrix[u64(first)],
        matrix[u64(min(first + 1, last))],
        matrix[u64(min(first + 2, last))],
        matrix[u64(min(first + 3, last))],
        matrix[u64(min(first + 4, last))],
        matrix[u64(min(first + 5, last))],
        matrix[u64(min(first + 6, last))],
        matrix[u64(min(first + 7, last))],
    )


@in_place()
def _dots(rows: tuple[np.ndarray, ...], vector: np.ndarray) -> Lanes:
    """Lane i is rows[i] @ vector."""
    a, b, c, d, e, f, g, h = rows
    end = len(vector) & -LANES
    x = load_rest(vector, end)
    s0, s1, s2, s3 = load_rest(a, end) * x, load_rest(b, end) * x, load_rest(c, end) * x, load_rest(d, end) * x
    s4, s5, s6, s7 = load_rest(e, end) * x, load_rest(f, end) * x, load_rest(g, end) * x, load_rest(h, end) * x
    for k in range(0, end, LANES):
        x = load(vector, k)
        s0, s1, s2, s3 = s0 + load(a, k) * x, s1 + load(b, k) * x, s2 + load(c, k) * x, s3 + load(d, k) * x
        s4, s5, s6, s7 = s4 + load(e, k) * x, s5 + load(f, k) * x, s6 + load(g, k) * x, s7 + load(h, k) * x
    return sum_each((s0, s1, s2, s3, s4, s5, s6, s7))


@in_place()
def _add_rows(target: np.ndarray, rest: Lanes, weights: Lanes, rows: tuple[np.ndarray, ...]) -> Lanes:
    """Add the weighted rows to the target's whole blocks. What follows those is added to `rest`, and returned."""
    a, b, c, d, e, f, g, h = rows
    w0, w1, w2 = spread(lane(weights, 0)), spread(lane(weights, 1)), spread(lane(weights, 2))
    w3, w4, w5 = spread(lane(weights, 3)), spread(lane(weights, 4)), spread(lane(weights, 5))
    w6, w7 = spread(lane(weights, 6)), spread(lane(weights, 7))
    end = len(target) & -LANES
    for k in range(0, end, LANES):
        half = load(target, k) + w0 * load(a, k) + w1 * load(b, k) + w2 * load(c, k) + w3 * load(d, k)
        store(target, k, half + w4 * load(e, k) + w5 * load(f, k) + w6 * load(g, k) + w7 * load(h, k))
    half = w0 * load_rest(a, end) + w1 * load_rest(b, end) + w2 * load_rest(c, end) + w3 * load_rest(d, end)
    return (
        rest + half + w4 * load_rest(e, end) + w5 * load_rest(f, end) + w6 * load_rest(g, end) + w7 * load_rest(h, end)
    )


@in_place()
def _log(values: Lanes) -> Lanes:
    mantissa, exponent = split_exponent(values)
    s = (mantissa - spread(f32(1))) / (mantissa + spread(f32(1)))
    z = s * s
    tail = spread(f32(2 / 5)) + z * (spread(f32(2 / 7)) + z * spread(f32(2 / 9)))
    series = spread(f32(2)) + z * (spread(f32(2 / 3)) + z * tail)
    return exponent * spread(f32(0.6931471806)) + s * series


@in_place()
def mixture_likelihood(rows: np.ndarray, counts: np.ndarray, shares: np.ndarray, gradient: np.ndarray) -> float:
    """counts @ log(rows @ shares), and its gradient in the shares. Rows past the counts are not read."""
    fill(gradient, f32(0))
    value, rest, rows = 0.0, spread(f32(0)), rows[: len(counts)]
    for first in range(0, len(counts), LANES):
        block, weights = _block(rows, first), load_rest(counts, first)
        probabilities = _dots(block, shares)
        rest = _add_rows(gradient, rest, weights / probabilities, block)
        value += lane(running_sums(weights * _log(probabilities)), LANES - 1)
    store_some(gradient, len(shares) & -LANES, rest)
    return value


@in_place(inline="never")
def bound(
    point: np.ndarray,
    rows: np.ndarray,
    counts: np.ndarray,
    mean: np.ndarray,
    precision: np.ndarray,
    gradient: np.ndarray,
    curvature: np.ndarray,
    work: np.ndarray,
) -> float:
    """The bound less its constant, (K + log det precision) / 2. Sets its gradient and a diagonal preconditioner.

    With shares = softmax(logits), offset = logits - mean and zeta = shares @ exp(variances / 2), it is

        counts @ log(rows @ shares) - sum(counts) * log(zeta)
        + (sum(log_variances) - diag(precision) @ variances - offset @ precision @ offset) / 2
    """
    n = len(mean)
    logits, log_variances = point[:n], point[n:]
    shares, share_gradient, variances = work[0, :n], work[1, :n], work[2, :n]
    inflated, offset = work[3, :n], work[4, :n]
    set_softmax(shares, logits)
    value, length = mixture_likelihood(rows, counts, shares, share_gradient), f32(0)
    for i in range(len(counts)):
        length += counts[i]

    for k in range(n):
        variances[k] = exp32(log_variances[k])
        inflated[k] = shares[k] * exp32(f32(0.5) * variances[k])
        offset[k] = logits[k] - mean[k]
    zeta = 0.0
    for k in range(n):
        zeta += inflated[k]
    scale, twice_prior = f32(length / zeta), 0.0
    logit_gradient, logit_curvature = gradient[:n], curvature[:n]
    for k in range(n):
        logit_gradient[k] = dot(precision[k], offset)
    for k in range(n):
        logit_curvature[k] = precision[k, k]
    for k in range(n):
        twice_prior += log_variances[k] - logit_curvature[k] * variances[k] - logit_gradient[k] * offset[k]
    for k in range(n):  # short loops, since the compiler gives up on one that may write to many arrays
        logit_gradient[k] = shares[k] * share_gradient[k] - scale * inflated[k] - logit_gradient[k]
    add_scaled(logit_curvature, scale, inflated)
    variance_gradient, variance_curvature = gradient[n:], curvature[n:]
    for k in range(n):
        variance_gradient[k] = f32(0.5) * (f32(1) - logit_curvature[k] * variances[k])
    for k in range(n):
        variance_curvature[k] = f32(0.25) * (
            f32(1) + variances[k] * (logit_curvature[k] + scale * inflated[k] * variances[k])
        )
    return value - length * math.log(zeta) + 0.5 * twice_prior


@in_place()
def _ascent_direction(
    direction: np.ndarray,
    gradient: np.ndarray,
    curvature: np.ndarray,
    moves: np.ndarray,
    changes: np.ndarray,
    n_pairs: int,
    scalars: np.ndarray,
) -> None:
    """The two-loop recursion. Each remembered pair is scaled so that its dot product is 1."""
    oldest = max(0, n_pairs - MEMORY)
    set_scaled(direction, f32(1), gradient)
    for pair in range(n_pairs - 1, oldest - 1, -1):
        slot = pair % MEMORY
        scalars[slot, 0] = dot(moves[slot], direction)
        add_scaled(direction, -scalars[slot, 0], changes[slot])
    for k in range(len(direction)):
        direction[k] /= curvature[k]
    for pair in range(oldest, n_pairs):
        slot = pair % MEMORY
        add_scaled(direction, scalars[slot, 0] - dot(changes[slot], direction), moves[slot])


@in_place()
def maximise(
    point: np.ndarray,
    rows: np.ndarray,
    counts: np.ndarray,
    mean: np.ndarray,
    precision: np.ndarray,
    tolerance: float,
    max_evaluations: int,
    work: np.ndarray,
) -> tuple[float, float]:
    """Move `point` uphill until a step promises less than `tolerance`. Returns the bound before and after."""
    size = len(point)
    gradient, curvature, direction = work[5], work[6], work[7]
    trial, trial_gradient, scalars = work[8], work[9], work[10 : 10 + MEMORY]
    moves, changes = work[10 + MEMORY : 10 + 2 * MEMORY], work[10 + 2 * MEMORY :]
    first = value = bound(point, rows, counts, mean, precision, gradient, curvature, work)
    n_pairs, step, slope = 0, f32(0), f32(0)
    for evaluation in range(max_evaluations):
        if step == 0:
            _ascent_direction(direction, gradient, curvature, moves, changes, n_pairs, scalars)
            slope, longest = dot(direction, gradient), _LONGEST_STEP
            for k in range(size):
                longest = max(longest, abs(direction[k]))
            step = _LONGEST_STEP / longest
        if evaluation and not step * slope > 2 * tolerance:
            break
        set_scaled(trial, f32(1), point)
        add_scaled(trial, step, direction)
        trial_value = bound(trial, rows, counts, mean, precision, trial_gradient, curvature, work)
        if not trial_value >= value + 1e-4 * step * slope:
            step *= f32(0.3)  # Armijo's condition failed
            continue
        secant = step * (slope - dot(direction, trial_gradient))  # the move times the fall in the gradient
        if secant > 1e-3 * step * slope and secant > 1e-12:  # the bound is not concave everywhere
            slot, scale = n_pairs % MEMORY, f32(1) / math.sqrt(secant)
            set_scaled(moves[slot], f32(scale * step), direction)
            set_scaled(changes[slot], f32(scale), gradient)
            add_scaled(changes[slot], f32(-scale), trial_gradient)
            n_pairs += 1
        set_scaled(point, f32(1), trial)
        set_scaled(gradient, f32(1), trial_gradient)
        value, step = trial_value, f32(0)
    return first, value
