"""The whole Wikipedia sample, from raw text to a model file, by the command that a user would type."""

import re
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from topicweft.reproduce.datasets.fetch import dataset_files
from topicweft.reproduce.datasets.records import record_writer
from topicweft.reproduce.datasets.wikipedia import parse_extracts

_PROGRESS_LINE = re.compile(r"[^:]*: [\d,]+( of [\d,]+)?")


def write_articles(folder: Path, documents: int | None) -> dict[str, Any]:
    files, articles, words = dataset_files("wikipedia"), 0, 0
    with record_writer(folder / "wikipedia.jsonl") as write:
        for article in islice(parse_extracts(files), documents):
            text = "\n\n".join(article["sentences"])
            write({"id": article["id"], "text": text})
            articles, words = articles + 1, words + len(text.split())
    return {"articles": articles, "words": words}


def fit(folder: Path, articles: str, options: str) -> dict[str, Any]:
    """Each line that the command logs, with its time. The work folder is new, so that nothing is resumed."""
    (folder / "wikipedia.jsonl").symlink_to(Path(articles).absolute())
    lines = []
    with TemporaryDirectory(dir=folder) as work_dir:
        arguments = f"fit phrases wikipedia.jsonl {options} --work-dir {Path(work_dir).name} -o wikipedia.model"
        command = [sys.executable, "-m", "topicweft", *arguments.split()]
        began = time.perf_counter()
        with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
            for line in map(str.strip, process.stderr or ()):
                print(line, flush=True)
                if line and not _PROGRESS_LINE.fullmatch(line):
                    message = line.replace(f"{folder.resolve()}/", "").replace(Path(work_dir).name, "DIR")
                    lines.append({"at_seconds": time.perf_counter() - began, "message": message})
        seconds = time.perf_counter() - began
        if process.returncode:
            sys.exit(process.returncode)
        on_disk = sum(path.stat().st_size for path in Path(work_dir).rglob("*"))

    from topicweft.models.loading import load_model  # late, so that it adds nothing to the command's memory

    model = load_model(folder / "wikipedia.model")
    return {
        "seconds": seconds,
        "lines": lines,
        "work_folder_mb": round(on_disk / 1e6),
        "miner": model.miner_["name"],
        "vocabulary": len(model.vocabulary_),
        "phrases": len(model.phrase_list_),
        "passes": model.n_iter_,
        "converged": bool(model.converged_),
    }
