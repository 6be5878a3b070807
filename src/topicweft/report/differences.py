"""How the topics differ with the documents' other columns: the report's groups, effects and changes."""

import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from topicweft.analysis.design import LEAST_DOCUMENTS, Design, Term, shortage
from topicweft.analysis.effects import LEAST_SUPPORT, Regression
from topicweft.analysis.formulas import Variable, number_text
from topicweft.analysis.groups import Groups
from topicweft.analysis.least_squares import benjamini_hochberg
from topicweft.analysis.trends import Trend, trend
from topicweft.analysis.wording import Wording
from topicweft.corpus import Corpus
from topicweft.errors import InputError
from topicweft.models.base import TopicModel

log = logging.getLogger(__name__)

CLEAR = 0.05  # a difference counts if its q is under this

_TYPICAL_ROWS = 2000
_WIDE_SPREAD = 100  # one unit of such a column, as of an income, is too small a step to read
_SIZES = ("estimate", "low", "high", "corrected", "corrected_low", "corrected_high")


class Grouping(NamedTuple):
    """One column of groups."""

    column: str
    names: list[str]
    sizes: list[int]
    table: pd.DataFrame  # that of `compare`
    contrasts: pd.DataFrame  # `group` against `other`, or against all the rest where that is empty; as in `effects`
    adjusted_for: list[str]
    left_out: str

    @property
    def shown(self) -> list[int]:
        """The groups that are large enough for their shares to mean something."""
        return [place for place, size in enumerate(self.sizes) if size >= LEAST_DOCUMENTS]

    @property
    def clear(self) -> pd.DataFrame:
        return self.contrasts[self.contrasts["q"] < CLEAR]


class Effect(NamedTuple):
    """One term of the formula."""

    kind: str  # level, slope, curve, interaction or nested
    columns: list[str]
    meaning: str  # what is compared with what, in words
    rows: pd.DataFrame  # of `effects`, one for each topic

    @property
    def clear(self) -> pd.DataFrame:
        return self.rows[self.rows["q"] < CLEAR].sort_values("estimate", ascending=False, kind="stable")


class Changes(NamedTuple):
    along: Variable
    table: pd.DataFrame  # that of `changes`, and `when` in words
    adjusted_for: list[str]
    trend: Trend | None

    @property
    def clear(self) -> pd.DataFrame:
        return self.table[self.table["q"] < CLEAR].sort_values("difference", ascending=False, kind="stable")


class Differences(NamedTuple):
    groupings: list[Grouping]
    formula: str | None = None
    regression: Regression | None = None
    table: pd.DataFrame | None = None  # that of `effects`
    effects: Sequence[Effect] = ()
    changes: Changes | None = None


def find_differences(
    model: TopicModel,
    corpus: Corpus,
    formula: str | None,
    kept: Sequence[str],
    cluster: str | None,
    weights: str | None,
) -> Differences:
    """By the formula's columns, each adjusted for the others, and by each `kept` column of groups on its own."""
    found, sources = Differences([]), {}
    if formula is not None:
        regression = Regression(model, corpus, formula, cluster, weights)
        table = regression.effects()
        effects = _effects(regression.design, table)
        found = Differences([], formula, regression, table, effects, _changes(regression))
        for one in regression.design.variables.values():
            if one.levels:
                sources[one.column] = Groups(model, corpus, _as_groups(one.column), cluster, weights), regression, table
    for column in kept:
        if column not in sources:
            try:
                groups = Groups(model, corpus, _as_groups(column), cluster, weights)
                alone = Regression(model, corpus, _as_groups(column), seen=groups.seen)
                sources[column] = groups, alone, alone.effects()
            except InputError as error:
                log.warning("the page has no table by %r: %s", column, error)
    return found._replace(groupings=[_grouping(*source, len(sources)) for source in sources.values()])


def _as_groups(column: str) -> str:
    return f"C({column})"


def _others(design: Design, column: str) -> list[str]:
    return list(dict.fromkeys(one.column for one in design.variables.values() if one.column != column))


def _grouping(groups: Groups, regression: Regression, effects: pd.DataFrame, n_families: int) -> Grouping:
    """Each column is one more chance of a false finding, so q is multiplied by `n_families`."""
    design, column, n_topics = regression.design, groups.variable.column, regression.model.n_topics_
    wording = Wording(groups.seen, groups.places)
    terms = [", ".join(wording.terms(group, k)) for group in range(len(groups.names) + 1) for k in range(n_topics)]
    code, variable = next((code, one) for code, one in design.variables.items() if one.column == column and one.levels)
    levels = [(variable.levels or [])[level] for level in design.data[code].cat.categories]
    own = [place for place, term in enumerate(design.terms) if code in dict(term)]
    if len(levels) == 2 and len(own) == 1 and len(design.terms[own[0]]) == 1:
        rows = _rows_of(effects, own[0]).assign(group=levels[1], other=levels[0])
        mirror = {"estimate": -rows["estimate"], "low": -rows["high"], "high": -rows["low"]}
        mirrored = rows.assign(group=levels[0], other=levels[1], **mirror)
        contrasts = pd.concat([rows, mirrored], ignore_index=True)
        n_families = 1 if len(design.terms) > 1 else n_families  # its q already allows for the formula's others
    else:
        contrasts = _against_the_rest(regression, code, levels)
    contrasts["q"] *= n_families
    table, sizes = groups.table.assign(wording=terms), groups.sizes.tolist()
    return Grouping(column, groups.names, sizes, table, contrasts, _others(design, column), groups.seen.left_out)


@threadpool_limits.wrap(limits=1)
def _against_the_rest(regression: Regression, code: str, levels: list[str]) -> pd.DataFrame:
    """Each group against all the other documents, while the other columns keep their values.

    The formula's own terms compare with one group, which tells a reader little about a third.
    """
    design, seen = regression.design, regression.seen
    categories, places = design.data[code].cat.categories, design.data[code].cat.codes.to_numpy()
    typical = design.data
    if len(typical) > _TYPICAL_ROWS or seen.weights is not None:
        typical = typical.sample(_TYPICAL_ROWS, random_state=0, weights=seen.weights, replace=True)
    as_each = (typical.assign(**{code: pd.Categorical([one] * len(typical), categories)}) for one in categories)
    means = np.array([design.of(data).mean(axis=0) for data in as_each])
    others = np.bincount(places, seen.weights) * (1 - np.eye(len(levels)))
    found = seen.differences(regression.fit, means - others / others.sum(axis=1, keepdims=True) @ means)
    is_short = [any(shortage(side, seen.clusters) for side in (places == n, places != n)) for n in range(len(levels))]
    is_able = ~np.array(is_short) & (found.plain.support >= LEAST_SUPPORT) & (np.abs(found.plain.values) <= 1)
    columns = {"estimate": found.plain.values, "low": found.low, "high": found.high, "p": found.p}
    rows = {"group": levels, "other": levels[::-1] if len(levels) == 2 else ""}
    table = seen.table(rows, {name: np.where(is_able, one.clip(-1, 1), np.nan) for name, one in columns.items()})
    return table.assign(q=benjamini_hochberg(table["p"].to_numpy()), note="")


def _rows_of(table: pd.DataFrame, place: int) -> pd.DataFrame:
    return table[table.groupby("topic_number").cumcount() == place]


def _effects(design: Design, table: pd.DataFrame) -> list[Effect]:
    effects, known = [], [set(), *({code for code, _ in term} for term in design.terms)]
    for place, term in enumerate(design.terms):
        rows, variables = _rows_of(table, place), [design.variables[code] for code, _ in term]
        name, first, step = rows["term"].iloc[0], variables[0], 1
        # In `a:b` without `a`, the term is the effect of `a` within one level of `b`, and no difference between levels.
        within = [code for code, _ in term if set(dict(term)) - {code} not in known]
        if any(one.size for one in variables):
            kind = "curve"
        elif len(term) > 1:
            kind = "nested" if within else "interaction"
        elif first.levels:
            kind = "level"
            rows = rows.assign(group=first.levels[term[0].place], other=design.references()[first.column])
        else:
            kind = "slope"
            if name == first.column and (spread := design.data[term[0].code].std()) >= _WIDE_SPREAD:
                step = 10 ** int(np.log10(spread))
                rows = rows.assign(**{column: step * rows[column] for column in _SIZES})
        meaning = "" if kind == "curve" else _meaning(design, term, name, within, step)
        effects.append(Effect(kind, [one.column for one in variables], meaning, rows))
    return effects


def _meaning(design: Design, term: Term, name: str, within: list[str], step: int) -> str:
    compared, conditions = [], []
    for code, place in term:
        one = design.variables[code]
        if one.levels and code in within:
            conditions.append(f"where {one.column} is {one.levels[place]}")
        elif one.levels:
            compared.append(f"where {one.column} is {one.levels[place]}, against {design.references()[one.column]}")
        else:
            unit = re.search(r"per ([\w.+-]+)\]", name) if code == design.slope(term) else None
            compared.append(f"for each {_unit_of(one, unit[1] if unit else f'{step:,}' * (step > 1))}")
    if len(compared) > 1:
        compared = ["the joint effect of " + " and ".join(f"({part})" for part in compared)]
    halved = re.search(r" / (\d+)$", name)
    return "; ".join([*compared, *conditions]) + (f", divided by {halved[1]}" if halved else "")


def _unit_of(variable: Variable, size: str) -> str:
    if variable.function == "scale" and not size:
        return f"standard deviation of {variable.column}"
    if variable.function:
        return f"{size or 'unit'} of {variable.function}({variable.column})"
    return f"{size or ('unit' if variable.first_date is None else 'year')} of {variable.column}"


def _changes(regression: Regression) -> Changes | None:
    if not regression.has_trend():
        return None
    along, curves = regression.along, None
    with suppress(InputError):  # too few documents for a curve
        curves = trend(regression)
    table = regression.changes.assign(when=[_when(row, along) for row in regression.changes.itertuples()])
    return Changes(along, table, _others(regression.design, along.column), curves)


def _when(row: Any, along: Variable) -> str:
    if not row.q < CLEAR:
        return ""
    is_lasting = row.change in ("rise", "fall")
    if along.first_date is None:
        start, end = number_text(row.start), number_text(row.end)
        stretch = f"{start} or more" if is_lasting else start if start == end else f"{start} to {end}"
        return f"where {along.column} is {stretch}"
    has_time = row.start != row.start.normalize() and row.end - row.start < pd.Timedelta(days=2)
    start, end = (f"{one.day} {one:%B %Y}" + f", {one:%H:%M}" * has_time for one in (row.start, row.end))
    return f"from {start} on" if is_lasting else f"on {start}" if start == end else f"from {start} to {end}"


def topic_differences(differences: Differences, n_topics: int) -> list[dict[str, Any]]:
    """For each topic's panel: its `groups` in each column, and its `trend`."""
    topics: list[dict[str, Any]] = [{} for _ in range(n_topics)]
    for grouping in differences.groupings:
        for topic, cells in zip(topics, group_cells(grouping), strict=True):
            topic.setdefault("groups", []).append([cells[place] for place in grouping.shown])
    if differences.changes and (found := differences.changes.trend):
        start, end = found.curves["x"].min(), found.curves["x"].max()
        for name, table, columns in (
            ("curve", found.curves, ["share", "low", "high"]),
            ("dots", found.observed, ["share"]),
        ):
            points = table[columns].assign(x=(table["x"] - start) / (end - start))[["x", *columns]]
            for number, rows in points.groupby(table["topic_number"]):
                topics[number][name] = [list(map(_plain, row)) for row in rows.to_numpy(dtype=float)]
    return topics


def group_cells(grouping: Grouping) -> list[list[dict[str, Any]]]:
    """For each topic, a cell for each group and then the total. `sign` is that of a clear difference, or 0."""
    signs = {(row.group, row.topic_number): int(np.sign(row.estimate)) for row in grouping.clear.itertuples()}
    return [
        [
            {name: _plain(getattr(row, name)) for name in ("share", "low", "high")}
            | {"sign": signs.get((row.group, number), 0), "wording": row.wording}
            for row in rows.itertuples()
        ]
        for number, rows in grouping.table.groupby("topic_number")
    ]


def _plain(number: float) -> float | None:
    return None if np.isnan(number) else round(float(number), 4)
