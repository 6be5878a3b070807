"""Ctrl-C and SIGTERM while kernels compile. This module imports no numba, so the command can use it from the start.

Python raises a signal's exception wherever the main thread happens to be. In a callback from LLVM it is printed and
dropped, and leaves a half-built kernel. So while the main thread compiles, the exception is held until the compiler is
between two passes. Other threads stop compiling at the same points, or the main thread would have to wait for them.
"""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType
from typing import Any


@dataclass
class _State:
    is_relaying: bool = False
    is_holding: bool = False
    interrupt: BaseException | None = None  # what a signal's handler raised


_state = _State()


def raise_if_interrupted() -> None:
    if _state.interrupt is not None:
        raise _state.interrupt


@contextmanager
def relay_interrupts() -> Iterator[None]:
    """An exception from a signal's handler ends this block, even if it is dropped, and stops compilation in any thread.

    Only the main thread has signals, so elsewhere this does nothing.
    """
    if _state.is_relaying or threading.current_thread() is not threading.main_thread():
        yield
        return
    handlers: dict[int, Any] = {n: old for n in (signal.SIGINT, signal.SIGTERM) if callable(old := signal.getsignal(n))}
    report_dropped, repeat = sys.unraisablehook, threading.Timer(0, lambda: None)
    last = signal.SIGINT

    def handle(number: int, frame: FrameType | None) -> None:
        nonlocal last
        try:
            handlers[number](number, frame)
        except BaseException as interrupt:
            _state.interrupt, last = interrupt, signal.Signals(number)
            if not _state.is_holding:
                raise

    def repeat_dropped(dropped: Any) -> None:
        """Exceptions are also dropped in finalisers, and llvmlite leaves many for the garbage collector."""
        nonlocal repeat
        if _state.interrupt is not None and dropped.exc_value is _state.interrupt:
            repeat = threading.Timer(0.01, _thread.interrupt_main, [last])
            repeat.start()
        else:
            report_dropped(dropped)

    try:
        _state.is_relaying, sys.unraisablehook = True, repeat_dropped
        for number in handlers:
            signal.signal(number, handle)
        yield
    finally:
        repeat.cancel()
        for number, handler in handlers.items():
            signal.signal(number, handler)
        sys.unraisablehook = report_dropped
        interrupt, _state.interrupt, _state.is_relaying = _state.interrupt, None, False
        if interrupt is not None:
            raise interrupt


@contextmanager
def hold_interrupts() -> Iterator[None]:
    """Within this block, a signal's exception is raised only by `raise_if_interrupted`, or at the end."""
    with relay_interrupts():
        holds = not _state.is_holding and threading.current_thread() is threading.main_thread()
        try:
            if holds:
                _state.is_holding = True
            yield
        finally:
            if holds:
                _state.is_holding = False
            raise_if_interrupted()
