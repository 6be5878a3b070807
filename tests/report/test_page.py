import re
from dataclasses import replace

import numpy as np
import pytest

from tests.invented import PARTS, PHRASES, reviews, small_model
from tests.report.pages import MARKUP, Page, awkward_report, subject_model, survey
from topicweft.analysis.examples import AnnotatedCorpus
from topicweft.corpus import Corpus, Document
from topicweft.io import read_corpus
from topicweft.models.estimator import NotFittedError
from topicweft.models.methods import METHODS
from topicweft.report.documents import with_line_breaks
from topicweft.report.page import write_report


@pytest.fixture(scope="module")
def structure_model():
    return small_model("strtm", seed_words=PARTS).fit(reviews(120, labelled=True))


@pytest.mark.parametrize("method", METHODS)
def test_every_method_has_a_report_with_the_models_own_numbers(method, tmp_path):
    model = small_model(method, max_iter=5).fit(reviews())
    page, bare = Page(model, reviews(), tmp_path), Page(model, None, tmp_path)
    for topic in page.data["topics"]:
        rows = model.topics(20).query(f"number == {topic['number']}")
        assert [term for term, _ in topic["terms"]] == rows["term"].tolist()
        assert f"{topic['number']} {model.topic_names_[topic['number']]}" in page.text
    assert any(topic["examples"] for topic in page.data["topics"])
    assert ("did not converge" in page.text) != model.converged_
    assert "No documents were given" in bare.text and "No documents were given" not in page.text
    assert ("built-in miner" in page.text) == (
        METHODS[method].family == "phrases" and method not in ("word-ctm", "tng")
    )


@pytest.mark.parametrize("family", ["structure", "phrases"])
def test_markup_stays_text_and_the_facts_are_told(family, tmp_path):
    page = Page(*awkward_report(family), tmp_path)
    tags = [tag for tag, _ in page.tags]
    assert tags.count("script") == 3 and "img" not in tags and not page.comments
    assert f"name 2 {MARKUP}" in page.text
    topic = page.data["topics"][0]
    assert all(MARKUP in text for text in (topic["terms"][0][0], *map(topic["examples"][0].get, ("id", "text"))))
    assert "default-src 'none'" in page.source and not re.search(r"https?:|unsafe-", page.source)
    assert "Documents 32 Empty 1 With no known word 1" in page.text
    assert "2 -5.125 n/a 1.000 3 (chosen) -4.875 0.250 0.875" in page.text
    assert [topic["stability"] for topic in page.data["topics"]] == [0.25, 0.75, 0.5]


def test_documents_carry_the_topics_that_annotate_gives(structure_model, tmp_path):
    page = Page(structure_model, reviews(), tmp_path)
    topics = [topic for document in page.documents for topic in document["topics"]]
    assert topics == structure_model.annotate(reviews())["topic_number"].tolist()
    assert "random sample" not in page.text
    assert page.source == Page(structure_model, reviews(), tmp_path).source


def test_a_large_corpus_is_sampled_and_the_page_says_so(structure_model, tmp_path, monkeypatch):
    monkeypatch.setattr("topicweft.report.documents._MOST_DOCUMENTS", 25)
    page = Page(structure_model, reviews(), tmp_path)
    assert len(page.documents) == 25
    assert "The page holds 25 of the 60 documents" in page.text
    cited = {example["id"] for topic in page.data["topics"] for example in topic["examples"]}
    assert cited <= {document["id"] for document in page.documents}


def test_only_unusual_orders_are_listed_with_the_sentence_that_is_out_of_place(structure_model, tmp_path):
    purchase, trial, verdict = (" ".join(words) for words in PARTS.values())
    page = Page(structure_model, Corpus([*reviews(), Document("moved", (verdict, purchase, trial))]), tmp_path)
    assert [(one["id"], one["misplaced"]) for one in page.documents if "score" in one] == [("moved", 0)]


def test_the_usual_order_goes_by_precedence_and_not_by_mean_place(structure_model):
    purchase, trial, verdict = (" ".join(words) for words in PARTS.values())
    together = [Document("a", (*[purchase] * 4, trial, verdict))] * 3
    alone = [Document("b", (verdict, verdict))] * 20  # they bring its mean place before that of the trials
    assert AnnotatedCorpus(structure_model, Corpus(together + alone)).usual_order() == [0, 1, 2]


def test_huge_and_unreadable_documents_are_whole_on_a_small_page(structure_model, tmp_path):
    documents = [
        Document("long", reviews(1)[0].sentences[:1] * 5000),
        Document("wide", ("\ud800" + " parcel" * 50_000,)),
    ]
    page = Page(structure_model, Corpus(documents), tmp_path)
    texts = [document.text.replace("\ud800", "?") for document in documents]
    assert ["".join(document["pieces"]) for document in page.documents] == texts
    assert len(page.source) < 120_000
    assert "knows no word" in Page(structure_model, Corpus([Document("empty", ())]), tmp_path).text


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Too dear.\nToo slow.\n\nNever again. Ever.", "Too dear.\nToo slow.\u2029Never again. Ever."),
        ("cheap rent\r\nbetter buses.", "cheap rent\nbetter buses."),
        ("I want:\n1. a bus\n2. a a\n- a park", "I want:\na bus\na a\na park"),
        ("Good.<br>Bad &amp; worse.", "Good.\u2029Bad & worse."),
        ("It was deli-\nvered to the\ndoor.", "It was delivered to the\ndoor."),
        ("> So you say.\n>\n> And so.\nNo.", "So you say.\nAnd so.\nNo."),
        ("Fine.Then it broke.\nSad.", "Fine. Then it broke.\nSad."),
    ],
)
def test_line_breaks_come_back(written, shown):
    assert with_line_breaks(read_corpus([written], language="en")[0]) == shown


def test_text_that_was_taken_out_of_a_document_does_not_come_back():
    document = read_corpus(["My name is Ada.\nIt broke.\nSad."])[0]
    assert with_line_breaks(replace(document, sentences=document.sentences[1:])).split() == ["It", "broke.", "Sad."]


def test_a_title_is_held_only_if_it_is_kept(tmp_path):
    table = survey(40).assign(email=[f"person{number}@example.org" for number in range(40)])
    for columns, title in (None, None), (["title"], "Answer number 0"), (["all"], "Answer number 0"):
        page = Page(subject_model(), table, tmp_path, columns=columns)
        assert page.documents[0].get("title") == title
        everything = page.source + str(page.documents)
        assert ("Answer number" in everything) == bool(title) and "example.org" not in everything


def test_with_no_edge_there_is_no_graph_and_no_slider(tmp_path):
    model = small_model("phrasectm", phrases=PHRASES).fit(reviews())
    for strength, is_drawn in (0.1, False), (0.5, True):
        model.correlation_ = np.array([[1, strength, 0], [strength, 1, 0], [0, 0, 1]])
        page = Page(model, None, tmp_path)
        ids = {attributes.get("id") for _, attributes in page.tags}
        assert ("graph" in ids) == ("threshold" in ids) == ("there is no graph" not in page.text) == is_drawn
        assert any("same documents (correlation 0.50)" in one for one in page.findings) == is_drawn


def test_an_unfitted_model_is_refused(tmp_path):
    with pytest.raises(NotFittedError):
        write_report(small_model("strtm"), None, tmp_path / "report.html")


def test_a_sentence_spreads_over_the_bins_that_it_covers(structure_model):
    sentences = tuple(" ".join(PARTS[part]) for part in ("purchase", "trial", "trial", "verdict"))
    profiles = AnnotatedCorpus(structure_model, Corpus([Document("d", sentences)])).position_profiles()
    expected = [[4, 4, 2, 0, 0, 0, 0, 0, 0, 0], [0, 0, 1, 2, 2, 2, 2, 1, 0, 0], [0, 0, 0, 0, 0, 0, 0, 2, 4, 4]]
    np.testing.assert_allclose(10 * profiles, expected, atol=1e-9)
