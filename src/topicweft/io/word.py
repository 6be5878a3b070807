"""The text that Word shows: no hidden or deleted text, placeholders, field codes or reading aids.

python-docx opens the package. Its own `paragraphs` leave out tables, text boxes, notes and tracked insertions.
"""

from collections.abc import Iterator
from typing import IO, Any

from docx.opc.package import OpcPackage
from docx.oxml import parse_xml

# Fallback repeats a drawing for older programs, and rt is the furigana above a word.
_UNSHOWN = {"del", "moveFrom", "Fallback", "rt", "pPr", "rPr", "sdtPr"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "cr": "\n", "br": "\n", "noBreakHyphen": "-"}


def word_text(file: IO[bytes]) -> str:
    """The body and then its footnotes and endnotes, with a blank line between paragraphs."""
    main = _related(OpcPackage.open(file))["officeDocument"]
    parts = _related(main)
    reader = _Reader(_hidden_styles(parse_xml(parts["styles"].blob)) if "styles" in parts else set())
    body = parse_xml(main.blob)
    paragraphs = list(reader.paragraphs(body))
    for kind in ("footnote", "endnote"):
        cited = {_value(mark, "id") for mark in body.iter(f"{{*}}{kind}Reference")}
        for note in parse_xml(parts[f"{kind}s"].blob) if f"{kind}s" in parts else ():
            is_withdrawn = _value(note, "id") in cited and (kind, _value(note, "id")) not in reader.shown_notes
            paragraphs += [] if is_withdrawn else filter(str.strip, reader.paragraphs(note))
    return "\n\n".join(paragraphs)


def _related(part: Any) -> dict[str, Any]:
    return {link.reltype.rpartition("/")[2]: link.target_part for link in part.rels.values() if not link.is_external}


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _find(element: Any, *path: str) -> Any:
    return element.find("/".join(f"{{*}}{name}" for name in path))


def _value(element: Any, attribute: str = "val") -> str | None:
    """Word's strict form has the same names in another namespace."""
    items = () if element is None else element.attrib.items()
    return next((value for name, value in items if name.endswith(f"}}{attribute}")), None)


def _switch(element: Any, *path: str) -> bool | None:
    found = _find(element, *path)
    return None if found is None else _value(found) not in ("0", "false", "off")


def _hidden_styles(styles: Any) -> set[str | None]:
    by_id = {_value(style, "styleId"): style for style in styles.iter("{*}style")}

    def is_hidden(name: str | None, depth: int = 0) -> bool:
        if name is None or name not in by_id or depth > 20:
            return False
        own = _switch(by_id[name], "rPr", "vanish")
        return is_hidden(_value(_find(by_id[name], "basedOn")), depth + 1) if own is None else own

    return set(filter(is_hidden, by_id))


class _Reader:
    def __init__(self, hidden_styles: set[str | None]) -> None:
        self.shown_notes: set[tuple[str, str | None]] = set()
        self._hidden_styles = hidden_styles
        self._in_code: list[bool] = []  # for each open field, whether its result is yet to come

    def paragraphs(self, block: Any) -> Iterator[str]:
        """A text box follows the paragraph that holds it."""
        carried = ""
        for child in filter(self._is_shown, block):
            if _name(child) != "p":
                yield from [carried] * bool(carried)
                carried = ""
                yield from self.paragraphs(child)
                continue
            boxes: list[Any] = []
            is_hidden = _value(_find(child, "pPr", "pStyle")) in self._hidden_styles
            carried += "".join(self._pieces(child, is_hidden, boxes))
            if _find(child, "pPr", "rPr", "del") is None:  # if its end was deleted, it runs on into the next one
                yield carried
                carried = ""
            for box in boxes:
                yield from self.paragraphs(box)
        yield from [carried] * bool(carried)

    def _is_shown(self, element: Any) -> bool:
        name = _name(element)
        return name not in _UNSHOWN and not (name == "sdt" and _switch(element, "sdtPr", "showingPlcHdr"))

    def _pieces(self, element: Any, is_hidden: bool, boxes: list[Any]) -> Iterator[str]:
        if _name(element) == "r":
            own = _switch(element, "rPr", "vanish")
            by_style = is_hidden or _value(_find(element, "rPr", "rStyle")) in self._hidden_styles
            is_hidden = by_style if own is None else own
        for child in filter(self._is_shown, element):
            name = _name(child)
            if name == "fldChar":
                step = _value(child, "fldCharType")
                kept = self._in_code if step == "begin" else self._in_code[:-1]
                self._in_code = kept if step == "end" else [*kept, step == "begin"]
            elif _name(element) == "r" and (is_hidden or any(self._in_code)):
                continue
            elif name == "t":
                yield child.text or ""
            elif name in _CHARACTERS:
                yield "\n\n" if _value(child, "type") in ("page", "column") else _CHARACTERS[name]
            elif name in ("footnoteReference", "endnoteReference"):
                self.shown_notes.add((name.removesuffix("Reference"), _value(child, "id")))
            elif name == "txbxContent":
                boxes.append(child)
            else:
                yield from self._pieces(child, is_hidden, boxes)
