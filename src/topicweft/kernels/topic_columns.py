"""The M-step of the correlated models, on a run of rows of their float32 (terms, K) table."""

import numpy as np

from topicweft.kernels.compiling import kernel
from topicweft.kernels.vectors import log64

LEAST_PROBABILITY = 1e-12  # keeps every sum over topics positive in float32
_FACTORS_A_LOG = 24  # so many probabilities cannot underflow a float64


@kernel()
def smooth_and_sum(counts: np.ndarray, smoothing: np.float32) -> np.ndarray:
    """Add to every count in place, and return the columns' sums."""
    sums = np.zeros(counts.shape[1])
    for i in range(len(counts)):
        for k in range(len(sums)):
            counts[i, k] += smoothing
            sums[k] += counts[i, k]
    return sums


@kernel()
def divide_columns(counts: np.ndarray, sizes: np.ndarray) -> None:
    for i in range(len(counts)):
        for k in range(len(sizes)):
            counts[i, k] = max(counts[i, k] / sizes[k], np.float32(LEAST_PROBABILITY))


@kernel()
def sum_logs(probabilities: np.ndarray) -> float:
    products, logs = np.empty(probabilities.shape[1]), np.zeros(probabilities.shape[1])
    for first in range(0, len(probabilities), _FACTORS_A_LOG):
        products[:] = 1
        rows = probabilities[first : first + _FACTORS_A_LOG]
        for i in range(len(rows)):
            for k in range(len(logs)):
                products[k] *= rows[i, k]
        for k in range(len(logs)):
            logs[k] += log64(products[k])
    return float(logs.sum())
