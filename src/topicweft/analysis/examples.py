"""Documents and sentences to read: the most typical of each topic, and those in the most unusual order."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

from topicweft.corpus import Corpus
from topicweft.errors import SettingsError
from topicweft.io import read_corpus
from topicweft.models.base import TopicModel
from topicweft.models.structure.base import StructureModel
from topicweft.progress import progress
from topicweft.ragged import offsets
from topicweft.text.tokens import Tokens, is_plain_word, tokenize

_ALIKE, _COPY = 0.6, 0.95  # cosines with a text that is already chosen
_USUAL_LENGTHS = (35, 85)  # percentiles
_N_TERMS, _ENOUGH_TERMS = 20, 3
_SHORTLIST = 100  # texts of a topic that are searched for its top terms
_N_SHUFFLES = 50
_FEWEST_SENTENCES = 3  # two sentences have only two orders, so neither stands out


class Example(NamedTuple):
    position: int  # among the corpus's documents, or among all of its sentences
    score: float


def typical_documents(model: TopicModel, corpus: Any, n: int = 5) -> pd.DataFrame:
    """Up to n documents for each topic, best first: `topic_number`, `topic`, `id`, `score` (0 to 1) and `text`.

    The score is the topic's share of the document, times how well its words match the topic's other documents, less
    for an unusual length or few of the top terms. Near copies are left out. A document can stand for several topics.
    """
    reading = Excerpts(model, read_corpus(corpus))
    ids, texts = [document.id for document in reading.corpus], [document.text for document in reading.corpus]
    return _table(model, reading.typical_documents(n), ids, texts)


def typical_sentences(model: TopicModel, corpus: Any, n: int = 5) -> pd.DataFrame:
    """As `typical_documents`, among the sentences that `annotate` gives each topic. `id` is their document's."""
    reading = Excerpts(model, read_corpus(corpus))
    ids = [document.id for document in reading.corpus for _ in document.sentences]
    return _table(model, reading.typical_sentences(n), ids, reading.sentences)


def unusual_orders(model: TopicModel, corpus: Any, n: int = 20) -> pd.DataFrame:
    """Up to n documents of three sentences or more, the most unusual first: `id`, `score` and `text`.

    The score says by how many standard deviations the model prefers random shuffles of the document to its real order,
    so it is negative for most documents. A model that ignores order gives no rows.
    """
    reading = Excerpts(model, read_corpus(corpus))
    rows = [(reading.corpus[at].id, score, reading.corpus[at].text) for at, score in reading.unusual_orders(n)]
    return pd.DataFrame(rows, columns=["id", "score", "text"])


class Excerpts:
    """A model's view of a corpus, worked out once. It names examples by position, since ids can repeat."""

    def __init__(self, model: TopicModel, corpus: Corpus) -> None:
        self.model, self.corpus = model, corpus
        self.inference = model.inference(corpus)
        self.statuses = model._share_table(corpus, self.inference)["status"].to_numpy()
        self.starts = offsets([len(document.sentences) for document in corpus])
        self.sentences = [sentence for document in corpus for sentence in document.sentences]

    @cached_property
    def _tokens(self) -> Tokens:
        return tokenize(self.corpus)

    def typical_documents(self, n: int) -> list[list[Example]]:
        known = self.statuses == "ok"
        shares = self.inference.shares * known[:, None]
        usual = shares.sum(axis=0) / max(known.sum(), 1)
        memberships = sparse.csc_array(np.where(shares >= usual * (1 - 1e-6), shares, 0))
        return _choose(self.model, memberships, self._tokens, self._tokens.document_token_starts, n)

    def typical_sentences(self, n: int) -> list[list[Example]]:
        _, known_words, topics, probabilities = self.inference
        rows = np.flatnonzero(known_words)
        shape = len(topics), self.model.n_topics_
        memberships = sparse.csc_array((probabilities[rows], (rows, topics[rows])), shape=shape)
        return _choose(self.model, memberships, self._tokens, self._tokens.sentence_starts, n)

    def unusual_orders(self, n: int, most_candidates: int | None = None) -> list[Example]:
        """With `most_candidates`, only so many documents are shuffled: those whose run of topics is the rarest."""
        _check_count(n)
        if not isinstance(self.model, StructureModel):
            raise SettingsError(f"{self.model.method} is a phrase model; only structure models know of sentence order")
        known_sentences = np.diff(offsets(self.inference.known_words > 0)[self.starts])
        distinct: dict[tuple[str, ...], int] = {}
        for position in np.argsort(self._usualness(), kind="stable").tolist():
            if known_sentences[position] >= _FEWEST_SENTENCES and len(distinct) != most_candidates:
                distinct.setdefault(self.corpus[position].sentences, position)
        found = []
        with threadpool_limits(1), progress("comparing orders", len(distinct)) as advance:
            scorers = self.model.order_scorers(self.corpus.take(distinct.values()))
            for (sentences, position), scorer in zip(distinct.items(), scorers, strict=True):
                scores = scorer.score(_real_and_shuffled(len(sentences)))
                if scores.std() > 1e-9 * (1 + abs(scores[0])):  # more than rounding
                    found.append(Example(position, float((scores.mean() - scores[0]) / scores.std())))
                advance(1)
        return sorted(found, key=lambda example: (-example.score, example.position))[:n]

    def _usualness(self) -> np.ndarray:
        """For each document, the mean log of how much more often than by chance the corpus takes its steps."""
        edge = self.model.n_topics_  # a state that stands before and after each document
        states = np.insert(self.inference.sentence_topics, self.starts, edge)
        counts = np.ones((edge + 1, edge + 1))
        np.add.at(counts, (states[:-1], states[1:]), 1)
        gains = np.log(counts * counts.sum() / np.outer(counts.sum(axis=1), counts.sum(axis=0)))
        n_steps = np.diff(self.starts) + 1
        owners = np.repeat(np.arange(len(n_steps)), n_steps)
        return np.bincount(owners, gains[states[:-1], states[1:]], len(n_steps)) / n_steps


@cache
def _real_and_shuffled(n_sentences: int) -> np.ndarray:
    orders = np.tile(np.arange(n_sentences), (1 + _N_SHUFFLES, 1))
    orders[1:] = np.random.default_rng(0).permuted(orders[1:], axis=1)
    return orders


def _choose(
    model: TopicModel, memberships: sparse.csc_array, tokens: Tokens, token_starts: np.ndarray, n: int
) -> list[list[Example]]:
    """The best texts of each column of a (texts, topics) matrix."""
    _check_count(n)
    if not memberships.nnz:
        return [[] for _ in range(memberships.shape[1])]
    vectors, lengths = _word_vectors(tokens, token_starts), np.diff(token_starts)
    average = vectors.mean(axis=0)
    chosen = []
    for topic, terms in enumerate(model.top_terms(_N_TERMS)):
        members = slice(*memberships.indptr[topic : topic + 2])
        rows, weights = memberships.indices[members], memberships.data[members]
        if not weights.any():
            chosen.append(list[Example]())
            continue
        own = vectors[rows]
        # Words count by how much more this topic uses them; the small rest ranks texts where no word stands out.
        centre = own.T @ weights / weights.sum()
        match = own @ (np.maximum(centre - average, 0) + 0.01 * centre)
        shortest, longest = np.percentile(lengths[rows], _USUAL_LENGTHS)
        length_fit = np.minimum(1, np.minimum(lengths[rows] / shortest, longest / lengths[rows]))
        scores = weights * match / match.max() * length_fit
        n_held = np.zeros(len(rows))
        for i in np.argsort(-scores, kind="stable")[:_SHORTLIST]:
            ids = tokens.ids[token_starts[rows[i]] : token_starts[rows[i] + 1]].tolist()
            words = f" {' '.join(map(tokens.types.__getitem__, ids))} "
            n_held[i] = sum(f" {term} " in words for term, _ in terms)
        scores *= (1 + np.minimum(n_held, _ENOUGH_TERMS)) / (1 + _ENOUGH_TERMS)
        chosen.append([Example(int(rows[i]), float(scores[i])) for i in _best_distinct(own, scores, n)])
    return chosen


def _word_vectors(tokens: Tokens, token_starts: np.ndarray) -> sparse.csr_array:
    """Unit vectors of the words that each text holds, with rare words weighing more."""
    shape = len(token_starts) - 1, len(tokens.types)
    vectors = sparse.csr_array((np.ones(len(tokens.ids)), tokens.ids, token_starts), shape=shape, copy=True)
    vectors.sum_duplicates()
    # Numbers and addresses hardly count, so that texts from one template are seen as alike.
    worth = np.where(list(map(is_plain_word, tokens.types)), 1, 0.01)
    vectors.data = (worth * np.log((1 + shape[0]) / np.bincount(vectors.indices)))[vectors.indices]
    vectors.data /= np.repeat(np.sqrt(vectors.power(2).sum(axis=1)), np.diff(vectors.indptr))
    return vectors


def _best_distinct(vectors: sparse.csr_array, scores: np.ndarray, n: int) -> list[int]:
    """Never two copies, and two texts that are alike only where nothing else is left."""
    closeness, best = np.zeros(len(scores)), list[int]()
    for limit in (_ALIKE, _COPY):
        while len(best) < n and (left := scores * (closeness <= limit)).any():
            best.append(int(left.argmax()))
            closeness = np.maximum(closeness, vectors @ vectors[[best[-1]]].toarray()[0])
    return sorted(best, key=lambda i: -scores[i])


def _check_count(n: int) -> None:
    if n < 1:
        raise SettingsError(f"the number of examples must be 1 or more, not {n}")


def _table(model: TopicModel, chosen: list[list[Example]], ids: Sequence[str], texts: Sequence[str]) -> pd.DataFrame:
    rows = [
        (number, model.topic_names_[number], ids[position], score, texts[position])
        for number, examples in enumerate(chosen)
        for position, score in examples
    ]
    return pd.DataFrame(rows, columns=["topic_number", "topic", "id", "score", "text"])
