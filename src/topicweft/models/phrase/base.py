"""What the phrase models share: preparing text, labelling sentences, ranking phrases and writing samples."""

import logging
from abc import abstractmethod
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Literal, TypeVar

import numpy as np
from pydantic import BaseModel, PositiveInt
from scipy import sparse

from topicweft.corpus import Corpus, Document
from topicweft.engine.loop import Source
from topicweft.engine.threads import map_in_order
from topicweft.kernels.gibbs.folding import add_responsibilities
from topicweft.models.base import Inference, TopicModel, check_has_text
from topicweft.models.estimator import estimator
from topicweft.phrases.encoded import PhraseCorpus, encode, words_of
from topicweft.phrases.matching import Mined
from topicweft.phrases.mining import mine
from topicweft.phrases.preparing import clean, own_phrases, prepare_corpus
from topicweft.ragged import owners
from topicweft.settings.phrases import FilterSettings, Miner, MiningSettings, Share, TextSettings, TwoOrMore
from topicweft.text.tokens import Tokens, tokenize

log = logging.getLogger(__name__)

Settings = TypeVar("Settings", bound=BaseModel)

_TEXT, _MINING, _FILTERS = TextSettings(), MiningSettings(), FilterSettings()
_SENTENCES_AT_ONCE = 20_000
_TERMS_IN_A_SENTENCE = 8
_CANDIDATES = 50  # of each topic, whose co-occurrence is counted
_EXCLUSIVITY = 0.35  # the power of a term's count in the corpus that divides its weight
_BURSTS = 0.5  # at 1, a document's repeats of a term count for nothing
_LEAST_COHESION = 0.01  # a mean NPMI of this much doubles a term's weight
_ROUNDS = 5


@estimator
class PhraseModel(TopicModel):
    """A model whose topics are lists of phrases.

    n_topics: None means from 2 to 50, by the corpus's size.
    miner: "autophrase", "builtin" or "auto", which is AutoPhrase where it runs and the corpus is large enough.
    phrases: Your own list, in place of a miner. Each is matched whatever its frequency or form.
    min_support: The fewest documents that a mined phrase must be in. None means 5, and down to 2 in a small corpus.
    max_phrase_words: The most words in a mined phrase.
    min_phrase_quality: The lowest of AutoPhrase's scores that a phrase may have.
    stop_words_at_ends: Let a mined phrase start or end with a stop word.
    complete_phrases: Extend a mined phrase by a word that nearly always stands beside it.
    autophrase_folder: Your own AutoPhrase folder. TOPICWEFT_AUTOPHRASE stands for it.
    autophrase_tokens: AutoPhrase reads a sample of this size. None gives it the whole corpus.
    ranking: "probability", or "cohesion", which lists first the terms that are the topic's own and share documents.
    phrase_list_: The P phrases that the model knows.
    miner_: Which miner found them, and how it ran.
    word_topics_: (K, V) each topic's word probabilities, or None if the model reads no words.
    phrase_topics_: (K, P) each topic's phrase probabilities, or None if it reads no phrases.
    correlation_: (K, K) the correlations among the topics, or None if the model has none.
    """

    miner: Miner = _MINING.miner
    phrases: list[str] | None = None
    min_support: PositiveInt | None = _TEXT.min_support
    max_phrase_words: TwoOrMore = _FILTERS.max_phrase_words
    min_phrase_quality: Share = _FILTERS.min_phrase_quality
    stop_words_at_ends: bool = _FILTERS.stop_words_at_ends
    complete_phrases: bool = _FILTERS.complete_phrases
    autophrase_folder: str | Path | None = _MINING.autophrase_folder
    autophrase_tokens: PositiveInt | None = _MINING.autophrase_tokens
    ranking: Literal["cohesion", "probability"] = "cohesion"

    _takes_phrases: ClassVar[bool] = True  # False spares the mining for a model that reads words alone
    _saved: ClassVar[dict[str, str]] = {
        "vocabulary_": "V",
        "phrase_list_": "P",
        "link_scores_": "P",
        "miner_": "",
        "mean_lengths_": "",
        "word_topics_": "?KV",
        "phrase_topics_": "?KP",
        "correlation_": "?KK",
        "term_weights_": "KT",
    }

    @abstractmethod
    def _fit_topics(self, sample: PhraseCorpus, source: Source) -> None:
        """Set `topic_shares_`, and those of the topics and `correlation_` that the model has."""

    @abstractmethod
    def _document_shares(self, data: PhraseCorpus) -> np.ndarray:
        """(D, K) finite rows that sum to 1."""

    @abstractmethod
    def _score_encoded(self, data: PhraseCorpus) -> float: ...

    def prepare(self, corpus: Any) -> PhraseCorpus:
        return self._mine(super().prepare(corpus), is_whole=True)

    def _read(self, corpus: Any) -> Any:
        return corpus if isinstance(corpus, PhraseCorpus) else super()._read(corpus)

    def _content(self, corpus: Any) -> Any:
        return corpus if isinstance(corpus, PhraseCorpus) else super()._content(corpus)

    def _mine(self, corpus: Corpus | PhraseCorpus, is_whole: bool) -> PhraseCorpus:
        """Mine and encode by this model's settings. An encoded corpus, which several fits can share, stays as it is."""
        if isinstance(corpus, PhraseCorpus):
            return corpus
        check_has_text(corpus)
        tokens = tokenize(corpus)
        text = TextSettings(
            stop_words=self._choose_stop_words(corpus, tokens),
            min_support=self.min_support,
            boilerplate_documents=self.boilerplate_documents,
        )
        tokens, boilerplate = clean(tokens, text)
        mined = self._find_phrases(tokens, text)
        data = prepare_corpus(tokens, mined, text, self._section(FilterSettings), is_sample=not is_whole)
        return replace(data, boilerplate=boilerplate)

    def _find_phrases(self, tokens: Tokens, text: TextSettings) -> Mined | None:
        """None for a model that takes no list of phrases."""
        if not self._takes_phrases:
            if self.phrases is not None:
                log.warning("%s reads words alone, so the given phrases play no part", self.method)
            return None
        if self.phrases is not None:
            return own_phrases(self.phrases, tokens)
        return mine(tokens, text, self._section(MiningSettings))

    def _section(self, section: type[Settings]) -> Settings:
        own = {name: value for name, value in self.get_params().items() if name in section.model_fields}
        return section(**{name: str(value) if isinstance(value, Path) else value for name, value in own.items()})

    def _fit(self, source: Source) -> None:
        sample = source.prepare(self._mine)
        self._adopt(sample)
        self._fit_topics(sample, source)
        self.term_weights_ = self._weigh_terms(sample).astype(np.float32)

    def _count_topics(self, n_documents: int) -> int:
        """Given the number of documents that have words."""
        return self.n_topics or int(np.clip(round(np.sqrt(n_documents) / 3), 2, 50))

    def _adopt(self, data: PhraseCorpus) -> None:
        """Take the vocabularies and the lengths of the corpus that is to be fitted."""
        self.vocabulary_, self.phrase_list_, self.stop_words_ = data.vocabulary, data.phrase_list, data.stop_words
        self.link_scores_, self.miner_ = data.link_scores, data.miner
        self.language_, self.boilerplate_ = data.language, data.boilerplate
        self.word_topics_: np.ndarray | None = None  # (K, V), rows sum to 1
        self.phrase_topics_: np.ndarray | None = None  # (K, P), rows sum to 1
        self.correlation_: np.ndarray | None = None
        n_documents = max(1, count_with_words(data))
        self.mean_lengths_ = {
            "words": len(data.words) / n_documents,
            "words_outside_phrases": (len(data.words) - int(np.diff(data.spans).sum())) / n_documents,
            "phrases": len(data.phrases) / n_documents,
        }

    def _encode(self, corpus: Corpus) -> PhraseCorpus:
        return encode(self._tokenize(corpus), self.vocabulary_, self.phrase_list_, self.stop_words_, self.link_scores_)

    def _score(self, corpus: Corpus | PhraseCorpus) -> float:
        return self._score_encoded(corpus if isinstance(corpus, PhraseCorpus) else self._encode(corpus))

    def _infer(self, corpus: Corpus) -> Inference:
        """A sentence gets the topic that explains most of its words and phrases, given its document's shares."""
        data = self._encode(corpus)
        shares = np.asarray(self._document_shares(data), dtype=float)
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

    def _top_terms(self, n_terms: int) -> list[list[tuple[str, float]]]:
        """With the weights that they are listed by, so that a list's weights never rise."""
        terms = self.topic_terms()[0]
        return [
            [(terms[i], float(row[i])) for i in np.argsort(-row, kind="stable")[:n_terms] if row[i] > 0]
            for row in self.term_weights_
        ]

    def _weigh_terms(self, data: PhraseCorpus) -> np.ndarray:
        terms, topics = self.topic_terms()
        if self.ranking == "probability":
            return by_probability(topics)
        if self.phrase_topics_ is None:
            return by_cohesion(topics, data.word_counts(), self.n_threads)
        if terms != data.phrase_list:  # the model found phrases of its own
            data = encode(data.as_tokens(), data.vocabulary, terms, [], self.link_scores_)
        return by_cohesion(topics, data.phrase_counts(), self.n_threads)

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

    def _restore(self, fitted: dict[str, Any]) -> None:
        super()._restore(fitted)
        known, skipped = set(self.vocabulary_), frozenset(self.stop_words_)
        if not all(known.issuperset(words_of(phrase, skipped)) for phrase in self.phrase_list_):
            raise ValueError("a phrase has words that the vocabulary lacks")
        if self.word_topics_ is None and self.phrase_topics_ is None:
            raise ValueError("it has no topics")
        if self.term_weights_.shape[1] != len(self.topic_terms()[0]):
            raise ValueError("term_weights_ has the wrong shape")


def count_with_words(data: PhraseCorpus) -> int:
    return int(np.count_nonzero(np.diff(data.word_starts)))


def write_documents(documents: list[list[str]]) -> Corpus:
    """Terms as text. Commas keep neighbours from being read as a phrase that was never drawn."""
    size = _TERMS_IN_A_SENTENCE
    return Corpus(
        Document(str(number), tuple(", ".join(terms[i : i + size]) + "." for i in range(0, len(terms), size)))
        for number, terms in enumerate(documents)
    )


def by_probability(topics: np.ndarray) -> np.ndarray:
    """The (K, terms) probabilities, with 0 for a term that a topic has only through smoothing."""
    floor = np.minimum(1.001 * topics.min(axis=1), 0.02 * topics.max(axis=1))
    return np.where(topics > floor[:, None], topics, 0)


def by_cohesion(topics: np.ndarray, counts: sparse.csr_array, n_threads: int | None = 1) -> np.ndarray:
    """(K, terms) weights whose rows sum to 1, from the topics and the fitted documents' (D, terms) counts.

    A term's probability is lowered if it is common in the whole corpus (the relevance of Sievert and Shirley 2014), if
    it comes in bursts, and if it seldom shares a document with the topic's other leading terms.
    """
    present = sparse.csc_array(counts > 0, dtype=np.float32)
    spread, occurrences = present.sum(axis=0), np.maximum(counts.sum(axis=0), 1)
    discounts = (np.maximum(spread, 1) / occurrences) ** _BURSTS / occurrences**_EXCLUSIVITY

    def weigh(topic: np.ndarray) -> np.ndarray:
        row = by_probability(np.ascontiguousarray(topic)[None])[0] * discounts
        leading = np.argsort(-row, kind="stable")[:_CANDIDATES]
        affinity, cohesion = _affinity(present[:, leading]), np.ones(len(leading))
        for _ in range(_ROUNDS):
            votes = row[leading] * cohesion
            cohesion = 1 + affinity @ votes / votes.sum() / _LEAST_COHESION
        row[leading] *= cohesion
        return row / row.sum()

    return np.array(list(map_in_order(weigh, topics, n_threads)))


def _affinity(present: sparse.csc_array) -> np.ndarray:
    """The positive NPMI of each pair of columns, trusted by the documents that they share: one alone proves nothing."""
    together, n_documents = (present.T @ present).toarray().astype(float), present.shape[0] + 1
    seen = np.maximum(together, 1) / n_documents
    npmi = np.log(seen / np.outer(np.diag(seen), np.diag(seen))) / -np.log(seen)
    np.fill_diagonal(together, 0)
    return np.maximum(npmi, 0) * np.maximum(together - 1, 0) / (together + 2)
