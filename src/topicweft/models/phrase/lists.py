"""Each topic's list: its own phrases, chosen so that together they cover its documents."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import ndtr

LISTED = 10

_CANDIDATES = 100  # of each topic
_SHRINKAGE = 5  # a term that n of the topic's documents hold is trusted by n / (n + this)
_HINTS_VOTES, _SIZES_VOTES = 5, 10  # as many as so many documents have
_MOST_DOUBT = 0.07
_SIGNIFICANT = 3  # standard deviations
_CAUTION = 8  # the power of the chance that a term is the topic's own
_VAGUE = 0.3  # what is left of a vague term's worth
_WHOLE = 0.7  # a term gives way to a longer one that is in this share of its documents


class Terms(NamedTuple):
    """The terms that lists are made of."""

    held: sparse.csc_array  # (D, terms) ones and zeros
    parts: sparse.csr_array  # (terms, terms) ones where the column's term is the row's, or lies within it
    is_vague: np.ndarray  # (terms,) bool
    hints: np.ndarray  # (terms, K) what else says which topic each belongs to; rows sum to 1


def weigh_by_documents(terms: Terms, shares: np.ndarray) -> np.ndarray:
    """(K, terms): the share of each topic's documents that hold a term, or 0 if the topic does not list it.

    `shares` is (D, K). A term is listed by one topic at most, so a list ends when its topic's own terms do.
    """
    spread, support = np.diff(terms.held.indptr), (terms.held.T @ shares).T
    owners, doubts = _owners(terms, shares)
    wholes, inner = terms.parts.nonzero()
    gives_way = (wholes != inner) & (spread[wholes] >= _WHOLE * spread[inner]) & (doubts[wholes] < _MOST_DOUBT)
    doubts[inner[gives_way]] = 1
    worth = np.where(terms.is_vague, _VAGUE, 1) * (1 - doubts) ** _CAUTION * (doubts < _MOST_DOUBT)
    overlaps, weights = sparse.csr_array(terms.parts + terms.parts.T), np.zeros(support.shape)
    for topic, (own, size) in enumerate(zip(support, shares.sum(axis=0), strict=True)):
        # How much more of the topic its documents have than others. A lone topic has all of every document.
        excess = own - spread * size / len(shares) * (len(support) > 1)
        gains = (owners == topic) * worth * excess * own / (own + _SHRINKAGE)
        best = np.flatnonzero(gains > 0)
        best = best[np.argsort(-gains[best] / np.sqrt(spread[best]), kind="stable")[:_CANDIDATES]]
        order = _covering(terms.held[:, best], gains[best], overlaps[best][:, best].toarray() > 0)
        weights[topic] = in_order(np.minimum(own / max(size, 1e-12), 1), best[order])
    return weights


def in_order(weights: np.ndarray, ranked: np.ndarray) -> np.ndarray:
    """The weights of the first ten `ranked` terms, and of later ones that would not displace them. The rest are 0."""
    first, later, kept = ranked[:LISTED], ranked[LISTED:], np.zeros(len(weights))
    listed = np.append(first, later[weights[later] < weights[first].min(initial=np.inf)])
    kept[listed] = weights[listed]
    return kept


def _owners(terms: Terms, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The topic that each term goes with most, and roughly the chance that in other documents it would be another.

    Each document votes half by its shares, and half for its largest topic. A rare term sways the few documents that
    hold it, so its hints vote too, and so do the sizes of the topics.
    """
    largest = sparse.csr_array((np.ones(len(shares)), shares.argmax(axis=1), np.arange(len(shares) + 1)), shares.shape)
    own_votes = (terms.held.T @ shares + (terms.held.T @ largest).toarray()) / 2
    votes = own_votes + _HINTS_VOTES * terms.hints + _SIZES_VOTES * largest.mean(axis=0)
    second, first = np.sort(np.pad(votes, ((0, 0), (1, 0))), axis=1)[:, -2:].T
    owners, spread = votes.argmax(axis=1), np.diff(terms.held.indptr)
    doubts = ndtr((second - first) / np.sqrt(spread + _HINTS_VOTES))
    # A term that is everywhere goes most with the largest topic, or with any by chance, and is not that topic's own.
    size, own = np.minimum(largest.mean(axis=0), 1)[owners], own_votes[np.arange(len(owners)), owners]
    beyond_chance = np.minimum(
        _SIGNIFICANT * np.sqrt(spread * size * (1 - size)), spread * np.minimum(size, (1 - size) / 2)
    )
    return owners, np.where(own - spread * size >= beyond_chance - 1e-6, doubts, 1)


def _covering(held: sparse.csc_array, gains: np.ndarray, overlaps: np.ndarray) -> list[int]:
    """Add in turn the term that most raises the correlation of the list with the topic's share.

    That favours one which other documents hold than those that are covered. None lies within another.
    """
    spread = np.diff(held.indptr)
    scatter = (held.T @ held).toarray() - np.outer(spread, spread) / held.shape[0]
    chosen, is_open = list[int](), np.ones(len(gains), dtype=bool)
    gain, variance, across = 0.0, 0.0, np.zeros(len(gains))
    while is_open.any():
        variances = variance + 2 * across + np.diag(scatter)
        best = int(np.where(is_open, (gain + gains) / np.sqrt(np.maximum(variances, 0.5)), -np.inf).argmax())
        chosen.append(best)
        gain, variance, across = gain + gains[best], variances[best], across + scatter[best]
        is_open &= ~overlaps[best]
    return chosen
