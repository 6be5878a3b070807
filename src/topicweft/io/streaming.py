"""Read a corpus a document at a time. JSON Lines is never held whole; any other file is, one at a time."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from topicweft.corpus import Corpus
from topicweft.io import naming_errors, read_corpus
from topicweft.io.decoding import find_encoding, open_text, warn_if_guessed
from topicweft.io.folders import choose_members, folder_members, naming_member, read_file, warn_of_skipped
from topicweft.io.json_files import is_a_value_a_line, line_values
from topicweft.io.records import Draft, as_record, read_drafts
from topicweft.io.single_files import find_format
from topicweft.io.unpacking import open_path, open_unspooled, suffix_of
from topicweft.settings.reading import ReadOptions


@dataclass(frozen=True)
class Streamed:
    """Whatever `read_corpus` takes, not yet read."""

    source: Any
    options: ReadOptions = field(default_factory=ReadOptions)
    with_labels: bool = True

    @property
    def path(self) -> Path | None:
        """The file or folder, if the source is one that exists."""
        if not isinstance(self.source, str | os.PathLike) or os.fspath(self.source) in ("", "-"):
            return None
        name = os.path.expanduser(self.source)  # noqa: PTH111 (Path's own raises on an unknown user)
        return Path(name) if os.path.exists(name) else None  # noqa: PTH110 (and on a name that is too long)

    def drafts(self) -> Iterator[Draft]:
        """The text and labels of the documents that `read_corpus` would give."""
        drafts = self._drafts()
        return drafts if self.with_labels else (Draft(draft.text, ()) for draft in drafts)

    def _drafts(self) -> Iterator[Draft]:
        if path := self.path:
            with naming_errors(os.fspath(self.source)):
                if path.is_file():
                    yield from _stream_file(path, self.options)
                    return
                names, texts, data = choose_members(folder_members(path), self.options) if path.is_dir() else ([],) * 3
                if data and not texts:
                    warn_of_skipped(names, data)
                    for name in data:
                        with naming_member(name):
                            yield from _stream_file(path / name, self.options)
                    return
        yield from _as_drafts(read_corpus(self.source, **self.options.reading_options()))


def _stream_file(path: Path, options: ReadOptions) -> Iterator[Draft]:
    with open_unspooled(path) as (file, kind):
        if kind == "text":
            encoding = find_encoding(file, options.encoding)
            with open_text(file, encoding) as text:
                form = options.format or find_format(text, suffix_of(path.name), options)
                text.seek(0)
                if form in ("json", "jsonl") and is_a_value_a_line(text):
                    if not options.encoding:
                        warn_if_guessed(path.name, encoding)
                    yield from read_drafts(enumerate(map(as_record, line_values(text))), options)
                    return
    with open_path(path) as source:
        yield from _as_drafts(read_file(source, options))


def _as_drafts(corpus: Corpus) -> Iterator[Draft]:
    return (Draft(document.sentences, document.labels) for document in corpus)
