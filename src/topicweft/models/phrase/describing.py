"""The last stage of a phrase model's fit: each topic's lists, name and scores."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from topicweft.models.base import COMMON_DOCUMENTS, TopTerms
from topicweft.models.naming import make_unique, name_from_terms
from topicweft.models.phrase.base import KEPT_WORDS, PhraseModel, as_shares, first_terms, heaviest
from topicweft.models.phrase.lists import topic_support, weigh_together
from topicweft.models.phrase.naming import SEPARATOR, Holdings, choose_name
from topicweft.models.phrase.quality import mark_topics
from topicweft.models.phrase.ranking import by_cohesion, by_probability, discounts_of
from topicweft.phrases.encoded import PhraseCorpus
from topicweft.text.stop_words import stop_language, stop_words_of

_NAMING_WORDS, _NAMING_TERMS = 30, 20  # a name comes from the head of its topic's lists
_NAMING_DOCUMENTS = 10_000


def describe(model: PhraseModel, sample: PhraseCorpus, fitted: PhraseCorpus) -> PhraseModel:
    """The phrases are listed from the `fitted` text. The rest comes from a bounded number of the sample's documents."""
    model = replace(model, term_weights_=_weigh_terms(model, fitted).astype(np.float32))
    readable = model.readable(sample)
    if len(readable) > _NAMING_DOCUMENTS:
        readable = np.sort(
            np.random.default_rng(model.random_state_).choice(readable, _NAMING_DOCUMENTS, replace=False)
        )
    data = model.with_own_phrases(sample.take(readable))
    holdings, shares = Holdings(data), np.asarray(model.document_shares(data), dtype=float)

    top_words = _list_words(model, holdings.word_counts, shares)
    words, terms = first_terms(top_words, _NAMING_WORDS), first_terms(model.ranked_terms(_NAMING_TERMS), _NAMING_TERMS)
    language = stop_language(model.vocabulary_, model.language_)
    skipped = {*model.stop_words_, *stop_words_of("en"), *stop_words_of(language)}
    chosen = [choose_name(holdings, shares[:, k], words[k] + terms[k], skipped) for k in range(model.n_topics_)]
    # Among very few documents no term may go with a topic, which then takes the head of its list.
    names = [SEPARATOR.join(name.terms) or name_from_terms(terms[k], skipped) for k, name in enumerate(chosen)]
    given = list(model.settings.seeds())
    names = make_unique([*given, *map(model.tokenizer_.printed, names[len(given) :])])
    model = replace(model, top_words_=top_words, topic_names_=names, common_terms_=_common_terms(holdings))

    marks = mark_topics(data, holdings, shares, words, [name.expected_fidelity for name in chosen])
    scores = model.measure(holdings, shares, data.as_tokens())
    return replace(model, topic_quality_=[one._replace(mark=mark) for one, mark in zip(scores, marks, strict=True)])


def _common_terms(holdings: Holdings) -> list[str]:
    spread = np.diff(holdings.held.indptr)
    return sorted(term for term, column in holdings.columns.items() if spread[column] >= COMMON_DOCUMENTS)


def _weigh_terms(model: PhraseModel, data: PhraseCorpus) -> np.ndarray:
    terms, topics = model.topic_terms()
    if model.settings.ranking == "probability":
        return by_probability(topics)
    data = model.with_own_phrases(data)
    counts = data.word_counts() if model.phrase_topics_ is None else data.phrase_counts()
    if model.settings.ranking == "cohesion":
        return by_cohesion(topics, counts, model.settings.n_threads)
    return weigh_together(topic_support(by_probability(topics), counts, model.document_shares(data)), counts, terms)


def _list_words(model: PhraseModel, counts: sparse.csr_array, shares: np.ndarray) -> TopTerms:
    """From the documents' (D, V) counts and (D, K) shares."""
    if model.phrase_topics_ is None:
        return model.ranked_terms(KEPT_WORDS)
    if model.word_topics_ is not None:
        weights = by_probability(model.word_topics_)
    else:  # the uses of a word in the topic's documents, beyond those of as much other text
        lengths = counts.sum(axis=1)
        weights = np.maximum((shares - lengths @ shares / lengths.sum()).T @ counts, 0)
    if model.settings.ranking != "probability":
        weights = weights * discounts_of(counts)
    return heaviest(model.vocabulary_, as_shares(weights), KEPT_WORDS)
