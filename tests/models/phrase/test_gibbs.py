"""Each Gibbs model on documents drawn from a planted model of its own kind."""

from functools import cache

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from tests.phrases.texts import corpus_of
from topicweft import TopicweftError, load_model
from topicweft.errors import InputError, ModelFileError
from topicweft.models.archive import read_archive, write_archive
from topicweft.models.loading import make_model
from topicweft.models.phrase.gibbs import DocumentCounts

N_TOPICS, ALPHA = 4, np.array([0.1, 0.2, 0.3, 0.4])
# Every phrase starts with a word that all topics have, so only its company tells that word's topic.
PHRASES = [[f"head{n} tail{topic}x{n}" for n in range(5)] for topic in range(N_TOPICS)]
WORDS = [[f"word{topic}x{n}" for n in range(8)] for topic in range(N_TOPICS)]
METHODS = ["lda", "phraselda", "tng"]


def planted_term(method, shares, rng):
    is_phrase = rng.random() < {"lda": 1, "phraselda": 0.1, "tng": 0.4}[method]
    weights = shares**2 if is_phrase and method == "phraselda" else shares  # both words must draw the topic
    terms = (PHRASES if is_phrase else WORDS)[np.searchsorted(weights.cumsum(), rng.random() * weights.sum())]
    return terms[rng.integers(len(terms))]


def planted(method, n_documents, seed):
    """TNG gets no marks between terms, so it must find by itself where phrases end."""
    rng = np.random.default_rng(seed)
    shares, between = rng.dirichlet(ALPHA, n_documents), " " if method == "tng" else ", "
    return corpus_of(between.join(planted_term(method, own, rng) for _ in range(30)) for own in shares), shares


@cache
def fitted(method):
    """The model, and its number for each planted topic."""
    own = {"gamma_free": 0.1, "gamma_bound": 0.1} if method == "tng" else {"miner": "builtin"}
    corpus, shares = planted(method, 200, seed=0)
    model = make_model(method, n_topics=N_TOPICS, alpha_sum=4, learn_alpha=True, **own).fit(corpus)
    return model, linear_sum_assignment(shares.T @ model.transform(corpus), maximize=True)[1]


@pytest.mark.parametrize("method", METHODS)
def test_the_planted_phrases_and_prior_are_recovered(method):
    model, numbers = fitted(method)
    assert model.converged_
    top = model.topics(5).groupby("number")["term"].agg(set)
    assert top[numbers].tolist() == list(map(set, PHRASES))
    np.testing.assert_allclose(model.alpha_[numbers], ALPHA, rtol=0.4)


@pytest.mark.parametrize("method", METHODS)
def test_new_documents_get_their_planted_shares_and_sentences_their_topics(method):
    (model, numbers), (corpus, shares) = fitted(method), planted(method, 40, seed=1)
    assert np.abs(model.transform(corpus)[:, numbers] - shares).mean() < 0.05
    sentences = [", ".join(phrases) for phrases in PHRASES]
    assert model.annotate(corpus_of([sentences]))["topic_number"].tolist() == numbers.tolist()


@pytest.mark.parametrize("method", METHODS)
def test_a_document_on_one_topic_scores_higher_than_a_jumble(method):
    model = fitted(method)[0]
    by_topic, jumbled = (corpus_of(map(", ".join, rows)) for rows in (PHRASES, zip(*PHRASES, strict=True)))
    assert model.score(by_topic) > model.score(jumbled) + 0.3
    with pytest.raises(InputError, match="nothing to score"):
        model.score(["Quokka."])


@pytest.mark.parametrize("method", METHODS)
def test_its_own_samples_give_the_same_topics_again(method):
    model = fitted(method)[0]
    again = make_model(method, **model.get_params()).fit(model.sample(400))
    assert set(again.topics(5).groupby("number")["term"].agg(frozenset)) == set(map(frozenset, PHRASES))


def test_minkas_steps_climb_to_the_planted_prior():
    rng = np.random.default_rng(0)
    counts = DocumentCounts(rng.multinomial(40, rng.dirichlet(ALPHA, 3000)).astype(np.float32))
    path = [np.ones(N_TOPICS)]
    for _ in range(3):
        path.append(counts.improve(path[-1]))
    assert (np.diff([counts.log_probability(alpha) for alpha in path]) > 0).all()
    np.testing.assert_allclose(path[-1], ALPHA, rtol=0.1)


def test_a_file_with_bigrams_out_of_range_is_refused(tmp_path):
    fitted("tng")[0].save(tmp_path / "model")
    model = load_model(tmp_path / "model")
    model.bigrams_[0, 2] = N_TOPICS
    with pytest.raises(TopicweftError, match=r"would not load again.*out of range"):
        model.save(tmp_path / "model")
    header, arrays = read_archive(tmp_path / "model")  # the good file is still there
    write_archive(tmp_path / "model", header, arrays | {"bigrams_": model.bigrams_})
    with pytest.raises(ModelFileError, match="out of range"):
        load_model(tmp_path / "model")
