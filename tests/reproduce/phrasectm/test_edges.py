import numpy as np
from scipy.spatial.distance import squareform

from topicweft.reproduce.phrasectm.stage_two import edge_recurrence, split_in_halves


def test_an_edge_recurs_only_if_it_is_an_edge_of_the_other_half_too():
    first, second = squareform([0.5, 0.4, 0.1, 0.3, -0.9, 0.9]), squareform([0.16, 0.15, 0.6, 0.2, -0.9, 0.31])
    found = edge_recurrence(first + np.eye(4), second + np.eye(4))
    assert found == {"edges_first_half": 3, "edges_second_half": 2, "recurring": 0.4, "nearly_recurring": 0.6}


def test_no_edges_is_not_full_recurrence():
    assert np.isnan(edge_recurrence(np.eye(3), np.eye(3))["recurring"])


def test_halves_cover_the_documents_and_keep_groups_whole():
    groups = np.arange(120) % 40 * 7
    first, second = split_in_halves(groups, seed=0)
    assert len(first) == len(second)
    assert sorted([*first, *second]) == list(range(120))
    assert not set(groups[first]) & set(groups[second])
    assert not np.array_equal(first, split_in_halves(groups, seed=1)[0])
