"""Naive Bayes over sentences, with EM for the unlabelled ones (Nigam et al. 2000)."""

from typing import Annotated, ClassVar, NamedTuple

import numpy as np
from pydantic import Field
from scipy import sparse

from topicweft.engine.loop import Chunks, Statistics, Stream
from topicweft.models.estimator import estimator
from topicweft.models.structure.base import Labelling
from topicweft.models.structure.baseline import Baseline, scaled_exp
from topicweft.models.structure.chain import normalised
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.restarts import RestartedModel


class _Classifier(NamedTuple):
    log_words: np.ndarray  # (V, K)
    log_classes: np.ndarray  # (K,)


class _Chunk(NamedTuple):
    counts: sparse.csr_array  # (S, V)
    labels: np.ndarray  # (S, K) bool
    unlabelled_weight: float


@estimator
class NaiveBayesEM(Baseline, RestartedModel):
    """A sentence inherits its document's labels, in equal parts. EM shares out the sentences that have none.

    The objective is the log probability of the labelled sentences with their labels, plus `unlabelled_weight` times
    that of the others, plus the priors. With no label at all that weight is 1, which fits a mixture of unigrams.

    >>> from topicweft import NaiveBayesEM
    >>> sentences = NaiveBayesEM(3).fit("reviews.csv").annotate("reviews.csv")

    unlabelled_weight: What an unlabelled sentence counts for.
    class_prior_: (K,) the probability of each topic.
    """

    method: ClassVar[str] = "nb-em"
    unlabelled_weight: Annotated[float, Field(ge=0, le=1)] = 0.001

    _saved: ClassVar[dict[str, str]] = {"class_prior_": "K"}
    _knows_order: ClassVar[bool] = False

    def _fit_words(self, data: Encoded) -> np.ndarray:
        prior = self._word_prior(data)

        def m_step(old: _Classifier, totals: Statistics) -> tuple[_Classifier, float]:
            words, classes = normalised(totals["words"] + prior, axis=0), normalised(totals["classes"] + 1)
            objective = totals["objective"] + np.vdot(prior, old.log_words) + old.log_classes.sum()
            return _Classifier(np.log(words), np.log(classes)), objective

        def draw(rng: np.random.Generator) -> _Classifier:
            even = np.full(self.n_topics_, -np.log(self.n_topics_))
            return _Classifier(np.log(self._starting_words(data, rng)), even)

        weight = self.unlabelled_weight if self.labels_ else 1.0
        chunks = [_Chunk(chunk.counts, chunk.labels[chunk.sentence_documents], weight) for chunk in data.split()]
        start = self._best_start(draw, lambda: Chunks(chunks), _e_step, m_step)
        fitted = self._run_em(start, Chunks(chunks), _e_step, m_step, self._stopping_rule())
        self.class_prior_ = np.exp(fitted.log_classes)
        return np.exp(fitted.log_words)

    def _joint(self, data: Encoded) -> tuple[np.ndarray, np.ndarray]:
        """(S, K) the probability of each sentence with each class, scaled; and the (S,) logs of the scales."""
        classes = normalised(self._allowed_topics(data) * self.class_prior_)[data.sentence_documents]
        emissions, scales = scaled_exp(self._log_emissions(data), classes > 0)
        return emissions * classes, scales

    def _label(self, data: Encoded) -> Labelling:
        posteriors = normalised(self._joint(data)[0])
        return Labelling(posteriors, posteriors.argmax(axis=1))

    def _log_likelihood(self, data: Encoded) -> float:
        joint, scales = self._joint(data)
        return float(np.log(joint.sum(axis=1)).sum() + scales.sum())

    def _sample_topics(self, n_sentences: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        topics = rng.choice(self.n_topics_, n_sentences, p=self.class_prior_)
        return topics, np.eye(self.n_topics_)[topics]


def _e_step(parameters: _Classifier, chunk: _Chunk, state: None, stream: Stream) -> tuple[Statistics, None]:
    log_joint = chunk.counts @ parameters.log_words + parameters.log_classes
    n_labels = chunk.labels.sum(axis=1)
    shares = chunk.labels / np.maximum(n_labels, 1)[:, None]
    objective = np.vdot(shares, log_joint)
    joint, scales = scaled_exp(log_joint[n_labels == 0], np.array(True))
    shares[n_labels == 0] = chunk.unlabelled_weight * normalised(joint)
    objective += chunk.unlabelled_weight * (np.log(joint.sum(axis=1)).sum() + scales.sum())
    return {"words": chunk.counts.T @ shares, "classes": shares.sum(axis=0), "objective": objective}, None
