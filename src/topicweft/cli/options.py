"""Arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from topicweft.corpus import Corpus

Input = Annotated[
    str,
    Argument(
        metavar="INPUT",
        help="A table, JSON, text, Word, PDF, citation, subtitle or chat file, a folder or a zip; - is stdin.",
    ),
]
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A file that `topicweft fit` wrote.")]
Output = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help="A .csv, .tsv, .xlsx, .json, .jsonl or .parquet file, maybe .gz; - is stdout.",
    ),
]
Themes = Annotated[bool, Option("--themes", help="Work on the themes that `edit --theme` made, not on the topics.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


@dataclass
class InputFlags:
    """How to read INPUT, where the guess would be wrong."""

    text_column: Annotated[str | None, Option(metavar="NAME", help="The column that holds the text.")] = None
    id_column: Annotated[str | None, Option(metavar="NAME", help="The column that names each document.")] = None
    label_column: Annotated[str | None, Option(metavar="NAME", help="The column of each document's labels.")] = None
    format: Annotated[str | None, Option(metavar="FORM", help="The file's form, such as csv or jsonl.")] = None
    encoding: Annotated[str | None, Option(metavar="NAME", help="Such as utf-8 or cp1251.")] = None
    separator: Annotated[str | None, Option(metavar="CHAR", help="What separates the cells of a row.")] = None
    quotes: Annotated[
        bool | None, Option("--quotes/--no-quotes", help="Quotes enclose cells; or are text, and each line is a row.")
    ] = None
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")] = None
    header_row: Annotated[int | None, Option(metavar="N", help="The row of column names; 0 for none.")] = None
    sentence_per_line: Annotated[bool, Option("--sentence-per-line", help="Each line is one sentence.")] = False
    language: Annotated[
        str | None, Option(metavar="CODE", help="The text's language. By default the model's, or it is found.")
    ] = None
    vectors: Annotated[
        Path | None, Option(metavar="FILE.npy", help="For phrasectm-plus: a vector for each document, from any model.")
    ] = None

    def options(self, language: str = "auto") -> dict[str, Any]:
        given = {field.name: getattr(self, field.name) for field in fields(InputFlags) if field.name != "vectors"}
        return given | {"language": language if self.language is None else self.language}

    def read(self, source: str, language: str = "auto") -> Corpus:
        """`language` holds unless --language is given. A command that has a model passes the model's."""
        from topicweft.io import read_corpus

        return read_corpus(source, **self.options(language)).with_vectors(self.vectors)

    def stream(self, source: str, with_labels: bool, check_count: Callable[[int], None] | None = None) -> Any:
        from topicweft.io import Streamed, checked_options

        return Streamed(source, checked_options(**self.options()), with_labels, check_count, self.vectors)


@dataclass
class KeepingFlags(InputFlags):
    """For a command whose output can carry columns of INPUT."""

    keep: Annotated[
        list[str] | None,
        Option(metavar="COLUMN|all", help="Copy this column into the output. May be repeated."),
    ] = None

    def read(self, source: str, language: str = "en") -> Corpus:
        from topicweft.io import read_corpus

        return read_corpus(source, **self.options(language), keep=self.keep or ()).with_vectors(self.vectors)


def option_groups(**groups: Any) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Show each field of these dataclasses as an option, and hand the command the filled dataclasses."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        members = {name: inspect.signature(group).parameters for name, group in groups.items()}

        @wraps(command)
        def gathered(**values: Any) -> None:
            filled = {name: groups[name](**{key: values.pop(key) for key in keys}) for name, keys in members.items()}
            command(**values, **filled)

        own = inspect.signature(command).parameters
        flat = [
            parameter.replace(kind=parameter.KEYWORD_ONLY)
            for name in own
            for parameter in (members[name].values() if name in groups else [own[name]])
        ]
        gathered.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
        gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
        return gathered

    return decorate
