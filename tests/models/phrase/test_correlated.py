from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

from topicweft import CTM, PhraseCTM, WordCTM
from topicweft.arrays.ragged import offsets
from topicweft.models.phrase.bags import Counting, count_terms, make_bags
from topicweft.models.phrase.phrasectm import AS_PRINTED
from topicweft.models.phrase.variational import centred_correlation
from topicweft.phrases.encoded import PhraseCorpus

K, V, P = 9, 270, 135
COVARIANCE = 4 * (0.7 * np.kron(np.eye(3), np.ones((3, 3))) + 0.3 * np.eye(K))


@cache
def planted(n_documents, n_words, n_phrases):
    """A corpus drawn from the model, with its word and phrase topics. Phrase p is the words 2 p and 2 p + 1."""
    rng = np.random.default_rng(0)
    phrase_topics = rng.dirichlet(np.full(P, 0.05), K)
    word_topics = np.repeat(phrase_topics, 2, axis=1) / 2
    words, phrases, firsts = [], [], []
    for shares in softmax(rng.multivariate_normal(np.zeros(K), COVARIANCE, n_documents), axis=1):
        phrases.append(rng.choice(P, rng.poisson(n_phrases), p=shares @ phrase_topics))
        firsts.append(2 * np.arange(len(phrases[-1])))
        own_words = (2 * phrases[-1][:, None] + [0, 1]).ravel()
        words.append(np.append(own_words, rng.choice(V, n_words, p=shares @ word_topics)))
    starts = offsets(list(map(len, words)))
    data = PhraseCorpus(
        vocabulary=[f"w{w}" for w in range(V)],
        phrase_list=[f"w{2 * p} w{2 * p + 1}" for p in range(P)],
        words=np.concatenate(words).astype(np.int32),
        joined=np.ones(starts[-1], dtype=bool),
        phrases=np.concatenate(phrases).astype(np.int32),
        spans=np.concatenate([start + first for start, first in zip(starts, firsts, strict=False)])[:, None] + [0, 2],
        sentence_starts=starts,
        document_starts=np.arange(n_documents + 1),
        link_scores=np.linspace(0, 1, P),
    )
    return data, word_topics, phrase_topics


def assert_recovers(model, fitted_topics, true_topics):
    distances = np.abs(true_topics[:, None] - fitted_topics).sum(axis=2) / 2
    order = linear_sum_assignment(distances)[1]
    assert model.converged_
    assert distances[np.arange(K), order].max() < 0.2
    np.testing.assert_array_equal(model.correlation_[np.ix_(order, order)] > 0.3, centred_correlation(COVARIANCE) > 0.3)


def test_phrasectm_recovers_topics_and_correlations_from_three_phrases_a_document():
    data, _, phrase_topics = planted(2500, 40, 3)
    model = PhraseCTM(K, n_threads=1).fit(data)
    assert_recovers(model, model.phrase_topics_, phrase_topics)


def test_word_ctm_recovers_its_own_model():
    data, word_topics, _ = planted(800, 100, 0)
    model = WordCTM(K, n_threads=1).fit(data)
    assert_recovers(model, model.word_topics_, word_topics)
    assert model.phrase_topics_ is None


def test_ctm_recovers_its_own_model_and_ignores_the_words():
    data, _, phrase_topics = planted(800, 0, 80)
    model = CTM(K, n_threads=1).fit(data)
    assert_recovers(model, model.phrase_topics_, phrase_topics)
    assert CTM(K, n_threads=1).fit(replace(data, words=data.words[::-1])).history_ == model.history_


@pytest.mark.parametrize(
    "settings",
    [{}, AS_PRINTED, {"kappa": 3}, {"kappa": 1000}, {"kappa": 30}],
    ids=str,
)
def test_the_objective_never_falls(settings):
    settings = {**settings, "stage_two": "none", "start_sweeps": 2, "tol": 0, "max_iter": 40}
    history = np.array(PhraseCTM(K, **settings).fit(planted(200, 15, 4)[0]).history_)
    assert (np.diff(history) > 1e-6 * history[1:]).all()
    assert history[-1] > history[0]


def test_the_printed_kappa_is_all_but_no_links_and_a_large_one_is_not():
    def topics(**settings):
        model = PhraseCTM(K, stage_two="none", tol=0, max_iter=5, **settings)
        return model.fit(planted(200, 15, 4)[0]).phrase_topics_

    unlinked = topics(links=False)
    assert np.abs(topics(kappa=0.001) - unlinked).max() < 0.005 < np.abs(topics(kappa=100) - unlinked).max()


def test_links_rearrange_the_counts_and_lose_none():
    data, counting = planted(200, 15, 4)[0], Counting(True, True, phrase_weight=2.0, link_threshold=0.4)
    bags = make_bags(data, counting)
    rebuilt = sparse.csr_array((bags.counts, bags.terms, bags.starts), shape=(200, V + P))
    np.testing.assert_allclose(rebuilt.toarray(), count_terms(data, counting).toarray())
    heads = np.repeat(bags.starts[:-1], np.diff(bags.link_starts)) + bags.link_entries
    phrases = bags.terms[heads] - V
    assert bags.counts[heads].sum() == 2 * (data.link_scores[data.phrases] > 0.4).sum()
    np.testing.assert_array_equal(bags.terms[heads[:, None] + [1, 2]], 2 * phrases[:, None] + [0, 1])


def test_completion_prefers_fitted_topics_and_inference_ignores_the_other_documents():
    data = planted(2500, 40, 3)[0]
    training, held_out = data.take(range(500)), data.take(range(500, 600))
    model = PhraseCTM(K, kappa=5, stage_two="none").fit(training)
    unfitted = PhraseCTM(K, stage_two="none", start_sweeps=0, max_iter=1).fit(training)
    assert model.score(held_out) > unfitted.score(held_out) + 0.3
    np.testing.assert_array_equal(model.document_shares(held_out)[7], model.document_shares(held_out.take([7]))[0])
