"""Where a correlated model's topics start. Variational EM stays near its start, whereas a sampler roams."""

from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import sparse

from topicweft.kernels.gibbs.lda import Entries, sweep_entries
from topicweft.kernels.simd.lanes import LANES
from topicweft.models.phrase.clusters import ward_merges
from topicweft.runtime.progress import progress
from topicweft.runtime.threads import keeping_threads, map_together

_DOCUMENT_PRIOR = 5.0  # in all, shared among the topics; less for short documents
_TERM_PRIOR = 1 / 128
_SPARE = 0.2  # as a share of the topics
_USUAL_DRAWS, _USUAL_SWEEPS = 60_000_000, (100, 400)  # a small corpus can afford more sweeps
_HEAVIEST = 2  # the largest count that moves as one
_PARTS, _SMALLEST_BLOCK = (1, 2, 4, 8), 50_000


class Start(NamedTuple):
    counts: np.ndarray  # (terms, K) float32
    logits: np.ndarray  # (D, K), of the sample's documents


def first_topics(
    counts: sparse.csr_array, n_topics: int, n_sweeps: int | None, seed: int, n_threads: int | None
) -> Start:
    """The state after some Gibbs sweeps of LDA over (D, terms) counts.

    A sampler with exactly K topics often spends two on one subject and has none left for another. So the first half of
    the sweeps has spare topics, and the closest are then merged. The prior on terms falls by halves from the mean
    count, since a small one would hold each term where it began.
    """
    rng = np.random.default_rng(seed)
    entries = _in_pieces(counts.tocoo())
    if n_sweeps is None:
        n_sweeps = int(np.clip(_USUAL_DRAWS // entries.nnz, *_USUAL_SWEEPS))
    n_wide = n_topics + 2 + int(_SPARE * n_topics)
    topics = rng.integers(n_wide, size=entries.nnz, dtype=np.int32)
    mean_count = max(entries.data.sum() / (counts.shape[1] * n_topics), _TERM_PRIOR)
    early, late = np.array_split(2 ** np.linspace(np.log2(mean_count), np.log2(_TERM_PRIOR), n_sweeps).round(), 2)
    _sample(entries, topics, n_wide, early, rng, n_threads)
    topics = _merge(_tally(entries, 1, topics, n_wide), n_topics)[topics]
    _sample(entries, topics, n_topics, late, rng, n_threads)
    logits = np.log(_tally(entries, 0, topics, n_topics) + 0.1)
    return Start(_tally(entries, 1, topics, n_topics) + _TERM_PRIOR, logits - logits.mean(axis=1, keepdims=True))


def _in_pieces(entries: sparse.coo_array) -> sparse.coo_array:
    """Split large counts, since an entry moves as one."""
    n_pieces = np.ceil(entries.data / _HEAVIEST).astype(np.int32)
    weights = np.ceil(entries.data / n_pieces * 8).astype(np.float32) / 8  # eighths add up without rounding
    weights, rows, columns = (np.repeat(values, n_pieces) for values in (weights, *entries.coords))
    return sparse.coo_array((weights, (rows, columns)), shape=entries.shape)


def _tally(entries: sparse.coo_array, axis: int, topics: np.ndarray, n_topics: int) -> np.ndarray:
    """Each topic's count in each document (axis 0) or term (axis 1)."""
    shape = (entries.shape[axis], n_topics)
    return sparse.coo_array((entries.data, (entries.coords[axis], topics)), shape=shape).toarray()


def _sample(
    entries: sparse.coo_array,
    topics: np.ndarray,
    n_topics: int,
    term_priors: np.ndarray,
    rng: np.random.Generator,
    n_threads: int | None,
) -> None:
    """Blocks that share no document and no term are swept side by side, each with its own copy of the totals."""
    n_documents, n_terms = entries.shape
    document_prior = min(_DOCUMENT_PRIOR, float(entries.data.sum()) / n_documents / 5) / n_topics
    rounds, terms = _blocks(entries, topics)
    term_counts = _tally(entries, 1, topics, n_topics)[terms]
    document_counts = _tally(entries, 0, topics, n_topics) + document_prior
    totals = term_counts.sum(axis=0, dtype=float)

    def sweep(task: tuple[Entries, float, np.uint64]) -> np.ndarray:
        block, prior, seed = task
        before = totals + prior * n_terms
        after, work = before.copy(), np.empty((3, n_topics + LANES), dtype=np.float32)
        sweep_entries(block, term_counts, np.float32(prior), document_counts, after, seed, work)
        return after - before

    with progress("start", len(term_priors)) as advance, keeping_threads(n_threads):
        for prior in term_priors:
            for blocks in rounds:
                tasks = [(block, prior, np.uint64(rng.integers(1 << 63))) for _, block in blocks]
                totals += sum(map_together(sweep, tasks, n_threads))
            advance(1)
    for places, block in chain(*rounds):
        topics[places] = block.topics


def _blocks(entries: sparse.coo_array, topics: np.ndarray) -> tuple[list[list[tuple[np.ndarray, Entries]]], np.ndarray]:
    """Rounds of blocks, each with its entries' places, and the terms in the order that the blocks number them.

    Documents and terms are each cut into parts, whose number depends on the corpus alone.
    """
    n_parts = max(parts for parts in _PARTS if parts == 1 or entries.nnz >= parts**2 * _SMALLEST_BLOCK)
    by_frequency = np.argsort(-np.bincount(entries.col, minlength=entries.shape[1]), kind="stable")
    term_parts = (np.argsort(by_frequency) % n_parts).astype(np.int8)
    terms = by_frequency[np.argsort(term_parts[by_frequency], kind="stable")]
    numbers = np.argsort(terms).astype(np.int32)
    document_starts = np.searchsorted(entries.row, np.arange(entries.shape[0]))
    own_parts = (document_starts * n_parts // entries.nnz).astype(np.int8)[entries.row]
    keys = (term_parts[entries.col] - own_parts) % n_parts * n_parts + own_parts
    blocks = []
    for places in np.split(np.argsort(keys, kind="stable"), np.cumsum(np.bincount(keys, minlength=n_parts**2))[:-1]):
        documents, firsts = np.unique(entries.row[places], return_index=True)
        runs = documents.astype(np.int64), np.append(firsts, len(places))
        blocks.append((places, Entries(*runs, numbers[entries.col[places]], entries.data[places], topics[places])))
    return [blocks[first : first + n_parts] for first in range(0, len(blocks), n_parts)], terms


def _merge(term_counts: np.ndarray, n_topics: int) -> np.ndarray:
    """Each topic's number among `n_topics`, by Ward's method on the Hellinger distance."""
    sizes = term_counts.sum(axis=0) + 1e-6
    roots = np.sqrt(term_counts / sizes)
    return next(ward_merges(roots.T @ roots, sizes, [n_topics]))
