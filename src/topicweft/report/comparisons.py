"""Figures of how topics differ between documents: effects, groups and trends."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import MaxNLocator

from topicweft.analysis.design import LEAST_DOCUMENTS
from topicweft.analysis.effects import LARGEST_CHANGE, describe_change
from topicweft.analysis.formulas import CURVE_TERM
from topicweft.analysis.groups import Groups
from topicweft.analysis.trends import Trend
from topicweft.errors import InputError, SettingsError
from topicweft.report.drawing import COLUMN, LINE, MUTED, SIZE, SMALL, Drawing, fit_text, name_rows, of_all, topic_label
from topicweft.report.style import FONT_SIZE, PALETTE, text_width

_MARKERS, _DASHES = "osD^vP", ("-", "--", "-.", ":", (0, (5, 1)), (0, (3, 1, 1, 1, 1, 1)))
_MOST_EFFECTS, _MOST_TRENDS, _MOST_ROWS, _MOST_COLUMNS = 24, 5, 40, 30
_MOST_SIDE_BY_SIDE = 4  # groups; more make a heat map
_CELL, _NAMES = 0.19, 2.1  # a heat map's columns and its topics' names, in inches


def plain_effects(table: pd.DataFrame) -> pd.DataFrame:
    """The rows that were estimated, without those of curves."""
    is_curve = table["term"].str.contains(CURVE_TERM) | table["term"].str.endswith(LARGEST_CHANGE)
    return table[~is_curve].dropna(subset="estimate")


def effect_intervals(
    table: pd.DataFrame,
    references: dict[str, str],
    chosen: Sequence[int] = (),
    width: float = COLUMN,
    measure: str = "share",
) -> Drawing:
    """The estimates with their intervals, and a cross at each corrected one."""
    table = plain_effects(table)
    if table.empty:
        raise SettingsError(
            "there is no effect to draw; a curve is drawn by the kind trend, and a level needs 5 documents"
        )
    terms = table.groupby("term", sort=False)["p"].min()
    n_terms, table = len(terms), table[table["term"].isin(terms.nsmallest(len(_MARKERS)).index)]
    by_term = [rows.set_index("topic_number") for _, rows in table.groupby("term", sort=False)]
    clearest = table.groupby("topic_number")["p"].min().nsmallest(max(_MOST_EFFECTS // len(by_term), 6)).index
    shown = list(chosen) or by_term[0]["estimate"].reindex(clearest).sort_values(ascending=False).index.tolist()
    names = dict(zip(table["topic_number"], table["topic"], strict=True))
    against = "; ".join(f"{column}: against {level}" for column, level in references.items())
    notes = ["95% intervals", against, f"{len(by_term)} of {n_terms} terms" * (len(by_term) < n_terms)]
    footer = (
        f"Difference in {measure}"
        + of_all(len(shown), len(names))
        + "\n"
        + fit_text("; ".join(filter(None, notes)), 40 * width, 4)
    )

    def paint(axes: Axes) -> None:
        handles, labels = [], []
        for number, rows in enumerate(by_term):
            labels.append(fit_text(rows["term"].iloc[0], 38 * width, 2))
            rows = rows.reindex(shown)
            places = np.arange(len(shown)) + 0.7 * ((number + 0.5) / len(by_term) - 0.5)
            axes.hlines(places, rows["low"], rows["high"], color=PALETTE[number], linewidth=1)
            handles += axes.plot(rows["estimate"], places, _MARKERS[number], color=PALETTE[number], markersize=3)
            crosses = axes.plot(rows["corrected"], places, "x", color="black", markersize=3, markeredgewidth=0.5)
        if table["corrected"].notna().any():
            handles, labels = handles + crosses, [*labels, "corrected for blur"]
        axes.axvline(0, color=MUTED, linewidth=0.6, zorder=0)
        name_rows(
            axes, range(len(shown)), [topic_label(k, names.get(k, ""), width) for k in shown], -0.6, len(shown) - 0.4
        )
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.set_xlabel(footer)
        _legend(axes, handles, labels)

    rows_high = max(2.4, 1.1 * len(by_term)) * len(shown) + 1.4 * len(by_term) + footer.count("\n")
    return Drawing((width, 0.65 + LINE * rows_high), paint)


def group_shares(groups: Groups, chosen: Sequence[int] = (), width: float | None = None) -> Drawing:
    """Each group's shares: side by side if the groups are few, in rows for one topic, or else as a heat map."""
    able = np.flatnonzero(groups.sizes >= LEAST_DOCUMENTS)
    if not len(able):
        raise InputError(f"no group of {groups.variable.column!r} has {LEAST_DOCUMENTS} documents, so none is drawn")
    shown = np.sort(able[np.argsort(-groups.sizes[able], kind="stable")[:_MOST_COLUMNS]])
    values = groups.table[["share", "low", "high"]].to_numpy().T.reshape(3, len(groups.names) + 1, -1)
    total, values, names = values[0, -1], values[:, shown], groups.seen.model.topic_names_
    labels = [f"{fit_text(groups.names[group], 75, 1)} ({groups.sizes[group]:,})" for group in shown]
    about = f"By {groups.variable.column}, with the number of documents"
    about += f"; the {len(shown)} largest of {len(groups.names)} groups" * (len(shown) < len(groups.names))
    about += ". Weighted" * (groups.seen.weights is not None)
    if len(chosen) == 1:
        is_sorted = groups.variable.levels is not None
        order = np.argsort(-values[0, :, chosen[0]], kind="stable") if is_sorted else np.arange(len(shown))
        notes = f"{chosen[0]} {names[chosen[0]]}: mean share, with 95% interval. The line is the total. {about}"
        rows = [labels[place] for place in order]
        return _dots(values[:, None, order, chosen[0]], rows, [], notes, width or COLUMN, total[chosen[0]])
    topics = list(chosen) or np.argsort(-total, kind="stable")[:_MOST_ROWS].tolist()
    about += of_all(len(topics), len(names))
    if len(shown) > _MOST_SIDE_BY_SIDE:
        rows = [f"{number} {names[number]}" for number in topics]
        return _heat_map(values[:, :, topics], total[topics], rows, labels, about, width)
    if len(shown) == 2 and not chosen:  # from what the first says most to what the second does
        topics.sort(key=lambda number: values[0, 1, number] - values[0, 0, number])
    rows = [topic_label(number, names[number], width or COLUMN) for number in topics]
    return _dots(values[:, :, topics], rows, labels, f"Mean share, with 95% interval. {about}", width or COLUMN)


def _dots(
    values: np.ndarray, rows: list[str], series: list[str], notes: str, width: float, total: float | None = None
) -> Drawing:
    """From (3, series, rows) shares and the ends of their intervals."""
    footer, n_series = fit_text(notes, 38 * width, 6), values.shape[1]

    def paint(axes: Axes) -> None:
        handles = []
        for number, (shares, low, high) in enumerate(values.transpose(1, 0, 2)):
            places = np.arange(len(rows)) + 0.6 * ((number + 0.5) / n_series - 0.5)
            axes.hlines(places, low, high, color=PALETTE[number], linewidth=1)
            handles += axes.plot(shares, places, _MARKERS[number], color=PALETTE[number], markersize=3)
        for row in range(1, len(rows), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="#f2f4f7", linewidth=0, zorder=0)
        if total is not None:
            axes.axvline(total, color=MUTED, linewidth=0.6, zorder=0.5)
        name_rows(axes, range(len(rows)), rows, -0.5, len(rows) - 0.5)
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(_percent)
        axes.set(xlim=(0, None), xlabel=footer)
        if series:
            _legend(axes, handles, series)

    high = max(2.3, 0.9 * n_series) if series else 1.3
    return Drawing((width, 0.5 + LINE * (high * len(rows) + 1.4 * len(series) + footer.count("\n"))), paint)


def _heat_map(
    values: np.ndarray, total: np.ndarray, rows: list[str], columns: list[str], about: str, width: float | None
) -> Drawing:
    """From (3, groups, topics) values. Colour shows only as much of a difference as the interval supports."""
    (shares, low, high), n_columns = values.transpose(0, 2, 1), len(columns) + 1
    width = width or max(COLUMN, _NAMES + _CELL * n_columns)
    room = max(min(_NAMES, 0.4 * width), min(2 * _NAMES, width - 1.5 * _CELL * n_columns))
    if np.isnan(low).all():
        sure, meaning = shares - total[:, None], "by the difference"
    else:
        sure = np.nan_to_num(np.clip(total[:, None], low, high) - total[:, None])
        meaning = "by as much as the 95% interval supports"
    most = max(np.quantile(np.abs(sure), 0.99), 0.05)
    cells, colours = np.column_stack([total, shares]), np.column_stack([np.zeros(len(rows)), sure / most])
    has_numbers = (width - room) / n_columns > 0.13
    notes = "Mean share in percent. " * has_numbers + f"Red is above the total and blue below it, {meaning}. {about}"
    footer = fit_text(notes, 68 * (width - room), 8)

    def paint(axes: Axes) -> None:
        edges = np.arange(n_columns + 1) - 0.5, np.arange(len(rows) + 1) - 0.5
        axes.pcolormesh(*edges, colours.clip(-1, 1), cmap="RdBu_r", vmin=-1.3, vmax=1.3, edgecolor="white", lw=0.5)
        for (row, column), share in np.ndenumerate(cells) if has_numbers else ():
            ink = "white" if abs(colours[row, column]) > 0.75 else "black"
            weight = "normal" if column else "bold"
            axes.text(column, row, f"{100 * share:.0f}", color=ink, ha="center", va="center", size=SMALL, weight=weight)
        axes.axvline(0.5, color=MUTED, linewidth=0.6)
        name_rows(axes, range(len(rows)), [fit_text(row, 72 * room - 12, 1) for row in rows], -0.5, len(rows) - 0.5)
        axes.set_xticks(range(n_columns), ["total", *columns], rotation=90, parse_math=False)
        axes.tick_params(axis="x", length=0, labeltop=True, labelbottom=False)
        axes.spines[:].set_visible(False)
        axes.set_xlabel(footer)

    heading = max(map(text_width, columns)) * SIZE / FONT_SIZE / 72
    return Drawing((width, 0.3 + heading + LINE * (1.4 * len(rows) + footer.count("\n"))), paint)


def trend_lines(found: Trend, chosen: Sequence[int] = (), width: float = COLUMN) -> Drawing:
    """By default, of the topics with the largest sure changes; or if none changes, of those that come closest."""
    changes = found.changes.set_index("topic_number")
    movers = changes[changes["q"] < 0.05]
    sizes = movers[["low", "high"]].abs().min(axis=1) if len(movers) else -changes["p"].fillna(1)
    shown = list(chosen) or sizes.nlargest(_MOST_TRENDS).index.tolist()
    curves, observed = (table.groupby(["topic_number", "group"]) for table in (found.curves, found.observed))
    lines = [(number, group) for number in shown for group in found.curves["group"].unique()]
    labels = []
    for number, group in lines:
        change, room = changes.loc[number], 72 * width - 85
        labels.append(fit_text(f"{group}: " * bool(group) + f"{number} {change['topic']}", room, 1))
        if not group:
            said = f"{describe_change(change)}: {100 * change['difference']:+.0f} points"
            labels[-1] += "\n" + fit_text(said if change["q"] < 0.05 else "no clear change", room, 2)
    notes = [
        f"Adjusted for {', '.join(found.adjusted_for)}." if found.adjusted_for else "Not adjusted for other columns.",
        "Dots are observed means.",
        "No line where documents are too few." * bool(found.curves["share"].isna().any()),
        f"Scattered documents off the ends: {found.n_beyond:,}." * bool(found.n_beyond),
    ]
    footer = fit_text(found.column, 40 * width, 1) + of_all(len(shown), len(changes))
    footer += "\n" + fit_text(" ".join(notes), 72 * width - 50, 5)

    def paint(axes: Axes) -> None:
        handles = []
        for number, line in enumerate(lines):
            colour, rows = PALETTE[number % len(PALETTE)], curves.get_group(line)
            axes.fill_between(rows["x"], rows["low"], rows["high"], color=colour, alpha=0.15, linewidth=0)
            handles += axes.plot(
                rows["x"], rows["share"], color=colour, linestyle=_DASHES[number % len(_DASHES)], linewidth=1.1
            )
            if line in observed.groups:
                dots = observed.get_group(line)
                areas = 3 + 7 * dots["documents"] / found.observed["documents"].max()
                axes.scatter(dots["x"], dots["share"], areas, color=colour, alpha=0.5, linewidth=0, zorder=1.5)
        if found.curves["x"].dtype.kind == "M":
            axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=7))
            axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
        else:
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.margins(x=0.015)
        axes.yaxis.set_major_formatter(_percent)
        axes.set(ylabel="Mean share, with 95% band", ylim=(0, None), xlabel=footer)
        _legend(axes, handles, labels)

    n_lines = sum(1.35 + label.count("\n") for label in labels) + footer.count("\n")
    return Drawing((width, 0.6 * width + LINE * n_lines), paint)


def _percent(share: float, _: float) -> str:
    return f"{100 * share:.4g}%"


def _legend(axes: Axes, handles: list, labels: list[str]) -> None:
    axes.legend(handles, labels, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0, borderpad=0.2)
