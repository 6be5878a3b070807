"""Find the languages of a corpus, from a sample of bounded size."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import pycld2
import regex

from topicweft.text.stop_words import LANGUAGES, stop_words_of
from topicweft.text.words import Tokenizer

log = logging.getLogger(__name__)

_PASSAGES, _CHARACTERS = 400, 240  # the sample
_LEAST_SHARE = 0.02  # of the sample's words
_FUNCTION_WORDS = 0.04  # the share of a language's words that its list must find
_MOSTLY = 2  # times as many uses
_CODES = {"iw": "he", "zh-Hant": "zh", "nn": "no", "bs": "hr", "sr-ME": "hr", "sco": "en", "un": "en"}
_UNREADABLE = regex.compile(r"[\p{C}<>]|\S*(?:://|@)\S*")  # the detector refuses control characters
_NOT_LATIN = regex.compile(r"[\p{L}--\p{Latin}]", regex.VERSION1)


class Languages(NamedTuple):
    words: dict[str, Counter[str]]  # the sample's words in each language that was found, the largest first

    @property
    def main(self) -> str:
        return next(iter(self.words), "en")

    def describe(self) -> str:
        names, total = (
            {code: name.title() for name, code in LANGUAGES.items()},
            sum(map(Counter.total, self.words.values())),
        )
        shares = {names.get(code, code): counts.total() / total for code, counts in self.words.items()}
        return ", ".join(name if len(shares) == 1 else f"{name} ({share:.0%})" for name, share in shares.items())

    def beside(self, language: str) -> list[str]:
        """That language, and the others whose function words its list would leave in the text."""
        own = stop_words_of(language)
        others = [
            code for code, counts in self.words.items() if _share(counts, stop_words_of(code) - own) >= _FUNCTION_WORDS
        ]
        return [language, *others]

    def function_words(self, language: str) -> frozenset[str]:
        """That language's, and those of the others but for one such as French "car", if it is mostly a noun here."""
        codes = self.beside(language)

        def is_content(word: str) -> bool:
            uses = [0, 0]
            for code, counts in self.words.items():
                uses[word in stop_words_of(code) or code not in codes] += counts[word]
            return uses[False] > _MOSTLY * uses[True]

        others = (word for code in codes[1:] for word in stop_words_of(code) if not is_content(word))
        return stop_words_of(language).union(others)


def find_languages(texts: Sequence[str | Sequence[str]]) -> Languages:
    """Each text is a string, or its sentences.

    The detector's guess at a short passage is often wrong, so a language counts only if its passages, taken together,
    have its function words or a script of its own.
    """
    passages: dict[str, list[str]] = defaultdict(list)
    for passage in _sample(texts):
        code = pycld2.detect(passage, isPlainText=True, bestEffort=True)[2][0][1]
        code = "hr" if code == "sr" and not _NOT_LATIN.search(passage) else _CODES.get(code, code)
        passages[code].append(passage)
    joined = {code: " ".join(own) for code, own in passages.items()}
    words = {code: _count_words(text, code) for code, text in joined.items()}
    least = _LEAST_SHARE * sum(map(Counter.total, words.values()))

    def is_borne_out(code: str) -> bool:
        if 2 * len(_NOT_LATIN.findall(joined[code][:_CHARACTERS])) > len(joined[code][:_CHARACTERS].replace(" ", "")):
            return code != "en" and code.isalpha() and code != "xx"
        own = _share(words[code], stop_words_of(code))
        return own >= _FUNCTION_WORDS and (code == "en" or own > _share(words[code], stop_words_of("en")))

    found = [code for code, counts in words.items() if counts.total() > least and is_borne_out(code)]
    # Text with few function words, such as keywords, is not in the language of a few stray guesses.
    if sum(words[code].total() for code in found) < sum(words[code].total() for code in words.keys() - found):
        found = [code for code in found if code == "en"]
    return Languages({code: words[code] for code in sorted(found, key=lambda code: -words[code].total())})


def main_language(texts: Sequence[Any]) -> str:
    """The code of the language that most of the text is in, or "en" if none is found. Another is reported."""
    found = find_languages(texts)
    if found.main != "en":
        log.info("the text is in %s; --language overrides this", found.describe())
    return found.main


def _sample(texts: Sequence[str | Sequence[str]]) -> Iterable[str]:
    """Passages from all over the corpus. The golden ratio keeps them out of step with any order of the texts."""
    places = range(len(texts))
    if len(texts) > _PASSAGES:
        places = sorted({int(number * 0.6180339887 % 1 * len(texts)) for number in range(_PASSAGES)})  # type: ignore[assignment]
    for place in places:
        text = texts[place] if isinstance(texts[place], str) else " ".join(texts[place])
        n_passages = max(1, min(_PASSAGES // len(places), len(text) // _CHARACTERS))
        for number in range(n_passages):
            start = max(0, (2 * number + 1) * len(text) // (2 * n_passages) - _CHARACTERS // 2)
            if passage := _UNREADABLE.sub(" ", str(text[start : start + _CHARACTERS])).strip():
                yield passage


def _count_words(text: str, language: str) -> Counter[str]:
    tokenizer, counts = Tokenizer(language), Counter[str]()
    for chunk, n in Counter(text.split()).items():
        for word in [chunk.lower()] if chunk.isascii() and chunk.isalpha() else tokenizer.words(chunk):
            counts[word] += n
    return counts


def _share(counts: Counter[str], words: frozenset[str]) -> float:
    return sum(counts[word] for word in words) / max(counts.total(), 1)
