"""The documents that enter a comparison, with their shares, clusters and weights."""

import logging
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from topicweft.analysis.corrections import (
    Unblurred,
    length_free_shares,
    unblurred_shares,
    unconfused_shares,
    with_dropped,
)
from topicweft.analysis.design import LEAST_CLUSTERS
from topicweft.analysis.examples import AnnotatedCorpus
from topicweft.analysis.formulas import Variable, columns_of, find_column, read_variable
from topicweft.analysis.least_squares import Estimates, LeastSquares
from topicweft.corpus import Corpus
from topicweft.errors import InputError, listing
from topicweft.models.base import TopicModel
from topicweft.models.structure.base import StructureModel
from topicweft.text.counting import count_matrix
from topicweft.text.terms import term_ids
from topicweft.text.tokens import Tokens, tokenize

log = logging.getLogger(__name__)

# A text opens with other words than it ends with, so merely stopping early moves its shares. This much of that, in a
# share's standard deviations for each unit of log length, is no finding.
_OPENING_DOUBT = 0.1


class Differences(NamedTuple):
    """Of m contrasts in K topics' shares. Each array is (K, m)."""

    plain: Estimates
    low: np.ndarray
    high: np.ndarray
    p: np.ndarray
    allowance: np.ndarray  # how much of the difference is put down to the documents' lengths


class Observations:
    """The documents, at `rows` of the corpus, whose status is ok and that have a value in every column that is used.

    Their label sets are withheld from the model, or a group's labels would decide its topics.
    """

    def __init__(
        self,
        model: TopicModel,
        corpus: Corpus,
        variables: Iterable[Variable],
        cluster: str | None = None,
        weights: str | None = None,
    ) -> None:
        self.model = model
        columns = columns_of(corpus) if cluster is not None or weights is not None else {}
        clusters = None if cluster is None else _read(cluster, columns, "C")
        weighing = None if weights is None else _read_weights(weights, columns)
        used = [one for one in (*variables, clusters, weighing) if one is not None]
        gaps = listing(list(dict.fromkeys(one.column for one in used if one.values.isna().any())))
        inference = model.inference(corpus.without_labels())
        inferred = model.share_table(corpus, inference)
        # The documents of a dropped topic stay, or dropping it would raise the shares of all the others.
        is_dropped = np.zeros(len(corpus), dtype=bool) if inference.dropped is None else inference.dropped
        status = np.where(is_dropped, "ok", inferred["status"])
        reasons = {
            f"with no value for {gaps}": np.any([one.values.isna() for one in used], axis=0),
            "with a weight of 0": np.zeros(len(corpus), dtype=bool) if weighing is None else weighing.values == 0,
            "empty or with no known word": np.isin(status, ["empty", "unknown-words"]),
            "that no topic fits": status != "ok",
        }
        is_kept, counts = np.ones(len(corpus), dtype=bool), []
        for reason, holds in reasons.items():
            if count := (is_kept & np.asarray(holds)).sum():
                counts.append(f"{count:,} {reason}")
            is_kept &= ~np.asarray(holds)
        self.rows, self.left_out = np.flatnonzero(is_kept), " and ".join(counts)
        if len(self.rows) < 3:
            without = f", without {self.left_out}" * bool(self.left_out)
            raise InputError(f"only {len(self.rows)} documents are left to compare{without}")
        if self.left_out:
            sizes = f"{len(self.rows):,} of {len(corpus):,}"
            log.warning("using %s documents; left out are %s", sizes, self.left_out)
        self.corpus, self.is_dropped = corpus.take(self.rows), is_dropped[self.rows]
        self.shares = inferred[list(model.get_feature_names_out())].to_numpy(dtype=float)[self.rows]
        self.weights = None if weighing is None else weighing.values.to_numpy(dtype=float)[self.rows]
        self.clusters = None if clusters is None else clusters.values.to_numpy(dtype=float)[self.rows]
        if self.clusters is not None and (count := len(np.unique(self.clusters))) < LEAST_CLUSTERS:
            raise InputError(
                f"the column {cluster!r} gives {count} of the {LEAST_CLUSTERS} or more clusters that an interval "
                "needs; leave out --cluster, and perhaps use the column as a group"
            )

    @cached_property
    def annotated(self) -> AnnotatedCorpus:
        return AnnotatedCorpus(self.model, self.corpus.without_labels())

    @cached_property
    def tokens(self) -> Tokens:
        return tokenize(self.corpus, self.model.tokenizer_)

    @cached_property
    def _counts(self) -> sparse.csr_array:
        words, starts = term_ids(self.tokens, self.model.vocabulary_)
        return count_matrix(words, starts[self.tokens.document_starts], len(self.model.vocabulary_))

    def _worded(self) -> tuple[np.ndarray, tuple[sparse.csr_array, np.ndarray, np.ndarray | None]]:
        """The documents with a word of the vocabulary, and what a correction needs of them."""
        rows = np.flatnonzero(np.diff(self._counts.indptr))
        counts, shares, topics = self._counts[rows], self.shares[rows], getattr(self.model, "word_topics_", None)
        shares = with_dropped(shares)
        if topics is not None and shares.shape[1] > len(topics):
            topics = np.vstack([topics, shares[:, -1] @ counts])
        return rows, (counts, shares, topics)

    @cached_property
    def unblurred(self) -> Unblurred:
        if isinstance(self.model, StructureModel):
            return unconfused_shares(self.model, self.corpus)
        (rows, evidence), shares = self._worded(), self.shares.copy()
        found = unblurred_shares(*evidence)
        shares[rows] = found.shares[:, : shares.shape[1]]
        return found._replace(shares=shares)

    @cached_property
    def length_free(self) -> np.ndarray:
        (rows, evidence), shares = self._worded(), self.shares.copy()
        shares[rows] = length_free_shares(*evidence)[:, : shares.shape[1]]
        return shares

    def regress(self, design: np.ndarray) -> LeastSquares:
        return LeastSquares(design, self.clusters, self.weights)

    def differences(self, fit: LeastSquares, contrasts: np.ndarray, alpha: float = 0.05) -> Differences:
        """Where the documents also differ in length, a difference must show in the length-free shares too."""
        lengths = np.log(np.maximum(np.diff(self.tokens.document_token_starts), 1))
        both = fit.estimate(contrasts, np.column_stack([self.shares, lengths]))
        plain = both._replace(values=both.values[:-1], sandwich=both.sandwich[:-1], pooled=both.pooled[:-1])
        signs, sizes, margins = np.where(plain.values < 0, -1, 1), np.abs(plain.values), plain.margins(alpha)
        is_uneven = both.p_values()[-1] < 0.05
        allowance = _OPENING_DOUBT * np.outer(self.shares.std(axis=0), np.abs(both.values[-1]) * is_uneven)
        p, nearest = plain.p_values(sizes - allowance), sizes - allowance - margins
        if is_uneven.any():
            free = fit.estimate(contrasts[is_uneven], self.length_free)
            agreeing = signs[:, is_uneven] * free.values
            p[:, is_uneven] = np.maximum(p[:, is_uneven], free.p_values(agreeing))
            nearest[:, is_uneven] = np.minimum(nearest[:, is_uneven], agreeing - free.margins(alpha))
        low, high = np.sort([signs * nearest, signs * (sizes + margins)], axis=0)
        return Differences(plain, low, high, p, allowance)

    def table(self, rows: dict[str, Any], columns: dict[str, np.ndarray]) -> pd.DataFrame:
        """A row for each topic and each of the m `rows`, with the (K, m) `columns`."""
        topics = pd.DataFrame({"topic_number": range(self.model.n_topics_), "topic": self.model.topic_names_})
        crossed = topics.merge(pd.DataFrame(rows), how="cross")
        return crossed.assign(**{name: values.ravel() for name, values in columns.items()})


def _read(name: str, columns: dict[str, pd.Series], function: str = "") -> Variable:
    column = find_column(name, columns)
    return read_variable(column, columns[column], function)


def _read_weights(name: str, columns: dict[str, pd.Series]) -> Variable:
    variable = _read(name, columns)
    if variable.levels is not None or variable.first_date is not None or (variable.values < 0).any():
        raise InputError(f"weights must be numbers of 0 or more, which the column {variable.column!r} is not")
    return variable
