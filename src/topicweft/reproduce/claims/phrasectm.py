"""The evidence on the PhraseCTM paper's claims."""

from math import comb
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from topicweft.analysis.coherence import TOP_TERMS
from topicweft.methods import METHODS
from topicweft.reproduce.claims.evidence import PLANTED, Evidence, Measure
from topicweft.reproduce.config.phrasectm import VARIANTS
from topicweft.reproduce.datasets.facts import CorpusFacts
from topicweft.reproduce.phrasectm.notes import read_paper, read_rows
from topicweft.reproduce.scores.labelling import labelling_times, read_logs
from topicweft.reproduce.scores.leads import Scores, exactly, share_of

_NO_EDGES = "Stage two found no edges."
_MEASURES = {
    "per_document": Measure("Per document"),
    "npmi": Measure("NPMI"),
    "npmi_unfitted": Measure("NPMI", "The run does not rank phrases by cohesion."),
    "edges": Measure("Edges"),
    "recurring": Measure("Share of edges that recur", _NO_EDGES),
    "found": Measure("Share of planted pairs found", "No correlation was planted.", made_up=True),
    "true": Measure("Share of edges that were planted", _NO_EDGES, made_up=True),
    "minutes": Measure("Minutes", "It needs human participants, and the run has no times.", lower_is_better=True),
}
_TITLES = {
    **{name: variant.title for name, variant in VARIANTS.items()},
    "phrasectm": "PhraseCTM with our defaults",
    "words": "the count of words",
    "phrases": "the count of phrases",
    "cohesion": "by cohesion",
    "variational": "stage two as printed",
    "monte-carlo": "Monte Carlo EM",
}
_ENOUGH_SEEDS = 3


def phrasectm_evidence(
    corpora: dict[str, CorpusFacts],
    paper: Path,
    statistics: Path,
    npmi: Path,
    npmi_by_topic: Path,
    planted: Path,
    halves: list[Path],
    study_logs: list[Path],
) -> Evidence:
    evidence = Evidence(corpora, _MEASURES, _TITLES)
    for row in _read_csv(statistics).query("source == 'ours'").to_dict("records"):
        counts = {kind: exactly(row[kind] / row["documents"]) for kind in ("words", "phrases")}
        evidence.ours["per_document", row["corpus"]] = counts
    _add_npmi(evidence, read_rows([npmi]), _read_csv(npmi_by_topic))
    _add_planted(evidence, read_rows([planted]))
    _add_edges(evidence, read_rows(halves))
    for (corpus, model), times in labelling_times(read_logs(study_logs)).dropna().groupby(["corpus", "model"]):
        minutes = times["minutes"].to_numpy()
        evidence.ours["minutes", corpus][METHODS[model].title] = Scores(
            minutes.mean(keepdims=True), minutes, "participants"
        )
    _add_printed(evidence, read_paper(paper))
    return evidence


def _read_csv(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, converters={"corpus": str})


def _add_npmi(evidence: Evidence, fits: pd.DataFrame, topics: pd.DataFrame) -> None:
    """Pairs that a short topic lacks score 0, so a fit's score is the mean of its topics' and none gains by them."""
    topics["filled"] = topics["terms"].map(lambda terms: comb(terms, 2) / comb(TOP_TERMS, 2))
    by_cohesion = set(fits.query("ranking == 'cohesion'")["model"])
    for (corpus, model), own in topics.groupby(["corpus", "model"]):
        unfitted = "_unfitted" if "npmi_unfitted" in own and own["npmi_unfitted"].notna().all() else ""
        columns = {("npmi", model): "npmi_by_probability", ("npmi_unfitted", model): f"npmi_by_probability{unfitted}"}
        if model in by_cohesion:
            columns["npmi_unfitted", f"{model}/cohesion"] = f"npmi{unfitted}"
        for (measure, row), column in columns.items():
            padded = own[column] * own["filled"]
            by_seed, by_topic = (padded.groupby(own[name]).mean().to_numpy() for name in ("seed", "topic"))
            # A fit's topics are not a sample of anything. Their spread only stands in for that of too few seeds.
            enough = len(by_seed) >= _ENOUGH_SEEDS
            evidence.ours[measure, corpus][row] = (
                Scores(by_seed) if enough else Scores(by_seed, by_topic, "topics", corpus)
            )


def _add_planted(evidence: Evidence, fits: pd.DataFrame) -> None:
    """The cases are pooled."""
    fits["hits"] = (fits["found"] * fits["planted_pairs"]).fillna(0)
    for method, own in fits.groupby("stage_two"):
        sums = own.groupby("seed")[["hits", "planted_pairs", "edges"]].sum()
        for measure, total, unit in (("found", "planted_pairs", "planted pairs"), ("true", "edges", "edges")):
            if sums[total].all():
                shares = (sums["hits"] / sums[total]).to_numpy()
                evidence.ours[measure, PLANTED][method] = share_of(shares, int(sums[total].sum()), unit)


def _add_edges(evidence: Evidence, halves: pd.DataFrame) -> None:
    for row in halves.to_dict("records"):
        evidence.ours["edges", row["corpus"]][row["stage_two"]] = exactly(row["edges"])
        # An edge that recurs is mostly an edge of both halves, so the sum would count it twice.
        if n_edges := max(row["edges_first_half"], row["edges_second_half"]):
            recurring = share_of(np.array([row["recurring"]]), n_edges, "edges")
            evidence.ours["recurring", row["corpus"]][row["stage_two"]] = recurring


def _add_printed(evidence: Evidence, paper: dict[str, Any]) -> None:
    for corpus, values in paper["table1"]["rows"].items():
        printed = dict(zip(paper["table1"]["columns"], values, strict=True))
        evidence.theirs["per_document", corpus] = {
            kind: printed[f"{kind}_per_document"] for kind in ("words", "phrases")
        }
    for row in paper["table2"]["rows"]:
        evidence.theirs["minutes", row["corpus"].capitalize()][METHODS[row["model"]].title] = row["minutes"]
