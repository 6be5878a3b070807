"""Copy figures from results/published/ into the manual, between comments such as <!-- claims --> and <!-- end -->."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from benchmarks.race import NEARLY
from topicweft.files import read_json, write_text
from topicweft.reproduce.claims.verdicts import FAILS, HOLDS, INCONCLUSIVE
from topicweft.reproduce.strtm.curves import PLAIN, WITH_VECTORS
from topicweft.reproduce.tables import out_of, to_markdown
from topicweft.sources import project_root

_ROOT = project_root()
_PUBLISHED = _ROOT / "results" / "published"
_QUOTE = re.compile(r"(<!-- ([a-z_]+) -->\n).*?(<!-- end -->)", re.DOTALL)
_WORDS_OF_WIKIPEDIA = 5e9  # a round assumption, which the page states


def _table(name: str) -> pd.DataFrame:
    return pd.read_csv(_PUBLISHED / f"{name}.csv")


def _claims() -> str:
    verdicts = _table("tables/claims").groupby("paper")["verdict"].value_counts()
    counts = [
        f"{paper}'s claims hold in {own[HOLDS]} tests, fail in {own[FAILS]} and are inconclusive in {own[INCONCLUSIVE]}"
        for paper, own in ((paper, verdicts[paper]) for paper in ("strTM", "PhraseCTM"))
    ]
    return f"**As printed**, with a test for each claim and corpus, {'; '.join(counts)} ([claims](docs/claims.md)).\n"


def _headlines() -> str:
    from_20 = _table("tables/strtm_curves").query("labelled == '20'").pivot_table("accuracy", "corpus", "model")
    baselines = from_20.drop(columns=[PLAIN, WITH_VECTORS]).max(axis=1)
    phrases = _table("tables/phrasectm_plus_summary")
    rows = [
        _headline("accuracy on new documents, from 20 labelled ones", from_20[PLAIN], baselines),
        _headline("the same, with sentence vectors", from_20[WITH_VECTORS], baselines),
        _headline("coherence (NPMI), with no fitted page in the reference", phrases["npmi"], phrases["its_npmi"]),
    ]
    return to_markdown(pd.DataFrame(rows, columns=["", "our default", "best baseline", "corpora where we lead"]))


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
    "headlines": _headlines,
    "run_time": _run_time,
    "summary": _whole("benchmark/summary"),
    "race": _whole("benchmark/ctm"),
    "kernel": _whole("benchmark/kernel"),
    "wikipedia": _wikipedia,
    "speed": _speed,
    "peer_start": _peer_start,
}


def refreshed(page: Path) -> str:
    return _QUOTE.sub(lambda found: f"{found[1]}{_QUOTES[found[2]]()}{found[3]}", page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    for page in (_ROOT / "README.md", *_ROOT.glob("docs/*.md")):
        write_text(page, refreshed(page))
