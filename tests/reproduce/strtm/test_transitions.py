from math import log

import numpy as np
import pytest

from topicweft.reproduce.strtm.corpus import NO_LABEL
from topicweft.reproduce.strtm.measures import (
    count_transitions,
    smooth_transitions,
    structural_fitness,
    symmetric_kl,
    transitions_between_labels,
)

LABELS = np.array([0, 0, 1, 1, NO_LABEL, 0, 1, NO_LABEL, 0])
DOCUMENTS = np.array([0, 0, 0, 1, 1, 1, 1, 2, 2])


def test_pairs_cross_neither_documents_nor_gaps():
    assert count_transitions(LABELS, DOCUMENTS, 2).tolist() == [[1, 2], [0, 0], [1, 1]]


def test_smoothing_divides_by_the_preceding_label():
    smoothed = smooth_transitions(np.array([[1.0, 2], [0, 0]]))
    np.testing.assert_allclose(smoothed, [[1.01 / 3.02, 2.01 / 3.02], [0.5, 0.5]])


def test_divergence_of_a_worked_case():
    one_way, other_way = 0.5 * log(0.5 / 0.9) + 0.5 * log(0.5 / 0.1), 0.9 * log(0.9 / 0.5) + 0.1 * log(0.1 / 0.5)
    divergences = symmetric_kl(np.array([[0.5, 0.5], [0.2, 0.8]]), np.array([[0.9, 0.1], [0.2, 0.8]]))
    np.testing.assert_allclose(divergences, [(one_way + other_way) / 2, 0])


def test_fitness_is_the_mean_log_probability_of_the_known_steps():
    fitness = structural_fitness(LABELS, DOCUMENTS, np.array([[0.25, 0.75], [0.5, 0.5], [0.9, 0.1]]))
    assert fitness == pytest.approx({0: log(0.9 * 0.25 * 0.75) / 3, 1: log(0.1 * 0.75) / 2})


def test_a_models_transitions_lose_null_and_follow_the_labels():
    own = np.array([[0.1, 0.3, 0.6], [0.4, 0.1, 0.5], [0.3, 0.3, 0.4]])
    between = transitions_between_labels(own, np.array([1, 0, NO_LABEL]), 2)
    np.testing.assert_allclose(between, [[0.2, 0.8], [0.75, 0.25]])
