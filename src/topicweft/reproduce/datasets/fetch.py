"""Get checked copies of sources: from the downloads folder, else from a mirror, else from the public address."""

import hashlib
import logging
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from topicweft.errors import InputError, TopicweftError
from topicweft.files import atomic_path
from topicweft.progress import progress
from topicweft.reproduce.datasets.catalogue import Source, dataset_sources
from topicweft.reproduce.datasets.records import open_compressed

log = logging.getLogger(__name__)

_ATTEMPTS = 3
_FIRST_PAUSE = 0.5  # seconds, doubled each time
_PATIENCE = 5  # seconds after which a host that has sent nothing is not tried again
_PATIENCE_WITH_AN_INDEX = 180  # one that caches may send nothing until it has the whole file itself
_TIMEOUTS = (3, 10)  # seconds to connect, and between bytes


class DownloadError(TopicweftError):
    """A source could not be had. The message says which file to put where."""


class _AttemptError(Exception):
    def __init__(self, reason: str, *, may_pass: bool = False) -> None:
        super().__init__(reason)
        self.may_pass = may_pass


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def dataset_files(dataset: str) -> list[Path]:
    """A catalogued dataset's files in downloads/. The mirror comes from the environment, so no job depends on it."""
    mirror = os.environ.get("TOPICWEFT_MIRROR")
    return fetch(dataset_sources(dataset), Path("downloads"), Path(mirror).expanduser() if mirror else None)


def fetch(sources: Sequence[Source], folder: Path, mirror: Path | None = None) -> list[Path]:
    """The path in `folder` of each source, or of a repacking of it, with its checksum verified."""
    paths = []
    with progress("Fetching files", len(sources)) as advance:
        for source in sources:
            paths.append(_fetch_one(source, folder, mirror))
            advance(1)
    return paths


def _fetch_one(source: Source, folder: Path, mirror: Path | None) -> Path:
    forms = (source, *source.repackings)
    problems = []
    for form in forms:
        if (present := folder / form.path).is_file():
            if sha256_of(present) == form.sha256:
                return present
            problems.append(f"{present}: wrong checksum")
    if mirror:
        copies = [(form, mirror / f"{form.path}{suffix}") for form in forms for suffix in ("", ".bz2")]
        copies = [(form, copy) for form, copy in copies if copy.is_file()]
        if not copies:
            problems.append(f"{mirror}: " + ("the mirror lacks it" if mirror.is_dir() else "no such mirror folder"))
        for form, copy in copies:
            try:
                return _store(form, folder, partial(_copy, copy))
            except _AttemptError as error:
                problems.append(f"{copy}: {error}")
    for problem in problems:
        log.warning("%s, so downloading %s", problem, source.path)
    try:
        return _download(source, folder)
    except _AttemptError as error:
        problems.append(f"{source.address}: {error}")
    raise DownloadError(
        f"cannot get {source.path}\n  "
        + "\n  ".join(problems)
        + f"\nPut that file (sha256 {source.sha256}) at {(folder / source.path).resolve()}, "
        f"or give --mirror a folder that holds {source.path}."
    )


def _store(source: Source, folder: Path, write: Callable[[IO[bytes]], None]) -> Path:
    """The file gets its name only once it is whole and right."""
    with atomic_path(folder / source.path) as temporary:
        with temporary.open("wb") as file:
            write(file)
        if (found := sha256_of(temporary)) != source.sha256:
            raise _AttemptError(f"wrong checksum {found}", may_pass=True)
    return folder / source.path


def _copy(copy: Path, file: IO[bytes]) -> None:
    try:
        with open_compressed(copy) if copy.suffix == ".bz2" else copy.open("rb") as stream:
            shutil.copyfileobj(stream, file)
    except (InputError, PermissionError) as error:
        raise _AttemptError(str(error)) from error


def _download(source: Source, folder: Path) -> Path:
    if source.address.startswith("pip:"):  # pip retries by itself
        return _store(source, folder, partial(_get_wheel, source))
    attempt = partial(_store, source, folder, partial(_get_url, source, time.monotonic() + _PATIENCE))
    for failures in range(_ATTEMPTS - 1):
        try:
            return attempt()
        except _AttemptError as error:
            if not error.may_pass:
                raise
            log.warning("%s: %s; trying again", source.address, error)
            time.sleep(_FIRST_PAUSE * 2**failures)
    return attempt()


@dataclass
class _CountedFile:
    file: IO[bytes]
    advance: Callable[[float], None]

    def write(self, block: bytes) -> None:
        self.advance(self.file.write(block) / 1000)

    def flush(self) -> None:
        self.file.flush()


def _get_url(source: Source, deadline: float, file: IO[bytes]) -> None:
    import pooch
    import requests

    download = pooch.HTTPDownloader(timeout=_TIMEOUTS, chunk_size=1 << 14)
    try:
        with progress(f"Downloading {source.path} (kB)") as advance:
            download(source.address, _CountedFile(file, advance), None)
    except requests.RequestException as error:
        if isinstance(error, requests.HTTPError) and error.response is not None:
            status = error.response.status_code
            raise _AttemptError(f"HTTP {status}", may_pass=status >= 500 or status in (408, 429)) from error
        was_cut = file.tell() > 0 or isinstance(error, requests.exceptions.ChunkedEncodingError)
        reason = "the connection was cut" if was_cut else f"not reachable ({type(error).__name__})"
        raise _AttemptError(reason, may_pass=was_cut or time.monotonic() < deadline) from error


def _get_wheel(source: Source, file: IO[bytes]) -> None:
    """Only a wheel will do, since pip would run the setup code of a source package."""
    options = "--no-deps --only-binary=:all: --ignore-requires-python --no-input --disable-pip-version-check"
    with tempfile.TemporaryDirectory() as folder:
        pip_log, wheel = Path(folder, "pip.log"), Path(folder, Path(source.path).name)
        command = [sys.executable, "-m", "pip", "download", *options.split(), "--dest", folder, "--log", str(pip_log)]
        for seconds in (_PATIENCE, _PATIENCE_WITH_AN_INDEX):
            wanted = ["--retries=1", f"--timeout={seconds}", source.address.removeprefix("pip:")]
            run = subprocess.run([*command, *wanted], stdout=2, stderr=subprocess.PIPE)  # progress, as ours
            if not run.returncode or not pip_log.is_file() or b"Collecting " not in pip_log.read_bytes():
                break  # it worked, or no index offered the file
        if run.returncode or not wheel.is_file():
            last_line = run.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise _AttemptError(last_line or f"pip did not save {wheel.name}")
        _copy(wheel, file)
