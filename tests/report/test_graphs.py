import networkx as nx
import numpy as np
import pytest

from tests.report.diagrams import assert_readable, invented_terms, random_chain, random_correlation
from topicweft.report.graphs import (
    choose_slider,
    correlation_graph,
    slider_diagram,
    thin,
    topic_diagram,
    transition_diagram,
)


@pytest.mark.parametrize("n_topics", [1, 2, 5, 12, 20])
def test_nothing_overlaps_and_no_arrow_passes_under_a_box(n_topics):
    assert_readable(transition_diagram(None, invented_terms(n_topics), *random_chain(n_topics)))


def test_arrows_are_the_steps_of_a_tenth_or_more_between_the_models_own_numbers():
    transitions = np.array([[0.9, 0.1], [0.099, 0.901]])
    diagram = transition_diagram(["a", "b"], [["x"], ["y"]], transitions, np.array([0.95, 0.05]), np.array([0, 0.4]))
    assert [(card.number, *card.heading) for card in diagram.cards] == [
        (0, "a"),
        (1, "b"),
        (None, "Start"),
        (None, "End"),
    ]
    arrows = {(link.source, link.target): link.label for link in diagram.links}
    assert arrows == {(0, 0): "0.90", (0, 1): "0.10", (1, 1): "0.90", (2, 0): "0.95", (1, 3): "0.40"}


def test_a_chain_reads_downwards_and_the_same_every_time():
    order = [3, 0, 4, 1, 2]
    transitions = 0.5 * np.eye(5)
    transitions[order, [*order[1:], 2]] += 0.5
    one, again = (transition_diagram(None, invented_terms(5), transitions, *np.eye(5)[[3, 2]]) for _ in range(2))
    heights = one.boxes[[5, *order, 6], 1::2].mean(axis=1)
    assert (np.diff(heights) > -1e-6).all() and heights[0] < heights[-1]
    assert np.array_equal(one.boxes, again.boxes)


@pytest.mark.parametrize("n_linked", [0, 2])
def test_topics_with_no_arrow_stand_in_a_grid_below(n_linked):
    transitions = np.full((12, 12), 1 / 12)
    transitions[:n_linked] = np.eye(12)[1]
    diagram = transition_diagram(None, invented_terms(12), transitions, None, None)
    assert_readable(diagram)
    assert diagram.boxes[n_linked:, 1].min() >= diagram.boxes[:n_linked, 3].max(initial=0)
    assert len(diagram.captions) == bool(n_linked)


@pytest.mark.parametrize(("n_topics", "n_factors"), [(1, 5), (9, 500), (12, 3), (30, 40), (45, 10)])
def test_nothing_overlaps_and_no_line_passes_under_a_box(n_topics, n_factors):
    correlation = random_correlation(n_topics, n_factors)
    graph = thin(correlation_graph(correlation, 0.3))[0]
    diagram = topic_diagram(None, invented_terms(n_topics), correlation)
    assert_readable(diagram)
    assert [(card.number, len(card.lines)) for card in diagram.cards] == [(k, 5) for k in range(n_topics)]
    assert len(diagram.links) == graph.number_of_edges()


def test_unconnected_topics_stand_in_order_below_the_rest():
    correlation = np.eye(8)
    correlation[[1, 6, 2, 3], [6, 1, 3, 2]] = 0.31, 0.31, 0.3, 0.3
    diagram = topic_diagram(None, invented_terms(8), correlation)
    assert [(link.source, link.target) for link in diagram.links] == [(1, 6)]
    corners = [(top, left) for left, top, _, _ in diagram.boxes[[0, 2, 3, 4, 5, 7]].round(3)]
    assert corners == sorted(corners)
    assert corners[0][0] > diagram.boxes[[1, 6], 3].max()


def test_thinning_keeps_groups_whole_and_each_topics_strongest_edges():
    correlation = random_correlation(60, 10)
    graph = correlation_graph(correlation, 0.3)
    drawn, per_topic = thin(graph)
    assert per_topic >= 1
    assert drawn.number_of_edges() <= 1.6 * 60 < graph.number_of_edges()
    assert list(nx.connected_components(drawn)) == list(nx.connected_components(graph))
    for topic, row in enumerate(correlation):
        assert set(np.argsort(-row)[1 : 1 + per_topic]) & set(graph[topic]) <= set(drawn[topic])
    small = correlation_graph(np.ones((6, 6)), 0.3)
    assert thin(small) == (small, None)


@pytest.mark.parametrize(("n_factors", "fewest", "most"), [(4, 100, 150), (60, 50, 150), (200, 40, 50), (5000, 0, 0)])
def test_the_slider_starts_where_the_graph_is_neither_a_tangle_nor_noise(n_factors, fewest, most):
    correlation = random_correlation(100, n_factors)
    slider = choose_slider(correlation)
    assert slider.lowest <= slider.start <= slider.highest
    assert fewest <= np.triu(correlation > slider.start, 1).sum() <= most


def test_a_hundred_topics_fit_the_page():
    names = [f"first phrase, second phrase {number}" for number in range(100)]
    correlation = random_correlation(100, 1300)
    diagram = slider_diagram(names, [[]] * 100, correlation, choose_slider(correlation))
    assert_readable(diagram)
    assert len(diagram.links) > 100 and np.ptp(diagram.bounds[::2]) < 780
