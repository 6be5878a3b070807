"""Fixed fifths of a corpus. Near-duplicates stay together, and no seed moves a document."""

import hashlib
from typing import NamedTuple

import numpy as np

from topicweft.corpus import Corpus
from topicweft.text.duplicates import near_duplicate_groups

DEVELOPMENT, ORDERING_TEST = 0, 1
_PARTS = 5


class Split(NamedTuple):
    train: Corpus
    test: Corpus


def fifths(corpus: Corpus, groups: np.ndarray | None = None) -> np.ndarray:
    """(D,) each document's fifth, from 0 to 4. Defaults are chosen on DEVELOPMENT, and results reported on the rest.

    It is a hash of the smallest id in the document's group of near-duplicates. So the fifths are only about equal,
    but a document keeps its fifth when the corpus is shuffled, or cut in a way that spares its group.
    """
    groups = near_duplicate_groups(corpus) if groups is None else groups
    smallest: dict[int, str] = {}
    for group, document in zip(groups, corpus, strict=True):
        smallest[group] = min(smallest.get(group, document.id), document.id)
    digests = (hashlib.sha256(smallest[group].encode(errors="replace")).digest() for group in groups)
    return np.array([int.from_bytes(digest) % _PARTS for digest in digests], dtype=int)


def ordering_split(corpus: Corpus, fifth: np.ndarray) -> Split:
    """The reported 80/20 split. No test document is a development document."""
    return _split(corpus, fifth != ORDERING_TEST, fifth == ORDERING_TEST)


def development_split(corpus: Corpus, fifth: np.ndarray) -> Split:
    """For choosing settings: test on the development fifth, and keep the ordering test documents out altogether."""
    return _split(corpus, (fifth != DEVELOPMENT) & (fifth != ORDERING_TEST), fifth == DEVELOPMENT)


def _split(corpus: Corpus, train: np.ndarray, test: np.ndarray) -> Split:
    return Split(corpus.take(np.flatnonzero(train)), corpus.take(np.flatnonzero(test)))
