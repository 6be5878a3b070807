"""The figure of the learning curves, drawn from their table."""

from math import ceil
from pathlib import Path
from typing import Any

import pandas as pd

from topicweft.report.style import figure_to, model_colour
from topicweft.reproduce.datasets.plan import Corpora
from topicweft.reproduce.strtm.curves import CRF, KEYWORDS, MAJORITY, PLAIN, TFIDF, VECTORS, WITH_VECTORS
from topicweft.reproduce.tables import read_table

_OURS, _BLUE, _GREEN = map(model_colour, ("strtm-plus", "strtm", "htmm"))
_LOOKS: dict[str, dict[str, Any]] = {
    PLAIN: {"color": _OURS, "marker": "o"},
    WITH_VECTORS: {"color": _OURS, "marker": "o", "linestyle": "--", "markerfacecolor": "white"},
    TFIDF: {"color": _BLUE, "marker": "s"},
    VECTORS: {"color": _BLUE, "marker": "s", "linestyle": "--", "markerfacecolor": "white"},
    CRF: {"color": _GREEN, "marker": "^"},
    KEYWORDS: {"color": "black", "marker": "x", "linestyle": "none"},
    MAJORITY: {"color": model_colour(MAJORITY), "linestyle": ":"},
}
_PANELS_IN_A_ROW = 2
_DODGE = 0.035  # of a step between sizes, so that error bars do not hide each other


def draw_curves(table: Path, figure: list[Path], corpora: Corpora) -> None:
    scores = read_table(table)
    n_columns, n_rows = min(len(corpora), _PANELS_IN_A_ROW), ceil(len(corpora) / _PANELS_IN_A_ROW)
    with figure_to(figure, (max(6.5, 4.4 * n_columns), 1 + 3.1 * n_rows)) as canvas:
        panels = canvas.subplots(n_rows, n_columns, squeeze=False).ravel()
        for axes, (name, facts) in zip(panels, corpora.items(), strict=False):
            _draw_panel(axes, scores[scores["corpus"] == name])
            axes.set(title=facts.title, xlabel="labelled documents", ylabel="accuracy")
        for axes in panels[len(corpora) :]:
            axes.remove()
        canvas.suptitle("Sentences of held-out documents labelled rightly: mean and standard deviation over draws")
        canvas.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, handlelength=3)


def _draw_panel(axes: Any, rows: pd.DataFrame) -> None:
    """The sizes are evenly spaced, since they run from none to all."""
    sizes = rows.drop_duplicates("labelled")
    places = {size: place for place, size in enumerate(sizes["labelled"])}
    for number, (model, look) in enumerate(_LOOKS.items()):
        if len(own := rows[rows["model"] == model]):
            x = own["labelled"].map(places) + _DODGE * (number - 2)
            axes.errorbar(x, own["accuracy"], own["accuracy_sd"], label=model, markersize=4, elinewidth=0.7, **look)
    names = [{"0": "0\nseed words", "all": f"all\n{row.documents:,}"}.get(row.labelled) for row in sizes.itertuples()]
    axes.set_xticks(range(len(places)), [name or size for name, size in zip(names, places, strict=True)])
    axes.grid(axis="y", alpha=0.25)
