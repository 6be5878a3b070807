"""Encode a corpus once, so that a change to a model or a baseline does not pay for it again."""

from functools import partial
from pathlib import Path

import numpy as np

from topicweft.reproduce.strtm.corpus import sentences_of
from topicweft.reproduce.strtm.curves.draws import Sample
from topicweft.runtime.files import atomic_path
from topicweft.runtime.threads import map_in_order
from topicweft.text.vectors import load_encoder


def encode(
    corpus: Path, plan: Path, vectors: Path, encoder: str, fitted_documents: int, labelled_sentences: int, threads: int
) -> None:
    sentences = sentences_of(Sample.read(corpus, plan, fitted_documents, labelled_sentences).corpus)
    rows = load_encoder(encoder).encode(sentences, partial(map_in_order, n_threads=threads))
    with atomic_path(vectors) as temporary, temporary.open("wb") as file:
        np.save(file, rows)


def read_vectors(vectors: Path, sample: Sample) -> dict[str, np.ndarray]:
    """Each sentence's vector, by its text."""
    return dict(zip(sentences_of(sample.corpus), np.load(vectors), strict=True))
