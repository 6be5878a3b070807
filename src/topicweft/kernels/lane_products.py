"""Products of matrices, side by side in LANES lanes. A vector is flat (state, lane), with its states padded to fours.

With MANY_REGISTERS two fours share a loop. Each sum is still taken in the same order, so the bits are the same.
"""

import numpy as np

from topicweft.kernels.compiling import kernel
from topicweft.kernels.simd import LANES, MANY_REGISTERS, Lanes, load, spread, store
from topicweft.kernels.vectors import IN_PLACE, u64

TOGETHER = 4  # sums that any processor keeps in registers at once
Four = tuple[Lanes, Lanes, Lanes, Lanes]

_FOURS = 2 if MANY_REGISTERS else 1


@kernel(**IN_PLACE)
def load_four(values: np.ndarray, at: int, gap: int) -> Four:
    return load(values, at), load(values, at + gap), load(values, at + 2 * gap), load(values, at + 3 * gap)


@kernel(**IN_PLACE)
def _spread_four(row: np.ndarray, j: int) -> Four:
    return spread(row[u64(j)]), spread(row[u64(j + 1)]), spread(row[u64(j + 2)]), spread(row[u64(j + 3)])


@kernel(**IN_PLACE)
def _store_four(values: np.ndarray, at: int, four: Four) -> None:
    for k in range(TOGETHER):
        store(values, at + k * LANES, four[k])


@kernel(**IN_PLACE)
def _add_four(sums: Four, weight: Lanes, four: Four) -> Four:
    (a, b, c, d), (w, x, y, z) = sums, four
    return a + weight * w, b + weight * x, c + weight * y, d + weight * z


@kernel(**IN_PLACE)
def propagate(target: np.ndarray, source: np.ndarray, steps: np.ndarray) -> None:
    """target[j] = the sum of source[i] * steps[i, j]."""
    for j in range(0, steps.shape[1], _FOURS * TOGETHER):
        has_two = _FOURS == 2 and j + TOGETHER < steps.shape[1]
        first = second = (spread(0.0), spread(0.0), spread(0.0), spread(0.0))
        for i in range(len(steps)):
            weight, row = load(source, i * LANES), steps[i]
            first = _add_four(first, weight, _spread_four(row, j))
            if has_two:
                second = _add_four(second, weight, _spread_four(row, j + TOGETHER))
        _store_four(target, j * LANES, first)
        if has_two:
            _store_four(target, (j + TOGETHER) * LANES, second)


@kernel(**IN_PLACE)
def add_pairs(pairs: np.ndarray, before: np.ndarray, after: np.ndarray, begin: int, end: int) -> None:
    """Add before[t - 1, i] * after[t, j] to pairs[i, j], for these t."""
    for at in range(0, pairs.shape[1], TOGETHER * LANES):
        for i in range(0, len(pairs), _FOURS):
            first, second = load_four(pairs[i], at, LANES), load_four(pairs[i + _FOURS - 1], at, LANES)
            for t in range(u64(begin), u64(end)):
                weights, four = before[t - u64(1)], load_four(after[t], at, LANES)
                first = _add_four(first, load(weights, i * LANES), four)
                if _FOURS == 2:
                    second = _add_four(second, load(weights, (i + 1) * LANES), four)
            _store_four(pairs[i], at, first)
            if _FOURS == 2:
                _store_four(pairs[i + 1], at, second)
