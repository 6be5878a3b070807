"""strTM+ with labelled sentences."""

import logging
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from tests.invented import reviews
from tests.models.structure.planted_chain import NAMES, planted_corpus
from topicweft import Corpus, Document, StrTMPlus, load_model
from topicweft.models.structure import anchor, calibration
from topicweft.models.structure.chain import Chain, normalised
from topicweft.models.structure.emissions import Clamps
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.steering import label_constraints
from topicweft.runtime import threads

ROLES = dict(zip(NAMES, ["first", "second", "third", "fourth"], strict=True))  # so that no name is a word of the text


def planted(n_documents, seed):
    documents = planted_corpus(n_documents, seed)
    return Corpus(replace(one, sentence_labels=tuple(map(ROLES.get, one.sentence_labels))) for one in documents)


TRAIN, TEST = planted(200, 0), planted(100, 1)


def accuracy(model):
    return np.mean(model.annotate(TEST)["topic"] == [label for one in TEST for label in one.sentence_labels])


def only(corpus, kept):
    return Corpus(
        replace(one, sentence_labels=tuple(x if kept(n, x) else None for n, x in enumerate(one.sentence_labels)))
        for one in corpus
    )


@pytest.mark.parametrize("seed", range(12))
def test_inference_with_clamped_sentences_matches_enumeration(seed):
    rng, n_topics, n = np.random.default_rng(seed), 3, 5
    chain = Chain(rng.dirichlet([1] * n_topics), rng.dirichlet([1] * n_topics, n_topics), rng.random(n_topics))
    labels = np.array([[True, True, seed % 3 == 0]]) & bool(seed % 2)
    clamps = np.where(rng.random(n) < 0.4, rng.integers(2, size=n), -1)
    data = Encoded(np.zeros(0, np.int32), np.zeros(n + 1, int), np.array([0, n]), labels, 1, clamps)
    logs = 20 * rng.normal(size=(n, n_topics))

    posteriors, pairs = np.zeros((n, n_topics)), np.zeros((n_topics, n_topics))
    for path in map(np.array, product(range(n_topics), repeat=n)):
        uses_its_labels = not labels.any() or set(path) == set(np.flatnonzero(labels))
        if uses_its_labels and ((clamps < 0) | (clamps == path)).all():
            weight = chain.start[path[0]] * chain.transitions[path[:-1], path[1:]].prod() * chain.end[path[-1]]
            weight *= np.exp(logs[range(n), path].sum())
            posteriors[range(n), path] += weight
            np.add.at(pairs, (path[:-1], path[1:]), weight)
    total = posteriors[0].sum()

    constraints = label_constraints(data, np.ones(n_topics), restrict=True, require=True)
    found, statistics = chain.infer(logs + Clamps().observe(data), data.outline, constraints)
    np.testing.assert_allclose(found, posteriors / total, atol=1e-9)
    np.testing.assert_allclose(statistics["transitions"], pairs / total, atol=1e-9)
    assert statistics["log_likelihood"] == pytest.approx(np.log(total))


def test_the_regression_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    terms = sparse.csr_array(rng.random((80, 30)) * (rng.random((80, 30)) < 0.2))
    dense = rng.normal(size=(80, 3)) / 3
    truth, columns = rng.integers(3, size=80), np.hstack([terms.toarray(), dense])
    peer = LogisticRegression(C=anchor._VARIANCE, fit_intercept=False, tol=1e-8, max_iter=1000).fit(columns, truth)
    np.testing.assert_allclose(anchor._regress(terms, dense, np.eye(3)[truth]), peer.coef_.T, atol=0.05)


def test_five_labelled_documents_name_a_planted_chain():
    model = StrTMPlus().fit(TRAIN, sentence_labels=TRAIN[:5])
    assert model.topic_names_ == sorted(ROLES.values())
    assert accuracy(model) > 0.97
    assert model.converged_
    assert model.cross_validation_["low"] < model.cross_validation_["accuracy"] <= model.cross_validation_["high"]
    assert model.was_labelled(TRAIN).tolist() == [True] * 5 + [False] * 195


def test_cross_validation_is_not_fooled_by_labels_that_mean_nothing():
    rng = np.random.default_rng(0)
    noise = Corpus(replace(d, sentence_labels=tuple(rng.choice(["x", "y"], len(d.sentences)))) for d in TRAIN[:60])
    model = StrTMPlus().fit(TRAIN, sentence_labels=noise)
    assert model.cross_validation_["low"] < 0.5 < model.cross_validation_["high"] < 0.65
    assert model.annotate(TEST)["probability"].mean() < 0.62


def test_partly_labelled_documents_are_enough():
    assert accuracy(StrTMPlus().fit(TRAIN, sentence_labels=only(TRAIN[:20], lambda n, _: n % 2 == 0))) > 0.95


def test_seed_words_and_a_free_topic_take_the_parts_that_have_no_labelled_sentence():
    labelled = only(TRAIN[:15], lambda _, label: label in ("first", "second"))
    model = StrTMPlus(4, seed_words={"third": ["cat0", "cat1", "cat2"]}).fit(TRAIN, sentence_labels=labelled)
    assert model.topic_names_[:3] == ["first", "second", "third"]
    assert accuracy(model.rename({3: "fourth"})) > 0.9


def test_document_labels_mix_with_them_and_never_bar_a_label_that_only_sentences_have():
    corpus = Corpus(replace(one, labels=tuple(sorted({*one.sentence_labels} - {"third"}))) for one in TRAIN)
    model = StrTMPlus().fit(corpus, sentence_labels=TRAIN[:5])
    assert accuracy(model) > 0.97
    assert (model.annotate(corpus)["topic"] == "third").mean() > 0.15


def test_a_fit_sees_no_sentence_label_but_those_that_it_is_given(tmp_path, caplog):
    wrong = Corpus(replace(one, sentence_labels=("first",) * len(one.sentences)) for one in TRAIN)
    for name, corpus in {"wrong": wrong, "none": TRAIN.without_labels()}.items():
        StrTMPlus().fit(corpus, sentence_labels=TRAIN[:5]).save(tmp_path / name)
    assert (tmp_path / "wrong").read_bytes() == (tmp_path / "none").read_bytes()
    model = load_model(tmp_path / "none")
    assert model.annotate(wrong).equals(model.annotate(TRAIN.without_labels()))
    with caplog.at_level(logging.INFO):
        assert StrTMPlus(2, max_iter=2).fit(TRAIN).labels_ == []
    assert caplog.text.count("has sentence labels, which this fit does not see") == 1


def test_it_is_saved_whole_and_does_not_depend_on_threads(tmp_path, monkeypatch):
    monkeypatch.setattr(threads, "_FEWEST_TOKENS", 500)
    for n_threads in 1, 3:
        model = StrTMPlus(n_threads=n_threads).fit(TRAIN, sentence_labels=TRAIN[:5])
        model.save(tmp_path / str(n_threads))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()
    assert load_model(tmp_path / "1").annotate(TEST).equals(model.annotate(TEST))


def test_shards_learn_from_labelled_documents_that_the_sample_would_miss(tmp_path, monkeypatch):
    monkeypatch.setattr(threads, "_FEWEST_TOKENS", 500)
    TRAIN.without_labels().save(tmp_path / "corpus.jsonl")
    model = StrTMPlus(work_dir=tmp_path / "work", sample_words=3000)
    model.fit(tmp_path / "corpus.jsonl", sentence_labels=TRAIN[-10:])
    assert model.cross_validation_["documents"] == 10
    assert accuracy(model) > 0.97
    first = model.annotate(TEST)
    assert model.fit(tmp_path / "corpus.jsonl", sentence_labels=TRAIN[-10:]).annotate(TEST).equals(first)
    with pytest.raises(ValueError, match="differs in its input"):
        model.fit(tmp_path / "corpus.jsonl", sentence_labels=TRAIN[-11:])


@pytest.mark.parametrize("labels", [("a", "b", None), ("a", "b", "a")])
@pytest.mark.parametrize("n_others", [0, 30])
def test_one_labelled_document_gives_a_finite_model(labels, n_others):
    labelled = Document("labelled", ("Ordered it.", "?!", "Worth it."), (), labels)
    corpus = Corpus([labelled, Document("empty", ()), *reviews(n_others)])
    model = StrTMPlus().fit(corpus, sentence_labels=[labelled])
    assert model.cross_validation_ is None
    assert model.annotate(corpus).query("status == 'ok'")["probability"].between(0, 1).all()


def test_a_sentence_that_a_user_labels_is_not_boilerplate():
    footer = "Call our friendly office today to book your viewing of this home."
    corpus = Corpus(
        replace(one, sentences=(*one.sentences, footer), sentence_labels=(*one.sentence_labels, "contact"))
        for one in TRAIN
    )
    assert StrTMPlus(2, max_iter=1).fit(corpus).boilerplate_
    assert StrTMPlus().fit(corpus, sentence_labels=corpus[:5]).annotate(corpus[9:10])["topic"].iloc[-1] == "contact"


def test_a_name_marks_its_own_forms_and_no_word_that_two_names_share():
    vocabulary = ["clean", "cleaned", "clear", "room", "rooms", "roof", "fee", "feel", "service"]
    found = anchor.name_terms([["cleanliness"], ["rooms", "service"], ["fee", "service"]], vocabulary, (9, 3))
    assert [np.array(vocabulary)[column].tolist() for column in found.T] == [
        ["clean", "cleaned"],
        ["room", "rooms"],
        ["fee"],
    ]


def test_the_temperature_undoes_a_planted_one():
    rng = np.random.default_rng(0)
    honest = rng.dirichlet([0.5] * 4, 5000)
    truth = (honest.cumsum(axis=1) < rng.random((5000, 1))).sum(axis=1)
    assert calibration.fit_temperature(normalised(honest**3), honest.argmax(axis=1) == truth) == pytest.approx(
        3, rel=0.1
    )


def test_the_interval_covers_although_a_documents_sentences_go_together():
    rng, documents = np.random.default_rng(0), np.repeat(np.arange(30), 10)
    intervals = [
        calibration.share_interval(rng.random(300) < rng.beta(1.4, 0.6, 30)[documents], documents) for _ in range(400)
    ]
    assert 0.92 < np.mean([low < 0.7 < high for low, high in intervals]) < 0.98
