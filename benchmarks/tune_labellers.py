"""Choose the settings of the learning curves' baselines on the development fifths, and print them.

`python -m benchmarks.tune_labellers [MODEL ...]` reads the prepared corpora and their vectors from results/paper/.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from topicweft.reproduce.strtm.corpus import DEVELOPMENT
from topicweft.reproduce.strtm.curves import CRF, TFIDF, VECTORS
from topicweft.reproduce.strtm.curves.baselines import Settings, Task
from topicweft.reproduce.strtm.curves.draws import Design, Draw, Sample, score, sentence_labels
from topicweft.reproduce.strtm.curves.vectors import read_vectors
from topicweft.reproduce.strtm.settings import CurveSettings
from topicweft.reproduce.tuning import search

CORPORA = ("pubmed", "samd", "mred", "hotels")
DRAWS_BY_SIZE = {5: 2, 20: 2, 100: 1, 400: 1}
GRID: dict[str, list[float]] = {
    "variance": [0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000],
    "balance": [0, 0.25, 0.5, 0.75, 1],
    "position": [0, 0.06, 0.125, 0.25, 0.5, 1, 2],
}


def mean_accuracy(tasks: list[tuple[Draw, Task]], model: str, settings: dict[str, float]) -> dict[str, float]:
    scores = [score(sentence_labels(draw.test), *task.label(model, Settings(**settings))) for draw, task in tasks]
    return {"score": float(np.array([one["accuracy"] for one in scores]).mean())}


def main(models: list[str]) -> None:
    design = Design(**CurveSettings(scored_documents=200).design())
    samples = []
    for folder in (Path("results/paper/strtm", name) for name in CORPORA):
        sample = Sample.read(
            folder / "corpus.jsonl", folder / "plan.json", design.fitted_documents, design.labelled_sentences
        )
        samples.append((sample, read_vectors(folder / "curves/vectors.npy", sample) if VECTORS in models else {}))
    for size, n_draws in DRAWS_BY_SIZE.items():
        draws = [(one.draw(number, design, DEVELOPMENT), known) for one, known in samples for number in range(n_draws)]
        tasks = [(draw, Task(draw, draw.labelled[:size], known)) for draw, known in draws]
        for model in models:
            best = search(GRID, partial(mean_accuracy, tasks, model), most_fits=100)["best"]
            print(f"{model}, {size} documents: {best}, {mean_accuracy(tasks, model, best)}", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main(sys.argv[1:] or [TFIDF, VECTORS, CRF])
