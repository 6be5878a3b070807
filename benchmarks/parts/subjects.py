"""The whole command on the corpora of subjects: from words, with MiniLM, and BERTopic on the same encoder."""

from statistics import median

from benchmarks.findings import Findings, Table
from benchmarks.parts.commands import METHOD
from benchmarks.parts.fits import LIBRARIES
from benchmarks.runner import Runner
from benchmarks.settings import Settings
from topicweft.models.methods import METHODS

_DOCUMENTS = 3000


def run(runner: Runner, settings: Settings) -> Findings:
    tables = runner.measure("subject-tables", "corpora.write_subjects", {"documents": settings.at_most(_DOCUMENTS)})
    rows: list[dict[str, object]] = []
    for name, n_subjects in tables["subjects"].items():
        fit = f"topicweft fit phrases {name}.csv -k {n_subjects} -o subjects.model"
        contestants = {"from_words": [fit], "with_minilm": [f"{fit} --encoder minilm"]}
        contestants["bertopic"] = [f"peer bertopic {name}.csv {n_subjects}"]
        # UMAP compiles on its first run and keeps some of that, as we do, so both sides get a run that is not timed.
        set_up = [fit] if rows else [fit, *contestants["bertopic"]]
        turns = runner.measure(
            f"subjects-{name}",
            "commands.take_turns",
            {"tables": tables["folder"], "set_up": set_up, "contestants": contestants, "rounds": settings.repeats},
            ours=("cli", METHODS["phrasectm-plus"].module),
            packages=[*LIBRARIES, "bertopic", "umap-learn", "onnxruntime"],
            kernels=runner.folder / "kernels-of-commands",
        )
        seconds = {side: median(times) for side, times in turns["seconds"].items()}
        rows.append({"corpus": name, **seconds, "ratio": seconds["with_minilm"] / seconds["bertopic"]})
    note = (
        f"Seconds for {settings.at_most(_DOCUMENTS):,} documents at the true K. BERTopic gets the same encoder on "
        "every core, and k-means. The ratio is our time with MiniLM over its time."
    )
    return Findings([Table("subjects", "Finding subjects, beside BERTopic", rows, [note, METHOD])])
