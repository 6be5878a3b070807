"""What the two families' fitting functions share: opening the corpus, choosing stop words, and running EM."""

import json
import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from topicweft.corpus import Corpus
from topicweft.engine.loop import Chunks, Fit, P, Source, Statistics, StoppingRule, Stream, run_em
from topicweft.errors import InputError
from topicweft.io import Streamed, checked_options
from topicweft.models.base import TopicModel
from topicweft.models.methods import METHODS
from topicweft.models.sentence_labels import SentenceLabels
from topicweft.models.settings import Settings
from topicweft.phrases.encoded import PhraseCorpus
from topicweft.phrases.stop_lists import ByLanguage, choose_stop_words, own_entries, warn_of_short_list
from topicweft.text.chatter import has_speakers
from topicweft.text.languages import find_languages
from topicweft.text.tokens import Tokens, tokenize
from topicweft.text.usage import Usage
from topicweft.text.words import PLAIN_RULES, RULES_VERSION, Tokenizer

log = logging.getLogger(__name__)


class Recipe(NamedTuple):
    """One method. Its module lists it in `RECIPES`, under its name in `methods.py`."""

    settings: type[Settings]
    model: type[TopicModel]
    fit: Callable[..., TopicModel]  # (settings, corpus): its family's fitting function, with its own stages
    # (settings, corpus): the work that several fits can share. The result has `take`, and `fit` takes it as a corpus.
    share: Callable[[Any, Any], Any] = Settings.read


def open_source(settings: Settings, corpus: Any, sentence_labels: SentenceLabels) -> AbstractContextManager[Source]:
    """The one place that decides where the chunks live. The corpus keeps only these sentence labels."""
    if not settings.work_dir:
        documents = corpus if isinstance(corpus, PhraseCorpus) else sentence_labels.attach(settings.read(corpus))
        return nullcontext(Source(documents, settings.n_threads))
    from topicweft.engine.shards import open_shards

    if isinstance(corpus, Corpus):
        corpus = settings.read(corpus)
    else:
        corpus = corpus if isinstance(corpus, Streamed) else Streamed(corpus)
        if settings.language is not None:
            language = checked_options(settings.language).language
            corpus = replace(corpus, options=corpus.options.model_copy(update={"language": language}))
    deciding = settings.as_saved() | {"sample_words": settings.sample_words}
    del deciding["max_iter"]  # a fit may resume with another
    for name in "stop_words", "extra_stop_words":  # a file counts by what it holds
        deciding[name] = own_entries(getattr(settings, name)) or deciding.get(name)
    deciding = to_jsonable_python({"method": settings.method, **deciding})
    deciding["seed_words"] = json.dumps(deciding.get("seed_words"))  # their order numbers the topics
    place = settings.work_dir, settings.scheduler, settings.n_threads
    return open_shards(corpus, sentence_labels.mark, *place, METHODS[settings.method].module, deciding)


def check_has_text(corpus: Corpus) -> None:
    if not any(document.sentences for document in corpus):
        raise InputError("there is no text to fit: every document is empty")


def read_words(settings: Settings, corpus: Corpus, *, keep_speakers: bool = False) -> tuple[Tokens, list[str]]:
    """The corpus's tokens, by the rules that the settings ask for, and its stop words."""
    found = find_languages([document.sentences for document in corpus])
    language = corpus.reading.get("language", found.main)
    languages = found.beside(language)
    if found.main in languages[1:]:
        log.warning("the text is read as %r, but is in %s; see --language", language, found.describe())
    elif len(languages) > 1:
        log.info("found several languages: %s", found.describe())
    speakers = settings.tidy_words and not keep_speakers and has_speakers(corpus)
    if speakers:
        log.info("left out the speakers' tags that open the turns")
    version = RULES_VERSION if settings.tidy_words else PLAIN_RULES
    tokens = tokenize(corpus, Tokenizer(language, version, Usage(languages, speakers)))
    if isinstance(type(settings).stop_words, ByLanguage):  # otherwise there is no default list to replace
        warn_of_short_list(settings.stop_words, language)
    return tokens, choose_stop_words(settings.stop_words, settings.extra_stop_words, found, tokens)


def word_fields(tokenizer: Tokenizer) -> dict[str, Any]:
    """What a fitted model keeps of its tokenizer."""
    return {"language_": tokenizer.language, "rules_version_": tokenizer.version, "usage_": tokenizer.usage}


def run_passes(
    settings: Settings,
    parameters: P,
    chunks: Chunks,
    e_step: Callable[[P, Any, Any, Stream], tuple[Statistics, Any]],
    m_step: Callable[[P, Statistics], tuple[P, float]],
    stop: StoppingRule,
    *,
    monotone: bool = True,
) -> Fit[P]:
    """The engine's loop, with these settings' limit, seed and threads."""
    own: dict[str, Any] = {"max_iter": settings.max_iter, "seed": settings.seed, "n_threads": settings.n_threads}
    return run_em(parameters, chunks, e_step, m_step, stop=stop, label=settings.method, monotone=monotone, **own)
