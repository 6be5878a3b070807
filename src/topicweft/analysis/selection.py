"""Compare several fits: to choose the number of topics, and to see which topics recur."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from topicweft.analysis.coherence import coherence_of_each, top_terms
from topicweft.errors import InputError, SettingsError
from topicweft.models.base import TopicModel
from topicweft.models.methods import METHODS
from topicweft.models.recipes import fit_model, shared_work
from topicweft.models.settings import Settings
from topicweft.text.duplicates import near_duplicate_groups

log = logging.getLogger(__name__)

_CANDIDATES = {"structure": (3, 4, 6, 8, 12, 16), "phrases": (3, 5, 10, 20, 35, 50)}
_FEWEST_DOCUMENTS = 10
_DOCUMENTS_PER_TOPIC = 5
_TERMS = 20
_SAMPLED = 0.8  # a start that is not random would make every seed agree, so the documents vary too


def choose_n_topics(model: Any, corpus: Any, candidates: Iterable[int] | None = None) -> pd.DataFrame:
    """Fit `model` with the best of several numbers of topics, and return the evidence, which it also keeps.

    Each candidate is fitted to four fifths of the documents and scored on the rest. Held-out fit, and coherence times
    diversity, are each scaled from 0 (the worst candidate) to 1 (the best), and the largest sum wins.
    """
    fitted, evidence = fit_best_size(model.settings, corpus, candidates)
    model.set_params(n_topics=fitted.settings.n_topics).model_ = fitted
    return evidence


def fit_best_size(settings: Settings, corpus: Any, candidates: Iterable[int] | None) -> tuple[TopicModel, pd.DataFrame]:
    """As `choose_n_topics`, for a record of settings."""
    settings = settings.checked().seeded()
    documents = settings.read(corpus)
    groups = near_duplicate_groups(documents)
    distinct = np.unique(groups[[bool(document.sentences) for document in documents]])
    if len(distinct) < _FEWEST_DOCUMENTS:
        raise InputError(f"comparing numbers of topics takes at least {_FEWEST_DOCUMENTS} different documents; give -k")
    sizes = _usual_sizes(settings, documents.labels, len(distinct)) if candidates is None else sorted(set(candidates))
    if not sizes:
        raise SettingsError("there are no numbers of topics to compare")

    prepared = shared_work(settings, documents)
    held_out = np.isin(groups, np.random.default_rng(settings.seed).permutation(distinct)[::5])
    train, test = prepared.take(np.flatnonzero(~held_out)), documents.take(np.flatnonzero(held_out))
    scores, topics = [], []
    for n_topics in sizes:
        log.info("trying %d topics", n_topics)
        candidate = fit_model(replace(settings, n_topics=n_topics), train)
        scores.append(candidate.score(test))
        topics.append(top_terms(candidate.topics(), candidate.n_topics_))
    coherences = coherence_of_each(topics, (document.text for document in test))
    evidence = pd.DataFrame(
        {
            "n_topics": sizes,
            "held_out": scores,
            "coherence": [float(one.npmi_padded) for one in coherences],
            "diversity": [float(one.diversity) for one in coherences],
        }
    )
    merit = _scaled(evidence["held_out"]) + _scaled(evidence["coherence"].clip(lower=0) * evidence["diversity"])
    best = evidence["held_out"][merit == merit.max()].idxmax()  # two candidates tie whenever the measures disagree
    evidence["chosen"] = evidence.index == best
    model = fit_model(replace(settings, n_topics=sizes[best]), prepared)
    return replace(model, k_evidence_=evidence.to_dict("records")), evidence


def _usual_sizes(settings: Settings, labels: list[str], n_documents: int) -> list[int]:
    family = METHODS[settings.method].family
    named = len({*(labels if family == "structure" else ()), *(getattr(settings, "seed_words", None) or ())})
    usual = _CANDIDATES[family]
    most = max(usual[1], n_documents // _DOCUMENTS_PER_TOPIC)
    return sorted({max(size, named) for size in usual if size <= most})


def _scaled(values: pd.Series) -> pd.Series:
    return (values - values.min()) / (values.max() - values.min() or 1)


def measure_stability(model: Any, corpus: Any, n_seeds: int = 3) -> np.ndarray:
    """Score each topic from 0 to 1, and keep the scores in `model.stability_`.

    The model is fitted again with other seeds, each time on a random four fifths of the documents. Topics are paired
    one to one, and a topic scores the mean share of its top 20 terms that its partners also have.
    """
    model.model_ = with_stability(model.model_, corpus, n_seeds)
    return model.stability_


def with_stability(model: TopicModel, corpus: Any, n_seeds: int) -> TopicModel:
    """As `measure_stability`, for a fitted record."""
    own, settings = _term_sets(model), model.settings
    if getattr(model, "labelled_documents_", None) is not None:
        raise SettingsError("sentence labels decide this model's topics; see its cross_validation_ instead")
    if n_seeds < 1:
        raise SettingsError(f"n_seeds must be 1 or more, not {n_seeds}")
    documents = model.read(corpus)
    prepared = shared_work(settings, documents)
    usable = np.flatnonzero([bool(document.sentences) for document in documents])
    n_topics = model.n_topics_ - getattr(settings, "null_topic", False)
    total = np.zeros(model.n_topics_)
    for seed in range(model.random_state_ + 1, model.random_state_ + 1 + n_seeds):
        log.info("fitting again with seed %d", seed)
        sample = np.random.default_rng(seed).choice(usable, round(_SAMPLED * len(usable)), replace=False)
        others = _term_sets(
            fit_model(replace(settings, n_topics=n_topics, random_state=seed), prepared.take(np.sort(sample)))
        )
        overlap = np.array([[len(terms & other) / max(1, len(terms)) for other in others] for terms in own])
        rows, columns = linear_sum_assignment(overlap, maximize=True)
        total[rows] += overlap[rows, columns]
    return replace(model, stability_=total / n_seeds)


def _term_sets(model: TopicModel) -> list[set[str]]:
    return [{term for term, _ in terms} for terms in model.top_terms(_TERMS)]
