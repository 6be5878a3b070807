"""The rows of a workbook: which sheet holds the text, and what its cells show."""

import logging
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from topicweft.corpus.cells import Missing
from topicweft.corpus.metadata import find_name, plain_name
from topicweft.errors import InputError, listing
from topicweft.io.headers import HEAD_ROWS, Row, tidy
from topicweft.io.records import TEXT_NAMES, prose_length
from topicweft.io.sources import Source, open_zip
from topicweft.settings.reading import ReadOptions

log = logging.getLogger(__name__)

Sheets = dict[str, tuple[bool, Callable[[], Iterator[Any]]]]  # whether each is visible, and a way to get its rows
Merge = tuple[int, int, int]  # the first row, the last row and the first column of merged cells, from 0
# Only what XML cannot hold is escaped. openpyxl has already turned most of _x005F_x0041_ back into the text _x0041_.
_ESCAPE = re.compile(r"_x((?i:005F|00[01][\dA-F]|D[89A-F][\dA-F]{2}|FFF[EF]))_")


def workbook_rows(source: Source, options: ReadOptions, reading: dict[str, Any]) -> list[Row]:
    def rows(name: str) -> Iterator[Row]:
        for cells in sheets[name][1]():
            # A workbook stores a repeated string once and an empty cell not at all, so its size says little.
            source.allowance.spend(32 + 8 * len(cells) + sum(len(cell) for cell in cells if isinstance(cell, str)))
            yield tidy(cells)

    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we do not read
        sheets = _xlsx_sheets(source) if source.kind == "xlsx" else _other_sheets(source)
        names = [name for name, (is_visible, _) in sheets.items() if is_visible] or list(sheets)
        names = names if options.sheet is None else [find_name(options.sheet, list(sheets), "--sheet")]
        heads = {name: list(islice(rows(name), HEAD_ROWS)) for name in names}
        amounts = {name: sum(map(prose_length, head)) for name, head in heads.items()}
        best, *others = sorted(filter(amounts.get, names), key=amounts.__getitem__, reverse=True) or names[:1]
        # A usual name at the top counts, but not against far more text: a sheet of notes may be headed "Notes".
        usual = {plain_name(options.text_column)} if options.text_column else TEXT_NAMES
        named = [name for name in (best, *others) if any(usual & set(map(plain_name, row)) for row in heads[name][:30])]
        is_telling = named and (options.text_column or 5 * amounts[named[0]] > amounts[best])
        chosen, *rivals = named if is_telling else [best, *others]
        if rivals and amounts[chosen] < 5 * amounts[rivals[0]]:
            raise InputError(f"several sheets hold text; choose with --sheet from {listing(list(sheets))}")
        if unread := [name for name in (best, *others) if name != chosen]:
            log.warning("read the sheet %r and not %s; choose another with --sheet", chosen, listing(unread))
        reading |= {"sheet": chosen, "sheets": list(sheets)}
        return list(rows(chosen))


def _xlsx_sheets(source: Source) -> Sheets:
    """openpyxl, unlike calamine, gives number formats, and reads a sheet without first laying out its empty cells."""
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.utils import range_boundaries

    def value(cell: Any) -> Any:
        if type(cell.value) in (int, float) and cell.value % 1 == 0 and re.fullmatch("00+", cell.number_format):
            return f"{int(cell.value):0{len(cell.number_format)}}"
        if not isinstance(cell.value, str):
            return cell.value
        text = _ESCAPE.sub(lambda code: chr(int(code[1], 16)), cell.value)
        return Missing(text) if cell.data_type == "e" else text

    def rows(sheet: Any) -> Iterator[Row]:
        sheet.reset_dimensions()  # the declared size is often wrong
        # A sheet that is read row by row does not give its merged cells.
        ranges = re.findall(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"', archive.read(paths[sheet.title]))
        corners = (range_boundaries(found.decode()) for found in ranges)
        values = ([None if cell.value is None else value(cell) for cell in cells] for cells in sheet.iter_rows())
        return _filled_down(values, [(top - 1, bottom - 1, left - 1) for left, top, _, bottom in corners])

    archive = open_zip(source, xml_cost=1)
    # Scripts store any text that starts with "=" as a formula with no value. There, the formula is the text.
    parts = (archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/"))
    has_values = any(re.search(rb'</f>\s*<v>[^<]|t="str"[^>]*><f', part) for part in parts)
    reader = ExcelReader(source.file, read_only=True, data_only=has_values)
    reader.read()
    paths = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
    return {sheet.title: (sheet.sheet_state == "visible", partial(rows, sheet)) for sheet in reader.wb.worksheets}


def _other_sheets(source: Source) -> Sheets:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    def rows(name: str) -> Iterator[Row]:
        sheet = workbook.get_sheet_by_name(name)
        merges = [(top, bottom, left) for (top, left), (bottom, _) in sheet.merged_cell_ranges or ()]
        return _filled_down(sheet.to_python(skip_empty_area=False), merges or spans[workbook.sheet_names.index(name)])

    spans = _survey_ods(source) if source.kind == "ods" else defaultdict(list)
    source.file.seek(0)
    workbook = CalamineWorkbook.from_filelike(source.file)
    sheets = workbook.sheets_metadata
    return {sheet.name: (sheet.visible == SheetVisibleEnum.Visible, partial(rows, sheet.name)) for sheet in sheets}


def _survey_ods(source: Source) -> dict[int, list[Merge]]:
    """Each sheet's merged cells, which calamine does not give for this format.

    calamine also lays out every cell, and ends the process if memory runs out. So the repeated ones are paid for here.
    """
    merges: dict[int, list[Merge]] = defaultdict(list)
    sheet = height = widest = area = 0
    for row in open_zip(source, xml_cost=1).read("content.xml").split(b"<table:table-row")[1:]:
        # A group of rows has a tag that begins in the same way.
        times, width = 0 if row.startswith((b"-", b"s")) else _repeats(row.partition(b">")[0]), 0
        height += times
        for tag, _, text in (cell.partition(b">") for cell in re.split(rb"<table:(?:covered-)?table-cell", row)[1:]):
            if span := re.search(rb"rows-spanned\s*=\s*.(\d+)", tag):
                merges[sheet].append((height - 1, height + int(span[1]) - 2, width))
            width += _repeats(tag)
            if b"value-type" in tag:
                widest, area = max(widest, width), max(area, height * max(widest, width))
                source.allowance.spend(times * _repeats(tag) * len(text))
        if b"</table:table>" in row:
            sheet, height = sheet + 1, 0
    source.allowance.spend(32 * area)
    return merges


def _filled_down(rows: Iterable[Row], merges: list[Merge]) -> Iterator[Row]:
    """A cell that is merged over several rows belongs to each. One that spans columns stays in the first."""
    starting = defaultdict(list)
    for top, bottom, column in merges:
        starting[top].append((bottom, column))
    reaching: dict[int, tuple[int, Any]] = {}
    for number, row in enumerate(rows):
        reaching = {column: merged for column, merged in reaching.items() if merged[0] >= number}
        if reaching and any(cell not in (None, "") for cell in row):
            row = [*row, *[None] * (max(reaching) + 1 - len(row))]
            for column, (_, cell) in reaching.items():
                row[column] = cell
        reaching |= {column: (bottom, row[column]) for bottom, column in starting.get(number, ()) if column < len(row)}
        yield row


def _repeats(tag: bytes) -> int:
    return max(map(int, re.findall(rb"-repeated\s*=\s*.(\d+)", tag)), default=1)
