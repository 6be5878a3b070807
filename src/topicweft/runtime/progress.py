"""Progress on standard error. The library is silent unless its caller asks for it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

_shown = ContextVar("progress_shown", default=False)
_SECONDS_BETWEEN_LINES = 10


@contextmanager
def show_progress(shown: bool = True) -> Iterator[None]:
    token = _shown.set(shown)
    try:
        yield
    finally:
        _shown.reset(token)


@contextmanager
def progress(label: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Yield a function that advances a bar by some amount. Off a terminal, print a line now and then."""
    if not _shown.get():
        yield lambda amount: None
        return
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(label, total=total)
        last_line = time.monotonic()

        def advance(amount: float) -> None:
            nonlocal last_line
            bar.advance(task, amount)
            if not console.is_terminal and time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
                last_line = time.monotonic()
                done = f"{bar.tasks[0].completed:,.0f}" + (f" of {total:,.0f}" if total else "")
                console.print(f"{label}: {done}", markup=False)

        yield advance
