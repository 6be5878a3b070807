"""What the models that are fitted by collapsed Gibbs sampling share."""

from abc import ABC, abstractmethod
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt
from scipy.special import digamma, gammaln

from topicweft.corpus import Corpus
from topicweft.engine.loop import Chunks, Statistics, Stream, levelled_off
from topicweft.errors import InputError
from topicweft.models.fitting import run_passes
from topicweft.models.phrase.base import PhraseModel, common_fields
from topicweft.models.phrase.settings import PhraseModelSettings
from topicweft.models.records import record
from topicweft.models.settings import PseudoCount
from topicweft.phrases.encoded import PhraseCorpus

_LEAST_ALPHA, _MOST_ALPHA = 1e-4, 100.0  # the best prior is 0 for an unused topic, and endless for identical documents
_STEPS = 20
_FEWEST_SWEEPS, _MOST_SWEEPS = 10, 100
_DRAWS_IN_A_PASS = 3_000_000
_WINDOW = 3  # passes


def log_rising(counts: np.ndarray, prior: float) -> float:
    """The sum of log Gamma(count + prior) / Gamma(prior)."""
    seen = counts[counts > 0].astype(float)
    return float(gammaln(seen + prior).sum() - len(seen) * gammaln(prior))


class DocumentCounts:
    """All that the prior on shares needs of (D, K) counts: how often each count occurs in each topic."""

    def __init__(self, counts: np.ndarray) -> None:
        self._n_topics = counts.shape[1]
        places = np.flatnonzero(counts > 0)
        keys = counts.ravel()[places].astype(np.int64) * self._n_topics + places % self._n_topics
        keys, self._times = np.unique(keys, return_counts=True)
        self._counts, self._topics = np.divmod(keys, self._n_topics)
        self._lengths, self._documents = np.unique(counts.sum(axis=1, dtype=float), return_counts=True)

    def log_probability(self, alpha: np.ndarray) -> float:
        own, total = alpha[self._topics], alpha.sum()
        drawn = self._times @ (gammaln(self._counts + own) - gammaln(own))
        return float(drawn - self._documents @ (gammaln(self._lengths + total) - gammaln(total)))

    def improve(self, alpha: np.ndarray) -> np.ndarray:
        """Minka's fixed-point steps, each of which raises `log_probability`."""
        for _ in range(_STEPS):
            own, total = alpha[self._topics], alpha.sum()
            gains = np.bincount(self._topics, self._times * (digamma(self._counts + own) - digamma(own)), len(alpha))
            losses = self._documents @ (digamma(self._lengths + total) - digamma(total))
            alpha = np.clip(alpha * gains / losses, _LEAST_ALPHA, _MOST_ALPHA)
        return alpha


class Chain(ABC):
    """The topics of a corpus's words, and their counts."""

    document_counts: np.ndarray  # (D, K) float32

    @abstractmethod
    def sweep(self, alpha: np.ndarray, rng: np.random.Generator) -> None: ...

    @abstractmethod
    def log_probability(self) -> float:
        """Of the words, given their topics."""


class ChainStart(NamedTuple):
    chain: Any  # a `Chain`, which the passes move on in place
    rng: np.random.Generator


@record
class GibbsSettings(PhraseModelSettings):
    """
    alpha_sum: The sum of the Dirichlet prior on a document's shares, or where that starts if it is learnt.
    learn_alpha: After each pass, fit a prior for each topic by Minka's fixed point.
    start: "random", or the groups of documents that are "neighbours", with no annealing.
    annealing: The passes before the chain proper, in which the prior on terms falls to its value. 0 starts at random.
    max_iter: The most passes. A pass is 10 sweeps, or up to 100 of a small corpus.
    tol: Stop when three passes raise the mean log probability by less than this share of it.
    """

    alpha_sum: PseudoCount = 5.0
    learn_alpha: bool = True
    start: Literal["random", "neighbours"] = "random"
    annealing: NonNegativeInt = 5
    max_iter: PositiveInt = 200
    tol: NonNegativeFloat = 1e-3

    def idle(self) -> dict[str, str]:
        return super().idle() | ({} if self.start == "random" else {"annealing": "start='random'"})


@record
class GibbsModel(PhraseModel):
    """One serial chain, run until its log probability levelled off.

    alpha_: (K,) the Dirichlet prior on a document's shares.
    """

    alpha_: Annotated[np.ndarray, "K"]

    def _sample(self, n_documents: int, rng: np.random.Generator) -> Corpus:
        return self._draw_documents(rng.dirichlet(self.alpha_, n_documents), rng)

    def _equal_shares(self, n_documents: int) -> np.ndarray:
        return np.full((n_documents, self.n_topics_), 1 / self.n_topics_)

    def _check(self) -> None:
        super()._check()
        if not (self.alpha_ > 0).all():
            raise ValueError("alpha_ is not positive")


def run_chain(settings: GibbsSettings, sample: PhraseCorpus, chain: Chain) -> dict[str, Any]:
    """The fields that every `GibbsModel` has. The chain is left in its last state."""
    n_words, n_topics = float(chain.document_counts.sum(dtype=float)), chain.document_counts.shape[1]
    if not n_words:
        raise InputError(f"{settings.method} has nothing to fit: no document has a term that it reads")

    def m_step(alpha: np.ndarray, statistics: Statistics) -> tuple[np.ndarray, float]:
        documents = statistics["documents"]
        alpha = documents.improve(alpha) if settings.learn_alpha else alpha
        return alpha, (statistics["words"] + documents.log_probability(alpha)) / n_words

    first = np.full(n_topics, settings.alpha_sum / n_topics)
    chunks = Chunks([sweeps_in_a_pass(n_words)], states=[chain])
    fit = run_passes(settings, first, chunks, _advance, m_step, levelled_off(settings.tol, _WINDOW), monotone=False)
    shares = chain.document_counts.sum(axis=0, dtype=float) / n_words
    return common_fields(settings, sample, fit) | {"alpha_": fit.parameters, "topic_shares_": shares}


def sweeps_in_a_pass(n_words: float) -> int:
    return int(np.clip(_DRAWS_IN_A_PASS // max(n_words, 1), _FEWEST_SWEEPS, _MOST_SWEEPS))


def _advance(alpha: np.ndarray, n_sweeps: int, chain: Chain, stream: Stream) -> tuple[Statistics, Chain]:
    rng = stream.generator()
    for _ in range(n_sweeps):
        chain.sweep(alpha, rng)
    return {"documents": DocumentCounts(chain.document_counts), "words": chain.log_probability()}, chain


def new_seed(rng: np.random.Generator) -> np.uint64:
    return np.uint64(rng.integers(1 << 63))


def tally(rows: np.ndarray, topics: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """float32 counts of (row, topic) pairs."""
    places = rows.astype(np.int64) * shape[1] + topics
    return np.bincount(places, minlength=shape[0] * shape[1]).astype(np.float32).reshape(shape)


def smoothed_topics(counts: np.ndarray, prior: float) -> np.ndarray:
    """(K, terms) float32 probabilities from (terms, K) counts."""
    return np.ascontiguousarray(((counts + prior) / (counts.sum(axis=0, dtype=float) + len(counts) * prior)).T, "f4")


def per_token(log_likelihood: float, n_tokens: int) -> float:
    if not n_tokens:
        raise InputError("there is nothing to score: the model knows no term of these documents")
    return log_likelihood / n_tokens
