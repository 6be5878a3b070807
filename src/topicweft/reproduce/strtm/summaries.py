"""What the strTM paper's tables share: reading the saved scores, and the columns that every table has."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from topicweft.files import read_json
from topicweft.methods import METHODS
from topicweft.reproduce.datasets.facts import CorpusFacts
from topicweft.reproduce.strtm.rows import SUPERVISION

Corpora = dict[str, CorpusFacts]

STAND_IN_NOTE = (
    "Columns named paper are the authors' figures on their own corpus. A stand-in is another corpus, "
    "so compare the ranking of the models there, not the values."
)


def spread_note(n_seeds: int) -> str:
    return f"Mean ± standard deviation over {n_seeds} seeds." if n_seeds > 1 else "One seed, so no spread."


def corpus_of(path: Path) -> str:
    """Scores lie in <corpus>/<stage>/."""
    return path.parent.parent.name


def read_fits(paths: Iterable[Path]) -> pd.DataFrame:
    return pd.DataFrame([{"corpus": corpus_of(path), **record} for path in paths for record in read_json(path)])


def read_documents(paths: Iterable[Path], task: str | None = None) -> pd.DataFrame:
    lines = ((path, line) for path in paths for line in path.read_text(encoding="utf-8").splitlines())
    rows = ({"corpus": corpus_of(path), **json.loads(line)} for path, line in lines)
    return pd.DataFrame([row for row in rows if task is None or row["task"] == task])


def read_paper(path: Path) -> dict[str, Any]:
    return yaml.safe_load(path.read_text(encoding="utf-8"))


def model_title(model: str) -> str:
    return METHODS[model].title if model in METHODS else model


def corpus_columns(name: str, corpora: Corpora) -> dict[str, Any]:
    return {"corpus": name, "paper_corpus": corpora[name].stands_for, "stand_in": corpora[name].stand_in}


def annotation_rows(
    fits: pd.DataFrame, corpora: Corpora, printed: dict[str, Any]
) -> Iterator[tuple[dict[str, Any], pd.DataFrame, dict[str, float]]]:
    """Each row's first columns, its fits and the paper's figures. A corpus's rows as in the paper come first."""
    for name, of_corpus in fits.groupby("corpus", sort=False):
        rows = [(model, saw, runs) for (model, saw), runs in of_corpus.groupby(["model", "saw"], sort=False)]
        for model, saw, runs in sorted(rows, key=lambda row: (row[0] not in SUPERVISION, not _as_printed(*row[:2]))):
            theirs = printed.get(corpora[name].stands_for or "", {}).get(model, {}) if _as_printed(model, saw) else {}
            yield {**corpus_columns(name, corpora), "model": model_title(model), "saw": saw}, runs, theirs


def mean_and_spread(name: str, by_seed: Iterable[float]) -> dict[str, float]:
    values = pd.Series(list(by_seed), dtype=float)
    return {name: values.mean(), f"{name}_sd": values.std()}


def converged(runs: pd.DataFrame) -> dict[str, str | None]:
    known = runs["converged"].dropna()
    return {"converged": f"{sum(known)} of {len(known)}" if len(known) else None}


def t_test(first: np.ndarray, second: np.ndarray, *, paired: bool) -> float:
    """The two-sided p-value, by Welch's test unless `paired`. NaN where nothing varies."""
    from scipy import stats  # slow to import, and most tables do without it

    if all(np.ptp(sample) < 1e-12 for sample in ([first - second] if paired else [first, second])):
        return np.nan
    return float((stats.ttest_rel(first, second) if paired else stats.ttest_ind(first, second, equal_var=False)).pvalue)


def _as_printed(model: str, saw: str) -> bool:
    return model in SUPERVISION and SUPERVISION[model][0] == saw
