"""Wikipedia articles from wikiextractor's output, and the subject corpora chosen from them."""

import html
import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from topicweft.corpus import Document
from topicweft.errors import InputError
from topicweft.reproduce.datasets.records import open_compressed, read_records
from topicweft.runtime.progress import progress

log = logging.getLogger(__name__)

_OPENING = re.compile(r'<doc id="(\d+)"[^>]*? title="(.*)">\s*$')
_LEAD_CHARACTERS = 500
_LEFTOVER = re.compile(r"\b(?:formula|codice)_\d+|</?[A-Za-z][^<>]{0,200}>")
_SECTION_HEADING = re.compile(r"(?:\S+ ){0,5}\S+\.")


def parse_extracts(files: Sequence[Path]) -> Iterator[dict[str, Any]]:
    """Articles from wikiextractor's output. The title is the first paragraph, and a repeated page is read once."""
    seen: set[str] = set()
    repeats = 0
    with progress("Reading Wikipedia files", len(files)) as advance:
        for path in files:
            for article in _extracted_articles(path):
                if article["id"] in seen:
                    repeats += 1
                else:
                    seen.add(article["id"])
                    yield article
            advance(1)
    log.info("skipped %d repeated pages", repeats)


def _extracted_articles(path: Path) -> Iterator[dict[str, Any]]:
    article: dict[str, Any] | None = None
    with open_compressed(path) as stream:
        for line in stream.read().decode("utf-8", errors="replace").split("\n"):
            if opening := _OPENING.match(line):
                article = {"id": opening[1], "title": html.unescape(opening[2]), "sentences": []}
            elif article and line.startswith("</doc>"):
                yield article
                article = None
            elif article and line.strip():
                article["sentences"].append(html.unescape(line.strip()))


def normal_title(title: str) -> str:
    """As Wikipedia compares titles: an underscore is a space, and the first letter has no case."""
    title = " ".join(title.replace("_", " ").split())
    return title[:1].upper() + title[1:]


def read_titles(path: Path) -> set[str]:
    with open_compressed(path) as stream:
        return set(map(normal_title, stream.read().decode("utf-8-sig", errors="replace").splitlines())) - {""}


def subcategories(category: str, depth: int, links: Iterable[dict[str, Any]]) -> set[str]:
    """A category and those up to `depth` levels below it. `links` gives each category's parents, and has cycles."""
    children = defaultdict(set)
    for link in links:
        for parent in link["categories"]:
            children[parent].add(link["title"])
    level = {normal_title(category.removeprefix("Category:"))}
    found = set(level)
    for _ in range(depth):
        level = {child for parent in level for child in children[parent]} - found
        found |= level
    return found


def subject_articles(parsed: Path, titles: set[str], categories: set[str], words: Sequence[str]) -> Iterator[Document]:
    """Articles with one of the titles, in one of the categories, or with one of the words in their opening."""
    found = 0
    for article in read_records(parsed):
        document = Document(article["id"], tuple(article["sentences"]))
        if (
            normal_title(article["title"]) in titles
            or not categories.isdisjoint(article.get("categories", ()))
            or any(word in document.text[:_LEAD_CHARACTERS] for word in words)
        ):
            found += 1
            yield _prose(document)
    if not found:
        raise InputError("no Wikipedia article belongs to this subject: check its titles, category and words")


def _prose(article: Document) -> Document:
    """Leave out stand-ins for formulas, stray tags, and headings such as "See also.", which would become phrases."""
    paragraphs = (_LEFTOVER.sub("\u2026", text) for text in article.sentences if not _SECTION_HEADING.fullmatch(text))
    return replace(article, sentences=tuple(paragraphs))
