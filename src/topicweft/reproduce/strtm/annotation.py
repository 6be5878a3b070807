"""Fit models and score their sentence labels and transitions, for Tables 2 to 5 of the strTM paper.

Only labelled sentences are scored. A topic that stands for no label, such as the NULL topic, is wrong on all of them.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from topicweft.corpus import Corpus
from topicweft.errors import InputError
from topicweft.reproduce.strtm import EXAMPLES, NOTHING, SUPERVISION, THROUGHOUT, TRIVIAL, TRIVIAL_BINS
from topicweft.reproduce.strtm.corpus import (
    DEVELOPMENT,
    NO_LABEL,
    ORDERING_TEST,
    Prepared,
    label_numbers,
    read_prepared,
    sentence_documents,
    true_labels,
)
from topicweft.reproduce.strtm.fits import WITHOUT_ORDERING, ModelSpec, fit_record, write_scores
from topicweft.reproduce.strtm.measures import (
    align_topics,
    annotation_scores,
    count_transitions,
    relabel,
    smooth_transitions,
    structural_fitness,
    symmetric_kl,
    transitions_between_labels,
)
from topicweft.reproduce.tuning import with_tuned
from topicweft.text.tokens import remembering_tokens


class Task(NamedTuple):
    name: str
    test: Corpus
    shows_labels: bool  # whether the scored documents bring their sets of labels, as in the paper
    columns: dict[str, Any]  # more about each test document


class Split(NamedTuple):
    """What one fit reads, and the tasks on which it is scored."""

    train: Corpus
    alignment: Corpus  # the documents whose sentence labels align the topics of a model that saw no labels
    tasks: list[Task]


class Prediction(NamedTuple):
    labels: np.ndarray  # (S,) for the test documents
    transitions: np.ndarray | None  # (L, L), where the model has its own
    record: dict[str, Any]


Labeller = Callable[[Task], Prediction]


@remembering_tokens()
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
    splits = whole_corpus(prepared), held_out_split(prepared, n_held_out)
    fitters: dict[tuple[str, str], Callable[[Split, int], Labeller]]
    if method == TRIVIAL:
        fitters = {(name, EXAMPLES): partial(_fit_positions, prepared, n) for name, n in TRIVIAL_BINS.items()}
    else:
        spec = ModelSpec(method, prepared.n_topics, with_tuned(fixed, tuned), threads)
        fitters = {(method, saw): partial(fit_labeller, spec, saw, prepared.labels) for saw in SUPERVISION[method]}
    write_scores(fits, documents, *score_labellers(fitters, splits, seeds, prepared.labels))


def score_labellers(
    fitters: dict[tuple[str, str], Callable[[Split, int], Labeller]],
    splits: Sequence[Split],
    seeds: list[int],
    names: list[str],
) -> tuple[list[dict[str, Any]], list[pd.DataFrame]]:
    """`fitters` are keyed by the model and what it saw. Each fit gives a record and a table for each of its tasks."""
    records, tables = [], []
    for split, ((model, saw), fit), seed in product(splits, fitters.items(), seeds):
        labeller = fit(split, seed)
        for task in split.tasks:
            about = {"task": task.name, "model": model, "saw": saw, "seed": seed}
            record, table = score_prediction(task, labeller(task), names)
            records.append({**about, **record})
            tables.append(table.assign(**about))
    return records, tables


def whole_corpus(prepared: Prepared) -> Split:
    """As in the paper, the text that is labelled is also fitted. The development fifth is not scored."""
    test = prepared.annotated(prepared.fifth != DEVELOPMENT)
    if not test:
        raise InputError("no document outside the development fifth has sentence_labels")
    return Split(prepared.corpus, test, [Task("whole", test, True, {})])


def without_documents(prepared: Prepared, is_held_out: np.ndarray) -> Split:
    """Its task is a user's: new documents that bring no labels."""
    train, test = prepared.corpus.take(np.flatnonzero(~is_held_out)), prepared.annotated(is_held_out)
    return Split(train, prepared.annotated(~is_held_out), [Task("held-out", test, False, {})])


def held_out_split(prepared: Prepared, n_fitness: int) -> Split:
    """Hold out the test fifth, and halve `n_fitness` of its documents by Eq. 11.

    If it has too few, others join it with their near-duplicates. They are the same for every seed.
    """
    n_labels = len(prepared.labels)
    truth, documents = true_labels(prepared.corpus, prepared.labels), sentence_documents(prepared.corpus)
    with_a_step = structural_fitness(truth, documents, np.ones((n_labels + 1, n_labels)))
    eligible = [number for number in with_a_step if prepared.fifth[number] != DEVELOPMENT]
    half = min(n_fitness, len(eligible) // 2) // 2
    if half < 2:
        raise InputError(
            "Table 5 needs 8 documents outside the development fifth in which the first sentence, or two in a row, "
            f"have sentence_labels; there are {len(eligible)}"
        )
    is_test, shuffled = prepared.fifth == ORDERING_TEST, np.random.default_rng(0).permutation(eligible).tolist()
    chosen = sorted(shuffled, key=lambda number: not is_test[number])[: 2 * half]
    is_held_out = is_test | np.isin(prepared.group, prepared.group[chosen])
    counts = count_transitions(np.where(is_held_out[documents], NO_LABEL, truth), documents, n_labels)
    fitness = structural_fitness(truth, documents, smooth_transitions(counts))
    ranked = sorted(chosen, key=lambda number: -fitness[number])
    columns = {"fitness": [fitness[number] for number in ranked], "half": ["top"] * half + ["bottom"] * half}
    split, test = without_documents(prepared, is_held_out), prepared.corpus.take(ranked)
    halved = [Task("fitness", test, True, columns), Task("fitness, withheld", test, False, columns)]
    return split._replace(tasks=[*split.tasks, *halved])


def fit_labeller(spec: ModelSpec, saw: str, names: list[str], split: Split, seed: int) -> Labeller:
    train = split.train.without_labels() if saw == NOTHING else split.train
    settings: dict[str, Any] = {"restrict_to_labels": True} if saw == THROUGHOUT else {}
    settings |= WITHOUT_ORDERING if spec.method == "strtm-plus" else {}
    # The paper adds NULL to the topic models, which the classifier is not.
    model = spec.fit(train, seed, null_topic=spec.method != "nb-em", **settings)

    def topics_of(corpus: Corpus, shows_labels: bool) -> np.ndarray:
        return np.concatenate(model.predict(corpus if shows_labels and saw != NOTHING else corpus.without_labels()))

    aligned = None
    if saw == NOTHING:
        aligned = topics_of(split.alignment, False)
        topic_labels = align_topics(aligned, true_labels(split.alignment, names), model.n_topics_)
    else:
        topic_labels = label_numbers(model.labels_ + [None] * (model.n_topics_ - len(model.labels_)), names)
    own = model.transitions_
    transitions = None if own is None else transitions_between_labels(own, topic_labels, len(names))

    def label(task: Task) -> Prediction:
        is_known = aligned is not None and task.test is split.alignment
        topics = aligned if is_known else topics_of(task.test, task.shows_labels)
        return Prediction(relabel(np.asarray(topics), topic_labels), transitions, fit_record(model))

    return label


def score_prediction(task: Task, prediction: Prediction, names: list[str]) -> tuple[dict[str, Any], pd.DataFrame]:
    """The scores of one fit, with its divergences by label; and how many sentences of each document it got right."""
    truth, documents = true_labels(task.test, names), sentence_documents(task.test)
    labelled = truth != NO_LABEL
    true_steps, counted_steps = (
        smooth_transitions(count_transitions(np.where(labelled, labels, NO_LABEL), documents, len(names)))[:-1]
        for labels in (truth, prediction.labels)
    )
    record = {
        **prediction.record,
        **annotation_scores(truth, prediction.labels)._asdict(),
        "kl": symmetric_kl(
            counted_steps if prediction.transitions is None else prediction.transitions, true_steps
        ).tolist(),
        "counted_kl": symmetric_kl(counted_steps, true_steps).tolist(),
    }
    table = {
        "document": range(len(task.test)),
        "id": [document.id for document in task.test],
        "labelled": np.bincount(documents[labelled], minlength=len(task.test)),
        "right": np.bincount(documents[labelled & (truth == prediction.labels)], minlength=len(task.test)),
    }
    return record, pd.DataFrame({**table, **task.columns})


def _fit_positions(prepared: Prepared, n_bins: int, split: Split, seed: int) -> Labeller:
    examples = prepared.annotated(prepared.fifth == DEVELOPMENT)
    labels, record = true_labels(examples, prepared.labels), {"converged": None, "passes": None}
    return lambda task: Prediction(label_by_position(examples, labels, task.test, n_bins), None, record)


def label_by_position(examples: Corpus, their_labels: np.ndarray, corpus: Corpus, n_bins: int) -> np.ndarray:
    """(S,) the commonest label that `examples` have at the same relative position. One bin gives the majority label."""
    labelled = their_labels != NO_LABEL
    counts = np.zeros((n_bins, their_labels.max(initial=0) + 1))
    np.add.at(counts, (_position_bins(examples, n_bins)[labelled], their_labels[labelled]), 1)
    overall = counts.sum(axis=0) / (counts.sum() + 1)  # below 1, so it only settles ties
    return (counts + overall).argmax(axis=1)[_position_bins(corpus, n_bins)]


def _position_bins(corpus: Corpus, n_bins: int) -> np.ndarray:
    lengths = [len(document.sentences) for document in corpus]
    return np.array([(2 * place + 1) * n_bins // (2 * n) for n in lengths for place in range(n)], dtype=int)
