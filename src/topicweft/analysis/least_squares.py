"""Least squares with intervals that hold for topic shares, which are skewed and often nearly 0 or 1.

Two standard errors are worked out, and the wider interval and the larger p value count. The sandwich error (HC2, or CR2
with clusters) lets each group have a variance of its own. But a small group that happens to lack a topic seems to have
none, so the pooled error gives every document the variance of the whole corpus. That in turn is too small for a
small group that varies much, where the sandwich is large.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import stdtr, stdtrit

_CELLS = 4_000_000  # in a table of documents by contrasts
_HEAVIEST = 200  # clusters, among which the residuals' dependence costs degrees of freedom
_TINY = 1e-9


class Estimates(NamedTuple):
    """Of m contrasts on K outcomes."""

    values: np.ndarray  # (K, m)
    sandwich: np.ndarray  # (K, m) standard errors
    pooled: np.ndarray  # (K, m) standard errors
    sandwich_freedom: np.ndarray  # (m,) degrees of freedom
    pooled_freedom: int
    support: np.ndarray  # (m,) the number of equally weighted documents on which each contrast in effect rests

    def margins(self, alpha: float | np.ndarray = 0.05) -> np.ndarray:
        """(K, m) half of each interval's width."""
        return np.maximum(
            -stdtrit(self.sandwich_freedom, alpha / 2) * self.sandwich,
            -stdtrit(self.pooled_freedom, alpha / 2) * self.pooled,
        )

    def p_values(self, sizes: np.ndarray | None = None) -> np.ndarray:
        """(K, m), two-sided, of the values or of other `sizes` that have their errors. A negative size gets 1."""
        size = -np.abs(self.values) if sizes is None else -np.maximum(sizes, 0)
        # Errors have a floor, or rounding would be a finding where an outcome is constant.
        return 2 * np.maximum(
            stdtr(self.sandwich_freedom, size / np.maximum(self.sandwich, _TINY)),
            stdtr(self.pooled_freedom, size / np.maximum(self.pooled, _TINY)),
        )


class LeastSquares:
    """An (n, p) design of full rank, perhaps with (n,) clusters and (n,) positive survey weights."""

    def __init__(
        self, design: np.ndarray, clusters: np.ndarray | None = None, weights: np.ndarray | None = None
    ) -> None:
        n = len(design)
        self._roots = np.ones((n, 1)) if weights is None else np.sqrt(weights / weights.mean())[:, None]
        self._basis, self._triangle = np.linalg.qr(design * self._roots)
        self._unweighted = self._basis if weights is None else np.linalg.qr(design).Q
        self._clusters = np.arange(n) if clusters is None else np.unique(clusters, return_inverse=True)[1]
        self._members = sparse.csr_array((np.ones(n), (self._clusters, np.arange(n))))
        self._is_clustered = self._members.shape[0] < n
        self._inflated = self._inflate()

    def residuals(self, outcomes: np.ndarray) -> np.ndarray:
        return outcomes - self._basis @ (self._basis.T @ (outcomes * self._roots)) / self._roots

    def estimate(self, contrasts: np.ndarray, outcomes: np.ndarray) -> Estimates:
        """The (m, p) sums of coefficients, for each of the (n, K) outcomes."""
        (n, p), n_clusters = self._basis.shape, self._members.shape[0]
        residuals, (within, between) = self.residuals(outcomes), self._variance_components(outcomes)
        parts = []
        for influence, inflated in self._influences(contrasts):
            squares = influence**2
            pooled = np.outer(within, squares.sum(axis=0))
            pooled += np.outer(between, np.square(self._members @ influence).sum(axis=0))
            parts.append(
                (
                    outcomes.T @ influence,
                    np.sqrt(self._sandwich(inflated * self._roots, residuals)),
                    np.sqrt(pooled),
                    np.array([self._freedom(*pair) for pair in zip(influence.T, inflated.T, strict=True)]),
                    squares.sum(axis=0) ** 2 / np.maximum(np.square(squares).sum(axis=0), 1e-300),
                )
            )
        values, sandwich, pooled, freedom, support = (np.hstack(part) for part in zip(*parts, strict=True))
        return Estimates(values, sandwich, pooled, freedom, max(1, min(n - p, n_clusters - 1)), support)

    def sides(self, contrasts: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
        """(2, K, m) the outcomes' means over the documents that count for each contrast, and those against it."""
        parts = []
        for influence, _ in self._influences(contrasts):
            both = np.maximum([influence, -influence], 0)
            parts.append(outcomes.T @ (both / np.maximum(both.sum(axis=1, keepdims=True), 1e-300)))
        return np.concatenate(parts, axis=2)

    def _influences(self, contrasts: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For a block of contrasts: each document's weight in each, and the same for the sandwich."""
        turned, step = np.linalg.solve(self._triangle.T, contrasts.T), max(1, _CELLS // len(self._basis))
        for first in range(0, len(contrasts), step):
            block = turned[:, first : first + step]
            yield self._basis @ block * self._roots, self._inflated @ block

    def _inflate(self) -> np.ndarray:
        """The basis, with each cluster's rows enlarged by as much as the fit shrinks its residuals."""
        inflated, sizes = np.empty_like(self._basis), np.diff(self._members.indptr)
        for size in np.unique(sizes):
            rows = self._members.indices[self._members.indptr[:-1][sizes == size, None] + np.arange(size)]
            blocks = self._basis[rows]
            if size == 1:
                inflated[rows] = blocks * _inflation(np.square(blocks).sum(axis=2, keepdims=True))
            else:
                left, singular, right = np.linalg.svd(blocks, full_matrices=False)
                inflated[rows] = left * (singular * _inflation(singular**2))[:, None] @ right
        return inflated

    def _sandwich(self, inflated: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        if not self._is_clustered:
            return np.square(residuals).T @ np.square(inflated)
        sums = (self._members.multiply(column) @ residuals for column in inflated.T)
        return np.column_stack([np.square(part).sum(axis=0) for part in sums])

    def _freedom(self, influence: np.ndarray, inflated: np.ndarray) -> float:
        """Bell and McCaffrey's degrees of freedom, which are few if a few documents or clusters carry the contrast."""
        loads = np.bincount(self._clusters, influence**2)
        heavy = np.argpartition(-loads, min(_HEAVIEST, len(loads) - 1))[:_HEAVIEST]
        members = self._members[heavy].multiply(inflated)
        fitted = members @ self._basis
        covariance = np.diag(members @ inflated) - fitted @ fitted.T
        scales = np.sqrt(loads[heavy] / np.maximum(np.diag(covariance), 1e-300)) * (np.diag(covariance) > 0)
        between = np.triu(covariance, 1) * scales * scales[:, None]
        return max(1.0, loads.sum() ** 2 / max(loads @ loads + 2 * np.square(between).sum(), 1e-300))

    def _variance_components(self, outcomes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(K,) variances of a document about its cluster, and of a cluster, by the method of moments."""
        basis, (n, p) = self._unweighted, self._basis.shape
        residuals = outcomes - basis @ (basis.T @ outcomes)
        total = np.square(residuals).sum(axis=0)
        alone = total / max(n - p, 1), np.zeros_like(total)
        if not self._is_clustered:
            return alone
        sums, sizes = self._members @ basis, np.diff(self._members.indptr).astype(float)
        fitted = np.square(sums).sum(axis=1)
        mixed, square = n - fitted.sum(), sizes @ sizes - 2 * sizes @ fitted + np.square(sums.T @ sums).sum()
        if (n - p) * square - mixed**2 < 1e-6 * n * n:  # the terms leave nothing that tells the two apart
            return alone
        of_clusters = np.square(self._members @ residuals).sum(axis=0)
        within, between = np.linalg.solve([[n - p, mixed], [mixed, square]], [total, of_clusters])
        return np.where(between > 0, np.maximum(within, 0), alone[0]), np.maximum(between, 0)


def _inflation(leverages: np.ndarray) -> np.ndarray:
    """What is fitted exactly has no residual to enlarge. The pooled error speaks for it."""
    return np.where(leverages < 1 - _TINY, np.maximum(1 - leverages, _TINY) ** -0.5, 0)


def benjamini_hochberg(p: np.ndarray) -> np.ndarray:
    """The q values of one family, of any shape. NaN is no test.

    Importing scipy.stats for this would take longer than the regression.
    """
    q, tested = np.full(p.size, np.nan), np.flatnonzero(~np.isnan(p))
    order = tested[np.argsort(-p.ravel()[tested], kind="stable")]
    q[order] = np.minimum.accumulate(p.ravel()[order] * len(order) / np.arange(len(order), 0, -1))
    return q.reshape(p.shape)
