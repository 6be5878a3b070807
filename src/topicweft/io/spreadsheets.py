"""Tables for spreadsheet programs, in which users' text is never run as a formula."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from topicweft.errors import TopicweftError
from topicweft.files import atomic_path

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?([eE][+-]?\d+)?")
_MOST_ROWS, _LONGEST_CELL = 1_048_575, 32_767  # Excel's own limits


def to_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.copy()
    for column in table.select_dtypes(exclude=["number", "bool"]):
        safe[column] = table[column].map(_defuse)
    return safe.rename(columns=_defuse).to_csv(index=False, lineterminator="\r\n", float_format="%.7g")


def write_workbook(table: pd.DataFrame, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    rows = [list(table), *table.astype(object).where(table.notna(), None).to_numpy().tolist()]
    longest = max(len(value) for row in rows for value in row if isinstance(value, str))
    if len(table) > _MOST_ROWS or longest > _LONGEST_CELL:
        raise TopicweftError(
            f"a workbook holds at most {_MOST_ROWS:,} rows and {_LONGEST_CELL:,} characters a cell; write a .csv"
        )
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("topicweft")

    def as_text(text: str) -> Any:
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", text))
        cell.data_type = "s"
        return cell

    for row in rows:
        sheet.append([as_text(value) if isinstance(value, str) else value for value in row])
    with atomic_path(path) as temporary:
        workbook.save(temporary)


def _defuse(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
