"""The correlated topic model of Blei and Lafferty (2005), on phrases or on words. PhraseCTM builds on it."""

from abc import abstractmethod
from functools import partial
from itertools import compress
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeInt
from scipy import sparse
from scipy.special import softmax

from topicweft.corpus import Corpus
from topicweft.engine.loop import Chunks, Source
from topicweft.errors import InputError
from topicweft.kernels.ctm.variational import Bags
from topicweft.models.estimator import Amount, estimator
from topicweft.models.phrase.bags import (
    Counted,
    Counting,
    count_documents,
    count_terms,
    make_bags,
    split_like,
)
from topicweft.models.phrase.base import PhraseModel, count_with_words
from topicweft.models.phrase.start import Start, first_topics
from topicweft.models.phrase.variational import (
    WEAK_LINK,
    CorrelatedTopics,
    Gaussian,
    Priors,
    as_term_rows,
    centred_correlation,
    first_posterior,
    infer_shares,
    normalise_topics,
    shares_of,
    variational_steps,
    without_links,
)
from topicweft.phrases.encoded import PhraseCorpus, encode
from topicweft.phrases.passages import without_repeated_passages
from topicweft.runtime.threads import map_blocks
from topicweft.text.boilerplate import Wordings, without_repeats
from topicweft.text.tokens import tokenize, without_stop_phrases

_PRIOR_VARIANCE = 4.0


class _Summary(NamedTuple):
    lengths: np.ndarray  # (D,) of a chunk's documents
    n_phrases: int
    drawn: tuple[np.ndarray, np.ndarray, np.ndarray]  # the phrase counts of the documents drawn for stage two, as CSR


@estimator
class CorrelatedModel(PhraseModel):
    """Topic shares are the softmax of Gaussian logits.

    start_sweeps: The topics start from this many Gibbs sweeps of LDA. None means 100, or up to 400 if it is cheap.
    repeat_power: A term that a document has n times counts as n to this power. Under 1, bursts weigh less.
    smoothing: A count added to each term in each topic.
    covariance_prior: The weight of a prior of uncorrelated logits, as a share of the documents.
    tol: The fit has converged when a pass changes its objective by less than this share.
    mean_, covariance_: The logits' (K,) mean and (K, K) covariance.
    """

    start_sweeps: NonNegativeInt | None = None
    repeat_power: Annotated[float, Field(ge=0, le=1)] = 1.0
    smoothing: Amount = 0.01
    covariance_prior: Amount = 0.1
    tol: Amount = 5e-4

    _takes_shards: ClassVar[bool] = True
    _saved: ClassVar[dict[str, str]] = {"mean_": "K", "covariance_": "KK"}

    @abstractmethod
    def _counting(self) -> Counting: ...

    def _link_strength(self) -> float:
        return 0.0

    def _fit_topics(self, sample: PhraseCorpus, source: Source) -> None:
        counted, counts = count_documents(sample, self._counting())
        lay_out = partial(_lay_out, source.gathered_share, self.random_state_)
        chunks = source.chunks(counted, self._count_new_text, lay_out)
        n_documents = sum(len(summary.lengths) for summary in chunks.summaries())
        if not n_documents or (self._counting().phrases and not any(one.n_phrases for one in chunks.summaries())):
            raise InputError(f"{self.method} found no {'phrases' if self._counting().phrases else 'words'} to fit")
        if not counts.shape[0]:
            raise InputError(f"{self.method} found nothing to start from in the sample; raise sample_words")
        n_topics = self._count_topics(max(n_documents, count_with_words(sample)))
        start = source.remember("the start", partial(self._start, sample, counts, n_topics))
        self._fit_stage_one(start, self._priors(counts, start, n_documents), chunks)
        drawn = [
            sparse.csr_array(s.drawn, shape=(len(s.drawn[2]) - 1, len(self.phrase_list_))) for s in chunks.summaries()
        ]
        self._fit_stage_two(sparse.vstack(drawn, format="csr"), source)

    def _count_new_text(self, corpus: Corpus) -> Counted:
        wordings = Wordings(tokenize(corpus, self.tokenizer_))
        tokens = without_repeats(wordings, self.boilerplate_, self.boilerplate_documents, quiet=True)
        tokens = without_stop_phrases(tokens, self.stop_words_)
        data = encode(tokens, self.vocabulary_, self.phrase_list_, self.stop_words_, self.link_scores_)
        return count_documents(without_repeated_passages(data, self.passage_words), self._counting())[0]

    def _start(self, sample: PhraseCorpus, counts: sparse.csr_array, n_topics: int) -> Start:
        """Given the (D, terms) counts of the sample's documents in which the model reads anything."""
        return first_topics(counts, n_topics, self.start_sweeps, self.random_state_, self.n_threads)

    def _priors(self, counts: sparse.csr_array, start: Start, n_documents: int) -> Priors:
        counting = self._counting()
        reads = [counting.words, counting.phrases]
        return Priors(
            sizes=tuple(compress((len(self.vocabulary_), len(self.phrase_list_)), reads)),
            smoothing=tuple(compress(self._smoothing(start), reads)),
            covariance_documents=self.covariance_prior * n_documents,
            variance=_PRIOR_VARIANCE,
        )

    def _smoothing(self, start: Start) -> tuple[float, float]:
        """Of words and of phrases."""
        return self.smoothing, self.smoothing * self._counting().phrase_weight

    def _fit_stage_one(self, start: Start, priors: Priors, chunks: Chunks) -> None:
        counts, logits = start
        n_words = len(self.vocabulary_) * self._counting().words
        prior = Gaussian(logits.mean(axis=0), priors.variance * np.eye(logits.shape[1]))
        chunks.offer_states(lambda bags: map(first_posterior, bags, split_like(logits, bags)))
        if self._link_strength() <= WEAK_LINK:
            chunks.allow_compaction(without_links)
        first = CorrelatedTopics(normalise_topics(counts, priors, self.n_threads), prior, self._link_strength())
        fitted = self._run_em(first, chunks, *variational_steps(priors, self.tol, self.n_threads))
        self.mean_, self.covariance_ = fitted.prior
        self.correlation_ = centred_correlation(self.covariance_)
        self.word_topics_, self.phrase_topics_ = (
            _as_topics(rows, self.n_threads) for rows in np.split(fitted.p_term_given_topic, [n_words])
        )
        pairs = zip(chunks.summaries(), chunks.states(), strict=True)
        sizes = np.sum([summary.lengths @ shares_of([state]) for summary, state in pairs], axis=0)
        self.topic_shares_ = sizes / sizes.sum()

    def _fit_stage_two(self, phrase_counts: sparse.csr_array, source: Source) -> None:
        """Only PhraseCTM has one."""

    def _parameters(self) -> CorrelatedTopics:
        topics = np.hstack([part for part in (self.word_topics_, self.phrase_topics_) if part is not None])
        return CorrelatedTopics(as_term_rows(topics), Gaussian(self.mean_, self.covariance_), self._link_strength())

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


def _lay_out(drawn_share: float, seed: int, part: Counted, number: int) -> tuple[Bags, _Summary]:
    draws = np.random.default_rng([seed, number, 0, 2]).random(len(part.lengths))
    drawn = part.phrase_counts[np.flatnonzero(draws < drawn_share)]
    return part.bags, _Summary(part.lengths, part.phrase_counts.nnz, (drawn.data, drawn.indices, drawn.indptr))


def _as_topics(term_rows: np.ndarray, n_threads: int | None) -> np.ndarray | None:
    if not len(term_rows):
        return None
    sizes, topics = term_rows.sum(axis=0, dtype=float), np.empty(term_rows.shape)
    map_blocks(lambda rows: np.divide(term_rows[rows], sizes, out=topics[rows]), topics.shape, n_threads)
    return topics.T


@estimator
class CTM(CorrelatedModel):
    """A correlated topic model that sees each document's phrases and none of its words.

    >>> from topicweft import CTM
    >>> correlations = CTM(3).fit("reviews.csv").correlation_
    """

    method: ClassVar[str] = "ctm"

    def _counting(self) -> Counting:
        return Counting(words=False, phrases=True, repeat_power=self.repeat_power)


@estimator
class WordCTM(CorrelatedModel):
    """A correlated topic model of single words. It mines no phrases.

    >>> from topicweft import WordCTM
    >>> shares = WordCTM(3).fit_transform("reviews.csv")
    """

    method: ClassVar[str] = "word-ctm"
    _takes_phrases: ClassVar[bool] = False

    def _counting(self) -> Counting:
        return Counting(words=True, phrases=False, repeat_power=self.repeat_power)
