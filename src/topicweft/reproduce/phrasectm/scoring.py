"""Score every fit by NPMI, with one pass over each reference."""

from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import compress
from pathlib import Path
from typing import Any

import pandas as pd

from topicweft.analysis.coherence import Coherence, coherence_of_each
from topicweft.io.spreadsheets import to_csv
from topicweft.reproduce.datasets.records import read_records
from topicweft.reproduce.phrasectm.fitting import in_first_half
from topicweft.runtime.files import read_json, write_json, write_text

_NAMES = ("corpus", "model", "seed")
_ORDERS = ("", "_by_probability")  # what follows "topics" in a summary's keys, and each score's name in ours


def score_fits(
    summaries: list[Path],
    references: list[Path],
    corpora: list[str],
    within_reference: list[Path],
    sparsetp: list[Path],
    scores: Path,
    topic_scores: Path,
) -> None:
    """`references` has a file for each of `corpora`, and `sparsetp` one if newsgroups is among them.

    `within_reference` are the corpora that were cut from their reference. Each is also scored against the rest of it.
    """
    fits = [read_json(path) for path in summaries]
    for topics in map(read_json, sparsetp):
        outside = {"corpus": "newsgroups", "model": "sparsetp", "seed": 0}
        fits.append({**outside, "topics": topics, "topics_by_probability": topics})
    reference_of = dict(zip(corpora, references, strict=True))
    results: dict[int, dict[str, Coherence]] = defaultdict(dict)

    def score(names: Container[str], texts: Iterator[str], suffix: str) -> None:
        wanted = [(number, order) for number, fit in enumerate(fits) if fit["corpus"] in names for order in _ORDERS]
        found = coherence_of_each([fits[number][f"topics{order}"] for number, order in wanted], texts)
        for (number, order), result in zip(wanted, found, strict=True):
            results[number][order + suffix] = result

    for reference in dict.fromkeys(references):
        score([name for name in corpora if reference_of[name] == reference], read_texts(reference), "")
    for corpus in within_reference:
        fitted = {record["id"] for record in read_records(corpus)}
        score([corpus.stem], read_texts(reference_of[corpus.stem], fitted), "_unfitted")
    _write_scores(fits, [results[number] for number in range(len(fits))], scores, topic_scores)


def score_halves(summaries: list[Path], corpus: Path, groups: Path, scores: Path, topic_scores: Path) -> None:
    """Score the fits to a corpus's first half in its other half."""
    fits, reference = [read_json(path) for path in summaries], compress(read_texts(corpus), ~in_first_half(groups))
    found = iter(coherence_of_each([fit[f"topics{order}"] for fit in fits for order in _ORDERS], reference))
    _write_scores(fits, [{order: next(found) for order in _ORDERS} for _ in fits], scores, topic_scores)


def _write_scores(fits: list[Any], results: list[dict[str, Coherence]], scores: Path, topic_scores: Path) -> None:
    write_json(scores, list(map(_fit_row, fits, results)))
    write_text(topic_scores, to_csv(pd.concat(map(_topic_rows, fits, results))))


def read_texts(path: Path, skipped: Container[str] = ()) -> Iterator[str]:
    return (" ".join(record["sentences"]) for record in read_records(path) if record["id"] not in skipped)


def overall_scores(result: Coherence, suffix: str = "") -> dict[str, Any]:
    return {name + suffix: value for name, value in vars(result).items() if name != "by_topic"}


def _fit_row(fit: dict[str, Any], results: dict[str, Coherence]) -> dict[str, Any]:
    row = {name: fit.get(name) for name in (*_NAMES, "miner", "converged", "passes")}
    row["topics"], row["ranking"] = len(fit["topics"]), fit.get("settings", {}).get("ranking", "probability")
    for suffix, result in results.items():
        row |= overall_scores(result, suffix)
    return row


def _topic_rows(fit: dict[str, Any], results: dict[str, Coherence]) -> pd.DataFrame:
    others = {f"npmi{suffix}": result.by_topic["npmi"] for suffix, result in results.items() if suffix}
    others["terms_by_probability"] = results["_by_probability"].by_topic["terms"]
    return pd.DataFrame({**{name: fit[name] for name in _NAMES}, **results[""].by_topic, **others})
