"""A claim as data, and the test that gives its verdict on one corpus. docs/claims.md states the rules."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import inf, isfinite, sqrt
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator
from scipy.special import stdtrit

from topicweft.settings import Section

HOLDS, FAILS, INCONCLUSIVE, NOT_TESTED = "holds", "does not hold", "inconclusive", "not tested"
_Z = 1.96
ALPHA = 0.05  # the significance level
NEGLIGIBLE = 0.005  # a smaller lead counts as none

Row = str | float  # a model, perhaps with a condition as in "strtm/top"; or a constant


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
    """A share of `n_units`. Its error spans the longer side of Wilson's interval, or 20 of 20 would seem certain."""
    # scipy's Wilson interval needs a whole count, and a mean over seeds has none.
    share, weight = by_seed.mean(), _Z**2 / n_units
    centre_shift = abs(0.5 - share) * weight / (1 + weight)
    half_width = _Z * sqrt((share * (1 - share) + weight / 4) / n_units) / (1 + weight)
    return Scores(by_seed, unit=f"{n_units:,} {unit}", error=(centre_shift + half_width) / _Z)


@dataclass(frozen=True)
class Lead:
    """By how much one score exceeds another."""

    size: float
    error: float  # the standard error; infinite where nothing measures it
    degrees_of_freedom: float
    over: str  # what the error was taken over

    def interval(self, alpha: float) -> tuple[float, float]:
        margin = self.error * stdtrit(self.degrees_of_freedom, 1 - alpha / 2) if 0 < self.error < inf else self.error
        return self.size - margin, self.size + margin


def lead_of(first: Scores, second: Scores) -> Lead:
    """The errors over units and over seeds are added, with Welch and Satterthwaite's degrees of freedom."""
    size = first.mean - second.mean
    if first.exact and second.exact:
        return Lead(size, 0, inf, "exact counts")
    paired = first.pairing is not None and first.pairing == second.pairing
    units = [first.by_unit - second.by_unit] if paired else [first.by_unit, second.by_unit]
    seeds = first.by_seed - second.by_seed
    samples = [sample for sample in (*units, seeds) if len(sample) > 1]
    known_variance = first.error**2 + second.error**2
    if not (samples or known_variance) or any(len(sample) == 1 for sample in units):
        return Lead(size, inf, 0, "")
    variances = np.array([sample.var(ddof=1) / len(sample) for sample in samples])
    variance = known_variance + variances.sum()
    denominator = (variances**2 / [len(sample) - 1 for sample in samples]).sum()
    degrees_of_freedom = variance**2 / denominator if denominator else inf
    counts = " + ".join(f"{len(sample):,}" for sample in units if len(sample))
    over = f"{counts} {'paired ' * paired}{first.unit or second.unit}" if counts else first.unit
    over = ", ".join(filter(None, [over, f"{len(seeds)} seeds" if len(seeds) > 1 else "one seed"]))
    return Lead(size, sqrt(variance), degrees_of_freedom, over)


class Claim(Section):
    id: str
    short: str
    """For the summary."""
    claim: str
    section: str = ""
    measure: str | None = None
    beats: dict[str, list[Row]] = Field(default={})
    """Each row that is said to be better, with those that it is better than."""
    times: PositiveFloat = 1
    """The rivals' scores are multiplied by this."""
    matches: dict[str, list[Row]] = Field(default={})
    """Each row, with those that it is said to be level with."""
    within: PositiveFloat | None = None
    """How far apart level scores may be."""
    made_for: str | None = None
    """The one corpus of the paper that it is made for. Its stand-ins are tested too."""
    stand_ins: list[str] | None = None
    """The only stand-ins that can test it, if it is about the corpus as much as about the models."""
    planted: bool = False
    """Whether it is also judged on text from the paper's own model."""
    printed: str = ""
    """What the paper gives, where that is not among its tables' figures."""
    untestable: str | None = None
    """Why no run can test it."""

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if sum(map(bool, (self.beats, self.matches, self.untestable))) != 1:
            raise ValueError(f"{self.id} needs one of beats, matches and untestable")
        if bool(self.matches) != bool(self.within) or bool(self.measure) == bool(self.untestable):
            raise ValueError(f"{self.id}: matches goes with within, and whatever is tested needs a measure")
        return self

    @property
    def pairs(self) -> list[tuple[str, Row]]:
        return [(row, rival) for row, rivals in (self.beats or self.matches).items() for rival in rivals]


@dataclass(frozen=True)
class Comparison:
    row: str
    rival: Row
    scores: tuple[float, float]  # of those two
    lead: Lead  # positive where `row` is the better
    verdict: str
    finding: str
    alpha: float  # the significance level of the interval that the verdict rests on


class Judgement(NamedTuple):
    verdict: str
    comparisons: list[Comparison]


def judge(claim: Claim, scores: Mapping[str, Scores], *, lower_is_better: bool = False) -> Judgement:
    """It must hold against every rival, and fails if it fails against one."""
    if claim.untestable or any(isinstance(row, str) and row not in scores for pair in claim.pairs for row in pair):
        return Judgement(NOT_TESTED, [])
    comparisons = []
    for row, rival in claim.pairs:
        ours, theirs = scores[row], (scores[rival] if isinstance(rival, str) else exactly(rival)).times(claim.times)
        lead = lead_of(theirs, ours) if lower_is_better else lead_of(ours, theirs)
        # Any one comparison can sink a claim, so failing takes Bonferroni's wider interval. Holding needs them all.
        corrected_alpha = ALPHA / len(claim.pairs)
        verdict, finding = _verdict_on(lead, claim.within, corrected_alpha)
        alpha = ALPHA if verdict == HOLDS else corrected_alpha
        comparisons.append(Comparison(row, rival, (ours.mean, theirs.mean), lead, verdict, finding, alpha))
    verdicts = {comparison.verdict for comparison in comparisons}
    return Judgement(
        next(verdict for verdict in (FAILS, NOT_TESTED, INCONCLUSIVE, HOLDS) if verdict in verdicts), comparisons
    )


def _verdict_on(lead: Lead, within: float | None, corrected_alpha: float) -> tuple[str, str]:
    if not isfinite(lead.error):
        return NOT_TESTED, "was not tested against"
    low, high = lead.interval(ALPHA)
    lowest, highest = lead.interval(corrected_alpha)
    if within is not None:
        if lowest > within or highest < -within:
            return FAILS, f"is over {within:g} from"
        if -within <= low and high <= within:
            return HOLDS, f"is within {within:g} of"
        return INCONCLUSIVE, f"may or may not be within {within:g} of"
    if lead.size == lead.error == 0:
        return FAILS, "scores exactly the same as"
    if highest < NEGLIGIBLE:
        return FAILS, "is worse than" if highest < 0 and lead.size <= -NEGLIGIBLE else "has no lead that matters over"
    if low > 0 and lead.size >= NEGLIGIBLE:
        return HOLDS, "beats"
    return INCONCLUSIVE, "may or may not beat"
