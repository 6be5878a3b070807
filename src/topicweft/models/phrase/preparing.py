"""The first stage of a phrase model's fit: from text to the words and phrases that it reads."""

import logging
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from topicweft.corpus import Corpus
from topicweft.engine.loop import CountWords, Source
from topicweft.errors import InputError, SettingsError
from topicweft.models.fitting import check_has_text, read_words
from topicweft.models.phrase.settings import PhraseModelSettings
from topicweft.models.phrase.units import choose_passage_length, with_units, without_non_answers
from topicweft.phrases.encoded import PhraseCorpus, encode, is_content_word
from topicweft.phrases.matching import Mined
from topicweft.phrases.mining import mine
from topicweft.phrases.passages import without_repeated_passages
from topicweft.phrases.preparing import clean, own_phrases, prepare_corpus
from topicweft.phrases.stop_lists import own_entries
from topicweft.settings.phrases import FilterSettings, MiningSettings, TextSettings
from topicweft.text.boilerplate import Wordings, without_repeats
from topicweft.text.forms import with_forms
from topicweft.text.seeds import find_seeds
from topicweft.text.stop_words import function_words_of, spell_entries
from topicweft.text.terms import without_stop_phrases
from topicweft.text.tokens import Tokens, tokenize
from topicweft.text.vectors import Encoder, load_encoder

log = logging.getLogger(__name__)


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
    corpus = without_non_answers(corpus) if settings.judges_documents() else corpus
    wordings = Wordings(tokenize(corpus, terms.tokenizer))
    tokens = without_repeats(wordings, terms.boilerplate, settings.boilerplate_documents, quiet=True)
    tokens = without_stop_phrases(tokens, terms.stop_words)
    data = encode(tokens, terms.vocabulary, terms.phrase_list, terms.stop_words, terms.link_scores)
    data = with_units(data, corpus, terms.passage_length, encoder_of(settings), n_threads=1)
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
    encoder = encoder_of(settings)
    if corpus.vectors is not None and (encoder or not settings.judges_documents()):
        raise SettingsError("vectors are for phrasectm-plus, with its own start and with no encoder")
    if not settings.judges_documents():
        return _encode(settings, corpus, count_words)
    answers = without_non_answers(corpus)
    if not any(document.sentences for document in answers):
        raise InputError("there is nothing to fit: every document is empty or a non-answer, such as n/a")
    if n_left := sum(bool(old.sentences) > bool(new.sentences) for old, new in zip(corpus, answers, strict=True)):
        log.info("non-answers, such as n/a, which get no topic: %s", f"{n_left:,}")
    data = _encode(settings, answers, count_words)
    length = None if count_words else choose_passage_length(data, corpus.vectors is not None)
    if length:
        log.info("the documents are few and long, so they are fitted by passages of about %d words", length)
    return with_units(data, answers, length, encoder, settings.n_threads)


def encoder_of(settings: PhraseModelSettings) -> Encoder | None:
    name = getattr(settings, "encoder", None)
    return None if name is None else load_encoder(name, last_layer=True)


def _encode(settings: PhraseModelSettings, corpus: Corpus, count_words: CountWords | None) -> PhraseCorpus:
    tokens, stop_words = read_words(settings, corpus)
    text = TextSettings(
        stop_words=stop_words,
        min_support=settings.min_support,
        boilerplate_documents=settings.boilerplate_documents,
    )
    tokens, boilerplate = clean(tokens, text)
    if settings.tidy_words:
        tokens = _merge_inflections(settings, tokens, stop_words)
    mined, filters = _find_phrases(settings, tokens, text), settings.section(FilterSettings)
    data = replace(prepare_corpus(tokens, mined, text, filters, is_sample=bool(count_words)), boilerplate=boilerplate)
    if count_words is None:
        return _with_own_forms(data)
    # The count does not look for boilerplate, whose words are no terms unless the sample has them elsewhere.
    skipped = {*data.vocabulary, *data.stop_words, *" ".join(boilerplate).split()}
    others = [word for word in count_words(tokens.tokenizer, settings.min_documents) if is_content_word(word, skipped)]
    return _with_own_forms(replace(data, vocabulary=[*data.vocabulary, *others]))


def _merge_inflections(settings: PhraseModelSettings, tokens: Tokens, stop_words: list[str]) -> Tokens:
    """The user's own stop entries then stand for all their forms."""
    own = spell_entries([*own_entries(settings.stop_words), *own_entries(settings.extra_stop_words)], tokens.tokenizer)
    function_words = (set(stop_words) - own) or function_words_of(tokens.tokenizer)
    tokens = with_forms(tokens, function_words, own)
    return without_stop_phrases(tokens, spell_entries(own, tokens.tokenizer))


def _with_own_forms(data: PhraseCorpus) -> PhraseCorpus:
    """A model keeps no form of a word that it does not read, since a rare word may give its document away."""
    terms = {*data.vocabulary, *" ".join([*data.phrase_list, *data.stop_words]).split()}
    forms = {form: term for form, term in data.tokenizer.usage.forms.items() if term in terms}
    return replace(data, tokenizer=data.tokenizer.knowing(forms=forms))


def _find_phrases(settings: PhraseModelSettings, tokens: Tokens, text: TextSettings) -> Mined | None:
    if settings.phrases_from != "miner":
        return None
    seeds = sorted(find_seeds(settings.seeds(), tokens)) if settings.seeds() else []
    if settings.phrases is not None:
        return replace(own_phrases(settings.phrases, tokens), required=tuple(seeds))
    return replace(
        mine(tokens, text, settings.section(MiningSettings), settings.section(FilterSettings)), required=tuple(seeds)
    )
