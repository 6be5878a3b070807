"""Which row of a table names its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from statistics import median, median_high
from typing import Any

from topicweft.corpus.cells import trimmed
from topicweft.corpus.metadata import plain_name
from topicweft.errors import InputError
from topicweft.io.records import ID_NAMES, TEXT_NAMES, prose_length
from topicweft.settings.reading import ReadOptions

Row = list[Any]  # None for an empty cell, and none of those at the end
HEAD_ROWS = 200  # the rows that a guess looks at
_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']""")
_COMMON_NAMES = TEXT_NAMES | ID_NAMES | {"name", "username", "author", "date", "title", "email", "url"}
_NO_VALUE = {"", "none", "na", "nan", "null", "unknown"}
_NUMBER_OR_DATE = re.compile(r"[-+$#(]?\d[\d\s.,:/%)TZ+-]*")


def tidy(cells: Sequence[Any]) -> Row:
    row = [trimmed(cell) if isinstance(cell, str) else cell for cell in cells]
    while row and row[-1] is None:
        row.pop()
    return row


def whole_header(rows: list[Row], place: int) -> tuple[Row, int]:
    """The columns' names, and where the data starts. Survey tools write more than one row of header."""
    header, second, third = [*rows[place : place + 3], [], []][:3]
    if third and _IMPORT_ID.match(str(third[0])):  # Qualtrics: the questions, and in a CSV then their import ids
        return header, place + 3
    if header[:2] == ["V1", "V2"] and "ResponseID" in second:  # its oldest exports number their first columns
        return [
            part if re.fullmatch(r"V\d+", str(cell)) else cell for cell, part in zip_longest(header, second)
        ], place + 2
    if (second and _IMPORT_ID.match(str(second[0]))) or (len(second) > 1 and "responseid" in map(plain_name, second)):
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
    top = rows[filled[0]]
    are_names = not any(_is_sentence(cell) or is_number(cell) for cell in top if cell is not None)
    if "text" in top and are_names and len(top) >= max(map(len, rows)):
        return filled[0], True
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
    sparse = [at for at in range(first) if signs[at] > 1 and (at == first - 1 or has_usual_name(rows[at]))]
    later = [at for at in signs if at > first and is_below_title(at)]
    best = max([first, *sparse, *later], key=lambda at: (signs[at], at in later and signs[at] == 1 < width))
    if whole_header(rows, first)[1] > first + 1 and _filled(rows[first]) >= width:
        return first, True
    if (lower := _header_below(rows, best, signs)) is not None:
        return lower, True
    if signs[best] > 0:
        is_plain = signs[best] > 1 or not (any(map(_is_sentence, rows[best])) or rows[best + 1 : best + 2] == [[]])
        return best, is_plain and (best <= first or _filled(rows[first]) < width)
    below = rows[first + 1 :]
    oddity = _oddity(rows[first], below) if width > 1 else 0
    if _differs_from_data(rows[first], below):
        return first, oddity >= 1.5 or (oddity >= 1 and len(below) >= 20)
    return (first, True) if oddity >= 2 else (None, False)


def _header_below(rows: list[Row], place: int, signs: Counter[int]) -> int | None:
    """A row of names that shows the supposed header to be a title: it is wider, stands apart, or has more signs."""
    filled = [at for at in range(place, len(rows)) if _filled(rows[at])]
    for count, at in enumerate(filled[1 : min(5, len(filled) - 1)], 1):
        row, above = rows[at], [rows[other] for other in filled[:count]]
        if row[0] is not None and is_number(row[0]):
            break
        if row in above or _filled(row) < 2 or any(is_number(cell) for cell in row if cell is not None):
            continue
        data = [rows[other] for other in filled[count + 1 :]]
        oddity = _oddity(row, data)
        stands_apart = not rows[at - 1] and filled[count + 1] == at + 1
        if _filled(row) > max(map(len, above)) and (oddity >= 1 or signs[at] >= max(1, signs[place])):
            return at
        may_be_title = "id" not in above[0] and all(_oddity(other, data) for other in above[1:])
        if may_be_title and ((oddity >= 2 and signs[at] > signs[place]) or (oddity >= 1.5 and stands_apart)):
            return at
    return None


def second_header(rows: list[Row], start: int) -> tuple[int, bool] | None:
    """One of the first rows of data, if it looks like names itself, and whether it clearly does."""
    filled = [at for at in range(start, len(rows)) if _filled(rows[at])]
    if start and {"id", "text"} & set(rows[start - 1]):  # no title has these words alone in a cell, in small letters
        return None
    place = 0 if start else 1  # with no header, the first row is already known not to look like one
    if len(filled) < place + 3 or (row := rows[filled[place]]) in rows[:start]:
        return None
    data = [rows[at] for at in filled[place + 1 :]]
    oddity = _oddity(row, data) if _filled(row) >= max(2, median_high(map(_filled, data))) else 0
    return (filled[place], oddity >= 2) if oddity >= 1 else None


def _oddity(row: Row, data: list[Row]) -> float:
    """How unlike the data below it a row is, at about 1 for each column where chance would seldom make it so.

    It is 0 if any of its cells is plainly data.
    """
    total = 0.0
    for cell, *below in zip_longest(row, *(other for other in data if other != row)):
        values = [value for value in below if value is not None and plain_name(value) not in _NO_VALUE]
        if cell is None or not values or plain_name(cell) in _NO_VALUE:
            continue
        if cell in values or is_number(cell):
            return 0
        texts, is_question = list(map(str, values)), cell.endswith(("?", ":"))
        are_codes = all(re.search(r"\d", text) and len(text) < 40 for text in texts)
        if are_codes and re.search(r"\d", cell) and not all(map(is_number, values)):
            return 0
        if not is_question and (len(cell) > 60 or (_is_sentence(cell) and any(map(_is_sentence, texts)))):
            return 0
        total += plain_name(cell) in _COMMON_NAMES
        if are_codes:
            total += 2 if len(texts) > 2 else 1
        elif len(texts) > 2 and 3 * len(uses := Counter(texts)) <= 2 * len(texts):  # groups, and it is none of them
            total += 1 if list(uses.values()).count(1) <= max(1, len(texts) / 20) else 0.5
        elif len(texts) > 2 and median(map(len, texts)) >= 15:  # prose
            is_lone_question = is_question and 10 * sum(text.endswith(cell[-1]) for text in texts) < len(texts)
            is_short = 2 * len(cell) <= median(map(len, texts))
            is_shortest = is_short and len(cell) < min(map(len, texts))
            total += 1 if is_lone_question or is_shortest or all(map(_is_sentence, texts)) else is_short / 2
    return total


def _count_signs(rows: list[Row], data: list[Row], options: ReadOptions) -> Counter[int]:
    """For each row, its chosen or usual names, and its words above numbers. A number that starts it speaks against."""
    choices = (options.text_column, options.id_column, options.label_column)
    chosen = {plain_name(name) for name in choices if name and not str(name).isdecimal()} - {""}
    columns = [[is_number(cell) for cell in cells if cell is not None] for cells in zip_longest(*data)]
    is_wide = len(columns) > 1 or any(len(row) > 2 for row in rows)
    numeric = {place for place, cells in enumerate(columns) if is_wide and 2 * sum(cells) >= len(cells) > 0}
    signs: Counter[int] = Counter()
    for at, row in enumerate(rows):
        has_sentence = any(map(_is_sentence, row))
        # pandas and R leave their row numbers unnamed.
        signs[at] += 0 in numeric and row[:1] == [None] and _filled(row) == len(columns) - 1 and not has_sentence
        for place, cell in enumerate(row):
            if (name := plain_name(cell)) not in _NO_VALUE - {""} and cell != "-":
                is_id = name in ID_NAMES and (place == 0 or place in numeric)
                is_usual = name in TEXT_NAMES and not has_sentence
                signs[at] += 3 * (name in chosen) + (is_id or is_usual)
                if place in numeric:
                    signs[at] += -(place == 0) if is_number(cell) else 1
    return signs


def _differs_from_data(row: Row, data: list[Row]) -> bool:
    """Whether a row has "id" above codes, or a question or short name above prose, and no value of the others."""
    below = zip_longest(row, *(other for other in data if other != row))
    columns = [(str(cell or ""), values) for cell, *rest in below if (values := list(map(str, filter(None, rest))))]
    if not columns or any(name in values or (is_number(name) and is_number(values[0])) for name, values in columns):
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


def has_usual_name(row: Row) -> bool:
    return any(name in TEXT_NAMES or name in ID_NAMES for name in map(plain_name, row))


def _filled(row: Row) -> int:
    return sum(cell is not None for cell in row)


def is_number(cell: Any) -> bool:
    return not isinstance(cell, str) or bool(_NUMBER_OR_DATE.fullmatch(cell))


def _is_sentence(cell: Any) -> bool:
    return isinstance(cell, str) and (len(cell) > 250 or (cell.endswith((".", "!", "\u3002")) and cell != "No."))
