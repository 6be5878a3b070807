"""strTM+: strTM changed so that its topics are the parts of a document, not its subjects."""

import hashlib
import logging
from collections.abc import Iterator
from copy import copy
from dataclasses import astuple, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self, cast

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from topicweft.corpus import Corpus, Document
from topicweft.engine.loop import Source, Statistics
from topicweft.errors import SettingsError
from topicweft.kernels.chain.constrained import BARRED
from topicweft.kernels.chain.emissions import sum_rows
from topicweft.models.estimator import PseudoCount, estimator
from topicweft.models.sentence_labels import SentenceLabels
from topicweft.models.structure.anchor import (
    USUAL_TEMPERATURE,
    Anchor,
    Features,
    VectorGaussian,
    cross_validate,
    known_steps,
    name_terms,
    tempered,
)
from topicweft.models.structure.chain import Chain, normalised
from topicweft.models.structure.clues import choose_clues, find_clues, with_clues
from topicweft.models.structure.emissions import Clamps, DocumentMixture, Emission, LabelledBias, Sentences, TermScores
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.few_labels import guess_labels
from topicweft.models.structure.hmm import HMM, ChainModel, expect_and_compare
from topicweft.models.structure.ordering import (
    ZONES,
    ChainScorer,
    OrderScorer,
    PairScorer,
    cosines,
    fit_zone_weights,
    unit_rows,
    zones_of,
)
from topicweft.models.structure.precedence import Precedence
from topicweft.models.structure.steering import label_constraints, label_contrasts, stretches
from topicweft.runtime.threads import map_in_order, side_by_side
from topicweft.text.stop_words import stop_words_of
from topicweft.text.tokens import Tokens
from topicweft.text.vectors import MINILM, load_encoder

log = logging.getLogger(__name__)

Weight = Annotated[float, Field(ge=0, le=1000)]

_SEED_BONUS = 3.0  # what a seed word adds to the log emission of its topic
_CLUE_DOCUMENTS, _ANCHORED_CLUE_DOCUMENTS = 15, 5
_WORDS_BESIDE_VECTORS = 2 / 3  # of their weight, since the two say much the same
_UNLABELLED_STEPS = 150  # sentences that the inferred transitions count as, beside the labelled ones
_QUIET_PASSES, _MOVED_PER_TOL = 3, 3
_SHARPNESS = 3  # the power on guessed labels, which would else start the topics too much alike
_UNNAMED_PASSES, _UNNAMED_DOCUMENTS = 15, 2000  # of the fits without labels that a few label sets then name
_TELLING_SETS = 5  # that have a label, and as many that lack it

# The fitted attributes that hold the fields of `Features` and `Anchor`, of `VectorGaussian` and of `Precedence`.
_ANCHOR = {
    "term_rarity_": "?T",
    "latent_terms_": "?TN",
    "feature_centre_": "?F",
    "anchor_weights_": "?AK",
    "sentence_counts_": "?K",
    "name_terms_": "?TK",
}
_GAUSSIAN = {"vector_centre_": "?E", "vector_basis_": "?EG", "vector_means_": "?KG"}
_PRECEDENCE = {"precedence_codes_": "?R", "precedence_rarity_": "?R", "precedence_weights_": "?R"}


@estimator
class StrTMPlus(ChainModel):
    """A term comes from the sentence's topic, the background, or the other sentences of its document.

    >>> from topicweft import StrTMPlus
    >>> model = StrTMPlus(3, seed_words={"verdict": ["recommend", "overall"]}).fit("reviews.csv")
    >>> sentences, orders = model.annotate("reviews.csv"), model.order("reviews.csv")
    >>> labels = {"id": [0, 0], "sentence": [0, 1], "label": ["purchase", "trial"]}
    >>> model = StrTMPlus().fit("reviews.csv", sentence_labels=labels)

    pi: The share of terms that come from the topic.
    document_weight: The share that come from the other sentences, which absorbs the document's subject.
    clues: Also use word pairs, first words, numbers, addresses, punctuation and length.
    emission_weight: The power on a sentence's likelihood. Below 1 it allows for terms that say the same thing.
    leave_one_out: While fitting, judge each sentence by topics that lack its own counts.
    end_state: Learn which topics end a document.
    position_start: Start free topic k from the k-th stretch of every document, and not at random.
    contrast_start: Start a label's topic from the terms that documents without the label lack.
    few_label_sets: If at most this many documents have labels, and most have none, the labels name topics that were
        learnt without them.
    restrict_to_labels: A labelled document may use no other label's topic.
    require_labels: A labelled document must use each of its labels (the five rarest, if it has more).
    null_weight: The factor on each sentence that a labelled document gives to NULL.
    unlabelled_weight: How much the terms of an unlabelled document count, where other documents have labels.
    anchor_weight: With sentence labels, the weight of the regression on them.
    anchored_passes: With sentence labels or few label sets, the most passes, since later ones drift from the labels.
    encoder: "minilm" or a folder with an ONNX model, to use sentence vectors too. It needs `topicweft[embeddings]`.
    vector_weight: With an encoder, the weight of a Gaussian about each topic's mean vector.
    place_weight: In ordering, the weight of a regression that tells a sentence's place from its terms.
    cohesion_weight: In ordering, the weight of the words that neighbours share.
    precedence_weight: In ordering, the weight of a regression that tells which of two sentences comes first. At 0,
        `order` gives the likeliest order, and not the sentences by their mean places.
    eta: Extra counts for each transition.
    gamma: Extra counts for each term, on average; they are spread like the background.
    momentum: With no labels, seed words or encoder, each pass goes on by this share of its step, to converge sooner.
    tol: Stop when three passes in a row change the objective by less than this for each sentence, or when a pass
        moves under three times this share of the sentences to other topics.
    cross_validation_: With sentence labels, the `accuracy` on held-out labelled documents, from `low` to `high`.
    temperature_: The probabilities of `annotate` are the posteriors to the power of 1 over this, normalised.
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
    few_label_sets: NonNegativeInt = 300
    restrict_to_labels: bool = True
    require_labels: bool = True
    null_weight: Annotated[float, Field(gt=0, le=1)] = 0.1
    unlabelled_weight: Annotated[float, Field(gt=0, le=1)] = 0.2
    anchor_weight: Weight = 0.7
    anchored_passes: PositiveInt = 6
    encoder: str | Path | None = None
    vector_weight: Weight = 0.25
    place_weight: Weight = 1.25
    cohesion_weight: Weight = 3.0
    precedence_weight: Weight = 1.5
    eta: PseudoCount = 0.1
    gamma: PseudoCount = 0.1
    momentum: Annotated[float, Field(ge=0, le=0.9)] = 0.8
    tol: Annotated[float, Field(ge=0)] = 1e-3

    _chosen: ClassVar[tuple[str, ...]] = (
        *ChainModel._chosen,
        "clue_codes_",
        "encoder_sha256_",
        "labelled_documents_",
        *_PRECEDENCE,
    )
    _saved: ClassVar[dict[str, str]] = {
        "clue_codes_": "C",
        "topic_terms_": "KT",
        "background_": "T",
        "zone_weights_": "TZ",
        "label_counts_": "L",
        "temperature_": "",
        "cross_validation_": "",
        "labelled_documents_": "?D",
        "encoder_sha256_": "",
        **_ANCHOR,
        **_GAUSSIAN,
        **_PRECEDENCE,
    }

    def fit(self, corpus: Any, y: Any = None, *, sentence_labels: Any = None) -> Self:
        """Learn the topics. `y` is ignored.

        sentence_labels: A file or DataFrame with `id`, `sentence` (from 0) and `label`; a corpus that has
            `sentence_labels`; a list of these; or True for those of `corpus` itself. Without it, a fit sees none.
        """
        if sentence_labels is None or sentence_labels is False:
            return super().fit(corpus)
        return self._fit_with(corpus, SentenceLabels.read(sentence_labels))

    def was_labelled(self, corpus: Corpus) -> np.ndarray:
        """(D,) bool: the documents whose sentence labels the fit learnt from, known by their text."""
        self._check_fitted()
        seen = () if self.labelled_documents_ is None else self.labelled_documents_
        return np.isin([_fingerprint(document) for document in corpus], seen)

    def order_scorers(self, corpus: Corpus) -> Iterator[OrderScorer]:
        scorers, regression = super().order_scorers(corpus), [getattr(self, name) for name in _PRECEDENCE]
        if regression[0] is None or not any(document.sentences for document in corpus):
            return scorers
        pairs = zip(scorers, Precedence(*regression).compare(self._tokenize(corpus)), strict=True)
        return (PairScorer(cast(ChainScorer, rest), *compared, self.precedence_weight) for rest, compared in pairs)

    def _check_settings(self) -> None:
        super()._check_settings()
        if self.pi + self.document_weight > 0.99:
            raise SettingsError(f"{self.method}: pi + document_weight must be at most 0.99, to leave a background")

    def _restore(self, fitted: dict[str, Any]) -> None:
        unsupervised = dict.fromkeys(
            [*_ANCHOR, *_GAUSSIAN, *_PRECEDENCE, "cross_validation_", "labelled_documents_", "encoder_sha256_"]
        )
        super()._restore({**unsupervised, "temperature_": 1.0, **fitted})  # format 1 has none of these
        for names in _ANCHOR, _GAUSSIAN, _PRECEDENCE:
            if len({getattr(self, name) is None for name in names}) > 1:
                raise ValueError(f"it lacks some of {', '.join(names)}")
        if not self.temperature_ > 0 or (self.encoder is None) != (self.encoder_sha256_ is None):
            raise ValueError("its temperature or its encoder is damaged")
        n_terms = len(self.vocabulary_) + len(self.clue_codes_)
        if self.zone_weights_.shape != (n_terms, ZONES) or len(self.label_counts_) != len(self.labels_):
            raise ValueError("its tables do not match its terms and labels")

    def _settings_used(self) -> dict[str, Any]:
        settings = super()._settings_used()
        if self.encoder is not None and self.encoder != MINILM:  # so that it is found from any folder
            settings["encoder"] = str(Path(self.encoder).expanduser().resolve())
        return settings

    def _choose_terms(self, corpus: Corpus, is_whole: bool) -> tuple[Encoded, dict[str, Any]]:
        self.encoder_sha256_ = None if self.encoder is None else load_encoder(self.encoder).sha256
        labelled = [_fingerprint(document) for document in corpus if document.sentence_labels]
        self.labelled_documents_ = np.unique(np.array(labelled, dtype=np.int64)) if labelled else None
        return super()._choose_terms(corpus, is_whole)

    def _encode_tokens(self, corpus: Corpus, tokens: Tokens, *, fitting: bool = False) -> Encoded:
        words = super()._encode_tokens(corpus, tokens)

        def add_clues() -> Encoded:
            nothing = np.zeros(0, dtype=np.int64)
            codes, sentences = find_clues(corpus, tokens, self.vocabulary_) if self.clues else (nothing, nothing)
            if fitting:
                needed = max(self.min_documents, _CLUE_DOCUMENTS if words.clamps is None else _ANCHORED_CLUE_DOCUMENTS)
                self.clue_codes_ = choose_clues(codes, words.sentence_documents[sentences], needed)
            return with_clues(words, codes, sentences, self.clue_codes_)

        def learn_precedence() -> None:
            if fitting:
                found = Precedence.fit(tokens, self.n_threads) if self.precedence_weight else None
                self._hold(_PRECEDENCE, found and (found.codes, found.rarity, found.weights))

        data = side_by_side(learn_precedence, add_clues, self.n_threads)[1]
        if self.encoder is not None:
            texts = [text for document in corpus for text in document.sentences]
            in_threads = partial(map_in_order, n_threads=self.n_threads)
            data = replace(data, vectors=load_encoder(self.encoder, self.encoder_sha256_).encode(texts, in_threads))
        return data

    def _fit_topics(self, sample: Encoded, source: Source) -> None:
        self.background_ = normalised(np.bincount(sample.words, minlength=sample.n_words))
        self.label_counts_ = sample.labels[:, : len(self.labels_)].sum(axis=0)
        self.temperature_, self.cross_validation_ = USUAL_TEMPERATURE, None
        gaussian = None if sample.vectors is None else VectorGaussian.start(sample, self.n_topics_)

        def fit_chain() -> None:
            anchor = None if sample.clamps is None else source.remember("the anchor", partial(self._fit_anchor, sample))
            self._fit_hmm(sample, source, anchor, gaussian)
            if anchor is not None:
                label = partial(self._label_held_out, anchor, gaussian)
                self.cross_validation_, self.temperature_ = cross_validate(sample, label, self.random_state_)

        def fit_places() -> np.ndarray:
            if not self.place_weight:
                return np.zeros((sample.n_words, ZONES))
            return source.remember("the regression on places", partial(fit_zone_weights, sample, self.n_threads))

        self.zone_weights_ = side_by_side(fit_chain, fit_places, self.n_threads)[1]

    def _fit_anchor(self, sample: Encoded) -> Anchor:
        return Anchor.fit(Features.fit(sample, self._is_content(), self.random_state_), sample, self._name_terms())

    def _is_content(self) -> np.ndarray:
        skipped = stop_words_of(self.language_)
        return np.pad([word not in skipped for word in self.vocabulary_], (0, len(self.clue_codes_)))

    def _name_terms(self) -> np.ndarray:
        """(T, K) bool: the words that are a label's name."""
        skipped, is_content = stop_words_of(self.language_), self._is_content()
        names = [self.tokenizer_.words(label.replace("_", " ").replace("-", " ")) for label in self.labels_]
        names = [[word for word in words if word not in skipped and word.isalpha()] for words in names]
        return name_terms(names, self.vocabulary_, (len(is_content), self.n_topics_)) & is_content[:, None]

    def _has_few_label_sets(self, data: Encoded) -> bool:
        n_sets = int(np.count_nonzero(data.labels.any(axis=1) & (np.diff(data.document_starts) > 0)))
        return data.clamps is None and 0 < n_sets <= min(self.few_label_sets, data.n_documents / 2)

    def _guess_from_few_sets(self, data: Encoded) -> np.ndarray:
        """(T, L) counts. Fits of two sizes are averaged, since either may cut the parts otherwise than the labels."""
        n_labels, is_labelled = len(self.labels_), data.labels.any(axis=1)
        seeded = self._seed_matrix().sum(axis=1) > 0
        doubtful = np.minimum(self.label_counts_, is_labelled.sum() - self.label_counts_) < _TELLING_SETS
        if names := [label for k, label in enumerate(self.labels_) if doubtful[k] and not seeded[k]]:
            log.warning(
                "only %d documents have labels, and nearly all or hardly any have %s, so these names may be on the "
                "wrong topics; give them --seed-words, or label sentences with --sentence-labels",
                is_labelled.sum(),
                ", ".join(names),
            )
        others = np.random.default_rng(self.random_state_).permutation(np.flatnonzero(~is_labelled))
        data = data.take(np.union1d(np.flatnonzero(is_labelled), others[:_UNNAMED_DOCUMENTS]))
        named = (data.counts @ (self._name_terms() + self._seed_hits().table) > 0)[:, :n_labels]
        guesses = []
        for n_topics in max(8, n_labels), max(14, n_labels + 5):
            free = copy(self).set_params(seed_words=None, null_topic=False, momentum=0.0, max_iter=_UNNAMED_PASSES)
            free.labels_, free.label_counts_, free.topic_shares_ = [], np.zeros(0), np.zeros(n_topics)
            text = replace(data, labels=np.zeros((data.n_documents, n_topics), dtype=bool))
            free._fit_hmm(text, Source(None, self.n_threads), None, None)
            topics, sets = free._label(text).posteriors, data.labels[:, :n_labels]
            guesses.append(guess_labels(topics, data.document_starts, sets, named, self.random_state_))
        return data.count_words(normalised(np.mean(guesses, axis=0) ** _SHARPNESS))

    def _label_held_out(
        self, anchor: Anchor, gaussian: VectorGaussian | None, train: Encoded, test: Encoded
    ) -> np.ndarray:
        fold = copy(self)
        fold._fit_hmm(train, Source(None, self.n_threads), Anchor.fit(anchor.features, train, anchor.names), gaussian)
        return fold._label(test).posteriors

    def _fit_hmm(self, sample: Encoded, source: Source, anchor: Anchor | None, gaussian: VectorGaussian | None) -> None:
        prior = self.gamma * sample.n_words * self.background_[:, None]
        emission = self._emission_of(normalised(self._first_counts(sample) + prior, axis=0), anchor, gaussian)
        even = np.full(self.n_topics_, 1 / self.n_topics_)
        chain, stop = Chain(even, np.tile(even, (self.n_topics_, 1)), np.ones(self.n_topics_)), self._has_settled
        steps = None if anchor is None else known_steps(sample, self.n_topics_)
        if steps is not None:
            emission, chain, stop = emission + Clamps(), self._estimate_chain(steps), self._has_anchored
        elif self._has_few_label_sets(sample):
            stop = self._has_anchored
        chunks, _, n_sentences = self._chunks(sample, source, emission)

        moved: list[float] = []

        def has_ended(history: list[float]) -> bool:
            return stop(history) or (stop == self._has_settled and moved[-1] < _MOVED_PER_TOL * self.tol)

        def m_step(hmm: HMM, totals: Statistics) -> tuple[HMM, float]:
            moved.append(float(totals["moved"] / totals["weighed"]))
            counts, weight = totals, min(1, _UNLABELLED_STEPS / n_sentences)
            if steps is not None:
                counts = {name: known + weight * totals[name] for name, known in steps.items()}
            updated = HMM(self._estimate_chain(counts), hmm.emission.updated(totals, self.n_threads))
            return updated, totals["log_likelihood"] / n_sentences

        # Leaving one out is not EM, and the objective omits the priors, so it may fall.
        chain, fitted, _ = self._run_em(
            HMM(chain, emission), chunks, expect_and_compare, m_step, has_ended, monotone=False
        )
        self.start_, self.transitions_ = chain.start, normalised(chain.transitions)
        self.end_ = chain.end if self.end_state else None
        self.topic_terms_ = np.ascontiguousarray(fitted[0].terms.T)
        self._hold(_GAUSSIAN, gaussian and astuple(fitted[1]))
        self._hold(_ANCHOR, anchor and (*astuple(anchor.features), anchor.weights, anchor.counts, anchor.names))

    def _hold(self, names: dict[str, str], values: Any) -> None:
        self.__dict__.update(zip(names, values or [None] * len(names), strict=True))

    def _has_anchored(self, history: list[float]) -> bool:
        return len(history) >= self.anchored_passes

    def _estimate_chain(self, totals: Statistics) -> Chain:
        steps = totals["transitions"] + self.eta
        end = totals["end"] + self.eta if self.end_state else np.zeros(self.n_topics_)
        leaving = steps.sum(axis=1) + end
        end = end / leaving if self.end_state else np.ones(self.n_topics_)
        return Chain(normalised(totals["start"] + self.eta), steps / leaving[:, None], end)

    def _has_settled(self, history: list[float]) -> bool:
        recent = history[-_QUIET_PASSES - 1 :]
        return len(recent) > _QUIET_PASSES and bool(np.abs(np.diff(recent)).max() <= self._tolerance())

    def _first_counts(self, data: Encoded) -> np.ndarray:
        """(T, K) counts: a topic's labelled sentences if it has any, and else a guess of about the same weight."""
        if self._has_few_label_sets(data):
            counts, of_labels = self._guessed_counts(data, quiet=True), self._guess_from_few_sets(data)
            counts[:, : len(self.labels_)] = of_labels * counts[:, : len(self.labels_)].sum() / of_labels.sum()
            return counts
        if data.clamps is None:
            return self._guessed_counts(data)
        counts = self.pi * data.count_words((data.clamps[:, None] == np.arange(self.n_topics_)) * 1.0)
        if (unseen := np.bincount(data.clamps + 1, minlength=self.n_topics_ + 1)[1:] == 0).any():
            guessed = normalised(self._guessed_counts(data, quiet=True)[:, unseen] + 1e-12, axis=0)
            counts[:, unseen] = guessed * counts.sum() / np.count_nonzero(~unseen)
        return counts

    def _guessed_counts(self, data: Encoded, quiet: bool = False) -> np.ndarray:
        """(T, K) counts from a first guess at each sentence's topic."""
        n_labels = len(self.labels_)
        seeded = self._seed_matrix().sum(axis=1) > 0
        contrasts = label_contrasts(data, n_labels)
        distinct = contrasts.sum(axis=0) > 0
        alike = [label for k, label in enumerate(self.labels_) if not distinct[k] and not seeded[k]]
        if len(alike) > 1 and not quiet:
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
        own = self.pi, self.document_weight, self.gamma, self.leave_one_out
        return DocumentMixture(terms, self.background_, *own, momentum=self._momentum())

    def _momentum(self) -> float:
        """A steered fit is short anyway, and drifts from what steers it."""
        return 0.0 if self.labels_ or self.seed_words or self.encoder else self.momentum

    def _tolerance(self) -> float:
        """For a pass, which goes further with momentum."""
        return self.tol * (1 + self._momentum())

    def _emission_of(self, terms: np.ndarray, anchor: Anchor | None, gaussian: VectorGaussian | None) -> Emission:
        """From the (T, K) probabilities of terms."""
        emission = self.emission_weight * self._mixture(terms)
        if gaussian is not None:
            emission = _WORDS_BESIDE_VECTORS * emission + self.vector_weight * gaussian
        if anchor is not None:
            emission += self.anchor_weight * anchor
        if self.seed_words:
            emission += _SEED_BONUS * self._seed_hits()
        if self.null_topic:
            emission += LabelledBias(np.log(self.null_weight) * np.eye(self.n_topics_)[-1])
        return emission

    def _emission(self) -> Emission:
        of_anchor, of_gaussian = ([getattr(self, name) for name in names] for names in (_ANCHOR, _GAUSSIAN))
        anchor = None if of_anchor[0] is None else Anchor(Features(*of_anchor[:3]), *of_anchor[3:])
        gaussian = None if of_gaussian[0] is None else VectorGaussian(*of_gaussian)
        return self._emission_of(np.ascontiguousarray(self.topic_terms_.T), anchor, gaussian)

    def _calibrated(self, posteriors: np.ndarray) -> np.ndarray:
        return tempered(posteriors, self.temperature_)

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
        is_labelled = data.has_labels | (data.known_topics >= 0)[:, None]
        weights = np.where(is_labelled, 1.0, self.unlabelled_weight) if self.labels_ else 1.0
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


def _fingerprint(document: Document) -> int:
    return int.from_bytes(hashlib.blake2b(document.text.encode(errors="replace"), digest_size=7).digest())
