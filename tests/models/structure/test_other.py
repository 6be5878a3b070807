"""Sentences that no label or seed fits, and structure that is not there."""

import random
from dataclasses import replace

import numpy as np
import pytest

from tests.invented import PARTS, part_of, reviews
from tests.models.structure.planted_chain import NAMES, planted_corpus
from topicweft import Corpus, Document, StrTMPlus, evaluate, load_model
from topicweft.analysis.export import describe_model
from topicweft.errors import InputError
from topicweft.io.word_lists import read_seed_words

CORPUS, NEW = reviews(80), reviews(40, seed=1)


def table(corpus, label):
    rows = ((one.id, number, text) for one in corpus for number, text in enumerate(one.sentences))
    return [{"id": name, "sentence": number, "label": label(part_of(text))} for name, number, text in rows]


def shuffled(corpus):
    rng = random.Random(0)
    return Corpus(Document(one.id, tuple(rng.sample(one.sentences, len(one.sentences)))) for one in corpus)


def noise(n_documents=200):
    rng = np.random.default_rng(0)
    words = [f"{a}{b}{c}ox" for a in "bdfgkl" for b in "aeiou" for c in "mnprstvz"]
    sentences = [" ".join(rng.choice(words, 10)) + "." for _ in range(6 * n_documents)]
    return Corpus(Document(str(n), tuple(sentences[6 * n : 6 * n + 6])) for n in range(n_documents))


def agreement(model, corpus, names):
    found = model.annotate(corpus)
    return np.mean(found["topic"] == [part if part in names else "other" for part in map(part_of, found["text"])])


@pytest.mark.parametrize("typed", [["verdict"], ["purchase", "verdict"]])
def test_blank_rows_teach_other_and_count_in_the_estimate(typed):
    labels = table(CORPUS[:20], lambda part: part if part in typed else "")
    model = StrTMPlus().fit(CORPUS, sentence_labels=labels)
    assert agreement(model, NEW, typed) > 0.98
    assert (model.cross_validation_["sentences"], model.cross_validation_["unknown"]) == (len(labels), 0)


def test_one_label_and_nothing_else_is_refused_and_unknown_sentences_are_counted():
    with pytest.raises(InputError, match="a second label is needed"):
        StrTMPlus().fit(CORPUS, sentence_labels=table(CORPUS[:20], lambda part: part if part == "verdict" else "?"))
    labels = table(CORPUS[:20], lambda part: "?" if part == "trial" else part)
    estimate = StrTMPlus().fit(CORPUS, sentence_labels=labels).cross_validation_
    assert estimate["unknown"] == sum(row["label"] == "?" for row in labels) > 0


def test_two_labels_in_a_cell_allow_either():
    labels = table(CORPUS[:10], str) + table(CORPUS[10:20], lambda part: f"trial; {part}")
    model = StrTMPlus().fit(CORPUS, sentence_labels=labels)
    assert model.topic_names_ == list(PARTS)
    assert agreement(model, CORPUS, PARTS) > 0.98
    assert model.cross_validation_["sentences"] == len(labels)
    assert evaluate(model, NEW, table(NEW, lambda part: f"verdict; {part}"))["accuracy"] > 0.98


def test_a_labelled_sentence_keeps_its_label_though_it_be_odd_or_boilerplate(tmp_path):
    footer = "Call our friendly office today to book your viewing of this home."
    corpus = Corpus(replace(one, sentences=(*one.sentences, footer)) for one in CORPUS)
    labels = table(CORPUS[:20], str)
    labels[0]["label"] = "verdict"
    labels.append({"id": "r0", "sentence": len(CORPUS[0].sentences), "label": "purchase"})
    StrTMPlus().fit(corpus, sentence_labels=labels).save(tmp_path / "model")
    topics = load_model(tmp_path / "model").annotate(corpus[:1])["topic"].tolist()
    assert (topics[0], topics[-1]) == ("verdict", "purchase")


@pytest.mark.parametrize("arrange", [Corpus, shuffled])
def test_a_seeded_topic_takes_its_own_sentences_and_leaves_the_rest(arrange):
    model = StrTMPlus(seed_words={"verdict": ["recommend", "overall"]}).fit(arrange(CORPUS))
    assert model.topic_names_ == ["verdict", "other"]
    assert agreement(model, arrange(NEW), ["verdict"]) > 0.9
    assert not {term for term, _ in model.top_terms(5)[1]} & set(PARTS["verdict"])
    assert evaluate(model, NEW, table(NEW, lambda part: part * (part == "verdict")))["accuracy"] > 0.9


def test_a_seed_that_marks_no_kind_of_sentence_takes_only_those_that_hold_it():
    corpus = noise()
    found = StrTMPlus(seed_words={"pets": ["bamox", "denox"]}).fit(corpus).annotate(corpus)
    assert np.mean((found["topic"] == "pets") == found["text"].str.contains("bamox|denox")) > 0.99


def test_seeds_that_come_in_order_name_whole_parts():
    corpus = planted_corpus()
    found = StrTMPlus(seed_words={name: [f"{name}1"] for name in NAMES}).fit(corpus).annotate(corpus)
    assert np.mean(found["topic"] == [label for one in corpus for label in one.sentence_labels]) > 0.9


def test_free_topics_take_the_place_of_other():
    model = StrTMPlus(3, seed_words={"verdict": ["recommend", "overall"]}).fit(CORPUS)
    assert "other" not in model.topic_names_
    assert evaluate(model, NEW, table(NEW, lambda part: part * (part == "verdict")))["accuracy"] > 0.9


def test_a_file_of_names_patterns_and_a_description(tmp_path):
    (tmp_path / "seeds.txt").write_text("verdict\ntrial:\npurchase: order*, paid\nfit: It is too big, or too small.\n")
    seeds = read_seed_words(tmp_path / "seeds.txt")
    assert seeds.pop("fit") == ["It is too big, or too small."]
    assert seeds == {"verdict": ["verdict"], "trial": ["trial"], "purchase": ["order*", "paid"]}
    model = StrTMPlus(seed_words={"verdict": [], "purchase": seeds["purchase"]}).fit(CORPUS)
    assert agreement(model, NEW, ["verdict", "purchase"]) > 0.9


def test_independent_sentences_have_no_parts_and_no_order(tmp_path, caplog):
    StrTMPlus().fit(noise()).save(tmp_path / "model")
    model = load_model(tmp_path / "model")
    assert "found no parts and no order" in caplog.text
    assert not model.has_parts_
    assert {"transitions", "start", "end", "finding"} & set(describe_model(model.model_, 3)) == {"finding"}
    assert model.annotate(noise(5))["probability"].max() < 0.2


@pytest.mark.parametrize("settings", [{}, {"seed_words": {part: words[:2] for part, words in PARTS.items()}}])
def test_shuffled_sentences_have_parts_but_no_order(settings, caplog):
    assert StrTMPlus(3, **settings).fit(CORPUS).transitions_ is not None
    model = StrTMPlus(3, **settings).fit(shuffled(reviews(200)))
    assert model.has_parts_
    assert model.transitions_ is model.start_ is model.end_ is None
    assert len(model.order(NEW)) == len(model.sample(40)) == 40
    assert "may be arbitrary" in caplog.text
