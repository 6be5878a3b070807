"""Where a command's data goes, and in which format."""

import gzip
import io
import json
import os
import re
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from topicweft.corpus.metadata import cell_text, json_value
from topicweft.errors import TopicweftError
from topicweft.runtime.files import StrPath, atomic_path, check_replaceable

_FORMATS = {".ndjson": "jsonl", ".tab": "tsv"} | {
    f".{form}": form for form in ("csv", "tsv", "xlsx", "json", "jsonl", "parquet")
}
_MOST_ROWS, _LONGEST_CELL = 1_048_575, 32_767  # Excel's own limits
_LABEL_HELP = (
    "Leave a sentence blank if none of your labels fits: it then counts as 'other'. Type ? if you do not know. "
    "'a; b' allows either label. A document that is wholly blank is not used."
)
_WIDTHS = {"id": 16, "sentence": 10, "topic": 26, "text": 90, "label": 26}  # of a labelling sheet, in characters
_LIKE_AN_ESCAPE = re.compile(r"_(?=x[\dA-Fa-f]{4}_)")  # Excel would show _x0041_ as A
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _is_standard_output(output: Path | None) -> bool:
    return output is None or str(output) == "-"


def check_output(output: Path | None, *inputs: StrPath | None) -> None:
    """Fail before the long work if the output cannot be written, or would replace or join an input."""
    if output is None or _is_standard_output(output):
        return
    check_replaceable(output)
    # A link counts both where it is and where it leads.
    folders = [*output.resolve().parents, *(output.parent.resolve() / output.name).parents]
    for source in (os.path.expanduser(source) for source in inputs if source):  # noqa: PTH111 (Path's own may raise)
        if not os.path.exists(source):  # noqa: PTH110 (likewise)
            continue
        if output.is_file() and output.samefile(source):
            raise TopicweftError(f"{output} is also an input; choose another name for the output")
        if any(folder.exists() and folder.samefile(source) for folder in folders):
            raise TopicweftError(f"{output} is inside the input folder {source}; write it outside that folder")
    folder = next(parent for parent in output.absolute().parents if parent.exists())
    if not output.exists() and not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise TopicweftError(f"cannot write {output}: {folder} is not a folder that you can write to")


def open_model(model_file: Path, source: str | None, output: Path | None, themes: bool = False) -> Any:
    """Once it is sure that the output can be written."""
    from topicweft.models.loading import read_model

    check_output(output, model_file, source)
    model = read_model(model_file)
    return model.by_themes() if themes else model


def form_of(output: Path | None, default: str) -> str:
    return _FORMATS.get(Path(output.name.lower().removesuffix(".gz") if output else "").suffix, default)


def emit(content: str | bytes, output: Path | None = None) -> None:
    """Text is UTF-8, whatever the locale. An output whose name ends in `.gz` is compressed."""
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    if output is not None and not _is_standard_output(output):
        with atomic_path(output) as temporary:
            temporary.write_bytes(gzip.compress(data, mtime=0) if output.suffix.lower() == ".gz" else data)
        return
    rest = memoryview(data)
    while rest:  # unbuffered, a write that is cut short raises nothing; the next one does
        rest = rest[sys.stdout.buffer.write(rest) or 0 :]
    sys.stdout.buffer.flush()


@contextmanager
def output_path(output: Path) -> Iterator[Path]:
    """A path for a function that writes its own file. For `-`, that file then goes to standard output."""
    if not _is_standard_output(output):
        yield output
        return
    with TemporaryDirectory() as folder:
        yield Path(folder, "output")
        emit(Path(folder, "output").read_bytes())


def emit_json(value: Any) -> None:
    emit(json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def emit_lines(lines: list[str]) -> None:
    """For people. Control characters from a user's text must not steer the terminal."""
    emit("".join("".join(mark if mark.isprintable() else " " for mark in line) + "\n" for line in lines))


def emit_table(
    table: Any, output: Path | None, default: str = "csv", exact: Collection[str] = (), labels: Sequence[str] = ()
) -> None:
    """Write a DataFrame in the format that the extension names, or else in `default`. CSV rounds all but `exact`.

    With `labels`, a workbook is laid out for labelling sentences, and its `label` column offers them.
    """
    from topicweft.io.spreadsheets import to_csv

    form = form_of(output, default)
    if form in ("json", "jsonl"):
        rows = table.itertuples(index=False, name=None)
        lines = [json.dumps(dict(zip(table, map(json_value, row), strict=True))) for row in rows]
        emit("[" + ",\n".join(lines) + "]\n" if form == "json" else "".join(f"{line}\n" for line in lines), output)
    elif form == "parquet":
        emit(_of_one_type(_lists_as_text(table, exact)).to_parquet(index=False), output)
    elif form == "xlsx":
        emit(_workbook(_lists_as_text(table, list(table)), output, labels), output)
    else:
        emit(to_csv(_lists_as_text(table, list(table)), "\t" if form == "tsv" else ",", exact), output)


def _lists_as_text(table: Any, columns: Collection[str]) -> Any:
    """A list or an object goes into one cell as JSON. Parquet could hold only a column whose lists are all alike."""

    def as_text(cell: Any) -> Any:
        return cell if cell is None or isinstance(cell, str) else json.dumps(json_value(cell), ensure_ascii=False)

    table = table.copy()
    for name in columns:
        if table[name].dtype == object and any(isinstance(cell, list | tuple | dict) for cell in table[name]):
            table[name] = table[name].map(as_text)
    return table


def _of_one_type(table: Any) -> Any:
    """Parquet cannot hold a column such as a sheet's, with words among its numbers. That one becomes text."""
    from pandas.api.types import infer_dtype

    mixed = [name for name in table if infer_dtype(table[name]) in ("mixed", "mixed-integer")]
    mixed = [name for name in mixed if not any(isinstance(cell, list | tuple | dict) for cell in table[name])]
    return table.assign(**{name: table[name].map(cell_text) for name in mixed})


def _workbook(table: Any, output: Path | None, labels: Sequence[str]) -> bytes:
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
