import numpy as np
import pytest
from scipy import sparse

from tests.invented import reviews, small_model
from topicweft.models.phrase.ranking import by_cohesion, by_probability

ONE_TOPIC = np.full((1, 4), 0.25)


def counts_of(*kinds):
    """Each kind of document is its counts of four terms, and how many such documents there are."""
    return sparse.csr_array([row for row, copies in (*kinds, ([0, 0, 0, 0], 100)) for _ in range(copies)])


def test_terms_that_share_documents_come_first():
    weights = by_cohesion(ONE_TOPIC, counts_of(([1, 0, 0, 0], 9), ([0, 1, 0, 0], 9), ([0, 0, 1, 1], 9)))[0]
    assert weights[2] == weights[3] > 2 * weights[0] > 0
    assert np.isclose(weights.sum(), 1)


def test_one_shared_document_proves_nothing():
    counts = counts_of(([1, 0, 0, 0], 1), ([0, 1, 0, 0], 1), ([0, 0, 1, 1], 1))
    np.testing.assert_allclose(by_cohesion(ONE_TOPIC, counts), ONE_TOPIC)


def test_bursts_and_terms_common_everywhere_sink():
    counts = counts_of(([1, 0, 0, 0], 8), ([0, 8, 0, 0], 1), ([0, 0, 1, 0], 80))
    plain, burst, common, _ = by_cohesion(ONE_TOPIC, counts)[0]
    assert plain > max(burst, common)


def test_a_term_that_only_smoothing_gave_is_not_listed():
    topics = np.array([[0.6, 0.398, 0.001, 0.001]])
    for weights in (by_probability(topics), by_cohesion(topics, counts_of(([1, 1, 1, 1], 9)))):
        assert (weights[0] > 0).tolist() == [True, True, False, False]


@pytest.mark.parametrize("method", ["phrasectm", "phraselda", "tng", "ctm", "lda"])
def test_a_listed_phrase_never_spans_a_sentence_end_or_a_stop_word(method):
    texts = [
        f"Reset the {d.id} modem. Router failed, fuse box smoked; alarm and siren {d.id}. {d.text}" for d in reviews()
    ]
    terms = " | ".join(small_model(method, max_iter=30).fit(texts).topics(n_terms=1000)["term"])
    assert "fuse box" in terms
    assert "modem router" not in terms
    assert "alarm siren" not in terms
