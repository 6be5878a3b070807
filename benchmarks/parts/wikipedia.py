"""PhraseCTM+ on the whole Wikipedia sample."""

from benchmarks.findings import Findings, Table
from benchmarks.parts.fits import LIBRARIES
from benchmarks.runner import Runner
from benchmarks.settings import Settings

_SAMPLE_WORDS = 8_000_000  # articles are long, so the default sample has too few of them to support many phrases
_COLUMNS = ("vocabulary", "phrases", "miner", "passes", "converged", "seconds", "peak_mb", "work_folder_mb")


def run(runner: Runner, settings: Settings) -> Findings:
    text = runner.measure(
        "wikipedia-text",
        "wikipedia.write_articles",
        {"documents": settings.documents},
        ours=["reproduce.datasets.wikipedia"],
    )
    options = f"-k {settings.topics} --set sample_words={_SAMPLE_WORDS}"
    fit = runner.measure(
        "wikipedia-fit",
        "wikipedia.fit",
        {"articles": text["folder"] / "wikipedia.jsonl", "options": options},
        ours=["cli.fit", "models.phrase.plus"],
        packages=LIBRARIES,
    )
    row = {"articles": text["articles"], "words": text["words"], **{name: fit[name] for name in _COLUMNS}}
    note = (
        f"topicweft fit phrases wikipedia.jsonl {options} --work-dir DIR -o wikipedia.model, on every core, "
        "from raw text and an empty cache of kernels. Peak memory is that of all its processes together."
    )
    return Findings(
        [
            Table("wikipedia", "PhraseCTM+ on the Wikipedia sample", [row], [note]),
            Table("wikipedia_stages", "What the fit of the Wikipedia sample logged, and when", fit["lines"], [note]),
        ]
    )
