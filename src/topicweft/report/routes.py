"""The ways that documents really take through a structure model's parts."""

from collections import Counter
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from topicweft.analysis.examples import AnnotatedCorpus

Route = tuple[int, ...]  # the parts of a document in their order, with each run of sentences as one step

_N_ROUTES, _N_BINS = 10, 10


class Routes(NamedTuple):
    """Of the documents that have more than one part."""

    of_document: dict[int, Route]  # by position
    commonest: list[tuple[Route, int]]  # those that several documents take, with their number
    n_different: int
    n_single: int  # the other documents that have topics
    openings: Counter[int]
    endings: Counter[int]


def find_routes(annotated: AnnotatedCorpus, has_topics: np.ndarray) -> Routes:
    routes = {}
    for position in np.flatnonzero(has_topics).tolist():
        topics = annotated.sentence_topics(position)
        if len(route := tuple(topic for topic, _ in groupby(topics[topics >= 0].tolist()))) > 1:
            routes[position] = route
    counts = Counter(sorted(routes.values()))  # sorted, so that ties do not depend on the documents' order
    commonest = [(route, count) for route, count in counts.most_common(_N_ROUTES) if count > 1]
    openings, endings = (Counter(sorted(route[end] for route in routes.values())) for end in (0, -1))
    return Routes(routes, commonest, len(counts), int(has_topics.sum()) - len(routes), openings, endings)


def position_rows(annotated: AnnotatedCorpus) -> list[dict[str, Any]]:
    """The topics that have sentences, the earliest on average first."""
    profiles = annotated.position_profiles(_N_BINS)
    means = profiles @ (np.arange(_N_BINS) + 0.5) / _N_BINS
    return [
        {"number": number, "profile": profiles[number].tolist(), "mean": means[number]}
        for number in np.argsort(means, kind="stable").tolist()
        if profiles[number].any()
    ]
