"""Open an input as a seekable file, undo its compression, and tell its kind from its first bytes."""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from topicweft.errors import InputError
from topicweft.io import limits
from topicweft.io.decoding import CHUNK_BYTES, BinaryFileError

DAMAGE = (OSError, EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile, tarfile.TarError)
_IN_MEMORY_BYTES = 2**26
_COMPRESSED_SUFFIX = re.compile(r"\.(?:gz|gzip|bz2|xz)$", re.IGNORECASE)
_DECOMPRESSORS: dict[str, Callable[..., Any]] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}
_KINDS = {
    rb"\x1f\x8b": "gzip",
    rb"BZh[1-9](?:1AY&SY|\x17rE8P)": "bzip2",
    rb"\xfd7zXZ\x00": "xz",
    rb"PK(?:\x03\x04|\x05\x06)": "zip",
    rb"PAR1[\x00-\x1f]": "parquet",
    rb"(?s).{257}ustar(?:\x00|  \x00)": "tar",
}
_UNREADABLE = {
    rb"%PDF-": "a PDF; save its text as .txt",
    rb"\xd0\xcf\x11\xe0": "an old (.xls, .doc) or password-protected Office file; save it as plain .xlsx, CSV or .txt",
    rb"\{\\rtf": "an RTF document; save it as .txt",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "a 7z, RAR or Zstandard archive; unpack it first",
    rb"SQLite format 3\x00": "an SQLite database; export the table as CSV",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image, not text",
}
_UNREADABLE_ZIPS = {
    "word/document.xml": "a Word document (.docx); save it as .txt",
    "ppt/presentation.xml": "a PowerPoint file; save its text as .txt",
    "xl/workbook.bin": "a binary workbook (.xlsb); save it as .xlsx or CSV",
    "META-INF/manifest.xml": "an OpenDocument file; save it as .xlsx, CSV or .txt",
    "Index/Document.iwa": "a Numbers or Pages file; export it as .xlsx, CSV or .txt",
}


@dataclass(frozen=True)
class Input:
    name: str
    file: IO[bytes]
    allowance: limits.Allowance
    packing: tuple[str, ...] = ()  # the compressions and archives around it, from the outside in

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)

    def inner(self, name: str, file: IO[bytes], packing: str) -> "Input":
        limits.check_limit(len(self.packing) + 1, limits.MAX_PACKING_DEPTH, "archives or compressions in one another")
        return replace(self, name=name, file=file, packing=(*self.packing, packing))


def without_compression(name: str) -> str:
    return _COMPRESSED_SUFFIX.sub("", name)


def suffix_of(name: str) -> str:
    return PurePosixPath(without_compression(name)).suffix.lower()


@contextmanager
def spooled(stream: IO[Any], packed: Input | None = None) -> Iterator[IO[bytes]]:
    """A seekable copy of a stream, of bytes or of text. `packed` is what the stream decompresses, if anything."""
    with SpooledTemporaryFile(_IN_MEMORY_BYTES) as copy:
        while chunk := stream.read(CHUNK_BYTES):
            limits.check_limit(copy.tell(), limits.MAX_BYTES, "bytes")
            if packed:
                packed.allowance.spend(len(chunk))
                limits.Allowance(packed.file.tell()).spend(copy.tell())  # so far, which refuses a large bomb early
            copy.write(chunk.encode("utf-8", "replace") if isinstance(chunk, str) else chunk)
        yield copy


@contextmanager
def open_stream(name: str, stream: IO[Any]) -> Iterator[Input]:
    with spooled(stream) as copy:
        yield Input(name, copy, limits.Allowance(copy.tell()))


@contextmanager
def open_path(path: Path) -> Iterator[Input]:
    with path.open("rb") as file:
        if path.is_file():
            yield Input(path.name, file, limits.Allowance(path.stat().st_size))
        else:
            with open_stream(path.name, file) as piped:
                yield piped


@contextmanager
def unpacked(source: Input) -> Iterator[tuple[Input, str]]:
    """The input without compression, and its kind: zip, tar, xlsx, parquet or text."""
    kind = _kind(source.file)
    if kind not in _DECOMPRESSORS:
        yield source, kind
        return
    with (
        _DECOMPRESSORS[kind](source.file, "rb") as stream,
        spooled(stream, source) as copy,
        unpacked(source.inner(source.name, copy, kind)) as result,
    ):
        yield result


@contextmanager
def open_unspooled(path: Path) -> Iterator[tuple[IO[bytes], str]]:
    """A file of any size, decompressed as it is read, and its kind. Each seek backwards starts again."""
    with path.open("rb") as file:
        kind = _kind(file)
        if kind not in _DECOMPRESSORS:
            yield file, kind
            return
        with _DECOMPRESSORS[kind](file, "rb") as stream:
            yield stream, _kind(stream)


def _kind(file: IO[bytes]) -> str:
    file.seek(0)
    head = file.read(512)
    file.seek(0)
    for pattern, description in _UNREADABLE.items():
        if re.match(pattern, head):
            raise BinaryFileError(f"it is {description}")
    kind = next((kind for pattern, kind in _KINDS.items() if re.match(pattern, head)), "text")
    if kind != "zip":
        return kind
    with zipfile.ZipFile(file) as archive:
        names = set(archive.namelist())
    for name, description in _UNREADABLE_ZIPS.items():
        if name in names:
            raise BinaryFileError(f"it is {description}")
    return "xlsx" if "[Content_Types].xml" in names else "zip"


def open_zip(source: Input) -> zipfile.ZipFile:
    """Check the sizes that a zip declares before anything is unpacked. zipfile reads no further than those."""
    archive = zipfile.ZipFile(source.file)
    members = archive.infolist()
    limits.check_limit(len(members), limits.MAX_FILES, "files")
    source.allowance.spend(sum(member.file_size for member in members))
    if any(member.flag_bits & 1 for member in members):
        raise InputError("it is protected by a password; unpack it first")
    # zipfile cannot bound the memory of the other methods.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise InputError("it is a zip with an unusual compression method; unpack it first")
    return archive
