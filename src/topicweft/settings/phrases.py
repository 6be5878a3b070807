"""The `phrases` section of the config. Phrase models take their defaults from it too."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from topicweft.settings import Section

Miner = Literal["auto", "autophrase", "builtin"]
TwoOrMore = Annotated[int, Field(ge=2)]
Share = Annotated[float, Field(ge=0, le=1)]


class TextSettings(Section):
    """What mining and encoding must agree on."""

    stop_words: str | list[str] = "en"
    """A language code, "none", a file with a word or phrase a line, or a list."""
    extra_stop_words: str | list[str] | None = None
    """Words and phrases to leave out as well, in any of those forms."""
    min_support: PositiveInt | None = None
    """The fewest documents that a mined phrase must be in. None means 5, and down to 2 under 500 documents."""
    boilerplate_documents: TwoOrMore | None = 3
    """A sentence that this many documents repeat counts once, or not at all if it is boilerplate. None keeps all."""


class MiningSettings(Section):
    miner: Miner = "auto"
    """`auto` is AutoPhrase wherever it runs, and the built-in miner elsewhere or on a small corpus."""
    autophrase_folder: str | None = None
    """Your own AutoPhrase folder, with bin/ and data/EN/. TOPICWEFT_AUTOPHRASE stands for it."""
    autophrase_tokens: PositiveInt | None = 500_000
    """AutoPhrase reads a sample of documents with this many tokens. None gives it the whole corpus."""
    seed: NonNegativeInt = 0
    """The seed of that sample."""


class FilterSettings(Section):
    min_documents: PositiveInt = 2
    """Words in fewer documents are left out."""
    max_phrase_words: TwoOrMore = 4
    """Longer mined phrases are left out."""
    min_phrase_quality: Share = 0.5
    """The lowest score that a phrase from AutoPhrase may have. It reports none under 0.5."""
    stop_words_at_ends: bool = False
    """Whether a mined phrase may start or end with a stop word."""
    complete_phrases: bool = True
    """Whether a mined phrase takes in a word that is nearly always beside it, as "york city" does "new"."""


class PhraseSettings(Section):
    text: TextSettings = TextSettings()
    mining: MiningSettings = MiningSettings()
    filters: FilterSettings = FilterSettings()
