"""Where the boxes and lines of a graph go. Lengths are in points, and y grows downwards, as in SVG.

Graphviz arranges the cards and routes the lines. It is given numbers only, so it needs no font and sees no text.
The grid is ours, since `neato` and `fdp` crowd clusters and cannot keep to a page's width, and the wheel lacks the
`prism` that `sfdp` needs. So are the loops and the labels' places: `neato` draws opposite arrows as one and piles
labels on loops, and past a few topics `dot` winds its arrows across a very wide page.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.bezier import BezierSegment
from numpy.typing import ArrayLike
from pygraphviz import AGraph
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from topicweft.report.style import FONT_SIZE, text_width

LINE_HEIGHT = 10.5
PADDING = 5.0

_LABEL_SIZE = np.array([20, 10])  # of the box round a number such as 0.25
_POINTS_PER_INCH = 72
_TILE_GAP = 8.0
_MAX_STARTS, _CARDS_TIMES_STARTS = 50, 1500  # a large graph gets fewer starts, to bound the time
_CROSSING_COST, _BLOCKED_COST = 3.0, 1.5  # in cells of a tie's length
_LANES = (0.3, 0.18, 0.42)  # how far a detour keeps from the boxes, as a share of the gap between them
_MIN_CLEARANCE = 3.0
_MAX_BOXES_IN_THE_WAY = 5
_TWO_WAY_SHIFT = np.array([14, 8])  # upright arrows stand further apart, since labels are wide
_LOOP_RADIUS = 7.5


@dataclass(frozen=True)
class Card:
    """A topic's box: its number, then a bold heading, then plain lines. Start and End have no number."""

    number: int | None
    heading: Sequence[str] = ()
    lines: Sequence[str] = ()

    @property
    def indent(self) -> float:
        """The width of the strip on the left that holds the number."""
        return 0.0 if self.number is None else text_width(f"{self.number:02}", bold=True) + PADDING + 1

    @property
    def size(self) -> tuple[float, float]:
        widths = [*(text_width(line, bold=True) for line in self.heading), *map(text_width, self.lines)]
        width = self.indent + max(widths, default=0) + 2 * PADDING + 1
        return max(width, 48.0), max(len(widths), 1) * LINE_HEIGHT + 2 * PADDING


@dataclass
class Link:
    source: int  # a position among the cards
    target: int
    value: float
    width: float
    points: np.ndarray = field(default_factory=lambda: np.zeros((0, 2)))  # the line, from border to border
    label_at: np.ndarray | None = None

    @property
    def label(self) -> str:
        return f"{self.value:.2f}"

    def arrow(self) -> tuple[np.ndarray, np.ndarray]:
        """The line cut short, and the three corners of the arrowhead that ends it."""
        head_length = 4.5 + 1.1 * self.width
        along = _distances_along(self.points)
        cut = along[-1] - head_length
        neck, tip = np.array([np.interp(cut, along, axis) for axis in self.points.T]), self.points[-1]
        x, y = 0.45 * (tip - neck)
        return np.vstack([self.points[along < cut], neck]), np.vstack([tip, neck + np.array([[-y, x], [y, -x]])])


@dataclass
class Diagram:
    """A graph to draw. The functions below set its boxes and the points of its links."""

    cards: list[Card]
    links: list[Link]
    note: str  # how to read it
    directed: bool = False
    boxes: np.ndarray = field(init=False)  # (cards, 4): left, top, right, bottom
    captions: list[tuple[float, float, str]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.boxes = np.zeros((len(self.cards), 4))

    @property
    def sizes(self) -> np.ndarray:
        return np.array([card.size for card in self.cards])

    @property
    def label_boxes(self) -> np.ndarray:
        centres = np.reshape([link.label_at for link in self.links if link.label_at is not None], (-1, 2))
        return _boxes_around(centres, _LABEL_SIZE)

    @property
    def bounds(self) -> np.ndarray:
        """The box round everything."""
        captions = [np.array([[x, y - FONT_SIZE], [x + text_width(text), y]]) for x, y, text in self.captions]
        return _bounding_box(self.boxes, self.label_boxes, *(link.points for link in self.links), *captions)


def place_on_grid(
    diagram: Diagram,
    ties: nx.Graph,
    gaps: tuple[float, float],
    shape: tuple[int, int],
    lift: ArrayLike = 0.0,
) -> None:
    """Give each card in `ties` a cell near those that it is tied to, then route and label the links.

    `shape` is the grid's columns and rows. `lift`, one number for each card in `ties`, pulls cards towards the top.
    """
    cards, cells, weights = list(ties), np.argwhere(np.ones(shape)), nx.to_numpy_array(ties)
    passes_a_cell = np.gcd(*(np.subtract.outer(axis, axis) for axis in cells.T)) > 1
    lengths = cdist(cells, cells) ** 1.5 + _BLOCKED_COST * passes_a_cell
    row_costs = np.outer(np.broadcast_to(lift, len(cards)), cells[:, 1])
    pairs, attempts = np.argwhere(np.triu(weights)), []
    for seed in range(np.clip(_CARDS_TIMES_STARTS // len(cards), 1, _MAX_STARTS)):
        wanted = _arrange(ties, seed) * (np.array(shape) - 1)
        pull = shape[1] * (seed % 4) / 3  # of the lift, against the arrangement; no one strength suits every graph
        nearest = linear_sum_assignment(cdist(wanted, cells, "sqeuclidean") + pull * row_costs)[1]
        cost, chosen = _improve_by_swaps(nearest, weights, lengths, row_costs)
        attempts.append((round(cost + _CROSSING_COST * _count_crossings(cells[chosen[pairs]]), 6), seed, chosen))
    *_, chosen = min(attempts)
    if cells[chosen[0], 0] > cells[chosen, 0].mean():  # a mirror image costs the same, and reading starts on the left
        cells = cells * np.array([-1, 1])
    diagram.boxes[cards] = _boxes_in_cells(cells[chosen], diagram.sizes[cards], gaps)
    _route_links(diagram, cards, min(gaps))
    if diagram.directed:
        _place_loops_and_labels(diagram, cards)


def place_in_rows(diagram: Diagram, cards: Sequence[int], min_columns: int, caption: str = "") -> None:
    """Set cards that have no link side by side. If others have been placed, these go below, under the caption."""
    if not cards:
        return
    sizes = diagram.sizes[cards]
    left, top, right, bottom = diagram.bounds
    n_columns = max(min_columns, math.floor((right - left) / (sizes[:, 0].max() + _TILE_GAP)))
    rows, columns = np.divmod(np.arange(len(cards)), n_columns)
    diagram.boxes[cards] = _boxes_in_cells(np.column_stack([columns, rows]), sizes, (_TILE_GAP, _TILE_GAP), fill=True)
    if bottom > top:
        diagram.boxes[cards] += np.tile([left, bottom + 40], 2)
        diagram.captions.append((left, bottom + 30, caption))


def _arrange(ties: nx.Graph, seed: int) -> np.ndarray:
    """Each card's place in the unit square, by `neato`, turned so that the graph's longest extent is upright."""
    graph = _graphviz_graph(mode="sgd", start=seed + 1, pack=4, splines="none")
    graph.add_nodes_from(ties, width=0.75, height=0.75)
    for one, other in ties.edges:
        # Longer edges between cards with different neighbours leave room round a hub.
        graph.add_edge(one, other, len=len(set(ties[one]) ^ set(ties[other])) ** 0.3)
    graph.layout("neato")
    centres = np.vstack([_read_points(graph.get_node(card).attr["pos"]) for card in ties])
    centres -= centres.mean(axis=0)
    centres = centres @ np.linalg.eigh(centres.T @ centres).eigenvectors
    return (centres - centres.min(axis=0)) / np.maximum(np.ptp(centres, axis=0), 1)


def _improve_by_swaps(
    chosen: np.ndarray, weights: np.ndarray, lengths: np.ndarray, row_costs: np.ndarray
) -> tuple[float, np.ndarray]:
    """Swap the contents of cells until no swap lowers the cost. Returns that cost, and each card's cell.

    The cost is the sum of `weights[card, other] * lengths[cell, other cell]` over pairs of cards, and of
    `row_costs[card, cell]`.
    """
    n_cards, everyone = len(chosen), np.arange(len(lengths))
    # Empty cells hold blank cards with no ties, so that every move is a swap.
    cell_of = np.append(chosen, np.setdiff1d(everyone, chosen))
    weights = np.pad(weights, (0, len(lengths) - n_cards))
    cost = weights @ lengths[cell_of]  # of each card in each cell, while the others stay
    cost[:n_cards] += row_costs
    improved = True
    while improved:
        improved = False
        for card in range(n_cards):
            here = cell_of[card]
            before = cost[card, here] + cost[everyone, cell_of]
            after = cost[card, cell_of] + cost[:, here] + 2 * weights[card] * lengths[here, cell_of]
            gains = (before - after).round(6)  # so that rounding errors break no tie
            other = gains.argmax()
            if gains[other] > 0:
                change = weights[card] - weights[other]
                tied = np.flatnonzero(change)
                cost[tied] += np.outer(change[tied], lengths[cell_of[other]] - lengths[here])
                cell_of[[card, other]] = cell_of[[other, card]]
                improved = True
    chosen = cell_of[:n_cards]
    total = (weights * lengths[np.ix_(cell_of, cell_of)]).sum() / 2 + row_costs[np.arange(n_cards), chosen].sum()
    return total, chosen


def _count_crossings(segments: np.ndarray) -> int:
    """How many pairs of these (segments, 2 ends, 2) cross."""
    starts, (dx, dy) = segments[:, 0], (segments[:, 1] - segments[:, 0]).T[:, :, None, None]
    offsets = segments - starts[:, None, None]
    sides = np.sign(dx * offsets[..., 1] - dy * offsets[..., 0])  # of each segment, for both ends of each other
    straddles = sides.prod(axis=2) < 0
    return int((straddles & straddles.T).sum()) // 2


def _route_links(diagram: Diagram, cards: list[int], gap: float) -> None:
    """Set the points of every link but the loops: straight where no box is in the way, and otherwise a detour."""
    pairs = {(link.source, link.target) for link in diagram.links}
    lanes = cycle(_LANES)  # so that detours round one corner do not merge
    for link in diagram.links:
        if link.source == link.target:
            continue
        source, target = diagram.boxes[[link.source, link.target]]
        ends = np.array([source[:2] + source[2:], target[:2] + target[2:]]) / 2
        if (link.target, link.source) in pairs:
            x, y = (ends[1] - ends[0]) / math.dist(*ends)
            ends += _TWO_WAY_SHIFT * [-y, x]
        others = diagram.boxes[[card for card in cards if card not in (link.source, link.target)]]
        line = _route(ends, others, gap * next(lanes))
        link.points = _cut_start(_cut_start(line, source)[::-1], target)[::-1]


def _route(ends: np.ndarray, boxes: np.ndarray, clearance: float) -> np.ndarray:
    """A line between two points that keeps off the boxes.

    Graphviz's time is cubic in the number of boxes. So it is told only of those that the line comes near, and a long
    detour is cut in two at a corner of the middle box in its way.
    """
    in_the_way = boxes[_near(ends, boxes, _MIN_CLEARANCE)]
    if len(in_the_way) > _MAX_BOXES_IN_THE_WAY:
        middle = in_the_way[np.argsort(in_the_way[:, :2] @ (ends[1] - ends[0]), kind="stable")[len(in_the_way) // 2]]
        corners = _grown(middle, clearance + 1)[[0, 1, 2, 1, 2, 3, 0, 3]].reshape(4, 2)
        stop = corners[cdist(corners, ends).sum(axis=1).argmin()]
        first, second = (_route(np.array(half), boxes, clearance) for half in ([ends[0], stop], [stop, ends[1]]))
        return np.vstack([first, second[1:]])
    line, known = ends, np.zeros(len(boxes), dtype=bool)
    while (_near(line, boxes, _MIN_CLEARANCE) & ~known).any():
        known |= _near(line, boxes, 2 * clearance)
        line = _detour(ends, _grown(boxes[known], clearance))
    return line


def _detour(ends: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Points on Graphviz's curve between two points, round these boxes."""
    graph = _graphviz_graph(splines="true", esep="+0", notranslate="true")
    for node, box in enumerate([*np.tile(ends, 2), *boxes]):
        (x, y), (width, height) = (box[:2] + box[2:]) / 2, (box[2:] - box[:2]) / _POINTS_PER_INCH
        graph.add_node(node, pos=f"{x},{y}", width=width, height=height)
    graph.add_edge(0, 1, headclip="false", tailclip="false")
    graph.layout("nop")
    controls, steps = _read_points(graph.get_edge(0, 1).attr["pos"]), np.linspace(0, 1, 13)[1:]
    curves = [BezierSegment(controls[first : first + 4])(steps) for first in range(0, len(controls) - 1, 3)]
    return np.vstack([controls[0], *curves])


def _graphviz_graph(**options: Any) -> AGraph:
    graph = AGraph(**options)
    graph.node_attr.update(shape="box", fixedsize="true", label="", penwidth=0)
    return graph


def _read_points(text: str) -> np.ndarray:
    return np.array([point.split(",") for point in text.split()], dtype=float)


def _place_loops_and_labels(diagram: Diagram, cards: list[int]) -> None:
    """Put each label, and each loop, where it covers least."""
    links, taken = diagram.links, diagram.boxes[cards]
    traces = [np.zeros((0, 2)) if link.source == link.target else _trace(link.points) for link in links]
    points, owners = np.vstack([np.zeros((0, 2)), *traces]), np.repeat(range(len(links)), list(map(len, traces)))
    # Short links have the least choice, so they go first, and loops have the most.
    for number in sorted(range(len(links)), key=lambda number: len(traces[number]) or np.inf):
        link, trace, other_lines = links[number], traces[number], points[owners != number]
        if link.source == link.target:
            loops, spots, claims = zip(*_possible_loops(diagram.boxes[link.source]), strict=True)
            best = _clutter(np.array(claims), taken, other_lines).argmin()
            link.points, link.label_at, claim = loops[best], spots[best], claims[best]
        else:
            shares = np.linspace(0.15, 0.8, 27)
            centres = trace[(shares * len(trace)).astype(int)]
            covers_head = np.linalg.norm(centres - trace[-1], axis=1) < 19
            boxes = _boxes_around(centres, _LABEL_SIZE)
            best = (_clutter(boxes, taken, other_lines) + 3 * np.abs(shares - 0.47) + 4 * covers_head).argmin()
            link.label_at, claim = centres[best], boxes[best]
        taken = np.vstack([taken, claim])


def _possible_loops(box: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """For each place on a box where a loop could stand: its line, its label's centre, and the box round both."""
    left, top, right, bottom = box
    feet = [
        ((x, y), (0, out)) for x in (right - 28, left + 14, (left + right) / 2) for y, out in ((top, -1), (bottom, 1))
    ]
    feet += [
        ((x, y), (out, 0)) for y in ((top + bottom) / 2, top + 9, bottom - 9) for x, out in ((right, 1), (left, -1))
    ]
    angles = np.linspace(-2.2, 2.2, 17)[:, None]
    height = 1.35 * (np.cos(angles) - np.cos(angles[0]))
    for foot, (x, y) in feet:
        line = foot + _LOOP_RADIUS * (height * [x, y] + np.sin(angles) * [-y, x])
        label = np.add(foot, (28 * x, 0) if x else (20, 10 * y))
        yield line, label, _bounding_box(line[2:-2], _boxes_around(label, _LABEL_SIZE))


def _clutter(claims: np.ndarray, taken: np.ndarray, points: np.ndarray) -> np.ndarray:
    """For each claimed box, a large charge for each taken box that it overlaps, and a small one for each near point."""
    overlaps = ((claims[:, None, :2] < taken[:, 2:]) & (claims[:, None, 2:] > taken[:, :2])).all(axis=2).sum(axis=1)
    nearby = points[_inside(points, _bounding_box(claims)[None], 8)[0]]
    return 1000 * overlaps + sum(_inside(nearby, claims, margin).sum(axis=1) / margin for margin in (1, 8))


def _inside(points: np.ndarray, boxes: np.ndarray, margin: float = 0.0) -> np.ndarray:
    """(boxes, points): whether the point is in the box, or within the margin of it."""
    x, y = points[:, 0], points[:, 1]
    left, top, right, bottom = np.hsplit(_grown(boxes, margin), 4)
    return (x > left) & (x < right) & (y > top) & (y < bottom)


def _near(line: np.ndarray, boxes: np.ndarray, margin: float) -> np.ndarray:
    return np.asarray(_inside(_trace(line), boxes, margin).any(axis=1))


def _distances_along(line: np.ndarray) -> np.ndarray:
    return np.append(0, np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum())


def _trace(line: np.ndarray) -> np.ndarray:
    """Points along a line, two apart."""
    along = _distances_along(line)
    return np.column_stack([np.interp(np.arange(0, along[-1], 2), along, axis) for axis in line.T])


def _cut_start(line: np.ndarray, box: np.ndarray) -> np.ndarray:
    """The part of a line after it has left the box that it starts in."""
    last = np.flatnonzero(_inside(line, box[None]))[-1]
    start, step = line[last], line[last + 1] - line[last]
    moving = step != 0
    share = ((np.where(step > 0, box[2:], box[:2]) - start)[moving] / step[moving]).min()
    return np.vstack([start + share * step, line[last + 1 :]])


def _bounding_box(*shapes: np.ndarray) -> np.ndarray:
    """The box round these arrays of points or boxes."""
    points = np.vstack([shape.reshape(-1, 2) for shape in shapes])
    return np.concatenate([points.min(axis=0), points.max(axis=0)])


def _boxes_around(centres: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return np.hstack([centres - sizes / 2, centres + sizes / 2])


def _grown(boxes: np.ndarray, margin: float) -> np.ndarray:
    return boxes + margin * np.array([-1, -1, 1, 1])


def _boxes_in_cells(cells: np.ndarray, sizes: np.ndarray, gaps: tuple[float, float], fill: bool = False) -> np.ndarray:
    """Centre each box in its cell, or let it fill it. Each column and row is as large as its largest box."""
    centres, cell_sizes = np.zeros(cells.shape), np.zeros(cells.shape)
    for axis, gap in enumerate(gaps):
        used, lanes = np.unique(cells[:, axis], return_inverse=True)
        extents = np.zeros(len(used))
        np.maximum.at(extents, lanes, sizes[:, axis])
        centres[:, axis] = (np.cumsum(extents + gap) - gap - extents / 2)[lanes]
        cell_sizes[:, axis] = extents[lanes]
    return _boxes_around(centres, cell_sizes if fill else sizes)
