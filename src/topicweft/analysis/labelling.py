"""Choose the documents that are most worth labelling by hand, and lay out their sentences for that."""

import logging
from collections import Counter
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from topicweft.corpus import Corpus
from topicweft.errors import InputError, SettingsError
from topicweft.io import read_corpus
from topicweft.models.base import TopicModel
from topicweft.models.structure.base import StructureModel
from topicweft.models.structure.strtm_plus import StrTMPlus
from topicweft.ragged import offsets
from topicweft.text.duplicates import near_duplicate_groups
from topicweft.text.tokens import count_matrix, term_ids, tokenize

log = logging.getLogger(__name__)

_BUDGET = 1.4  # the most sentences, over those of as many average documents
_STILL_WANTED = 0.5  # what is left of a word's worth after each labelled sentence that has it


def to_label(model: TopicModel, corpus: Any, n: int = 20) -> pd.DataFrame:
    """Every sentence of the documents that are most worth labelling, the best document first.

    The columns are `id`, `sentence`, `topic` (the model's guess), `text` and an empty `label`. Fill that in, and give
    the table to `StrTMPlus.fit` as `sentence_labels`. Documents that the model has learnt from are never chosen, nor
    are near copies, those with no known word, or those that share an id.

    >>> from topicweft import StrTMPlus, to_label
    >>> model = StrTMPlus(3).fit("reviews.csv")
    >>> table = to_label(model, "reviews.csv", n=5)

    model: A fitted structure model, with or without labels.
    corpus: Whatever `read_corpus` takes.
    n: The number of documents.
    """
    if not isinstance(model, StructureModel):
        raise SettingsError(f"a {model.method} model learns no labels; use one from `topicweft fit structure`")
    if not isinstance(n, Integral) or n < 1:
        raise SettingsError(f"the number of documents to label must be a whole number from 1, not {n!r}")
    documents = read_corpus(corpus, language=model.tokenizer_.language)
    chosen = _choose(model, documents, n)
    if not chosen:
        raise InputError("no document is left to label: each is labelled already, empty, a copy, or shares its id")
    if len(chosen) < n:
        log.warning("only %d documents are left to label", len(chosen))
    return model.annotate(documents.take(chosen))[["id", "sentence", "topic", "text"]].assign(label=None)


def was_labelled(model: TopicModel, corpus: Corpus) -> np.ndarray:
    """(D,) bool: the documents whose sentence labels the model has learnt from."""
    return model.was_labelled(corpus) if isinstance(model, StrTMPlus) else np.zeros(len(corpus), dtype=bool)


def _choose(model: StructureModel, corpus: Corpus, n: int) -> list[int]:
    """Greedily, the documents that cover the most of the corpus's words for their length."""
    lengths = np.array([len(document.sentences) for document in corpus], dtype=int)
    ids, starts = term_ids(tokenize(corpus, model.tokenizer_), model.vocabulary_)
    present = count_matrix(ids, starts, len(model.vocabulary_)) > 0
    shape = (len(corpus), lengths.sum())
    counts = sparse.csr_array((np.ones(shape[1]), np.arange(shape[1]), offsets(lengths)), shape=shape) @ present
    known, groups = was_labelled(model, corpus), near_duplicate_groups(corpus)
    uses = Counter(document.id for document in corpus)
    is_open = np.array([uses[document.id] == 1 and bool(document.id.strip()) for document in corpus], dtype=bool)
    is_open &= (np.diff(counts.indptr) > 0) & ~np.isin(groups, groups[known])
    if not is_open.any():
        return []

    worth = (counts > 0).sum(axis=0) ** 0.5 * _STILL_WANTED ** (known @ counts)
    covered = counts.copy()
    covered.data = 1 - _STILL_WANTED**counts.data
    usual = lengths[is_open].mean()
    chosen: list[int] = []
    while len(chosen) < n and is_open.any():
        room = _BUDGET * usual * (len(chosen) + 1) - lengths[chosen].sum()
        fits = is_open & (lengths <= max(room, lengths[is_open].min()))
        best = int(np.argmax(np.where(fits, covered @ worth / (lengths + usual), -1)))
        chosen.append(best)
        worth *= _STILL_WANTED ** counts[[best]].toarray()[0]
        is_open &= groups != groups[best]
    return chosen
