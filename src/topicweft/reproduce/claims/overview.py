"""What reproduced, what did not and why, in a few sentences for each paper. They come from a run's tables alone."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from topicweft.reproduce.claims.verdicts import FAILS, HOLDS, INCONCLUSIVE
from topicweft.reproduce.tables import read_table

_SECTIONS = {"strTM": "strtm", "PhraseCTM": "phrasectm"}
_MOST_NAMED = 4  # claims in a sentence


def overview(run: Path, record: dict[str, Any]) -> dict[str, list[str]]:
    """By the paper's title. `run` is the folder of the run's `record`."""
    if "tables/claims.csv" not in record["results"]:
        return {}
    found = {}
    for paper, rows in read_table(run / "tables/claims.csv").groupby("paper", sort=False):
        section, planted = _SECTIONS[paper], None
        if (path := f"tables/planted_claims_{section}.csv") in record["results"]:
            planted = read_table(run / path).set_index("the claim")
        found[paper] = [_conditions(rows, record["seeds"][section]), *_verdicts(rows, planted)]
    return found


def _conditions(rows: pd.DataFrame, seeds: list[int]) -> str:
    corpora = rows.dropna(subset="corpus").groupby("corpus", sort=False)["stand_in"].first().astype(bool)
    stand_ins = corpora.index[corpora].tolist()
    sentence = f"The run has {_count(len(seeds), 'seed')} and tests the claims on {joined(corpora.index.tolist())}."
    if len(stand_ins) == len(corpora):
        return f"{sentence} {'All are stand-ins' if len(corpora) > 1 else 'That is a stand-in'} for the paper's data."
    verb = "stand" if len(stand_ins) > 1 else "stands"
    return f"{sentence} Of those, {joined(stand_ins)} only {verb} in for the paper's data." if stand_ins else sentence


def _verdicts(rows: pd.DataFrame, planted: pd.DataFrame | None) -> Iterator[str]:
    tested = rows[rows["verdict"].isin([HOLDS, FAILS, INCONCLUSIVE])]
    counts = tested["verdict"].value_counts()
    yield (
        f"It tests {tested['id'].nunique()} of the paper's {rows['id'].nunique()} claims. With a test for each claim "
        f"and corpus, they hold in {_count(counts.get(HOLDS, 0), 'test')}, fail in {counts.get(FAILS, 0)} and are "
        f"inconclusive in {counts.get(INCONCLUSIVE, 0)}."
    )
    held, failed = (_on_most(tested, "verdict", verdict) for verdict in (HOLDS, FAILS))
    where = " on most corpora" if tested["corpus"].nunique() > 1 else ""
    able = f"{where} that can test them" if where else ""
    yield f"Reproduced{able}: {_named(held)}." if held else f"No claim holds{where}."
    yield f"Not reproduced{where}: {_named(failed)}." if failed else f"No claim fails{where}."
    seen = tested.groupby("short", sort=False)["verdict"].agg(set)
    doubted = [claim for claim, verdicts in seen.items() if verdicts == {FAILS, INCONCLUSIVE} and claim not in failed]
    if doubted:
        yield f"These fail on some corpora and hold on none: {_named(doubted)}."
    equal = tested.assign(on_equal_terms=tested["on_equal_terms"].astype(object).fillna(tested["verdict"]))
    if lost := [claim for claim in held if claim not in _on_most(equal, "on_equal_terms", HOLDS)]:
        yield f"Once the baselines get the same care, these no longer hold{where}: {_named(lost)}."
    if saved := [claim for claim in failed if claim not in _on_most(equal, "on_equal_terms", FAILS)]:
        yield f"On equal terms, these no longer fail{where}: {_named(saved)}."
    if planted is not None and (judged := [claim for claim in failed + doubted if claim in planted.index]):
        at_first, at_any = planted.iloc[:, 0], (planted == HOLDS).any(axis=1)
        if of_data := [claim for claim in judged if at_first[claim] == HOLDS]:
            yield f"These failures point to the data, since they hold on text from the model itself: {_named(of_data)}."
        if of_model := [claim for claim in judged if at_first[claim] == FAILS and not at_any[claim]]:
            yield f"These also fail on text from the model itself, shaped like the paper's corpus: {_named(of_model)}."


def _on_most(tested: pd.DataFrame, column: str, verdict: str) -> list[str]:
    shares = (tested[column] == verdict).groupby(tested["short"], sort=False).mean()
    return shares.index[shares > 0.5].tolist()


def _named(claims: list[str]) -> str:
    rest = len(claims) - _MOST_NAMED
    return joined([*(f"“{claim}”" for claim in claims[:_MOST_NAMED]), *[f"{rest} more"] * (rest > 0)])


def joined(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _count(n: int, noun: str) -> str:
    return f"{n} {noun}{'' if n == 1 else 's'}"
