import numpy as np
import pytest

from topicweft.corpus import Corpus, Document
from topicweft.errors import InputError
from topicweft.reproduce.strtm.annotation import label_by_position
from topicweft.reproduce.strtm.corpus import NO_LABEL, label_names, label_numbers, true_labels
from topicweft.reproduce.strtm.measures import align_topics, annotation_scores, relabel


def test_scores_of_a_worked_case():
    truth = np.array([0, 0, 0, 0, 1, 1, 2, NO_LABEL])
    predicted = np.array([0, 0, 1, NO_LABEL, 1, 0, 1, 2])
    accuracy, recall, precision = annotation_scores(truth, predicted)
    assert accuracy == pytest.approx(3 / 7)
    assert recall == pytest.approx((2 / 4 + 1 / 2 + 0) / 3)
    assert precision == pytest.approx((2 / 3 + 1 / 3 + 0) / 3)


def test_nothing_to_score_is_an_error():
    with pytest.raises(InputError, match="sentence_labels"):
        annotation_scores(np.array([NO_LABEL]), np.array([0]))


def test_alignment_is_one_to_one_and_beats_the_greedy_match():
    topics = np.array([0] * 5 + [1] * 2 + [2, -1])
    truth = np.array([0, 0, 0, 1, 1, 0, 0, NO_LABEL, 1])
    assert relabel(topics, align_topics(topics, truth, topics.max() + 1)).tolist() == [1] * 5 + [0] * 2 + [NO_LABEL] * 2


def test_names_turn_into_numbers_and_null_into_none():
    corpus = Corpus([Document("a", ("x", "y"), ("size",), ("rent", None)), Document("b", ("z",))])
    names = label_names(corpus)
    assert names == ["rent", "size"]
    assert true_labels(corpus, names).tolist() == [0, NO_LABEL, NO_LABEL]
    assert relabel(np.array([0, 1, -1]), label_numbers(["size", "NULL"], names)).tolist() == [1, NO_LABEL, NO_LABEL]


@pytest.mark.parametrize(("n_stretches", "expected"), [(1, [1] * 6), (3, [0, 0, 1, 1, 2, 2]), (6, [1, 0, 1, 1, 1, 2])])
def test_position_gives_the_commonest_label_of_the_stretch_or_else_of_all(n_stretches, expected):
    examples = Corpus([Document("a", ("x",) * 3), Document("b", ("x",))])
    new = Corpus([Document("c", ("x",) * 6)])
    assert label_by_position(examples, np.array([0, 1, 2, 1]), new, n_stretches).tolist() == expected
