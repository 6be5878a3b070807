"""The stop words that a model's settings stand for: a language's list, the user's own list, or a file."""

import logging
import os
import re
from collections.abc import Iterable
from pathlib import Path

from topicweft.errors import SettingsError, suggest
from topicweft.io.word_lists import read_text
from topicweft.text.languages import Languages
from topicweft.text.stop_words import LANGUAGES, language_code, spell_entries, stop_words_of
from topicweft.text.terms import find_phrases
from topicweft.text.tokens import Tokens
from topicweft.text.words import Tokenizer

log = logging.getLogger(__name__)

StopList = str | Path | Iterable[str] | None

_LONGEST_PHRASE = 6  # words; a longer entry of a file is a row of single words
_SHORT_LIST = 50


class ByLanguage(str):
    """The default of `stop_words`. It equals "en", and gives way to the corpus's language, as a given "en" does not."""


BY_LANGUAGE = ByLanguage("en")


def choose_stop_words(choice: StopList, extra: StopList, found: Languages, tokens: Tokens) -> list[str]:
    """The sorted stop words for fitting this corpus, with a warning for each list that the user may have mistaken."""
    if isinstance(choice, ByLanguage):
        language = tokens.tokenizer.language
        if language not in LANGUAGES.values():
            log.warning("there are no stop words for the language %r; give your own with --stop-words", language)
        choice = found.function_words(language)
    for setting in choice, extra:
        if isinstance(setting, str | os.PathLike):
            _warn_of_absent_phrases(setting, tokens)
    return sorted(resolve_stop_words(choice, extra, tokens.tokenizer))


def resolve_stop_words(choice: StopList, extra: StopList = None, tokenizer: Tokenizer | None = None) -> frozenset[str]:
    """The words and phrases of both settings, spelled as tokens are."""
    tokenizer = tokenizer or Tokenizer()
    return _resolve(choice, tokenizer) | _resolve(extra, tokenizer)


def own_entries(choice: StopList) -> list[str]:
    """The entries that the user wrote, which are none for a language. A language wins over a file's name."""
    if choice is None or _language(choice) or (isinstance(choice, str) and choice.lower() == "none"):
        return []
    if isinstance(choice, str) and re.fullmatch(r"[\w-]{0,40}", choice) and not Path(choice).exists():
        hint = suggest(choice.lower(), [*LANGUAGES, "none"])
        raise SettingsError(f"stop words {choice!r} are neither a language nor a file; {hint}")
    if not isinstance(choice, str | os.PathLike):
        return list(choice)
    text = re.sub(r"(?m)(?:^|(?<=\s))#.*", "", read_text(choice))
    entries: list[str] = []
    for entry in re.split(r"[,;\t\r\n\u3001\uff0c]", text):
        words = entry.split()
        entries += [" ".join(words)] if 0 < len(words) <= _LONGEST_PHRASE else words
    return entries


def warn_of_short_list(choice: StopList, language: str) -> None:
    """A few words that are mostly not on the language's list were probably meant to be added to it."""
    entries, usual = spell_entries(own_entries(choice), Tokenizer(language)), stop_words_of(language)
    if usual and len(entries) < _SHORT_LIST and 2 * len(entries & usual) < len(entries):
        log.warning(
            "your %d stop words replace the language's list of %d; to add them to it, give them as "
            "--extra-stop-words (extra_stop_words)",
            len(entries),
            len(usual),
        )


def _warn_of_absent_phrases(file: StopList, tokens: Tokens) -> None:
    """A file's "hotel room" may have been meant as two words."""
    phrases = {entry: tokens.tokenizer.spellings(entry) for entry in own_entries(file) if " " in entry}
    found = find_phrases(tokens, [spelling for spellings in phrases.values() for spelling in spellings])
    if absent := [entry for entry, spellings in phrases.items() if found.keys().isdisjoint(spellings)]:
        log.warning(
            "%d stop phrases of %s, such as %r, are not in the text; put commas between single words",
            len(absent),
            file,
            absent[0],
        )


def _language(choice: StopList) -> str | None:
    code = language_code(choice) if isinstance(choice, str) else None
    return code if code in LANGUAGES.values() else None


def _resolve(choice: StopList, tokenizer: Tokenizer) -> frozenset[str]:
    language = _language(choice)
    return stop_words_of(language) if language else spell_entries(own_entries(choice), tokenizer)
