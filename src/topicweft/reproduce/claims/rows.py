"""Put a claim's verdicts into words: a row for each corpus, and one for each comparison behind it."""

from collections.abc import Iterator, Mapping
from math import isfinite
from typing import Any

from topicweft.reproduce.claims.evidence import PLANTED, Evidence
from topicweft.reproduce.datasets.facts import CorpusFacts
from topicweft.reproduce.scores.claims import (
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    NOT_TESTABLE,
    Claim,
    Comparison,
    Judgement,
    judge,
)

Cells = dict[str, Any]

_NO_CORPUS = CorpusFacts("", None, stand_in=False)
_AGAINST_A_BAR = {HOLDS: "is above", FAILS: "is not above", INCONCLUSIVE: "may or may not be above"}


def verdict_rows(claim: Claim, evidence: Evidence) -> Iterator[tuple[Cells, list[Cells]]]:
    if not claim.measure:
        yield _untested(claim, claim.untestable), []
        return
    measure = evidence.measures[claim.measure]
    corpora = {PLANTED: _NO_CORPUS} if measure.made_up else evidence.corpora
    corpora = {name: facts for name, facts in corpora.items() if claim.made_for in (None, facts.stands_for)}
    if not corpora:
        yield _untested(claim, f"The run has neither the paper's {claim.made_for} corpus nor a stand-in for it."), []
    for name, facts in corpora.items():
        scores = evidence.ours[claim.measure, name]
        judgement = judge(claim, scores, lower_is_better=measure.lower_is_better)
        if facts.stand_in and claim.stand_ins is not None and name not in claim.stand_ins:
            judgement = Judgement(NOT_TESTABLE, [])
            reason = f"It is about the paper's {claim.made_for} corpus, and this stand-in is another kind of text."
        else:
            reason = _reason(claim, judgement, evidence) if judgement.comparisons else measure.lacking
        printed = _figures(claim, evidence, evidence.theirs[claim.measure, facts.stands_for], "g")
        row = {
            "corpus": name,
            "stand_in": facts.stand_in,
            "verdict": judgement.verdict,
            "paper_figure": claim.printed or (printed and f"{printed} (on {facts.stands_for})"),
            "our_figure": _figures(claim, evidence, {row: each.mean for row, each in scores.items()}, "z.3f"),
            "reason": reason,
        }
        yield row, [{"corpus": name, **_comparison(claim, each, evidence)} for each in judgement.comparisons]


def _untested(claim: Claim, reason: str | None) -> Cells:
    blank = {"corpus": None, "stand_in": None}
    return {**blank, "verdict": NOT_TESTABLE, "paper_figure": claim.printed, "our_figure": "", "reason": reason}


def _figures(claim: Claim, evidence: Evidence, values: Mapping[str, float], form: str) -> str:
    rows = dict.fromkeys(row for pair in claim.pairs for row in pair if isinstance(row, str) and row in values)
    listed = "; ".join(f"{evidence.title(row)} {values[row]:{form}}".removesuffix(".000") for row in rows)
    return listed and f"{evidence.measures[claim.measure or ''].title}: {listed}"


def _rival(claim: Claim, comparison: Comparison, evidence: Evidence) -> str:
    return f"{claim.times:g} times " * (claim.times != 1) + evidence.title(comparison.rival)


def _reason(claim: Claim, judgement: Judgement, evidence: Evidence) -> str:
    """The comparison that decided: the worst of those that share the claim's verdict."""
    alike = [each for each in judgement.comparisons if each.verdict == judgement.verdict]
    worst = min(alike, key=lambda each: -abs(each.lead.size) if claim.within else each.lead.size)
    lead, n_comparisons = worst.lead, len(judgement.comparisons)
    is_model = isinstance(worst.rival, str) and claim.times == 1
    verb = worst.finding if is_model or claim.matches else _AGAINST_A_BAR[worst.verdict]
    finding = f"{evidence.title(worst.row)} {verb} {_rival(claim, worst, evidence)}"
    if isfinite(lead.error):
        interval = " to ".join(f"{end:+z.3f}" for end in lead.interval(worst.risk))
        test = f"{100 - 100 * worst.risk:.3g}% interval {interval}; {lead.over}" if lead.error else lead.over
    else:
        test = "an error needs at least two seeds or observations"
    if judgement.verdict == HOLDS:
        others = f" That is the closest of {n_comparisons} comparisons."
    else:
        others = f" {sum(each.verdict == HOLDS for each in judgement.comparisons)} of {n_comparisons} comparisons hold."
    return f"{finding}: lead {lead.size:+z.3f} ({test})." + others * (n_comparisons > 1)


def _comparison(claim: Claim, comparison: Comparison, evidence: Evidence) -> Cells:
    low, high = (end if isfinite(end) else None for end in comparison.lead.interval(comparison.risk))
    return {
        "model": evidence.title(comparison.row),
        "against": _rival(claim, comparison, evidence),
        "lead": comparison.lead.size,
        "confidence": 1 - comparison.risk,
        "low": low,
        "high": high,
        "over": comparison.lead.over,
        "verdict": comparison.verdict,
    }
