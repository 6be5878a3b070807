"""What a fit learns about the words of its corpus. The model keeps it, and reads new text in the same way."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from topicweft.text.inflections import inflection_keys


@dataclass(frozen=True)
class Usage:
    languages: list[str] = field(default_factory=list)  # all that were found
    speakers: bool = False  # the text is talk, in which a tag such as "Interviewer:" opens each turn
    # The term that each lower-cased word counts as, the commonest words first. It is empty if inflections stay apart.
    # An acronym that is spelled like a function word, such as "US", is a key and a term in its own capitals.
    forms: dict[str, str] = field(default_factory=dict)
    written: dict[str, str] = field(default_factory=dict)  # the terms that the text writes otherwise: "North Korea"
    verbs: list[str] = field(default_factory=list)  # in English, the words that are mostly used as verbs
    name_parts: list[str] = field(default_factory=list)  # those that are mostly inside longer names: "San", "Corp"

    def terms_of(self, words: Sequence[str], language: str) -> list[str]:
        """A word that the fit never saw counts as the term of one of its inflections, or else as itself."""
        new = [word for word in words if word not in self.forms]
        if not (self.forms and new):
            return list(map(self.forms.get, words, words))
        if language not in self._by_key:
            keys = inflection_keys(list(self.forms), language, self.forms)
            self._by_key[language] = dict(zip(reversed(keys), reversed(self.forms.values()), strict=True))
        found = dict(zip(new, map(self._by_key[language].get, inflection_keys(new, language, self.forms), new)))  # noqa: B905
        return [self.forms.get(word) or found[word] for word in words]

    @cached_property
    def _by_key(self) -> dict[str, dict[str, str]]:
        return {}
