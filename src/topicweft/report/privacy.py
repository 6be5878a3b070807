"""A report without the documents may go to people who must not read them. So it shows only terms that many hold."""

import re
from collections.abc import Callable
from typing import Any

from topicweft.models.base import TopicModel, TopTerms
from topicweft.models.naming import head_of, make_unique

_SEARCHED = 100  # further down a list, a common term says little about its topic
_NUMBER = re.compile(r"(?: \(\d+\))+$")  # which `make_unique` gives a repeated name


def common_lists(model: TopicModel, top: Callable[[int], TopTerms], n_terms: int) -> TopTerms:
    """The first common terms of each list that `top` gives, such as `model.top_terms`."""
    common = _common_terms(model)
    return [[entry for entry in terms if entry[0] in common][:n_terms] for terms in top(_SEARCHED)]


def without_rare_names(model: TopicModel) -> TopicModel:
    """Take the rare terms out of the names. Where nothing is left, a name comes from the topic's list of common ones.

    The names of labels and of seeded topics are the user's own words, and stay.
    """
    rare = set(map(model.tokenizer_.printed, [*model.vocabulary_, *model.topic_terms()[0]])) - _common_terms(model)
    given, names = _given_names(model), []
    for name, terms in zip(model.topic_names_, common_lists(model, model.top_terms, _SEARCHED), strict=True):
        parts = _NUMBER.sub("", name).split(", ")
        if name not in given and not rare.isdisjoint(parts):
            name = ", ".join(part for part in parts if part not in rare)
            name = name or ", ".join(head_of((term for term, _ in terms), model.stop_words_))
        names.append(name)
    return model.renamed(dict(enumerate(make_unique(names))))


def _given_names(model: Any) -> set[str]:
    return {*getattr(model, "labels_", ()), *(getattr(model.settings, "seed_words", None) or ())}


def _common_terms(model: TopicModel) -> set[str]:
    """As they are printed. A file of format 1 or 2 does not know how many documents hold a term, so it has none."""
    return set(map(model.tokenizer_.printed, model.common_terms_ or ()))
