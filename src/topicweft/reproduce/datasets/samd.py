"""Abstracts with a rhetorical move for each sentence (Lin et al. 2023)."""

from collections.abc import Sequence
from pathlib import Path

from topicweft.corpus import Document
from topicweft.files import read_json
from topicweft.reproduce.datasets.records import labelled_document, opaque_id

_MOVES = {
    "BAC": "background",
    "GAP": "gap",
    "PUR": "purpose",
    "MTD": "method",
    "RST": "result",
    "CLN": "conclusion",
    "IMP": "implication",
    "CTN": "contribution",
}


def load(files: Sequence[Path]) -> list[Document]:
    abstracts: list[list[tuple[str, str]]] = []
    for path in files:
        for row in read_json(path):
            if row["offset"] == 0:  # `idx` repeats, so it cannot tell abstracts apart
                abstracts.append([])
            abstracts[-1].append((row["sentence"], _MOVES[row["labels"]]))
    return [labelled_document(opaque_id(f"samd {number}"), rows) for number, rows in enumerate(abstracts)]
