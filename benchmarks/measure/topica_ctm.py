"""topica's CTM, with the diagonal posterior that its help advises for many topics.

It shows its topics only once a fit has ended. But its fits are deterministic, so a shorter fit from the same start
gives the topics that the long one had at that pass.
"""

import time
from pathlib import Path
from typing import Any

import numpy as np
import topica

from benchmarks.snapshots import Snapshots
from benchmarks.tokens import as_strings, split
from topicweft.runtime.files import read_json

_REPLAYED_SHARE = 1 / 3  # of the long fit's passes, in all


def fit_batch(
    folder: Path, encoded: str, documents: int | None, topics: int, threads: int, seconds: float, start: str
) -> dict[str, Any]:
    """To its own convergence, or to the end of the first pass after the time limit."""
    corpus, snapshots = prepare(folder, encoded, documents)
    began = time.perf_counter()
    first = _fit(corpus, topics, threads, start, iters=0).topic_word
    start_seconds, ends = time.perf_counter() - began, []

    def after_e_step(iteration: int, total: int, info: dict) -> None:
        ends.append(time.perf_counter() - began)
        print(f"pass {iteration}: {ends[-1]:.1f} s, {info}", flush=True)
        if iteration > 1 and ends[-2] > seconds:
            raise KeyboardInterrupt  # topica then keeps the topics of the pass before

    model = _fit(corpus, topics, threads, "random", beta_init=first, progress=after_e_step)
    passes = len(ends) - (len(ends) > 1 and ends[-2] > seconds)
    np.savez(folder / "start.npz", topics=first)
    return {
        "converged": bool(model.converged),
        "seconds_by_pass": [start_seconds, *ends[:passes]],
        "bounds": model.bound_history,
        "snapshots": [
            {"seconds": start_seconds, "passes": 0, "file": snapshots.save(0, first, model.vocabulary)},
            {"seconds": ends[passes - 1], "passes": passes, "file": _save(snapshots, passes, model)},
        ],
    }


def replay(folder: Path, encoded: str, documents: int | None, topics: int, threads: int, result: str) -> dict[str, Any]:
    """Snapshots after 1, 2, 4... passes, each with the time at which the long fit of `result` ended that pass."""
    corpus, snapshots = prepare(folder, encoded, documents)
    original, first = read_json(result), np.load(Path(result).with_name("start.npz"))["topics"]
    times, taken, passes = original["seconds_by_pass"], [], 1
    while 2 * passes - 1 <= _REPLAYED_SHARE * (len(times) - 1):
        model = _fit(corpus, topics, threads, "random", beta_init=first, iters=passes)
        if model.bound_history != original["bounds"][:passes]:
            raise RuntimeError("topica did not repeat its own fit")
        taken.append({"seconds": times[passes], "passes": passes, "file": _save(snapshots, passes, model)})
        passes *= 2
    return {"snapshots": taken}


def fit_stochastic(
    folder: Path, encoded: str, documents: int | None, topics: int, threads: int, seconds: float
) -> dict[str, Any]:
    """It reports no progress, so fit 1, 2, 4... passes afresh, for as long as all of them together fit the limit."""
    corpus, snapshots = prepare(folder, encoded, documents)
    taken: list[dict[str, Any]] = []
    passes, converged = 1, False
    while not converged and (not taken or sum(each["seconds"] for each in taken) + 2 * taken[-1]["seconds"] < seconds):
        began = time.perf_counter()
        model = _fit(corpus, topics, threads, "random", inference="svi", iters=passes)
        spent, done = time.perf_counter() - began, len(model.bound_history)
        taken.append({"seconds": spent, "passes": done, "file": _save(snapshots, passes, model)})
        passes, converged = 2 * passes, bool(model.converged)
    return {"converged": converged, "snapshots": taken}


def prepare(folder: Path, encoded: str, documents: int | None) -> tuple[Any, Snapshots]:
    training, held_out = split(encoded, documents)
    corpus = topica.Corpus.from_documents(as_strings(training.words, training.word_starts))
    return corpus, Snapshots(folder, training, held_out)


def _fit(corpus: Any, topics: int, threads: int, start: str, **options: Any) -> Any:
    model = topica.CTM(topics, init=start, variational="diagonal")
    model.fit(corpus, keep_eta_cov=False, num_threads=threads, **options)
    return model


def _save(snapshots: Snapshots, passes: int, model: Any) -> str:
    return snapshots.save(passes, model.topic_word, model.vocabulary)
