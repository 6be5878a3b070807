"""Meta-reviews with a label for each sentence (Shen et al. 2022)."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from topicweft.corpus import Document
from topicweft.reproduce.datasets.records import labelled_document, opaque_id


def load(files: Sequence[Path]) -> list[Document]:
    reviews = defaultdict(list)
    for path in files:
        for line in filter(str.strip, path.read_text(encoding="utf-8").split("\n")):
            key, *sentence, label = line.split("\t")
            reviews[key].append((" ".join(sentence).replace("<sep>", " "), label.strip()))
    return [labelled_document(opaque_id(f"mred {key}"), rows) for key, rows in reviews.items()]
