"""The plain way to order sentences: a ridge regression from their terms to their relative position."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge

from topicweft.arrays.ragged import offsets
from topicweft.corpus import Corpus
from topicweft.models.structure.ordering import FunctionScorer, neutral_order
from topicweft.reproduce.strtm import RIDGE
from topicweft.reproduce.strtm.corpus import development_split, ordering_split, read_prepared, sentences_of
from topicweft.reproduce.strtm.fits import write_scores
from topicweft.reproduce.strtm.ordering import kendall_tau, mean_scores, ordering_scores

_PENALTIES = (1.0, 3.0, 10.0, 30.0)


class PositionRidge:
    def __init__(self, train: Corpus) -> None:
        self._terms = TfidfVectorizer(token_pattern=r"\w+|[^\w\s]", ngram_range=(1, 2), min_df=2, binary=True)
        self._table = self._terms.fit_transform(sentences_of(train))
        self._true = [(place + 0.5) / len(one.sentences) for one in train for place in range(len(one.sentences))]

    def fit(self, penalty: float) -> Self:
        self._ridge = Ridge(penalty).fit(self._table, self._true)
        return self

    def order_scorers(self, corpus: Corpus) -> Iterator[FunctionScorer]:
        """An order scores the covariance of its places with the predicted ones."""
        return (FunctionScorer(partial(_agreement, places)) for places in self._places(corpus))

    def order(self, corpus: Corpus) -> pd.DataFrame:
        orders = []
        for document, places in zip(corpus, self._places(corpus), strict=True):
            start = neutral_order(document.sentences, 0)  # or ties would fall to the true order
            orders.append(start[np.argsort(places[start], kind="stable")].tolist())
        return pd.DataFrame({"order": orders})

    def _places(self, corpus: Corpus) -> list[np.ndarray]:
        places = self._ridge.predict(self._terms.transform(sentences_of(corpus)))
        return np.split(places, offsets([len(document.sentences) for document in corpus])[1:-1])


def order_by_ridge(corpus: Path, plan: Path, fits: Path, documents: Path, seeds: list[int]) -> None:
    """Each corpus gets the penalty that orders its development fifth best. A seed changes only the candidates."""
    prepared = read_prepared(corpus, plan)
    train, held_out = development_split(prepared.corpus, prepared.fifth)
    held_out = Corpus(document for document in held_out if len(document.sentences) > 1)
    trial = PositionRidge(train)
    penalty = max(_PENALTIES, key=lambda one: trial.fit(one).order(held_out)["order"].map(kendall_tau).sum())
    train, test = ordering_split(prepared.corpus, prepared.fifth)
    model, records, tables = PositionRidge(train).fit(penalty), [], []
    for seed in seeds:
        table = ordering_scores(model, test, seed).reset_index(names="document").assign(model=RIDGE, seed=seed)
        records.append({"model": RIDGE, "seed": seed, "converged": None, "penalty": penalty, **mean_scores(table)})
        tables.append(table)
    write_scores(fits, documents, records, tables)


def _agreement(places: np.ndarray, orders: np.ndarray) -> np.ndarray:
    return places[orders] @ np.linspace(-1, 1, len(places))
