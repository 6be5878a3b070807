"""A small version of the workflow's table of false findings."""

import numpy as np
import pytest

from tests.invented import small_model
from topicweft.reproduce.effects_chance import BY_CHANCE, REAL, coverage_of_correlations, observe, rate_of_findings
from topicweft.reproduce.phrasectm.planted_text import plant_text


@pytest.fixture(scope="module")
def seen():
    """Short documents that are mostly about one subject each, so that shares are skewed."""
    corpus = plant_text(10, correlation=0, variance=25, n_documents=800, words_per_document=16).corpus
    return observe(small_model("phrasectm-plus", 10, stage_two="none").fit(corpus), corpus)


@pytest.mark.parametrize("design", BY_CHANCE)
def test_a_column_that_means_nothing_seldom_gives_a_finding(seen, design):
    # At a true rate of 5%, more than 3 findings in 20 trials come 2% of the time.
    assert rate_of_findings(seen, BY_CHANCE[design], trials=20) <= 3 / 20


@pytest.mark.parametrize("design", REAL)
def test_a_real_difference_is_found(seen, design):
    assert rate_of_findings(seen, REAL[design], trials=20) >= 0.85


def test_length_alone_is_no_finding_for_a_model_that_shrinks_short_documents():
    planted = plant_text(5, correlation=0, variance=2, n_documents=1500, words_per_document=16, phrases_per_document=0)
    leaning = small_model("word-ctm", 5).fit(planted.corpus)
    shares = leaning.transform(planted.corpus)
    corpus = planted.corpus.take(np.argsort(-shares[:, 0])[:700])  # far from the prior, toward which shares shrink
    draw = BY_CHANCE["a half that keeps a random quarter of its words"]
    assert rate_of_findings(observe(leaning, corpus), draw, trials=10) <= 0.1


def test_what_is_printed_of_a_correlation_holds_the_truth():
    covered, edges = coverage_of_correlations(10, seed=2, n_documents=1500, words_per_document=30)
    assert edges >= 10 and covered >= 0.9 * edges
