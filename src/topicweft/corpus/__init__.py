"""Documents as sentences of plain text, and their JSON Lines form."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, overload

from topicweft.corpus.column_types import SAVED, describe_types, restored_frame, typed_frame
from topicweft.corpus.metadata import json_value
from topicweft.errors import InputError
from topicweft.runtime.files import StrPath, atomic_path

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, slots=True)
class Document:
    """`labels` is the document's set of labels. In `sentence_labels`, None marks an unlabelled sentence.

    `written` is the text before it was split, if it may have line breaks. It serves only to show those to a reader.
    """

    id: str
    sentences: tuple[str, ...]
    labels: tuple[str, ...] = ()
    sentence_labels: tuple[str | None, ...] | None = None
    written: str | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        if self.sentence_labels is not None and len(self.sentence_labels) != len(self.sentences):
            raise InputError(
                f"document {self.id!r} has {len(self.sentences)} sentences "
                f"but {len(self.sentence_labels)} sentence_labels"
            )

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


class Corpus(Sequence[Document]):
    """Documents in input order, empty ones included. `reading` says how their file was read.

    `metadata` has a row for each document. A DataFrame is kept as it is, index included. Dicts of cells, as a file has
    them, become numbers and dates when they are first used.
    """

    def __init__(
        self,
        documents: Iterable[Document],
        reading: dict[str, Any] | None = None,
        metadata: "pd.DataFrame | Sequence[Mapping[str, Any]] | None" = None,
    ) -> None:
        self._documents = tuple(documents)
        self.reading = reading or {}
        if metadata is not None and len(metadata) != len(self):
            raise InputError(f"there are {len(self):,} documents but {len(metadata):,} rows of metadata")
        self._has_own_index = hasattr(metadata, "iloc")
        self._metadata: Any = metadata if self._has_own_index or any(metadata or ()) else None
        self._cells: Any = None if self._has_own_index else self._metadata
        self.vectors: Any = None  # (documents, entries) float32, from `with_vectors`

    @overload
    def __getitem__(self, index: int) -> Document: ...
    @overload
    def __getitem__(self, index: slice) -> "Corpus": ...
    def __getitem__(self, index: int | slice) -> "Document | Corpus":
        return self.take(range(len(self))[index]) if isinstance(index, slice) else self._documents[index]

    def __iter__(self) -> Iterator[Document]:
        return iter(self._documents)

    def __len__(self) -> int:
        return len(self._documents)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Corpus) and self._documents == other._documents

    def __repr__(self) -> str:
        return f"<Corpus of {len(self):,} documents>"

    @property
    def labels(self) -> list[str]:
        """Every document label, sorted."""
        return sorted({label for document in self for label in document.labels})

    @property
    def language(self) -> str:
        """The code of the language that it was read with."""
        return self.reading.get("language", "en")

    @property
    def metadata(self) -> "pd.DataFrame":
        """The input's other columns. The index is a DataFrame's or Series's own, or else counts from 0."""
        if not hasattr(self._metadata, "iloc"):
            rows = self._metadata or [{}] * len(self)
            self._metadata = typed_frame(rows, decimal_commas=self.reading.get("separator") == ";")
        return self._metadata

    @property
    def cells(self) -> Sequence[Mapping[str, Any]] | None:
        """Each document's metadata as its file had it, before any became a number or a date. None for a DataFrame."""
        return self._cells

    @property
    def frame_index(self) -> "pd.Index | None":
        """The index of the DataFrame or Series that it came from, which tables of results keep."""
        return self.metadata.index if self._has_own_index else None

    def take(self, positions: Iterable[int]) -> "Corpus":
        positions = list(positions)
        taken = self.with_documents(self._documents[position] for position in positions)
        if self._metadata is not None:  # typed before it is cut, so that every part has the types of the whole
            rows = self.metadata.iloc[positions]
            taken._metadata = rows if self._has_own_index else rows.reset_index(drop=True)
        if self._cells is not None:
            taken._cells = [self._cells[position] for position in positions]
        if self.vectors is not None:
            taken.vectors = self.vectors[positions]
        return taken

    def with_vectors(self, vectors: Any) -> "Corpus":
        """The same documents, each with its row of an array or a .npy file. None changes nothing."""
        if vectors is None:
            return self
        from topicweft.corpus.vectors import check_rows, read_vectors

        other = copy(self)
        other.vectors = read_vectors(vectors)
        check_rows(other.vectors, len(self))
        return other

    def without_labels(self) -> "Corpus":
        return self.with_documents(Document(document.id, document.sentences) for document in self)

    def without_sentence_labels(self) -> "Corpus":
        return self.with_documents(replace(document, sentence_labels=None) for document in self)

    def with_documents(self, documents: Iterable[Document]) -> "Corpus":
        """The same reading and metadata, for as many other documents."""
        other = copy(self)
        other._documents, other.reading = tuple(documents), dict(self.reading)
        return other

    def save(self, path: StrPath) -> None:
        """Write JSON Lines, which `read_corpus` reads back unchanged."""
        with atomic_path(path) as temporary, temporary.open("w", encoding="utf-8", newline="\n") as file:
            for document, others in zip(self, self._saved_metadata(), strict=False):
                record: dict[str, Any] = {"id": document.id, "sentences": document.sentences}
                if document.labels:
                    record["labels"] = document.labels
                if document.sentence_labels is not None:
                    record["sentence_labels"] = document.sentence_labels
                file.write(json.dumps(record | others, ensure_ascii=False) + "\n")

    def _saved_metadata(self) -> list[dict[str, Any]]:
        """The fields that each record gains. A plain English corpus has none."""
        fields: list[dict[str, Any]] = [{} for _ in self]
        about: dict[str, Any] = {} if self.language == "en" else {"language": self.language}
        if self._metadata is not None:
            frame = self.metadata
            about |= describe_types(frame, self._has_own_index)
            for record, label, *cells in zip(fields, frame.index, *(cells for _, cells in frame.items()), strict=True):
                if cells:
                    record["metadata"] = dict(zip(about["types"], map(json_value, cells), strict=True))
                if "index" in about:
                    record["index"] = json_value(label)
        if about and fields:
            fields[0][SAVED] = {"format": 2, **about}
        return fields


def restored(
    documents: list[Document], reading: dict[str, Any], fields: list[Mapping[str, Any]], whole: list[Mapping[str, Any]]
) -> Corpus:
    """A corpus from its documents and their records' other fields, with what `Corpus.save` noted if it wrote them.

    `whole` is empty, or has the records with their text, id and labels too.
    """
    notes = [record[SAVED] for record in fields if isinstance(record.get(SAVED), dict)]
    if not notes:
        corpus = Corpus(documents, reading, fields)
        corpus._cells = whole or corpus._cells
        return corpus
    try:
        corpus = Corpus(documents, reading, restored_frame(fields, notes[0]))
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"the field {SAVED!r} does not fit the records ({error}); delete it to read them") from error
    corpus._has_own_index = "index" in notes[0]
    return corpus
