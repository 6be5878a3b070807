"""Which terms can stand alone in a name, judged by how the documents of each topic use them."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from topicweft.phrases.encoded import PhraseCorpus
from topicweft.text.word_classes import COUNTS, LOOSE, SPEECH, VAGUE, words_in
from topicweft.text.words import Tokenizer

_FEWEST_USES = 4
_SAME_NEIGHBOUR = 0.62  # the share of its uses over which a term is a piece of one longer expression
_LEANING = 0.85  # or it only qualifies the next word, as "Iraqi" and "federal" do
_MANY_GAPS = 0.6  # that last test needs a language in which fewer words than this stand beside the next content word
_NO_NOUN = re.compile(r"..[^e]ed$|(?:al|e|[cn]t|ng|[dhsr])ly$")


class Vagueness:
    """Tells the terms that could be in a text on any subject."""

    def __init__(self, tokenizer: Tokenizer, stop_words: Collection[str]) -> None:
        self._tokenizer, self._counts = tokenizer, words_in(COUNTS, tokenizer.languages)
        words = self._counts.union(*(words_in(one, tokenizer.languages) for one in (VAGUE, SPEECH, LOOSE)))
        self.words = words.union(map(tokenizer.usage.forms.get, words, words))
        self._verbs = frozenset(tokenizer.usage.verbs)
        self._empty = self.words.union(stop_words)

    def is_vague(self, term: str) -> bool:
        """A name of several words never is, whatever they are: "Big Brother"."""
        words = term.split(" ")
        if not (self._empty.issuperset(words) or words[0] in self._counts or words[-1] in self._counts):
            return False
        return len(words) == 1 or not self._tokenizer.printed(term).split(" ")[-1][0].isupper()

    def is_verbal(self, term: str) -> bool:
        """Whether it is a verb or a piece of a clause, such as "cut" or "patients underwent"."""
        words = term.split(" ")
        return words[-1] in self._verbs and self._tokenizer.printed(term).split(" ")[-1].islower()

    def can_name(self, term: str) -> bool:
        """Nor can a symbol such as "mg" name a subject, or an English adverb or participle."""
        is_bare = " " not in term and self._tokenizer.printed(term).islower()
        if (
            is_bare
            and term.isascii()
            and (len(term) <= 2 or (self._tokenizer.language == "en" and _NO_NOUN.search(term)))
        ):
            return False
        return not self.is_vague(term)


def find_pieces(data: PhraseCorpus, largest: np.ndarray, candidates: Sequence[Sequence[str]]) -> list[set[str]]:
    """Each topic's candidates that are fragments in the documents whose (D,) `largest` topic it is."""
    terms, n_words = [*data.vocabulary, *data.phrase_list], len(data.vocabulary)
    columns = {term: column for column, term in reversed(list(enumerate(terms)))}
    pairs = [(topic, columns[term]) for topic, own in enumerate(candidates) for term in own]
    numbers = np.full((len(candidates), len(terms)), -1, dtype=np.int32)
    numbers[tuple(np.array(pairs, dtype=int).reshape(-1, 2).T)] = np.arange(len(pairs))

    # Each use of a candidate, as its number and the words that it spans.
    topics = np.repeat(largest, np.diff(data.word_starts))
    of_words, of_phrases = numbers[topics, data.words], numbers[topics[data.spans[:, 0]], n_words + data.phrases]
    places, spans = np.flatnonzero(of_words >= 0), data.spans[of_phrases >= 0]
    used = np.append(of_words[places], of_phrases[of_phrases >= 0])
    firsts, ends, is_word = (
        np.append(places, spans[:, 0]),
        np.append(places + 1, spans[:, 1]),
        np.arange(len(used)) < len(places),
    )
    uses = np.bincount(used, minlength=len(pairs))

    # Function words are gone, so within a phrase a word's neighbour is the next one, whatever stood between them.
    joined, is_inside = np.append(data.joined, False), np.ones(len(data.words) + 1, dtype=bool)
    is_inside[data.unit_starts()] = False
    most = np.zeros(len(pairs))
    for joints, before in (firsts, True), (ends, False):
        beside = joined[joints] | is_inside[joints]
        neighbours = data.words[joints[beside] - before]
        keys, seen = np.unique(used[beside].astype(np.int64) * n_words + neighbours, return_counts=True)
        np.maximum.at(most, keys // n_words, seen)
    is_piece = most > _SAME_NEIGHBOUR * uses
    if joined.mean() < _MANY_GAPS:
        is_piece |= np.bincount(used, joined[ends] & is_word, len(pairs)) > _LEANING * uses
    pieces: list[set[str]] = [set() for _ in candidates]
    for number in np.flatnonzero(is_piece & (uses >= _FEWEST_USES)).tolist():
        pieces[pairs[number][0]].add(terms[pairs[number][1]])
    return pieces
