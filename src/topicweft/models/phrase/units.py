"""What PhraseCTM+ judges as a whole: each document, or each passage of a long one, with its vector if there is one."""

import logging
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from topicweft.arrays.matrices import unit_length
from topicweft.arrays.ragged import owners
from topicweft.corpus import Corpus
from topicweft.errors import InputError
from topicweft.phrases.encoded import PhraseCorpus
from topicweft.runtime.threads import map_in_order
from topicweft.text.non_answers import is_non_answer
from topicweft.text.vectors import Encoder

log = logging.getLogger(__name__)

_FEW_DOCUMENTS = 300
_PASSAGES = 60  # to aim for at least
_SHORTEST, _LONGEST = 20, 100  # words in a passage
_TOO_FEW_FOR_VECTORS = 30


def find_non_answers(corpus: Corpus) -> np.ndarray:
    """(D,) bool"""
    return np.array([len(one.sentences) <= 4 and is_non_answer(one.text) for one in corpus], dtype=bool)


def without_non_answers(corpus: Corpus) -> Corpus:
    """They keep their rows, as empty documents."""
    if not (found := find_non_answers(corpus)).any():
        return corpus
    pairs = zip(corpus, found, strict=True)
    return corpus.with_documents(
        replace(one, sentences=(), sentence_labels=None) if gone else one for one, gone in pairs
    )


def choose_passage_length(data: PhraseCorpus, has_own_vectors: bool) -> int | None:
    """In words, if the documents are too few and too long to show their subjects whole."""
    n_documents = int(np.count_nonzero(np.diff(data.word_starts)))
    length = int(np.clip(len(data.words) // _PASSAGES, _SHORTEST, _LONGEST))
    if n_documents >= _FEW_DOCUMENTS or len(data.words) < 2 * length * max(n_documents, 1):
        return None
    if has_own_vectors and n_documents < _TOO_FEW_FOR_VECTORS:
        raise InputError(
            f"{n_documents} long documents are fitted by passages, which one vector for each document cannot describe; "
            "give --encoder in place of --vectors, or a row and a vector for each passage"
        )
    return None if has_own_vectors else length


def with_units(
    data: PhraseCorpus, corpus: Corpus, passage_length: int | None, encoder: Encoder | None, n_threads: int | None
) -> PhraseCorpus:
    """`data` is `corpus`, encoded. The vectors are the encoder's, or else the corpus's own."""
    if passage_length is not None:
        data = replace(data, passage_length=passage_length, openings=_openings(data, passage_length))
    if encoder is None:
        return data if corpus.vectors is None else replace(data, vectors=unit_length(corpus.vectors))
    sentences = [sentence for document in corpus for sentence in document.sentences]
    texts = [" ".join(sentences[first:end]) for first, end in pairwise(data.passages()[0].document_starts)]
    return replace(data, vectors=encoder.encode(texts, partial(map_in_order, n_threads=n_threads)))


def _openings(data: PhraseCorpus, length: int) -> np.ndarray:
    """(S,) bool. Each document is cut into passages of about equal length, between its sentences."""
    documents, sizes = owners(data.document_starts), np.maximum(np.diff(data.word_starts), 1)
    middles = (data.sentence_starts[:-1] + data.sentence_starts[1:]) / 2 - data.word_starts[documents]
    n_passages = np.maximum(np.round(sizes / length), 1)[documents]
    numbers = np.minimum(np.floor(middles / sizes[documents] * n_passages), n_passages - 1)
    return (np.diff(numbers, prepend=-1) != 0) | (np.diff(documents, prepend=-1) != 0)
