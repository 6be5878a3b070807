"""Find the columns that hold the text, the ids and the labels."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from topicweft.errors import InputError
from topicweft.settings.reading import ReadOptions

Record = Mapping[str, Any]

_TEXT_WORDS = """
abstract answer article body comment content description doc document feedback fulltext message narrative note paragraph
post response review sentence summary testo text texte texto tekst transcript tweet verbatim
"""
TEXT_NAMES = frozenset(name + ending for name in _TEXT_WORDS.split() for ending in ("", "s", "text", "body"))
ID_NAMES = frozenset(["id", *(f"{name}id" for name in _TEXT_WORDS.split())])
_CLEAR_LEAD = 3  # how many times more text than any other column makes an unnamed one obvious
_NOT_PROSE = re.compile(r"(?<!\S)\S*?[\d/@_]\S*|\W")
_MOST_LISTED = 40


@dataclass(frozen=True)
class Columns:
    text: str
    id: str
    labels: str
    sentences: str | None
    sentence_labels: str


def plain_name(name: object) -> str:
    """A name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", str(name).casefold())


def unnamed(position: int) -> str:
    return f"column {position + 1}"


def listing(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:60]) for name in names[:_MOST_LISTED])
    return shown + (f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else "")


def find_name(choice: str | int, names: Sequence[str], flag: str) -> str:
    """The column or sheet that the user means, by its name or its number from 1."""
    wanted = str(choice)
    if wanted in names:
        return wanted
    for name in names:
        if plain_name(name) == plain_name(wanted) != "":
            return name
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise InputError(f"{flag} {wanted!r} is not there; choose from {listing(names)}")


def prose_length(value: Any) -> int:
    """About how many letters a cell holds, outside numbers, codes and addresses."""
    if isinstance(value, list | tuple):
        return sum(prose_length(item) for item in value if isinstance(item, str))
    if not isinstance(value, str) or not value:
        return 0
    start = value[:200]
    letters = len(_NOT_PROSE.sub("", start)) if start.isascii() else sum(map(str.isalpha, start))
    return letters * len(value) // len(start)


def choose_columns(names: Sequence[str], sample: Sequence[Record], options: ReadOptions) -> Columns:
    """A column that is not there keeps its standard name, since a later JSON record may still have it."""
    by_plain_name = {plain_name(name): name for name in reversed(names)}

    def choose(choice: str | int | None, flag: str, standard: str) -> str:
        return by_plain_name.get(plain_name(standard), standard) if choice is None else find_name(choice, names, flag)

    id_column = choose(options.id_column, "--id-column", "id")
    if id_column not in names:
        id_column = _other_id_column(names, sample) or id_column
    labels = choose(options.label_column, "--label-column", "labels")
    sentences = by_plain_name.get("sentences", "sentences")
    sentence_labels = by_plain_name.get("sentencelabels", "sentence_labels")
    if options.text_column is not None:
        chosen = find_name(options.text_column, names, "--text-column")
        return Columns(chosen, id_column, labels, chosen if chosen == sentences else None, sentence_labels)
    if "text" not in by_plain_name and any(isinstance(record.get(sentences), list | tuple) for record in sample):
        return Columns("text", id_column, labels, sentences, sentence_labels)
    text = _obvious_text_column([name for name in names if name not in (id_column, labels, sentence_labels)], sample)
    if text is None:
        raise InputError(f"cannot tell which column holds the text; choose with --text-column from {listing(names)}")
    return Columns(text, id_column, labels, sentences, sentence_labels)


def _other_id_column(names: Sequence[str], sample: Sequence[Record]) -> str | None:
    """A column such as `review_id`, or the unnamed first one that pandas and R write, if its values are distinct."""
    candidates = [name for name in names if plain_name(name) in ID_NAMES]
    if len(names) > 1 and names[0] == unnamed(0) and names[1] != unnamed(1):
        candidates.append(names[0])
    for name in candidates:
        values = {str(record[name]) for record in sample if record.get(name) is not None}
        if len(values) == len(sample) and not any(" " in value for value in values):
            return name
    return None


def _obvious_text_column(names: Sequence[str], sample: Sequence[Record]) -> str | None:
    if any(re.fullmatch(r"text \(\d+\)", name, re.IGNORECASE) for name in names):
        return None  # two columns are named text
    standard = [name for name in names if plain_name(name) == "text"]
    if standard:
        return standard[0] if len(standard) == 1 else None
    sample = sample[:: len(sample) // 200 + 1]
    lengths = {name: sum(prose_length(record.get(name)) for record in sample) for name in names}
    ranked = sorted((name for name in names if lengths[name]), key=lengths.__getitem__, reverse=True)
    if not ranked:
        return next((name for name in names if plain_name(name) in TEXT_NAMES), None)
    best, *others = ranked
    is_named = plain_name(best) in TEXT_NAMES
    rivals = [name for name in others if not is_named or plain_name(name) in TEXT_NAMES]
    if rivals and lengths[best] < (2 if is_named else _CLEAR_LEAD) * lengths[rivals[0]]:
        return None
    has_several_words = any(" " in str(record.get(best)) or not str(record.get(best)).isascii() for record in sample)
    return best if is_named or has_several_words or len(names) == 1 else None
