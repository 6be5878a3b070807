"""A corpus as flat arrays of lower-cased tokens, and the vocabularies and counts that are taken from them."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, pairwise

import numpy as np
from scipy import sparse

from topicweft.corpus import Corpus
from topicweft.ragged import members, offsets
from topicweft.text.words import Tokenizer, is_plain_word, is_segmented

INITIAL_CAPITAL, ALL_CAPITALS, NUMBER = 1, 2, 4
_SHORT_WORD = 2  # letters; a mark after one, as in "d'attente" or "St. Louis", does not end a user's phrase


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

    @cached_property
    def document_token_starts(self) -> np.ndarray:
        """(D + 1,) int64 into `ids`."""
        return self.sentence_starts[self.document_starts]

    def keep(self, kept: np.ndarray) -> "Tokens":
        """The same sentences, with only the tokens where `kept` (N,) is true."""
        return replace(
            self,
            ids=self.ids[kept],
            case=self.case[kept],
            joined=(self.joined & np.roll(kept, 1))[kept],
            sentence_starts=offsets(kept)[self.sentence_starts],
        )

    def keep_sentences(self, kept: np.ndarray) -> "Tokens":
        """The same documents, with the sentences where `kept` (S,) is false left empty."""
        return self if kept.all() else self.keep(np.repeat(kept, np.diff(self.sentence_starts)))


def tokenize(corpus: Corpus, tokenizer: Tokenizer | None = None) -> Tokens:
    """By default, with today's rules for the corpus's language."""
    tokenizer = tokenizer or Tokenizer(corpus.language)

    # Chunks, the stretches between white space, repeat so often that we parse each distinct one once. Those of
    # segmented documents are parsed differently, so they are numbered apart. Chunk 0 is the end of a sentence.
    new_number = count(1).__next__
    numbers: dict[bool, dict[str, int]] = {False: defaultdict(new_number), True: defaultdict(new_number)}
    chunks = array("i")
    for document in corpus:
        number_of = numbers[is_segmented(document.sentences)].__getitem__
        for sentence in document.sentences:
            chunks.extend(map(number_of, sentence.split()))
            chunks.append(0)
    distinct = sorted(
        (number, chunk, segmented) for segmented in numbers for chunk, number in numbers[segmented].items()
    )

    mark, end = -1, -2
    type_numbers: dict[str, int] = defaultdict(count().__next__)
    piece_ids, piece_case, piece_counts = [end], [0], [1]
    for _, chunk, segmented in distinct:
        pieces = tokenizer.pieces(chunk, segmented=segmented)
        piece_ids += [type_numbers[tokenizer.lower(piece)] if piece else mark for piece in pieces]
        piece_case += map(_case, pieces)
        piece_counts.append(len(pieces))

    positions = members(offsets(piece_counts), np.asarray(chunks, dtype=np.int32))
    stream = np.array(piece_ids, dtype=np.int32)[positions]
    is_token = stream >= 0
    return Tokens(
        types=list(type_numbers),
        ids=stream[is_token],
        case=np.array(piece_case, dtype=np.uint8)[positions[is_token]],
        joined=np.roll(is_token, 1)[is_token],
        sentence_starts=np.concatenate(([0], np.cumsum(is_token)[stream == end])),
        document_starts=offsets([len(document.sentences) for document in corpus]),
        tokenizer=tokenizer,
    )


def _case(piece: str) -> int:
    if not piece or (piece.isalpha() and piece.islower()):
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
    numbers = {word: number for number, word in enumerate(tokens.types)}
    paths = {phrase: [numbers.get(word, -1) for word in phrase.split(" ")] for phrase in sorted(phrases)}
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
    """Give equal runs of values equal numbers, from 0 in order of first appearance."""
    numbers: dict[bytes, int] = defaultdict(count().__next__)
    data, bounds = values.tobytes(), (starts * values.itemsize).tolist()
    return np.array([numbers[data[first:end]] for first, end in pairwise(bounds)], dtype=np.int64)


def count_matrix(ids: np.ndarray, starts: np.ndarray, n_terms: int) -> sparse.csr_array:
    """Counts with a row for each run of `ids`. Negative ids are unknown terms, and are left out."""
    known = ids >= 0
    counts = sparse.csr_array(
        (np.ones(known.sum(), dtype=np.int32), ids[known], offsets(known)[starts]), shape=(len(starts) - 1, n_terms)
    )
    counts.sum_duplicates()
    return counts


def choose_words(tokens: Tokens, stop_words: Collection[str], min_documents: int) -> list[str]:
    """Plain words in enough documents, the most widespread first."""
    counts = count_matrix(tokens.ids, tokens.document_token_starts, len(tokens.types))
    spread = np.bincount(counts.indices, minlength=len(tokens.types)).tolist()
    return [
        word
        for negated, word in sorted((-n, word) for n, word in zip(spread, tokens.types, strict=True))
        if -negated >= min_documents and word not in stop_words and is_plain_word(word)
    ]


def word_ids(tokens: Tokens, words: Sequence[str]) -> np.ndarray:
    """(N,) int32: each token's place in `words`, or -1."""
    places = {word: place for place, word in enumerate(words)}
    return np.array([places.get(word, -1) for word in tokens.types], dtype=np.int32)[tokens.ids]


def term_ids(tokens: Tokens, terms: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The places in `terms` of the known tokens, and where each sentence starts among them.

    A term of several words counts besides those words, and stands before them.
    """
    ids, starts = word_ids(tokens, terms), tokens.sentence_starts
    if found := find_phrases(tokens, terms):
        places = np.concatenate(list(found.values()))
        ids = np.insert(ids, places, np.repeat(list(map(terms.index, found)), list(map(len, found.values()))))
        starts = starts + np.searchsorted(np.sort(places), starts)
    return ids[ids >= 0], offsets(ids >= 0)[starts]
