"""Ten times the documents, in memory and in shards."""

from itertools import product
from typing import Any

from benchmarks.findings import Findings, Goal, Table
from benchmarks.parts.fits import on_text
from benchmarks.runner import Runner
from benchmarks.settings import Settings
from topicweft.models.methods import METHODS

_DOCUMENTS, _PASSES, _SWEEPS = 18_000, 8, 20
_SAMPLE_WORDS = 200_000  # so that both corpora are larger than the sample, as those that need shards are
_OWN: dict[str, dict[str, Any]] = {"strtm": {"n_init": 1}, "phrasectm": {"start_sweeps": _SWEEPS, "miner": "builtin"}}


def run(runner: Runner, settings: Settings) -> Findings:
    few, rows, goals = max(1, settings.at_most(_DOCUMENTS) // 10), [], []
    for (method, own), sharded in product(_OWN.items(), (False, True)):
        own = {**own, "sample_words": _SAMPLE_WORDS} if sharded else own
        small, large = (
            on_text(runner, settings, method, documents=size, sharded=sharded, max_iter=_PASSES, tol=0, **own)
            for size in (few, 10 * few)
        )
        name = f"{METHODS[method].title} {'in shards' if sharded else 'in memory'}"
        time, memory = large["seconds"] / small["seconds"], large["peak_mb"] / small["peak_mb"]
        rows.append(
            {
                "fit": name,
                "small_seconds": small["seconds"],
                "large_seconds": large["seconds"],
                "time_ratio": time,
                "small_peak_mb": small["peak_mb"],
                "large_peak_mb": large["peak_mb"],
                "memory_ratio": memory,
            }
        )
        void = "" if small["passes"] == large["passes"] else "the passes differ"
        goals.append(Goal(f"{name}: time for ten times the documents", time, 11, 11, True, void))
        if sharded:
            goals.append(Goal(f"{name}: memory for ten times the documents", memory, None, 2, True, void))
    note = (
        f"{small['documents']:,} and {large['documents']:,} distinct documents ({small['text_mb']:.1f} and "
        f"{large['text_mb']:.1f} MB), from a file of sentences, in {_PASSES} passes on {settings.threads} threads. "
        f"PhraseCTM mines with the built-in miner and starts with {_SWEEPS} sweeps. In memory the vocabulary grows "
        f"with the documents; in shards it comes from a sample of {_SAMPLE_WORDS:,} words at both sizes. Peak memory "
        "includes Python and the libraries, which are much of it at these sizes."
    )
    return Findings([Table("scaling", "Ten times the documents", rows, [note])], goals)
