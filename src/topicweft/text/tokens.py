"""Split a corpus into lower-cased tokens, held as flat arrays; choose a vocabulary, and count it."""

import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
import regex
from scipy import sparse

from topicweft.corpus import Corpus
from topicweft.ragged import members, offsets

INITIAL_CAPITAL, ALL_CAPITALS, NUMBER = 1, 2, 4

# Chinese and Japanese have no spaces: each character is a token, and phrase mining finds the words.
_UNSPACED = r"\p{Han}\p{Hiragana}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]"
_PIECE = regex.compile(
    rf"""(?P<token>
        (?:https?://|www\.)[^\s<>"]*[\w/]
      | \w[\w.+-]{{0,63}}@[\w-]+(?:\.[\w-]+)+
      | (?:\p{{L}}\.){{2,}}(?!{_LETTER})
      | (?:[cdjlmnst]|qu|[dn]ell|all|un)(?='[aeiouhàâéèêîôû]\p{{L}})  # the article in "l'hôtel"
      | {_LETTER}+(?:(?:['&_\u200c\u200d-]|(?<=\d)[.,](?=\d)){_LETTER}+)*
      | [{_UNSPACED}]
    ) | \S""",
    regex.VERBOSE | regex.VERSION1 | regex.IGNORECASE,
)
# Most text is a Latin word or a number among plain marks. This gives the same pieces for those, many times faster.
_LATIN = "[0-9A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f]++"
_MARKS = r"""([,.;:!?"()\[\]%$]*+)"""
_USUAL = re.compile(rf"{_MARKS}({_LATIN}(?:(?:-|(?<=[0-9])[.,](?=[0-9])){_LATIN})*+(?:'s)?){_MARKS}")
# Applied before NFKC, which would turn an acute accent into a space and a trade mark sign into letters.
_SAME_MARKS = str.maketrans("\u2019\u00b4\u2010\u2011\u2122", "''--\u00ae", "\u00ad\u200b\u200e\u200f\ufe0f\ufeff")
_SENTENCE_END = "\n"  # never a piece, since pieces hold no white space


@dataclass(frozen=True)
class Tokens:
    """N tokens in S sentences in D documents."""

    types: list[str]  # each distinct token, in order of first use
    ids: np.ndarray  # (N,) int32 into `types`
    case: np.ndarray  # (N,) uint8, a sum of INITIAL_CAPITAL, ALL_CAPITALS and NUMBER
    joined: np.ndarray  # (N,) bool: nothing but white space since the previous token of the same sentence
    sentence_starts: np.ndarray  # (S + 1,) int64 into `ids`
    document_starts: np.ndarray  # (D + 1,) int64 into the sentences

    @cached_property
    def document_token_starts(self) -> np.ndarray:
        """(D + 1,) int64 into `ids`."""
        return self.sentence_starts[self.document_starts]


def is_plain_word(token: str) -> bool:
    """False for numbers and for web and e-mail addresses."""
    return any(map(str.isalpha, token)) and not ("@" in token or token.startswith(("http:", "https:", "www.")))


def _pieces(text: str) -> list[str]:
    """Tokens in their own case, with "" for each punctuation mark."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.translate(_SAME_MARKS))
    elif text.isalnum():
        return [text]
    if usual := _USUAL.fullmatch(text):
        before, word, after = usual.groups()
        return [""] * len(before) + [word] + [""] * len(after)
    return _PIECE.findall(text)


def _case(piece: str) -> int:
    if not piece or (piece.isalpha() and piece.islower()):
        return 0
    is_number = piece[:1].isdigit() and not any(map(str.isalpha, piece))
    return INITIAL_CAPITAL * piece[:1].isupper() + ALL_CAPITALS * piece.isupper() + NUMBER * is_number


def split_words(text: str) -> list[str]:
    """The tokens of one string, such as a phrase or a seed word, as `tokenize` finds them."""
    return [piece.lower() for chunk in text.split() for piece in _pieces(chunk) if piece]


def tokenize(corpus: Corpus) -> Tokens:
    # Stretches between white space repeat so often that we parse each distinct one once.
    chunk_numbers: dict[str, int] = defaultdict(count(1).__next__, {_SENTENCE_END: 0})
    chunks = array("i")
    for document in corpus:
        for sentence in document.sentences:
            chunks.extend(map(chunk_numbers.__getitem__, sentence.split()))
            chunks.append(0)

    mark, end = -1, -2
    type_numbers: dict[str, int] = defaultdict(count().__next__)
    piece_ids, piece_case, piece_counts = [end], [0], [1]
    for chunk in list(chunk_numbers)[1:]:
        pieces = _pieces(chunk)
        piece_ids += [type_numbers[piece.lower()] if piece else mark for piece in pieces]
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
    )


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
