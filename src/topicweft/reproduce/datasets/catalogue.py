"""Every public file that the workflow reads, from config/catalogue.tsv."""

import csv
from dataclasses import dataclass
from functools import cache

from topicweft.reproduce.datasets.records import opaque_id
from topicweft.sources import project_root

_SAME_AS = "same-as:"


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
        Source(file.path, file.sha256, file.address, tuple(r for r in repacked if r.address == _SAME_AS + file.path))
        for file in files
        if file not in repacked
    ]


def dataset_fingerprint(dataset: str) -> str:
    """Changes with the content of a dataset, but not with its addresses."""
    return opaque_id([(source.path, source.sha256) for source in dataset_sources(dataset)])
