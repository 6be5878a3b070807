import numpy as np
import pytest

from topicweft.reproduce.phrasectm.stage_two import plant_correlations, recovery


def test_topics_of_one_block_share_documents():
    planted = plant_correlations(10, n_documents=3000, phrases_per_document=20)
    assert planted.phrase_counts.sum(axis=1).mean() == pytest.approx(20, abs=0.3)
    topic_counts = planted.phrase_counts @ np.eye(10)[planted.phrase_topics.argmax(axis=0)]
    seen = np.corrcoef(np.log1p(topic_counts), rowvar=False)
    assert seen[:5, :5].min() > 0 > seen[:5, 5:].max()


def test_recovery_counts_found_and_false_edges():
    planted = plant_correlations(n_documents=1)
    fitted = planted.covariance / 4
    fitted[0, 1:5] = 0.25
    fitted[0, 29] = 0.4
    scores = recovery(planted, fitted)
    assert (scores.planted_pairs, scores.edges) == (60, 57)
    assert (scores.found, scores.false) == pytest.approx((56 / 60, 1 / 57))
    assert scores.mean_r == pytest.approx((56 * 0.7 + 4 * 0.25) / 60)
    shared = (1 + 4 * 0.7) / 30  # what centring takes from every entry
    assert scores.true_r == pytest.approx((0.7 - shared) / (1 - shared))


def test_uncorrelated_topics_plant_no_pair():
    scores = recovery(plant_correlations(correlation=0, n_documents=1), np.eye(30))
    assert (scores.planted_pairs, scores.edges) == (0, 0)
