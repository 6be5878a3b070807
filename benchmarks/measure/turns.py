"""Two contestants that take turns in one process, so that a machine whose speed drifts slows both alike."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.measure.strtm_peers import fitted, parameters_of, sentence_counts
from benchmarks.numpy_strtm import NumpyStrTM
from benchmarks.stopwatch import timed_steps
from benchmarks.tokens import split
from topicweft.engine.loop import Source
from topicweft.io import read_corpus
from topicweft.models.loading import make_model
from topicweft.models.methods import METHODS

_FEW_DOCUMENTS = 150


def one_thread_and_two(
    folder: Path, method: str, source: str, documents: int | None, settings: dict[str, Any], rounds: int
) -> dict[str, Any]:
    """Fits from tokens. `source` holds sentences for a structure model, and is encoded for the others."""
    model = make_model(method, **settings)
    if METHODS[method].family == "structure":
        corpus = read_corpus(source)[:documents].without_labels()
        data = model.fit(corpus)._encode(corpus)
        fit, few = partial(_fit_tokens, model), data.documents(0, min(_FEW_DOCUMENTS, data.n_documents))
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
        turns["ours"].append(_timed(partial(_fit_tokens, model, data))["steps"]["strtm"])
        parameters, moments = first, [time.perf_counter()]
        for _ in range(passes):
            parameters = peer.run_pass(parameters)[0]
            moments.append(time.perf_counter())
        turns["peer"].append(np.diff(moments).tolist())
    return turns


def _fit_tokens(model: Any, data: Any) -> None:
    """Fit a structure model again, without tokenising."""
    with threadpool_limits(1):
        model._fit_topics(data, Source(None, model.n_threads))


def _timed(work: Callable[[], Any]) -> dict[str, Any]:
    with timed_steps() as steps:
        began, used = time.perf_counter(), time.process_time()
        work()
        return {"seconds": time.perf_counter() - began, "cpu_seconds": time.process_time() - used, "steps": steps}
