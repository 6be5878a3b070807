"""Figures of a fitted model for a paper: its graph, its topics and their positions, and the choice among all kinds."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from topicweft.analysis.effects import Measure, Regression
from topicweft.analysis.examples import AnnotatedCorpus
from topicweft.analysis.extraction import find_topic
from topicweft.analysis.groups import Groups
from topicweft.analysis.trends import trend
from topicweft.errors import InputError, SettingsError, suggest
from topicweft.models.base import TopicModel, takes_estimators
from topicweft.models.structure.base import StructureModel
from topicweft.report.comparisons import effect_intervals, group_shares, plain_effects, trend_lines
from topicweft.report.drawing import COLUMN, LINE, MUTED, SIZE, SMALL, Drawing, fit_text, name_rows, of_all, topic_label
from topicweft.report.figures import diagram_inches, paint_diagram
from topicweft.report.graphs import compact_diagram
from topicweft.report.style import PALETTE, one_line

Kind = Literal["graph", "topics", "positions", "effects", "trend", "groups"]
KINDS = get_args(Kind)

_MOST_TOPICS = 40
_BAR = "#c5d9ec"


@takes_estimators
def plot(
    model: TopicModel,
    corpus: Any = None,
    *,
    kind: Kind = "topics",
    formula: str | None = None,
    by: str | None = None,
    cluster: str | None = None,
    weights: str | None = None,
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
    corpus: Whatever `read_corpus` takes. Every kind but "graph" and "topics" needs it.
    kind: "graph", "topics", "positions", "effects", "trend" or "groups".
    formula: For "effects" and "trend", as the function `effects` takes it.
    by: For "groups", as the function `compare` takes it.
    cluster: As both take it.
    weights: Likewise.
    measure: For "effects", as that function takes it.
    topics: The names or numbers of those to draw; by default the largest, or those that differ most. With one topic,
        a trend has a line for each group. A graph has them all.
    width: Of a new figure, in inches. By default a journal's column, or what a graph or a heat map needs.
    ax: The axes to draw on. By default, those of a new figure of the right size.
    """
    return choose_drawing(model, corpus, kind, formula, cluster, measure, topics, width, by, weights).on(ax)


@takes_estimators
def choose_drawing(
    model: TopicModel,
    corpus: Any,
    kind: str,
    formula: str | None = None,
    cluster: str | None = None,
    measure: Measure = "share",
    topics: Sequence[str | int] | None = None,
    width: float | None = None,
    by: str | None = None,
    weights: str | None = None,
) -> Drawing:
    if kind not in KINDS:
        raise SettingsError(f"unknown kind of figure {kind!r}; {suggest(kind, KINDS)}")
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
        return position_rows(AnnotatedCorpus(model, model.read(corpus)), chosen, width or COLUMN)
    if kind == "groups":
        return group_shares(Groups(model, corpus, by or formula or "", cluster, weights), chosen, width)
    regression = Regression(model, corpus, formula or by or "", cluster, weights)
    if kind == "effects":
        return effect_intervals(regression.effects(measure), regression.references(), chosen, width or COLUMN, measure)
    return trend_lines(trend(regression, by_group=len(chosen) == 1), chosen, width or COLUMN)


def finding_drawings(regression: Regression, table: pd.DataFrame, width: float = COLUMN) -> dict[str, Drawing]:
    """Whichever of "effects" and "trend" the formula has. `table` is the regression's effects."""
    drawings = {}
    if not plain_effects(table).empty:
        drawings["effects"] = effect_intervals(table, regression.references(), width=width)
    if regression.has_trend():
        with suppress(InputError):  # too few documents for a curve
            drawings["trend"] = trend_lines(trend(regression), width=width)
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
            axes.text(0.01, top, fit_text(name, room, 1, bold=True), transform=beside, va="center", weight="bold")
            for row, terms in enumerate(lists, 1):
                line = _as_many_as_fit([term for term, _ in terms[number]], room * SIZE / SMALL)
                axes.text(0.01, top + row + 0.1, line, transform=beside, va="center", size=SMALL, color=MUTED)
        name_rows(axes, tops, map(str, shown), -0.8, tops[-1] + step - 0.7)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.xaxis.set_major_locator(MaxNLocator(5))
        axes.set_xlabel("Mean share of a document" + of_all(len(shown), model.n_topics_))

    return Drawing((width, 0.5 + LINE * step * len(shown)), paint)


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
        labels = [topic_label(number, annotated.model.topic_names_[number], width) for number in shown]
        name_rows(axes, range(len(shown)), labels, -0.6, len(shown) - 0.5)
        axes.set_xticks([0, 0.5, 1], ["start", "middle", "end"])
        axes.set(xlim=(0, 1), xlabel="Place in the document")

    return Drawing((width, 0.5 + 2.8 * LINE * len(shown)), paint)


def _as_many_as_fit(terms: list[str], points: float) -> str:
    while len(terms) > 1 and fit_text(", ".join(terms), points, 1) != one_line(", ".join(terms)):
        terms = terms[:-1]
    return fit_text(", ".join(terms), points, 1)
