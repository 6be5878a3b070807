"""How to read a corpus. Whatever is left out is worked out from the file."""

from typing import Any, Literal

from topicweft.settings import Section

Format = Literal["csv", "tsv", "xlsx", "json", "jsonl", "parquet", "lines", "text"]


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
    sheet: str | int | None = None
    """A workbook's sheet: its name, or its number from 1."""
    sentence_per_line: bool = False
    """Take each line as one sentence. In a plain text file, blank lines then separate documents."""
    language: str = "en"
    """The language whose rules split sentences."""

    def reading_options(self) -> dict[str, Any]:
        """The arguments for `read_corpus`, without the fields that a subclass adds."""
        return {name: getattr(self, name) for name in ReadOptions.model_fields}
