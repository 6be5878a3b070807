"""A corpus as flat arrays of lower-cased tokens, and the vocabularies and counts that are taken from them."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from heapq import merge
from itertools import count, pairwise, repeat
from typing import Any

import numpy as np
from scipy import sparse

from topicweft.arrays.ragged import members, offsets, places_among
from topicweft.corpus import Corpus
from topicweft.runtime.processes import map_in_processes, processes_for
from topicweft.runtime.threads import map_runs
from topicweft.text.chatter import without_chatter
from topicweft.text.usage import Usage
from topicweft.text.words import Tokenizer, is_plain_word, is_segmented

INITIAL_CAPITAL, ALL_CAPITALS, NUMBER = 1, 2, 4
_BATCH = 1 << 18  # chunks, whose arrays stay in the cache
_SHORT_WORD = 2  # letters; a mark after one, as in "d'attente" or "St. Louis", does not end a user's phrase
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


def find_phrases(tokens: Tokens, terms: Collection[str]) -> dict[str, np.ndarray]:
    """For each of the terms that has several words and is in the text, the tokens at which it starts.

    This is for a user's few stop phrases and seed phrases, so occurrences may overlap.
    """
    phrases = [term for term in terms if " " in term]
    if not phrases:
        return {}
    paths = {phrase: [tokens.type_numbers.get(word, -1) for word in phrase.split(" ")] for phrase in sorted(phrases)}
    is_short = np.array([len(word) <= _SHORT_WORD for word in tokens.types], dtype=bool)
    continues = np.append(tokens.joined | np.roll(is_short[tokens.ids], 1), False)
    continues[tokens.sentence_starts] = False

    candidates = np.flatnonzero(np.isin(tokens.ids, [path[0] for path in paths.values()]))
    candidates = candidates[np.argsort(tokens.ids[candidates], kind="stable")]
    first_words = tokens.ids[candidates]
    found = {}
    for phrase, path in paths.items():
        starts = candidates[slice(*np.searchsorted(first_words, [path[0], path[0] + 1]))]
        for ahead, word in enumerate(path[1:], start=1):
            starts = starts[continues[starts + ahead]]
            starts = starts[tokens.ids[starts + ahead] == word]
        if len(starts):
            found[phrase] = starts
    return found


def without_stop_phrases(tokens: Tokens, stop_words: Collection[str]) -> Tokens:
    """Take out the stop entries of several words. Single stop words stay, since a phrase may have one inside."""
    found = find_phrases(tokens, stop_words) if tokens.tokenizer.version > 1 else {}
    if not found:
        return tokens
    kept = np.ones(len(tokens.ids), dtype=bool)
    for phrase, starts in found.items():
        kept[starts[:, None] + np.arange(phrase.count(" ") + 1)] = False
    return tokens.keep(kept)


def number_runs(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Give equal runs of values equal numbers, from 0 in order of first appearance. It compares 64-bit hashes."""

    def hash_runs(first: int, end: int) -> np.ndarray:
        own = starts[first : end + 1] - starts[first]
        places = np.arange(own[-1]) - np.repeat(own[:-1], np.diff(own))
        sums = np.zeros(own[-1] + 1, dtype=np.uint64)
        np.cumsum(scramble(((places + 1) << 32 | values[starts[first] : starts[end]]).view(np.uint64)), out=sums[1:])
        return np.diff(sums[own])

    _, firsts, numbers = np.unique(np.concatenate(map_runs(hash_runs, starts)), return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[numbers]


def scramble(values: np.ndarray) -> np.ndarray:
    """A fixed permutation of the 64-bit integers that looks random (SplitMix64's last step)."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))


def count_matrix(ids: np.ndarray, starts: np.ndarray, n_terms: int) -> sparse.csr_array:
    """Counts with a row for each run of `ids`. Negative ids are unknown terms, and are left out."""
    blocks = map_runs(lambda first, end: _count(ids, starts[first : end + 1], n_terms), starts)
    return blocks[0] if len(blocks) == 1 else sparse.vstack(blocks, format="csr")


def _count(ids: np.ndarray, starts: np.ndarray, n_terms: int) -> sparse.csr_array:
    """Sorting whole numbers is several times as fast as SciPy's `sum_duplicates`."""
    n_rows = len(starts) - 1
    kind: Any = np.uint32 if (n_rows + 1) * (n_terms + 1) < 1 << 32 else np.int64
    row_keys = np.arange(n_rows + 1, dtype=kind) * kind(n_terms)
    ids = ids[starts[0] : starts[-1]]
    keys = np.repeat(row_keys[:-1], np.diff(starts)) + ids.astype(kind)
    keys = np.sort(keys[ids >= 0] if ids.min(initial=0) < 0 else keys)
    is_edge = np.ones(len(keys) + 1, dtype=bool)
    is_edge[1:-1] = keys[1:] != keys[:-1]
    edges = np.flatnonzero(is_edge)
    keys, index = keys[edges[:-1]], np.int32 if len(keys) < 1 << 31 else np.int64
    pointers = np.searchsorted(keys, row_keys)
    columns = (keys - np.repeat(row_keys[:-1], np.diff(pointers))).astype(index)
    return sparse.csr_array((np.diff(edges).astype(np.int32), columns, pointers.astype(index)), (n_rows, n_terms))


def document_counts(tokens: Tokens) -> np.ndarray:
    """How many documents hold each of the types."""
    counts = count_matrix(tokens.ids, tokens.document_token_starts, len(tokens.types))
    return np.bincount(counts.indices, minlength=len(tokens.types))


def choose_words(tokens: Tokens, stop_words: Collection[str], min_documents: int) -> list[str]:
    """Plain words in enough documents, the most widespread first."""
    spread = document_counts(tokens)
    common = sorted(np.flatnonzero(spread >= min_documents).tolist(), key=tokens.types.__getitem__)
    ranked = np.array(common, dtype=int)[np.argsort(-spread[common], kind="stable")].tolist()
    return [word for word in map(tokens.types.__getitem__, ranked) if word not in stop_words and is_plain_word(word)]


def word_ids(tokens: Tokens, words: Sequence[str]) -> np.ndarray:
    """(N,) int32: each token's place in `words`, or -1."""
    places = np.full(len(tokens.types) + 1, -1, dtype=np.int32)  # the last takes the words that the text lacks
    places[list(map(tokens.type_numbers.get, words, repeat(-1)))] = np.arange(len(words))
    starts = tokens.sentence_starts
    return np.concatenate(map_runs(lambda first, end: places.take(tokens.ids[starts[first] : starts[end]]), starts))


def term_ids(tokens: Tokens, terms: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The places in `terms` of the known tokens, and where each sentence starts among them.

    A term of several words counts besides those words, and stands before them.
    """
    ids, starts = word_ids(tokens, terms), tokens.sentence_starts
    if found := find_phrases(tokens, terms):
        places = np.concatenate(list(found.values()))
        ids = np.insert(ids, places, np.repeat(list(map(terms.index, found)), list(map(len, found.values()))))
        starts = starts + np.searchsorted(np.sort(places), starts)
    return ids[ids >= 0], places_among(ids >= 0, starts)
