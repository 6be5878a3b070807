"""What an analyst would try first: logistic regression and a linear-chain CRF, on the same labelled documents."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pycrfsuite
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from topicweft.arrays.ragged import offsets
from topicweft.corpus import Corpus
from topicweft.reproduce.strtm.corpus import sentences_of
from topicweft.reproduce.strtm.curves import CRF, LABEL_SETS, MAJORITY, SEED_WORDS, TFIDF, VECTORS
from topicweft.reproduce.strtm.curves.draws import Design, Draw, Sample, sentence_labels
from topicweft.reproduce.strtm.curves.vectors import read_vectors
from topicweft.runtime.files import write_json

_ZONES = 8  # equal stretches of a document
_CRF_ITERATIONS = 60


class Settings(NamedTuple):
    variance: float  # of the prior on the weights: scikit-learn's C
    balance: float  # from 0, where every sentence counts alike, to 1, where every label does
    position: float  # the scale of the position features, beside text features of unit length


# By the number of labelled documents at which `python -m benchmarks.tune_labellers` chose them.
TUNED = {
    TFIDF: {
        5: Settings(1000, 1, 0.5),
        20: Settings(1000, 1, 0.125),
        100: Settings(300, 1, 0.125),
        400: Settings(3, 1, 0.06),
    },
    VECTORS: {
        5: Settings(10, 1, 0.5),
        20: Settings(3, 0.75, 0.25),
        100: Settings(3, 0.25, 0.25),
        400: Settings(3, 0.25, 0.125),
    },
    CRF: {
        5: Settings(3, 0.75, 0.25),
        20: Settings(10, 0.75, 0.125),
        100: Settings(10, 0.75, 0.06),
        400: Settings(10, 0.5, 0.125),
    },
}


def fit_baselines(corpus: Path, plan: Path, vectors: list[Path], fits: Path, design: Design) -> None:
    """`vectors` holds one file, or none in a run without an encoder."""
    sample = Sample.read(corpus, plan, design.fitted_documents, design.labelled_sentences)
    known = read_vectors(vectors[0], sample) if vectors else {}
    records = []
    for draw, given, examples in sample.points(design):
        task = Task(draw, examples, known)
        for model in (TFIDF, VECTORS, CRF) if known else (TFIDF, CRF):
            records.append(draw.record(model, given, examples, *task.label(model, tuned(model, len(examples)))))
        records.append(draw.record(MAJORITY, given, examples, *majority(examples, draw.test)))
    for number in range(design.label_set_draws):
        draw = sample.draw(number, design)  # label sets cannot show the commonest label, so it sees every sentence's
        records.append(draw.record(MAJORITY, LABEL_SETS, draw.labelled, *majority(draw.labelled, draw.test)))
    for number in range(design.draws):
        draw = sample.draw(number, design)  # nor can seed words
        records.append(draw.record(MAJORITY, SEED_WORDS, Corpus([]), *majority(draw.labelled, draw.test)))
    write_json(fits, records)


def tuned(model: str, n_documents: int) -> Settings:
    """The settings of the nearest size, by ratio."""
    return TUNED[model][min(TUNED[model], key=lambda size: abs(np.log(size / n_documents)))]


def majority(examples: Corpus, test: Corpus) -> tuple[list[str], np.ndarray]:
    counts, n_sentences = Counter(filter(None, sentence_labels(examples))), len(sentences_of(test))
    [(label, count)] = counts.most_common(1)
    return [label] * n_sentences, np.full(n_sentences, count / counts.total())


class Task:
    """One point of one draw. Rarities and the mean vector come from all the text that strTM+ reads there."""

    def __init__(self, draw: Draw, examples: Corpus, vectors: Mapping[str, np.ndarray]) -> None:
        self.examples, self.test, self.vectors = examples, draw.test.without_labels(), vectors
        self.text, self.truth = sentences_of(draw.text(len(examples))), sentence_labels(examples)

    def label(self, model: str, settings: Settings) -> tuple[Any, np.ndarray]:
        """(S,) each test sentence's likeliest label, and that label's probability."""
        has_label = self.truth.astype(bool)
        names, numbers, counts = np.unique(self.truth[has_label], return_inverse=True, return_counts=True)
        if len(names) == 1:
            return majority(self.examples, self.test)
        train, test = (
            sparse.hstack([rows, settings.position * position_features(corpus)], format="csr")
            for rows, corpus in zip(
                self._centred if model == VECTORS else self._tfidf, (self.examples, self.test), strict=True
            )
        )
        if model == CRF:
            starts = offsets(has_label)[_starts(self.examples)]  # a chain passes over the sentences with no label
            found = crf_marginals(train[has_label], numbers, starts, test, _starts(self.test), settings.variance)
            found /= counts**settings.balance  # it takes no class weights, so its marginals are weighted instead
            found /= found.sum(axis=1, keepdims=True)
        else:
            weights = counts[numbers] ** -float(settings.balance)
            if model == VECTORS:
                train, test = train.toarray(), test.toarray()
            regression = LogisticRegression(C=settings.variance, max_iter=1000)
            found = regression.fit(train[has_label], numbers, weights / weights.mean()).predict_proba(test)
        return names[found.argmax(axis=1)], found.max(axis=1)

    @cached_property
    def _tfidf(self) -> list[Any]:
        """Words, marks and their pairs."""
        terms = TfidfVectorizer(token_pattern=r"\w+|[^\w\s]", ngram_range=(1, 2), min_df=2, binary=True)
        train = terms.fit_transform(self.text)[: len(self.truth)]
        used = np.unique(train.indices)  # no other term can get a weight
        return [train[:, used], terms.transform(sentences_of(self.test))[:, used]]

    @cached_property
    def _centred(self) -> list[Any]:
        centre = np.mean([self.vectors[text] for text in self.text], axis=0)
        parts = (
            np.array([self.vectors[text] for text in sentences_of(one)]) - centre for one in (self.examples, self.test)
        )
        return [sparse.csr_array(rows / np.linalg.norm(rows, axis=1, keepdims=True)) for rows in parts]


def position_features(corpus: Corpus) -> sparse.csr_array:
    """(S, zones + 3): a sentence's zone, its relative position from -1 to 1, and whether it is first or last."""
    places, lengths = np.array([(place, len(one.sentences)) for one in corpus for place in range(len(one.sentences))]).T
    relative = (places + 0.5) / lengths
    zones = np.eye(_ZONES)[(relative * _ZONES).astype(int)]
    return sparse.csr_array(np.column_stack([zones, 2 * relative - 1, places == 0, places == lengths - 1]))


def crf_marginals(
    train: Any, labels: np.ndarray, train_starts: np.ndarray, test: Any, test_starts: np.ndarray, variance: float
) -> np.ndarray:
    """(S, L) for the rows of `test`. Marginals get more sentences right than the likeliest path does."""
    penalty = {"c2": 1 / (2 * variance), "max_iterations": _CRF_ITERATIONS, "feature.possible_transitions": True}
    trainer, tagger = pycrfsuite.Trainer(params=penalty, verbose=False), pycrfsuite.Tagger()
    for first, stop in pairwise(train_starts):
        trainer.append(_items(train, first, stop), list(map(str, labels[first:stop])))
    names, rows = list(map(str, range(labels.max() + 1))), []
    with TemporaryDirectory() as folder:
        trainer.train(f"{folder}/crf")
        with tagger.open(f"{folder}/crf"):
            for first, stop in pairwise(test_starts):
                tagger.set(_items(test, first, stop))
                rows += [[tagger.marginal(name, place) for name in names] for place in range(stop - first)]
    return np.array(rows)


def _items(rows: Any, first: int, stop: int) -> list[dict[str, float]]:
    """Rows of a sparse matrix as CRFsuite takes them, each with a constant."""
    spans = (slice(*span) for span in pairwise(rows.indptr[first : stop + 1]))
    return [
        dict(zip(map(str, rows.indices[span].tolist()), rows.data[span].tolist(), strict=True), constant=1.0)
        for span in spans
    ]


def _starts(corpus: Corpus) -> np.ndarray:
    return offsets([len(document.sentences) for document in corpus])
