"""Tell the format of one file, and hand it to its reader."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import IO

from topicweft.corpus import Corpus
from topicweft.errors import InputError
from topicweft.io import limits
from topicweft.io.decoding import CHUNK_BYTES, bounded_lines, find_encoding, open_text, warn_if_guessed
from topicweft.io.delimited import HEAD_LINES, looks_delimited, read_delimited
from topicweft.io.json_files import looks_like_json, read_json
from topicweft.io.parquet import read_parquet
from topicweft.io.records import read_texts
from topicweft.io.tables import numbered_rows
from topicweft.io.unpacking import Input
from topicweft.io.workbooks import read_workbook
from topicweft.settings.reading import ReadOptions

DATA_SUFFIXES = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".psv": "csv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".parquet": "parquet",
}
_SNIFFED_CHARACTERS = 2**20


def read_single_file(source: Input, kind: str, options: ReadOptions) -> Corpus:
    """`kind` is what the file's first bytes show: xlsx, parquet or text."""
    if kind == "text":
        if source.packing:
            _pay_for_lines(source)
        encoding = find_encoding(source.file, options.encoding)
        if not options.encoding:
            warn_if_guessed(source.name, encoding)
        with open_text(source.file, encoding) as text:
            form = options.format or find_format(text, source.suffix, options)
            corpus = _read_text_file(text, form, options)
        corpus.reading = {"format": form, "encoding": encoding, **corpus.reading}
    else:
        corpus = (read_workbook if kind == "xlsx" else read_parquet)(source, options)
        corpus.reading = {"format": kind, **corpus.reading}
    return corpus


def _pay_for_lines(source: Input) -> None:
    """A line takes far more memory than its bytes, so millions of tiny ones count as expansion too."""
    source.file.seek(0)
    while chunk := source.file.read(CHUNK_BYTES):
        source.allowance.spend(limits.BYTES_PER_LINE * max(chunk.count(b"\n"), chunk.count(b"\r")))


def whole_text(text: IO[str]) -> str:
    content = text.read(limits.MAX_DOCUMENT_CHARACTERS + 1)
    limits.check_limit(len(content), limits.MAX_DOCUMENT_CHARACTERS, "characters in one document")
    return content


def find_format(text: IO[str], suffix: str, options: ReadOptions) -> str:
    start = text.read(_SNIFFED_CHARACTERS)
    text.seek(0)
    named = DATA_SUFFIXES.get(suffix) if start else None
    if named in ("json", "jsonl"):
        return named
    if looks_like_json(start):
        return "json"
    if named in ("csv", "tsv"):
        return named
    is_markup = start.lstrip()[:14].lower().startswith(("<?xml", "<!doctype html", "<html"))
    if suffix in (".html", ".htm") or (is_markup and suffix in ("", ".txt") and "<html" in start[:500].lower()):
        return "text"
    if is_markup or suffix == ".xml":
        raise InputError("it is XML or HTML; save it as CSV or .xlsx, or give --format text to read it as one document")
    table_options = (options.separator, options.text_column, options.id_column, options.label_column)
    if any(option is not None for option in table_options):
        return "csv"
    if looks_delimited(list(islice(bounded_lines(text), HEAD_LINES)), options):
        return "csv"
    return named or "lines"


def _read_text_file(text: IO[str], form: str, options: ReadOptions) -> Corpus:
    text.seek(0)
    if form in ("xlsx", "parquet"):
        raise InputError(f"it is not {form} but plain text; give another --format, such as csv or lines")
    if form in ("json", "jsonl"):
        return read_json(text, options, named_lines=form == "jsonl")
    if form == "text":
        return read_texts([(0, whole_text(text))], options)
    lines = []
    for line in bounded_lines(text):
        lines.append(line)
        if len(lines) > limits.MAX_DOCUMENTS:
            limits.check_limit(len(lines), limits.MAX_DOCUMENTS, "lines")
    if form in ("csv", "tsv"):
        corpus = read_delimited(lines, options)
        corpus.reading["format"] = "tsv" if corpus.reading["separator"] == "\t" else "csv"
        return corpus
    lines = [line.strip() for line in lines]
    if options.sentence_per_line:
        return read_texts(enumerate(_paragraphs(lines)), options)
    corpus = read_texts(numbered_rows(lines, keep_blank=True), options)
    corpus.reading["blank_rows"] = len(lines) - len(corpus)
    return corpus


def _paragraphs(lines: Sequence[str]) -> Iterator[str]:
    return ("\n".join(run) for is_filled, run in groupby(lines, key=bool) if is_filled)
