"""A corpus as flat arrays of lower-cased tokens."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from heapq import merge
from itertools import count, pairwise, repeat

import numpy as np

from topicweft.arrays.ragged import members, offsets, places_among
from topicweft.corpus import Corpus
from topicweft.runtime.processes import map_in_processes, processes_for
from topicweft.text.chatter import without_chatter
from topicweft.text.usage import Usage
from topicweft.text.words import Tokenizer, is_segmented

INITIAL_CAPITAL, ALL_CAPITALS, NUMBER = 1, 2, 4
_BATCH = 1 << 18  # chunks, whose arrays stay in the cache
_HEADLINE = 0.7  # the share of its words with a capital, over which a sentence is a title or a shout
_REMEMBERED = 6  # corpora
_remembering: ContextVar[Callable[..., "Tokens"] | None] = ContextVar("remembering", default=None)


@dataclass(frozen=True)
class Tokens:
    """N tokens in S sentences in D documents."""

    types: list[str]  # each distinct token, in order of first use
    ids: np.ndarray  # (N,) int32 into `types`
    case: np.ndarray  # (N,) uint8, a sum of INITIAL_CAPITAL, ALL_CAPITALS and NUMBER
    joined: np.ndarray  # (N,) bool: nothing but white space since the previous token of the same sentence
    sentence_starts: np.ndarray  # (S + 1,) int64 into `ids`
    document_starts: np.ndarray  # (D + 1,) int64 into the sentences
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    spellings: list[str] = field(default_factory=list)  # each distinct token as it is written, unless rules are plain
    spelled: np.ndarray | None = None  # (N,) int32 into `spellings`

    @cached_property
    def document_token_starts(self) -> np.ndarray:
        """(D + 1,) int64 into `ids`."""
        return self.sentence_starts[self.document_starts]

    @cached_property
    def type_numbers(self) -> dict[str, int]:
        return dict(zip(self.types, count()))

    @cached_property
    def case_tells(self) -> np.ndarray:
        """(N,) bool: a capital here would belong to the word, and not to its place or to a headline."""
        is_capital, lengths = self.case & INITIAL_CAPITAL > 0, np.diff(self.sentence_starts)
        is_lower = self.case == 0
        n_capitals, n_lower = (np.diff(places_among(one, self.sentence_starts)) for one in (is_capital, is_lower))
        is_headline = n_capitals - 1 > _HEADLINE * (n_capitals - 1 + n_lower)
        return ~is_capital | (self.joined & ~np.repeat(is_headline, lengths))

    def read_by(self, tokenizer: Tokenizer) -> "Tokens":
        """The same tokens, as the terms of another tokenizer."""
        if tokenizer == self.tokenizer:
            return self
        if self.spelled is None or tokenizer.usage.forms == self.tokenizer.usage.forms:
            return replace(self, tokenizer=tokenizer)
        if self.tokenizer.usage.forms:
            types, ids = _renumber([(tokenizer.terms(self.spellings), self.spelled)])
            return replace(self, types=types, ids=ids, tokenizer=tokenizer)
        # The types are in lower case already, and fewer than the spellings. Only acronyms go by their capitals.
        types, ids = _renumber([(tokenizer.usage.terms_of(self.types, tokenizer.language), self.ids)])
        for acronym in filter(str.isupper, tokenizer.usage.forms):
            if acronym in self.spellings:
                ids[self.spelled == self.spellings.index(acronym)] = len(types)
                types.append(acronym)
        return replace(self, types=types, ids=ids, tokenizer=tokenizer)

    def inflected(self) -> "Tokens":
        """The same tokens, with each form of a word as a type of its own."""
        return self.read_by(self.tokenizer.knowing(forms={}))

    def keep(self, kept: np.ndarray) -> "Tokens":
        """The same sentences, with only the tokens where `kept` (N,) is true."""
        return replace(
            self,
            ids=self.ids[kept],
            case=self.case[kept],
            joined=(self.joined & np.roll(kept, 1))[kept],
            sentence_starts=places_among(kept, self.sentence_starts),
            spelled=None if self.spelled is None else self.spelled[kept],
        )

    def keep_sentences(self, kept: np.ndarray) -> "Tokens":
        """The same documents, with the sentences where `kept` (S,) is false left empty."""
        return self if kept.all() else self.keep(np.repeat(kept, np.diff(self.sentence_starts)))


def tokenize(corpus: Corpus, tokenizer: Tokenizer | None = None) -> Tokens:
    """By default, with the plain rules for the corpus's language."""
    tokenizer = tokenizer or Tokenizer(corpus.language)
    bare = replace(tokenizer, usage=Usage(speakers=tokenizer.usage.speakers))
    documents = tuple(tuple(document.sentences) for document in corpus)
    return (_remembering.get() or _tokenize_all)(bare, documents).read_by(tokenizer)


@contextmanager
def remembering_tokens() -> Iterator[None]:
    """For experiments, which fit and score the same few corpora many times. Tokenising would take half of that time."""
    token = _remembering.set(lru_cache(_REMEMBERED)(_tokenize_all))
    try:
        yield
    finally:
        _remembering.reset(token)


def _tokenize_all(tokenizer: Tokenizer, documents: Sequence[tuple[str, ...]]) -> Tokens:
    ends = offsets([sum(map(len, sentences)) for sentences in documents])
    work = int(ends[-1]) // 2  # it takes less time than splitting the same text
    cuts = np.searchsorted(ends, np.linspace(0, ends[-1], processes_for(work) + 1)[1:-1]).tolist()
    batches = [documents[first:end] for first, end in pairwise([0, *cuts, len(documents)])]
    return _concatenate(map_in_processes(partial(_tokenize, tokenizer), batches, work))


def _concatenate(parts: list[Tokens]) -> Tokens:
    if len(parts) == 1:
        return parts[0]
    types, ids = _renumber([(part.types, part.ids) for part in parts])
    written = [(part.spellings, part.spelled) for part in parts if part.spelled is not None]
    spellings, spelled = _renumber(written) if written else ([], None)
    return Tokens(
        types=types,
        ids=ids,
        case=np.concatenate([part.case for part in parts]),
        joined=np.concatenate([part.joined for part in parts]),
        sentence_starts=offsets(np.concatenate([np.diff(part.sentence_starts) for part in parts])),
        document_starts=offsets(np.concatenate([np.diff(part.document_starts) for part in parts])),
        tokenizer=parts[0].tokenizer,
        spellings=spellings,
        spelled=spelled,
    )


def _renumber(parts: list[tuple[list[str], np.ndarray]]) -> tuple[list[str], np.ndarray]:
    """One list of distinct strings and one array that points into it, from several lists and their arrays."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    ids = [np.fromiter(map(numbers.__getitem__, strings), np.int32, len(strings))[own] for strings, own in parts]
    return list(numbers), np.concatenate(ids)


def _tokenize(tokenizer: Tokenizer, documents: Sequence[tuple[str, ...]]) -> Tokens:
    # Chunks, the stretches between white space, repeat so often that we parse each distinct one once. Those of
    # segmented documents are parsed differently, so they are numbered apart. Chunk 0 is the end of a sentence.
    new_number = count(1).__next__
    numbers: dict[bool, dict[str, int]] = {False: defaultdict(new_number), True: defaultdict(new_number)}
    chunks, is_plain, speakers = array("i"), tokenizer.is_plain, tokenizer.usage.speakers
    for sentences in documents:
        number_of = numbers[is_segmented(sentences)].__getitem__
        for sentence in sentences:
            chunks.extend(map(number_of, (sentence if is_plain else without_chatter(sentence, speakers)).split()))
            chunks.append(0)
    distinct = merge(*(zip(numbers[kind].values(), numbers[kind], repeat(kind)) for kind in numbers))

    # Pieces repeat too. The first two stand for the end of a sentence and for a mark.
    piece_numbers: dict[str, int] = defaultdict(count(2).__next__, {"\n": 0, "": 1})
    pieces, starts = ["\n"], [0, 1]
    for _, chunk, segmented in distinct:
        pieces += tokenizer.pieces(chunk, segmented=segmented)
        starts.append(len(pieces))
    listed = np.fromiter(map(piece_numbers.__getitem__, pieces), np.int32)
    batches, bounds = np.array_split(np.asarray(chunks, dtype=np.int32), 1 + len(chunks) // _BATCH), np.array(starts)
    stream = np.concatenate([listed[members(bounds, batch)] for batch in batches])
    words, type_numbers = list(piece_numbers)[2:], defaultdict[str, int](count().__next__)
    types = np.array([0, 0, *map(type_numbers.__getitem__, map(tokenizer.lower, words))], dtype=np.int32)
    is_token = stream > 1
    tokens = stream[is_token]
    return Tokens(
        types=list(type_numbers),
        ids=types[tokens],
        case=np.array([0, 0, *map(_case, words)], dtype=np.uint8)[tokens],
        joined=np.roll(is_token, 1)[is_token],
        sentence_starts=places_among(is_token, np.append(0, np.flatnonzero(stream == 0))),
        document_starts=offsets(list(map(len, documents))),
        tokenizer=tokenizer,
        spellings=[] if is_plain else words,
        spelled=None if is_plain else tokens - 2,
    )


def _case(piece: str) -> int:
    if piece.isalpha() and piece.islower():
        return 0
    is_number = piece[:1].isdigit() and not any(map(str.isalpha, piece))
    return INITIAL_CAPITAL * piece[:1].isupper() + ALL_CAPITALS * piece.isupper() + NUMBER * is_number
