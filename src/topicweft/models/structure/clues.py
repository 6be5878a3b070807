"""Clues to a sentence's role beyond its words: word pairs, its first word, numbers, punctuation and length.

Each clue is an int64 code, so that finding and looking them up needs no loop over tokens.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
import regex

from topicweft.corpus import Corpus
from topicweft.models.structure.encoding import Encoded
from topicweft.ragged import offsets, owners
from topicweft.text.tokens import Tokens
from topicweft.text.words import is_plain_word

# A token's symbol is one of these, or its place in the vocabulary plus _FIRST_WORD.
_EDGE, _RARE_WORD, _ADDRESS, _INTEGER, _DECIMAL, _FIRST_WORD = range(6)
_SHAPE, _MARK, _LAST_MARK, _LENGTH, _PAIR = range(5)
_KIND_SHIFT, _SYMBOL_SHIFT = 56, 28
_MARKS = regex.compile(r"[\p{P}\p{S}]")


def find_clues(corpus: Corpus, tokens: Tokens, vocabulary: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The code of every clue in the corpus, and the sentence that it is in."""
    places = {word: place for place, word in enumerate(vocabulary, _FIRST_WORD)}
    symbols = np.array([places.get(token) or _shape(token) for token in tokens.types], dtype=np.int64)[tokens.ids]
    lengths = np.diff(tokens.sentence_starts)
    sentences = np.repeat(np.arange(len(lengths)), lengths)
    filled = np.flatnonzero(lengths)

    before = np.roll(symbols, 1)
    before[tokens.sentence_starts[filled]] = _EDGE
    has_shape = (symbols > _RARE_WORD) & (symbols < _FIRST_WORD)
    texts = [text for document in corpus for text in document.sentences]
    marks = ["".join(sorted(set(_MARKS.findall(text)))) for text in texts]
    last_marks = [_last_mark(texts[sentence]) for sentence in filled]
    clues = [
        (_PAIR, before << _SYMBOL_SHIFT | symbols, sentences),
        (_SHAPE, symbols[has_shape], sentences[has_shape]),
        (_MARK, list(map(ord, "".join(marks))), np.repeat(np.arange(len(texts)), list(map(len, marks)))),
        (_LAST_MARK, last_marks, filled),
        (_LENGTH, 2 * np.log2(lengths[filled]), filled),
    ]
    codes = [kind << _KIND_SHIFT | np.asarray(values).astype(np.int64) for kind, values, _ in clues]
    return np.concatenate(codes), np.concatenate([where for _, _, where in clues])


def choose_clues(codes: np.ndarray, documents: np.ndarray, min_documents: int) -> np.ndarray:
    """The sorted codes that are in enough documents. Codes of one kind come in the order of their documents."""
    order = np.argsort(codes, kind="stable")
    codes, documents = codes[order], documents[order]
    is_new = (np.diff(codes, prepend=-1) != 0) | (np.diff(documents, prepend=-1) != 0)
    distinct, spread = np.unique(codes[is_new], return_counts=True)
    return distinct[spread >= min_documents]


def with_clues(data: Encoded, codes: np.ndarray, sentences: np.ndarray, known: np.ndarray) -> Encoded:
    """Number the `known` clues after the words. Each term then counts once in a sentence, however often it is there."""
    numbers = pd.Index(known).get_indexer(codes)
    terms = np.concatenate([data.words, numbers[numbers >= 0] + data.n_words])
    word_sentences = owners(data.sentence_starts)
    n_terms = data.n_words + len(known)
    keys = np.sort(np.concatenate([word_sentences, sentences[numbers >= 0]]) * n_terms + terms)
    sentences, terms = np.divmod(keys[np.diff(keys, prepend=-1) != 0], n_terms)
    starts = offsets(np.bincount(sentences, minlength=data.n_sentences))
    return replace(data, words=terms.astype(np.int32), sentence_starts=starts, n_words=n_terms)


def _shape(token: str) -> int:
    if is_plain_word(token):
        return _RARE_WORD
    if any(map(str.isalpha, token)):
        return _ADDRESS
    return _INTEGER if token.isdigit() else _DECIMAL


def _last_mark(text: str) -> int:
    last = text.rstrip()[-1]
    return ord(last) if _MARKS.match(last) else 0
