"""Our estimators, fitted through their public settings."""

import hashlib
import time
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numba.core.event import install_recorder

from benchmarks.snapshots import Snapshots
from benchmarks.stopwatch import timed_steps
from benchmarks.tokens import split
from topicweft.models.loading import make_model
from topicweft.models.phrase.gibbs import sweeps_in_a_pass
from topicweft.phrases.encoded import PhraseCorpus
from topicweft.reproduce.datasets.records import read_records, write_records

_FEW_DOCUMENTS = 150
_SHORT_REPEATS, _SHORT_SECONDS = 3, 4.0  # short fits are repeated, until they have taken this long in all


def compile_kernels(folder: Path, method: str, text: str) -> dict[str, Any]:
    """A small fit with an empty cache of kernels, less the same fit again."""
    source = _first_documents(text, _FEW_DOCUMENTS, folder / "few.jsonl")
    first, second = (_fit_once(method, _brief(method, {"n_topics": 5}), source)[0]["seconds"] for _ in range(2))
    return {"seconds": first - second}


def fit_text(
    folder: Path, method: str, text: str, documents: int | None, settings: dict[str, Any], repeats: int, sharded: bool
) -> dict[str, Any]:
    """From a file of sentences, so that reading and preparing count."""
    few = _first_documents(text, _FEW_DOCUMENTS, folder / "few.jsonl")
    source = _first_documents(text, documents, folder / "corpus.jsonl")
    result = _fit_often(method, settings, source, few, repeats, folder if sharded else None)[0]
    with source.open("rb") as lines:
        result |= {"documents": sum(1 for _ in lines), "text_mb": source.stat().st_size / 1e6}
    source.unlink()
    return result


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
    result, model = _fit_often(method, settings, data, few, repeats, None)
    tokens = len(data.phrases if method == "lda" else data.words)
    result |= {"documents": data.n_documents, "tokens": tokens, "sweeps_in_a_pass": sweeps_in_a_pass(tokens)}
    if method == "word-ctm":
        file = Snapshots(folder, training, held_out).save("topics", model.word_topics_, range(len(data.vocabulary)))
        result["snapshots"] = [{"seconds": result["seconds"], "passes": result["passes"], "file": file}]
    return result


def _fit_often(
    method: str, settings: dict[str, Any], source: Any, few: Any, repeats: int, shards: Path | None
) -> tuple[dict[str, Any], Any]:
    """The median fit by time, after a brief one that loads the kernels. A fit that compiles one is not counted."""
    _fit_once(method, _brief(method, settings), few, shards)
    runs: list[dict[str, Any]] = []
    while len(runs) < repeats or (len(runs) < _SHORT_REPEATS and sum(run["seconds"] for run in runs) < _SHORT_SECONDS):
        model = None  # or the last one would count towards this one's memory
        with install_recorder("numba:compile") as compiled:
            run, model = _fit_once(method, settings, source, shards)
        if not compiled.buffer:
            runs.append(run)
    return {**sorted(runs, key=lambda run: run["seconds"])[len(runs) // 2], "repeats": len(runs)}, model


def _fit_once(
    method: str, settings: dict[str, Any], source: Any, shards: Path | None = None
) -> tuple[dict[str, Any], Any]:
    with TemporaryDirectory(dir=shards) as work_dir, timed_steps() as steps:
        model = make_model(method, **settings, **({"work_dir": work_dir} if shards else {}))
        began = time.perf_counter()
        model.fit(source)
        seconds = time.perf_counter() - began
    digest = hashlib.sha256(np.array(model.history_).tobytes())
    for name, value in sorted(vars(model).items()):
        if name.endswith("_") and isinstance(value, np.ndarray):
            digest.update(value.tobytes())
    run = {"seconds": seconds, "steps": steps, "passes": model.n_iter_, "converged": bool(model.converged_)}
    return {**run, "digest": digest.hexdigest()}, model


def _brief(method: str, settings: dict[str, Any]) -> dict[str, Any]:
    brief, known = (
        {"max_iter": 2, "start_sweeps": 4, "annealing": 0, "miner": "builtin"},
        make_model(method).get_params(),
    )
    return {**settings, "n_topics": 5, **{name: value for name, value in brief.items() if name in known}}


def _first_documents(text: str, documents: int | None, path: Path) -> Path:
    """Without their labels. Line by line, so that this leaves no mark on the peak memory."""
    records = islice(read_records(Path(text)), documents)
    write_records(path, ({"id": record["id"], "sentences": record["sentences"]} for record in records))
    return path


def _words_as_phrases(data: PhraseCorpus) -> PhraseCorpus:
    """Our LDA reads phrases, so this makes it an LDA of words."""
    places = np.arange(len(data.words))
    spans, no_links = np.column_stack([places, places + 1]), np.full(len(data.vocabulary), -1.0)
    return replace(data, phrase_list=data.vocabulary, phrases=data.words, spans=spans, link_scores=no_links)
