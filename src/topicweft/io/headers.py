"""Find a table's header, which may lie below a title or be missing."""

import re
from collections.abc import Sequence
from statistics import median, median_high
from typing import Any

from topicweft.io.columns import ID_NAMES, TEXT_NAMES, plain_name
from topicweft.settings.reading import ReadOptions

Row = Sequence[Any]  # None for an empty cell, and none of those at the end

_DEEPEST_HEADER = 30
_LONGEST_NAME = 250  # a survey's columns are named by whole questions
_NUMBER_OR_DATE = re.compile(r"[-+$#(]?\d[\d\s.,:/%)TZ+-]*")


def tidy(cells: Sequence[Any]) -> Row:
    row = [(cell.strip() or None) if isinstance(cell, str) else cell for cell in cells]
    while row and row[-1] is None:
        row.pop()
    return row


def find_header(rows: Sequence[Row], options: ReadOptions) -> int | None:
    """The header's place among a table's first rows."""
    named = find_named_header(rows, options)
    if named is not None or not any(rows):
        return named
    width = _usual_width(rows)
    full = [
        place
        for place, row in enumerate(rows[:_DEEPEST_HEADER])
        if (_filled(row) > width / 2 or (len(row) == width == 2 and row[0] is None)) and not _is_title(rows, place)
    ]
    # The first full row may only name groups of columns, and then it has gaps that the second fills.
    has_groups = len(full) > 1 and _filled(rows[full[0]]) < _filled(rows[full[1]])
    has_groups = has_groups and not any(_is_number(cell) for place in full[:2] for cell in rows[place] if cell)
    for place in reversed(full[: 2 if has_groups else 1]):
        if _differs_from_data(rows[place], [below for below in rows[place + 1 :] if below]):
            return place
    return None


def find_named_header(rows: Sequence[Row], options: ReadOptions) -> int | None:
    """The place of a header that shows itself by a name which the user gave or which is usual."""
    if not any(rows):
        return None
    chosen = (options.text_column, options.id_column, options.label_column)
    certain = {"id", "text", "sentences", *(plain_name(name) for name in chosen if not str(name).isdecimal() and name)}
    usual = certain | TEXT_NAMES | ID_NAMES
    width = _usual_width(rows)
    for place, row in enumerate(rows[:_DEEPEST_HEADER]):
        cells = [str(cell) for cell in row if cell is not None]
        names = {plain_name(cell) for cell in cells if len(cell) <= _LONGEST_NAME and not cell.endswith((".", "!"))}
        if not names & usual or (len(row) == 1 < width) or _is_title(rows, place):
            continue
        above = rows[:place]
        set_apart = not above or not above[-1] or all(_filled(title) < len(cells) for title in above)
        if width == 1 and sum(map(bool, above)) > 3:
            break
        if names & certain and (set_apart or not any(map(_is_number, cells))):
            return place
        if set_apart and all(len(cell) < 60 and not _is_number(cell) and cell[-1] not in ".!" for cell in cells):
            return place
    return None


def _is_title(rows: Sequence[Row], place: int) -> bool:
    """Lines such as "Exported:, 3 May", and any line that has only a blank one between it and a plain header."""
    row = rows[place]
    if len(row) <= 2 and str(row[0]).startswith("# "):
        return True
    if len(row) == 2 and str(row[0]).endswith(":") and not str(row[1]).endswith((":", "?")):
        return True
    following = rows[place + 1 : place + 3]
    return len(following) == 2 and not following[0] and "text" in map(plain_name, following[1])


def _filled(row: Row) -> int:
    return sum(cell is not None for cell in row)


def _usual_width(rows: Sequence[Row]) -> int:
    widths = [_filled(row) for row in rows if row]
    return median_high(widths[len(widths) // 2 :])


def _is_number(cell: Any) -> bool:
    return not isinstance(cell, str) or bool(_NUMBER_OR_DATE.fullmatch(cell))


def _differs_from_data(row: Row, data: Sequence[Row]) -> bool:
    if any(len(str(cell)) > _LONGEST_NAME for cell in row):
        return False
    columns = [
        (cell, values)
        for place, cell in enumerate(row)
        if (values := [below[place] for below in data if place < len(below) and below[place] is not None])
    ]
    above_numbers = [cell for cell, values in columns if sum(map(_is_number, values)) > 0.9 * len(values)]
    if any(cell is not None and not _is_number(cell) for cell in above_numbers):
        return True
    if not columns or any(cell is not None for cell in above_numbers):
        return False
    cell, values = max(columns, key=lambda column: median(len(str(value)) for value in column[1]))
    name = str(cell or "")
    if name.endswith(("?", ":")):
        return sum(str(value).endswith(name[-1]) for value in values) <= len(values) / 10
    is_short = len(name.split()) <= 4 and 2 * len(name) <= median(len(str(value)) for value in values)
    return is_short and not name.endswith((".", "!", "\u3002"))
