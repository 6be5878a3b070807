"""Choose a vocabulary from a corpus's tokens, and find its words and phrases among them."""

import logging
from collections.abc import Collection, Sequence
from itertools import repeat

import numpy as np

from topicweft.arrays.ragged import places_among
from topicweft.runtime.threads import map_runs
from topicweft.text.counting import count_matrix
from topicweft.text.tokens import Tokens
from topicweft.text.words import is_plain_word

log = logging.getLogger(__name__)

_SHORT_WORD = 2  # letters; a mark after one, as in "d'attente" or "St. Louis", does not end a user's phrase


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


def choose_vocabulary(tokens: Tokens, stop_words: Collection[str], min_documents: int) -> list[str]:
    """As `choose_words`, but with every word if none is in enough documents."""
    vocabulary = choose_words(tokens, stop_words, min_documents)
    if not vocabulary and (vocabulary := choose_words(tokens, stop_words, 1)):
        log.warning("no word is in %d documents, so every word is kept", min_documents)
    return vocabulary
