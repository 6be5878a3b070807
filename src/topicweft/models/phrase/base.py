"""A fitted phrase model: labelling sentences, listing and measuring topics, and drawing samples."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import field, replace
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np
from pydantic import FiniteFloat
from threadpoolctl import threadpool_limits

from topicweft.arrays.ragged import owners
from topicweft.corpus import Corpus, Document
from topicweft.engine.loop import Fit
from topicweft.errors import InputError
from topicweft.kernels.gibbs.folding import add_responsibilities
from topicweft.models.base import Inference, TopicModel, TopTerms
from topicweft.models.fitting import word_fields
from topicweft.models.naming import names_by_rank
from topicweft.models.phrase.naming import Holdings, fidelity, terms_of
from topicweft.models.phrase.preparing import count_with_words
from topicweft.models.phrase.quality import SCORED_TERMS, Quality, coherence, exclusivity
from topicweft.models.phrase.settings import PhraseModelSettings
from topicweft.models.records import record
from topicweft.phrases.encoded import PhraseCorpus, encode, words_of
from topicweft.phrases.matching import match_phrases
from topicweft.text.tokens import Tokens, tokenize

if TYPE_CHECKING:
    import pandas as pd

KEPT_WORDS = 100  # of each topic

_SENTENCES_AT_ONCE = 20_000
_TERMS_IN_A_SENTENCE = 8


@record
class PhraseModel(TopicModel):
    """A model whose topics are lists of phrases.

    phrase_list_: The P phrases that the model knows.
    miner_: Which miner found them, and how it ran.
    word_topics_: (K, V) each topic's word probabilities, or None if the model reads no words.
    phrase_topics_: (K, P) each topic's phrase probabilities, or None if it reads no phrases.
    correlation_: (K, K) the correlations among the topics, or None if the model has none.
    correlation_low_, correlation_high_: (K, K) the ends of each correlation's 95% interval, or None.
    edges_: The pairs of topics that the data support: `source`, `target`, `correlation`, `low` and `high`; or None.
    top_words_: Each topic's first 100 words, with their weights.
    topic_quality_: Each topic's `coherence`, `exclusivity`, `fidelity` and `mark` in the fitted documents. None for a
        file of format 1.
    """

    settings: PhraseModelSettings

    phrase_list_: Annotated[list[str], "P"]
    link_scores_: Annotated[np.ndarray, "P"]
    miner_: dict[str, Any]
    mean_lengths_: dict[str, float]
    word_topics_: Annotated[np.ndarray | None, "KV"] = None
    phrase_topics_: Annotated[np.ndarray | None, "KP"] = None
    correlation_: Annotated[np.ndarray | None, "KK"] = None
    correlation_low_: Annotated[np.ndarray | None, "KK"] = None
    correlation_high_: Annotated[np.ndarray | None, "KK"] = None

    # The last stage of a fit fills these in.
    topic_names_: Annotated[list[str], "K"] = field(default_factory=list)
    common_terms_: list[str] | None = None
    term_weights_: Annotated[np.ndarray, "KT"] = field(default_factory=lambda: np.zeros((0, 0)))
    top_words_: Annotated[list[list[tuple[str, FiniteFloat]]], "K"] = field(default_factory=list)
    topic_quality_: Annotated[list[Quality] | None, "K"] = None

    @abstractmethod
    def document_shares(self, data: PhraseCorpus) -> np.ndarray:
        """(D, K) finite rows that sum to 1, for documents as `encode` gives them."""

    @abstractmethod
    def _score_encoded(self, data: PhraseCorpus) -> float: ...

    @property
    def edges_(self) -> "pd.DataFrame | None":
        from topicweft.models.phrase.edges import supported_edges

        if self.correlation_ is None or self.correlation_low_ is None or self.correlation_high_ is None:
            return None
        return supported_edges(self.correlation_, self.correlation_low_, self.correlation_high_)

    def _content(self, corpus: Any) -> Any:
        return corpus if isinstance(corpus, PhraseCorpus) else super()._content(corpus)

    def encode(self, corpus: Corpus) -> PhraseCorpus:
        return encode(self._tokenize(corpus), self.vocabulary_, self.phrase_list_, self.stop_words_, self.link_scores_)

    def _score(self, corpus: Corpus | PhraseCorpus) -> float:
        return self._score_encoded(corpus if isinstance(corpus, PhraseCorpus) else self.encode(corpus))

    def _infer(self, corpus: Corpus) -> Inference:
        data = self.encode(corpus)
        return self._label_sentences(data, np.asarray(self.document_shares(data), dtype=float))

    def _label_sentences(self, data: PhraseCorpus, shares: np.ndarray) -> Inference:
        """A sentence gets the topic that explains most of its words and phrases, given its document's shares."""
        views = [
            (terms, starts, np.ascontiguousarray(topics.T, dtype=float))
            for terms, starts, topics in (
                (data.words, data.sentence_starts, self.word_topics_),
                (data.phrases, data.sentence_phrase_starts, self.phrase_topics_),
            )
            if topics is not None
        ]
        documents = owners(data.document_starts)
        chosen, probabilities = np.zeros(len(documents), dtype=int), np.zeros(len(documents))
        for first in range(0, len(documents), _SENTENCES_AT_ONCE):
            batch = slice(first, first + _SENTENCES_AT_ONCE)
            priors = shares[documents[batch]]
            totals = 1e-9 * priors  # a sentence with no known term follows its document
            for terms, starts, p_w_given_z in views:
                add_responsibilities(terms, starts[first : batch.stop + 1], p_w_given_z, priors, totals)
            chosen[batch], probabilities[batch] = totals.argmax(axis=1), totals.max(axis=1) / totals.sum(axis=1)
        return Inference(shares, np.diff(views[0][1]), chosen, probabilities)

    def topic_terms(self) -> tuple[list[str], np.ndarray]:
        if self.phrase_topics_ is not None:
            return self.phrase_list_, self.phrase_topics_
        assert self.word_topics_ is not None
        return self.vocabulary_, self.word_topics_

    def ranked_terms(self, n_terms: int) -> TopTerms:
        """With the weights that they are listed by, so that a list's weights never rise."""
        return heaviest(self.topic_terms()[0], self.term_weights_, n_terms)

    def top_terms(self, n_terms: int) -> TopTerms:
        """Each topic's first terms as they are printed. One that has no phrase of its own lists its words."""
        lists = super().top_terms(n_terms)
        if self.settings.ranking != "documents":
            return lists
        return [terms or words for terms, words in zip(lists, self.top_words(n_terms), strict=True)]

    def top_words(self, n_words: int = 10) -> TopTerms:
        """Each topic's first single words, up to 100, with their weights. They show what its phrases may hide."""
        printed = self.tokenizer_.printed
        return [[(printed(word), weight) for word, weight in words[:n_words]] for words in self.top_words_]

    def shown_terms(self) -> dict[str, TopTerms]:
        phrases = {} if self.phrase_topics_ is None else {"phrases": self.top_terms(5)}
        return {**phrases, "words": self.top_words(8)}

    def with_own_phrases(self, data: PhraseCorpus) -> PhraseCorpus:
        """For a model that found its phrases as it was fitted."""
        if self.phrase_list_ == data.phrase_list:
            return data
        own = encode(data.as_tokens(), data.vocabulary, self.phrase_list_, [], self.link_scores_)
        return replace(own, tokenizer=data.tokenizer)

    def names_by_rank(self) -> list[str]:
        """The names that the head of each topic's list gives, to compare the chosen ones with."""
        return names_by_rank(self, list(self.settings.seeds()))

    def renamed(self, names: Mapping[int, str]) -> Self:
        """A new name's fidelity is unknown until `measure_topics` finds it."""
        model = super().renamed(names)
        if self.topic_quality_ is None:
            return model
        topics = zip(self.topic_quality_, self.topic_names_, model.topic_names_, strict=True)
        scores = [quality if old == new else quality._replace(fidelity=None) for quality, old, new in topics]
        return replace(model, topic_quality_=scores)

    def measure_topics(self, corpus: Any) -> list[Quality]:
        """Each topic's coherence and exclusivity in these documents, and the fidelity of its present name.

        Marks are those of the fit. Documents in which the model reads nothing play no part.
        """
        content = self._content(corpus)
        data = self.with_own_phrases(content) if isinstance(content, PhraseCorpus) else self.encode(content)
        readable = self.readable(data)
        if not len(readable):
            raise InputError("there is nothing to measure: the model knows no term of these documents")
        data, content = data.take(readable), content.take(readable)
        tokens = data.as_tokens() if isinstance(content, PhraseCorpus) else tokenize(content, self.tokenizer_)
        with threadpool_limits(1):
            scores = self.measure(Holdings(data), np.asarray(self.document_shares(data), dtype=float), tokens)
        fitted = self.topic_quality_ or scores
        return [quality._replace(mark=own.mark) for quality, own in zip(scores, fitted, strict=True)]

    def readable(self, data: PhraseCorpus) -> np.ndarray:
        """The positions of the documents in which the model reads anything."""
        return np.flatnonzero(np.diff(data.phrase_starts if self.word_topics_ is None else data.word_starts))

    def measure(self, holdings: Holdings, shares: np.ndarray, tokens: Tokens) -> list[Quality]:
        """`tokens` are of the same documents. A name that the user gave may have terms that only they show."""
        terms, topics = self.topic_terms()
        columns = dict(zip(terms, topics.T, strict=True))
        lists = first_terms(self.ranked_terms(SCORED_TERMS), SCORED_TERMS)
        if self.settings.ranking == "documents" and self.word_topics_ is not None:
            # A list of few phrases or none has no pairs to score, so the topic's other words fill it up.
            columns |= zip(self.vocabulary_, self.word_topics_.T, strict=True)
            for listed, words in zip(lists, self.top_words_, strict=True):
                taken = {word for term in listed for word in term.split(" ")}
                listed += [word for word, _ in words if word not in taken][: SCORED_TERMS - len(listed)]
        known = {self.tokenizer_.printed(term): term for term in holdings.columns}

        def is_held(term: str) -> np.ndarray:
            spelled = known.get(term) or self.tokenizer_.spell(term, holdings.columns)
            if spelled in holdings.columns:
                return holdings.of([spelled]).toarray()[:, 0]
            firsts = match_phrases(tokens, [spelled] if spelled else []).spans[:, 0]
            return np.diff(np.searchsorted(firsts, tokens.document_token_starts)) > 0

        scores = []
        for topic, listed in enumerate(lists):
            held, probabilities = holdings.of(listed), np.array([columns[term] for term in listed]).T
            n_held = np.sum([is_held(term) for term in terms_of(self.topic_names_[topic])], axis=0)
            own = exclusivity(held, probabilities, shares, topic)
            scores.append(Quality(coherence(held), own, fidelity(n_held, shares[:, topic])))
        return scores

    def _draw_documents(self, shares: np.ndarray, rng: np.random.Generator) -> Corpus:
        """A document for each row of `shares`: words and phrases from their topics, about as many as in the corpus."""
        words = "words" if self.phrase_topics_ is None else "words_outside_phrases"
        documents: list[list[str]] = [[] for _ in shares]
        for terms, topics, mean in (
            (self.vocabulary_, self.word_topics_, self.mean_lengths_[words]),
            (self.phrase_list_, self.phrase_topics_, self.mean_lengths_["phrases"]),
        ):
            if topics is not None and mean > 0:
                for document, mixture in zip(documents, shares, strict=True):
                    weights = mixture.astype(float) @ topics
                    drawn = rng.choice(len(terms), max(1, rng.poisson(mean)), p=weights / weights.sum())
                    document += [terms[term] for term in drawn]
        return write_documents([[document[i] for i in rng.permutation(len(document))] for document in documents])

    def _check(self) -> None:
        super()._check()
        known, skipped = set(self.vocabulary_), frozenset(self.stop_words_)
        if not all(known.issuperset(words_of(phrase, skipped)) for phrase in self.phrase_list_):
            raise ValueError("a phrase has words that the vocabulary lacks")
        if self.word_topics_ is None and self.phrase_topics_ is None:
            raise ValueError("it has no topics")
        if self.term_weights_.shape[1] != len(self.topic_terms()[0]):
            raise ValueError("term_weights_ has the wrong shape")


def common_fields(settings: PhraseModelSettings, data: PhraseCorpus, fit: Fit) -> dict[str, Any]:
    """What every phrase model takes from the sample that it was fitted on, and from its run of passes."""
    n_documents = max(1, count_with_words(data))
    return {
        "settings": settings,
        "vocabulary_": data.vocabulary,
        "phrase_list_": data.phrase_list,
        "stop_words_": data.stop_words,
        "link_scores_": data.link_scores,
        "miner_": data.miner,
        **word_fields(data.tokenizer),
        "boilerplate_": data.boilerplate,
        "mean_lengths_": {
            "words": len(data.words) / n_documents,
            "words_outside_phrases": (len(data.words) - int(np.diff(data.spans).sum())) / n_documents,
            "phrases": len(data.phrases) / n_documents,
        },
        "history_": fit.history,
        "converged_": fit.converged,
    }


def write_documents(documents: list[list[str]]) -> Corpus:
    """Terms as text. Commas keep neighbours from being read as a phrase that was never drawn."""
    size = _TERMS_IN_A_SENTENCE
    return Corpus(
        Document(str(number), tuple(", ".join(terms[i : i + size]) + "." for i in range(0, len(terms), size)))
        for number, terms in enumerate(documents)
    )


def heaviest(terms: list[str], weights: Iterable[np.ndarray], n_terms: int) -> TopTerms:
    """From (K, terms) weights. A term of weight 0 is never listed, and ties go to the earlier term."""
    lists = []
    for row in weights:
        least = np.partition(row, -n_terms)[-n_terms] if 0 < n_terms < len(row) else 0
        heavy = np.flatnonzero((row >= least) & (row > 0))
        lists.append([(terms[i], float(row[i])) for i in heavy[np.argsort(-row[heavy], kind="stable")[:n_terms]]])
    return lists


def first_terms(lists: TopTerms, n_terms: int) -> list[list[str]]:
    return [[term for term, _ in terms[:n_terms]] for terms in lists]


def as_shares(weights: np.ndarray) -> np.ndarray:
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-30)
