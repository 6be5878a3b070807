"""The first stage of a phrase model's fit: from text to the words and phrases that it reads."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from topicweft.corpus import Corpus
from topicweft.engine.loop import CountWords, Source
from topicweft.models.fitting import check_has_text, stop_words_for
from topicweft.models.phrase.settings import PhraseModelSettings
from topicweft.phrases.encoded import PhraseCorpus, encode, is_content_word
from topicweft.phrases.matching import Mined
from topicweft.phrases.mining import mine
from topicweft.phrases.passages import without_repeated_passages
from topicweft.phrases.preparing import clean, own_phrases, prepare_corpus
from topicweft.settings.phrases import FilterSettings, MiningSettings, TextSettings
from topicweft.text.boilerplate import Wordings, without_repeats
from topicweft.text.seeds import find_seeds
from topicweft.text.tokens import Tokens, tokenize, without_stop_phrases
from topicweft.text.words import Tokenizer


class Prepared(NamedTuple):
    source: Source
    sample: PhraseCorpus  # in memory, the whole corpus
    fitted: PhraseCorpus  # the same without the passages that its documents copy from one another


def prepare(settings: PhraseModelSettings, source: Source) -> Prepared:
    sample = source.prepare(partial(_mine, settings))
    return Prepared(source, sample, without_repeated_passages(sample, settings.passage_words))


def mine_once(settings: PhraseModelSettings, corpus: Any) -> PhraseCorpus:
    """For several fits to share."""
    return corpus if isinstance(corpus, PhraseCorpus) else _mine(settings, settings.read(corpus), None)


def encode_shard(settings: PhraseModelSettings, terms: PhraseCorpus, corpus: Corpus) -> PhraseCorpus:
    """More text to fit, cleaned as the sample was. Only the vocabularies of `terms` are read."""
    wordings = Wordings(tokenize(corpus, Tokenizer(terms.language)))
    tokens = without_repeats(wordings, terms.boilerplate, settings.boilerplate_documents, quiet=True)
    tokens = without_stop_phrases(tokens, terms.stop_words)
    data = encode(tokens, terms.vocabulary, terms.phrase_list, terms.stop_words, terms.link_scores)
    return without_repeated_passages(data, settings.passage_words)


def count_with_words(data: PhraseCorpus) -> int:
    return int(np.count_nonzero(np.diff(data.word_starts)))


def count_topics(settings: PhraseModelSettings, n_documents: int) -> int:
    """Given the number of documents that have words. Unless the user says otherwise, seeds leave a topic free."""
    usual = int(np.clip(round(np.sqrt(n_documents) / 3), 2, 50))
    return settings.n_topics or max(usual, len(settings.seeds()) + 1)


def _mine(settings: PhraseModelSettings, corpus: Corpus | PhraseCorpus, count_words: CountWords | None) -> PhraseCorpus:
    """An encoded corpus, which several fits can share, stays as it is."""
    if isinstance(corpus, PhraseCorpus):
        return corpus
    check_has_text(corpus)
    tokens = tokenize(corpus)
    text = TextSettings(
        stop_words=stop_words_for(settings, corpus, tokens),
        min_support=settings.min_support,
        boilerplate_documents=settings.boilerplate_documents,
    )
    tokens, boilerplate = clean(tokens, text)
    mined, filters = _find_phrases(settings, tokens, text), settings.section(FilterSettings)
    data = replace(prepare_corpus(tokens, mined, text, filters, is_sample=bool(count_words)), boilerplate=boilerplate)
    if count_words is None:
        return data
    # The count does not look for boilerplate, whose words are no terms unless the sample has them elsewhere.
    skipped = {*data.vocabulary, *data.stop_words, *" ".join(boilerplate).split()}
    others = [word for word in count_words(tokens.tokenizer, settings.min_documents) if is_content_word(word, skipped)]
    return replace(data, vocabulary=[*data.vocabulary, *others])


def _find_phrases(settings: PhraseModelSettings, tokens: Tokens, text: TextSettings) -> Mined | None:
    if settings.phrases_from != "miner":
        return None
    seeds = sorted(find_seeds(settings.seeds(), tokens)) if settings.seeds() else []
    if settings.phrases is not None:
        return replace(own_phrases(settings.phrases, tokens), required=tuple(seeds))
    return replace(mine(tokens, text, settings.section(MiningSettings)), required=tuple(seeds))
