"""A fitted structure model: it gives each sentence a topic, and can put a document's sentences in order."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from topicweft.arrays.ragged import offsets
from topicweft.corpus import Corpus
from topicweft.errors import InputError
from topicweft.models.base import Inference, TopicModel, TopTerms
from topicweft.models.records import record
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.lexicon import Lexicon
from topicweft.models.structure.ordering import Indifferent, OrderScorer, neutral_order
from topicweft.models.structure.settings import StructureSettings
from topicweft.runtime.progress import progress
from topicweft.runtime.threads import map_in_order

if TYPE_CHECKING:
    import pandas as pd


class Labelling(NamedTuple):
    posteriors: np.ndarray  # (S, K), rows sum to 1
    topics: np.ndarray  # (S,) the topic chosen for each sentence


@record
class StructureModel(TopicModel):
    """A document's labels are used wherever it brings them, in fitting and afterwards; leave them out to withhold them.

    labels_: The labels, of documents or sentences, that name the first topics.
    sentence_shares_: (K,) each topic's share of the fitted sentences, in which a long document weighs more.
    transitions_: (K, K). Row k gives the topic after k, if the document goes on. None if the model has no chain.
    start_: (K,) the topic of the first sentence, or None.
    end_: (K,) each topic's probability of being followed by the end, or None.
    """

    settings: StructureSettings

    labels_: Annotated[list[str], "L"]
    sentence_shares_: Annotated[np.ndarray, "K"]
    transitions_: Annotated[np.ndarray | None, "KK"] = None
    start_: Annotated[np.ndarray | None, "K"] = None
    end_: Annotated[np.ndarray | None, "K"] = None

    @abstractmethod
    def labelling(self, data: Encoded) -> Labelling:
        """Each sentence's topic and uncalibrated posteriors, in text that the model's `lexicon` has encoded."""

    @abstractmethod
    def _log_likelihood(self, data: Encoded) -> float:
        """The sum over documents."""

    def _scorers(self, data: Encoded) -> Iterable[OrderScorer]:
        """One for each document, empty ones included."""
        return [Indifferent()] * data.n_documents

    @property
    def lexicon(self) -> Lexicon:
        return Lexicon(
            n_topics=self.n_topics_,
            labels=self.labels_,
            seed_words=self.settings.seeds,
            tokenizer=self.tokenizer_,
            stop_words=self.stop_words_,
            boilerplate=self.boilerplate_,
            vocabulary=self.vocabulary_,
        )

    def predict(self, corpus: Any) -> list[np.ndarray]:
        """Each document's sentence topics; -1 for boilerplate, and throughout a document that has no known word."""
        documents = self.read(corpus)
        inference = self.inference(documents)
        starts = offsets([len(document.sentences) for document in documents])
        return [
            inference.sentence_topics[first:stop] if inference.known_words[first:stop].any() else np.full(n, -1)
            for first, stop, n in zip(starts[:-1], starts[1:], np.diff(starts), strict=True)
        ]

    def order(self, corpus: Any) -> "pd.DataFrame":
        """The best order of each document: `id`, `order` (the input's sentence numbers) and `sentences`.

        A DataFrame's or Series's index is kept.
        """
        import pandas as pd

        documents = self.read(corpus)
        content, is_boilerplate = self.without_boilerplate(documents.without_sentence_labels())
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
            for row in map_in_order(arrange, enumerate(scorers), self.settings.n_threads):
                rows.append(row)
                advance(1)
        return pd.DataFrame(rows, index=documents.frame_index, columns=["id", "order", "sentences"])

    def sentence_posteriors(self, corpus: Corpus) -> np.ndarray:
        """(S, K) the calibrated probabilities of each sentence's topics. Boilerplate has a row of zeros."""
        content, is_boilerplate = self.without_boilerplate(corpus.without_sentence_labels())
        posteriors = np.zeros((len(is_boilerplate), self.n_topics_))
        if not is_boilerplate.all():
            with threadpool_limits(1):
                posteriors[~is_boilerplate] = self._calibrated(self.labelling(self._encode(content)).posteriors)
        return posteriors

    def order_scorers(self, corpus: Corpus) -> Iterator[OrderScorer]:
        """One for each document. Its emissions are computed once, so that scoring many orders is cheap."""
        if not any(document.sentences for document in corpus):
            return iter([Indifferent()] * len(corpus))
        return (
            scorer
            for chunk in self._encode(corpus.without_sentence_labels()).split()
            for scorer in self._scorers(chunk)
        )

    def given_topics(self) -> dict[str, int]:
        """The topic of each label and each seeded name that the fit was given."""
        names = dict.fromkeys([*self.labels_, *(self.settings.seed_words or ())])
        return {name: number for number, name in enumerate(names)}

    def was_labelled(self, corpus: Corpus) -> np.ndarray:
        """(D,) bool: the documents whose sentence labels the fit learnt from, known by their text."""
        return np.zeros(len(corpus), dtype=bool)

    def ranked_terms(self, n_terms: int) -> TopTerms:
        """Each topic's first terms as the model spells them, with their weights."""
        terms, weights = self.topic_terms()
        return [
            [(terms[i], float(row[i])) for i in np.argsort(-scores, kind="stable")[:n_terms]]
            for row, scores in zip(weights, self._term_ranking(), strict=True)
        ]

    def _encode(self, corpus: Corpus) -> Encoded:
        return self.lexicon.encode(corpus, self.settings.n_threads)

    def _term_ranking(self) -> np.ndarray:
        """(K, V) scores by which a topic's words are listed."""
        return self.topic_terms()[1]

    def _infer(self, corpus: Corpus) -> Inference:
        data = self._encode(corpus)
        posteriors, topics = self.labelling(data)
        chosen = self._calibrated(posteriors)[np.arange(len(topics)), topics]
        return Inference(data.document_means(posteriors), self.lexicon.known_words(data), topics, np.minimum(chosen, 1))

    def _calibrated(self, posteriors: np.ndarray) -> np.ndarray:
        return posteriors

    def _score(self, corpus: Corpus) -> float:
        if any(document.sentences for document in corpus):
            data = self._encode(corpus)
            if self.lexicon.known_words(data).any():
                return self._log_likelihood(data) / len(data.words)
        raise InputError("there is nothing to score: the model knows none of these words")

    def _write_sentence(self, words: Iterable[int]) -> str:
        """Sampled words as text that reads back as the same words."""
        return " ".join(self.vocabulary_[word] for word in words) + "."
