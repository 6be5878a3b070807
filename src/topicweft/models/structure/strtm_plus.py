"""strTM+: strTM changed so that its topics are the parts of a document, not its subjects. These are its stages."""

from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np

from topicweft.engine.loop import Fit, Source, Statistics
from topicweft.models.fitting import Recipe
from topicweft.models.structure.anchor import Anchor, VectorGaussian, cross_validate, known_steps
from topicweft.models.structure.chain import Chain, normalised
from topicweft.models.structure.emissions import Clamps, DocumentMixture, Emission, Sentences
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.fit import Stages, Start, fit_structure, learn_topics, shared_fields
from topicweft.models.structure.hmm import HMM, chunks_of, expect_and_compare, mean_lengths
from topicweft.models.structure.ordering import ZONES, fit_zone_weights
from topicweft.models.structure.plus_model import (
    ANCHOR,
    ANCHOR_WEIGHT,
    GAUSSIAN,
    PRECEDENCE,
    VECTOR_WEIGHT,
    StrTMPlusModel,
    StrTMPlusSettings,
    constraints_of,
    emission_of,
    mixture_of,
)
from topicweft.models.structure.plus_preparing import PlusPrepared, label_terms, prepare_plus
from topicweft.models.structure.plus_start import first_counts, has_few_label_sets
from topicweft.models.structure.precedence import Precedence

_ANCHORED_PASSES = 6  # with sentence labels or a few label sets, since later passes drift from the labels
_UNLABELLED_STEPS = 150  # sentences that the inferred transitions count as, beside the labelled ones
_QUIET_PASSES, _MOVED_PER_TOL = 3, 3
_UNNAMED_PASSES = 15  # of the fits without labels that a few label sets then name


def _start(settings: StrTMPlusSettings, text: PlusPrepared, source: Source) -> Start:
    sample, n_topics = text.sample, text.lexicon.n_topics
    # A steered fit is short anyway, and with momentum it drifts from what steers it.
    momentum = 0.0 if text.lexicon.named_topics or settings.encoder else settings.momentum
    emission, even = _first_emission(settings, text, source, momentum), np.full(n_topics, 1 / n_topics)
    known = None if sample.clamps is None else known_steps(sample, n_topics)
    chain = Chain(even, np.tile(even, (n_topics, 1)), np.ones(n_topics)) if known is None else _chain(settings, known)
    chunks, _, n_sentences = chunks_of(text, source, partial(_lay_out, settings, text.label_counts, emission))
    is_anchored, moved = known is not None or has_few_label_sets(sample), []

    def m_step(hmm: HMM, totals: Statistics) -> tuple[HMM, float]:
        moved.append(float(totals["moved"] / totals["weighed"]))
        weight = min(1, _UNLABELLED_STEPS / n_sentences)
        steps = totals if known is None else {name: counts + weight * totals[name] for name, counts in known.items()}
        updated = HMM(_chain(settings, steps), hmm.emission.updated(totals, settings.n_threads))
        return updated, totals["log_likelihood"] / n_sentences

    def stop(history: list[float]) -> bool:
        if is_anchored:
            return len(history) >= _ANCHORED_PASSES
        tolerance = settings.tol * (1 + momentum)  # a pass goes further with momentum
        return _has_settled(history, tolerance) or moved[-1] < _MOVED_PER_TOL * settings.tol

    # Leaving one out is not EM, and the objective omits the priors, so it may fall.
    first = HMM(chain, emission)
    return Start(parameters=first, chunks=chunks, e_step=expect_and_compare, m_step=m_step, stop=stop, monotone=False)


def _first_emission(settings: StrTMPlusSettings, text: PlusPrepared, source: Source, momentum: float) -> Emission:
    background = normalised(text.term_counts)
    counts = first_counts(settings, text, partial(_fit_unnamed, settings, text))
    terms = normalised(counts + settings.gamma * len(background) * background[:, None], axis=0)
    mixture = replace(mixture_of(settings, terms, background), momentum=momentum)
    vectors = None if text.gaussian is None else VECTOR_WEIGHT * text.gaussian
    if text.features is None:
        return emission_of(settings, text.lexicon, mixture, None, vectors)
    anchor = source.remember("the anchor", partial(Anchor.fit, text.features, text.sample, label_terms(text.lexicon)))
    return emission_of(settings, text.lexicon, mixture, ANCHOR_WEIGHT * anchor, vectors) + Clamps()


def _fit_unnamed(settings: StrTMPlusSettings, text: PlusPrepared, data: Encoded, n_topics: int) -> np.ndarray:
    """The (S, K) posteriors of a short fit that sees only the text."""
    settings = replace(settings, seed_words=None, null_topic=False, momentum=0.0, max_iter=_UNNAMED_PASSES)
    data = replace(data, labels=np.zeros((data.n_documents, n_topics), dtype=bool))
    lexicon = replace(text.lexicon, seed_words={}, labels=[], n_topics=n_topics)
    text = replace(text, lexicon=lexicon, sample=data, label_counts=np.zeros(0), gaussian=None)
    return learn_topics(STAGES, settings, text, Source(None, settings.n_threads)).labelling(data).posteriors


def _lay_out(settings: StrTMPlusSettings, label_counts: np.ndarray, emission: Emission, data: Encoded) -> Sentences:
    is_labelled = data.has_labels | (data.known_topics >= 0)[:, None]
    weights = np.where(is_labelled, 1.0, settings.unlabelled_weight) if len(label_counts) else 1.0
    return Sentences(data, emission.observe(data), constraints_of(settings, label_counts, data), weights=weights)


def _chain(settings: StrTMPlusSettings, counts: Statistics) -> Chain:
    steps = counts["transitions"] + settings.eta
    end = counts["end"] + settings.eta if settings.end_state else np.zeros(len(steps))
    leaving = steps.sum(axis=1) + end
    end = end / leaving if settings.end_state else np.ones(len(steps))
    return Chain(normalised(counts["start"] + settings.eta), steps / leaving[:, None], end)


def _has_settled(history: list[float], tolerance: float) -> bool:
    recent = history[-_QUIET_PASSES - 1 :]
    return len(recent) > _QUIET_PASSES and bool(np.abs(np.diff(recent)).max() <= tolerance)


def _assemble(settings: StrTMPlusSettings, text: PlusPrepared, fit: Fit[HMM]) -> StrTMPlusModel:
    (chain, emission, _), lexicon = fit.parameters, text.lexicon
    mixture, optional = emission.part(DocumentMixture), dict[str, Any]()
    if anchor := emission.part(Anchor):
        features = anchor.features.rarity, anchor.features.latent, anchor.features.centre
        optional |= dict(zip(ANCHOR, (*features, anchor.weights, anchor.counts, anchor.names), strict=True))
    if gaussian := emission.part(VectorGaussian):
        optional |= dict(zip(GAUSSIAN, (gaussian.centre, gaussian.basis, gaussian.means), strict=True))
    return StrTMPlusModel(
        **shared_fields(settings, text, fit),
        **optional,
        start_=chain.start,
        transitions_=normalised(chain.transitions),
        end_=chain.end if settings.end_state else None,
        mean_lengths_=mean_lengths(text),
        clue_codes_=cast(np.ndarray, lexicon.clue_codes),
        topic_terms_=np.ascontiguousarray(mixture.terms.T),
        background_=mixture.background,
        label_counts_=text.label_counts,
        labelled_documents_=text.labelled_documents,
        encoder_sha256_=lexicon.encoder[1] if lexicon.encoder else None,
        zone_weights_=np.zeros((lexicon.n_terms, ZONES)),
    )


def _calibrate(model: StrTMPlusModel, text: PlusPrepared) -> StrTMPlusModel:
    """With sentence labels, estimate the accuracy and the temperature from documents that a fit did not see."""
    if text.sample.clamps is None:
        return model
    settings = model.settings

    def label(train: Encoded, test: Encoded) -> np.ndarray:
        fold = learn_topics(STAGES, settings, replace(text, sample=train), Source(None, settings.n_threads))
        return fold.labelling(test).posteriors

    estimate, temperature = cross_validate(text.sample, label, settings.seed)
    return replace(model, cross_validation_=estimate, temperature_=temperature)


def _learn_order(settings: StrTMPlusSettings, text: PlusPrepared, source: Source) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if settings.precedence_weight:
        pairs = source.remember("the regression on pairs", partial(Precedence.fit, text.tokens, settings.n_threads))
        fields |= zip(PRECEDENCE, (pairs.codes, pairs.rarity, pairs.weights), strict=True)
    if settings.place_weight:
        regress = partial(fit_zone_weights, text.sample, settings.n_threads)
        fields["zone_weights_"] = source.remember("the regression on places", regress)
    return fields


STAGES = Stages(
    prepare=prepare_plus,
    start=_start,
    assemble=_assemble,
    calibrate=_calibrate,
    learn_order=_learn_order,
    takes_sentence_labels=True,
)
RECIPES = {"strtm-plus": Recipe(StrTMPlusSettings, StrTMPlusModel, partial(fit_structure, STAGES))}
