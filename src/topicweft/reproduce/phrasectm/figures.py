"""Figures 3 and 4."""

from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from topicweft.analysis.coherence import TOP_TERMS
from topicweft.files import read_json
from topicweft.report.style import figure_to, model_colour
from topicweft.report.topic_graph import draw_topic_graph, write_graphml
from topicweft.reproduce.phrasectm.notes import Facts
from topicweft.reproduce.phrasectm.tables import TITLES
from topicweft.reproduce.scores.edges import EDGE_THRESHOLD

_MODELS = {title: name for name, title in TITLES.items()}
_REFERENCES = {"wikipedia": "Wikipedia", "held-out": "held-out documents"}
_MARKS = {
    "npmi_by_probability": ("D", "\u25c7 The same fits with their phrases in the paper's order, by probability."),
    "npmi_unfitted": ("o", "\u25cb The reference without the fitted pages."),
}
_PANELS_IN_A_ROW = 3


def npmi_bars(table: Path, figure: list[Path], facts: Facts, reference: str) -> None:
    scores = pd.read_csv(table, dtype={"corpus": str}, keep_default_na=False, na_values=[""])
    titles = [title for title in TITLES.values() if title in set(scores["model"])]
    n_columns, n_rows = min(len(facts), _PANELS_IN_A_ROW), ceil(len(facts) / _PANELS_IN_A_ROW)
    drawn = scores.filter(["npmi", *_MARKS])
    low, high = min(0, 1.1 * drawn.min().min()), max(0.01, drawn.max().max() + scores["npmi_sd"].fillna(0).max())
    with figure_to(figure, (max(6.5, 1.8 + 3 * n_columns), 1.2 + 2.7 * n_rows)) as canvas:
        panels = canvas.subplots(n_rows, n_columns, sharey=True, squeeze=False).ravel()
        for axes, (name, about) in zip(panels, facts.items(), strict=False):
            rows = scores[scores["corpus"] == name]
            _draw_bars(axes, rows, titles)
            axes.set_xlim(low, low + 1.25 * (high - low))  # with room for the column of figures
            axes.set_title(f"{about.title}{' (stand-in)' * about.stand_in}, K={rows['topics'].iloc[0]}", fontsize=9)
        for axes in panels[len(facts) :]:
            axes.remove()
        panels[0].set_yticks(range(len(titles)), titles)
        panels[0].invert_yaxis()
        canvas.suptitle(f"NPMI of each topic's top {TOP_TERMS} phrases in {_REFERENCES[reference]}")
        canvas.supxlabel(_footnote(scores), fontsize=8)


def _footnote(scores: pd.DataFrame) -> str:
    seeds = scores["seeds"].max()
    note = "One seed." if seeds == 1 else f"Means of {seeds} seeds, with one standard deviation."
    note += " Hatched bars are not comparable."
    note += "".join(f"\n{meaning}" for column, (_, meaning) in _MARKS.items() if column in scores)
    if scores["short_topics"].any():
        note += f"\n* Some topics have under {TOP_TERMS} phrases. The pale part is lost if their missing pairs score 0."
    return note


def _draw_bars(axes: Axes, rows: pd.DataFrame, titles: list[str]) -> None:
    for row in rows.to_dict("records"):
        place, colour = titles.index(row["model"]), model_colour(_MODELS[row["model"]])
        hatched = {"color": "white", "edgecolor": colour, "hatch": "///"}
        look: dict[str, Any] = {"color": colour} if row["comparable"] else hatched
        spread = None if pd.isna(row["npmi_sd"]) else row["npmi_sd"]
        axes.barh(place, row["npmi"], height=0.7, xerr=spread, color=colour, alpha=0.3)
        axes.barh(place, row["npmi_padded"], height=0.7, **look)
        marks = {column: row[column] for column in _MARKS if pd.notna(row.get(column))}
        for column, value in marks.items():
            axes.plot(value, place, _MARKS[column][0], color="black", markerfacecolor="white", markersize=4.5)
        label = f"{row['npmi']:.3f}{'*' * (row['short_topics'] > 0)}"
        axes.text(0.86, place, label, transform=axes.get_yaxis_transform(), va="center", fontsize=8)
    axes.set_xlabel("NPMI")


def topic_graph(summary: Path, figure: list[Path], graphml: Path, facts: Facts) -> None:
    fit = read_json(summary)
    about, correlation = facts[fit["corpus"]], np.array(fit["correlation"])
    terms = [topic[:TOP_TERMS] for topic in fit["topics"]]
    title = f"PhraseCTM's topic graph of {about.title}{' (stand-in)' * about.stand_in}"
    draw_topic_graph(figure, None, terms, correlation, threshold=EDGE_THRESHOLD, title=title)
    write_graphml(graphml, None, terms, correlation, threshold=EDGE_THRESHOLD)
