"""A sweep of LDA and of PhraseLDA beside tomotopy's LDA."""

from statistics import median
from typing import Any

from benchmarks.findings import Findings, Table
from benchmarks.parts.fits import on_tokens, steps_of
from benchmarks.runner import Runner
from benchmarks.settings import Settings
from topicweft.errors import TopicweftError

_BURN_IN, _TIMED = 5, 3  # passes
_PRIORS: dict[str, Any] = {"alpha_sum": 5.0, "beta": 0.005}
_CHAIN: dict[str, Any] = {"n_threads": 1, "annealing": 0, "learn_alpha": True, "tol": 0, "max_iter": _BURN_IN + _TIMED}


def run(runner: Runner, settings: Settings) -> Findings:
    rows = [
        _row(runner, settings, "LDA on words", "lda", words_as_phrases=True),
        _row(runner, settings, "LDA on phrases", "lda", of_phrases=True),
        _row(runner, settings, "PhraseLDA", "phraselda"),
    ]
    note = (
        f"K={settings.topics}, one thread, the same priors and a random start. Both fit the prior on the shares after "
        f"each pass. The median of {_TIMED} passes after {_BURN_IN}, for each sweep. PhraseLDA draws once for a whole "
        "phrase, and stands beside LDA on the same words."
    )
    return Findings([Table("samplers", "A Gibbs sweep beside tomotopy's LDA", rows, [note])])


def _row(
    runner: Runner, settings: Settings, name: str, method: str, words_as_phrases: bool = False, of_phrases: bool = False
) -> dict[str, Any]:
    ours = on_tokens(runner, settings, method, words_as_phrases=words_as_phrases, **_PRIORS, **_CHAIN)
    sweeps, steps = ours["sweeps_in_a_pass"], steps_of(ours, method)
    arguments = {"encoded": settings.encoded, "documents": settings.documents, "topics": settings.topics, **_PRIORS}
    arguments |= {"of_phrases": of_phrases, "sweeps_in_a_pass": sweeps, "passes": len(steps)}
    peer = runner.measure("tomotopy-lda", "tomotopy_models.sweep_lda", arguments, packages=["tomotopy"])
    if peer["tokens"] != ours["tokens"]:
        raise TopicweftError(f"{name}: tomotopy read {peer['tokens']:,} tokens, and we read {ours['tokens']:,}")
    own, theirs = (1000 * median(times[_BURN_IN:]) / sweeps for times in (steps, peer["steps"]))
    return {
        "model": name,
        "tokens": ours["tokens"],
        "sweeps_in_a_pass": sweeps,
        "our_ms": own,
        "tomotopy_ms": theirs,
        "ratio": theirs / own,
        "our_peak_mb": ours["peak_mb"],
        "tomotopy_peak_mb": peer["peak_mb"],
    }
