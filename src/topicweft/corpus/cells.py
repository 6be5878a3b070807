"""Cells whose file says more about them than their text does. Each is a string, so most code need not care."""

_ERRORS = {"#NAME?", "#N/A", "#DIV/0!", "#REF!", "#VALUE!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"}


class Missing(str):
    """The mark of a missing value: a workbook's error, or R's NA without quotes where all words have them."""


class BareNA(str):
    """NA in a file that quotes no words. Only the rest of its column can tell whether it is a name."""


class Padded(str):
    """A cell without the spaces around it. `given` has them."""

    given: str


def trimmed(cell: str) -> str | None:
    """Without the spaces around it. A spreadsheet's error is missing, also once it has been saved as CSV."""
    text = cell.strip()
    if text in _ERRORS:
        return Missing(cell)
    if not text or len(text) == len(cell):
        return cell if text else None
    padded = Padded(text)
    padded.given = cell
    return padded


def given_text(cell: str) -> str:
    return str(getattr(cell, "given", cell))
