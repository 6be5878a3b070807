"""Histograms of Kendall's tau: a row for each corpus and a column for each model."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.ticker import PercentFormatter

from topicweft.methods import METHODS
from topicweft.report.style import figure_to, model_colour

_METHOD_OF_TITLE = {method.title: name for name, method in METHODS.items()}


def draw_tau_histograms(
    paths: Iterable[Path], summary: pd.DataFrame, bars: pd.DataFrame, titles: Mapping[str, str]
) -> None:
    """`summary` has a row for each corpus and model, and `bars` one for each bar. `titles` names the corpora."""
    n_models = summary["model"].nunique()
    with figure_to(paths, (2.3 * n_models, 0.3 + 2.2 * len(titles))) as figure:
        strips = figure.subfigures(len(titles), 1, squeeze=False)[:, 0]
        for strip, (corpus, title) in zip(strips, titles.items(), strict=True):
            strip.suptitle(title, fontweight="bold")
            panels = strip.subplots(1, n_models, sharey=True, squeeze=False)[0]
            of_corpus = bars[bars["corpus"] == corpus]
            for axes, row in zip(panels, summary[summary["corpus"] == corpus].itertuples(), strict=True):
                _draw_panel(axes, row, of_corpus[of_corpus["model"] == row.model])
            panels[0].set(ylabel="documents", ylim=(0, 1.1 * of_corpus["share"].max()))
            panels[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _draw_panel(axes: Any, row: Any, bars: pd.DataFrame) -> None:
    middles, widths = (bars["tau_from"] + bars["tau_to"]) / 2, bars["tau_to"] - bars["tau_from"]
    axes.bar(middles, bars["share"], 0.92 * widths, color=model_colour(_METHOD_OF_TITLE[row.model]))
    spread = "" if pd.isna(row.tau_sd) else f" ± {row.tau_sd:.2f}"
    printed = "" if pd.isna(row.paper_tau) else f" (paper {row.paper_tau:.2f})"
    printed_share = "" if pd.isna(row.paper_perfect) else f" (paper {row.paper_perfect:.0%})"
    lines = row.model, f"mean {row.tau:z.2f}{spread}{printed}", f"{row.perfect:.0%} perfect{printed_share}"
    axes.set_title("\n".join(lines), fontsize=8.5)
    axes.set(xlabel="Kendall's tau", xticks=[-1, -0.5, 0, 0.5, 1])
