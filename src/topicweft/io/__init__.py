"""Read a corpus from whatever the user has: tell what a document is, and hand each file to its reader."""

import logging
import math
import os
import sys
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, chain, count, islice, pairwise
from numbers import Number
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from topicweft.corpus import Corpus, Document, restored
from topicweft.corpus.cells import Missing
from topicweft.corpus.column_types import SAVED
from topicweft.corpus.metadata import column_names
from topicweft.errors import InputError, SettingsError, listing, suggest
from topicweft.io.folders import stored_drafts
from topicweft.io.formats import as_record, file_records, mapping_records
from topicweft.io.records import Draft, Records, read_drafts, sentences_of_each
from topicweft.io.sources import naming_errors, open_source
from topicweft.runtime.processes import map_in_processes
from topicweft.runtime.progress import progress
from topicweft.settings.reading import AUTO, Format, ReadOptions, check_limit
from topicweft.text.languages import main_language
from topicweft.text.stop_words import LANGUAGES, language_code

log = logging.getLogger(__name__)

_BATCH_CHARACTERS = 200_000
_FIRST_DOCUMENTS = 2_000


def read_corpus(
    source: Any,
    *,
    text_column: str | int | None = None,
    id_column: str | int | None = None,
    label_column: str | int | None = None,
    format: Format | str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    quotes: bool | None = None,
    sheet: str | int | None = None,
    header_row: int | None = None,
    sentence_per_line: bool = False,
    language: str = AUTO,
    keep: Iterable[str] = (),
) -> Corpus:
    """Documents in input order, empty ones included. The result's `reading` says how they were read.

    source: the path of a file or folder, "-" for standard input, an open file, a list of strings or dicts,
        a Series, a DataFrame, or a Corpus, which is returned as it is.

    keep: columns whose cells are to be copied into results. The cells of the text, the ids and the labels are held as
        they were given only if they are named here.

    The other options are those of `settings.reading.ReadOptions`. Whatever is left out is worked out from the input.
    """
    if isinstance(source, Corpus):
        return source
    options = checked_options(**{name: value for name, value in locals().items() if name not in ("source", "keep")})
    reading: dict[str, Any] = {}
    drafts, others, kept = [], [], []
    wanted = set(keep) - {"all"}
    for draft, fields, record in _drafts(source, options, reading):
        if wanted:
            kept.append(record)
        drafts.append(draft)
        others.append(fields)
        check_limit(len(drafts), "documents")
    options = _in_own_language(options, drafts, others)
    with naming_errors(f"cannot read {reading['source']}") if "source" in reading else nullcontext():
        documents = _split(drafts, options)
    if repeated := [name for name, uses in Counter(document.id for document in documents).items() if uses > 1]:
        log.warning(
            "%d ids are used more than once, such as %s; every row is kept", len(repeated), listing(repeated, 3)
        )
    if empty := sum(not document.sentences for document in documents):
        log.info("%d of %d documents are empty; they keep their rows", empty, len(documents))
    _warn_of_sentence_labels(documents)
    if reading.get("title_rows") or reading.get("blank_rows"):
        log.info("skipped %d rows of title and %d blank rows", reading.get("title_rows", 0), reading["blank_rows"])
    reading |= {"language": options.language, "sentence_per_line": sentence_per_line}
    reading |= {"empty_documents": empty, "repeated_ids": len(repeated)}
    if not hasattr(source, "iloc"):
        return restored(documents, reading, others, kept)
    frame = source if source.ndim == 2 else source.to_frame().iloc[:, :0]
    used = {"sentence_labels", *(reading.get(f"{role}_column") for role in ("text", "id", "label"))}
    return Corpus(documents, reading, frame.loc[:, [name not in used for name in column_names(list(frame))]])


def _in_own_language(options: ReadOptions, drafts: list[Draft], fields: list[Mapping[str, Any]]) -> ReadOptions:
    """Unless the options name one: the language that `Corpus.save` noted in the first record, or else the text's."""
    if options.language != AUTO:
        return options
    note = fields[0].get(SAVED) if fields else None
    saved = note.get("language") if isinstance(note, dict) else None
    language = checked_options(saved).language if saved else main_language([draft.text for draft in drafts])
    return options.model_copy(update={"language": language})


def _split(drafts: list[Draft], options: ReadOptions) -> list[Document]:
    texts = [draft.text for draft in drafts if isinstance(draft.text, str)]
    ends = list(accumulate(map(len, texts), initial=0))
    cuts = sorted({0, len(texts), *(bisect_left(ends, mark) for mark in range(0, ends[-1], _BATCH_CHARACTERS))})
    batches = [texts[first:end] for first, end in pairwise(cuts)]
    with progress("Splitting sentences", len(batches)) as advance:
        found = chain.from_iterable(map_in_processes(partial(sentences_of_each, options), batches, ends[-1], advance))
    return [
        Document(one.id, next(found), one.labels, one.sentence_labels, _if_it_has_lines(one.text))
        if isinstance(one.text, str)
        else Document(one.id, tuple(one.text), one.labels, one.sentence_labels)
        for one in drafts
    ]


def _if_it_has_lines(text: str) -> str | None:
    return text if "\n" in text or "\r" in text or "<" in text else None


def _warn_of_sentence_labels(documents: list[Document]) -> None:
    labelled = [document for document in documents if document.labels and len(document.sentences) > 1]
    matching = [document for document in labelled if len(document.labels) == len(document.sentences)]
    if len(matching) > 0.8 * len(labelled) and not any(document.sentence_labels for document in matching):
        log.warning(
            "the labels have one entry for each sentence, but are taken as each document's set of labels; "
            "to label sentences, name the field `sentence_labels`, and fit with --sentence-labels"
        )


def read_table(path: Any, **options: Any) -> Any:
    """Any table file as a DataFrame of its cells, as they are stored, and None where empty. Options as for a corpus."""
    import pandas as pd

    reading: dict[str, Any] = {}
    with _opened(path, reading) as source, file_records(source, checked_options(**options), reading, "csv") as records:
        rows = [{name: None if isinstance(cell, Missing) else cell for name, cell in row.items()} for _, row in records]
        return pd.DataFrame(rows, columns=reading.get("columns"), dtype=object)


def checked_options(language: str | None = AUTO, **options: Any) -> ReadOptions:
    if (code := AUTO if language in (AUTO, None) else language_code(str(language))) is None:
        raise SettingsError(f"--language {language!r} is unknown; {suggest(str(language).lower(), LANGUAGES)}")
    try:
        return ReadOptions(language=code, **options)
    except ValidationError as error:
        flag, cause = str(error.errors()[0]["loc"][0]).replace("_", "-"), error.errors()[0]["msg"].lower()
        raise SettingsError(f"--{flag}: {cause.removeprefix('value error, ')}") from None


@dataclass(frozen=True)
class Streamed:
    """Whatever `read_corpus` takes, not yet read. JSON Lines is never held whole; any other file is, one at a time."""

    source: Any
    options: ReadOptions = field(default_factory=ReadOptions)
    with_labels: bool = True
    check_count: Callable[[int], None] | None = None  # is given the number of documents, once all are read
    vectors: Any = None  # as `Corpus.with_vectors` takes them

    @property
    def path(self) -> Path | None:
        """The file or folder, if the source is one that exists."""
        name = os.path.expanduser(self.source) if isinstance(self.source, str | os.PathLike) else ""  # noqa: PTH111
        return Path(name) if name != "-" and os.path.exists(name) else None  # noqa: PTH110 (Path raises on odd names)

    def drafts(self) -> Iterator[Draft]:
        """The documents that `read_corpus` would give, not yet split."""
        n_read = 0
        for draft, *_ in _drafts(self.source, self.options, {}, lazy=True):
            n_read += 1
            yield draft if self.with_labels else draft._replace(labels=())
        if self.check_count:
            self.check_count(n_read)

    def in_own_language(self) -> "Streamed":
        """With the language of its first documents, unless the options name one. A stream can be read only once."""
        if self.options.language != AUTO:
            return self
        first = []
        is_stored = self.path and (self.path.is_file() or self.path.is_dir())
        if is_stored or isinstance(self.source, list | tuple) or hasattr(self.source, "iloc"):
            with closing(_drafts(self.source, self.options, {}, lazy=True)) as drafts:
                first = list(islice(drafts, _FIRST_DOCUMENTS))
        options = _in_own_language(self.options, [one[0] for one in first], [one[1] for one in first])
        return replace(self, options=options)


def _drafts(source: Any, options: ReadOptions, reading: dict[str, Any], lazy: bool = False) -> Any:
    if not isinstance(source, str | os.PathLike) and not callable(getattr(source, "read", None)):
        reading["format"] = type(source).__name__
        if hasattr(source, "itertuples") and options.id_column in set(source.index.names) - set(source.columns):
            options = options.model_copy(update={"id_column": None})  # the index gives the ids anyway
        yield from read_drafts(_object_records(source, options), options, reading)
        return
    with _opened(source, reading, lazy) as opened, progress("Reading documents") as advance:
        n_read = 0
        for n_read, draft in enumerate(stored_drafts(opened, options, reading, lazy), 1):
            yield draft
            if n_read % 1_000 == 0:
                advance(1_000)
        if not n_read and not reading["source"].endswith(".jsonl"):  # which is how an empty corpus is saved
            raise InputError("it holds no documents")


def _object_records(source: Any, options: ReadOptions) -> Records:
    if isinstance(source, Mapping):
        return mapping_records(source, options)
    if not isinstance(source, Iterable) or isinstance(source, bytes | set | frozenset):
        raise InputError(f"cannot read a corpus from {type(source).__name__}; give a path, a list or a DataFrame")
    frame: Any = source
    items = frame.itertuples(index=False, name=None) if hasattr(frame, "itertuples") else iter(source)
    head = [source] if hasattr(source, "nnz") else list(islice(items, 100))  # not every sparse matrix has rows
    filled = [item for item in head if not isinstance(item, list | tuple) or item]
    if filled and all(map(_is_numeric, filled)):
        raise InputError("the input holds only numbers, as a matrix of counts does; give the texts themselves")
    if hasattr(frame, "itertuples"):
        names = column_names(list(frame.columns))
        return zip(frame.index, (dict(zip(names, row, strict=True)) for row in chain(head, items)), strict=True)
    return zip(frame.index if hasattr(frame, "iloc") else count(), map(as_record, chain(head, items)), strict=False)


def _is_numeric(item: Any) -> bool:
    """A number, or a row of them in any form: dense, sparse, or pairs of a word's number and its count."""
    if isinstance(item, list | tuple):
        return all(map(_is_numeric, item))
    if isinstance(item, float) and math.isnan(item):  # a missing text
        return False
    return getattr(getattr(item, "dtype", None), "kind", "O") in "biuf" or isinstance(item, Number)


@contextmanager
def _opened(source: Any, reading: dict[str, Any], lazy: bool = False) -> Iterator[Any]:
    """A folder's path, or the `Source` of a file, an open file or standard input."""
    is_path = isinstance(source, str | os.PathLike)
    name = os.fspath(source) if is_path else str(getattr(source, "name", "the open file"))
    reading["source"] = "standard input" if name == "-" else name
    with naming_errors(f"cannot read {reading['source']}"), ExitStack() as stack:
        if name == "-":
            source = getattr(sys.stdin, "buffer", sys.stdin)
        elif path := Streamed(source).path:
            source = path if path.is_dir() else stack.enter_context(path.open("rb"))
        elif is_path:
            hint = "; download it first" if "://" in name else "; to read a text, put it in a list" * (" " in name)
            raise InputError(f"no such file or folder{hint}")
        yield source if isinstance(source, Path) else stack.enter_context(open_source(name, source, lazy=lazy))
