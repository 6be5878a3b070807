"""The steps of an edit. Each turns a model's answers about some text into new ones, so nothing is fitted again."""

from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, NonNegativeInt
from scipy import sparse
from scipy.special import expit, softmax

from topicweft.arrays.ragged import owners
from topicweft.models.base import DROPPED
from topicweft.models.editing.text import Placing, Text
from topicweft.models.phrase.base import PhraseModel, as_shares

Chance = Annotated[float, Field(gt=0, lt=1)]
Count = Annotated[float, Field(ge=0, allow_inf_nan=False)]

_EVIDENCE = 4.0  # a text's verdict as a whole counts as so many more words, which holds a short text to one half
_PASSES = 8
_BACKGROUND = 0.1  # the weight of all topics' words beside a text's own topics'
_CELLS = 4_000_000


class _Step(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Regrouping(_Step):
    """Each new topic is the sum of a group of old ones. A topic that is in no group is dropped."""

    kind: Literal["regroup"] = "regroup"
    groups: list[Annotated[list[NonNegativeInt], Field(min_length=1)]]

    def sources(self, n_topics: int) -> list[list[int]]:
        """For each new topic, the old ones that its text comes from."""
        return self.groups

    def is_sound(self, n_topics: int, n_words: int) -> bool:
        used = [topic for group in self.groups for topic in group]
        return len(set(used)) == len(used) and max(used, default=n_topics) < n_topics

    def apply(self, placing: Placing, text: Text) -> Placing:
        numbers = np.full(placing.shares.shape[1], DROPPED)
        for number, group in enumerate(self.groups):
            numbers[group] = number
        shares, posteriors = (
            np.column_stack([table[:, group].sum(axis=1) for group in self.groups]) for table in placing[:2]
        )
        dropped = placing.shares[:, numbers == DROPPED].max(axis=1, initial=0)
        return placing._replace(
            shares=shares,
            posteriors=posteriors,
            topics=np.where(placing.topics < 0, placing.topics, numbers[np.maximum(placing.topics, 0)]),
            largest_dropped=np.maximum(placing.largest_dropped, dropped),
        )


class Split(_Step):
    """A model of two topics within one. The first half keeps the topic's number, and the second comes last."""

    kind: Literal["split"] = "split"
    topic: NonNegativeInt
    words: list[NonNegativeInt]  # places in the vocabulary
    weights: list[Count]  # the share of each word's uses that are the topic's
    chances: list[Chance]  # that a use of each is the first half's, if the halves were of one size
    first: Chance  # the first half's share of the topic

    def sources(self, n_topics: int) -> list[list[int]]:
        return [[topic] for topic in (*range(n_topics), self.topic)]

    def is_sound(self, n_topics: int, n_words: int) -> bool:
        is_even = len(self.words) == len(self.weights) == len(self.chances)
        return is_even and self.topic < n_topics and max(self.words, default=n_words) < n_words

    def apply(self, placing: Placing, text: Text) -> Placing:
        of_units = self.first_parts(text.counts, np.full(text.n_units, self.first))
        if text.by_sentence:
            own = placing.posteriors[:, self.topic] + 1e-12
            sums = text.by_document(np.column_stack([own * of_units, own]))
            of_sentences, of_documents = of_units, (sums[:, 0] + 1e-30 * self.first) / (sums[:, 1] + 1e-30)
        else:
            of_sentences, of_documents = self.first_parts(text.sentence_counts, of_units[text.documents]), of_units
        moves = (placing.topics == self.topic) & (of_sentences < 0.5)
        return placing._replace(
            shares=self._divided(placing.shares, of_documents),
            posteriors=self._divided(placing.posteriors, of_sentences),
            topics=np.where(moves, placing.shares.shape[1], placing.topics),
        )

    def first_parts(self, counts: sparse.csr_array, priors: np.ndarray) -> np.ndarray:
        """The first half's part of the topic in each row of (texts, V) counts, by EM."""
        own, chances = sparse.csr_array(counts[:, self.words] * np.array(self.weights)), np.array(self.chances)
        rows, lengths, priors = owners(own.indptr), own.sum(axis=1), np.clip(priors, 1e-6, 1 - 1e-6)
        parts = verdicts = expit(own @ np.log(chances / (1 - chances)) + np.log(priors / (1 - priors)))
        for _ in range(_PASSES):
            start = np.clip(parts, 0.02, 0.98)[rows]
            first, second = start * chances[own.indices], (1 - start) * (1 - chances[own.indices])
            uses = np.bincount(rows, own.data * first / (first + second), len(priors))
            parts = (uses + _EVIDENCE * verdicts) / (lengths + _EVIDENCE)
        return parts

    def _divided(self, table: np.ndarray, parts: np.ndarray) -> np.ndarray:
        divided = np.column_stack([table, table[:, self.topic] * (1 - parts)])
        divided[:, self.topic] *= parts
        return divided


class Addition(_Step):
    """New topics, which come last. One takes a whole unit, if it explains the words far better than the old ones do."""

    kind: Literal["add"] = "add"
    words: list[NonNegativeInt]  # places in the vocabulary
    uses: list[list[Count]]  # of each word, in each new topic's text
    least_gains: list[tuple[FiniteFloat, FiniteFloat]]  # for each, to take a unit that no old topic fits, or any other

    def sources(self, n_topics: int) -> list[list[int]]:
        return [*([topic] for topic in range(n_topics)), *([] for _ in self.uses)]

    def is_sound(self, n_topics: int, n_words: int) -> bool:
        is_even = {len(row) for row in self.uses} == {len(self.words)} and len(self.uses) == len(self.least_gains)
        return is_even and max(self.words, default=n_words) < n_words

    def apply(self, placing: Placing, text: Text) -> Placing:
        uses = np.zeros((len(self.uses), len(text.vocabulary)))
        uses[:, self.words] = self.uses
        gains = Gains(text).of(uses)
        is_taken = takes(gains, np.array(self.least_gains), text, placing) >= 0
        chances, moves = (softmax(gains * text.lengths[:, None], axis=1) * is_taken[:, None]), is_taken[text.units]
        moves &= placing.topics >= 0
        new = chances[text.units] * moves[:, None]

        # A document gives up each old topic's share as far as the sentences that had it are taken.
        old = (placing.posteriors + 1e-12) * (placing.topics != -1)[:, None]
        lost = text.by_document(old * moves[:, None]) / np.maximum(text.by_document(old), 1e-300)
        is_found = (text.by_document(moves) > 0) & (text.by_document(placing.known_words) == 0)
        lost[is_found] = 1
        freed = np.where(lost.min(axis=1) > 1 - 1e-9, 1, (placing.shares * lost).sum(axis=1))
        words = np.maximum(np.diff(text.tokens.sentence_starts), 1)
        return Placing(
            np.hstack([placing.shares * (1 - lost), freed[:, None] * as_shares(text.by_document(new))]),
            np.hstack([placing.posteriors * ~moves[:, None], new]),
            np.where(moves, placing.shares.shape[1] + new.argmax(axis=1), placing.topics),
            np.where(moves & (placing.known_words == 0), words, placing.known_words),
            placing.misfits & ~is_found,
            placing.largest_dropped * (freed < 1),
            placing.is_settled | moves,
        )


Step = Annotated[Regrouping | Split | Addition, Field(discriminator="kind")]


class Gains:
    """By how much new topics explain each unit's content words better than the fitted model does, in nats a word."""

    def __init__(self, text: Text) -> None:
        fitted, is_content = text.fitted, text.are_content(text.vocabulary)
        old = fitted.word_topics_ if isinstance(fitted, PhraseModel) else fitted.topic_terms()[1]
        assert old is not None
        topics = np.zeros((len(is_content), fitted.n_topics_), dtype=np.float32)
        topics[: old.shape[1]] = as_shares(old * is_content[: old.shape[1]]).T
        usual = topics @ fitted.topic_shares_
        # A word that the fit never saw is taken to be half as common as its rare ones.
        self._usual = np.maximum(usual, np.quantile(usual[usual > 0], 0.1) / 2)
        self.counts = sparse.csr_array(text.counts * is_content)
        self.counts.eliminate_zeros()
        self._rows, self._lengths = owners(self.counts.indptr), np.maximum(text.lengths, 1)
        shares, words = text.unit_shares(text.placing), self.counts.indices
        shares = np.where((text.fits_none | ~shares.any(axis=1))[:, None], fitted.topic_shares_, shares)
        blocks = np.array_split(np.arange(len(words)), 1 + len(words) * topics.shape[1] // _CELLS)
        own = np.concatenate([np.einsum("ik,ik->i", shares[self._rows[i]], topics[words[i]]) for i in blocks])
        own = np.where(usual[words] > 0, own, self._usual[words])
        self._old = (1 - _BACKGROUND) * own + _BACKGROUND * self._usual[words]

    def of(self, uses: np.ndarray, members: np.ndarray | None = None) -> np.ndarray:
        """(units, N), from (N, V) uses. A unit's words are left out of the topic among whose `members` it is."""
        words, gains = self.counts.indices, []
        for topic, row in enumerate(uses):
            is_own = np.zeros(len(words), dtype=bool) if members is None else members[self._rows] == topic
            others = np.maximum(row[words] - self.counts.data * is_own, 0)
            novelty = max(np.count_nonzero(row), 1)  # Witten and Bell's weight for words that are not yet seen
            new = (others + novelty * self._usual[words]) / (row.sum() + novelty)
            gains.append(np.bincount(self._rows, self.counts.data * np.log(new / self._old), len(self._lengths)))
        return np.column_stack(gains) / self._lengths[:, None]


def free_units(text: Text, placing: Placing) -> np.ndarray:
    """(units,) bool: those that a new topic may take. The text of a dropped or an added topic stays where it is."""
    has_words = text.by_unit(text.placing.known_words) > 0
    is_dropped = placing.topics == DROPPED if text.by_sentence else placing.is_dropped
    return text.is_answer & ~(is_dropped & has_words) & (text.by_unit(placing.is_settled) == 0)


def takes(gains: np.ndarray, least_gains: np.ndarray, text: Text, placing: Placing) -> np.ndarray:
    """(units,) the new topic that takes each, or -1."""
    best = gains.argmax(axis=1)
    is_enough = gains.max(axis=1) > least_gains[best, np.where(text.fits_none, 0, 1)]
    return np.where(is_enough & free_units(text, placing), best, -1)
