"""Cells whose file says more about them than their text does. Each is a string, so most code need not care."""

from typing import Any


class Missing(str):
    """The mark of a missing value: a workbook's error, or R's NA without quotes where all words have them."""


class BareNA(str):
    """NA in a file that quotes no words. Only the rest of its column can tell whether it is a name."""


class Padded(str):
    """A cell without the spaces around it. `given` has them."""

    given: str


def trimmed(cell: str) -> str | None:
    text = cell.strip()
    if not text or len(text) == len(cell):
        return cell if text else None
    padded = Padded(text)
    padded.given = cell
    return padded


def as_given(cell: Any) -> Any:
    return str(getattr(cell, "given", cell)) if isinstance(cell, str) else cell
