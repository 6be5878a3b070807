"""Products of a float32 matrix and a vector, LANES rows at a time, so that their sums stay in registers."""

import numpy as np

from topicweft.kernels.compiling import kernel
from topicweft.kernels.simd import (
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
from topicweft.kernels.vectors import IN_PLACE, f32, fill, store_some, u64


@kernel(inline="always")  # without reference counts, only the caller can hold the rows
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


@kernel(**IN_PLACE)
def _dots(rows: tuple[np.ndarray, ...], vector: np.ndarray) -> Lanes:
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


@kernel(**IN_PLACE)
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


@kernel(**IN_PLACE)
def _log(values: Lanes) -> Lanes:
    mantissa, exponent = split_exponent(values)
    s = (mantissa - spread(f32(1))) / (mantissa + spread(f32(1)))
    z = s * s
    tail = spread(f32(2 / 5)) + z * (spread(f32(2 / 7)) + z * spread(f32(2 / 9)))
    series = spread(f32(2)) + z * (spread(f32(2 / 3)) + z * tail)
    return exponent * spread(f32(0.6931471806)) + s * series


@kernel(**IN_PLACE)
def set_dots(target: np.ndarray, matrix: np.ndarray, vector: np.ndarray) -> None:
    """target = matrix @ vector."""
    for first in range(0, len(target), LANES):
        store_some(target, first, _dots(_block(matrix, first), vector))


@kernel(**IN_PLACE)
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
