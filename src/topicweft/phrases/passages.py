"""Find passages that documents copy from one another: quotations, signatures, reposts and form letters."""

import numpy as np

from topicweft.phrases.encoded import PhraseCorpus
from topicweft.ragged import owners

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # odd, and with well mixed bits


def without_repeated_passages(data: PhraseCorpus, passage_words: int | None) -> PhraseCorpus:
    """Only the first document that has a run of so many content words keeps it. None keeps every copy."""
    if passage_words is None:
        return data
    return data.keep_words(~repeated_words(data.words, data.word_starts, passage_words))


def repeated_words(words: np.ndarray, document_starts: np.ndarray, length: int) -> np.ndarray:
    """(N,) bool: the words that lie in a run of `length` which an earlier document has too."""
    documents = owners(document_starts)
    n_runs = max(len(words) - length + 1, 0)
    hashes = np.zeros(n_runs, dtype=np.uint64)
    for place in range(length):
        hashes = hashes * _MULTIPLIER + words[place : place + n_runs].astype(np.uint64)
    firsts = np.flatnonzero(documents[:n_runs] == documents[length - 1 :])
    _, earliest, runs = np.unique(hashes[firsts], return_index=True, return_inverse=True)
    copies = firsts[documents[firsts] > documents[firsts[earliest]][runs]]
    repeated = np.zeros(len(words), dtype=bool)
    for place in range(length):
        repeated[copies + place] = True
    return repeated
