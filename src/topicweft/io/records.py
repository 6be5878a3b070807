"""Turn records, whatever file they came from, into documents."""

import ast
import json
import logging
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from topicweft.corpus import Corpus, Document
from topicweft.errors import InputError
from topicweft.io import limits
from topicweft.io.columns import Columns, Record, choose_columns, plain_name
from topicweft.io.markup import strip_html
from topicweft.progress import progress
from topicweft.settings.reading import ReadOptions
from topicweft.text.sentences import split_lines, split_sentences

log = logging.getLogger(__name__)

Item = TypeVar("Item")
Numbered = tuple[int | str, Record]  # a record, after the id that it gets if it has none
SAMPLE_SIZE = 1_000
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\ufeff]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_LABEL_SEPARATORS = ";|\n,"


class Draft(NamedTuple):
    """What a fit needs of a document, before the slow work of splitting it."""

    text: str | tuple[str, ...]  # or its sentences, where they were given
    labels: tuple[str, ...]


def read_records(records: Iterable[Numbered], options: ReadOptions, names: list[str] | None = None) -> Corpus:
    """`names` are a table's columns. Without them, the records' own keys count."""
    records = iter(records)
    head = list(islice(records, SAMPLE_SIZE))
    if not head:
        return Corpus([])
    records, names, columns = _lay_out(head, records, options, names)
    reading = {
        "columns": names,
        "text_column": columns.text if columns.text in names else columns.sentences,
        "id_column": columns.id if columns.id in names else None,
        "label_column": columns.labels if columns.labels in names else None,
    }
    return Corpus(_documents(records, columns, options), reading)


def read_drafts(records: Iterator[Numbered], options: ReadOptions) -> Iterator[Draft]:
    """As `read_records`, but one at a time and in any number."""
    if head := list(islice(records, SAMPLE_SIZE)):
        rest, _, columns = _lay_out(head, records, options, None)
        yield from _converted(rest, columns, lambda record, _: _draft(record, columns))


def sentences_of(text: str | Iterable[str], options: ReadOptions) -> tuple[str, ...]:
    """Of a draft's text."""
    if not isinstance(text, str):
        return tuple(text)
    text = unicodedata.normalize("NFC", _CONTROL.sub(" ", _COLOUR_CODE.sub("", strip_html(text))))
    return tuple(split_lines(text) if options.sentence_per_line else split_sentences(text, options.language))


def _lay_out(
    head: list[Numbered], records: Iterator[Numbered], options: ReadOptions, names: list[str] | None
) -> tuple[Iterator[Numbered], list[str], Columns]:
    """All the records, the names of their fields, and the part that each plays, judged by the first few."""
    records = chain(head, records)
    sample = [record for _, record in head]
    if names is None:
        if any(map(_has_nested_fields, sample)):
            records = ((number, dict(_flattened(record))) for number, record in records)
            sample = [dict(_flattened(record)) for record in sample]
        names = list(dict.fromkeys(str(name) for record in sample for name in record))
    limits.check_limit(len(names), limits.MAX_COLUMNS, "columns")
    return records, names, choose_columns(names, sample, options)


def read_texts(texts: Iterable[tuple[int | str, str]], options: ReadOptions) -> Corpus:
    """Documents from ids and texts."""
    columns = Columns("text", "id", "labels", None, "sentence_labels")
    return Corpus(_documents(((name, {"text": text}) for name, text in texts), columns, options))


def as_record(value: Any) -> Record:
    """An item of a list or of a JSON file: a record, a text, or a list of sentences."""
    if isinstance(value, dict | Mapping):
        return value
    if isinstance(value, Document):
        return {name: getattr(value, name) for name in ("id", "sentences", "labels", "sentence_labels")}
    return {"sentences": value} if isinstance(value, list | tuple) else {"text": value}


def _has_nested_fields(record: Record) -> bool:
    return any(isinstance(value, dict) for value in record.values())


def _flattened(record: Record, prefix: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    limits.check_limit(depth, limits.MAX_JSON_DEPTH, "levels of nesting")
    for name, value in record.items():
        if isinstance(value, dict) and (prefix or name not in ("text", "sentences", "id", "labels")):
            yield from _flattened(value, f"{prefix}{name}.", depth + 1)
        else:
            yield f"{prefix}{name}", value


def _documents(records: Iterable[Numbered], columns: Columns, options: ReadOptions) -> Iterator[Document]:
    documents = _converted(records, columns, lambda record, default_id: _document(record, default_id, columns, options))
    for count, document in enumerate(documents, 1):
        yield document
        if count % SAMPLE_SIZE == 0:
            limits.check_limit(count, limits.MAX_DOCUMENTS, "documents")


def _converted(records: Iterable[Numbered], columns: Columns, convert: Callable[[Record, str], Item]) -> Iterator[Item]:
    without_text = 0
    with progress("Reading documents") as advance:
        for count, (number, record) in enumerate(records, 1):
            if columns.text not in record and columns.sentences not in record:
                record = _respelled(record, columns)
                without_text += columns.text not in record
            try:
                yield convert(record, str(number))
            except InputError as error:
                raise InputError(f"record {count:,}: {error}") from None
            if count % SAMPLE_SIZE == 0:
                advance(SAMPLE_SIZE)
    if without_text:
        log.warning("%d records have no field %r, and are kept as empty documents", without_text, columns.text)


def _respelled(record: Record, columns: Columns) -> Record:
    spelling = {plain_name(name): name for name in (columns.text, columns.id, columns.labels)}
    return {spelling.get(plain_name(name), name): value for name, value in record.items()}


def _draft(record: Record, columns: Columns) -> Draft:
    given = _items(record.get(columns.sentences)) if columns.sentences else None
    text = record.get(columns.text)
    if given is None and isinstance(text, list | tuple):
        given = text
    if given is None and text is None and columns.sentences and isinstance(record.get(columns.sentences), str):
        text = record[columns.sentences]
    if given is not None:
        return Draft(_strings(given, "sentence"), _labels(record.get(columns.labels)))
    text = _scalar(text, "text") or ""
    limits.check_limit(len(text), limits.MAX_DOCUMENT_CHARACTERS, "characters in one document")
    return Draft(text, _labels(record.get(columns.labels)))


def _document(record: Record, default_id: str, columns: Columns, options: ReadOptions) -> Document:
    text, labels = _draft(record, columns)
    name = _scalar(record.get(columns.id), "id")
    marks = _items(record.get(columns.sentence_labels))
    return Document(
        _whole(default_id) if name is None else name,
        sentences_of(text, options),
        labels,
        None if marks is None else tuple(_scalar(mark, "sentence label") for mark in marks),
    )


def _whole(text: str) -> str:
    """Half of a surrogate pair, as in an emoji that was cut in two, cannot be written to any file."""
    if text.isascii() or not _SURROGATE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _scalar(value: Any, role: str) -> str | None:
    if isinstance(value, str):
        return _whole(value)
    if isinstance(value, Mapping | list | tuple | set):
        raise InputError(f"the {role} is a list or an object, where a string should be")
    if isinstance(value, bytes):
        return value.decode("utf-8", "topicweft-western")
    if value is None or str(value) in ("nan", "<NA>", "NaT"):
        return None
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _strings(values: Iterable[Any], role: str) -> tuple[str, ...]:
    strings = tuple(values)
    try:
        "".join(strings).encode()  # the quickest proof that all are whole strings
    except (TypeError, UnicodeEncodeError):
        return tuple(_scalar(value, role) or "" for value in strings)
    return strings


def _items(value: Any) -> Iterable[Any] | None:
    """A list, also one that was written into a cell by JSON or by Python."""
    if isinstance(value, list | tuple):
        return value
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if isinstance(value, str) and value.startswith("[") and value.endswith("]"):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
                return list(parse(value))
    return value.tolist() if getattr(value, "ndim", 0) == 1 else None


def _labels(value: Any) -> tuple[str, ...]:
    if value is None:
        return ()
    if (items := _items(value)) is not None:
        return _strings((item for item in items if item is not None), "label")
    cell = _scalar(value, "label") or ""
    separator = next((mark for mark in _LABEL_SEPARATORS if mark in cell), ",")
    return tuple(dict.fromkeys(filter(None, map(str.strip, cell.split(separator)))))
