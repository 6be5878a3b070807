"""The files of one sharded fit. They lie in a folder of their own, which one fit at a time may hold."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from topicweft.engine import store
from topicweft.errors import SettingsError, TopicweftError
from topicweft.files import StrPath

_NAME = "topicweft-fit"


@dataclass(frozen=True)
class Folder:
    path: Path

    def file(self, name: str) -> Path:
        return self.path / (name + store.SUFFIX)

    def has(self, name: str) -> bool:
        return self.file(name).exists()

    def read(self, name: str) -> Any:
        return store.read(self.file(name))

    def write(self, name: str, value: Any) -> None:
        store.write(self.file(name), value)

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
        return [path.stem for path in self.path.glob(f"*{store.SUFFIX}") if path.name.startswith(prefix)]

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
            path.mkdir(parents=True, exist_ok=True)
            fcntl.flock(stack.enter_context((path / "lock").open("ab")), fcntl.LOCK_EX | fcntl.LOCK_NB)
            for leftover in path.glob(f"*{store.PARTIAL_SUFFIX}"):
                leftover.unlink(missing_ok=True)
        except BlockingIOError:
            raise TopicweftError(f"another fit is using {work_dir}; wait for it, or choose another work_dir") from None
        except (OSError, RuntimeError) as error:
            raise TopicweftError(f"cannot work in {work_dir}: {getattr(error, 'strerror', None) or error}") from error
        yield Folder(path)
