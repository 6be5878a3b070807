"""What the phrase models share: preparing text, labelling sentences, listing and naming topics, and samples."""

import logging
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Literal, Self, TypeVar

import numpy as np
from pydantic import BaseModel, FiniteFloat, PositiveInt, TypeAdapter
from scipy import sparse
from threadpoolctl import threadpool_limits

from topicweft.arrays.ragged import owners
from topicweft.corpus import Corpus, Document
from topicweft.engine.loop import Source
from topicweft.errors import InputError
from topicweft.kernels.gibbs.folding import add_responsibilities
from topicweft.models.base import Inference, TopicModel, check_has_text, make_unique, name_from_terms
from topicweft.models.estimator import estimator
from topicweft.models.phrase.lists import topic_support, weigh_together
from topicweft.models.phrase.naming import SEPARATOR, Holdings, choose_name, fidelity, terms_of
from topicweft.models.phrase.quality import SCORED_TERMS, Quality, coherence, exclusivity, mark_topics
from topicweft.models.phrase.ranking import EXCLUSIVITY, by_cohesion, by_probability, discounts_of
from topicweft.phrases.encoded import PhraseCorpus, encode, words_of
from topicweft.phrases.matching import Mined, match_phrases
from topicweft.phrases.mining import mine
from topicweft.phrases.passages import without_repeated_passages
from topicweft.phrases.preparing import clean, own_phrases, prepare_corpus
from topicweft.runtime.threads import side_by_side
from topicweft.settings.phrases import FilterSettings, Miner, MiningSettings, Share, TextSettings, TwoOrMore
from topicweft.text.stop_words import stop_language, stop_words_of
from topicweft.text.tokens import Tokens, tokenize

log = logging.getLogger(__name__)

Settings = TypeVar("Settings", bound=BaseModel)
Ranking = Literal["together", "cohesion", "probability"]

_TEXT, _MINING, _FILTERS = TextSettings(), MiningSettings(), FilterSettings()
_SENTENCES_AT_ONCE = 20_000
_TERMS_IN_A_SENTENCE = 8
_KEPT_WORDS = 100  # of each topic
_NAMING_WORDS, _NAMING_TERMS = 30, 20  # a name comes from the head of its topic's lists
_NAMING_DOCUMENTS = 10_000

TopTerms = list[list[tuple[str, FiniteFloat]]]  # each topic's terms, the best first, with their weights
_TOP_TERMS: TypeAdapter[TopTerms] = TypeAdapter(TopTerms)
_QUALITIES: TypeAdapter[list[Quality] | None] = TypeAdapter(list[Quality] | None)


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
    passage_words: A run of this many content words is fitted only in the first document that has it. None fits all.
    ranking: "probability"; "cohesion", which lists first the terms that are the topic's own and share documents; or
        "together", which also keeps a list from repeating itself or another topic's.
    phrase_list_: The P phrases that the model knows.
    miner_: Which miner found them, and how it ran.
    word_topics_: (K, V) each topic's word probabilities, or None if the model reads no words.
    phrase_topics_: (K, P) each topic's phrase probabilities, or None if it reads no phrases.
    correlation_: (K, K) the correlations among the topics, or None if the model has none.
    top_words_: Each topic's first 100 words, with their weights.
    topic_quality_: Each topic's `coherence`, `exclusivity`, `fidelity` and `mark` in the fitted documents. None for a
        file of format 1.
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
    passage_words: TwoOrMore | None = None
    ranking: Ranking = "cohesion"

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
        "top_words_": "K",
        "topic_quality_": "?K",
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
        fitted = without_repeated_passages(sample, self.passage_words)
        self._fit_topics(fitted, source)

        def describe() -> None:
            self.term_weights_ = self._weigh_terms(fitted).astype(np.float32)
            self._describe_topics(sample)

        side_by_side(partial(self._relate_topics, fitted), describe, self.n_threads)

    def _relate_topics(self, sample: PhraseCorpus) -> None:
        """A last stage on which the topics' lists, names and shares do not depend."""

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
        return _heaviest(self.topic_terms()[0], self.term_weights_, n_terms)

    def top_words(self, n_words: int = 10) -> TopTerms:
        """Each topic's first single words, up to 100, with their weights. They show what its phrases may hide."""
        self._check_fitted()
        printed = self.tokenizer_.printed
        return [[(printed(word), weight) for word, weight in words[:n_words]] for words in self.top_words_]

    def _shown_terms(self) -> dict[str, TopTerms]:
        phrases = {} if self.phrase_topics_ is None else {"phrases": self.top_terms(5)}
        return {**phrases, "words": self.top_words(8)}

    def _weigh_terms(self, data: PhraseCorpus) -> np.ndarray:
        terms, topics = self.topic_terms()
        if self.ranking == "probability":
            return by_probability(topics)
        data = self._with_own_phrases(data)
        counts = data.word_counts() if self.phrase_topics_ is None else data.phrase_counts()
        if self.ranking == "cohesion":
            return by_cohesion(topics, counts, self.n_threads)
        return weigh_together(topic_support(by_probability(topics), counts, self._document_shares(data)), counts, terms)

    def _with_own_phrases(self, data: PhraseCorpus) -> PhraseCorpus:
        """For a model that found its phrases as it was fitted."""
        if self.phrase_list_ == data.phrase_list:
            return data
        return encode(data.as_tokens(), data.vocabulary, self.phrase_list_, [], self.link_scores_)

    def _describe_topics(self, sample: PhraseCorpus) -> None:
        """Set `top_words_`, `topic_names_` and `topic_quality_`, from a bounded number of the sample's documents."""
        readable = self._readable(sample)
        if len(readable) > _NAMING_DOCUMENTS:
            rng = np.random.default_rng(self.random_state_)
            readable = np.sort(rng.choice(readable, _NAMING_DOCUMENTS, replace=False))
        data = self._with_own_phrases(sample.take(readable))
        holdings, shares = Holdings(data), np.asarray(self._document_shares(data), dtype=float)
        self.top_words_ = self._list_words(holdings.word_counts, shares)
        words, terms = _first(self.top_words_, _NAMING_WORDS), _first(self._top_terms(_NAMING_TERMS), _NAMING_TERMS)

        language = stop_language(self.vocabulary_, self.language_)
        skipped = {*self.stop_words_, *stop_words_of("en"), *stop_words_of(language)}
        chosen = [choose_name(holdings, shares[:, k], words[k] + terms[k], skipped) for k in range(self.n_topics_)]
        # Among very few documents no term may go with a topic, which then takes the head of its list.
        names = [SEPARATOR.join(name.terms) or name_from_terms(terms[k], skipped) for k, name in enumerate(chosen)]
        given = self._given_names()
        self.topic_names_ = make_unique([*given, *map(self.tokenizer_.printed, names[len(given) :])])

        marks = mark_topics(data, holdings, shares, words, [name.expected_fidelity for name in chosen])
        scores = self._measure(holdings, shares, data.as_tokens())
        self.topic_quality_: list[Quality] | None = [
            quality._replace(mark=mark) for quality, mark in zip(scores, marks, strict=True)
        ]

    def _name_topics(self) -> list[str]:
        """They were chosen in the fit, while its documents were at hand."""
        return self.topic_names_

    def names_by_rank(self) -> list[str]:
        """The names that the head of each topic's list gives, to compare the chosen ones with."""
        return super()._name_topics()

    def rename(self, names: Mapping[int, str]) -> Self:
        """Give topics new names by number. A new name's fidelity is unknown until `measure_topics` finds it."""
        self._check_fitted()
        before = self.topic_names_
        super().rename(names)
        if self.topic_quality_ is not None:
            self.topic_quality_ = [
                quality if old == new else quality._replace(fidelity=None)
                for quality, old, new in zip(self.topic_quality_, before, self.topic_names_, strict=True)
            ]
        return self

    def measure_topics(self, corpus: Any) -> list[Quality]:
        """Each topic's coherence and exclusivity in these documents, and the fidelity of its present name.

        Marks are those of the fit. Documents in which the model reads nothing play no part.
        """
        self._check_fitted()
        content = self._content(corpus)
        data = self._with_own_phrases(content) if isinstance(content, PhraseCorpus) else self._encode(content)
        readable = self._readable(data)
        if not len(readable):
            raise InputError("there is nothing to measure: the model knows no term of these documents")
        data, content = data.take(readable), content.take(readable)
        tokens = data.as_tokens() if isinstance(content, PhraseCorpus) else tokenize(content, self.tokenizer_)
        with threadpool_limits(1):
            scores = self._measure(Holdings(data), np.asarray(self._document_shares(data), dtype=float), tokens)
        fitted = self.topic_quality_ or scores
        return [quality._replace(mark=own.mark) for quality, own in zip(scores, fitted, strict=True)]

    def _readable(self, data: PhraseCorpus) -> np.ndarray:
        """The positions of the documents in which the model reads anything."""
        return np.flatnonzero(np.diff(data.phrase_starts if self.word_topics_ is None else data.word_starts))

    def _list_words(self, counts: sparse.csr_array, shares: np.ndarray) -> TopTerms:
        """From the documents' (D, V) counts and (D, K) shares."""
        if self.phrase_topics_ is None:
            return self._top_terms(_KEPT_WORDS)
        if self.word_topics_ is not None:
            weights = by_probability(self.word_topics_)
        else:  # the uses of a word in the topic's documents, beyond those of as much other text
            lengths = counts.sum(axis=1)
            weights = np.maximum((shares - lengths @ shares / lengths.sum()).T @ counts, 0)
        if self.ranking != "probability":
            weights = weights * discounts_of(counts)
        return _heaviest(self.vocabulary_, _as_shares(weights), _KEPT_WORDS)

    def _measure(self, holdings: Holdings, shares: np.ndarray, tokens: Tokens) -> list[Quality]:
        """`tokens` are of the same documents. A name that the user gave may have terms that only they show."""
        terms, topics = self.topic_terms()
        numbers = {term: number for number, term in enumerate(terms)}
        known = {self.tokenizer_.printed(term): term for term in holdings.columns}

        def is_held(term: str) -> np.ndarray:
            spelled = known.get(term) or self.tokenizer_.spell(term, holdings.columns)
            if spelled in holdings.columns:
                return holdings.of([spelled]).toarray()[:, 0]
            firsts = match_phrases(tokens, [spelled] if spelled else []).spans[:, 0]
            return np.diff(np.searchsorted(firsts, tokens.document_token_starts)) > 0

        scores = []
        for topic, listed in enumerate(_first(self._top_terms(SCORED_TERMS), SCORED_TERMS)):
            held, probabilities = holdings.of(listed), topics[:, [numbers[term] for term in listed]]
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

    def _restore(self, fitted: dict[str, Any]) -> None:
        # Format 1 has neither. Its words can be had from its topics, but its scores would need its documents.
        super()._restore({"top_words_": [[] for _ in fitted["topic_names_"]], "topic_quality_": None, **fitted})
        if not isinstance(self.miner_, dict):
            raise ValueError("miner_ is not a record")
        known, skipped = set(self.vocabulary_), frozenset(self.stop_words_)
        if not all(known.issuperset(words_of(phrase, skipped)) for phrase in self.phrase_list_):
            raise ValueError("a phrase has words that the vocabulary lacks")
        if self.word_topics_ is None and self.phrase_topics_ is None:
            raise ValueError("it has no topics")
        if self.term_weights_.shape[1] != len(self.topic_terms()[0]):
            raise ValueError("term_weights_ has the wrong shape")
        self.topic_quality_ = _QUALITIES.validate_python(self.topic_quality_)
        self.top_words_ = _TOP_TERMS.validate_python(self.top_words_)
        if "top_words_" not in fitted and self.phrase_topics_ is None:
            self.top_words_ = self._top_terms(_KEPT_WORDS)
        elif "top_words_" not in fitted and self.word_topics_ is not None:
            overall = np.maximum(self.topic_shares_ @ self.word_topics_, 1e-30)
            weights = by_probability(self.word_topics_) / overall**EXCLUSIVITY
            self.top_words_ = _heaviest(self.vocabulary_, _as_shares(weights), _KEPT_WORDS)


def count_with_words(data: PhraseCorpus) -> int:
    return int(np.count_nonzero(np.diff(data.word_starts)))


def write_documents(documents: list[list[str]]) -> Corpus:
    """Terms as text. Commas keep neighbours from being read as a phrase that was never drawn."""
    size = _TERMS_IN_A_SENTENCE
    return Corpus(
        Document(str(number), tuple(", ".join(terms[i : i + size]) + "." for i in range(0, len(terms), size)))
        for number, terms in enumerate(documents)
    )


def _heaviest(terms: list[str], weights: np.ndarray, n_terms: int) -> TopTerms:
    """From (K, terms) weights. A term of weight 0 is never listed, and ties go to the earlier term."""
    lists = []
    for row in weights:
        least = np.partition(row, -n_terms)[-n_terms] if 0 < n_terms < len(row) else 0
        heavy = np.flatnonzero((row >= least) & (row > 0))
        lists.append([(terms[i], float(row[i])) for i in heavy[np.argsort(-row[heavy], kind="stable")[:n_terms]]])
    return lists


def _first(lists: TopTerms, n_terms: int) -> list[list[str]]:
    return [[term for term, _ in terms[:n_terms]] for terms in lists]


def _as_shares(weights: np.ndarray) -> np.ndarray:
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-30)
