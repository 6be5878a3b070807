"""Names that tell the truth: words and phrases that are found in a document when its share of the topic is high.

A name's fidelity is the correlation, over documents, between the topic's share and the number of the name's terms that
the document holds.
"""

import re
from collections.abc import Collection, Sequence
from os.path import commonprefix
from typing import NamedTuple

import numpy as np
from scipy import sparse

from topicweft.phrases.encoded import PhraseCorpus, is_content_word
from topicweft.text.words import is_unspaced_word

SEPARATOR = ", "

_MOST_TERMS = 3
_FEWEST_DOCUMENTS = 3
_SHRINKAGE = 5  # a term that n of the topic's documents hold is trusted by n / (n + this)
_LEAST_GAIN = 0.02  # the share by which a third term must raise a name's fidelity
_WITH_A_SECOND = 0.88  # one term alone says little, so a second joins it if this share of the fidelity stays
_WEAKEST = 0.45  # alone, each term must have this share of the best one's fidelity
_RAREST = 0.3  # and be in this share as many of the topic's documents
_RELAXED = 0.5  # times those two, where a name would otherwise have one term
_NEARLY_AS_GOOD = 0.95  # the share of a name's fidelity that must stay when phrases replace its words
_AS_A_WHOLE = 0.86  # and when the phrase has the word in it, as "oil prices" has "prices"
_OFTEN = 0.35  # of the documents of one of its words
_FRAGMENT = 0.7  # a term is a fragment of a longer one that is in this share of its documents
_STEM, _ENDING = 4, 3  # forms of a word share this many first letters, and the shorter has at most this many more
_LEAST_RANGE = 1e-6  # shares that differ by less differ only by rounding


class Name(NamedTuple):
    terms: list[str]  # none if no term goes with the topic
    expected_fidelity: float  # in new documents: that in these, with rare terms trusted less


class Holdings:
    """Which documents hold each word and each phrase. A phrase is also held where it is part of a longer one."""

    def __init__(self, data: PhraseCorpus) -> None:
        terms = [*data.vocabulary, *data.phrase_list]
        self.word_counts = data.word_counts()
        phrases = data.phrase_counts() @ parts_of(data.phrase_list)
        self.held = sparse.csc_array(sparse.hstack([self.word_counts, phrases], format="csr") > 0, dtype=np.float32)
        self.columns = {term: column for column, term in reversed(list(enumerate(terms)))}  # a word before its copy

    def of(self, terms: Sequence[str]) -> sparse.csc_array:
        """(D, terms) ones and zeros. Every term must be known."""
        return self.held[:, [self.columns[term] for term in terms]]


def parts_of(phrases: list[str]) -> sparse.csr_array:
    """(P, P) ones where the column's phrase is the row's, or a run of its words."""
    numbers = {phrase: number for number, phrase in enumerate(phrases)}
    pairs = [
        (whole, numbers[part])
        for whole, words in enumerate(phrase.split(" ") for phrase in phrases)
        for first in range(len(words))
        for end in range(first + 1, len(words) + 1)
        if (part := " ".join(words[first:end])) in numbers
    ]
    rows, columns = np.array(pairs, dtype=np.int32).reshape(-1, 2).T
    return sparse.csr_array((np.ones(len(pairs), dtype=np.int32), (rows, columns)), shape=(len(phrases),) * 2)


def terms_of(name: str) -> list[str]:
    """Without the number that tells two topics of one name apart."""
    return list(dict.fromkeys(re.sub(r"( \(\d+\))+$", "", name).split(SEPARATOR)))


def fidelity(n_held: np.ndarray, shares: np.ndarray) -> float:
    """From how many of a name's terms each document holds, and its share of the topic. 0 if either never varies."""
    if not len(shares) or np.ptp(n_held) == 0 or np.ptp(shares) < _LEAST_RANGE:
        return 0.0
    return float(np.corrcoef(n_held, shares)[0, 1])


def choose_name(holdings: Holdings, shares: np.ndarray, listed: Sequence[str], skipped: Collection[str]) -> Name:
    """Up to three of a topic's `listed` terms, for their fidelity to its (D,) shares. `skipped` words say nothing."""
    if np.ptp(shares) < _LEAST_RANGE:
        return Name([], 0.0)
    candidates = _Candidates(holdings, shares, listed, skipped)
    chosen: list[int] = []
    reached = 0.0
    while len(chosen) < _MOST_TERMS:
        fidelities = candidates.fidelities_beside(chosen)
        if len(chosen) == 1 and fidelities.max() <= _WITH_A_SECOND * reached:
            candidates.relax()
            fidelities = candidates.fidelities_beside(chosen)
        if fidelities.max(initial=0) <= reached * (1 + _LEAST_GAIN if len(chosen) > 1 else _WITH_A_SECOND):
            break
        chosen.append(int(fidelities.argmax()))
        reached = fidelities.max()
    for place in range(len(chosen)):  # an early choice may be a poor one beside the later ones
        chosen[place] = int((fidelities := candidates.fidelities_beside(chosen[:place] + chosen[place + 1 :])).argmax())
        reached = fidelities.max()

    # Words are nearly always truer than phrases, which are rarer. But a phrase is easier to read.
    is_phrase = np.array([" " in term for term in candidates.terms], dtype=bool)
    for place in range(len(chosen)):
        fidelities = candidates.fidelities_beside(chosen[:place] + chosen[place + 1 :]) * is_phrase
        word = candidates.terms[chosen[place]]
        has_word = np.array([word in term.split(" ") for term in candidates.terms], dtype=bool)
        fidelities *= fidelities >= np.where(has_word, _AS_A_WHOLE, _NEARLY_AS_GOOD) * reached
        if not is_phrase[chosen[place]] and fidelities.any():
            chosen[place] = int(fidelities.argmax())
    chosen.sort(key=lambda one: -candidates.alone[one])
    return Name([candidates.terms[one] for one in chosen], float(reached))


class _Candidates:
    """The terms that one topic's name may have, and the sums from which the fidelity of any set of them follows."""

    def __init__(self, holdings: Holdings, shares: np.ndarray, listed: Sequence[str], skipped: Collection[str]) -> None:
        self.terms = [term for term in dict.fromkeys(listed) if len(term) > 1 and _content_words(term, skipped)]
        self._words = [_content_words(term, skipped) for term in self.terms]
        held = holdings.of(self.terms)
        spread, together = np.diff(held.indptr), (held.T @ held).toarray().astype(float)
        self._scatter = together - np.outer(spread, spread) / len(shares)

        # A rare term sways the shares of the few documents that hold it, and will not do as well in others.
        support = held.T @ np.minimum(shares / np.average(shares, weights=shares), 1)
        standardised = (shares - shares.mean()) / np.sqrt(len(shares) * shares.var())
        self._products = (held.T @ standardised) * support / (support + _SHRINKAGE)
        self.alone = self._products / _root(np.diag(self._scatter))
        self._is_fit = (self.alone > 0) & (spread >= _FEWEST_DOCUMENTS) & ~_fragments(self.terms, spread)
        self._is_passable = self._is_fit.copy()
        if self._is_fit.any():
            best = np.where(self._is_fit, self.alone, 0).argmax()
            # Phrases are rarer than words, and say more.
            rarest = _RAREST * support[best] * np.array([0.6 if " " in term else 1 for term in self.terms])
            margins = np.minimum(self.alone / (_WEAKEST * self.alone[best]), support / rarest)
            self._is_passable &= margins >= _RELAXED
            self._is_fit &= margins >= 1
        # Two words that often make one phrase would read as its pieces: "oil, prices".
        within = parts_of(self.terms).toarray().astype(float)
        together_in = (within * (spread[:, None] >= _OFTEN * spread)).T @ within
        self._are_pieces = together_in + together_in.T > 0
        self._repeats: dict[int, list[bool]] = {}

    def relax(self) -> None:
        """For a topic whose best term is far ahead of all others."""
        self._is_fit = self._is_passable

    def fidelities_beside(self, chosen: list[int]) -> np.ndarray:
        """Of the name that each term would make with those chosen, or 0 where it may not join them."""
        is_open = self._is_fit.copy()
        for one in chosen:
            if one not in self._repeats:
                self._repeats[one] = [_nearly_repeats(words, self._words[one]) for words in self._words]
            is_open[self._repeats[one]] = False
            is_open[self._are_pieces[one]] = False
        own, across = self._scatter[np.ix_(chosen, chosen)].sum(), self._scatter[chosen].sum(axis=0)
        deviations = _root(own + 2 * across + np.diag(self._scatter))
        return np.where(is_open, (self._products[chosen].sum() + self._products) / deviations, 0)


def _root(scatter: np.ndarray) -> np.ndarray:
    """A count that varies at all has a scatter of 0.5 or more."""
    return np.sqrt(np.maximum(scatter, 0.5))


def _fragments(terms: list[str], spread: np.ndarray) -> np.ndarray:
    """Which terms are seldom met outside a longer one, as "angeles" is."""
    wholes, parts = parts_of(terms).nonzero()
    is_fragment = np.zeros(len(terms), dtype=bool)
    is_fragment[parts[(wholes != parts) & (spread[wholes] >= _FRAGMENT * spread[parts])]] = True
    return is_fragment


def _content_words(term: str, skipped: Collection[str]) -> list[str]:
    return [word for word in re.split("[ -]", term) if is_content_word(word, skipped)]


def _nearly_repeats(words: list[str], others: list[str]) -> bool:
    """Whether two terms share a word, or have forms of one, such as "study" and "studies"."""
    return any(_are_forms(word, other) for word in words for other in others)


def _are_forms(one: str, other: str) -> bool:
    """Judged by spelling alone, so that it serves every language. A false alarm only costs a name one candidate."""
    short, long = sorted((one, other), key=len)
    if is_unspaced_word(long):
        return short in long
    shared = len(commonprefix([short, long]))  # noqa: RUF071 (letters, not paths)
    if shared == len(short):
        return shared >= _STEM or long[shared:] in ("", "s", "es", "'s")
    return shared >= _STEM and len(short) - shared <= _ENDING
