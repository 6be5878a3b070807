"""A corpus as the phrase models see it: flat arrays of words, and of the phrases among them."""

import json
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from topicweft.arrays.ragged import members, offsets, owners, places_among
from topicweft.phrases.matching import Matches, match_phrases
from topicweft.runtime.files import StrPath, atomic_path
from topicweft.text.counting import count_matrix
from topicweft.text.terms import word_ids
from topicweft.text.tokens import Tokens
from topicweft.text.usage import Usage
from topicweft.text.words import Tokenizer, is_plain_word


@dataclass(frozen=True, eq=False, repr=False)
class PhraseCorpus:
    """N words and M phrase occurrences in S sentences in D documents. Empty sentences and documents stay in.

    A phrase counts twice, as in the paper: once as itself, and once as its content words, which are among `words`.
    """

    vocabulary: list[str]  # V content words
    phrase_list: list[str]  # P phrases, the best first
    words: np.ndarray  # (N,) int32 into `vocabulary`, in running order
    joined: np.ndarray  # (N,) bool: the word stood right beside the previous one of `words`
    phrases: np.ndarray  # (M,) int32 into `phrase_list`, in running order
    spans: np.ndarray  # (M, 2) int64: a phrase's words are words[first:end]; spans are never empty and never overlap
    sentence_starts: np.ndarray  # (S + 1,) int64 into `words`
    document_starts: np.ndarray  # (D + 1,) int64 into the sentences
    link_scores: np.ndarray  # (P,) float64: the least NPMI between a phrase's words, or -1 if it has just one
    stop_words: list[str] = field(default_factory=list)
    miner: dict[str, Any] = field(default_factory=lambda: {"name": "none"})
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    boilerplate: list[str] = field(default_factory=list)  # what was taken out
    unknown: np.ndarray | None = None  # (S,) how many content words the vocabulary lacks
    passage_length: int | None = None  # in words, if the documents are cut into passages
    openings: np.ndarray | None = None  # (S,) bool: then, the sentences that open one
    vectors: np.ndarray | None = None  # unit rows, for the passages or else the documents

    @property
    def n_documents(self) -> int:
        return len(self.document_starts) - 1

    @cached_property
    def word_starts(self) -> np.ndarray:
        """(D + 1,) int64 into `words`."""
        return self.sentence_starts[self.document_starts]

    @cached_property
    def sentence_phrase_starts(self) -> np.ndarray:
        """(S + 1,) int64 into `phrases`."""
        return np.searchsorted(self.spans[:, 0], self.sentence_starts)

    @cached_property
    def phrase_starts(self) -> np.ndarray:
        """(D + 1,) int64 into `phrases`."""
        return self.sentence_phrase_starts[self.document_starts]

    def word_counts(self) -> sparse.csr_array:
        """(D, V)"""
        return count_matrix(self.words, self.word_starts, len(self.vocabulary))

    def phrase_counts(self) -> sparse.csr_array:
        """(D, P)"""
        return count_matrix(self.phrases, self.phrase_starts, len(self.phrase_list))

    def as_tokens(self) -> Tokens:
        """The words alone, for finding other phrases among them."""
        no_case = np.zeros(len(self.words), dtype=np.uint8)
        return Tokens(self.vocabulary, self.words, no_case, self.joined, self.sentence_starts, self.document_starts)

    def passages(self) -> tuple["PhraseCorpus", np.ndarray]:
        """Each passage as a document, and the document that it comes from. Uncut documents are their own passages."""
        if self.openings is None:
            return self, np.arange(self.n_documents)
        starts = np.append(np.flatnonzero(self.openings), len(self.openings))
        return replace(self, document_starts=starts, openings=None), owners(self.document_starts)[starts[:-1]]

    def take(self, documents: Any) -> "PhraseCorpus":
        """The documents at these positions, in this order. Vocabularies and link scores stay as they are."""
        documents = np.asarray(documents, dtype=np.int64)
        words, phrases = members(self.word_starts, documents), members(self.phrase_starts, documents)
        moved = offsets(np.diff(self.word_starts)[documents])[:-1] - self.word_starts[documents]
        sentences = members(self.document_starts, documents)
        rows = documents if self.openings is None else members(offsets(self.openings)[self.document_starts], documents)
        return replace(
            self,
            unknown=None if self.unknown is None else self.unknown[sentences],
            openings=None if self.openings is None else self.openings[sentences],
            vectors=None if self.vectors is None else self.vectors[rows],
            words=self.words[words],
            joined=self.joined[words],
            phrases=self.phrases[phrases],
            spans=self.spans[phrases] + np.repeat(moved, np.diff(self.phrase_starts)[documents])[:, None],
            sentence_starts=offsets(np.diff(self.sentence_starts)[sentences]),
            document_starts=offsets(np.diff(self.document_starts)[documents]),
        )

    def keep_words(self, kept: np.ndarray) -> "PhraseCorpus":
        """The same documents with only the words where `kept` (N,) is true, and the phrases that lose none."""
        places = offsets(kept)
        spans = places[self.spans]
        whole = spans[:, 1] - spans[:, 0] == self.spans[:, 1] - self.spans[:, 0]
        return replace(
            self,
            words=self.words[kept],
            joined=(self.joined & np.roll(kept, 1))[kept],
            phrases=self.phrases[whole],
            spans=spans[whole],
            sentence_starts=places[self.sentence_starts],
        )

    def unit_starts(self) -> np.ndarray:
        """(U + 1,) int64 into `words`, where a unit is a whole phrase or a word outside any."""
        inside = np.zeros(len(self.words) + 2, dtype=np.int64)
        inside[self.spans[:, 0] + 1] += 1
        inside[self.spans[:, 1]] -= 1
        return np.flatnonzero(np.cumsum(inside[:-1]) == 0)

    def save(self, path: StrPath) -> None:
        """Write a NumPy archive that holds no pickle."""
        values = {item.name: getattr(self, item.name) for item in fields(self)}
        arrays: dict[str, Any] = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
        header = json.dumps({name: value for name, value in values.items() if name not in arrays}, default=asdict)
        with atomic_path(path) as temporary, temporary.open("wb") as file:
            np.savez(file, header=np.frombuffer(header.encode(), dtype=np.uint8), **arrays)

    @classmethod
    def load(cls, path: StrPath) -> "PhraseCorpus":
        with np.load(path, allow_pickle=False) as archive:
            arrays = dict(archive)
        header = json.loads(arrays.pop("header").tobytes())
        rules = header.pop("tokenizer")
        return cls(**header, **arrays, tokenizer=Tokenizer(**rules | {"usage": Usage(**rules["usage"])}))


def is_content_word(word: str, stop_words: Collection[str]) -> bool:
    return word not in stop_words and is_plain_word(word)


def words_of(phrase: str, stop_words: Collection[str]) -> list[str]:
    """A phrase's content words, or all of its words if it has none, such as "the who"."""
    words = phrase.split(" ")
    return [word for word in words if is_content_word(word, stop_words)] or words


def encode(
    tokens: Tokens,
    vocabulary: list[str],
    phrase_list: list[str],
    stop_words: Sequence[str],
    link_scores: np.ndarray,
    matches: Matches | None = None,
) -> PhraseCorpus:
    """Unknown words are left out. `vocabulary` must hold the `words_of` every phrase."""
    skipped = frozenset(stop_words)
    matches = matches or match_phrases(tokens, phrase_list)
    ids = word_ids(tokens, vocabulary)
    kept = np.array([*(is_content_word(word, skipped) for word in vocabulary), False]).take(ids)
    places = offsets(kept)
    # A phrase that has no content word keeps all of its words.
    if len(empty := matches.spans[places[matches.spans[:, 0]] == places[matches.spans[:, 1]]]):
        for first, end in empty:
            kept[first:end] = ids[first:end] >= 0
        places = offsets(kept)
    is_content = np.array([is_content_word(word, skipped) for word in tokens.types], dtype=bool)
    return PhraseCorpus(
        unknown=np.diff(places_among(is_content[tokens.ids] & ~kept, tokens.sentence_starts)).astype(np.int32),
        vocabulary=vocabulary,
        phrase_list=phrase_list,
        words=ids[kept],
        joined=(tokens.joined & np.roll(kept, 1))[kept],
        phrases=matches.phrases,
        spans=places[matches.spans],
        sentence_starts=places[tokens.sentence_starts],
        document_starts=tokens.document_starts,
        link_scores=link_scores,
        stop_words=list(stop_words),
        tokenizer=tokens.tokenizer,
    )
