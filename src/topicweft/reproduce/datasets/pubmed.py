"""Abstracts from NLM's PubMed XML files."""

import gzip
import logging
import re
import sqlite3
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import IO, Any, cast
from xml.etree import ElementTree

from topicweft.corpus import Document
from topicweft.errors import InputError
from topicweft.reproduce.datasets.records import label_set, open_compressed, read_records
from topicweft.runtime.progress import progress

log = logging.getLogger(__name__)

_CATEGORIES = {"background", "objective", "methods", "results", "conclusions"}
_MIN_SECTIONS = 3
_BLOCK_BYTES = 1 << 22
_PMID = re.compile(rb'<PMID(?: Version="(\d+)")?>(\d+)</PMID>')
_DELETION = re.compile(rb"<DeleteCitation>.*?</DeleteCitation>", re.DOTALL)
_INLINE_HEADING = re.compile(rb"<b>(?:<i>)?[A-Z][A-Za-z /&;,]{2,40}(?::\s*(?:</i>)?</b>|(?:</i>)?</b>\s*:)")
_NAMESPACES = b'<root xmlns:mml="mml" xmlns:xlink="xlink">%b</root>'


def parse(files: Iterable[Path]) -> Iterator[dict[str, Any]]:
    """The latest version of each abstract that was not deleted, with its sections and their categories.

    Later files amend earlier ones. The citations wait in a temporary database, since a baseline outgrows memory.
    """
    with closing(sqlite3.connect("")) as store:
        store.execute("CREATE TABLE citations (pmid INTEGER, version INTEGER, xml BLOB, PRIMARY KEY (pmid, version))")
        with progress("Reading PubMed records") as advance:
            for path in files:
                for record in _file_records(path):
                    _apply(record, store)
                    advance(1)
        without_abstract = 0
        for pmid, _, xml in store.execute("SELECT pmid, MAX(version), xml FROM citations GROUP BY pmid ORDER BY pmid"):
            if sections := _sections(pmid, xml):
                yield {"id": str(pmid), "sections": sections}
            else:
                without_abstract += 1
        log.info("skipped %d citations without an abstract", without_abstract)


def all_abstracts(parsed: Path) -> Iterator[Document]:
    """Each section is still one passage: split them once the sample is drawn."""
    for record in read_records(parsed):
        yield Document(record["id"], tuple(text for text, _ in record["sections"]))


def structured_abstracts(parsed: Path) -> Iterator[Document]:
    """Those with three or more sections, each in one of NLM's five categories, which labels its passage."""
    for record in read_records(parsed):
        passages, categories = zip(*record["sections"], strict=True)
        if len(passages) >= _MIN_SECTIONS and _CATEGORIES.issuperset(categories):
            yield Document(record["id"], passages, label_set(categories), categories)


def _file_records(path: Path) -> Iterator[bytes]:
    if path.suffix == ".whl":
        with zipfile.ZipFile(path) as wheel:
            for member in sorted(name for name in wheel.namelist() if name.endswith(".xml.gz")):
                with wheel.open(member) as packed, gzip.open(packed) as unpacked:
                    yield from _records(member, cast(IO[bytes], unpacked))
    else:
        with open_compressed(path) as stream:
            yield from _records(str(path), stream)


def _records(name: str, stream: IO[bytes]) -> Iterator[bytes]:
    """Cut at each article's end. Abstracts are a small part of a file, and only they go through the XML parser."""
    rest = stream.read(_BLOCK_BYTES)
    if b"<PubmedArticleSet" not in rest:
        raise InputError(f"{name} is not a PubMed XML file: it has no PubmedArticleSet")
    while True:
        block = stream.read(_BLOCK_BYTES)
        *records, rest = (rest + block).split(b"</PubmedArticle>")
        yield from records
        if not block:
            break
    if b"</PubmedArticleSet>" not in rest:
        raise InputError(f"{name} is cut short: download it again")
    yield rest


def _apply(record: bytes, store: sqlite3.Connection) -> None:
    before, _, article = record.partition(b"<PubmedArticle>")
    for deletion in _DELETION.findall(before):
        deleted = [(int(pmid), int(version or 1)) for version, pmid in _PMID.findall(deletion)]
        store.executemany("DELETE FROM citations WHERE pmid = ? AND version = ?", deleted)
    if own := _PMID.search(article):  # later PMIDs belong to the papers that it cites
        abstract = article.partition(b"<Abstract>")[2].partition(b"</Abstract>")[0]
        store.execute("INSERT OR REPLACE INTO citations VALUES (?, ?, ?)", (int(own[2]), int(own[1] or 1), abstract))


def _sections(pmid: int, xml: bytes) -> list[tuple[str, str]]:
    if not xml:
        return []
    try:
        abstract = ElementTree.fromstring(_NAMESPACES % _INLINE_HEADING.sub(b" ", xml))
    except ElementTree.ParseError as error:
        raise InputError(f"the abstract of PMID {pmid} is not valid XML: {error}") from error
    sections = (
        (" ".join("".join(section.itertext()).split()), section.get("NlmCategory", "").lower())
        for section in abstract.iter("AbstractText")
    )
    return [(text, category) for text, category in sections if text]
