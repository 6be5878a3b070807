"""The terms and labels that a structure model knows, by which it turns text into arrays. It learns nothing."""

import logging
from dataclasses import replace
from functools import partial

import numpy as np

from topicweft.arrays.ragged import offsets
from topicweft.corpus import Corpus
from topicweft.models.records import record
from topicweft.models.sentence_labels import alternatives, label_key
from topicweft.models.structure.clues import find_clues, with_clues
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.settings import named_topics
from topicweft.runtime.threads import map_in_order
from topicweft.text.boilerplate import Wordings, drop_sentences
from topicweft.text.seeds import hint_words, seed_terms
from topicweft.text.terms import term_ids, without_stop_phrases
from topicweft.text.tokens import Tokens, tokenize
from topicweft.text.vectors import load_encoder
from topicweft.text.words import Tokenizer

log = logging.getLogger(__name__)


@record
class Lexicon:
    """Its T terms are the V words of the vocabulary, and then any clues."""

    n_topics: int
    labels: list[str]
    seed_words: dict[str, list[str]]
    tokenizer: Tokenizer
    stop_words: list[str]
    boilerplate: list[str]
    vocabulary: list[str]
    clue_codes: np.ndarray | None = None  # strTM+'s, which also counts a term only once in a sentence
    encoder: tuple[str, str] | None = None  # its name and checksum

    @property
    def n_terms(self) -> int:
        return len(self.vocabulary) + (0 if self.clue_codes is None else len(self.clue_codes))

    @property
    def named_topics(self) -> list[str]:
        return named_topics(self.labels, self.seed_words)

    def encode(self, corpus: Corpus, n_threads: int | None = 1) -> Encoded:
        """Of text that has no boilerplate."""
        tokens = without_stop_phrases(tokenize(corpus, self.tokenizer), self.stop_words)
        data = self.encode_words(corpus, tokens)
        if self.clue_codes is not None:
            clues = find_clues(corpus, tokens, self.vocabulary) if len(self.clue_codes) else []
            data = with_clues(data, clues, self.clue_codes)
        return self.with_vectors(corpus, data, n_threads)

    def encode_shard(self, corpus: Corpus, n_threads: int | None) -> Encoded:
        if self.boilerplate:
            corpus = drop_sentences(corpus, Wordings(tokenize(corpus, self.tokenizer)).sentences_in(self.boilerplate))
        return self.encode(corpus, n_threads)

    def encode_words(self, corpus: Corpus, tokens: Tokens) -> Encoded:
        ids, sentence_starts = term_ids(tokens, self.vocabulary)
        data = Encoded(ids, sentence_starts, tokens.document_starts, self._label_matrix(corpus), len(self.vocabulary))
        if not any(document.sentence_labels for document in corpus):
            return data
        given = self._given_topics(corpus)
        n_given = given.sum(axis=1, keepdims=True)
        either = given & (n_given > 1) if (n_given > 1).any() else None
        return replace(data, clamps=np.where(n_given[:, 0] == 1, given.argmax(axis=1), -1), either=either)

    def with_vectors(self, corpus: Corpus, data: Encoded, n_threads: int | None) -> Encoded:
        if self.encoder is None:
            return data
        texts = [text for document in corpus for text in document.sentences]
        in_threads = partial(map_in_order, n_threads=n_threads)
        return replace(data, vectors=load_encoder(*self.encoder).encode(texts, in_threads))

    def known_words(self, data: Encoded) -> np.ndarray:
        """(S,) how many words of the vocabulary each sentence has."""
        return np.diff(offsets(data.words < len(self.vocabulary))[data.sentence_starts])

    def allowed_topics(self, data: Encoded) -> np.ndarray:
        """(D, K) bool: a labelled document may use no other label's topic."""
        return data.allowed_topics(np.arange(len(self.labels)))

    def seeds(self, *, with_hints: bool = False) -> np.ndarray:
        """(K, T) bool: the seed words and phrases of each topic, and `with_hints` the words that hint at them."""
        seeds, known = np.zeros((self.n_topics, self.n_terms), dtype=bool), set(self.vocabulary)
        for name, entries in self.seed_words.items():
            terms = {term for entry in entries for term in seed_terms(entry, known, self.tokenizer)}
            if with_hints:
                terms.update(word for entry in entries for word in hint_words(entry, self.tokenizer))
            seeds[self.named_topics.index(name), : len(self.vocabulary)] = [term in terms for term in self.vocabulary]
        return seeds

    def _given_topics(self, corpus: Corpus) -> np.ndarray:
        numbers = {label_key(label): number for number, label in reversed(list(enumerate(self.labels)))}
        cells = [label for one in corpus for label in one.sentence_labels or [None] * len(one.sentences)]
        given = np.zeros((len(cells), self.n_topics), dtype=bool)
        for row, cell in zip(given, cells, strict=True):
            if cell is not None:  # only a shard can have a label that the sample lacked
                row[[numbers[key] for key in map(label_key, alternatives(cell, numbers)) if key in numbers]] = True
        return given

    def _label_matrix(self, corpus: Corpus) -> np.ndarray:
        numbers = {label: number for number, label in enumerate(self.labels)}
        unknown = [label for label in corpus.labels if label not in numbers]
        if unknown and numbers:
            log.warning("ignoring labels that the model was not fitted with: %.200s", ", ".join(unknown))
        labels = np.zeros((len(corpus), self.n_topics), dtype=bool)
        for row, document in zip(labels, corpus, strict=True):
            row[[numbers[label] for label in document.labels if label in numbers]] = True
        return labels
