"""Topical n-grams (Wang, McCallum and Wei 2007)."""

import logging
from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from pydantic import PositiveInt
from scipy import sparse

from topicweft.arrays.ragged import offsets, owners
from topicweft.corpus import Corpus
from topicweft.kernels.gibbs.folding import fold_in_ngrams, ngram_posteriors
from topicweft.kernels.gibbs.ngrams import ALONE, FOLLOWERS, NEXT_BOUND, NEXT_FREE, count_pairs, sweep_ngrams
from topicweft.kernels.simd.lanes import LANES
from topicweft.models.phrase.base import write_documents
from topicweft.models.phrase.fit import Stages, phrase_recipe
from topicweft.models.phrase.gibbs import (
    Chain,
    ChainStart,
    GibbsModel,
    GibbsSettings,
    log_rising,
    new_seed,
    per_token,
    run_chain,
    smoothed_topics,
    tally,
)
from topicweft.models.phrase.lda import Cliques, first_chain
from topicweft.models.phrase.preparing import Prepared, count_topics, count_with_words
from topicweft.models.records import record
from topicweft.models.settings import PseudoCount
from topicweft.phrases.encoded import PhraseCorpus
from topicweft.phrases.matching import count_support, has_phrase_shape, number_spans, resolve_support
from topicweft.phrases.preparing import link_scores
from topicweft.settings.phrases import FilterSettings

log = logging.getLogger(__name__)


class NgramPriors(NamedTuple):
    beta: float
    gamma_free: float
    gamma_bound: float
    delta: float


class NgramChain(Chain):
    """Starts from these (N,) int32 topics, with each word that may be bound as likely to be so as not."""

    def __init__(
        self, data: PhraseCorpus, topics: np.ndarray, n_topics: int, priors: NgramPriors, rng: np.random.Generator
    ) -> None:
        self.data, self.topics, self.priors = data, topics, priors
        words, seconds = data.words, np.flatnonzero(data.joined)
        self.bound = (data.joined & (rng.random(len(words)) < 0.5)).astype(np.int8)

        keys = words[seconds - 1].astype(np.int64) * len(data.vocabulary) + words[seconds]
        _, numbers, times = np.unique(keys, return_inverse=True, return_counts=True)
        places = offsets(1 + 2 * np.minimum(times, n_topics))
        self.pairs = np.full(len(words) + 1, -1, dtype=np.int64)
        self.pairs[seconds] = places[numbers]
        self.pair_counts = np.zeros(places[-1], dtype=np.int32)

        bound, free = np.flatnonzero(self.bound), np.flatnonzero(self.bound == 0)
        count_pairs(self.pairs[bound], self.topics[bound], self.pair_counts)
        unbound = seconds[self.bound[seconds] == 0]
        self.word_rows = np.empty((len(data.vocabulary), 4, n_topics), dtype=np.float32)
        for row, word_at, topic_at in (
            (NEXT_FREE, unbound - 1, unbound - 1),
            (NEXT_BOUND, bound - 1, bound - 1),
            (ALONE, free, free),
            (FOLLOWERS, bound - 1, bound),
        ):
            self.word_rows[:, row] = tally(words[word_at], self.topics[topic_at], (len(data.vocabulary), n_topics))
        self.document_counts = tally(owners(data.word_starts), self.topics, (data.n_documents, n_topics))
        self.totals = np.bincount(self.topics[free], minlength=n_topics).astype(np.int32)

    def sweep(self, alpha: np.ndarray, rng: np.random.Generator) -> None:
        sweep_ngrams(
            self.data.words,
            self.pairs,
            self.data.word_starts,
            self.topics,
            self.bound,
            self.word_rows,
            self.pair_counts,
            self.document_counts,
            self.totals,
            alpha.astype(np.float32),
            np.float32(self.priors.beta),
            np.array([self.priors.gamma_free, self.priors.gamma_bound], dtype=np.float32),
            np.float32(self.priors.delta),
            new_seed(rng),
            np.empty(5 * len(alpha) + LANES, dtype=np.float32),
        )

    def log_probability(self) -> float:
        """Of the words and their statuses, given their topics."""
        beta, gamma_free, gamma_bound, delta = self.priors
        rows, n_words = self.word_rows, len(self.word_rows)
        return (
            log_rising(rows[:, ALONE], beta)
            - log_rising(self.totals, n_words * beta)
            + log_rising(rows[:, NEXT_FREE], gamma_free)
            + log_rising(rows[:, NEXT_BOUND], gamma_bound)
            - log_rising(rows[:, NEXT_FREE] + rows[:, NEXT_BOUND], gamma_free + gamma_bound)
            + log_rising(self.bigrams()[:, -1], delta)
            - log_rising(rows[:, FOLLOWERS], n_words * delta)
        )

    def bigrams(self) -> np.ndarray:
        """Sorted int32 rows of a word, a word bound to it, the second one's topic, and how often."""
        bound, words = np.flatnonzero(self.bound), self.data.words
        shape = len(self.word_rows), len(self.word_rows), len(self.totals)
        keys = np.ravel_multi_index((words[bound - 1], words[bound], self.topics[bound]), shape)
        keys, times = np.unique(keys, return_counts=True)
        return np.column_stack((*np.unravel_index(keys, shape), times)).astype(np.int32)

    def statuses(self) -> np.ndarray:
        """int32 rows of a word, its topic, and how often the next word was free and bound."""
        free, bound = self.word_rows[:, NEXT_FREE], self.word_rows[:, NEXT_BOUND]
        seen = np.nonzero(free + bound)
        return np.column_stack((*seen, free[seen], bound[seen])).astype(np.int32)

    def ngrams(self) -> np.ndarray:
        """(M, 2) the first and the end of each longest run of words that are bound together."""
        bounds = np.append(np.flatnonzero(self.bound == 0), len(self.bound))
        return np.column_stack((bounds[:-1], bounds[1:]))[np.diff(bounds) > 1]


class NgramTables:
    """`bigrams` and `statuses` are as the chain gives them, and `word_topics` is (K, V)."""

    def __init__(self, word_topics: np.ndarray, bigrams: np.ndarray, statuses: np.ndarray, priors: NgramPriors) -> None:
        self._word_topics, self._bigrams, self._delta = word_topics, bigrams, priors.delta
        n_topics, self._n_words = word_topics.shape
        self._if_free = np.ascontiguousarray(word_topics.T, dtype=float)
        words, topics, free, bound = statuses.T
        all_gamma = priors.gamma_free + priors.gamma_bound
        self._binds = np.full(self._if_free.shape, priors.gamma_bound / all_gamma)
        self._binds[words, topics] = (bound + priors.gamma_bound) / (free + bound + all_gamma)

        firsts, seconds, topics, times = bigrams.T
        self._follower_totals = np.full(self._if_free.shape, self._n_words * priors.delta)
        np.add.at(self._follower_totals, (firsts, topics), times)
        keys, rows = np.unique(firsts.astype(np.int64) * self._n_words + seconds, return_inverse=True)
        self._keys = np.append(keys, self._n_words**2)  # an empty last row, for every pair that was never bound
        self._pair_counts = sparse.csr_array((times, (rows, topics)), shape=(len(self._keys), n_topics))

    def chances(self, words: np.ndarray, joined: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Three (n, K) arrays: each word's probability if free and if bound, and the chance that it binds the next."""
        before = np.roll(words, 1)
        keys = before.astype(np.int64) * self._n_words + words
        rows = np.searchsorted(self._keys, keys)
        rows[self._keys[rows] != keys] = len(self._keys) - 1
        if_bound = (self._pair_counts[rows].toarray() + self._delta) / self._follower_totals[before]
        return self._if_free[words], if_bound, self._binds[words] * np.roll(joined, -1)[:, None]

    def draw_ngrams(self, topics: np.ndarray, may_bind: np.ndarray, rng: np.random.Generator) -> list[list[int]]:
        """A word from each of these topics, in runs of words that are bound together."""
        runs: list[list[int]] = []
        for place, topic in enumerate(topics):
            if runs and may_bind[place] and rng.random() < self._binds[runs[-1][-1], topics[place - 1]]:
                runs[-1].append(_choose(self._followers(runs[-1][-1], topic), rng))
            else:
                runs.append([_choose(self._word_topics[topic].astype(float), rng)])
        return runs

    def _followers(self, word: int, topic: int) -> np.ndarray:
        first, end = self._pair_counts.indptr[np.searchsorted(self._keys, self._n_words * np.array([word, word + 1]))]
        _, seconds, topics, times = self._bigrams[first:end].T
        return np.bincount(seconds, times * (topics == topic), self._n_words) + self._delta


def _choose(weights: np.ndarray, rng: np.random.Generator) -> int:
    return int(rng.choice(len(weights), p=weights / weights.sum()))


@record
class TNGSettings(GibbsSettings):
    """
    beta: The Dirichlet prior on a topic's free words.
    delta: The Dirichlet prior on the words that a topic binds to a given word.
    gamma_free, gamma_bound: The Beta prior on whether a word in a topic binds the next.
    """

    method: ClassVar[str] = "tng"
    phrases_from: ClassVar[str] = "own"

    min_support: PositiveInt | None = 2
    learn_alpha: bool = False
    beta: PseudoCount = 0.01
    delta: PseudoCount = 0.01
    gamma_free: PseudoCount = 0.2
    gamma_bound: PseudoCount = 1000.0

    def priors(self) -> NgramPriors:
        return NgramPriors(self.beta, self.gamma_free, self.gamma_bound, self.delta)


@record
class NgramModel(GibbsModel):
    settings: TNGSettings

    bigrams_: Annotated[np.ndarray, "B4"]
    statuses_: Annotated[np.ndarray, "S4"]
    joined_share_: float

    def _tables(self) -> NgramTables:
        assert self.word_topics_ is not None
        return NgramTables(self.word_topics_, self.bigrams_, self.statuses_, self.settings.priors())

    def _chances(self, data: PhraseCorpus) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        tables = self._tables()
        for first, end in pairwise(data.word_starts):
            yield tables.chances(data.words[first:end], data.joined[first:end])

    def document_shares(self, data: PhraseCorpus) -> np.ndarray:
        shares = self._equal_shares(data.n_documents)
        for own, chances in zip(shares, self._chances(data), strict=True):
            fold_in_ngrams(*chances, self.alpha_, own, np.empty_like(chances[0]), np.zeros_like(own))
        return shares

    def _score_encoded(self, data: PhraseCorpus) -> float:
        runs = offsets(~data.joined)
        is_scored = (runs[1:] - runs[data.word_starts][owners(data.word_starts)]) % 2 == 1
        shares, scored = self.document_shares(data.keep_words(~is_scored)), data.keep_words(is_scored)
        total = sum(
            ngram_posteriors(*chances, own, np.empty_like(chances[0]))
            for own, chances in zip(shares, self._chances(scored), strict=True)
        )
        return per_token(total, len(scored.words))

    def _sample(self, n_documents: int, rng: np.random.Generator) -> Corpus:
        tables, documents = self._tables(), []
        for shares in rng.dirichlet(self.alpha_, n_documents):
            topics = rng.choice(self.n_topics_, max(1, rng.poisson(self.mean_lengths_["words"])), p=shares)
            runs = tables.draw_ngrams(topics, rng.random(len(topics)) < self.joined_share_, rng)
            documents.append([" ".join(self.vocabulary_[word] for word in run) for run in runs])
        return write_documents(documents)

    def _check(self) -> None:
        super()._check()
        n_words, n_topics, most = len(self.vocabulary_), self.n_topics_, np.iinfo(np.int32).max
        limits = (self.bigrams_, [n_words, n_words, n_topics, most]), (self.statuses_, [n_words, n_topics, most, most])
        if not all(rows.dtype.kind == "i" and ((rows >= 0) & (rows < ends)).all() for rows, ends in limits):
            raise ValueError("its counts of bigrams are out of range")


def _start(settings: TNGSettings, prepared: Prepared) -> ChainStart:
    """A bound word says little of its topic, so LDA finds those first."""
    data = prepared.fitted
    n_topics = count_topics(settings, count_with_words(data))
    lda, rng = first_chain(settings, Cliques.of_one(data.words, data.word_starts), len(data.vocabulary), n_topics)
    return ChainStart(NgramChain(data, lda.topics, n_topics, settings.priors(), rng), rng)


def _sample_ngrams(settings: TNGSettings, prepared: Prepared, start: ChainStart) -> NgramModel:
    chain = start.chain
    fields = run_chain(settings, prepared.sample, chain) | _list_phrases(settings, chain)
    fields["miner_"] = {"name": "tng"}
    return NgramModel(
        **fields,
        word_topics_=smoothed_topics(chain.word_rows[:, ALONE], settings.beta),
        bigrams_=chain.bigrams(),
        statuses_=chain.statuses(),
        joined_share_=float(chain.data.joined.mean()),
    )


def _list_phrases(settings: TNGSettings, chain: NgramChain) -> dict[str, Any]:
    """The model's fields for the runs of bound words that recur."""
    data, spans, tokens = chain.data, chain.ngrams(), chain.data.as_tokens()
    ngrams, found = number_spans(tokens, spans)
    support, filters = count_support(tokens, found, spans[:, 0], len(ngrams)), settings.section(FilterSettings)
    frequent = np.argsort(-support, kind="stable")[: (support >= resolve_support(tokens, settings.min_support)).sum()]
    spelled = {number: [data.vocabulary[word] for word in ngrams[number]] for number in frequent.tolist()}
    kept = [number for number, words in spelled.items() if has_phrase_shape(words, data.stop_words, filters)]
    if not kept:
        log.warning("tng found no phrase that recurs, so its topics list single words")
        return {"phrase_list_": [], "link_scores_": np.zeros(0)}
    places = np.full(len(ngrams), len(kept))  # one more row takes the rest
    places[kept] = np.arange(len(kept))
    counts = tally(places[found], chain.topics[spans[:, 1] - 1], (len(kept) + 1, len(chain.totals)))
    return {
        "phrase_list_": [" ".join(spelled[number]) for number in kept],
        "link_scores_": link_scores(data.word_counts(), [ngrams[number] for number in kept]),
        "phrase_topics_": smoothed_topics(counts[:-1], settings.beta),
    }


RECIPES = {"tng": phrase_recipe(TNGSettings, NgramModel, Stages(_start, _sample_ngrams))}
