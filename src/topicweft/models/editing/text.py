"""What the steps of an edit read, and what they change."""

from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
from scipy import sparse

from topicweft.arrays.ragged import offsets, owners, places_among
from topicweft.corpus import Corpus
from topicweft.kernels.gibbs.folding import add_responsibilities
from topicweft.models.base import Inference, TopicModel
from topicweft.models.phrase.base import PhraseModel, as_shares
from topicweft.models.phrase.units import find_non_answers
from topicweft.models.sentence_labels import label_key
from topicweft.models.structure.base import StructureModel
from topicweft.phrases.encoded import is_content_word
from topicweft.text.counting import count_matrix
from topicweft.text.stop_words import function_words_of
from topicweft.text.terms import term_ids, without_stop_phrases
from topicweft.text.tokens import Tokens, tokenize
from topicweft.text.words import Tokenizer

Table = TypeVar("Table", np.ndarray, sparse.csr_array)

_MOST_UNKNOWN = 0.5  # of a text's content words; with more, the model has placed it by its odd words


class Placing(NamedTuple):
    """Where D documents and their S sentences stand among K topics. Once one is dropped, rows sum to less than 1."""

    shares: np.ndarray  # (D, K)
    posteriors: np.ndarray  # (S, K)
    topics: np.ndarray  # (S,) as in an `Inference`
    known_words: np.ndarray  # (S,)
    misfits: np.ndarray  # (D,) bool
    largest_dropped: np.ndarray  # (D,) the share of the document's largest dropped topic
    is_settled: np.ndarray  # (S,) bool: an added topic has taken the sentence

    @property
    def is_dropped(self) -> np.ndarray:
        """(D,) bool: the document's largest topic is a dropped one."""
        return self.largest_dropped > self.shares.max(axis=1)


class Text:
    """Documents with the fitted model's answers, and their words.

    A unit is what the model sorts: a sentence for a structure model, and a document for a phrase model. `vocabulary`
    begins with the fitted model's.
    """

    def __init__(self, fitted: TopicModel, corpus: Corpus, tokenizer: Tokenizer, vocabulary: list[str]) -> None:
        self.fitted, self.corpus, self.tokenizer, self.vocabulary = fitted, corpus, tokenizer, vocabulary
        self.by_sentence = isinstance(fitted, StructureModel)
        self.starts = offsets([len(document.sentences) for document in corpus])
        self.documents = owners(self.starts)
        self.units = np.arange(len(self.documents)) if self.by_sentence else self.documents  # of each sentence
        self.n_units = len(self.documents) if self.by_sentence else len(corpus)

    def with_words(self, tokenizer: Tokenizer, vocabulary: list[str]) -> "Text":
        other = Text(self.fitted, self.corpus, tokenizer, vocabulary)
        other.placing = self.placing
        return other

    @cached_property
    def placing(self) -> Placing:
        """The fitted model's. A document with no topic has the equal shares that `infer` shows for it."""
        found = self.fitted.inference(self.corpus)
        is_placed = found.known_per_document(self.corpus) > 0
        shares = np.where(is_placed[:, None], found.shares.astype(float), 1 / self.fitted.n_topics_)
        misfits = np.zeros(len(shares), dtype=bool) if found.misfits is None else found.misfits
        nothing = np.zeros(len(shares)), np.zeros(len(self.documents), dtype=bool)
        return Placing(shares, self._posteriors(found), found.sentence_topics, found.known_words, misfits, *nothing)

    @cached_property
    def tokens(self) -> Tokens:
        """Without boilerplate."""
        tokens = without_stop_phrases(tokenize(self.corpus, self.tokenizer), self.fitted.stop_words_)
        return tokens.keep(np.repeat(self.placing.topics >= 0, np.diff(tokens.sentence_starts)))

    @cached_property
    def sentence_counts(self) -> sparse.csr_array:
        """(S, V)"""
        return count_matrix(*term_ids(self.tokens, self.vocabulary), len(self.vocabulary)).astype(float)

    @cached_property
    def counts(self) -> sparse.csr_array:
        """(units, V)"""
        return self.by_unit(self.sentence_counts)

    @cached_property
    def lengths(self) -> np.ndarray:
        """(units,) the number of content words, known or not."""
        is_content = self.are_content(self.tokens.types)[self.tokens.ids]
        return self.by_unit(np.diff(places_among(is_content, self.tokens.sentence_starts)))

    @cached_property
    def is_answer(self) -> np.ndarray:
        """(units,) bool: it has a content word, and is no non-answer such as "n/a"."""
        return (self.lengths > 0) & ~self.of_documents(find_non_answers(self.corpus))

    @cached_property
    def fits_none(self) -> np.ndarray:
        """(units,) bool: the fitted model turns it away, calls it `other`, or lacks most of its words."""
        old = self.fitted.vocabulary_
        known = self.counts[:, : len(old)] @ self.are_content(old)
        found = self.of_documents(self.placing.misfits) | (known < (1 - _MOST_UNKNOWN) * self.lengths)
        if self.by_sentence:
            other = [number for number, name in enumerate(self.fitted.topic_names_) if label_key(name) == "other"]
            found |= np.isin(self.placing.topics, other)
        return found & self.is_answer

    def are_content(self, words: list[str]) -> np.ndarray:
        skipped = {*self.fitted.stop_words_, *function_words_of(self.tokenizer)}
        return np.array([is_content_word(word, skipped) for word in words], dtype=bool)

    def unit_shares(self, placing: Placing) -> np.ndarray:
        """(units, K), with zeros for a unit that has no topic."""
        has_words = self.by_unit(placing.known_words) > 0
        return (placing.posteriors if self.by_sentence else placing.shares) * has_words[:, None]

    def of_documents(self, values: np.ndarray) -> np.ndarray:
        """The documents' values, for each unit."""
        return values[self.documents] if self.by_sentence else values

    def by_unit(self, table: Table) -> Table:
        """The sum of each unit's rows, from a row for each sentence."""
        return table if self.by_sentence else self.by_document(table)

    def by_document(self, table: Table) -> Table:
        n_sentences = len(self.documents)
        sums = np.ones(n_sentences), np.arange(n_sentences), self.starts
        return sparse.csr_array(sums, shape=(len(self.corpus), n_sentences)) @ table

    def _posteriors(self, found: Inference) -> np.ndarray:
        """(S, K), in which each sentence's chosen topic has the very probability that the fitted model gave it."""
        if isinstance(self.fitted, StructureModel):
            return self.fitted.sentence_posteriors(self.corpus)
        assert isinstance(self.fitted, PhraseModel)
        model, priors = self.fitted, found.shares[self.documents].astype(float)
        data, others = PhraseModel.encode(model, self.corpus), 1e-9 * priors  # a subclass's would also make vectors
        for terms, starts, topics in (
            (data.words, data.sentence_starts, model.word_topics_),
            (data.phrases, data.sentence_phrase_starts, model.phrase_topics_),
        ):
            if topics is not None:
                add_responsibilities(terms, starts, np.ascontiguousarray(topics.T, dtype=float), priors, others)
        is_chosen = found.sentence_topics[:, None] == np.arange(model.n_topics_)
        chosen = found.sentence_probabilities[:, None]
        return np.where(is_chosen, chosen, (1 - chosen) * as_shares(others * ~is_chosen)) * is_chosen.any(1)[:, None]
