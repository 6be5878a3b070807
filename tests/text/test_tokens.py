from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.phrases.texts import tokens_of
from topicweft.corpus import Corpus, Document
from topicweft.text.terms import find_phrases, without_stop_phrases
from topicweft.text.tokens import ALL_CAPITALS, INITIAL_CAPITAL, NUMBER, remembering_tokens, tokenize
from topicweft.text.words import Tokenizer, is_segmented


def words_of(tokens):
    return [tokens.types[number] for number in tokens.ids]


def test_only_segmented_documents_keep_their_own_words():
    tokens = tokens_of(["人工智能 需要 数据", "人工智能"])
    assert words_of(tokens) == ["人工智能", "需要", "数据", "人工", "智能"]


def test_a_phrase_is_found_within_a_sentence_and_a_clause():
    tokens = tokens_of([["Red wine, red, wine red", "wine at St. Louis red"]])
    found = find_phrases(tokens, ["red wine", "st louis", "red", "red herring", "white wine"])
    assert {phrase: starts.tolist() for phrase, starts in found.items()} == {"red wine": [0], "st louis": [7]}


def test_a_stop_phrase_leaves_a_gap_and_spares_its_words_elsewhere():
    tokens = without_stop_phrases(tokens_of([["High blood pressure hurts", "blood"]]), {"blood pressure", "high"})
    assert words_of(tokens) == ["high", "hurts", "blood"]
    assert not tokens.joined.any()
    assert tokens.sentence_starts.tolist() == [0, 2, 3]


def test_punctuation_and_sentence_ends_part_tokens():
    tokens = tokenize(Corpus([Document("a", ("Reset DSL modem", "router, 5 lights"))]))
    assert tokens.joined.tolist() == [False, True, True, False, False, True]
    assert tokens.case.tolist() == [INITIAL_CAPITAL, INITIAL_CAPITAL + ALL_CAPITALS, 0, 0, NUMBER, 0]


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.lists(st.text(st.sampled_from(list("aB1 .'-\né世")) | st.characters()), max_size=4), max_size=4))
def test_flat_arrays_agree_with_splitting_each_sentence(documents):
    tokens = tokenize(Corpus(Document("", tuple(sentences)) for sentences in documents))
    words = words_of(tokens)
    sentences = [words[start:end] for start, end in pairwise(tokens.sentence_starts)]
    found = [sentences[start:end] for start, end in pairwise(tokens.document_starts)]
    assert found == [
        [Tokenizer().words(text, segmented=is_segmented(document)) for text in document] for document in documents
    ]
    assert not any(tokens.joined[start] for start in tokens.sentence_starts if start < len(words))


def test_tokens_are_remembered_only_for_the_same_text_and_rules():
    corpus, other = (Corpus([Document("a", sentences)]) for sentences in (("One two.", "Three."), ("One two. Three.",)))
    with remembering_tokens():
        first = tokenize(corpus)
        assert tokenize(corpus.without_labels()) is first
        assert tokenize(other).sentence_starts.tolist() == [0, 3]
        assert tokenize(corpus, Tokenizer("de")).tokenizer.language == "de"
    assert tokenize(corpus) is not first
