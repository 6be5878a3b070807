"""Choose the documents that are most worth labelling by hand, and lay out their sentences for that."""

import logging
from collections import Counter
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from topicweft.arrays.ragged import places_among
from topicweft.corpus import Corpus
from topicweft.errors import InputError, SettingsError
from topicweft.models.base import TopicModel, takes_estimators
from topicweft.models.sentence_labels import label_key
from topicweft.models.structure.base import StructureModel
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.ordering import unit_rows
from topicweft.text.counting import number_runs
from topicweft.text.duplicates import near_duplicate_groups

log = logging.getLogger(__name__)

_CANDIDATES = 5000  # documents, drawn at random from a larger corpus
_LEAST_DOCUMENTS = 4  # a term that fewer hold can teach little


@takes_estimators
def to_label(model: TopicModel, corpus: Any, n: int = 20, *, at_random: bool = False) -> pd.DataFrame:
    """Every sentence of the documents that together are most like the whole corpus, the best document first.

    The columns are `id`, `sentence`, `topic` (the model's guess), `text` and an empty `label`. Fill that in, and give
    the table to `StrTMPlus.fit` as `sentence_labels`; a blank means `other`, and ? means unknown. Documents that the
    model has learnt from are never chosen, nor are their near copies, those with no known word, or those that share an
    id. The same model and corpus give the same choice.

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
    is_known = model.was_labelled(documents)
    candidates = _candidates(model, documents, is_known, n)
    if not len(candidates):
        raise InputError(
            "no document is left to label: each is labelled already or nearly a copy of one that is, has no word that "
            "the model knows, or shares its id"
        )
    if len(candidates) < n:
        log.warning("only %d documents are left to label", len(candidates))
    if not at_random:
        data = _encode(model, documents.take([*candidates, *np.flatnonzero(is_known)[:_CANDIDATES]]))
        lengths = np.array([len(documents[place].sentences) for place in candidates])
        with threadpool_limits(1):  # BLAS's sums depend on the number of its threads
            candidates = candidates[_most_typical(data, lengths, n)]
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
    content = model.without_boilerplate(corpus.without_labels())[0]
    return replace(model.lexicon, encoder=None).encode(content)


def _candidates(model: StructureModel, corpus: Corpus, is_known: np.ndarray, n: int) -> np.ndarray:
    """In random order. Of near copies, such as the fillings of one template, only one is taken if there are enough."""
    ids = [document.id.strip() for document in corpus]
    uses = Counter(ids)
    has_own_id = np.array([bool(name) and uses[name] == 1 for name in ids], dtype=bool)
    shuffled = np.random.default_rng(model.random_state_).permutation(np.flatnonzero(has_own_id & ~is_known))
    places = np.concatenate([np.flatnonzero(is_known), shuffled[: max(_CANDIDATES, 4 * n)]])
    if not len(places):
        return places
    documents, is_new = corpus.take(places), ~is_known[places]
    data, groups = _encode(model, documents), near_duplicate_groups(documents)
    is_word = data.words < len(model.vocabulary_)
    starts = places_among(is_word, data.sentence_starts[data.document_starts])
    is_open = _is_first(number_runs(data.words[is_word], starts)) & (np.diff(starts) > 0)
    is_open &= ~np.isin(groups, groups[~is_new])
    places, is_first = places[is_open], _is_first(groups[is_open])
    return np.concatenate([places[is_first], places[~is_first][: max(n - is_first.sum(), 0)]])


def _is_first(numbers: np.ndarray) -> np.ndarray:
    return np.isin(np.arange(len(numbers)), np.unique(numbers, return_index=True)[1])


def _most_typical(data: Encoded, lengths: np.ndarray, n: int) -> list[int]:
    """Herding: each next document brings the labelled sentences' mean TF-IDF vector nearest to that of all.

    The first documents of `data` are the candidates, with these lengths, and the others are labelled already. The
    choice has no more sentences than n average candidates, if some are short enough.
    """
    is_common = np.bincount(data.document_counts.indices, minlength=data.n_words) >= _LEAST_DOCUMENTS
    rarity = np.log((1 + data.n_sentences) / (1 + np.bincount(data.words, minlength=data.n_words))) + 1
    sums: Any = data.document_sums(unit_rows(data.counts, rarity * is_common))
    sizes = np.diff(data.document_starts)
    mean = sums.sum(axis=0) / data.n_sentences
    gap, n_labelled = sums[len(lengths) :].sum(axis=0) - sizes[len(lengths) :].sum() * mean, sizes[len(lengths) :].sum()
    sums, sizes = sums[: len(lengths)], sizes[: len(lengths)]
    squares = (sums * sums).sum(axis=1) - 2 * sizes * (sums @ mean) + sizes**2 * (mean @ mean)

    is_open, usual, chosen = np.ones(len(lengths), dtype=bool), lengths.mean(), list[int]()
    for count in range(1, min(n, len(lengths)) + 1):
        room = usual * min(count + 0.5, n) - lengths[chosen].sum()
        fits = is_open & (lengths <= max(room, lengths[is_open].min()))
        errors = (gap @ gap + 2 * (sums @ gap - sizes * (mean @ gap)) + squares) / (n_labelled + sizes) ** 2
        best = int(np.argmin(np.where(fits, errors, np.inf)))
        chosen.append(best)
        gap, n_labelled = gap + sums[[best]].toarray()[0] - sizes[best] * mean, n_labelled + sizes[best]
        is_open[best] = False
    return chosen
