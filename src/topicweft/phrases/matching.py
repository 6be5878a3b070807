"""Lists of phrases: finding them in text, counting their support, and filtering them."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from topicweft.arrays.ragged import offsets
from topicweft.kernels.matching import choose_matches
from topicweft.runtime.files import StrPath, write_text
from topicweft.runtime.threads import map_runs
from topicweft.settings.phrases import FilterSettings
from topicweft.text.counting import count_matrix
from topicweft.text.terms import word_ids
from topicweft.text.tokens import Tokens
from topicweft.text.words import is_plain_word

_PAPERS_SUPPORT = 5  # the default support, which falls to 2 in a small corpus
_DOCUMENTS_PER_SUPPORT = 100
_WHOLE_SUPPORT, _TOKENS_PER_SUPPORT = 3, 1_500_000
_FEWEST_DOCUMENTS = 20  # with fewer, support is counted in sentences
_NEARLY_ALWAYS = 0.8  # the share of its occurrences in which a word must be beside a phrase to complete it
_FEWEST_OCCURRENCES = 5  # with fewer, the same neighbour may be chance


@dataclass(frozen=True)
class Mined:
    """A list of phrases, and where it came from."""

    scores: dict[str, float]  # by phrase, the best first
    record: dict[str, Any]  # `name` is autophrase, builtin or user; the rest says how it ran
    required: tuple[str, ...] = ()  # words and phrases that stay whatever their frequency or form; never saved
    is_whole: bool = False  # the miner has completed its phrases, and judged their ends by their capitals; never saved

    def save(self, path: StrPath) -> None:
        """A TSV file, under a comment line that holds the record. Tokens hold no white space, so nothing is quoted."""
        rows = [f"{phrase}\t{score:.6f}\n" for phrase, score in self.scores.items()]
        write_text(path, f"# {json.dumps(self.record)}\nphrase\tscore\n{''.join(rows)}")

    @classmethod
    def load(cls, path: StrPath) -> "Mined":
        comment, _, *rows = Path(path).read_text(encoding="utf-8").removesuffix("\n").split("\n")
        scores = {phrase: float(score) for phrase, score in (row.split("\t") for row in rows)}
        return cls(scores, json.loads(comment.removeprefix("#")))


class Matches(NamedTuple):
    phrases: np.ndarray  # (M,) int32 into the phrase list
    spans: np.ndarray  # (M, 2) int64 into the tokens: the first, and one past the last


def documents_with_text(tokens: Tokens) -> int:
    return int(np.count_nonzero(np.diff(tokens.document_token_starts)))


def resolve_support(tokens: Tokens, min_support: int | None) -> int:
    """Whole phrases are rarer than their pieces, and a topic lists only its own, so those need less in little text."""
    most = _PAPERS_SUPPORT
    if not tokens.tokenizer.is_plain:
        most = min(most, _WHOLE_SUPPORT + len(tokens.ids) // _TOKENS_PER_SUPPORT)
    return min_support or max(2, min(most, documents_with_text(tokens) // _DOCUMENTS_PER_SUPPORT))


def number_spans(tokens: Tokens, spans: np.ndarray) -> tuple[list[tuple[int, ...]], np.ndarray]:
    """The distinct sequences of tokens that `spans` (M, 2) cover, and which of them each span is."""
    numbers: dict[tuple[int, ...], int] = defaultdict(count().__next__)
    found = [numbers[tuple(tokens.ids[first:end].tolist())] for first, end in zip(*spans.T.tolist(), strict=True)]
    return list(numbers), np.array(found, dtype=np.int32)


def count_support(tokens: Tokens, phrases: np.ndarray, positions: np.ndarray, n_phrases: int) -> np.ndarray:
    """The documents that each phrase is in, given its occurrences in running order.

    A corpus of only a few documents, such as one book, counts sentences instead.
    """
    few = documents_with_text(tokens) < _FEWEST_DOCUMENTS
    starts = np.searchsorted(positions, tokens.sentence_starts if few else tokens.document_token_starts)
    return np.bincount(count_matrix(phrases, starts, n_phrases).indices, minlength=n_phrases)


def match_phrases(tokens: Tokens, phrase_list: Sequence[str]) -> Matches:
    """Where phrases overlap, cover the most words with the fewest phrases, then prefer those listed first.

    Each phrase is its lower-cased tokens with single spaces between them.
    """
    split = [phrase.split(" ") for phrase in phrase_list]
    words = list(dict.fromkeys(chain((phrase[0] for phrase in split), *split)))  # the kernel needs first words first
    numbers = {word: number for number, word in enumerate(words)}
    lengths = np.array(list(map(len, split)), dtype=np.int64)
    trie = _trie(np.fromiter(map(numbers.__getitem__, chain.from_iterable(split)), np.int64), lengths)
    # Each word covered is worth 4 and each phrase costs 1. The low bits break ties by place in the list.
    values = ((4 * lengths - 1) << 32) - np.arange(len(split))
    ids = word_ids(tokens, words)

    def match(first: int, end: int) -> np.ndarray:
        own = slice(*tokens.sentence_starts[[first, end]])
        return choose_matches(ids[own], tokens.joined[own], *trie, values, lengths)

    chosen = np.concatenate(map_runs(match, tokens.sentence_starts))
    firsts = np.flatnonzero(chosen >= 0)
    return Matches(chosen[firsts], np.column_stack((firsts, firsts + lengths[chosen[firsts]])))


def _trie(words: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From the phrases' words in turn. Nodes are numbered breadth first, which puts each one's children together."""
    nodes, starts, edges = np.zeros(len(lengths), np.int64), offsets(lengths)[:-1], np.zeros(0, np.int64)
    for depth in range(lengths.max(initial=0)):
        going = lengths > depth
        level, places = np.unique(nodes[going] << 32 | words[starts[going] + depth], return_inverse=True)
        nodes[going], edges = 1 + len(edges) + places, np.append(edges, level)
    node_phrases = np.full(len(edges) + 1, -1, dtype=np.int32)
    node_phrases[nodes] = np.arange(len(lengths))
    return offsets(np.bincount(edges >> 32, minlength=len(node_phrases))), edges.astype(np.int32), node_phrases


def well_formed(mined: Mined, stop_words: Collection[str], filters: FilterSettings) -> list[str]:
    """The mined phrases that pass the filters on quality and shape."""
    lowest = filters.min_phrase_quality if mined.record["name"] == "autophrase" else -float("inf")
    return [
        phrase
        for phrase, score in mined.scores.items()
        if score >= lowest and has_phrase_shape(phrase.split(" "), stop_words, filters)
    ]


def has_phrase_shape(words: list[str], stop_words: Collection[str], filters: FilterSettings) -> bool:
    return (
        2 <= len(words) <= filters.max_phrase_words
        and len(set(words)) > 1
        and all(map(is_plain_word, words))
        and (filters.stop_words_at_ends or not (words[0] in stop_words or words[-1] in stop_words))
    )


def supported(tokens: Tokens, phrase_list: list[str], min_support: int) -> list[str]:
    """The phrases that the matcher finds often enough. Dropping one frees its words for others, so it repeats."""
    while True:
        matches = match_phrases(tokens, phrase_list)
        support = count_support(tokens, matches.phrases, matches.spans[:, 0], len(phrase_list))
        if (support >= min_support).all():
            return phrase_list
        phrase_list = [phrase for phrase, n in zip(phrase_list, support, strict=True) if n >= min_support]


def with_completions(
    tokens: Tokens, phrase_list: list[str], stop_words: Collection[str], filters: FilterSettings
) -> list[str]:
    """Put "new york city" before "york city" if "new" nearly always precedes it, and likewise for what follows.

    The matcher prefers the longer one, so the fragment stays only if it has enough support by itself.
    """
    matches = match_phrases(tokens, phrase_list)
    occurrences, joined = np.bincount(matches.phrases), np.append(tokens.joined, False)
    completed = list(phrase_list)
    for joints, before in ((matches.spans[:, 0], True), (matches.spans[:, 1], False)):
        beside = joined[joints]
        keys = matches.phrases[beside].astype(np.int64) * len(tokens.types) + tokens.ids[joints[beside] - before]
        keys, counts = np.unique(keys, return_counts=True)
        phrases, neighbours = np.divmod(keys, len(tokens.types))
        bound = counts >= np.maximum(_NEARLY_ALWAYS * occurrences[phrases], _FEWEST_OCCURRENCES)
        for phrase, neighbour in zip(phrases[bound], neighbours[bound], strict=True):
            word, words = tokens.types[neighbour], completed[phrase].split(" ")
            words = [word, *words] if before else [*words, word]
            if word not in stop_words and has_phrase_shape(words, stop_words, filters):
                completed[phrase] = " ".join(words)
    return list(dict.fromkeys(phrase for pair in zip(completed, phrase_list, strict=True) for phrase in pair))
