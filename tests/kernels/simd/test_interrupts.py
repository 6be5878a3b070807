import logging
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from llvmlite.binding import ExecutionEngine

from topicweft import cli
from topicweft.kernels.simd import compiling
from topicweft.kernels.simd.interrupts import relay_interrupts


def add_one(number):
    return number + 1


@pytest.fixture(autouse=True)
def usual_handlers():
    """A job in the background starts with Ctrl-C ignored, and the command sets a handler of its own."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler), signal.getsignal(signal.SIGTERM)
    yield
    signal.signal(signal.SIGINT, before[0])
    signal.signal(signal.SIGTERM, before[1])


@pytest.fixture
def new_kernel(monkeypatch, tmp_path):
    monkeypatch.setattr(compiling, "folder_of", lambda module: tmp_path)
    return lambda: compiling.kernel()(add_one)


def signal_in_callback(monkeypatch, number, call=1):
    """LLVM calls back once to ask for a cached object, and once more to hand over the one that it has built."""
    find, calls = ExecutionEngine._find_module_ptr, []

    def find_and_signal(*arguments):
        calls.append(1)
        if len(calls) == call:
            signal.raise_signal(number)
        return find(*arguments)

    monkeypatch.setattr(ExecutionEngine, "_find_module_ptr", find_and_signal)


@pytest.mark.parametrize(("is_cached", "call"), [(False, 1), (False, 2), (True, 1)])
def test_ctrl_c_in_a_callback_from_llvm_is_raised_and_spoils_nothing(new_kernel, monkeypatch, is_cached, call):
    new_kernel()(1 if is_cached else 1.0)  # numba has then built its own runtime
    kernel = new_kernel()
    signal_in_callback(monkeypatch, signal.SIGINT, call)
    with pytest.raises(KeyboardInterrupt):
        kernel(1)
    assert kernel(1) == new_kernel()(1) == 2
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_the_command_stops_quietly(new_kernel, monkeypatch, capsys, number):
    monkeypatch.setattr("topicweft.cli.app.app", lambda prog_name: print(new_kernel()(1)))
    monkeypatch.setattr(logging.getLogger("topicweft"), "handlers", [])  # the command adds one
    signal_in_callback(monkeypatch, number)
    with pytest.raises(SystemExit) as stop:
        cli.main()
    assert stop.value.code == 128 + number
    assert capsys.readouterr() == ("", "")


def test_other_threads_stop_compiling(new_kernel):
    kernel, interrupted = new_kernel(), threading.Event()
    with pytest.raises(KeyboardInterrupt), relay_interrupts(), ThreadPoolExecutor(1) as pool:
        pool.submit(lambda: interrupted.wait() and kernel(1))
        try:
            signal.raise_signal(signal.SIGINT)
        finally:
            interrupted.set()
    assert not kernel.entry.signatures


def test_ctrl_c_in_a_finaliser_is_repeated(monkeypatch):
    class Garbage:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    dropped, went_on = [], False
    monkeypatch.setattr(sys, "unraisablehook", dropped.append)
    with pytest.raises(KeyboardInterrupt), relay_interrupts():
        Garbage()
        for _ in range(1000):
            time.sleep(0.01)
        went_on = True
    assert not went_on and not dropped
