"""Take HTML out of text, and leave alone what only looks like it, such as "a < b", "<3" or "<name>"."""

import html
import re
from html.entities import html5

from selectolax.lexbor import LexborHTMLParser

_BLOCKS = (
    "article aside blockquote body caption center dd div dl dt figcaption figure footer h1 h2 h3 h4 h5 h6 head header "
    "hr html li main nav ol p pre section table tbody td tfoot th thead title tr ul o:p"
)
_INLINES = "a abbr b big cite code del em font i img ins link mark meta s small span strike strong sub sup tt u wbr"
# Every attribute needs a value, or else "x<b and c>d" would be a tag.
_ATTRIBUTES = r"""(?:\s++[\w:-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++)|\s++(?:nowrap|hidden|noshade))*+\s*+"""


def _tags(names: str) -> str:
    return rf"</?(?:{'|'.join(names.split())}){_ATTRIBUTES}/?>"


_BLOCK_TAG = re.compile(_tags(_BLOCKS), re.IGNORECASE)
_INLINE_TAG = re.compile(_tags(_INLINES), re.IGNORECASE)
_LINE_BREAK = re.compile(rf"{_tags('br')}\s*+", re.IGNORECASE)
_COMMENT = re.compile(r"<!--(?:(?!<!--|-->).)*+-->", re.DOTALL)
_STYLE = re.compile(r"<style\b[^<>]*+>[^<{]*+\{[^<]*+</style>", re.IGNORECASE)
_PAGE = re.compile(r"\s*+(?:<\?xml[^>]*+>\s*+)?<(?:!doctype\s+html|html[\s>])", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:amp;)?(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};)")


def strip_html(text: str) -> str:
    """Blocks become paragraphs and entities become characters. A script is dropped only from a whole web page."""
    plain = _BLOCK_TAG.sub("\n\n", _INLINE_TAG.sub("", _LINE_BREAK.sub(_line_break, text))) if "<" in text else text
    if _PAGE.match(text):  # only there is every "<" markup, as a parser takes it to be
        page = LexborHTMLParser(plain)
        page.strip_tags(["script", "style", "template"])
        return page.text(separator=" ")
    text = text if plain == text else _STYLE.sub(" ", _COMMENT.sub(" ", plain))
    return _ENTITY.sub(_character, text) if "&" in text else text


def _line_break(tag: re.Match[str]) -> str:
    """A break before a small letter may be mere wrapping. Any other ends the sentence."""
    return "\n" if tag.string[tag.end() : tag.end() + 1].islower() else "\n\n"


def _character(entity: re.Match[str]) -> str:
    name = entity[1]
    return html.unescape(f"&{name}") if name.startswith("#") else html5.get(name, entity[0])
