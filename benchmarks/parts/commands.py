"""What a user waits for: whole commands on raw text, alone and beside the peers."""

from statistics import median
from typing import Any

from benchmarks.findings import Findings, Table
from benchmarks.parts.fits import LIBRARIES
from benchmarks.runner import Result, Runner
from benchmarks.settings import Settings
from topicweft.models.methods import METHODS

_MODULES = ("cli", METHODS["phrasectm-plus"].module, METHODS["strtm-plus"].module)
_ROUNDS = 3
_FORMULA = '--formula "group + day"'
_SHOWN = {
    "ten": "ten abstracts",
    "abstracts-500": "500 abstracts",
    "posts-4000": "4,000 long posts",
    "articles-4000": "4,000 articles",
    "openings-40000": "40,000 openings of articles",
    "sentences-100": "1,000 articles of 100 sentences",
}
_BESIDE_NMF = ("posts-4000", "articles-4000")
METHOD = (
    "From a CSV file of raw text to the output, with the start of Python, on every core. The two sides take turns, "
    "and each figure is a median over the rounds."
)


def _fit(family: str, table: str, options: str = "") -> str:
    return f"topicweft fit {family} {table}.csv {options} -o {family}.model"


def _use(verb: str, family: str, table: str, options: str = "") -> str:
    return f"topicweft {verb} {family}.model {table}.csv {options} -o out.csv"


# Each with its input, the command, and those that must come before it.
_USES: dict[str, tuple[str, str, list[str]]] = {
    "infer": ("ten", _use("infer", "phrases", "ten"), [_fit("phrases", "abstracts-500")]),
    "annotate": ("ten", _use("annotate", "structure", "ten"), [_fit("structure", "abstracts-500")]),
    "order": (
        "sentences-100",
        _use("order", "structure", "sentences-100", "--sentence-per-line"),
        [_fit("structure", "abstracts-1500")],
    ),
    "effects, with 50 topics": (
        "openings-40000",
        _use("effects", "phrases", "openings-40000", _FORMULA),
        [_fit("phrases", "openings-4000", "-k 50")],
    ),
    "fit structure, with 100 labelled documents": (
        "openings-40000",
        _fit("structure", "openings-40000", "--sentence-labels labels.csv"),
        [],
    ),
}


def run(runner: Runner, settings: Settings) -> Findings:
    tables = runner.measure("tables", "corpora.write_tables", {"documents": settings.documents})

    def take_turns(name: str, set_up: list[str], **contestants: list[str]) -> Result:
        arguments = {"tables": tables["folder"], "set_up": set_up, "contestants": contestants}
        arguments["rounds"] = 1 if settings.documents else _ROUNDS
        packages, kernels = [*LIBRARIES, "scikit-learn", "topica"], runner.folder / "kernels-of-commands"
        return runner.measure(name, "commands.take_turns", arguments, ours=_MODULES, packages=packages, kernels=kernels)

    jobs, uses, peers = [], [], []
    for family in "phrases", "structure":
        for table in "abstracts-500", *_BESIDE_NMF, "openings-40000":
            has_peer = family == "phrases" and table in _BESIDE_NMF
            options, peer = ("-k 50", {"peer": [f"peer nmf {table}.csv 50"]}) if has_peer else ("", {})
            warm_up, command = _fit(family, "abstracts-500"), f"fit {family} {options}".strip()
            turns = take_turns(f"{family}-{table}", [warm_up], ours=[_fit(family, table, options)], **peer)
            cost = {"seconds": median(turns["seconds"]["ours"]), "peak_mb": turns["largest_mb"]["ours"]}
            jobs.append({"command": command, "input": _SHOWN[table], "words": tables[table]["words"], **cost})
            if has_peer:
                peers.append(_beside(f"{command}, {_SHOWN[table]}", "TF-IDF and NMF", turns))

    ours = [_fit("phrases", "abstracts-1500", "-k 8"), _use("effects", "phrases", "abstracts-1500", _FORMULA)]
    turns = take_turns("stm", ours, ours=ours, peer=["peer stm abstracts-1500.csv 8"])
    peers.append(_beside("fit phrases -k 8 and effects, 1,500 abstracts", "topica's STM", turns))

    for name, (table, command, before) in _USES.items():
        turns = take_turns(name.partition(",")[0].replace(" ", "-"), [*before, command], ours=[command])
        uses.append({"command": name, "input": _SHOWN[table], "seconds": median(turns["seconds"]["ours"])})
    return Findings(
        [
            Table("jobs", "How long a fit takes", jobs, ["Memory is that of the largest process."]),
            Table("uses", "How long other commands take", uses),
            Table("commands", "Whole commands beside the peers", peers, [METHOD]),
        ]
    )


def _beside(work: str, peer: str, turns: Result) -> dict[str, Any]:
    own, theirs = (median(turns["seconds"][side]) for side in ("ours", "peer"))
    return {"whole_command": work, "seconds": own, "peer": peer, "its_seconds": theirs}
