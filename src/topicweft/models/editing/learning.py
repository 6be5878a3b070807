"""Learn the steps that make new topics: two from one topic's text, or some from the text that no topic fits."""

import numpy as np
from scipy import sparse

from topicweft.errors import InputError
from topicweft.models.editing.steps import Addition, Gains, Split, free_units, takes
from topicweft.models.editing.text import Placing, Text
from topicweft.models.phrase.base import as_shares
from topicweft.models.phrase.clusters import members_of
from topicweft.models.phrase.evidence import Reading, inverse_frequencies, tf_idf
from topicweft.models.phrase.subjects import find_subjects
from topicweft.models.phrase.unmixing import expected_counts

FEWEST_UNITS = 5  # for each new topic

_MUCH = 0.3  # of a unit; a topic's text is the units that have this much of it, or more of it than of any other
_UNMIXINGS, _PASSES = 4, 6
_SMOOTHING = 0.1
_LEAST_GAIN = 0.1  # nats a word
_OF_MISFITS, _OF_OTHERS = 0.15, 0.4  # the least gains, as parts of that of the new topic's middle unit


def topic_uses(counts: sparse.csr_array, shares: np.ndarray) -> np.ndarray:
    """(K + 1, terms): (units, terms) counts shared out among topics with these shares, and last the dropped ones."""
    shares = np.column_stack([shares, np.maximum(1 - shares.sum(axis=1), 0) * shares.any(axis=1)])
    uses = counts.T @ shares
    for _ in range(_UNMIXINGS if counts.nnz else 0):
        uses = expected_counts(uses / np.maximum(uses.sum(axis=0), 1e-300), counts, shares)
    return uses.T


def learn_split(text: Text, placing: Placing, topic: int, name: str) -> Split:
    shares = text.unit_shares(placing)
    uses, own = topic_uses(text.counts, shares), shares[:, topic]
    is_own = (own >= _MUCH) | ((own > 0) & (own >= shares.max(axis=1)))
    counts = text.counts[np.flatnonzero(is_own)]
    words = np.flatnonzero((np.bincount(counts.indices, minlength=counts.shape[1]) > 1) & (uses[topic] > 0))
    counts, weights = counts[:, words], as_shares(uses[:, words].T)[:, topic]
    counts = counts[np.flatnonzero(np.diff(counts.indptr))]
    if counts.shape[0] < 2 * FEWEST_UNITS:
        raise InputError(
            f"a split needs {2 * FEWEST_UNITS} {_units(text)} of the topic, but {name!r} has {counts.shape[0]} here"
        )
    # The words that these units owe to other topics must not decide the halves.
    halves = _cluster(text, counts, inverse_frequencies(counts) * weights, 2)
    if halves.min() == halves.max():
        raise InputError(f"the {_units(text)} of {name!r} are too much alike to be split")
    weighed, parts = sparse.csr_array(counts * weights), members_of(halves, 2).toarray().T.astype(float)
    parts = parts[:, np.argsort(-parts.sum(axis=0), kind="stable")]
    found = weighed.T @ parts
    for _ in range(_UNMIXINGS):  # a unit may have some of each half
        found = expected_counts(found / found.sum(axis=0), weighed, parts + 0.15)
    first, second = as_shares(found.T + _SMOOTHING)
    return Split(
        topic=topic,
        words=words.tolist(),
        weights=weights.round(4).tolist(),
        chances=np.clip(first / (first + second), 1e-4, 1 - 1e-4).round(4).tolist(),
        first=float(parts[:, 0].mean()),
    )


def learn_addition(text: Text, placing: Placing, n_topics: int) -> Addition:
    """A model turns away only a subject's plainest cases, so the new topics then gather the units like them."""
    gains = Gains(text)
    rows = np.flatnonzero(text.fits_none & free_units(text, placing) & (np.diff(gains.counts.indptr) > 0))
    check_enough(text, len(rows), n_topics)
    members = np.full(text.n_units, -1)
    members[rows] = _cluster(text, gains.counts[rows], inverse_frequencies(gains.counts), n_topics)
    for _ in range(_PASSES):
        found = gains.of(_shared_uses(gains.counts, members, n_topics), members)
        middles = [np.median(found[members == topic, topic]) for topic in range(n_topics) if topic in members]
        least = np.maximum(np.outer(middles, [_OF_MISFITS, _OF_OTHERS]), _LEAST_GAIN)
        if len(middles) == n_topics:
            members = takes(found, least, text, placing)
        if np.bincount(members + 1, minlength=n_topics + 1)[1:].min() < FEWEST_UNITS:
            fault = "no subject" if n_topics == 1 else f"fewer than {n_topics} subjects; ask for fewer"
            raise InputError(f"the {len(rows):,} {_units(text)} that no topic fits share {fault}")
    uses = _shared_uses(gains.counts, members, n_topics)
    words = np.flatnonzero(uses.any(axis=0))
    return Addition(words=words.tolist(), uses=uses[:, words].tolist(), least_gains=least.tolist())


def check_enough(text: Text, n_units: int, n_topics: int) -> None:
    if n_units < FEWEST_UNITS * n_topics:
        raise InputError(
            f"a new topic needs {FEWEST_UNITS} {_units(text)} that no topic fits, but this text has {n_units:,} "
            f"for the {n_topics} that were asked for"
        )


def _shared_uses(counts: sparse.csr_array, members: np.ndarray, n_topics: int) -> np.ndarray:
    """(N, V). A word of a single unit is left out, as it is of a model's vocabulary."""
    rows = members_of(members, n_topics)
    return (rows @ counts).toarray() * ((rows @ (counts > 0)).sum(axis=0) > 1)


def _cluster(text: Text, counts: sparse.csr_array, weights: np.ndarray, n_clusters: int) -> np.ndarray:
    """As a fit of PhraseCTM+ finds its subjects."""
    if n_clusters == 1:
        return np.zeros(counts.shape[0], dtype=int)
    lengths, settings = counts.sum(axis=1), text.fitted.settings
    reading = Reading(tf_idf(counts, weights.astype(np.float32)), lengths, np.zeros(len(lengths)), None)
    return find_subjects(reading, [n_clusters], None, settings.seed, settings.n_threads).clusters


def _units(text: Text) -> str:
    return "sentences" if text.by_sentence else "documents"
