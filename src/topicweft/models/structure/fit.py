"""The fit of every structure model. Models differ by the stages that they give it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from topicweft.engine.loop import Chunks, Fit, Source, Statistics, StoppingRule, Stream, run_em
from topicweft.errors import SettingsError
from topicweft.models.fitting import open_source, run_passes, word_fields
from topicweft.models.naming import names_by_rank
from topicweft.models.records import record
from topicweft.models.sentence_labels import SentenceLabels
from topicweft.models.structure.base import StructureModel
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.preparing import Prepared, prepare
from topicweft.models.structure.settings import NULL_TOPIC, RestartSettings, StructureSettings
from topicweft.runtime.threads import map_in_order, side_by_side

EStep = Callable[[Any, Any, Any, Stream], tuple[Statistics, Any]]
MStep = Callable[[Any, Statistics], tuple[Any, float]]

_TRIAL_PASSES = 10
_UNUSED_LABELS = "the corpus has sentence labels, which this fit does not see; strtm-plus can, with --sentence-labels"


@record
class Start:
    """All that EM needs: the first parameters, the corpus in chunks, the two steps, and when to stop."""

    parameters: Any
    chunks: Chunks
    e_step: EStep
    m_step: MStep
    stop: StoppingRule
    monotone: bool = True  # whether a fall in the objective is a fault


@record
class Stages:
    """What sets one model apart. `text` is what `prepare` gave."""

    prepare: Callable[..., Prepared] = prepare  # (settings, sample, count_words)
    start: Callable[[Any, Any, Source], Start]  # (settings, text, source)
    assemble: Callable[[Any, Any, Fit], StructureModel]  # (settings, text, what EM found)
    calibrate: Callable[[Any, Any], StructureModel] = lambda model, text: model
    # (settings, text, source): the fields that only `order` reads. They owe nothing to the topics.
    learn_order: Callable[[Any, Any, Source], dict[str, Any]] = lambda settings, text, source: {}
    takes_sentence_labels: bool = False


def fit_structure(
    stages: Stages,
    settings: StructureSettings,
    corpus: Any,
    sentence_labels: Any = None,
    guesses: Sequence[np.ndarray] = (),
) -> StructureModel:
    """`guesses` are further starts for the papers' models: each fitted sentence's shares of the topics."""
    with open_source(settings, corpus, _read_labels(stages, settings, sentence_labels)) as source:
        text = replace(source.prepare(partial(stages.prepare, settings)), guesses=guesses)
        model, order = side_by_side(
            lambda: stages.calibrate(learn_topics(stages, settings, text, source), text),
            lambda: stages.learn_order(settings, text, source),
            settings.n_threads,
        )
    return describe(replace(model, **order), text)


def learn_topics(stages: Stages, settings: StructureSettings, text: Prepared, source: Source) -> StructureModel:
    """Start, run EM, and make a model of the result. Cross-validation repeats this for each fold."""
    start = stages.start(settings, text, source)
    steps = start.e_step, start.m_step, start.stop
    fit = run_passes(settings, start.parameters, start.chunks, *steps, monotone=start.monotone)
    return stages.assemble(settings, text, fit)


def describe(model: StructureModel, text: Prepared) -> StructureModel:
    """Measure the topics' shares, and name them."""
    parts, n_threads = text.sample.split(), model.settings.n_threads

    def sizes(part: Encoded) -> tuple[np.ndarray, np.ndarray]:
        posteriors, has_words = (
            model.labelling(part).posteriors,
            np.diff(part.sentence_starts[part.document_starts]) > 0,
        )
        return posteriors.sum(axis=0), part.document_means(posteriors)[has_words].sum(axis=0)

    of_sentences, of_documents = np.sum(list(map_in_order(sizes, parts, n_threads)), axis=0)
    names = names_by_rank(model, model.settings.given_names(text.lexicon.labels))
    if model.settings.null_topic:
        names[-1] = NULL_TOPIC
    shares = {
        "topic_shares_": of_documents / of_documents.sum(),
        "sentence_shares_": of_sentences / text.sample.n_sentences,
    }
    return replace(model, **shares, topic_names_=names)


def shared_fields(settings: StructureSettings, text: Prepared, fit: Fit) -> dict[str, Any]:
    """What every model's `assemble` begins with. The shares and names are blank until `describe`."""
    lexicon = text.lexicon
    return {
        "settings": settings,
        **word_fields(lexicon.tokenizer),
        "stop_words_": lexicon.stop_words,
        "boilerplate_": lexicon.boilerplate,
        "vocabulary_": lexicon.vocabulary,
        "common_terms_": text.common_terms,
        "labels_": lexicon.labels,
        "history_": fit.history,
        "converged_": fit.converged,
        "topic_shares_": np.zeros(lexicon.n_topics),
        "sentence_shares_": np.zeros(lexicon.n_topics),
        "topic_names_": [""] * lexicon.n_topics,
    }


def best_start(
    settings: RestartSettings,
    draw: Callable[[np.random.Generator, np.ndarray | None], Any],
    guesses: Sequence[np.ndarray],
    chunks: Callable[[], Chunks],
    e_step: EStep,
    m_step: MStep,
) -> Any:
    """The start itself, so that `history_` and `max_iter` cover a whole fit. `chunks` gives them without states."""
    rng, tried = np.random.default_rng(settings.seed), [*[None] * settings.n_init, *guesses]
    if len(tried) == 1:
        return draw(rng, None)
    starts = (draw(rng, guess) for guess in tried)
    return max(starts, key=lambda start: trial_objective(settings, start, chunks(), e_step, m_step))


def trial_objective(settings: StructureSettings, start: Any, chunks: Chunks, e_step: EStep, m_step: MStep) -> float:
    """After a few passes."""
    own: dict[str, Any] = {"max_iter": _TRIAL_PASSES, "seed": settings.seed, "n_threads": settings.n_threads}
    trial = run_em(start, chunks, e_step, m_step, stop=lambda _: False, label="trying a start", monotone=False, **own)
    return trial.history[-1]


def _read_labels(stages: Stages, settings: StructureSettings, given: Any) -> SentenceLabels:
    if given is None or given is False:
        return SentenceLabels(notice=_UNUSED_LABELS)
    if not stages.takes_sentence_labels:
        raise SettingsError(f"{settings.method} takes no sentence labels; strtm-plus does")
    return SentenceLabels.read(given)
