"""What strTM+ takes from the text besides its words: clues, sentence vectors, and the features of its regression."""

from dataclasses import replace

import numpy as np

from topicweft.corpus import Corpus
from topicweft.engine.loop import CountWords
from topicweft.models.records import record
from topicweft.models.structure.anchor import Features, VectorGaussian, name_terms
from topicweft.models.structure.clues import choose_clues, find_clues, with_clues
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.lexicon import Lexicon
from topicweft.models.structure.plus_model import fingerprint, sentence_fingerprints
from topicweft.models.structure.plus_settings import StrTMPlusSettings
from topicweft.models.structure.preparing import Prepared, prepare_words
from topicweft.text.inflections import stems_of
from topicweft.text.stop_words import function_words_of
from topicweft.text.tokens import Tokens
from topicweft.text.vectors import load_encoder

_CLUE_DOCUMENTS, _ANCHORED_CLUE_DOCUMENTS = 15, 5
_STEM_LETTERS = 6


@record
class PlusPrepared(Prepared):
    """A fold of the cross-validation keeps all of this but the sample."""

    tokens: Tokens
    label_counts: np.ndarray  # (L,) the documents that have each label
    labelled_documents: np.ndarray | None  # the fingerprints of those that have sentence labels
    labelled_sentences: tuple[np.ndarray, np.ndarray] | None  # the sorted fingerprints of those, and their topics
    stems: np.ndarray | None  # (T,) as `Anchor.fit` takes them
    features: Features | None  # with sentence labels
    gaussian: VectorGaussian | None  # with an encoder, before it has any mean


def prepare_plus(settings: StrTMPlusSettings, corpus: Corpus, count_words: CountWords | None) -> PlusPrepared:
    encoder = None if settings.encoder is None else (str(settings.encoder), load_encoder(settings.encoder).sha256)
    labelled = [fingerprint(document.text) for document in corpus if document.sentence_labels]
    words, corpus, tokens = prepare_words(settings, corpus, count_words, has_encoder=encoder is not None)

    clues = find_clues(corpus, tokens, words.lexicon.vocabulary) if settings.clues else []
    needed = max(settings.min_documents, _ANCHORED_CLUE_DOCUMENTS if labelled else _CLUE_DOCUMENTS)
    codes = choose_clues(clues, words.sample, needed)
    lexicon = replace(words.lexicon, clue_codes=codes, encoder=encoder)
    sample = lexicon.with_vectors(corpus, with_clues(words.sample, clues, codes), settings.n_threads)
    del clues

    counts = np.bincount(sample.words, minlength=sample.n_words)
    return PlusPrepared(
        lexicon=lexicon,
        sample=sample,
        common_terms=words.common_terms,
        term_counts=np.where(counts, counts, np.pad(words.term_counts, (0, len(codes)))),
        tokens=tokens,
        label_counts=sample.labels[:, : len(lexicon.labels)].sum(axis=0),
        labelled_documents=np.unique(np.array(labelled, dtype=np.int64)) if labelled else None,
        labelled_sentences=_labelled_sentences(corpus, sample) if labelled else None,
        stems=_stem_numbers(lexicon) if labelled else None,
        features=Features.fit(sample, is_content(lexicon), settings.seed) if labelled else None,
        gaussian=VectorGaussian.start(sample, lexicon.n_topics) if encoder else None,
    )


def _labelled_sentences(corpus: Corpus, data: Encoded) -> tuple[np.ndarray, np.ndarray]:
    documents = data.documents_with_known_topics()
    found, topics = sentence_fingerprints(corpus.take(documents)), data.take(documents).known_topics
    distinct, firsts = np.unique(found[topics >= 0], return_index=True)
    return distinct, topics[topics >= 0][firsts]


def _stem_numbers(lexicon: Lexicon) -> np.ndarray:
    stems = [stem[:_STEM_LETTERS] for stem in stems_of(lexicon.vocabulary, lexicon.tokenizer.languages[0])]
    numbers = np.pad(np.unique(stems, return_inverse=True)[1], (0, lexicon.n_terms - len(stems)))
    return np.where(is_content(lexicon), numbers, -1)


def is_content(lexicon: Lexicon) -> np.ndarray:
    """(T,) bool: neither a clue nor one of the language's stop words."""
    skipped = function_words_of(lexicon.tokenizer)
    return np.pad([word not in skipped for word in lexicon.vocabulary], (0, lexicon.n_terms - len(lexicon.vocabulary)))


def label_terms(lexicon: Lexicon) -> np.ndarray:
    """(T, K) bool: the words that are a label's name."""
    skipped = function_words_of(lexicon.tokenizer)
    names = [lexicon.tokenizer.words(label.replace("_", " ").replace("-", " ")) for label in lexicon.labels]
    names = [[word for word in words if word not in skipped and word.isalpha()] for words in names]
    return name_terms(names, lexicon.vocabulary, (lexicon.n_terms, lexicon.n_topics)) & is_content(lexicon)[:, None]
