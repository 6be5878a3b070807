"""A pass of strTM beside NumPy and SciPy, and beside hmmlearn on a slice."""

from statistics import median
from typing import Any

from benchmarks.findings import Findings, Goal, Table
from benchmarks.parts.fits import LIBRARIES, kernels_of, on_text, pass_seconds
from benchmarks.runner import Runner
from benchmarks.settings import Settings
from topicweft.models.methods import METHODS

_SLICE = 100  # documents
_ROUNDS = 7


def run(runner: Runner, settings: Settings) -> Findings:
    rows = [
        _row(runner, settings, "numpy", settings.documents, passes=7),
        _row(runner, settings, "hmmlearn", settings.at_most(_SLICE), passes=3),
    ]
    note = (
        f"K={settings.structure_topics}, one thread, the EM estimator, the median E-step and M-step. The difference is "
        "relative: in the parameters after the same passes for NumPy, and in the log likelihood for hmmlearn. "
        f"NumPy and we take turns for {_ROUNDS} rounds."
    )
    return Findings(
        [Table("strtm", "A pass of strTM beside NumPy and SciPy, and hmmlearn", rows, [note])],
        [Goal("strTM: a pass, faster than NumPy and SciPy", rows[0]["ratio"], 2, 5)],
    )


def _row(runner: Runner, settings: Settings, name: str, documents: int | None, passes: int) -> dict[str, Any]:
    alike: dict[str, Any] = {"estimator": "em", "max_iter": 7, "tol": 0, "n_init": 1, "boilerplate_documents": None}
    ours = on_text(runner, settings, "strtm", documents=documents, n_threads=1, **alike)
    peer = runner.measure(
        f"{name}-strtm",
        f"strtm_peers.{name}_passes",
        {"text": settings.text, "documents": documents, "topics": settings.structure_topics, "passes": passes},
        ours=[METHODS["strtm"].module],  # since it checks that the two agree
        packages=[*LIBRARIES, name],
        kernels=kernels_of(runner, settings, "strtm"),
    )
    own, theirs = pass_seconds(ours, "strtm"), median(peer["steps"])
    if name == "numpy":  # the two are close enough for the machine's drift to matter
        own, theirs = _in_turns(runner, settings, passes)
    return {
        "peer": name,
        "documents": ours["documents"],
        "sentences": peer["sentences"],
        "our_ms": 1000 * own,
        "peer_ms": 1000 * theirs,
        "ratio": theirs / own,
        "difference": peer["difference"],
        "our_peak_mb": ours["peak_mb"],
    }


def _in_turns(runner: Runner, settings: Settings, passes: int) -> tuple[float, float]:
    arguments = {"text": settings.text, "documents": settings.documents, "topics": settings.structure_topics}
    turns = runner.measure(
        "turns-strtm",
        "turns.strtm_and_numpy",
        {**arguments, "passes": passes, "rounds": _ROUNDS},
        ours=[METHODS["strtm"].module],
        packages=LIBRARIES,
        kernels=kernels_of(runner, settings, "strtm"),
    )
    return median(map(median, turns["ours"])), median(map(median, turns["peer"]))
