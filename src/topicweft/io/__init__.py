"""Read a corpus from whatever the user has."""

import logging
import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from topicweft.corpus import Corpus
from topicweft.errors import InputError, SettingsError, suggest
from topicweft.io.columns import listing
from topicweft.io.folders import read_file, read_folder
from topicweft.io.objects import read_frame, read_items, read_mapping
from topicweft.io.unpacking import DAMAGE, open_path, open_stream
from topicweft.settings.reading import Format, ReadOptions
from topicweft.text.stop_words import LANGUAGES, language_code

__all__ = ["read_corpus"]

log = logging.getLogger(__name__)


def read_corpus(
    source: Any,
    *,
    text_column: str | int | None = None,
    id_column: str | int | None = None,
    label_column: str | int | None = None,
    format: Format | str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    sheet: str | int | None = None,
    sentence_per_line: bool = False,
    language: str = "en",
) -> Corpus:
    """Documents in input order, empty ones included. The result's `reading` says how they were read.

    source: the path of a file or folder, "-" for standard input, an open file, a list of strings or dicts,
        a Series, a DataFrame, or a Corpus, which is returned as it is.

    The options are those of `settings.reading.ReadOptions`. Whatever is left out is worked out from the input.
    """
    if isinstance(source, Corpus):
        return source
    options = checked_options(
        language,
        text_column=text_column,
        id_column=id_column,
        label_column=label_column,
        format=format,
        encoding=encoding,
        separator=separator,
        sheet=sheet,
        sentence_per_line=sentence_per_line,
    )
    if isinstance(source, str | os.PathLike) or callable(getattr(source, "read", None)):
        corpus = _read_stored(source, options)
    else:
        corpus = _read_object(source, options)
    corpus.reading |= {"language": options.language, "sentence_per_line": options.sentence_per_line}
    _take_stock(corpus)
    return corpus


def checked_options(language: str, **options: Any) -> ReadOptions:
    code = language_code(str(language))
    if code is None:
        raise SettingsError(f"--language {language!r} is unknown; {suggest(str(language).lower(), LANGUAGES)}")
    try:
        return ReadOptions(language=code, **options)
    except ValidationError as error:
        fault = error.errors()[0]
        raise SettingsError(f"--{str(fault['loc'][0]).replace('_', '-')}: {fault['msg'].lower()}") from None


def _read_object(source: Any, options: ReadOptions) -> Corpus:
    if hasattr(source, "iloc"):
        corpus = read_frame(source, options)
    elif isinstance(source, Mapping):
        corpus = read_mapping(source, options)
    elif isinstance(source, Iterable) and not isinstance(source, bytes | set | frozenset):
        corpus = read_items(source, options)
    else:
        raise InputError(f"cannot read a corpus from {type(source).__name__}; give a path, a list or a DataFrame")
    corpus.reading = {"format": type(source).__name__, **corpus.reading}
    return corpus


@contextmanager
def naming_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, UnicodeError, NotImplementedError, *DAMAGE) as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or cut off ({error})"
        raise InputError(f"cannot read {name[:300]}: {error if isinstance(error, InputError) else cause}") from error


def _read_stored(source: Any, options: ReadOptions) -> Corpus:
    is_path = isinstance(source, str | os.PathLike)
    name = os.fspath(source) if is_path else str(getattr(source, "name", "the open file"))
    is_piped = name == "-"
    name = "standard input" if is_piped else name
    with naming_errors(name):
        if is_piped:
            corpus = _read_stream("", getattr(sys.stdin, "buffer", sys.stdin), options)
        else:
            corpus = _read_path(name, options) if is_path else _read_stream(name, source, options)
    # An empty JSON Lines file is what an empty corpus is saved as.
    if not corpus and not name.endswith(".jsonl"):
        raise InputError(f"cannot read {name}: it holds no documents")
    corpus.reading = {"source": name, **corpus.reading}
    return corpus


def _read_stream(name: str, stream: Any, options: ReadOptions) -> Corpus:
    with open_stream(name, stream) as source:
        return read_file(source, options)


def _read_path(name: str, options: ReadOptions) -> Corpus:
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's own raises on an unknown user)
    if not name or not os.path.exists(path):  # noqa: PTH110 (Path's own raises on a name that is too long)
        hint = "; download it first" if "://" in name else "; to read a text itself, put it in a list" * (" " in name)
        raise InputError(f"no such file or folder{hint}")
    if path.is_dir():
        return read_folder(path, options)
    with open_path(path) as source:
        return read_file(source, options)


def _take_stock(corpus: Corpus) -> None:
    repeated = [name for name, count in Counter(document.id for document in corpus).items() if count > 1]
    if repeated:
        log.warning(
            "%d ids are used more than once, such as %s; every row is kept", len(repeated), listing(repeated[:3])
        )
    empty = sum(not document.sentences for document in corpus)
    if empty:
        log.info("%d of %d documents are empty; they keep their rows", empty, len(corpus))
    if corpus.reading.get("blank_rows"):
        log.info("skipped %d blank rows", corpus.reading["blank_rows"])
    corpus.reading |= {"empty_documents": empty, "repeated_ids": len(repeated)}
