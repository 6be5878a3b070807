"""What a fit is asked to do. A record's fields are the one source of the settings' names, defaults and limits."""

import secrets
from dataclasses import field, fields, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self, cast, get_type_hints

import numpy as np
from pydantic import ConfigDict, Field, NonNegativeInt, PositiveInt, TypeAdapter, ValidationError

from topicweft.corpus import Corpus
from topicweft.errors import SettingsError
from topicweft.io import checked_options, read_corpus
from topicweft.models.methods import MAX_TOPICS, METHODS
from topicweft.models.records import record
from topicweft.phrases.stop_lists import BY_LANGUAGE, ByLanguage
from topicweft.settings.phrases import TextSettings, TwoOrMore

PseudoCount = Annotated[float, Field(ge=1e-6, le=1e6)]  # within what the float32 kernels can multiply
Amount = Annotated[float, Field(ge=0, le=1e6)]

_SHARDING = ("work_dir", "scheduler", "sample_words")  # they say where and how a fit ran, and are not saved


@record
class Settings:
    """A class explains the settings that it adds, in lines such as these, and `help` on an estimator gathers them.

    language: The code or English name of the text's language. None finds it, or keeps a corpus's own.
    stop_words: A language code, "none", a file with a word or phrase a line, or a list. Left at a default of "en", it
        follows the corpus's language.
    extra_stop_words: Words and phrases to leave out as well, in any of those forms.
    tidy_words: Leave out retweet marks and mentions, and show terms as the text writes them. A phrase model also leaves
        out speakers' tags, counts a word's inflections as one term, and mines whole names. False does as the papers do.
    boilerplate_documents: The fewest documents that must repeat a sentence for it to be boilerplate. A phrase model
        fits other such repeats only once. None keeps every sentence.
    min_documents: Words in fewer documents are left out.
    max_iter: The most passes over the corpus.
    random_state: The same seed gives the same model. None, or a RandomState, draws a seed for each fit.
    n_threads: None uses every core. It never changes a result.
    work_dir: Fit from shards in this folder, in bounded memory, with checkpoints. The same fit again resumes.
    scheduler: With `work_dir`, the address of a Dask scheduler whose workers see that folder.
    sample_words: With `work_dir`, the size of the sample that gives the phrases and the start.
    """

    method: ClassVar[str]
    takes_shards: ClassVar[bool] = False
    # These belong to the machine, so an estimator's present values apply to a model that is already fitted.
    of_the_machine: ClassVar[tuple[str, ...]] = ("n_threads",)

    n_topics: PositiveInt | None = field(default=None, kw_only=False)
    language: str | None = None
    stop_words: str | Path | list[str] | None = BY_LANGUAGE
    extra_stop_words: str | Path | list[str] | None = None
    tidy_words: bool = False
    boilerplate_documents: TwoOrMore | None = TextSettings().boilerplate_documents
    min_documents: PositiveInt = 2
    max_iter: PositiveInt = 300
    random_state: NonNegativeInt | np.random.RandomState | None = 0
    n_threads: PositiveInt | None = None
    work_dir: str | Path | None = None
    scheduler: str | None = None
    sample_words: PositiveInt = 2_000_000

    @property
    def seed(self) -> int:
        """Of settings that `seeded` gave."""
        return cast(int, self.random_state)

    def as_dict(self) -> dict[str, Any]:
        return {item.name: getattr(self, item.name) for item in fields(self)}

    def as_saved(self) -> dict[str, Any]:
        """Those that would give this fit again. Stop words that follow the corpus are left at their default."""
        values = self.as_dict() | {"n_threads": None}
        return {name: one for name, one in values.items() if name not in _SHARDING and not isinstance(one, ByLanguage)}

    def seeded(self) -> Self:
        """With a whole number for `random_state`."""
        if isinstance(self.random_state, np.random.RandomState):
            return replace(self, random_state=int(self.random_state.randint(1 << 31)))
        return replace(self, random_state=secrets.randbits(31)) if self.random_state is None else self

    def read(self, corpus: Any) -> Corpus:
        """Whatever `read_corpus` takes, as a corpus in the language that was asked for."""
        if self.language in (None, "auto"):
            return read_corpus(corpus)
        if not isinstance(corpus, Corpus):
            return read_corpus(corpus, language=self.language)
        same = corpus.with_documents(corpus)
        same.reading["language"] = checked_options(self.language).language
        return same

    def checked(self) -> Self:
        """With each value in its own type. A value that is out of range, or that could not act, is an error."""
        values = {}
        for name, adapter in _adapters(cast(Any, type(self))).items():
            value = getattr(self, name)
            try:
                checked = adapter.validate_python(value)
            except ValidationError as error:
                raise SettingsError(f"{self.method}: {name}={value!r:.60}: {error.errors()[0]['msg']}") from None
            values[name] = value if isinstance(value, type(checked)) and checked == value else checked
        settings = replace(self, **values)
        settings._check()
        for name, need in settings.idle().items():
            if values[name] != getattr(type(self), name):
                raise SettingsError(f"{self.method}: {name}={values[name]!r:.60} has no effect without {need}")
        return settings

    def idle(self) -> dict[str, str]:
        """The settings that cannot act, given the others, each with what it needs. A subclass adds its own."""
        return {} if self.work_dir else {"sample_words": "work_dir"}

    def _check(self) -> None:
        """What the fields' types cannot say. A subclass adds its own."""
        most = MAX_TOPICS[METHODS[self.method].family]
        if (self.n_topics or 0) > most:
            raise SettingsError(
                f"n_topics (-k) asks for {self.n_topics:,} topics; {self.method} takes at most {most:,}"
            )
        if self.language is not None:
            checked_options(self.language)
        if self.work_dir is None and self.scheduler is None:
            return
        if not self.takes_shards:
            raise SettingsError(
                f"{self.method} fits only in memory; work_dir and scheduler are for "
                "phrasectm-plus, phrasectm, ctm, word-ctm, strtm and strtm-plus"
            )
        if not self.work_dir:
            raise SettingsError("give work_dir (--work-dir) a folder; with a scheduler, one that every worker sees")
        if self.scheduler == "":
            raise SettingsError("the scheduler's address is empty")


@cache
def _adapters(cls: Any) -> dict[str, TypeAdapter]:
    hints, config = get_type_hints(cls, include_extras=True), ConfigDict(arbitrary_types_allowed=True)
    return {item.name: TypeAdapter(hints[item.name], config=config) for item in fields(cls)}
