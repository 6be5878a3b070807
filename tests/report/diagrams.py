"""Made-up inputs for the graphs, and checks of a finished layout."""

from itertools import combinations

import numpy as np

AWKWARD = ["$x_1$", r"$\broken{$", "</script><!--", "a\x00b\nc", "W" * 200, "privé", ""]


def invented_terms(n_topics, seed=0):
    rng = np.random.default_rng(seed)
    return [["term " + "mw"[k % 2] * rng.integers(1, 14) + str(rank) for rank in range(10)] for k in range(n_topics)]


def random_correlation(n_topics, n_factors):
    return np.atleast_2d(np.corrcoef(np.random.default_rng(0).normal(size=(n_topics, n_factors))))


def random_chain(n_topics):
    rng = np.random.default_rng(n_topics)
    transitions = 0.7 * rng.dirichlet(np.full(n_topics, 2 / n_topics), n_topics) + 0.3 * np.eye(n_topics)
    return transitions, rng.dirichlet(np.full(n_topics, 0.3)), rng.random(n_topics) ** 4


def overlap(one, other):
    return bool((one[:2] < other[2:]).all() and (other[:2] < one[2:]).all())


def depth_inside(points, boxes):
    """(points, boxes): how far inside each box each point is. It is 0 on the border, and negative outside."""
    return np.minimum(points[:, None] - boxes[:, :2], boxes[:, 2:] - points[:, None]).min(axis=2)


def assert_readable(diagram):
    boxes = diagram.boxes
    assert not any(overlap(*pair) for pair in combinations([*boxes, *diagram.label_boxes], 2))
    assert (boxes[:, 2:] - boxes[:, :2] >= np.array([card.size for card in diagram.cards]) - 1e-6).all()
    for link in diagram.links:
        depths = depth_inside(np.linspace(link.points[:-1], link.points[1:], 20).reshape(-1, 2), boxes)
        assert abs(depths[0, link.source]) < 1e-6 and abs(depths[-1, link.target]) < 1e-6
        assert (np.delete(depths, [link.source, link.target], axis=1) < 0).all()
