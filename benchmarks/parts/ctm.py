"""Our CTM beside topica's and tomotopy's: held-out likelihood against time."""

from functools import partial
from typing import Any

from benchmarks.findings import Findings, Table
from benchmarks.parts.fits import on_tokens
from benchmarks.plot import OURS, draw_curves
from benchmarks.race import NEAR, Curve, Point, race
from benchmarks.runner import Result, Runner
from benchmarks.settings import Settings

PEERS: dict[str, tuple[str, dict[str, str]]] = {
    "topica": ("topica_ctm.fit_batch", {"start": "spectral"}),
    "topica-random": ("topica_ctm.fit_batch", {"start": "random"}),
    "topica-svi": ("topica_ctm.fit_stochastic", {}),
    "tomotopy": ("tomotopy_models.fit_ctm", {}),
}
_BUDGETS = ((4, 1), (10, 2), (20, 3), (40, 5))  # sweeps of the start, and passes; the default fit comes after them
RACE_NOTE = (
    "The target is the peer's final score, or its best if it did not converge. The seconds are those of its first "
    f"snapshot within {NEAR} of the target, and of our quickest fit there."
)


def run(runner: Runner, settings: Settings) -> Findings:
    budgets: list[dict[str, Any]] = [{"start_sweeps": sweeps, "max_iter": passes} for sweeps, passes in _BUDGETS]
    runs = {OURS: [on_tokens(runner, settings, "word-ctm", **own) for own in [*budgets, {}]]}
    runs |= {name: _peer_runs(runner, settings, name) for name in settings.peer_minutes}
    rows = {name: [row for fit in fits for row in _scored(runner, settings, name, fit)] for name, fits in runs.items()}
    for row, sweeps in zip(rows[OURS], [*(sweeps for sweeps, _ in _BUDGETS), "default"], strict=True):
        row["start_sweeps"] = sweeps
    curves = {
        name: Curve([Point(row["seconds"], row["score"]) for row in rows[name]], runs[name][0]["converged"])
        for name in runs
    }
    ours, peers = curves[OURS], {name: curves[name] for name in settings.peer_minutes}
    default = ours.points[-1]
    table = [
        {
            "peer": name,
            "limit_minutes": f"{settings.peer_minutes[name]:g}",
            "converged": peer.converged,
            **race(peer, ours),
            "peak_mb": runs[name][0]["peak_mb"],
        }
        for name, peer in peers.items()
    ]
    fit = runs[OURS][-1]
    held_out, title = _scores(runner, settings, OURS, fit), f"CTM on 20 Newsgroups, K={settings.topics}"
    notes = [
        f"All fit {fit['tokens']:,} tokens of {held_out['vocabulary']:,} words in {fit['documents']:,} documents on "
        f"{settings.threads} threads. A score is the mean log probability of {held_out['tokens']:,} tokens in "
        f"{held_out['documents']:,} other documents; word frequencies alone score {held_out['unigram']:.3f}.",
        f"Our default fit scores {default.score:.3f} in {fit['seconds']:.1f} s, and peaks at {fit['peak_mb']:,} MB.",
        RACE_NOTE,
    ]
    snapshots = [row for name in rows for row in sorted(rows[name], key=lambda row: row["seconds"])]
    return Findings(
        [
            Table("ctm", f"{title}: time to come near each peer's held-out likelihood", table, notes),
            Table("ctm_curves", f"{title}: held-out likelihood against time", snapshots, notes[:1]),
        ],
        partial(draw_curves, curves, f"{title}, {settings.threads} threads"),
    )


def _peer_runs(runner: Runner, settings: Settings, name: str) -> list[Result]:
    (function, own), package = PEERS[name], name.partition("-")[0]
    shared = {**_data(settings), "topics": settings.topics, "threads": settings.threads}
    seconds = 60.0 * settings.peer_minutes[name]
    fit = runner.measure(name, function, {**shared, **own, "seconds": seconds}, packages=[package])
    if "seconds_by_pass" not in fit:
        return [fit]
    arguments = {**shared, "result": fit["folder"] / "result.json"}
    return [fit, runner.measure(f"{name}-replay", "topica_ctm.replay", arguments, packages=[package])]


def _scored(runner: Runner, settings: Settings, name: str, fit: Result) -> list[dict[str, Any]]:
    scores = _scores(runner, settings, name, fit)["scores"]
    return [
        {"contestant": name, "passes": each["passes"], "seconds": each["seconds"], "score": scores[each["file"]]}
        for each in fit["snapshots"]
    ]


def _scores(runner: Runner, settings: Settings, name: str, fit: Result) -> Result:
    arguments = {**_data(settings), "result": fit["folder"] / "result.json"}
    return runner.measure(f"score-{name}", "scores.score", arguments)


def _data(settings: Settings) -> dict[str, Any]:
    return {"encoded": settings.encoded, "documents": settings.documents}
