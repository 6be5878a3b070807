"""One set of checks, run over every model."""

import logging
from functools import cache

import numpy as np
import pandas as pd
import pytest

from tests.invented import reviews, small_model
from topicweft import Corpus, Document, load_model
from topicweft.errors import InputError, SettingsError
from topicweft.models.methods import METHODS
from topicweft.runtime import threads as chunks

pytestmark = pytest.mark.parametrize("method", METHODS)

CORPUS = reviews()
AWKWARD = Corpus(
    [
        Document("empty", ()),
        CORPUS[0],
        Document("unseen", ("Zyzzyva quokka.", "Xylem fjord.")),
        Document("blank", ()),
        Document("one unseen word", (*CORPUS[1].sentences, "Tested the quokka with a mountain bike.")),
        Document("one sentence", ("Ordered the coffee grinder.",)),
        Document("last", ()),
    ]
)
STATUS = ["empty", "ok", "unknown-words", "empty", "ok", "ok", "empty"]


@cache
def fitted(method):
    return small_model(method).fit(CORPUS)


def saved_bytes(model, path):
    model.save(path)
    return path.read_bytes()


def assert_sound(model, corpus):
    shares = model.transform(corpus)
    assert shares.shape == (len(corpus), model.n_topics_)
    assert (shares >= 0).all()
    np.testing.assert_allclose(shares.sum(axis=1), 1, atol=1e-4)
    assert model.annotate(corpus).query("status == 'ok'")["probability"].between(0, 1 + 1e-5).all()
    assert np.isfinite(model.topics()["weight"]).all()
    assert np.isfinite(model.score(corpus))
    assert len(set(model.topic_names_)) == model.n_topics_
    for name in ("transitions_", "start_", "end_", "correlation_"):
        if getattr(model, name, None) is not None:
            assert np.isfinite(getattr(model, name)).all()


def test_every_input_row_has_its_output_row_and_status(method):
    table = fitted(method).infer(AWKWARD)
    assert list(table) == ["id", "status", "topic_0", "topic_1", "topic_2"]
    assert table["id"].tolist() == [document.id for document in AWKWARD]
    assert table["status"].tolist() == STATUS
    assert_sound(fitted(method), AWKWARD)


def test_annotate_has_a_row_for_each_sentence_and_each_empty_document(method):
    table = fitted(method).annotate(AWKWARD)
    assert list(table) == ["id", "sentence", "topic", "topic_number", "probability", "status", "text"]
    expected = [(d.id, n, text) for d in AWKWARD for n, text in enumerate(d.sentences or [""])]
    assert list(zip(table["id"], table["sentence"], table["text"], strict=True)) == expected
    answered = table.dropna()
    assert answered["topic"].tolist() == [fitted(method).topic_names_[n] for n in answered["topic_number"]]


def test_a_document_of_unseen_words_gets_no_confident_answer(method):
    np.testing.assert_allclose(fitted(method).transform(AWKWARD)[2], 1 / 3)
    rows = fitted(method).annotate(AWKWARD).query("id == 'unseen'")
    assert rows["status"].tolist() == ["unknown-words"] * 2
    assert rows[["topic", "topic_number", "probability"]].isna().all(axis=None)


@pytest.mark.parametrize(("texts", "status"), [(["", " "], ["empty"] * 2), (["Quokka."], ["unknown-words"])])
def test_input_with_nothing_known_still_gets_its_rows(method, texts, status):
    assert fitted(method).infer(texts)["status"].tolist() == status
    assert fitted(method).annotate(texts)["status"].tolist() == status


def test_an_answer_does_not_depend_on_the_other_documents(method):
    together = fitted(method).transform(CORPUS[:6])
    np.testing.assert_allclose(fitted(method).transform(CORPUS[4:5])[0], together[4], atol=1e-5)


def test_a_document_of_5000_sentences(method):
    sentences = [sentence for document in CORPUS for sentence in document.sentences]
    corpus = Corpus([*CORPUS, Document("long", tuple((sentences * 30)[:5000]))])
    assert_sound(small_model(method, max_iter=3).fit(corpus), corpus)


@pytest.mark.parametrize(
    ("corpus", "n_topics"),
    [
        pytest.param(Corpus([*AWKWARD, *CORPUS]), 3, id="empty and one-sentence documents"),
        pytest.param(Corpus([CORPUS[0]] * 12), 3, id="identical documents"),
        pytest.param(CORPUS[:5], 9, id="more topics than documents"),
        pytest.param(CORPUS[:1], 2, id="one document"),
        pytest.param(CORPUS, 1, id="one topic"),
        pytest.param(Corpus(Document(d.id, d.sentences[:1]) for d in CORPUS), 3, id="only one-sentence documents"),
    ],
)
def test_degenerate_corpora_give_finite_models(method, corpus, n_topics):
    assert_sound(small_model(method, n_topics, max_iter=30).fit(corpus), corpus)


@pytest.mark.parametrize("texts", [["", ""], ["!!!", "?"]])
def test_a_corpus_without_words_is_refused(method, texts):
    with pytest.raises(InputError):
        small_model(method).fit(texts)


def test_a_saved_model_gives_the_same_answers(method, tmp_path):
    model = fitted(method)
    original = saved_bytes(model, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert type(loaded) is type(model)
    pd.testing.assert_frame_equal(loaded.annotate(AWKWARD), model.annotate(AWKWARD), check_exact=True)
    pd.testing.assert_frame_equal(loaded.topics(), model.topics(), check_exact=True)
    assert loaded.score(CORPUS) == model.score(CORPUS)
    assert loaded.sample(3) == model.sample(3)
    assert saved_bytes(loaded, tmp_path / "again") == original


def test_the_same_seed_gives_the_same_bits_at_any_thread_count(method, tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "_FEWEST_TOKENS", 100)
    one, three = (small_model(method, n_threads=n, max_iter=20).fit(CORPUS) for n in (1, 3))
    assert saved_bytes(one, tmp_path / "one") == saved_bytes(three, tmp_path / "three")
    np.testing.assert_array_equal(one.transform(CORPUS), three.transform(CORPUS))


def test_samples_are_text_that_the_model_knows(method):
    sample = fitted(method).sample(20, random_state=1)
    assert len(sample) == 20
    assert sample != fitted(method).sample(20, random_state=2)
    assert (fitted(method).infer(sample)["status"] == "ok").mean() > 0.8


def test_the_iteration_cap_is_not_convergence(method, caplog):
    with caplog.at_level(logging.WARNING):
        assert not small_model(method, max_iter=1).fit(CORPUS).converged_
    assert "did not converge" in caplog.text
    assert fitted(method).converged_


def test_accents_survive_a_latin_1_file(method, tmp_path):
    path = tmp_path / "latin.txt"
    path.write_bytes("".join(f"{d.text} Un {d.id}, jardin privé {d.id}.\n" for d in CORPUS).encode("latin-1"))
    terms = set(small_model(method, max_iter=30).fit(path).vocabulary_)
    words = {word for term in terms for word in term.split()}
    assert "privé" in words
    assert "priv" not in words


def test_renaming_keeps_numbers_and_refuses_a_repeat(method, tmp_path):
    fitted(method).save(tmp_path / "model")
    model = load_model(tmp_path / "model").rename({1: "Mine"})
    assert model.topic_names_[1] == "Mine"
    pd.testing.assert_frame_equal(model.topics().drop(columns="name"), fitted(method).topics().drop(columns="name"))
    with pytest.raises(SettingsError, match="unique"):
        model.rename({0: "Mine"})


def test_bad_settings_are_named(method):
    with pytest.raises(SettingsError, match="n_topics"):
        small_model(method, n_topics=0)
    with pytest.raises(SettingsError, match="did you mean 'max_iter'"):
        small_model(method, maxiter=3)
