"""The planted text is what its tables say, and the summary says what the verdicts do."""

import numpy as np
import pandas as pd
import pytest

from topicweft.reproduce.claims.verdicts import FAILS, HOLDS, INCONCLUSIVE
from topicweft.reproduce.planted.phrases import plant_documents, plant_language
from topicweft.reproduce.planted.structure import plant_parts, planted_chain
from topicweft.reproduce.planted.verdicts import sum_up
from topicweft.reproduce.strtm.corpus import label_names, sentence_documents, true_labels
from topicweft.reproduce.strtm.measures import count_transitions
from topicweft.reproduce.tables import read_paper
from topicweft.runtime.sources import project_root

ADS = read_paper(project_root() / "config/papers/strtm.yaml")["table1"]["Ads"]


def words_of(corpus):
    return np.array([word for document in corpus for word in document.text.split()])


def test_parts_have_the_shape_of_table_1_and_follow_the_chain():
    corpus = plant_parts(ADS, 0, 0.25)
    labels = true_labels(corpus, label_names(corpus))
    assert (len(corpus), len(label_names(corpus))) == (2008, 11)
    assert (len(labels) / len(corpus), len(words_of(corpus)) / len(labels)) == pytest.approx((8, 14.1), rel=0.02)
    counts = count_transitions(labels, sentence_documents(corpus), 11)
    start, transitions = planted_chain(11)
    np.testing.assert_allclose(counts / counts.sum(axis=1, keepdims=True), np.vstack([transitions, start]), atol=0.06)


def test_a_subject_replaces_its_share_of_the_words_and_nothing_else():
    plain, moved = (plant_parts(ADS, share, 0.05) for share in (0, 0.4))
    assert [one.sentence_labels for one in plain] == [one.sentence_labels for one in moved]
    assert (words_of(plain) != words_of(moved)).mean() == pytest.approx(0.4, abs=0.02)


def test_phrases_have_their_rate_and_their_words():
    rng = np.random.default_rng(0)
    data = plant_documents(plant_language(20, 4000, 400, 1, rng), 2000, 72.3, 2.7, rng)
    assert (len(data.words) / 2000, len(data.phrases) / 2000) == pytest.approx((72.3, 2.7), rel=0.04)
    spelled = [" ".join(data.vocabulary[word] for word in data.words[first:end]) for first, end in data.spans]
    assert spelled == [data.phrase_list[phrase] for phrase in data.phrases]
    assert data.joined[data.spans[:, 1] - 1].all() and not data.joined[data.word_starts[:-1]].any()


def test_with_weaker_links_a_phrases_words_say_less_of_its_topic():
    def agreement(links):
        words, phrases, pairs = plant_language(20, 4000, 400, links, np.random.default_rng(0))
        return (words.argmax(axis=0)[pairs] == phrases.argmax(axis=0)[:, None]).mean()

    assert agreement(1) > 0.5 > agreement(0.5) > 0.2 > agreement(0)


def test_the_summary_names_the_step_at_which_each_claim_is_lost():
    rows = {
        "A": [HOLDS, HOLDS, HOLDS],
        "B": [HOLDS, INCONCLUSIVE, FAILS],
        "C": [HOLDS, FAILS, FAILS],
        "D": [FAILS, FAILS, INCONCLUSIVE],
        "E": [FAILS, HOLDS, HOLDS],
    }
    first, *others = sum_up(pd.DataFrame.from_dict(rows, orient="index", columns=["x", "y", "z"]))
    assert first == "The first step bears out 3 of these 5 claims."
    assert [sentence.split(",")[0] for sentence in others] == [
        '"A" holds at every step',
        '"E" holds only at (y) and (z).',
        '"B" and "C" stop holding at (y)',
        '"D" holds at no step',
    ]
