"""Topic shares without the blur that shrinks their differences. They are noisier, and can leave the range 0 to 1."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from topicweft.arrays.ragged import owners
from topicweft.corpus import Corpus
from topicweft.models.phrase.unmixing import expected_counts
from topicweft.models.sentence_labels import label_key
from topicweft.models.structure.base import StructureModel

_PRIOR_USES = 3.0  # of a word, spread like the corpus, beside those in other documents
_CONTEXT_PRIOR = 20.0
_RIDGE = 0.002  # keeps two topics that are nearly one from giving endless effects
_CELLS = 4_000_000  # in a table with a row for each word of each document
_FOLDS = 5
_ROUNDING = 1e-3
_ANCHOR_USES, _ANCHOR_SHARE = 3000, (0.02, 0.1)
_TOO_WIDE, _MOST_STRETCH, _WILD = 1.05, 2.0, 2.5
_FEW_LABELS = 10  # sentences of a topic
_LEAST_AGREEMENT = 0.4  # the correlation, over the documents, of a topic's corrected share with its plain one


class Unblurred(NamedTuple):
    shares: np.ndarray  # (D, K)
    stretch: float  # the factor by which anchor words stretched the differences
    least: float = 1.0  # the smallest part of these differences that the anchors leave possible

    def is_identified(self, plain: np.ndarray) -> np.ndarray:
        """(K,) bool. False where the correction is mostly noise or other topics, or its stretch found no limit."""
        one, other = (table - table.mean(axis=0) for table in (self.shares, plain))
        bound = np.linalg.norm(one, axis=0) * np.linalg.norm(other, axis=0)
        return ((one * other).sum(axis=0) > _LEAST_AGREEMENT * bound) & (self.stretch < _MOST_STRETCH)


def unmix(shares: np.ndarray, confusion: np.ndarray) -> np.ndarray:
    """Undo a (K, K) confusion, whose row k is the mean that is measured where the truth is topic k."""
    return np.linalg.solve(((1 - _RIDGE) * confusion + _RIDGE * np.eye(len(confusion))).T, shares.T).T


def confusion_of(truth: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """From (N, K) probabilities of the true topics, and what was measured. A topic that is never true keeps itself."""
    return _row_shares(truth.T @ measured)


def _row_shares(totals: np.ndarray) -> np.ndarray:
    totals = totals + 1e-6 * np.eye(len(totals))
    return totals / totals.sum(axis=1, keepdims=True)


def with_dropped(shares: np.ndarray, totals: np.ndarray | float = 1) -> np.ndarray:
    """With one more column for the topics that an edit has dropped, if any, since their text confuses the others'."""
    rest = np.maximum(totals - shares.sum(axis=1), 0)
    return np.column_stack([shares, rest]) if rest.max(initial=0) > _ROUNDING else shares


def unconfused_shares(model: StructureModel, corpus: Corpus) -> Unblurred:
    """Labelled sentences that the fit never saw give the confusion, or else the posteriors' own doubt."""
    posteriors = model.sentence_posteriors(corpus.without_labels())
    if model.edits_:
        posteriors = with_dropped(posteriors, ~model.without_boilerplate(corpus)[1])
    numbers = {label_key(name): number for number, name in enumerate(model.topic_names_)}
    labels = (label for one in corpus for label in one.sentence_labels or [None] * len(one.sentences))
    documents = owners(np.cumsum([0, *(len(document.sentences) for document in corpus)]))
    known = np.array([numbers.get(label_key(label), -1) if label else -1 for label in labels])
    truth = (known[:, None] == np.arange(posteriors.shape[1])) * (~model.was_labelled(corpus))[documents, None] * 1.0
    is_labelled = truth.sum(axis=0)[:, None] >= _FEW_LABELS
    confusion = np.where(is_labelled, confusion_of(truth, posteriors), confusion_of(posteriors, posteriors))
    sums = sparse.csr_array((np.ones(len(documents)), (documents, np.arange(len(documents))))) @ posteriors
    return Unblurred(unmix(sums / sums.sum(axis=1, keepdims=True), confusion)[:, : model.n_topics_], 1.0)


def length_free_shares(counts: sparse.csr_array, shares: np.ndarray, topics: np.ndarray | None) -> np.ndarray:
    """(D, K) stand-ins for the shares, from the arguments of `unblurred_shares`.

    A model draws a short document's shares toward its prior. These are means over the words' votes, so leaving out
    words at random does not change what they are expected to be.
    """
    votes = _Votes(counts.astype(float), shares, topics)
    means = np.vstack([words.document_means(cast) for words, _, cast in votes.of(_blocks(counts, shares))])
    means, centred = means - means.mean(axis=0), shares - shares.mean(axis=0)
    fitted = means @ np.linalg.lstsq(means, centred, rcond=1e-8)[0]
    explained = fitted.var(axis=0) / np.maximum(centred.var(axis=0), 1e-300)
    return shares.mean(axis=0) + fitted / np.maximum(explained, 0.1)  # since a regression shrinks differences


def _blocks(counts: sparse.csr_array, shares: np.ndarray) -> list[np.ndarray]:
    return np.array_split(np.arange(len(shares)), min(len(shares), 1 + counts.nnz * shares.shape[1] // _CELLS))


def unblurred_shares(counts: sparse.csr_array, shares: np.ndarray, topics: np.ndarray | None) -> Unblurred:
    """From (D, V) word counts with no empty row, a model's shares and its (K, V) topics, if it has them.

    Each word votes for the topics that it has in other documents. The mean vote owes nothing to a prior, and its blur
    is known, so it can be undone.
    """
    votes = _Votes(counts.astype(float), shares, topics)
    blocks = _blocks(counts, shares)
    totals, means = np.zeros((shares.shape[1],) * 2), []
    for words, truth, cast in votes.of(blocks):
        totals += truth.T @ cast
        means.append(words.document_means(cast))
    confusion = _row_shares(totals)
    some = np.arange(0, len(shares), len(blocks))
    words, _, cast = next(votes.of([some]))
    voted = unmix(np.vstack(means), confusion)
    stretch, least, anchored = _stretch(words, unmix(cast, confusion), shares[some])
    # The anchors' own shares also mend topics that lean to one side, but they can be wild.
    is_tame = len(blocks) == 1 and (anchored.std(axis=0) <= _WILD * stretch * voted.std(axis=0)).all()
    return Unblurred(
        anchored if is_tame and 1 < stretch < _MOST_STRETCH else _stretched(voted, stretch), stretch, least
    )


def _stretched(shares: np.ndarray, factor: float) -> np.ndarray:
    return shares.mean(axis=0) + factor * (shares - shares.mean(axis=0))


class _Words:
    """The N nonzero counts of some documents. Tables have a row for each."""

    def __init__(self, counts: sparse.csr_array) -> None:
        self.words, self.counts, self.documents = counts.indices, counts.data, owners(counts.indptr)
        entries, self._lengths = np.arange(counts.nnz), counts.sum(axis=1)
        self._by_document = sparse.csr_array((counts.data, entries, counts.indptr), (counts.shape[0], counts.nnz))
        self.by_word = sparse.csr_array((np.ones(counts.nnz), (self.words, entries)), (counts.shape[1], counts.nnz))
        self.paired = self.counts * (self._lengths > 1)[self.documents]

    def document_means(self, table: np.ndarray) -> np.ndarray:
        return self._by_document @ table / self._lengths[:, None]

    def of_others(self, table: np.ndarray) -> np.ndarray:
        """The mean over the document's other tokens, which shares no sampling noise with this one."""
        return ((self._by_document @ table)[self.documents] - table) / np.maximum(self._lengths - 1, 1)[
            self.documents, None
        ]


class _Votes:
    def __init__(self, counts: sparse.csr_array, shares: np.ndarray, topics: np.ndarray | None) -> None:
        self._counts, self._shares = counts, shares
        uses = counts.T @ shares if topics is None else topics.T.astype(float)
        for _ in range(10 if topics is None else 3):  # these documents' own counts, without the model's smoothing
            self._topics = uses / np.maximum(uses.sum(axis=0), 1e-300)
            uses = expected_counts(self._topics, counts, shares)
        self._uses = uses + _PRIOR_USES * uses.sum(axis=0) / uses.sum()

    def of(self, blocks: list[np.ndarray]) -> Iterator[tuple[_Words, np.ndarray, np.ndarray]]:
        """For each block of documents: its words, their (N, K) expected counts, and their (N, K) votes."""
        for block in blocks:
            words = _Words(self._counts[block])
            own = self._shares[block][words.documents] * self._topics[words.words]
            own *= (words.counts / np.maximum(own.sum(axis=1), 1e-300))[:, None]
            elsewhere = self._uses[words.words] - own
            yield words, own, elsewhere / elsewhere.sum(axis=1, keepdims=True)


def _stretch(words: _Words, votes: np.ndarray, shares: np.ndarray) -> tuple[float, float, np.ndarray]:
    """A factor for the differences in the votes, the least part of them that is real, and the shares by anchor words.

    Where a topic's most exclusive words have died out its share should be 0, but some models still give it one. Anchors
    chosen in other documents can only understate that, so they decide whether to stretch at all. Those chosen in all
    the documents say by how much. A model that gives mixed documents to one topic errs the other way, so that its
    differences are too large. The truth then lies between the anchors' and the votes'.
    """
    centred, others, voted = shares - shares.mean(axis=0), words.of_others(votes), words.document_means(votes)
    usual = np.vdot(voted, centred)
    if words.paired.sum() < 50 * votes.shape[1] or not usual > 1e-9:
        return 1.0, 1.0, voted
    hits, folds = np.zeros_like(votes), words.documents % _FOLDS
    for fold in range(_FOLDS):
        hits[folds == fold] = _anchors(words, others, folds != fold)[words.words[folds == fold]]
    least = float(np.vdot(_by_anchors(words, votes, hits), centred) / usual)
    hits = _anchors(words, others, folds >= 0)[words.words]
    if not least > _TOO_WIDE:
        likely = np.vdot(_by_anchors(words, votes, hits), centred) / usual
        stretch = (1 + float(np.clip(max(likely, least), 1 / _MOST_STRETCH, 1))) / 2
        return stretch, float(np.clip(least / stretch, 1 / _MOST_STRETCH, 1)), voted
    beside = words.of_others(hits) * words.paired[:, None]
    contexts = (words.by_word @ beside)[words.words] - beside + _CONTEXT_PRIOR * beside.sum(axis=0) / words.paired.sum()
    contexts /= ((words.by_word @ words.paired)[words.words] - words.paired + _CONTEXT_PRIOR)[:, None]
    totals = contexts @ np.linalg.lstsq(contexts, np.ones(len(contexts)), rcond=None)[0]  # since shares add up to 1
    anchored = _by_anchors(words, contexts / np.maximum(totals, 0.1)[:, None], hits)
    return float(np.clip(np.vdot(anchored, centred) / usual, 1, _MOST_STRETCH)), 1.0, anchored


def _anchors(words: _Words, others: np.ndarray, is_seen: np.ndarray) -> np.ndarray:
    """(V, K) ones at the words whose neighbours lean most surely to each topic."""
    weights = words.paired * is_seen
    uses, mean = words.by_word @ weights, words.paired @ others / words.paired.sum()
    leans = (
        words.by_word
        @ ((others - mean) * weights[:, None])
        / np.maximum(uses, 1)[:, None]
        / (others.std(axis=0) + 1e-12)
    )
    surely = leans - 3 / np.sqrt(np.maximum(words.by_word @ is_seen, 1))[:, None]
    order = np.argsort(-np.where(leans == leans.max(axis=1, keepdims=True), surely, -np.inf), axis=0, kind="stable")
    room = np.clip(_ANCHOR_USES / words.paired.sum(), *_ANCHOR_SHARE) * uses.sum() * np.maximum(mean, 0.02)
    anchors = np.zeros_like(leans)
    np.put_along_axis(anchors, order, uses[order].cumsum(axis=0) - uses[order] < room, axis=0)
    return anchors


def _by_anchors(words: _Words, signals: np.ndarray, hits: np.ndarray) -> np.ndarray:
    """(D, K) the mixtures of the (N, K) signals that are in proportion to each topic's anchors, and add up to 1."""
    instruments = words.of_others(signals).T * words.paired
    rates = np.linalg.lstsq(instruments @ signals, instruments @ hits, rcond=None)[0]
    scales = np.linalg.lstsq(instruments @ hits, instruments.sum(axis=1), rcond=None)[0]
    return words.document_means(signals) @ (rates * scales)
