"""The tables of verdicts on the papers' claims and on our improvements, with their reasons and summaries."""

from collections.abc import Iterator, Mapping
from math import isfinite
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from pydantic import Field, ValidationError

from topicweft.errors import SettingsError
from topicweft.reproduce.claims.evidence import PLANTED, Evidence, phrasectm_evidence, strtm_evidence
from topicweft.reproduce.claims.verdicts import (
    ALPHA,
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    NEGLIGIBLE,
    NOT_TESTED,
    Claim,
    Comparison,
    Judgement,
    judge,
)
from topicweft.reproduce.datasets.plan import Corpora, CorpusFacts
from topicweft.reproduce.tables import write_table
from topicweft.settings import Section

_PAPERS = {"strtm": "strTM", "phrasectm": "PhraseCTM"}
_CAPTIONS = {
    "claims": "The {} paper's claims",
    "questions": "Our own questions about {} as printed, which its paper does not ask",
    "improvements": "Our changes to {}",
}
_LEAD_NOTE = (
    f"A lead is positive where the model named first is the better, and under {NEGLIGIBLE} it counts as none. A claim"
    f" must hold against every rival by a {1 - ALPHA:.0%} interval. To fail against one of several takes a wider one."
    " With one seed, a verdict is about those fits alone."
)
_STAND_IN_NOTE = "A verdict on a stand-in says whether the claim carries over, not whether the paper was right."

Cells = dict[str, Any]

_BESIDE = " / "
_NO_CORPUS = CorpusFacts("", None, stand_in=False)
_AGAINST_A_THRESHOLD = {HOLDS: "is above", FAILS: "is not above", INCONCLUSIVE: "may or may not be above"}


class ClaimsFile(Section):
    claims: list[Claim]
    questions: list[Claim] = Field(default=[])  # ours, about the model as printed
    improvements: list[Claim]


def read_claims(path: Path) -> ClaimsFile:
    try:
        return ClaimsFile.model_validate(yaml.safe_load(path.read_text(encoding="utf-8")))
    except (ValidationError, yaml.YAMLError) as error:
        raise SettingsError(f"{path} is not a list of claims: {error}") from None


def judge_claims(
    listed: list[Path],
    printed: list[Path],
    annotation_fits: list[Path],
    annotated: list[Path],
    ordered: list[Path],
    phrase_scores: list[Path],
    halves: list[Path],
    own_halves: list[Path],
    study_logs: list[Path],
    claims: list[Path],
    questions: list[Path],
    improvements: list[Path],
    comparisons: list[Path],
    summaries: list[Path],
    corpora: dict[str, Corpora],
) -> None:
    """`listed` and `printed` have a file for each paper in `corpora`, which holds those that the run has."""
    verdicts: dict[str, list[Cells]] = {kind: [] for kind in _CAPTIONS}
    compared: list[Cells] = []
    for (paper, facts), claims_file, figures in zip(corpora.items(), listed, printed, strict=True):
        if paper == "strtm":
            evidence = strtm_evidence(facts, figures, annotation_fits, annotated, ordered)
        else:
            statistics, npmi, npmi_by_topic, planted = phrase_scores
            evidence = phrasectm_evidence(
                facts, figures, statistics, npmi, npmi_by_topic, planted, halves, own_halves, study_logs
            )
        for kind, of_kind in read_claims(claims_file):
            rows = []
            for claim in of_kind:
                about = {"paper": _PAPERS[paper], "id": claim.id}
                for row, behind in verdict_rows(claim, evidence):
                    rows.append({**about, "short": claim.short, "claim": claim.claim, "section": claim.section, **row})
                    compared += [about | each for each in behind]
            paths = [path for path in summaries if path.stem == f"{kind}_summary_{paper}"]
            _write_summary(rows, of_kind, evidence, paths, _CAPTIONS[kind].format(_PAPERS[paper]))
            verdicts[kind] += rows
    notes = ["Verdicts are about the models as printed. Paper figure is the authors'.", _LEAD_NOTE, _STAND_IN_NOTE]
    notes.append("On equal terms is a second verdict, where the paper's protocol treats the models differently.")
    write_table(pd.DataFrame(verdicts["claims"]), claims, "The papers' claims, and whether they hold", notes)
    for kind, paths in ("questions", questions), ("improvements", improvements):
        ours = pd.DataFrame(verdicts[kind]).drop(columns=["section", "paper_figure"], errors="ignore")
        write_table(ours, paths, f"Our {kind}, and the verdicts on them", [_LEAD_NOTE])
    write_table(pd.DataFrame(compared), comparisons, "Every comparison behind the verdicts", [_LEAD_NOTE])


def _write_summary(rows: list[Cells], claims: list[Claim], evidence: Evidence, paths: list[Path], caption: str) -> None:
    """A row for each claim that some corpus could test, and a column for each corpus."""
    verdicts = {(row["id"], row["corpus"]): _both_verdicts(row) for row in rows if row["our_figure"]}
    tested = {claim for claim, _ in verdicts}
    headings = {
        name: name + "*" * facts.stand_in + " (not the paper's)" * (not facts.stands_for)
        for name, facts in evidence.corpora.items()
    }
    headings |= {corpus: corpus for _, corpus in verdicts if corpus not in headings}
    cells = [
        [claim.short, *(verdicts.get((claim.id, corpus), "") for corpus in headings)]
        for claim in claims
        if claim.id in tested
    ]
    notes = []
    if any(facts.stand_in for facts in evidence.corpora.values()):
        notes.append("* A stand-in for the paper's corpus.")
    if any(_BESIDE in verdict for verdict in verdicts.values()):
        notes.append(f"Where a cell has two verdicts, the second is on equal terms: {evidence.equal_terms}.")
    if any("" in row for row in cells):
        notes.append("A cell is empty where the corpus cannot test the claim.")
    if untested := [claim.short for claim in claims if claim.id not in tested]:
        notes.append(f"Not tested: {'. '.join(untested)}.")
    write_table(pd.DataFrame(cells, columns=["the claim", *headings.values()]), paths, caption, notes)


def _both_verdicts(row: Cells) -> str:
    return _BESIDE.join(dict.fromkeys(filter(None, [row["verdict"], row["on_equal_terms"]])))


def verdict_rows(claim: Claim, evidence: Evidence) -> Iterator[tuple[Cells, list[Cells]]]:
    """A claim's row for each corpus, with a row for each comparison behind it."""
    if not claim.measure:
        yield _untested(claim, claim.untestable), []
        return
    measure = evidence.measures[claim.measure]
    corpora = {PLANTED: _NO_CORPUS} if measure.synthetic else evidence.corpora
    corpora = {name: facts for name, facts in corpora.items() if claim.made_for in (None, facts.stands_for)}
    if not corpora:
        yield _untested(claim, f"The run has neither the paper's {claim.made_for} corpus nor a stand-in for it."), []
    for name, facts in corpora.items():
        scores = evidence.ours[claim.measure, name]
        judgement = judge(claim, scores, lower_is_better=measure.lower_is_better)
        if facts.stand_in and claim.stand_ins is not None and name not in claim.stand_ins:
            judgement = Judgement(NOT_TESTED, [])
            reason = f"It is about the paper's {claim.made_for} corpus, and this stand-in is another kind of text."
        else:
            reason = _reason(claim, judgement, evidence) if judgement.comparisons else measure.lacking
        again = _on_equal_terms(claim, evidence, name) if judgement.comparisons else None
        if again:
            reason += f" On equal terms: {_reason(claim, again, evidence)}"
        printed = _figures(claim, evidence, evidence.theirs[claim.measure, facts.stands_for], "g")
        row = {
            "corpus": name,
            "stand_in": facts.stand_in,
            "verdict": judgement.verdict,
            "on_equal_terms": again.verdict if again else "",
            "paper_figure": claim.printed or (printed and f"{printed} (on {facts.stands_for})"),
            "our_figure": _figures(claim, evidence, {row: each.mean for row, each in scores.items()}, "z.3f")
            if judgement.comparisons
            else "",
            "table": measure.table.format(4 if facts.stands_for == "Review" else 3),
            "reason": reason,
        }
        compared = [("the paper's", each) for each in judgement.comparisons]
        compared += [("equal", each) for each in (again.comparisons if again else ())]
        yield row, [{"corpus": name, "terms": terms, **_comparison(claim, each, evidence)} for terms, each in compared]


def _on_equal_terms(claim: Claim, evidence: Evidence, corpus: str) -> Judgement | None:
    """None where they change none of the claim's scores, or where the run lacks some."""
    measure = evidence.measures[claim.measure or ""]
    usual, equal = (scores[claim.measure or "", corpus] for scores in (evidence.ours, evidence.equal))
    if equal.keys().isdisjoint(row for pair in claim.pairs for row in pair):
        return None
    # A score in another reference cannot be set beside one in the first.
    judgement = judge(
        claim, equal if measure.needs_reference else usual | equal, lower_is_better=measure.lower_is_better
    )
    return judgement if judgement.comparisons else None


def _untested(claim: Claim, reason: str | None) -> Cells:
    blank: Cells = {"corpus": None, "stand_in": None}
    blank |= {"verdict": NOT_TESTED, "on_equal_terms": ""}
    return {**blank, "paper_figure": claim.printed, "our_figure": "", "table": "", "reason": reason}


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
    verb = worst.finding if is_model or claim.matches else _AGAINST_A_THRESHOLD.get(worst.verdict, worst.finding)
    finding = f"{evidence.title(worst.row)} {verb} {_rival(claim, worst, evidence)}"
    if isfinite(lead.error):
        interval = " to ".join(f"{end:+z.3f}" for end in lead.interval(worst.alpha))
        test = f"{100 - 100 * worst.alpha:.3g}% interval {interval}; {lead.over}" if lead.error else lead.over
    else:
        test = "an error needs at least two seeds or observations"
    if judgement.verdict == HOLDS:
        others = f" That is the closest of {n_comparisons} comparisons."
    else:
        others = f" {sum(each.verdict == HOLDS for each in judgement.comparisons)} of {n_comparisons} comparisons hold."
    return f"{finding}: lead {lead.size:+z.3f} ({test})." + others * (n_comparisons > 1)


def _comparison(claim: Claim, comparison: Comparison, evidence: Evidence) -> Cells:
    low, high = (end if isfinite(end) else None for end in comparison.lead.interval(comparison.alpha))
    return {
        "model": evidence.title(comparison.row),
        "against": _rival(claim, comparison, evidence),
        "score": comparison.scores[0],
        "its_score": comparison.scores[1],
        "lead": comparison.lead.size,
        "confidence": 1 - comparison.alpha,
        "low": low,
        "high": high,
        "over": comparison.lead.over,
        "verdict": comparison.verdict,
    }
