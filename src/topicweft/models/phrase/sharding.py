"""A shard of text as the correlated models' bags, by the vocabularies that a sample gave."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from topicweft.corpus import Corpus
from topicweft.kernels.ctm.variational import Bags
from topicweft.models.phrase.bags import Counting, make_bags, with_terms
from topicweft.phrases.encoded import PhraseCorpus, encode
from topicweft.text.boilerplate import without_boilerplate
from topicweft.text.tokens import tokenize

STAGE_TWO_DOCUMENTS = 20_000


class Notes(NamedTuple):
    lengths: np.ndarray  # (D,) of the documents in the bags
    n_phrases: int
    drawn: tuple[np.ndarray, np.ndarray, np.ndarray]  # the phrase counts of the documents drawn for stage two, as CSR


@dataclass(frozen=True)
class ShardEncoder:
    known: PhraseCorpus  # with no documents
    counting: Counting
    boilerplate_documents: int | None
    drawn_share: float
    seed: int

    def __call__(self, corpus: Corpus, number: int) -> tuple[Bags, Notes]:
        known, tokens = self.known, without_boilerplate(tokenize(corpus), self.boilerplate_documents, quiet=True)
        data = encode(tokens, known.vocabulary, known.phrase_list, known.stop_words, known.link_scores)
        data, lengths = with_terms(data, self.counting)
        draws = np.random.default_rng([self.seed, number, 0, 2]).random(len(lengths))
        drawn = data.phrase_counts()[np.flatnonzero(draws < self.drawn_share)]
        notes = Notes(lengths, len(data.phrases), (drawn.data, drawn.indices, drawn.indptr))
        return make_bags(data, self.counting), notes


def drawn_phrase_counts(notes: Iterable[Notes], n_phrases: int) -> sparse.csr_array:
    parts = [sparse.csr_array(note.drawn, shape=(len(note.drawn[2]) - 1, n_phrases)) for note in notes]
    return sparse.vstack(parts, format="csr")
