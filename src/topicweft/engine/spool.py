"""Copy the input's text to one file, a document a line, and draw a sample of bounded size on the way."""

import hashlib
import heapq
import json
import random
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from topicweft.corpus import Corpus, Document
from topicweft.corpus.vectors import check_rows
from topicweft.engine.folder import unreadable, writing
from topicweft.io.records import Draft, sentences_of
from topicweft.runtime.threads import count_chunks
from topicweft.settings.reading import ReadOptions

BYTES_PER_WORD = 6
_LEAST_WORDS = 100  # a shorter document counts as this many, since memory also grows with the number of documents
_MOST_DOCUMENTS = 20_000  # in an average shard
_DOCUMENTS_PER_LABEL, _MOST_LABELS = 3, 1000


class Spool(NamedTuple):
    digest: str
    n_documents: int
    bounds: list[tuple[int, int]]  # each shard's bytes


def spool_text(
    drafts: Iterable[Draft], vectors: np.ndarray | None, path: Path, sample_words: int, seed: int
) -> tuple[Spool, list[bytes]]:
    """Also return the sample's lines, in input order.

    It has the first few documents of every label, and those with sentence labels, up to as many words again.
    """
    digest, rng = hashlib.sha256(), random.Random(seed)
    drawn: list[tuple[float, int, bytes]] = []  # a heap, from which the lowest draws leave
    labelled: dict[int, bytes] = {}
    seen: Counter[str] = Counter()
    n_documents, spare, cutoff, room = 0, -sample_words, 0.0, sample_words
    with writing(path) as file:
        for n_documents, (draft, line) in enumerate(_lines(drafts, vectors), 1):
            file.write(line)
            digest.update(line)
            labels = {*draft.labels, *filter(None, draft.sentence_labels or ())}
            is_rare = len(seen) < _MOST_LABELS and any(seen[label] < _DOCUMENTS_PER_LABEL for label in labels)
            if is_rare or (draft.sentence_labels and room > 0):
                seen.update(labels)
                labelled[n_documents] = line
                room -= _words(line)
            if (draw := rng.random()) >= cutoff:
                heapq.heappush(drawn, (draw, n_documents, line))
                spare += _words(line)
                while spare >= _words(drawn[0][2]):
                    cutoff, _, dropped = heapq.heappop(drawn)
                    spare -= _words(dropped)
    sample = [line for _, line in sorted((labelled | {number: line for _, number, line in drawn}).items())]
    return Spool(digest.hexdigest(), n_documents, _cut(path, n_documents)), sample


def digest_of(drafts: Iterable[Draft], vectors: np.ndarray | None) -> str:
    digest = hashlib.sha256()
    for _, line in _lines(drafts, vectors):
        digest.update(line)
    return digest.hexdigest()


def read_shard(path: Path, bounds: tuple[int, int], options: ReadOptions) -> Corpus:
    try:
        with path.open("rb") as file:
            file.seek(bounds[0])
            text = file.read(bounds[1] - bounds[0])
        if len(text) != bounds[1] - bounds[0]:
            raise ValueError("it is cut off")
        return as_corpus(text.splitlines(), options)
    except (OSError, ValueError) as error:
        raise unreadable(path, error) from error


def as_corpus(lines: Iterable[bytes], options: ReadOptions) -> Corpus:
    vectors: list[np.ndarray] = []

    def documents() -> Iterator[Document]:
        for number, (text, labels, own, *vector) in enumerate(map(json.loads, lines)):
            vectors.extend(np.frombuffer(b64decode(one), dtype="<f4") for one in vector)
            yield Document(str(number), sentences_of(text, options), tuple(labels), own and tuple(own))

    return Corpus(documents(), {"language": options.language}).with_vectors(vectors or None)


def _lines(drafts: Iterable[Draft], vectors: np.ndarray | None) -> Iterator[tuple[Draft, bytes]]:
    n_documents = 0
    for n_documents, draft in enumerate(drafts, 1):
        fields: list = [draft.text, draft.labels, draft.sentence_labels]
        if vectors is not None and n_documents <= len(vectors):
            fields.append(b64encode(vectors[n_documents - 1].astype("<f4").tobytes()).decode())
        yield draft, json.dumps(fields, ensure_ascii=False).encode("utf-8", "surrogatepass") + b"\n"
    if vectors is not None:
        check_rows(vectors, n_documents)


def _words(line: bytes) -> int:
    return max(len(line) // BYTES_PER_WORD, _LEAST_WORDS)


def _cut(path: Path, n_documents: int) -> list[tuple[int, int]]:
    """Runs of whole lines, of about equal size. They depend on the text alone, never on the workers."""
    size = path.stat().st_size
    n_shards = max(count_chunks(size // BYTES_PER_WORD), -(-n_documents // _MOST_DOCUMENTS))
    cuts = {0, size}
    with path.open("rb") as file:
        for number in range(1, n_shards):
            cuts.add(file.seek(size * number // n_shards) + len(file.readline()))
    return list(pairwise(sorted(cuts)))
