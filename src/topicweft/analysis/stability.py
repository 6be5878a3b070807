"""Which topics come back when a model is fitted again, beyond what it would find in shuffled words."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from topicweft.corpus import Corpus
from topicweft.errors import InputError, SettingsError
from topicweft.models.base import TopicModel
from topicweft.models.phrase.base import PhraseModel
from topicweft.models.recipes import fit_model, shared_work
from topicweft.text.counting import count_matrix
from topicweft.text.terms import term_ids
from topicweft.text.tokens import tokenize

log = logging.getLogger(__name__)

UNSTABLE = 0.3  # a topic under this is marked

_FEWEST_DOCUMENTS = 4
_MOST_CHANCE = 0.9


def measure_stability(model: Any, corpus: Any, n_seeds: int = 3) -> np.ndarray:
    """Score each topic from 0 to 1, and keep the scores in `model.stability_`.

    The model is fitted again with other seeds, each time on a random half of the documents, and its topics are paired
    one to one with the new ones. A pair scores the correlation between which documents the two take, or for a structure
    model which sentences. The same is done to the corpus with its words shuffled, and that score becomes 0. A phrase
    model's topics under 0.3 are marked `unstable`.
    """
    model.model_ = with_stability(model.model_, corpus, n_seeds)
    return model.stability_


def with_stability(model: TopicModel, corpus: Any, n_seeds: int) -> TopicModel:
    """As `measure_stability`, for a fitted record."""
    if getattr(model, "labelled_documents_", None) is not None:
        raise SettingsError("sentence labels decide this model's topics; see its cross_validation_ instead")
    if n_seeds < 1:
        raise SettingsError(f"n_seeds must be 1 or more, not {n_seeds}")
    documents = model.read(corpus)
    documents = documents.take(np.flatnonzero(model.inference(documents).known_per_document(documents)))
    if len(documents) < _FEWEST_DOCUMENTS:
        raise InputError(f"stability takes at least {_FEWEST_DOCUMENTS} documents in which the model reads anything")
    settings = replace(model.settings, n_topics=model.n_topics_ - getattr(model.settings, "null_topic", False))
    seeds = range(settings.seed + 1, settings.seed + 1 + n_seeds)
    log.info("fitting again with %d more seeds, and to shuffled words", n_seeds)
    with _quietly():
        real = _recurrence(model, settings, documents, shared_work(settings, documents), seeds)
        noise = _shuffled(documents, np.random.default_rng(settings.seed))
        prepared = shared_work(settings, noise)
        chance = min(
            _recurrence(fit_model(settings, prepared), settings, noise, prepared, seeds[:2]).mean(), _MOST_CHANCE
        )
    stability = np.clip((real - chance) / (1 - chance), 0, 1)
    if isinstance(model, PhraseModel) and model.topic_quality_ is not None:
        marks: list[Any] = [one.mark if one.mark != "unstable" else None for one in model.topic_quality_]
        marks = [
            mark or ("unstable" if score < UNSTABLE else None) for mark, score in zip(marks, stability, strict=True)
        ]
        qualities = [one._replace(mark=mark) for one, mark in zip(model.topic_quality_, marks, strict=True)]
        model = replace(model, topic_quality_=qualities)
    return replace(model, stability_=stability)


def _recurrence(model: TopicModel, settings: Any, documents: Corpus, prepared: Any, seeds: range) -> np.ndarray:
    """(K,) the mean, over refits, of each topic's correlation with its partner."""
    own, total = _largest(model, documents), np.zeros(model.n_topics_)
    for seed in seeds:
        half = np.sort(np.random.default_rng(seed).permutation(len(documents))[: -(-len(documents) // 2)])
        again = fit_model(replace(settings, random_state=seed), prepared.take(half))
        likeness = _correlations(own, _largest(again, documents), model.n_topics_, again.n_topics_)
        rows, columns = linear_sum_assignment(likeness, maximize=True)
        total[rows] += likeness[rows, columns]
    return total / len(seeds)


def _largest(model: TopicModel, documents: Corpus) -> np.ndarray:
    """The topic of each unit that the model sorts: a document, or a sentence where a document has several parts."""
    if isinstance(model, PhraseModel):
        found = model.inference(documents)
        if getattr(model, "passage_length_", None) is None:
            return np.where(found.known_per_document(documents) > 0, found.shares.argmax(axis=1), -1)
        return np.where(found.known_words > 0, found.sentence_topics, -1)
    # Two chains agree on any text by position alone, so a sentence goes by its words.
    terms, topics = model.topic_terms()
    ids, starts = term_ids(tokenize(documents, model.tokenizer_), terms)
    scores = count_matrix(ids, starts, len(terms)) @ np.log(np.maximum(topics.T, 1e-12))
    return np.where(np.diff(starts) > 0, scores.argmax(axis=1), -1)


def _correlations(one: np.ndarray, other: np.ndarray, n_rows: int, n_columns: int) -> np.ndarray:
    """Between being in each topic of the one and in each of the other, over the units that both place."""
    both, joint = (one >= 0) & (other >= 0), np.zeros((n_rows, n_columns))
    np.add.at(joint, (one[both], other[both]), 1 / max(both.sum(), 1))
    rows, columns = joint.sum(axis=1), joint.sum(axis=0)
    spreads = np.sqrt(np.maximum(np.outer(rows * (1 - rows), columns * (1 - columns)), 1e-12))
    return (joint - np.outer(rows, columns)) / spreads


def _shuffled(documents: Corpus, rng: np.random.Generator) -> Corpus:
    """Sentences of the same lengths, with the corpus's words dealt out at random, and likewise its vectors' entries."""
    is_spaced = sum(one.text.count(" ") for one in documents) > sum(len(one.text) for one in documents) / 30
    split, joint = (str.split, " ") if is_spaced else (list, "")
    words = [word for one in documents for sentence in one.sentences for word in split(sentence)]
    dealt = (words[place] for place in rng.permutation(len(words)))
    noise = documents.with_documents(
        replace(one, sentences=tuple(joint.join(islice(dealt, len(split(text)))) for text in one.sentences))
        for one in documents
    )
    return noise if noise.vectors is None else noise.with_vectors(rng.permuted(noise.vectors, axis=0))


@contextmanager
def _quietly() -> Iterator[None]:
    """What the refits say of halves and of noise would mislead."""
    ours = logging.getLogger("topicweft")
    level = ours.level
    ours.setLevel(logging.ERROR)
    try:
        yield
    finally:
        ours.setLevel(level)
