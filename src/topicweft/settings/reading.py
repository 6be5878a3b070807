"""How to read a corpus, and the limits on it. Whatever is left out is worked out from the file."""

from typing import Any, Literal

from pydantic import NonNegativeInt, field_validator

from topicweft.errors import InputError
from topicweft.settings import Section

Format = Literal["csv", "tsv", "xlsx", "json", "jsonl", "parquet", "lines", "text"]
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}

# They lie well above real use, and stop a small file from filling the memory or the disk.
LIMITS = {
    "bytes": 16 * 10**9,
    "characters in one document or line": 50 * 10**6,
    "documents": 50 * 10**6,
    "files": 2 * 10**6,
    "columns": 5_000,
    "empty cells at the ends of rows": 10**8,
    "levels of nesting": 100,
    "archives or compressions in one another": 4,
}
MAX_EXPANSION = 100
FREE_EXPANSION_BYTES = 100 * 10**6

AUTO = "auto"


class ReadOptions(Section):
    text_column: str | int | None = None
    """The column that holds the text: its name in any case, or its number from 1."""
    id_column: str | int | None = None
    """The column that holds the ids. By default, one named `id`; or else documents are numbered from 0."""
    label_column: str | int | None = None
    """The column that holds each document's labels. By default, one named `labels`."""
    format: Format | None = None
    """`lines` is a document a line, and `text` is one document a file."""
    encoding: str | None = None
    """The text encoding, such as `utf-8`, `cp1252` or `shift_jis`."""
    separator: str | None = None
    """The character between a table's cells, or `tab`."""
    quotes: bool | None = None
    """Whether quotes enclose a table's cells. If false, they are part of the text, and each line is a row."""
    sheet: str | int | None = None
    """A workbook's sheet: its name, or its number from 1."""
    header_row: NonNegativeInt | None = None
    """The row that names a table's columns, from 1; or 0 if there is none."""
    sentence_per_line: bool = False
    """Take each line as one sentence. In a plain text file, blank lines then separate documents."""
    language: str = AUTO
    """The language of the text, for sentence ends, stop words and inflections. `auto` finds it."""

    @field_validator("separator")
    @classmethod
    def _one_character(cls, given: str | None) -> str | None:
        separator = given and _SEPARATOR_NAMES.get(given.lower(), given)
        if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
            raise ValueError(f"give one character or 'tab', not {given!r}")
        return separator

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, given: str | None) -> str | None:
        try:
            "".encode(given or "utf-8")
        except LookupError:
            raise ValueError(f"{given!r} is unknown; try utf-8, utf-16 or cp1252") from None
        return given or None

    def reading_options(self) -> dict[str, Any]:
        """The arguments for `read_corpus`, without the fields that a subclass adds."""
        return {name: getattr(self, name) for name in ReadOptions.model_fields}


def check_limit(amount: int, what: str) -> None:
    if amount > LIMITS[what]:
        raise InputError(f"more than the limit of {LIMITS[what]:,} {what}")


class Allowance:
    """The bytes that a file may unpack to. Whatever is packed inside it draws on the same allowance."""

    def __init__(self, packed_bytes: int) -> None:
        self._limit = min(LIMITS["bytes"], max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed_bytes))
        self._spent = 0

    def spend(self, amount: int) -> None:
        self._spent += amount
        if self._spent > self._limit:
            raise InputError(
                f"it expands past its limit of {self._limit:,} bytes; "
                "if you trust it, unpack it or save it as plain CSV, and read that"
            )
