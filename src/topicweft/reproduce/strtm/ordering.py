"""Fit models without labels and score their sentence orders, for Figure 3 and Table 6 of the strTM paper."""

from pathlib import Path
from typing import Any

import pandas as pd

from topicweft.reproduce.scores.ordering import ordering_scores
from topicweft.reproduce.scores.splits import ordering_split
from topicweft.reproduce.strtm.corpus import Prepared, read_prepared
from topicweft.reproduce.strtm.fits import Recipe, fit_record, with_tuned, write_scores


def order(
    corpus: Path,
    plan: Path,
    tuned: list[Path],
    fits: Path,
    documents: Path,
    method: str,
    fixed: dict[str, Any],
    seeds: list[int],
    threads: int,
) -> None:
    prepared = read_prepared(corpus, plan)
    recipe = Recipe(method, prepared.n_topics, with_tuned(fixed, tuned), threads)
    records, tables = [], []
    for seed in seeds:
        record, table = fit_and_order(recipe, prepared, seed, free_search=True)
        records.append({"model": method, "seed": seed, **record, "free_tau": table["free_tau"].mean()})
        tables.append(table.assign(model=method, seed=seed))
    write_scores(fits, documents, records, tables)


def fit_and_order(
    recipe: Recipe, prepared: Prepared, seed: int, *, free_search: bool
) -> tuple[dict[str, Any], pd.DataFrame]:
    """The scores of one fit, and a row for each test document."""
    train, test = ordering_split(prepared.corpus.without_labels(), prepared.fifth)
    model = recipe.fit(train, seed)
    table = ordering_scores(model, test, seed, free_search=free_search).reset_index(names="document")
    return {**fit_record(model), "tau": table["tau"].mean(), "perfect": (table["tau"] == 1).mean()}, table
