"""Change over time: whether, when and by how much each topic changes, and the curves that show it."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from topicweft.analysis.design import LEAST_DOCUMENTS
from topicweft.analysis.effects import Regression
from topicweft.analysis.periods import cut
from topicweft.errors import InputError
from topicweft.models.base import TopicModel, takes_estimators

_POINTS, _TYPICAL_ROWS, _MOST_LINES = 81, 200, 6
_MOST_PERIODS, _DOCUMENTS_A_PERIOD = 60, 15
_REACH = 0.06  # a curve is drawn where enough documents lie within this share of its width
_STRAYS = 0.05  # the most documents that may be left off each end, for lying far from the rest


@takes_estimators
def changes(
    model: TopicModel, corpus: Any, formula: str, *, cluster: str | None = None, weights: str | None = None
) -> pd.DataFrame:
    """Whether each topic's share changes over time, when, and by how much.

    There is a row for each topic. `change` is "rise" or "fall" if the share stays different from `start` on, "burst"
    or "dip" if it differs from `start` to `end`, or else "none". `share` is the mean in that stretch, and
    `share_otherwise` that at other times. Their `difference` has a 95% interval from `low` to `high`. That, `p` and
    `q` allow for the search. A topic with no change has the difference between the later and the earlier half.

    >>> from topicweft import StrTMPlus, changes
    >>> model = StrTMPlus(3).fit("reviews.csv")
    >>> table = changes(model, "reviews.csv", "date + shop")

    model: A fitted model.
    corpus: Whatever `read_corpus` takes, with the formula's columns.
    formula: A column of dates or numbers, and any columns to adjust for, as the function `effects` takes them.
    cluster: A column, such as the author, within whose groups the documents are not independent.
    weights: A column of survey weights.
    """
    return Regression(model, corpus, formula, cluster, weights).changes


class Trend(NamedTuple):
    """Both tables have `topic_number`, `topic`, `group`, `x` and `share`."""

    curves: pd.DataFrame  # with `low` and `high` too; NaN where documents are too few
    observed: pd.DataFrame  # the plain mean in each period, with its `documents`
    changes: pd.DataFrame
    column: str
    adjusted_for: list[str]
    n_beyond: int  # documents that lie outside the curves


@threadpool_limits.wrap(limits=1)
def trend(regression: Regression, by_group: bool = False) -> Trend:
    """Each topic's share along the formula's date or number, while the other columns keep their values.

    `by_group` gives a line for each level of the first column that has few.
    """
    along, design, seen = regression.along, regression.design, regression.seen
    codes = [code for code, one in design.variables.items() if one.column == along.column and not one.levels]
    values = design.data[codes[0]].to_numpy()
    start, end = _crowded_span(values)
    grid, is_inside = np.linspace(start, end, _POINTS), (start <= values) & (values <= end)
    typical = design.data.sample(min(_TYPICAL_ROWS, len(values)), random_state=0, weights=seen.weights, replace=True)
    data = typical.iloc[np.tile(np.arange(len(typical)), _POINTS)].reset_index(drop=True)
    data = data.assign(**dict.fromkeys(codes, np.repeat(grid, len(typical))))
    lines, split = {"": (data, is_inside)}, None
    for code, one in design.variables.items():
        if by_group and one.levels and split is None and len(levels := data[code].cat.categories) <= _MOST_LINES:
            split, lines = one.column, {}
            for level in levels:
                own = data.assign(**{code: pd.Categorical([level] * len(data), levels)})
                lines[one.levels[level]] = own, is_inside & (design.data[code] == level).to_numpy()

    periods = cut(along, seen.rows[is_inside], int(np.clip(is_inside.sum() / _DOCUMENTS_A_PERIOD, 6, _MOST_PERIODS)))
    places = np.full(len(values), -1)
    places[is_inside] = periods.places
    curves, observed = [], []
    for group, (own, members) in lines.items():
        contrasts = design.of(own).reshape(_POINTS, len(typical), -1).mean(axis=1)
        found = regression.fit.estimate(contrasts, seen.shares)
        shares = np.where(_is_held_up(grid, values[members]), found.values, np.nan)
        columns = {"share": shares, "low": shares - found.margins(), "high": shares + found.margins()}
        rows = {"group": group, "x": along.as_given(grid)}
        curves.append(seen.table(rows, {name: one.clip(0, 1) for name, one in columns.items()}))

        weights = np.ones(members.sum()) if seen.weights is None else seen.weights[members]
        table = np.column_stack([np.ones(len(values)), values, seen.shares])[members] * weights[:, None]
        by_period = pd.DataFrame(table).groupby(places[members])
        sizes = by_period.size().to_numpy()
        sums = by_period.sum().to_numpy()[sizes >= LEAST_DOCUMENTS]
        means = sums[:, 1:] / sums[:, :1]
        rows = {"group": group, "x": along.as_given(means[:, 0]), "documents": sizes[sizes >= LEAST_DOCUMENTS]}
        observed.append(seen.table(rows, {"share": means[:, 1:].T}))
    if pd.concat(curves)["share"].isna().all():
        raise InputError("there are too few documents to draw this trend")
    others = [one.column for one in design.variables.values() if one.column not in (along.column, split)]
    fitted, dots = (pd.concat(one, ignore_index=True) for one in (curves, observed))
    return Trend(fitted, dots, regression.changes, along.column, list(dict.fromkeys(others)), int((~is_inside).sum()))


def _crowded_span(values: np.ndarray) -> tuple[float, float]:
    """From the first value to the last, without a few that would take much of the width."""
    ordered, spare = np.sort(values), int(_STRAYS * len(values))
    width = ordered[-1 - spare] - ordered[spare]
    if not width:
        return ordered[0], ordered[-1]
    # An end's documents are worth the width that they take if they are a tenth as dense as those in the middle.
    worth = 0.1 * len(values) / width
    first = np.argmax(worth * ordered[: spare + 1] - np.arange(spare + 1))
    last = np.argmax(-worth * ordered[::-1][: spare + 1] - np.arange(spare + 1))
    return ordered[first], ordered[-1 - last]


def _is_held_up(grid: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Whether each point has documents near it. Values that come in steps, such as years, reach to the next step."""
    ordered = np.sort(values)
    if len(ordered) < LEAST_DOCUMENTS:
        return np.zeros(len(grid), dtype=bool)
    steps = np.diff(np.unique(ordered))
    usual = max(0.51 * np.median(steps) if len(steps) else 0, np.ptp(grid) * LEAST_DOCUMENTS / len(ordered))
    reach = max(_REACH * np.ptp(grid), usual)
    near = np.searchsorted(ordered, grid + reach, "right") - np.searchsorted(ordered, grid - reach)
    step = grid[1] - grid[0]
    return (near >= LEAST_DOCUMENTS) & (grid > ordered[0] - step) & (grid < ordered[-1] + step)
