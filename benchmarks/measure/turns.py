"""Two contestants that take turns in one process, so that a machine whose speed drifts slows both alike."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measure.strtm_peers import fitted, parameters_of, sentence_counts
from benchmarks.numpy_strtm import NumpyStrTM
from benchmarks.stopwatch import timed_steps
from benchmarks.tokens import split
from topicweft.io import read_corpus
from topicweft.methods import METHODS
from topicweft.models.loading import make_model
from topicweft.text.stop_words import resolve_stop_words

_FEW_DOCUMENTS = 150


def one_thread_and_two(
    folder: Path, method: str, source: str, documents: int | None, settings: dict[str, Any], rounds: int
) -> dict[str, Any]:
    """Fits from tokens. `source` holds sentences for a structure model, and is encoded for the others."""
    model = make_model(method, **settings)
    if METHODS[method].family == "structure":
        model.stop_words_ = sorted(resolve_stop_words(model.stop_words))
        data = model._choose_terms(read_corpus(source)[:documents].without_labels())
        fit, few = model._fit_encoded, data.documents(0, min(_FEW_DOCUMENTS, data.n_documents))
    else:
        data = split(source, documents)[0]
        fit, few = model.fit, data.take(range(min(_FEW_DOCUMENTS, data.n_documents)))
    fit(few)  # loads the kernels
    turns: dict[str, list[dict[str, Any]]] = {"one": [], "two": []}
    results = set()
    for _ in range(rounds):
        for model.n_threads, name in enumerate(turns, start=1):
            turns[name].append(_timed(partial(fit, data)))
            arrays = [value for value in vars(model).values() if isinstance(value, np.ndarray)]
            results.add(hash((*model.history_, *(array.tobytes() for array in arrays))))
    return {**turns, "passes": model.n_iter_, "same_bits": len(results) == 1}


def strtm_and_numpy(
    folder: Path, text: str, documents: int | None, topics: int, passes: int, rounds: int
) -> dict[str, Any]:
    corpus = read_corpus(text)[:documents].without_labels()
    model = fitted(corpus, topics, 1)
    data, first = model._encode(corpus), parameters_of(model)
    peer = NumpyStrTM(*sentence_counts(corpus, model), model.pi, model.eta, model.gamma)
    model.set_params(max_iter=passes, n_threads=1)
    turns: dict[str, list[list[float]]] = {"ours": [], "peer": []}
    for _ in range(rounds):
        turns["ours"].append(_timed(partial(model._fit_encoded, data))["steps"]["strTM"])
        parameters, moments = first, [time.perf_counter()]
        for _ in range(passes):
            parameters = peer.run_pass(parameters)[0]
            moments.append(time.perf_counter())
        turns["peer"].append(np.diff(moments).tolist())
    return turns


def _timed(work: Callable[[], Any]) -> dict[str, Any]:
    with timed_steps() as steps:
        began, used = time.perf_counter(), time.process_time()
        work()
        return {"seconds": time.perf_counter() - began, "cpu_seconds": time.process_time() - used, "steps": steps}
