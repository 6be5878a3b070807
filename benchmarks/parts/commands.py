"""What a user waits for: whole commands on raw text, beside the peers and beside the first release."""

from dataclasses import dataclass
from statistics import median
from typing import Any

from benchmarks.findings import Findings, Goal, Table
from benchmarks.parts.fits import LIBRARIES
from benchmarks.runner import Result, Runner
from benchmarks.settings import Settings
from topicweft.models.methods import METHODS

RELEASE = "2795779"
_FAMILIES = ("phrases", "structure")
_MODULES = ("cli", METHODS["phrasectm-plus"].module, METHODS["strtm-plus"].module)
_SHORT_ROUNDS, _LONG_ROUNDS = 5, 3
_EFFECTS = '--formula "group + day" -o out.csv'
_SHOWN = {
    "abstracts-500": "500 abstracts",
    "posts-4000": "4,000 long posts",
    "articles-4000": "4,000 articles",
    "openings-40000": "40,000 openings of articles",
}


@dataclass
class Contest:
    """Measures commands, and gathers the rows of the tables."""

    runner: Runner
    settings: Settings

    def __post_init__(self) -> None:
        arguments = {"documents": self.settings.documents}
        self.tables = self.runner.measure("tables", "corpora.write_tables", arguments)
        self.release = self.runner.measure("release", "commands.export_release", {"commit": RELEASE})
        self.rows: list[dict[str, Any]] = []
        self.goals: list[Goal] = []

    def turns(self, name: str, set_up: list[str], rounds: int, *modules: str, **contestants: list[str]) -> Result:
        arguments = {"tables": self.tables["folder"], "release": self.release["folder"], "set_up": set_up}
        arguments |= {"contestants": contestants, "rounds": 1 if self.settings.documents else rounds}
        packages, kernels = [*LIBRARIES, "scikit-learn", "topica"], self.runner.folder / "kernels-of-commands"
        return self.runner.measure(
            name, "commands.take_turns", arguments, ours=[*_MODULES, *modules], packages=packages, kernels=kernels
        )

    def compare(
        self, work: str, turns: Result, one: str, other: str, floor: float, aim: float | None, at_most: bool = True
    ) -> None:
        """The median over the rounds of `one`'s time over `other`'s."""
        own, others = turns["seconds"][one], turns["seconds"][other]
        ratios = sorted(a / b for a, b in zip(own, others, strict=True))
        times = {"seconds": median(own), "beside_seconds": median(others), "ratio": median(ratios)}
        self.rows.append({"work": work, **times, "range": f"{ratios[0]:.2f} to {ratios[-1]:.2f}"})
        self.goals.append(Goal(work, median(ratios), floor, aim, at_most))


def fit(family: str, table: str, options: str = "", program: str = "topicweft") -> str:
    """It writes the model FAMILY.PROGRAM."""
    return f"{program} fit {family} {table}.csv {options} -o {family}.{program}"


def run(runner: Runner, settings: Settings) -> Findings:
    contest, jobs = Contest(runner, settings), []

    def note_job(family: str, table: str, options: str, turns: Result, name: str) -> None:
        size = {"input": _SHOWN[table], "words": contest.tables[table]["words"]}
        cost = {"seconds": median(turns["seconds"][name]), "peak_mb": turns["largest_mb"][name]}
        jobs.append({"command": f"fit {family} {options}".strip(), **size, **cost})

    for family, verb in zip(_FAMILIES, ("infer", "annotate"), strict=True):
        new, old = fit(family, "abstracts-500"), fit(family, "abstracts-500", program="released")
        use, old_use = (
            f"{program} {verb} {family}.{program} ten.csv -o out.csv" for program in ("topicweft", "released")
        )
        contestants = {"first": [f"cold {new}"], "second": [new], "old": [old], "use": [use], "old_use": [old_use]}
        turns = contest.turns(f"small-{family}", [new, old, use, old_use], _SHORT_ROUNDS, **contestants)
        contest.compare(f"fit {family}, 500 abstracts: the first run over the second", turns, "first", "second", 4, 2)
        contest.compare(f"fit {family}, 500 abstracts: over the first release", turns, "second", "old", 0.8, 0.4)
        contest.compare(f"{verb}, ten abstracts: over the first release", turns, "use", "old_use", 0.8, 0.4)
        note_job(family, "abstracts-500", "", turns, "second")

    warm = {family: [fit(family, "abstracts-500")] for family in _FAMILIES}
    for table in "posts-4000", "articles-4000":
        contestants = {"ours": [fit("phrases", table, "-k 50")], "peer": [f"peer nmf {table}.csv 50"]}
        turns = contest.turns(f"nmf-{table}", warm["phrases"], _LONG_ROUNDS, **contestants)
        contest.compare(f"fit phrases -k 50, {_SHOWN[table]}: over TF-IDF and NMF", turns, "ours", "peer", 0.7, 0.25)
        note_job("phrases", table, "-k 50", turns, "ours")

        contestants = {"ours": [fit("structure", table)], "old": [fit("structure", table, program="released")]}
        set_up = [*warm["structure"], fit("structure", "abstracts-500", program="released")]
        turns = contest.turns(f"long-{table}", set_up, _LONG_ROUNDS, **contestants)
        contest.compare(f"fit structure, {_SHOWN[table]}: over the first release", turns, "ours", "old", 0.7, 0.33)
        note_job("structure", table, "", turns, "ours")

    ours = [
        fit("phrases", "abstracts-1500", "-k 8"),
        f"topicweft effects phrases.topicweft abstracts-1500.csv {_EFFECTS}",
    ]
    turns = contest.turns("stm", ours, 5, ours=ours, peer=["peer stm abstracts-1500.csv 8"])
    contest.compare("fit phrases -k 8 and effects, 1,500 abstracts: over topica's STM", turns, "ours", "peer", 1.5, 0.5)

    for family in _FAMILIES:
        one, two = ([fit(family, "openings-40000", f"--threads {n}")] for n in (1, 2))
        turns = contest.turns(f"cores-{family}", warm[family], _SHORT_ROUNDS, one=one, two=two)
        work = f"fit {family}, {_SHOWN['openings-40000']}: one thread over two"
        contest.compare(work, turns, "one", "two", 1.5, 1.8, at_most=False)
        note_job(family, "openings-40000", "", turns, "two")

    _compare_growth(contest)
    method = (
        "From a CSV file of raw text to the output, with the start of Python, on every core. The two sides take turns, "
        f"and each figure is the median of {_LONG_ROUNDS} to {_SHORT_ROUNDS} rounds."
    )
    jobs.sort(key=lambda job: (job["command"].split()[1], job["words"]))
    tables = [
        Table("jobs", "How long a fit takes", jobs, ["Memory is that of the largest process."]),
        Table("commands", "Whole commands", contest.rows, [method, f"The first release is commit {RELEASE}."]),
    ]
    return Findings(tables, contest.goals)


def _compare_growth(contest: Contest) -> None:
    sizes = {"large": "openings-40000", "small": "openings-4000"}
    for name, work, commands in (
        ("phrases", "fit phrases -k 50", {size: [fit("phrases", table, "-k 50")] for size, table in sizes.items()}),
        (
            "labels",
            "fit structure with 100 labelled documents",
            {size: [fit("structure", table, "--sentence-labels labels.csv")] for size, table in sizes.items()},
        ),
        (
            "effects",
            "effects",
            {size: [f"topicweft effects phrases.topicweft {table}.csv {_EFFECTS}"] for size, table in sizes.items()},
        ),
    ):
        set_up = [fit("phrases", "openings-4000", "-k 50"), *commands["small"]]
        turns = contest.turns(f"growth-{name}", set_up, 1, **commands)
        contest.compare(f"{work}: 40,000 documents over 4,000", turns, "large", "small", 11, None)
    long, short = (
        [f"topicweft order structure.topicweft sentences-{n}.csv --sentence-per-line -o out.csv"] for n in (100, 10)
    )
    turns = contest.turns(
        "growth-order", [fit("structure", "abstracts-1500"), *short], _LONG_ROUNDS, long=long, short=short
    )
    contest.compare("order: documents of 100 sentences over those of 10", turns, "long", "short", 11, None)
