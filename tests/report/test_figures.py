import networkx as nx
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread

from tests.report.diagrams import AWKWARD, random_chain, random_correlation
from topicweft.report.figures import draw_topic_graph, draw_transition_graph, paint_diagram, write_graphml
from topicweft.report.graphs import transition_diagram


def test_the_figure_grows_with_its_content(tmp_path):
    sizes = []
    for n_topics in (2, 7):
        path = tmp_path / f"{n_topics}.png"
        draw_topic_graph([path], AWKWARD, [AWKWARD] * n_topics, random_correlation(n_topics, 4), title=AWKWARD[1])
        sizes.append(imread(path).size)
    assert sizes[1] > 1.5 * sizes[0]


def test_graphml_holds_every_topic_and_every_edge(tmp_path):
    correlation = random_correlation(40, 4)
    write_graphml(tmp_path / "graph.graphml", ["<a> & \x01b"] * 40, [["$x_1$", "privé"]] * 40, correlation)
    graph = nx.read_graphml(tmp_path / "graph.graphml", node_type=int)
    assert graph.nodes[39] == {"label": "<a> & b", "phrases": "$x_1$; privé"}
    expected = np.where(correlation > 0.3, correlation, 0) - np.eye(40)
    np.testing.assert_allclose(nx.to_numpy_array(graph, range(40)), expected, atol=1e-6)


def test_awkward_text_stays_text_and_inside_the_figure(tmp_path):
    paths = [tmp_path / f"graph.{form}" for form in ("png", "pdf", "svg")]
    draw_transition_graph(paths, AWKWARD[:3], [AWKWARD[:2], AWKWARD[3:5], []], np.eye(3), title=AWKWARD[1])
    assert paths[1].read_bytes().startswith(b"%PDF")
    assert "DejaVuSans-Oblique" not in paths[2].read_text(encoding="utf-8")  # which a formula's x would be set in
    image = imread(paths[0])
    assert image.min() < 0.2
    assert image[[0, -1]].min() == image[:, [0, -1]].min() == 1


def test_characters_that_no_font_has_get_one_warning(tmp_path, caplog):
    draw_transition_graph([tmp_path / "graph.png"], None, [["\U000f0000\U000f0001"]], np.eye(1))
    assert ["no installed font" in message for message in caplog.messages] == [True]


@pytest.mark.parametrize("size", [(6, 9), (24, 5)])
def test_on_any_axes_the_text_stays_in_its_box(size):
    figure = Figure(figsize=size, dpi=300)
    axes = figure.subplots(1, 2)[1]
    diagram = transition_diagram(["the first topic's name", AWKWARD[1]], [["x"], ["y"]], *random_chain(2))
    assert paint_diagram(axes, diagram) is axes
    figure.draw_without_rendering()
    text = next(text for text in axes.texts if text.get_text() == diagram.cards[0].heading[0])
    left, right = text.get_window_extent().transformed(axes.transData.inverted()).intervalx
    assert diagram.boxes[0, 0] < left and diagram.boxes[0, 2] - 12 < right < diagram.boxes[0, 2]
