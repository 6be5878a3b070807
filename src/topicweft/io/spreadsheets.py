"""CSV for spreadsheet programs, in which users' text is never run as a formula."""

import re
from collections.abc import Collection
from typing import Any

import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?([eE][+-]?\d+)?")


def to_csv(table: pd.DataFrame, separator: str = ",", exact: Collection[str] = ()) -> str:
    """Text that would run as a formula gets a leading apostrophe. Numbers have 7 digits, but in the `exact` columns."""
    safe = table.copy()
    for column in table.select_dtypes(exclude=["number", "bool"]):
        cells = table[column]
        is_mixed = column in exact and cells.dtype == object  # then `map` would make 2.0 of a 2 beside 1.5
        safe[column] = pd.Series(map(_defuse, cells), table.index, object) if is_mixed else cells.map(_defuse)
    safe = safe.astype(dict.fromkeys(exact, object)).rename(columns=_defuse)
    return safe.to_csv(sep=separator, index=False, lineterminator="\r\n", float_format="%.7g")


def _defuse(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
