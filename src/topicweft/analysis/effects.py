"""Regress a fitted model's topics on the documents' metadata: who says what, when, and in which part."""

import logging
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from topicweft.analysis.design import LEAST_CLUSTERS, LEAST_DOCUMENTS, Design
from topicweft.analysis.formulas import CURVES, Formula, Variable, number_text
from topicweft.analysis.least_squares import LeastSquares, benjamini_hochberg
from topicweft.analysis.observations import Observations
from topicweft.analysis.scan import find_changes
from topicweft.errors import SettingsError, listing
from topicweft.models.base import TopicModel, takes_estimators
from topicweft.models.structure.base import StructureModel

log = logging.getLogger(__name__)

Measure = Literal["share", "position"]
LARGEST_CHANGE = "[largest change]"

_CORRECTION_DOUBT = 0.1  # the standard error that the topics' own errors add to a corrected effect, as a share of it
_STRETCH_DOUBT = 0.25  # the standard error of a stretch, as a share of what it adds
LEAST_SUPPORT = 3.0  # documents on which a difference between levels must in effect rest
_SPARE_DOCUMENTS = 10  # with a part, beyond the number of terms, for its position to be compared
_FAMILIES = ("term", "family")
_PLAIN, _CORRECTED = ("estimate", "low", "high"), ("corrected", "corrected_low", "corrected_high")


@takes_estimators
def effects(
    model: TopicModel,
    corpus: Any,
    formula: str,
    *,
    cluster: str | None = None,
    weights: str | None = None,
    measure: Measure = "share",
) -> pd.DataFrame:
    """How each topic's share, from 0 to 1, differs with the documents' other columns. The model is not fitted again.

    There is a row for each topic and term: `topic_number`, `topic`, `term`, `estimate`, its 95% interval from `low` to
    `high`, `p`, and `q`, which allows for every test in the table. `corrected`, from `corrected_low` to
    `corrected_high`, undoes the blur between topics that distorts `estimate`; it is NaN where the data do not
    identify it. `note` says at which values a term is taken, or why it could not be estimated.

    >>> from topicweft import StrTMPlus, effects
    >>> model = StrTMPlus(3).fit("reviews.csv")
    >>> table = effects(model, "reviews.csv", "shop + bs(date, df=4)")

    model: A fitted model.
    corpus: Whatever `read_corpus` takes, with the formula's columns.
    formula: Columns joined by `+`, or by `*` or `:` to interact, each perhaps in bs, cr, poly, log, sqrt, scale or C.
    cluster: A column, such as the author, within whose groups the documents are not independent.
    weights: A column of survey weights.
    measure: For a structure model, "position" compares where each part stands in its documents, from 0 to 1.
    """
    return Regression(model, corpus, formula, cluster, weights).effects(measure)


class Regression:
    """A formula on the documents that `Observations` keeps. Many formulas on the same documents can share `seen`."""

    def __init__(
        self,
        model: TopicModel,
        corpus: Any,
        formula: str,
        cluster: str | None = None,
        weights: str | None = None,
        *,
        seen: Observations | None = None,
    ) -> None:
        documents = model.read(corpus)
        self.model, self.formula = model, Formula(formula, documents)
        self.seen = seen = seen or Observations(model, documents, self.formula.variables.values(), cluster, weights)
        self.rows, self.left_out = seen.rows, seen.left_out
        with threadpool_limits(1):
            self.design = Design(self.formula, seen.rows, seen.clusters)
            self.fit = seen.regress(self.design.matrix)

    def references(self) -> dict[str, str]:
        """The level of each column of groups with which the others are compared."""
        return self.design.references()

    def has_trend(self) -> bool:
        return bool(self._continuous())

    def _continuous(self) -> list[Variable]:
        """Two values make two groups, and no trend."""
        variables = self.formula.variables.items()
        return [one for code, one in variables if not one.levels and self.design.data[code].nunique() > 2]

    @property
    def along(self) -> Variable:
        """What a trend follows: the formula's first curve, or else its first date, or else its first number."""
        if not self.has_trend():
            raise SettingsError(
                'a trend needs a date or a number with more than two values in the formula, such as "bs(date, df=4)"; '
                "groups are drawn by the kind groups"
            )
        return max(self._continuous(), key=lambda one: (one.function in CURVES, one.first_date is not None))

    @cached_property
    def changes(self) -> pd.DataFrame:
        """Each topic's clearest change along the trend, adjusted for the other columns."""
        with threadpool_limits(1):
            return find_changes(self.seen, self.along, self.design.without(self.along.column))

    @threadpool_limits.wrap(limits=1)
    def effects(self, measure: Measure = "share") -> pd.DataFrame:
        is_structure = isinstance(self.model, StructureModel)
        if measure not in ("share", "position") or (measure == "position" and not is_structure):
            raise SettingsError(f"the measure must be share, or for a structure model position; not {measure!r}")
        design, contrasts = self.design, self.design.contrasts()
        columns, support = self._shares(contrasts) if measure == "share" else self._positions(contrasts)
        names, notes = [], np.full(columns["p"].shape, "", dtype=object)
        for place, term in enumerate(design.terms):
            own = {name: values[:, place] for name, values in columns.items()}
            unit, size = self._unit(place, own)
            for name in _PLAIN + _CORRECTED:
                own[name] *= size
            is_thin = (support[:, place] < LEAST_SUPPORT) & all(design.variables[code].levels for code, _ in term)
            reasons = {
                design.shortages[place] or "too few documents to estimate": np.isnan(own["p"])
                | is_thin
                | bool(design.shortages[place]),
                "cannot be told apart from the other terms": np.abs(own["estimate"]) > 1 + 1e-9,
            }
            notes[:, place] = np.select(list(reasons.values()), list(reasons), design.conditions(term))
            for values in own.values():
                values[np.any(list(reasons.values()), axis=0)] = np.nan
            for name in _CORRECTED[::-1]:
                own[name][np.abs(own["corrected"]) > 1] = np.nan
            names.append(design.name(term, unit))
        if short := [name for name, why in zip(names, design.shortages, strict=True) if why]:
            least = f"{LEAST_DOCUMENTS} documents" + f" in {LEAST_CLUSTERS} clusters" * (self.seen.clusters is not None)
            log.info("not estimated, since a level needs %s: %s", least, listing(short, 8))
        columns = {name: values.clip(-1, 1) for name, values in columns.items()}
        table = self.seen.table({"term": names}, {**columns, "note": notes})
        families = [" ".join(code for code, _ in term) for term in design.terms]
        table["family"] = families * self.model.n_topics_
        if measure == "share" and self.has_trend() and self.along.function in CURVES:
            table = pd.concat([table, self._change_rows()]).sort_values("topic_number", kind="stable")
        table = table.reset_index(drop=True)
        # Real effects of one term would loosen the threshold for another, so each must also pass among its own.
        within = [table.groupby(key)["p"].transform(lambda p: benjamini_hochberg(p.to_numpy())) for key in _FAMILIES]
        table["q"] = np.max([benjamini_hochberg(table["p"].to_numpy()), *within], axis=0)
        return table[["topic_number", "topic", "term", *_PLAIN, "p", "q", *_CORRECTED, "note"]]

    def _unit(self, place: int, columns: dict[str, np.ndarray]) -> tuple[str, float]:
        """The largest unit in which a term stays within -1 to 1, as a change in a share must."""
        term = self.design.terms[place]
        slope, units = self.design.slope(term), self.design.units(term)
        # Over less than a unit, a steeper slope is possible, so its interval cannot be cut off at 1.
        names = _PLAIN if slope is not None and self.design.span(slope) < 1 else _PLAIN[:1]
        largest = np.nan_to_num(np.abs([columns[name] for name in names])).max() * (not self.design.shortages[place])
        return next(((name, size) for name, size in units.items() if largest * size <= 1 + 1e-9), ("", 1.0))

    def _shares(self, contrasts: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """The (K, m) columns of the table, and the support of each estimate."""
        seen = self.seen
        found, unblurred = seen.differences(self.fit, contrasts), seen.unblurred
        estimates, corrected = found.plain.values, self.fit.estimate(contrasts, unblurred.shares)
        doubt = 1.96 * np.hypot(_CORRECTION_DOUBT, _STRETCH_DOUBT * (1 - 1 / unblurred.stretch)) * corrected.values
        margins = np.hypot(corrected.margins(), doubt)
        # What each side of the contrast would then have must be a share, give or take the same error.
        sides = self.fit.sides(contrasts, unblurred.shares)
        slack = corrected.margins() * np.abs(sides[0] - sides[1]) / np.maximum(np.abs(corrected.values), 1e-300)
        is_possible = ((sides >= -slack) & (sides <= 1 + slack)).all(axis=0)
        # Undoing blur enlarges a difference. It can neither turn one round nor show one that the shares do not.
        agrees = (estimates * corrected.values > 0) & ((found.p < 0.05) | (np.abs(corrected.values) <= margins))
        values = np.where(
            unblurred.is_identified(seen.shares)[:, None] & is_possible & agrees, corrected.values, np.nan
        )
        inward = np.hypot(margins, (1 - unblurred.least) * values)
        low, high = values - np.where(values > 0, inward, margins), values + np.where(values > 0, margins, inward)
        columns = estimates, found.low, found.high, found.p, values, low, high
        named = dict(zip((*_PLAIN, "p", *_CORRECTED), columns, strict=True))
        return named, np.broadcast_to(found.plain.support, estimates.shape)

    def _positions(self, contrasts: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """The same for the parts' places. NaN for a part that too few documents have."""
        seen, shape = self.seen, (self.model.n_topics_, len(contrasts))
        columns, support = {name: np.full(shape, np.nan) for name in (*_PLAIN, "p", *_CORRECTED)}, np.zeros(shape)
        for topic, places in enumerate(seen.annotated.mean_positions().T):
            has = ~np.isnan(places)
            clusters, weights = (None if one is None else one[has] for one in (seen.clusters, seen.weights))
            is_varied = clusters is None or len(set(clusters)) >= LEAST_CLUSTERS
            if has.sum() < self.design.matrix.shape[1] + _SPARE_DOCUMENTS or not is_varied:
                continue
            # Among the documents with this part, a level may be missing. The terms that do not need it still stand.
            scales = np.linalg.norm(self.design.matrix, axis=0)
            _, singular, directions = np.linalg.svd(self.design.matrix[has] / scales, full_matrices=False)
            directions, scaled = directions[singular > 1e-9], contrasts / scales
            is_known = np.linalg.norm(scaled @ directions.T, axis=1) > (1 - 1e-9) * np.linalg.norm(scaled, axis=1)
            fit = LeastSquares(self.design.matrix[has] / scales @ directions.T, clusters, weights)
            found = fit.estimate(scaled @ directions.T, places[has, None])
            values, margins = found.values[0], found.margins()[0]
            results = values, values - margins, values + margins, found.p_values()[0]
            for name, result in zip((*_PLAIN, "p"), results, strict=True):
                columns[name][topic, is_known] = result[is_known]
            support[topic] = found.support
        return columns, support

    def _change_rows(self) -> pd.DataFrame:
        rows = self.changes.rename(columns={"difference": "estimate"})
        notes = [describe_change(row) for row in rows.itertuples()]
        return rows.assign(term=self.along.column + LARGEST_CHANGE, family=LARGEST_CHANGE, note=notes)


def describe_change(row: Any) -> str:
    """A row of `changes` in words."""
    if row.change == "too few documents":
        return "too few documents to estimate"
    start, end = row.start, row.end
    if isinstance(start, pd.Timestamp):
        form = "%Y-%m-%d %H:%M" if start != end and end - start < pd.Timedelta(days=1) else "%Y-%m-%d"
        start, end = start.strftime(form), end.strftime(form)
    else:
        start, end = number_text(start), number_text(end)
    if row.change == "none":
        return f"no clear change; from {start} on, against before"
    if row.change in ("rise", "fall"):
        return f"{row.change} from {start} on"
    return f"{row.change} at {start}" if start == end else f"{row.change} from {start} to {end}"
