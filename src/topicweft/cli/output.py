"""Where a command's data goes."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from topicweft.errors import TopicweftError
from topicweft.files import StrPath, write_text


def check_output(output: Path | None, *inputs: StrPath | None) -> None:
    """Fail before the long work if the output cannot be written, or would replace an input."""
    if output is None:
        return
    if output.is_dir():
        raise TopicweftError(f"cannot write {output}: it is a folder")
    if output.is_file() and any(source and Path(source).is_file() and output.samefile(source) for source in inputs):
        raise TopicweftError(f"{output} is also an input; choose another name for the output")
    folder = next(parent for parent in output.absolute().parents if parent.exists())
    if not output.exists() and not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise TopicweftError(f"cannot write {output}: {folder} is not a folder that you can write to")


def emit(text: str, output: Path | None = None) -> None:
    """Standard output is UTF-8, whatever the locale."""
    if output is None or str(output) == "-":
        sys.stdout.buffer.write(text.encode(errors="backslashreplace"))
        sys.stdout.buffer.flush()
    else:
        write_text(output, text)


def emit_json(value: Any) -> None:
    emit(json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def emit_lines(lines: list[str]) -> None:
    """For people. Control characters from a user's text must not steer the terminal."""
    emit("".join("".join(mark if mark.isprintable() else " " for mark in line) + "\n" for line in lines))


def emit_table(table: Any, output: Path | None) -> None:
    from topicweft.io.spreadsheets import to_csv, write_workbook

    if output is not None and output.suffix.lower() == ".xlsx":
        write_workbook(table, output)
    else:
        emit(to_csv(table), output)
