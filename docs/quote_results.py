"""Copy figures from results/published/ into the manual, between comments such as <!-- claims --> and <!-- end -->."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from topicweft.reproduce.claims.overview import overview
from topicweft.reproduce.strtm.curves import PLAIN, WITH_VECTORS
from topicweft.reproduce.tables import out_of, to_markdown
from topicweft.runtime.files import read_json, write_text
from topicweft.runtime.sources import project_root

_ROOT = project_root()
_PUBLISHED = _ROOT / "results" / "published"
_QUOTE = re.compile(r"(<!-- ([a-z_]+) -->\n).*?(<!-- end -->)", re.DOTALL)
_PEERS = {
    "topica": "topica",
    "topica-random": "topica, from a random start",
    "topica-svi": "topica, stochastic",
    "tomotopy": "tomotopy",
}
_DEFAULTS = ["strTM+", "PhraseCTM+"]
_WORDS_OF_WIKIPEDIA = 5e9  # a round assumption, which the page states


def _table(name: str) -> pd.DataFrame:
    return pd.read_csv(_PUBLISHED / f"{name}.csv")


def _claims() -> str:
    papers = overview(_PUBLISHED, read_json(_PUBLISHED / "run.json"))
    return "\n".join(f"**{paper}.** " + "\n- ".join(sentences) + "\n" for paper, sentences in papers.items())


def _headlines() -> str:
    subjects = _table("tables/subjects").pivot_table("accuracy", "corpus", "method")
    from_words = subjects[["PhraseCTM as printed", "LDA", "NMF"]].max(axis=1)
    from_20 = _table("tables/strtm_curves").query("labelled == '20'").pivot_table("accuracy", "corpus", "model")
    baselines = from_20.drop(columns=[PLAIN, WITH_VECTORS]).max(axis=1)
    rows = [
        _headline("a document's subject, from its words (accuracy)", subjects["PhraseCTM+"], from_words),
        _headline(
            "the same with MiniLM's vectors, beside BERTopic on those vectors",
            subjects["PhraseCTM+ with vectors"],
            subjects["BERTopic at the true K"],
        ),
        _headline("a new sentence's label, from 20 labelled documents (accuracy)", from_20[PLAIN], baselines),
        _headline("the same with MiniLM's vectors", from_20[WITH_VECTORS], baselines),
        _headline(
            "the order of shuffled sentences (Kendall's tau)",
            *_sides(_table("tables/strtm_figure3_ordering"), "free_tau"),
        ),
    ]
    table = pd.DataFrame(rows, columns=["what is found", "our default", "best baseline", "corpora where we lead"])
    return to_markdown(table, notes=["In the first two rows, every method is told the number of subjects."])


def _sides(table: pd.DataFrame, column: str) -> tuple[pd.Series, pd.Series]:
    """By corpus, our default's score and the best of the others."""
    best = table.groupby([table["model"].isin(_DEFAULTS), "corpus"])[column].max()
    return best[True], best[False]


def _headline(title: str, ours: pd.Series, best: pd.Series) -> list[str]:
    return [title, f"{ours.mean():.2f}", f"{best.mean():.2f}", out_of(ours > best)]


def _run_time() -> str:
    hours = read_json(_PUBLISHED / "run.json")["timings"]["job_seconds"] / 3600
    return (
        f"The published run's jobs took {hours:.1f} hours in all, each on one core, so {hours / 2:.1f} on two cores.\n"
    )


def _whole(name: str) -> Callable[[], str]:
    return lambda: (_PUBLISHED / f"{name}.md").read_text(encoding="utf-8")


def _speed() -> str:
    fit = _table("benchmark/jobs").query("input == '4,000 articles'").set_index("command")["seconds"]
    ratios = _table("benchmark/ctm").query("converged")["ratio"]
    return (
        "**Speed**, by `make benchmark` on two cores: from 4,000 raw articles, "
        f"`fit phrases` takes {fit['fit phrases -k 50']:.0f} s and "
        f"`fit structure` {fit['fit structure']:.0f} s. Our CTM comes within 5% of topica's held-out perplexity "
        f"{ratios.min():.0f} to {ratios.max():.0f} times as soon ([performance](docs/performance.md)).\n"
    )


def _seconds(name: str) -> Callable[[], str]:
    return lambda: to_markdown(_table(name).map(lambda cell: f"{cell:.1f}" if isinstance(cell, float) else cell))


def _race() -> str:
    curves, rows = _table("benchmark/ctm_curves"), []
    for peer in _table("benchmark/ctm").to_dict("records"):
        name = _PEERS[peer["peer"]] + ", stopped early" * (not peer["converged"])
        times = f"{peer['peer_seconds']:.0f}", f"{peer['our_seconds']:.1f}", f"{peer['ratio']:.0f}"
        rows.append([name, f"{peer['target']:.2f}", *times])
    columns = ["CTM on 20 Newsgroups, K=100", "its best score", "its seconds to come near", "ours", "ratio"]
    start, default = curves.query("contestant == 'topica'")["seconds"].min(), curves.query("start_sweeps == 'default'")
    note = (
        f"topica's spectral start alone takes {start:.0f} s. Our default fit scores {default['score'].item():.2f} in "
        f"{default['seconds'].item():.0f} s. A peer that was stopped early might have scored higher."
    )
    return to_markdown(pd.DataFrame(rows, columns=columns), notes=[note])


def _sweeps() -> str:
    lda, tng, chain = (_table(f"benchmark/{name}")["ratio"][0] for name in ("samplers", "tng", "strtm"))
    return (
        f"On one thread, a sweep of our LDA is {lda:.1f} times as fast as tomotopy's, and of our TNG {tng:.1f} times "
        f"as fast as MALLET's. A pass of strTM is {chain:.0f} times as fast as hmmlearn's, mostly because hmmlearn "
        "takes each sentence as a dense row of counts.\n"
    )


def _wikipedia() -> str:
    fit = _table("benchmark/wikipedia").iloc[0]
    times = _WORDS_OF_WIKIPEDIA / fit["words"]
    return (
        f"[In shards](large-corpora.md), `fit phrases -k 100` takes {fit['seconds'] / 60:.1f} minutes and "
        f"{fit['peak_mb'] / 1000:.1f} GB for {fit['articles']:,} Wikipedia articles of "
        f"{fit['words'] / 1e6:.0f} million words. In proportion, {_WORDS_OF_WIKIPEDIA / 1e9:g} billion words, or about "
        f"all of English Wikipedia, would take {times * fit['seconds'] / 3600:.0f} hours and "
        f"{times * fit['work_folder_mb'] / 1000:.0f} GB of disk. "
        "That is an estimate, for the same vocabulary and passes.\n"
    )


_QUOTES = {
    "claims": _claims,
    "headlines": _headlines,
    "run_time": _run_time,
    "jobs": _whole("benchmark/jobs"),
    "uses": _seconds("benchmark/uses"),
    "commands": _seconds("benchmark/commands"),
    "subject_times": _whole("benchmark/subjects"),
    "subjects": _whole("tables/subjects_summary"),
    "race": _race,
    "sweeps": _sweeps,
    "wikipedia": _wikipedia,
    "speed": _speed,
}


def refreshed(page: Path) -> str:
    return _QUOTE.sub(lambda found: f"{found[1]}{_QUOTES[found[2]]()}{found[3]}", page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    for page in (_ROOT / "README.md", *_ROOT.glob("docs/*.md")):
        write_text(page, refreshed(page))
