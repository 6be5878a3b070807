"""A table as a workbook, which may be laid out for labelling sentences."""

import io
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from topicweft.errors import TopicweftError

_MOST_ROWS, _LONGEST_CELL = 1_048_575, 32_767  # Excel's own limits
_LABEL_HELP = (
    "Leave a sentence blank if none of your labels fits: it then counts as 'other'. Type ? if you do not know. "
    "'a; b' allows either label. A document that is wholly blank is not used."
)
_WIDTHS = {"id": 16, "sentence": 10, "topic": 26, "text": 90, "label": 26}  # of a labelling sheet, in characters
_LIKE_AN_ESCAPE = re.compile(r"_(?=x[\dA-Fa-f]{4}_)")  # Excel would show _x0041_ as A
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def to_workbook(table: Any, output: Path | None, labels: Sequence[str]) -> bytes:
    from openpyxl import Workbook

    rows = [list(table), *table.astype(object).where(table.notna(), None).to_numpy().tolist()]
    longest = max(len(value) for row in rows for value in row if isinstance(value, str))
    if len(table) > _MOST_ROWS or longest > _LONGEST_CELL:
        raise TopicweftError(
            f"a workbook holds at most {_MOST_ROWS:,} rows and {_LONGEST_CELL:,} characters a cell; write a .csv"
        )
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("topicweft")
    file = io.BytesIO()
    try:
        if labels:
            _fill_labelling_sheet(sheet, rows, labels)
        else:
            for row in rows:
                sheet.append([_cell(sheet, value) for value in row])
        workbook.save(file)
    except Exception as error:  # openpyxl keeps the sheet in a temporary file, and lxml has its own error for that
        for opened in workbook.worksheets:
            with suppress(Exception):
                opened.close()  # or it fails again, with a traceback, when Python exits
        raise TopicweftError(f"cannot write {output}: {error}; is the temporary folder full?") from error
    return file.getvalue()


def _cell(sheet: Any, value: Any) -> Any:
    from openpyxl.cell.cell import WriteOnlyCell

    if isinstance(value, datetime) and value.tzinfo:  # a workbook has no time zones
        value = value.isoformat()
    if not isinstance(value, str):
        return WriteOnlyCell(sheet, value)
    cell = WriteOnlyCell(sheet, _LIKE_AN_ESCAPE.sub("_x005F_", _NOT_IN_XML.sub(" ", value)))
    cell.data_type = "s"  # never a formula
    return cell


def _fill_labelling_sheet(sheet: Any, rows: list[list[Any]], labels: Sequence[str]) -> None:
    """The first row is the header. A rule marks where each document starts."""
    from openpyxl.comments import Comment
    from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    # A list written into the rule could hold no comma and only 255 characters. Our reader passes over hidden sheets.
    choices = sheet.parent.create_sheet("labels")
    choices.sheet_state = "hidden"
    for label in labels:
        choices.append([_cell(choices, label)])
    header = rows[0]
    letters = {name: get_column_letter(number) for number, name in enumerate(header, 1)}
    offer = DataValidation("list", formula1=f"labels!$A$1:$A${len(labels)}", allow_blank=True, showErrorMessage=False)
    offer.promptTitle, offer.prompt, offer.showInputMessage = "label", _LABEL_HELP, True
    offer.add(f"{letters['label']}2:{letters['label']}{len(rows)}")
    sheet.data_validations.append(offer)
    for name, letter in letters.items():
        sheet.column_dimensions[letter].width = _WIDTHS.get(name, 20)
    sheet.freeze_panes = "A2"

    for row in rows:
        cells = {name: _cell(sheet, value) for name, value in zip(header, row, strict=True)}
        for name, cell in cells.items():
            cell.alignment = Alignment(horizontal="left", vertical="top", wrap_text=name in _WIDTHS)
            if row is header:
                cell.font = Font(name="Calibri", size=11, bold=True)
            elif cells["sentence"].value == 0:
                cell.border = Border(top=Side("thin"))
        if row is header:
            cells["label"].comment = Comment(_LABEL_HELP, "topicweft", height=110, width=300)
        cells["label"].number_format = "@"  # or a label such as 1-2 would become a date
        cells["label"].fill = PatternFill("solid", fgColor="FFF9E5")
        sheet.append(list(cells.values()))
