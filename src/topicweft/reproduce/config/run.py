"""The whole config of one workflow run."""

from typing import Any

from pydantic import ValidationError, field_validator

from topicweft.errors import SettingsError
from topicweft.reproduce.config.analysis import AnalysisSettings
from topicweft.reproduce.config.data import DataSettings
from topicweft.reproduce.config.phrasectm import PhraseCTMSettings
from topicweft.reproduce.config.strtm import StrTMSettings
from topicweft.settings import Name, Section
from topicweft.settings.phrases import PhraseSettings


class RunSettings(Section):
    run: Name
    """The run's name. It writes to results/<run>/."""
    mirror: str | None = None
    """A folder that is searched for each source before its public address. TOPICWEFT_MIRROR stands for it."""
    data: DataSettings = DataSettings()
    strtm: StrTMSettings = StrTMSettings()
    phrases: PhraseSettings = PhraseSettings()
    phrasectm: PhraseCTMSettings = PhraseCTMSettings()
    analysis: AnalysisSettings = AnalysisSettings()

    @field_validator("run")
    @classmethod
    def _spare_the_published_copy(cls, run: str) -> str:
        if run == "published":
            raise ValueError("results/published/ is a copy of a finished run; choose another name")
        return run


def parse_config(config: dict[str, Any]) -> RunSettings:
    try:
        return RunSettings.model_validate(config)
    except ValidationError as error:
        raise SettingsError("the config is not valid:\n" + "\n".join(map(_describe, error.errors()))) from None


def _describe(problem: Any) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        return f"  unknown key {key!r}"
    return f"  {key or 'config'}: {problem['msg'].removeprefix('Value error, ')}"
