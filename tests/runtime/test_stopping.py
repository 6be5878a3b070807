"""Ctrl-C prints no traceback, and `kill -9` leaves no process behind."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

PREPARING = """
import os, signal, sys, time
from topicweft.runtime.processes import map_in_processes, using_processes

parent, moment = os.getpid(), sys.argv[1]

def prepare(item):
    if (os.getpid() == parent) == (moment == "as they start"):
        os.write(1, b"now\\n")
    time.sleep(0.1)

signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    with using_processes(3):
        map_in_processes(prepare, range(2000), 10**9)
except KeyboardInterrupt:
    sys.exit(130)
"""

ANOTHER_PROGRAM = """
import subprocess
from topicweft.runtime.orphans import tie_to_parent

subprocess.run(["sh", "-c", "echo now; exec sleep 300"], preexec_fn=tie_to_parent())
"""

LOADING = """
import signal, sys
from topicweft.cli import main

module, sys.argv = sys.argv[1], ["topicweft", "inspect", "-"]
assert module not in sys.modules
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(lambda event, about: event == "import" and about[0] == module and signal.raise_signal(signal.SIGINT))
main()
"""


@pytest.fixture
def started():
    """Start a script in a group of its own, as a shell does, and wait for its first line."""
    processes = []

    def start(*arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        processes.append(subprocess.Popen([sys.executable, "-c", *arguments], start_new_session=True, **pipes))
        assert processes[-1].stdout.readline() == b"now\n"
        return processes[-1]

    yield start
    for process in processes:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.parametrize("moment", ["as they start", "as they work"])
def test_ctrl_c_is_quiet_in_a_program_whose_children_prepare_text(started, moment):
    process = started(PREPARING, moment)
    os.killpg(process.pid, signal.SIGINT)
    assert (process.communicate(timeout=60)[1], process.returncode) == (b"", 130)


@pytest.mark.parametrize(
    "script",
    [
        pytest.param([PREPARING, "as they start"], id="starting workers"),
        pytest.param([PREPARING, "as they work"], id="busy workers"),
        pytest.param(
            [ANOTHER_PROGRAM], id="program", marks=pytest.mark.skipif(sys.platform != "linux", reason="prctl")
        ),
    ],
)
def test_no_child_outlives_a_killed_parent(started, script):
    process = started(*script)
    assert psutil.Process(process.pid).children()
    process.kill()
    process.communicate(timeout=25)  # every child holds the pipes, so they close only when the last has ended


@pytest.mark.parametrize("module", ["typer", "pydantic"])
def test_ctrl_c_is_quiet_while_the_command_loads(module):
    done = subprocess.run([sys.executable, "-c", LOADING, module], input=b"Some text.", capture_output=True, timeout=60)
    assert done.stderr == b""
    assert done.returncode in (130, -signal.SIGINT)  # a shell shows both as 130
