"""The draws that every method shares: which documents are fitted, labelled and scored, and how they are scored."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import f1_score

from topicweft.analysis.evaluation import calibration_error
from topicweft.corpus import Corpus
from topicweft.errors import InputError
from topicweft.reproduce.strtm.corpus import DEVELOPMENT, read_prepared, sentences_of
from topicweft.reproduce.strtm.curves import ALL_LABELS, SENTENCE_LABELS


@dataclass(frozen=True)
class Design:
    """The part of `strtm.curves` that fixes the draws."""

    sizes: list[int]
    draws: int
    draws_of_all: int
    fitted_documents: int
    labelled_sentences: int
    scored_documents: int
    label_set_documents: int
    label_set_draws: int


@dataclass(frozen=True)
class Draw:
    number: int
    labelled: Corpus  # every document that could be labelled, in random order; a size takes the first so many
    unlabelled: Corpus  # those that have no sentence label
    test: Corpus
    fitted_documents: int

    def text(self, n_labelled: int = 0) -> Corpus:
        """What a fit reads, with no label of any kind. It starts with the documents that are labelled for it."""
        return Corpus([*self.labelled, *self.unlabelled][: max(n_labelled, self.fitted_documents)]).without_labels()

    def record(self, model: str, given: str, examples: Corpus, labels: Any, probabilities: Any) -> dict[str, Any]:
        """One fit's scores, from the (S,) label that it chose for each test sentence and that label's probability."""
        about = {"model": model, "given": given, "draw": self.number, "documents": len(examples)}
        n_sentences = len(sentences_of(examples))
        return {**about, "sentences": n_sentences, **score(sentence_labels(self.test), labels, probabilities)}


@dataclass(frozen=True)
class Sample:
    """The documents that have a sentence label, and some of the others."""

    corpus: Corpus
    fifth: np.ndarray  # (D,)
    is_labelled: np.ndarray  # (D,)

    @classmethod
    def read(cls, corpus: Path, plan: Path, fitted_documents: int, labelled_sentences: int) -> "Sample":
        prepared = read_prepared(corpus, plan)
        n_labels = np.array([sum(map(bool, document.sentence_labels or ())) for document in prepared.corpus])
        is_labelled, rng = n_labels > 0, np.random.default_rng(0)
        labelled, others = (rng.permutation(np.flatnonzero(kind)) for kind in (is_labelled, ~is_labelled))
        kept = np.union1d(labelled[n_labels[labelled].cumsum() <= labelled_sentences], others[:fitted_documents])
        return cls(Corpus(prepared.corpus.take(kept)), prepared.fifth[kept], is_labelled[kept])

    def draw(self, number: int, design: Design, test_fifth: int | None = None) -> Draw:
        """The test fifth rotates with `number`, and is the development fifth only if that is asked for."""
        fifths = np.unique(self.fifth[self.is_labelled])
        if len(fifths) < 2:
            raise InputError("the learning curves need sentence_labels in at least two fifths of the corpus")
        if test_fifth is None:
            reported = fifths[fifths != DEVELOPMENT]
            test_fifth = reported[number % len(reported)]
        order = np.random.default_rng(number).permutation(len(self.corpus))
        in_test, has_labels = self.fifth[order] == test_fifth, self.is_labelled[order]
        return Draw(
            number,
            labelled=self.corpus.take(order[~in_test & has_labels]),
            unlabelled=self.corpus.take(order[~in_test & ~has_labels]),
            test=self.corpus.take(order[in_test & has_labels][: design.scored_documents]),
            fitted_documents=design.fitted_documents,
        )

    def reachable(self, sizes: list[int], design: Design) -> list[int]:
        """The sizes that every draw has enough labelled documents for."""
        fewest = min(len(self.draw(number, design).labelled) for number in range(design.draws))
        return sorted({size for size in sizes if size <= fewest})

    def points(self, design: Design, more_sizes: tuple[int, ...] = ()) -> Iterator[tuple[Draw, str, Corpus]]:
        """Each point of a curve in each draw, with what it is given and its labelled documents."""
        sizes = self.reachable([*design.sizes, *more_sizes], design)
        for number in range(design.draws):
            draw = self.draw(number, design)
            for size in sizes:
                yield draw, SENTENCE_LABELS, draw.labelled[:size]
        for number in range(design.draws_of_all):
            draw = self.draw(number, design)
            yield draw, ALL_LABELS, draw.labelled


def sentence_labels(corpus: Corpus) -> np.ndarray:
    """(S,) objects, with None for a sentence that has no label."""
    labels = (document.sentence_labels or [None] * len(document.sentences) for document in corpus)
    return np.array([label or None for own in labels for label in own], dtype=object)


def score(truth: np.ndarray, labels: Any, probabilities: Any) -> dict[str, float | None]:
    """Over the sentences that have a true label. One that got no label is wrong, and has no probability to judge."""
    scored = truth.astype(bool)
    names, true_numbers = np.unique(truth[scored], return_inverse=True)
    number_of = {name: number for number, name in enumerate(names)}
    numbers = np.array([number_of.get(label, -1) for label in labels])[scored]
    right, confidence = numbers == true_numbers, np.asarray(probabilities, dtype=float)[scored]
    stated = ~np.isnan(confidence)
    return {
        "accuracy": float(right.mean()),
        "macro_f1": float(f1_score(true_numbers, numbers, labels=np.arange(len(names)), average="macro")),
        "calibration_error": calibration_error(confidence[stated], right[stated]) if stated.any() else None,
    }
