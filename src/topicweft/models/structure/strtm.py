"""strTM as printed: Wang, Zhang and Zhai, "Structural Topic Model for Latent Topical Structure Analysis" (2011)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field, PositiveInt

from topicweft.corpus import Corpus
from topicweft.engine.job import Job
from topicweft.engine.loop import Statistics, Stream, past_the_plateau, run_em
from topicweft.engine.threads import map_blocks
from topicweft.kernels.chain.constrained import viterbi
from topicweft.kernels.chain.emissions import set_log_mixture, share_out, sum_rows
from topicweft.kernels.simd.vectors import aligned_rows
from topicweft.models.structure.base import Labelling
from topicweft.models.structure.chain import SMALLEST_STEP, Chain, ChainScorer, infer_states, infer_terms, normalised
from topicweft.models.structure.chain_model import ChainModel
from topicweft.models.structure.dirichlet import Dirichlets
from topicweft.models.structure.encoding import Encoded

Concentration = Annotated[float, Field(ge=1e-6, le=1e6)]

_SMALLEST_WORD = 1e-100
_SEED_MASS = 0.05  # the prior counts of a topic's seed words, as a share of the words of an average topic


class Parameters(NamedTuple):
    chain: Chain
    words: np.ndarray  # (K + 1, V): the content topics, then the background
    log_mixture: np.ndarray  # (V, K and padding): the log of the bracket in Eq. 2
    prior_term: float  # what the priors add to the objective
    n_labels: int


@dataclass(eq=False, repr=False, kw_only=True)
class StrTM(ChainModel):
    """Each sentence has one topic, which depends on the one before; its words come from that topic or the background.

    Document labels give the topics their first words, and limit the topic of a document's first sentence.

    pi: the share of words that come from the sentence's topic.
    eta: the Dirichlet prior on transitions (Eq. 5).
    gamma: the Dirichlet prior on words (Eq. 6).
    estimator: "vb" is the paper's variational Bayes (Eq. 7 and 8); "em" adds eta and gamma to the counts.
    label_prior: above 0, the words of a label's documents stay in its topic's prior and do not only start it. They
        weigh this many times the words of an average topic.
    tol: stop when a pass changes the objective by less than this share.
    """

    method: ClassVar[str] = "strtm"

    pi: Annotated[float, Field(gt=0, le=1)] = 0.5
    eta: Concentration = 0.1
    gamma: Concentration = 0.1
    estimator: Literal["vb", "em"] = "vb"
    label_prior: Annotated[float, Field(ge=0, le=1e6)] = 0.0
    max_iter: PositiveInt = 500
    tol: Annotated[float, Field(ge=0)] = 1e-5

    _saved: ClassVar[dict[str, str]] = {"topic_words_": "KV", "background_": "V"}

    def _fit_encoded(self, data: Encoded, job: Job | None = None) -> None:
        shards = job.encode(self._encode_shard) if job else None
        n_tokens, n_sentences = np.sum(list(shards.notes()), axis=0) if shards else (len(data.words), data.n_sentences)
        n_topics = self.n_topics_
        topic_size = self.pi * n_tokens / n_topics
        frequencies = normalised(np.bincount(data.words, minlength=data.n_words))
        label_words = _label_words(data, frequencies)
        seeds = self._seed_matrix()
        word_prior = np.full((n_topics + 1, data.n_words), self.gamma)
        word_prior[:-1] += _SEED_MASS * topic_size * seeds / np.maximum(seeds.sum(axis=1, keepdims=True), 1)
        word_prior[: len(self.labels_)] += self.label_prior * topic_size * label_words[: len(self.labels_)]
        on_words = Dirichlets(word_prior, self.estimator, _SMALLEST_WORD)
        on_steps = Dirichlets(np.full((n_topics + 1, n_topics), self.eta), self.estimator, SMALLEST_STEP)

        def estimate(step_counts: np.ndarray, word_counts: np.ndarray) -> Parameters:
            """The last row of `step_counts` is T-START's, and that of `word_counts` the background's."""
            steps, step_term = on_steps.estimate(step_counts)
            words, word_term = on_words.estimate(word_counts, self.n_threads)
            return self._assemble(steps[-1], steps[:-1], words, step_term + word_term)

        def m_step(parameters: Parameters, totals: Statistics) -> tuple[Parameters, float]:
            # A word's share in a topic is the same in every sentence, so it is applied once, here.
            in_sentences, words = totals["words"], np.empty(word_prior.shape)
            map_blocks(
                lambda block: share_out(in_sentences[block], parameters.words, self.pi, block.start, words),
                in_sentences.shape,
                self.n_threads,
            )
            steps = np.vstack([totals["transitions"], totals["start"]])
            return estimate(steps, words), totals["log_likelihood"] + parameters.prior_term

        # Noise tells free topics apart, and labels that the same documents hold.
        noise = np.random.default_rng(self.random_state).gamma(100, 0.01, label_words.shape)
        words = np.vstack([topic_size * label_words * noise, (1 - self.pi) * n_tokens * frequencies])
        steps = np.full((n_topics + 1, n_topics), n_sentences / n_topics**2)
        fit = run_em(
            estimate(steps, np.ascontiguousarray(words)),
            shards or data.chunks(),
            expect,
            m_step,
            stop=past_the_plateau(self.tol, warm_up=10),
            max_iter=self.max_iter,
            seed=self.random_state,
            n_threads=self.n_threads,
            label="strTM",
        )
        self.history_, self.converged_ = fit.history, fit.converged
        self.start_ = normalised(fit.parameters.chain.start)
        self.transitions_ = normalised(fit.parameters.chain.transitions)
        self.topic_words_ = normalised(fit.parameters.words[:-1])
        self.background_ = normalised(fit.parameters.words[-1])
        self._measure_lengths(data)

    def _encode_shard(self, corpus: Corpus, number: int) -> tuple[Encoded, tuple[int, int]]:
        data = self._encode(corpus)
        return data, (len(data.words), data.n_sentences)

    def _assemble(self, start: np.ndarray, transitions: np.ndarray, words: np.ndarray, prior_term: float) -> Parameters:
        def mix(block: slice) -> None:
            set_log_mixture(log_mixture[block], words, self.pi, block.start, np.empty(len(log_mixture[block])))

        log_mixture = aligned_rows(words.shape[1], len(start))
        map_blocks(mix, log_mixture.shape, self.n_threads)
        chain = Chain(start, transitions, np.ones(len(start)))
        return Parameters(chain, words, log_mixture, prior_term, len(self.labels_))

    def _fitted(self) -> Parameters:
        start, transitions, _ = self._chain()
        words = np.maximum(np.vstack([self.topic_words_, self.background_]), _SMALLEST_WORD / 2, order="C", dtype=float)
        return self._assemble(start, transitions, words, 0.0)

    def _label(self, data: Encoded) -> Labelling:
        chain, log_emissions = _evidence(self._fitted(), data)
        with np.errstate(divide="ignore"):
            path = viterbi(log_emissions, data.document_starts, np.log(chain.start), np.log(chain.transitions))
        return Labelling(infer_states(chain, log_emissions, data)[0], path)

    def _log_likelihood(self, data: Encoded) -> float:
        return float(infer_states(*_evidence(self._fitted(), data), data)[1]["log_likelihood"])

    def _scorers(self, data: Encoded) -> Iterator[ChainScorer]:
        chain, log_emissions = _evidence(self._fitted(), data)
        for start, (first, stop) in zip(chain.start, pairwise(data.document_starts), strict=True):
            yield ChainScorer(chain._replace(start=start), log_emissions[first:stop], self.topic_shares_)

    def topic_terms(self) -> tuple[list[str], np.ndarray]:
        return self.vocabulary_, self.topic_words_

    def _word_mixture(self) -> np.ndarray:
        return np.exp(self._fitted().log_mixture.T[: self.n_topics_])


def expect(parameters: Parameters, chunk: Encoded, state: None, stream: Stream) -> tuple[Statistics, None]:
    words, statistics = infer_terms(_own_chain(parameters, chunk), parameters.log_mixture, chunk.word_waves)
    return {**statistics, "words": words}, None


def _own_chain(parameters: Parameters, data: Encoded) -> Chain:
    """With a start for each document, if there are labels to limit it."""
    if not parameters.n_labels:
        return parameters.chain
    return parameters.chain._replace(start=parameters.chain.start * data.allowed_topics(parameters.n_labels))


def _evidence(parameters: Parameters, data: Encoded) -> tuple[Chain, np.ndarray]:
    """The chain with each document's own start, and (S, K) log emissions."""
    chain = _own_chain(parameters, data)
    log_emissions = sum_rows(data.words, data.sentence_starts, parameters.log_mixture[:, : len(chain.end)])
    return chain._replace(start=chain.starts(data.n_documents)), log_emissions


def _label_words(data: Encoded, frequencies: np.ndarray) -> np.ndarray:
    """(K, V): the word frequencies of each label's documents; the corpus's for a topic that has none."""
    if not data.labels.any():
        return np.tile(frequencies, (data.labels.shape[1], 1))
    counts = data.count_words(data.labels[data.sentence_documents] * 1.0).T
    return normalised(counts + frequencies)
