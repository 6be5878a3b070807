"""Match a user's seed words and phrases to the text."""

import logging
from collections.abc import Container, Mapping, Sequence

from topicweft.errors import SettingsError
from topicweft.text.stop_words import stop_words_of
from topicweft.text.tokens import Tokens, find_phrases
from topicweft.text.words import Tokenizer

log = logging.getLogger(__name__)


def seed_terms(entry: str, known: Container[str], tokenizer: Tokenizer) -> list[str]:
    """The entry as one term if that is known. Otherwise its content words, since "rent deposit" may be two seeds."""
    words = tokenizer.words(entry)
    if tokenizer.version == 1 or len(words) == 1:
        return words
    whole = [spelling for spelling in tokenizer.spellings(entry) if spelling in known]
    return whole or _content_words(entry, tokenizer)


def hint_words(entry: str, tokenizer: Tokenizer) -> list[str]:
    """Words that hint at a seed phrase's subject.

    A phrase with stop words, such as "end of the lease", is one wording among many, so its content words do. A
    compound, such as "air conditioning", means something else than its words, so they do not.
    """
    content = _content_words(entry, tokenizer)
    return content if content != tokenizer.words(entry) else []


def find_seeds(seed_words: Mapping[str, Sequence[str]], tokens: Tokens) -> set[str]:
    """The seed terms that the text holds. Each topic must have one."""
    tokenizer, entries = tokens.tokenizer, [entry for entries in seed_words.values() for entry in entries]
    spellings = {entry: tokenizer.spellings(entry) for entry in entries}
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


def _content_words(entry: str, tokenizer: Tokenizer) -> list[str]:
    return [word for word in tokenizer.words(entry) if word not in stop_words_of(tokenizer.language)]
