"""Run each measurement in its own process, and keep its result for as long as nothing that it depends on changes."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import psutil

from benchmarks.machine import hardware
from topicweft.errors import TopicweftError
from topicweft.runtime.files import read_json, write_json
from topicweft.runtime.sources import source_hash

Result = dict[str, Any]

_ROOT = Path(__file__).parent
_IMPORT = re.compile(r"^from benchmarks\.([\w.]+) import", re.MULTILINE)
_SECONDS_BETWEEN_SAMPLES = 0.25


class NotMeasuredError(TopicweftError):
    pass


@dataclass
class Runner:
    folder: Path
    may_measure: bool = True
    used: dict[str, Result] = field(default_factory=dict)

    def measure(
        self,
        name: str,
        function: str,
        arguments: Mapping[str, Any],
        *,
        ours: Iterable[str] = (),
        packages: Iterable[str] = (),
        kernels: Path | None = None,
    ) -> Result:
        """The result of `function` in `benchmarks.measure`, with its `folder` and `peak_mb`.

        `ours` and `packages` name the modules of topicweft and the installed packages that it measures. `kernels` is
        numba's cache, which is otherwise empty.
        """
        depends_on = {
            "function": function,
            "arguments": {key: _fingerprint(value) for key, value in arguments.items()},
            "benchmark_source": _own_hash(f"measure.{function.rpartition('.')[0]}"),
            "topicweft_source": {module: source_hash(module) for module in ours},
            "packages": {package: _version(package) for package in packages},
        }
        key = hashlib.sha256(json.dumps([depends_on, hardware()], sort_keys=True).encode()).hexdigest()[:12]
        folder = self.folder / f"{name}-{key}"
        if not (folder / "result.json").exists():
            if not self.may_measure:
                raise NotMeasuredError(f"{name} has no current measurement")
            _run(folder, function, arguments, kernels or folder / "kernels")
        self.used[folder.name] = depends_on
        return {**read_json(folder / "result.json"), "folder": folder}


def _run(folder: Path, function: str, arguments: Mapping[str, Any], kernels: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    print(f"measuring {folder.name}", end=" ", file=sys.stderr, flush=True)
    command = [sys.executable, "-m", "benchmarks.worker", function, str(folder), json.dumps(arguments, default=str)]
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(kernels.absolute()), "OPENBLAS_NUM_THREADS": "1"}
    began = time.perf_counter()
    with (folder / "log.txt").open("w") as log:
        status, peak = _wait(subprocess.Popen(command, env=environment, stdout=log, stderr=log))
    print(f"({time.perf_counter() - began:.0f} s)", file=sys.stderr)
    if status:
        last_line = (folder / "log.txt").read_text(errors="replace").strip().rpartition("\n")[2]
        raise TopicweftError(f"{function} ended with status {status}: {last_line} (see {folder / 'log.txt'})")
    write_json(folder / "result.json", {**read_json(folder / "returned.json"), "peak_mb": round(peak / 1e6)})


def _wait(process: subprocess.Popen) -> tuple[int, int]:
    """The exit status, and the peak resident bytes: of the largest process, or of all together if that is more."""
    root, ended, samples = psutil.Process(process.pid), threading.Event(), [0]

    def sample() -> None:
        while not ended.wait(_SECONDS_BETWEEN_SAMPLES):
            with suppress(psutil.Error):  # a process may end as it is read
                samples.append(sum(each.memory_info().rss for each in [root, *root.children(recursive=True)]))

    threading.Thread(target=sample, daemon=True).start()
    try:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    finally:
        ended.set()
        process.terminate()  # does nothing once it has ended
    return process.returncode, max(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), *samples)


def _fingerprint(value: Any) -> Any:
    """A file counts by its contents, and a folder by its name, so that moving either reruns nothing."""
    if not isinstance(value, Path):
        return value
    if value.is_dir():
        return value.name
    if not value.exists():
        raise NotMeasuredError(f"there is no {value}")
    with value.open("rb") as file:
        return f"{value.name} {hashlib.file_digest(file, 'sha256').hexdigest()[:16]}"


@cache
def _own_hash(module: str) -> str:
    """Of a module of the benchmark, the files that share its name, and the modules of the benchmark that it imports."""
    stem = _ROOT.joinpath(*module.split("."))
    source = "".join(path.read_text(encoding="utf-8") for path in sorted(stem.parent.glob(f"{stem.name}.*")))
    return hashlib.sha256("".join([source, *map(_own_hash, _IMPORT.findall(source))]).encode()).hexdigest()[:16]


def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        raise NotMeasuredError(f"{package} is not installed; `make benchmark` installs it") from None
