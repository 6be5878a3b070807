"""NPMI coherence and diversity of topics, by co-occurrence in the documents of a reference."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, islice
from math import comb
from typing import NamedTuple

import numpy as np
import pandas as pd
import regex
from ahocorasick_rs import BytesAhoCorasick

from topicweft.errors import InputError, SettingsError
from topicweft.runtime.progress import progress
from topicweft.text.words import UNSPACED

Topics = Sequence[Sequence[str]]  # each topic's words or phrases, best first

TOP_TERMS = 10

_BATCH = 512  # documents counted at a time; a multiple of 64, since each is one bit
_SPACE = ord(" ")
_NORMALISE_ASCII = bytes(code if code > 127 or chr(code).isalnum() else _SPACE for code in range(256)).lower()
_NON_ASCII = re.compile(r"[^\x00-\x7f][^\x00-\x7f]*")  # `re` skips ahead faster than it does for "[...]+"
_NOT_ALPHANUMERIC = regex.compile(r"[^\p{L}\p{M}\p{N}]")
_UNSPACED = regex.compile(rf"[{UNSPACED}]")  # each counts as a word, so that a term is found however text is cut


class Counts(NamedTuple):
    n_documents: int
    single: np.ndarray  # (terms,) documents that hold each term
    joint: np.ndarray  # (pairs,) documents that hold both terms of each pair


@dataclass(frozen=True)
class Coherence:
    """Scores of one model's topics."""

    npmi: float  # the mean over all pairs, where a pair that never co-occurs scores 0
    npmi_minus_one: float  # the same, where it scores -1
    npmi_padded: float  # `npmi` if the pairs that short topics lack scored 0 too, so that being short is no advantage
    pairs: int
    pairs_seen: float  # the share that co-occur at all
    pairs_nested: float  # the share in which one term holds the other, so that they always co-occur
    diversity: float  # the share of distinct terms; repeating a good topic raises NPMI and lowers this
    short_topics: int  # with fewer terms than were asked for
    reference_documents: int
    by_topic: pd.DataFrame  # `topic`, `terms`, and `npmi`, `npmi_minus_one` and `pairs_seen` over its own pairs


def top_terms(table: pd.DataFrame, n_topics: int) -> list[list[str]]:
    """Turn a model's `topics()` table into a list of terms for each topic, with an empty one where it has none."""
    terms = table.groupby("number")["term"].agg(list)
    return [terms.get(number, []) for number in range(n_topics)]


def coherence_of_each(models: Sequence[Topics], reference: Iterable[str], n_terms: int = TOP_TERMS) -> list[Coherence]:
    """Score each model's topics by their first `n_terms`, in one pass over the reference, which may be a stream.

    Terms are matched as word sequences in its lower-cased texts.
    """
    if n_terms < 2:
        raise SettingsError(f"coherence needs at least 2 terms a topic, not {n_terms}")
    if not all(map(len, models)):
        raise InputError("there are no topics to score")
    tops = [[[_word_sequence(term) for term in topic[:n_terms]] for topic in topics] for topics in models]
    terms = sorted({term for topics in tops for topic in topics for term in topic})
    places = {term: place for place, term in enumerate(terms)}
    rows = [
        (model, number, places[first], places[second], first in second or second in first)
        for model, topics in enumerate(tops)
        for number, topic in enumerate(topics)
        for first, second in combinations(topic, 2)
    ]
    pairs = pd.DataFrame(rows, columns=["model", "topic", "first", "second", "nested"]).astype(np.int64)
    members = pairs[["first", "second"]].to_numpy()
    counts = _count_documents(terms, members, map(_word_sequence, reference))
    if not counts.n_documents:
        raise InputError("the reference for coherence has no documents")
    pairs["pairs_seen"] = counts.joint > 0
    pairs["npmi"] = _npmi(counts, members)
    pairs["npmi_minus_one"] = pairs["npmi"].where(pairs["pairs_seen"], -1.0)
    return [
        _summarise(topics, pairs[pairs["model"] == model], n_terms, counts.n_documents)
        for model, topics in enumerate(tops)
    ]


def _npmi(counts: Counts, pairs: np.ndarray) -> np.ndarray:
    """0 for a pair that is never together, and 1 for a pair in every document, where the formula gives 0 / 0."""
    scores = (counts.joint > 0).astype(float)
    defined = (counts.joint > 0) & (counts.joint < counts.n_documents)
    log_joint = np.log(counts.joint[defined] / counts.n_documents)
    scores[defined] = np.log(counts.single[pairs[defined]] / counts.n_documents).sum(axis=1) / log_joint - 1
    return scores


def _summarise(topics: list[list[bytes]], pairs: pd.DataFrame, n_terms: int, n_documents: int) -> Coherence:
    without_pairs = {"npmi": 0.0, "npmi_minus_one": -1.0, "pairs_seen": 0.0}
    scores = pairs[list(without_pairs)].astype(float)
    means = scores.mean().fillna(without_pairs)
    by_topic = scores.groupby(pairs["topic"]).mean().reindex(range(len(topics))).fillna(without_pairs).reset_index()
    by_topic.insert(1, "terms", [len(topic) for topic in topics])
    return Coherence(
        npmi=float(means["npmi"]),
        npmi_minus_one=float(means["npmi_minus_one"]),
        npmi_padded=float(scores["npmi"].sum() / (len(topics) * comb(n_terms, 2))),
        pairs=len(pairs),
        pairs_seen=float(means["pairs_seen"]),
        pairs_nested=float(pairs["nested"].sum() / max(len(pairs), 1)),
        diversity=len({term for topic in topics for term in topic}) / (len(topics) * n_terms),
        short_topics=sum(len(topic) < n_terms for topic in topics),
        reference_documents=n_documents,
        by_topic=by_topic,
    )


@lru_cache(maxsize=1 << 16)
def _normalise_non_ascii(characters: str) -> str:
    return _UNSPACED.sub(r" \g<0> ", _NOT_ALPHANUMERIC.sub(" ", unicodedata.normalize("NFKC", characters).lower()))


def _word_sequence(text: str) -> bytes:
    """Lower-cased runs of letters and digits, with one space on each side of each, so that only whole words match."""
    if not text.isascii():
        text = _NON_ASCII.sub(lambda run: _normalise_non_ascii(run[0]), unicodedata.normalize("NFC", text))
    codes = np.frombuffer(f" {text} ".encode().translate(_NORMALISE_ASCII), dtype=np.uint8)
    in_word = codes != _SPACE
    return b" " + codes[1:][in_word[1:] | in_word[:-1]].tobytes()


def _count_documents(terms: Sequence[bytes], pairs: np.ndarray, documents: Iterable[bytes]) -> Counts:
    """`terms` are distinct and `pairs` is (pairs, 2) into them. Terms and documents come from `_word_sequence`."""
    matcher = BytesAhoCorasick(terms)
    n_documents, single, joint = 0, np.zeros(len(terms), dtype=np.int64), np.zeros(len(pairs), dtype=np.int64)
    wordless = [place for place, term in enumerate(terms) if term.isspace()]  # they would match every space
    remaining = iter(documents)
    with progress("Counting in the reference") as advance:
        while batch := list(islice(remaining, _BATCH)):
            present = np.zeros((len(terms), _BATCH), dtype=bool)
            for column, document in enumerate(batch):
                matches = matcher.find_matches_as_indexes(document, overlapping=True)
                present[[term for term, _, _ in matches], column] = True
            present[wordless] = False
            bits = np.packbits(present, axis=1).view(np.uint64)
            single += np.bitwise_count(bits).sum(axis=1, dtype=np.int64)
            joint += np.bitwise_count(bits[pairs[:, 0]] & bits[pairs[:, 1]]).sum(axis=1, dtype=np.int64)
            n_documents += len(batch)
            advance(len(batch))
    return Counts(n_documents, single, joint)
