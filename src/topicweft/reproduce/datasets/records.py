"""What the loaders share: ids, labels, seeded order, and JSON Lines that never sit in memory whole."""

import bz2
import gzip
import hashlib
import heapq
import json
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, cast

from topicweft.corpus import Corpus, Document
from topicweft.errors import InputError
from topicweft.runtime.files import atomic_path


def opaque_id(key: object) -> str:
    """A stable id that hides what a source's own key gives away, such as a folder's label or a rank by score."""
    return hashlib.blake2b(str(key).encode(), digest_size=8).hexdigest()


def label_set(sentence_labels: Iterable[str | None] | None) -> tuple[str, ...]:
    return tuple(sorted(set(filter(None, sentence_labels or ()))))


def with_document_labels(corpus: Corpus) -> Corpus:
    """If no document has labels, each gets the set of its sentences' labels, as in the strTM paper."""
    if corpus.labels:
        return corpus
    return Corpus(replace(document, labels=label_set(document.sentence_labels)) for document in corpus)


def labelled_document(name: str, labelled: Iterable[tuple[str, str | None]]) -> Document:
    """A document of (sentence, label) pairs. Its labels are the set of its sentences' labels."""
    kept = [(" ".join(sentence.split()), label) for sentence, label in labelled if sentence.strip()]
    labels = tuple(label for _, label in kept)
    return Document(name, tuple(sentence for sentence, _ in kept), label_set(labels), labels)


def seeded_sample(documents: Iterable[Document], size: int | None, seed: int) -> list[Document]:
    """At most `size` documents, in an order set by their ids and the seed. A smaller sample starts a larger one."""

    def rank(document: Document) -> str:
        return opaque_id(f"{seed} {document.id}")

    return sorted(documents, key=rank) if size is None else heapq.nsmallest(size, documents, key=rank)


@contextmanager
def open_compressed(path: Path) -> Iterator[IO[bytes]]:
    """Open a plain, gzip or bzip2 file. A failure to read it inside the block names the file."""
    try:
        with path.open("rb") as file:
            magic = file.read(3)
        opener: Any = gzip.open if magic[:2] == b"\x1f\x8b" else bz2.open if magic == b"BZh" else open
        with opener(path, "rb") as stream:
            yield cast(IO[bytes], stream)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {error}") from error


@contextmanager
def record_writer(path: Path) -> Iterator[Callable[[dict[str, Any]], object]]:
    with atomic_path(path) as temporary, temporary.open("w", encoding="utf-8", newline="\n") as file:
        yield lambda record: file.write(json.dumps(record, ensure_ascii=False) + "\n")


def write_records(path: Path, records: Iterable[dict[str, Any]]) -> None:
    with record_writer(path) as write:
        for record in records:
            write(record)


def read_records(path: Path) -> Iterator[dict[str, Any]]:
    with path.open("rb") as file:
        yield from map(json.loads, file)
