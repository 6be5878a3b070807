"""strTM+'s fitted record, and the evidence about a sentence that its fit and its answers share."""

import hashlib
import logging
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any, cast

import numpy as np
from pydantic import Field, PositiveFloat

from topicweft.corpus import Corpus
from topicweft.kernels.chain.emissions import sum_rows
from topicweft.models.records import record
from topicweft.models.structure.anchor import Anchor, Features, VectorGaussian
from topicweft.models.structure.calibration import USUAL_TEMPERATURE, tempered
from topicweft.models.structure.chain import normalised
from topicweft.models.structure.emissions import Clamps, DocumentMixture, Emission, LabelledBias, Sentences, Sum
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.hmm import ChainModel
from topicweft.models.structure.lexicon import Lexicon
from topicweft.models.structure.ordering import ChainScorer, OrderScorer, PairScorer, cosines, unit_rows
from topicweft.models.structure.plus_settings import StrTMPlusSettings, Weight
from topicweft.models.structure.precedence import Precedence
from topicweft.models.structure.steering import Marks, label_constraints
from topicweft.models.structure.zones import ZONES, zones_of

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)


ANCHOR_WEIGHT, VECTOR_WEIGHT = 0.6, 0.25  # of the regression on sentence labels, and of an encoder's Gaussian
MARK_BONUS = 3.0  # what a seed word adds to the log emission of its topic, where there are labels too
_WORDS_BESIDE_VECTORS = 2 / 3  # of their weight, since the two say much the same

# The model's fields that hold those of `Features` and `Anchor`, of `VectorGaussian` and of `Precedence`.
ANCHOR = (
    "term_rarity_",
    "latent_terms_",
    "feature_centre_",
    "anchor_weights_",
    "sentence_counts_",
    "name_terms_",
    "stem_weights_",
    "prior_power_",
    "name_bonus_",
)
GAUSSIAN = "vector_centre_", "vector_basis_", "vector_means_"
_MARKS, _LABELLED = ("mark_terms_", "topic_biases_"), ("labelled_sentences_", "labelled_topics_")
PRECEDENCE = "precedence_codes_", "precedence_rarity_", "precedence_weights_"


@record
class StrTMPlusModel(ChainModel):
    """A term comes from the sentence's topic, the background, or the other sentences of its document.

    cross_validation_: With sentence labels, the `accuracy` on held-out labelled documents, from `low` to `high`.
        It says nothing of the `unknown` sentences that those documents also have.
    temperature_: The probabilities of `annotate` are the posteriors to the power of 1 over this, normalised.
    doubt_: That share of each probability is then spread evenly, where only seed words vouch for the topics.
    transitions_: (K, K). Row k gives the topic after k, if the document goes on. None if the fit found no order.
    finding_: A sentence that says so, if the fit found no order or no parts. Otherwise None.
    has_parts_: False if the topics predict held-out text no better than one topic does.
    """

    settings: StrTMPlusSettings

    clue_codes_: Annotated[np.ndarray, "C"]
    topic_terms_: Annotated[np.ndarray, "KT"]
    background_: Annotated[np.ndarray, "T"]
    label_counts_: Annotated[np.ndarray, "L"]  # the documents that have each label
    temperature_: PositiveFloat = USUAL_TEMPERATURE
    doubt_: Annotated[float, Field(ge=0, lt=1)] = 0.0
    has_parts_: bool = True
    # With seed words or labels, the fields of `Marks`:
    mark_terms_: Annotated[np.ndarray | None, "TK"] = None
    topic_biases_: Annotated[np.ndarray | None, "K"] = None
    descriptions_: Annotated[np.ndarray | None, "QK"] = None
    other_words_: Annotated[np.ndarray | None, "V"] = None  # those to show for a last topic that is the background
    # With sentence labels:
    cross_validation_: dict[str, Any] | None = None
    labelled_documents_: Annotated[np.ndarray | None, "D"] = None  # their fingerprints
    labelled_sentences_: Annotated[np.ndarray | None, "S"] = None  # likewise, sorted
    labelled_topics_: Annotated[np.ndarray | None, "S"] = None
    anchor_weight_: Weight = ANCHOR_WEIGHT
    term_rarity_: Annotated[np.ndarray | None, "T"] = None
    latent_terms_: Annotated[np.ndarray | None, "TN"] = None
    feature_centre_: Annotated[np.ndarray | None, "F"] = None
    anchor_weights_: Annotated[np.ndarray | None, "AK"] = None
    sentence_counts_: Annotated[np.ndarray | None, "K"] = None
    name_terms_: Annotated[np.ndarray | None, "TK"] = None
    stem_weights_: Annotated[np.ndarray | None, "TK"] = None
    prior_power_: float | None = None
    name_bonus_: float | None = None
    # With an encoder:
    encoder_sha256_: str | None = None
    vector_weight_: Weight = VECTOR_WEIGHT
    vector_centre_: Annotated[np.ndarray | None, "E"] = None
    vector_basis_: Annotated[np.ndarray | None, "EG"] = None
    vector_means_: Annotated[np.ndarray | None, "KG"] = None
    # For ordering:
    zone_weights_: Annotated[np.ndarray, "TZ"]
    precedence_codes_: Annotated[np.ndarray | None, "R"] = None
    precedence_rarity_: Annotated[np.ndarray | None, "R"] = None
    precedence_weights_: Annotated[np.ndarray | None, "R"] = None

    @property
    def lexicon(self) -> Lexicon:
        name, sha256 = self.settings.encoder, self.encoder_sha256_
        encoder = (str(name), sha256) if name and sha256 else None
        return replace(super().lexicon, clue_codes=self.clue_codes_, encoder=encoder)

    @property
    def marks(self) -> Marks | None:
        if self.mark_terms_ is not None and self.topic_biases_ is not None:
            return Marks(self.mark_terms_, self.topic_biases_, self.descriptions_)
        if self.settings.seed_words:  # a file of format 1 or 2
            return Marks(MARK_BONUS * self.lexicon.seeds().T, np.zeros(self.n_topics_))
        return None

    @property
    def finding_(self) -> str | None:
        if self.transitions_ is not None:
            return None
        if self.has_parts_:
            return "The fit found no order: held-out documents are about as likely with their sentences shuffled."
        return "The fit found no parts and no order: these topics predict held-out text no better than one topic does."

    def order(self, corpus: Any) -> "pd.DataFrame":
        """The best order of each document: `id`, `order` (the input's sentence numbers) and `sentences`."""
        if self.transitions_ is None:
            log.warning("the fit found no order in its documents, so these orders may be arbitrary")
        return super().order(corpus)

    def was_labelled(self, corpus: Corpus) -> np.ndarray:
        """(D,) bool: the documents whose sentence labels the fit learnt from, known by their text."""
        seen = () if self.labelled_documents_ is None else self.labelled_documents_
        return np.isin([fingerprint(document.text) for document in corpus], seen)

    def order_scorers(self, corpus: Corpus) -> Iterator[OrderScorer]:
        """One for each document. Its emissions are computed once, so that scoring many orders is cheap."""
        scorers, regression = super().order_scorers(corpus), self._parts(PRECEDENCE)
        if not regression or not any(document.sentences for document in corpus):
            return scorers
        pairs = zip(scorers, Precedence(*regression).compare(self._tokenize(corpus)), strict=True)
        weight = self.settings.precedence_weight
        return (PairScorer(cast(ChainScorer, rest), *compared, weight) for rest, compared in pairs)

    def _check(self) -> None:
        super()._check()
        for names in ANCHOR, GAUSSIAN, PRECEDENCE, _MARKS, _LABELLED:
            if len(self._parts(names)) not in (0, len(names)):
                raise ValueError(f"it lacks some of {', '.join(names)}")
        if (self.settings.encoder is None) != (self.encoder_sha256_ is None):
            raise ValueError("its encoder is damaged")
        if self.labelled_topics_ is not None and not np.isin(self.labelled_topics_, range(self.n_topics_)).all():
            raise ValueError("a labelled sentence has no topic")
        if self.zone_weights_.shape != (self.lexicon.n_terms, ZONES):
            raise ValueError("its tables do not match its terms")

    def _parts(self, names: tuple[str, ...]) -> list[Any]:
        return [getattr(self, name) for name in names if getattr(self, name) is not None]

    def _mixture(self) -> DocumentMixture:
        return mixture_of(self.settings, np.ascontiguousarray(self.topic_terms_.T), self.background_)

    def _encode(self, corpus: Corpus) -> Encoded:
        """A sentence that the user labelled keeps its label."""
        data = super()._encode(corpus)
        if self.labelled_sentences_ is None or self.labelled_topics_ is None or not len(self.labelled_topics_):
            return data
        found = sentence_fingerprints(corpus)
        places = np.searchsorted(self.labelled_sentences_[:-1], found)
        return replace(
            data, clamps=np.where(self.labelled_sentences_[places] == found, self.labelled_topics_[places], -1)
        )

    def _emission(self) -> Emission:
        anchor, gaussian = self._parts(ANCHOR), self._parts(GAUSSIAN)
        return emission_of(
            self.settings,
            self._mixture(),
            self.marks,
            self.anchor_weight_ * Anchor(Features(*anchor[:3]), *anchor[3:]) if anchor else None,
            self.vector_weight_ * VectorGaussian(*gaussian) if gaussian else None,
        )

    def _calibrated(self, posteriors: np.ndarray) -> np.ndarray:
        return (1 - self.doubt_) * tempered(posteriors, self.temperature_) + self.doubt_ / self.n_topics_

    def _sentences(self, data: Encoded, observed: Any) -> Sentences:
        return Sentences(data, observed, constraints_of(self.settings, self.label_counts_, data))

    def _log_likelihood(self, data: Encoded) -> float:
        """A pseudo-likelihood, since each sentence is explained in part by the others. Its emissions are whole."""
        mixture, constraints = self._mixture(), constraints_of(self.settings, self.label_counts_, data)
        odds = mixture.observe(data)
        _, totals = self._chain().infer(mixture.log_likelihoods(data, odds), data.outline, constraints)
        return float(totals["log_likelihood"] + np.log(self.settings.pi / odds).sum())

    def _order_terms(self, data: Encoded) -> Iterator[tuple]:
        placed = self.settings.place_weight * sum_rows(data.words, data.sentence_starts, self.zone_weights_)
        rarity = -np.log(self._word_frequencies() * self.mean_lengths_["sentence"])
        rows = unit_rows(data.counts[:, : len(self.vocabulary_)], rarity)
        for first, stop in pairwise(data.document_starts):
            zones = zones_of(np.arange(stop - first), stop - first)
            yield placed[first:stop], zones, self.settings.cohesion_weight * cosines(rows[first:stop])

    def _word_frequencies(self) -> np.ndarray:
        return normalised(self.background_[: len(self.vocabulary_)])

    def _word_mixture(self) -> np.ndarray:
        """The document's own words are, on average, the background's."""
        pi = self.settings.pi
        return (pi * self.topic_terms_ + (1 - pi) * self.background_)[:, : len(self.vocabulary_)]

    def topic_terms(self) -> tuple[list[str], np.ndarray]:
        words = normalised(self.topic_terms_[:, : len(self.vocabulary_)])
        return self.vocabulary_, words if self.other_words_ is None else np.vstack([words[:-1], self.other_words_])

    def _term_ranking(self) -> np.ndarray:
        """Words that are frequent in the topic and far more so than elsewhere; frequency alone would list "the"."""
        words = self.topic_terms()[1]
        return np.sqrt(words) * np.log(words / self._word_frequencies())


def mixture_of(settings: StrTMPlusSettings, terms: np.ndarray, background: np.ndarray) -> DocumentMixture:
    """From the (T, K) probabilities of terms."""
    own = settings.pi, settings.document_weight, settings.gamma, settings.leave_one_out
    return DocumentMixture(terms, background, *own)


def emission_of(
    settings: StrTMPlusSettings, mixture: DocumentMixture, marks: Marks | None, anchor: Sum | None, vectors: Sum | None
) -> Sum:
    """All that a sentence says about its topic. The anchor and the vectors bring their weights."""
    emission = settings.emission_weight * mixture
    if vectors is not None:
        emission = _WORDS_BESIDE_VECTORS * emission + vectors
    if anchor is not None:
        emission += anchor + Clamps()
    if marks is not None:
        emission += marks
    if settings.null_topic:
        emission += LabelledBias(np.log(settings.null_weight) * np.eye(mixture.terms.shape[1])[-1])
    return emission


def constraints_of(settings: StrTMPlusSettings, label_counts: np.ndarray, data: Encoded) -> np.ndarray:
    return label_constraints(data, label_counts, restrict=settings.restrict_to_labels, require=settings.require_labels)


def fingerprint(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=7).digest())


def sentence_fingerprints(corpus: Corpus) -> np.ndarray:
    """(S,) of each sentence together with the rest of its document, in whatever order."""
    documents = ((fingerprint("\n".join(sorted(one.sentences))), one.sentences) for one in corpus)
    return np.array([fingerprint(f"{whole} {text}") for whole, texts in documents for text in texts], dtype=np.int64)
