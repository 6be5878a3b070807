"""The start and the EM of the correlated topic models: PhraseCTM's stage one."""

from collections.abc import Callable
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from topicweft.corpus import Corpus
from topicweft.engine.loop import Chunks
from topicweft.errors import InputError
from topicweft.kernels.ctm.variational import Bags
from topicweft.models.fitting import run_passes
from topicweft.models.phrase.bags import Counted, Counting, count_documents, split_like
from topicweft.models.phrase.base import common_fields
from topicweft.models.phrase.correlated import CorrelatedModel, CorrelatedSettings
from topicweft.models.phrase.judging import start_from_neighbours
from topicweft.models.phrase.preparing import Prepared, count_topics, count_with_words, encode_shard
from topicweft.models.phrase.start import Start, first_topics
from topicweft.models.phrase.variational import (
    WEAK_LINK,
    CorrelatedTopics,
    Gaussian,
    Priors,
    centred_correlation,
    first_posterior,
    normalise_topics,
    shares_of,
    variational_steps,
    without_links,
)
from topicweft.phrases.encoded import PhraseCorpus
from topicweft.runtime.threads import map_blocks

Count = Callable[[PhraseCorpus, Counting], tuple[Counted, sparse.csr_array]]

_PRIOR_VARIANCE = 4.0


class Layout(NamedTuple):
    """The whole corpus, as the kernels read it."""

    chunks: Chunks
    counting: Counting
    n_documents: int  # in which the model reads anything
    n_topics: int


class CorrelatedStart(NamedTuple):
    layout: Layout
    topics: Start
    smoothing: tuple[float, float]  # of words and of phrases
    seeds: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None  # as `Priors` has them


class _Summary(NamedTuple):
    lengths: np.ndarray  # (D,) of a chunk's documents
    n_phrases: int
    drawn: tuple[np.ndarray, np.ndarray, np.ndarray]  # the phrase counts of the documents drawn for stage two, as CSR


def lay_out(
    settings: CorrelatedSettings, prepared: Prepared, counting: Counting, count: Count = count_documents
) -> tuple[Layout, sparse.csr_array]:
    """Also the (D, terms) counts of the sample's documents that `count` keeps."""
    source, sample = prepared.source, prepared.fitted
    counted, counts = count(sample, counting)
    encode = partial(_count_shard, settings, sample.take([]), counting, count)
    chunks = source.chunks(counted, encode, partial(_summarise, source.gathered_share, settings.seed))
    n_documents = sum(len(summary.lengths) for summary in chunks.summaries())
    if not n_documents or (counting.phrases and not any(one.n_phrases for one in chunks.summaries())):
        raise InputError(f"{settings.method} found no {'phrases' if counting.phrases else 'words'} to fit")
    if not counts.shape[0]:
        raise InputError(f"{settings.method} found nothing to start from in the sample; raise sample_words")
    n_topics = count_topics(settings, max(n_documents, count_with_words(sample)))
    return Layout(chunks, counting, n_documents, n_topics), counts


def start_correlated(settings: CorrelatedSettings, prepared: Prepared) -> CorrelatedStart:
    layout, counts = lay_out(settings, prepared, settings.counting())
    find = partial(first_topics, counts, layout.n_topics, settings.start_sweeps, settings.seed, settings.n_threads)
    if settings.start == "neighbours":
        find = partial(start_from_neighbours, counts, layout.n_topics, settings.seed, settings.n_threads)
    return CorrelatedStart(layout, prepared.source.remember("the start", find), (settings.smoothing,) * 2)


def run_variational_em(
    settings: CorrelatedSettings,
    prepared: Prepared,
    start: CorrelatedStart,
    kind: type[CorrelatedModel] = CorrelatedModel,
) -> Any:
    """The start's counts become the first topics in place, since they are a fit's largest array."""
    (chunks, counting, n_documents, n_topics), (counts, logits), sample = start.layout, start.topics, prepared.sample
    reads, kappa, n_threads = [counting.words, counting.phrases], settings.link_strength(), settings.n_threads
    priors = Priors(
        sizes=tuple(compress((len(sample.vocabulary), len(sample.phrase_list)), reads)),
        smoothing=tuple(compress(start.smoothing, reads)),
        covariance_documents=settings.covariance_prior * n_documents,
        variance=_PRIOR_VARIANCE,
        seeds=start.seeds,
    )
    chunks.offer_states(lambda bags: map(first_posterior, bags, split_like(logits, bags)))
    if kappa <= WEAK_LINK:
        chunks.allow_compaction(without_links)
    gaussian = Gaussian(logits.mean(axis=0), priors.variance * np.eye(n_topics))
    first = CorrelatedTopics(normalise_topics(counts, priors, n_threads), gaussian, kappa)
    fit = run_passes(settings, first, chunks, *variational_steps(priors, settings.tol, n_threads))

    ends = len(sample.vocabulary) * counting.words, sum(priors.sizes)
    words, phrases, _ = np.split(fit.parameters.p_term_given_topic, ends)
    pairs = zip(chunks.summaries(), chunks.states(), strict=True)
    sizes = np.sum([(summary.lengths > 0).astype(float) @ shares_of([state]) for summary, state in pairs], axis=0)
    return kind(
        **common_fields(settings, sample, fit),
        topic_shares_=sizes / sizes.sum(),
        word_topics_=_as_topics(words, n_threads),
        phrase_topics_=_as_topics(phrases, n_threads),
        mean_=fit.parameters.prior.mean,
        covariance_=fit.parameters.prior.covariance,
        correlation_=centred_correlation(fit.parameters.prior.covariance),
        smoothing_=dict(compress(zip(("words", "phrases"), start.smoothing, strict=True), reads)),
        phrase_weight_=counting.phrase_weight,
    )


def drawn_phrases(chunks: Chunks, n_phrases: int) -> sparse.csr_array:
    """(D, P) the counts of the documents that were drawn for stage two."""
    parts = [sparse.csr_array(one.drawn, shape=(len(one.drawn[2]) - 1, n_phrases)) for one in chunks.summaries()]
    return sparse.vstack(parts, format="csr")


def _count_shard(
    settings: CorrelatedSettings, terms: PhraseCorpus, counting: Counting, count: Count, corpus: Corpus
) -> Counted:
    return count(encode_shard(settings, terms, corpus), counting)[0]


def _summarise(drawn_share: float, seed: int, part: Counted, number: int) -> tuple[Bags, _Summary]:
    draws = np.random.default_rng([seed, number, 0, 2]).random(len(part.lengths))
    drawn = part.phrase_counts[np.flatnonzero(draws < drawn_share)]
    return part.bags, _Summary(part.lengths, part.phrase_counts.nnz, (drawn.data, drawn.indices, drawn.indptr))


def _as_topics(term_rows: np.ndarray, n_threads: int | None) -> np.ndarray | None:
    if not len(term_rows):
        return None
    sizes, topics = term_rows.sum(axis=0, dtype=float), np.empty(term_rows.shape)
    map_blocks(lambda rows: np.divide(term_rows[rows], sizes, out=topics[rows]), topics.shape, n_threads)
    return topics.T
