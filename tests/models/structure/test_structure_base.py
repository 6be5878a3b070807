from dataclasses import replace

import numpy as np
import pytest

from tests.models.structure.planted_chain import NAMES, accuracy, planted_corpus
from topicweft.corpus import Corpus, Document
from topicweft.errors import SettingsError
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.estimators import StrTM, StrTMPlus
from topicweft.models.structure.ordering import neutral_order

LABELLED = planted_corpus(150, labelled=True)
CORPUS = LABELLED.without_labels()
both_models = pytest.mark.parametrize("estimator", [StrTM, StrTMPlus])


@both_models
def test_topics_are_labels_then_seeded_then_free_then_null(estimator):
    mixed = Corpus([*LABELLED[:40], *CORPUS[40:60]])
    model = estimator(6, null_topic=True, seed_words={"a filler": ["Any1"], "dog": ["dog1"]}, max_iter=5).fit(mixed)
    assert model.topic_names_[:5] == [*NAMES, "a filler"]
    assert model.topic_names_[6:] == ["NULL"]


@both_models
def test_seed_words_steer_and_name_topics(estimator):
    seeds = {name: [f"{name}1", f"{name}2"] for name in reversed(NAMES)}
    model = estimator(4, seed_words=seeds).fit(CORPUS)
    assert model.topic_names_ == [*seeds, *["other"] * (estimator is StrTMPlus)]
    assert accuracy(model, Corpus(replace(d, labels=()) for d in LABELLED), [3, 2, 1, 0]) > 0.95


def test_a_seed_word_is_kept_though_rare_and_a_missing_one_is_named(caplog):
    corpus = Corpus([*CORPUS[:20], Document("x", ("The quokka.",))])
    model = StrTM(seed_words={"rare": ["quokka", "the", "wombat"]}, max_iter=2).fit(corpus)
    assert {"quokka", "the"} <= set(model.vocabulary_)
    assert "not in the corpus: wombat" in caplog.text


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n_topics": 3}, "name 4 topics"),
        ({"n_topics": 201}, "at most 200"),
        ({"seed_words": {"rare": ["wombat"]}}, "none of the seed words of 'rare'"),
        ({"seed_words": {"rare": []}}, "none of the seed words"),
        ({"seed_words": {"NULL": ["ant1"]}, "null_topic": True}, "NULL"),
    ],
)
def test_impossible_topics_are_refused(settings, message):
    with pytest.raises(SettingsError, match=message):
        StrTM(**settings).fit(LABELLED[:20])


@both_models
def test_an_order_owes_nothing_to_the_input_order(estimator):
    model = estimator(4).fit(CORPUS)
    sentences = [sentence for document in CORPUS for sentence in document.sentences]
    texts = [(), sentences[:1], sentences[:5], sentences[:30], ("Who.", "What.", "Why."), (sentences * 9)[:5000]]
    forwards = model.order(Corpus(Document(str(n), tuple(text)) for n, text in enumerate(texts)))
    backwards = model.order(Corpus(Document(str(n), tuple(text[::-1])) for n, text in enumerate(texts[:-1])))
    assert forwards["sentences"].tolist()[:-1] == backwards["sentences"].tolist()
    for text, order, ordered in zip(texts, forwards["order"], forwards["sentences"], strict=True):
        assert sorted(order) == list(range(len(text)))
        assert ordered == [text[number] for number in order]


@pytest.mark.parametrize("second", ["b", "a"])
def test_ties_fall_to_the_input_order_half_of_the_time(second):
    kept = [neutral_order([f"a{number}", f"{second}{number}"], seed=0)[0] == 0 for number in range(400)]
    assert np.mean(kept) == pytest.approx(0.5, abs=0.08)


def test_predict_flags_a_document_of_unknown_words():
    model = StrTM(2, max_iter=2).fit(CORPUS[:20])
    empty, unknown, known = model.predict(Corpus([Document("a", ()), Document("b", ("Quokka.",)), CORPUS[0]]))
    assert (empty.tolist(), unknown.tolist()) == ([], [-1])
    assert known.tolist() == model.annotate(CORPUS[:1])["topic_number"].tolist()


def test_counting_words_by_sentence_weights_is_a_product_with_the_counts():
    words, starts = np.array([2, 0, 2, 1, 2], dtype=np.int32), np.array([0, 3, 3, 5])
    data, weights = Encoded(words, starts, np.array([0, 3]), np.zeros((1, 2), bool), 4), np.arange(6.0).reshape(3, 2)
    np.testing.assert_array_equal(data.count_words(weights), data.counts.T @ weights)


@both_models
def test_a_sharded_fit_knows_the_words_that_its_sample_lacks(estimator, tmp_path):
    rare = [f"rare{a}{b}" for a in "abcde" for b in "abcdefgh"]
    holders = [word for number, word in enumerate(rare) for _ in range(5 if number % 2 else 2)]
    footer = "Write to Wilhelmina at our office on Quince Street."
    corpus = Corpus(
        replace(one, sentences=(f"{word} {one.sentences[0]}", *one.sentences[1:], footer))
        for one, word in zip(CORPUS, holders, strict=False)
    )
    sharded = estimator(4, work_dir=tmp_path, sample_words=1000, max_iter=5).fit(corpus)
    whole = estimator(4, max_iter=5).fit(corpus)
    assert sharded.vocabulary_ == whole.vocabulary_
    assert sharded.common_terms_ == whole.common_terms_
    assert set(rare) & set(whole.common_terms_) == set(rare[1::2])
    assert np.isfinite(sharded.score(corpus))


def test_a_saved_model_holds_no_sentence_of_the_corpus(tmp_path):
    footer = "Write to Wilhelmina at our office on Quince Street."
    corpus = Corpus(
        replace(one, sentences=(*one.sentences, footer), sentence_labels=(*one.sentence_labels, None))
        for one in LABELLED
    )
    model = StrTMPlus().fit(corpus, sentence_labels=corpus[:5])
    model.save(tmp_path / "model")
    content = (tmp_path / "model").read_bytes().lower()
    assert model.boilerplate_
    assert b"wilhelmina" not in content
    assert not any(" ".join(text.split()[:3]).lower().encode() in content for one in corpus for text in one.sentences)
