"""Text preparation beside the fit."""

from benchmarks.findings import Findings, Goal, Table
from benchmarks.parts.fits import LIBRARIES, kernels_of, on_tokens
from benchmarks.runner import Runner
from benchmarks.settings import Settings
from topicweft.phrases.autophrase_folder import AutoPhraseError, find_autophrase, program_identity
from topicweft.settings.phrases import MiningSettings

_MODULES = ("io", "text.sentences", "phrases.mining", "phrases.preparing")


def run(runner: Runner, settings: Settings) -> Findings:
    fit, rows = on_tokens(runner, settings, "phrasectm"), []
    programs, notes = {"builtin": ""}, []
    try:
        find_autophrase()
        programs["autophrase"] = program_identity(MiningSettings())
    except AutoPhraseError:
        notes.append("AutoPhrase was not installed.")
    for miner, program in programs.items():
        prepared = runner.measure(
            f"prepare-{miner}",
            "preparing.prepare",
            {"text": settings.text, "documents": settings.documents, "miner": miner, "program": program},
            ours=_MODULES,
            packages=LIBRARIES,
            kernels=kernels_of(runner, settings, "phrasectm"),
        )
        total = sum(prepared["seconds"].values())
        times = {**prepared["seconds"], "total": total, "fit": fit["seconds"], "ratio": total / fit["seconds"]}
        rows.append({"miner": miner, **times, "phrases": prepared["phrases"], "peak_mb": prepared["peak_mb"]})
    notes.append(
        f"Seconds for {prepared['tokens']:,} tokens with the default settings. Matching includes the filters and the "
        f"link scores. The fit is PhraseCTM's default, K={settings.topics}, on the training documents."
    )
    return Findings(
        [Table("text", "Text preparation beside the fit", rows, notes)],
        [Goal(f"Text preparation ({row['miner']}): time over the fit's", row["ratio"], None, 1, True) for row in rows],
    )
