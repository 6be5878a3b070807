"""Find boilerplate: footers, share buttons and other lines that many documents repeat, but for a number or a link."""

import hashlib
import logging
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress, pairwise

import numpy as np

from topicweft.arrays.ragged import offsets, owners, places_among
from topicweft.corpus import Corpus, Document
from topicweft.runtime.processes import allowed_cores
from topicweft.runtime.threads import side_by_side
from topicweft.text.counting import count_matrix, number_runs
from topicweft.text.duplicates import count_duplicates
from topicweft.text.tokens import Tokens
from topicweft.text.words import is_plain_word

log = logging.getLogger(__name__)

COPYRIGHT_NOTICES = "copyright notices"  # in a list of boilerplate it stands for all of them, whoever the owner

_FINGERPRINT = "#:"  # no sentence starts so, since a colon is no token
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # odd, and with well mixed bits
_TOKENS_AT_ONCE = 500_000
_VARIABLE = "#"  # stands for a run of numbers, codes and addresses
_CODE = re.compile(r"^\d|\d{4}")
_SHORT, _LONG = 4, 8  # tokens: a shorter sentence, such as "No pets.", is content however often it is said
_SHARE_IF_SHORT, _SHARE_IF_LONG = 0.5, 0.01  # of the documents
_DOCUMENTS_IF_LONG = 10
_EVERY = 0.9  # a line that this share of the documents have tells none apart, however short it is
_EXAMPLES = 5
_MUCH, _NEARLY_ALL = 0.5, 0.8

_YEAR = r"(?:19|20)\d\d\b"
_NOTICE = re.compile(
    rf"(?:copyright )?(?:©|c {_YEAR})|(?:\S+ ){{0,2}}(?:(?:©|copyright) {_YEAR}|{_YEAR} ©)|(?:.* )?all rights reserved$"
)
_LONGEST_NOTICE = 40  # tokens
_NOTICE_WORDS = {"©", "copyright", "c", "reserved"}
_BUTTONS = {"share", "shares", "tweet", "retweets", "likes", "facebook", "twitter", "linkedin", "pinterest", "whatsapp"}
_BUTTON_WORDS = {
    *_BUTTONS,
    *("like", "pin", "email", "print", "save", "follow", "comments", "ad", "article", "listing", "page", "post"),
    *("this", "it", "on", "to", "via", "or", "us", "x", _VARIABLE),
}


class Wordings:
    """The distinct sentences of a corpus, with case and punctuation ignored and numbers and addresses masked."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self._inflected = tokens = tokens.inflected()  # boilerplate is found before the forms of words are
        self._words = [*tokens.types, _VARIABLE]
        variable = len(tokens.types)
        varies = np.array([not word.isalpha() and _varies(word) for word in tokens.types], dtype=bool)
        ids = np.where(varies, variable, np.arange(variable)).astype(np.int32)[tokens.ids]
        follows_variable = np.append(np.roll(ids == variable, 1), False)
        follows_variable[tokens.sentence_starts] = False
        kept = (ids != variable) | ~follows_variable[:-1]
        self._ids, self._starts = ids[kept], tokens.sentence_starts - places_among(~kept, tokens.sentence_starts)

        self.of_sentences = number_runs(self._ids, self._starts)  # (S,)
        # (W,) the first sentence with each wording, which is where the numbers reach a new high
        self.firsts = np.flatnonzero(np.diff(np.maximum.accumulate(self.of_sentences), prepend=-1))
        self.lengths = np.diff(self._starts)[self.firsts]  # (W,)

    def text(self, wording: int) -> str:
        first, end = self._starts[self.firsts[wording] : self.firsts[wording] + 2]
        return " ".join(self._words[word] for word in self._ids[first:end].tolist())

    def count_among(self, words: Collection[str]) -> np.ndarray:
        """(W,) how many of each wording's tokens are among these."""
        is_among = np.fromiter(map(words.__contains__, self._words), bool, len(self._words))
        return np.diff(places_among(is_among[self._ids], self._starts))[self.firsts]

    def spread(self, counted: np.ndarray | bool = True) -> np.ndarray:
        """(W,) the documents that have each wording, in one of the sentences where `counted` (S,) is true."""
        wordings = np.where(counted, self.of_sentences, -1)
        present = count_matrix(wordings, self.tokens.document_starts, len(self.firsts))
        return np.bincount(present.indices, minlength=len(self.firsts))

    @cached_property
    def is_notice(self) -> np.ndarray:
        """(W,) bool: copyright notices."""
        found = (self.count_among(_NOTICE_WORDS) > 0) & (self.lengths <= _LONGEST_NOTICE)
        types, ids, starts = self._inflected.types, self._inflected.ids, self.tokens.sentence_starts
        texts = (" ".join(types[word] for word in ids[starts[at] : starts[at + 1]]) for at in self.firsts[found])
        found[found] = [bool(_NOTICE.match(text)) for text in texts]
        return found

    @cached_property
    def _fingerprints(self) -> np.ndarray:
        """(W,) uint64"""
        return _fingerprint_runs(self._words, self._ids, self._starts)[self.firsts]

    def sentences_in(self, boilerplate: Sequence[str]) -> np.ndarray:
        """(S,) bool: the sentences that a list of boilerplate names, by their text or their fingerprints."""
        listed = set(fingerprints(boilerplate))
        if not listed:
            return np.zeros(len(self.of_sentences), dtype=bool)
        numbers = [int(entry.removeprefix(_FINGERPRINT), 16) for entry in listed - {COPYRIGHT_NOTICES}]
        found = np.isin(self._fingerprints, np.array(numbers, dtype=np.uint64))
        if COPYRIGHT_NOTICES in listed:
            found |= self.is_notice
        return found[self.of_sentences]

    def boilerplate(self, min_documents: int | None) -> list[str]:
        """The wordings that no model should learn from, the most widespread first."""
        if min_documents is None:
            return []
        starts = self.tokens.document_starts
        documents = owners(starts)
        # Copies of a document count once, or all that it says would be boilerplate.
        originals = np.unique(number_runs(self.of_sentences, starts), return_index=True)[1]
        in_original = np.isin(documents, originals)
        n_documents = np.count_nonzero(np.diff(starts)[originals])
        spread = self.spread(in_original)
        repeats = self._share_of_text((spread > 1) | (self.spread() >= min_documents))
        found = (self.count_among(_BUTTON_WORDS) == self.lengths) & (self.count_among(_BUTTONS) > 0)

        # In a corpus that is nearly all repeats, being repeated says nothing about a sentence.
        if repeats <= _NEARLY_ALL:
            # "Rent is 740 a month" is content. A short line with a number must open or close its documents.
            places = np.arange(len(documents))
            at_edge = (places == starts[documents]) | (places >= starts[documents + 1] - 2)
            short_spread = np.where(self.count_among({_VARIABLE}) > 0, self.spread(in_original & at_edge), spread)
            most = _SHARE_IF_SHORT * n_documents
            many = most if repeats > _MUCH else max(_SHARE_IF_LONG * n_documents, min(_DOCUMENTS_IF_LONG, most))
            found |= (self.lengths >= _SHORT) & (short_spread >= most)
            found |= (self.lengths >= _LONG) & (spread >= many)
            found |= (self.lengths >= _SHORT) & self._inseparable_from(found)
        if not self.tokens.tokenizer.is_plain and n_documents >= _DOCUMENTS_IF_LONG:
            found |= (self.lengths > 0) & (spread >= _EVERY * n_documents)
        found &= (spread >= min_documents) & ~self.is_notice
        if self._share_of_text(found | self.is_notice) > _NEARLY_ALL:
            return []

        ranked = [(-spread[wording], self.text(wording)) for wording in np.flatnonzero(found).tolist()]
        if (n_notices := spread[self.is_notice].sum()) >= min_documents:
            ranked.append((-n_notices, COPYRIGHT_NOTICES))
        return [text for _, text in sorted(ranked)]

    def _share_of_text(self, chosen: np.ndarray) -> float:
        """The share of the tokens that are in the `chosen` (W,) wordings."""
        return self.lengths[self.of_sentences][chosen[self.of_sentences]].sum() / max(len(self._ids), 1)

    def _inseparable_from(self, chosen: np.ndarray) -> np.ndarray:
        """(W,) bool: the wordings that are hardly ever apart from one of the `chosen` (W,), nor it from them."""
        n_wordings, first, second = len(chosen), self.of_sentences[:-1], self.of_sentences[1:]
        beside = (np.diff(owners(self.tokens.document_starts)) == 0) & (chosen[first] != chosen[second])
        pairs, together = np.unique(first[beside] * n_wordings + second[beside], return_counts=True)
        members = np.column_stack(np.divmod(pairs, n_wordings))
        inseparable = together >= _NEARLY_ALL * np.bincount(self.of_sentences)[members].max(axis=1)
        return np.isin(np.arange(n_wordings), members[inseparable])

    def later_copies(self, min_documents: int) -> np.ndarray:
        """(S,) bool: all but the first copy of each sentence that is in enough documents, and is not short."""
        copies = ((self.spread() >= min_documents) & (self.lengths >= _SHORT))[self.of_sentences]
        copies[self.firsts] = False
        return copies


def fingerprints(boilerplate: Sequence[str]) -> list[str]:
    """Each sentence as a number by which it can be recognised, but not read: a signature may hold a street."""

    def of(text: str) -> str:
        if text == COPYRIGHT_NOTICES or text.startswith(_FINGERPRINT):
            return text
        words = text.split(" ")
        return f"{_FINGERPRINT}{_fingerprint_runs(words, np.arange(len(words)), offsets([len(words)]))[0]:016x}"

    return list(map(of, boilerplate))


def _fingerprint_runs(words: Sequence[str], ids: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """uint64: the sum of a run's words' hashes, each times a power for its place. Model files hold these."""
    digests = b"".join(hashlib.blake2b(word.encode("utf-8", "surrogatepass"), digest_size=8).digest() for word in words)
    hashes, lengths = np.frombuffer(digests, dtype="<u8"), np.diff(starts)
    powers = np.full(lengths.max(initial=0), _MULTIPLIER).cumprod()
    sums = np.zeros(len(lengths), dtype=np.uint64)
    filled = np.flatnonzero(lengths)
    for runs in np.array_split(filled, 1 + len(ids) // _TOKENS_AT_ONCE):
        if len(runs):
            first, end = starts[runs[0]], starts[runs[-1] + 1]
            places = np.arange(first, end) - np.repeat(starts[runs], lengths[runs])
            sums[runs] = np.add.reduceat(hashes[ids[first:end]] * powers[places], starts[runs] - first)
    return sums


def _varies(word: str) -> bool:
    return word != "©" and (not is_plain_word(word) or bool(_CODE.search(word)))


def find_boilerplate(wordings: Wordings, min_documents: int | None) -> list[str]:
    """The boilerplate of a corpus that is to be fitted. It and the number of duplicates are reported."""
    boilerplate, n_duplicates = side_by_side(
        lambda: wordings.boilerplate(min_documents), lambda: count_duplicates(wordings.tokens), allowed_cores()
    )
    if n_duplicates:
        n_documents = len(wordings.tokens.document_starts) - 1
        log.info("%s of %s documents are duplicates, and are kept", f"{n_duplicates:,}", f"{n_documents:,}")
    if boilerplate:
        n_sentences = wordings.sentences_in(boilerplate).sum()
        examples = "; ".join(f"{text:.80}" for text in boilerplate[:_EXAMPLES])
        more = f"; and {len(boilerplate) - _EXAMPLES:,} more" if len(boilerplate) > _EXAMPLES else ""
        log.info("left out %s sentences of boilerplate: %s%s", f"{n_sentences:,}", examples, more)
    return boilerplate


def without_repeats(
    wordings: Wordings, boilerplate: Sequence[str], min_documents: int | None, *, quiet: bool = False
) -> Tokens:
    """Empty the boilerplate, and the later copies of other repeated sentences, which would pass for phrases."""
    if min_documents is None:
        return wordings.tokens
    kept, lengths = ~wordings.sentences_in(boilerplate), np.diff(wordings.tokens.sentence_starts)
    copies = wordings.later_copies(min_documents) & kept
    share = lengths[copies].sum() / max(lengths[kept].sum(), 1)
    if share > _MUCH:
        if not quiet:
            log.warning("%.0f%% of the text is repeats: too much to be boilerplate, so it is kept", 100 * share)
        return wordings.tokens.keep_sentences(kept)
    if share and not quiet:
        log.info("left out %d copies of repeated sentences, %.1f%% of the text", copies.sum(), 100 * share)
    return wordings.tokens.keep_sentences(kept & ~copies)


def drop_sentences(corpus: Corpus, dropped: np.ndarray) -> Corpus:
    """The same documents without the sentences where `dropped` (S,) is true."""
    starts, kept = offsets([len(document.sentences) for document in corpus]).tolist(), (~dropped).tolist()

    def rest(document: Document, stays: list[bool]) -> Document:
        labels = document.sentence_labels and tuple(compress(document.sentence_labels, stays))
        return replace(document, sentences=tuple(compress(document.sentences, stays)), sentence_labels=labels)

    return corpus.with_documents(map(rest, corpus, (kept[first:end] for first, end in pairwise(starts))))
