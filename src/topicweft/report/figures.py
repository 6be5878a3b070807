"""The graphs as matplotlib figures, and the topic graph as GraphML."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch, Polygon, Rectangle

from topicweft.report.graphs import (
    MIN_CORRELATION,
    MIN_PROBABILITY,
    Terms,
    correlation_graph,
    topic_diagram,
    transition_diagram,
)
from topicweft.report.layout import LINE_HEIGHT, PADDING, Card, Diagram, Link
from topicweft.report.style import FONT_SIZE, figure_to, fonts, one_line, wrap
from topicweft.runtime.files import StrPath, atomic_path

_INK, _MUTED, _LINE, _BORDER, _STRIP = "#1b2430", "#55606e", "#4a6f96", "#8794a3", "#e3ecf5"
_MARGIN = 14.0
_MIN_WIDTH = 330.0
_MAX_INCHES = 60.0  # a larger diagram is scaled down, to bound the memory that its pixels take
_TITLE_SIZE, _TITLE_LINE_HEIGHT = 11.0, 15.0


def draw_transition_graph(
    paths: Iterable[Path],
    names: Sequence[str] | None,
    terms: Terms,
    transitions: np.ndarray,
    start: np.ndarray | None = None,
    end: np.ndarray | None = None,
    *,
    threshold: float = MIN_PROBABILITY,
    title: str = "",
) -> None:
    """Save a figure of every topic with its top words, and every step whose probability is `threshold` or more.

    `transitions[i, j]` is the probability that topic j follows topic i, given that the document goes on, and `end[i]`
    the probability that it does not.
    """
    save_diagram(paths, transition_diagram(names, terms, transitions, start, end, threshold), title)


def draw_topic_graph(
    paths: Iterable[Path],
    names: Sequence[str] | None,
    terms: Terms,
    correlation: np.ndarray,
    *,
    threshold: float = MIN_CORRELATION,
    title: str = "",
    words: Terms | None = None,
) -> None:
    """Save a figure of every topic with five phrases and five `words`, and lines for correlations over `threshold`."""
    save_diagram(paths, topic_diagram(names, terms, correlation, threshold, words), title)


def write_graphml(
    path: StrPath,
    names: Sequence[str] | None,
    terms: Terms,
    correlation: np.ndarray,
    *,
    threshold: float = MIN_CORRELATION,
    words: Terms | None = None,
) -> None:
    """Write every topic and every pair over the threshold, never thinned. A node's id is its topic's number."""
    graph = nx.Graph(threshold=float(threshold))
    for number, phrases in enumerate(terms):
        label = f"topic {number}" if names is None else one_line(names[number])
        graph.add_node(number, label=label, phrases="; ".join(map(one_line, phrases)))
        if words:
            graph.nodes[number]["words"] = "; ".join(map(one_line, words[number]))
    pairs = correlation_graph(correlation, threshold).edges(data="weight")
    graph.add_weighted_edges_from((one, other, round(r, 6)) for one, other, r in pairs)
    with atomic_path(path) as temporary:
        nx.write_graphml_xml(graph, temporary)


def save_diagram(paths: Iterable[Path], diagram: Diagram, title: str = "") -> None:
    """Save a figure of the size that the diagram's text needs, in the format that each path's suffix names."""
    with figure_to(paths, tuple(diagram_inches(diagram, title))) as figure:
        figure.set_layout_engine("none")
        paint_diagram(figure.add_axes((0, 0, 1, 1)), diagram, title)


def diagram_inches(diagram: Diagram, title: str = "") -> np.ndarray:
    inches = _sheet(diagram, title).size / 72
    return inches * min(1.0, _MAX_INCHES / inches.max())


def paint_diagram(axes: Axes, diagram: Diagram, title: str = "") -> Axes:
    """Fill the axes with the diagram, its title and its note. Text and lines are scaled to the axes' present size."""
    sheet = _sheet(diagram, title)
    axes.set(xlim=(sheet.left - _MARGIN, sheet.right + _MARGIN), ylim=(sheet.bottom + _MARGIN, sheet.top - _MARGIN))
    axes.set_aspect("equal")
    axes.set_axis_off()
    if engine := axes.figure.get_layout_engine():  # or the axes would still have their first size
        engine.execute(axes.figure.figure)
    room = np.array(axes.bbox.size) * 72 / axes.figure.dpi  # in points
    painter = _Painter(axes, scale=(room / sheet.size).min())
    for link in diagram.links:
        painter.link(link, diagram.directed)
    for card, box in zip(diagram.cards, diagram.boxes, strict=True):
        painter.card(card, box)
    for x, y, caption in diagram.captions:
        painter.text(x, y, caption, colour=_MUTED)
    for row, line in enumerate(sheet.title):
        painter.text(sheet.left, sheet.top + (row + 0.5) * _TITLE_LINE_HEIGHT, line, _TITLE_SIZE, weight="bold")
    for row, line in enumerate(sheet.note, start=-len(sheet.note)):
        painter.text(sheet.left, sheet.bottom + (row + 0.5) * LINE_HEIGHT, line, colour=_MUTED)
    return axes


class _Sheet(NamedTuple):
    """The box round a diagram with its title above and its note below, and the lines of those two."""

    left: float
    top: float
    right: float
    bottom: float
    title: list[str]
    note: list[str]

    @property
    def size(self) -> np.ndarray:
        return np.array([self.right - self.left, self.bottom - self.top]) + 2 * _MARGIN


def _sheet(diagram: Diagram, title: str) -> _Sheet:
    left, top, right, bottom = diagram.bounds
    middle, width = (left + right) / 2, max(right - left, _MIN_WIDTH)
    title_lines = wrap(title, width * FONT_SIZE / _TITLE_SIZE, 3, bold=True)
    note_lines = wrap(diagram.note, width, 12)
    if title_lines:
        top -= _TITLE_LINE_HEIGHT * len(title_lines) + 8
    bottom += 12 + LINE_HEIGHT * len(note_lines)
    return _Sheet(middle - width / 2, top, middle + width / 2, bottom, title_lines, note_lines)


class _Painter:
    def __init__(self, axes: Axes, scale: float) -> None:
        self.axes, self.scale = axes, scale

    def text(self, x: float, y: float, text: str, size: float = FONT_SIZE, colour: str = _INK, **style: Any) -> None:
        baseline = y + 0.35 * size  # so that lines with and without tall letters stand level
        style |= {"size": size * self.scale, "color": colour, "family": fonts()}
        self.axes.text(x, baseline, text, parse_math=False, zorder=4, **style)

    def link(self, link: Link, directed: bool) -> None:
        points = link.points
        if directed:
            points, head = link.arrow()
            self.axes.add_artist(Polygon(head, facecolor=_LINE, linewidth=0, zorder=2))
        self.axes.add_artist(Line2D(*points.T, color=_LINE, linewidth=link.width * self.scale, zorder=1))
        if link.label_at is not None:
            backing = {"facecolor": "white", "edgecolor": "none", "boxstyle": "round,pad=0.12"}
            self.text(link.label_at[0], link.label_at[1], link.label, size=7.5, ha="center", bbox=backing)

    def card(self, card: Card, box: np.ndarray) -> None:
        left, top, right, bottom = box
        if card.number is None:
            self._frame(box, 8, facecolor=_INK, edgecolor=_INK)
            middle = (left + right) / 2, (top + bottom) / 2
            self.text(*middle, card.heading[0], colour="white", weight="bold", ha="center")
            return
        self._frame(box, 2, facecolor="white", edgecolor="none")
        self.axes.add_artist(Rectangle((left, top), card.indent, bottom - top, facecolor=_STRIP, zorder=3))
        self._frame(box, 2, facecolor="none", edgecolor=_BORDER)
        first = top + PADDING + LINE_HEIGHT / 2
        self.text(left + card.indent / 2, first, str(card.number), weight="bold", ha="center")
        for row, line in enumerate([*card.heading, *card.lines]):
            weight = "bold" if row < len(card.heading) else "normal"
            self.text(left + card.indent + PADDING, first + row * LINE_HEIGHT, line, weight=weight)

    def _frame(self, box: np.ndarray, radius: float, **style: Any) -> None:
        shape, (width, height) = f"round,pad=0,rounding_size={radius}", box[2:] - box[:2]
        frame = FancyBboxPatch((box[0], box[1]), width, height, shape, linewidth=0.7 * self.scale, zorder=3, **style)
        self.axes.add_artist(frame)
