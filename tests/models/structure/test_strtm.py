from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest
from hmmlearn.hmm import MultinomialHMM
from scipy import stats
from scipy.special import gammaln

from tests.models.structure.planted_chain import START, TRANSITIONS, accuracy, planted_corpus, planted_topics
from topicweft.corpus import Corpus, Document
from topicweft.models.structure.emissions import Dirichlets
from topicweft.models.structure.estimators import StrTM

CORPUS = planted_corpus()


def joint_probabilities(model, sentences):
    """Eq. 1 and 2 for every path."""
    mixture = model.pi * model.topic_words_ + (1 - model.pi) * model.background_
    words = [[model.vocabulary_.index(word) for word in sentence[:-1].split()] for sentence in sentences]
    emissions = np.array([mixture[:, sentence].prod(axis=1) for sentence in words])
    return {
        path: model.start_[path[0]]
        * model.transitions_[path[:-1], path[1:]].prod()
        * emissions[range(len(path)), path].prod()
        for path in product(range(model.n_topics_), repeat=len(sentences))
    }


@pytest.fixture(scope="module")
def unsure():
    return StrTM(3, max_iter=3).fit(CORPUS)


def test_likelihood_posteriors_and_path_equal_an_enumeration(unsure):
    for document in CORPUS[:4]:
        joint = joint_probabilities(unsure, document.sentences)
        total, best = sum(joint.values()), max(joint, key=joint.get)
        table = unsure.annotate(Corpus([document]))
        assert unsure.score(Corpus([document])) * 10 * len(best) == pytest.approx(np.log(total))
        assert tuple(table["topic_number"]) == best
        posteriors = [sum(p for path, p in joint.items() if path[t] == best[t]) / total for t in range(len(best))]
        np.testing.assert_allclose(table["probability"], posteriors)


def test_orders_are_scored_and_chosen_by_equation_12(unsure):
    sentences = CORPUS[0].sentences[:4]
    corpus = Corpus([Document("a", sentences)])
    orders = np.array(list(permutations(range(4))))
    expected = np.log([sum(joint_probabilities(unsure, [sentences[i] for i in order]).values()) for order in orders])
    scores = next(unsure.order_scorers(corpus)).score(orders)
    np.testing.assert_allclose(scores - scores[0], expected - expected[0], atol=1e-9)
    assert unsure.order(corpus)["order"][0] == orders[expected.argmax()].tolist()


def test_without_the_background_it_is_hmmlearns_model():
    model = StrTM(4, pi=1, max_iter=10).fit(CORPUS)
    data = model.model_.lexicon.encode(CORPUS[:20].without_labels())
    peer = MultinomialHMM(4, n_trials=10)
    peer.startprob_, peer.transmat_, peer.emissionprob_ = model.start_, model.transitions_, model.topic_words_
    counts, lengths = data.counts.toarray(), np.diff(data.document_starts)
    word_orders = (gammaln(11) - gammaln(counts + 1).sum(axis=1)).sum()  # hmmlearn's sentences are bags
    assert model.score(CORPUS[:20]) * counts.sum() == pytest.approx(peer.score(counts, lengths) - word_orders)
    np.testing.assert_allclose(model.labelling(data).posteriors, peer.predict_proba(counts, lengths), atol=1e-9)


@pytest.mark.parametrize("estimator", ["em", "vb"])
@pytest.mark.parametrize("labelled", [False, True])
def test_no_pass_lowers_the_objective(estimator, labelled):
    settings = {"seed_words": {"cat": ["cat1"]}, "null_topic": True, "max_iter": 40, "tol": 0}
    history = StrTM(4, estimator=estimator, **settings).fit(planted_corpus(60, labelled=labelled)).history_
    assert np.diff(history).min() > -1e-8
    assert history[-1] > history[0] + 100


def test_the_variational_term_is_minus_the_divergence_from_the_prior():
    counts, prior = np.array([3.0, 0.5, 7.0]), np.array([0.8, 1.0, 2.0])
    posterior = stats.dirichlet(counts + prior)
    draws = posterior.rvs(50_000, random_state=0).T
    (weights,), term = Dirichlets(prior[None], "vb", 0.0).estimate(counts[None])
    assert -term == pytest.approx(np.mean(posterior.logpdf(draws) - stats.dirichlet(prior).logpdf(draws)), abs=0.02)
    np.testing.assert_allclose(np.log(weights), np.log(draws).mean(axis=1), atol=0.02)


@pytest.mark.parametrize("estimator", ["em", "vb"])
def test_planted_topics_and_transitions_are_recovered(estimator):
    model = StrTM(4, estimator=estimator).fit(CORPUS)
    numbers = planted_topics(model)
    assert model.converged_
    assert accuracy(model, CORPUS, numbers) > 0.97
    np.testing.assert_allclose(model.transitions_[np.ix_(numbers, numbers)], TRANSITIONS, atol=0.08)
    np.testing.assert_allclose(model.start_[numbers], START, atol=0.06)

    again = StrTM(4, estimator=estimator).fit(model.sample(400))
    renumbered = planted_topics(again)
    np.testing.assert_allclose(again.transitions_[np.ix_(renumbered, renumbered)], TRANSITIONS, atol=0.12)


def test_restarts_escape_the_poor_optimum_that_one_start_can_fall_into():
    seeds = [*range(10), 12, 23]

    def misses(**settings):
        models = (StrTM(4, random_state=seed, max_iter=20, **settings).fit(CORPUS) for seed in seeds)
        return sum(model.score(CORPUS) < best - 0.01 for model in models)

    best = StrTM(4).fit(CORPUS).score(CORPUS)
    assert misses(n_init=1) >= 2
    assert misses() == 0


def test_labels_name_the_topics_and_limit_the_first_sentence():
    corpus = planted_corpus(labelled=True)
    model = StrTM().fit(corpus)
    assert accuracy(model, corpus, range(4)) > 0.97
    mislabelled = Corpus([Document("a", ("ant1 ant2 ant3.",) * 2, labels=("dog",))])
    assert model.annotate(mislabelled)["topic"].tolist() == ["dog", "ant"]


@pytest.mark.parametrize("restrict", [False, True])
def test_labels_hold_the_first_sentence_or_on_request_every_one(restrict):
    labelled = Corpus(replace(one, labels=(("a", "b"), ("b", "c"))[n % 2]) for n, one in enumerate(CORPUS))
    model = StrTM(restrict_to_labels=restrict, max_iter=5).fit(labelled)
    assert np.diff(model.history_).min() > 0
    for document in labelled[:4]:
        allowed, joint = (
            [model.labels_.index(label) for label in document.labels],
            joint_probabilities(model, document.sentences),
        )
        joint = {path: p for path, p in joint.items() if set(path if restrict else path[:1]) <= set(allowed)}
        assert tuple(model.predict(Corpus([document]))[0]) == max(joint, key=joint.get)
        expected = np.log(sum(joint.values())) / 10 / len(document.sentences)
        assert model.score(Corpus([document])) == pytest.approx(expected)
