"""From lines to rows of cells: the separator, the quotes, and R's ways of writing a table."""

import csv
import logging
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from statistics import mode
from typing import Any, NamedTuple

from topicweft.corpus.cells import BareNA, Missing
from topicweft.corpus.metadata import plain_name
from topicweft.errors import InputError
from topicweft.io.headers import HEAD_ROWS, Row, find_header, has_usual_name, is_number, tidy
from topicweft.io.records import TEXT_NAMES
from topicweft.settings.reading import ReadOptions

log = logging.getLogger(__name__)

ONE_COLUMN = "\x1f"  # a separator that text does not hold
DECLARATION = re.compile(r'(?i)"?sep=([^"\n])"?[,;\t]*\n')
_USUAL_SEPARATORS = "\t,;|"


class Parsed(NamedTuple):
    """A row, with the number of its first line and the lines that it was read from."""

    line: int
    cells: list[str]
    lines: list[str]

    def has_quoted(self, cell: str) -> bool:
        return '"{}"'.format(cell.replace('"', '""')) in "".join(self.lines)


def delimited_rows(lines: list[str], options: ReadOptions, reading: dict[str, Any]) -> list[Row]:
    if lines and lines[0].startswith("```") and lines[-1].strip() == "```":  # copied with its Markdown fence
        lines = ["\n", *lines[1:-1]]
    if declared := DECLARATION.fullmatch(lines[0]) if lines else None:
        lines = ["\n", *lines[1:]]
    separator = options.separator or (declared[1] if declared else find_separator(lines[:HEAD_ROWS], options)[0])
    if separator == ONE_COLUMN and reading["format"] == "tsv" and not any("\t" in line for line in lines):
        separator = "\t"
    reading |= {"format": "tsv" if separator == "\t" else "csv", "separator": separator.replace(ONE_COLUMN, "") or None}
    parsed, dialect = _parse(lines, separator, options)
    if _has_row_names(parsed):
        parsed[0].cells.insert(0, "")
    header, width = _layout(parsed, options)
    _mark_missing(parsed[header:], separator, dialect)
    rows = list(map(_row, parsed))
    # A row that is too wide has its cells under the wrong names. One that is too narrow may be a broken line.
    named, short = width if header is None else len(rows[header]), []
    for one, row in zip(parsed[header:], rows[header:], strict=True):
        if len(row) > width:
            fix = f"quote text that holds {separator!r}, or give --separator, --header-row or --format lines"
            raise InputError(f"line {one.line:,} has {len(row)} cells where {width} are expected; {fix}")
        if row and len(one.cells) < named:
            short.append(one.line)
    if short:
        log.warning("%d rows, the first on line %d, have too few cells; those left out are empty", len(short), short[0])
    return rows


def _row(one: Parsed) -> Row:
    """A quoted empty cell on its own line is a row, where an empty line is none."""
    return tidy(one.cells) or ([None] if len(one.cells) == 1 and one.lines[0].startswith('"') else [])


def _layout(parsed: list[Parsed], options: ReadOptions) -> tuple[int | None, int]:
    """The header's place, and the number of cells that a row should have."""
    header, _ = find_header(list(map(_row, parsed[:HEAD_ROWS])), options)
    widths = [len(one.cells) for one in parsed[:HEAD_ROWS] if any(one.cells)] or [1]
    return header, mode(widths) if header is None else len(parsed[header].cells)


def _has_row_names(parsed: list[Parsed]) -> bool:
    """R's write.table starts each row with a name of its own, and leaves the header a cell short."""
    header = parsed[0].cells if parsed else []
    if not header or not all(header) or any(len(one.cells) not in (0, len(header) + 1) for one in parsed[1:]):
        return False
    rows = [one for one in parsed[1:] if one.cells]
    names = [one.cells[0] for one in rows]
    if not names or len(set(names)) < len(names):
        return False
    if all(map(parsed[0].has_quoted, parsed[0].cells)) and all(one.has_quoted(one.cells[0]) for one in rows):
        return len(parsed[0].cells) > 1 or names[0].isdecimal()
    # With no quotes, it might be ids and one separator too many in every text. Then the header would name the ids.
    is_named = has_usual_name(parsed[0].cells[1:]) or plain_name(parsed[0].cells[0]) in TEXT_NAMES
    has_more = all(one.cells[-1][:1] != " " for one in rows) and any(one.cells[-1] for one in rows)
    return is_named and has_more and len(rows) > 1 and all(map(str.isdecimal, names))


def _mark_missing(table: list[Parsed], separator: str, dialect: dict[str, Any]) -> None:
    """R writes a missing value as NA without quotes, and by default puts quotes around every word."""
    holding = [one for one in table if "NA" in one.cells]
    if not holding:
        return
    words = [cell for cell in table[0].cells if cell != "NA" and cell and not is_number(cell)]
    quotes_words = all(map(table[0].has_quoted, words)) and any(not {separator, '"', "\n"} & set(w) for w in words)
    marks: dict[int, str] = {}
    for one in holding:
        # The csv module does not tell which cells had quotes, so the row is read again without those.
        bare = next(_reader([line.replace('"NA"', '""') for line in one.lines], separator, **dialect))
        for place in (place for place, cell in enumerate(bare[: len(one.cells)]) if cell == "NA" == one.cells[place]):
            if place not in marks:
                others = ((row, cell) for row in table[1:] for cell in row.cells[place : place + 1])
                quoted = (row.has_quoted(cell) for row, cell in others if cell not in ("", "NA") and '"' not in cell)
                marks[place] = Missing("NA") if quotes_words and next(quoted, True) else BareNA("NA")
            one.cells[place] = marks[place]


def find_separator(lines: list[str], options: ReadOptions) -> tuple[str, bool]:
    """The one that gives a header and rows of even width; and whether the lines are a table beyond doubt."""
    first = next(filter(str.strip, lines), "").strip("\n")
    has_lone_name = plain_name(first) in TEXT_NAMES and not re.search(r"[.!]\s*$", first)
    found = [(0.0, ONE_COLUMN, has_lone_name)]
    unusual = [mark for mark in dict.fromkeys(re.findall(r'[^\w"]', first)) if mark not in _USUAL_SEPARATORS]
    for separator in [*filter("".join(lines).__contains__, _USUAL_SEPARATORS), *unusual]:
        sample = list(_reader(lines, separator, skipinitialspace=not separator.isspace(), **_quoting(options)))
        # The lines may end inside a quoted cell, and then the last row's width is unknown.
        if len(lines) == HEAD_ROWS and "".join(sample[-1][-1:]).endswith("\n"):
            sample[-1] += [""] * (len(sample[0]) - len(sample[-1]))
        escaped = _reader(lines, separator, escapechar="\\") if separator == " " else ()  # as R writes by default
        if any(_is_plain_table(first, list(filter(None, rows)), separator, lines) for rows in (sample, escaped)):
            found.append((2 + (separator in _USUAL_SEPARATORS), separator, True))
        if separator in unusual:
            continue
        place, is_sure = find_header(list(map(tidy, sample)), options)
        header = [] if place is None or len(sample[place]) < 2 else sample[place]
        widths = Counter(len(cells) for cells in sample[place:] if any(cells))
        evenness = max((count for width, count in widths.items() if width > 1), default=0) / max(1, widths.total())
        is_named = has_usual_name(header)
        if has_lone_name and separator not in first:  # a column's name, unless a table with a header lies below it
            is_table = first != "text" and bool(header) and is_sure and evenness > 0.9 and widths.total() > 1
        elif _is_punctuation(lines, separator):
            is_table = evenness > 0.9 and (is_named or not _is_punctuation([separator.join(header)], separator))
        else:
            is_table = is_named or evenness > (0.4 if header else 0.7)
        shows_cells = 2 * sum(bool(re.search(r'^\d+[,;|](?! |\d{3} )|[,;|]"', line)) for line in lines) > len(sample)
        if is_table:
            title_share = (place or 0) / len(sample)
            found.append(
                (evenness + is_named - title_share / 3, separator, bool(header) or shows_cells or separator == "\t")
            )
    return max(found, key=lambda scored: scored[0])[1:]


def _is_plain_table(first: str, rows: list[list[str]], separator: str, lines: list[str]) -> bool:
    """Whether the first line is a header beyond doubt, and all the rows below it have one width that fits it."""
    if len(rows) < 2 or len(widths := set(map(len, rows[1:]))) > 1 or (width := widths.pop()) < 2:
        return False
    if first == separator.join(f'"{name}"' for name in rows[0]):
        return width == len(rows[0]) or (width == len(rows[0]) + 1 and f'"{rows[1][0]}"{separator}' in lines[1])
    if width != len(rows[0]) or first != separator.join(rows[0]) or not has_usual_name(rows[0]):
        return False
    is_prose = separator == " " and not (rows[0][0] in ("", "id") or any(' "' in line for line in lines))
    return not is_prose and all(re.fullmatch(r"(?:\w[\w ]*)?", name) for name in rows[0])


def _is_punctuation(lines: list[str], separator: str) -> bool:
    """In prose a comma has a space after it, or digits on both sides. In a table most lines have another kind."""
    bare = re.compile(rf'{re.escape(separator)}(?! [^"]|(?<=\d.)\d{{3}}\b)|^\w+{re.escape(separator)}(?<=\d.) ')
    holding = [line for line in lines if separator in line]
    return separator != "\t" and sum(bool(bare.search(line)) for line in holding) <= len(holding) / 4


def _quoting(options: ReadOptions) -> dict[str, Any]:
    return {"quoting": csv.QUOTE_NONE} if options.quotes is False else {}


def _reader(lines: Any, separator: str, **dialect: Any) -> Any:
    csv.field_size_limit(2**31 - 1)  # the limit on a document's length comes later
    return csv.reader(lines, delimiter=separator, **dialect)


def _strictly(lines: list[str], separator: str, start: int = 0, **dialect: Any) -> Iterator[Parsed]:
    reader, end = _reader(map(lines.__getitem__, range(start, len(lines))), separator, strict=True, **dialect), start
    for cells in reader:
        yield Parsed(end + 1, cells, lines[end : (end := start + reader.line_num)])


def _parse(lines: list[str], separator: str, options: ReadOptions) -> tuple[list[Parsed], dict[str, Any]]:
    """The rows, and the dialect that they were read in."""
    unquoted = {"quoting": csv.QUOTE_NONE}
    if options.quotes is False:
        return list(_strictly(lines, separator, **unquoted)), unquoted
    parsed, dialect = _in_any_dialect(lines, separator, options)
    if separator == "\t" and options.quotes is None:  # many programs write tabs with no quoting at all
        joined = [one for one in parsed or () if len(one.lines) > 1]
        if parsed is None or joined:
            plain = list(_strictly(lines, separator, **unquoted))
            if _is_regular(plain, options) and not (parsed and _is_regular(parsed, options)):
                return plain, unquoted
        parsed = parsed or _leniently(lines, separator)
        _refuse_ambiguous(parsed, options)
    return parsed or _leniently(lines, separator), dialect


def _in_any_dialect(lines: list[str], separator: str, options: ReadOptions) -> tuple[Any, dict[str, Any]]:
    """The standard one, unless it fails or leaves quotes inside bare cells, as no program that follows it would."""
    found = []
    for text, dialect in _dialects(lines, separator):
        with suppress(csv.Error):
            parsed = list(_strictly(text, separator, **dialect))
            cells = ((one, cell) for one in parsed for cell in one.cells if '"' in cell)
            is_sound = all(one.has_quoted(cell) for one, cell in cells if '\\"' in cell or cell.startswith(' "'))
            found.append(((_is_regular(parsed, options), is_sound), parsed, dialect))
            if all(found[-1][0]):
                break
    return max(found, key=lambda scored: scored[0])[1:] if found else (None, {})


def _dialects(lines: list[str], separator: str) -> Iterator[tuple[list[str], dict[str, Any]]]:
    """The standard one, and then those with a space before a quote or a backslash before it, if the lines have such."""
    dialect: dict[str, Any] = {}
    yield lines, dialect
    if not separator.isspace() and any(f'{separator} "' in line for line in lines):
        yield lines, (dialect := {"skipinitialspace": True})
    if separator != "\\" and any('\\"' in line or f"\\{separator}" in line for line in lines):
        # R escapes quotes but not backslashes, so one that escapes nothing is part of the text.
        escape = re.compile(rf'(\\["\\\n{re.escape(separator)}])|\\')
        yield [escape.sub(lambda found: found[1] or "\\\\", line) for line in lines], dialect | {"escapechar": "\\"}


def _is_regular(parsed: list[Parsed], options: ReadOptions) -> bool:
    header, width = _layout(parsed, options)
    return _has_row_names(parsed) or all(len(one.cells) == width for one in parsed[header:] if any(one.cells))


def _refuse_ambiguous(parsed: list[Parsed], options: ReadOptions) -> None:
    """Quotes may join the lines of one cell, or be mere text in rows of their own. The cells' count may fit both."""
    header, width = _layout(parsed[1:] if _has_row_names(parsed) else parsed, options)
    joined = None
    for one in parsed[header:]:
        widths = [line.count("\t") + 1 for line in one.lines if line != "\n"]
        if set(widths) - {width if len(widths) > 1 else len(one.cells)}:
            return
        joined = joined or (one if len(widths) > 1 else None)
    if joined:
        raise InputError(
            f"lines {joined.line:,} to {joined.line + len(joined.lines) - 1:,} are one row if quotes enclose a cell, "
            "and several if the quotes are part of the text; give --quotes if the file comes from a spreadsheet, "
            "pandas or R, or --no-quotes if each line is a row"
        )


def _leniently(lines: list[str], separator: str) -> list[Parsed]:
    """For a file that breaks the rules of quoting. A cell may begin with a quotation, as in: "Great" is the word."""
    parsed: list[Parsed] = []
    while True:
        with suppress(csv.Error):
            start = parsed[-1].line - 1 + len(parsed[-1].lines) if parsed else 0
            parsed.extend(_strictly(lines, separator, start, skipinitialspace=not separator.isspace()))
            break
        start = parsed[-1].line - 1 + len(parsed[-1].lines) if parsed else 0
        cells = next(_reader([lines[start].rstrip("\n") + "\n"], separator, skipinitialspace=not separator.isspace()))
        if cells[-1].endswith("\n"):
            fix = 'in a quoted cell write it as "", or give --no-quotes if each line is a row'
            raise InputError(f"line {start + 1:,}: a quote is not closed; {fix}")
        plain = lines[start].rstrip("\n").split(separator)
        parsed.append(
            Parsed(start + 1, plain if len(plain) == len(cells) or separator == "\t" else cells, [lines[start]])
        )
    if joined := next((one for one in parsed if len(one.lines) > 1), None):
        log.warning(
            "some quotes are out of place, and the one on line %d was taken to open a cell of %d lines; "
            "give --no-quotes if each line is a row",
            joined.line,
            len(joined.lines),
        )
    return parsed
