"""Naive Bayes over sentences, with EM for the unlabelled ones (Nigam et al. 2000)."""

from functools import partial
from typing import Annotated, ClassVar, NamedTuple

import numpy as np
from pydantic import Field
from scipy import sparse

from topicweft.engine.loop import Fit, Source, Statistics, Stream
from topicweft.models.fitting import Recipe
from topicweft.models.records import record
from topicweft.models.structure.base import Labelling
from topicweft.models.structure.baseline import (
    BaselineModel,
    BaselineSettings,
    baseline_fields,
    best_of_starts,
    scaled_exp,
    starting_words,
    word_prior,
)
from topicweft.models.structure.chain import normalised
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.fit import Stages, Start, fit_structure
from topicweft.models.structure.preparing import Prepared
from topicweft.models.structure.settings import RestartSettings


class _Classifier(NamedTuple):
    log_words: np.ndarray  # (V, K)
    log_classes: np.ndarray  # (K,)


class _Chunk(NamedTuple):
    counts: sparse.csr_array  # (S, V)
    labels: np.ndarray  # (S, K) bool
    unlabelled_weight: float


@record
class NaiveBayesSettings(BaselineSettings, RestartSettings):
    """With no label at all, every sentence counts in full.

    unlabelled_weight: What an unlabelled sentence counts for.
    """

    method: ClassVar[str] = "nb-em"

    unlabelled_weight: Annotated[float, Field(ge=0, le=1)] = 0.001


@record
class NaiveBayesModel(BaselineModel):
    """Each sentence draws its topic alone.

    class_prior_: (K,) the probability of each topic.
    """

    knows_order: ClassVar[bool] = False

    class_prior_: Annotated[np.ndarray, "K"]

    def _joint(self, data: Encoded) -> tuple[np.ndarray, np.ndarray]:
        """(S, K) the probability of each sentence with each class, scaled; and the (S,) logs of the scales."""
        classes = normalised(self.lexicon.allowed_topics(data) * self.class_prior_)[data.sentence_documents]
        emissions, scales = scaled_exp(self._log_emissions(data), classes > 0)
        return emissions * classes, scales

    def labelling(self, data: Encoded) -> Labelling:
        """Each sentence's topic and posteriors, in text that the model's `lexicon` has encoded."""
        posteriors = normalised(self._joint(data)[0])
        return Labelling(posteriors, posteriors.argmax(axis=1))

    def _log_likelihood(self, data: Encoded) -> float:
        joint, scales = self._joint(data)
        return float(np.log(joint.sum(axis=1)).sum() + scales.sum())

    def _sample_topics(self, n_sentences: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        topics = rng.choice(self.n_topics_, n_sentences, p=self.class_prior_)
        return topics, np.eye(self.n_topics_)[topics]


def _start(settings: NaiveBayesSettings, text: Prepared, source: Source) -> Start:
    data, n_topics, prior = text.sample, text.lexicon.n_topics, word_prior(settings, text)

    def m_step(old: _Classifier, totals: Statistics) -> tuple[_Classifier, float]:
        words, classes = normalised(totals["words"] + prior, axis=0), normalised(totals["classes"] + 1)
        objective = totals["objective"] + np.vdot(prior, old.log_words) + old.log_classes.sum()
        return _Classifier(np.log(words), np.log(classes)), objective

    def draw(rng: np.random.Generator, guess: np.ndarray | None) -> _Classifier:
        even = np.full(n_topics, -np.log(n_topics))
        return _Classifier(np.log(starting_words(text, prior, rng, guess)), even)

    weight = settings.unlabelled_weight if text.lexicon.labels else 1.0
    chunks = [_Chunk(chunk.counts, chunk.labels[chunk.sentence_documents], weight) for chunk in data.split()]
    return best_of_starts(settings, text, draw, chunks, _e_step, m_step)


def _e_step(parameters: _Classifier, chunk: _Chunk, state: None, stream: Stream) -> tuple[Statistics, None]:
    log_joint = chunk.counts @ parameters.log_words + parameters.log_classes
    n_labels = chunk.labels.sum(axis=1)
    shares = chunk.labels / np.maximum(n_labels, 1)[:, None]
    objective = np.vdot(shares, log_joint)
    joint, scales = scaled_exp(log_joint[n_labels == 0], np.array(True))
    shares[n_labels == 0] = chunk.unlabelled_weight * normalised(joint)
    objective += chunk.unlabelled_weight * (np.log(joint.sum(axis=1)).sum() + scales.sum())
    return {"words": chunk.counts.T @ shares, "classes": shares.sum(axis=0), "objective": objective}, None


def _assemble(settings: NaiveBayesSettings, text: Prepared, fit: Fit[_Classifier]) -> NaiveBayesModel:
    words, classes = map(np.exp, fit.parameters)
    return NaiveBayesModel(**baseline_fields(settings, text, fit, words), class_prior_=classes)


_STAGES = Stages(start=_start, assemble=_assemble)
RECIPES = {"nb-em": Recipe(NaiveBayesSettings, NaiveBayesModel, partial(fit_structure, _STAGES))}
