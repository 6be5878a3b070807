"""Choose the documents that are most worth labelling by hand, and lay out their sentences for that."""

import logging
from collections import Counter
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from topicweft.corpus import Corpus
from topicweft.errors import InputError, SettingsError
from topicweft.models.base import TopicModel, takes_estimators
from topicweft.models.sentence_labels import label_key
from topicweft.models.structure.anchor import Features
from topicweft.models.structure.base import StructureModel
from topicweft.models.structure.encoding import Encoded
from topicweft.text.boilerplate import Wordings
from topicweft.text.stop_words import function_words_of
from topicweft.text.tokens import count_matrix, number_runs, term_ids, tokenize

log = logging.getLogger(__name__)

_BUDGET = 1.4  # the most sentences, over those of as many average documents
_CANDIDATES = 5000  # documents, drawn at random from a larger corpus
_TARGETS = 2000  # sentences that stand for the corpus


@takes_estimators
def to_label(model: TopicModel, corpus: Any, n: int = 20, *, at_random: bool = False) -> pd.DataFrame:
    """Every sentence of the documents that are most worth labelling, the best document first.

    The columns are `id`, `sentence`, `topic` (the model's guess), `text` and an empty `label`. Fill that in, and give
    the table to `StrTMPlus.fit` as `sentence_labels`. Documents that the model has learnt from are never chosen, nor
    are copies, those with no known word, or those that share an id. The same model and corpus give the same choice.

    >>> from topicweft import StrTMPlus, to_label
    >>> model = StrTMPlus(3).fit("reviews.csv")
    >>> table = to_label(model, "reviews.csv", n=5)

    model: A fitted structure model, with or without labels.
    corpus: Whatever `read_corpus` takes.
    n: The number of documents.
    at_random: Draw them at random, as a fair sample for `evaluate`.
    """
    if not isinstance(model, StructureModel):
        raise SettingsError(f"a {model.method} model learns no labels; use one from `topicweft fit structure`")
    if not isinstance(n, Integral) or n < 1:
        raise SettingsError(f"the number of documents to label must be a whole number from 1, not {n!r}")
    documents = model.read(corpus)
    data, is_known = _encode(model, documents), model.was_labelled(documents)
    rng = np.random.default_rng(model.random_state_)
    candidates = _candidates(documents, data, is_known, rng)
    if not len(candidates):
        raise InputError(
            "no document is left to label: each is labelled already, has no word that the model knows, or shares its id"
        )
    if len(candidates) < n:
        log.warning("only %d documents are left to label", len(candidates))
    if not at_random:
        candidates = candidates[: max(_CANDIDATES, n)]
        sample = data.take(np.concatenate([candidates, np.flatnonzero(is_known)[:_CANDIDATES]]))
        with threadpool_limits(1):  # BLAS's sums depend on the number of its threads
            likeness = _likeness(model, sample, rng)
            lengths = np.diff(data.document_starts)[candidates]
            candidates = candidates[_cover(likeness[: len(candidates)], likeness[len(candidates) :], lengths, n)]
    table = model.annotate(documents.take(candidates[:n]))
    return table[["id", "sentence", "topic", "text"]].assign(label=None)


def known_labels(model: StructureModel) -> list[str]:
    """The labels to offer whoever fills in the table: the topics' names."""
    names = model.topic_names_[: model.n_topics_ - model.settings.null_topic]
    for label, name in zip(model.labels_, names, strict=False):
        if label_key(label) != label_key(name):
            log.warning("the topic %r was fitted as %r; a fit takes these for two labels, so use only one", name, label)
    return names


def _encode(model: StructureModel, corpus: Corpus) -> Encoded:
    """The words that the model knows, once a sentence. Boilerplate is left empty, but still costs a row to read."""
    tokens = tokenize(corpus, model.tokenizer_)
    if model.boilerplate_:
        tokens = tokens.keep_sentences(~Wordings(tokens).sentences_in(model.boilerplate_))
    n_words, no_labels = len(model.vocabulary_), np.zeros((len(corpus), 0), dtype=bool)
    counts = count_matrix(*term_ids(tokens, model.vocabulary_), n_words)
    return Encoded(
        counts.indices.astype(np.int32), counts.indptr.astype(int), tokens.document_starts, no_labels, n_words
    )


def _candidates(corpus: Corpus, data: Encoded, is_known: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """In random order. Documents with the same known words are copies to the model, so one stands for them all."""
    starts, ids = data.sentence_starts[data.document_starts], [document.id.strip() for document in corpus]
    copies, uses = number_runs(data.words, starts), Counter(ids)
    has_own_id = np.array([bool(name) and uses[name] == 1 for name in ids], dtype=bool)
    shuffled = rng.permutation(np.flatnonzero(has_own_id & (np.diff(starts) > 0) & ~np.isin(copies, copies[is_known])))
    return shuffled[np.sort(np.unique(copies[shuffled], return_index=True)[1])]


def _likeness(model: StructureModel, data: Encoded, rng: np.random.Generator) -> np.ndarray:
    """(D, targets): the cosine of each target with the document's closest sentence, in the anchor's latent space.

    That space is the one in which a fit carries labels from sentence to sentence.
    """
    skipped = function_words_of(model.tokenizer_)
    is_content = np.array([word not in skipped for word in model.vocabulary_])
    _, vectors = Features.fit(data, is_content, model.random_state_).of(data)
    vectors = (vectors * (np.diff(data.sentence_starts) > 0)[:, None]).astype(np.float32)
    targets = rng.permutation(data.n_sentences)[:_TARGETS]
    columns = vectors[targets].T
    likeness = np.array([(rows @ columns).max(axis=0) for rows in np.split(vectors, data.document_starts[1:-1])])
    likeness[data.sentence_documents[targets], np.arange(len(targets))] = 0  # a document must teach about others
    return likeness


def _cover(likeness: np.ndarray, known: np.ndarray, lengths: np.ndarray, n: int) -> list[int]:
    """Greedy facility location: each next row most raises the targets' likeness to a chosen row, for its length."""
    covered, usual = known.max(axis=0, initial=0), lengths.mean()
    is_open = np.ones(len(lengths), dtype=bool)
    chosen: list[int] = []
    while len(chosen) < n and is_open.any():
        room = _BUDGET * usual * (len(chosen) + 1) - lengths[chosen].sum()
        fits = is_open & (lengths <= max(room, lengths[is_open].min()))
        gains = np.maximum(likeness - covered, 0).sum(axis=1) / (lengths + usual)
        best = int(np.argmax(np.where(fits, gains, -1)))
        chosen.append(best)
        covered, is_open[best] = np.maximum(covered, likeness[best]), False
    return chosen
