"""Documents and sentences to read: the most typical of each topic, and those in the most unusual order."""

from functools import cache, cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

from topicweft.arrays.matrices import unit_length
from topicweft.arrays.ragged import offsets
from topicweft.corpus import Corpus
from topicweft.errors import SettingsError
from topicweft.models.base import TopicModel, takes_estimators
from topicweft.models.structure.base import StructureModel
from topicweft.models.structure.ordering import single_moves
from topicweft.runtime.progress import progress
from topicweft.text.tokens import Tokens, tokenize
from topicweft.text.words import is_plain_word

_SIMILAR, _COPY = 0.6, 0.95  # cosines with a text that is already chosen
_USUAL_LENGTHS = (35, 85)  # percentiles
_STANDS_FOR = 0.35  # the share of what is left of a topic that an example covers
_COVERED = 0.05  # the weight that a covered text keeps
_N_SHUFFLES = 50
_MOST_MOVES = 20  # places that are tried for a sentence
_MIN_SENTENCES = 3  # two sentences have only two orders, so neither stands out


class Example(NamedTuple):
    position: int  # among the corpus's documents, or among all of its sentences
    id: str  # of the document
    score: float
    text: str


@takes_estimators
def typical_documents(model: TopicModel, corpus: Any, n: int = 5) -> pd.DataFrame:
    """The documents that best show each topic, without near copies. A document can stand for several topics.

    The columns are `topic_number`, `topic`, `id`, `score` and `text`, each topic's best first. Each document stands
    for a part of the topic that those before it do not. The score, from 0 to 1, is the topic's share of the document,
    times how well its words match that part, less for an unusual length or a small part.

    >>> from topicweft import StrTM, typical_documents
    >>> model = StrTM(3).fit("reviews.csv")
    >>> table = typical_documents(model, "reviews.csv", n=3)

    model: A fitted model.
    corpus: Whatever `read_corpus` takes.
    n: The most documents to give for each topic.
    """
    return _table(model, AnnotatedCorpus(model, model.read(corpus)).typical_documents(n))


@takes_estimators
def typical_sentences(model: TopicModel, corpus: Any, n: int = 5) -> pd.DataFrame:
    """The sentences that best show each topic, among those that `annotate` gives it, without near copies.

    The columns are those of `typical_documents`, and `id` is that of the sentence's document.

    >>> from topicweft import StrTM, typical_sentences
    >>> model = StrTM(3).fit("reviews.csv")
    >>> table = typical_sentences(model, "reviews.csv", n=3)

    model: A fitted model.
    corpus: Whatever `read_corpus` takes.
    n: The most sentences to give for each topic.
    """
    return _table(model, AnnotatedCorpus(model, model.read(corpus)).typical_sentences(n))


@takes_estimators
def unusual_orders(model: TopicModel, corpus: Any, n: int = 20) -> pd.DataFrame:
    """The documents whose sentences stand in the most unusual order, among those with three sentences or more.

    The columns are `id`, `score` and `text`, the most unusual first. The score says by how many standard deviations the
    model prefers random shuffles of the document to its real order, so it is negative for most documents.

    >>> from topicweft import StrTM
    >>> from topicweft.analysis.examples import unusual_orders
    >>> model = StrTM(3).fit("reviews.csv")
    >>> table = unusual_orders(model, "reviews.csv", n=10)

    model: A fitted structure model; one that ignores order gives no rows.
    corpus: Whatever `read_corpus` takes.
    n: The most documents to give.
    """
    found = AnnotatedCorpus(model, model.read(corpus)).unusual_orders(n)
    return pd.DataFrame(found, columns=list(Example._fields)).drop(columns="position")


def _table(model: TopicModel, chosen: list[list[Example]]) -> pd.DataFrame:
    rows = [
        (number, model.topic_names_[number], example.id, example.score, example.text)
        for number, examples in enumerate(chosen)
        for example in examples
    ]
    return pd.DataFrame(rows, columns=["topic_number", "topic", "id", "score", "text"])


class AnnotatedCorpus:
    """A corpus with a model's inference on it, worked out once. Examples carry a position, since ids can repeat."""

    def __init__(self, model: TopicModel, corpus: Corpus) -> None:
        self.model, self.corpus = model, corpus
        self.inference = model.inference(corpus)
        self.has_known_word = self.inference.known_per_document(corpus) > 0
        self.sentence_starts = offsets([len(document.sentences) for document in corpus])

    @cached_property
    def _tokens(self) -> Tokens:
        return tokenize(self.corpus, self.model.tokenizer_)

    def typical_documents(self, n: int) -> list[list[Example]]:
        shares = self.inference.shares * self.has_known_word[:, None]
        mean_shares = shares.sum(axis=0) / max(self.has_known_word.sum(), 1)
        memberships = sparse.csc_array(np.where(shares >= mean_shares * (1 - 1e-6), shares, 0))
        chosen = _most_typical(memberships, self._tokens, self._tokens.document_token_starts, n)
        return [[self._document(*pair) for pair in pairs] for pairs in chosen]

    def typical_sentences(self, n: int) -> list[list[Example]]:
        rows, topics = np.flatnonzero(self.inference.known_words), self.inference.sentence_topics
        shape = len(topics), self.model.n_topics_
        memberships = sparse.csc_array((self.inference.sentence_probabilities[rows], (rows, topics[rows])), shape=shape)
        chosen = _most_typical(memberships, self._tokens, self._tokens.sentence_starts, n)
        return [[self._sentence(*pair) for pair in pairs] for pairs in chosen]

    def unusual_orders(self, n: int, max_candidates: int | None = None) -> list[Example]:
        """With `max_candidates`, only so many documents are shuffled: those whose run of topics is the rarest."""
        _check_count(n)
        if not isinstance(self.model, StructureModel):
            raise SettingsError(f"{self.model.method} is a phrase model; only structure models know of sentence order")
        known_sentences = np.diff(offsets(self.inference.known_words > 0)[self.sentence_starts])
        distinct: dict[tuple[str, ...], int] = {}
        for position in np.argsort(self._mean_step_pmi(), kind="stable").tolist():
            if known_sentences[position] >= _MIN_SENTENCES and len(distinct) != max_candidates:
                distinct.setdefault(self.corpus[position].sentences, position)
        found = []
        with threadpool_limits(1), progress("comparing orders", len(distinct)) as advance:
            scorers = self.model.order_scorers(self.corpus.take(distinct.values()))
            for (sentences, position), scorer in zip(distinct.items(), scorers, strict=True):
                scores = scorer.score(_real_and_shuffled(len(sentences)))
                if scores.std() > 1e-9 * (1 + abs(scores[0])):  # more than rounding
                    found.append(self._document(position, float((scores.mean() - scores[0]) / scores.std())))
                advance(1)
        return sorted(found, key=lambda example: (-example.score, example.position))[:n]

    def sentence_topics(self, position: int) -> np.ndarray:
        return self.inference.sentence_topics[self.sentence_starts[position] : self.sentence_starts[position + 1]]

    def mean_positions(self) -> np.ndarray:
        """(D, K) the mean place of each topic's sentences, from 0 to 1; NaN without any, or with nothing to precede."""
        lengths, topics = np.diff(self.sentence_starts), self.inference.sentence_topics
        documents = np.repeat(np.arange(len(lengths)), lengths)
        places = (np.arange(len(topics)) - self.sentence_starts[documents] + 0.5) / lengths[documents]
        counted = (topics >= 0) & (self.has_known_word & (lengths > 1))[documents]
        sums, counts = np.zeros((2, len(lengths), self.model.n_topics_))
        np.add.at(sums, (documents[counted], topics[counted]), places[counted])
        np.add.at(counts, (documents[counted], topics[counted]), 1)
        return sums / np.where(counts, counts, np.nan)

    def usual_order(self) -> list[int]:
        """The topics that documents have, so that as few documents as can be have two of them the other way round."""
        places = self.mean_positions()
        before = np.array([(column[:, None] < places).sum(axis=0) for column in places.T])
        leads = before - before.T
        used = np.flatnonzero(~np.isnan(places).all(axis=0))
        order = used[np.argsort(np.nanmean(places[:, used], axis=0), kind="stable")].tolist()
        for topic in order * len(order):
            place = order.index(topic)
            order.remove(topic)
            gains = np.concatenate([[0], np.cumsum(leads[order, topic])])
            order.insert(int(gains.argmax()) if gains.max() > gains[place] else place, topic)
        return order

    def position_profiles(self, n_bins: int = 10) -> np.ndarray:
        """(topics, bins): how each topic's sentences spread from the start of their documents to the end.

        Sentence i of n covers the part from i / n to (i + 1) / n, so short documents leave no false peaks.
        """
        lengths = np.diff(self.sentence_starts)
        n = np.repeat(lengths, lengths)
        place = np.arange(len(n)) - np.repeat(self.sentence_starts[:-1], lengths)
        known = self.inference.known_words > 0
        topics, n_topics = self.inference.sentence_topics[known], self.model.n_topics_
        cumulative = [
            np.bincount(topics, np.clip(edge * n - place, 0, 1)[known], minlength=n_topics)
            for edge in np.linspace(0, 1, n_bins + 1)
        ]
        return np.diff(cumulative, axis=0).T / np.maximum(cumulative[-1], 1)[:, None]

    def misplaced_sentence(self, position: int) -> int:
        """The sentence of a document whose move to another place would most raise the score of its order."""
        assert isinstance(self.model, StructureModel)
        n, scorer = len(self.corpus[position].sentences), next(self.model.order_scorers(self.corpus.take([position])))
        targets = np.unique(np.linspace(0, n - 1, _MOST_MOVES).round().astype(int))
        content = np.flatnonzero(self.sentence_topics(position) >= 0).tolist()
        return int(max(content, key=lambda place: scorer.score(single_moves(n, place)[targets]).max()))

    def _document(self, position: int, score: float) -> Example:
        return Example(position, self.corpus[position].id, score, self.corpus[position].text)

    def _sentence(self, position: int, score: float) -> Example:
        owner = int(np.searchsorted(self.sentence_starts, position, side="right")) - 1
        document = self.corpus[owner]
        return Example(position, document.id, score, document.sentences[position - self.sentence_starts[owner]])

    def _mean_step_pmi(self) -> np.ndarray:
        """For each document, the mean pointwise mutual information of its steps from topic to topic in this corpus."""
        boundary = self.model.n_topics_  # a state that stands before and after each document
        states = np.insert(self.inference.sentence_topics, self.sentence_starts, boundary)
        counts = np.ones((boundary + 1, boundary + 1))
        np.add.at(counts, (states[:-1], states[1:]), 1)
        pmi = np.log(counts * counts.sum() / np.outer(counts.sum(axis=1), counts.sum(axis=0)))
        n_steps = np.diff(self.sentence_starts) + 1
        owners = np.repeat(np.arange(len(n_steps)), n_steps)
        return np.bincount(owners, pmi[states[:-1], states[1:]], len(n_steps)) / n_steps


@cache
def _real_and_shuffled(n_sentences: int) -> np.ndarray:
    orders = np.tile(np.arange(n_sentences), (1 + _N_SHUFFLES, 1))
    orders[1:] = np.random.default_rng(0).permuted(orders[1:], axis=1)
    return orders


def _most_typical(
    memberships: sparse.csc_array, tokens: Tokens, token_starts: np.ndarray, n: int
) -> list[list[tuple[int, float]]]:
    """The rows and scores of the best texts in each column of a (texts, topics) matrix."""
    _check_count(n)
    if not memberships.nnz:
        return [[] for _ in range(memberships.shape[1])]
    vectors, lengths = _word_vectors(tokens, token_starts), np.diff(token_starts)
    average = vectors.mean(axis=0)
    chosen: list[list[tuple[int, float]]] = []
    for first, end in pairwise(memberships.indptr):
        rows, weights = memberships.indices[first:end], memberships.data[first:end]
        if not weights.any():
            chosen.append([])
            continue
        shortest, longest = np.percentile(lengths[rows], _USUAL_LENGTHS)
        length_fit = np.minimum(1, np.minimum(lengths[rows] / shortest, longest / lengths[rows]))
        found = _spanning(vectors[rows], average, weights, weights * length_fit, n)
        chosen.append([(int(rows[i]), score) for i, score in found])
    return chosen


def _spanning(
    vectors: sparse.csr_array, average: np.ndarray, weights: np.ndarray, merits: np.ndarray, n: int
) -> list[tuple[int, float]]:
    """Take the text that is most typical of the topic, let it stand for those nearest to it, and go on with the rest.

    No two are copies, and two are similar only if no other is left. Scores fall with the part that is left.
    """
    left, similarity, found = weights.astype(float), np.zeros(len(weights)), list[tuple[int, float]]()
    for limit in _SIMILAR, _COPY:
        while len(found) < n and (is_open := (similarity <= limit) & (merits > 0)).any():
            # Words count by how much more these texts use them; the small second term ranks texts if none stands out.
            centre = vectors.T @ left / left.sum()
            match = vectors @ (np.maximum(centre - average, 0) + 0.01 * centre)
            scores = merits * match / max(match.max(), 1e-300)
            best = int(np.where(is_open, scores, -1).argmax())
            found.append((best, float(scores[best] * left.sum() / weights.sum())))
            cosines = vectors @ vectors[[best]].toarray()[0]
            nearest = np.argsort(-cosines, kind="stable")
            left[nearest[np.cumsum(left[nearest]) - left[nearest] < _STANDS_FOR * left.sum()]] *= _COVERED
            similarity = np.maximum(similarity, cosines)
            similarity[best] = np.inf
    return sorted(found, key=lambda pair: -pair[1])


def _word_vectors(tokens: Tokens, token_starts: np.ndarray) -> sparse.csr_array:
    """Unit vectors of the words that each text holds, with rare words weighing more."""
    shape = len(token_starts) - 1, len(tokens.types)
    vectors = sparse.csr_array((np.ones(len(tokens.ids)), tokens.ids, token_starts), shape=shape, copy=True)
    vectors.sum_duplicates()
    # Numbers and addresses hardly count, so that texts from one template are seen as alike.
    word_weights = np.where(list(map(is_plain_word, tokens.types)), 1, 0.01)
    vectors.data = (word_weights * np.log((1 + shape[0]) / np.bincount(vectors.indices)))[vectors.indices]
    return unit_length(vectors)


def _check_count(n: int) -> None:
    if n < 1:
        raise SettingsError(f"the number of examples must be 1 or more, not {n}")
