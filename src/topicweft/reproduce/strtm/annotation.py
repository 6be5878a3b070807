"""Fit models and score their sentence labels, for Tables 2 to 5 of the strTM paper."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from topicweft.corpus import Corpus
from topicweft.errors import InputError
from topicweft.reproduce.scores.annotation import (
    NO_LABEL,
    align_topics,
    annotation_scores,
    label_numbers,
    relabel,
    sentence_documents,
    true_labels,
)
from topicweft.reproduce.scores.splits import DEVELOPMENT
from topicweft.reproduce.scores.transitions import (
    count_transitions,
    smooth_transitions,
    structural_fitness,
    symmetric_kl,
    transitions_between_labels,
)
from topicweft.reproduce.scores.trivial import label_by_position
from topicweft.reproduce.strtm.corpus import Prepared, read_prepared
from topicweft.reproduce.strtm.fits import Recipe, fit_record, with_tuned, write_scores
from topicweft.reproduce.strtm.rows import EXAMPLES, LABELS, SUPERVISION, TRIVIAL, TRIVIAL_STRETCHES


class Task(NamedTuple):
    name: str
    train: Corpus
    test: Corpus
    key: Corpus  # the documents whose sentence labels align the topics of a model that saw no labels
    columns: dict[str, Any]  # more about each test document


class Answer(NamedTuple):
    labels: np.ndarray  # (S,) for the test documents
    transitions: np.ndarray | None  # (L, L), where the model has its own
    record: dict[str, Any]


def annotate(
    corpus: Path,
    plan: Path,
    tuned: list[Path],
    fits: Path,
    documents: Path,
    method: str,
    fixed: dict[str, Any],
    seeds: list[int],
    n_held_out: int,
    threads: int,
) -> None:
    prepared = read_prepared(corpus, plan)
    whole, fitness = whole_corpus_task(prepared), fitness_task(prepared, n_held_out)
    runs: list[tuple[Task, str, str, Callable[[Task, int], Answer]]]
    if method == TRIVIAL:
        runs = [
            (task, name, EXAMPLES, partial(_answer_by_position, prepared, n_stretches))
            for name, n_stretches in TRIVIAL_STRETCHES.items()
            for task in (whole, fitness)
        ]
    else:
        recipe = Recipe(method, prepared.n_topics, with_tuned(fixed, tuned), threads)
        pairs = [*((whole, saw) for saw in SUPERVISION[method]), (fitness, SUPERVISION[method][0])]
        runs = [(task, method, saw, partial(answer_by_model, recipe, saw, prepared.labels)) for task, saw in pairs]
    records, tables = [], []
    for task, model, saw, answer in runs:
        for seed in seeds:
            about = {"task": task.name, "model": model, "saw": saw, "seed": seed}
            record, table = mark(task, answer(task, seed), prepared.labels)
            records.append({**about, **record})
            tables.append(table.assign(**about))
    write_scores(fits, documents, records, tables)


def whole_corpus_task(prepared: Prepared) -> Task:
    """As in the paper, the text that is labelled is also fitted. The development fifth is not scored."""
    test = prepared.annotated(prepared.fifth != DEVELOPMENT)
    if not test:
        raise InputError("no document outside the development fifth has sentence_labels")
    return Task("whole", prepared.corpus, test, test, {})


def fitness_task(prepared: Prepared, n_held_out: int) -> Task:
    """Hold out the same documents for every seed, with their near-duplicates, and halve them by Eq. 11."""
    n_labels = len(prepared.labels)
    truth, documents = true_labels(prepared.corpus, prepared.labels), sentence_documents(prepared.corpus)
    with_a_step = structural_fitness(truth, documents, np.ones((n_labels + 1, n_labels)))
    eligible = [number for number in with_a_step if prepared.fifth[number] != DEVELOPMENT]
    half = min(n_held_out, len(eligible) // 2) // 2
    if half < 2:
        raise InputError(
            "Table 5 needs 8 documents outside the development fifth in which the first sentence, or two in a row, "
            f"have sentence_labels; there are {len(eligible)}"
        )
    held_out = np.random.default_rng(0).permutation(eligible)[: 2 * half]
    in_training = ~np.isin(prepared.group, prepared.group[held_out])
    counts = count_transitions(np.where(in_training[documents], truth, NO_LABEL), documents, n_labels)
    fitness = structural_fitness(truth, documents, smooth_transitions(counts))
    ranked = sorted(held_out.tolist(), key=lambda number: -fitness[number])
    columns = {"fitness": [fitness[number] for number in ranked], "half": ["top"] * half + ["bottom"] * half}
    train, test = prepared.corpus.take(np.flatnonzero(in_training)), prepared.corpus.take(ranked)
    return Task("fitness", train, test, prepared.annotated(in_training), columns)


def answer_by_model(recipe: Recipe, saw: str, names: list[str], task: Task, seed: int) -> Answer:
    def shown(corpus: Corpus) -> Corpus:
        return corpus if saw == LABELS else corpus.without_labels()

    # The paper adds NULL to the topic models, which the classifier is not.
    model = recipe.fit(shown(task.train), seed, null_topic=recipe.method != "nb-em")
    topics = np.concatenate(model.predict(shown(task.test)))
    if saw == LABELS:
        topic_labels = label_numbers(model.labels_ + [None] * (model.n_topics_ - len(model.labels_)), names)
    else:
        key_topics = topics if task.key is task.test else np.concatenate(model.predict(shown(task.key)))
        topic_labels = align_topics(key_topics, true_labels(task.key, names), model.n_topics_)
    own = model.transitions_
    transitions = None if own is None else transitions_between_labels(own, topic_labels, len(names))
    return Answer(relabel(topics, topic_labels), transitions, fit_record(model))


def mark(task: Task, answer: Answer, names: list[str]) -> tuple[dict[str, Any], pd.DataFrame]:
    """The scores of one fit, with its divergences by label; and how many sentences of each document it got right."""
    truth, documents = true_labels(task.test, names), sentence_documents(task.test)
    labelled = truth != NO_LABEL
    true_steps, counted_steps = (
        smooth_transitions(count_transitions(np.where(labelled, labels, NO_LABEL), documents, len(names)))[:-1]
        for labels in (truth, answer.labels)
    )
    record = {
        **answer.record,
        **annotation_scores(truth, answer.labels)._asdict(),
        "kl": symmetric_kl(counted_steps if answer.transitions is None else answer.transitions, true_steps).tolist(),
        "counted_kl": symmetric_kl(counted_steps, true_steps).tolist(),
    }
    table = {
        "document": range(len(task.test)),
        "id": [document.id for document in task.test],
        "labelled": np.bincount(documents[labelled], minlength=len(task.test)),
        "right": np.bincount(documents[labelled & (truth == answer.labels)], minlength=len(task.test)),
    }
    return record, pd.DataFrame({**table, **task.columns})


def _answer_by_position(prepared: Prepared, n_stretches: int, task: Task, seed: int) -> Answer:
    examples = prepared.annotated(prepared.fifth == DEVELOPMENT)
    labels = label_by_position(examples, true_labels(examples, prepared.labels), task.test, n_stretches)
    return Answer(labels, None, {"converged": None, "passes": None})
