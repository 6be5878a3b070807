"""A sweep's table and its plot."""

import json
from pathlib import Path

import pandas as pd

from topicweft.models.methods import METHODS
from topicweft.report.style import PALETTE, figure_to
from topicweft.reproduce.sweeps.settings import Sweep
from topicweft.reproduce.tables import out_of, read_table, write_table
from topicweft.runtime.files import read_json

_MEASURES = {
    "held_out_fit": "Held out fit is the log likelihood per token, and compares only fits with the same terms.",
    "npmi": "Npmi is the coherence of each topic's top 10 terms, where a pair that a short list lacks scores 0.",
    "diversity": "Diversity is the share of those terms that are distinct.",
    "free_tau": "Free tau says how well a fit without labels orders shuffled sentences.",
    "accuracy": "Accuracy is that of a fit to document labels, which needs a topic for each label.",
}


def _title(sweep: Sweep) -> str:
    return f"{METHODS[sweep.method].title} on {sweep.corpus}, by {sweep.setting}"


def tabulate_sweep(scores: list[Path], table: list[Path], sweep: Sweep) -> None:
    rows = []
    for value, path in zip(sweep.values, scores, strict=True):
        fits, row = pd.DataFrame(read_json(path)), {"value": value if isinstance(value, str) else json.dumps(value)}
        for name in filter(fits.__contains__, _MEASURES):
            row |= {name: fits[name].mean(), f"{name}_sd": fits[name].std()}
        rows.append({**row, "converged": out_of(fits["converged"])})
    frame = pd.DataFrame(rows)
    meanings = " ".join(meaning for name, meaning in _MEASURES.items() if name in frame)
    write_table(frame, table, _title(sweep), [f"Means over seeds, on a held-out fifth. Higher is better. {meanings}"])


def draw_sweep(table: Path, figure: list[Path], sweep: Sweep) -> None:
    scores = read_table(table)
    measures = [name for name in _MEASURES if name in scores]
    with figure_to(figure, (3 * len(measures), 2.8)) as canvas:
        for axes, name in zip(canvas.subplots(1, len(measures), squeeze=False)[0], measures, strict=True):
            axes.errorbar(scores.index, scores[name], scores[f"{name}_sd"].fillna(0), marker="o", color=PALETTE[0])
            axes.set(xlabel=sweep.setting, ylabel=name.replace("_", " "))
            axes.set_xticks(scores.index, list(map(str, sweep.values)))
        canvas.suptitle(_title(sweep))
