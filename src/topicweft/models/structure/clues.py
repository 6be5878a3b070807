"""Clues to a sentence's role beyond its words: word pairs, its first word, numbers, punctuation and length.

Each clue is an int64 code, so that finding and looking them up needs no loop over tokens.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import regex

from topicweft.arrays.ragged import offsets, owners
from topicweft.corpus import Corpus
from topicweft.models.structure.encoding import Encoded
from topicweft.runtime.threads import map_runs
from topicweft.text.tokens import Tokens
from topicweft.text.words import is_plain_word

# A token's symbol is one of these, or its place in the vocabulary plus _FIRST_WORD.
_EDGE, _RARE_WORD, _ADDRESS, _INTEGER, _DECIMAL, _FIRST_WORD = range(6)
_SHAPE, _MARK, _LAST_MARK, _LENGTH, _PAIR = range(5)
_KIND_SHIFT, _SYMBOL_SHIFT = 56, 28
_MARKS = regex.compile(r"[\p{P}\p{S}]")
_MAY_BE_MARK = np.array([*(bool(_MARKS.match(chr(point))) for point in range(128)), True])  # the last is for the rest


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
    marks = np.concatenate(map_runs(partial(_marks, texts), offsets(list(map(len, texts)))))
    last_marks = [_last_mark(texts[sentence]) for sentence in filled.tolist()]
    clues = [
        (_PAIR, before << _SYMBOL_SHIFT | symbols, sentences),
        (_SHAPE, symbols[has_shape], sentences[has_shape]),
        (_MARK, marks & 0xFFFFFFFF, marks >> 32),
        (_LAST_MARK, last_marks, filled),
        (_LENGTH, 2 * np.log2(lengths[filled]), filled),
    ]
    codes = [kind << _KIND_SHIFT | np.asarray(values).astype(np.int64, copy=False) for kind, values, _ in clues]
    return np.concatenate(codes), np.concatenate([where for _, _, where in clues])


def choose_clues(codes: np.ndarray, documents: np.ndarray, min_documents: int) -> np.ndarray:
    """The sorted codes that are in enough documents."""
    numbers, distinct = pd.factorize(codes)
    keys = np.sort(numbers << 32 | documents)
    spread = np.bincount(keys[np.diff(keys, prepend=-1) != 0] >> 32)
    return np.sort(distinct[spread >= min_documents])


def with_clues(data: Encoded, codes: np.ndarray, sentences: np.ndarray, known: np.ndarray) -> Encoded:
    """Number the `known` clues after the words. Each term then counts once in a sentence, however often it is there."""
    numbers = pd.Index(known).get_indexer(codes)
    terms = np.concatenate([data.words, numbers[numbers >= 0] + data.n_words])
    word_sentences = owners(data.sentence_starts)
    n_terms = data.n_words + len(known)
    keys = np.sort(np.concatenate([word_sentences, sentences[numbers >= 0]]) << 32 | terms)
    keys = keys[np.diff(keys, prepend=-1) != 0]
    starts = np.searchsorted(keys, np.arange(data.n_sentences + 1) << 32)
    return replace(data, words=keys.astype(np.int32), sentence_starts=starts, n_words=n_terms)


def _marks(texts: list[str], first: int, end: int) -> np.ndarray:
    """The distinct punctuation marks and symbols of these texts: the text's number in the high bits, the mark's low."""
    texts = texts[first:end]
    characters = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), dtype=np.int32)
    places = np.flatnonzero(_MAY_BE_MARK.take(characters, mode="clip"))
    is_mark = np.bincount(characters[places], minlength=1) > 0
    is_mark[is_mark] = [bool(_MARKS.match(chr(point))) for point in np.flatnonzero(is_mark)]
    places = places[is_mark[characters[places]]]
    holders = np.searchsorted(offsets(list(map(len, texts))), places, side="right") - 1 + first
    keys = np.sort(holders << 32 | characters[places])
    return keys[np.diff(keys, prepend=-1) != 0]


def _shape(token: str) -> int:
    if is_plain_word(token):
        return _RARE_WORD
    if any(map(str.isalpha, token)):
        return _ADDRESS
    return _INTEGER if token.isdigit() else _DECIMAL


def _last_mark(text: str) -> int:
    last = text.rstrip()[-1]
    return ord(last) if last == "." or _MARKS.match(last) else 0
