import numpy as np
import pytest
from scipy import sparse

from tests.invented import PHRASES, SUBJECTS, reviews, small_model
from topicweft.models.phrase.lists import LISTED, Terms, in_order, weigh_by_documents
from topicweft.models.phrase.naming import parts_of

SHARES = np.repeat(np.eye(2), 100, axis=0)


def listed(documents):
    """Each term with the documents that hold it. The first 100 documents are the first topic's."""
    held = np.zeros((200, len(documents)), dtype=np.float32)
    for column, rows in enumerate(documents.values()):
        held[list(rows), column] = 1
    n_terms = len(documents)
    terms = Terms(
        sparse.csc_array(held), parts_of(list(documents)), np.zeros(n_terms, bool), np.full((n_terms, 2), 0.5)
    )
    return [
        {term: one for term, one in zip(documents, row, strict=True) if one}
        for row in weigh_by_documents(terms, SHARES)
    ]


def test_a_list_has_its_own_terms_only_and_a_weight_is_a_share_of_documents():
    lists = listed({"bus stop": range(40), "play area": range(95, 150), "last week": range(48, 150)})
    assert lists == [{"bus stop": pytest.approx(0.4)}, {"play area": pytest.approx(0.5)}]


def test_a_list_covers_its_topic_and_not_one_corner():
    corner = {f"corner {number}": range(20) for number in range(12)}
    rest = {f"rest {number}": range(20 + 16 * number, 36 + 16 * number) for number in range(5)}
    weights = listed(corner | rest)[0]
    assert set(sorted(weights, key=weights.get, reverse=True)[:LISTED]) >= set(rest)


def test_a_part_gives_way_to_the_whole_that_holds_most_of_its_uses():
    assert list(listed({"road initiative": range(30), "belt and road initiative": range(27)})[0]) == [
        "belt and road initiative"
    ]


def test_a_later_term_never_displaces_one_of_the_first_ten():
    weights = np.array([*[0.2] * LISTED, 0.3, 0.1, 0.1])
    assert in_order(weights, np.arange(LISTED + 2))[LISTED:].tolist() == [0, 0.1, 0]


def test_a_fitted_model_pads_no_list_and_has_one_share_for_each_topic():
    corpus = [*(document.text for document in reviews(90)), " ".join(one.text for one in reviews(90, seed=1)[::3]), ""]
    model = small_model("phrasectm-plus").fit(corpus)
    lists = sorted(sorted(term for term, _ in terms if term in PHRASES) for terms in model.top_terms(10))
    assert lists == sorted(sorted(subject[:4]) for subject in SUBJECTS)
    np.testing.assert_allclose(model.topic_shares_, model.transform(corpus[:-1]).mean(axis=0), atol=1e-3)


def test_a_topic_with_no_phrase_is_scored_by_its_words():
    model = small_model("phrasectm-plus", phrases=["coffee grinder"]).fit(reviews(90))
    assert all(one.exclusivity > 0.6 and one.coherence > 0.1 for one in model.topic_quality_)
