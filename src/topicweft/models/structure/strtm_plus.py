"""strTM+: strTM changed so that its topics are the parts of a document, not its subjects."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field, PositiveInt

from topicweft.corpus import Corpus
from topicweft.engine.job import Job
from topicweft.engine.loop import Statistics, run_em
from topicweft.errors import SettingsError
from topicweft.kernels.chain.constrained import BARRED
from topicweft.kernels.chain.emissions import shares_elsewhere, sum_rows
from topicweft.models.structure.base import Labelling
from topicweft.models.structure.chain import Chain, ChainScorer, infer_states, normalised
from topicweft.models.structure.chain_model import ChainModel
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.features import choose_clues, find_clues, with_clues
from topicweft.models.structure.mixture import Evidence, Parameters, emit, estimate_terms, expect
from topicweft.models.structure.placing import ZONES, cosines, fit_zone_weights, unit_rows, zones_of
from topicweft.models.structure.steering import label_contrasts, label_duties, stretches
from topicweft.text.tokens import Tokens

log = logging.getLogger(__name__)

Weight = Annotated[float, Field(ge=0, le=1000)]

_SEED_BONUS = 3.0  # what a seed word adds to the log emission of its topic
_CLUE_DOCUMENTS = 15
_QUIET_PASSES = 3


@dataclass(eq=False, repr=False, kw_only=True)
class StrTMPlus(ChainModel):
    """A term comes from the sentence's topic, the background, or the other sentences of its document.

    pi: the share of terms that come from the topic.
    document_weight: the share that come from the other sentences, which absorbs the document's subject.
    clues: also use word pairs, first words, numbers, addresses, punctuation and length.
    emission_weight: the power on a sentence's likelihood. Below 1 it allows for terms that say the same thing.
    leave_one_out: while fitting, judge each sentence by topics that lack its own counts.
    end_state: learn which topics end a document.
    position_start: start free topic k from the k-th stretch of every document, and not at random.
    contrast_start: start a label's topic from the terms that documents without the label lack.
    restrict_to_labels: a labelled document may use no other label's topic.
    require_labels: a labelled document must use each of its labels (the five rarest, if it has more).
    null_weight: the factor on each sentence that a labelled document gives to NULL.
    unlabelled_weight: how much the terms of an unlabelled document count, where other documents have labels.
    place_weight: in ordering, the weight of a regression that tells a sentence's place from its terms.
    cohesion_weight: in ordering, the weight of the words that neighbours share.
    eta: extra counts for each transition.
    gamma: extra counts for each term, on average; they are spread like the background.
    tol: stop when three passes in a row change the objective by less than this for each sentence.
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
    eta: Annotated[float, Field(ge=1e-6, le=1e6)] = 0.1
    gamma: Annotated[float, Field(ge=1e-6, le=1e6)] = 0.1
    max_iter: PositiveInt = 300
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

    def _fit_encoded(self, data: Encoded, job: Job | None = None) -> None:
        self.background_ = normalised(np.bincount(data.words, minlength=data.n_words))
        self.label_counts_ = data.labels[:, : len(self.labels_)].sum(axis=0)
        prior = self.gamma * data.n_words * self.background_[:, None]
        shards = job.encode(self._encode_shard) if job else None
        n_sentences = sum(shards.notes()) if shards else data.n_sentences

        def m_step(parameters: Parameters, totals: Statistics) -> tuple[Parameters, float]:
            terms, sizes = estimate_terms(totals["terms"], prior, self.n_threads)
            steps = totals["transitions"] + self.eta
            end = totals["end"] + self.eta if self.end_state else np.zeros(self.n_topics_)
            leaving = steps.sum(axis=1) + end
            end = end / leaving if self.end_state else np.ones(self.n_topics_)
            chain = Chain(normalised(totals["start"] + self.eta), steps / leaving[:, None], end)
            updated = Parameters(chain, terms, self.leave_one_out / sizes, self.emission_weight)
            return updated, totals["log_likelihood"] / n_sentences

        def settled(history: list[float]) -> bool:
            recent = history[-_QUIET_PASSES - 1 :]
            return len(recent) > _QUIET_PASSES and bool(np.abs(np.diff(recent)).max() <= self.tol)

        even = np.full(self.n_topics_, 1 / self.n_topics_)
        chain = Chain(even, np.tile(even, (self.n_topics_, 1)), np.ones(self.n_topics_))
        fit = run_em(
            Parameters(chain, normalised(self._first_counts(data) + prior, axis=0), 0 * even, self.emission_weight),
            shards or [self._evidence(chunk) for chunk in data.chunks()],
            expect,
            m_step,
            stop=settled,
            max_iter=self.max_iter,
            seed=self.random_state,
            n_threads=self.n_threads,
            label="strTM+",
            monotone=False,  # leaving one out is not EM, and the objective omits the priors
        )
        self.history_, self.converged_ = fit.history, fit.converged
        self.start_, steps, end = fit.parameters.chain
        self.transitions_, self.end_ = normalised(steps), end if self.end_state else None
        self.topic_terms_ = np.ascontiguousarray(fit.parameters.terms.T)
        self.zone_weights_ = np.zeros((data.n_words, ZONES))
        if self.place_weight:
            regress = partial(fit_zone_weights, data, self.n_threads)
            self.zone_weights_ = job.remember("the regression on places", regress) if job else regress()
        self._measure_lengths(data)

    def _encode_shard(self, corpus: Corpus, number: int) -> tuple[Evidence, int]:
        data = self._encode(corpus)
        return self._evidence(data), data.n_sentences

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

        guess = np.random.default_rng(self.random_state).gamma(1, size=(data.n_sentences, self.n_topics_))
        if self.position_start:
            guess[:, unguided] *= stretches(data, int(unguided.sum()))
        guess[:, seeded] *= np.where(self._seed_hits(data)[:, seeded] > 0, 100, 0.001)
        guess *= self._duties(data)[data.sentence_documents] != BARRED
        counts = self.pi * data.count_words(normalised(guess))
        for k in np.flatnonzero(distinct & ~seeded[:n_labels] & self.contrast_start):
            counts[:, k] = counts[:, k].sum() * normalised(contrasts[:, k])
        return counts

    def _seed_hits(self, data: Encoded) -> np.ndarray:
        """(S, K): how many of each topic's seed words a sentence holds."""
        if not self.seed_words:
            return np.zeros((data.n_sentences, self.n_topics_))
        seeds = np.zeros((data.n_words, self.n_topics_))
        seeds[: len(self.vocabulary_)] = self._seed_matrix().T
        return sum_rows(data.words, data.sentence_starts, seeds)

    def _duties(self, data: Encoded) -> np.ndarray:
        return label_duties(data, self.label_counts_, restrict=self.restrict_to_labels, require=self.require_labels)

    def _evidence(self, data: Encoded) -> Evidence:
        elsewhere = shares_elsewhere(data.words, data.sentence_starts, data.document_starts, self.background_)
        rest = (1 - self.pi - self.document_weight) * self.background_[data.words] + self.document_weight * elsewhere
        bonus = _SEED_BONUS * self._seed_hits(data)
        labelled = data.labels[data.sentence_documents].any(axis=1)
        if self.null_topic:
            bonus[labelled, -1] += np.log(self.null_weight)
        weights = np.where(labelled, 1.0, self.unlabelled_weight if self.labels_ else 1.0)[:, None]
        return Evidence(data, self.pi / rest, bonus, self._duties(data), weights)

    def _fitted(self) -> Parameters:
        terms = np.ascontiguousarray(self.topic_terms_.T)
        return Parameters(self._chain(), terms, np.zeros(self.n_topics_), self.emission_weight)

    def _label(self, data: Encoded) -> Labelling:
        evidence = self._evidence(data)
        posteriors, _ = infer_states(self._chain(), emit(self._fitted(), evidence), data, evidence.duties)
        return Labelling(posteriors, posteriors.argmax(axis=1))

    def _log_likelihood(self, data: Encoded) -> float:
        """A pseudo-likelihood, since each sentence is explained in part by the others. Its emissions are whole."""
        evidence = self._evidence(data)
        evidence.bonus.fill(0)
        log_emissions = emit(self._fitted()._replace(emission_weight=1.0), evidence)
        _, totals = infer_states(self._chain(), log_emissions, data, evidence.duties)
        return float(totals["log_likelihood"] + np.log(self.pi / evidence.odds).sum())

    def _scorers(self, data: Encoded) -> Iterator[ChainScorer]:
        evidence, chain = self._evidence(data), self._chain()
        log_emissions = emit(self._fitted(), evidence)
        log_emissions[evidence.duties[data.sentence_documents] == BARRED] = -np.inf
        placed = self.place_weight * sum_rows(data.words, data.sentence_starts, self.zone_weights_)
        rarity = -np.log(self._word_frequencies() * self.mean_lengths_["sentence"])
        rows = unit_rows(data.counts[:, : len(self.vocabulary_)], rarity)
        for first, stop in pairwise(data.document_starts):
            yield ChainScorer(
                chain,
                log_emissions[first:stop],
                self.topic_shares_,
                placed[first:stop],
                zones_of(np.arange(stop - first), stop - first),
                self.cohesion_weight * cosines(rows[first:stop]),
            )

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
