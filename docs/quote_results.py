"""Copy figures from results/published/ into the manual, between comments such as <!-- claims --> and <!-- end -->."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from benchmarks.race import NEARLY
from topicweft.files import read_json, write_text
from topicweft.reproduce.claims.verdicts import FAILS, HOLDS, INCONCLUSIVE
from topicweft.reproduce.tables import to_markdown
from topicweft.sources import project_root

_ROOT = project_root()
_PUBLISHED = _ROOT / "results" / "published"
_QUOTE = re.compile(r"(<!-- ([a-z_]+) -->\n).*?(<!-- end -->)", re.DOTALL)
_MAIN_CLAIMS = {
    "strTM": (
        "strTM has the lowest KL",
        "strTM labels sentences most accurately",
        "strTM labels better than HTMM",
        "strTM orders sentences best",
    ),
    "PhraseCTM": (
        "Phrases are much sparser than words",
        "PhraseCTM has the most coherent topics",
        "The links improve coherence",
        "CTM on phrases alone does badly",
        "Stage two finds correlated topics",
    ),
}
_WORDS_OF_WIKIPEDIA = 5e9  # a round assumption, which the page states


def _table(name: str) -> pd.DataFrame:
    return pd.read_csv(_PUBLISHED / f"{name}.csv")


def _claims() -> str:
    rows = []
    for paper, claims in _MAIN_CLAIMS.items():
        summary = _table(f"tables/claims_summary_{paper.lower()}").set_index("the claim")
        for claim in claims:
            counts = summary.loc[claim].value_counts()
            rows.append([claim, *(str(counts.get(verdict, "")) for verdict in (HOLDS, INCONCLUSIVE, FAILS))])
    return to_markdown(pd.DataFrame(rows, columns=["the claim", HOLDS, INCONCLUSIVE, FAILS]))


def _structure() -> str:
    annotation = pd.concat(_table(f"tables/strtm_table{number}_annotation") for number in (3, 4))
    measures = {
        "accuracy": annotation.query("saw == 'document labels'"),
        "tau": _table("tables/strtm_figure3_ordering"),
    }
    corpora, rows = measures["tau"]["corpus"].unique(), []
    for measure, scores in measures.items():
        scores = scores.pivot(index="model", columns="corpus", values=measure).reindex(columns=corpora)
        best_baseline = scores.drop(["strTM", "strTM+"]).max()
        shown = {"strTM": scores.loc["strTM"], "best baseline": best_baseline, "strTM+": scores.loc["strTM+"]}
        rows += [[f"{measure}: {name}", *values.map("{:.2f}".format, "ignore")] for name, values in shown.items()]
    return to_markdown(pd.DataFrame(rows, columns=["", *corpora]))


def _phrases() -> str:
    npmi = _table("tables/phrasectm_figure3_npmi").query("comparable")
    scores = npmi.pivot(index="model", columns="corpus", values="npmi")[npmi["corpus"].unique()]
    edges = _table("tables/phrasectm_stage_two_recurrence").set_index(["stage_two", "corpus"])
    shown = {
        "NPMI: PhraseCTM": scores.loc["PhraseCTM, our defaults"].map("{:.2f}".format),
        "NPMI: best baseline": scores[~scores.index.str.startswith("PhraseCTM")].max().map("{:.2f}".format),
        "edges: as printed": edges.loc["variational, as printed", "edges"].map(str),
        "edges: ours": edges.loc["Monte Carlo EM", "edges"].map(str),
        "of ours, recurring": edges.loc["Monte Carlo EM", "recurring"].map("{:.0%}".format),
    }
    return to_markdown(pd.DataFrame(shown).T.reset_index(names=""))


def _run_time() -> str:
    hours = read_json(_PUBLISHED / "run.json")["timings"]["job_seconds"] / 3600
    return (
        f"The published run's jobs took {hours:.1f} hours in all, each on one core, so {hours / 2:.1f} on two cores.\n"
    )


def _benchmark(name: str) -> Callable[[], str]:
    return lambda: (_PUBLISHED / "benchmark" / f"{name}.md").read_text(encoding="utf-8")


def _speed() -> str:
    topica, minutes = _peer("topica"), _table("benchmark/wikipedia")["seconds"][0] / 60
    return (
        "**Speed**, on two cores: on 20 Newsgroups our CTM passes topica's final held-out likelihood in "
        f"{topica['our_seconds']:.0f} s, and topica takes {topica['ratio_to_nearly']:.0f} times as long to come "
        "within 1% of that perplexity, most of it in its start. From a random start it settles at a worse fit, and "
        f"takes {_peer('topica-random')['ratio_to_nearly']:.0f} times as long to come as near to that. "
        f"PhraseCTM fits the Wikipedia sample from raw text in {minutes:.0f} minutes "
        "([performance](docs/performance.md)).\n"
    )


def _peer_start() -> str:
    topica, curve = _peer("topica"), _table("benchmark/ctm_curves").query("contestant == 'topica'")
    start, nearly = curve["seconds"].min(), curve[curve["score"] >= topica["target"] - NEARLY]["seconds"].min()
    return (
        f"topica's default spectral start takes {start:.0f} s, and its last small gains take most of the rest. If its "
        f"start were free, it would be within {NEARLY} of its target after {nearly - start:.0f} s, which is "
        f"{(nearly - start) / topica['our_seconds']:.0f} times our time.\n"
    )


def _peer(name: str) -> pd.Series:
    return _table("benchmark/ctm").set_index("peer").loc[name]


def _wikipedia() -> str:
    fit = _table("benchmark/wikipedia").iloc[0]
    times = _WORDS_OF_WIKIPEDIA / fit["words"]
    return (
        f"PhraseCTM with K=100 was fitted to the Wikipedia sample ({fit['articles']:,} articles, "
        f"{fit['words'] / 1e6:.0f} million words) from raw text in {fit['seconds'] / 60:.1f} minutes, with a peak of "
        f"{fit['peak_mb'] / 1000:.1f} GB. It made {fit['passes']} passes, and knows {fit['vocabulary']:,} words and "
        f"{fit['phrases']:,} phrases.\n\n"
        f"**An estimate, not a measurement:** take all of English Wikipedia as {_WORDS_OF_WIKIPEDIA / 1e9:g} billion "
        f"words, or {times:.0f} times the sample. In proportion, the same two cores would need "
        f"{times * fit['seconds'] / 3600:.0f} hours, and the finished work folder "
        f"{times * fit['work_folder_mb'] / 1000:.0f} GB.\n"
    )


_QUOTES = {
    "claims": _claims,
    "structure": _structure,
    "phrases": _phrases,
    "run_time": _run_time,
    "summary": _benchmark("summary"),
    "race": _benchmark("ctm"),
    "kernel": _benchmark("kernel"),
    "wikipedia": _wikipedia,
    "speed": _speed,
    "peer_start": _peer_start,
}


def refreshed(page: Path) -> str:
    return _QUOTE.sub(lambda found: f"{found[1]}{_QUOTES[found[2]]()}{found[3]}", page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    for page in (_ROOT / "README.md", *_ROOT.glob("docs/*.md")):
        write_text(page, refreshed(page))
