"""What several of the paper's tables have in common."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from topicweft.files import read_json
from topicweft.reproduce.datasets.facts import CorpusFacts

Facts = Mapping[str, CorpusFacts]

_MINERS = {"autophrase": "AutoPhrase", "builtin": "the built-in miner"}


def read_paper(path: Path) -> dict[str, Any]:
    return yaml.safe_load(path.read_text(encoding="utf-8"))


def read_rows(paths: Sequence[Path]) -> pd.DataFrame:
    return pd.DataFrame([row for path in paths for row in read_json(path)])


def out_of(flags: pd.Series) -> str:
    """Such as "2 of 3", and empty where nothing is known."""
    known = flags.dropna()
    return f"{int(known.sum())} of {len(known)}" if len(known) else ""


def source_notes(rows: pd.DataFrame, facts: Facts) -> list[str]:
    """Say which miner found the phrases of the rows' corpora, and which of those corpora are stand-ins."""
    mined = rows.dropna(subset="miner").groupby("miner")["corpus"].unique()
    notes = [
        f"Phrases mined by {_MINERS.get(str(miner), miner)}: {', '.join(names)}." for miner, names in mined.items()
    ]
    stand_ins = [name for name in rows["corpus"].unique() if facts[name].stand_in]
    return notes + ([f"Stand-ins, not the paper's own corpora: {', '.join(stand_ins)}."] if stand_ins else [])
