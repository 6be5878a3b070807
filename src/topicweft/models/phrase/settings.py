"""The settings that all phrase models have."""

from pathlib import Path
from typing import ClassVar, Literal, TypeVar

from pydantic import BaseModel, PositiveInt

from topicweft.models.records import record
from topicweft.models.settings import Settings
from topicweft.settings.phrases import FilterSettings, Miner, MiningSettings, Share, TextSettings, TwoOrMore

Section = TypeVar("Section", bound=BaseModel)
Ranking = Literal["documents", "cohesion", "probability"]

_TEXT, _MINING, _FILTERS = TextSettings(), MiningSettings(), FilterSettings()
_OF_AUTOPHRASE = ("autophrase_folder", "autophrase_tokens", "min_phrase_quality")
_OF_ANY_MINER = ("miner", "complete_phrases", *_OF_AUTOPHRASE)
_OF_FOUND_PHRASES = ("min_support", "max_phrase_words", "stop_words_at_ends")


@record
class PhraseModelSettings(Settings):
    """
    n_topics: None means from 2 to 50, by the corpus's size.
    miner: "autophrase", "builtin" or "auto", which is AutoPhrase where it runs and the corpus is large enough.
    phrases: Your own list, in place of a miner. Each is matched whatever its frequency or form.
    min_support: The fewest documents that a mined phrase must be in. None means from 2 to 5, by the size of the corpus.
    max_phrase_words: The most words in a mined phrase.
    min_phrase_quality: The lowest of AutoPhrase's scores that a phrase may have.
    stop_words_at_ends: Let a mined phrase start or end with a stop word.
    complete_phrases: Extend a mined phrase by a word that nearly always stands beside it.
    autophrase_folder: Your own AutoPhrase folder. TOPICWEFT_AUTOPHRASE stands for it.
    autophrase_tokens: AutoPhrase reads a sample of this size. None gives it the whole corpus.
    passage_words: A run of this many content words is fitted only in the first document that has it. None fits all.
    ranking: "probability"; "cohesion", which lists first the terms that are the topic's own and share documents; or
        "documents", which lists only the topic's own phrases, and picks those that cover its documents.
    """

    # Where its phrases come from: a "miner" or the user's list, its "own" fit, or "nowhere".
    phrases_from: ClassVar[str] = "miner"

    miner: Miner = _MINING.miner
    phrases: list[str] | None = None
    min_support: PositiveInt | None = _TEXT.min_support
    max_phrase_words: TwoOrMore = _FILTERS.max_phrase_words
    min_phrase_quality: Share = _FILTERS.min_phrase_quality
    stop_words_at_ends: bool = _FILTERS.stop_words_at_ends
    complete_phrases: bool = _FILTERS.complete_phrases
    autophrase_folder: str | Path | None = _MINING.autophrase_folder
    autophrase_tokens: PositiveInt | None = _MINING.autophrase_tokens
    passage_words: TwoOrMore | None = None
    ranking: Ranking = "cohesion"

    def section(self, section: type[Section]) -> Section:
        """These settings as a section of the workflow's config, which the miners take."""
        own = {name: value for name, value in self.as_dict().items() if name in section.model_fields}
        return section(**{name: str(value) if isinstance(value, Path) else value for name, value in own.items()})

    def judges_documents(self) -> bool:
        """Whether each document also brings evidence as a whole. Only then do passages and vectors play a part."""
        return False

    def seeds(self) -> dict[str, list[str]]:
        """The names of the first topics, each with the entries that mark it."""
        return {}

    def idle(self) -> dict[str, str]:
        if self.phrases_from != "miner":
            unused = ("phrases", *_OF_ANY_MINER, *_OF_FOUND_PHRASES * (self.phrases_from == "nowhere"))
            return super().idle() | dict.fromkeys(unused, "a method that takes mined phrases")
        if self.phrases is not None:
            return super().idle() | dict.fromkeys(_OF_ANY_MINER + _OF_FOUND_PHRASES, "mining, which `phrases` replaces")
        return super().idle() | dict.fromkeys(_OF_AUTOPHRASE * (self.miner == "builtin"), "miner='autophrase'")
