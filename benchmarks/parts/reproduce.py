"""The quick reproduction, beside the first release's."""

from benchmarks.findings import Findings, Table
from benchmarks.parts.commands import RELEASE, Contest
from benchmarks.runner import Runner
from benchmarks.settings import Settings
from topicweft.methods import METHODS


def run(runner: Runner, settings: Settings) -> Findings:
    contest, size = Contest(runner, settings), "smoke" if settings.documents else "quick"
    contestants = {"ours": [f"topicweft reproduce {size}"], "old": [f"cold released reproduce {size}"]}
    turns = contest.turns("reproduce", ["warm-up"], 1, *(method.module for method in METHODS.values()), **contestants)
    contest.compare("make reproduce: over the first release", turns, "ours", "old", 1, 0.5)
    note = (
        "One run of each after its own `make install`, with the data already downloaded. Only today's installation "
        f"compiles the kernels. The first release, commit {RELEASE}, has fewer experiments."
    )
    return Findings([Table("reproduce", "The quick reproduction", contest.rows, [note])], contest.goals)
