"""Figures of a fitted model for a paper: its graph, its topics, their positions, and their effects and trends."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from topicweft.analysis.effects import Measure, Regression
from topicweft.analysis.examples import AnnotatedCorpus
from topicweft.analysis.extraction import find_topic
from topicweft.analysis.formulas import CURVE_TERM
from topicweft.analysis.labelling import read_for
from topicweft.errors import InputError, SettingsError, suggest
from topicweft.models.base import TopicModel
from topicweft.models.estimator import NotFittedError
from topicweft.models.structure.base import StructureModel
from topicweft.report.figures import diagram_inches, paint_diagram
from topicweft.report.graphs import compact_diagram
from topicweft.report.style import FONT_SIZE, PALETTE, figure_style, one_line, save_figure, wrap

Kind = Literal["graph", "topics", "positions", "effects", "trend"]
KINDS = ("graph", "topics", "positions", "effects", "trend")
COLUMN = 3.4  # inches

_SIZE, _SMALL = 7.0, 6.0  # of text, in points
_LINE = 1.25 * _SIZE / 72  # inches
_MARKERS, _DASHES = "osD^vP", ("-", "--", "-.", ":", (0, (5, 1)), (0, (3, 1, 1, 1, 1, 1)))
_MOST_TOPICS, _MOST_EFFECTS, _MOST_TRENDS = 40, 24, 5
_BAR, _MUTED = "#c5d9ec", "#55606e"


class Drawing(NamedTuple):
    inches: tuple[float, float]
    paint: Callable[[Axes], Any]

    def on(self, axes: Axes | None) -> Axes:
        with figure_style(_SIZE):
            axes = Figure(figsize=self.inches, layout="constrained", dpi=200).subplots() if axes is None else axes
            self.paint(axes)
        return axes

    def save(self, paths: Iterable[Path]) -> None:
        save_figure(self.on(None).figure, paths, dpi=300)


def plot(
    model: TopicModel,
    corpus: Any = None,
    *,
    kind: Kind = "topics",
    formula: str | None = None,
    cluster: str | None = None,
    measure: Measure = "share",
    topics: Sequence[str | int] | None = None,
    width: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a figure of a fitted model, and give its matplotlib axes.

    >>> from topicweft import StrTMPlus, plot
    >>> model = StrTMPlus(3).fit("reviews.csv")
    >>> plot(model, "reviews.csv", kind="effects", formula="shop").figure.savefig("effects.pdf")

    model: A fitted model.
    corpus: Whatever `read_corpus` takes. "positions", "effects" and "trend" need it.
    kind: "graph", "topics", "positions", "effects" or "trend".
    formula: For "effects" and "trend", as the function `effects` takes it.
    cluster: Likewise.
    measure: Likewise, for "effects".
    topics: The names or numbers of those to draw; by default the largest, or those that differ most. With one topic,
        a trend has a line for each group. A graph has them all.
    width: Of a new figure, in inches. By default a journal's column, or for a graph what its text needs.
    ax: The axes to draw on. By default, those of a new figure of the right size.
    """
    return choose_drawing(model, corpus, kind, formula, cluster, measure, topics, width).on(ax)


def choose_drawing(
    model: TopicModel,
    corpus: Any,
    kind: str,
    formula: str | None = None,
    cluster: str | None = None,
    measure: Measure = "share",
    topics: Sequence[str | int] | None = None,
    width: float | None = None,
) -> Drawing:
    if kind not in KINDS:
        raise SettingsError(f"unknown kind of figure {kind!r}; {suggest(kind, KINDS)}")
    if not model.__sklearn_is_fitted__():
        raise NotFittedError(f"this {type(model).__name__} is not fitted yet; call fit first")
    if width is not None and not 2 <= width <= 60:
        raise SettingsError(f"a figure's width must be from 2 to 60 inches, not {width:g}")
    named = [topics] if isinstance(topics, str | int) else topics or ()
    chosen = list(dict.fromkeys(find_topic(model, topic) for topic in named))
    if kind == "graph":
        diagram = compact_diagram(model)
        inches = diagram_inches(diagram)
        return Drawing(tuple(inches * (width or inches[0]) / inches[0]), lambda axes: paint_diagram(axes, diagram))
    if kind == "topics":
        return topic_bars(model, chosen, width or COLUMN)
    if kind == "positions" and not isinstance(model, StructureModel):
        raise SettingsError(
            f"a {model.method} model knows nothing of positions; use one from `topicweft fit structure`"
        )
    if corpus is None:
        raise SettingsError(f"a figure of {kind} needs the documents: give INPUT")
    if kind == "positions":
        return position_rows(AnnotatedCorpus(model, read_for(model, corpus)), chosen, width or COLUMN)
    regression = Regression(model, corpus, formula or "", cluster)
    if kind == "effects":
        return effect_intervals(regression.effects(measure), regression.references(), chosen, width or COLUMN, measure)
    return trend_lines(regression.trend(by_group=len(chosen) == 1), chosen, width or COLUMN)


def finding_drawings(regression: Regression, table: pd.DataFrame, width: float = COLUMN) -> dict[str, Drawing]:
    """Whichever of "effects" and "trend" the formula has. `table` is the regression's effects."""
    drawings = {}
    if not table["term"].str.contains(CURVE_TERM).all():
        drawings["effects"] = effect_intervals(table, regression.references(), width=width)
    if regression.has_trend():
        drawings["trend"] = trend_lines(regression.trend(), width=width)
    return drawings


def topic_bars(model: Any, chosen: Sequence[int] = (), width: float = COLUMN) -> Drawing:
    """A bar for each topic's share, under its name and terms."""
    shown = list(chosen) or np.argsort(-model.topic_shares_, kind="stable")[:_MOST_TOPICS].tolist()
    lists = [model.top_terms(10)]
    if getattr(model, "phrase_topics_", None) is not None and any(words := model.top_words(10)):
        lists.append(words)
    marks = [quality.mark for quality in getattr(model, "topic_quality_", None) or ()] or [None] * model.n_topics_
    step, room = len(lists) + 1.6, 72 * width - 34

    def paint(axes: Axes) -> None:
        tops, beside = step * np.arange(len(shown)), axes.get_yaxis_transform()
        axes.barh(tops, model.topic_shares_[shown], height=1.1, color=_BAR)
        for top, number in zip(tops, shown, strict=True):
            name = model.topic_names_[number] + (f" [{marks[number]}]" if marks[number] else "")
            axes.text(0.01, top, _fit(name, room, 1, bold=True), transform=beside, va="center", weight="bold")
            for row, terms in enumerate(lists, 1):
                line = _as_many_as_fit([term for term, _ in terms[number]], room * _SIZE / _SMALL)
                axes.text(0.01, top + row + 0.1, line, transform=beside, va="center", size=_SMALL, color=_MUTED)
        _rows(axes, tops, map(str, shown), -0.8, tops[-1] + step - 0.7)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.xaxis.set_major_locator(MaxNLocator(5))
        axes.set_xlabel("Share of the text" + _of_all(len(shown), model.n_topics_))

    return Drawing((width, 0.5 + _LINE * step * len(shown)), paint)


def position_rows(annotated: AnnotatedCorpus, chosen: Sequence[int] = (), width: float = COLUMN) -> Drawing:
    """Each part's sentences over the tenths of a document, all on one scale, in the parts' usual order."""
    shown, profiles = list(chosen) or annotated.usual_order()[:_MOST_TOPICS], annotated.position_profiles()
    if not shown:
        raise InputError(
            "there are no positions to draw: no document has two sentences and a word that the model knows"
        )

    def paint(axes: Axes) -> None:
        for row, number in enumerate(shown):
            heights = -0.85 * profiles[number] / max(profiles[shown].max(), 1e-9)
            axes.bar(np.arange(10) / 10 + 0.05, heights, 0.094, bottom=row + 0.4, color=PALETTE[0])
        labels = [_label(number, annotated.model.topic_names_[number], width) for number in shown]
        _rows(axes, range(len(shown)), labels, -0.6, len(shown) - 0.5)
        axes.set_xticks([0, 0.5, 1], ["start", "middle", "end"])
        axes.set(xlim=(0, 1), xlabel="Place in the document")

    return Drawing((width, 0.5 + 2.8 * _LINE * len(shown)), paint)


def effect_intervals(
    table: pd.DataFrame,
    references: dict[str, str],
    chosen: Sequence[int] = (),
    width: float = COLUMN,
    measure: str = "share",
) -> Drawing:
    """The estimates with their intervals, and a cross at each corrected one."""
    table = table[~table["term"].str.contains(CURVE_TERM)].dropna(subset="estimate")
    if table.empty:
        raise SettingsError("there is no effect to draw; a spline is drawn by the kind trend")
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
        + _of_all(len(shown), len(names))
        + "\n"
        + _fit("; ".join(filter(None, notes)), 40 * width, 4)
    )

    def paint(axes: Axes) -> None:
        handles, labels = [], []
        for number, rows in enumerate(by_term):
            labels.append(_fit(rows["term"].iloc[0], 38 * width, 2))
            rows = rows.reindex(shown)
            places = np.arange(len(shown)) + 0.7 * ((number + 0.5) / len(by_term) - 0.5)
            axes.hlines(places, rows["low"], rows["high"], color=PALETTE[number], linewidth=1)
            handles += axes.plot(rows["estimate"], places, _MARKERS[number], color=PALETTE[number], markersize=3)
            crosses = axes.plot(rows["corrected"], places, "x", color="black", markersize=3, markeredgewidth=0.5)
        if table["corrected"].notna().any():
            handles, labels = handles + crosses, [*labels, "corrected for blur"]
        axes.axvline(0, color=_MUTED, linewidth=0.6, zorder=0)
        _rows(axes, range(len(shown)), [_label(k, names.get(k, ""), width) for k in shown], -0.6, len(shown) - 0.4)
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.set_xlabel(footer)
        axes.legend(handles, labels, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0, borderpad=0.2)

    rows_high = max(2.4, 1.1 * len(by_term)) * len(shown) + 1.4 * len(by_term) + footer.count("\n")
    return Drawing((width, 0.65 + _LINE * rows_high), paint)


def trend_lines(table: pd.DataFrame, chosen: Sequence[int] = (), width: float = COLUMN) -> Drawing:
    """By default, of the topics that change most beside their bands."""
    if table["share"].isna().all():
        raise InputError("there are too few documents to draw this trend; use fewer terms")
    by_topic = table.assign(band=table["high"] - table["low"]).groupby("topic_number")
    change = (by_topic["share"].max() - by_topic["share"].min()) / by_topic["band"].max().clip(lower=1e-9)
    shown = list(chosen) or change.nlargest(_MOST_TRENDS).index.tolist()
    gaps = "\nNo line where documents are too few" * bool(table["share"].isna().any())
    lines = [rows for number in shown for _, rows in by_topic.get_group(number).groupby("group", sort=False)]

    def paint(axes: Axes) -> None:
        handles, labels = [], []
        for number, rows in enumerate(lines):
            colour, first = PALETTE[number % len(PALETTE)], rows.iloc[0]
            axes.fill_between(rows["x"], rows["low"], rows["high"], color=colour, alpha=0.15, linewidth=0)
            handles += axes.plot(
                rows["x"], rows["share"], color=colour, linestyle=_DASHES[number % len(_DASHES)], linewidth=1.1
            )
            group = f"{first['group']}: " if first["group"] else ""
            labels.append(_fit(f"{group}{first['topic_number']} {first['topic']}", 72 * width - 85, 1))
            is_alone = rows["share"].shift(1).isna() & rows["share"].shift(-1).isna()
            axes.plot(rows["x"][is_alone], rows["share"][is_alone], ".", color=colour)
        if table["x"].dtype.kind == "M":
            axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=7))
            axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
        axes.margins(x=0)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.set(ylabel="Mean share, with 95% band", ylim=(0, None))
        axes.set_xlabel(_fit(table.attrs["x"], 40 * width, 1) + _of_all(len(shown), len(change)) + gaps)
        axes.legend(handles, labels, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0, borderpad=0.2)

    return Drawing((width, 0.6 * width + 1.25 * _LINE * len(lines)), paint)


def _rows(axes: Axes, places: Iterable[float], labels: Iterable[str], top: float, bottom: float) -> None:
    axes.set_yticks(list(places), list(labels), parse_math=False)
    axes.set_ylim(bottom, top)
    axes.tick_params(axis="y", length=0)


def _fit(text: str, points: float, n_lines: int, bold: bool = False) -> str:
    return "\n".join(wrap(text, points * FONT_SIZE / _SIZE, n_lines, bold))


def _label(number: int, name: str, width: float) -> str:
    return _fit(f"{number} {name}", 30 * width, 2)


def _as_many_as_fit(terms: list[str], points: float) -> str:
    while len(terms) > 1 and _fit(", ".join(terms), points, 1) != one_line(", ".join(terms)):
        terms = terms[:-1]
    return _fit(", ".join(terms), points, 1)


def _of_all(n_shown: int, n_topics: int) -> str:
    return f" ({n_shown} of {n_topics} topics)" if n_shown < n_topics else ""
