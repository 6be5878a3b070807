"""Ask for a fit of ours. Parts that ask for the same fit share one measurement."""

from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.runner import Result, Runner
from benchmarks.settings import Settings
from topicweft.errors import TopicweftError
from topicweft.models.methods import METHODS

LIBRARIES = ("numba", "numpy", "scipy")
STAGE_TWO = "correlations"


def compiled(runner: Runner, settings: Settings, method: str) -> Result:
    arguments = {"method": method, "text": settings.text}
    return runner.measure(
        f"compile-{method}", "ours.compile_kernels", arguments, ours=[METHODS[method].module], packages=LIBRARIES
    )


def kernels_of(runner: Runner, settings: Settings, method: str) -> Path:
    return compiled(runner, settings, method)["folder"] / "kernels"


def on_tokens(
    runner: Runner,
    settings: Settings,
    method: str,
    *,
    documents: int | None = None,
    words_as_phrases: bool = False,
    **own: Any,
) -> Result:
    arguments = {
        "encoded": settings.encoded,
        "documents": documents or settings.documents,
        "settings": {"n_topics": settings.topics, "n_threads": settings.threads, **own},
        "words_as_phrases": words_as_phrases,
    }
    return _fit(runner, settings, method, "ours.fit_tokens", arguments)


def on_text(
    runner: Runner, settings: Settings, method: str, *, documents: int | None = None, sharded: bool = False, **own: Any
) -> Result:
    topics = settings.structure_topics if METHODS[method].family == "structure" else settings.topics
    arguments = {
        "text": settings.text,
        "documents": documents or settings.documents,
        "settings": {"n_topics": topics, "n_threads": settings.threads, **own},
        "sharded": sharded,
    }
    return _fit(runner, settings, method, "ours.fit_text", arguments)


def steps_of(fit: Result, label: str) -> list[float]:
    """The seconds of each pass of a method, or of each step under another progress bar."""
    if not fit["steps"].get(label):
        raise TopicweftError(f"the fit showed no progress as {label!r}, only as {', '.join(fit['steps'])}")
    return fit["steps"][label]


def pass_seconds(fit: Result, method: str) -> float:
    return median(steps_of(fit, method))


def _fit(runner: Runner, settings: Settings, method: str, function: str, arguments: dict[str, Any]) -> Result:
    return runner.measure(
        method,
        function,
        {"method": method, "repeats": settings.repeats, **arguments},
        ours=[METHODS[method].module],
        packages=LIBRARIES,
        kernels=kernels_of(runner, settings, method),
    )
