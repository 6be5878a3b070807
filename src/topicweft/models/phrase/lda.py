"""LDA over cliques of words that share a topic: LDA on phrases, and PhraseLDA (El-Kishky et al. 2014)."""

from typing import Any, ClassVar, NamedTuple

import numpy as np

from topicweft.arrays.ragged import offsets, owners
from topicweft.kernels.gibbs.folding import clique_log_likelihood, fold_in_cliques
from topicweft.kernels.gibbs.lda import sweep_cliques
from topicweft.kernels.simd.lanes import LANES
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
    sweeps_in_a_pass,
    tally,
)
from topicweft.models.phrase.judging import start_from_neighbours
from topicweft.models.phrase.preparing import Prepared, count_topics, count_with_words
from topicweft.models.records import record
from topicweft.models.settings import PseudoCount
from topicweft.phrases.encoded import PhraseCorpus
from topicweft.runtime.progress import progress
from topicweft.text.counting import count_matrix

_AVERAGED_SWEEPS = 10
_FIRST_BETA = 1.0  # times the mean count of a term in a topic


class Cliques(NamedTuple):
    terms: np.ndarray  # (N,) int32
    starts: np.ndarray  # (C + 1,) int64 into `terms`
    document_starts: np.ndarray  # (D + 1,) int64 into the cliques

    @classmethod
    def of_one(cls, terms: np.ndarray, document_starts: np.ndarray) -> "Cliques":
        return cls(terms, np.arange(len(terms) + 1), document_starts)

    def alternate(self, parity: int) -> "Cliques":
        """Every other clique of each document, from its first (0) or its second (1)."""
        kept = (np.arange(len(self.starts) - 1) - self.document_starts[owners(self.document_starts)]) % 2 == parity
        lengths = np.diff(self.starts)
        return Cliques(
            self.terms[np.repeat(kept, lengths)], offsets(lengths[kept]), offsets(kept)[self.document_starts]
        )


class CliqueChain(Chain):
    def __init__(self, cliques: Cliques, n_terms: int, n_topics: int, beta: float, topics: np.ndarray) -> None:
        self.cliques, self.beta, self.topics = cliques, beta, topics
        topics = np.repeat(self.topics, np.diff(cliques.starts))
        documents = owners(cliques.starts[cliques.document_starts])
        self.term_counts = tally(cliques.terms, topics, (n_terms, n_topics))
        self.document_counts = tally(documents, topics, (len(cliques.document_starts) - 1, n_topics))
        self.totals = np.bincount(topics, minlength=n_topics).astype(np.int32)

    def sweep(self, alpha: np.ndarray, rng: np.random.Generator) -> None:
        sweep_cliques(
            *self.cliques,
            self.topics,
            self.term_counts,
            self.document_counts,
            self.totals,
            alpha.astype(np.float32),
            np.float32(self.beta),
            new_seed(rng),
            np.empty((2, len(alpha) + LANES), dtype=np.float32),
        )

    def anneal(self, alpha_sum: float, n_passes: int, rng: np.random.Generator) -> None:
        """Lower beta from the weight of the counts to its value. A small beta would hold each term where it began."""
        final, (n_terms, n_topics), n_words = self.beta, self.term_counts.shape, len(self.cliques.terms)
        start = max(final, _FIRST_BETA * n_words / (n_terms * n_topics))
        with progress("annealing", n_passes * sweeps_in_a_pass(n_words)) as advance:
            for beta in np.geomspace(start, final, n_passes * sweeps_in_a_pass(n_words)):
                self.beta = beta
                self.sweep(np.full(n_topics, alpha_sum / n_topics), rng)
                advance(1)
        self.beta = final

    def log_probability(self) -> float:
        return log_rising(self.term_counts, self.beta) - log_rising(self.totals, len(self.term_counts) * self.beta)


@record
class LDASettings(GibbsSettings):
    """
    beta: The Dirichlet prior on a topic's terms. The default is the PhraseCTM paper's.
    """

    method: ClassVar[str] = "lda"

    beta: PseudoCount = 0.005

    def cliques(self, data: PhraseCorpus) -> Cliques:
        return Cliques.of_one(data.phrases, data.phrase_starts)


@record
class PhraseLDASettings(LDASettings):
    method: ClassVar[str] = "phraselda"

    def cliques(self, data: PhraseCorpus) -> Cliques:
        starts = data.unit_starts()
        return Cliques(data.words, starts, np.searchsorted(starts, data.word_starts))


@record
class CliqueModel(GibbsModel):
    settings: LDASettings

    def _p_term_given_topic(self) -> np.ndarray:
        topics = self.phrase_topics_ if self.word_topics_ is None else self.word_topics_
        assert topics is not None
        return np.ascontiguousarray(topics.T, dtype=np.float32)

    def _fold_in(self, cliques: Cliques) -> np.ndarray:
        shares = self._equal_shares(len(cliques.document_starts) - 1)
        fold_in_cliques(*cliques, self._p_term_given_topic(), self.alpha_, shares, np.zeros((2, self.n_topics_)))
        return shares

    def document_shares(self, data: PhraseCorpus) -> np.ndarray:
        return self._fold_in(self.settings.cliques(data))

    def _score_encoded(self, data: PhraseCorpus) -> float:
        cliques = self.settings.cliques(data)
        scored, shares = cliques.alternate(0), self._fold_in(cliques.alternate(1))
        total = clique_log_likelihood(*scored, self._p_term_given_topic(), shares, np.empty(self.n_topics_))
        return per_token(total, len(scored.terms))


def first_chain(settings: Any, cliques: Cliques, n_terms: int, n_topics: int) -> ChainStart:
    """`settings` have a `beta`."""
    rng = np.random.default_rng(settings.seed)
    if settings.start == "neighbours":
        first = _from_neighbours(settings, cliques, n_terms, n_topics)
        return ChainStart(CliqueChain(cliques, n_terms, n_topics, settings.beta, first), rng)
    first = rng.integers(n_topics, size=len(cliques.starts) - 1, dtype=np.int32)
    chain = CliqueChain(cliques, n_terms, n_topics, settings.beta, first)
    chain.anneal(settings.alpha_sum, settings.annealing, rng)
    return ChainStart(chain, rng)


def _start_phrases(settings: LDASettings, prepared: Prepared) -> ChainStart:
    data = prepared.fitted
    n_topics = count_topics(settings, count_with_words(data))
    return first_chain(settings, settings.cliques(data), len(data.phrase_list), n_topics)


def _start_words(settings: PhraseLDASettings, prepared: Prepared) -> ChainStart:
    data = prepared.fitted
    n_topics = count_topics(settings, count_with_words(data))
    return first_chain(settings, settings.cliques(data), len(data.vocabulary), n_topics)


def _from_neighbours(settings: LDASettings, cliques: Cliques, n_terms: int, n_topics: int) -> np.ndarray:
    """(C,) each clique's topic, drawn for its first term."""
    counts = count_matrix(cliques.terms, cliques.starts[cliques.document_starts], n_terms)
    start = start_from_neighbours(counts, n_topics, settings.seed, settings.n_threads)
    topics, rng = smoothed_topics(start.counts, settings.beta).T.copy(), np.random.default_rng(settings.seed)
    drawn = []
    for logits, words in zip(
        start.logits, np.split(cliques.terms[cliques.starts[:-1]], cliques.document_starts[1:-1]), strict=True
    ):
        sums = (topics[words] * np.exp(logits)).cumsum(axis=1)
        drawn.append((sums < rng.random((len(words), 1)) * sums[:, -1:]).sum(axis=1))
    return np.concatenate(drawn).astype(np.int32)


def _sample_phrases(settings: LDASettings, prepared: Prepared, start: ChainStart) -> CliqueModel:
    fields = run_chain(settings, prepared.sample, start.chain)
    counts, _ = _sweep_on(start, fields["alpha_"])
    return CliqueModel(**fields, phrase_topics_=smoothed_topics(counts, settings.beta))


def _sample_words(settings: PhraseLDASettings, prepared: Prepared, start: ChainStart) -> CliqueModel:
    data, fields = prepared.fitted, run_chain(settings, prepared.sample, start.chain)
    counts, samples = _sweep_on(start, fields["alpha_"])
    taken = samples[:, np.searchsorted(start.chain.cliques.starts, data.spans[:, 0])]
    phrase_counts = tally(np.tile(data.phrases, len(taken)), taken.ravel(), (len(data.phrase_list), counts.shape[1]))
    words, phrases = (smoothed_topics(table, settings.beta) for table in (counts, phrase_counts / len(taken)))
    return CliqueModel(**fields, word_topics_=words, phrase_topics_=phrases)


def _sweep_on(start: ChainStart, alpha: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean (terms, K) counts of some more sweeps, and their (sweeps, C) topics."""
    chain, rng = start
    counts = np.zeros(chain.term_counts.shape)
    topics = np.empty((_AVERAGED_SWEEPS, len(chain.topics)), dtype=np.int16)
    for sample in topics:
        chain.sweep(alpha, rng)
        counts += chain.term_counts
        sample[:] = chain.topics
    return counts / _AVERAGED_SWEEPS, topics


RECIPES = {
    "lda": phrase_recipe(LDASettings, CliqueModel, Stages(_start_phrases, _sample_phrases)),
    "phraselda": phrase_recipe(PhraseLDASettings, CliqueModel, Stages(_start_words, _sample_words)),
}
