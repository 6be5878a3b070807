"""From lines to rows of cells, and from rows to records: the separator, stray quotes, and which row is the header."""

import csv
import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise, zip_longest
from statistics import median, median_high, mode
from typing import Any

from topicweft.corpus.metadata import column_names, plain_name
from topicweft.errors import InputError
from topicweft.io.records import ID_NAMES, TEXT_NAMES, Records, prose_length
from topicweft.settings.reading import ReadOptions, check_limit

log = logging.getLogger(__name__)

Row = list[Any]  # None for an empty cell, and none of those at the end
HEAD_ROWS = 200  # the rows that a guess looks at
ONE_COLUMN = "\x1f"  # a separator that text does not hold
DECLARATION = re.compile(r'(?i)"?sep=([^"\n])"?[,;\t]*\n')
_NUMBER_OR_DATE = re.compile(r"[-+$#(]?\d[\d\s.,:/%)TZ+-]*")


def tidy(cells: Sequence[Any]) -> Row:
    row = [(cell.strip() or None) if isinstance(cell, str) else cell for cell in cells]
    while row and row[-1] is None:
        row.pop()
    return row


def numbered_rows(rows: Sequence[Any], keep_blank: bool) -> list[tuple[int, Any]]:
    """Rows with their numbers from 0. Blank ones count, unless they only space out the others or end the file."""
    filled = [place for place, row in enumerate(rows) if row]
    if len(filled) > 2 and all(after - before > 1 for before, after in pairwise(filled)):
        return list(enumerate(rows[place] for place in filled))
    return [(place, rows[place]) for place in (range(filled[-1] + 1) if filled and keep_blank else filled)]


def table_records(rows: list[Row], options: ReadOptions, reading: dict[str, Any]) -> Records:
    place, is_sure = find_header(rows[:HEAD_ROWS], options)
    if not is_sure:
        guess = "found no header" if place is None else f"took row {place + 1}, {rows[place]!r:.60}, as the header"
        log.warning("%s; if that is wrong, give --header-row with the header's row, or with 0 for none", guess)
    header, start = ([], 0) if place is None else _whole_header(rows, place)
    repeated = [row for row in rows[place:start] if len(row) > 1]  # as in files that were joined
    if repeats := sum(row in repeated for row in rows[start:]):
        log.warning("skipped %d rows that repeat the header", repeats)
    body = [[] if row in repeated else row for row in rows[start:]]
    names = column_names(header, max(map(len, body), default=0))
    # In a single column, a blank row is the only way to write an empty document.
    numbered = numbered_rows(body, keep_blank=len(names) == 1)
    check_limit(sum(len(names) - len(row) for _, row in numbered), "empty cells at the ends of rows")
    reading |= {"header_row": None if place is None else place + 1, "title_rows": sum(map(bool, rows[: place or 0]))}
    reading |= {"columns": names, "blank_rows": len(body) - len(numbered)}
    return ((number, dict(zip_longest(names, row))) for number, row in numbered)


def _whole_header(rows: list[Row], place: int) -> tuple[Row, int]:
    """The columns' names, and where the data starts. Survey tools write more than one row of header."""
    header, second, third = [*rows[place : place + 3], [], []][:3]
    if '{"ImportId"' in str(third[:1]):  # Qualtrics: the questions, and in a CSV then their import ids
        return header, place + 3
    if '{"ImportId"' in str(second[:1]) or (len(second) > 1 and "responseid" in map(plain_name, second)):
        return header, place + 2
    if second[:1] != [None] or not ("Open-Ended Response" in second or "collectorid" in map(plain_name, header)):
        return header, place + 1
    names, question = [], None
    for cell, part in zip_longest(header, second):  # SurveyMonkey: each question, and below it the parts of its answer
        question = cell or question
        names.append(cell if part in (None, "Response", "Open-Ended Response") else f"{question} - {part}")
    return names, place + 2


def find_header(rows: list[Row], options: ReadOptions) -> tuple[int | None, bool]:
    """The header's place among a table's first rows, and whether that is beyond doubt.

    It is the first full row or none, so that a cell which reads "ID" costs no rows. Another row can only take its place
    by showing more signs of a header, where what lies above it looks like a title.
    """
    if options.header_row and options.header_row > len(rows):
        raise InputError(f"--header-row {options.header_row} is not among the first {len(rows)} rows")
    if options.header_row is not None or not (filled := [at for at, row in enumerate(rows) if _filled(row)]):
        return options.header_row - 1 if options.header_row else None, True
    data = [rows[at] for at in filled[len(filled) // 2 :]]
    width, length = median_high(map(_filled, data)), median_high(map(len, data))
    signs = _count_signs(rows[:30], data, options)

    def is_full(at: int, following: int) -> bool:
        row = rows[at]
        if _filled(row) == 1 and row[0] is not None:
            return len(rows[following]) == length == 1
        # pandas leaves its index unnamed.
        return (2 * _filled(row) > width or len(row) == 2) and len(row) >= min(length, 3) and not _is_remark(row)

    def is_below_title(at: int) -> bool:
        above, has_gap = [rows[other] for other in filled if other < at], not _filled(rows[at - 1])
        if width == 1:
            are_titles = all(" " in str(row[-1]) and not _is_sentence(row[-1]) for row in above)
            return signs[at] > 0 and len(above) <= 3 and (has_gap or are_titles)
        if has_gap and len(above) == 1 and len(above[0]) <= 2 and signs[at] == 1:
            return not any(map(_is_sentence, rows[at]))
        return signs[at] > 1 and (has_gap or all(_filled(row) < max(3, _filled(rows[at])) for row in above))

    first = next((at for at, following in pairwise([*filled, filled[-1]]) if is_full(at, following)), filled[0])
    # A header may leave many columns unnamed.
    sparse = [at for at in range(first) if signs[at] > 1 and (at == first - 1 or _has_usual_name(rows[at]))]
    later = [at for at in signs if at > first and is_below_title(at)]
    best = max([first, *sparse, *later], key=lambda at: (signs[at], at in later and signs[at] == 1 < width))
    if signs[best] > 0:
        is_plain = signs[best] > 1 or not (any(map(_is_sentence, rows[best])) or rows[best + 1 : best + 2] == [[]])
        return best, is_plain and (best <= first or _filled(rows[first]) < width)
    return first if _differs_from_data(rows[first], rows[first + 1 :]) else None, False


def _count_signs(rows: list[Row], data: list[Row], options: ReadOptions) -> Counter[int]:
    """For each row, its chosen or usual names, and its words above numbers. A number that starts it speaks against."""
    choices = (options.text_column, options.id_column, options.label_column)
    chosen = {plain_name(name) for name in choices if name and not str(name).isdecimal()} - {""}
    columns = [[_is_number(cell) for cell in cells if cell is not None] for cells in zip_longest(*data)]
    numeric = {place for place, cells in enumerate(columns) if len(columns) > 1 and 2 * sum(cells) >= len(cells) > 0}
    signs: Counter[int] = Counter()
    for at, row in enumerate(rows):
        has_sentence = any(map(_is_sentence, row))
        for place, cell in enumerate(row):
            if (name := plain_name(cell)) not in ("none", "na", "nan", "null", "unknown") and cell != "-":
                is_id = name in ID_NAMES and (place == 0 or place in numeric)
                is_usual = name in TEXT_NAMES and not has_sentence
                signs[at] += 3 * (name in chosen) + (is_id or is_usual)
                if place in numeric:
                    signs[at] += -(place == 0) if _is_number(cell) else 1
    return signs


def _differs_from_data(row: Row, data: list[Row]) -> bool:
    """Whether a row has "id" above codes, or a question or short name above prose, and no value of the others."""
    below = zip_longest(row, *(other for other in data if other != row))
    columns = [(str(cell or ""), values) for cell, *rest in below if (values := list(map(str, filter(None, rest))))]
    if not columns or any(name in values or (_is_number(name) and _is_number(values[0])) for name, values in columns):
        return False
    if any(name.lower() == "id" and all(re.search(r"\d", value) for value in values) for name, values in columns):
        return True
    name, values = max(columns, key=lambda column: sum(map(prose_length, column[1])))
    if name.endswith(("?", ":")):
        return sum(value.endswith(name[-1]) for value in values) <= len(values) / 4
    # On its own, "Great hotel" is likelier an answer than a name.
    most_words = 4 if len(columns) > 1 or TEXT_NAMES & set(map(plain_name, name.split())) else 1
    is_short = 2 * len(name) <= median(map(len, values)) or all(map(_is_sentence, values))
    return is_short and len(name.split()) <= most_words and not _is_sentence(name)


def _is_remark(row: Row) -> bool:
    """A comment, or a line such as "Exported:, 3 May"."""
    is_pair = len(row) == 2 and str(row[0]).endswith(":") and not str(row[1]).endswith((":", "?"))
    return is_pair or (len(row) <= 2 and str(row[0]).startswith("# "))


def _has_usual_name(row: Row) -> bool:
    return any(name in TEXT_NAMES or name in ID_NAMES for name in map(plain_name, row))


def _filled(row: Row) -> int:
    return sum(cell is not None for cell in row)


def _is_number(cell: Any) -> bool:
    return not isinstance(cell, str) or bool(_NUMBER_OR_DATE.fullmatch(cell))


def _is_sentence(cell: Any) -> bool:
    return isinstance(cell, str) and (len(cell) > 250 or (cell.endswith((".", "!", "\u3002")) and cell != "No."))


def delimited_rows(lines: list[str], options: ReadOptions, reading: dict[str, Any]) -> list[Row]:
    if lines and lines[0].startswith("```") and lines[-1].strip() == "```":  # copied with its Markdown fence
        lines = ["\n", *lines[1:-1]]
    if declared := DECLARATION.fullmatch(lines[0]) if lines else None:
        lines = ["\n", *lines[1:]]
    separator = options.separator or (declared[1] if declared else find_separator(lines[:HEAD_ROWS], options)[0])
    reading |= {"format": "tsv" if separator == "\t" else "csv", "separator": separator.replace(ONE_COLUMN, "") or None}
    parsed = None
    if separator != "\\" and any(re.search(r'\\"[^",;|\t\n]', line) for line in lines if '\\"' in line):
        with suppress(InputError):
            parsed = list(_parse(lines, separator, escapechar="\\"))
    parsed = parsed or list(_parse(lines, separator))
    # A quoted empty cell on its own line is a row, where an empty line is none.
    rows = [tidy(cells) or ([None] if lines[line - 1].strip() == '""' else []) for line, cells in parsed]
    # A row that is too wide has its cells under the wrong names. One that is too narrow may be a broken line.
    header, _ = find_header(rows[:HEAD_ROWS], options)
    widths = [len(cells) for _, cells in parsed[:HEAD_ROWS] if any(cells)] or [1]
    width = mode(widths) if header is None else len(parsed[header][1])
    body = [(line, len(cells), row) for (line, cells), row in zip(parsed[header:], rows[header:], strict=True) if row]
    for line, _, row in body:
        if len(row) > width:
            fix = f"quote text that holds {separator!r}, or give --separator, --header-row or --format lines"
            raise InputError(f"line {line:,} has {len(row)} cells where {width} are expected; {fix}")
    if short := [line for line, n_cells, _ in body if n_cells < (width if header is None else len(rows[header]))]:
        log.warning("%d rows, the first on line %d, have too few cells; those left out are empty", len(short), short[0])
    return rows


def find_separator(lines: list[str], options: ReadOptions) -> tuple[str, bool]:
    """The one that gives a header and rows of even width; and whether the lines are a table beyond doubt."""
    has_lone_name = (
        plain_name(first := next(filter(str.strip, lines), "")) in TEXT_NAMES and first.strip()[-1] not in ".!"
    )
    found = [(0.0, ONE_COLUMN, has_lone_name)]
    for separator in filter("".join(lines).__contains__, "\t,;|"):
        sample = list(_reader(lines, separator))
        place, _ = find_header(list(map(tidy, sample)), options)
        header = [] if place is None or len(sample[place]) < 2 else sample[place]
        # The lines may end inside a quoted cell, and then the last row's width is unknown.
        is_cut = header and len(lines) == HEAD_ROWS and "".join(sample[-1][-1:]).endswith("\n")
        widths = Counter(len(cells) for cells in sample[place : -1 if is_cut else None] if any(cells))
        evenness = max((count for width, count in widths.items() if width > 1), default=0) / max(1, widths.total())
        is_named = _has_usual_name(header)
        if _is_punctuation(lines, separator):
            is_table = evenness > 0.9 and (is_named or not _is_punctuation([separator.join(header)], separator))
        else:
            is_table = is_named or (evenness > 0.4 if header else evenness > 0.7 and not has_lone_name)
        shows_cells = 2 * sum(bool(re.search(r'^\d+[,;|](?! |\d{3} )|[,;|]"', line)) for line in lines) > len(sample)
        if is_table:
            title_share = (place or 0) / len(sample)
            found.append(
                (evenness + is_named - title_share / 3, separator, bool(header) or shows_cells or separator == "\t")
            )
    return max(found, key=lambda scored: scored[0])[1:]


def _is_punctuation(lines: list[str], separator: str) -> bool:
    """In prose a comma has a space after it, or digits on both sides. In a table most lines have another kind."""
    bare = re.compile(rf'{re.escape(separator)}(?! [^"]|(?<=\d.)\d{{3}}\b)|^\w+{re.escape(separator)}(?<=\d.) ')
    holding = [line for line in lines if separator in line]
    return separator != "\t" and sum(bool(bare.search(line)) for line in holding) <= len(holding) / 4


def _reader(lines: Any, separator: str, **dialect: Any) -> Any:
    csv.field_size_limit(2**31 - 1)  # the limit on a document's length comes later
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ", **dialect)


def _parse(lines: list[str], separator: str, **dialect: Any) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line and its cells. A quote that is part of the text must not swallow the rows below it."""
    start, has_warned = 0, False
    reader, skipped = None, 0
    while start < len(lines):
        if reader is None or skipped + reader.line_num != start:  # after a row that was read in another way
            reader = _reader(map(lines.__getitem__, range(start, len(lines))), separator, strict=True, **dialect)
            skipped = start
        try:
            cells = next(reader)
        except csv.Error:
            cells = None
        run = lines[start : skipped + reader.line_num]
        filled = list(filter(str.strip, run))
        if len(run) > 1 and (cells or separator == "\t") and _could_be_rows(filled, separator):
            if _must_be_rows(filled, separator):
                cells, run = run[0].rstrip("\n").split(separator), run[:1]
            if not has_warned:
                reading = "as part of its text" if len(run) == 1 else f"as opening a cell of {len(run)} lines"
                log.warning("took a quote on line %d %s; in a quoted cell, write a quote twice", start + 1, reading)
            has_warned = True
        if cells is None and (dialect or len(run) > 1 or (run[0].count('"') % 2 and separator != "\t")):
            fix = 'in a quoted cell write it as "", or for a document a line give --format lines'
            raise InputError(f"line {start + 1:,}: a quote is not closed; {fix}")
        if cells is None:  # a cell that merely begins with a quotation, as in: "Great" is the word.
            quoting = csv.QUOTE_NONE if separator in ("\t", ONE_COLUMN) else csv.QUOTE_MINIMAL
            cells = next(_reader([run[0].rstrip("\n")], separator, quoting=quoting))
        yield start + 1, cells
        start += len(run)


def _could_be_rows(lines: list[str], separator: str) -> bool:
    """Whether lines that quotes join into one row each have cells, and first cells of one kind."""
    if separator == ONE_COLUMN:
        return bool(re.search(r'\d"$', lines[-1]))  # inches
    first_is_number = _is_number(lines[0].partition(separator)[0])
    if any(separator not in line or _is_number(line.partition(separator)[0]) != first_is_number for line in lines[1:]):
        return False
    return all(separator in line and not _is_punctuation([line], separator) for line in lines)


def _must_be_rows(lines: list[str], separator: str) -> bool:
    """Tab-separated files are often written with no quoting at all. In others, only ids that count on are proof."""
    if separator == "\t" and len({line.count("\t") for line in lines}) == 1:
        return True
    ids = [re.match(rf'[^"\d\s]*(\d{{1,18}}){re.escape(separator)}', line) for line in lines]
    return all(before and after and int(after[1]) == int(before[1]) + 1 for before, after in pairwise(ids))
