"""strTM as printed: Wang, Zhang and Zhai, "Structural Topic Model for Latent Topical Structure Analysis" (2011)."""

from functools import cache, partial
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveInt

from topicweft.engine.loop import Fit, Source, Statistics, past_the_plateau
from topicweft.kernels.chain.constrained import BARRED, FREE
from topicweft.models.fitting import Recipe
from topicweft.models.records import record
from topicweft.models.settings import PseudoCount
from topicweft.models.structure.base import Labelling
from topicweft.models.structure.chain import SMALLEST_STEP, Chain, normalised
from topicweft.models.structure.emissions import BackgroundMixture, Dirichlets, Sentences
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.fit import Stages, Start, best_start, fit_structure, shared_fields
from topicweft.models.structure.hmm import HMM, ChainModel, barred, chunks_of, expect, mean_lengths
from topicweft.models.structure.preparing import Prepared
from topicweft.models.structure.settings import RestartSettings

_SMALLEST_WORD = 1e-100
_SEED_MASS = 0.05  # the prior counts of a topic's seed words, as a share of the words of an average topic


@record
class StrTMSettings(RestartSettings):
    """Document labels give the topics their first words, and limit the topic of a document's first sentence.

    pi: The share of words that come from the sentence's topic.
    eta: The Dirichlet prior on transitions (Eq. 5).
    gamma: The Dirichlet prior on words (Eq. 6).
    estimator: "vb" is the paper's variational Bayes (Eq. 7 and 8); "em" adds eta and gamma to the counts.
    restrict_to_labels: Hold every sentence to its document's labels, as the baselines do, and not only the first.
    tol: Stop when a pass changes the objective by less than this share.
    """

    method: ClassVar[str] = "strtm"
    takes_shards: ClassVar[bool] = True

    pi: Annotated[float, Field(gt=0, le=1)] = 0.5
    eta: PseudoCount = 0.1
    gamma: PseudoCount = 0.1
    estimator: Literal["vb", "em"] = "vb"
    restrict_to_labels: bool = False
    max_iter: PositiveInt = 500
    tol: NonNegativeFloat = 1e-5


@record
class StrTMModel(ChainModel):
    """A word comes from its sentence's topic or from the background.

    topic_words_: (K, V) each topic's word probabilities.
    background_: (V,) the background's.
    """

    settings: StrTMSettings

    topic_words_: Annotated[np.ndarray, "KV"]
    background_: Annotated[np.ndarray, "V"]

    def labelling(self, data: Encoded) -> Labelling:
        """Each sentence's topic on the likeliest path, and its posteriors, in text that `lexicon` has encoded."""
        chain, log_emissions, constraints = self._evidence(data)
        posteriors, _ = chain.infer(log_emissions, data.outline, constraints)
        return Labelling(posteriors, chain.likeliest_path(barred(log_emissions, data, constraints), data.outline))

    def topic_terms(self) -> tuple[list[str], np.ndarray]:
        return self.vocabulary_, self.topic_words_

    def _word_mixture(self) -> np.ndarray:
        return np.exp(self._emission().log_mixture.T[: self.n_topics_])

    def _emission(self) -> BackgroundMixture:
        words = np.maximum(np.vstack([self.topic_words_, self.background_]), _SMALLEST_WORD / 2, order="C", dtype=float)
        return BackgroundMixture.of_words(words, self.settings.pi, self.settings.n_threads)

    def _sentences(self, data: Encoded, observed: Any) -> Sentences:
        return _lay_out(self.settings, len(self.labels_), data)


def _lay_out(settings: StrTMSettings, n_labels: int, data: Encoded) -> Sentences:
    allowed = data.allowed_topics(np.arange(n_labels)) if n_labels else None
    if allowed is None or not settings.restrict_to_labels:
        return Sentences(data, None, openings=allowed)
    return Sentences(data, None, constraints=np.where(allowed, FREE, BARRED).astype(np.int8))


def _start(settings: StrTMSettings, text: Prepared, source: Source) -> Start:
    n_topics, lay_out = text.lexicon.n_topics, partial(_lay_out, settings, len(text.lexicon.labels))
    chunks, n_tokens, n_sentences = chunks_of(text, source, lay_out)
    on_steps = Dirichlets(np.full((n_topics + 1, n_topics), settings.eta), settings.estimator, SMALLEST_STEP)

    def with_chain(step_counts: np.ndarray, emission: BackgroundMixture) -> HMM:
        """The last row of `step_counts` is T-START's."""
        steps, log_prior = on_steps.estimate(step_counts)
        return HMM(Chain(steps[-1], steps[:-1], np.ones(n_topics)), emission, log_prior + emission.log_prior)

    def m_step(hmm: HMM, totals: Statistics) -> tuple[HMM, float]:
        steps = np.vstack([totals["transitions"], totals["start"]])
        updated = with_chain(steps, hmm.emission.updated(totals, settings.n_threads))
        return updated, totals["log_likelihood"] + hmm.log_prior

    def draw(rng: np.random.Generator, guess: np.ndarray | None) -> HMM:
        even = np.full((n_topics + 1, n_topics), n_sentences / n_topics**2)
        steps = even if guess is None else _guessed_steps(text.sample, guess)
        return with_chain(steps, _first_emission(settings, text, n_tokens, rng, guess))

    in_memory = cache(lambda: chunks_of(text, Source(None, settings.n_threads), lay_out)[0])  # they keep no state
    first = source.remember("the start", lambda: best_start(settings, draw, text.guesses, in_memory, expect, m_step))
    stop = past_the_plateau(settings.tol, warm_up=10)
    return Start(parameters=first, chunks=chunks, e_step=expect, m_step=m_step, stop=stop)


def _guessed_steps(data: Encoded, guess: np.ndarray) -> np.ndarray:
    follows = np.flatnonzero(data.places[0] > 0)
    return np.vstack([guess[follows - 1].T @ guess[follows], guess[data.places[0] == 0].sum(axis=0)]) + 1


def _first_emission(
    settings: StrTMSettings, text: Prepared, n_tokens: int, rng: np.random.Generator, guess: np.ndarray | None
) -> BackgroundMixture:
    seeds, frequencies = text.lexicon.seeds(), normalised(text.term_counts)
    topic_size, label_words = settings.pi * n_tokens / len(seeds), _label_words(text.sample, frequencies)
    if guess is not None:  # half of it, as in the baselines' starts
        label_words = (normalised(text.sample.count_words(guess).T + frequencies) + frequencies) / 2
    prior = np.full((len(seeds) + 1, len(frequencies)), settings.gamma)
    prior[:-1] += _SEED_MASS * topic_size * seeds / np.maximum(seeds.sum(axis=1, keepdims=True), 1)
    # Noise tells free topics apart, and labels that the same documents hold.
    noise = rng.gamma(100, 0.01, label_words.shape)
    counts = np.vstack([topic_size * label_words * noise, (1 - settings.pi) * n_tokens * frequencies])
    on_words = Dirichlets(prior, settings.estimator, _SMALLEST_WORD)
    return BackgroundMixture.of_counts(np.ascontiguousarray(counts), settings.pi, on_words, settings.n_threads)


def _label_words(data: Encoded, frequencies: np.ndarray) -> np.ndarray:
    """(K, V): the word frequencies of each label's documents; the corpus's for a topic that has none."""
    if not data.labels.any():
        return np.tile(frequencies, (data.labels.shape[1], 1))
    counts = data.count_words(data.labels[data.sentence_documents] * 1.0).T
    return normalised(counts + frequencies)


def _assemble(settings: StrTMSettings, text: Prepared, fit: Fit[HMM]) -> StrTMModel:
    chain, emission, _ = fit.parameters
    return StrTMModel(
        **shared_fields(settings, text, fit),
        start_=normalised(chain.start),
        transitions_=normalised(chain.transitions),
        mean_lengths_=mean_lengths(text),
        topic_words_=normalised(emission.words[:-1]),
        background_=normalised(emission.words[-1]),
    )


RECIPES = {"strtm": Recipe(StrTMSettings, StrTMModel, partial(fit_structure, Stages(start=_start, assemble=_assemble)))}
