"""A claim as data, and its verdict on one corpus. docs/claims.md gives the rules."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import isfinite
from typing import NamedTuple, Self

from pydantic import Field, PositiveFloat, model_validator

from topicweft.reproduce.scores.leads import Lead, Scores, exactly, lead_of
from topicweft.settings import Section

HOLDS, FAILS, INCONCLUSIVE, NOT_TESTABLE = "holds", "does not hold", "inconclusive", "not testable here"
RISK = 0.05
NEGLIGIBLE = 0.005

Row = str | float  # a model, perhaps with a condition as in "strtm/top"; or a constant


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
    lead: Lead  # positive where `row` is the better
    verdict: str
    finding: str
    risk: float  # that of the interval which the verdict rests on


class Judgement(NamedTuple):
    verdict: str
    comparisons: list[Comparison]


def judge(claim: Claim, scores: Mapping[str, Scores], *, lower_is_better: bool = False) -> Judgement:
    """It must hold against every rival, and fails if it fails against one."""
    if claim.untestable or any(isinstance(row, str) and row not in scores for pair in claim.pairs for row in pair):
        return Judgement(NOT_TESTABLE, [])
    comparisons = []
    for row, rival in claim.pairs:
        ours, theirs = scores[row], (scores[rival] if isinstance(rival, str) else exactly(rival)).times(claim.times)
        lead = lead_of(theirs, ours) if lower_is_better else lead_of(ours, theirs)
        # Any one comparison can sink a claim, so failing takes Bonferroni's wider interval. Holding needs them all.
        failing_risk = RISK / len(claim.pairs)
        verdict, finding = _weigh(lead, claim.within, failing_risk)
        comparisons.append(Comparison(row, rival, lead, verdict, finding, RISK if verdict == HOLDS else failing_risk))
    verdicts = {comparison.verdict for comparison in comparisons}
    return Judgement(next(verdict for verdict in (FAILS, INCONCLUSIVE, HOLDS) if verdict in verdicts), comparisons)


def _weigh(lead: Lead, within: float | None, failing_risk: float) -> tuple[str, str]:
    if not isfinite(lead.error):
        return INCONCLUSIVE, "was not tested against"
    low, high = lead.interval(RISK)
    lowest, highest = lead.interval(failing_risk)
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
