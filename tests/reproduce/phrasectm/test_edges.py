import numpy as np
import pytest
from scipy.spatial.distance import squareform

from topicweft.reproduce.phrasectm.stage_two import edge_recurrence, split_in_halves


def test_an_edge_recurs_at_the_lower_threshold_in_either_direction():
    first, second = squareform([0.5, 0.4, 0.1, 0.3, -0.9, 0]), squareform([0.16, 0.15, 0.6, 0.2, -0.9, 0])
    found = edge_recurrence(first + np.eye(4), second + np.eye(4))
    assert found == {"edges_first_half": 2, "edges_second_half": 1, "recurring": pytest.approx(1 / 3)}


def test_no_edges_is_not_full_recurrence():
    assert np.isnan(edge_recurrence(np.eye(3), np.eye(3))["recurring"])


def test_halves_cover_the_documents_and_keep_groups_whole():
    groups = np.arange(120) % 40 * 7
    first, second = split_in_halves(groups, seed=0)
    assert len(first) == len(second)
    assert sorted([*first, *second]) == list(range(120))
    assert not set(groups[first]) & set(groups[second])
    assert not np.array_equal(first, split_in_halves(groups, seed=1)[0])
