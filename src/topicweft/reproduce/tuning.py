"""One search for every model's settings, on one budget."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from topicweft.runtime.files import read_json
from topicweft.settings import Grid

_LEAST_GAIN = 1e-4


def search(grid: Grid, fit: Callable[[dict[str, float]], dict[str, Any]], most_fits: int) -> dict[str, Any]:
    """From the middle of the grid, change one setting by one step for as long as that raises the fit's `score`."""
    trials: dict[tuple[float, ...], dict[str, Any]] = {}

    def score(settings: dict[str, float]) -> float:
        key = tuple(settings.values())
        if key not in trials and len(trials) < most_fits:
            trials[key] = {"settings": settings, **fit(settings)}
        return trials[key]["score"] if key in trials else float("-inf")

    best, before = {name: values[len(values) // 2] for name, values in grid.items()}, None
    score(best)
    while best != before:
        before = best
        for name, values in grid.items():
            place = values.index(best[name])
            for onwards in (values[:place][::-1], values[place + 1 :]):
                for value in onwards:
                    if score({**best, name: value}) <= score(best) + _LEAST_GAIN:
                        break
                    best = {**best, name: value}
                if best[name] != values[place]:
                    break
    return {"best": best, "grid": grid, "most_fits": most_fits, "trials": list(trials.values())}


def with_tuned(fixed: dict[str, Any], tuned: list[Path]) -> dict[str, Any]:
    """`tuned` holds one file, or none for a method that is not tuned."""
    return {**(read_json(tuned[0])["best"] if tuned else {}), **fixed}
