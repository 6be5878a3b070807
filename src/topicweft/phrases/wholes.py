"""Turn frequent runs of words into whole phrases: cross function words, keep names entire, and drop the fragments."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from topicweft.phrases.encoded import is_content_word
from topicweft.phrases.matching import match_phrases
from topicweft.text.stop_words import function_words_of
from topicweft.text.tokens import INITIAL_CAPITAL, Tokens
from topicweft.text.word_classes import ARTICLES, CONJUNCTIONS, LINKS, LOOSE, SPEECH, words_in

_BOUND = 0.6  # the share of its uses that ties a word or a phrase to one neighbour
_IN_A_NAME = 0.25  # the share that is enough for a longer name beside the shorter
_HARDLY_ALONE = 0.85
_VARIOUS = 3  # names
_OVER_CHANCE = 5  # times as often as the link alone would bring two words together
_TIED = 0.07  # of the uses of those two words, as a geometric mean
_FEWEST_USES = 4  # with fewer, the same neighbour may be chance
_EVIDENCE = 20  # uses of a word, to tell how it is used
_MOST_ROUNDS = 6


class Roles(NamedTuple):
    """Of each token."""

    in_phrase: np.ndarray  # it may be at the end of a phrase: a content word, or a function word in a name
    in_name: np.ndarray  # it has a capital that its place does not explain
    is_link: np.ndarray  # such as "of", straight after a word
    is_and: np.ndarray


def roles_of(tokens: Tokens, stop_words: Collection[str]) -> Roles:
    """A function word with a capital inside a sentence is part of a name, as in "Theresa May"."""
    assert tokens.spelled is not None
    function_words, languages = function_words_of(tokens.tokenizer), tokens.tokenizer.languages
    loose = words_in(SPEECH, languages) | words_in(LOOSE, languages)
    is_content = np.array([is_content_word(word, stop_words) for word in tokens.types], dtype=bool)[tokens.ids]
    # A lone letter, such as "I", has a capital anywhere. An initial has a full stop too.
    may_name = np.array([word in function_words and word.isalpha() for word in tokens.types], dtype=bool)
    is_loose = np.array([one.lower() in loose for one in tokens.spellings], dtype=bool)[tokens.spelled]
    is_letter = np.array([len(one) == 1 for one in tokens.spellings], dtype=bool)[tokens.spelled]
    is_capital = tokens.case & INITIAL_CAPITAL > 0
    in_name = is_capital & tokens.case_tells
    # Where its place explains a capital, the word's other uses decide.
    n_names, n_lower = (np.bincount(tokens.ids[one], minlength=len(tokens.types)) for one in (in_name, ~is_capital))
    in_name |= is_capital & (n_names > n_lower)[tokens.ids]
    in_phrase = (is_content & ~is_loose) | (may_name[tokens.ids] & in_name & ~is_letter)
    return Roles(in_phrase, in_name, _is_among(tokens, LINKS), _is_among(tokens, CONJUNCTIONS))


def _is_among(tokens: Tokens, word_class: dict[str, str]) -> np.ndarray:
    words = words_in(word_class, tokens.tokenizer.languages)
    return np.array([word in words for word in tokens.types], dtype=bool)[tokens.ids] & tokens.joined


def linked_phrases(tokens: Tokens, roles: Roles, min_support: int) -> dict[str, float]:
    """Two words with a link between them, as in "proyecto de ley" or "Belt and Road", if they belong together."""
    ids, n_types, is_link, is_and = tokens.ids, len(tokens.types), roles.is_link, roles.is_and
    is_end = np.append(roles.in_phrase & tokens.joined, [False, False])
    uses, uses_in_names = (np.bincount(one, minlength=n_types) for one in (ids, ids[roles.in_name]))
    found = {}
    for length, opens in (1, is_link | is_and), (2, is_link & np.roll(_is_among(tokens, ARTICLES), -1)):
        places = np.flatnonzero(opens & np.roll(roles.in_phrase, 1))
        places = places[is_end[places + length]]
        left, right = ids[places - 1].astype(np.int64), ids[places + length].astype(np.int64)
        link = _numbered(ids[places].astype(np.int64) * n_types + ids[places + length - 1])
        before, after = _numbered(link * n_types + left), _numbered(link * n_types + right)
        _, firsts, own, seen = np.unique(before * n_types + right, True, True, True)
        is_name = np.bincount(own, roles.in_name[places - 1] & roles.in_name[places + length]) > _BOUND * seen
        chance = (
            np.bincount(before)[before[firsts]] * np.bincount(after)[after[firsts]] / np.bincount(link)[link[firsts]]
        )
        ends = np.stack([left[firsts], right[firsts]])
        rarer, commoner = np.sort(np.maximum(np.where(is_name, uses_in_names[ends], uses[ends]), seen), axis=0)
        tie = seen / np.sqrt(rarer * commoner)
        is_bound = (seen >= _BOUND * rarer) & (seen >= _FEWEST_USES)
        # "And" joins any two things of a kind, so it takes more to make them one.
        is_pair = is_bound & (tie >= np.where(is_name, _TIED, _BOUND))
        is_term = (is_bound | (seen >= _OVER_CHANCE * chance)) & (tie >= _TIED)
        kept = np.where(is_and[places[firsts]], is_pair, is_term) & (seen >= min_support) & (ends[0] != ends[1])
        for place, score in zip(places[firsts[kept]].tolist(), (tie * np.log(seen))[kept].tolist(), strict=True):
            found[" ".join(tokens.types[word] for word in ids[place - 1 : place + length + 1])] = score
    return found


def _numbered(keys: np.ndarray) -> np.ndarray:
    return np.unique(keys, return_inverse=True)[1].astype(np.int64)


def whole_phrases(
    tokens: Tokens, roles: Roles, scores: dict[str, float], min_support: int, max_words: int
) -> dict[str, float]:
    """Extend each phrase by a word that is mostly beside it, and judge what is left of its uses again.

    A phrase goes if it is still a fragment, or if its ends are function words that the text seldom gives a capital.
    """
    scores, dropped = _without_padded_names(tokens, roles, scores), set[str]()
    for _ in range(_MOST_ROUNDS):
        phrases = list(scores)
        found, spans = match_phrases(tokens, phrases)
        uses, ends = np.bincount(found, minlength=len(phrases)), (spans - [0, 1]).T
        has_ends, is_all_name = (
            np.bincount(found, one[ends].all(axis=0), len(uses)) > _BOUND * uses
            for one in (roles.in_phrase, roles.in_name)
        )
        bad, longer = {phrases[number] for number in np.flatnonzero(~has_ends)}, {}
        for step, own_ends in zip((-1, 1), ends, strict=True):
            for number, words, n_uses, is_name in _neighbours(tokens, roles, found, own_ends, step):
                phrase, share = phrases[number], n_uses / uses[number]
                is_bound = share > _BOUND and n_uses >= (2 if is_name else _FEWEST_USES)
                is_longer_name = is_name and is_all_name[number] and share >= _IN_A_NAME and n_uses >= min_support
                if not has_ends[number] or not (is_bound or (is_longer_name and " " not in words)):
                    continue
                whole = f"{words} {phrase}" if step < 0 else f"{phrase} {words}"
                fits = whole.count(" ") < max_words
                if fits and whole not in dropped:
                    longer[whole] = scores[phrase]
                if is_bound and (uses[number] - n_uses < min_support or not fits):
                    bad.add(phrase)
        if not bad and longer.keys() <= scores.keys():
            break
        dropped |= {phrase for phrase, n in zip(phrases, uses.tolist(), strict=True) if n and phrase in bad}
        scores = {phrase: score for phrase, score in (longer | scores).items() if phrase not in bad}
    loose = _tails(tokens, roles, len(phrases), found, spans) | _qualifiers(tokens, roles, len(phrases), found, spans)
    dropped = {phrases[number] for number in np.flatnonzero(loose)}
    return {phrase: score for phrase, score in scores.items() if phrase not in dropped}


def _without_padded_names(tokens: Tokens, roles: Roles, scores: dict[str, float]) -> dict[str, float]:
    """Without those such as "met Theresa May", which are a name of several words and a common word beside it."""
    phrases = list(scores)
    found, spans = match_phrases(tokens, phrases)
    uses, padded = np.bincount(found, minlength=len(phrases)), set[str]()
    for edge, step in (spans[:, 0], 1), (spans[:, 1] - 1, -1):
        is_long = spans[:, 1] - spans[:, 0] > 2
        is_padded = ~roles.in_name[edge] & roles.in_name[edge + step] & roles.in_name[spans.sum(axis=1) - 1 - edge]
        for number in np.flatnonzero(np.bincount(found, is_long & is_padded, len(uses)) > _BOUND * uses):
            if " ".join(phrases[number].split(" ")[::step][1:][::step]) in scores:
                padded.add(phrases[number])
    return {phrase: score for phrase, score in scores.items() if phrase not in padded}


def _tails(tokens: Tokens, roles: Roles, n_phrases: int, found: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Which phrases are hardly ever anything but a piece of various names, as "Group Inc" and "US Department" are."""
    firsts, ends = spans.T
    runs_back = tokens.joined[firsts] & roles.in_name[firsts] & roles.in_name[firsts - 1]
    pairs = np.unique(found[runs_back].astype(np.int64) * len(tokens.types) + tokens.ids[firsts[runs_back] - 1])
    uses, n_names = (np.bincount(one, minlength=n_phrases) for one in (found, pairs // len(tokens.types)))
    is_tail = (np.bincount(found, runs_back, n_phrases) > _HARDLY_ALONE * uses) & (n_names >= _VARIOUS)
    runs_on = (
        roles.in_name[ends - 1] & np.append(roles.is_link & np.roll(roles.in_name & tokens.joined, -1), False)[ends]
    )
    return is_tail | (np.bincount(found, runs_on, n_phrases) > _HARDLY_ALONE * uses)


def _qualifiers(tokens: Tokens, roles: Roles, n_phrases: int, found: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Which phrases end in a word that waits for another, as "left ventricular" and "world's largest" do."""
    goes_on = np.roll(roles.in_phrase & tokens.joined, -1)
    if goes_on[roles.in_phrase].sum() > _BOUND * roles.in_phrase.sum():  # as in Chinese, where that tells nothing
        return np.zeros(n_phrases, dtype=bool)
    uses = np.bincount(tokens.ids, minlength=len(tokens.types))
    waits = (np.bincount(tokens.ids, goes_on, len(uses)) > _HARDLY_ALONE * uses) & (uses >= _EVIDENCE)
    lasts = spans[:, 1] - 1
    is_open = waits[tokens.ids[lasts]] & goes_on[lasts] & ~roles.in_name[lasts]
    return np.bincount(found, is_open, n_phrases) > _HARDLY_ALONE * np.bincount(found, minlength=n_phrases)


def _neighbours(
    tokens: Tokens, roles: Roles, found: np.ndarray, ends: np.ndarray, step: int
) -> Iterator[tuple[int, str, int, bool]]:
    """What often stands one `step` beyond the `ends` of the phrases `found`: a word, or a link and a word.

    Each comes with its phrase, its number of uses, and whether a name runs across there.
    """
    joined, n_types, uses = np.append(tokens.joined, False), len(tokens.types), np.bincount(found)
    beside = joined[np.maximum(ends, ends + step)]
    found, ends = found[beside], ends[beside]
    crosses = roles.is_link[ends + step] | roles.is_and[ends + step]
    crosses &= joined[np.maximum(ends + step, ends + 2 * step)]
    others = ends + step * (1 + crosses)
    in_name = roles.in_name[ends] & roles.in_name[others]
    usable = roles.in_phrase[others] & (in_name | ~crosses | roles.is_link[ends + step])
    links = np.where(crosses, tokens.ids[ends + step], -1)[usable]
    found, words = found[usable], tokens.ids[others[usable]]
    keys = _numbered((links + 1).astype(np.int64) * n_types + words) * (found.max(initial=0) + 1) + found
    _, firsts, own, seen = np.unique(keys, True, True, True)
    is_name = np.bincount(own, in_name[usable], len(seen)) > _BOUND * seen
    for pair in np.flatnonzero((seen > 1) & (seen >= _IN_A_NAME * uses[found[firsts]])).tolist():
        first = firsts[pair]
        text = " ".join(tokens.types[word] for word in (links[first], words[first])[::step] if word >= 0)
        yield int(found[first]), text, int(seen[pair]), bool(is_name[pair])
