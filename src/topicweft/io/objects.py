"""Read Python's and pandas's containers, which is also what JSON parses to."""

from collections.abc import Iterable, Mapping
from typing import Any

from topicweft.corpus import Corpus
from topicweft.errors import InputError
from topicweft.io.columns import TEXT_NAMES, listing, plain_name
from topicweft.io.records import as_record, read_records
from topicweft.io.tables import column_names
from topicweft.settings.reading import ReadOptions


def read_items(items: Iterable[Any], options: ReadOptions) -> Corpus:
    return read_records(enumerate(map(as_record, items)), options)


def read_mapping(mapping: Mapping[Any, Any], options: ReadOptions) -> Corpus:
    """One document, a list of them under some key, a table by columns, or documents by id."""
    names = {plain_name(name): name for name in mapping}
    text_names = TEXT_NAMES | {plain_name(options.text_column or "text")}
    texts = [mapping[name] for plain, name in names.items() if plain in text_names]
    lists = {str(name): value for name, value in mapping.items() if isinstance(value, list) and value}
    tables = [name for name, value in lists.items() if isinstance(value[0], dict)]
    values = list(mapping.values())

    if "columns" in lists and "data" in lists and isinstance(lists["data"][0], list):
        columns = column_names(lists["columns"])
        return read_items((dict(zip(columns, _row(row), strict=False)) for row in lists["data"]), options)
    if isinstance(mapping.get("text"), str) or isinstance(next(iter(lists.get("sentences", ())), None), str):
        return read_items([mapping], options)
    if tables:
        usual = [name for name in tables if plain_name(name) in text_names | {"data", "records", "rows", "items"}]
        if len(usual or tables) > 1:
            raise InputError(f"it holds several lists of records, {listing(tables)}; save one of them on its own")
        return read_items(lists[(usual or tables)[0]], options)
    if lists and len(lists) == len(mapping) and texts:
        if len({len(value) for value in values}) > 1:
            raise InputError(f"the lists {listing(list(lists))} differ in length, so they make no table")
        return read_items((dict(zip(lists, row, strict=True)) for row in zip(*values, strict=True)), options)
    if texts and all(isinstance(value, dict) for value in values):
        rows = dict.fromkeys(row for column in values for row in column)
        return read_records(((row, {str(name): mapping[name].get(row) for name in mapping}) for row in rows), options)
    if any(isinstance(text, str) for text in texts) and not any(isinstance(text, list) for text in texts):
        return read_items([mapping], options)
    if len(lists) == 1:
        return read_items(next(iter(lists.values())), options)
    return read_records(((name, as_record(value)) for name, value in mapping.items()), options)


def _row(row: Any) -> list[Any]:
    return row if isinstance(row, list) else [row]


def read_frame(frame: Any, options: ReadOptions) -> Corpus:
    """A DataFrame or a Series. Its index gives the ids, unless a column does."""
    if frame.ndim == 1:
        return read_records(zip(frame.index, map(as_record, frame.tolist()), strict=True), options)
    names = column_names(list(frame.columns))
    records = (dict(zip(names, row, strict=True)) for row in frame.itertuples(index=False, name=None))
    if options.id_column is not None and options.id_column == frame.index.name and options.id_column not in names:
        options = options.model_copy(update={"id_column": None})
    return read_records(zip(frame.index, records, strict=False), options, names)
