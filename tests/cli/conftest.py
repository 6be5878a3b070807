import logging
import sys

import pytest

from topicweft.cli import main


@pytest.fixture
def run(folder, monkeypatch, capfd):
    """Run a command in this process, in the module's `folder`. It gives the output, or with `fails` the message."""
    monkeypatch.chdir(folder)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr(logging.getLogger("topicweft"), "addHandler", lambda *_: None)

    def run(line, fails=False):
        monkeypatch.setattr(sys, "argv", ["topicweft", *line.split()])
        with pytest.raises(SystemExit) as ending:
            main()
        assert bool(ending.value.code) == fails, ending.value.code
        return ending.value.code if fails else capfd.readouterr().out

    return run
