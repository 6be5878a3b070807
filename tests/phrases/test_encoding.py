from dataclasses import fields
from itertools import pairwise
from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.phrases.texts import SEEDED, WORDS, documents, phrase_lists, tokens_of
from topicweft.phrases.encoded import PhraseCorpus, encode, words_of
from topicweft.phrases.preparing import link_scores


def encoded(documents, phrase_list):
    return encode(tokens_of(documents), WORDS, phrase_list, ["of"], np.zeros(len(phrase_list)))


def assert_same(one, other):
    for field in fields(PhraseCorpus):
        np.testing.assert_equal(getattr(one, field.name), getattr(other, field.name), err_msg=field.name)


def test_a_phrase_counts_as_itself_and_as_its_content_words():
    data = encoded([["A glass of wine", "Red wine, red unknown glass"], [], "of"], ["glass of wine", "red wine"])
    assert [WORDS[word] for word in data.words] == ["glass", "wine", "red", "wine", "red", "glass"]
    assert data.joined.tolist() == [False, False, False, True, False, False]
    assert data.phrases.tolist() == [0, 1]
    assert data.spans.tolist() == [[0, 2], [2, 4]]
    assert data.unit_starts().tolist() == [0, 2, 4, 5, 6]
    assert data.word_counts().toarray().tolist() == [[2, 2, 2, 0], [0] * 4, [0] * 4]
    assert data.phrase_counts().toarray().tolist() == [[1, 1], [0, 0], [0, 0]]


@SEEDED
@given(documents, phrase_lists)
def test_every_span_holds_its_phrases_words_within_one_sentence(documents, phrase_list):
    data = encoded(documents, phrase_list)
    for phrase, (first, end) in zip(data.phrases, data.spans, strict=True):
        assert [WORDS[word] for word in data.words[first:end]] == words_of(phrase_list[phrase], ["of"])
        assert any(start <= first < end <= stop for start, stop in pairwise(data.sentence_starts))


@SEEDED
@given(documents, phrase_lists, st.lists(st.integers(0, 3), max_size=5))
def test_taking_documents_is_the_same_as_encoding_them(documents, phrase_list, picks):
    picks = [pick % len(documents) for pick in picks] or [0]
    assert_same(encoded(documents, phrase_list).take(picks), encoded([documents[i] for i in picks], phrase_list))


def test_dropping_a_word_drops_its_phrase_and_parts_its_neighbours():
    data = encoded(["red wine glass", "red wine"], ["red wine"]).keep_words(np.array([1, 0, 1, 1, 1], dtype=bool))
    assert data.joined.tolist() == [False, False, False, True]
    assert data.spans.tolist() == [[2, 4]]
    assert data.phrase_starts.tolist() == [0, 0, 1]


def test_it_loads_as_it_was_saved(tmp_path):
    data = encoded(["red wine glass", [], "red wine"], ["red wine"])
    data.save(tmp_path / "corpus.npz")
    assert_same(PhraseCorpus.load(tmp_path / "corpus.npz"), data)


def test_a_link_score_is_the_least_npmi_of_the_words_by_document():
    counts = encoded(["red wine wine", "red wine glass", "red glass", "glass", []], []).word_counts()
    red_wine, wine_glass = log(0.4 / (0.6 * 0.4)) / -log(0.4), log(0.2 / (0.4 * 0.6)) / -log(0.2)
    assert link_scores(counts, [[0, 1], [0, 1, 2], [0], [0, 3]]) == pytest.approx([red_wine, wine_glass, -1, -1])
    assert link_scores(encoded(["red wine"] * 2, []).word_counts(), [[0, 1]]).tolist() == [1]
