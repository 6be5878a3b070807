"""Turn a first fit into a codebook."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from numbers import Integral
from typing import Any

from topicweft.analysis.extraction import find_topic
from topicweft.errors import SettingsError
from topicweft.models.base import TopicModel, as_model
from topicweft.models.editing.editor import Request, apply_request
from topicweft.models.sentence_labels import label_key

log = logging.getLogger(__name__)

Topics = str | int | Sequence[str | int]


def edit(
    model: Any,
    corpus: Any,
    *,
    merge: Sequence[Topics] = (),
    drop: Topics = (),
    split: Topics = (),
    add: int = 0,
    theme: Mapping[str, Topics] | None = None,
) -> Any:
    """A new model with these edits. The other topics keep their names, terms and shares, and `model` stays as it is.

    Topics go by their names or numbers in `model`. A merged topic stands where its first part did, and the topics after
    it close up. The second halves of splits come next, and added topics last. `edits_` lists what was asked for.

    >>> from topicweft import PhraseCTMPlus, edit
    >>> model = PhraseCTMPlus(3).fit("reviews.csv")
    >>> merged = edit(model, "reviews.csv", merge=[[0, 2]])
    >>> table = edit(model, "reviews.csv", theme={"Home": [0, 1]}).by_themes().infer("reviews.csv", names=True)

    model: A fitted model of either family, which may be an edited one.
    corpus: Whatever `read_corpus` takes. The changed topics are learnt from these documents, and described by them.
    merge: Groups of topics. Each becomes one topic, whose share is the sum of theirs.
    drop: Topics whose text then has no topic.
    split: Topics to divide in two.
    add: The number of topics to learn from the text that no topic fits.
    theme: Named groups of topics, which `by_themes` sums.
    """
    old = as_model(model)
    request = _request(old, merge, drop, split, add, theme or {})
    new, sources = apply_request(old, old.read(corpus), request)
    for number, own in enumerate(sources):
        if own != [number] or sources.count(own) > 1:
            log.info("%3d  %s  (%s)", number, new.topic_names_[number], _origin(own, sources))
    if model is old:
        return new
    estimator = copy(model)
    estimator.model_ = new
    return estimator


def _origin(own: list[int], sources: list[list[int]]) -> str:
    if len(own) == 1:
        return f"half of {own[0]}" if sources.count(own) > 1 else f"was {own[0]}"
    return f"merges {', '.join(map(str, own))}" if own else "added"


def _request(
    model: TopicModel, merge: Sequence[Topics], drop: Topics, split: Topics, add: int, theme: Mapping[str, Topics]
) -> Request:
    merges = [_numbers(model, group) for group in ([merge] if isinstance(merge, str | int) else merge)]
    if len(merges) > 1 and all(isinstance(one, str | Integral) for one in merge) and max(map(len, merges)) == 1:
        merges = [sorted({topic for group in merges for topic in group})]  # one group, given without its brackets
    if any(len(group) < 2 for group in merges):
        raise SettingsError("a merge takes two or more different topics, such as 3,7")
    if not isinstance(add, Integral) or add < 0:
        raise SettingsError(f"the number of topics to add must be a whole number, not {add!r}")
    if any(not isinstance(name, str) or not name.strip() for name in theme):
        raise SettingsError("a theme needs a name that is not empty")
    themes = {name.strip(): _numbers(model, topics) for name, topics in theme.items()}
    request = Request(_joined(merges), _numbers(model, drop), _numbers(model, split), int(add), themes)
    if not any(request):
        raise SettingsError("there is nothing to do: give a merge, a drop, a split, topics to add or a theme")
    _check_once(model, [*request.merge, request.drop, request.split], "a merge, a drop and a split; make two edits")
    _check_once(model, [*themes.values(), request.drop], "the themes and the drop")
    if len(request.drop) == model.n_topics_:
        raise SettingsError("that would drop every topic")
    return request


def _check_once(model: TopicModel, groups: Iterable[list[int]], among: str) -> None:
    for topic, times in Counter(topic for group in groups for topic in group).items():
        if times > 1:
            raise SettingsError(f"topic {topic} ({model.topic_names_[topic]}) can be in only one of {among}")


def _joined(groups: list[list[int]]) -> list[list[int]]:
    """Merges that share a topic are one merge."""
    joined: list[set[int]] = []
    for group in map(set, groups):
        joined = [*(one for one in joined if not one & group), group.union(*(one for one in joined if one & group))]
    return sorted(map(sorted, joined))


def _numbers(model: TopicModel, topics: Any) -> list[int]:
    """Text may list several with commas between them. A name has commas too, so the longest name is taken first."""
    names, numbers = {label_key(name) for name in model.topic_names_}, set()
    for entry in topics if isinstance(topics, Iterable) and not isinstance(topics, str) else [topics]:
        if not isinstance(entry, str):
            numbers.add(find_topic(model, entry))
            continue
        pieces = entry.split(",")
        while pieces:
            end = next((end for end in range(len(pieces), 1, -1) if label_key(",".join(pieces[:end])) in names), 1)
            numbers.add(find_topic(model, ",".join(pieces[:end]).strip()))
            pieces = pieces[end:]
    return sorted(numbers)
