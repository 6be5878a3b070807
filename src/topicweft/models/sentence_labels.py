"""The sentence labels that a user gives a fit: reading them, and finding their sentences in the corpus."""

import logging
import os
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from unicodedata import normalize

import regex

from topicweft.corpus import Corpus, Document
from topicweft.corpus.metadata import cell_text, plain_name
from topicweft.errors import InputError, listing
from topicweft.io import read_corpus, read_table
from topicweft.io.records import Draft, sentences_of
from topicweft.runtime.files import StrPath
from topicweft.settings.reading import ReadOptions

log = logging.getLogger(__name__)

OTHER = "other"  # the label of a sentence that none of the user's labels or seeds fits
UNKNOWN = "?"

_EITHER = re.compile("[;|\uff1b]")
_MAYBE_EITHER = re.compile(r"[;|\uff1b,\uff0c/&]| \+ ")  # a single name may hold these too
_IGNORED = regex.compile(r"[\s_\p{Cf}]")
_MARKS_AROUND = regex.compile(r"^[\p{Quotation_Mark}]+|[\p{Quotation_Mark}\p{Terminal_Punctuation}]+$")
_COLUMNS = ("id", "sentence", "label")
_NUMBER_OR_DATE = re.compile(r"\d[\d.,/: Ee+-]*")
_REWRITTEN_IDS = ". A spreadsheet that opens a CSV rewrites ids such as 007 as numbers; it leaves an .xlsx alone"


class _Entry(NamedTuple):
    label: str
    text: str  # the sentence as the user saw it; empty if they gave none
    source: str
    is_blank: bool = False  # the label is OTHER only because the cell was left empty


@dataclass(frozen=True)
class SentenceLabels:
    """Labels by document id and sentence number; or with `are_own`, whatever the documents themselves bring."""

    entries: Mapping[str, Mapping[int, _Entry]] = field(default_factory=dict)
    are_own: bool = False
    notice: str = ""  # logged once if a document brings sentence labels that are not used

    @classmethod
    def read(cls, given: Any) -> "SentenceLabels":
        """True, or one or several of: a table with `id`, `sentence` and `label`; a corpus with `sentence_labels`.

        In a table, a blank row of a document that has some label is OTHER. UNKNOWN, or no row, says nothing.
        """
        if given is True:
            return cls(are_own=True)
        entries: dict[str, dict[int, _Entry]] = defaultdict(dict)
        is_several = isinstance(given, list | tuple) and not any(isinstance(one, Mapping | Document) for one in given)
        for source in given if is_several else [given]:
            for name, number, entry in _read_entries(source):
                earlier = entries[name.strip()].setdefault(number, entry)
                if earlier.is_blank:
                    entries[name.strip()][number] = entry
                elif not entry.is_blank and label_key(earlier.label) != label_key(entry.label):
                    raise InputError(
                        f"{entry.source}: sentence {number} of document {name!r} is labelled both "
                        f"{earlier.label!r} and {entry.label!r}; keep one"
                    )
        return cls(dict(entries))

    def mark(self, drafts: Iterable[Draft], options: ReadOptions) -> Iterator[Draft]:
        """The documents with these sentence labels, and no others. One that has any is split into sentences."""
        found: set[str] = set()
        notice = self.notice
        for draft in drafts:
            own = self.entries.get(draft.id.strip(), {})
            if self.are_own:
                own = dict(_own_entries(draft.sentence_labels, (), "the corpus"))
            elif own and draft.id.strip() in found:
                raise InputError(
                    f"several documents have the id {draft.id!r}, so its sentence labels fit no one of them"
                )
            if not own:
                if notice and any(draft.sentence_labels or ()):
                    log.info("%s", notice)
                    notice = ""
                yield draft._replace(sentence_labels=None)
                continue
            found.add(draft.id.strip())
            sentences = sentences_of(draft.text, options)
            for number, entry in own.items():
                _check_sentence(draft.id, sentences, number, entry)
            labels = tuple(own[number].label if number in own else None for number in range(len(sentences)))
            yield draft._replace(text=sentences, sentence_labels=labels)
        if missing := [name for name in self.entries if name not in found]:
            source = next(iter(self.entries[missing[0]].values())).source
            raise InputError(
                f"{source} labels documents that are not in the corpus: {listing(missing, 3)}; "
                "give the same input, with the same --id-column, as when the labels were made"
                + _REWRITTEN_IDS
                * bool(_NUMBER_OR_DATE.fullmatch(missing[0]))
            )
        if self.are_own and not found:
            raise InputError(
                "no document of the corpus has sentence_labels; give a file of them with --sentence-labels"
            )

    def attach(self, corpus: Corpus) -> Corpus:
        """As `mark`, for a corpus in memory."""
        if not (self.entries or self.are_own or any(document.sentence_labels for document in corpus)):
            return corpus
        drafts = (Draft(one.sentences, one.labels, one.id, one.sentence_labels) for one in corpus)
        marked = self.mark(drafts, ReadOptions())
        return corpus.with_documents(
            Document(one.id, tuple(one.text), one.labels, one.sentence_labels) for one in marked
        )


def label_key(label: str) -> str:
    """Labels are one if they differ only in case, spaces, Unicode form, quotation marks or a closing mark."""
    key = _IGNORED.sub("", normalize("NFKC", normalize("NFKC", label).casefold()))
    return _MARKS_AROUND.sub("", key) or key


def alternatives(label: str, keys: Container[str]) -> list[str]:
    """The labels of which a cell allows any one, as in "Sound; Image". `keys` are those of the known labels."""
    if label_key(label) in keys:
        return [label]
    parts = [part.strip() for part in _MAYBE_EITHER.split(label) if part.strip()]
    if not (parts and all(label_key(part) in keys for part in parts)):
        parts = [part.strip() for part in _EITHER.split(label) if part.strip()]
    return parts or [label]


def label_names(corpus: Corpus, spelled: Sequence[str] = ()) -> list[str]:
    """The corpus's sentence labels, each as it is `spelled` elsewhere, or else in its commonest spelling."""
    cells = Counter(label for document in corpus for label in document.sentence_labels or () if label is not None)
    keys = {*map(label_key, spelled), *(label_key(cell) for cell in cells if not _MAYBE_EITHER.search(cell))}
    uses = Counter[str]()
    for cell, n_uses in cells.items():
        uses.update(dict.fromkeys(alternatives(cell, keys), n_uses))
    spellings: dict[str, list[str]] = defaultdict(list)
    for label in [
        *spelled,
        *sorted(uses, key=lambda label: (bool(_MARKS_AROUND.search(label.strip())), -uses[label], label)),
    ]:
        spellings[label_key(label)].append(label)
    names = []
    for name, *others in (dict.fromkeys(spellings[key]) for key in sorted({*map(label_key, uses)})):
        names.append(name if name not in uses else " ".join(name.split()))
        if others:
            log.info("%s taken for the label %r", listing(others), names[-1])
    return sorted(names)


def holds_labels(path: StrPath) -> bool:
    """Whether a file is a table in whose `label` column someone has written."""
    try:
        table = read_table(path)
    except InputError:
        return False
    return any(cell_text(cell) for column in table if plain_name(column) == "label" for cell in table[column])


def _read_entries(source: Any) -> list[tuple[str, int, _Entry]]:
    is_file = isinstance(source, str | os.PathLike)
    name = os.fspath(source) if is_file else "sentence_labels"
    if isinstance(source, Corpus) or (is_file and os.path.isdir(source)):  # noqa: PTH112 (Path's own may raise)
        entries = _corpus_entries(read_corpus(source), name)
    else:
        import pandas as pd

        table = read_table(source) if is_file else pd.DataFrame(source)
        columns = {plain_name(column): column for column in reversed(list(table))}
        if columns.keys() >= set(_COLUMNS):
            cells = (table[columns[role]] if role in columns else [None] * len(table) for role in (*_COLUMNS, "text"))
            entries = _table_entries(zip(*cells, strict=True), name)
        elif "sentencelabels" in columns:
            entries = _corpus_entries(read_corpus(source), name)
        else:
            raise InputError(
                f"{name} needs the columns id, sentence and label, or a field sentence_labels; "
                f"it has {listing(list(map(str, table)))}"
            )
    if not entries:
        raise InputError(f"{name} labels no sentence; fill in its `label` column")
    return entries


def _table_entries(rows: Iterable[tuple], source: str) -> list[tuple[str, int, _Entry]]:
    entries = []
    for count, row in enumerate(rows, 1):
        name, number, label, text = ((cell_text(cell) or "") for cell in row)
        digits, is_blank = number.strip().removesuffix(".0"), not label_key(label)
        if _is_unknown(label):
            continue
        if name.strip() and digits.isdecimal():
            entry = _Entry(OTHER if is_blank else _as_written(label), text, source, is_blank)
            entries.append((_as_written(name), int(digits), entry))
        elif not is_blank:
            raise InputError(
                f"{source}: record {count} has a label, so it needs an id and a sentence number from 0, "
                f"not {name!r:.40} and {number!r:.40}"
            )
    labelled = {name.strip() for name, _, entry in entries if not entry.is_blank}
    return [row for row in entries if row[0].strip() in labelled]


def _is_unknown(label: str) -> bool:
    return set(label_key(label)) == {UNKNOWN}


def _as_written(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running a cell of our CSV."""
    return cell[1:] if re.match(r"'\s*[=+@-]", cell) else cell


def _corpus_entries(corpus: Corpus, source: str) -> list[tuple[str, int, _Entry]]:
    return [(one.id, *pair) for one in corpus for pair in _own_entries(one.sentence_labels, one.sentences, source)]


def _own_entries(
    labels: Sequence[str | None] | None, texts: Sequence[str], source: str
) -> Iterator[tuple[int, _Entry]]:
    for number, label in enumerate(labels or ()):
        if label and label_key(label) and not _is_unknown(label):
            yield number, _Entry(label, texts[number] if texts else "", source)


def _check_sentence(name: str, sentences: Sequence[str], number: int, entry: _Entry) -> None:
    if number >= len(sentences):
        raise InputError(
            f"{entry.source} labels sentence {number} of document {name!r}, "
            f"which has {len(sentences)}; they count from 0"
        )
    if not _is_same_text(entry.text, sentences[number]):
        raise InputError(
            f"{entry.source}: sentence {number} of document {name!r} was {entry.text!r:.80}, but is now "
            f"{sentences[number]!r:.80}; the text has changed, or is read with other options"
        )


def _is_same_text(saved: str, sentence: str) -> bool:
    """Only letters must match: a spreadsheet rewrites numbers and dates. A CSV's encoding may garble a few accents."""
    theirs, ours = ("".join(filter(str.isalpha, text)).lower() for text in (saved, sentence))
    their_ascii, our_ascii = (letters.encode("ascii", "ignore") for letters in (theirs, ours))
    return theirs in ("", ours) or (their_ascii == our_ascii and 2 * len(our_ascii) > len(ours))
