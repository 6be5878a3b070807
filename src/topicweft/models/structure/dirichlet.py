"""The two ways in which strTM turns rows of expected counts into probabilities."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import gammaln

from topicweft.engine.threads import map_blocks
from topicweft.kernels.chain.emissions import expect_logs, smooth


@dataclass(frozen=True)
class Dirichlets:
    """A prior for each row.

    "em" takes it as extra counts. "vb" is Eq. 7 and 8, whose rows sum to less than 1.
    """

    prior: np.ndarray
    estimator: Literal["vb", "em"]
    least: float  # no estimate is smaller

    def estimate(self, counts: np.ndarray, n_threads: int | None = 1) -> tuple[np.ndarray, float]:
        """Also what the prior adds to the objective: for "vb", minus the posterior's KL divergence from it."""
        found, is_variational = np.empty(counts.shape), self.estimator == "vb"
        fill = expect_logs if is_variational else smooth
        terms = map_blocks(
            lambda rows: fill(counts[rows], self.prior[rows], self.least, found[rows]), counts.shape, n_threads
        )
        return found, sum(terms) - (self._log_beta if is_variational else 0.0)

    @cached_property
    def _log_beta(self) -> float:
        usual = self.prior.min()  # nearly every cell has it, and its log gamma is taken once
        others = self.prior[self.prior > usual]
        cells = (self.prior.size - others.size) * gammaln(usual) + gammaln(others).sum()
        return float(cells - gammaln(self.prior.sum(axis=-1)).sum())
