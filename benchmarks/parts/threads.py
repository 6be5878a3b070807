"""Two threads beside one."""

from statistics import median
from typing import Any

from benchmarks.findings import Findings, Goal, Table
from benchmarks.parts.fits import LIBRARIES, kernels_of, pass_seconds
from benchmarks.runner import Runner
from benchmarks.settings import Settings
from topicweft.models.methods import METHODS

_STRUCTURE_PASSES, _ROUNDS = 30, 3


def run(runner: Runner, settings: Settings) -> Findings:
    rows = [_row(runner, settings, method) for method in ("strtm", "strtm-plus", "word-ctm", "phrasectm")]
    note = (
        f"Fits from tokens, on one thread and on two in turn, for {_ROUNDS} rounds. Times and ratios are medians over "
        f"the rounds. strTM and strTM+ have K={settings.structure_topics} and at most {_STRUCTURE_PASSES} passes, and "
        f"the others are default fits with K={settings.topics}. A pass is the median E-step and M-step, of stage one "
        "for PhraseCTM. 'Cores busy' is processor time over wall time for the fit on two: the fit's ratio, if two "
        "cores were each as fast as one alone. The bits are those of every fitted array and objective."
    )
    goals = [
        Goal(f"{row['model']}: {work}, two threads beside one", row[column], 1.6, 1.9, void=void)
        for row in rows
        for void in ["" if row["same_bits"] else "the bits differ"]
        for work, column in (("a pass", "pass_ratio"), ("the whole fit", "fit_ratio"))
    ]
    return Findings([Table("threads", "Two threads beside one", rows, [note])], goals)


def _row(runner: Runner, settings: Settings, method: str) -> dict[str, Any]:
    source, own = settings.encoded, {"n_topics": settings.topics}
    if METHODS[method].family == "structure":
        source, own = settings.text, {"n_topics": settings.structure_topics, "max_iter": _STRUCTURE_PASSES}
    turns = runner.measure(
        f"threads-{method}",
        "turns.one_thread_and_two",
        {"method": method, "source": source, "documents": settings.documents, "settings": own, "rounds": _ROUNDS},
        ours=[METHODS[method].module],
        packages=LIBRARIES,
        kernels=kernels_of(runner, settings, method),
    )
    row = {"model": METHODS[method].title, "passes": turns["passes"]}
    for work in ("pass", "fit"):
        one, two = (
            [pass_seconds(fit, method) if work == "pass" else fit["seconds"] for fit in turns[threads]]
            for threads in ("one", "two")
        )
        ratios = sorted(slow / fast for slow, fast in zip(one, two, strict=True))
        row |= {f"{work}_seconds_on_one": median(one), f"{work}_seconds_on_two": median(two)}
        row |= {f"{work}_ratio": median(ratios), f"{work}_range": f"{ratios[0]:.2f} to {ratios[-1]:.2f}"}
    busy = median(fit["cpu_seconds"] / fit["seconds"] for fit in turns["two"])
    return {**row, "cores_busy": busy, "same_bits": turns["same_bits"]}
