"""The files of one sharded fit. They lie in a folder of their own, which one fit at a time may hold."""

import json
import os
import sys
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from topicweft.errors import SettingsError, TopicweftError
from topicweft.runtime.files import StrPath

_NAME = "topicweft-fit"
_PRIVATE_FOLDER, _PRIVATE_FILE = 0o700, 0o600  # they hold the text, which other users of a cluster must not read


@dataclass(frozen=True)
class Folder:
    path: Path

    def file(self, name: str) -> Path:
        return self.path / (name + _SUFFIX)

    def has(self, name: str) -> bool:
        return self.file(name).exists()

    def read(self, name: str) -> Any:
        return _read(self.file(name))

    def write(self, name: str, value: Any) -> None:
        _write(self.file(name), value)

    def flush(self, names: Iterable[str]) -> None:
        """Make these files outlast a power cut."""
        for path in map(self.file, names):
            try:
                with path.open("rb+") as file:
                    os.fsync(file.fileno())
            except OSError as error:
                raise TopicweftError(f"cannot write {path}: {error.strerror or error}") from error

    def keep(self, name: str, value: Any) -> None:
        """Write, and flush before the old file is replaced."""
        self.write(f"new-{name}", value)
        self.flush([f"new-{name}"])
        self.file(f"new-{name}").replace(self.file(name))

    def names(self, prefix: str = "") -> list[str]:
        return [path.stem for path in self.path.glob(f"*{_SUFFIX}") if path.name.startswith(prefix)]

    def remove(self, names: Iterable[str]) -> None:
        for name in names:
            self.file(name).unlink(missing_ok=True)


@contextmanager
def hold_folder(work_dir: StrPath) -> Iterator[Folder]:
    """The system releases the lock however the process ends, so a killed fit leaves none behind."""
    if sys.platform == "win32":
        raise SettingsError("work_dir needs Linux or macOS")
    import fcntl

    with ExitStack() as stack:
        try:
            path = Path(work_dir).expanduser().resolve() / _NAME
            for folder in path.parent, path:
                folder.mkdir(_PRIVATE_FOLDER, parents=True, exist_ok=True)
            path.chmod(_PRIVATE_FOLDER)  # if it was there already; the folder around it is the user's own business
            fcntl.flock(stack.enter_context(_open_privately(path / "lock", "ab")), fcntl.LOCK_EX | fcntl.LOCK_NB)
            for leftover in path.glob(f"*{_PARTIAL_SUFFIX}"):
                leftover.unlink(missing_ok=True)
        except BlockingIOError:
            raise TopicweftError(f"another fit is using {work_dir}; wait for it, or choose another work_dir") from None
        except (OSError, RuntimeError) as error:
            raise TopicweftError(f"cannot work in {work_dir}: {getattr(error, 'strerror', None) or error}") from error
        yield Folder(path)


_SUFFIX, _PARTIAL_SUFFIX = ".shard", ".shard-partial"


def _open_privately(path: Path, mode: str) -> IO[bytes]:
    return open(path, mode, opener=lambda name, flags: os.open(name, flags, _PRIVATE_FILE))


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """Atomic, but not flushed to the disk: most files last for one pass, and a checkpoint flushes those it needs."""
    temporary = path.with_name(uuid.uuid4().hex + _PARTIAL_SUFFIX)
    try:
        with _open_privately(temporary, "wb") as file:
            yield file
        temporary.replace(path)
    except OSError as error:
        raise TopicweftError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        temporary.unlink(missing_ok=True)


def _write(path: Path, value: Any) -> None:
    """Nested tuples, records and arrays as one file: a line of JSON, the arrays' bytes and a checksum. No pickle."""
    arrays: list[np.ndarray] = []
    header = json.dumps(_describe(value, arrays)).encode() + b"\n"
    with writing(path) as file:
        file.write(b"%08x" % zlib.crc32(header) + header)
        for array in arrays:
            file.write(array.data)


def _read(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            checksum, header = file.read(8), file.readline()
            if checksum != b"%08x" % zlib.crc32(header):
                raise ValueError("it is damaged")
            return _rebuild(json.loads(header), file)
    except (OSError, ValueError) as error:
        raise unreadable(path, error) from error


def unreadable(path: Path, error: Exception) -> TopicweftError:
    cause = getattr(error, "strerror", None) or error
    return TopicweftError(f"cannot read {path}: {cause}; delete {path.parent} to start again")


def _describe(value: Any, arrays: list[np.ndarray]) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        order: Any = "F" if np.isfortran(np.asarray(value)) else "C"  # the layout decides how sums are rounded
        arrays.append(np.ravel(value, order).view(np.uint8))
        layout = [value.dtype.str, value.shape, order, zlib.crc32(arrays[-1].data)]
        return {"array" if isinstance(value, np.ndarray) else "scalar": layout}
    if is_dataclass(value) or hasattr(value, "_fields"):
        names = [field.name for field in fields(value)] if is_dataclass(value) else value._fields
        members = {name: _describe(getattr(value, name), arrays) for name in names}
        return {"record": [type(value).__module__, type(value).__name__, members]}
    if isinstance(value, dict):
        return {"dict": {name: _describe(item, arrays) for name, item in value.items()}}
    if isinstance(value, tuple):
        return {"tuple": [_describe(item, arrays) for item in value]}
    return {"plain": value}


def _rebuild(description: dict[str, Any], file: Any) -> Any:
    [(kind, content)] = description.items()
    if kind in ("array", "scalar"):
        dtype, shape, order, checksum = content
        if np.dtype(dtype).kind not in "biuf":
            raise ValueError("an array is not numeric")
        array = np.empty(shape, dtype, order)
        raw = array.ravel(order).view(np.uint8)
        if file.readinto(raw) != len(raw) or zlib.crc32(raw.data) != checksum:
            raise ValueError("it is cut off or damaged")
        return array if kind == "array" else array[()]
    if kind == "record":
        module, name, members = content
        return _record_type(module, name)(**_rebuild({"dict": members}, file))
    if kind == "dict":
        return {name: _rebuild(item, file) for name, item in content.items()}
    return tuple(_rebuild(item, file) for item in content) if kind == "tuple" else content


def _record_type(module: str, name: str) -> Any:
    """Only our own records, from modules that are already imported."""
    found = getattr(sys.modules.get(module), name, None)
    if not (is_dataclass(found) or hasattr(found, "_fields")) or not found.__module__.startswith("topicweft."):
        raise ValueError(f"it holds an unknown {name}")
    return found
