"""The plot of quality against time."""

from collections.abc import Mapping
from pathlib import Path

from benchmarks.race import Curve

OURS = "topicweft"
_PEER_STYLES = (("#0072B2", "s"), ("#56B4E9", "^"), ("#009E73", "D"), ("#CC79A7", "v"))


def draw_curves(curves: Mapping[str, Curve], title: str, folder: Path) -> list[Path]:
    from topicweft.report.style import figure_to, model_colour  # late, since a measurement's peak memory starts at ours

    paths = [folder / f"quality_against_time.{suffix}" for suffix in ("pdf", "png")]
    styles = iter(_PEER_STYLES)
    with figure_to(paths, (6.4, 4)) as figure:
        axes = figure.subplots()
        for name, curve in curves.items():
            colour, marker = (model_colour("word-ctm"), "o") if name == OURS else next(styles)
            axes.plot(*zip(*sorted(curve.points), strict=True), color=colour, marker=marker, markersize=4, label=name)
        axes.plot(*curves[OURS].points[-1], "o", color="k", fillstyle="none", markersize=10, label="our default fit")
        best = max(curve.target for name, curve in curves.items() if name != OURS)
        axes.axhline(best, color="#888888", linestyle=":", zorder=0, label="the best peer's score")
        axes.set(xscale="log", xlabel="seconds, start included", ylabel="held-out log likelihood per word", title=title)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.tick_params(axis="x", which="minor", labelbottom=False)
        figure.legend(loc="outside lower center", ncols=3)
    return paths
