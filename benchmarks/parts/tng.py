"""A sweep of TNG beside MALLET's."""

import sys
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.findings import Findings, Table
from benchmarks.parts.fits import on_tokens, steps_of
from benchmarks.runner import NotMeasuredError, Runner
from benchmarks.settings import Settings

_MALLET = Path(sys.prefix, "mallet")
_DOCUMENTS = 5000
_BURN_IN, _TIMED = 2, 2  # passes
_PRIORS: dict[str, Any] = {"alpha_sum": 5.0, "beta": 0.01, "delta": 0.01, "gamma_free": 0.2, "gamma_bound": 1000.0}
_CHAIN: dict[str, Any] = {"n_threads": 1, "annealing": 0, "learn_alpha": False, "tol": 0, "max_iter": _BURN_IN + _TIMED}


def run(runner: Runner, settings: Settings) -> Findings:
    versions = sorted(path.stem for name in ("mallet", "openjdk") for path in _MALLET.glob(f"conda-meta/{name}-*.json"))
    if not versions:
        raise NotMeasuredError(f"MALLET is not in {_MALLET}; `make benchmark` installs it")
    documents = settings.at_most(_DOCUMENTS)
    ours = on_tokens(runner, settings, "tng", documents=documents, **_PRIORS, **_CHAIN)
    sweeps = ours["sweeps_in_a_pass"]
    arguments = {"encoded": settings.encoded, "documents": documents, "topics": settings.topics, "priors": _PRIORS}
    arguments |= {"sweeps": sweeps * (_BURN_IN + _TIMED), "mallet": _MALLET, "versions": versions}
    peer = runner.measure("mallet", "mallet_tng.sweep", arguments)
    own, theirs = median(steps_of(ours, "tng")[_BURN_IN:]) / sweeps, median(peer["steps"][_BURN_IN * sweeps :])
    row = {
        "tokens": ours["tokens"],
        "our_ms": 1000 * own,
        "mallet_ms": 1000 * theirs,
        "ratio": theirs / own,
        "our_peak_mb": ours["peak_mb"],
        "mallet_peak_mb": peer["peak_mb"],
    }
    note = (
        f"{ours['documents']:,} documents, K={settings.topics}, one thread, the same tokens, possible bigrams and "
        f"priors, and a random start. The median over {_TIMED * sweeps} sweeps after {_BURN_IN * sweeps}, without the "
        f"start of Java or the import. {' and '.join(versions)}."
    )
    return Findings([Table("tng", "A sweep of TNG beside MALLET's TopicalNGrams", [row], [note])])
