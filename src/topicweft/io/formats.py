"""What each format holds, as rows of cells, records or one text. Heavy libraries are imported where they are used."""

import json
import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import groupby, islice
from typing import IO, Any

from topicweft.corpus import Document
from topicweft.corpus.metadata import column_names, plain_name
from topicweft.errors import InputError, TopicweftError, listing
from topicweft.io.citations import TAGGINGS, citation_format, citation_records
from topicweft.io.delimited import DECLARATION, delimited_rows, find_separator
from topicweft.io.headers import HEAD_ROWS
from topicweft.io.records import TEXT_NAMES, Record, Records
from topicweft.io.sources import NotTextError, Source, lines_of, open_text, open_zip, suffix_of
from topicweft.io.speech import chat_records, speech_format, subtitle_records
from topicweft.io.tables import numbered_rows, table_records
from topicweft.io.workbooks import workbook_rows
from topicweft.settings.reading import LIMITS, ReadOptions, check_limit

log = logging.getLogger(__name__)

_JSON_START = re.compile(r'\s*(?:\{\s*(?:"[^"\n]*"\s*:|\})|\[\s*(?:\{|\[\s*["\[]|"(?:[^"\\]|\\.)*+"\s*[,\]]|\]\s*$))')
_JSON_DECODER, _JSON_VALUE = json.JSONDecoder(strict=False), re.compile(r"[^\s\ufeff\x1a\0]")


@contextmanager
def file_records(source: Source, options: ReadOptions, reading: dict[str, Any], default: str = "") -> Iterator[Records]:
    """The records of one file. One that is the whole file has None for its number. `default` is plain text's format."""
    reading |= {"compression": ", ".join(source.packing)} if source.packing else {}
    if source.kind == "text":
        with open_text(source, options.encoding, reading) as text:
            reading["format"] = _text_format(text, suffix_of(source.name), options, default)
            yield _text_records(text, options, reading, default == "text")
        return
    reading["format"] = source.kind
    try:
        if source.kind == "parquet":
            records = _parquet_records(source)
        elif source.kind in ("docx", "pdf"):
            whole = _document_text(source)
            is_split = options.format == "lines"
            records = _line_records(whole.split("\n\n"), options, reading) if is_split else [(None, {"text": whole})]
        elif source.kind in ("xlsx", "xls", "ods") and default != "text":
            records = table_records(workbook_rows(source, options, reading), options, reading)
        elif source.kind in ("pptx", "odt"):
            raise NotTextError(f"{source.kind} files cannot be read; save it as .docx or PDF")
        else:
            raise NotTextError("it is a workbook or an archive, where one document or table should be")
    except (TopicweftError, MemoryError):
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        causes = "it may be damaged, have a password, or be another program's file"
        raise InputError(f"it is not a sound {source.kind} file ({error}); {causes}") from error
    yield records


def _text_format(text: IO[str], suffix: str, options: ReadOptions, default: str) -> str:
    start = text.read(2**16).lstrip("\ufeff")
    if options.format in ("xlsx", "parquet"):
        raise InputError(f"it is not {options.format} but plain text; give another --format, such as csv or lines")
    may_be_export = not options.format and default != "csv" and "json" not in suffix and suffix not in (".csv", ".tsv")
    if may_be_export and (form := citation_format(start) or speech_format(start, default == "text")):
        return form
    if options.format or default == "text":
        return options.format or default
    if "json" in suffix or _JSON_START.match(start):
        return "jsonl" if suffix in (".jsonl", ".ndjson") else "json"
    if suffix in (".html", ".htm") or (suffix in ("", ".txt") and re.match(r"(?is)\s*(?:<[!?].{0,400})?<html", start)):
        return "text"
    if suffix == ".xml" or re.match(r"(?i)\s*(?:<\?xml|<!doctype html|<html|\{\\rtf)", start):
        raise InputError("it is XML, HTML or RTF; save it as CSV or .xlsx, or give --format text for one document")
    choices = (options.separator, options.text_column, options.id_column, options.label_column, options.header_row)
    if default or suffix in (".csv", ".tsv", ".tab", ".psv") or DECLARATION.match(start) or set(choices) != {None}:
        return "tsv" if suffix in (".tsv", ".tab") else "csv"
    return "csv" if find_separator(list(islice(lines_of(text), HEAD_ROWS)), options)[1] else "lines"


def _text_records(text: IO[str], options: ReadOptions, reading: dict[str, Any], is_one_document: bool) -> Records:
    if reading["format"] in ("json", "jsonl"):
        return _json_records(text, options, reading)
    if reading["format"] in TAGGINGS:
        return citation_records("".join(lines_of(text)), reading["format"])
    if reading["format"] in ("subtitles", "chat"):
        read = subtitle_records if reading["format"] == "subtitles" else chat_records
        records = list(read("".join(lines_of(text))))
        if is_one_document and not any("date" in record for _, record in records):  # one recording among others
            return [(None, {"text": "\n\n".join(record["text"] for _, record in records)})]
        return records
    if reading["format"] == "text":
        text.seek(0)
        return [(None, {"text": text.read(LIMITS["characters in one document or line"] + 1)})]
    lines = list(islice(lines_of(text), LIMITS["documents"] + 1))
    check_limit(len(lines), "documents")
    if reading["format"] == "lines":
        return _line_records(lines, options, reading)
    return table_records(delimited_rows(lines, options, reading), options, reading)


def _line_records(lines: list[str], options: ReadOptions, reading: dict[str, Any]) -> Records:
    lines = [line.strip() for line in lines]
    if options.sentence_per_line:
        lines = ["\n".join(run) for is_filled, run in groupby(lines, key=bool) if is_filled]
    numbered = numbered_rows(lines, keep_blank=True)
    reading["blank_rows"] = len(lines) - len(numbered)
    return ((number, {"text": line}) for number, line in numbered)


def as_record(value: Any) -> Record:
    """An item of a list or of a JSON file: a record, a text, or a list of sentences."""
    if isinstance(value, Document):
        return {name: getattr(value, name) for name in ("id", "sentences", "labels", "sentence_labels")}
    return value if isinstance(value, Mapping) else {"sentences" if isinstance(value, list | tuple) else "text": value}


def mapping_records(mapping: Mapping[Any, Any], options: ReadOptions) -> Records:
    """One document, a list of them under some key, a table by columns, or documents by id."""
    text_names = TEXT_NAMES | {plain_name(options.text_column or "text")}
    texts = [value for name, value in mapping.items() if plain_name(name) in text_names]
    lists = {str(name): value for name, value in mapping.items() if isinstance(value, list) and value}
    tables = [name for name, value in lists.items() if isinstance(value[0], dict)]
    if "columns" in lists and "data" in lists and all(isinstance(row, list) for row in lists["data"]):
        return enumerate(dict(zip(column_names(lists["columns"]), row, strict=False)) for row in lists["data"])
    if isinstance(mapping.get("text"), str) or isinstance(lists.get("sentences", [None])[0], str):
        return [(0, mapping)]
    tables = [
        name for name in tables if plain_name(name) in text_names | {"data", "records", "rows", "items"}
    ] or tables
    if len(tables) > 1:
        raise InputError(f"it holds several lists of records, {listing(tables)}; save one of them on its own")
    if texts and len(lists) == len(mapping) and not tables:
        if len(set(map(len, lists.values()))) > 1:
            raise InputError(f"the lists {listing(list(lists))} differ in length, so they make no table")
        return enumerate(dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True))
    if texts and all(isinstance(column, dict) for column in mapping.values()):
        rows = dict.fromkeys(row for column in mapping.values() for row in column)
        return ((row, {name: column.get(row) for name, column in mapping.items()}) for row in rows)
    if not tables and {str, list} & set(map(type, texts)) == {str}:
        return [(0, mapping)]
    if tables or len(lists) == 1:
        return enumerate(map(as_record, lists[(tables or list(lists))[0]]))
    return ((name, as_record(value)) for name, value in mapping.items())


def _json_records(text: IO[str], options: ReadOptions, reading: dict[str, Any]) -> Records:
    """The content tells JSON from JSON Lines, since the two are often misnamed. The latter is read line by line."""
    try:
        first, _ = islice(filter(str.strip, lines_of(text)), 2)
        json.loads(first, strict=False)
    except (ValueError, RecursionError):
        text.seek(0)
        values = list(_json_values(text.read(), 1))
        if len(values) == 1 and isinstance(values[0], dict) and reading["format"] != "jsonl":
            return mapping_records(values[0], options)
        return enumerate(map(as_record, values[0] if len(values) == 1 and isinstance(values[0], list) else values))
    reading["format"] = "jsonl"
    each = (value for number, line in enumerate(lines_of(text), 1) for value in _json_values(line.rstrip(), number))
    return enumerate(map(as_record, each))


def _json_values(text: str, line: int) -> Iterator[Any]:
    end = 0
    while start := _JSON_VALUE.search(text, end):
        try:
            value, end = _JSON_DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            cause = "too many levels of nesting" if isinstance(error, RecursionError) else getattr(error, "msg", error)
            found, origin = (line + text.count("\n", 0, at) for at in (getattr(error, "pos", end), start.start()))
            raise InputError(
                f"line {found:,} is not valid JSON ({cause}); its value starts on line {origin:,}"
            ) from None
        yield value


def _document_text(source: Source) -> str:
    """All the text of a Word document or a PDF."""
    if source.kind == "docx":
        from topicweft.io.word import word_text

        open_zip(source, xml_cost=5)  # it is held as a tree
        return word_text(source.file)
    import pypdfium2

    pages = []
    content = source.file.read()
    with pypdfium2.PdfDocument(content[content.index(b"%PDF-") :]) as document:
        for page in document:
            pages.append(page.get_textpage().get_text_range())
            source.allowance.spend(len(pages[-1]))
            page.close()
    if blank := sum(not page.strip() for page in pages):
        log.warning("%d of the %d pages of %s have no text layer; a scan needs OCR", blank, len(pages), source.name)
    return re.sub("[\x02\ufffe]", "-\n", "\n".join(pages).replace("\r\n", "\n"))  # PDFium's hyphens at line ends


def _parquet_records(source: Source) -> Records:
    import pyarrow.parquet as pq

    layout = pq.read_metadata(source.file)
    check_limit(layout.num_rows, "documents")
    for group in map(layout.row_group, range(layout.num_row_groups)):
        chunks = map(group.column, range(group.num_columns))
        source.allowance.spend(sum(max(chunk.total_uncompressed_size, 4 * chunk.num_values) for chunk in chunks))
    # A repeated string is stored once. Read as dictionaries, the strings can be measured before they are copied.
    paths = [layout.schema.column(place).path for place in range(layout.num_columns)]
    for batch in pq.ParquetFile(source.file, read_dictionary=paths).iter_batches(use_threads=False):
        source.allowance.spend(sum(map(_string_bytes, batch.columns)))
    rows = (row for batch in pq.ParquetFile(source.file).iter_batches(use_threads=False) for row in batch.to_pylist())
    return [(row.pop("__index_level_0__", number), row) for number, row in enumerate(rows)]


def _string_bytes(array: Any) -> int:
    import pyarrow as pa
    import pyarrow.compute as pc

    if isinstance(array, pa.DictionaryArray) and re.search("string|binary", str(array.type)):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    children = array.flatten() if isinstance(array, pa.StructArray) else [array.values] if array.type.num_fields else []
    return sum(map(_string_bytes, children))
