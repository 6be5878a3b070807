"""Regress a fitted model's topics on the documents' metadata: who says what, when, and in which part."""

import logging
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import stdtr, stdtrit
from threadpoolctl import threadpool_limits

from topicweft.analysis.corrections import confusion_of, unblurred_shares, unmix
from topicweft.analysis.examples import AnnotatedCorpus
from topicweft.analysis.formulas import Formula, find_column, read_variable
from topicweft.analysis.labelling import read_for, was_labelled
from topicweft.arrays.ragged import owners
from topicweft.corpus import Corpus
from topicweft.errors import InputError, SettingsError, listing
from topicweft.models.base import TopicModel
from topicweft.models.sentence_labels import label_key
from topicweft.models.structure.base import StructureModel
from topicweft.text.tokens import count_matrix, term_ids, tokenize

log = logging.getLogger(__name__)

Measure = Literal["share", "position"]

_FEW = 10  # documents in a group, or labelled sentences of a topic
_FEW_CLUSTERS = 30
_STRETCH_DOUBT = 0.25  # the standard error of a stretch, as a share of what it adds
_MOST_LEVERAGE = 0.25  # a point of a trend must rest on about four documents
_POINTS, _TYPICAL_ROWS, _MOST_LINES = 41, 200, 6


def effects(
    model: TopicModel, corpus: Any, formula: str, *, cluster: str | None = None, measure: Measure = "share"
) -> pd.DataFrame:
    """How each topic's share, from 0 to 1, differs with the documents' other columns. The model is not fitted again.

    There is a row for each topic and term: `topic_number`, `topic`, `term`, `estimate`, its 95% interval from `low` to
    `high`, `p`, and `q`, which allows for testing every topic. `corrected`, from `corrected_low` to `corrected_high`,
    undoes the blur between topics that makes `estimate` too small.

    >>> from topicweft import StrTMPlus, effects
    >>> model = StrTMPlus(3).fit("reviews.csv")
    >>> table = effects(model, "reviews.csv", "shop + bs(date, df=4)")

    model: A fitted model.
    corpus: Whatever `read_corpus` takes, with the formula's columns.
    formula: Columns joined by `+`, or by `*` or `:` to interact, each perhaps in bs, cr, poly, log, sqrt, scale or C.
    cluster: A column, such as the author, within whose groups the documents are not independent.
    measure: For a structure model, "position" compares where each part stands in its documents, from 0 to 1.
    """
    return Regression(model, corpus, formula, cluster).effects(measure)


class Fit(NamedTuple):
    coefficients: np.ndarray  # (p, K)
    covariances: np.ndarray  # (K, p, p)
    degrees_of_freedom: int

    def contrasts(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The (K, m) values of (m, p) sums of the coefficients, and their standard errors."""
        variances = np.einsum("mp,kpm->km", weights, self.covariances @ weights.T)
        return (weights @ self.coefficients).T, np.sqrt(np.maximum(variances, 0))

    @property
    def quantile(self) -> float:
        return float(stdtrit(self.degrees_of_freedom, 0.975))


def least_squares(design: np.ndarray, outcomes: np.ndarray, clusters: np.ndarray | None = None) -> Fit:
    """Each of the (n, K) outcomes on the (n, p) design, with HC2 errors, or CR1 errors for (n,) clusters."""
    n, p = design.shape
    basis, triangle = np.linalg.qr(design)
    influence = np.linalg.solve(triangle, basis.T).T
    coefficients = influence.T @ outcomes
    residuals, slack = outcomes - design @ coefficients, 1 - (basis**2).sum(axis=1)
    # A document alone in its group has no residual, which would pass for no error.
    residuals[slack < 1e-9], slack = np.sqrt((residuals**2).sum(axis=0) / (n - p)), np.where(slack < 1e-9, 1, slack)
    groups = np.arange(n) if clusters is None else np.unique(clusters, return_inverse=True)[1]
    n_groups, members = groups.max() + 1, sparse.csr_array((np.ones(n), (groups, np.arange(n))))
    residuals /= np.sqrt(slack)[:, None] if clusters is None else np.sqrt((n_groups - 1) * (n - p) / n_groups / (n - 1))
    sums = (members @ (influence * column[:, None]) for column in residuals.T)
    return Fit(coefficients, np.array([part.T @ part for part in sums]), n - p if clusters is None else n_groups - 1)


class Regression:
    """A formula on the documents that have both a known word and all of its columns.

    Their label sets are withheld from the model, or a group's labels would decide its topics.
    """

    def __init__(self, model: TopicModel, corpus: Any, formula: str, cluster: str | None = None) -> None:
        self.model, self._source = model, read_for(model, corpus)
        self.formula = Formula(formula, self._source)
        is_complete, clusters = self.formula.is_complete(), None
        columns = [one for one in self.formula.variables.values() if one.values.isna().any()]
        if cluster is not None:
            name = find_column(cluster, self.formula.columns)
            clusters = read_variable(name, self.formula.columns[name], "C")
            is_complete &= clusters.values.notna().to_numpy()
            columns += [clusters] * bool(clusters.values.isna().any())
        self.annotated = annotated = AnnotatedCorpus(model, self._source.without_labels())
        self.rows = np.flatnonzero(is_complete & annotated.has_known_word)
        gaps = listing(list(dict.fromkeys(one.column for one in columns)))
        reasons = {
            f"with no value for {gaps}": ~is_complete,
            "empty or with no known word": is_complete & ~annotated.has_known_word,
        }
        self.left_out = " and ".join(f"{rows.sum():,} {reason}" for reason, rows in reasons.items() if rows.any())
        if len(self.rows) < 3:
            raise InputError(
                f"only {len(self.rows)} documents are left to compare"
                + f", without {self.left_out}" * bool(self.left_out)
            )
        if self.left_out:
            log.warning(
                "using %s of %s documents; left out are %s",
                f"{len(self.rows):,}",
                f"{len(self._source):,}",
                self.left_out,
            )
        self.design, self.terms, self._data = self.formula.design(self.rows)
        self._clusters = None if clusters is None else clusters.values.to_numpy()[self.rows]
        self._check_groups(cluster)
        with threadpool_limits(1):
            self._plain = least_squares(self.design, annotated.inference.shares[self.rows], self._clusters)

    def _check_groups(self, cluster: str | None) -> None:
        for code, variable in self.formula.variables.items():
            sizes = self._data[code].value_counts()
            if variable.levels and (rare := [variable.levels[level] for level in sizes.index[sizes < _FEW]]):
                log.warning(
                    "%s: under %d documents have %s, so trust those intervals less",
                    variable.column,
                    _FEW,
                    listing(rare),
                )
        if self._clusters is not None and (n_clusters := len(np.unique(self._clusters))) < _FEW_CLUSTERS:
            if n_clusters == 1:
                raise InputError(
                    f"the column {cluster!r} has the same value in every document, so it gives no clusters"
                )
            log.warning("with only %d clusters in %r, the intervals may be too narrow", n_clusters, cluster)

    def references(self) -> dict[str, str]:
        """The level of each column of groups with which the others are compared."""
        grouped = ((code, one) for code, one in self.formula.variables.items() if one.levels)
        return {one.column: (one.levels or [])[self._data[code].cat.categories[0]] for code, one in grouped}

    @threadpool_limits.wrap(limits=1)
    def effects(self, measure: Measure = "share") -> pd.DataFrame:
        if measure not in ("share", "position") or (
            measure == "position" and not isinstance(self.model, StructureModel)
        ):
            raise SettingsError(f"the measure must be share, or for a structure model position; not {measure!r}")
        terms = np.eye(len(self.terms))[1:]
        if measure == "share":
            (estimates, errors), freedom = self._plain.contrasts(terms), np.array([[self._plain.degrees_of_freedom]])
            shares, stretch = self._corrected_shares()
            corrected, spread = least_squares(self.design, shares, self._clusters).contrasts(terms)
            spread = self._plain.quantile * np.hypot(spread, _STRETCH_DOUBT * (1 - 1 / stretch) * corrected)
        else:
            estimates, errors, freedom = self._positions(terms)
            corrected = spread = np.full(estimates.shape, np.nan)
        margins = stdtrit(freedom, 0.975) * errors
        p = 2 * stdtr(freedom, -np.abs(estimates) / np.maximum(errors, 1e-12))
        q = np.where(np.isnan(p), np.nan, _benjamini_hochberg(np.nan_to_num(p, nan=1)))
        columns = {
            **{"estimate": estimates, "low": estimates - margins, "high": estimates + margins, "p": p, "q": q},
            **{"corrected": corrected, "corrected_low": corrected - spread, "corrected_high": corrected + spread},
        }
        return self._table({"term": self.terms[1:]}, columns)

    def _table(self, rows: dict[str, Any], columns: dict[str, np.ndarray]) -> pd.DataFrame:
        topics = pd.DataFrame({"topic_number": range(self.model.n_topics_), "topic": self.model.topic_names_})
        return topics.merge(pd.DataFrame(rows), how="cross").assign(
            **{name: one.ravel() for name, one in columns.items()}
        )

    def _corrected_shares(self) -> tuple[np.ndarray, float]:
        model, corpus = self.model, self.annotated.corpus.take(self.rows)
        if isinstance(model, StructureModel):
            return _unconfused(model, self._source.take(self.rows)), 1.0
        tokens, shares = tokenize(corpus, model.tokenizer_), self.annotated.inference.shares[self.rows]
        words, starts = term_ids(tokens, model.vocabulary_)
        counts = count_matrix(words, starts[tokens.document_starts], len(model.vocabulary_))
        filled, corrected = np.diff(counts.indptr) > 0, shares.copy()
        corrected[filled], stretch = unblurred_shares(
            counts[filled], shares[filled], getattr(model, "word_topics_", None)
        )
        if stretch > 1:
            log.info("this model's topics overlap, so its anchor words stretch the corrected effects by %.2f", stretch)
        return corrected, stretch

    def _positions(self, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """(K, m) estimates and errors, and (K, 1) degrees of freedom. NaN for a part that too few documents have."""
        found = np.full((3, self.model.n_topics_, len(terms)), np.nan)
        for topic, places in enumerate(self.annotated.mean_positions()[self.rows].T):
            has = ~np.isnan(places)
            design, clusters = self.design[has], None if self._clusters is None else self._clusters[has]
            is_varied = clusters is None or len(set(clusters)) > 1
            if has.sum() >= len(terms) + _FEW and is_varied and np.linalg.matrix_rank(design) == design.shape[1]:
                fit = least_squares(design, places[has, None], clusters)
                found[:2, topic], found[2, topic] = np.vstack(fit.contrasts(terms)), fit.degrees_of_freedom
        return found[0], found[1], found[2, :, :1]

    def has_trend(self) -> bool:
        return any(variable.levels is None for variable in self.formula.variables.values())

    def trend(self, by_group: bool = False) -> pd.DataFrame:
        """Each topic's share along the formula's first date or spline, or else its first number, with a 95% band.

        It is NaN where documents are too few. The other columns keep their values.
        The columns are `topic_number`, `topic`, `group`, `x`, `share`, `low` and
        `high`, and `attrs["x"]` names the column that varies. `by_group` gives a line for each of the first groups.
        """
        variables = self.formula.variables
        if not self.has_trend():
            raise SettingsError('a trend needs a date or a number in the formula, such as "bs(date, df=4)"')
        along = max(
            variables.values(),
            key=lambda one: (one.levels is None, one.function in ("bs", "cr", "poly"), one.first_date is not None),
        )
        codes = [code for code, one in variables.items() if one.column == along.column and one.levels is None]
        grid = np.linspace(self._data[codes[0]].min(), self._data[codes[0]].max(), _POINTS)
        typical = self._data.sample(min(_TYPICAL_ROWS, len(self._data)), random_state=0)
        data = typical.iloc[np.tile(np.arange(len(typical)), _POINTS)].reset_index(drop=True)
        data = data.assign(**dict.fromkeys(codes, np.repeat(grid, len(typical))))
        lines = {"": data}
        for code, one in variables.items():
            if by_group and one.levels and "" in lines and len(levels := data[code].cat.categories) <= _MOST_LINES:
                lines = {
                    one.levels[level]: data.assign(**{code: pd.Categorical([level] * len(data), levels)})
                    for level in levels
                }
        weights = [
            self.formula.redesign(line).reshape(_POINTS, len(typical), -1).mean(axis=1) for line in lines.values()
        ]
        shares, errors = self._plain.contrasts(np.vstack(weights))
        leverages = np.square(np.linalg.solve(np.linalg.qr(self.design).R.T, np.vstack(weights).T)).sum(axis=0)
        shares[:, leverages > _MOST_LEVERAGE] = np.nan  # a spline swings wildly where there are no documents
        rows = {"group": np.repeat(list(lines), _POINTS), "x": along.as_given(np.tile(grid, len(lines)))}
        margins = self._plain.quantile * errors
        columns = {"share": shares, "low": shares - margins, "high": shares + margins}
        table = self._table(rows, {name: values.clip(0, 1) for name, values in columns.items()})
        table.attrs["x"] = along.column
        return table


def _benjamini_hochberg(p: np.ndarray) -> np.ndarray:
    """Each column's q values. Importing scipy.stats for this would take longer than the regression."""
    order, q = np.argsort(-p, axis=0), np.empty_like(p)
    scaled = np.take_along_axis(p, order, axis=0) * len(p) / np.arange(len(p), 0, -1)[:, None]
    np.put_along_axis(q, order, np.minimum.accumulate(scaled, axis=0), axis=0)
    return q


def _unconfused(model: StructureModel, corpus: Corpus) -> np.ndarray:
    """(D, K). Labelled sentences that the fit never saw give the confusion, or else the posteriors' own doubt."""
    posteriors = model.sentence_posteriors(corpus.without_labels())
    numbers = {label_key(name): number for number, name in enumerate(model.topic_names_)}
    labels = (label for one in corpus for label in one.sentence_labels or [None] * len(one.sentences))
    documents = owners(np.cumsum([0, *(len(document.sentences) for document in corpus)]))
    known = np.array([numbers.get(label_key(label), -1) if label else -1 for label in labels])
    truth = (known[:, None] == np.arange(model.n_topics_)) * (~was_labelled(model, corpus))[documents, None] * 1.0
    confusion = np.where(
        truth.sum(axis=0)[:, None] >= _FEW, confusion_of(truth, posteriors), confusion_of(posteriors, posteriors)
    )
    sums = sparse.csr_array((np.ones(len(documents)), (documents, np.arange(len(documents))))) @ posteriors
    return unmix(sums / sums.sum(axis=1, keepdims=True), confusion)
