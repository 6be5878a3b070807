"""Get checked copies of the files in config/catalogue.tsv: from downloads/, a mirror or their address."""

import csv
import logging
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import IO

import pooch
import requests
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse, Retry
from urllib3.exceptions import InvalidHeader

from topicweft.errors import InputError, TopicweftError
from topicweft.reproduce.datasets.records import opaque_id, open_compressed
from topicweft.runtime.files import atomic_path
from topicweft.runtime.progress import progress
from topicweft.runtime.sources import project_root

log = logging.getLogger(__name__)
pooch.get_logger().setLevel(logging.WARNING)  # or it prints a line for each file

_SAME_AS = "same-as:"
_TIMEOUTS = (3, 10)  # seconds to connect, and between bytes
_RETRIES = 8  # of a busy host, after 0, 4, 8, ... 256 seconds, unless it says how long to wait
_LONGEST_RETRY_AFTER = 3600  # seconds
_QUICK_RETRIES = 2  # of a host that does not answer, and of a file that comes cut or wrong
_PIP_TIMEOUTS = (5, 180)  # seconds; an index that caches may send nothing until it has the whole file itself


@dataclass(frozen=True)
class Source:
    path: str  # below the downloads folder, and below a mirror
    sha256: str
    address: str  # a URL, or "pip:" and a requirement
    repackings: tuple["Source", ...] = ()  # other files with the same content, which only a mirror can supply


@cache
def _rows() -> list[dict[str, str]]:
    with (project_root() / "config" / "catalogue.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def dataset_names() -> list[str]:
    return sorted({row["dataset"] for row in _rows()})


def dataset_sources(dataset: str) -> list[Source]:
    files = [Source(row["path"], row["sha256"], row["address"]) for row in _rows() if row["dataset"] == dataset]
    repacked = [file for file in files if file.address.startswith(_SAME_AS)]
    return [
        replace(file, repackings=tuple(other for other in repacked if other.address == _SAME_AS + file.path))
        for file in files
        if file not in repacked
    ]


def dataset_fingerprint(dataset: str) -> str:
    """Changes with the content of a dataset, but not with its addresses."""
    return opaque_id([(source.path, source.sha256) for source in dataset_sources(dataset)])


class DownloadError(TopicweftError):
    """A source could not be had. The message says which file to put where."""


class _AttemptError(Exception):
    """One place failed to supply a file, and another may be tried."""


class _PatientRetry(Retry):
    """Says when it waits, and gives up on a very long Retry-After instead of hanging or asking too early."""

    def get_retry_after(self, response: BaseHTTPResponse) -> float | None:
        try:
            seconds = super().get_retry_after(response)
        except InvalidHeader:
            seconds = None
        if seconds and seconds > _LONGEST_RETRY_AFTER:
            asked = response.headers["Retry-After"]
            raise _AttemptError(f"HTTP {response.status} with Retry-After: {asked}; run the command again after that")
        pause = seconds or self.get_backoff_time()
        print(f"The host answered HTTP {response.status}; trying again in {pause:.0f} s", file=sys.stderr)
        return seconds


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


def fetch_unchecked(address: str, path: Path, key: str) -> None:
    """A file that has no known checksum. `key` is the place in the config that could name a copy of it."""
    try:
        with atomic_path(path) as temporary, temporary.open("wb") as file:
            _get_url(Source(path.name, "", address), file)
    except (_AttemptError, requests.RequestException) as error:
        raise DownloadError(f"cannot get {address}: {error}. If you hold that file, give its path as {key}") from None


def _fetch_one(source: Source, folder: Path, mirror: Path | None) -> Path:
    forms = (source, *source.repackings)
    problems = []
    for form in forms:
        if (present := folder / form.path).is_file():
            if pooch.file_hash(str(present)) == form.sha256:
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
        if source.address.startswith("pip:"):  # pip retries by itself
            return _store(source, folder, partial(_get_wheel, source))
        return _store(source, folder, partial(_get_url, source), _QUICK_RETRIES)
    except _AttemptError as error:
        problems.append(f"{source.address}: {error}")
    raise DownloadError(
        f"cannot get {source.path}\n  "
        + "\n  ".join(problems)
        + f"\nPut that file (sha256 {source.sha256}) at {(folder / source.path).resolve()}, "
        f"or give --mirror a folder that holds {source.path}."
    )


def _store(source: Source, folder: Path, write: Callable[[IO[bytes]], None], retries: int = 0) -> Path:
    """pooch gives the file its name only once it is whole and right."""

    def downloader(url: str, temporary: str, store: pooch.Pooch) -> None:
        Path(temporary).unlink()  # pooch made it private, and other users may share downloads/
        with Path(temporary).open("wb") as file:
            write(file)

    store = pooch.Pooch(folder, "", {source.path: source.sha256}, retry_if_failed=retries)
    try:
        store.fetch(source.path, downloader=downloader)
    except requests.RequestException as error:
        raise _AttemptError("the connection was cut") from error
    except ValueError as error:
        raise _AttemptError("wrong checksum") from error
    except OSError as error:
        raise TopicweftError(f"cannot write {folder / source.path}: {error.strerror or error}") from error
    return folder / source.path


def _copy(copy: Path, file: IO[bytes]) -> None:
    try:
        with open_compressed(copy) if copy.suffix == ".bz2" else copy.open("rb") as stream:
            shutil.copyfileobj(stream, file)
    except (InputError, PermissionError) as error:
        raise _AttemptError(str(error)) from error


def _get_url(source: Source, file: IO[bytes]) -> None:
    """pooch's own downloader takes no Retry. urllib3 repeats a request, and pooch a body that fails part of the way."""
    retry = _PatientRetry(
        total=_RETRIES,
        connect=_QUICK_RETRIES,
        read=_QUICK_RETRIES,
        other=_QUICK_RETRIES,
        status_forcelist=(408, 429, *range(500, 600)),
        backoff_factor=2,
        backoff_max=256,
        raise_on_status=False,
    )
    with requests.Session() as session, progress(f"Downloading {source.path} (kB)") as advance:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        try:
            response = session.get(source.address, timeout=_TIMEOUTS, stream=True)
        except requests.RequestException as error:
            raise _AttemptError(f"not reachable ({type(error).__name__})") from error
        with response:
            if not response.ok:
                raise _AttemptError(f"HTTP {response.status_code}")
            for block in response.iter_content(1 << 14):
                advance(file.write(block) / 1000)


def _get_wheel(source: Source, file: IO[bytes]) -> None:
    """Only a wheel will do, since pip would run the setup code of a source package."""
    options = "--no-deps --only-binary=:all: --ignore-requires-python --no-input --disable-pip-version-check"
    with tempfile.TemporaryDirectory() as folder:
        pip_log, wheel = Path(folder, "pip.log"), Path(folder, Path(source.path).name)
        command = [sys.executable, "-m", "pip", "download", *options.split(), "--dest", folder, "--log", str(pip_log)]
        for seconds in _PIP_TIMEOUTS:
            wanted = ["--retries=1", f"--timeout={seconds}", source.address.removeprefix("pip:")]
            run = subprocess.run([*command, *wanted], stdout=2, stderr=subprocess.PIPE)  # progress, as ours
            if not run.returncode or not pip_log.is_file() or b"Collecting " not in pip_log.read_bytes():
                break  # it worked, or no index offered the file
        if run.returncode or not wheel.is_file():
            last_line = run.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise _AttemptError(last_line or f"pip did not save {wheel.name}")
        _copy(wheel, file)
