"""Place boxes on a grid, and lead lines round them. A box is a row of left, top, right and bottom."""

import math

import numpy as np

from topicweft.kernels.simd.compiling import kernel

BLOCKED_COST = 2.0  # for an edge whose straight line meets another box, in cells of edge length
CROSSING_COST = 1.0
BOX_REACH = 0.36  # from the middle of a cell to the side of its box, in cells
BEND_COST = 4.0  # in the units of the boxes


@kernel()
def meets_box(x0: float, y0: float, x1: float, y1: float, left: float, top: float, right: float, bottom: float) -> bool:
    if max(x0, x1) <= left or min(x0, x1) >= right or max(y0, y1) <= top or min(y0, y1) >= bottom:
        return False
    dx, dy = x1 - x0, y1 - y0
    off_line = abs(dx * (top + bottom - 2 * y0) - dy * (left + right - 2 * x0))
    return off_line < abs(dx) * (bottom - top) + abs(dy) * (right - left)


@kernel()
def _straddles(cells: np.ndarray, a: int, b: int, c: int, d: int) -> bool:
    """Nodes c and d lie on opposite sides of the line through a and b."""
    x, y = cells[a, 0], cells[a, 1]
    dx, dy = cells[b, 0] - x, cells[b, 1] - y
    return (dx * (cells[c, 1] - y) - dy * (cells[c, 0] - x)) * (dx * (cells[d, 1] - y) - dy * (cells[d, 0] - x)) < 0


@kernel()
def _blocks(cells: np.ndarray, node: int, a: int, b: int) -> bool:
    x, y, reach = cells[node, 0], cells[node, 1], BOX_REACH
    return meets_box(cells[a, 0], cells[a, 1], cells[b, 0], cells[b, 1], x - reach, y - reach, x + reach, y + reach)


@kernel()
def local_cost(
    cells: np.ndarray, edges: np.ndarray, weights: np.ndarray, lift: np.ndarray, one: int, other: int, clutter: bool
) -> float:
    """The terms of a placement's cost that involve node `one` or node `other`, which may be the same.

    The cost is each node's row times its `lift`, each edge's weight times its length to the power 1.5 and, with
    `clutter`, a charge for each box that an edge meets and for each crossing.
    """
    cost = lift[one] * cells[one, 1] + (lift[other] * cells[other, 1] if other != one else 0.0)
    for edge in range(len(edges)):
        a, b = edges[edge, 0], edges[edge, 1]
        if a in (one, other) or b in (one, other):
            length = math.sqrt((cells[a, 0] - cells[b, 0]) ** 2 + (cells[a, 1] - cells[b, 1]) ** 2)
            cost += weights[edge] * length * math.sqrt(length)
            for node in range(len(cells) if clutter and length > 1 else 0):
                if node != a and node != b and _blocks(cells, node, a, b):
                    cost += BLOCKED_COST
        elif clutter:
            cost += BLOCKED_COST * (_blocks(cells, one, a, b) + (other != one and _blocks(cells, other, a, b)))
    return cost + (_crossing_cost(cells, edges, one, other) if clutter else 0.0)


@kernel()
def _crossing_cost(cells: np.ndarray, edges: np.ndarray, one: int, other: int) -> float:
    cost = 0.0
    for edge in range(len(edges)):
        a, b = edges[edge, 0], edges[edge, 1]
        if a in (one, other) or b in (one, other):
            for second in range(len(edges)):
                c, d = edges[second, 0], edges[second, 1]
                if _straddles(cells, a, b, c, d) and _straddles(cells, c, d, a, b):
                    met_twice = c in (one, other) or d in (one, other)
                    cost += CROSSING_COST / 2 if met_twice else CROSSING_COST
    return cost


@kernel()
def anneal(
    cells: np.ndarray,
    grid: np.ndarray,
    edges: np.ndarray,
    weights: np.ndarray,
    lift: np.ndarray,
    moves: np.ndarray,
    allowances: np.ndarray,
    clutter: bool,
) -> None:
    """Try each move (node, columns, rows), and keep it if it raises the cost by no more than its allowance.

    `cells` holds each node's column and row, and `grid[column, row]` the node there, or -1. Both change in place.
    """
    for move in range(len(moves)):
        node = moves[move, 0]
        old_column, old_row = int(cells[node, 0]), int(cells[node, 1])
        column, row = old_column + moves[move, 1], old_row + moves[move, 2]
        if not (0 <= column < grid.shape[0] and 0 <= row < grid.shape[1]) or grid[column, row] == node:
            continue
        tenant = grid[column, row]
        other = node if tenant < 0 else tenant
        before = local_cost(cells, edges, weights, lift, node, other, clutter)
        cells[other, 0], cells[other, 1] = old_column, old_row
        cells[node, 0], cells[node, 1] = column, row
        if local_cost(cells, edges, weights, lift, node, other, clutter) <= before + allowances[move]:
            grid[column, row], grid[old_column, old_row] = node, tenant
        else:
            cells[other, 0], cells[other, 1] = column, row
            cells[node, 0], cells[node, 1] = old_column, old_row


@kernel()
def shortest_route(points: np.ndarray, tolls: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """A* from point 0 to point 1 by straight steps between points that meet no box. Returns each point's predecessor.

    A stop at a point costs its toll and BEND_COST. The predecessor of a point that was not reached is -1.
    """
    n_points = len(points)
    previous, cost, ahead = np.full(n_points, -1), np.full(n_points, np.inf), np.empty(n_points)
    for point in range(n_points):
        ahead[point] = math.sqrt((points[point, 0] - points[1, 0]) ** 2 + (points[point, 1] - points[1, 1]) ** 2)
    here, cost[0] = 0, 0.0
    while here != 1 and here >= 0:
        x, y, ahead[here] = points[here, 0], points[here, 1], np.inf  # infinity marks a point as settled
        following, lowest = -1, np.inf
        for point in range(1, n_points):
            to_x, to_y = points[point, 0], points[point, 1]
            offer = cost[here] + math.sqrt((to_x - x) ** 2 + (to_y - y) ** 2) + tolls[point] + BEND_COST
            if offer < cost[point] and offer + ahead[point] < cost[1]:
                for box in range(len(boxes)):
                    if meets_box(x, y, to_x, to_y, boxes[box, 0], boxes[box, 1], boxes[box, 2], boxes[box, 3]):
                        break
                else:
                    cost[point], previous[point] = offer, here
            if cost[point] + ahead[point] < lowest:
                following, lowest = point, cost[point] + ahead[point]
        here = following
    return previous
