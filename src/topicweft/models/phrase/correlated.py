"""What PhraseCTM and the plain correlated topic models share: stage one, inference, scoring and sampling."""

from abc import abstractmethod
from dataclasses import dataclass
from itertools import compress
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt
from scipy import sparse
from scipy.special import softmax

from topicweft.corpus import Corpus
from topicweft.engine.job import Job, timed
from topicweft.engine.loop import Fit
from topicweft.engine.stage import Shards
from topicweft.engine.threads import map_blocks
from topicweft.errors import InputError
from topicweft.kernels.ctm.variational import Bags, Posterior
from topicweft.models.phrase.bags import (
    Counting,
    count_terms,
    make_bags,
    set_links_apart,
    split_bags,
    split_like,
    vocabulary_sizes,
    with_terms,
)
from topicweft.models.phrase.base import PhraseModel
from topicweft.models.phrase.covariance import Gaussian, centred_correlation
from topicweft.models.phrase.sharding import STAGE_TWO_DOCUMENTS, ShardEncoder
from topicweft.models.phrase.start import first_topics
from topicweft.models.phrase.variational import (
    Parameters,
    Priors,
    as_term_rows,
    first_posterior,
    fit_variational,
    infer_shares,
    normalise_topics,
    shares_of,
)
from topicweft.phrases.encoded import PhraseCorpus

Amount = Annotated[float, Field(ge=0, le=1e6)]

_PRIOR_VARIANCE = 4.0


@dataclass(eq=False, repr=False, kw_only=True)
class CorrelatedModel(PhraseModel):
    """Topic shares are the softmax of Gaussian logits, whose fitted parameters are `mean_` and `covariance_`.

    start_sweeps: the topics start from this many Gibbs sweeps of LDA. None means 100, or up to 400 if it is cheap.
    repeat_power: a term that a document has n times counts as n to this power. Under 1, bursts weigh less.
    smoothing: a count added to each term in each topic.
    covariance_prior: the weight of a prior of uncorrelated logits, as a share of the documents.
    tol: the fit has converged when a pass changes its objective by less than this share.
    """

    start_sweeps: NonNegativeInt | None = None
    repeat_power: Annotated[float, Field(ge=0, le=1)] = 1.0
    smoothing: Amount = 0.01
    covariance_prior: Amount = 0.1
    tol: Amount = 5e-4
    max_iter: PositiveInt = 300

    _takes_shards: ClassVar[bool] = True
    _saved: ClassVar[dict[str, str]] = {"mean_": "K", "covariance_": "KK"}

    @abstractmethod
    def _counting(self) -> Counting: ...

    def _link_strength(self) -> float:
        return 0.0

    def _fit_encoded(self, data: PhraseCorpus, n_topics: int) -> None:
        counting = self._counting()
        data, lengths = with_terms(data, counting)
        self._check_terms(len(lengths), len(data.phrases))
        in_documents = count_terms(data, counting)
        counts, logits = self._first_topics(in_documents, n_topics)
        chunks = split_bags(set_links_apart(in_documents, data, counting))
        posteriors = list(map(first_posterior, chunks, split_like(logits, chunks)))
        fit = self._fit_stage_one(data, counts, logits.mean(axis=0), chunks, posteriors, len(lengths))
        self.topic_shares_ = np.average(shares_of(fit.states), axis=0, weights=lengths)

    def _fit_shards(self, job: Job) -> None:
        def prepare(sample: Corpus) -> PhraseCorpus:
            return self._in_memory().prepare(sample, is_sample=len(sample) < job.spool.n_documents)

        data, counting = job.prepare(prepare), self._counting()
        self._adopt(data)
        share = min(1.0, STAGE_TWO_DOCUMENTS / job.spool.n_documents)
        shards = job.encode(ShardEncoder(data.take([]), counting, self.boilerplate_documents, share, self.random_state))
        n_documents, n_phrases = np.sum([(len(notes.lengths), notes.n_phrases) for notes in shards.notes()], axis=0)
        self._check_terms(n_documents, n_phrases)

        def start() -> tuple[np.ndarray, np.ndarray]:
            sample, lengths = with_terms(data, counting)
            if not len(lengths):
                raise InputError(f"{self.method} found nothing to start from in the sample; raise sample_words")
            counts, logits = self._first_topics(count_terms(sample, counting), self._count_topics(n_documents))
            return counts, logits.mean(axis=0)

        self._fit_stage_one(data, *job.remember("the start", start), shards, None, int(n_documents))
        sizes = sum(
            notes.lengths @ shares_of([state]) for notes, state in zip(shards.notes(), shards.states(), strict=True)
        )
        self.topic_shares_ = sizes / np.sum(sizes)
        self._finish_shards(job, shards)
        with timed("ranking terms"):
            self.term_weights_ = self._weigh_terms(data).astype(np.float32)

    def _finish_shards(self, job: Job, shards: Shards) -> None:
        """Whatever follows stage one."""

    def _check_terms(self, n_documents: int, n_phrases: int) -> None:
        reads_phrases = self._counting().phrases
        if not n_documents or (reads_phrases and not n_phrases):
            raise InputError(f"{self.method} found no {'phrases' if reads_phrases else 'words'} to fit")

    def _first_topics(self, counts: sparse.csr_array, n_topics: int) -> tuple[np.ndarray, np.ndarray]:
        return first_topics(counts, n_topics, self.start_sweeps, self.random_state, self.n_threads)

    def _fit_stage_one(
        self,
        data: PhraseCorpus,
        counts: np.ndarray,
        mean: np.ndarray,
        chunks: list[Bags] | Shards,
        posteriors: list[Posterior] | None,
        n_documents: int,
    ) -> Fit[Parameters]:
        """From the start's (terms, K) counts and mean logits. `data` gives only the vocabularies."""
        counting = self._counting()
        n_words, n_phrases = vocabulary_sizes(data, counting)
        reads = [counting.words, counting.phrases]
        priors = Priors(
            sizes=tuple(compress((n_words, n_phrases), reads)),
            smoothing=tuple(compress((self.smoothing, self.smoothing * counting.phrase_weight), reads)),
            covariance_documents=self.covariance_prior * n_documents,
            variance=_PRIOR_VARIANCE,
        )
        prior = Gaussian(mean, priors.variance * np.eye(len(mean)))
        fit = fit_variational(
            Parameters(normalise_topics(counts, priors, self.n_threads), prior, self._link_strength()),
            chunks,
            posteriors,
            priors,
            tolerance=self.tol,
            max_iter=self.max_iter,
            n_threads=self.n_threads,
            label=self.method,
        )
        self.history_, self.converged_ = fit.history, fit.converged
        self.mean_, self.covariance_ = fit.parameters.prior
        self.correlation_ = centred_correlation(self.covariance_)
        self.word_topics_, self.phrase_topics_ = (
            _as_topics(rows, self.n_threads) for rows in np.split(fit.parameters.p_term_given_topic, [n_words])
        )
        return fit

    def _parameters(self) -> Parameters:
        topics = np.hstack([part for part in (self.word_topics_, self.phrase_topics_) if part is not None])
        return Parameters(as_term_rows(topics), Gaussian(self.mean_, self.covariance_), self._link_strength())

    def _document_shares(self, data: PhraseCorpus) -> np.ndarray:
        return infer_shares(self._parameters(), make_bags(data, self._counting()), self.n_threads)

    def _score_encoded(self, data: PhraseCorpus) -> float:
        """Document completion: every second word or whole phrase is predicted from the others, without the links."""
        counting = self._counting()
        if counting.words:
            units = data.unit_starts()
            starts, spans = np.searchsorted(units, data.word_starts), np.column_stack([units[:-1], units[1:]])
        else:
            starts, spans = data.phrase_starts, data.spans
        second = spans[(np.arange(len(spans)) - np.repeat(starts[:-1], np.diff(starts))) % 2 == 1]
        edges = [np.bincount(edge, minlength=len(data.words) + 1) for edge in second.T]
        scored = np.cumsum(edges[0] - edges[1])[:-1] > 0
        counts = count_terms(data.keep_words(scored), Counting(counting.words, counting.phrases)).tocoo()
        if not counts.nnz:
            raise InputError("there is nothing to score: no document has two terms that the model knows")
        shares, topics = self._document_shares(data.keep_words(~scored)), self._parameters().p_term_given_topic
        batches = np.array_split(np.arange(counts.nnz), 1 + counts.nnz // 20_000)
        probabilities = [np.einsum("ik,ik->i", shares[counts.row[i]], topics[counts.col[i]]) for i in batches]
        return float(np.average(np.log(np.concatenate(probabilities)), weights=counts.data))

    def _sample(self, n_documents: int, rng: np.random.Generator) -> Corpus:
        logits = rng.multivariate_normal(self.mean_, self.covariance_, n_documents, method="cholesky")
        return self._draw_documents(softmax(logits, axis=1), rng)

    def _restore(self, fitted: dict[str, Any]) -> None:
        super()._restore(fitted)
        counting = self._counting()
        if (counting.words, counting.phrases) != (self.word_topics_ is not None, self.phrase_topics_ is not None):
            raise ValueError("its topics are another method's")
        np.linalg.cholesky(self.covariance_)  # raises a ValueError unless it is positive definite


def _as_topics(term_rows: np.ndarray, n_threads: int | None) -> np.ndarray | None:
    if not len(term_rows):
        return None
    sizes, topics = term_rows.sum(axis=0, dtype=float), np.empty(term_rows.shape)
    map_blocks(lambda rows: np.divide(term_rows[rows], sizes, out=topics[rows]), topics.shape, n_threads)
    return topics.T
