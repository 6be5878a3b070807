"""Ask for a fit of ours. Parts that ask for the same fit share one measurement."""

from pathlib import Path
from typing import Any

from benchmarks.runner import Result, Runner
from benchmarks.settings import Settings
from topicweft.errors import TopicweftError
from topicweft.models.methods import METHODS

LIBRARIES = ("numba", "numpy", "scipy")


def kernels_of(runner: Runner, settings: Settings, method: str) -> Path:
    """A cache in which the method is compiled."""
    arguments, module = {"method": method, "text": settings.text}, METHODS[method].module
    compiled = runner.measure(f"compile-{method}", "ours.compile_kernels", arguments, ours=[module], packages=LIBRARIES)
    return compiled["folder"] / "kernels"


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
        "method": method,
        "repeats": settings.repeats,
        "encoded": settings.encoded,
        "documents": documents or settings.documents,
        "settings": {"n_topics": settings.topics, "n_threads": settings.threads, **own},
        "words_as_phrases": words_as_phrases,
    }
    module, kernels = METHODS[method].module, kernels_of(runner, settings, method)
    return runner.measure(method, "ours.fit_tokens", arguments, ours=[module], packages=LIBRARIES, kernels=kernels)


def steps_of(fit: Result, label: str) -> list[float]:
    """The seconds of each pass of a method, or of each step under another progress bar."""
    if not fit["steps"].get(label):
        raise TopicweftError(f"the fit showed no progress as {label!r}, only as {', '.join(fit['steps'])}")
    return fit["steps"][label]
