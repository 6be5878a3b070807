"""Lay a corpus out for the correlated models: counts of words and phrases, with the linked ones set apart."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from topicweft.arrays.ragged import offsets
from topicweft.kernels.ctm.variational import Bags
from topicweft.phrases.encoded import PhraseCorpus
from topicweft.runtime.threads import chunk_bounds

_DOCUMENT_COST = 20  # in entries: a document's logits take work of their own, which is most of a short one's


class Counting(NamedTuple):
    """What a model reads. Terms are numbered words first, then phrases."""

    words: bool
    phrases: bool
    repeat_power: float = 1.0  # a term that a document has n times counts as n to this power
    phrase_weight: float = 1.0
    link_threshold: float = np.inf


class Counted(NamedTuple):
    """The D documents in which a model reads anything. The others have a likelihood of 1."""

    bags: Bags
    lengths: np.ndarray  # (D,)
    phrase_counts: sparse.csr_array  # (D, P)

    def split(self) -> list["Counted"]:
        runs = _bounds(self.bags)
        return [Counted(_take_run(self.bags, a, b), self.lengths[a:b], self.phrase_counts[a:b]) for a, b in runs]


def count_documents(
    data: PhraseCorpus, counting: Counting, evidence: sparse.csr_array | None = None
) -> tuple[Counted, sparse.csr_array]:
    """Also their counts as `count_terms` gives them."""
    lengths = np.diff(data.word_starts if counting.words else data.phrase_starts)
    data = data.take(np.flatnonzero(lengths))
    counts = count_terms(data, counting, None if evidence is None else evidence[np.flatnonzero(lengths)])
    return Counted(_set_links_apart(counts, data, counting), lengths[lengths > 0], data.phrase_counts()), counts


def count_terms(data: PhraseCorpus, counting: Counting, evidence: sparse.csr_array | None = None) -> sparse.csr_array:
    """(D, terms) weighted counts, which ignore the links. Any (D, K) tokens of `evidence` come last."""
    parts = [_damp(data.word_counts(), counting)] if counting.words else []
    if counting.phrases:
        parts.append(_damp(data.phrase_counts(), counting) * np.float32(counting.phrase_weight))
    return sparse.hstack(parts if evidence is None else [*parts, evidence], format="csr")


def bags_of_counts(counts: sparse.csr_array) -> Bags:
    """Bags with no links."""
    no_links = np.zeros(counts.shape[0] + 1, dtype=np.int64)
    arrays = counts.indptr.astype(np.int64), counts.indices.astype(np.int32), counts.data.astype(np.float32)
    return Bags(*arrays, link_starts=no_links, link_entries=no_links[:0])


def make_bags(data: PhraseCorpus, counting: Counting, evidence: sparse.csr_array | None = None) -> Bags:
    return _set_links_apart(count_terms(data, counting, evidence), data, counting)


def _set_links_apart(counts: sparse.csr_array, data: PhraseCorpus, counting: Counting) -> Bags:
    """From the `counts` that `count_terms` gives."""
    is_linked = data.link_scores[data.phrases] > counting.link_threshold
    if not is_linked.any():
        return bags_of_counts(counts)

    # A document's occurrences of one phrase are alike, so they make one link with a count.
    owners = np.repeat(np.arange(data.n_documents), np.diff(data.phrase_starts))[is_linked]
    keys = owners * len(data.phrase_list) + data.phrases[is_linked]
    _, firsts, repeats = np.unique(keys, return_index=True, return_counts=True)
    owners, phrases, spans = owners[firsts], data.phrases[is_linked][firsts], data.spans[is_linked][firsts]
    sizes = 1 + spans[:, 1] - spans[:, 0]
    heads = offsets(sizes)[:-1]
    terms = data.words[np.repeat(spans[:, 0] - 1 - heads, sizes) + np.arange(sizes.sum())]
    terms[heads] = len(data.vocabulary) + phrases
    weights = np.repeat(repeats.astype(np.float32) ** np.float32(counting.repeat_power), sizes)
    weights[heads] *= np.float32(counting.phrase_weight)

    term_owners = np.repeat(owners, sizes)
    counts = counts - sparse.csr_array((weights, (term_owners, terms)), shape=counts.shape)
    counts.data[counts.data < 1e-4] = 0
    counts.eliminate_zeros()
    linked_starts = offsets(np.bincount(term_owners, minlength=data.n_documents))
    places = counts.indptr[term_owners + 1]
    return Bags(
        starts=counts.indptr + linked_starts,
        terms=np.insert(counts.indices.astype(np.int32), places, terms),
        counts=np.insert(counts.data.astype(np.float32), places, weights),
        link_starts=offsets(np.bincount(owners, minlength=data.n_documents)),
        link_entries=np.diff(counts.indptr)[owners] + heads - linked_starts[owners],
    )


def split_bags(bags: Bags) -> list[Bags]:
    return [_take_run(bags, first, end) for first, end in _bounds(bags)]


def _bounds(bags: Bags) -> list[tuple[int, int]]:
    return chunk_bounds(bags.starts + _DOCUMENT_COST * np.arange(len(bags.starts)))


def split_like(rows: np.ndarray, chunks: Sequence[Bags]) -> list[np.ndarray]:
    """A row for each document, cut as the chunks are."""
    return [rows[first:end] for first, end in pairwise(offsets([len(chunk.starts) - 1 for chunk in chunks]))]


def _take_run(bags: Bags, first: int, end: int) -> Bags:
    starts, link_starts = bags.starts[first : end + 1], bags.link_starts[first : end + 1]
    entries, links = slice(starts[0], starts[-1]), slice(link_starts[0], link_starts[-1])
    return Bags(
        starts - starts[0],
        bags.terms[entries],
        bags.counts[entries],
        link_starts - link_starts[0],
        bags.link_entries[links],
    )


def _damp(counts: sparse.csr_array, counting: Counting) -> sparse.csr_array:
    weights = counts.data.astype(np.float32) ** np.float32(counting.repeat_power)
    return sparse.csr_array((weights, counts.indices, counts.indptr), shape=counts.shape)
