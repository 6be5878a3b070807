"""Draw each corpus's fitted and held-out documents, and encode them once for every method."""

import zlib
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from topicweft.corpus import Corpus, Document
from topicweft.errors import InputError
from topicweft.io import read_corpus
from topicweft.reproduce.datasets import pubmed
from topicweft.reproduce.datasets.building import source_documents, split_passages
from topicweft.reproduce.datasets.plan import CorpusRecipe
from topicweft.reproduce.datasets.records import seeded_sample
from topicweft.runtime.files import atomic_path
from topicweft.runtime.threads import map_in_order
from topicweft.text.vectors import load_encoder

_HELD_OUT_ONE_IN = 5
_UNLABELLED_TOPICS = 20


class Sample(NamedTuple):
    """The methods see no label. Both corpora carry vectors if the run has an encoder."""

    fitted: Corpus
    held_out: Corpus
    subjects: np.ndarray | None  # a number for each fitted document, and then for each held-out one

    @property
    def n_subjects(self) -> int:
        return _UNLABELLED_TOPICS if self.subjects is None else len(np.unique(self.subjects[: len(self.fitted)]))

    def without_vectors(self) -> "Sample":
        return self._replace(fitted=Corpus(self.fitted), held_out=Corpus(self.held_out))


def draw_sample(
    checksums: list[Path],
    parsed: list[Path],
    corpus: Path,
    vectors: Path,
    recipe: CorpusRecipe,
    documents: int,
    encoder: str | None,
    seed: int,
    threads: int,
) -> None:
    """A fifth of each corpus, told by its ids, is for choosing defaults, and is never scored."""
    source = _sections(*parsed) if recipe.name == "pubmed" else source_documents(recipe, "phrases", parsed)
    scored = (one for one in source if one.sentences and zlib.crc32(one.id.encode()) % 5)
    drawn = seeded_sample(scored, documents * _HELD_OUT_ONE_IN // (_HELD_OUT_ONE_IN - 1), seed)
    if {len(one.labels) for one in drawn} not in ({0}, {1}):
        raise InputError(f"to score subjects on {recipe.name}, every document needs exactly one label")
    Corpus(map(split_passages, drawn) if parsed else drawn).save(corpus)
    rows = np.zeros((len(drawn), 0), dtype=np.float32)
    if encoder is not None:
        in_threads = partial(map_in_order, n_threads=threads)
        rows = load_encoder(encoder, last_layer=True).encode([one.text for one in drawn], in_threads)
    with atomic_path(vectors) as temporary, temporary.open("wb") as file:
        np.save(file, rows)


def read_sample(corpus: Path, vectors: Path) -> Sample:
    documents, rows = read_corpus(corpus), np.load(vectors)
    subjects = np.unique([one.labels[0] for one in documents], return_inverse=True)[1] if documents.labels else None
    documents = documents.without_labels().with_vectors(rows if rows.size else None)
    cut = len(documents) - len(documents) // _HELD_OUT_ONE_IN
    return Sample(documents[:cut], documents[cut:], subjects)


def _sections(parsed: Path) -> Iterable[Document]:
    """The package index offers no corpus of subjects, so sections of abstracts stand in, under their headings."""
    for one in pubmed.structured_abstracts(parsed):
        for number, (text, heading) in enumerate(zip(one.sentences, one.sentence_labels or (), strict=True)):
            yield Document(f"{one.id} {number}", (text,), (str(heading),))
