"""A logistic regression that tells which of two sentences of a document comes first.

Its log odds have two parts. Each sentence has a lateness, from terms far rarer than a topic could use. And where the
two share an uncommon word, each mention has a lateness, from what surrounds it: "a model" comes before "the model".
A feature is an int64 code made from its words' checksums, so the regression needs no vocabulary.
"""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from operator import methodcaller
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from topicweft.arrays.matrices import descend
from topicweft.arrays.ragged import offsets, owners
from topicweft.runtime.threads import chunk_bounds, map_together, sum_in_order
from topicweft.text.tokens import NUMBER, Tokens

LONGEST_COMPARED = 1000  # sentences; the table of pairs grows with the square
_GROUP = 40  # sentences that a fit compares with each other
_STEM = 5  # letters
_OPENING = 3  # words
_EDGE, _MARK, _INTEGER, _OTHER_NUMBER = range(-4, 0)  # they stand where a word's checksum would
_TERM_KINDS = _STEMS, _WORDS, _PAIRS = 1, 2, 3
_MULTIPLIER = 0x5851F42D4C957F2D  # large and odd, so that products which wrap around seldom meet
_LEAST_RARITY = 4.0  # of a word whose mentions are compared: about one sentence in twenty has it
_MOST_MENTIONS = 8
_OUTLINE_VALUE, _MENTION_VALUE = 0.2, 0.3  # beside a sentence's terms, whose vector has length 1
_PENALTY = 1.0
_ITERATIONS = 12


class _Links(NamedTuple):
    """M mentions of words that several sentences share, and L links between two mentions of one word."""

    tokens: np.ndarray  # (M,)
    sentences: np.ndarray  # (M,)
    first: np.ndarray  # (L,) into the mentions
    second: np.ndarray  # (L,) the one that stands later in the input
    strengths: np.ndarray  # (L,)

    def within(self, first: int, end: int) -> tuple["_Links", np.ndarray]:
        """Those of some whole documents, by their range of sentences; and which mentions those are."""
        mentions = np.flatnonzero((self.sentences >= first) & (self.sentences < end))
        skipped = mentions[0] if len(mentions) else 0  # they lie together
        own = slice(*np.searchsorted(self.first, [skipped, skipped + len(mentions)]))
        ends = self.first[own] - skipped, self.second[own] - skipped
        return _Links(self.tokens[mentions], self.sentences[mentions] - first, *ends, self.strengths[own]), mentions


@dataclass(frozen=True)
class Precedence:
    codes: np.ndarray  # (R,) the features that at least two documents have
    rarity: np.ndarray  # (R,) a term's inverse frequency, and 0 for the other features
    weights: np.ndarray  # (R,)

    @classmethod
    def fit(cls, tokens: Tokens, n_threads: int | None = 1) -> Self:
        text = _Text(tokens)
        documents = owners(tokens.document_starts).astype(np.int32)
        groups, holders = _deal(tokens.document_starts), documents[text.sentences]
        term_codes, terms, counts = _choose_terms(text, holders, n_threads)
        outline_codes, outlines = _choose(*_distinct(text.outlines()), documents[:, None])
        rarity = np.log1p(len(documents) / counts) + 1
        links = text.links(_rarity_of(terms[:, 0], rarity), groups)
        mention_codes, mentions = _choose(*_distinct(text.surroundings(links.tokens)), holders[links.tokens, None])
        del text, holders  # the comparisons need the room

        def compare_within(bounds: tuple[int, int]) -> _Comparisons:
            first, end = tokens.document_starts[list(bounds)]
            starts, (own, mentioned) = tokens.sentence_starts[first : end + 1], links.within(first, end)
            features = (
                _unit_rows(terms[starts[0] : starts[-1]], starts - starts[0], rarity),
                _rows(outlines[first:end], len(outline_codes), _OUTLINE_VALUE),
                _rows(mentions[mentioned], len(mention_codes), _MENTION_VALUE),
            )
            return _Comparisons(features, own, groups[first:end] - groups[first:end].min(initial=len(groups)))

        weights = _regress(
            map_together(compare_within, chunk_bounds(tokens.document_token_starts), n_threads), n_threads
        )
        codes = np.concatenate([term_codes, outline_codes, mention_codes])
        return cls(codes, np.pad(rarity, (0, len(codes) - len(rarity))).astype(np.float32), weights.astype(np.float32))

    def compare(self, tokens: Tokens) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each document, its sentences' (n,) lateness, and the (n, n) log odds that a row comes before a column.

        The table is empty for a document that is too long.
        """
        text, known, n_codes = _Text(tokens), pd.Index(self.codes), len(self.codes)
        rarity, weights = self.rarity.astype(float), self.weights.astype(float)

        def columns(codes: np.ndarray) -> np.ndarray:
            return known.get_indexer(codes.ravel()).reshape(codes.shape)

        terms = np.column_stack([columns(codes)[numbers] for codes, numbers in map(text.terms, _TERM_KINDS)])
        documents = owners(tokens.document_starts)
        lateness = _unit_rows(terms, tokens.sentence_starts, rarity) @ weights
        lateness += _rows(columns(text.outlines()), n_codes, _OUTLINE_VALUE) @ weights
        links = text.links(_rarity_of(terms[:, 0], rarity), documents)
        mentions = _rows(columns(text.surroundings(links.tokens)), n_codes, _MENTION_VALUE) @ weights
        gaps = links.strengths * (mentions[links.second] - mentions[links.first])
        rows, others = links.sentences[links.first], links.sentences[links.second]
        link_starts = np.searchsorted(documents[rows], np.arange(len(tokens.document_starts)))
        for (first, stop), bounds in zip(pairwise(tokens.document_starts), pairwise(link_starts), strict=True):
            own, linked = lateness[first:stop], slice(*bounds)
            if len(own) > LONGEST_COMPARED:
                yield own, np.zeros((0, 0))
                continue
            shared = np.zeros((len(own), len(own)))
            np.add.at(shared, (rows[linked] - first, others[linked] - first), gaps[linked])
            yield own, own - own[:, None] + shared - shared.T


class _Text:
    """The codes of some tokens' features. Each kind of feature has its own first number in `_code`."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.sentences = owners(tokens.sentence_starts).astype(np.int32)
        self.lengths = np.diff(tokens.sentence_starts)
        self.places = (np.arange(len(tokens.ids)) - tokens.sentence_starts[self.sentences]).astype(np.int32)
        self._type_stems = _checksums(word[:_STEM] for word in tokens.types)
        # What a number is says more about a sentence's place than its value does.
        self._type_words, numbers = _checksums(tokens.types), np.unique(tokens.ids[tokens.case & NUMBER > 0]).tolist()
        self._type_words[numbers] = [_INTEGER if tokens.types[one].isdigit() else _OTHER_NUMBER for one in numbers]

    def words(self, tokens: np.ndarray | slice) -> np.ndarray:
        return self._type_words[self.tokens.ids[tokens]]

    def terms(self, kind: int) -> tuple[np.ndarray, np.ndarray]:
        """The distinct codes of the tokens' stems, words, or pairs with the token before; and (N,) which each has."""
        if kind == _PAIRS:
            words = self.words(slice(None))
            words = _code(kind, np.where(self.places == 0, _EDGE, np.roll(words, 1)), words)
            return _distinct(words)
        codes, numbers = _distinct(_code(kind, self._type_stems if kind == _STEMS else self._type_words))
        return codes, numbers[self.tokens.ids]

    def outlines(self) -> np.ndarray:
        """(S, 6): each sentence's first word, its opening words in any order, its last word and its length."""
        words, starts = np.append(self.words(slice(None)), _EDGE), self.tokens.sentence_starts
        opening = [words[np.where(self.lengths > place, starts[:-1] + place, -1)] for place in range(_OPENING)]
        last = words[np.where(self.lengths > 0, starts[1:] - 1, -1)]
        codes = [_code(4, opening[0]), *(_code(5, word) for word in opening), _code(6, last)]
        return np.column_stack([*codes, _code(7, 2 * np.log2(self.lengths + 1))])

    def surroundings(self, mentions: np.ndarray) -> np.ndarray:
        """(M, 5): for these tokens, the neighbours, the word's form, its place, and the capitals and marks about it."""
        joined, case = self.tokens.joined, self.tokens.case
        after = (mentions + 1) % max(len(joined), 1)  # no sentence's first token is joined
        places, lengths = self.places[mentions], self.lengths[self.sentences[mentions]]
        cases = (np.where(joined[mentions], case[mentions - 1], 255), np.where(joined[after], case[after], 255))
        codes = [
            _code(8, np.where(places == 0, _EDGE, np.where(joined[mentions], self.words(mentions - 1), _MARK))),
            _code(9, np.where(joined[after], self.words(after), _MARK)),
            _code(10, self.words(mentions)),
            _code(11, np.minimum(np.log2(places + 1), 4), 4 * places // lengths),
            _code(12, case[mentions], *cases),
        ]
        return np.column_stack(codes)

    def links(self, rarity: np.ndarray, groups: np.ndarray) -> _Links:
        """Between the first mentions of a stem in two sentences of a group. `rarity` is (N,), and `groups` (S,)."""
        tokens = np.flatnonzero(rarity > _LEAST_RARITY)
        keys = groups[self.sentences[tokens]] << 32 | self._type_stems[self.tokens.ids[tokens]]
        by_key = np.argsort(keys, kind="stable")
        tokens, keys = tokens[by_key], keys[by_key]
        is_first = (np.diff(keys, prepend=-1) != 0) | (np.diff(self.sentences[tokens], prepend=-1) != 0)
        tokens, keys = tokens[is_first], keys[is_first]
        sizes = np.diff(np.flatnonzero(np.diff(keys, prepend=-1, append=-1)))
        is_shared = (sizes > 1) & (sizes <= _MOST_MENTIONS)
        tokens, sizes = tokens[np.repeat(is_shared, sizes)], sizes[is_shared]
        first, second = _pairs(offsets(sizes))
        strengths = np.minimum(rarity[tokens] / 7, 1.3) / np.sqrt(np.repeat(sizes, sizes) - 1)
        return _Links(tokens, self.sentences[tokens], first, second, strengths[first])


def _choose_terms(text: _Text, holders: np.ndarray, n_threads: int | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The codes of the terms that two documents have, the (N, 3) places of the tokens' terms among them, and counts."""
    found = map_together(lambda kind: _choose(*text.terms(kind), holders), _TERM_KINDS, n_threads)
    firsts = offsets([len(codes) for codes, _ in found])
    terms = np.column_stack([np.where(own < 0, -1, own + int(firsts[kind])) for kind, (_, own) in enumerate(found)])
    counts = np.concatenate([np.bincount(own + 1, minlength=len(codes) + 1)[1:] for codes, own in found])
    return np.concatenate([codes for codes, _ in found]), terms, counts


def _checksums(words: Iterable[str]) -> np.ndarray:
    return np.array([zlib.crc32(word.encode(errors="replace")) for word in words], dtype=np.int64)


def _code(kind: int, *parts: np.ndarray) -> np.ndarray:
    codes = np.full(len(parts[0]), kind, dtype=np.int64)
    for part in parts:
        codes *= _MULTIPLIER
        codes += part.astype(np.int64, copy=False)
    return codes


def _distinct(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    numbers, distinct = pd.factorize(codes.ravel())
    return distinct, numbers.astype(np.int32).reshape(codes.shape)


def _choose(distinct: np.ndarray, numbers: np.ndarray, documents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The `distinct` codes that two documents have, and the place of each of `numbers` among them, or -1."""
    one_document, kept = np.zeros(len(distinct), dtype=np.int32), np.zeros(len(distinct), dtype=bool)
    one_document[numbers] = documents
    kept[numbers[one_document[numbers] != documents]] = True
    return distinct[kept], np.where(kept, np.cumsum(kept) - 1, -1).astype(np.int32)[numbers]


def _rarity_of(columns: np.ndarray, rarity: np.ndarray) -> np.ndarray:
    """An unknown term is the rarest of all."""
    return np.append(rarity, np.inf)[columns]


def _rows(columns: np.ndarray, n_columns: int, value: float) -> sparse.csr_array:
    known = columns >= 0
    starts = offsets(known.ravel())[:: columns.shape[1]].astype(columns.dtype)
    return sparse.csr_array((np.full(starts[-1], value), columns[known], starts), shape=(len(columns), n_columns))


def _unit_rows(terms: np.ndarray, sentence_starts: np.ndarray, rarity: np.ndarray) -> sparse.csr_array:
    """Each sentence's known terms by their rarity, scaled so that the squares add up to 1."""
    known = terms.ravel() >= 0
    columns, starts = terms.ravel()[known], offsets(known)[sentence_starts * terms.shape[1]].astype(terms.dtype)
    values, sentences = rarity[columns], owners(starts)
    values /= np.sqrt(np.bincount(sentences, values**2))[sentences]
    return sparse.csr_array((values, columns, starts), shape=(len(starts) - 1, len(rarity)))


def _deal(document_starts: np.ndarray) -> np.ndarray:
    """(S,) groups: a long document is dealt out like cards, so that a fit's pairs grow no faster than its sentences."""
    documents, n_groups = owners(document_starts), -(-np.diff(document_starts) // _GROUP)
    places = np.arange(len(documents)) - document_starts[documents]
    return offsets(n_groups)[documents] + places % n_groups[documents]


def _pairs(starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every two items of a run, the earlier one first, in sorted order."""
    items = np.arange(starts[-1])
    n_later = starts[1:][owners(starts)] - items - 1
    first = np.repeat(items, n_later)
    return first, first + 1 + np.arange(len(first)) - offsets(n_later)[first]


class _Comparisons:
    """The pairs of sentences of some documents. `features` are of sentences' terms, their outlines, and mentions."""

    def __init__(self, features: tuple[sparse.csr_array, ...], links: _Links, groups: np.ndarray) -> None:
        self.features = features
        for one in features:  # single precision, since the products wait for memory
            one.data = one.data.astype(np.float32)
        sizes, by_group = np.bincount(groups), np.argsort(groups, kind="stable")
        first, second = _pairs(offsets(sizes))
        ranks = np.argsort(by_group)[links.sentences]
        pairs = np.searchsorted(first, ranks[links.first]) + ranks[links.second] - ranks[links.first] - 1
        first, second = by_group[first], by_group[second]
        # A document counts by its sentences, and not by its pairs.
        self.shares = (2 / sizes[groups[first]]).astype(np.float32)
        self.by_sentences = _differences(first, second, np.ones(len(first)), len(groups))
        self.linked, self.by_mentions = (
            pairs,
            _differences(links.first, links.second, links.strengths, len(links.tokens)),
        )
        self.squares = np.concatenate([np.bincount(one.indices, one.data**2, one.shape[1]) for one in features])

    def loss(self, weights: np.ndarray) -> tuple[Any, ...]:
        """Also its gradient, in three parts."""
        terms, outlines, mentions = self.features
        of_terms, of_outlines, of_mentions = np.split(weights, np.cumsum([terms.shape[1], outlines.shape[1]]))
        logits = self.by_sentences @ (terms @ of_terms + outlines @ of_outlines)
        np.add.at(logits, self.linked, self.by_mentions @ (mentions @ of_mentions))
        odds_against = np.exp(np.minimum(-logits, 80))
        inverse_chances = 1 + odds_against
        errors = -self.shares * odds_against / inverse_chances
        pulls = errors @ self.by_sentences
        return (
            (self.shares * np.log(inverse_chances)).sum(dtype=float),
            pulls @ terms,
            pulls @ outlines,
            errors[self.linked] @ self.by_mentions @ mentions,
        )


def _differences(first: np.ndarray, second: np.ndarray, values: np.ndarray, n_columns: int) -> sparse.csr_array:
    """Row i takes values[i] times column second[i] less column first[i]."""
    signed = np.stack([-values, values], axis=1, dtype=np.float32)
    cells = signed.ravel(), np.stack([first, second], axis=1, dtype=np.int32).ravel()
    return sparse.csr_array(
        (*cells, np.arange(0, 2 * len(first) + 1, 2, dtype=np.int32)), shape=(len(first), n_columns)
    )


def _regress(chunks: list[_Comparisons], n_threads: int | None) -> np.ndarray:
    # Dividing by the rough curvature lets rare and common features converge together.
    scale = 1 / np.sqrt(_PENALTY + 0.1 * sum(chunk.squares for chunk in chunks))

    def penalised_loss(free: np.ndarray) -> tuple[float, np.ndarray]:
        weights = free * scale
        loss, *slopes = sum_in_order(methodcaller("loss", weights.astype(np.float32)), chunks, n_threads)
        return loss + _PENALTY / 2 * (weights @ weights), (np.concatenate(slopes) + _PENALTY * weights) * scale

    return descend(penalised_loss, len(scale), _ITERATIONS, memory=3) * scale
