"""Film reviews (apparently from Maas et al. 2011)."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

from topicweft.corpus import Document
from topicweft.io.markup import strip_html
from topicweft.reproduce.datasets.records import opaque_id
from topicweft.text.sentences import split_sentences


def load(files: Sequence[Path]) -> Iterator[Document]:
    """The file's `label` is a sentiment, which says nothing of a review's parts, so it is left out."""
    for path in files:
        with path.open(encoding="utf-8", newline="") as file:
            for number, row in enumerate(csv.DictReader(file)):
                sentences = split_sentences(strip_html(row["text"]))
                yield Document(opaque_id(f"imdb {path.name} {number}"), tuple(sentences))
