"""A pass of strTM beside hmmlearn's, on a slice."""

from statistics import median

from benchmarks.findings import Findings, Table
from benchmarks.parts.fits import LIBRARIES, kernels_of
from benchmarks.runner import Runner
from benchmarks.settings import Settings
from topicweft.models.methods import METHODS

_SLICE = 100  # documents
NOTE = (
    "K={}, one thread, the EM estimator, the median E-step and M-step. hmmlearn takes each sentence as a dense row "
    "of counts, so it can hold only a slice of the corpus. The difference is relative, in the log likelihood."
)


def run(runner: Runner, settings: Settings) -> Findings:
    documents = settings.at_most(_SLICE)
    passes = runner.measure(
        "hmmlearn-strtm",
        "hmmlearn_chain.passes_of_both",
        {"text": settings.text, "documents": documents, "topics": settings.structure_topics},
        ours=[METHODS["strtm"].module],
        packages=[*LIBRARIES, "hmmlearn"],
        kernels=kernels_of(runner, settings, "strtm"),
    )
    own, theirs = median(passes["ours"]), median(passes["peer"])
    row = {"peer": "hmmlearn", "documents": documents, "sentences": passes["sentences"]}
    row |= {"our_ms": 1000 * own, "peer_ms": 1000 * theirs, "ratio": theirs / own, "difference": passes["difference"]}
    return Findings(
        [Table("strtm", "A pass of strTM beside hmmlearn's", [row], [NOTE.format(settings.structure_topics)])]
    )
