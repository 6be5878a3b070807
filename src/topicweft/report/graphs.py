"""What each graph shows: its cards, its links and its note. Card k is always topic k."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from topicweft.errors import InputError, SettingsError
from topicweft.models.phrase.edges import LEAST_CORRELATION
from topicweft.report.layout import Card, Diagram, Link, place_in_rows, place_on_grid
from topicweft.report.style import one_line, text_width, wrap

Terms = Sequence[Sequence[str]]  # each topic's words or phrases, best first

MIN_PROBABILITY = 0.1
MIN_CORRELATION = 0.3

_N_WORDS, _WORDS_WIDTH = 8, 104.0
_N_PHRASES, _PHRASES_WIDTH = 5, 132.0
_WORDS_BY_PHRASES = 5
_ARROW_GAPS, _LINE_GAPS = (58.0, 48.0), (34.0, 34.0)  # an arrow needs room for its label and head
_COMPACT_GAPS, _NAME_WIDTH = (42.0, 38.0), 64.0
_EDGES_PER_TOPIC, _EDGES_ALWAYS_DRAWN = 1.6, 24
_SLIDER_LOWEST, _SLIDER_LOWEST_START = 0.05, 0.15  # a start below this would present noise as structure
_SLIDER_MAX_EDGES = 600
FEW_TOPICS = 30  # up to here a page has room for a topic's terms as well as its name


class Slider(NamedTuple):
    """The correlations that the HTML report offers as thresholds."""

    lowest: float
    start: float
    highest: float
    supported: bool = False  # it has only the pairs that the data support


def transition_diagram(
    names: Sequence[str] | None,
    terms: Terms,
    transitions: np.ndarray,
    start: np.ndarray | None = None,
    end: np.ndarray | None = None,
    threshold: float = MIN_PROBABILITY,
    max_columns: int | None = None,
    compact: bool = False,
) -> Diagram:
    """Which topic follows which. The cards for Start and End come last, where the model has them."""
    n_topics = len(terms)
    cards = [_word_card(number, "" if names is None else names[number], terms[number]) for number in range(n_topics)]
    if compact:
        cards = _name_cards(names or [])
    # Start and the early topics are pulled upwards, so that a document reads from top to bottom.
    lift = dict(zip(_by_mean_position(np.asarray(transitions), start), np.linspace(1.2, -1.2, n_topics), strict=True))
    steps = np.zeros((n_topics + 2, n_topics + 2))
    steps[:n_topics, :n_topics] = transitions
    if start is not None:
        steps[len(cards), :n_topics] = start
        lift[len(cards)] = 9
        cards.append(Card(None, ["Start"]))
    if end is not None:
        steps[:n_topics, len(cards)] = end
        lift[len(cards)] = -9
        cards.append(Card(None, ["End"]))
    links = [
        Link(source, target, float(steps[source, target]), width=0.4 + 2.8 * steps[source, target])
        for source, target in np.argwhere((steps >= threshold) & (steps > 0)).tolist()
    ]
    ending = ", given that the document goes on; an arrow to End gives the probability that it stops"
    note = (
        f"An arrow gives the probability of the next sentence's topic{'' if end is None else ending}. "
        f"A loop means that the topic continues. Arrows under {threshold:g} are left out."
    )
    diagram = Diagram(cards, links, note, directed=True)
    ties = nx.empty_graph(range(n_topics, len(cards)))
    for link in links:
        ties.add_node(link.source)
        if link.source != link.target:
            weight = ties.get_edge_data(link.source, link.target, {"weight": 0.4})["weight"] + link.value
            ties.add_edge(link.source, link.target, weight=weight)
    shape = _grid_shape(len(ties) or n_topics, 1.7, max_columns)
    if ties:
        place_on_grid(diagram, ties, _COMPACT_GAPS if compact else _ARROW_GAPS, shape, [lift[card] for card in ties])
    unlinked = [topic for topic in range(n_topics) if topic not in ties]
    place_in_rows(diagram, unlinked, shape[0], f"Topics with no arrow of {threshold:g} or more")
    return diagram


def _by_mean_position(transitions: np.ndarray, start: np.ndarray | None) -> list[int]:
    """The topics, sorted by the mean step at which the chain is in them."""
    visits = [np.ones(len(transitions)) if start is None else np.asarray(start)]
    for _ in range(len(transitions) + 2):
        visits.append(visits[-1] @ transitions)
    weights = np.array(visits) + 1e-12
    return np.argsort(np.arange(len(weights)) @ weights / weights.sum(axis=0), kind="stable").tolist()


def drawn_correlation(model: Any) -> tuple[np.ndarray, bool]:
    """The correlations that a graph may show, and whether they are only those that the data support."""
    edges = getattr(model, "edges_", None)
    if edges is None:
        return model.correlation_, False
    supported = np.zeros((model.n_topics_, model.n_topics_))
    supported[edges["source"], edges["target"]] = edges["correlation"]
    return supported + supported.T, True


def compact_diagram(model: Any) -> Diagram:
    """A model's graph with names alone, to fit a printed page."""
    names, terms = model.topic_names_, [list[str]()] * model.n_topics_
    columns = max(3, round(math.sqrt(0.6 * len(names))))
    if getattr(model, "transitions_", None) is not None:
        return transition_diagram(
            names, terms, model.transitions_, model.start_, model.end_, max_columns=columns, compact=True
        )
    if finding := getattr(model, "finding_", None):
        raise InputError(f"there is no graph to draw. {finding}")
    if getattr(model, "correlation_", None) is None:
        raise SettingsError(f"a {model.method} model has neither transitions nor correlations, so it has no graph")
    correlation, supported = drawn_correlation(model)
    return topic_diagram(names, terms, correlation, None if supported else MIN_CORRELATION, compact_columns=columns)


def topic_diagram(
    names: Sequence[str] | None,
    terms: Terms,
    correlation: np.ndarray,
    threshold: float | None = MIN_CORRELATION,
    words: Terms | None = None,
    compact_columns: int | None = None,
) -> Diagram:
    """Correlated topics, thinned where they are too many to read, above rows of the other topics.

    With no `threshold`, `correlation` holds only the pairs that the data support.
    """
    cards = [
        _phrase_card(number, "" if names is None else names[number], own, words[number] if words else [])
        for number, own in enumerate(terms)
    ]
    if compact_columns:
        cards = _name_cards(names or [])
    which = "that the data support" if threshold is None else f"over {threshold:g}"
    threshold = LEAST_CORRELATION if threshold is None else threshold
    graph = correlation_graph(correlation, threshold)
    drawn, per_topic = thin(graph)
    strongest = max((r for _, _, r in graph.edges(data="weight")), default=1.0)
    links = [
        Link(one, other, r, width=0.7 + 2.5 * (r - threshold) / max(strongest - threshold, 0.2))
        for one, other, r in drawn.edges(data="weight")
    ]
    note = f"Topics: {len(terms)}. Pairs with a correlation {which}: {graph.number_of_edges():,}."
    if links:
        note += f" A line joins such a pair, and is thicker for a higher correlation (the highest is {strongest:.2f})."
    if per_topic is not None:
        note += (
            f" To stay readable, {len(links):,} are drawn: each topic's {per_topic} strongest, and the"
            " strongest that keep each group connected."
        )
    diagram = Diagram(cards, links, note)
    unlinked = list(nx.isolates(drawn))
    drawn.remove_nodes_from(unlinked)
    if links:
        place_on_grid(diagram, drawn, _LINE_GAPS, _grid_shape(len(drawn), 1.4, compact_columns))
    place_in_rows(diagram, unlinked, compact_columns or _grid_shape(len(cards))[0], "Topics with no such correlation")
    return diagram


def correlation_graph(correlation: np.ndarray, threshold: float) -> nx.Graph:
    """Every topic, and an edge for each correlation over the threshold, which is its `weight`."""
    matrix = np.asarray(correlation, dtype=float)
    graph = nx.empty_graph(len(matrix))
    pairs = np.argwhere(np.triu(matrix > threshold, 1)).tolist()
    graph.add_weighted_edges_from((one, other, float(matrix[one, other])) for one, other in pairs)
    return graph


def thin(graph: nx.Graph) -> tuple[nx.Graph, int | None]:
    """The graph to draw, and how many edges of each topic it is sure to keep (None if it keeps them all).

    A graph with over 1.6 edges for each connected topic, and over 24, keeps its maximum spanning forest, so that no
    group falls apart, and as many of each topic's strongest edges as fit within that limit.
    """
    limit = max(_EDGES_ALWAYS_DRAWN, _EDGES_PER_TOPIC * (len(graph) - nx.number_of_isolates(graph)))
    if graph.number_of_edges() <= limit:
        return graph, None
    ranked = [_strongest_first(graph, topic) for topic in graph]
    kept, per_topic = nx.maximum_spanning_tree(graph), 0
    while True:
        larger = kept.copy()
        larger.add_weighted_edges_from(edges[per_topic] for edges in ranked if len(edges) > per_topic)
        if larger.number_of_edges() > limit:
            return kept, per_topic
        kept, per_topic = larger, per_topic + 1


def _strongest_first(graph: nx.Graph, topic: int) -> list[tuple[int, int, float]]:
    return sorted(graph.edges(topic, data="weight"), key=lambda edge: -edge[2])


def choose_slider(correlation: np.ndarray, supported: bool = False) -> Slider:
    """Start at the usual threshold, unless that gives under half an edge a topic, or over one and a half.

    Edges that are `supported` are all shown at first, up to three a topic.
    """
    n_topics = len(correlation)
    strongest = np.sort(correlation[np.triu_indices(n_topics, 1)])[::-1]

    def threshold_leaving(n_edges: int) -> float:
        return math.ceil(100 * strongest[n_edges]) / 100 if n_edges < len(strongest) else -1.0

    lowest = max(_SLIDER_LOWEST, threshold_leaving(max(_SLIDER_MAX_EDGES, 2 * n_topics)))
    if supported:
        lowest = max(lowest, LEAST_CORRELATION)
        return Slider(
            lowest, max(lowest, threshold_leaving(3 * n_topics)), max(threshold_leaving(0), MIN_CORRELATION), True
        )
    low_start = max(_SLIDER_LOWEST_START, threshold_leaving(n_topics // 2))
    adds_edges = ((strongest > low_start) & (strongest <= MIN_CORRELATION)).any()
    start = low_start if adds_edges else max(MIN_CORRELATION, threshold_leaving(3 * n_topics // 2))
    return Slider(lowest, start, max(threshold_leaving(0), MIN_CORRELATION, start))


def slider_diagram(names: Sequence[str], terms: Terms, correlation: np.ndarray, slider: Slider) -> Diagram:
    """The topic graph for a page: narrow enough to fit, and with every line that the slider can show."""
    graph = correlation_graph(correlation, slider.lowest)
    links = [
        Link(one, other, r, width=0.3 + 2.7 * (r / slider.highest) ** 1.5)
        for one, other, r in graph.edges(data="weight")
    ]
    note = "A line joins two topics that tend to come up in the same documents; a thicker line is a higher correlation."
    if slider.supported:
        note += f" Only pairs that the data support are joined: their 95% lower bound is over {LEAST_CORRELATION:g}."
    elif slider.start < MIN_CORRELATION:
        note += f" Few pairs pass the usual {MIN_CORRELATION:g}, so the slider starts lower and shows weak ties too."
    if slider.lowest > (LEAST_CORRELATION if slider.supported else _SLIDER_LOWEST):
        note += f" The slider stops at {slider.lowest:g}, below which there are too many lines to draw."

    ties = correlation_graph(correlation, slider.start)
    lift = [1.0 if ties[topic] else 0.15 for topic in ties]  # the first screen should show the lines
    # Topics stay put as the slider moves, so each is also tied to its best neighbour below the start.
    ties.add_weighted_edges_from(_strongest_first(graph, topic)[0] for topic in graph if graph[topic])
    cards, gaps, max_columns = _page_cards(names, terms)
    diagram = Diagram(cards, links, note)
    place_on_grid(diagram, ties, gaps, _grid_shape(len(cards), 1.15, max_columns), lift)
    return diagram


def _page_cards(names: Sequence[str], terms: Terms) -> tuple[list[Card], tuple[float, float], int]:
    """The cards, the gaps to leave between them for lines, and how many fit across a page."""
    if len(names) <= FEW_TOPICS:
        return [_word_card(number, name, terms[number]) for number, name in enumerate(names)], (30, 28), 5
    return (
        [Card(number, lines=wrap(name, max(60, _widest_word(name)), 8)) for number, name in enumerate(names)],
        (18, 19),
        7,
    )


def _grid_shape(n_cards: int, cells_per_card: float = 1.0, max_columns: int | None = None) -> tuple[int, int]:
    """Columns and rows. Cards are about twice as wide as tall, so four columns to five rows make a landscape page."""
    n_cells = n_cards * cells_per_card
    n_columns = max(1, round(math.sqrt(0.8 * n_cells)))
    n_columns = min(n_columns, max_columns or n_columns)
    return n_columns, math.ceil(n_cells / n_columns)


def _widest_word(name: str) -> float:
    return min(max(map(text_width, name.split()), default=0) + 1, _WORDS_WIDTH)


def _name_cards(names: Sequence[str]) -> list[Card]:
    return [
        Card(number, lines=wrap(name, max(_NAME_WIDTH, _widest_word(name)), 6)) for number, name in enumerate(names)
    ]


def _word_card(number: int, name: str, terms: Sequence[str]) -> Card:
    """A topic's name, then as many of its top terms as fit, without those that the name is made of."""
    shown = [one_line(term) for term in terms if term not in name.split(", ")][:_N_WORDS]
    while len(shown) > 1 and len(wrap(", ".join(shown), _WORDS_WIDTH, 4)) > 3:
        shown.pop()
    return Card(number, wrap(name, _WORDS_WIDTH, 6, bold=True), wrap(", ".join(shown), _WORDS_WIDTH, 3))


def _phrase_card(number: int, name: str, phrases: Sequence[str], words: Sequence[str]) -> Card:
    """A topic's name, then its top phrases, one to a line, then its top words."""
    lines = [line for phrase in phrases[:_N_PHRASES] for line in wrap(phrase, _PHRASES_WIDTH, 1)]
    if shown := [word for word in words if word not in phrases[:_N_PHRASES]][:_WORDS_BY_PHRASES]:
        lines += wrap(f"words: {', '.join(shown)}", _PHRASES_WIDTH, 2)
    return Card(number, wrap(name, _PHRASES_WIDTH, 2, bold=True), lines)
