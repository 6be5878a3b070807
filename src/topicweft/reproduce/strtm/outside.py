"""Score an outside program's sentence labels as we score our own models'."""

from pathlib import Path
from typing import Any

import numpy as np

from topicweft.corpus import Corpus
from topicweft.errors import TopicweftError
from topicweft.reproduce.outside import OutsideMethod
from topicweft.reproduce.strtm import LABELS
from topicweft.reproduce.strtm.annotation import (
    Labeller,
    Prediction,
    Split,
    Task,
    held_out_split,
    score_labellers,
    whole_corpus,
)
from topicweft.reproduce.strtm.corpus import label_numbers, read_prepared
from topicweft.reproduce.strtm.fits import write_scores


def annotate(
    corpus: Path,
    plan: Path,
    programs: list[Path],
    fits: Path,
    documents: Path,
    name: str,
    program: OutsideMethod,
    seeds: list[int],
    n_held_out: int,
) -> None:
    """`programs` are inputs only so that an edit to one reruns this."""
    prepared = read_prepared(corpus, plan)

    def fit(split: Split, seed: int) -> Labeller:
        def label(task: Task) -> Prediction:
            test = task.test if task.shows_labels else task.test.without_labels()
            lines = program.run({"train": _records(split.train), "test": _records(test)}, seed=seed)
            labels = _checked(name, lines, test, prepared.labels)
            return Prediction(labels, None, {"converged": None, "passes": None})

        return label

    splits = whole_corpus(prepared), held_out_split(prepared, n_held_out)
    write_scores(fits, documents, *score_labellers({(name, LABELS): fit}, splits, seeds, prepared.labels))


def _records(corpus: Corpus) -> list[dict[str, Any]]:
    """Never the sentences' labels, nor an id by which to look them up."""
    return [{"sentences": document.sentences, "labels": sorted(document.labels)} for document in corpus]


def _checked(name: str, lines: list[Any], test: Corpus, names: list[str]) -> np.ndarray:
    if len(lines) != len(test):
        raise TopicweftError(f"{name} wrote {len(lines):,} lines for {len(test):,} documents")
    for number, (line, document) in enumerate(zip(lines, test, strict=True), 1):
        if not isinstance(line, list) or len(line) != len(document.sentences):
            raise TopicweftError(f"line {number} from {name} must be a list of {len(document.sentences)} labels")
        if unknown := [label for label in line if label is not None and label not in names]:
            raise TopicweftError(f"line {number} from {name} has {unknown[0]!r}, which is none of {', '.join(names)}")
    return label_numbers([label for line in lines for label in line], names)
