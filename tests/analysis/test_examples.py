from dataclasses import replace

import numpy as np
import pytest

from tests.invented import PARTS, PHRASES, SUBJECTS, reviews, small_model
from topicweft.analysis.examples import AnnotatedCorpus, typical_documents, typical_sentences, unusual_orders
from topicweft.corpus import Corpus, Document
from topicweft.errors import SettingsError

BLANKS = [Document("empty", ()), Document("unknown", ("Zzyzx qwfp.",) * 3)]


@pytest.fixture(scope="module")
def structure_model():
    return small_model("strtm", seed_words=PARTS).fit(reviews(120, labelled=True))


def test_typical_sentences_are_their_topics_and_neither_scraps_nor_rambles(structure_model):
    words = PARTS["verdict"]
    odd = Document("odd", ("Recommend.", " ".join([*words, "and the"] * 20), "Zzyzx."))
    corpus = Corpus([*reviews(), odd, *BLANKS])
    table = typical_sentences(structure_model, corpus, 4)
    assert list(table) == ["topic_number", "topic", "id", "score", "text"]
    assert table["topic_number"].tolist() == [0] * 4 + [1] * 4 + [2] * 4
    assert table["score"].between(0, 1).all()
    assert not {"odd", "empty", "unknown"} & set(table["id"])
    sentences = {document.id: document.sentences for document in corpus}
    for row in table.itertuples():
        assert row.text in sentences[row.id]
        assert row.text.split()[0].lower() in PARTS[row.topic]
    assert all(scores.is_monotonic_decreasing for _, scores in table.groupby("topic")["score"])


def test_typical_documents_are_about_their_topic():
    model = small_model("lda", phrases=PHRASES).fit(reviews())
    table = typical_documents(model, Corpus([*BLANKS, *reviews()]), 3)
    assert len(table) == 9
    for row in table.itertuples():
        top_phrase = model.topics(1)["term"][row.topic_number]
        assert top_phrase in SUBJECTS[int(row.id.removeprefix("r")) % 3]
    with pytest.raises(SettingsError, match="phrase model"):
        unusual_orders(model, reviews())


@pytest.mark.parametrize("typical", [typical_documents, typical_sentences])
def test_copies_that_differ_only_in_a_number_are_shown_once(structure_model, typical):
    copies = [Document(str(n), (f"Ordered and paid, parcel {1000 + n} arrived.",)) for n in range(8)]
    table = typical(structure_model, Corpus([*copies, *reviews(6)]), 50)
    assert table["id"].str.isdigit().sum() == 1


@pytest.mark.parametrize("examples", [typical_documents, typical_sentences, unusual_orders])
def test_no_known_word_gives_no_rows_and_a_bad_count_is_refused(structure_model, examples):
    for documents in (BLANKS, BLANKS[:1]):
        table = examples(structure_model, Corpus(documents))
        assert table.empty and "text" in table
    with pytest.raises(SettingsError, match="1 or more"):
        examples(structure_model, reviews(3), 0)


def test_scrambled_documents_have_the_most_unusual_order(structure_model):
    documents = list(reviews(40, seed=1))
    for position in (5, 17):
        documents[position] = replace(documents[position], sentences=documents[position].sentences[::-1])
    table = unusual_orders(structure_model, Corpus([*BLANKS, *documents, documents[5]]), 3)
    assert set(table["id"][:2]) == {"r5", "r17"}
    assert table["score"][1] > table["score"][2]
    annotated = AnnotatedCorpus(structure_model.model_, Corpus([*BLANKS, *documents]))
    screened = annotated.unusual_orders(20, max_candidates=4)
    assert len(screened) == 4 and {one.position - len(BLANKS) for one in screened[:2]} == {5, 17}


def test_a_model_that_ignores_order_finds_none_unusual():
    assert unusual_orders(small_model("plsa").fit(reviews()), reviews()).empty


def test_typical_documents_span_a_topic_whose_top_terms_lie_in_one_corner():
    rng = np.random.default_rng(0)
    corners = [[f"{corner}{letter}" for letter in "abcdfghk"] for corner in ("tram", "ferry", "taxi")]
    kinds = [0] * 30 + [1] * 18 + [2] * 12
    texts = [", ".join(["transport", *rng.choice(corners[kind], 4, replace=False)]) for kind in kinds]
    model = small_model("word-ctm", 1, max_iter=5).fit(texts)
    assert sorted(kinds[int(one)] for one in typical_documents(model, texts, 3)["id"]) == [0, 1, 2]
