"""The linear algebra of the default fits.

SciPy's SVD and L-BFGS would do, but each costs a fit of a few million words a second or two more. Its SVD is exact,
which a start does not need, and works on one thread. Its L-BFGS takes more time and memory over a large vocabulary.
"""

from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from topicweft.runtime.threads import chunk_bounds, map_blocks, map_together

_ROUNDS, _SPARE_AXES = 4, 20
_NEGLIGIBLE = 1e-10  # a share of the loss


def unit_length(table: Any) -> Any:
    """A dense or sparse table whose rows have length 1. A row of zeros stays as it is."""
    lengths = np.sqrt((table * table).sum(axis=1))
    scales = 1 / np.where(lengths > 0, lengths, 1)
    return sparse.diags_array(scales) @ table if sparse.issparse(table) else scales[:, None] * table


class Shared:
    """A sparse table whose products with dense ones are shared among threads, by rows."""

    def __init__(self, table: Any, n_threads: int | None) -> None:
        table = sparse.csr_array(table)
        self._blocks = [table[first:end] for first, end in chunk_bounds(table.indptr)] or [table]
        self._n_threads = n_threads

    def __matmul__(self, dense: np.ndarray) -> np.ndarray:
        dense = np.ascontiguousarray(dense)
        return np.vstack(map_together(lambda block: block @ dense, self._blocks, self._n_threads))


def leading_axes(
    table: sparse.csr_array, n_axes: int, rng: np.random.Generator, n_threads: int | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A truncated SVD by subspace iteration (Halko et al. 2011), laid out as by `np.linalg.svd`.

    Axes past the table's rank have a strength of about 0, and mean nothing.
    """
    wide, tall = map_together(lambda rows: Shared(rows, n_threads), [table, table.T], n_threads)
    basis = rng.standard_normal((table.shape[1], min(n_axes + _SPARE_AXES, *table.shape)), dtype=table.dtype)
    for _ in range(_ROUNDS):
        left = _orthogonal(wide @ basis, n_threads)[0]
        basis = tall @ left
    right, strengths, turn = _orthogonal(basis, n_threads)
    return left @ turn[:, :n_axes], strengths[:n_axes], right[:, :n_axes].T


def _orthogonal(columns: np.ndarray, n_threads: int | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """U, s and V of a tall table's SVD, through its Gram matrix, which is many times as fast as QR."""

    def gram(rows: slice) -> np.ndarray:
        block = columns[rows].astype(float)
        return block.T @ block

    squares, turn = np.linalg.eigh(np.sum(map_blocks(gram, columns.shape, n_threads), axis=0))
    strengths, turn = np.sqrt(np.maximum(squares[::-1], 0)), turn[:, ::-1]
    scaled = (turn / np.where(strengths > 1e-6 * strengths[0], strengths, np.inf)).astype(columns.dtype)
    unit = np.vstack(map_blocks(lambda rows: columns[rows] @ scaled, columns.shape, n_threads))
    return unit, strengths.astype(columns.dtype), turn.astype(columns.dtype)


def descend(loss: Callable[[np.ndarray], tuple[float, np.ndarray]], size: int, n_steps: int, memory: int) -> np.ndarray:
    """Up to `n_steps` of L-BFGS from zero, on a convex loss that also gives its gradient."""
    point, pairs = np.zeros(size), deque[tuple[np.ndarray, np.ndarray, float]](maxlen=memory)
    value, gradient = loss(point)
    for _ in range(n_steps):
        direction, weights = -gradient, []
        for move, change, product in reversed(pairs):
            weights.append(move @ direction / product)
            direction -= weights[-1] * change
        direction *= (
            pairs[-1][2] / (pairs[-1][1] @ pairs[-1][1]) if pairs else 1 / np.hypot(np.linalg.norm(gradient), 1)
        )
        for move, change, product in pairs:
            direction += (weights.pop() - change @ direction / product) * move
        while (promised := -gradient @ direction) > _NEGLIGIBLE * abs(value):
            new_value, new_gradient = loss(point + direction)
            if new_value <= value - 1e-4 * promised:
                break
            direction *= 0.3
        else:
            break
        change = new_gradient - gradient
        if (product := direction @ change) > 0:
            pairs.append((direction, change, product))
        point, value, gradient = point + direction, new_value, new_gradient
    return point
