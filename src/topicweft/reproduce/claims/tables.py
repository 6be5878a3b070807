"""The claims table, the table of our improvements, and their summaries."""

from pathlib import Path

import pandas as pd
import yaml
from pydantic import ValidationError

from topicweft.errors import SettingsError
from topicweft.reproduce.claims.evidence import Evidence
from topicweft.reproduce.claims.phrasectm import phrasectm_evidence
from topicweft.reproduce.claims.rows import Cells, verdict_rows
from topicweft.reproduce.claims.strtm import strtm_evidence
from topicweft.reproduce.datasets.facts import CorpusFacts
from topicweft.reproduce.scores.claims import NEGLIGIBLE, NOT_TESTABLE, RISK, Claim
from topicweft.reproduce.tables import write_table
from topicweft.settings import Section

_PAPERS = {"strtm": "strTM", "phrasectm": "PhraseCTM"}
_LEAD_NOTE = (
    f"A lead is positive where the model named first is the better, and under {NEGLIGIBLE} it counts as none. A claim"
    f" must hold against every rival by a {1 - RISK:.0%} interval. To fail against one of several takes a wider one."
    " With one seed, a verdict is about those fits alone."
)
_STAND_IN_NOTE = "A verdict on a stand-in says whether the claim carries over, not whether the paper was right."


class ClaimsFile(Section):
    claims: list[Claim]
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
    study_logs: list[Path],
    claims: list[Path],
    improvements: list[Path],
    comparisons: list[Path],
    summaries: list[Path],
    corpora: dict[str, dict[str, CorpusFacts]],
) -> None:
    """`listed` and `printed` have a file for each paper in `corpora`, which holds those that the run has."""
    papers = {}
    for (paper, facts), claims_file, figures in zip(corpora.items(), listed, printed, strict=True):
        if paper == "strtm":
            evidence = strtm_evidence(facts, figures, annotation_fits, annotated, ordered)
        else:
            statistics, npmi, npmi_by_topic, planted = phrase_scores
            evidence = phrasectm_evidence(facts, figures, statistics, npmi, npmi_by_topic, planted, halves, study_logs)
        papers[paper] = read_claims(claims_file), evidence
    write_verdicts(papers, claims, improvements, comparisons, summaries)


def write_verdicts(
    papers: dict[str, tuple[ClaimsFile, Evidence]],
    claims: list[Path],
    improvements: list[Path],
    comparisons: list[Path],
    summaries: list[Path],
) -> None:
    verdicts: dict[str, list[Cells]] = {"claims": [], "improvements": []}
    compared: list[Cells] = []
    for paper, (listed, evidence) in papers.items():
        for kind, of_kind in listed:
            rows = []
            for claim in of_kind:
                about = {"paper": _PAPERS[paper], "id": claim.id}
                for row, behind in verdict_rows(claim, evidence):
                    rows.append({**about, "claim": claim.claim, "section": claim.section, **row})
                    compared += [about | each for each in behind]
            paths = [path for path in summaries if path.stem == f"{kind}_summary_{paper}"]
            caption = f"The {_PAPERS[paper]} paper's claims" if kind == "claims" else f"Our changes to {_PAPERS[paper]}"
            _write_summary(rows, of_kind, evidence, paths, caption)
            verdicts[kind] += rows
    notes = ["Verdicts are about the models as printed. Paper figure is the authors'.", _LEAD_NOTE, _STAND_IN_NOTE]
    write_table(pd.DataFrame(verdicts["claims"]), claims, "The papers' claims, and whether they hold", notes)
    ours = pd.DataFrame(verdicts["improvements"]).drop(columns=["section", "paper_figure"])
    write_table(ours, improvements, "Our improvements, and whether they hold", [_LEAD_NOTE])
    write_table(pd.DataFrame(compared), comparisons, "Every comparison behind the verdicts", [_LEAD_NOTE])


def _write_summary(rows: list[Cells], claims: list[Claim], evidence: Evidence, paths: list[Path], caption: str) -> None:
    """A row for each claim that some corpus could test, and a column for each corpus."""
    verdicts = {(row["id"], row["corpus"]): row["verdict"] for row in rows if row["verdict"] != NOT_TESTABLE}
    tested = {claim for claim, _ in verdicts}
    headings = {name: name + "*" * facts.stand_in for name, facts in evidence.corpora.items()}
    headings |= {corpus: corpus for _, corpus in verdicts if corpus not in headings}
    cells = [
        [claim.short, *(verdicts.get((claim.id, corpus), "") for corpus in headings)]
        for claim in claims
        if claim.id in tested
    ]
    notes = []
    if any(facts.stand_in for facts in evidence.corpora.values()):
        notes.append("* A stand-in for the paper's corpus.")
    if any("" in row for row in cells):
        notes.append("A cell is empty where the corpus cannot test the claim.")
    if untested := [claim.short for claim in claims if claim.id not in tested]:
        notes.append(f"Not testable here: {'. '.join(untested)}.")
    write_table(pd.DataFrame(cells, columns=["the claim", *headings.values()]), paths, caption, notes)
