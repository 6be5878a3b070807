"""What the first use of each model costs."""

from benchmarks.findings import Findings, Table
from benchmarks.parts.fits import compiled
from benchmarks.runner import Runner
from benchmarks.settings import Settings
from topicweft.models.methods import METHODS


def run(runner: Runner, settings: Settings) -> Findings:
    methods = ("strtm", "strtm-plus", "word-ctm", "phrasectm", "phrasectm-plus", "lda", "phraselda", "tng")
    results = {method: compiled(runner, settings, method) for method in methods}
    rows = [
        {"model": METHODS[method].title, "seconds": result["seconds"], "peak_mb": result["peak_mb"]}
        for method, result in results.items()
    ]
    note = (
        "A small fit with an empty NUMBA_CACHE_DIR, less the same fit again. The command shares this between two cores."
    )
    return Findings([Table("compiling", "Compile time", rows, [note])])
