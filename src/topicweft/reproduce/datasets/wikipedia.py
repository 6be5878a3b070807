"""Wikipedia articles from wikiextractor's output or a MediaWiki dump, and the subject corpora chosen from them."""

import html
import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import mwparserfromhell
import mwxml
from mwxml.errors import MalformedXML

from topicweft.corpus import Document
from topicweft.errors import InputError
from topicweft.reproduce.datasets.records import open_compressed, read_records
from topicweft.runtime.processes import start_child
from topicweft.runtime.progress import progress

log = logging.getLogger(__name__)

_OPENING = re.compile(r'<doc id="(\d+)"[^>]*? title="(.*)">\s*$')
_LEAD_CHARACTERS = 500
_LEFTOVER = re.compile(r"\b(?:formula|codice)_\d+|</?[A-Za-z][^<>]{0,200}>")
_SECTION_HEADING = re.compile(r"(?:\S+ ){0,5}\S+\.")

_ARTICLES, _CATEGORIES = 0, 14  # MediaWiki's namespace numbers
_PAGES_AT_ONCE = 2000
_CATEGORY_LINK = re.compile(r"\[\[\s*Category\s*:([^\]|#]+)", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_NOT_A_LINK_IN_PROSE = re.compile(r"\s*(?:File|Image|Media|Category)\s*:", re.IGNORECASE)
_TAGS_WITHOUT_PROSE = {"ref", "references", "table", "gallery", "syntaxhighlight", "source"}
_EMPHASIS_AND_SWITCHES = re.compile(r"'{2,}|__[A-Z]+__")
_APPENDICES = re.compile(r"^==\s*(?:See also|References|Notes|Further reading|External links)\s*==", re.MULTILINE)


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


def parse_dump(files: Iterable[Path], processes: int = 1) -> Iterator[dict[str, Any]]:
    """Articles (`id`, `title`, `categories`, `sentences`) and category pages (`title`, `categories`), in file order."""
    pages = (page for path in files for page in _dump_pages(path))
    workers = ProcessPoolExecutor(processes, get_context("spawn"), start_child, (os.getpid(),))
    with workers if processes > 1 else nullcontext() as pool, progress("Reading Wikipedia pages") as advance:
        while batch := list(islice(pages, _PAGES_AT_ONCE)):
            yield from pool.map(_page_record, batch, chunksize=20) if pool else map(_page_record, batch)
            advance(len(batch))


def _dump_pages(path: Path) -> Iterator[tuple[int, int, str, str]]:
    with open_compressed(path) as stream:
        try:
            for page in mwxml.Dump.from_file(stream):
                if page.namespace in (_ARTICLES, _CATEGORIES) and not page.redirect:
                    text = ""
                    for revision in page:  # the last is the newest
                        text = revision.text or ""
                    yield page.namespace, page.id, page.title, text
        except (ParseError, MalformedXML, AssertionError) as error:  # mwxml asserts the name of the root element
            raise InputError(f"{path} is not a whole MediaWiki XML dump: {str(error)[:100]}") from error


def _page_record(page: tuple[int, int, str, str]) -> dict[str, Any]:
    namespace, number, title, markup = page
    markup = _COMMENT.sub("", markup)
    categories = sorted(set(map(normal_title, _CATEGORY_LINK.findall(markup))))
    if namespace == _CATEGORIES:
        return {"title": normal_title(title.removeprefix("Category:")), "categories": categories}
    return {"id": str(number), "title": title, "categories": categories, "sentences": [title, *_paragraphs(markup)]}


def _paragraphs(markup: str) -> list[str]:
    # Unbalanced emphasis makes the parser give up on the tags around it, so it goes first.
    code = mwparserfromhell.parse(_EMPHASIS_AND_SWITCHES.sub("", _APPENDICES.split(markup, maxsplit=1)[0]))
    prose = mwparserfromhell.wikicode.Wikicode([node for node in code.nodes if _is_prose(node)])
    for nested in [node for node in prose.ifilter() if not _is_prose(node)]:
        with suppress(ValueError):  # it went with the node around it
            prose.remove(nested)
    return [" ".join(line.split()) for line in prose.strip_code().split("\n") if line.strip()]


def _is_prose(node: Any) -> bool:
    nodes = mwparserfromhell.nodes
    if isinstance(node, nodes.Tag):
        return str(node.tag).strip().lower() not in _TAGS_WITHOUT_PROSE
    if isinstance(node, nodes.Wikilink):
        return not _NOT_A_LINK_IN_PROSE.match(str(node.title))
    return not isinstance(node, nodes.Heading | nodes.Template)
