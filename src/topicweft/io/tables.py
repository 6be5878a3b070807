"""From rows of cells to records."""

import logging
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from typing import Any

from topicweft.corpus.metadata import column_names
from topicweft.errors import InputError
from topicweft.io.headers import HEAD_ROWS, Row, find_header, second_header, whole_header
from topicweft.io.records import Records
from topicweft.settings.reading import ReadOptions, check_limit

log = logging.getLogger(__name__)


def numbered_rows(rows: Sequence[Any], keep_blank: bool) -> list[tuple[int, Any]]:
    """Rows with their numbers from 0. Blank ones count, unless they only space out the others or end the file."""
    filled = [place for place, row in enumerate(rows) if row]
    if len(filled) > 2 and all(after - before > 1 for before, after in pairwise(filled)):
        return list(enumerate(rows[place] for place in filled))
    return [(place, rows[place]) for place in (range(filled[-1] + 1) if filled and keep_blank else filled)]


def table_records(rows: list[Row], options: ReadOptions, reading: dict[str, Any]) -> Records:
    place, is_sure = find_header(rows[:HEAD_ROWS], options)
    header, start = ([], 0) if place is None else whole_header(rows, place)
    if options.header_row is None and (second := second_header(rows[:HEAD_ROWS], start)):
        is_sure = False
        if second[1]:
            choices = [f"row {at + 1}, {rows[at]!r:.60}" for at in (place, second[0]) if at is not None]
            raise InputError(
                f"the header may be {', or '.join(choices)}; give its number to --header-row, or 0 for none"
            )
    if not is_sure:
        guess = "found no header" if place is None else f"took row {place + 1}, {rows[place]!r:.60}, as the header"
        log.warning("%s; if that is wrong, give --header-row with the header's row, or with 0 for none", guess)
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
