from itertools import combinations

import networkx as nx
import numpy as np
from pygraphviz import AGraph

from tests.report.diagrams import assert_readable, random_chain
from topicweft.report.graphs import transition_diagram
from topicweft.report.layout import Card, Diagram, Link, _count_crossings, _improve_by_swaps, place_on_grid


def test_a_shuffled_ring_is_untangled():
    ring = nx.empty_graph(12)
    nx.add_cycle(ring, np.random.default_rng(0).permutation(12).tolist())
    diagram = Diagram([Card(number) for number in ring], [Link(*pair, 1, 1) for pair in ring.edges], "")
    place_on_grid(diagram, ring, (30, 30), (4, 4))
    assert all(len(link.points) == 2 for link in diagram.links)
    assert _count_crossings(np.array([link.points for link in diagram.links])) == 0


def test_segments_that_share_an_end_do_not_cross():
    corners = [(0, 0), (2, 0), (2, 2), (0, 2)]
    assert _count_crossings(np.array(list(combinations(corners, 2)))) == 1


def test_no_swap_improves_on_the_cells_that_are_found():
    rng = np.random.default_rng(0)
    weights, lengths = (upper + upper.T for upper in (np.triu(rng.random((n, n)), 1) for n in (6, 9)))
    row_costs = rng.normal(size=(6, 9))

    def cost(cells):
        ties = sum(weights[a, b] * lengths[cells[a], cells[b]] for a, b in combinations(range(6), 2))
        return ties + sum(row_costs[card, cell] for card, cell in enumerate(cells))

    total, cells = _improve_by_swaps(np.arange(6), weights, lengths, row_costs)
    np.testing.assert_allclose(total, cost(cells))
    assert len(set(cells)) == 6
    for one, other in combinations(range(9), 2):
        assert cost([{one: other, other: one}.get(cell, cell) for cell in cells]) > total - 1e-6


def test_a_long_line_goes_round_every_box_without_a_warning(capfd):
    diagram = Diagram([Card(number) for number in range(30)], [Link(0, far, 1, 1) for far in (27, 28, 29)], "")
    place_on_grid(diagram, nx.path_graph(30), (18, 19), (1, 30), lift=np.arange(30, 0, -1) * 100)
    assert np.ptp(diagram.links[2].points[:, 1]) > 1000
    assert_readable(diagram)
    assert capfd.readouterr().err == ""


def test_opposite_arrows_keep_apart():
    there, back = transition_diagram(None, [["a"], ["b"]], np.array([[0, 1], [1, 0]])).links
    assert np.linalg.norm(there.points - back.points[::-1], axis=1).min() > 10


def test_graphviz_sees_no_text(monkeypatch):
    sources, layout = [], AGraph.layout
    monkeypatch.setattr(AGraph, "layout", lambda graph, prog: (sources.append(graph.string()), layout(graph, prog)))
    transition_diagram(["secret"] * 5, [["secret"]] * 5, *random_chain(5))
    assert sources and not any("secret" in source or "Start" in source for source in sources)
