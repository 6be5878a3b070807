"""Match a user's seed words and phrases to the text."""

import logging
import re
from collections.abc import Collection, Mapping, Sequence
from itertools import chain, islice, product
from unicodedata import normalize

from topicweft.errors import SettingsError
from topicweft.text.inflections import inflection_keys
from topicweft.text.stop_words import function_words_of
from topicweft.text.terms import find_phrases
from topicweft.text.tokens import Tokens
from topicweft.text.words import Tokenizer, is_plain_word

log = logging.getLogger(__name__)

_MOST_SPELLINGS = 10_000  # of one seed phrase


def seed_terms(entry: str, known: Collection[str], tokenizer: Tokenizer) -> list[str]:
    """The known terms that the entry matches. Otherwise its content words, since "rent deposit" may be two seeds.

    A `*` stands for any letters. Unless the rules are plain, a word also matches its inflections.
    """
    words = tokenizer.words(entry)
    if tokenizer.version == 1:
        return words
    whole = [spelling for spelling in _spellings(entry, known, tokenizer) if spelling in known]
    if whole or "*" in entry:
        return whole
    if len(words) == 1:
        return words
    return [term for word in _content_words(entry, tokenizer) for term in seed_terms(word, known, tokenizer)]


def hint_words(entry: str, tokenizer: Tokenizer) -> list[str]:
    """Words that hint at a seed phrase's subject.

    A phrase with stop words, such as "end of the lease", is one wording among many, so its content words do. A
    compound, such as "air conditioning", means something else than its words, so they do not.
    """
    content = [] if "*" in entry else _content_words(entry, tokenizer)
    return content if content != tokenizer.words(entry) else []


def find_seeds(seed_words: Mapping[str, Sequence[str]], tokens: Tokens) -> set[str]:
    """The seed terms that the text holds. Each topic must have one."""
    tokenizer, entries = tokens.tokenizer, [entry for entries in seed_words.values() for entry in entries]
    spellings = {entry: _spellings(entry, tokens.type_numbers, tokenizer) for entry in entries}
    known = {*tokens.types, *find_phrases(tokens, [one for spelled in spellings.values() for one in spelled])}
    terms = {entry: seed_terms(entry, known, tokenizer) for entry in entries}
    for name, own in seed_words.items():
        if all(known.isdisjoint(terms[entry]) for entry in own):
            raise SettingsError(f"the corpus holds none of the seed words of {name!r}")
    for entry, spelled in spellings.items():
        if known.isdisjoint(spelled) and (words := [word for word in terms[entry] if word in known]):
            log.warning("the seed phrase %r is not in the corpus, so its words stand in: %s", entry, ", ".join(words))
    if missing := sorted(entry for entry in spellings if known.isdisjoint(terms[entry])):
        log.warning("these seed words are not in the corpus: %s", ", ".join(missing))
    return known.intersection(term for found in terms.values() for term in found)


def _spellings(entry: str, known: Collection[str], tokenizer: Tokenizer) -> list[str]:
    """Every sequence of known words that the entry may stand for."""
    own = [] if "*" in entry else tokenizer.spellings(entry)
    if own and tokenizer.is_plain:
        return own
    skipped, choices = function_words_of(tokenizer), list[set[str]]()
    for part in entry.split():
        if "*" in part:
            choices.append(_matches(part, known, tokenizer) - skipped)
        else:
            choices += [_inflections(word, known, tokenizer, skipped) for word in tokenizer.words(part)]
    found = map(" ".join, islice(product(*map(sorted, choices)), _MOST_SPELLINGS))
    return list(dict.fromkeys([*own, *filter(None, found)]))


def _matches(pattern: str, known: Collection[str], tokenizer: Tokenizer) -> set[str]:
    if not pattern.strip("*"):
        raise SettingsError("a seed of only * would match any word; write some letters beside it, as in deliver*")
    fits = re.compile(r"\S*".join(map(re.escape, tokenizer.lower(normalize("NFKC", pattern)).split("*")))).fullmatch
    forms = tokenizer.usage.forms
    terms = {forms.get(word, word) for word in filter(fits, chain(known, forms))}
    return {term for term in terms if term in known and is_plain_word(term)}


def _inflections(word: str, known: Collection[str], tokenizer: Tokenizer, skipped: Collection[str]) -> set[str]:
    if word in skipped:
        return {word.upper() if word.upper() in known else word}  # "us" finds the country
    if tokenizer.is_plain or tokenizer.usage.forms:  # in the second case it is the term of all its forms already
        return {word}
    alike = [word, *(other for other in known if other[0] == word[0] and other not in skipped)]
    keys = inflection_keys(alike, tokenizer.language, set(alike))
    return {other for other, key in zip(alike, keys, strict=True) if key == keys[0]}


def _content_words(entry: str, tokenizer: Tokenizer) -> list[str]:
    skipped = function_words_of(tokenizer)
    return [word for word in tokenizer.words(entry) if word not in skipped]
