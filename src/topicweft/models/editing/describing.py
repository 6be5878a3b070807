"""Carry a model's shares, lists, names, edges and transitions through a step. Untouched topics keep theirs."""

from dataclasses import fields, replace
from typing import Any

import numpy as np
from scipy import sparse

from topicweft.corpus import Corpus
from topicweft.models.base import COMMON_DOCUMENTS
from topicweft.models.editing.edited import EditedPhraseModel, EditedStructureModel
from topicweft.models.editing.learning import topic_uses
from topicweft.models.editing.text import Placing, Text
from topicweft.models.naming import make_unique, names_by_rank
from topicweft.models.phrase.base import PhraseModel, as_shares
from topicweft.models.phrase.describing import describe
from topicweft.models.phrase.edges import fit_intervals
from topicweft.models.records import record
from topicweft.phrases.encoded import PhraseCorpus, encode

_MOST_DOCUMENTS = 10_000  # `describe` draws no sample of its own from so many
_SMOOTHING = 0.01


class Descent:
    """How K new topics come from the old ones."""

    def __init__(self, sources: list[list[int]], n_old: int) -> None:
        self.sources, self.parents = sources, np.zeros((len(sources), n_old))  # (K, old) ones
        for row, own in zip(self.parents, sources, strict=True):
            row[own] = 1
        self.is_new = (self.parents @ self.parents.sum(axis=0) > self.parents.sum(axis=1)) | ~self.parents.any(axis=1)
        self.is_same = ~self.is_new & (self.parents.sum(axis=1) == 1)
        self.olds = self.parents.argmax(axis=1)  # of the topics that are the same

    def kept(self, old: Any, new: Any) -> Any:
        """The old entry of each untouched topic, and the new one of each other."""
        return [old[self.olds[topic]] if same else new[topic] for topic, same in enumerate(self.is_same)]

    def sizes(self, old: np.ndarray, found: np.ndarray) -> np.ndarray:
        """Sums, which a split divides as it does the `found` sizes. An added topic has its share of the new text."""
        siblings = (self.parents @ self.parents.T > 0) @ (found + 1e-12)
        return np.where(siblings > 0, self.parents @ old * ((found + 1e-12) / np.maximum(siblings, 1e-300)), found)

    def topics(self, old: np.ndarray, sizes: np.ndarray, uses: np.ndarray) -> np.ndarray:
        """(K + 1, terms) from the `old` topics; or from its uses, for a new one and last for all dropped ones."""
        rows, weights = as_shares(uses + _SMOOTHING), as_shares(self.parents * (sizes + 1e-12))
        known = np.flatnonzero(~self.is_new)
        rows[known] = widened(weights[known] @ old, rows.shape[1])
        return rows.astype(old.dtype)


def widened(table: np.ndarray, width: int) -> np.ndarray:
    """With zeros for the terms that an addition brought."""
    return np.pad(table, [(0, 0), (0, width - table.shape[1])])


def described(model: Any, descent: Descent, text: Text, placing: Placing) -> Any:
    """`model` has the new steps and terms, but still describes the old topics."""
    is_placed = text.by_document(placing.known_words) > 0
    changed = {
        "topic_shares_": descent.sizes(model.topic_shares_, placing.shares[is_placed].mean(axis=0)),
        "stability_": model.stability_[descent.olds] if model.stability_ is not None and all(descent.is_same) else None,
        "k_evidence_": None,
    }
    if model.common_terms_ is not None:
        spread = np.bincount(text.by_document(text.sentence_counts).indices, minlength=len(model.vocabulary_))
        added = range(len(model.fitted.vocabulary_), len(spread))
        common = [model.vocabulary_[word] for word in added if spread[word] >= COMMON_DOCUMENTS]
        changed["common_terms_"] = sorted({*model.common_terms_, *common})
    describe_family: Any = _describe_parts if text.by_sentence else _describe_subjects
    new = describe_family(model, descent, text, placing, changed)
    return replace(new, topic_names_=_names(model, descent, new.topic_names_))


def _names(model: Any, descent: Descent, found: list[str]) -> list[str]:
    """A merge of topics that the user named joins their names. A new name gives way to an old one."""
    old = model.topic_names_
    given = {*getattr(model, "labels_", ()), *(getattr(model.settings, "seed_words", None) or ())}
    names = descent.kept(old, found)
    for topic, own in enumerate(descent.sources):
        if len(own) > 1 and all(given.issuperset(old[one].split(" + ")) for one in own):
            names[topic] = " + ".join(old[one] for one in own)
    taken = {name for name, same in zip(names, descent.is_same, strict=True) if same}
    for topic in np.flatnonzero(~descent.is_same).tolist():
        while names[topic] in taken:
            names[topic] += f" ({topic})"
    return make_unique(names)


@record
class _Placed(PhraseModel):
    """Topics whose shares of some documents are known, for `describe`."""

    shares: np.ndarray

    def document_shares(self, data: PhraseCorpus) -> np.ndarray:
        return self.shares

    def _score_encoded(self, data: PhraseCorpus) -> float:
        raise NotImplementedError

    def _sample(self, n_documents: int, rng: np.random.Generator) -> Corpus:
        raise NotImplementedError


def _describe_subjects(
    model: EditedPhraseModel, descent: Descent, text: Text, placing: Placing, changed: dict[str, Any]
) -> EditedPhraseModel:
    data = encode(text.tokens, model.vocabulary_, model.phrase_list_, model.stop_words_, model.link_scores_)
    shares, n_topics = text.unit_shares(placing), len(descent.sources)
    rows = np.intersect1d(model.readable(data), np.flatnonzero(shares.any(axis=1)))
    rows = np.sort(np.random.default_rng(model.random_state_).permutation(rows)[:_MOST_DOCUMENTS])
    data, shares = data.take(rows), shares[rows]

    # The dropped topics stand together as one more, so that no other is described by their text.
    rest = np.maximum(1 - shares.sum(axis=1), 0)
    whole = np.column_stack([shares, rest]) if rest.max(initial=0) > 1e-3 else shares
    counts = {"word_topics_": data.word_counts(), "phrase_topics_": data.phrase_counts()}
    topics = {
        name: descent.topics(old, model.topic_shares_, topic_uses(counts[name], shares))[: whole.shape[1]]
        for name in counts
        if (old := getattr(model, name)) is not None
    }
    new: Any = model
    if not all(descent.is_same):
        settings: Any = replace(model.settings, work_dir=None)
        settings = replace(settings, seed_words=None) if settings.seeds() else settings
        known: dict[str, Any] = {item.name: getattr(model, item.name) for item in fields(PhraseModel)} | topics
        known |= {"settings": settings, "topic_shares_": whole.mean(axis=0)}
        new = describe(_Placed(**known, shares=whole), data, data)
        if model.common_terms_ is not None:
            added = set(model.phrase_list_).difference(model.fitted.phrase_list_).intersection(new.common_terms_)
            changed["common_terms_"] = sorted(added.union(changed["common_terms_"]))
    weights = widened(model.term_weights_, len(model.topic_terms()[0]))
    changed |= {name: table[:n_topics] for name, table in topics.items()}
    changed["term_weights_"] = np.array(descent.kept(weights, new.term_weights_))
    for name in "topic_names_", "top_words_", "topic_quality_":
        changed[name] = getattr(model, name) and descent.kept(getattr(model, name), getattr(new, name))
    view = next(iter(topics))
    return replace(model, **changed, **_relations(model, descent, topics[view], counts[view]))


def _relations(model: PhraseModel, descent: Descent, topics: np.ndarray, counts: sparse.csr_array) -> dict[str, Any]:
    """A pair of untouched topics keeps its correlation. The others' are found as PhraseCTM+ finds them."""
    names, n_topics = ("correlation_", "correlation_low_", "correlation_high_"), len(descent.sources)
    if model.correlation_ is None:
        return {}
    found: Any = [np.ones((n_topics, n_topics))] * len(names)
    if n_topics > 1 and not all(descent.is_same):
        settings = model.settings
        found = fit_intervals(topics + 1e-12, counts, settings.seed, settings.n_threads, settings.max_iter)
    is_kept, olds = np.outer(descent.is_same, descent.is_same), np.ix_(descent.olds, descent.olds)
    return {
        name: np.where(is_kept, old[olds], new[:n_topics, :n_topics])
        for name, new in zip(names, found, strict=False)
        if (old := getattr(model, name)) is not None
    }


def _describe_parts(
    model: EditedStructureModel, descent: Descent, text: Text, placing: Placing, changed: dict[str, Any]
) -> EditedStructureModel:
    uses = topic_uses(text.counts, text.unit_shares(placing))
    topics = descent.topics(model.topic_words_, model.sentence_shares_, uses)[:-1]
    # Words that are frequent in the topic and far more so than elsewhere; frequency alone would list "the".
    own, usual = as_shares(uses[:-1] + _SMOOTHING), as_shares(uses.sum(axis=0, keepdims=True) + _SMOOTHING * len(uses))
    ranking = descent.kept(widened(model.word_ranking_, uses.shape[1]), np.sqrt(own) * np.log(own / usual))
    new = replace(
        model,
        **changed,
        **_chain(model, descent, text, placing),
        topic_words_=topics,
        word_ranking_=np.array(ranking, dtype=np.float32),
        sentence_shares_=descent.sizes(model.sentence_shares_, placing.posteriors[placing.topics != -1].mean(axis=0)),
    )
    return replace(new, topic_names_=names_by_rank(new))


def _chain(model: EditedStructureModel, descent: Descent, text: Text, placing: Placing) -> dict[str, Any]:
    """The fitted flows from topic to topic, summed in a merge. The text says how a new topic's flows divide.

    A dropped topic is stepped over, as boilerplate is. One more state stands before and after each document.
    """
    if model.transitions_ is None:
        return {}
    sizes, n_topics = model.sentence_shares_ + 1e-12, len(descent.sources)
    start = sizes / sizes.sum() if model.start_ is None else model.start_
    end = np.zeros(len(sizes)) if model.end_ is None else model.end_
    steps = np.block([[model.transitions_ * (1 - end[:, None]), end[:, None]], [start, 0]])
    parents = np.pad(descent.parents, [(0, 1), (0, 1)])
    parents[-1, -1] = 1
    gone = np.flatnonzero(~parents.any(axis=0))
    steps = steps + steps[:, gone] @ np.linalg.solve(np.eye(len(gone)) * (1 + 1e-9) - steps[gone][:, gone], steps[gone])

    states = np.insert(np.where(placing.topics < 0, -1, placing.topics), text.starts, n_topics)
    states, seen = states[states >= 0], np.full((n_topics + 1, n_topics + 1), 0.1)
    np.add.at(seen, (states[:-1], states[1:]), 1)
    seen[-1, -1], siblings, is_added = 0, parents @ parents.T > 0, parents.sum(axis=1) == 0
    if model.end_ is None:
        seen[:, -1] = 0
    flows = parents @ (steps * np.append(sizes, 1)[:, None]) @ parents.T
    steps = as_shares(flows * seen / np.maximum(siblings @ seen @ siblings, 1e-300))
    seen = as_shares(seen)
    steps = np.where(is_added[:, None] | is_added, seen, steps * (1 - seen @ is_added)[:, None])
    found = {
        "transitions_": as_shares(steps[:-1, :-1]),
        "start_": as_shares(steps[-1:, :-1])[0],
        "end_": steps[:-1, -1],
    }
    return {name: value for name, value in found.items() if getattr(model, name) is not None}
