"""The record of a run: what went in, and what it ran on."""

import platform
import re
import subprocess
from collections import defaultdict
from importlib import metadata
from pathlib import Path
from typing import Any

from topicweft import __version__
from topicweft.models.methods import METHODS
from topicweft.phrases.matching import Mined
from topicweft.runtime.files import read_json, write_json
from topicweft.runtime.sources import code_hash, project_root

_LIBRARIES = ("llvmlite", "matplotlib", "numba", "numpy", "pandas", "regex", "scipy", "sentencex", "snakemake")
_DONE = re.compile(r"^INFO done in ([\d.]+) s$", re.MULTILINE)
_AFTER_THE_RECORD = {"record_run", "write_run_report", "publish"}


def record_run(
    checksums: list[Path], mined: list[Path], results: list[Path], record: Path, settings: dict[str, Any]
) -> None:
    write_json(
        record,
        {
            "settings": settings,
            "seeds": {
                "data": settings["data"]["seed"],
                "mining": settings["phrases"]["mining"]["seed"],
                "strtm": settings["strtm"]["seeds"],
                "phrasectm": settings["phrasectm"]["seeds"],
            },
            "versions": {
                "topicweft": __version__,
                "python": platform.python_version(),
                **{name: metadata.version(name) for name in _LIBRARIES},
            },
            "git": git_state(project_root()),
            "platform": f"{platform.system()} {platform.machine()}",
            "model_sources": {name: code_hash(method.module) for name, method in METHODS.items()},
            "inputs": {name: digest for path in checksums for name, digest in read_json(path).items()},
            "miners": {path.stem: Mined.load(path).record for path in mined},
            "results": [path.relative_to(record.parent).as_posix() for path in results],
            "timings": job_timings(record.parent / "logs"),
        },
    )


def git_state(root: Path) -> dict[str, Any] | None:
    """Read by the job and never a param, or every commit would leave a finished run with something to do."""

    def git(*arguments: str) -> str:
        return subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True, check=True).stdout.strip()

    if not (root / ".git").exists():  # an installed copy may lie within someone else's repository
        return None
    try:
        changes = git("--no-optional-locks", "status", "--porcelain", "--", ".", ":!results/published")
        return {"commit": git("rev-parse", "HEAD"), "clean": not changes}
    except (OSError, subprocess.CalledProcessError):
        return None


def job_timings(logs: Path) -> dict[str, Any]:
    """A log holds its job's latest attempt, so a resumed run counts each job once."""
    by_rule: dict[str, float] = defaultdict(float)
    for path in sorted(logs.rglob("*.log")):
        rule = path.relative_to(logs).parts[0].removesuffix(".log")
        if rule not in _AFTER_THE_RECORD:
            by_rule[rule] += sum(map(float, _DONE.findall(path.read_text(encoding="utf-8", errors="replace"))))
    rounded = {rule: round(seconds, 1) for rule, seconds in by_rule.items()}
    return {"job_seconds": round(sum(by_rule.values()), 1), "seconds_by_rule": rounded}
