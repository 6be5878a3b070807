"""The evidence on the strTM paper's claims."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from topicweft.methods import METHODS
from topicweft.reproduce.claims.evidence import Evidence, Measure
from topicweft.reproduce.scores.leads import Scores
from topicweft.reproduce.strtm.rows import LABELS, NOTHING, SUPERVISION
from topicweft.reproduce.strtm.summaries import Corpora, corpus_of, read_documents, read_fits, read_paper

_UNLABELLED = "The corpus has no sentence labels."
_MEASURES = {
    "kl": Measure("KL", _UNLABELLED, lower_is_better=True),
    "accuracy": Measure("Accuracy", _UNLABELLED),
    "recall": Measure("Recall", _UNLABELLED),
    "precision": Measure("Precision", _UNLABELLED),
    "fitness": Measure("Held-out accuracy", _UNLABELLED),
    "tau": Measure("Tau", "The run has no film reviews to compare with."),
    "free_tau": Measure("Free tau"),
    "perfect": Measure("Share in perfect order"),
}
_TITLES = {
    **{name: method.title for name, method in METHODS.items()},
    "labels": "with document labels",
    "aligned": "without labels",
    "top": "high fitness",
    "bottom": "low fitness",
    "reviews": "on reviews",
}
_CONDITIONS = {LABELS: "labels", NOTHING: "aligned"}
_FILM_REVIEWS = "imdb"


def strtm_evidence(
    corpora: Corpora, paper: Path, annotation_fits: list[Path], annotated: list[Path], ordered: list[Path]
) -> Evidence:
    evidence = Evidence(corpora, _MEASURES, _TITLES)
    for path in annotation_fits:
        _add_fits(evidence, corpus_of(path), read_fits([path]).query("task == 'whole'"))
    for path in annotated:
        _add_accuracies(evidence, corpus_of(path), read_documents([path]))
    for path in ordered:
        _add_orders(evidence, corpus_of(path), read_documents([path]))
    _add_printed(evidence, read_paper(paper))
    _add_reviews(evidence)
    return evidence


def _row(model: str, saw: str) -> str:
    return f"{model}/{_CONDITIONS[saw]}" if saw in SUPERVISION.get(model, ())[1:] else model


def _add_fits(evidence: Evidence, corpus: str, fits: pd.DataFrame) -> None:
    for (model, saw), runs in fits.sort_values("seed").groupby(["model", "saw"]):
        row, kl = _row(model, saw), np.array(runs["kl"].tolist())
        evidence.ours["kl", corpus][row] = Scores(kl.mean(axis=1), kl.mean(axis=0), "labels", corpus)
        for measure in ("recall", "precision"):
            evidence.ours[measure, corpus][row] = Scores(runs[measure].to_numpy())


def _add_accuracies(evidence: Evidence, corpus: str, documents: pd.DataFrame) -> None:
    for (task, model, saw), scored in documents.groupby(["task", "model", "saw"]):
        if task == "whole":
            evidence.ours["accuracy", corpus][_row(model, saw)] = _accuracy(scored, corpus)
        else:
            for half, of_half in scored.groupby("half"):
                evidence.ours["fitness", corpus][f"{model}/{half}"] = _accuracy(of_half, half)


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


def _add_printed(evidence: Evidence, paper: dict[str, Any]) -> None:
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
