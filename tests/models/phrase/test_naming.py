"""Names, words, scores and marks."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from tests.invented import PHRASES, SUBJECTS, reviews, small_model
from topicweft import load_model
from topicweft.analysis.coherence import coherence_of_each
from topicweft.analysis.export import describe_model
from topicweft.errors import InputError, ModelFileError
from topicweft.models.archive import read_archive, write_archive
from topicweft.models.methods import METHODS
from topicweft.models.phrase.naming import Holdings, choose_name
from topicweft.models.phrase.quality import exclusivity, mark_topics

PHRASE_METHODS = [method for method in METHODS if METHODS[method].family == "phrases"]
FORMAT_1 = Path(__file__).parents[1] / "format_1"


@cache
def fitted(method="phrasectm"):
    return small_model(method, max_iter=30).fit(reviews())


def encoded(texts, phrases):
    return small_model("phraselda", phrases=phrases, boilerplate_documents=None).prepare(texts)


def name_of(own_texts, phrases, other_text="filler"):
    """The name of a topic that is the whole of these documents, and no part of 100 others."""
    holdings = Holdings(encoded([*own_texts, *[other_text] * 100], phrases))
    return choose_name(holdings, np.repeat([1.0, 0.0], [len(own_texts), 100]), list(holdings.columns), ()).terms


def test_a_name_takes_the_words_that_cover_the_topic_and_not_its_stray_phrase():
    texts = ["film"] * 20 + ["painting"] * 15 + ["music"] * 10 + ["world war, filler"] * 4
    assert name_of(texts, ["world war"]) == ["film", "painting", "music"]


@pytest.mark.parametrize(("n_phrases", "name"), [(27, "ice hockey"), (10, "hockey")])
def test_a_phrase_is_preferred_only_where_it_is_nearly_as_good(n_phrases, name):
    assert name_of(["ice hockey"] * n_phrases + ["hockey"] * (30 - n_phrases), ["ice hockey"]) == [name]


def test_a_second_term_joins_a_name_that_it_hardly_weakens():
    assert name_of(["puck, stanley cup"] * 57 + ["puck"] * 3, ["stanley cup"]) == ["puck", "stanley cup"]


@pytest.mark.parametrize(
    ("word", "form"), [("study", "studies"), ("car", "cars"), ("armenia", "armenians"), ("kind", "kinder")]
)
def test_a_name_has_no_near_repeat(word, form):
    assert name_of([word] * 20 + [form] * 18 + ["red wine"] * 12, ["red wine"]) == [word, "red wine"]


def test_a_name_has_no_rare_term():
    assert name_of(["zebra, red wine"] * 2, ["red wine"]) == []


@pytest.mark.parametrize("method", PHRASE_METHODS)
def test_every_model_has_words_and_a_name_from_one_subject(method):
    model = fitted(method)
    for name, words, quality in zip(model.topic_names_, model.top_words(3), model.topic_quality_, strict=True):
        subject = next(" ".join(one).split() for one in SUBJECTS if name.split(", ")[0] in one)
        assert {word for word, _ in words} & set(subject)
        assert 1 <= len(name.split(", ")) <= 3 and set(name.replace(",", "").split()) <= set(subject)
        assert quality.fidelity > 0.6 and quality.exclusivity > 0.35 and quality.mark is None


def test_scores_in_new_documents_are_those_of_a_plain_count():
    model, corpus = small_model("phrasectm", phrases=PHRASES).fit(reviews()), reviews(45, seed=1)
    model.rename({0: "Then the, Mountain Bike, quokka", 1: "nowhere"})
    texts, shares = [document.text.lower() for document in corpus], model.transform(corpus)
    lists = [[term for term, _ in terms] for terms in model.top_terms(10)]
    measured = model.measure_topics([*corpus, *reviews(0)])
    np.testing.assert_allclose([q.coherence for q in measured], coherence_of_each([lists], texts)[0].by_topic["npmi"])
    for topic in 0, 2:
        held = [sum(term in text for term in model.topic_names_[topic].lower().split(", ")) for text in texts]
        assert measured[topic].fidelity == pytest.approx(np.corrcoef(held, shares[:, topic])[0, 1])
    assert measured[1].fidelity == 0
    assert model.measure_topics(model.prepare(reviews()))[2] == model.topic_quality_[2]
    assert [quality.fidelity is None for quality in model.topic_quality_] == [True, True, False]
    with pytest.raises(InputError, match="knows no term"):
        model.measure_topics(["", "Quokka."])


def test_a_name_is_measured_even_in_words_that_the_model_does_not_know():
    model = small_model("phraselda", max_iter=10).fit(reviews())
    topic = model.predict(reviews(1))[0]
    texts = [f"{d.text} The quokka." if number % 3 == 0 else d.text for number, d in enumerate(reviews())]
    assert model.rename({topic: "The Quokka"}).measure_topics(texts)[topic].fidelity > 0.9


def test_exclusivity_is_the_topics_part_in_each_use():
    held = Holdings(encoded(["red wine", "red wine", "tea", "tea"], ["red wine"])).of(["red wine"])
    shares = np.array([[0.5, 0.5], [0.25, 0.75], [1, 0], [1, 0]])
    assert exclusivity(held, np.array([[0.3], [0.1]]), shares, 0) == pytest.approx((0.75 + 0.5) / 2)


def test_marks():
    rng = np.random.default_rng(0)
    words = [f"w{number}" for number in range(300)]
    texts = [" ".join(rng.choice(words, 30)) for _ in range(200)]
    texts[:30] = [f"{text}. Call today, book viewing, terms apply" for text in texts[:30]]
    shares = np.full((200, 5), 1e-4)
    shares[:30, 0], shares[30:34, 1], shares[:, 2], shares[40:70, 3], shares[70:100, 4] = 1, 1, 0.3, 1, 1
    data, tops = encoded(texts, ["call today"]), [["viewing", "apply"], *[words[:10]] * 4]
    marks = mark_topics(data, Holdings(data), shares, tops, [0.9, 0.9, 0.3, 0.2, 0.3])
    assert marks == ["boilerplate", "few documents", "general", "mixed", None]


def test_names_come_from_a_bounded_sample(monkeypatch):
    monkeypatch.setattr("topicweft.models.phrase.describing._NAMING_DOCUMENTS", 30)
    sizes = []
    monkeypatch.setattr(
        "topicweft.models.phrase.describing.Holdings", lambda d: sizes.append(d.n_documents) or Holdings(d)
    )
    assert all(quality.fidelity > 0.6 for quality in small_model("phrasectm").fit(reviews()).topic_quality_)
    assert sizes == [30]


def test_a_chinese_name_is_printed_without_spaces_and_is_still_measured():
    texts = [f"{subject}，{number}。" for number in range(20) for subject in ("中央银行", "足球比赛")]
    model = small_model("phraselda", 2, boilerplate_documents=None).fit(texts)
    assert sorted(model.topic_names_) == ["中央银行", "足球比赛"]
    assert all(quality.fidelity > 0.9 for quality in [*model.topic_quality_, *model.measure_topics(texts)])


def test_words_and_scores_are_saved_and_checked(tmp_path):
    fitted().save(tmp_path / "model")
    assert describe_model(load_model(tmp_path / "model"), 5) == describe_model(fitted(), 5)
    header, arrays = read_archive(tmp_path / "model")
    header["fitted"]["topic_quality_"][0][3] = "no such mark"
    write_archive(tmp_path / "model", header, arrays)
    with pytest.raises(ModelFileError, match="damaged"):
        load_model(tmp_path / "model")


@pytest.mark.parametrize(("method", "has_words"), [("phrasectm", True), ("word-ctm", True), ("lda", False)])
def test_a_file_of_format_1_shows_what_it_can(method, has_words):
    model = load_model(FORMAT_1 / f"{method}.model")
    topic = describe_model(model.model_, 5)["topics"][0]
    assert bool(topic["words"]) == has_words and "fidelity" not in topic
    texts = json.loads((FORMAT_1 / "answers.json").read_text(encoding="utf-8"))["texts"]
    assert max(quality.exclusivity for quality in model.measure_topics(texts)) > 0.5
