"""strTM+: strTM changed so that its topics are the parts of a document, not its subjects. These are its stages."""

import logging
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np

from topicweft.engine.loop import Fit, Source, Statistics, Stream
from topicweft.models.fitting import Recipe
from topicweft.models.structure.anchor import Anchor, VectorGaussian, known_steps
from topicweft.models.structure.calibration import cross_validate, temperature_for
from topicweft.models.structure.chain import Chain, normalised
from topicweft.models.structure.checking import check_structure
from topicweft.models.structure.emissions import DocumentMixture, Sentences, Sum
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.fit import Stages, Start, fit_structure, learn_topics, shared_fields
from topicweft.models.structure.hmm import chunks_of, mean_lengths
from topicweft.models.structure.plus_model import (
    ANCHOR,
    ANCHOR_WEIGHT,
    GAUSSIAN,
    PRECEDENCE,
    VECTOR_WEIGHT,
    StrTMPlusModel,
    constraints_of,
    emission_of,
    mixture_of,
)
from topicweft.models.structure.plus_preparing import PlusPrepared, label_terms, prepare_plus
from topicweft.models.structure.plus_settings import StrTMPlusSettings
from topicweft.models.structure.plus_start import SLACK, Guidance, first_terms, guidance
from topicweft.models.structure.precedence import Precedence
from topicweft.models.structure.seeding import DOUBT
from topicweft.models.structure.steering import Marks
from topicweft.models.structure.zones import ZONES, fit_zone_weights

log = logging.getLogger(__name__)

_BRIEF_PASSES = 6
_UNLABELLED_STEPS = 150  # sentences that the inferred transitions count as, beside the labelled ones
_QUIET_PASSES, _MOVED_PER_TOL = 3, 3
_UNNAMED_PASSES = 15  # of the fits without labels that a few label sets then name
_TRIAL_PASSES = 6  # of the fits that check for an order
_CALIBRATION_DOCUMENTS = 2000
_NO_PARTS_TEMPERATURE = 20.0


class _Parameters(NamedTuple):
    chain: Chain
    emission: Sum
    confidence: float | None  # as the start found it


def _start(settings: StrTMPlusSettings, text: PlusPrepared, source: Source) -> Start:
    sample, n_topics = text.sample, text.lexicon.n_topics
    guide = guidance(settings, text, partial(_fit_unnamed, settings, text))
    # A steered fit is short anyway, and with momentum it drifts from what steers it.
    momentum = 0.0 if text.lexicon.named_topics or settings.encoder else settings.momentum
    emission = _first_emission(settings, text, source, guide, momentum)
    known = None if sample.clamps is None else known_steps(sample, n_topics)
    chain = _even_chain(n_topics) if known is None else _chain(settings, known)
    chunks, _, n_sentences = chunks_of(text, source, partial(_lay_out, settings, text.label_counts, emission))
    moved = []

    def m_step(hmm: _Parameters, totals: Statistics) -> tuple[_Parameters, float]:
        moved.append(float(totals["moved"] / max(totals["weighed"], 1e-9)))
        weight = min(1, _UNLABELLED_STEPS / n_sentences)
        steps = totals if known is None else {name: counts + weight * totals[name] for name, counts in known.items()}
        updated = hmm._replace(chain=_chain(settings, steps), emission=hmm.emission.updated(totals, settings.n_threads))
        return updated, totals["log_likelihood"] / n_sentences

    def stop(history: list[float]) -> bool:
        if guide.is_brief:
            return len(history) >= _BRIEF_PASSES
        tolerance = settings.tol * (1 + momentum)  # a pass goes further with momentum
        return _has_settled(history, tolerance) or moved[-1] < _MOVED_PER_TOL * settings.tol

    # Leaving one out is not EM, and the objective omits the priors, so it may fall.
    first = _Parameters(chain, emission, guide.confidence)
    return Start(parameters=first, chunks=chunks, e_step=_expect, m_step=m_step, stop=stop, monotone=False)


def _first_emission(
    settings: StrTMPlusSettings, text: PlusPrepared, source: Source, guide: Guidance, momentum: float
) -> Sum:
    mixture = mixture_of(settings, first_terms(settings, text, guide.counts), normalised(text.term_counts))
    anchor, vectors = None, None if text.gaussian is None else VECTOR_WEIGHT * text.gaussian
    if text.features is not None and text.stems is not None:
        regress = partial(Anchor.fit, text.features, text.sample, label_terms(text.lexicon), text.stems)
        anchor = ANCHOR_WEIGHT * source.remember("the anchor", regress)
    return emission_of(settings, replace(mixture, momentum=momentum), guide.marks, anchor, vectors)


def _expect(hmm: _Parameters, chunk: Sentences, counted: Any, stream: Stream) -> tuple[Statistics, np.ndarray]:
    """Also how many sentences' worth of probability has `moved` between topics since the last pass, of `weighed`."""
    statistics, posteriors = hmm.emission.expect(hmm.chain, chunk, counted)
    weighed = posteriors.sum()
    moved = weighed if counted is None else np.abs(posteriors - counted).sum() / 2
    return statistics | {"moved": moved, "weighed": weighed}, posteriors


def _fit_unnamed(settings: StrTMPlusSettings, text: PlusPrepared, data: Encoded, n_topics: int) -> np.ndarray:
    """The (S, K) posteriors of a short fit that sees only the text."""
    settings = replace(settings, seed_words=None, null_topic=False, momentum=0.0, max_iter=_UNNAMED_PASSES)
    data = replace(data, labels=np.zeros((data.n_documents, n_topics), dtype=bool))
    lexicon = replace(text.lexicon, seed_words={}, labels=[], n_topics=n_topics)
    text = replace(text, lexicon=lexicon, sample=data, label_counts=np.zeros(0), gaussian=None)
    return learn_topics(STAGES, settings, text, Source(None, settings.n_threads)).labelling(data).posteriors


def _lay_out(settings: StrTMPlusSettings, label_counts: np.ndarray, emission: Sum, data: Encoded) -> Sentences:
    weights: Any = 1.0
    if len(label_counts):
        weights = np.where(
            data.has_labels | data.given_topics.any(axis=1, keepdims=True), 1, settings.unlabelled_weight
        )
    elif settings.seed_words:  # a seeded topic would drift from its seeds if it learnt from other sentences
        weights, n_seeded = (emission.part(Marks).observe(data) > 0) * 1.0, len(settings.seed_words)
        weights[:, n_seeded:] = weights.shape[1] - n_seeded > 1
    return Sentences(data, emission.observe(data), constraints_of(settings, label_counts, data), weights=weights)


def _even_chain(n_topics: int) -> Chain:
    even = np.full(n_topics, 1 / n_topics)
    return Chain(even, np.tile(even, (n_topics, 1)), np.ones(n_topics))


def _chain(settings: StrTMPlusSettings, counts: Statistics) -> Chain:
    steps = counts["transitions"] + settings.eta
    end = counts["end"] + settings.eta if settings.end_state else np.zeros(len(steps))
    leaving = steps.sum(axis=1) + end
    end = end / leaving if settings.end_state else np.ones(len(steps))
    return Chain(normalised(counts["start"] + settings.eta), steps / leaving[:, None], end)


def _has_settled(history: list[float], tolerance: float) -> bool:
    recent = history[-_QUIET_PASSES - 1 :]
    return len(recent) > _QUIET_PASSES and bool(np.abs(np.diff(recent)).max() <= tolerance)


def _assemble(settings: StrTMPlusSettings, text: PlusPrepared, fit: Fit[_Parameters]) -> StrTMPlusModel:
    (chain, emission, confidence), lexicon = fit.parameters, text.lexicon
    mixture, optional = emission.part(DocumentMixture), dict[str, Any]()
    if anchor := emission.part(Anchor):
        features = anchor.features.rarity, anchor.features.latent, anchor.features.centre
        own = anchor.weights, anchor.counts, anchor.names, anchor.stem_weights, anchor.prior_power, anchor.name_bonus
        optional |= zip(ANCHOR, (*features, *own), strict=True)
    if marks := emission.part(Marks):
        optional |= {"mark_terms_": marks.terms, "topic_biases_": marks.biases, "descriptions_": marks.descriptions}
    if text.labelled_sentences is not None:
        optional["labelled_sentences_"], optional["labelled_topics_"] = text.labelled_sentences
    if gaussian := emission.part(VectorGaussian):
        optional |= zip(GAUSSIAN, (gaussian.centre, gaussian.basis, gaussian.means), strict=True)
    model = StrTMPlusModel(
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
    if confidence is None:
        return model
    return replace(model, temperature_=temperature_for(model.labelling(_some_documents(text)).posteriors, confidence))


def _some_documents(text: PlusPrepared) -> Encoded:
    """Spread over the sample, with no labels."""
    step = -(-text.sample.n_documents // _CALIBRATION_DOCUMENTS)
    return text.sample.take(np.arange(0, text.sample.n_documents, step)).without_labels()


def _calibrate(model: StrTMPlusModel, text: PlusPrepared) -> StrTMPlusModel:
    """Hold the model's claims to what the evidence supports."""
    if text.sample.clamps is not None:
        model = _cross_validated(model, text)
    elif text.lexicon.labels:
        model = _held_to_label_sets(model, text)
    elif text.lexicon.seed_words:
        model = _with_doubt(model, text)
    return _checked(model, text) if model.settings.check_order and model.n_topics_ > 1 else model


def _with_doubt(model: StrTMPlusModel, text: PlusPrepared) -> StrTMPlusModel:
    """For seed words alone. A lone topic for the rest has learnt no words, so it shows those of its sentences."""
    model = replace(model, temperature_=1.0, doubt_=DOUBT)
    if model.n_topics_ != len(text.lexicon.seed_words) + 1:
        return model
    data, n_words = _some_documents(text), len(model.vocabulary_)
    counts = data.count_words(np.ascontiguousarray(model.labelling(data).posteriors[:, -1:]))[:n_words, 0]
    return replace(model, other_words_=normalised(counts + model.background_[:n_words]))


def _held_to_label_sets(model: StrTMPlusModel, text: PlusPrepared) -> StrTMPlusModel:
    """Lower the labels that would take far more of the labelled documents if their labels were withheld."""
    data = text.sample.take(np.flatnonzero(text.sample.labels.any(axis=1))[:_CALIBRATION_DOCUMENTS])
    if not data.n_sentences or (marks := model.marks) is None:
        return model
    sizes, data = model.labelling(data).posteriors.sum(axis=0), data.without_labels()
    room = (SLACK * sizes + np.sqrt(sizes)) / data.n_sentences
    room[len(model.labels_) :] = 1
    marks, observed = replace(marks, room=room, highest=marks.biases), marks.observe(data)
    for _ in range(_BRIEF_PASSES):
        marks = marks.updated(marks.tally(data, observed, model.labelling(data).posteriors), 1)
        if np.allclose(marks.biases, cast(np.ndarray, model.topic_biases_), atol=0.05):
            break
        model = replace(model, topic_biases_=marks.biases)
    return model


def _checked(model: StrTMPlusModel, text: PlusPrepared) -> StrTMPlusModel:
    """Without an order or parts that held-out documents do not show."""
    settings, is_steered = model.settings, bool(text.lexicon.named_topics)

    def refit(data: Encoded) -> tuple[Chain, Sum]:
        brief, part = replace(settings, max_iter=_TRIAL_PASSES), replace(text, sample=data)
        return cast(StrTMPlusModel, learn_topics(STAGES, brief, part, Source(None, settings.n_threads))).hmm[:2]

    def refit_chain(data: Encoded) -> tuple[Chain, Sum]:
        """Labels and seeds say what the topics are, so only their order is in doubt."""
        chain, emission = _even_chain(model.n_topics_), model.hmm.emission
        logs = emission.log_likelihoods(data, emission.observe(data))
        for _ in range(_TRIAL_PASSES):
            chain = _chain(settings, chain.infer(logs, data.outline)[1])
        return chain, emission

    has_order, has_parts = check_structure(text.sample, refit_chain if is_steered else refit, settings.seed)
    if has_order:
        return model
    shares = model.labelling(_some_documents(text)).posteriors.mean(axis=0)
    model = replace(model, transitions_=None, start_=None, end_=None, sentence_shares_=shares)
    if not (has_parts or is_steered):
        model = replace(model, has_parts_=False, temperature_=_NO_PARTS_TEMPERATURE)
    log.warning("%s", model.finding_)
    return model


def _cross_validated(model: StrTMPlusModel, text: PlusPrepared) -> StrTMPlusModel:
    """Estimate the accuracy and the temperature from labelled documents that a fit did not see."""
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
