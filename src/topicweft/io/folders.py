"""Which files of a folder or an archive are read, in what order, and whether each is one document or holds many."""

import logging
import re
from collections import Counter
from pathlib import Path
from typing import Any

from topicweft.errors import InputError, listing
from topicweft.io.formats import file_records
from topicweft.io.records import Drafts, read_drafts
from topicweft.io.sources import NotTextError, Source, members, naming_errors, open_source, suffix_of
from topicweft.settings.reading import ReadOptions, check_limit

log = logging.getLogger(__name__)

_DOCUMENT_SUFFIX = re.compile(
    r"(?i)\.(?:txt|text|md|markdown|rst|html?|docx|pdf|srt|vtt|sbv)(?:\.(?:gz|gzip|bz2|xz))?$"
)
_DATA_SUFFIX = re.compile(r"\.(?:[ctp]sv|tab|jsonl?|ndjson|xls[xm]?|ods|parquet|ris|nbib|ciw|enw|bib|zip|tar|tgz)")
_SYSTEM_FILE = re.compile(r"(?i)(?:^|/)(?:\.(?!\./)|__MACOSX/|~\$|Thumbs\.db$|desktop\.ini$)")
_ABOUT_THE_DATA = re.compile(r"(?i)(?:readme|licen[cs]e|copying|citation|_success)(?:\.\w+)?")


def stored_drafts(source: Any, options: ReadOptions, reading: dict[str, Any], lazy: bool, prefix: str = "") -> Drafts:
    """The documents in a `Source` or a folder. Among several tables, a row's number follows its file's name."""
    archive = source if isinstance(source, Source) else None
    if archive and archive.kind not in ("zip", "tar"):
        with file_records(source, options, reading) as records:
            yield from read_drafts(records, options, reading, prefix)
        return
    files = _listed(source)
    chosen, are_documents = _choose([name for name, opener in files.items() if opener], options, bool(archive))
    stems, read = Counter(_DOCUMENT_SUFFIX.sub("", name) for name in chosen), set()
    for name in chosen:
        try:
            with naming_errors(name), files[name]() as stream, open_source(name, stream, archive, lazy) as file:
                if are_documents:
                    stem = _DOCUMENT_SUFFIX.sub("", name)
                    with file_records(file, options, reading, default="text") as records:
                        own = stem if stems[stem] == 1 else name
                        named = ((own if row is None else f"{name}:{row}", record) for row, record in records)
                        yield from read_drafts(named, ReadOptions(), {})
                else:
                    yield from stored_drafts(file, options, reading, lazy, prefix + f"{name}:" * (len(chosen) > 1))
            read.add(name)
        except NotTextError:
            if not are_documents:
                raise
    if not read:
        found = f", only {listing(list(files))}; --format text reads plain text under any name" if files else ""
        raise InputError(f"it holds no text files or tables{found}")
    if skipped := [name for name in files if name not in read]:
        log.warning("read %d files, and skipped %d of other kinds: %s", len(read), len(skipped), listing(skipped))
    reading |= {"files": len(read), "skipped_files": skipped}


def _listed(source: Source | Path) -> dict[str, Any]:
    """The files in natural order. An archive of a folder gives the names that the folder gives."""
    files = {}
    for name, opener in members(source):
        if name in files:
            raise InputError(f"it holds two files named {name!r}")
        if not _SYSTEM_FILE.search(name):
            files[name] = opener
        check_limit(len(files), "files")
    tops = {"".join(name.partition("/")[:2]) for name in files}
    top = tops.pop() if len(tops) == 1 and isinstance(source, Source) else ""
    return {name.removeprefix(top) or name: files[name] for name in sorted(files, key=_natural_order)}


def _natural_order(name: str) -> tuple[list[Any], str]:
    parts = re.split(r"([0-9]{1,30})", _DOCUMENT_SUFFIX.sub("", name).casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name


def _choose(names: list[str], options: ReadOptions, is_archive: bool) -> tuple[list[str], bool]:
    """The files to read, and whether each is one document. Documents win over tables, but a table's manual does not."""
    names = [name for name in names if not _ABOUT_THE_DATA.fullmatch(name)]
    data = [name for name in names if _DATA_SUFFIX.fullmatch(suffix_of(name))]
    documents = [name for name in names if _DOCUMENT_SUFFIX.search(name) or not suffix_of(name)[1:].isalpha()]
    plain = [name for name in documents if suffix_of(name) not in (".docx", ".pdf", ".srt", ".vtt", ".sbv")]
    if options.format == "text":
        return names, True
    if options.format == "lines" or (is_archive and len(plain) == len(names) == 1):
        return documents, False
    if options.format or options.text_column is not None or (not plain and len(documents) <= len(data)):
        return data or plain, False
    return documents, True
