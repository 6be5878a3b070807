"""Read a file, or the files in a folder, a zip or a tar."""

import logging
import os
import re
import tarfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from topicweft.corpus import Corpus, Document
from topicweft.errors import InputError
from topicweft.io import limits
from topicweft.io.columns import listing
from topicweft.io.decoding import BinaryFileError, find_encoding, open_text, warn_if_guessed
from topicweft.io.records import read_texts
from topicweft.io.single_files import DATA_SUFFIXES, read_single_file, whole_text
from topicweft.io.unpacking import (
    DAMAGE,
    Input,
    open_path,
    open_zip,
    spooled,
    suffix_of,
    unpacked,
    without_compression,
)
from topicweft.settings.reading import ReadOptions

log = logging.getLogger(__name__)

# A way to open each file, by its relative path. None marks a link or a device, which is not read.
Members = dict[str, Callable[[], AbstractContextManager[Input]] | None]

_TEXT_SUFFIX = re.compile(r"\.(?:txt|text|md|markdown|rst|html?)$", re.IGNORECASE)
_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz")
_SYSTEM_FILE = re.compile(r"(?:^|/)(?:\.(?!\./)|__MACOSX/|~\$|Thumbs\.db$|desktop\.ini$)", re.IGNORECASE)
_ABOUT_THE_DATA = re.compile(r"(?:readme|licen[cs]e|copying|citation|_success)(?:\.\w+)?", re.IGNORECASE)


def read_file(source: Input, options: ReadOptions) -> Corpus:
    with unpacked(source) as (plain, kind):
        if kind in ("zip", "tar"):
            with (_zip_members if kind == "zip" else _tar_members)(plain) as members:
                corpus = _read_members(_without_top_folder(members), options, is_archive=True)
        else:
            corpus = read_single_file(plain, kind, options)
    packing = [*plain.packing, kind] if kind in ("zip", "tar") else plain.packing
    if packing:
        corpus.reading.setdefault("compression", ", ".join(packing))
    return corpus


def read_folder(folder: Path, options: ReadOptions) -> Corpus:
    return _read_members(folder_members(folder), options, is_archive=False)


def folder_members(folder: Path) -> Members:
    def refuse(error: OSError) -> None:
        raise InputError(f"cannot open {error.filename}: {error.strerror}")

    members: Members = {}
    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        for path in (Path(parent, name) for name in files + links):
            members[path.relative_to(folder).as_posix()] = partial(open_path, path) if path.is_file() else None
        limits.check_limit(len(members), limits.MAX_FILES, "files")
    return members


@contextmanager
def _open_member(archive: Input, kind: str, name: str, extract: Callable[[], Any]) -> Iterator[Input]:
    # The archive's allowance has already paid for the member's declared size.
    with extract() as stream, spooled(stream) as copy:
        yield archive.inner(name, copy, kind)


def _add(members: Members, name: str, opener: Any) -> None:
    name = name.replace("\\", "/").removeprefix("./")
    if name in members:
        raise InputError(f"it holds two files named {name!r}")
    members[name] = opener


@contextmanager
def _zip_members(source: Input) -> Iterator[Members]:
    with open_zip(source) as archive:
        members: Members = {}
        for entry in archive.infolist():
            name = entry.filename
            if not entry.flag_bits & 0x800:  # macOS writes UTF-8 names without saying so
                name = name.encode("cp437", "replace").decode("utf-8", "topicweft-western")
            if not name.endswith(("/", "\\")):
                _add(members, name, partial(_open_member, source, "zip", name, partial(archive.open, entry)))
        yield members


@contextmanager
def _tar_members(source: Input) -> Iterator[Members]:
    with tarfile.open(fileobj=source.file, mode="r:") as archive:
        members: Members = {}
        for entry in archive:
            if entry.issparse():
                source.allowance.spend(entry.size)
            if not entry.isdir():
                opener = partial(_open_member, source, "tar", entry.name, partial(archive.extractfile, entry))
                _add(members, entry.name, opener if entry.isfile() else None)
            limits.check_limit(len(members), limits.MAX_FILES, "files")
        yield members


def _without_top_folder(members: Members) -> Members:
    """An archive of a folder gives the ids that the folder gives."""
    members = {name: opener for name, opener in members.items() if not _SYSTEM_FILE.search(name)}
    tops = {name.partition("/")[:2] for name in members}
    if len(tops) == 1 and tops.pop()[1]:
        return {name.partition("/")[2]: opener for name, opener in members.items()}
    return members


def _natural_order(name: str) -> tuple[list[Any], str]:
    parts = re.split(r"([0-9]{1,30})", _stem(name).casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name


def _stem(name: str) -> str:
    return _TEXT_SUFFIX.sub("", without_compression(name))


def choose_members(members: Members, options: ReadOptions, is_archive: bool = False) -> tuple[list[str], ...]:
    """Every file in order, those that are a document each, and those that hold many. The former win."""
    names = sorted((name for name in members if not _SYSTEM_FILE.search(name)), key=_natural_order)
    usable = [name for name in names if members[name] and not _ABOUT_THE_DATA.fullmatch(name)]
    texts = [name for name in usable if _TEXT_SUFFIX.match(suffix_of(name)) or not suffix_of(name)[1:].isalpha()]
    data = [name for name in usable if suffix_of(name) in DATA_SUFFIXES or suffix_of(name) in _ARCHIVE_SUFFIXES]
    if options.format == "text":
        texts, data = usable, []
    elif options.format == "lines" or (is_archive and len(texts) == len(usable) == 1):
        texts, data = [], texts
    elif options.format or options.text_column is not None:
        texts, data = [], data or texts
    return names, texts, data


def warn_of_skipped(names: list[str], read: list[str]) -> list[str]:
    skipped = sorted(set(names) - set(read), key=_natural_order)
    if skipped:
        log.warning("read %d files, and skipped %d of other kinds: %s", len(read), len(skipped), listing(skipped))
    return skipped


def _read_members(members: Members, options: ReadOptions, is_archive: bool) -> Corpus:
    names, texts, data = choose_members(members, options, is_archive)
    read: list[str] = []
    if texts:
        corpus = _read_a_document_a_file({name: members[name] for name in texts}, options, read)
    elif data:
        corpus, read = _read_data_files({name: members[name] for name in data}, options), data
    if not read:
        found = f", only {listing(names)}; --format text reads plain text under any name" if names else ""
        raise InputError(f"it holds no text files or tables{found}")
    corpus.reading |= {"files": len(read), "skipped_files": warn_of_skipped(names, read)}
    return corpus


@contextmanager
def _opened(name: str, members: Members) -> Iterator[Input]:
    opener = members[name]
    assert opener is not None
    with naming_member(name), opener() as source:
        yield source


@contextmanager
def naming_member(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, *DAMAGE) as error:
        kind = BinaryFileError if isinstance(error, BinaryFileError) else InputError
        raise kind(f"{name}: {getattr(error, 'strerror', None) or error}") from error


def _read_a_document_a_file(members: Members, options: ReadOptions, read: list[str]) -> Corpus:
    """`read` gathers the names of the files that proved to be text."""
    stems = Counter(map(_stem, members))
    encodings: Counter[str] = Counter()

    def texts() -> Iterator[tuple[str, str]]:
        for name in members:
            try:
                with _opened(name, members) as source, unpacked(source) as (plain, kind):
                    if kind != "text":
                        continue
                    encoding = find_encoding(plain.file, options.encoding)
                    with open_text(plain.file, encoding) as text:
                        content = whole_text(text)
            except BinaryFileError:
                continue
            if not encodings[encoding] and not options.encoding:
                warn_if_guessed(name, encoding)
            encodings[encoding] += 1
            read.append(name)
            yield _stem(name) if stems[_stem(name)] == 1 else name, content

    corpus = read_texts(texts(), options)
    corpus.reading = {"format": "text", "encoding": ", ".join(name for name, _ in encodings.most_common())}
    return corpus


def _read_data_files(members: Members, options: ReadOptions) -> Corpus:
    """One after another. Where several have no ids, the file's name goes before each row's number."""
    documents: list[Document] = []
    readings = []
    for name in members:
        with _opened(name, members) as source:
            part = read_file(source, options)
        needs_name = len(members) > 1 and not part.reading.get("id_column")
        documents += (replace(document, id=f"{name}:{document.id}") for document in part) if needs_name else part
        readings.append(part.reading)
    return Corpus(documents, readings[0])
