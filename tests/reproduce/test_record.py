import shutil
import subprocess

import pytest

from tests.reproduce.finished_run import finished_run
from topicweft.reproduce.record import git_state
from topicweft.runtime.files import read_json, write_text


def test_job_times_are_summed_by_rule(tmp_path):
    timings = read_json(finished_run(tmp_path) / "run.json")["timings"]
    assert timings == {"job_seconds": 7.5, "seconds_by_rule": {"fit": 3.5, "score": 4.0}}


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_the_commit_is_named_only_for_a_checkout_of_its_own(tmp_path):
    def git(command):
        author = ["-c", "user.name=a", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"]
        return subprocess.check_output(["git", *author, *command.split()], cwd=tmp_path, text=True).strip()

    git("init -q")
    assert git_state(tmp_path) is None
    git("commit -q --allow-empty -m first")
    write_text(tmp_path / "results/published/run.json", "{}")
    assert git_state(tmp_path) == {"commit": git("rev-parse HEAD"), "clean": True}
    write_text(tmp_path / "installed/Snakefile", "")
    assert not git_state(tmp_path)["clean"]
    assert git_state(tmp_path / "installed") is None
