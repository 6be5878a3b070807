"""Learn from a corpus which of its words are forms of one term, and how it writes each term."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import filterfalse
from typing import Any

import numpy as np

from topicweft.arrays.ragged import members, offsets
from topicweft.text.counting import number_runs
from topicweft.text.inflections import inflection_keys
from topicweft.text.tokens import ALL_CAPITALS, INITIAL_CAPITAL, Tokens
from topicweft.text.words import is_plain_word

_EVIDENCE = 5  # uses of a form, before it is held apart from the others
_OTHER_CASE = 0.6  # between two forms' shares of capitals: "Windows" is no plural of "window"
_ACRONYM = 0.05  # the share of a function word's uses that are in capitals; stress alone gives fewer
_VERBAL = 0.2  # the share of an -ing form's uses that must show it to be a verb, as those of "parking" do not
_BEFORE_ING = "am is are was were be been i'm we're they're you're he's she's it's not keep keeps kept when while by"
_BEFORE_A_VERB = "to i you we they he she who can can't could will won't would should must may might not don't didn't"
_OBJECTS = "the a an my our your his her their its it them me us him this these up out"
_MOSTLY_VERB, _MOSTLY_IN_NAMES = 0.5, 0.65
_POSSESSIVE = 0.3  # the weight of such a use, in choosing the form to show
_UNTELLING = 0.01  # and of a use whose capitals say nothing
_CAPITAL = 0.5  # and of any other capital, since people add more of them than they leave out
_IN_A_NAME = 0.1  # and of a word's use in a longer name, since "Champions League" does not make "league" one


def with_forms(tokens: Tokens, function_words: Collection[str], stop_words: Collection[str] = ()) -> Tokens:
    """The tokens with each word's inflections and possessives as one type: the commonest of them.

    Function words stay as they are. The forms of any other of the `stop_words` count as that word.
    """
    tokenizer, types = tokens.tokenizer, tokens.types
    uses = np.bincount(tokens.ids, minlength=len(types)).tolist()
    weights = {
        word: n * _POSSESSIVE if word.endswith("'s") else n
        for word, n in zip(types, uses, strict=True)
        if word not in function_words and (word.isalpha() or is_plain_word(word.removesuffix("'s")))
    }
    weights |= {word: np.inf for word in stop_words if word not in function_words and " " not in word}
    words = sorted(sorted(weights), key=weights.__getitem__, reverse=True)
    # Stemmers do not know the plural of an acronym.
    singulars = {one.lower(): one[:-1].lower() for one in tokens.spellings if one[-1] == "s" and one[:-1].isupper()}
    singulars = {word: one for word, one in singulars.items() if len(one) > 1 and one.isalpha() and one in weights}
    keys = inflection_keys(list(map(singulars.get, words, words)), tokenizer.language, weights)

    forms, differ = dict(zip(words, words, strict=True)), _Differences(tokens)
    commonest, others = dict(zip(reversed(keys), reversed(words), strict=True)), defaultdict[str, list[str]](list)
    for word, key in zip(words, keys, strict=True):
        if word != commonest[key]:
            forms[word] = next((head for head in (commonest[key], *others[key]) if not differ(word, head)), word)
            others[key] += [word] * (forms[word] == word)
    acronyms = _acronyms(tokens, set(function_words).difference(stop_words))
    forms |= {word: word for word in [*sorted(function_words), *acronyms, *types] if word not in forms}
    return tokens.read_by(tokenizer.knowing(forms=forms))


class _Differences:
    """Tells whether the text uses two forms as different words."""

    def __init__(self, tokens: Tokens) -> None:
        def count(where: np.ndarray) -> dict[str, int]:
            return dict(zip(tokens.types, np.bincount(tokens.ids[where], minlength=len(tokens.types)).tolist()))  # noqa: B905

        self._language = tokens.tokenizer.language
        self._telling = count(tokens.case_tells)
        self._capitals = count(tokens.case_tells & (tokens.case & INITIAL_CAPITAL > 0))
        self._uses, self._verbal = (
            count(np.ones(len(tokens.ids), dtype=bool)),
            count(_is_between(tokens, _BEFORE_ING, f"{_OBJECTS} to")),
        )

    def __call__(self, one: str, other: str) -> bool:
        one, other = one.removesuffix("'s"), other.removesuffix("'s")
        if self._language == "en" and self._is_noun_in_ing(one) != self._is_noun_in_ing(other):
            return True
        # German gives capitals to all nouns, and to adjectives in names.
        if self._language == "de" or min(self._telling.get(one, 0), self._telling.get(other, 0)) < _EVIDENCE:
            return False
        return (
            abs(self._capitals[one] / self._telling[one] - self._capitals[other] / self._telling[other]) > _OTHER_CASE
        )

    def _is_noun_in_ing(self, word: str) -> bool:
        word = word.removesuffix("s")
        if not word.endswith("ing") or not set(word[:-3]) & set("aeiouy") or f"{word}ing" in self._uses:
            return False
        n_uses = self._uses.get(word, 0) + self._uses.get(f"{word}s", 0)
        return n_uses >= _EVIDENCE and self._verbal.get(word, 0) < _VERBAL * n_uses


def _is_between(tokens: Tokens, before: str, after: str) -> np.ndarray:
    """(N,) bool: the tokens that follow one of the words `before`, or precede one of those `after`."""

    def is_among(words: str) -> np.ndarray:
        numbers = [tokens.type_numbers.get(word, -1) for word in words.split()]
        return np.isin(np.arange(len(tokens.types)), numbers)[tokens.ids]

    return (np.roll(is_among(before), 1) & tokens.joined) | np.roll(is_among(after) & tokens.joined, -1)


def _is_in_name(tokens: Tokens) -> np.ndarray:
    """(N,) bool: the tokens with a capital that stand beside another."""
    is_capital = tokens.case & INITIAL_CAPITAL > 0
    return is_capital & ((np.roll(is_capital, 1) & tokens.joined) | np.roll(is_capital & tokens.joined, -1))


def _acronyms(tokens: Tokens, function_words: Collection[str]) -> list[str]:
    """Such as "US" and "WHO": function words that are often in capitals where their neighbours are not."""
    is_upper = tokens.case & ALL_CAPITALS > 0
    alone = is_upper & ~(np.roll(is_upper, 1) & tokens.joined) & ~np.roll(is_upper & tokens.joined, -1)
    n_alone, uses = (np.bincount(ids, minlength=len(tokens.types)) for ids in (tokens.ids[alone], tokens.ids))
    found = (tokens.types[word] for word in np.flatnonzero(n_alone >= np.maximum(_EVIDENCE, _ACRONYM * uses)))
    return [word.upper() for word in found if word in function_words and 2 <= len(word) <= 3 and word.isalpha()]


def with_word_kinds(tokens: Tokens, words: Collection[str]) -> Tokens:
    """The tokens, with a tokenizer that knows which of these words are mostly verbs, or parts of names."""
    if tokens.spelled is None:
        return tokens
    wanted, language = set(words), tokens.tokenizer.language

    def mostly(marked: np.ndarray, counted: np.ndarray, share: float) -> list[str]:
        n_marked, n = (np.bincount(tokens.ids[one], minlength=len(tokens.types)) for one in (marked & counted, counted))
        found = map(tokens.types.__getitem__, np.flatnonzero((n >= _EVIDENCE) & (n_marked > share * n)).tolist())
        return sorted(wanted.intersection(found))

    kinds, is_capital = {}, tokens.case & INITIAL_CAPITAL > 0
    if language != "de":  # where every noun has a capital
        tells = tokens.case_tells | np.roll(tokens.case_tells & tokens.joined & is_capital, -1)
        kinds["name_parts"] = mostly(_is_in_name(tokens), tells, _MOSTLY_IN_NAMES)
    if language == "en":
        is_past = np.array([one.endswith("ed") and one[-3:] != "eed" for one in tokens.spellings], dtype=bool)
        is_verb = (is_past[tokens.spelled] | _is_between(tokens, _BEFORE_A_VERB, _OBJECTS)) & ~is_capital
        kinds["verbs"] = mostly(is_verb, tokens.case_tells, _MOSTLY_VERB)
    return tokens.read_by(tokens.tokenizer.knowing(**kinds))


def with_written_forms(tokens: Tokens, words: Collection[str], *occurrences: Any) -> Tokens:
    """The tokens, with a tokenizer that prints these words as the text writes them.

    `occurrences` are a list of phrases, the (M,) numbers of those that were found, and their (M, 2) spans.
    """
    if tokens.spelled is None:
        return tokens
    written = _written_words(tokens, tokens.spelled, words)
    if occurrences:
        written = _written_phrases(tokens, tokens.spelled, written, *occurrences) | written
    return tokens.read_by(tokens.tokenizer.knowing(written={term: one for term, one in written.items() if one != term}))


def _written_words(tokens: Tokens, spelled: np.ndarray, words: Collection[str]) -> dict[str, str]:
    """The usual spelling of each of the words. Its other forms play no part."""
    is_capital = tokens.case & INITIAL_CAPITAL > 0
    in_name = _is_in_name(tokens)
    weights = np.bincount(
        spelled,
        np.where(tokens.case_tells, np.where(in_name, _IN_A_NAME, np.where(is_capital, _CAPITAL, 1)), _UNTELLING),
        len(tokens.spellings),
    )
    best, lower = dict(zip(tokens.spellings, weights.tolist(), strict=True)), tokens.tokenizer.lower
    written = dict(zip(words, words, strict=True))
    for spelling in filterfalse(str.islower, tokens.spellings):
        if (word := lower(spelling)) in written and best[spelling] > best.get(word, 0):
            written[word], best[word] = spelling if "." in word else spelling.rstrip(".'"), best[spelling]
    return written


def _written_phrases(
    tokens: Tokens,
    spelled: np.ndarray,
    words: dict[str, str],
    phrase_list: Sequence[str],
    phrases: np.ndarray,
    spans: np.ndarray,
) -> dict[str, str]:
    """The usual wording of each phrase that was found. One that only opens sentences starts as its first word does."""
    if not len(phrases):
        return {}
    places = members(spans.ravel(), np.arange(0, spans.size, 2))
    wordings = number_runs(spelled[places], offsets(spans[:, 1] - spans[:, 0]))
    is_possessive = np.array([one.endswith("'s") for one in tokens.spellings])[spelled[spans[:, 1] - 1]]
    weights = np.where(
        tokens.case_tells[spans[:, 0]],
        np.where(tokens.case[spans[:, 0]], _CAPITAL, 1),
        np.where(tokens.case_tells[spans[:, 1] - 1], 0.1, _UNTELLING),
    )
    totals = np.bincount(wordings, weights * np.where(is_possessive, _POSSESSIVE, 1))[wordings]
    order = np.lexsort((wordings, -totals, phrases))
    written = {}
    for best in order[np.diff(phrases[order], prepend=-1) > 0].tolist():
        pieces = [tokens.spellings[piece] for piece in spelled[slice(*spans[best])].tolist()]
        first = spans[best, 0]
        if (
            not tokens.case_tells[first]
            and words.get(tokens.types[tokens.ids[first]], "").islower()
            and pieces[-1].islower()
        ):
            pieces[0] = tokens.tokenizer.lower(pieces[0])
        text = "".join(piece if piece.endswith("'") else f"{piece} " for piece in pieces).rstrip()
        written[phrase_list[phrases[best]]] = text if "." in pieces[-1][:-1] else text.removesuffix(".")
    return written
