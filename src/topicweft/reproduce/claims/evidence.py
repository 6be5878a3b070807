"""Gather a run's saved scores, and the papers' printed ones, into the evidence that claims are judged by."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, field
from math import comb
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from topicweft.analysis.coherence import TOP_TERMS
from topicweft.models.methods import METHODS
from topicweft.reproduce.claims.verdicts import Scores, exactly, share_of
from topicweft.reproduce.datasets.plan import Corpora, CorpusFacts
from topicweft.reproduce.phrasectm.settings import OTHER_BASELINES, PAPER_ROWS, VARIANTS
from topicweft.reproduce.phrasectm.study import labelling_times, read_logs
from topicweft.reproduce.phrasectm.tables import read_rows
from topicweft.reproduce.strtm import EQUAL_SUPERVISION, EXAMPLES, LABELS, NOTHING, SUPERVISION, THROUGHOUT
from topicweft.reproduce.strtm.tables import corpus_of, read_documents, read_fits
from topicweft.reproduce.tables import read_paper, read_table

PLANTED = "planted data"  # no corpus has a space in its name

_UNLABELLED = "The corpus has no sentence labels."
_STRUCTURE_TITLES = {
    **{name: method.title for name, method in METHODS.items()},
    "labels": "with document labels",
    "throughout": "with them on every sentence",
    "aligned": "without labels",
    "top": "high fitness",
    "bottom": "low fitness",
    "reviews": "on reviews",
}
_CONDITIONS = {LABELS: "labels", THROUGHOUT: "throughout", NOTHING: "aligned"}
_FILM_REVIEWS = "imdb"

_NO_EDGES = "Stage two found no edges."
_PHRASE_TITLES = {
    **{name: variant.title for name, variant in VARIANTS.items()},
    **OTHER_BASELINES,
    "phrasectm": "PhraseCTM with our defaults",
    "words": "the count of words",
    "phrases": "the count of phrases",
    "cohesion": "in its own order",
    "truth": "the planted topics",
    "phrasectm-strong": "PhraseCTM with kappa 10",
    "variational": "stage two as printed",
    "monte-carlo": "Monte Carlo EM",
}
_ENOUGH_SEEDS = 3

ByRow = dict[tuple[str, str], dict[str, Scores]]


class Measure(NamedTuple):
    title: str
    table: str  # that has its figures; {} stands for 3 or 4
    lacking: str = "The run has no such score."  # why a corpus may be without it
    lower_is_better: bool = False
    synthetic: bool = False  # it is taken on PLANTED, and not on the run's corpora
    needs_reference: bool = False


@dataclass
class Evidence:
    """`ours` is keyed by measure and corpus, `theirs` by measure and the paper's corpus, and both then by row.

    `equal` is keyed as `ours` is, and has the scores that take the place of those on equal terms.
    """

    corpora: dict[str, CorpusFacts]
    measures: dict[str, Measure]
    titles: dict[str, str]  # of models, and of the conditions that follow a slash
    equal_terms: str  # what they are, for this paper
    ours: ByRow = field(default_factory=lambda: defaultdict(dict))
    equal: ByRow = field(default_factory=lambda: defaultdict(dict))
    theirs: dict[tuple[str, str | None], dict[str, float]] = field(default_factory=lambda: defaultdict(dict))

    def title(self, row: str | float) -> str:
        if not isinstance(row, str):
            return f"{row:g}"
        model, *conditions = (self.titles.get(part, part) for part in row.split("/"))
        return model + "".join(f" ({condition})" for condition in conditions)


_STRUCTURE_MEASURES = {
    "kl": Measure("KL", "strtm_table2_transitions", _UNLABELLED, lower_is_better=True),
    "accuracy": Measure("Accuracy", "strtm_table{}_annotation", _UNLABELLED),
    "held_out": Measure("Accuracy with no labels known", "strtm_table{}_annotation", _UNLABELLED),
    "recall": Measure("Recall", "strtm_table{}_annotation", _UNLABELLED),
    "precision": Measure("Precision", "strtm_table{}_annotation", _UNLABELLED),
    "fitness": Measure("Held-out accuracy", "strtm_table5_fitness", _UNLABELLED),
    "tau": Measure("Tau", "strtm_figure3_ordering", "The run has no film reviews to compare with."),
    "free_tau": Measure("Free tau", "strtm_figure3_ordering"),
    "perfect": Measure("Share in perfect order", "strtm_figure3_ordering"),
}


_SAME_SUPERVISION = "every model is held to a document's labels on every sentence"
_SAME_CARE = (
    "every model has the same choice of starts, TNG is tuned, short topics gain nothing, and the reference holds no "
    "fitted page"
)


def strtm_evidence(
    corpora: Corpora, paper: Path, annotation_fits: list[Path], annotated: list[Path], ordered: list[Path]
) -> Evidence:
    evidence = Evidence(corpora, _STRUCTURE_MEASURES, _STRUCTURE_TITLES, _SAME_SUPERVISION)
    for path in annotation_fits:
        _add_fits(evidence, corpus_of(path), read_fits([path]).query("task == 'whole'"))
    for path in annotated:
        _add_accuracies(evidence, corpus_of(path), read_documents([path]))
    for path in ordered:
        _add_orders(evidence, corpus_of(path), read_documents([path]))
    _add_printed_structure_figures(evidence, read_paper(paper))
    _add_reviews(evidence)
    return evidence


def _add_labeller(
    evidence: Evidence, key: tuple[str, str], model: str, saw: str, scores: Scores, half: str = ""
) -> None:
    """A bare model has the paper's supervision, and on equal terms the same as all the others."""
    suffix = half and f"/{half}"
    if saw != EXAMPLES:
        evidence.ours[key][f"{model}/{_CONDITIONS[saw]}{suffix}"] = scores
    if saw == SUPERVISION.get(model, [saw])[0]:
        evidence.ours[key][model + suffix] = scores
    elif saw == EQUAL_SUPERVISION[model]:
        evidence.equal[key][model + suffix] = scores


def _add_fits(evidence: Evidence, corpus: str, fits: pd.DataFrame) -> None:
    for (model, saw), runs in fits.sort_values("seed").groupby(["model", "saw"]):
        kl = np.array(runs["kl"].tolist())
        _add_labeller(evidence, ("kl", corpus), model, saw, Scores(kl.mean(axis=1), kl.mean(axis=0), "labels", corpus))
        for measure in ("recall", "precision"):
            _add_labeller(evidence, (measure, corpus), model, saw, Scores(runs[measure].to_numpy()))


def _add_accuracies(evidence: Evidence, corpus: str, documents: pd.DataFrame) -> None:
    for (task, model, saw), scored in documents.groupby(["task", "model", "saw"]):
        if task == "fitness":
            for half, of_half in scored.groupby("half"):
                _add_labeller(evidence, ("fitness", corpus), model, saw, _accuracy(of_half, half), half)
        elif measure := {"whole": "accuracy", "held-out": "held_out"}.get(task):
            _add_labeller(evidence, (measure, corpus), model, saw, _accuracy(scored, corpus))


def _accuracy(scored: pd.DataFrame, pairing: str) -> Scores:
    """Accuracy is a ratio of sums, so a document weighs in its error by its sentences (the delta method)."""
    by_seed, by_document = (scored.groupby(name)[["right", "labelled"]].mean() for name in ("seed", "document"))
    right, labelled = by_document.to_numpy().T
    parts = (right - labelled * right.sum() / labelled.sum()) / labelled.mean()
    return Scores((by_seed["right"] / by_seed["labelled"]).to_numpy(), parts, "documents", pairing)


def _add_orders(evidence: Evidence, corpus: str, documents: pd.DataFrame) -> None:
    documents["perfect"] = (documents["tau"] == 1).astype(float)
    for model, scored in documents.groupby("model"):
        for measure in ("tau", "free_tau", "perfect"):
            by_seed, by_document = (scored.groupby(name)[measure].mean().to_numpy() for name in ("seed", "document"))
            evidence.ours[measure, corpus][model] = Scores(by_seed, by_document, "documents", corpus)


def _add_printed_structure_figures(evidence: Evidence, paper: dict[str, Any]) -> None:
    for table in ("table2", "table3", "table4", "table5", "figure3"):
        for corpus, models in paper[table].items():
            for model, figures in models.items():
                for name, figure in figures.items():
                    measure, row = ("fitness", f"{model}/{name}") if name in ("top", "bottom") else (name, model)
                    evidence.theirs[measure, corpus][row] = figure


def _add_reviews(evidence: Evidence) -> None:
    """Put each model's tau on the film reviews beside its tau on the ads. The paper's own reviews come first."""
    originals = [
        name for name, facts in evidence.corpora.items() if facts.stands_for == "Review" and not facts.stand_in
    ]
    on_reviews = dict(evidence.ours["tau", next(iter(originals), _FILM_REVIEWS)])
    for corpus in evidence.corpora:
        evidence.ours["tau", corpus] |= {f"{model}/reviews": scores for model, scores in on_reviews.items()}
    printed = evidence.theirs["tau", "Review"]
    evidence.theirs["tau", "Ads"] |= {f"{model}/reviews": figure for model, figure in printed.items()}


_PHRASE_MEASURES = {
    "per_document": Measure("Per document", "phrasectm_table1_corpora"),
    "npmi": Measure("NPMI", "phrasectm_figure3_npmi", needs_reference=True),
    "npmi_unfitted": Measure(
        "NPMI", "phrasectm_figure3_npmi", "The run does not rank phrases by cohesion.", needs_reference=True
    ),
    "edges": Measure("Edges", "phrasectm_stage_two_recurrence"),
    "recurring": Measure("Share of edges that recur", "phrasectm_stage_two_recurrence", _NO_EDGES),
    "found": Measure(
        "Share of planted pairs found", "claims_comparisons", "No correlation was planted.", synthetic=True
    ),
    "true": Measure("Share of edges that were planted", "claims_comparisons", _NO_EDGES, synthetic=True),
    "minutes": Measure(
        "Minutes",
        "phrasectm_table2_labelling",
        "It needs human participants, and the run has no times.",
        lower_is_better=True,
    ),
}


def no_phrase_evidence(corpora: Corpora) -> Evidence:
    return Evidence(corpora, _PHRASE_MEASURES, _PHRASE_TITLES, _SAME_CARE)


def phrasectm_evidence(
    corpora: dict[str, CorpusFacts],
    paper: Path,
    statistics: Path,
    npmi: Path,
    npmi_by_topic: Path,
    planted: Path,
    halves: list[Path],
    own_halves: list[Path],
    study_logs: list[Path],
) -> Evidence:
    evidence = no_phrase_evidence(corpora)
    for row in read_table(statistics).query("source == 'ours'").to_dict("records"):
        counts = {kind: exactly(row[kind] / row["documents"]) for kind in ("words", "phrases")}
        evidence.ours["per_document", row["corpus"]] = counts
    ranked = set(read_rows([npmi]).query("ranking != 'probability'")["model"])
    _add_npmi(evidence, read_table(npmi_by_topic), list(map(read_table, own_halves)), ranked)
    _add_planted(evidence, read_rows([planted]))
    _add_edges(evidence, read_rows(halves))
    for (corpus, model), times in labelling_times(read_logs(study_logs)).dropna().groupby(["corpus", "model"]):
        minutes = times["minutes"].to_numpy()
        evidence.ours["minutes", corpus][METHODS[model].title] = Scores(
            minutes.mean(keepdims=True), minutes, "participants"
        )
    _add_printed_phrase_figures(evidence, read_paper(paper))
    return evidence


def npmi_scores(topics: pd.DataFrame, column: str, corpus: str, *, padded: bool) -> Scores:
    """One model's mean over its topics' pairs. If `padded`, the pairs that a short topic lacks score 0."""
    terms = topics["terms_by_probability" if "by_probability" in column else "terms"]
    weights = terms.map(lambda n: comb(n, 2) / comb(TOP_TERMS, 2))
    if not padded:
        weights /= weights.groupby(topics["seed"]).transform("mean").clip(lower=1e-9)
    by_seed, by_topic = ((topics[column] * weights).groupby(topics[one]).mean().to_numpy() for one in ("seed", "topic"))
    # Topics are no random sample, so their variance is used only where there are too few seeds.
    return Scores(by_seed) if len(by_seed) >= _ENOUGH_SEEDS else Scores(by_seed, by_topic, "topics", corpus)


def _add_padded(scores: ByRow, topics: pd.DataFrame, ranked: Container[str]) -> None:
    """In a reference with no fitted page. The `ranked` models also get a row for their own order of phrases."""
    for (corpus, model), own in topics.groupby(["corpus", "model"]):
        unfitted = "_unfitted" if "npmi_unfitted" in own and own["npmi_unfitted"].notna().all() else ""
        rows = scores["npmi_unfitted", corpus]
        rows[model] = npmi_scores(own, f"npmi_by_probability{unfitted}", corpus, padded=True)
        if model in ranked:
            rows[f"{model}/cohesion"] = npmi_scores(own, f"npmi{unfitted}", corpus, padded=True)


def _add_npmi(evidence: Evidence, topics: pd.DataFrame, halves: list[pd.DataFrame], ranked: Container[str]) -> None:
    """The paper's protocol has its measure and its baselines. Equal terms have the padded measure and our own."""
    _add_padded(evidence.ours, topics, ranked)
    for half in halves:
        _add_padded(evidence.equal, half, ranked)
    for corpus, of_corpus in topics.groupby("corpus"):
        for row, model in PAPER_ROWS.items():
            if len(own := of_corpus[of_corpus["model"] == model]):
                evidence.ours["npmi", corpus][row] = npmi_scores(own, "npmi_by_probability", corpus, padded=False)
        evidence.equal["npmi", corpus] = (evidence.equal if halves else evidence.ours)["npmi_unfitted", corpus]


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


def _add_printed_phrase_figures(evidence: Evidence, paper: dict[str, Any]) -> None:
    for corpus, values in paper["table1"]["rows"].items():
        printed = dict(zip(paper["table1"]["columns"], values, strict=True))
        evidence.theirs["per_document", corpus] = {
            kind: printed[f"{kind}_per_document"] for kind in ("words", "phrases")
        }
    for row in paper["table2"]["rows"]:
        evidence.theirs["minutes", row["corpus"].capitalize()][METHODS[row["model"]].title] = row["minutes"]
