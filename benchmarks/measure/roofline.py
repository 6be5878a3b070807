"""The rates of the CTM's innermost kernel, and the limits of one core."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numba
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.tokens import split
from topicweft.kernels.ctm.logistic_normal import WORK_ROWS, bound

_TRIES = 5
_MATRIX_SIDE = 1536
_STREAMED_FLOATS = 128_000_000
_REPEATED_EVALUATIONS = 10


def rates(folder: Path, encoded: str, documents: int | None, topics: int) -> dict[str, Any]:
    """Real documents' counts, with random topics, since the values do not change the work."""
    counts, rng = split(encoded, documents)[0].word_counts(), np.random.default_rng(0)
    rows = (rng.random((counts.nnz, topics), dtype=np.float32) + np.float32(0.01)) / np.float32(counts.shape[1])
    point, precision = rng.normal(size=2 * topics).astype(np.float32), np.eye(topics, dtype=np.float32)
    work = np.zeros((WORK_ROWS + 2, 2 * topics), dtype=np.float32)
    evaluate = partial(_evaluate, counts.indptr, rows, counts.data.astype(np.float32), point, precision, work)
    # A dot product and a scaled sum for each term, and the precision times a vector. Exponentials and logs are free.
    operations = 4 * rows.size + 2 * counts.shape[0] * precision.size
    once, repeated = _least_seconds(partial(evaluate, 1)), _least_seconds(partial(evaluate, _REPEATED_EVALUATIONS))
    square, long = np.ones((_MATRIX_SIDE, _MATRIX_SIDE), np.float32), np.ones((2, _STREAMED_FLOATS // 2), np.float32)
    with threadpool_limits(1):
        peak_flops = 2 * _MATRIX_SIDE**3 / _least_seconds(partial(np.matmul, square, square.copy()))
        peak_bytes = long.nbytes / _least_seconds(partial(np.dot, *long))
    return {
        "documents": counts.shape[0],
        "operations": operations,
        "row_bytes": rows.nbytes,
        "seconds": {"memory": once, "cache": repeated / _REPEATED_EVALUATIONS},
        "peak_flops": peak_flops,
        "peak_bytes": peak_bytes,
    }


@numba.njit
def _evaluate(
    starts: np.ndarray,
    rows: np.ndarray,
    counts: np.ndarray,
    point: np.ndarray,
    precision: np.ndarray,
    work: np.ndarray,
    evaluations: int,
) -> float:
    total, mean = 0.0, np.zeros(len(precision), dtype=np.float32)
    for document in range(len(starts) - 1):
        first, end = starts[document], starts[document + 1]
        for _ in range(evaluations):
            total += bound(point, rows[first:end], counts[first:end], mean, precision, work[-1], work[-2], work)
    return total


def _least_seconds(function: Callable[[], object]) -> float:
    times = []
    for _ in range(_TRIES):
        began = time.perf_counter()
        function()
        times.append(time.perf_counter() - began)
    return min(times)
