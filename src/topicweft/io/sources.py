"""From a path or a stream to the files in it and their text, within limits that a small file cannot get around."""

import bz2
import codecs
import gzip
import io
import logging
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import chardet

from topicweft.errors import InputError
from topicweft.settings.reading import LIMITS, Allowance, check_limit

log = logging.getLogger(__name__)

_CHUNK = 2**16
_DECOMPRESSORS: dict[str, Callable[..., Any]] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}
_SIGNATURE = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<bzip2>BZh[1-9](?:1AY&SY|\x17rE8P))|(?P<xz>\xfd7zXZ)|(?P<tar>(?s:.){257}ustar *\x00)"
    rb"|(?P<zip>PK\x03\x04|PK\x05\x06)|(?P<parquet>PAR1[\x00-\x1f])|(?P<xls>\xd0\xcf\x11\xe0)"
    # A download may have bytes before its header. A text may quote the header, so then the first object must follow.
    rb"|(?P<pdf>%PDF-|(?s:.)*?%PDF-\d\.\d\s+(?:%[^\r\n]*\s+)*\d+ \d+ obj)"
)
# A part that marks each kind. Word Online calls its main part document2.xml.
_ZIP_KINDS = {r"word/[^/]+\.xml": "docx", r"ppt/[^/]+\.xml": "pptx", r"\[Content_Types\]\.xml": "xlsx"}


class NotTextError(InputError):
    """A file is binary, and of no kind that we read."""


@dataclass(frozen=True)
class Source:
    name: str
    file: IO[bytes]  # seekable, and not compressed
    kind: str  # what its first bytes show, or "text"
    allowance: Allowance
    packing: tuple[str, ...]  # the compressions and archives around it, from the outside in


def suffix_of(name: str) -> str:
    return PurePosixPath(re.sub(r"(?i)\.(?:gz|gzip|bz2|xz)$", "", name)).suffix.lower()


@contextmanager
def open_source(name: str, stream: IO[Any], archive: Source | None = None, lazy: bool = False) -> Iterator[Source]:
    """Undo any compression. With `lazy`, JSON Lines of any size is decompressed as it is read."""
    lazy = lazy and not archive and "json" in suffix_of(name)
    with ExitStack() as stack:
        packing = (*archive.packing, archive.kind) if archive else ()
        is_on_disk = type(stream) is io.BufferedReader and stream.seekable() and not stream.tell()
        file = stream if is_on_disk else stack.enter_context(_copy(stream, archive))
        size = file.seek(0, os.SEEK_END)
        check_limit(0 if lazy else size, "bytes")
        allowance = archive.allowance if archive else Allowance(size)
        while (source := Source(name, file, _kind(file), allowance, packing)).kind in _DECOMPRESSORS:
            file, packing = stack.enter_context(_DECOMPRESSORS[source.kind](file)), (*packing, source.kind)
            check_limit(len(packing), "archives or compressions in one another")
            lazy = lazy and file.readline(2**26).rstrip().endswith(b"}")
            file.seek(0)
            file = file if lazy else stack.enter_context(_copy(file, source))
        check_limit(len(packing), "archives or compressions in one another")
        yield source


@contextmanager
def _copy(stream: IO[Any], packed: Source | None) -> Iterator[IO[bytes]]:
    """A seekable copy of a stream of bytes or text. `packed` is what the stream unpacks, if anything."""
    with SpooledTemporaryFile(2**26) as copy:
        while chunk := stream.read(_CHUNK):
            copy.write(chunk.encode("utf-8", "replace") if isinstance(chunk, str) else chunk)
            check_limit(copy.tell(), "bytes")
            if packed:  # a line takes far more memory than its bytes
                packed.allowance.spend(len(chunk) + 32 * max(chunk.count(b"\n"), chunk.count(b"\r")))
                Allowance(packed.file.tell()).spend(copy.tell())  # so far, which refuses a large bomb early
        yield copy


def _kind(file: IO[bytes]) -> str:
    file.seek(0)
    signature = _SIGNATURE.match(start := file.read(4096))
    kind = str(signature.lastgroup) if signature else "text"
    if kind == "zip":
        kind = _zip_kind(zipfile.ZipFile(file).namelist(), start)
    file.seek(0)
    return kind


def _zip_kind(names: list[str], start: bytes) -> str:
    if "META-INF/manifest.xml" in names:
        return "odt" if b"opendocument.text" in start[:100] else "ods"  # its type is stored first, and not packed
    parts = names if "[Content_Types].xml" in names else []
    return next((kind for mark, kind in _ZIP_KINDS.items() if any(re.fullmatch(mark, part) for part in parts)), "zip")


def open_zip(source: Source, xml_cost: int = 0) -> zipfile.ZipFile:
    """For a library to unpack it, first pay `xml_cost` times the sizes that it declares. zipfile reads no further."""
    archive = zipfile.ZipFile(source.file)
    source.allowance.spend(xml_cost * sum(entry.file_size for entry in archive.filelist))
    # zipfile cannot bound the memory of other methods.
    if any(entry.flag_bits & 1 or entry.compress_type not in (0, zipfile.ZIP_DEFLATED) for entry in archive.filelist):
        raise InputError("it has a password or an unusual compression method; unpack it first")
    return archive


def members(source: Source | Path) -> Iterator[tuple[str, Any]]:
    """The path of each file in a folder or an archive, with a way to open it, or None for a link or a device."""
    if isinstance(source, Path):
        for parent, folders, files in os.walk(source, onerror=_refuse):
            folders[:] = [name for name in folders if not name.startswith(".")]
            links = [name for name in folders if Path(parent, name).is_symlink()]
            for path in (Path(parent, name) for name in files + links):
                yield path.relative_to(source).as_posix(), partial(path.open, "rb") if path.is_file() else None
    elif source.kind == "tar":
        tar = tarfile.TarFile(fileobj=source.file)
        for member in (member for member in tar if not member.isdir()):
            yield member.name.removeprefix("./"), partial(tar.extractfile, member) if member.isfile() else None
    else:
        archive = open_zip(source)
        for entry in (entry for entry in archive.filelist if not entry.filename.endswith(("/", "\\"))):
            # macOS writes UTF-8 names without saying so.
            name = entry.filename.encode("utf-8" if entry.flag_bits & 0x800 else "cp437").decode(errors="replace")
            yield (entry.filename if "\ufffd" in name else name).replace("\\", "/"), partial(archive.open, entry)


def _refuse(error: OSError) -> None:
    raise InputError(f"cannot open {error.filename}: {error.strerror}")


@contextmanager
def naming_errors(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{name[:300]}: {error}") from error
    except (OSError, EOFError, UnicodeError, lzma.LZMAError, zlib.error, zipfile.BadZipFile, tarfile.TarError) as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or cut off ({error})"
        raise InputError(f"{name[:300]}: {cause}") from error


@contextmanager
def open_text(source: Source, encoding: str | None, reading: dict[str, Any]) -> Iterator[IO[str]]:
    """The file as text, with "\\n" for every line end. `reading` gains the encoding."""
    file: Any = source.file
    has_mark = file.read(3).startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    file.seek(0)
    if encoding and not has_mark:  # a byte-order mark is surer than the user's word
        encoding = re.sub(r"^utf-(16|32)$", r"utf-\1-le", codecs.lookup(encoding).name)
    else:
        # Plain ASCII says nothing of an encoding, and the first accent may come late in a file too large to hold.
        chunks = iter(partial(file.read, _CHUNK), b"")
        sample = next(chunks, b"") + b"".join(islice((chunk for chunk in chunks if not chunk.isascii()), 64))
        guess = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(sample) + 1)
        if guess["encoding"] is None:
            raise NotTextError("it is a binary file of no kind that can be read; if it is text, give --encoding")
        encoding = codecs.lookup(guess["encoding"].replace("ascii", "utf-8")).name
        if not encoding.startswith("utf-") and encoding not in reading.get("encoding", "").split(", "):
            log.warning("%s was read as %s, a guess; if its letters look wrong, give --encoding", source.name, encoding)
    reading["encoding"] = ", ".join(dict.fromkeys([*reading.get("encoding", encoding).split(", "), encoding]))
    text = io.TextIOWrapper(file, encoding)
    try:
        text.seek(0)
        yield text
    except UnicodeDecodeError as error:
        place = file.tell() - len(error.object) + error.start
        raise InputError(f"byte {place:,} is not valid {encoding}; mend it, or give another --encoding") from None
    finally:
        text.detach()


def lines_of(text: IO[str]) -> Iterator[str]:
    """Every line from the start, with its end, and without the marks that joining files and DOS leave behind."""
    text.seek(0)
    longest = LIMITS["characters in one document or line"]
    for line in iter(partial(text.readline, longest + 1), ""):
        if len(line) > longest:
            check_limit(len(line), "characters in one document or line")
        if line := line.lstrip("\ufeff").rstrip("\x1a\0"):
            yield line
