import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax

from tests.invented import SUBJECTS, reviews, small_model
from tests.models.phrase.test_correlated import K, assert_recovers, planted
from topicweft import PhraseCTMPlus, TopicweftError, load_model
from topicweft.models.phrase.edges import sweep
from topicweft.models.phrase.evidence import Reading, inverse_frequencies, tf_idf
from topicweft.models.phrase.monte_carlo import Chunk
from topicweft.models.phrase.plus import likeliest_smoothing
from topicweft.models.phrase.subjects import find_subjects
from topicweft.models.phrase.variational import as_term_rows
from topicweft.phrases.passages import repeated_words
from topicweft.reproduce.phrasectm.planted_text import match_topics, plant_text

REVIEWS = reviews(200)


def agreement(model, corpus):
    """The share of documents whose largest topic is the usual one of their subject, if each subject has its own."""
    chosen = model.transform(corpus).argmax(axis=1)
    usual = np.array([np.bincount(chosen[subject::3]).argmax() for subject in range(3)])
    return np.mean(chosen == np.resize(usual, len(chosen))) * (len(set(usual)) == 3)


def test_it_recovers_planted_topics_and_correlations():
    data, _, phrase_topics = planted(2500, 40, 3)
    model = PhraseCTMPlus(K, n_threads=1, passage_words=None).fit(data)
    assert_recovers(model, model.phrase_topics_, phrase_topics)


def test_two_hundred_documents_are_enough():
    assert agreement(small_model("phrasectm-plus").fit(REVIEWS), REVIEWS) > 0.97


def test_answers_of_a_few_words_are_enough():
    rng = np.random.default_rng(0)
    answers = [" and ".join(rng.choice(SUBJECTS[number % 3], 2, replace=False)) for number in range(150)]
    model = small_model("phrasectm-plus").fit([*answers, "", "no", "n/a"])
    assert agreement(model, answers) > 0.9


def test_more_topics_than_distinct_documents_still_give_a_model():
    model = small_model("phrasectm-plus", 8).fit(["coffee grinder and beans", "mountain bike trail"] * 3)
    assert np.isfinite(model.transform(["coffee grinder"])).all()
    assert len(set(model.topic_names_)) == 8


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1)])
def test_seeded_topics_come_first_under_their_names(order, tmp_path):
    seeds = {f"subject {k}": [SUBJECTS[k][0].upper() if k else "beans"] for k in order[:2]}
    small_model("phrasectm-plus", seed_words=seeds).fit(REVIEWS).save(tmp_path / "model")
    model = load_model(tmp_path / "model")
    assert model.topic_names_[:2] == list(seeds)
    assert np.mean(model.transform(REVIEWS).argmax(axis=1) == np.resize(np.argsort(order), 200)) > 0.97


def test_a_seed_phrase_is_known_even_if_no_miner_would_find_it():
    texts = [*(document.text for document in REVIEWS), "The state of the art in espresso machine beans."]
    model = small_model("phrasectm-plus", seed_words={"coffee": ["state of the art", "beans"]}).fit(texts)
    assert model.phrase_topics_[:, model.phrase_list_.index("state of the art")].argmax() == 0


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"seed_words": {"a": ["zebra"]}}, "none of the seed words of 'a'"),
        ({"seed_words": {"a": ["the"]}}, "stop words"),
        ({"seed_words": {name: ["beans"] for name in "abcd"}}, "name 4 topics"),
        ({"seed_words": {"a": ["beans"]}, "start": "sampler"}, "start='neighbours'"),
    ],
)
def test_seeds_that_cannot_work_are_refused(settings, message):
    with pytest.raises(TopicweftError, match=message):
        small_model("phrasectm-plus", **settings).fit(REVIEWS[:30])


def test_a_passage_stays_in_its_first_document_only():
    documents = [[1, 2, 3, 4, 1, 2, 3], [9, 2, 3, 4, 9, 1, 2], [3, 8, 8]]
    repeated = repeated_words(np.concatenate(documents), np.array([0, 7, 14, 17]), 3)
    assert np.flatnonzero(repeated).tolist() == [8, 9, 10]


def test_one_long_document_gets_no_topic_of_its_own():
    rng = np.random.default_rng(0)
    subjects = np.kron(np.eye(3), np.ones(20))
    counts = rng.poisson(np.hstack([subjects[np.arange(90) % 3] * 0.5, np.zeros((90, 40))]))
    counts[0, 60:] = 500
    counts[1, 60:] = 1
    table = sparse.csr_array(counts.astype(np.float32))
    reading = Reading(tf_idf(table, inverse_frequencies(table)), counts.sum(axis=1), np.zeros(90), None)
    topics = find_subjects(reading, [3], None, 0, 1).clusters
    assert sorted(set(topics[2:][subject::3]).pop() for subject in range(3)) == [0, 1, 2]
    assert all(len(set(topics[2:][subject::3])) == 1 for subject in range(3))


@pytest.mark.parametrize("prior", [0.02, 0.5])
def test_the_smoothing_of_planted_counts_is_found(prior):
    rng = np.random.default_rng(0)
    counts = np.array([rng.multinomial(3000, topic) for topic in rng.dirichlet(np.full(1000, prior), 20)])
    assert likeliest_smoothing(counts.T) == pytest.approx(prior, rel=0.15)


def test_subjects_that_always_come_mixed_and_their_edges_are_found(tmp_path):
    text = plant_text(15, n_documents=1000, seed=3)
    PhraseCTMPlus(15, n_threads=1).fit(text.corpus).save(tmp_path / "model")
    model = load_model(tmp_path / "model")
    matched, cosines = match_topics(text, model.vocabulary_, model.word_topics_)
    assert cosines.min() > 0.85
    blocks = np.argsort(matched) // 5
    edges = model.edges_
    assert len(edges) >= 28  # of 30
    assert (blocks[edges["source"]] == blocks[edges["target"]]).all()
    assert (edges["low"] < edges["correlation"]).all() and (edges["correlation"] < edges["high"]).all()


def test_uncorrelated_topics_get_no_edge():
    assert PhraseCTMPlus(8, n_threads=1).fit(plant_text(8, correlation=0, n_documents=400).corpus).edges_.empty


def test_the_sampler_of_logits_has_the_posterior_that_weighting_prior_draws_gives():
    rng, n_chains = np.random.default_rng(0), 4000
    mean, covariance = np.array([0.5, 0, -0.5]), np.array([[2, 1, 0], [1, 2, -0.5], [0, -0.5, 1]])
    topics, words = rng.dirichlet(np.ones(4), 3), np.array([0, 0, 1, 3, 0], dtype=np.int32)
    draws = rng.multivariate_normal(np.zeros(3), covariance, 200_000)
    weights = (softmax(draws + mean, axis=1) @ topics)[:, words].prod(axis=1)
    offsets, chunk = np.zeros((3, n_chains), "f4"), Chunk(np.arange(n_chains + 1) * 5, np.tile(words, n_chains))
    for _ in range(40):
        sweep(offsets, chunk, as_term_rows(topics), mean.astype("f4"), np.linalg.inv(covariance).astype("f4"), rng)
    np.testing.assert_allclose(offsets.mean(axis=1), np.average(draws, axis=0, weights=weights), atol=0.08)
    np.testing.assert_allclose(np.cov(offsets), np.cov(draws.T, aweights=weights), atol=0.15)


def test_phraselda_can_take_the_same_start():
    assert agreement(small_model("phraselda", start="neighbours", ranking="documents").fit(REVIEWS), REVIEWS) > 0.97
