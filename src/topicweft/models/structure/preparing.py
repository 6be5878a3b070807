"""The first stage of a structure fit: choose the labels, the boilerplate and the vocabulary, and encode the text."""

from collections.abc import Mapping, Sequence

import numpy as np

from topicweft.corpus import Corpus
from topicweft.engine.loop import CountWords
from topicweft.errors import InputError
from topicweft.models.base import COMMON_DOCUMENTS
from topicweft.models.fitting import check_has_text, read_words
from topicweft.models.records import record
from topicweft.models.sentence_labels import label_names
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.lexicon import Lexicon
from topicweft.models.structure.settings import StructureSettings
from topicweft.text.boilerplate import Wordings, drop_sentences, find_boilerplate
from topicweft.text.counting import count_matrix
from topicweft.text.forms import with_written_forms
from topicweft.text.seeds import find_seeds, seed_terms
from topicweft.text.terms import choose_vocabulary, without_stop_phrases
from topicweft.text.tokens import Tokens, tokenize

_DESCRIPTION_WORDS = 4  # a seed of so many words is a description


@record
class Prepared:
    """The sample that a fit starts from. In memory, that is the whole corpus."""

    lexicon: Lexicon
    sample: Encoded
    common_terms: list[str]
    # (T,) each term's count in the sample. A word that only other shards hold has the fraction that one would expect.
    term_counts: np.ndarray
    guesses: Sequence[np.ndarray] = ()  # each (S, K): sentences' topics, to try as starts beside the model's own


def prepare(settings: StructureSettings, corpus: Corpus, count_words: CountWords | None) -> Prepared:
    return prepare_words(settings, corpus, count_words)[0]


def prepare_words(
    settings: StructureSettings, corpus: Corpus, count_words: CountWords | None, has_encoder: bool = False
) -> tuple[Prepared, Corpus, Tokens]:
    """Also the corpus without its boilerplate, and its tokens, for a model that reads more than words."""
    check_has_text(corpus)
    labels = sorted({*corpus.labels, *label_names(corpus, [*corpus.labels, *(settings.seed_words or ())])})
    n_topics = settings.count_topics(labels)  # refuses too many before the long work
    tokens, stop_words = read_words(settings, corpus, keep_speakers=True)  # who speaks shows a sentence's role
    sampled_words = tokens.types
    corpus, tokens, boilerplate = _without_boilerplate(corpus, tokens, settings.boilerplate_documents)
    tokens = without_stop_phrases(tokens, stop_words)

    spread: Mapping[str, int] = {}
    if count_words is not None:
        skipped = {*stop_words, *set(sampled_words).difference(tokens.types)}  # the count includes the boilerplate
        spread = {w: n for w, n in count_words(tokens.tokenizer, settings.min_documents).items() if w not in skipped}
    words = list(spread) or choose_vocabulary(tokens, set(stop_words), settings.min_documents)
    if not words:
        raise InputError("there is no word to fit: the text holds only stop words, numbers and punctuation")
    seeds = _literal_seeds(settings.seeds, tokens) if has_encoder else settings.seeds
    lexicon = Lexicon(
        n_topics=n_topics,
        labels=labels,
        seed_words=seeds,
        tokenizer=with_written_forms(tokens, words).tokenizer,
        stop_words=stop_words,
        boilerplate=boilerplate,
        vocabulary=words
        + sorted(find_seeds({name: own for name, own in seeds.items() if own}, tokens).difference(words)),
    )
    sample = lexicon.encode_words(corpus, tokens)

    held = count_matrix(sample.words, sample.sentence_starts[sample.document_starts], sample.n_words).indices
    in_sample = np.bincount(held, minlength=sample.n_words)
    in_corpus = np.maximum(in_sample, [spread.get(word, 0) for word in lexicon.vocabulary])
    counts = np.bincount(sample.words, minlength=sample.n_words)
    prepared = Prepared(
        lexicon=lexicon,
        sample=sample,
        common_terms=[word for word, n in zip(lexicon.vocabulary, in_corpus, strict=True) if n >= COMMON_DOCUMENTS],
        term_counts=np.where(counts, counts, in_corpus * max(in_sample.sum(), 1) / in_corpus.sum()),
    )
    return prepared, corpus, tokens


def _without_boilerplate(corpus: Corpus, tokens: Tokens, min_documents: int | None) -> tuple[Corpus, Tokens, list[str]]:
    wordings = Wordings(tokens)
    boilerplate = find_boilerplate(wordings, min_documents)
    if boilerplate and (labelled := _labelled_sentences(corpus)).any():  # a user has called them content
        boilerplate = [one for one in boilerplate if not wordings.sentences_in([one])[labelled].any()]
    if not boilerplate:
        return corpus, tokens, []
    corpus = drop_sentences(corpus, wordings.sentences_in(boilerplate))
    return corpus, tokenize(corpus, tokens.tokenizer), boilerplate


def _literal_seeds(seeds: dict[str, list[str]], tokens: Tokens) -> dict[str, list[str]]:
    """Those to look up in the text. The encoder takes the descriptions, and the seeds of a topic that it lacks."""
    literal, known = {}, set(tokens.types)
    for name, entries in seeds.items():
        words = [entry for entry in entries if len(entry.split()) < _DESCRIPTION_WORDS]
        is_found = any(known.intersection(seed_terms(entry, known, tokens.tokenizer)) for entry in words)
        literal[name] = words if is_found else []
    return literal


def _labelled_sentences(corpus: Corpus) -> np.ndarray:
    """(S,) bool"""
    return np.array(
        [label is not None for one in corpus for label in one.sentence_labels or [None] * len(one.sentences)]
    )
