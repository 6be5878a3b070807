"""Fit PhraseCTM at several settings of its links. The start takes most of a fit and reads no link, so they share it."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from typing import Any

from scipy import sparse

from topicweft.models.phrase.phrasectm import PhraseCTM
from topicweft.models.phrase.start import Start
from topicweft.phrases.encoded import PhraseCorpus


def fit_from_one_start(data: PhraseCorpus, points: Iterable[dict[str, Any]], n_threads: int) -> Iterator[PhraseCTM]:
    """A model for each point's settings, which may differ in the links alone."""
    starts: list[Start] = []

    class Point(PhraseCTM):
        def _start(self, sample: PhraseCorpus, counts: sparse.csr_array, n_topics: int) -> Start:
            if not starts:
                starts.append(super()._start(sample, counts, n_topics))
            return deepcopy(starts[0])

    return (Point(**settings, n_threads=n_threads).fit(data) for settings in points)
