"""Find passages that documents copy from one another: quotations, signatures, reposts and form letters."""

import numpy as np

from topicweft.phrases.encoded import PhraseCorpus

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # odd, and with well mixed bits
_SIEVE_BITS = 22


def without_repeated_passages(data: PhraseCorpus, passage_words: int | None) -> PhraseCorpus:
    """Only the first document that has a run of so many content words keeps it. None keeps every copy."""
    if passage_words is None:
        return data
    return data.keep_words(~repeated_words(data.words, data.word_starts, passage_words))


def repeated_words(words: np.ndarray, document_starts: np.ndarray, length: int) -> np.ndarray:
    """(N,) bool: the words that lie in a run of `length` which an earlier document has too."""
    firsts, documents, runs = shared_runs(words, document_starts, length)
    earliest = np.unique(runs, return_index=True)[1]
    repeated = np.zeros(len(words), dtype=bool)
    repeated[firsts[documents > documents[earliest][runs], None] + np.arange(length)] = True
    return repeated


def shared_runs(words: np.ndarray, document_starts: np.ndarray, length: int) -> tuple[np.ndarray, ...]:
    """Where runs of `length` words start, their documents, and numbers from 0 that equal runs share.

    Most runs that occur only once are left out.
    """
    n_runs = max(len(words) - length + 1, 0)
    hashes, values = np.zeros(n_runs, dtype=np.uint64), words.astype(np.uint64)
    for place in range(length):
        hashes += values[place : place + n_runs]
        hashes *= _MULTIPLIER
    # Numbering all the runs would be slow, so a table of the leading bits of those that recur sifts them first.
    ordered, recurs = np.sort(hashes), np.zeros(1 << _SIEVE_BITS, dtype=bool)
    recurs[ordered[1:][ordered[1:] == ordered[:-1]] >> np.uint64(64 - _SIEVE_BITS)] = True
    firsts = np.flatnonzero(recurs[hashes >> np.uint64(64 - _SIEVE_BITS)])
    documents = np.searchsorted(document_starts, firsts, side="right") - 1
    is_whole = firsts + length <= document_starts[documents + 1]
    firsts, documents = firsts[is_whole], documents[is_whole]
    return firsts, documents, np.unique(hashes[firsts], return_inverse=True)[1]
