"""Fit models without labels and score their sentence orders, for Figure 3 and Table 6 of the strTM paper."""

from itertools import permutations
from math import factorial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from topicweft.corpus import Corpus
from topicweft.reproduce.strtm.corpus import Prepared, ordering_split, read_prepared
from topicweft.reproduce.strtm.fits import ModelSpec, fit_record, write_scores
from topicweft.reproduce.tuning import with_tuned
from topicweft.text.tokens import remembering_tokens

CANDIDATES = 200
_TIE = 1e-9  # scores this close, relative to their size, differ only by rounding


@remembering_tokens()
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
    spec = ModelSpec(method, prepared.n_topics, with_tuned(fixed, tuned), threads)
    records, tables = [], []
    for seed in seeds:
        record, table = fit_and_order(spec, prepared, seed)
        records.append({"model": method, "seed": seed, **record})
        tables.append(table.assign(model=method, seed=seed))
    write_scores(fits, documents, records, tables)


def fit_and_order(
    spec: ModelSpec, prepared: Prepared, seed: int, most_scored: int | None = None
) -> tuple[dict[str, Any], pd.DataFrame]:
    """The scores of one fit, and a row for each test document."""
    train, test = ordering_split(prepared.corpus.without_labels(), prepared.fifth)
    model = spec.fit(train, seed)
    table = ordering_scores(model, test.take(range(len(test))[:most_scored]), seed).reset_index(names="document")
    return {**fit_record(model), **mean_scores(table)}, table


def mean_scores(table: pd.DataFrame) -> dict[str, float]:
    return {"free_tau": table["free_tau"].mean(), "tau": table["tau"].mean(), "perfect": (table["tau"] == 1).mean()}


def kendall_tau(order: np.ndarray | list[int]) -> float:
    """1 for the original order of two or more sentences, and -1 for its reverse."""
    # scipy's can round a perfect order to just under 1, and the tables count the orders that score exactly 1.
    numbers = np.asarray(order)
    inversions = int(np.triu(numbers[:, None] > numbers).sum())
    return 1 - 4 * inversions / (len(numbers) * (len(numbers) - 1))


def candidate_orders(n_sentences: int, rng: np.random.Generator) -> np.ndarray:
    """Every order if there are at most 200; otherwise the original and 200 others, all different."""
    if factorial(n_sentences) <= CANDIDATES:
        return np.array(list(permutations(range(n_sentences))))
    original = np.arange(n_sentences)
    distinct = {original.tobytes(): original}
    while len(distinct) <= CANDIDATES:
        shuffles = rng.permuted(np.tile(original, (CANDIDATES + 1 - len(distinct), 1)), axis=1)
        distinct.update((order.tobytes(), order) for order in shuffles)
    return np.array(list(distinct.values()))


def best_at_random(scores: np.ndarray, rng: np.random.Generator) -> int:
    """Where the highest score is. A tie that always fell to the original order would inflate tau."""
    best = scores.max()
    return int(rng.choice(np.flatnonzero(scores >= best - _TIE * (1 + abs(best)))))


def ordering_scores(model: Any, corpus: Corpus, seed: int = 0) -> pd.DataFrame:
    """A row for each document of two or more sentences: `id`, `sentences`, and the `order` chosen with its `tau`.

    Those follow the paper's protocol, whose candidates always include the original. `free_order` and `free_tau` come
    from the model's own search, which has no such help. A seed gives every model the same candidates. The documents'
    labels are withheld.
    """
    documents = Corpus(document for document in corpus.without_labels() if len(document.sentences) > 1)
    rows = []
    for number, (document, scorer) in enumerate(zip(documents, model.order_scorers(documents), strict=True)):
        rng = np.random.default_rng([seed, number])
        candidates = candidate_orders(len(document.sentences), rng)
        order = candidates[best_at_random(scorer.score(candidates), rng)]
        rows.append((document.id, len(order), order.tolist(), kendall_tau(order)))
    table = pd.DataFrame(rows, columns=["id", "sentences", "order", "tau"])
    table["free_order"] = model.order(documents)["order"]
    table["free_tau"] = table["free_order"].map(kendall_tau)
    return table
