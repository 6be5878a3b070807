"""Citations as databases and reference managers export them, with a tag before each field. The abstract is the text."""

import re
from typing import NamedTuple

from topicweft.errors import InputError
from topicweft.io.records import Records


class Tagging(NamedTuple):
    """How a record's first line begins, how any field does, and our names for some tags."""

    start: str
    tag: str
    fields: dict[str, str]


_NAMES = {"AB": "text", "N2": "text", "TI": "title", "T1": "title", "AU": "authors"}
_DASH = r"[-\u2013](?=\s|$)"
_REFWORKS_TYPES = "Journal|Book|Conference|Report|Dissertation|Generic|Web Page|Magazine|Newspaper"
TAGGINGS = {
    "ris": Tagging(rf"TY\s\s?{_DASH}", rf"([A-Z][A-Z0-9])\s\s?{_DASH}", _NAMES),
    "medline": Tagging(rf"PMID{_DASH}", rf"([A-Z]{{2}}\s\s?|[A-Z]{{3}}\s|[A-Z]{{4}}){_DASH}", _NAMES | {"PMID": "id"}),
    "web of science": Tagging(r"PT [A-Z] *$", r"([A-Z][A-Z0-9])(?= |$)", _NAMES),
    "endnote": Tagging(r"%0 \w", r"(%\S)(?= )", {"%X": "text", "%T": "title", "%A": "authors", "%D": "year"}),
    "refworks": Tagging(
        rf"RT (?:{_REFWORKS_TYPES})(?:[, /]+\w+){{0,2}} *$", r"([A-Z][A-Z0-9])(?= |$)", _NAMES | {"A1": "authors"}
    ),
}
_UNREAD = {
    "BibTeX": r"(?i)^\s*@[a-z]+\s*[{(][^\n,=]*,\s*[\w-]+\s*=",
    "Scopus's plain text": r"\A\s*Scopus\s+EXPORT DATE:",
    "PubMed's plain text": r"(?s)\A\s*1[.:] .*?\bPMID: \d+.*?\n\n2[.:] ",
    "Ovid's plain text": r"^<\d+>\s*\n(?:[A-Z]{2} +- |Accession Number|Unique Identifier|VN\b)",
}


def citation_format(start: str) -> str | None:
    """The tagging that a file's start shows, below any preamble. Forms that we cannot read are refused."""
    for name, tagging in TAGGINGS.items():
        if re.match(rf"(?m)(?:.*\n){{0,12}}?{tagging.start}.*\s+^{tagging.tag}", start):
            return name
    for name, pattern in _UNREAD.items():
        # A paper or a manual may quote an entry further down.
        if (found := re.search(pattern, start[:8_000], re.MULTILINE)) and _is_preamble(start[: found.start()]):
            raise InputError(f"it holds citations as {name}; export them as RIS or CSV, with their abstracts")
    return None


def _is_preamble(text: str) -> bool:
    return sum(bool(re.match(r"\w", line)) for line in text.splitlines()) < 4 or "Search Strategy" in text


def citation_records(text: str, form: str) -> Records:
    """A record starts at its first tag, so one that lacks its end tag is neither lost nor merged."""
    start, tag, names = TAGGINGS[form]
    for number, entry in enumerate(re.split(f"(?m)^(?={start})", text.replace("\xa0", " "))[1:]):
        # Where tags have their two spaces, a wrapped line such as "UK - based" is not one.
        is_spaced = form == "ris" and len(re.findall(r"(?m)^\w\w  -", entry)) > len(re.findall(r"(?m)^\w\w -", entry))
        _, *pieces = re.split(rf"(?m)^{'(?=..  )' * is_spaced}{tag}", entry)
        fields: dict[str, list[str]] = {"text": []}
        for name, value in zip(map(str.strip, pieces[::2]), pieces[1::2], strict=True):
            if name == "ER":
                break
            # Web of Science gives each author a line, and no tag of their own.
            values = value.strip().splitlines() if name in ("AU", "AF") and form == "web of science" else [value]
            fields.setdefault(names.get(name, name), []).extend(" ".join(one.split()) for one in values)
        abstract = "\n\n".join(dict.fromkeys(fields["text"]))
        yield number, {name: "; ".join(values) for name, values in fields.items()} | {"text": abstract}
