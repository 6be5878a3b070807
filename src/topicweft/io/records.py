"""From records, whatever file they came from, to documents: which field is the text, the id and the labels."""

import ast
import json
import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

from topicweft.corpus.column_types import SAVED
from topicweft.corpus.metadata import cell_text, find_name, plain_name
from topicweft.errors import InputError, listing
from topicweft.io.markup import strip_html
from topicweft.settings.reading import ReadOptions, check_limit
from topicweft.text.sentences import split_lines, split_sentences

log = logging.getLogger(__name__)

Record = Mapping[str, Any]
Records = Iterable[tuple[Any, Record]]  # each after the id that it gets if it has none
_TEXT_WORDS = """abstract answer article body comment content description doc document feedback fulltext message
narrative note paragraph post response review sentence summary testo text texte texto tekst transcript tweet verbatim"""
TEXT_NAMES = frozenset(name + ending for name in _TEXT_WORDS.split() for ending in ("", "s", "text", "body"))
ID_NAMES = frozenset(["id", "respondentid", *(f"{name}id" for name in _TEXT_WORDS.split())])
_HASH = re.compile(r"(?<=\S)#(?=[^\W\d])|(?<=\d)#(?=\d)")  # between two names, unlike that of C# or bug#12
_WIDE = re.compile(r"[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff]")
_NOT_PROSE = re.compile(r"(?<!\S)\S*?[\d/@_]\S*|\W")
_COLOUR_CODE, _CONTROL = re.compile(r"\x1b\[[\d;]*m"), re.compile(r"[\x00-\x08\x0e-\x1b\x7f\ufeff]")


class Draft(NamedTuple):
    """A document before the slow work of splitting it."""

    text: str | tuple[str, ...]  # or its sentences, where they were given
    labels: tuple[str, ...]
    id: str = ""
    sentence_labels: tuple[str | None, ...] | None = None


Drafts = Iterator[tuple[Draft, Record, Record]]  # each with the record's other fields, and with all of them


def sentences_of(text: str | Iterable[str], options: ReadOptions) -> tuple[str, ...]:
    """Clean and split a draft's text. Sentences that were given stay as they are."""
    if not isinstance(text, str):
        return tuple(text)
    text = cleaned(text)
    return tuple(split_lines(text) if options.sentence_per_line else split_sentences(text, options.language))


def cleaned(text: str) -> str:
    return unicodedata.normalize("NFC", _CONTROL.sub(" ", _COLOUR_CODE.sub("", strip_html(text))))


def sentences_of_each(options: ReadOptions, texts: Iterable[str]) -> list[tuple[str, ...]]:
    return [sentences_of(text, options) for text in texts]


def read_drafts(records: Records, options: ReadOptions, reading: dict[str, Any], prefix: str = "") -> Drafts:
    """The first records decide which field is what, and `reading` notes it. `prefix` goes before a row's number."""
    flat = ((number, dict(_flattened(record))) for number, record in records)
    if not (head := list(islice(flat, 1_000))):
        return
    names = list(dict.fromkeys(name for _, record in head for name in record))
    columns = _choose_columns(names, [record for _, record in head], options)
    used = {role: name for role, name in columns.items() if name in names}
    reading |= {"columns": names, "text_column": used.get("text", used.get("sentences"))}
    reading |= {"id_column": used.get("id"), "label_column": used.get("labels")}
    are_tokens = _are_tokens([record.get(reading["text_column"]) for _, record in head[:100]])
    # A record with an id or labels beside its `sentences` means what it says, as a saved corpus does.
    are_tokens &= reading["text_column"] != used.get("sentences") or not used.keys() & {"id", "sentence_labels"}
    if are_tokens:
        log.info("the input holds lists of tokens, which were joined into texts; whole texts give better phrases")
    joins_labels = _has_joined_labels([record.get(columns["labels"]) for _, record in head])
    taken = set(columns.values())
    spellings = {plain_name(name): name for name in columns.values()}
    faults: dict[str, list[int]] = defaultdict(list)
    for count, (number, record) in enumerate(chain(head, flat), 1):
        if columns["text"] not in record and columns.get("sentences") not in record:
            record = {spellings.get(plain_name(name), name): value for name, value in record.items()}
        fields = {role: record[name] for role, name in columns.items() if name in record}
        if not fields.keys() & {"text", "sentences"}:
            faults[f"have no field {columns['text']!r}, and are kept as empty documents"].append(count)
        text, name = _text(fields, count), cell_text(fields.get("id"))
        if are_tokens and (tokens := _items(text)):
            text = " ".join(map(str, tokens))
        labels = _labels(fields.get("labels"), joins_labels)
        if name is None or (isinstance(text, str) and not name.strip()):
            name = prefix + (cell_text(number) or "0")
            if "id" in used:  # a bare number could be another row's id
                name = f"row-{name}"
                faults[f"have a blank {used['id']!r}, and are named 'row-' and their number from 0"].append(count)
        if None in labels:
            faults["have labels that are objects with no name, which are left out"].append(count)
        marks = _items(fields.get("sentence_labels"))
        named = tuple(label for label in labels if label is not None)
        # Empty cells would only cost memory, but the first record's keep the columns in order.
        others = {key: cell for key, cell in record.items() if (cell is not None or count == 1) and key not in taken}
        yield Draft(text, named, name, None if marks is None else tuple(map(_label, marks))), others, record
    for fault, counts in faults.items():
        log.warning("%d records %s; the first is record %d", len(counts), fault, counts[0])


def prose_length(value: Any) -> int:
    """About how many letters a cell holds, outside numbers, codes and addresses."""
    if not isinstance(value, str) or not value:
        return sum(prose_length(item) for item in _items(value) or () if isinstance(item, str))
    start = value[:200]
    letters = len(_NOT_PROSE.sub("", start)) if start.isascii() else sum(map(str.isalpha, start))
    return letters * len(value) // len(start)


def _flattened(record: Record, prefix: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    check_limit(depth, "levels of nesting")
    for name, value in record.items():
        if isinstance(value, dict) and (prefix or name not in ("text", "sentences", "id", "labels", SAVED)):
            yield from _flattened(value, f"{prefix}{name}.", depth + 1)
        else:
            yield f"{prefix}{name}", value


def _choose_columns(names: list[str], sample: list[Record], options: ReadOptions) -> dict[str, str]:
    """The column of each role. One that is not there keeps its standard name, since a later record may have it."""
    check_limit(len(names), "columns")
    known = {plain_name(name): name for name in reversed(names)}
    columns = {role: known.get(plain_name(role), role) for role in ("id", "labels", "sentence_labels")}
    if "id" not in known:  # then one such as `review_id`, or the unnamed first column that pandas and R write
        unnamed = names[:1] if names[:1] == ["column 1"] and names[1:2] not in ([], ["column 2"]) else []
        for name in unnamed + [name for name in reversed(names) if plain_name(name) in ID_NAMES]:
            ids = [text for record in sample if (text := cell_text(record.get(name)))]
            if len(set(ids)) == len(ids) > len(sample) / 2 and " " not in "".join(ids):
                columns["id"] = name
    for role, flag in (("id", "id"), ("labels", "label"), ("text", "text")):
        if (choice := getattr(options, f"{flag}_column")) is not None:
            columns[role] = find_name(choice, names, f"--{flag}-column")
    sentences = known.get("sentences", "sentences")
    is_split = any(_items(record.get(sentences)) is not None for record in sample)
    if "text" not in columns or columns["text"] == sentences:
        others = [name for name in names if name not in columns.values()]
        text = columns.get("text") or ("text" if is_split and "text" not in known else _text_column(others, sample))
        if text is None:
            raise InputError(
                f"cannot tell which column holds the text; choose with --text-column from {listing(names)}"
            )
        columns |= {"text": text} | ({"sentences": sentences} if is_split or sentences not in names else {})
    return columns


def _text_column(names: list[str], sample: list[Record]) -> str | None:
    """The one named `text`, or else the one with far the most prose. A usual name needs less of a lead."""
    if standard := [name for name in names if re.fullmatch(r"(?i)\W*text\W*(?:\(\d+\))?", name)]:
        return standard[0] if len(standard) == 1 else None
    sample = sample[:: len(sample) // 200 + 1]
    lengths = {name: sum(prose_length(record.get(name)) for record in sample) for name in names}
    if not any(lengths.values()):
        return next((name for name in names if plain_name(name) in TEXT_NAMES), None)

    def count_words(name: str) -> int:
        """In the column's longest cell. A script without spaces has about one for every two characters."""
        cells = (str(record.get(name)) for record in sample)
        return max(len(cell.split()) + len(_WIDE.findall(cell[:200])) // 2 for cell in cells)

    best, *others = sorted(names, key=lengths.__getitem__, reverse=True)
    is_named, is_prose = plain_name(best) in TEXT_NAMES, count_words(best) > 3
    # Single words, such as a shop's name, are no rival to sentences.
    are_rivals = {name: not is_named and (not is_prose or count_words(name) > 1) for name in others}
    rivals = [name for name in others if are_rivals[name] or plain_name(name) in TEXT_NAMES]
    if rivals and lengths[best] < (2 if is_named else 3) * lengths[rivals[0]]:
        return None
    return best if is_named or count_words(best) > 1 or len(names) == 1 else None


def _text(fields: Record, count: int) -> str | tuple[str, ...]:
    if "sentences" not in fields and type(plain := fields.get("text")) is str and plain.strip():
        check_limit(len(plain), "characters in one document or line")
        return cell_text(plain) or ""
    text, given = fields.get("text", fields.get("sentences")), _items(fields.get("sentences"))
    if given is None and not isinstance(text, str):
        given = _items(text)
    pieces = [text] if given is None else given
    if any(not isinstance(piece, str) and _is_nested(piece) for piece in pieces):
        raise InputError(f"record {count:,}: the text is a list or an object, where a string should be")
    strings = tuple(cell_text(piece) or "" for piece in pieces)
    check_limit(sum(map(len, strings)), "characters in one document or line")
    return strings[0] if given is None else strings


def _are_tokens(texts: list[Any]) -> bool:
    """Whether given sentences are nearly all single words. A word does not end as a sentence does."""
    items = [item for text in texts for item in _items(text) or () if isinstance(item, str)]
    words = sum(bool(re.fullmatch(r"\S{0,19}\w|\W+", item)) for item in items)
    return len(items) > 1.5 * len(texts) and words > 0.75 * len(items)


def _is_nested(value: Any) -> bool:
    return isinstance(value, Mapping | list | tuple | set) or getattr(value, "ndim", 0) > 0


def _items(value: Any) -> list[Any] | None:
    """A list, also one that was written into a cell by JSON or by Python."""
    if isinstance(value, list | tuple | set | frozenset):
        return sorted(value, key=str) if isinstance(value, set | frozenset) else list(value)
    if isinstance(value, str) and value.startswith("[") and value.endswith("]"):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
                return list(parse(value))
    return value.tolist() if getattr(value, "ndim", 0) == 1 and hasattr(value, "tolist") else None


def _has_joined_labels(cells: list[Any]) -> bool:
    """Labelling tools join labels with #. But where it always parts a kind from an aspect, FOOD#PRICE is one label."""
    labels = {label for cell in cells if isinstance(cell, str) for label in _labels(cell, False)}
    parts = [_HASH.split(label) for label in labels if label]
    are_pairs = all(len(one) == 2 for one in parts) and not {one[0] for one in parts} & {one[1] for one in parts}
    return not (are_pairs and len(parts) > 2)


def _labels(value: Any, are_joined: bool) -> list[str | None]:
    if value is None:
        return []
    if (items := _items(value)) is not None or _is_nested(value):
        return [_label(item) for item in ([value] if items is None else items) if item is not None]
    cell = cell_text(value) or ""
    separator = next((mark for mark in ";|\n," if mark in cell), ",")
    parts = _HASH.split(cell) if are_joined and separator not in cell else cell.split(separator)
    return list(dict.fromkeys(filter(None, map(str.strip, parts))))


def _label(value: Any) -> str | None:
    """Issue trackers and labelling tools write a label as an object with a name."""
    if isinstance(value, Mapping):
        value = next((value[key] for key in ("name", "label", "title", "value") if key in value), None)
    return None if _is_nested(value) else cell_text(value)
