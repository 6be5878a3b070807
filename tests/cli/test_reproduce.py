"""When `topicweft reproduce` refuses to start, and what it says once Snakemake has ended."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from topicweft.cli.reproduce import _closing_lines, _command, _folder_of, reproduce
from topicweft.errors import TopicweftError
from topicweft.reproduce.locking import hold_folder
from topicweft.runtime.files import write_text


@pytest.mark.parametrize(
    ("run", "extra", "folder"),
    [
        (None, "strtm", "results/quick"),
        ("paper", "--keep-going", "results/paper"),
        ("paper", "--forcerun link_phrases -- phrasectm", "results/paper"),
        (None, "--configfile mine.yaml", "results/mine"),
        ("paper", "--configfile=mine.yaml", "results/mine"),
        ("paper", "--config run=other -d there", "there/results/other"),
        ("paper", "-np", None),
    ],
)
def test_the_folder_is_that_of_the_run_that_was_asked_for(tmp_path, monkeypatch, run, extra, folder):
    monkeypatch.chdir(tmp_path)
    write_text("mine.yaml", "run: mine")
    assert _folder_of(_command(run, 1, extra.split())) == (folder and Path(folder))


def test_only_a_current_report_is_named_and_only_a_paper_run_is_compared(tmp_path, monkeypatch):
    monkeypatch.setattr("topicweft.cli.reproduce.project_root", lambda: tmp_path)
    for run in ("quick", "paper"):
        assert list(_closing_lines(tmp_path / run)) == []
        write_text(tmp_path / run / "tables/claims.csv", "")
        write_text(tmp_path / run / "report.html", "")
        *before, last = _closing_lines(tmp_path / run)
        assert last == f"The report is {tmp_path / run / 'report.html'}"
        assert ["no published copy" in line for line in before] == [True] * (run == "paper")
        os.utime(tmp_path / run / "report.html", (0, 0))
        assert ["so far" in line for line in _closing_lines(tmp_path / run)] == [True]


@pytest.mark.parametrize(("more", "cause"), [("effects: {replicates: 1}", "another run"), ("", "would do nothing")])
def test_a_run_stops_if_its_folder_is_held_or_it_has_nothing_to_do(tmp_path, more, cause):
    hold_folder(tmp_path / "results/mine")
    write_text(tmp_path / "mine.yaml", f"run: mine\n{more}")
    command = [sys.executable, "-m", "topicweft", "reproduce", "--", "--configfile", "mine.yaml"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode and cause in done.stderr and "Traceback" not in done.stderr
    assert [path.name for path in (tmp_path / "results/mine").iterdir()] == [".lock"]


def test_windows_is_told_which_systems_are_supported(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(TopicweftError, match=r"Linux or macOS.*WSL"):
        reproduce()
