"""Wikipedia articles from a MediaWiki dump. It needs the extra `topicweft[wikipedia]`."""

import os
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext, suppress
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from topicweft.errors import InputError, SettingsError
from topicweft.reproduce.datasets.records import open_compressed
from topicweft.reproduce.datasets.wikipedia import normal_title
from topicweft.runtime.processes import start_child
from topicweft.runtime.progress import progress

try:
    import mwparserfromhell
    import mwxml
    from mwxml.errors import MalformedXML
except ImportError:
    raise SettingsError("data.wikipedia_dump needs an extra: pip install 'topicweft[wikipedia]'") from None

_ARTICLES, _CATEGORIES = 0, 14  # MediaWiki's namespace numbers
_PAGES_AT_ONCE = 2000
_CATEGORY_LINK = re.compile(r"\[\[\s*Category\s*:([^\]|#]+)", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_NOT_A_LINK_IN_PROSE = re.compile(r"\s*(?:File|Image|Media|Category)\s*:", re.IGNORECASE)
_TAGS_WITHOUT_PROSE = {"ref", "references", "table", "gallery", "syntaxhighlight", "source"}
_EMPHASIS_AND_SWITCHES = re.compile(r"'{2,}|__[A-Z]+__")
_APPENDICES = re.compile(r"^==\s*(?:See also|References|Notes|Further reading|External links)\s*==", re.MULTILINE)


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
