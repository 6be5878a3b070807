"""What is in a corpus, at a glance."""

from typing import Any

import numpy as np

from topicweft.corpus import Corpus
from topicweft.settings.phrases import TextSettings
from topicweft.text.boilerplate import Wordings
from topicweft.text.chatter import has_speakers
from topicweft.text.duplicates import count_duplicates
from topicweft.text.languages import find_languages
from topicweft.text.tokens import tokenize
from topicweft.text.usage import Usage
from topicweft.text.words import RULES_VERSION, Tokenizer, is_plain_word

_TOP_WORDS = 20


def summarise_corpus(corpus: Corpus, language: str) -> dict[str, Any]:
    """The top words are those that a model would see by default: no stop words, and none from boilerplate."""
    tokens = tokenize(corpus, Tokenizer(language, RULES_VERSION, Usage(speakers=has_speakers(corpus))))
    wordings = Wordings(tokens)
    boilerplate = wordings.boilerplate(TextSettings().boilerplate_documents)
    content = tokens.keep_sentences(~wordings.sentences_in(boilerplate))
    stop_words = find_languages([document.sentences for document in corpus]).function_words(language)
    counts = np.bincount(content.ids, minlength=len(tokens.types)).tolist()
    ranked = sorted((-count, word) for count, word in zip(counts, tokens.types, strict=True) if count)
    return {
        "documents": len(corpus),
        "empty_documents": sum(not document.text.strip() for document in corpus),
        "duplicate_documents": count_duplicates(tokens),
        "sentences": len(tokens.sentence_starts) - 1,
        "tokens": len(tokens.ids),
        "top_words": [word for _, word in ranked if word not in stop_words and is_plain_word(word)][:_TOP_WORDS],
        "boilerplate": boilerplate,
        "labels": corpus.labels,
        "reading": corpus.reading,
    }
