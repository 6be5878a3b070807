"""Read an xlsx workbook."""

import logging
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import islice
from typing import Any

from topicweft.corpus import Corpus
from topicweft.errors import InputError, TopicweftError
from topicweft.io import limits
from topicweft.io.columns import find_name, listing, prose_length
from topicweft.io.decoding import CHUNK_BYTES
from topicweft.io.headers import Row, find_named_header, tidy
from topicweft.io.tables import HEAD_ROWS, read_table
from topicweft.io.unpacking import Input, open_zip
from topicweft.settings.reading import ReadOptions

log = logging.getLogger(__name__)

_EXCEL_ROWS = 2**20
_CLEAR_LEAD = 5  # how many times more text than any other sheet makes one obvious
_FORMULA_WITH_VALUE = re.compile(rb"</f>\s*<v>[^<]|t=\"str\"[^>]*><f")


def read_workbook(source: Input, options: ReadOptions) -> Corpus:
    import openpyxl

    with open_zip(source) as archive:
        has_values = _has_computed_values(archive)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which we do not read
            with closing(openpyxl.load_workbook(source.file, read_only=True, data_only=has_values)) as workbook:
                sheets = {sheet.title: sheet for sheet in workbook.worksheets}
                name = _choose_sheet(sheets, source.allowance, options)
                rows = list(_rows(sheets[name], source.allowance))
    except TopicweftError:
        raise
    except Exception as error:  # openpyxl has no error class of its own for a damaged file
        raise InputError(f"it is not a sound xlsx workbook ({error})") from error
    corpus = read_table(rows, options)
    corpus.reading |= {"sheet": name, "sheets": list(sheets)}
    return corpus


def _has_computed_values(archive: zipfile.ZipFile) -> bool:
    """Scripts store any text that starts with "=" as a formula with no value. There, the formula is the text."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            with archive.open(name) as sheet:
                if any(map(_FORMULA_WITH_VALUE.search, iter(partial(sheet.read, CHUNK_BYTES), b""))):
                    return True
    return False


def _rows(sheet: Any, allowance: limits.Allowance) -> Iterator[Row]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # the declared size is often wrong
    for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
        limits.check_limit(number, _EXCEL_ROWS, "rows in a sheet")
        # A workbook stores a repeated string once and an empty cell not at all, so its size says little.
        allowance.spend(8 * len(cells) + sum(len(cell) for cell in cells if isinstance(cell, str)))
        yield tidy([unescape(cell) if isinstance(cell, str) and "_x" in cell else cell for cell in cells])


def _choose_sheet(sheets: dict[str, Any], allowance: limits.Allowance, options: ReadOptions) -> str:
    if options.sheet is not None:
        return find_name(options.sheet, list(sheets), "--sheet")
    visible = [name for name, sheet in sheets.items() if sheet.sheet_state == "visible"] or list(sheets)
    if len(visible) == 1:
        return visible[0]
    heads = {name: list(islice(_rows(sheets[name], allowance), HEAD_ROWS)) for name in visible}
    amounts = {name: sum(prose_length(cell) for row in head for cell in row) for name, head in heads.items()}
    filled = sorted((name for name in visible if amounts[name]), key=amounts.__getitem__, reverse=True)
    if len(filled) < 2:
        return (filled or visible)[0]
    named = [name for name in filled if find_named_header(heads[name], options) is not None]
    # A sheet of notes may well be headed "Notes", so a usual name does not outweigh far more text.
    if named and (options.text_column is not None or _CLEAR_LEAD * amounts[named[0]] > amounts[filled[0]]):
        best, *rivals = named
    else:
        best, *rivals = filled
    if rivals and amounts[best] < _CLEAR_LEAD * amounts[rivals[0]]:
        raise InputError(f"several sheets hold text; choose with --sheet from {listing(list(sheets))}")
    others = [name for name in filled if name != best]
    log.warning("read the sheet %r and not %s; choose another with --sheet", best, listing(others))
    return best
