"""Choose the number of topics."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from topicweft.analysis.coherence import coherence_of_each, top_terms
from topicweft.corpus import Corpus
from topicweft.errors import InputError, SettingsError
from topicweft.models.base import TopicModel
from topicweft.models.methods import METHODS
from topicweft.models.phrase.plus import PhraseCTMPlusSettings, compare_sizes
from topicweft.models.recipes import fit_model, shared_work
from topicweft.models.settings import Settings
from topicweft.text.duplicates import near_duplicate_groups

log = logging.getLogger(__name__)

_CANDIDATES = {"structure": (3, 4, 6, 8, 12, 16), "phrases": (3, 5, 10, 20, 35, 50)}
_FEWEST_DOCUMENTS = 10
_DOCUMENTS_PER_TOPIC = 5


def choose_n_topics(model: Any, corpus: Any, candidates: Iterable[int] | None = None) -> pd.DataFrame:
    """Fit `model` with the best of several numbers of topics, and return the evidence, which it also keeps.

    PhraseCTM+ takes the number whose subjects keep most similar documents together, beyond chance: the evidence has
    `n_topics`, `modularity` and `chosen`. For other methods, each candidate is fitted to four fifths of the documents
    and scored on the rest. Held-out fit, and coherence times diversity, are each scaled from 0 (the worst candidate) to
    1 (the best), and the largest sum wins.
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
    if isinstance(settings, PhraseCTMPlusSettings) and settings.judges_documents():
        model = _fit_by_modularity(settings, documents, None if candidates is None else sizes)
        return model, pd.DataFrame(model.k_evidence_)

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


def _fit_by_modularity(settings: PhraseCTMPlusSettings, documents: Corpus, sizes: list[int] | None) -> TopicModel:
    prepared = shared_work(settings, documents)
    if sizes is None:
        return fit_model(replace(settings, n_topics=None), prepared)
    for size in sizes[0], sizes[-1]:
        replace(settings, n_topics=size).checked()
    with threadpool_limits(1):
        rows = compare_sizes(settings, prepared, sizes)
    best = next(row["n_topics"] for row in rows if row["chosen"])
    return replace(fit_model(replace(settings, n_topics=best), prepared), k_evidence_=rows)


def _usual_sizes(settings: Settings, labels: list[str], n_documents: int) -> list[int]:
    family = METHODS[settings.method].family
    named = len({*(labels if family == "structure" else ()), *(getattr(settings, "seed_words", None) or ())})
    usual = _CANDIDATES[family]
    most = max(usual[1], n_documents // _DOCUMENTS_PER_TOPIC)
    return sorted({max(size, named) for size in usual if size <= most})


def _scaled(values: pd.Series) -> pd.Series:
    return (values - values.min()) / (values.max() - values.min() or 1)
