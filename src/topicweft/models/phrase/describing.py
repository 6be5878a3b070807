"""The last stage of a phrase model's fit: each topic's share, lists, name and scores."""

from dataclasses import replace
from itertools import filterfalse

import numpy as np

from topicweft.models.base import COMMON_DOCUMENTS, TopTerms
from topicweft.models.naming import head_of, make_unique
from topicweft.models.phrase.base import KEPT_WORDS, PhraseModel, as_shares, first_terms, heaviest
from topicweft.models.phrase.lists import Terms, in_order, weigh_by_documents
from topicweft.models.phrase.naming import SEPARATOR, Holdings, Name, choose_name, parts_of
from topicweft.models.phrase.quality import mark_topics
from topicweft.models.phrase.ranking import by_cohesion, by_probability, discounts_of
from topicweft.models.phrase.standing import Vagueness, find_pieces
from topicweft.phrases.encoded import PhraseCorpus, words_of
from topicweft.text.stop_words import stop_words_of

_NAMING_WORDS, _NAMING_PHRASES = 40, 30  # a name comes from so many of the terms that go best with its topic
_NAMING_DOCUMENTS = 10_000
_WITHOUT_VERBS = 0.8  # a name of nouns reads better, and is taken if it keeps this share of the fidelity
_MARKING_WORDS = 30
_VAGUE = 0.5  # what is left of such a word's claim to be listed


def describe(model: PhraseModel, sample: PhraseCorpus, fitted: PhraseCorpus) -> PhraseModel:
    """`sample` and `fitted` are the same documents, the second without the passages that they copy from one another.

    Only the ranking by cohesion reads `fitted`. Names and scores come from a bounded number of the documents.
    """
    readable = model.readable(sample)
    if sample.openings is not None:  # a few long documents hold nearly every term, so only their passages can tell
        shares = model.document_shares(sample.take(readable)).mean(axis=0)
        model = describe(model, sample.passages()[0], fitted.passages()[0])
        return replace(model, topic_shares_=shares, common_terms_=_common_terms(Holdings(sample)))
    drawn = np.arange(len(readable))
    if len(readable) > _NAMING_DOCUMENTS:
        drawn = np.sort(np.random.default_rng(model.random_state_).choice(drawn, _NAMING_DOCUMENTS, replace=False))
    if model.settings.ranking != "documents":  # then no step needs the shares of the others
        readable, drawn = readable[drawn], np.arange(len(drawn))
    data = model.with_own_phrases(sample if len(readable) == sample.n_documents else sample.take(readable))
    shares, vagueness = (
        np.asarray(model.document_shares(data), dtype=float),
        Vagueness(model.tokenizer_, model.stop_words_),
    )
    holdings = Holdings(data)
    if model.settings.ranking == "documents":
        weights = weigh_by_documents(_terms(model, holdings, shares, vagueness), shares)
    else:
        weights = _weigh_as_fitted(model, model.with_own_phrases(fitted))
    # A fit from shards has taken the mean over all its documents, of which these are only a sample.
    sizes = model.topic_shares_ if model.settings.work_dir else shares.mean(axis=0)
    model = replace(model, topic_shares_=sizes, term_weights_=weights.astype(np.float32))

    if len(drawn) < len(readable):
        data, shares = data.take(drawn), shares[drawn]
        holdings = Holdings(data)
    model = replace(
        model, top_words_=_list_words(model, holdings, shares, vagueness), common_terms_=_common_terms(holdings)
    )
    chosen, given = _choose_names(model, data, holdings, shares, vagueness), list(model.settings.seeds())
    names = [SEPARATOR.join(map(model.tokenizer_.printed, name.terms)) for name in chosen]
    model = replace(model, topic_names_=make_unique([*given, *names[len(given) :]]))

    words, fidelities = first_terms(model.top_words_, _MARKING_WORDS), [name.expected_fidelity for name in chosen]
    marks = mark_topics(data, holdings, shares, words, fidelities, vagueness.words)
    scores = model.measure(holdings, shares, data.as_tokens())
    return replace(model, topic_quality_=[one._replace(mark=mark) for one, mark in zip(scores, marks, strict=True)])


def _choose_names(
    model: PhraseModel, data: PhraseCorpus, holdings: Holdings, shares: np.ndarray, vagueness: Vagueness
) -> list[Name]:
    skipped = {*model.stop_words_, *stop_words_of("en"), *stop_words_of(model.language_)}
    name_parts = frozenset(model.usage_.name_parts)
    merits = (holdings.held.T @ (shares - shares.mean(axis=0))).T / np.sqrt(np.diff(holdings.held.indptr) + 3)
    by_word, by_phrase = np.split(merits, [len(data.vocabulary)], axis=1)
    words, phrases = (
        heaviest(data.vocabulary, by_word, _NAMING_WORDS),
        heaviest(data.phrase_list, by_phrase, _NAMING_PHRASES),
    )
    candidates = [[term for term, _ in one + other] for one, other in zip(words, phrases, strict=True)]
    heads = zip(
        *(first_terms(lists, _NAMING_PHRASES) for lists in (model.ranked_terms(_NAMING_PHRASES), model.top_words_)),
        strict=True,
    )

    def name(own: np.ndarray, terms: list[str], pieces: set[str], head: tuple[list[str], list[str]]) -> Name:
        whole = [term for term in terms if term not in pieces and term not in name_parts]
        telling = list(filter(vagueness.can_name, whole))
        found = choose_name(holdings, own, telling, skipped)
        if any(map(vagueness.is_verbal, found.terms)):
            of_nouns = choose_name(holdings, own, list(filterfalse(vagueness.is_verbal, telling)), skipped)
            if of_nouns.expected_fidelity >= _WITHOUT_VERBS * found.expected_fidelity:
                return of_nouns._replace(expected_fidelity=found.expected_fidelity)
        if found.terms or (found := choose_name(holdings, own, whole, skipped)).terms:
            return found
        # Among very few documents no term may go with a topic, which then takes the head of its lists.
        return Name(head_of(head[0] or head[1], skipped), 0.0)

    return list(map(name, shares.T, candidates, find_pieces(data, shares.argmax(axis=1), candidates), heads))


def _common_terms(holdings: Holdings) -> list[str]:
    spread = np.diff(holdings.held.indptr)
    return sorted(term for term, column in holdings.columns.items() if spread[column] >= COMMON_DOCUMENTS)


def _weigh_as_fitted(model: PhraseModel, data: PhraseCorpus) -> np.ndarray:
    topics = model.topic_terms()[1]
    if model.settings.ranking == "probability":
        return by_probability(topics)
    counts = data.word_counts() if model.phrase_topics_ is None else data.phrase_counts()
    return by_cohesion(topics, counts, model.settings.n_threads)


def _terms(model: PhraseModel, holdings: Holdings, shares: np.ndarray, vagueness: Vagueness) -> Terms:
    terms = model.topic_terms()[0]
    is_vague = np.array([vagueness.is_vague(term) or vagueness.is_verbal(term) for term in terms], dtype=bool)
    return Terms(holdings.of(terms), parts_of(terms), is_vague, _hints(model, shares.mean(axis=0)))


def _hints(model: PhraseModel, sizes: np.ndarray) -> np.ndarray:
    """(terms, K) the topics' parts in the most decisive word of each term, or in the term if the model has no words."""
    terms, topics = model.topic_terms()
    if model.word_topics_ is None:
        return as_shares(topics.T * sizes)
    by_word, skipped = as_shares(model.word_topics_.T * sizes), frozenset(model.stop_words_)
    numbers, largest = {word: number for number, word in enumerate(model.vocabulary_)}, by_word.max(axis=1).tolist()
    return by_word[[max(map(numbers.__getitem__, words_of(term, skipped)), key=largest.__getitem__) for term in terms]]


def _list_words(model: PhraseModel, holdings: Holdings, shares: np.ndarray, vagueness: Vagueness) -> TopTerms:
    """From the documents' (D, K) shares."""
    counts = holdings.word_counts
    if model.phrase_topics_ is None:
        return model.ranked_terms(KEPT_WORDS)
    if model.word_topics_ is not None:
        weights = by_probability(model.word_topics_)
    else:  # the uses of a word in the topic's documents, beyond those of as much other text
        lengths = counts.sum(axis=1)
        weights = np.maximum((shares - lengths @ shares / lengths.sum()).T @ counts, 0)
    if model.settings.ranking != "probability":
        weights = weights * discounts_of(counts)
    if model.settings.ranking != "documents":
        return heaviest(model.vocabulary_, as_shares(weights), KEPT_WORDS)

    # A topic lists only the words that its documents hold more often than others do, and no stray letter.
    held, printed = holdings.held[:, : counts.shape[1]], model.tokenizer_.printed
    own = (held.T @ as_shares(shares.T).T).T
    weights *= own >= np.diff(held.indptr) / len(shares) * (1 - 1e-6)
    weights[:, [len(word) == 1 and printed(word).islower() for word in model.vocabulary_]] = 0
    weights[:, [word in vagueness.words for word in model.vocabulary_]] *= _VAGUE
    ranked = (np.flatnonzero(row) for row in weights)
    ranked = (one[np.argsort(-row[one], kind="stable")[:KEPT_WORDS]] for one, row in zip(ranked, weights, strict=True))
    return heaviest(model.vocabulary_, map(in_order, np.minimum(own, 1, out=own), ranked), KEPT_WORDS)
