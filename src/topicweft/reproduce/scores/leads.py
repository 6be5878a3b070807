"""By how much one score leads another, and how sure that is."""

from dataclasses import dataclass, field, replace
from math import inf, sqrt

import numpy as np
from scipy.special import stdtrit

_Z = 1.96


@dataclass(frozen=True)
class Scores:
    """One model's score on one corpus, with what it varies over."""

    by_seed: np.ndarray
    by_unit: np.ndarray = field(default_factory=lambda: np.empty(0))  # averaged over the seeds
    unit: str = ""  # such as "documents"
    pairing: str | None = None  # two scores with the same name here are of the same units, in the same order
    error: float = 0  # the standard error over units that `by_unit` does not list
    exact: bool = False  # a count or a constant, which has no error

    @property
    def mean(self) -> float:
        return float(self.by_seed.mean())

    def times(self, factor: float) -> "Scores":
        return replace(self, by_seed=factor * self.by_seed, by_unit=factor * self.by_unit, error=factor * self.error)


def exactly(value: float) -> Scores:
    return Scores(np.array([float(value)]), exact=True)


def share_of(by_seed: np.ndarray, n_units: int, unit: str) -> Scores:
    """A share of `n_units`. Its error spans the longer arm of Wilson's interval, or 20 of 20 would seem certain."""
    share, pull = by_seed.mean(), _Z**2 / n_units
    shift = abs(0.5 - share) * pull / (1 + pull)
    arm = _Z * sqrt((share * (1 - share) + pull / 4) / n_units) / (1 + pull)
    return Scores(by_seed, unit=f"{n_units:,} {unit}", error=(shift + arm) / _Z)


@dataclass(frozen=True)
class Lead:
    size: float
    error: float  # the standard error; infinite where nothing measures it
    freedom: float
    over: str  # what the error was taken over

    def interval(self, risk: float) -> tuple[float, float]:
        reach = self.error * stdtrit(self.freedom, 1 - risk / 2) if 0 < self.error < inf else self.error
        return self.size - reach, self.size + reach


def lead_of(first: Scores, second: Scores) -> Lead:
    """The errors over units and over seeds are added, with Welch and Satterthwaite's degrees of freedom."""
    size = first.mean - second.mean
    if first.exact and second.exact:
        return Lead(size, 0, inf, "exact counts")
    paired = first.pairing is not None and first.pairing == second.pairing
    units = [first.by_unit - second.by_unit] if paired else [first.by_unit, second.by_unit]
    seeds = first.by_seed - second.by_seed
    samples = [sample for sample in (*units, seeds) if len(sample) > 1]
    known = first.error**2 + second.error**2
    if not (samples or known) or any(len(sample) == 1 for sample in units):
        return Lead(size, inf, 0, "")
    variances = np.array([sample.var(ddof=1) / len(sample) for sample in samples])
    variance, doubt = known + variances.sum(), (variances**2 / [len(sample) - 1 for sample in samples]).sum()
    counts = " + ".join(f"{len(sample):,}" for sample in units if len(sample))
    over = f"{counts} {'paired ' * paired}{first.unit or second.unit}" if counts else first.unit
    over = ", ".join(filter(None, [over, f"{len(seeds)} seeds" if len(seeds) > 1 else "one seed"]))
    return Lead(size, sqrt(variance), variance**2 / doubt if doubt else inf, over)
