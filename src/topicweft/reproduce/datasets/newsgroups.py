"""20 Newsgroups (Lang 1995), cut down to what each poster wrote."""

import logging
import re
import tarfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path, PurePosixPath

from topicweft.corpus import Document
from topicweft.reproduce.datasets.records import opaque_id
from topicweft.text.sentences import split_sentences

log = logging.getLogger(__name__)

_HEADER = re.compile(
    r"\s*(?:From|To|Cc|Subject|Date|Sender|Reply-To|Newsgroups|Path|Message-Id|References|Organi[sz]ation|Lines"
    r"|Distribution|Followup-To|In-Reply-To|Keywords|Summary|Expires|Received|Originator|Nntp-Posting-Host"
    r"|Archive-name|[\w-]+-archive-name|Last-modified|Version|Article-I\.D\.|X-[\w-]+|Content-[\w-]+):(?:\s|$)",
    re.IGNORECASE,
)
_QUOTED = re.compile(
    r"\s*(?:[A-Za-z]{0,12}>|[=+*%$~-]>|[|}]|:(?!-?[()])|#(?!\s?(?:include|define|if|else|endif))|[]%+] )"
)
_ATTRIBUTION = re.compile(
    r"^\W*In (?:article|message|<|a previous article)|\b(?:writes|wrote)\s*(?:[:.]+\s*$|$|in article)"
    r"|@.*\b(?:writes|wrote|says|said)\b",
    re.IGNORECASE,
)
_ENCODED = re.compile(r"M[ -`]{59,62}$|[A-Za-z0-9+/=]{60,}$|[!-~]{64}$|begin [0-7]{3} \S+$|-+ ?(?:BEGIN|END) PGP")
_ADDRESS = re.compile(r"(?<!\S)\S*?(?:\w@\w|\w!\w+!\w)\S*")
_CONTACT = re.compile(r"\b(?:phone|tel|fax|voice|internet|bitnet|uucp|e-?mail)\s?[:.]", re.IGNORECASE)
_DISCLAIMER = re.compile(r"\bdisclaimers?\b|\b(?:opinions|views) (?:expressed|are (?:my|mine))", re.IGNORECASE)
_EDITING_NOTE = re.compile(
    r"[\[(<][^][()<>]{0,60}\b(?:deleted|deletia|omitted|snip)\b[^][()<>]{0,40}[])>]", re.IGNORECASE
)
_RULE = re.compile(r"\s*(?:--+\s*$|(?:[-=_*~+#^/\\.<>|] ?){12})")
_DECORATION = re.compile(r"[-=_*~+#^/\\<>|]{3,}|[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_SIGNATURE_LINES = 10
_SIGNATURE_POSTS = 4  # a line near the end of so many posts of one poster is a signature


@dataclass(frozen=True)
class _Post:
    group: str
    number: str
    author: str
    lines: list[str]


def load(files: Sequence[Path]) -> list[Document]:
    """Every post, labelled with its group. One that holds nothing of its poster's own stays as an empty document."""
    posts = [post for path in files for post in _posts(path)]
    endings: dict[str, Counter[str]] = defaultdict(Counter)
    for post in posts:
        endings[post.author].update({line.strip() for line in post.lines[-2 * _SIGNATURE_LINES :]})
    documents = []
    for post in posts:
        text = _own_text(_without_signature(_without_repeated_ending(post.lines, endings[post.author])))
        sentences = tuple(sentence for sentence in split_sentences(text) if re.search("[A-Za-z]{2}", sentence))
        documents.append(Document(opaque_id(f"newsgroups {post.group} {post.number}"), sentences, (post.group,)))
    log.info("%d posts are empty after cleaning, and are kept", sum(not post.sentences for post in documents))
    return documents


def _posts(archive: Path) -> Iterator[_Post]:
    with tarfile.open(archive, "r|*") as members:
        for member in members:
            if member.isfile() and (file := members.extractfile(member)):
                header, *body = re.split(r"\n[ \t]*\n", file.read().decode("latin-1").replace("\r", ""), maxsplit=1)
                author = re.search(r"^From:(.*)", header, re.MULTILINE)
                path = PurePosixPath(member.name)
                lines = [line.rstrip() for line in "".join(body).rstrip().split("\n")]
                yield _Post(path.parent.name, path.name, author[1] if author else member.name, lines)


def _without_repeated_ending(lines: list[str], endings: Counter[str]) -> list[str]:
    """Lines that end more than one of a poster's posts are a signature, whether or not anything marks it."""
    end = len(lines)
    while end and (endings[lines[end - 1].strip()] > 1 or not lines[end - 1]):
        end -= 1
    is_repost = len(lines) - end >= 2 * _SIGNATURE_LINES or end == 0
    kept = lines if is_repost else lines[:end]
    near_end = max(0, len(kept) - _SIGNATURE_LINES)
    return kept[:near_end] + [line for line in kept[near_end:] if not line or endings[line.strip()] < _SIGNATURE_POSTS]


def _without_signature(lines: list[str]) -> list[str]:
    """Cut at the first rule near the end, then drop a short last paragraph of contact details or disclaimers."""
    written = [number for number, line in enumerate(lines) if line]
    for from_end, number in reversed(list(enumerate(written[:0:-1][: 2 * _SIGNATURE_LINES]))):
        is_marker = lines[number] == "--"
        is_rule = from_end <= _SIGNATURE_LINES and _RULE.match(lines[number])
        if is_marker or (is_rule and _own_text(lines[:number])):  # a rule after nothing but quotes opens the reply
            lines = lines[:number]
            break
    body, _, last = "\n".join(lines).strip("\n").rpartition("\n\n")
    gives_contact = (_ADDRESS.search(last) or _CONTACT.search(last)) and not _reads_as_prose(last)
    is_sign_off = last.count("\n") < 1.5 * _SIGNATURE_LINES and (gives_contact or _DISCLAIMER.search(last))
    return body.split("\n") if is_sign_off and _own_text(body.split("\n")) else lines


def _reads_as_prose(paragraph: str) -> bool:
    words = paragraph.split()
    return len(words) >= 15 and sum(word.islower() for word in words) > 0.7 * len(words) and "    " not in paragraph


def _own_text(lines: list[str]) -> str:
    """Paragraphs on one line each, without quotations, attributions, pasted headers, encoded files and addresses."""
    encoded = [bool(_ENCODED.match(line.lstrip())) for line in lines]
    kept = []
    for number, line in enumerate(lines):
        following = next(filter(None, lines[number + 1 : number + 3]), "")
        introduces_quote = _QUOTED.match(following) and line.endswith(":") and re.search(r"@|\b(?:19)?93\b", line)
        wraps_into_attribution = "@" in line and _ATTRIBUTION.search(following)
        ends_encoding = any(encoded[max(0, number - 3) : number]) and (line == "end" or not re.search("[a-z]{2}", line))
        dropped = encoded[number] or ends_encoding or introduces_quote or wraps_into_attribution
        if dropped or _QUOTED.match(line) or _HEADER.match(line) or _ATTRIBUTION.search(line):
            kept.append("")
        else:
            kept.append(_DECORATION.sub(" ", _ADDRESS.sub(" ", line) if "@" in line or "!" in line else line).strip())
    paragraphs = (" ".join(paragraph) for has_text, paragraph in groupby(kept, bool) if has_text)
    return _EDITING_NOTE.sub(" ", "\n\n".join(paragraphs)).strip()
