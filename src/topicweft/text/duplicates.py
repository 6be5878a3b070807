"""Find documents that are copies or near copies of one another."""

import numpy as np
from scipy import sparse

from topicweft.corpus import Corpus
from topicweft.text.counting import number_runs, scramble
from topicweft.text.tokens import Tokens, tokenize

_BANDS = 32  # of two min-hashes each: a pair at a similarity of 0.5 shares no band once in 10,000 times
_NEIGHBOURS = 4  # a document is compared with this many others in a bucket, so that large buckets stay cheap
_PAIRS_AT_ONCE = 20_000


def count_duplicates(tokens: Tokens) -> int:
    """How many documents have the same words as an earlier one, with case and punctuation ignored."""
    starts = tokens.document_token_starts
    numbers = number_runs(tokens.ids, starts)[np.diff(starts) > 0]
    return len(numbers) - len(np.unique(numbers))


def near_duplicate_groups(corpus: Corpus, threshold: float = 0.5) -> np.ndarray:
    """(D,) int64 group numbers, counted from 0 in order of first appearance.

    Two documents are joined if their sets of word triples have a Jaccard similarity of `threshold` or more, with
    case and punctuation ignored and all numbers taken as one word. MinHash proposes the pairs and each is checked
    exactly. A document without words is a group of its own.
    """
    from scipy.sparse.csgraph import connected_components  # slow to import, and no fit needs it

    if not corpus:
        return np.zeros(0, dtype=np.int64)
    triples = _word_triples(corpus)
    sizes = np.diff(triples.indptr)
    first, second = _candidate_pairs(triples)
    alike = np.zeros(len(first), dtype=bool)
    for start in range(0, len(first), _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        shared = triples[first[part]].multiply(triples[second[part]]).sum(axis=1)
        alike[part] = shared >= threshold * (sizes[first[part]] + sizes[second[part]] - shared)
    links = sparse.coo_array((alike[alike], (first[alike], second[alike])), shape=(len(corpus), len(corpus)))
    return connected_components(links, directed=False)[1].astype(np.int64)


def _word_triples(corpus: Corpus) -> sparse.csr_array:
    """Which triples each document has. One starts at every word, so even a single word makes a triple."""
    tokens = tokenize(corpus)
    past_the_end, number = 0, 1
    codes = [code if any(map(str.isalpha, word)) else number for code, word in enumerate(tokens.types, start=2)]
    words = np.array(codes, dtype=np.uint64)[tokens.ids]
    starts = tokens.document_token_starts
    words_left = np.repeat(starts[1:], np.diff(starts)) - np.arange(len(words))
    hashes = np.zeros_like(words)
    for ahead in range(3):
        hashes = scramble(hashes + np.where(words_left > ahead, np.roll(words, -ahead), np.uint64(past_the_end)))
    distinct, columns = np.unique(hashes, return_inverse=True)
    present = np.ones(len(words), dtype=bool)
    triples = sparse.csr_array((present, columns, starts.copy()), shape=(len(corpus), len(distinct)))
    triples.sum_duplicates()
    return triples


def _candidate_pairs(triples: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    n_documents, n_triples = triples.shape
    documents = np.flatnonzero(np.diff(triples.indptr))
    pairs = [np.zeros(0, dtype=np.int64)]
    for band in range(_BANDS if len(documents) else 0):
        keys = np.zeros(len(documents), dtype=np.uint64)
        for row in (2 * band, 2 * band + 1):
            ranks = scramble(np.arange(row * n_triples, (row + 1) * n_triples, dtype=np.uint64))
            keys = scramble(keys + np.minimum.reduceat(ranks[triples.indices], triples.indptr[documents]))
        order = np.argsort(keys, kind="stable")
        keys, ordered = keys[order], documents[order]
        for gap in range(1, _NEIGHBOURS + 1):
            same_bucket = keys[gap:] == keys[:-gap]
            pairs.append(ordered[:-gap][same_bucket] * n_documents + ordered[gap:][same_bucket])
    return np.divmod(np.unique(np.concatenate(pairs)), n_documents)
