"""Read CSV, TSV and their kin."""

import csv
import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from topicweft.corpus import Corpus
from topicweft.errors import InputError, SettingsError
from topicweft.io import limits
from topicweft.io.headers import Row, find_header, find_named_header, tidy
from topicweft.io.tables import HEAD_ROWS, read_table
from topicweft.settings.reading import ReadOptions

log = logging.getLogger(__name__)

HEAD_LINES = 500
_SEPARATORS = "\t,;|"
_ONE_COLUMN = "\x1f"  # a separator that text does not hold
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*\n?', re.IGNORECASE)
_BACKSLASH_QUOTE = re.compile(r'\\"[^",;|\t\n]')

Parsed = list[tuple[int, list[str]]]  # each row's first line and its cells


def read_delimited(lines: list[str], options: ReadOptions) -> Corpus:
    if lines and lines[0].startswith("```") and lines[-1].strip() == "```":  # copied with its Markdown fence
        lines = ["\n", *lines[1:-1]]
    declared = _DECLARATION.fullmatch(lines[0]) if lines else None
    if declared:
        lines = ["\n", *lines[1:]]
    if options.separator is not None:
        separator = _SEPARATOR_NAMES.get(options.separator.lower(), options.separator)
        if len(separator) != 1 or separator in '"\r\n':
            raise SettingsError(f"--separator must be one character or 'tab', not {options.separator!r}")
    else:
        separator = declared[1] if declared and declared[1] != '"' else _find_separator(lines[:HEAD_LINES], options)
    parsed = _parse_somehow(lines, separator)
    # A quoted empty cell on its own line is a row, where an empty line is none.
    rows: list[Row] = [tidy(cells) or ([None] if lines[line - 1].strip() == '""' else []) for line, cells in parsed]
    _check_widths(parsed, rows, separator, options)
    corpus = read_table(rows, options)
    corpus.reading["separator"] = None if separator == _ONE_COLUMN else separator
    return corpus


def looks_delimited(lines: Sequence[str], options: ReadOptions) -> bool:
    """Whether a file whose name does not tell is a table, rather than a document a line."""
    if lines and _DECLARATION.fullmatch(lines[0]):
        return True
    separator = _find_separator(lines, options)
    rows = [tidy(cells) for cells in _sample(lines, separator)]
    if separator == _ONE_COLUMN:
        return find_named_header(rows, options) == 0
    cell_start = re.compile(r'^\d+[,;|](?! |\d{3} )|[,;|]"')
    shows_cells = sum(bool(cell_start.search(line)) for line in lines) > len(rows) / 2
    return separator == "\t" or shows_cells or find_header(rows, options) is not None


def _reader(lines: Any, separator: str, **dialect: Any) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_DOCUMENT_CHARACTERS))
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ", **dialect)


def _sample(lines: Sequence[str], separator: str) -> list[list[str]]:
    with suppress(csv.Error):
        return list(_reader(lines, separator))[:HEAD_ROWS]
    return []


def _find_separator(lines: Sequence[str], options: ReadOptions) -> str:
    """The one that reveals a header with a usual name, or else the one that gives rows of the most even width."""
    scores = {}
    for separator in _SEPARATORS:
        sample = _sample(lines, separator)
        rows = [tidy(cells) for cells in sample]
        header = find_named_header(rows, options)
        if header is not None and len(sample[header]) > 1:
            scores[separator] = 2 + _evenness(sample[header:])
        elif any(len(cells) > 1 for cells in sample):
            header = find_header(rows, options)
            is_table = header is not None and len(sample[header]) > 1
            evenness = _evenness(sample[header:])
            if _is_punctuation(lines, separator):
                is_table = is_table and evenness > 0.9 and not _is_punctuation(lines[header:][:1], separator)
            else:
                is_table = evenness > (0.4 if is_table else 0.7)
            scores[separator] = evenness if is_table else 0
    best = max(scores, key=scores.__getitem__, default=None)
    if best is None or not scores[best]:
        return _ONE_COLUMN
    first = next(line for line in lines if line.strip())
    is_one_named_column = first.strip().strip('"').lower() == "text"
    return _ONE_COLUMN if is_one_named_column and scores[best] < 2 else best


def _evenness(rows: Sequence[Sequence[str]]) -> float:
    """The share of rows that have the commonest width above one."""
    widths = Counter(len(cells) for cells in rows if any(cells))
    return max((count for width, count in widths.items() if width > 1), default=0) / max(1, widths.total())


def _is_punctuation(lines: Sequence[str], separator: str) -> bool:
    """In prose a comma has a space after it, or digits on both sides. In a table most lines have another kind."""
    bare = re.compile(rf'{re.escape(separator)}(?! [^"]|(?<=\d.)\d{{3}}\b)|^\w+{re.escape(separator)}(?<=\d.) ')
    holding = [line for line in lines if separator in line]
    return separator != "\t" and sum(bool(bare.search(line)) for line in holding) <= len(holding) / 4


def _parse_somehow(lines: list[str], separator: str) -> Parsed:
    escapes = any('\\"' in line and _BACKSLASH_QUOTE.search(line) for line in lines)
    if escapes and separator != "\\":
        with suppress(InputError):
            return list(_parse(lines, separator, mend=False, escapechar="\\"))
    try:
        return list(_parse(lines, separator, mend=True))
    except InputError:
        # Tab-separated files are often written with no quoting at all.
        unquoted = [(number, line.rstrip("\n").split(separator)) for number, line in enumerate(lines, 1)]
        if separator == "\t" and _evenness([cells for _, cells in unquoted]) == 1:
            return unquoted
        raise


def _parse(lines: list[str], separator: str, mend: bool, **dialect: Any) -> Iterator[tuple[int, list[str]]]:
    reader = _reader(lines, separator, strict=True, **dialect)
    while (start := reader.line_num) < len(lines):
        try:
            cells = next(reader)
        except csv.Error as error:
            if "field limit" in str(error):
                raise InputError(f"line {start + 1:,}: a cell is past the limit on a document's length") from None
            if not mend or reader.line_num > start + 1 or lines[start].count('"') % 2:
                hint = "; for a document a line, give --format lines" if separator == _ONE_COLUMN else ""
                raise InputError(
                    f'line {start + 1:,}: a quote is not closed; inside a quoted cell, write a quote as ""{hint}'
                ) from None
            # A cell that merely begins with a quotation, as in: "Great" is the word.
            quoting = csv.QUOTE_NONE if separator in ("\t", _ONE_COLUMN) else csv.QUOTE_MINIMAL
            cells = next(_reader([lines[start].rstrip("\n")], separator, quoting=quoting))
        yield start + 1, cells


def _check_widths(parsed: Parsed, rows: Sequence[Row], separator: str, options: ReadOptions) -> None:
    """A row that is too wide has its cells under the wrong names. One that is too narrow may be a broken line."""
    header = find_header(rows[:HEAD_ROWS], options)
    widths = Counter(len(cells) for _, cells in parsed[:HEAD_ROWS] if any(cells))
    if not widths:
        return
    width = widths.most_common(1)[0][0] if header is None else len(parsed[header][1])
    short = []
    for (line, cells), row in zip(parsed[header:], rows[header:], strict=True):
        if len(row) > width:
            raise InputError(
                f"line {line:,} has {len(row)} cells where {width} are expected; put quotes around text that holds "
                f"{separator!r}, or give --separator, or --format lines for a document a line"
            )
        if row and len(cells) < (width if header is None else len(rows[header])):
            short.append(line)
    if short:
        log.warning("%d rows, the first on line %d, have too few cells; those left out are empty", len(short), short[0])
