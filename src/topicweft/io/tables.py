"""Read rows of cells, from a delimited file or a sheet."""

import logging
from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest
from typing import Any

from topicweft.corpus import Corpus
from topicweft.io import limits
from topicweft.io.columns import unnamed
from topicweft.io.headers import Row, find_header, find_named_header
from topicweft.io.records import read_records
from topicweft.settings.reading import ReadOptions

log = logging.getLogger(__name__)

HEAD_ROWS = 200


def column_names(header: Sequence[Any], width: int = 0) -> list[str]:
    """A distinct name for each column."""
    limits.check_limit(max(width, len(header)), limits.MAX_COLUMNS, "columns")
    names: dict[str, None] = {}
    for position, cell in zip_longest(range(max(width, len(header))), header):
        name = unnamed(position) if cell is None else " ".join(str(cell).split())
        while name in names:
            name = f"{name} ({position + 1})"
        names[name] = None
    return list(names)


def numbered_rows(rows: Sequence[Any], keep_blank: bool) -> Iterator[tuple[int, Any]]:
    """Rows with their numbers from 0. Blank ones count, unless they only space out the others or end the file."""
    filled = [place for place, row in enumerate(rows) if row]
    if len(filled) > 2 and all(after - before > 1 for before, after in pairwise(filled)):
        return enumerate(rows[place] for place in filled)
    return ((place, rows[place]) for place in (range(filled[-1] + 1) if filled and keep_blank else filled))


def read_table(rows: Sequence[Row], options: ReadOptions) -> Corpus:
    head = rows[:HEAD_ROWS]
    place = find_header(head, options)
    header, start = ([], 0) if place is None else (rows[place], place + 1)
    body = rows[start:]
    if len(header) > 1 and (repeats := body.count(header)):
        log.warning("skipped %d rows that repeat the header", repeats)
        body = [[] if row == header else row for row in body]
    names = column_names(header, max(map(len, body), default=0))
    # In a single column, a blank row is the only way to write an empty document.
    numbered = numbered_rows(body, keep_blank=len(names) == 1)
    corpus = read_records(((number, dict(zip_longest(names, row))) for number, row in numbered), options, names)

    titles = sum(map(bool, rows[: place or 0]))
    if titles:
        log.info("took row %d as the header, and skipped %d rows of title above it", start, titles)
    if place is not None and len(names) == 1 and find_named_header(head, options) is None:
        log.warning("took %r as a header; if it is a document, put a row that says 'text' above it", names[0])
    corpus.reading |= {"header_row": start or None, "title_rows": titles, "blank_rows": len(body) - len(corpus)}
    return corpus
