"""Time the stages and the passes of a fit from its progress bars, so that the fit itself is the one that users get."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

from rich.progress import Progress, TaskID

from topicweft.runtime.progress import show_progress


@contextmanager
def timed_steps() -> Iterator[dict[str, list[float]]]:
    """Yield the seconds that each step took, under the label of its bar."""
    steps: dict[str, list[float]] = {}

    class Stopwatch(Progress):
        def add_task(self, description: str, *args: Any, **options: Any) -> TaskID:
            self._steps, self._last = steps.setdefault(description, []), time.perf_counter()
            return super().add_task(description, *args, **options)

        def advance(self, task_id: TaskID, advance: float = 1) -> None:
            now = time.perf_counter()
            if advance:  # a fit first advances by the passes that it resumes from
                self._steps.append(now - self._last)
            self._last = now

    with patch("topicweft.runtime.progress.Progress", Stopwatch), show_progress():
        yield steps
