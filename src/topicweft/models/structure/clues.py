"""Clues to a sentence's role beyond its words: word pairs, its first word, numbers, punctuation and length.

Each clue is an int64 code, so that finding and looking them up needs no loop over tokens.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import regex

from topicweft.arrays.ragged import offsets, owners
from topicweft.corpus import Corpus
from topicweft.models.structure.encoding import Encoded
from topicweft.runtime.processes import allowed_cores
from topicweft.runtime.threads import map_runs, map_together
from topicweft.text.tokens import Tokens
from topicweft.text.words import is_plain_word

# A token's symbol is one of these, or its place in the vocabulary plus _FIRST_WORD.
_EDGE, _RARE_WORD, _ADDRESS, _INTEGER, _DECIMAL, _FIRST_WORD = range(6)
_SHAPE, _MARK, _LAST_MARK, _LENGTH, _PAIR = range(5)
_KIND_SHIFT, _SYMBOL_SHIFT = 56, 28
_MARKS = regex.compile(r"[\p{P}\p{S}]")
_MAY_BE_MARK = np.array([*(bool(_MARKS.match(chr(point))) for point in range(128)), True])  # the last is for the rest


class Clues(NamedTuple):
    """Those of a run of documents. Work by runs keeps the temporary arrays small."""

    documents: tuple[int, int]  # the first, and the one after the last
    distinct: np.ndarray  # int64 codes
    numbers: np.ndarray  # (M,) int32 into `distinct`
    sentences: np.ndarray  # (M,) int32: where each is, counting from the run's first sentence


def find_clues(corpus: Corpus, tokens: Tokens, vocabulary: list[str]) -> list[Clues]:
    places = {word: place for place, word in enumerate(vocabulary, _FIRST_WORD)}
    symbol_of = np.array([places.get(token) or _shape(token) for token in tokens.types], dtype=np.int64)
    texts = [text for document in corpus for text in document.sentences]

    def find(first: int, end: int) -> Clues:
        low, high = tokens.document_starts[[first, end]]
        starts = tokens.sentence_starts[low : high + 1]
        codes, sentences = _find(texts[low:high], symbol_of[tokens.ids[starts[0] : starts[-1]]], starts - starts[0])
        numbers, distinct = pd.factorize(codes)
        return Clues((first, end), distinct, numbers.astype(np.int32), sentences.astype(np.int32))

    return map_runs(find, tokens.document_token_starts)


def choose_clues(runs: list[Clues], data: Encoded, min_documents: int) -> np.ndarray:
    """The sorted codes that are in enough documents."""
    if not runs:
        return np.zeros(0, dtype=np.int64)

    def count_documents(run: Clues) -> np.ndarray:
        documents = data.sentence_documents[data.document_starts[run.documents[0]] + run.sentences]
        return np.bincount(_distinct(run.numbers.astype(np.int64) << 32 | documents) >> 32)

    numbers, distinct = pd.factorize(np.concatenate([run.distinct for run in runs]))
    spread = np.bincount(numbers, np.concatenate(map_together(count_documents, runs, allowed_cores())))
    return np.sort(distinct[spread >= min_documents])


def with_clues(data: Encoded, runs: list[Clues], known: np.ndarray) -> Encoded:
    """Number the `known` clues after the words. Each term then counts once in a sentence, however often it is there."""

    def merge(run: Clues) -> tuple[np.ndarray, np.ndarray]:
        part, numbers = data.documents(*run.documents), pd.Index(known).get_indexer(run.distinct)[run.numbers]
        terms = np.concatenate([part.words, numbers[numbers >= 0] + data.n_words])
        keys = _distinct(np.concatenate([owners(part.sentence_starts), run.sentences[numbers >= 0]]) << 32 | terms)
        return keys.astype(np.int32), np.bincount(keys >> 32, minlength=part.n_sentences)

    nothing = np.zeros(0, dtype=np.int32)
    runs = runs or [Clues((0, data.n_documents), nothing, nothing, nothing)]
    terms, lengths = map(np.concatenate, zip(*map_together(merge, runs, allowed_cores()), strict=True))
    return replace(data, words=terms, sentence_starts=offsets(lengths), n_words=data.n_words + len(known))


def _find(texts: list[str], symbols: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The code of every clue in these sentences, and the sentence that it is in."""
    lengths, sentences = np.diff(starts), owners(starts)
    filled = np.flatnonzero(lengths)
    before = np.roll(symbols, 1)
    before[starts[filled]] = _EDGE
    has_shape = (symbols > _RARE_WORD) & (symbols < _FIRST_WORD)
    marks = _marks(texts)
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


def _marks(texts: list[str]) -> np.ndarray:
    """The distinct punctuation marks and symbols of these texts: the text's number in the high bits, the mark's low."""
    characters = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), dtype=np.int32)
    places = np.flatnonzero(_MAY_BE_MARK.take(characters, mode="clip"))
    is_mark = np.bincount(characters[places], minlength=1) > 0
    is_mark[is_mark] = [bool(_MARKS.match(chr(point))) for point in np.flatnonzero(is_mark)]
    places = places[is_mark[characters[places]]]
    holders = np.searchsorted(offsets(list(map(len, texts))), places, side="right") - 1
    return _distinct(holders << 32 | characters[places])


def _distinct(keys: np.ndarray) -> np.ndarray:
    keys = np.sort(keys)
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
