"""strTM+: strTM changed so that its topics are the parts of a document, not its subjects."""

import logging
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from topicweft.corpus import Corpus
from topicweft.engine.loop import Source, Statistics
from topicweft.errors import SettingsError
from topicweft.kernels.chain.constrained import BARRED, FREE
from topicweft.kernels.chain.emissions import sum_rows
from topicweft.models.estimator import PseudoCount, estimator
from topicweft.models.structure.chain import Chain, normalised
from topicweft.models.structure.clues import choose_clues, find_clues, with_clues
from topicweft.models.structure.emissions import DocumentMixture, Emission, LabelledBias, Sentences, TermScores
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.hmm import HMM, ChainModel, expect
from topicweft.models.structure.ordering import ZONES, cosines, fit_zone_weights, unit_rows, zones_of
from topicweft.text.tokens import Tokens

log = logging.getLogger(__name__)

Weight = Annotated[float, Field(ge=0, le=1000)]

_SEED_BONUS = 3.0  # what a seed word adds to the log emission of its topic
_CLUE_DOCUMENTS = 15
_QUIET_PASSES = 3
_MOST_REQUIRED = 5  # labels of one document; each doubles its cost


@estimator
class StrTMPlus(ChainModel):
    """A term comes from the sentence's topic, the background, or the other sentences of its document.

    >>> from topicweft import StrTMPlus
    >>> model = StrTMPlus(3, seed_words={"verdict": ["recommend", "overall"]}).fit("reviews.csv")
    >>> sentences, orders = model.annotate("reviews.csv"), model.order("reviews.csv")

    pi: The share of terms that come from the topic.
    document_weight: The share that come from the other sentences, which absorbs the document's subject.
    clues: Also use word pairs, first words, numbers, addresses, punctuation and length.
    emission_weight: The power on a sentence's likelihood. Below 1 it allows for terms that say the same thing.
    leave_one_out: While fitting, judge each sentence by topics that lack its own counts.
    end_state: Learn which topics end a document.
    position_start: Start free topic k from the k-th stretch of every document, and not at random.
    contrast_start: Start a label's topic from the terms that documents without the label lack.
    restrict_to_labels: A labelled document may use no other label's topic.
    require_labels: A labelled document must use each of its labels (the five rarest, if it has more).
    null_weight: The factor on each sentence that a labelled document gives to NULL.
    unlabelled_weight: How much the terms of an unlabelled document count, where other documents have labels.
    place_weight: In ordering, the weight of a regression that tells a sentence's place from its terms.
    cohesion_weight: In ordering, the weight of the words that neighbours share.
    eta: Extra counts for each transition.
    gamma: Extra counts for each term, on average; they are spread like the background.
    tol: Stop when three passes in a row change the objective by less than this for each sentence.
    """

    method: ClassVar[str] = "strtm-plus"

    stop_words: str | Path | list[str] | None = "none"
    pi: Annotated[float, Field(ge=0.01, le=0.99)] = 0.45
    document_weight: Annotated[float, Field(ge=0, lt=1)] = 0.25
    clues: bool = True
    emission_weight: Annotated[float, Field(gt=0, le=1)] = 0.45
    leave_one_out: bool = True
    end_state: bool = True
    position_start: bool = True
    contrast_start: bool = True
    restrict_to_labels: bool = True
    require_labels: bool = True
    null_weight: Annotated[float, Field(gt=0, le=1)] = 0.1
    unlabelled_weight: Annotated[float, Field(gt=0, le=1)] = 0.2
    place_weight: Weight = 1.25
    cohesion_weight: Weight = 3.0
    eta: PseudoCount = 0.1
    gamma: PseudoCount = 0.1
    tol: Annotated[float, Field(ge=0)] = 1e-3

    _chosen: ClassVar[tuple[str, ...]] = (*ChainModel._chosen, "clue_codes_")
    _saved: ClassVar[dict[str, str]] = {
        "clue_codes_": "C",
        "topic_terms_": "KT",
        "background_": "T",
        "zone_weights_": "TZ",
        "label_counts_": "L",
    }

    def _check_settings(self) -> None:
        super()._check_settings()
        if self.pi + self.document_weight > 0.99:
            raise SettingsError(f"{self.method}: pi + document_weight must be at most 0.99, to leave a background")

    def _restore(self, fitted: dict[str, Any]) -> None:
        super()._restore(fitted)
        n_terms = len(self.vocabulary_) + len(self.clue_codes_)
        if self.zone_weights_.shape != (n_terms, ZONES) or len(self.label_counts_) != len(self.labels_):
            raise ValueError("its tables do not match its terms and labels")

    def _encode_tokens(self, corpus: Corpus, tokens: Tokens, *, fitting: bool = False) -> Encoded:
        data = super()._encode_tokens(corpus, tokens)
        nothing = np.zeros(0, dtype=np.int64)
        codes, sentences = find_clues(corpus, tokens, self.vocabulary_) if self.clues else (nothing, nothing)
        if fitting:
            needed = max(self.min_documents, _CLUE_DOCUMENTS)
            self.clue_codes_ = choose_clues(codes, data.sentence_documents[sentences], needed)
        return with_clues(data, codes, sentences, self.clue_codes_)

    def _fit_topics(self, sample: Encoded, source: Source) -> None:
        self.background_ = normalised(np.bincount(sample.words, minlength=sample.n_words))
        self.label_counts_ = sample.labels[:, : len(self.labels_)].sum(axis=0)
        prior = self.gamma * sample.n_words * self.background_[:, None]
        emission = self._emission_of(normalised(self._first_counts(sample) + prior, axis=0))
        chunks, _, n_sentences = self._chunks(sample, source, emission)

        def m_step(hmm: HMM, totals: Statistics) -> tuple[HMM, float]:
            updated = HMM(self._estimate_chain(totals), hmm.emission.updated(totals, self.n_threads))
            return updated, totals["log_likelihood"] / n_sentences

        even = np.full(self.n_topics_, 1 / self.n_topics_)
        first = HMM(Chain(even, np.tile(even, (self.n_topics_, 1)), np.ones(self.n_topics_)), emission)
        # Leaving one out is not EM, and the objective omits the priors, so it may fall.
        chain, fitted, _ = self._run_em(first, chunks, expect, m_step, self._has_settled, monotone=False)
        self.start_, self.transitions_ = chain.start, normalised(chain.transitions)
        self.end_ = chain.end if self.end_state else None
        self.topic_terms_ = np.ascontiguousarray(fitted[0].terms.T)
        self.zone_weights_ = np.zeros((sample.n_words, ZONES))
        if self.place_weight:
            regress = partial(fit_zone_weights, sample, self.n_threads)
            self.zone_weights_ = source.remember("the regression on places", regress)

    def _estimate_chain(self, totals: Statistics) -> Chain:
        steps = totals["transitions"] + self.eta
        end = totals["end"] + self.eta if self.end_state else np.zeros(self.n_topics_)
        leaving = steps.sum(axis=1) + end
        end = end / leaving if self.end_state else np.ones(self.n_topics_)
        return Chain(normalised(totals["start"] + self.eta), steps / leaving[:, None], end)

    def _has_settled(self, history: list[float]) -> bool:
        recent = history[-_QUIET_PASSES - 1 :]
        return len(recent) > _QUIET_PASSES and bool(np.abs(np.diff(recent)).max() <= self.tol)

    def _first_counts(self, data: Encoded) -> np.ndarray:
        """(T, K) counts from a first guess at each sentence's topic."""
        n_labels = len(self.labels_)
        seeded = self._seed_matrix().sum(axis=1) > 0
        contrasts = label_contrasts(data, n_labels)
        distinct = contrasts.sum(axis=0) > 0
        alike = [label for k, label in enumerate(self.labels_) if not distinct[k] and not seeded[k]]
        if len(alike) > 1:
            log.warning("every labelled document has %s, so only seed words can tell which is which", ", ".join(alike))
        unguided = ~seeded
        unguided[:n_labels] &= ~distinct
        unguided[-1] &= not (self.null_topic and n_labels)

        guess = np.random.default_rng(self.random_state_).gamma(1, size=(data.n_sentences, self.n_topics_))
        if self.position_start:
            guess[:, unguided] *= stretches(data, int(unguided.sum()))
        if seeded.any():
            guess[:, seeded] *= np.where(self._seed_hits(with_hints=True).observe(data)[:, seeded] > 0, 100, 0.001)
        guess *= self._constraints(data)[data.sentence_documents] != BARRED
        counts = self.pi * data.count_words(normalised(guess))
        for k in np.flatnonzero(distinct & ~seeded[:n_labels] & self.contrast_start):
            counts[:, k] = counts[:, k].sum() * normalised(contrasts[:, k])
        return counts

    def _mixture(self, terms: np.ndarray) -> DocumentMixture:
        return DocumentMixture(terms, self.background_, self.pi, self.document_weight, self.gamma, self.leave_one_out)

    def _emission_of(self, terms: np.ndarray) -> Emission:
        """From the (T, K) probabilities of terms."""
        emission = self.emission_weight * self._mixture(terms)
        if self.seed_words:
            emission += _SEED_BONUS * self._seed_hits()
        if self.null_topic:
            emission += LabelledBias(np.log(self.null_weight) * np.eye(self.n_topics_)[-1])
        return emission

    def _emission(self) -> Emission:
        return self._emission_of(np.ascontiguousarray(self.topic_terms_.T))

    def _seed_hits(self, *, with_hints: bool = False) -> TermScores:
        """How many of each topic's seed words a sentence holds."""
        return TermScores(
            np.pad(self._seed_matrix(with_hints=with_hints).T * 1.0, ((0, len(self.clue_codes_)), (0, 0)))
        )

    def _constraints(self, data: Encoded) -> np.ndarray:
        return label_constraints(
            data, self.label_counts_, restrict=self.restrict_to_labels, require=self.require_labels
        )

    def _sentences(self, data: Encoded, observed: Any) -> Sentences:
        weights = np.where(data.has_labels, 1.0, self.unlabelled_weight) if self.labels_ else 1.0
        return Sentences(data, observed, self._constraints(data), weights=weights)

    def _log_likelihood(self, data: Encoded) -> float:
        """A pseudo-likelihood, since each sentence is explained in part by the others. Its emissions are whole."""
        mixture = self._mixture(np.ascontiguousarray(self.topic_terms_.T))
        odds = mixture.observe(data)
        _, totals = self._chain().infer(mixture.log_likelihoods(data, odds), data.outline, self._constraints(data))
        return float(totals["log_likelihood"] + np.log(self.pi / odds).sum())

    def _order_terms(self, data: Encoded) -> Iterator[tuple]:
        placed = self.place_weight * sum_rows(data.words, data.sentence_starts, self.zone_weights_)
        rarity = -np.log(self._word_frequencies() * self.mean_lengths_["sentence"])
        rows = unit_rows(data.counts[:, : len(self.vocabulary_)], rarity)
        for first, stop in pairwise(data.document_starts):
            zones = zones_of(np.arange(stop - first), stop - first)
            yield placed[first:stop], zones, self.cohesion_weight * cosines(rows[first:stop])

    def _word_frequencies(self) -> np.ndarray:
        return normalised(self.background_[: len(self.vocabulary_)])

    def _word_mixture(self) -> np.ndarray:
        """The document's own words are, on average, the background's."""
        return (self.pi * self.topic_terms_ + (1 - self.pi) * self.background_)[:, : len(self.vocabulary_)]

    def topic_terms(self) -> tuple[list[str], np.ndarray]:
        return self.vocabulary_, normalised(self.topic_terms_[:, : len(self.vocabulary_)])

    def _term_ranking(self) -> np.ndarray:
        """Words that are frequent in the topic and far more so than elsewhere; frequency alone would list "the"."""
        words = self.topic_terms()[1]
        return np.sqrt(words) * np.log(words / self._word_frequencies())


def label_constraints(data: Encoded, label_counts: np.ndarray, *, restrict: bool, require: bool) -> np.ndarray:
    """(D, K) constraints for the chain kernel. Of many labels, those that the fewest documents have are required."""
    constraints = np.full(data.labels.shape, FREE, dtype=np.int64)
    if restrict:
        constraints[~data.allowed_topics(len(label_counts))] = BARRED
    if require:
        rarest_first = np.argsort(label_counts, kind="stable")
        held = data.labels[:, rarest_first]
        ranks = held.cumsum(axis=1) - 1
        room = np.minimum(np.diff(data.document_starts), _MOST_REQUIRED)
        documents, columns = np.nonzero(held & (ranks < room[:, None]))
        constraints[documents, rarest_first[columns]] = 1 << ranks[documents, columns]
    return constraints


def label_contrasts(data: Encoded, n_labels: int) -> np.ndarray:
    """(V, L): by how much a term is more frequent with each label than without it.

    The text that documents without the label lack is the label's own, however few of them there are. A column is zero
    if every labelled document has the label.
    """
    held = data.labels[:, :n_labels]
    having = data.document_counts.T @ held.astype(float)
    lacking = data.document_counts.T @ (held.any(axis=1, keepdims=True) & ~held).astype(float)
    excess = having / np.maximum(having.sum(axis=0), 1) - lacking / np.maximum(lacking.sum(axis=0), 1)
    return np.maximum(excess, 0) * lacking.any(axis=0)


def stretches(data: Encoded, n_stretches: int) -> np.ndarray:
    """(S, n): how near each sentence is to the middle of each equal stretch of its document, from 0 to 1."""
    places, lengths = data.places
    distances = ((places + 0.5) / lengths * n_stretches)[:, None] - (np.arange(n_stretches) + 0.5)
    return np.exp(-np.minimum(distances**2 / 2, 30))
