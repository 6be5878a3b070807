"""The quick reproduction, beside the first release's."""

import hashlib
from pathlib import Path

from benchmarks.findings import Findings, Table
from benchmarks.parts.commands import RELEASE, Contest
from benchmarks.runner import Runner
from benchmarks.settings import Settings
from topicweft.models.methods import METHODS
from topicweft.runtime.sources import project_root

_WORKFLOW = "config/config.yaml", "workflow/rules/*.smk", "src/topicweft/reproduce/**/*.py"


def run(runner: Runner, settings: Settings) -> Findings:
    contest, size = Contest(runner, settings), "smoke" if settings.documents else "quick"
    contestants = {"ours": [f"topicweft reproduce {size}"], "old": [f"cold released reproduce {size}"]}
    # No module imports the workflow's steps, so the name stands for them.
    files = (path for pattern in _WORKFLOW for path in sorted(project_root().glob(pattern)))
    name = f"reproduce-{hashlib.sha256(b''.join(map(Path.read_bytes, files))).hexdigest()[:8]}"
    turns = contest.turns(name, ["warm-up"], 1, *(method.module for method in METHODS.values()), **contestants)
    contest.compare("make reproduce: over the first release", turns, "ours", "old", 1, 0.5)
    note = (
        "One run of each after its own `make install`, with the data already downloaded. Only today's installation "
        f"compiles the kernels. The first release, commit {RELEASE}, has fewer experiments."
    )
    return Findings([Table("reproduce", "The quick reproduction", contest.rows, [note])], contest.goals)
