"""How every phrase model is fitted."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from topicweft.models.fitting import Recipe, open_source
from topicweft.models.phrase.base import PhraseModel
from topicweft.models.phrase.describing import describe
from topicweft.models.phrase.preparing import Prepared, mine_once, prepare
from topicweft.models.phrase.settings import PhraseModelSettings
from topicweft.models.sentence_labels import SentenceLabels
from topicweft.runtime.threads import side_by_side


class Relations(NamedTuple):
    """Which topics go together. Each matrix is (K, K)."""

    correlation: np.ndarray | None
    low: np.ndarray | None = None
    high: np.ndarray | None = None
    converged: bool = True


def as_fitted(model: PhraseModel, prepared: Prepared, start: Any) -> Relations:
    """For a method with no second stage."""
    return Relations(model.correlation_)


class Stages(NamedTuple):
    """All that sets one method apart from another. What a start holds is between it and the stages after it."""

    start: Callable[[Any, Prepared], Any]  # (settings, prepared)
    run_em: Callable[[Any, Prepared, Any], PhraseModel]  # (settings, prepared, start): topics with no names or lists
    relate: Callable[[Any, Prepared, Any], Relations] = as_fitted  # (model, prepared, start)


def fit_phrases(stages: Stages, settings: PhraseModelSettings, corpus: Any) -> PhraseModel:
    with open_source(settings, corpus, SentenceLabels()) as source:
        prepared = prepare(settings, source)
        start = stages.start(settings, prepared)
        model = stages.run_em(settings, prepared, start)
        relations, described = side_by_side(
            lambda: stages.relate(model, prepared, start),
            lambda: describe(model, prepared.sample, prepared.fitted),
            settings.n_threads,
        )
    return replace(
        described,
        correlation_=relations.correlation,
        correlation_low_=relations.low,
        correlation_high_=relations.high,
        converged_=model.converged_ and relations.converged,
    )


def phrase_recipe(settings: type[PhraseModelSettings], model: type[PhraseModel], stages: Stages) -> Recipe:
    return Recipe(settings, model, partial(fit_phrases, stages), mine_once)
