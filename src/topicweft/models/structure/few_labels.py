"""Tie names to topics when only a few documents have label sets.

Twenty sets say too little about words to start a topic from. But they say a good deal about which of a few topics,
learnt without labels, can be which label: a document's topics must give it all of its labels, and no other.
"""

import numpy as np

from topicweft.models.structure.chain import normalised

_NOISE = 0.25  # the share of a topic's sentences that have other labels than its own
_SENTENCE_POWER, _USE_POWER = 0.8, 1.5  # a document's sentences err together
_NAME_IS_TELLING = 0.5  # the chance; "our method" is more often in a result than in a method
_NAME_WEIGHT = 7.0  # sentences that hold a label's name count as at most so many labelled ones
_NAME_PRIOR, _NAME_HALF = 5, 10  # sentences
_NAME_ODDS = 5.0  # that a sentence has the label which it names
_CHAINS, _SWEEPS = 10, 12


def guess_labels(topics: np.ndarray, starts: np.ndarray, sets: np.ndarray, named: np.ndarray, seed: int) -> np.ndarray:
    """(S, L) probabilities, from the (S, M) posteriors of unnamed topics, averaged over the maps from them to labels.

    `starts` (D + 1,) cuts the sentences into documents, whose labels are the (D, L) `sets`, and `named` (S, L) marks
    the sentences that hold a label's name.
    """
    maps = _Maps(topics, starts, sets, named)
    rng, (n_topics, n_labels) = np.random.default_rng(seed), (topics.shape[1], sets.shape[1])
    labels, drawn = np.arange(n_labels)[:, None], []
    for _ in range(_CHAINS):
        current = rng.integers(n_labels, size=len(topics.T))
        for sweep in range(_SWEEPS):
            warmth = min(1, 2 * (sweep + 1) / _SWEEPS)
            for topic in range(n_topics):
                if (sweep + topic) % 3:
                    candidates = np.where(np.arange(n_topics) == topic, labels, current)
                else:  # one topic at a time could never make two labels change places
                    own = current[topic]
                    candidates = np.where(current == labels, own, np.where(current == own, labels, current))
                current = candidates[(warmth * maps.score(candidates) + rng.gumbel(size=n_labels)).argmax()]
            if sweep >= _SWEEPS // 2:
                drawn.append(current)
    return normalised(topics @ maps.as_probabilities(np.array(drawn)).mean(axis=0) * _NAME_ODDS**named)


class _Maps:
    """A map gives each of M topics one of L labels."""

    def __init__(self, topics: np.ndarray, starts: np.ndarray, sets: np.ndarray, named: np.ndarray) -> None:
        lengths = np.diff(starts)
        is_labelled = sets.any(axis=1) & (lengths > 0)
        self._topics = topics[np.repeat(is_labelled, lengths)]
        self._sets, lengths = sets[is_labelled], lengths[is_labelled]
        self._allowed, self._firsts = np.repeat(self._sets, lengths, axis=0), lengths.cumsum() - lengths
        self._label_shares, self._topic_shares = normalised(self._sets.sum(axis=0) + 0.1), topics.mean(axis=0)
        n_named = named.sum(axis=0)
        self._where_named = normalised(named.T @ topics + _NAME_PRIOR * self._topic_shares)
        self._name_weights = _NAME_WEIGHT * n_named / (n_named + _NAME_HALF)

    def as_probabilities(self, maps: np.ndarray) -> np.ndarray:
        """(C, M, L) of each label given each topic, for (C, M) maps."""
        return (1 - _NOISE) * np.eye(len(self._label_shares))[maps] + _NOISE * self._label_shares

    def score(self, maps: np.ndarray) -> np.ndarray:
        """(C,) log likelihoods: no sentence has a label outside its set, each label has one, and names fit."""
        given_topic = self.as_probabilities(maps)
        allowed = self._topics @ given_topic * self._allowed
        inside = allowed.sum(axis=2, keepdims=True)
        log_unused = np.add.reduceat(np.log1p(-np.minimum(allowed / inside, 0.999)), self._firsts, axis=1)
        used = np.log(-np.expm1(np.minimum(log_unused, -1e-9))) * self._sets
        lifts = np.einsum("lm,cml->cl", self._where_named, given_topic) / (self._topic_shares @ given_topic)
        names = np.log(_NAME_IS_TELLING * lifts**self._name_weights + 1 - _NAME_IS_TELLING).sum(axis=1)
        return _SENTENCE_POWER * np.log(inside).sum(axis=(1, 2)) + _USE_POWER * used.sum(axis=(1, 2)) + names
