"""PhraseCTM+ finds the subjects of whole documents, says how many there are, and knows a document that has none."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

from tests.invented import SUBJECTS, reviews, small_model
from topicweft import (
    PhraseCTMPlus,
    TopicweftError,
    choose_n_topics,
    effects,
    load_model,
    measure_stability,
    read_corpus,
)
from topicweft.arrays.matrices import unit_length
from topicweft.models.phrase.clusters import modularity, ward_merges
from topicweft.models.phrase.evidence import Reading, learn_subjects, raw_scores
from topicweft.reproduce.phrasectm.planted_text import invent_words
from topicweft.text.non_answers import is_non_answer

WORDS = np.array(invent_words(1200))


def short_texts(n_subjects, n_documents, seed=0, length=6, first=0):
    """Each subject has 15 words of its own, and a third of the words come from 100 that all share."""
    rng = np.random.default_rng(seed)
    subjects = first + np.arange(n_documents) % n_subjects
    own = 100 + 15 * subjects[:, None] + rng.integers(15, size=(n_documents, length))
    words = np.where(np.arange(length) % 3 == 2, rng.integers(100, size=own.shape), own)
    return [", ".join(WORDS[row]) for row in words], subjects


def vectors_of(subjects, seed=0):
    centres = np.random.default_rng(99).normal(size=(40, 24))
    return centres[subjects] + 0.4 * np.random.default_rng(seed).normal(size=(len(subjects), 24))


def plus(n_topics=None, **settings):
    return PhraseCTMPlus(n_topics, **{"n_threads": 1, "stage_two": "none", **settings})


@pytest.mark.parametrize("n_subjects", [3, 12, 30])
def test_the_data_choose_the_number_of_subjects_and_new_documents_find_them(n_subjects):
    (texts, subjects), (new, others) = (short_texts(n_subjects, 40 * n_subjects, seed) for seed in (0, 1))
    model = plus().fit(texts)
    assert [row["n_topics"] for row in model.k_evidence_ if row["chosen"]] == [model.n_topics_] == [n_subjects]
    assert adjusted_rand_score([*subjects, *others], model.predict(texts + new)) > 0.97


@pytest.mark.parametrize("n_subjects", [3, 12, 30])
def test_vectors_give_the_number_of_subjects_too(n_subjects):
    texts, subjects = short_texts(n_subjects, 40 * n_subjects)
    assert plus().fit(texts, vectors=vectors_of(subjects)).n_topics_ == n_subjects


def test_a_list_of_sizes_is_judged_in_the_same_way():
    model = plus()
    evidence = choose_n_topics(model, short_texts(12, 400)[0], [3, 12, 40])
    assert evidence["chosen"].tolist() == [False, True, False] and model.n_topics_ == 12


def test_a_text_on_two_subjects_has_a_share_of_each():
    texts, _ = short_texts(6, 300, length=12)
    model = plus(6).fit(texts)
    pair = model.predict(texts[:2])
    shares = model.transform([f"{texts[0]}. {texts[1]}."])[0]
    assert shares[pair].min() > 0.3 and shares[pair].sum() > 0.85


@pytest.mark.parametrize("place", ["memory", "shards"])
def test_vectors_place_documents_whose_words_say_nothing(place, tmp_path):
    rng, subjects = np.random.default_rng(0), np.arange(400) % 5
    texts = [", ".join(rng.choice(WORDS[:60], 5)) for _ in subjects]
    np.save(tmp_path / "vectors.npy", vectors_of(subjects))
    sharding = {"work_dir": tmp_path, "sample_words": 20_000} if place == "shards" else {}
    plus(5, **sharding).fit(texts, vectors=tmp_path / "vectors.npy").save(tmp_path / "model")
    found = load_model(tmp_path / "model").predict(texts[::-1], vectors=vectors_of(subjects, seed=1))
    assert np.mean(found < 0) < 0.1 and adjusted_rand_score(subjects[found >= 0], found[found >= 0]) > 0.95


def test_vectors_that_do_not_belong_are_refused(tmp_path):
    texts, subjects = short_texts(3, 60)
    vectors = vectors_of(subjects)
    model, by_words = plus(3).fit(texts, vectors=vectors), plus(3).fit(texts)
    for call, message in [
        (lambda: model.infer(texts), "give these documents' vectors"),
        (lambda: model.infer(texts, vectors=vectors[1:]), "59 vectors for 60 documents"),
        (lambda: model.infer(texts, vectors=vectors[:, :5]), "5 entries each"),
        (lambda: model.infer(texts, vectors=vectors * np.nan), "NaN"),
        (lambda: model.infer(texts, vectors=vectors[:, 0]), "a row for each document"),
        (lambda: model.infer(texts, vectors=__file__), "numpy.save"),
        (lambda: model.infer(texts, vectors=tmp_path / "absent.npy"), "cannot read"),
        (lambda: by_words.infer(texts, vectors=vectors), "not fitted with"),
        (lambda: small_model("lda").fit(read_corpus(texts).with_vectors(vectors)), "for phrasectm-plus"),
    ]:
        with pytest.raises(TopicweftError, match=message):
            call()


@pytest.mark.parametrize("with_vectors", [False, True])
def test_a_subject_that_the_fit_never_saw_gets_no_topic(with_vectors):
    parts = short_texts(8, 600), short_texts(8, 200, seed=1), short_texts(2, 200, seed=2, first=8)
    old, known, strange = (
        read_corpus(texts).with_vectors(vectors_of(subjects, seed) if with_vectors else None)
        for seed, (texts, subjects) in enumerate(parts)
    )
    model = plus(8).fit(old)
    assert np.mean(model.infer(known)["status"] == "no-topic") <= 0.06
    assert np.mean(model.infer(strange)["status"] == "no-topic") > 0.9


@pytest.mark.parametrize(
    "text",
    [
        "n/a",
        "N.A.",
        "-",
        "???",
        "I don’t know, sorry",
        "No comment.",
        "Nothing to add, thanks!",
        "Ich weiß nicht",
        "No sé",
        "Je ne sais pas",
        "Не знаю",
        "特になし",
        "不知道。",
    ],
)
def test_a_non_answer_is_recognised(text):
    assert is_non_answer(text)


@pytest.mark.parametrize(
    "text", ["", "No parking", "Nothing works", "I don't know the driver", "Thanks", "5", "👍", "Bus"]
)
def test_a_short_answer_is_no_non_answer(text):
    assert not is_non_answer(text)


def test_non_answers_get_no_topic_and_enter_no_effect():
    answers = [document.text for document in reviews(90)]
    blanks = ["n/a", "Don't know", "No comment", "Sijui kabisa"] * 10  # no list has the last
    table = pd.DataFrame({"text": answers + blanks, "mode": ["web", "paper"] * 45 + ["paper"] * 40})
    model = plus(3).fit(table)
    assert model.infer(table)["status"].tolist() == ["ok"] * 90 + ["no-topic"] * 40
    assert set(model.annotate(table[90:])["status"]) == {"no-topic"}
    assert {"know", "comment", "sijui"}.isdisjoint(word.lower() for words in model.top_words() for word, _ in words)
    pd.testing.assert_frame_equal(effects(model, table, "mode"), effects(model, table[:90], "mode"))


def test_a_few_long_documents_are_fitted_by_passages(tmp_path):
    paragraphs = [document.text for document in reviews(45)]
    texts = [" ".join(paragraphs[first : first + 9]) for first in range(0, 36, 9)] + [" ".join(paragraphs[36::3])]
    plus(3).fit(texts).save(tmp_path / "model")
    model = load_model(tmp_path / "model")
    subject_of = {term: number for number, terms in enumerate(SUBJECTS) for term in terms}
    lists = [{subject_of[term] for term, _ in terms if term in subject_of} for terms in model.top_terms(4)]
    assert sorted(map(sorted, lists)) == [[0], [1], [2]]
    shares = model.transform(texts)
    assert shares.shape == (5, 3) and shares[:4].min() > 0.15 and shares[4].max() > 0.8
    with pytest.raises(TopicweftError, match="by passages"):
        plus(3).fit(texts, vectors=np.eye(5))


def test_real_subjects_are_stable_and_those_of_independent_words_are_marked():
    texts, _ = short_texts(5, 300, length=12)
    rng = np.random.default_rng(0)
    noise = [", ".join(rng.choice(WORDS[:400], 20)) for _ in texts]
    real, false = plus(5).fit(texts), plus(5).fit(noise)
    assert measure_stability(real, texts, 2).min() > 0.9 and measure_stability(false, noise, 2).max() < 0.3
    assert all(one.mark for one in false.topic_quality_) and not any(one.mark for one in real.topic_quality_)


def test_threads_change_no_bit():
    texts, subjects = short_texts(10, 700)
    one, other = (plus(n_threads=n).fit_transform(texts, vectors=vectors_of(subjects)) for n in (1, 3))
    np.testing.assert_array_equal(one, other)


def test_wards_merges_are_scipys():
    points = np.random.default_rng(0).normal(size=(40, 3))
    for size, groups in zip([9, 4], ward_merges(points @ points.T, np.ones(40), [9, 4]), strict=True):
        assert adjusted_rand_score(groups, fcluster(linkage(points, "ward"), size, "maxclust")) == 1


def test_modularity_is_networkxs():
    graph, clusters = nx.karate_club_graph(), np.arange(34) // 12
    groups = [set(np.flatnonzero(clusters == k)) for k in range(3)]
    expected = [nx.community.modularity(graph, groups, resolution=one) for one in (1, 2)]
    assert modularity(nx.to_scipy_sparse_array(graph), clusters, np.array([1, 2])) == pytest.approx(expected)


def test_a_document_is_left_out_of_its_own_subjects_cosine():
    rng, clusters = np.random.default_rng(0), np.arange(12) % 2
    words = unit_length(rng.random((12, 8)).astype("f4"))
    reading = Reading(sparse.csr_array(words), np.full(12, 8), np.zeros(12), None)
    scores = raw_scores(learn_subjects(reading, clusters, 2), reading, clusters)[0]
    cosines = unit_length(np.array([words[2::2].sum(axis=0), words[1::2].sum(axis=0)])) @ words[0]
    np.testing.assert_allclose(scores[0], cosines - cosines.mean(), atol=1e-5)
