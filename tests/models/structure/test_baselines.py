from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

from tests.invented import reviews, small_model
from topicweft.corpus import Corpus, Document
from topicweft.models.methods import methods_of
from topicweft.reproduce.strtm.corpus import label_names, label_numbers, true_labels
from topicweft.reproduce.strtm.measures import annotation_scores, relabel

BASELINES = ["plsa", "nb-em", "htmm", "lperm"]


def plant(method, settings=None, **state):
    """A model of three topics that we know, each with a third of the words to itself."""
    model = small_model(method, **settings or {}).fit(reviews()).model_
    owner = np.arange(len(model.vocabulary_)) % 3
    words = softmax(3.0 * (owner == np.arange(3)[:, None]), axis=1)
    return replace(model, topic_words_=words, sentences_per_document_=8, words_per_sentence_=8, **state)


def refit(planted):
    """A fit to the planted model's samples, and its number for each planted topic. The words must come back."""
    model = small_model(planted.method).fit(planted.sample(400))
    words = model.topic_words_[:, [model.vocabulary_.index(word) for word in planted.vocabulary_]]
    distances = np.abs(planted.topic_words_[:, None] - words).sum(axis=2) / 2
    assert model.converged_
    assert distances.min(axis=1).max() < 0.1
    return model, distances.argmin(axis=1)


def test_plsa_recovers_its_own_topics():
    planted = plant("plsa", {"concentration": 0.3})
    model, numbers = refit(planted)
    new = planted.sample(30, random_state=1)
    np.testing.assert_allclose(model.transform(new)[:, numbers], planted.transform(new), atol=0.15)


def test_naive_bayes_without_labels_recovers_its_own_classes():
    model, numbers = refit(plant("nb-em", class_prior_=np.array([0.2, 0.5, 0.3])))
    np.testing.assert_allclose(model.class_prior_[numbers], [0.2, 0.5, 0.3], atol=0.03)


@pytest.mark.parametrize("switch", [0.2, 0.8])
def test_htmm_recovers_its_own_switch_probability(switch):
    assert refit(plant("htmm", switch_=switch))[0].switch_ == pytest.approx(switch, abs=0.12)


def test_lperm_recovers_its_own_order_shares_and_dispersion():
    shares, order = np.array([0.2, 0.5, 0.3]), np.array([2, 0, 1])
    model, numbers = refit(plant("lperm", bag_shares_=shares, canonical_order_=order, rho_=np.array([2.0, 1.0, 1.0])))
    assert numbers[order].tolist() == model.canonical_order_.tolist()
    np.testing.assert_allclose(model.bag_shares_[numbers], shares, atol=0.03)
    np.testing.assert_allclose(model.rho_[:2], [2, 1], atol=0.5)


def test_lperm_finds_the_usual_order_of_labels():
    backwards = Corpus(replace(d, sentences=d.sentences[::-1]) for d in reviews(labelled=True))
    model = small_model("lperm").fit(backwards)
    assert [model.topic_names_[k] for k in model.canonical_order_] == ["verdict", "trial", "purchase"]


def test_naive_bayes_of_a_worked_case():
    documents = [
        Document("a", ("cat cat dog",), ("x",)),
        Document("b", ("dog",), ("x", "y")),
        Document("c", ("cat dog",)),
    ]
    settings = {"n_topics": 2, "smoothing": 1, "tol": 0, "max_iter": 10}
    ignoring, weighing = (
        small_model("nb-em", unlabelled_weight=w, **settings).fit(Corpus(documents)) for w in (0, 0.001)
    )
    assert ignoring.vocabulary_ == ["dog", "cat"]
    counts = np.array([[1.5, 2], [0.5, 0]]) + 1
    np.testing.assert_allclose(ignoring.topic_words_, counts / counts.sum(axis=1, keepdims=True))
    np.testing.assert_allclose(ignoring.class_prior_, [2.5 / 4, 1.5 / 4])
    joint = weighing.class_prior_ * weighing.topic_words_.prod(axis=1)
    counts += 0.001 * joint[:, None] / joint.sum()
    np.testing.assert_allclose(weighing.topic_words_, counts / counts.sum(axis=1, keepdims=True))
    assert weighing.score(["cat dog"]) == pytest.approx(np.log(joint.sum()) / 2)


@pytest.mark.parametrize("method", ["plsa", "nb-em", "htmm"])
@pytest.mark.parametrize("n_labelled", [0, 20, 60])
def test_em_never_lowers_its_objective(method, n_labelled):
    corpus = reviews(labelled=True)
    corpus = Corpus([*corpus[:n_labelled], *corpus[n_labelled:].without_labels()])
    history = small_model(method, null_topic=True, tol=0, max_iter=40).fit(corpus).history_
    assert history[-1] > history[0]
    assert np.diff(history).min() > -1e-8


@pytest.mark.parametrize("method", BASELINES)
def test_document_labels_teach_sentence_labels(method):
    corpus = reviews(200, labelled=True)
    model, names = small_model(method).fit(corpus), label_names(corpus)
    predicted = relabel(
        np.concatenate(model.predict(corpus.without_labels())), label_numbers(model.topic_names_, names)
    )
    assert annotation_scores(true_labels(corpus, names), predicted).accuracy > 0.9


@pytest.mark.parametrize("method", BASELINES)
def test_seed_words_steer_their_topic(method):
    planted = plant("htmm", switch_=0.3)
    seeds = {f"seeded {k}": [planted.vocabulary_[k]] for k in (2, 0)}
    model = small_model(method, seed_words=seeds).fit(planted.sample(100))
    for topic, owner in enumerate([2, 0]):
        its_words = np.isin(model.vocabulary_, planted.vocabulary_[owner::3])
        assert model.topic_words_[topic, its_words].sum() > 0.7


@pytest.mark.parametrize("method", methods_of("structure"))
def test_an_orders_score_does_not_depend_on_the_input_order(method):
    model, document = small_model(method).fit(reviews()), reviews(1, seed=3)[0]
    shuffle = np.roll(np.arange(len(document.sentences)), 1)
    shuffled = replace(document, sentences=tuple(document.sentences[number] for number in shuffle))
    as_given, as_shuffled = model.order_scorers(Corpus([document, shuffled]))
    orders = np.random.default_rng(0).permuted(np.tile(shuffle, (20, 1)), axis=1)
    assert np.ptp(as_given.score(shuffle[orders]) - as_shuffled.score(orders)) < 1e-6


@pytest.mark.parametrize("method", methods_of("structure"))
def test_shuffling_sentence_labels_within_documents_changes_no_fitted_model(method, tmp_path):
    corpus, rng = reviews(labelled=True), np.random.default_rng(0)
    shuffled = Corpus(replace(d, sentence_labels=tuple(rng.permutation(d.sentence_labels).tolist())) for d in corpus)
    assert shuffled != corpus
    for name, documents in {"given": corpus, "shuffled": shuffled}.items():
        small_model(method, null_topic=True, max_iter=30).fit(documents).save(tmp_path / name)
    assert (tmp_path / "given").read_bytes() == (tmp_path / "shuffled").read_bytes()
