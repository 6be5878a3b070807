from itertools import combinations
from math import log

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicweft.analysis.coherence import coherence_of_each, top_terms
from topicweft.errors import InputError, SettingsError

WORDS = ["a", "ab", "B", "ba", "é", "Été", "7"]
texts = st.lists(st.sampled_from([*WORDS, " ", " ", "-", ". ", "\n", "_", "\u2014"]), max_size=20).map("".join)
phrases = st.lists(st.sampled_from(WORDS), min_size=1, max_size=2).map(" ".join)


def coherence(topics, reference, **options):
    return coherence_of_each([topics], reference, **options)[0]


def words(text):
    return "".join(character if character.isalnum() else " " for character in text.lower()).split()


def holds(text, phrase):
    text, phrase = words(text), words(phrase)
    return any(text[start : start + len(phrase)] == phrase for start in range(len(text)))


def brute_force(topics, reference):
    """Each pair's NPMI, or None if it never co-occurs."""
    scores = []
    for topic in topics:
        for x, y in combinations(topic, 2):
            p_x, p_y, p_xy = (
                np.mean([all(holds(text, phrase) for phrase in wanted) for text in reference])
                for wanted in ([x], [y], [x, y])
            )
            scores.append(None if p_xy == 0 else 1 if p_xy == 1 else log(p_xy / (p_x * p_y)) / -log(p_xy))
    return scores


def assert_agrees(topics, reference):
    expected = brute_force(topics, reference)
    scores = coherence(topics, iter(reference))
    assert scores.pairs == len(expected)
    assert scores.npmi == pytest.approx(np.mean([score or 0 for score in expected]))
    assert scores.npmi_minus_one == pytest.approx(np.mean([-1 if score is None else score for score in expected]))
    assert scores.pairs_seen == pytest.approx(np.mean([score is not None for score in expected]))


@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(st.lists(st.lists(phrases, min_size=2, max_size=4), min_size=1, max_size=3), st.lists(texts, min_size=1))
def test_agrees_with_a_brute_force_count(topics, reference):
    assert_agrees(topics, reference)


def test_counts_add_up_over_batches():
    rng = np.random.default_rng(0)
    assert_agrees([["a b", "b", "a a", "ab ba"]], [" ".join(rng.choice(WORDS, 8)) for _ in range(1100)])


def test_a_phrase_that_the_reference_lacks_is_finite():
    scores = coherence([["red fox", "no such thing", "--"]], ["red fox", "", "grey wolf"])
    assert (scores.npmi, scores.npmi_minus_one, scores.pairs_seen) == (0, -1, 0)


def test_a_short_topic_is_counted_and_cannot_raise_the_padded_score():
    full, cut = coherence_of_each([[["a", "b", "c"]], [["a", "b"]]], ["a b", "c"], n_terms=3)
    assert cut.npmi > full.npmi == full.npmi_padded == pytest.approx(cut.npmi_padded)
    assert (full.short_topics, cut.short_topics) == (0, 1)
    assert cut.diversity < full.diversity == 1


def test_repeats_and_nested_phrases_show():
    scores = coherence([["hard drive", "hard drive bay", "unscored"], ["Hard-drive", "drives"]], ["x"], n_terms=2)
    assert (scores.diversity, scores.pairs_nested) == (0.75, 0.5)


def test_every_topic_has_a_row_even_without_terms():
    topics = top_terms(pd.DataFrame({"number": [1, 1], "term": ["a", "b"]}), 3)
    table = coherence(topics, ["a b", "c"]).by_topic
    assert table["terms"].tolist() == [0, 2, 0]
    assert table["npmi"].tolist() == pytest.approx([0, 1, 0])


def test_text_without_spaces_is_matched_by_character():
    assert coherence([["北京", "大 学"]], ["我在北京大学", "上海"]).npmi == pytest.approx(1)


def test_nothing_to_score_is_an_error():
    with pytest.raises(InputError, match="no documents"):
        coherence([["a", "b"]], [])
    with pytest.raises(InputError, match="no topics"):
        coherence([], ["a"])
    with pytest.raises(SettingsError, match="at least 2"):
        coherence([["a"]], ["a"], n_terms=1)
