"""How far the CTM's kernel is from the limits of one core."""

from benchmarks.findings import Findings, Table
from benchmarks.parts.fits import LIBRARIES, kernels_of
from benchmarks.runner import Runner
from benchmarks.settings import Settings


def run(runner: Runner, settings: Settings) -> Findings:
    rates = runner.measure(
        "roofline",
        "roofline.rates",
        {"encoded": settings.encoded, "documents": settings.documents, "topics": settings.topics},
        ours=["kernels.ctm.logistic_normal"],
        packages=LIBRARIES,
        kernels=kernels_of(runner, settings, "word-ctm"),
    )
    rows = [
        {
            "rows_read_from": source,
            "microseconds_a_document": 1e6 * seconds / rates["documents"],
            "GFLOP/s": rates["operations"] / seconds / 1e9,
            "share_of_matmul": rates["operations"] / seconds / rates["peak_flops"],
            "GB/s": rates["row_bytes"] / seconds / 1e9,
            "share_of_bandwidth": rates["row_bytes"] / seconds / rates["peak_bytes"],
        }
        for source, seconds in rates["seconds"].items()
    ]
    notes = [
        f"One core multiplies float32 matrices at {rates['peak_flops'] / 1e9:.1f} GFLOP/s, and reads memory at "
        f"{rates['peak_bytes'] / 1e9:.1f} GB/s. Each figure is the best of a few tries.",
        f"The bound and its gradient for each of {rates['documents']:,} documents, K={settings.topics}. With n "
        "distinct words, that counts as 4nK + 2K^2 operations, exponentials and logarithms aside, and 4nK bytes of "
        f"rows ({rates['row_bytes'] / 1e6:,.0f} MB in all). From memory, each document is evaluated once. From cache, "
        "it is evaluated several times in a row, as in a fit, so the memory's bandwidth is no limit.",
    ]
    return Findings([Table("kernel", "The CTM's kernel beside the limits of one core", rows, notes)])
