"""A logistic regression that tells which of two sentences of a document comes first.

Its log odds have two parts. Each sentence has a lateness, from terms far rarer than a topic could use. And where the
two share an uncommon word, each mention has a lateness, from what surrounds it: "a model" comes before "the model".
A feature is an int64 code made from its words' checksums, so the regression needs no vocabulary.
"""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from topicweft.ragged import offsets, owners
from topicweft.text.tokens import NUMBER, Tokens

LONGEST_COMPARED = 1000  # sentences; the table of pairs grows with the square
_GROUP = 40  # sentences that a fit compares with each other
_STEM = 5  # letters
_OPENING = 3  # words
_EDGE, _MARK, _INTEGER, _OTHER_NUMBER = range(-4, 0)  # they stand where a word's checksum would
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


@dataclass(frozen=True)
class Precedence:
    codes: np.ndarray  # (R,) the features that at least two documents have
    rarity: np.ndarray  # (R,) a term's inverse frequency, and 0 for the other features
    weights: np.ndarray  # (R,)

    @classmethod
    def fit(cls, tokens: Tokens) -> Self:
        text = _Text(tokens)
        documents = owners(tokens.document_starts)
        groups = _deal(tokens.document_starts)
        term_codes, terms = _choose(text.terms(), documents[text.sentences])
        outline_codes, outlines = _choose(text.outlines(), documents)
        counts = np.bincount(terms.ravel() + 1, minlength=len(term_codes) + 1)[1:]
        rarity = np.log1p(len(documents) / counts) + 1
        links = text.links(_rarity_of(terms[:, 0], rarity), groups)
        mention_codes, mentions = _choose(text.surroundings(links.tokens), documents[links.sentences])
        blocks = (
            _unit_rows(terms, tokens.sentence_starts, rarity),
            _rows(outlines, len(outline_codes), _OUTLINE_VALUE),
        )
        weights = _regress(
            sparse.hstack(blocks, format="csr"), _rows(mentions, len(mention_codes), _MENTION_VALUE), links, groups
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

        terms, documents = columns(text.terms()), owners(tokens.document_starts)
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
        self.sentences = owners(tokens.sentence_starts)
        self.lengths = np.diff(tokens.sentence_starts)
        self.places = np.arange(len(tokens.ids)) - tokens.sentence_starts[self.sentences]
        self.stems = _checksums(word[:_STEM] for word in tokens.types)[tokens.ids]
        # What a number is says more about a sentence's place than its value does.
        shapes = np.where([word.isdigit() for word in tokens.types], _INTEGER, _OTHER_NUMBER)
        self.words = np.where(tokens.case & NUMBER, shapes[tokens.ids], _checksums(tokens.types)[tokens.ids])
        self.previous = np.where(self.places == 0, _EDGE, np.roll(self.words, 1))

    def terms(self) -> np.ndarray:
        """(N, 3): each token's stem, its word, and its pair with the token before."""
        return np.column_stack([_code(1, self.stems), _code(2, self.words), _code(3, self.previous, self.words)])

    def outlines(self) -> np.ndarray:
        """(S, 6): each sentence's first word, its opening words in any order, its last word and its length."""
        words, starts = np.append(self.words, _EDGE), self.tokens.sentence_starts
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
            _code(8, np.where(joined[mentions] | (places == 0), self.previous[mentions], _MARK)),
            _code(9, np.where(joined[after], self.words[after], _MARK)),
            _code(10, self.words[mentions]),
            _code(11, np.minimum(np.log2(places + 1), 4), 4 * places // lengths),
            _code(12, case[mentions], *cases),
        ]
        return np.column_stack(codes)

    def links(self, rarity: np.ndarray, groups: np.ndarray) -> _Links:
        """Between the first mentions of a stem in two sentences of a group. `rarity` is (N,), and `groups` (S,)."""
        tokens = np.flatnonzero(rarity > _LEAST_RARITY)
        keys = groups[self.sentences[tokens]] << 32 | self.stems[tokens]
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


def _checksums(words: Iterable[str]) -> np.ndarray:
    return np.array([zlib.crc32(word.encode(errors="replace")) for word in words], dtype=np.int64)


def _code(kind: int, *parts: np.ndarray) -> np.ndarray:
    codes = np.full(len(parts[0]), kind, dtype=np.int64)
    for part in parts:
        codes = codes * _MULTIPLIER + part.astype(np.int64)
    return codes


def _choose(codes: np.ndarray, documents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The codes that two documents have, and the place of each of `codes` among them, or -1. Rows have documents."""
    numbers, distinct = pd.factorize(codes.ravel())
    documents, one_document = np.repeat(documents, codes.shape[1]), np.zeros(len(distinct), dtype=np.int64)
    one_document[numbers] = documents
    kept = np.bincount(numbers[one_document[numbers] != documents], minlength=len(distinct)) > 0
    return distinct[kept], np.where(kept, np.cumsum(kept) - 1, -1)[numbers].reshape(codes.shape)


def _rarity_of(columns: np.ndarray, rarity: np.ndarray) -> np.ndarray:
    """An unknown term is the rarest of all."""
    return np.append(rarity, np.inf)[columns]


def _rows(columns: np.ndarray, n_columns: int, value: float) -> sparse.csr_array:
    known = columns >= 0
    starts = offsets(known.sum(axis=1))
    return sparse.csr_array((np.full(starts[-1], value), columns[known], starts), shape=(len(columns), n_columns))


def _unit_rows(terms: np.ndarray, sentence_starts: np.ndarray, rarity: np.ndarray) -> sparse.csr_array:
    """Each sentence's known terms by their rarity, scaled so that the squares add up to 1."""
    known = terms.ravel() >= 0
    columns, starts = terms.ravel()[known], offsets(known)[sentence_starts * terms.shape[1]]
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


def _regress(sentences: sparse.csr_array, mentions: sparse.csr_array, links: _Links, groups: np.ndarray) -> np.ndarray:
    """The weights of the columns of `sentences`, and then of `mentions`."""
    (n_sentences, n_own), n_mentions = sentences.shape, mentions.shape[0]
    sizes, by_group = np.bincount(groups), np.argsort(groups, kind="stable")
    first, second = _pairs(offsets(sizes))
    ranks = np.argsort(by_group)[links.sentences]
    pairs = np.searchsorted(first, ranks[links.first]) + ranks[links.second] - ranks[links.first] - 1
    first, second = by_group[first], by_group[second]
    shares = 2 / sizes[groups[first]]  # so that a document counts by its sentences, and not by its pairs
    # Dividing by the rough curvature lets rare and common features converge together.
    squares = [np.bincount(part.indices, part.data**2, part.shape[1]) for part in (sentences, mentions)]
    scale = 1 / np.sqrt(_PENALTY + 0.1 * np.concatenate(squares))

    def penalised_loss(free: np.ndarray) -> tuple[float, np.ndarray]:
        weights = free * scale
        lateness, of_mentions = sentences @ weights[:n_own], mentions @ weights[n_own:]
        gaps = links.strengths * (of_mentions[links.second] - of_mentions[links.first])
        logits = lateness[second] - lateness[first] + np.bincount(pairs, gaps, len(first))
        errors = -shares * expit(-logits)
        pulls = links.strengths * errors[pairs]
        by_sentence = np.bincount(second, errors, n_sentences) - np.bincount(first, errors, n_sentences)
        by_mention = np.bincount(links.second, pulls, n_mentions) - np.bincount(links.first, pulls, n_mentions)
        gradient = np.concatenate([sentences.T @ by_sentence, mentions.T @ by_mention]) + _PENALTY * weights
        return _PENALTY / 2 * (weights**2).sum() - (shares * log_expit(logits)).sum(), gradient * scale

    if not len(scale):
        return scale
    options = {"maxiter": _ITERATIONS, "maxcor": 3}
    return minimize(penalised_loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options=options).x * scale
