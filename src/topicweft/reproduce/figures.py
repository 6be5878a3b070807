"""The papers' figures, drawn from saved results."""

from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from topicweft.analysis.coherence import TOP_TERMS
from topicweft.models.methods import METHODS
from topicweft.report.figures import draw_topic_graph, draw_transition_graph, write_graphml
from topicweft.report.style import figure_to, model_colour
from topicweft.reproduce.datasets.plan import Corpora, CorpusFacts, SettledFacts
from topicweft.reproduce.phrasectm import EDGE_THRESHOLD
from topicweft.reproduce.phrasectm.tables import TITLES
from topicweft.reproduce.strtm.tables import model_title
from topicweft.reproduce.tables import read_table
from topicweft.runtime.files import read_json

_MODEL_OF_TITLE = {method.title: name for name, method in METHODS.items()}
_MODEL_OF_TITLE |= {title: name for name, title in TITLES.items()}

_REFERENCES = {"wikipedia": "Wikipedia", "held-out": "held-out documents"}
_MARKS = {
    "npmi_by_probability": (
        "D",
        "\u25c7 The paper's measure: phrases by probability, any fitted pages left in, no padding.",
    ),
    "own_half": ("o", "\u25cb Fitted to half of the corpus, and scored in its other half."),
}
_PANELS_IN_A_ROW = 3


def draw_transitions(graph: Path, figure: list[Path], model: str, facts: SettledFacts) -> None:
    saved = read_json(graph)
    chain = [None if saved[name] is None else np.array(saved[name]) for name in ("start", "end")]
    supervision = "from document labels" if saved["names"] else "without labels"
    title = f"{model_title(model)} on {_corpus_title(facts)}, {supervision}"
    if not saved["converged"]:
        title += ", not converged"
    draw_transition_graph(figure, saved["names"], saved["terms"], np.array(saved["transitions"]), *chain, title=title)


def _corpus_title(facts: CorpusFacts) -> str:
    return f"{facts.title} (a stand-in for the paper's {facts.stands_for})" if facts.stand_in else facts.title


def draw_tau_histograms(
    table: Path, histograms: Path, figure: list[Path], corpora: Corpora, models: list[str] | None = None
) -> None:
    """A row of panels for each corpus, and a column for each of these models, or for all."""
    summary, bars = read_table(table), read_table(histograms)
    if models:
        summary, bars = (rows[rows["model"].isin(list(map(model_title, models)))] for rows in (summary, bars))
    n_models = summary["model"].nunique()
    with figure_to(figure, (2.3 * n_models, 0.3 + 2.2 * len(corpora))) as canvas:
        strips = canvas.subfigures(len(corpora), 1, squeeze=False)[:, 0]
        for strip, (corpus, facts) in zip(strips, corpora.items(), strict=True):
            strip.suptitle(_corpus_title(facts), fontweight="bold")
            panels = strip.subplots(1, n_models, sharey=True, squeeze=False)[0]
            of_corpus = bars[bars["corpus"] == corpus]
            for axes, row in zip(panels, summary[summary["corpus"] == corpus].itertuples(), strict=True):
                _draw_tau_panel(axes, row, of_corpus[of_corpus["model"] == row.model])
            panels[0].set(ylabel="documents", ylim=(0, 1.1 * of_corpus["share"].max()))
            panels[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _draw_tau_panel(axes: Any, row: Any, bars: pd.DataFrame) -> None:
    middles, widths = (bars["tau_from"] + bars["tau_to"]) / 2, bars["tau_to"] - bars["tau_from"]
    axes.bar(middles, bars["share"], 0.92 * widths, color=model_colour(_MODEL_OF_TITLE.get(row.model, row.model)))
    spread = "" if pd.isna(row.tau_sd) else f" ± {row.tau_sd:.2f}"
    printed = "" if pd.isna(row.paper_tau) else f" (paper {row.paper_tau:.2f})"
    printed_share = "" if pd.isna(row.paper_perfect) else f" (paper {row.paper_perfect:.0%})"
    heading = f"{row.model}: {row.free_tau:z.2f} by free search"
    lines = heading, f"mean {row.tau:z.2f}{spread}{printed}", f"{row.perfect:.0%} perfect{printed_share}"
    axes.set_title("\n".join(lines), fontsize=8.5)
    axes.set(xlabel="tau, by the paper's protocol", xticks=[-1, -0.5, 0, 0.5, 1])


def draw_npmi(table: Path, figure: list[Path], facts: Corpora, reference: str) -> None:
    scores = read_table(table)
    titles = [title for title in TITLES.values() if title in set(scores["model"])]
    titles += [title for title in scores["model"].unique() if title not in titles]
    n_columns, n_rows = min(len(facts), _PANELS_IN_A_ROW), ceil(len(facts) / _PANELS_IN_A_ROW)
    drawn = scores.filter(["headline", *_MARKS])
    low, high = min(0, 1.1 * drawn.min().min()), max(0.01, drawn.max().max() + scores["headline_sd"].fillna(0).max())
    with figure_to(figure, (max(6.5, 1.8 + 3 * n_columns), 1.4 + 0.24 * len(titles) * n_rows)) as canvas:
        panels = canvas.subplots(n_rows, n_columns, sharey=True, squeeze=False).ravel()
        for axes, (name, about) in zip(panels, facts.items(), strict=False):
            rows = scores[scores["corpus"] == name]
            _draw_npmi_panel(axes, rows, titles)
            axes.set_xlim(low, low + 1.25 * (high - low))  # with room for the column of figures
            axes.set_title(f"{about.title}{' (stand-in)' * about.stand_in}, K={rows['topics'].iloc[0]}", fontsize=9)
        for axes in panels[len(facts) :]:
            axes.remove()
        panels[0].set_yticks(range(len(titles)), titles)
        panels[0].invert_yaxis()
        canvas.suptitle(f"NPMI of each topic's top {TOP_TERMS} phrases in {_REFERENCES[reference]}")
        canvas.supxlabel(_npmi_footnote(scores), fontsize=8)


def _npmi_footnote(scores: pd.DataFrame) -> str:
    seeds = scores["seeds"].max()
    note = "One seed." if seeds == 1 else f"Means of {seeds} seeds, with one standard deviation."
    note += " Hatched bars are not comparable."
    note += "\nBars: the reference holds no fitted page, and a pair that a short topic lacks scores 0."
    note += "".join(f"\n{meaning}" for column, (_, meaning) in _MARKS.items() if column in scores)
    return note


def _draw_npmi_panel(axes: Axes, rows: pd.DataFrame, titles: list[str]) -> None:
    for row in rows.to_dict("records"):
        place, colour = titles.index(row["model"]), model_colour(_MODEL_OF_TITLE.get(row["model"], ""))
        hatched = {"color": "white", "edgecolor": colour, "hatch": "///"}
        look: dict[str, Any] = {"color": colour} if row["comparable"] else hatched
        spread = None if pd.isna(row["headline_sd"]) else row["headline_sd"]
        axes.barh(place, row["headline"], height=0.7, xerr=spread, **look)
        marks = {column: row[column] for column in _MARKS if pd.notna(row.get(column))}
        for column, value in marks.items():
            axes.plot(value, place, _MARKS[column][0], color="black", markerfacecolor="white", markersize=4.5)
        label = f"{row['headline']:.3f}"
        axes.text(0.86, place, label, transform=axes.get_yaxis_transform(), va="center", fontsize=8)
    axes.set_xlabel("NPMI")


def draw_paper_npmi(tables: list[Path], figure: list[Path], facts: Corpora) -> None:
    """The paper's six models by its own protocol, with a panel for each corpus."""
    n_columns, n_rows = min(len(facts), _PANELS_IN_A_ROW), ceil(len(facts) / _PANELS_IN_A_ROW)
    with figure_to(figure, (max(6.5, 1.8 + 3 * n_columns), 1 + 2.1 * n_rows)) as canvas:
        panels = canvas.subplots(n_rows, n_columns, sharey=True, squeeze=False).ravel()
        for axes, table, about in zip(panels, map(read_table, tables), facts.values(), strict=False):
            colours = [model_colour(_MODEL_OF_TITLE.get(title, "")) for title in table["model"]]
            axes.barh(table["model"], table["npmi"], height=0.7, xerr=table["npmi_sd"].fillna(0), color=colours)
            axes.plot(table["on_equal_terms"], table["model"], "o", color="black", markerfacecolor="white")
            axes.set_title(f"{about.title}{' (stand-in)' * about.stand_in}", fontsize=9)
            axes.set_xlabel("NPMI")
        for axes in panels[len(facts) :]:
            axes.remove()
        panels[0].invert_yaxis()
        canvas.suptitle(f"NPMI of each topic's top {TOP_TERMS} phrases")
        canvas.supxlabel(
            "Bars: the paper's measure, and its baselines as it ran them. \u25cb On equal terms.", fontsize=8
        )


def draw_correlations(summary: Path, figure: list[Path], graphml: Path, facts: Corpora) -> None:
    fit = read_json(summary)
    about, correlation = facts[fit["corpus"]], np.array(fit["correlation"])
    terms, words = ([topic[:TOP_TERMS] for topic in fit[kind]] for kind in ("topics", "words"))
    stage_two = {"monte-carlo": "by Monte Carlo EM, not as printed", "variational": "as printed"}
    how = stage_two.get(fit["settings"]["stage_two"], "left out")
    title = f"PhraseCTM with our defaults on {_corpus_title(about)}. Stage two is {how}"
    draw_topic_graph(figure, None, terms, correlation, threshold=EDGE_THRESHOLD, title=title, words=words)
    write_graphml(graphml, None, terms, correlation, threshold=EDGE_THRESHOLD, words=words)
