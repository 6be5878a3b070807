"""Work out a file's encoding, and read it as text."""

import codecs
import io
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from topicweft.errors import InputError, SettingsError
from topicweft.files import StrPath
from topicweft.io import limits

log = logging.getLogger(__name__)

MIXED = "utf-8 mixed with cp1252"
CHUNK_BYTES = 2**20
_SAMPLE_BYTES = 2**16
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_HIGH_BYTES_IN_CONTEXT = re.compile(rb"[\x80-\xff](?:[\x00-\x7f]{0,80}[\x80-\xff]){0,200}")
# What Western text does not have: runs of accented letters, capitals after small letters, symbols inside words.
_NOT_WESTERN = re.compile(
    r"[\xc0-\xff]{4}|[a-z][\xc0-\xd6\xd8-\xde\u0152\u0160\u0178\u017d]|[\ufffd\u0192\u02c6\u02dc\u2021]"
    r"|[A-Za-z][\xa1-\xa9\xac\xaf\xb1\xb3\xb6\xb8\xb9\xbc-\xbf\u201a\u201e\u2020\u2030][a-z]|[\xa1-\xff]{2}[\xa1-\xa9\xbc-\xbf]"
)
_ENOUGH_EVIDENCE = 40  # bytes outside ASCII; on fewer, chardet's guess among Latin alphabets is worth little


def _as_western(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("topicweft-western", _as_western)


class BinaryFileError(InputError):
    """A file holds no text."""


def find_encoding(file: IO[bytes], declared: str | None = None) -> str:
    """A byte-order mark decides, then the user's word, then strict UTF-8, and only then a guess."""
    file.seek(0)
    head = file.read(_SAMPLE_BYTES)
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    if declared and not head.startswith(codecs.BOM_UTF8):
        return _checked(file, declared)
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(len(head) / 20, 10 * min(even, odd), 1):
        return "utf-16-le" if odd > even else "utf-16-be"
    if len(_CONTROL.findall(head)) > max(3, len(head) / 50):
        raise BinaryFileError("it is a binary file, not text; if it is text, name its encoding with --encoding")
    bad_byte = _first_bad_byte(file, "utf-8")
    if bad_byte is None:
        return "utf-8"
    file.seek(max(0, bad_byte - CHUNK_BYTES // 2))
    return _guess(file.read(CHUNK_BYTES))


def _checked(file: IO[bytes], declared: str) -> str:
    try:
        "".encode(declared)
    except (LookupError, ValueError):
        raise SettingsError(f"--encoding {declared!r} is unknown; try utf-8, utf-16 or cp1252") from None
    encoding = codecs.lookup(declared).name
    encoding = {"utf-16": "utf-16-le", "utf-32": "utf-32-le"}.get(encoding, encoding)  # the file has no mark
    bad_byte = _first_bad_byte(file, encoding)
    if bad_byte is not None:
        raise InputError(f"byte {bad_byte:,} is not valid {declared}; give another --encoding, or none")
    return encoding


def _first_bad_byte(file: IO[bytes], encoding: str) -> int | None:
    file.seek(0)
    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        for chunk in iter(partial(file.read, CHUNK_BYTES), b""):
            decoder.decode(chunk)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        return file.tell() - len(error.object) + error.start
    return None


def _guess(sample: bytes) -> str:
    as_utf8 = sample.decode("utf-8", "replace")
    invalid = as_utf8.count("\ufffd")
    valid = len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) - invalid
    if valid >= invalid or sample.startswith(codecs.BOM_UTF8):
        return MIXED
    spans = [found.span() for found in _HIGH_BYTES_IN_CONTEXT.finditer(sample)]
    evidence = b" ".join(sample[max(0, start - 40) : end + 40] for start, end in spans)[:_SAMPLE_BYTES]
    high_bytes = len(evidence) - len(evidence.decode("ascii", "ignore"))
    looks_western = len(_NOT_WESTERN.findall(evidence.decode("cp1252", "replace"))) <= high_bytes / 50
    if looks_western and high_bytes < _ENOUGH_EVIDENCE:
        return "cp1252"

    import chardet

    guess = chardet.detect(evidence)
    encoding = codecs.lookup(guess["encoding"] or "cp1252").name
    if looks_western:
        return encoding if encoding in ("cp1250", "iso8859-2", "cp1254", "iso8859-9", "cp1257") else "cp1252"
    return "cp1252" if encoding in ("iso8859-1", "ascii", "utf-8") else encoding


def warn_if_guessed(name: str, encoding: str) -> None:
    if encoding == MIXED or not encoding.startswith(("utf-", "cp1252")):
        log.warning("%s was read as %s, which is a guess; if its letters look wrong, give --encoding", name, encoding)


@contextmanager
def open_text(file: IO[bytes], encoding: str) -> Iterator[IO[str]]:
    """The file from its start, with "\\n" for every line end and no byte-order mark. It is left open."""
    file.seek(0)
    is_utf8 = encoding in (MIXED, "utf-8")
    buffer: Any = file
    text = io.TextIOWrapper(buffer, "utf-8-sig" if is_utf8 else encoding, "topicweft-western" if is_utf8 else "replace")
    try:
        yield text
    finally:
        text.detach()


def bounded_lines(text: IO[str]) -> Iterator[str]:
    """Lines with their ends, without the marks that joining files and DOS leave behind."""
    longest = limits.MAX_DOCUMENT_CHARACTERS
    for number, line in enumerate(iter(partial(text.readline, longest + 1), ""), 1):
        if len(line) > longest:
            limits.check_limit(len(line), longest, f"characters in line {number:,}")
        if line := line.lstrip("\ufeff").rstrip("\x1a\0"):
            yield line


def read_text(path: StrPath) -> str:
    """A small file of the user's, such as a list of words, in whatever encoding it has."""
    try:
        with Path(path).expanduser().open("rb") as stream:
            content = stream.read(limits.MAX_DOCUMENT_CHARACTERS + 1)
        limits.check_limit(len(content), limits.MAX_DOCUMENT_CHARACTERS, "bytes")
        file = io.BytesIO(content)
        encoding = find_encoding(file)
    except BinaryFileError:
        raise InputError(f"cannot read {path}: it is not a plain text file") from None
    except (OSError, InputError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error
    warn_if_guessed(str(path), encoding)
    with open_text(file, encoding) as text:
        return "".join(bounded_lines(text))
