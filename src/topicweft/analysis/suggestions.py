"""Edits that a user may want: topics that look like duplicates, and a grouping into themes."""

from typing import Any

import numpy as np

from topicweft.arrays.matrices import unit_length
from topicweft.models.base import TopicModel

_ALIKE, _SAME = 0.3, 0.6  # cosines
_STANDS_OUT = 1.25  # a pair that is only alike must be so much more so than either is with a third topic
_FEWEST_FOR_THEMES = 10  # topics
_THEMES_PER_ROOT = np.array([0.9, 1.6])  # of the number of topics, so that forty get six to ten themes
_NAMING_TOPICS = 3


def suggest_edits(model: TopicModel) -> dict[str, Any]:
    """`duplicates` are pairs of topics, the most alike first. `themes` are groups by name, if the model has none."""
    marks = _telling_words(model)
    likeness = marks @ marks.T * (1 - np.eye(len(marks)))
    third = np.sort(np.pad(likeness, ((0, 0), (0, 1))), axis=1)[:, -2]
    least = np.clip(_STANDS_OUT * np.maximum.outer(third, third), _ALIKE, _SAME)
    pairs = sorted(np.argwhere(np.triu(likeness > least)).tolist(), key=lambda pair: -likeness[tuple(pair)])
    duplicates = [{"topics": pair, "likeness": round(float(likeness[tuple(pair)]), 2)} for pair in pairs]
    wants_themes = model.n_topics_ >= _FEWEST_FOR_THEMES and not model.themes_
    groups = _group(marks, likeness) if wants_themes else []
    return {"duplicates": duplicates, "themes": {_name(model, group): group for group in groups}}


def _telling_words(model: TopicModel) -> np.ndarray:
    """(K, V) unit rows: how far each word is commoner in a topic than in the average one."""
    topics = getattr(model, "word_topics_", None)
    topics = np.asarray(model.topic_terms()[1] if topics is None else topics, dtype=float)
    return unit_length(np.maximum(np.sqrt(topics) - np.sqrt(topics.mean(axis=0)), 0))


def _group(marks: np.ndarray, likeness: np.ndarray) -> list[list[int]]:
    """By Ward's method. A topic that is hardly more like its group than like any topic stays out of it."""
    from scipy.cluster.hierarchy import fcluster, linkage

    tree, (fewest, most) = linkage(marks, "ward"), (_THEMES_PER_ROOT * np.sqrt(len(marks))).round().astype(int)
    n_themes = max(range(fewest, most + 1), key=lambda n: tree[1 - n, 2] - tree[-n, 2])  # before the steepest rise
    clusters = fcluster(tree, n_themes, "maxclust")
    usual = likeness.sum() / (len(marks) ** 2 - len(marks))
    is_together = clusters == clusters[:, None]
    belongs = (likeness * is_together).sum(axis=1) > 1.3 * usual * np.maximum(is_together.sum(axis=1) - 1, 1)
    groups = (np.flatnonzero(belongs & (clusters == cluster)).tolist() for cluster in np.unique(clusters))
    return sorted(group for group in groups if len(group) > 1)


def _name(model: TopicModel, group: list[int]) -> str:
    """The first terms of its largest topics' names."""
    largest = sorted(group, key=lambda topic: -model.topic_shares_[topic])
    return ", ".join(list(dict.fromkeys(model.topic_names_[one].split(", ")[0] for one in largest))[:_NAMING_TOPICS])
