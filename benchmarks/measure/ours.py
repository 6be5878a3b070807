"""Our estimators, fitted through their public settings."""

import time
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numba.core.event import install_recorder

from benchmarks.snapshots import Snapshots
from benchmarks.stopwatch import timed_steps
from benchmarks.tokens import split
from topicweft.models.loading import make_model
from topicweft.models.phrase.gibbs import sweeps_in_a_pass
from topicweft.phrases.encoded import PhraseCorpus
from topicweft.reproduce.datasets.records import read_records

_FEW_DOCUMENTS = 150
_SHORT_REPEATS, _SHORT_SECONDS = 3, 4.0  # short fits are repeated, until they have taken this long in all


def compile_kernels(folder: Path, method: str, text: str) -> dict[str, Any]:
    """A small fit, which fills the cache of kernels."""
    few = [{"sentences": record["sentences"]} for record in islice(read_records(Path(text)), _FEW_DOCUMENTS)]
    _fit_once(method, _brief(method, {}), few)
    return {}


def fit_tokens(
    folder: Path,
    method: str,
    encoded: str,
    documents: int | None,
    settings: dict[str, Any],
    repeats: int,
    words_as_phrases: bool,
) -> dict[str, Any]:
    """From the tokens that the peers get."""
    training, held_out = split(encoded, documents)
    data = _words_as_phrases(training) if words_as_phrases else training
    few = data.take(range(min(_FEW_DOCUMENTS, data.n_documents)))
    result, model = _fit_often(method, settings, data, few, repeats)
    tokens = len(data.phrases if method == "lda" else data.words)
    result |= {"documents": data.n_documents, "tokens": tokens, "sweeps_in_a_pass": sweeps_in_a_pass(tokens)}
    if method == "word-ctm":
        file = Snapshots(folder, training, held_out).save("topics", model.word_topics_, range(len(data.vocabulary)))
        result["snapshots"] = [{"seconds": result["seconds"], "passes": result["passes"], "file": file}]
    return result


def _fit_often(
    method: str, settings: dict[str, Any], source: Any, few: Any, repeats: int
) -> tuple[dict[str, Any], Any]:
    """The median fit by time, after a brief one that loads the kernels. A fit that compiles one is not counted."""
    _fit_once(method, _brief(method, settings), few)
    runs: list[dict[str, Any]] = []
    while len(runs) < repeats or (len(runs) < _SHORT_REPEATS and sum(run["seconds"] for run in runs) < _SHORT_SECONDS):
        model = None  # or the last one would count towards this one's memory
        with install_recorder("numba:compile") as compiled:
            run, model = _fit_once(method, settings, source)
        if not compiled.buffer:
            runs.append(run)
    return {**sorted(runs, key=lambda run: run["seconds"])[len(runs) // 2], "repeats": len(runs)}, model


def _fit_once(method: str, settings: dict[str, Any], source: Any) -> tuple[dict[str, Any], Any]:
    with timed_steps() as steps:
        model = make_model(method, **settings)
        began = time.perf_counter()
        model.fit(source)
        seconds = time.perf_counter() - began
    return {"seconds": seconds, "steps": steps, "passes": model.n_iter_, "converged": bool(model.converged_)}, model


def _brief(method: str, settings: dict[str, Any]) -> dict[str, Any]:
    brief, known = {"max_iter": 2, "start_sweeps": 4, "annealing": 0}, make_model(method).get_params()
    return {**settings, "n_topics": 5, **{name: value for name, value in brief.items() if name in known}}


def _words_as_phrases(data: PhraseCorpus) -> PhraseCorpus:
    """Our LDA reads phrases, so this makes it an LDA of words."""
    places = np.arange(len(data.words))
    spans, no_links = np.column_stack([places, places + 1]), np.full(len(data.vocabulary), -1.0)
    return replace(data, phrase_list=data.vocabulary, phrases=data.words, spans=spans, link_scores=no_links)
