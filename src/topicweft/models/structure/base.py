"""What the structure models share: a topic for each sentence, document labels, seed words and sentence order."""

import logging
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from topicweft.arrays.ragged import offsets
from topicweft.corpus import Corpus
from topicweft.engine.loop import Source
from topicweft.errors import InputError, SettingsError
from topicweft.models.base import Inference, TopicModel, check_has_text
from topicweft.models.estimator import estimator
from topicweft.models.methods import MAX_TOPICS
from topicweft.models.sentence_labels import label_key, label_names
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.ordering import Indifferent, OrderScorer, neutral_order
from topicweft.runtime.progress import progress
from topicweft.runtime.threads import map_in_order
from topicweft.text.boilerplate import Wordings, drop_sentences, find_boilerplate
from topicweft.text.seeds import find_seeds, hint_words, seed_terms
from topicweft.text.tokens import Tokens, choose_words, term_ids, tokenize, without_stop_phrases

log = logging.getLogger(__name__)

DEFAULT_TOPICS = 8
NULL_TOPIC = "NULL"


class Labelling(NamedTuple):
    posteriors: np.ndarray  # (S, K), rows sum to 1
    topics: np.ndarray  # (S,) the topic chosen for each sentence


@estimator
class StructureModel(TopicModel):
    """Topics come in this order: the corpus's sorted labels, the other names in `seed_words`, free topics, NULL.

    A document's labels are used wherever it brings them, in fitting and afterwards; leave them out to withhold them.

    n_topics: Not counting NULL. None means one for each label; without labels 8, or more if `seed_words` needs them.
    null_topic: Add a topic for sentences that fit no label. Every document may use it.
    seed_words: Topic names, each with words or phrases that mark it. A name that is a label steers that label's topic.
    labels_: The labels, of documents or sentences, that name the first topics.
    transitions_: (K, K). Row k gives the topic after k, if the document goes on. None if the model has no chain.
    start_: (K,) the topic of the first sentence, or None.
    end_: (K,) each topic's probability of being followed by the end, or None.
    """

    null_topic: bool = False
    seed_words: dict[str, list[str]] | None = None

    _unused_labels_notice: ClassVar[str] = (
        "the corpus has sentence labels, which this fit does not see; strtm-plus can, with --sentence-labels"
    )
    # What `_choose_terms` sets.
    _chosen: ClassVar[tuple[str, ...]] = ("labels_", "language_", "stop_words_", "boilerplate_", "vocabulary_")
    _saved: ClassVar[dict[str, str]] = {
        "vocabulary_": "V",
        "labels_": "",
        "transitions_": "?KK",
        "start_": "?K",
        "end_": "?K",
    }

    @abstractmethod
    def _fit_topics(self, sample: Encoded, source: Source) -> None:
        """Set the model's own state, and whichever it has of `transitions_`, `start_` and `end_`."""

    @abstractmethod
    def _label(self, data: Encoded) -> Labelling: ...

    @abstractmethod
    def _log_likelihood(self, data: Encoded) -> float:
        """The sum over documents."""

    def _scorers(self, data: Encoded) -> Iterable[OrderScorer]:
        """One for each document, empty ones included."""
        return [Indifferent()] * data.n_documents

    def predict(self, corpus: Any) -> list[np.ndarray]:
        """Each document's sentence topics; -1 for boilerplate, and throughout a document that has no known word."""
        documents = self._read_new(corpus)
        inference = self.inference(documents)
        starts = offsets([len(document.sentences) for document in documents])
        return [
            inference.sentence_topics[first:stop] if inference.known_words[first:stop].any() else np.full(n, -1)
            for first, stop, n in zip(starts[:-1], starts[1:], np.diff(starts), strict=True)
        ]

    def order(self, corpus: Any) -> pd.DataFrame:
        """The best order of each document: `id`, `order` (the input's sentence numbers) and `sentences`.

        A DataFrame's or Series's index is kept.
        """
        documents = self._read_new(corpus)
        content, is_boilerplate = self._without_boilerplate(documents.without_sentence_labels())
        scorers = self.order_scorers(content)
        starts = offsets([len(document.sentences) for document in documents])

        def arrange(pair: tuple[int, OrderScorer]) -> tuple[str, list[int], list[str]]:
            position, scorer = pair
            document, order = documents[position], np.arange(starts[position + 1] - starts[position])
            movable = order[~is_boilerplate[starts[position] + order]]  # boilerplate stays in its place
            start = neutral_order(content[position].sentences, self.random_state_)
            order[movable] = movable[scorer.search(start)] if len(start) > 1 else movable
            return document.id, order.tolist(), [document.sentences[number] for number in order]

        rows = []
        with threadpool_limits(1), progress("ordering", len(documents)) as advance:
            for row in map_in_order(arrange, enumerate(scorers), self.n_threads):
                rows.append(row)
                advance(1)
        return pd.DataFrame(rows, index=documents.frame_index, columns=["id", "order", "sentences"])

    def sentence_posteriors(self, corpus: Corpus) -> np.ndarray:
        """(S, K) the calibrated probabilities of each sentence's topics. Boilerplate has a row of zeros."""
        self._check_fitted()
        content, is_boilerplate = self._without_boilerplate(corpus.without_sentence_labels())
        posteriors = np.zeros((len(is_boilerplate), self.n_topics_))
        if not is_boilerplate.all():
            with threadpool_limits(1):
                posteriors[~is_boilerplate] = self._calibrated(self._label(self._encode(content)).posteriors)
        return posteriors

    def order_scorers(self, corpus: Corpus) -> Iterator[OrderScorer]:
        """One for each document. Its emissions are computed once, so that scoring many orders is cheap."""
        self._check_fitted()
        if not any(document.sentences for document in corpus):
            return iter([Indifferent()] * len(corpus))
        return (
            scorer
            for chunk in self._encode(corpus.without_sentence_labels()).split()
            for scorer in self._scorers(chunk)
        )

    def _fit(self, source: Source) -> None:
        sample, chosen = source.prepare(self._choose_terms)
        self.__dict__.update(chosen)  # a resumed fit has not chosen them itself
        self.topic_shares_ = np.zeros(self._count_topics())  # so that n_topics_ is known while fitting
        self.transitions_: np.ndarray | None = None
        self.start_: np.ndarray | None = None
        self.end_: np.ndarray | None = None
        self._fit_topics(sample, source)
        sizes = map_in_order(lambda part: self._label(part).posteriors.sum(axis=0), sample.split(), self.n_threads)
        self.topic_shares_ = np.sum(list(sizes), axis=0) / sample.n_sentences

    def _choose_terms(self, corpus: Corpus, is_whole: bool) -> tuple[Encoded, dict[str, Any]]:
        check_has_text(corpus)
        self.labels_ = sorted({*corpus.labels, *label_names(corpus, [*corpus.labels, *(self.seed_words or ())])})
        self._count_topics()  # refuses too many before the long work
        tokens = tokenize(corpus)
        self.language_, self.stop_words_ = corpus.language, self._choose_stop_words(corpus, tokens)
        wordings = Wordings(tokens)
        self.boilerplate_ = find_boilerplate(wordings, self.boilerplate_documents)
        if self.boilerplate_ and (labelled := _labelled_sentences(corpus)).any():  # a user has called them content
            self.boilerplate_ = [one for one in self.boilerplate_ if not wordings.sentences_in([one])[labelled].any()]
        if self.boilerplate_:
            corpus = drop_sentences(corpus, wordings.sentences_in(self.boilerplate_))
            tokens = tokenize(corpus)
        tokens = without_stop_phrases(tokens, self.stop_words_)
        self._choose_vocabulary(tokens)
        data = self._encode_tokens(corpus, tokens, fitting=True)
        return data, {name: getattr(self, name) for name in self._chosen}

    def _infer(self, corpus: Corpus) -> Inference:
        data = self._encode(corpus)
        posteriors, topics = self._label(data)
        chosen = self._calibrated(posteriors)[np.arange(len(topics)), topics]
        return Inference(data.document_means(posteriors), self._known_words(data), topics, np.minimum(chosen, 1))

    def _calibrated(self, posteriors: np.ndarray) -> np.ndarray:
        return posteriors

    def _score(self, corpus: Corpus) -> float:
        if any(document.sentences for document in corpus):
            data = self._encode(corpus)
            if self._known_words(data).any():
                return self._log_likelihood(data) / len(data.words)
        raise InputError("there is nothing to score: the model knows none of these words")

    def _known_words(self, data: Encoded) -> np.ndarray:
        """(S,) counts. A model with terms of other kinds numbers them after the vocabulary."""
        return np.diff(offsets(data.words < len(self.vocabulary_))[data.sentence_starts])

    def _named_topics(self) -> list[str]:
        return [*self.labels_, *(name for name in self.seed_words or {} if name not in self.labels_)]

    def _name_topics(self) -> list[str]:
        names = super()._name_topics()
        if self.null_topic:
            names[-1] = NULL_TOPIC
        return names

    def _given_names(self) -> list[str]:
        return self._named_topics()

    def _count_topics(self) -> int:
        named = self._named_topics()
        if any(not name.strip() for name in named) or (self.null_topic and NULL_TOPIC in named):
            raise SettingsError(
                f"a label or a seeded topic has an empty name, or with null_topic the name {NULL_TOPIC}"
            )
        n_topics = self.n_topics or (len(named) if self.labels_ else max(DEFAULT_TOPICS, len(named) + 1))
        if n_topics < len(named):
            raise SettingsError(
                f"the labels and seed words name {len(named)} topics, but only {n_topics} were asked for; "
                "ask for more, or leave the labels out"
            )
        if n_topics > (most := MAX_TOPICS["structure"]):
            raise SettingsError(f"the labels and seed words name {n_topics} topics; {self.method} takes at most {most}")
        return n_topics + self.null_topic

    def _choose_vocabulary(self, tokens: Tokens) -> None:
        words = choose_words(tokens, set(self.stop_words_), self.min_documents)
        if not words:
            words = choose_words(tokens, set(self.stop_words_), 1)
            if not words:
                raise InputError("there is no word to fit: the text holds only stop words, numbers and punctuation")
            log.warning("no word is in %d documents, so every word is kept", self.min_documents)
        self.vocabulary_ = words + sorted(find_seeds(self.seed_words or {}, tokens).difference(words))

    def _seed_matrix(self, *, with_hints: bool = False) -> np.ndarray:
        """(K, V) bool: the seed words and phrases of each topic, and `with_hints` the words that hint at them."""
        seeds, known = np.zeros((self.n_topics_, len(self.vocabulary_)), dtype=bool), set(self.vocabulary_)
        for name, entries in (self.seed_words or {}).items():
            terms = {term for entry in entries for term in seed_terms(entry, known, self.tokenizer_)}
            if with_hints:
                terms.update(word for entry in entries for word in hint_words(entry, self.tokenizer_))
            seeds[self._named_topics().index(name)] = [term in terms for term in self.vocabulary_]
        return seeds

    def _allowed_topics(self, data: Encoded) -> np.ndarray:
        return data.allowed_topics(np.arange(len(self.labels_)))

    def _encode(self, corpus: Corpus) -> Encoded:
        return self._encode_tokens(corpus, self._tokenize(corpus))

    def _encode_tokens(self, corpus: Corpus, tokens: Tokens, *, fitting: bool = False) -> Encoded:
        """A model with terms of its own chooses them here when `fitting`."""
        ids, sentence_starts = term_ids(tokens, self.vocabulary_)
        labels, clamps = self._label_matrix(corpus), self._clamps(corpus)
        return Encoded(ids, sentence_starts, tokens.document_starts, labels, len(self.vocabulary_), clamps)

    def _clamps(self, corpus: Corpus) -> np.ndarray | None:
        if not any(document.sentence_labels for document in corpus):
            return None
        numbers = {label_key(label): number for number, label in reversed(list(enumerate(self.labels_)))}
        labels = (label for one in corpus for label in one.sentence_labels or [None] * len(one.sentences))
        return np.array([-1 if label is None else numbers[label_key(label)] for label in labels])

    def _label_matrix(self, corpus: Corpus) -> np.ndarray:
        numbers = {label: number for number, label in enumerate(self.labels_)}
        unknown = [label for label in corpus.labels if label not in numbers]
        if unknown and numbers:
            log.warning("ignoring labels that the model was not fitted with: %.200s", ", ".join(unknown))
        labels = np.zeros((len(corpus), self._count_topics()), dtype=bool)
        for row, document in zip(labels, corpus, strict=True):
            row[[numbers[label] for label in document.labels if label in numbers]] = True
        return labels

    def _write_sentence(self, words: Iterable[int]) -> str:
        """Sampled words as text that reads back as the same words."""
        return " ".join(self.vocabulary_[word] for word in words) + "."


def _labelled_sentences(corpus: Corpus) -> np.ndarray:
    """(S,) bool"""
    return np.array(
        [label is not None for one in corpus for label in one.sentence_labels or [None] * len(one.sentences)]
    )
