"""Atomic output: a file is either its old self or its whole new self."""

import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from topicweft.errors import TopicweftError

StrPath = str | os.PathLike[str]


def check_replaceable(path: StrPath) -> Path:
    """Renaming would replace a read-only file without complaint. Its mode counts even for root, who may write it."""
    target = Path(path)
    if target.is_dir():
        raise TopicweftError(f"cannot write {path}: it is a folder")
    if target.is_file() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise TopicweftError(f"cannot write {path}: it is read-only")
    return target


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` once the block ends without an error."""
    target = check_replaceable(path)
    if target.exists() and not target.is_file():
        yield target  # a pipe or a device must not be replaced
        return
    target = target.resolve()
    temporary = target.with_name(f".{uuid.uuid4().hex[:12]}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.exists():
            temporary.touch(0o600)  # the old file may be private, and its mode is copied only at the end
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:
        raise TopicweftError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        if temporary.exists():
            temporary.unlink()


def write_text(path: StrPath, text: str) -> None:
    with atomic_path(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="")


def write_json(path: StrPath, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def read_json(path: StrPath) -> Any:
    return json.loads(Path(path).read_text(encoding="utf-8"))
