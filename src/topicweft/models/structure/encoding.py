"""A corpus as the flat arrays that structure models work on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from topicweft.arrays.ragged import members, offsets, owners
from topicweft.kernels.chain.emissions import sum_rows
from topicweft.kernels.chain.free import Waves, lay_out
from topicweft.models.structure.chain import Outline
from topicweft.runtime.threads import chunk_bounds
from topicweft.text.counting import count_matrix


@dataclass(frozen=True)
class Encoded:
    """N known terms in S sentences in D documents. Sentences and documents with no known term keep their places."""

    words: np.ndarray  # (N,) int32, each below `n_words`
    sentence_starts: np.ndarray  # (S + 1,) int64 into `words`
    document_starts: np.ndarray  # (D + 1,) int64 into the sentences
    labels: np.ndarray  # (D, K) bool: the topics that each document's labels name; none for an unlabelled document
    n_words: int
    clamps: np.ndarray | None = None  # (S,) the topic of each labelled sentence, and -1 for the others
    vectors: np.ndarray | None = None  # (S, E) an encoder's
    either: np.ndarray | None = None  # (S, K) bool: the topics of a sentence that was given several to choose from

    @property
    def n_documents(self) -> int:
        return len(self.document_starts) - 1

    @property
    def n_sentences(self) -> int:
        return len(self.sentence_starts) - 1

    @cached_property
    def sentence_documents(self) -> np.ndarray:
        """(S,) the document that each sentence is in."""
        return owners(self.document_starts)

    @cached_property
    def known_topics(self) -> np.ndarray:
        return np.full(self.n_sentences, -1) if self.clamps is None else self.clamps

    @property
    def given_topics(self) -> np.ndarray:
        """(S, K) bool: the topics that a sentence's label allows; none for a sentence without one."""
        given = self.known_topics[:, None] == np.arange(self.labels.shape[1])
        return given if self.either is None else given | self.either

    def without_labels(self) -> Self:
        return replace(self, labels=np.zeros_like(self.labels), clamps=None, either=None)

    def documents_with_known_topics(self) -> np.ndarray:
        return np.unique(self.sentence_documents[self.given_topics.any(axis=1)])

    @cached_property
    def has_labels(self) -> np.ndarray:
        """(S, 1) bool: the sentences whose document has labels."""
        return (self.labels.sum(axis=1) > 0)[self.sentence_documents, None]

    @cached_property
    def places(self) -> tuple[np.ndarray, np.ndarray]:
        """(S,) each sentence's number in its document, and (S,) the number of sentences there."""
        documents = self.sentence_documents
        return np.arange(self.n_sentences) - self.document_starts[documents], np.diff(self.document_starts)[documents]

    @cached_property
    def counts(self) -> sparse.csr_array:
        """(S, V) word counts."""
        return count_matrix(self.words, self.sentence_starts, self.n_words)

    @cached_property
    def document_counts(self) -> sparse.csr_array:
        """(D, V) word counts."""
        return count_matrix(self.words, self.sentence_starts[self.document_starts], self.n_words)

    @cached_property
    def _sentences_by_word(self) -> tuple[np.ndarray, np.ndarray]:
        """(N,) the sentence of each occurrence, word by word, and (V + 1,) where each word's begin."""
        ones, shape = np.ones(len(self.words), dtype=np.int8), (self.n_sentences, self.n_words)
        columns = sparse.csr_array((ones, self.words, self.sentence_starts), shape=shape).tocsc()
        return columns.indices.astype(np.int32), columns.indptr.astype(np.int64)

    @cached_property
    def word_waves(self) -> Waves:
        return lay_out(self.words, self.sentence_starts, self.document_starts)

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.document_starts)

    def count_words(self, weights: np.ndarray) -> np.ndarray:
        """(V, K): for each word, the sum of the (S, K) weights of the sentences of its occurrences."""
        return sum_rows(*self._sentences_by_word, weights)

    def allowed_topics(self, restricted: np.ndarray) -> np.ndarray:
        """(D, K) bool: a document's labels and the topics that are not `restricted`; all if it has no label."""
        allowed = np.ones(self.labels.shape, dtype=bool)
        allowed[:, restricted] = (self.labels | ~self.labels.any(axis=1, keepdims=True))[:, restricted]
        return allowed

    def take(self, documents: np.ndarray) -> Self:
        sentences = members(self.document_starts, documents)
        return self._part(documents, sentences, members(self.sentence_starts, sentences))

    def documents(self, first: int, stop: int) -> Self:
        """As `take`, without copying."""
        sentences = slice(*self.document_starts[[first, stop]])
        return self._part(
            slice(first, stop), sentences, slice(*self.sentence_starts[[sentences.start, sentences.stop]])
        )

    def _part(self, documents: np.ndarray | slice, sentences: np.ndarray | slice, words: np.ndarray | slice) -> Self:
        return replace(
            self,
            words=self.words[words],
            sentence_starts=offsets(np.diff(self.sentence_starts)[sentences]),
            document_starts=offsets(np.diff(self.document_starts)[documents]),
            labels=self.labels[documents],
            clamps=None if self.clamps is None else self.clamps[sentences],
            vectors=None if self.vectors is None else self.vectors[sentences],
            either=None if self.either is None else self.either[sentences],
        )

    def split(self) -> list[Self]:
        return [self.documents(*bounds) for bounds in chunk_bounds(self.sentence_starts[self.document_starts])]

    def document_sums(self, rows: np.ndarray) -> np.ndarray:
        cells = np.ones(self.n_sentences), np.arange(self.n_sentences), self.document_starts
        return sparse.csr_array(cells, shape=(self.n_documents, self.n_sentences)) @ rows

    def document_means(self, rows: np.ndarray) -> np.ndarray:
        """(D, K) means of (S, K) probabilities. An empty document gets equal shares."""
        sums = self.document_sums(rows)
        sums[np.diff(self.document_starts) == 0] = 1
        return sums / sums.sum(axis=1, keepdims=True)
