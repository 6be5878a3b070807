"""Where a command's data goes, and in which format."""

import gzip
import json
import os
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from topicweft.cli.workbook import to_workbook
from topicweft.corpus.metadata import cell_text, json_value
from topicweft.errors import TopicweftError
from topicweft.runtime.files import StrPath, atomic_path, check_replaceable

_FORMATS = {".ndjson": "jsonl", ".tab": "tsv"} | {
    f".{form}": form for form in ("csv", "tsv", "xlsx", "json", "jsonl", "parquet")
}


def _is_standard_output(output: Path | None) -> bool:
    return output is None or str(output) == "-"


def check_output(output: Path | None, *inputs: StrPath | None) -> None:
    """Fail before the long work if the output cannot be written, or would replace or join an input."""
    if output is None or _is_standard_output(output):
        return
    check_replaceable(output)
    # A link counts both where it is and where it leads.
    folders = [*output.resolve().parents, *(output.parent.resolve() / output.name).parents]
    for source in (os.path.expanduser(source) for source in inputs if source):  # noqa: PTH111 (Path's own may raise)
        if not os.path.exists(source):  # noqa: PTH110 (likewise)
            continue
        if output.is_file() and output.samefile(source):
            raise TopicweftError(f"{output} is also an input; choose another name for the output")
        if any(folder.exists() and folder.samefile(source) for folder in folders):
            raise TopicweftError(f"{output} is inside the input folder {source}; write it outside that folder")
    folder = next(parent for parent in output.absolute().parents if parent.exists())
    if not output.exists() and not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise TopicweftError(f"cannot write {output}: {folder} is not a folder that you can write to")


def open_model(model_file: Path, source: str | None, output: Path | None, themes: bool = False) -> Any:
    """Once it is sure that the output can be written."""
    from topicweft.models.loading import read_model

    check_output(output, model_file, source)
    model = read_model(model_file)
    return model.by_themes() if themes else model


def form_of(output: Path | None, default: str) -> str:
    return _FORMATS.get(Path(output.name.lower().removesuffix(".gz") if output else "").suffix, default)


def emit(content: str | bytes, output: Path | None = None) -> None:
    """Text is UTF-8, whatever the locale. An output whose name ends in `.gz` is compressed."""
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    if output is not None and not _is_standard_output(output):
        with atomic_path(output) as temporary:
            temporary.write_bytes(gzip.compress(data, mtime=0) if output.suffix.lower() == ".gz" else data)
        return
    rest = memoryview(data)
    while rest:  # unbuffered, a write that is cut short raises nothing; the next one does
        rest = rest[sys.stdout.buffer.write(rest) or 0 :]
    sys.stdout.buffer.flush()


@contextmanager
def output_path(output: Path) -> Iterator[Path]:
    """A path for a function that writes its own file. For `-`, that file then goes to standard output."""
    if not _is_standard_output(output):
        yield output
        return
    with TemporaryDirectory() as folder:
        yield Path(folder, "output")
        emit(Path(folder, "output").read_bytes())


def emit_json(value: Any) -> None:
    emit(json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def emit_lines(lines: list[str]) -> None:
    """For people. Control characters from a user's text must not steer the terminal."""
    emit("".join("".join(mark if mark.isprintable() else " " for mark in line) + "\n" for line in lines))


def emit_table(
    table: Any, output: Path | None, default: str = "csv", exact: Collection[str] = (), labels: Sequence[str] = ()
) -> None:
    """Write a DataFrame in the format that the extension names, or else in `default`. CSV rounds all but `exact`.

    With `labels`, a workbook is laid out for labelling sentences, and its `label` column offers them.
    """
    from topicweft.io.spreadsheets import to_csv

    form = form_of(output, default)
    if form in ("json", "jsonl"):
        rows = table.itertuples(index=False, name=None)
        lines = [json.dumps(dict(zip(table, map(json_value, row), strict=True))) for row in rows]
        emit("[" + ",\n".join(lines) + "]\n" if form == "json" else "".join(f"{line}\n" for line in lines), output)
    elif form == "parquet":
        emit(_of_one_type(_lists_as_text(table, exact)).to_parquet(index=False), output)
    elif form == "xlsx":
        emit(to_workbook(_lists_as_text(table, list(table)), output, labels), output)
    else:
        emit(to_csv(_lists_as_text(table, list(table)), "\t" if form == "tsv" else ",", exact), output)


def _lists_as_text(table: Any, columns: Collection[str]) -> Any:
    """A list or an object goes into one cell as JSON. Parquet could hold only a column whose lists are all alike."""

    def as_text(cell: Any) -> Any:
        return cell if cell is None or isinstance(cell, str) else json.dumps(json_value(cell), ensure_ascii=False)

    table = table.copy()
    for name in columns:
        if table[name].dtype == object and any(isinstance(cell, list | tuple | dict) for cell in table[name]):
            table[name] = table[name].map(as_text)
    return table


def _of_one_type(table: Any) -> Any:
    """Parquet cannot hold a column such as a sheet's, with words among its numbers. That one becomes text."""
    from pandas.api.types import infer_dtype

    mixed = [name for name in table if infer_dtype(table[name]) in ("mixed", "mixed-integer")]
    mixed = [name for name in mixed if not any(isinstance(cell, list | tuple | dict) for cell in table[name])]
    return table.assign(**{name: table[name].map(cell_text) for name in mixed})
