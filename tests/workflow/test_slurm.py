"""What can be checked of the Slurm profile without Slurm. `make smoke-slurm` does the rest."""

import re

import pytest
import yaml

from tests.workflow.smoke_slurm import faults, read_job_log
from topicweft.cli.reproduce import _command
from topicweft.runtime.sources import project_root

ROOT = project_root()


def logged(*jobs):
    line = "JobId={} UserId=root(0) JobState={} TimeLimit={} ReservationName= Tres=cpu=2,mem=10M,node=1 \n"
    return read_job_log("".join(line.format(number, *job) for number, job in enumerate(jobs, 1)))


def test_the_profile_names_only_rules_that_exist():
    """Snakemake would ignore another name, and a renamed rule would lose its run time."""
    profile = yaml.safe_load((ROOT / "workflow/profiles/slurm/config.yaml").read_text())
    source = "".join(path.read_text() for path in ROOT.glob("workflow/rules/*.smk"))
    rules = re.findall(r"^(?:rule|use rule .+ as) (\w+)", source, re.MULTILINE)
    assert set(profile["set-resources"]) - set(rules) == set()


def test_a_job_is_read_with_its_empty_and_nested_fields():
    (job,) = logged(("COMPLETED", 240))
    assert (job["ReservationName"], job["Tres"]) == ("", "cpu=2,mem=10M,node=1")


@pytest.mark.parametrize(
    ("jobs", "expected", "found"),
    [
        ([("COMPLETED", 240), ("COMPLETED", 720)], 2, []),
        ([("COMPLETED", 240)], 2, ["Slurm ran 1 jobs, and the workflow has 2 for it"]),
        ([("COMPLETED", 240)] * 3, 2, ["Slurm ran 3 jobs, and the workflow has 2 for it"]),
        ([], 0, ["Slurm ran 0 jobs, and the workflow has 0 for it"]),
        ([("COMPLETED", 240), ("TIMEOUT", 1)], 2, ["job 2 ended as TIMEOUT"]),
        ([("COMPLETED", "UNLIMITED")], 1, ["job 1 had no time limit"]),
    ],
)
def test_only_a_run_that_went_through_slurm_passes(jobs, expected, found):
    assert faults(logged(*jobs), expected) == found


@pytest.mark.parametrize(
    ("cores", "extra", "passed"),
    [(None, [], ["all"]), (None, ["--profile", "p"], []), (None, ["--profile=p"], []), (4, ["--profile", "p"], ["4"])],
)
def test_a_profile_sets_the_cores_unless_the_user_does(cores, extra, passed):
    command = _command("paper", cores, extra)
    assert [command[place + 1] for place, word in enumerate(command) if word == "--cores"] == passed
