"""The settings that the structure models share."""

from pydantic import PositiveInt

from topicweft.errors import SettingsError
from topicweft.models.methods import MAX_TOPICS
from topicweft.models.records import record
from topicweft.models.settings import Settings

DEFAULT_TOPICS = 8
NULL_TOPIC = "NULL"


def named_topics(labels: list[str], seed_words: dict[str, list[str]]) -> list[str]:
    """The names of the first topics."""
    return [*labels, *(name for name in seed_words if name not in labels)]


@record
class StructureSettings(Settings):
    """Topics come in this order: the corpus's sorted labels, the other names in `seed_words`, free topics, NULL.

    n_topics: Not counting NULL. None means one for each label; without labels 8, or more if `seed_words` needs them.
    null_topic: Add a topic for sentences that fit no label. Every document may use it.
    seed_words: Topic names, each with words or phrases that mark it. A name that is a label steers that label's topic.
    """

    null_topic: bool = False
    seed_words: dict[str, list[str]] | None = None

    @property
    def seeds(self) -> dict[str, list[str]]:
        """A name that has no seed words is its own seed."""
        return {name: words or [name.replace("_", " ")] for name, words in (self.seed_words or {}).items()}

    def given_names(self, labels: list[str]) -> list[str]:
        """Those of the first topics, in a corpus with these labels."""
        return named_topics(labels, self.seeds)

    def count_topics(self, labels: list[str]) -> int:
        """With NULL, in a corpus with these labels."""
        named = named_topics(labels, self.seed_words or {})
        if any(not name.strip() for name in named) or (self.null_topic and NULL_TOPIC in named):
            raise SettingsError(
                f"a label or a seeded topic has an empty name, or with null_topic the name {NULL_TOPIC}"
            )
        n_topics = self.n_topics or (len(named) if labels else max(DEFAULT_TOPICS, len(named) + 1))
        if n_topics < len(named):
            raise SettingsError(
                f"the labels and seed words name {len(named)} topics, but only {n_topics} were asked for; "
                "ask for more, or leave the labels out"
            )
        if n_topics > (most := MAX_TOPICS["structure"]):
            raise SettingsError(f"the labels and seed words name {n_topics} topics; {self.method} takes at most {most}")
        return n_topics + self.null_topic


@record
class RestartSettings(StructureSettings):
    """EM finds the optimum nearest its start, and a poor one shows within a few passes.

    n_init: Try this many random starts for ten passes each, and fit from the one whose objective is then highest.
    """

    n_init: PositiveInt = 4
