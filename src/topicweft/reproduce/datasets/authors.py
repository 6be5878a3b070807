"""The PhraseCTM author's own Wikipedia corpora. Nobody has published their checksums, so a run records them."""

import json
from collections.abc import Iterator
from pathlib import Path

from pooch import file_hash

from topicweft.corpus import Document
from topicweft.errors import InputError
from topicweft.reproduce.datasets.fetch import fetch_unchecked
from topicweft.reproduce.datasets.records import opaque_id, open_compressed
from topicweft.runtime.files import read_json, write_json
from topicweft.runtime.progress import show_progress
from topicweft.text.sentences import split_sentences


def fetch_corpus(local: list[Path], checksums: Path, name: str, source: str) -> None:
    """`local` holds the user's file, or nothing if `source` is an address."""
    path = local[0] if local else Path("downloads", "authors", f"{name}-{opaque_id(source)}.json.gz")
    if not path.is_file():
        with show_progress():
            fetch_unchecked(source, path, f"data.authors.{name}")
    try:
        for _ in _texts(path):
            pass
    except InputError:
        if not local:  # such as a page that says that the file is gone, which the next run must not take for it
            path.unlink()
        raise
    write_json(checksums, {path.as_posix(): file_hash(str(path))})


def load(checksums: Path) -> Iterator[Document]:
    (path,) = read_json(checksums)
    for number, text in enumerate(_texts(Path(path))):
        yield Document(opaque_id(f"authors {number}"), tuple(split_sentences(text)))


def _texts(path: Path) -> Iterator[str]:
    with open_compressed(path) as lines:
        for number, line in enumerate(filter(bytes.strip, lines), 1):
            try:
                yield json.loads(line)["content"] + ""
            except (ValueError, KeyError, TypeError):
                raise InputError(f"{path}: line {number} is not a JSON object with its text in `content`") from None
