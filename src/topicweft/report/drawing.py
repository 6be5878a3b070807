"""What the figures of a fitted model share: their sizes, their rows of topics, and text that fits."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from topicweft.report.style import FONT_SIZE, figure_style, save_figure, wrap

COLUMN = 3.4  # inches
SIZE, SMALL = 7.0, 6.0  # of text, in points
LINE = 1.25 * SIZE / 72  # inches
MUTED = "#55606e"


class Drawing(NamedTuple):
    inches: tuple[float, float]
    paint: Callable[[Axes], Any]

    def on(self, axes: Axes | None) -> Axes:
        with figure_style(SIZE):
            axes = Figure(figsize=self.inches, layout="constrained", dpi=200).subplots() if axes is None else axes
            self.paint(axes)
        return axes

    def save(self, paths: Iterable[Path]) -> None:
        save_figure(self.on(None).figure, paths, dpi=300)


def name_rows(axes: Axes, places: Iterable[float], labels: Iterable[str], top: float, bottom: float) -> None:
    axes.set_yticks(list(places), list(labels), parse_math=False)
    axes.set_ylim(bottom, top)
    axes.tick_params(axis="y", length=0)


def fit_text(text: str, points: float, n_lines: int, bold: bool = False) -> str:
    return "\n".join(wrap(text, points * FONT_SIZE / SIZE, n_lines, bold))


def topic_label(number: int, name: str, width: float) -> str:
    return fit_text(f"{number} {name}", 30 * width, 2)


def of_all(n_shown: int, n_topics: int) -> str:
    return f" ({n_shown} of {n_topics} topics)" if n_shown < n_topics else ""
