"""The `sweeps` section of the config. Rule files import this, so it stays light."""

import json
from contextlib import suppress
from typing import Annotated, Any, Self
from urllib.parse import quote

from pydantic import BeforeValidator, Field, model_validator

from topicweft.errors import suggest
from topicweft.models.methods import METHODS
from topicweft.settings import Name, Section, Seeds


def _typed(value: Any) -> Any:
    """Snakemake's --config hands over every value within a list as text."""
    with suppress(TypeError, ValueError):
        return json.loads(value)
    return value


class Sweep(Section):
    method: str
    """A method of `topicweft fit`, such as phrasectm-plus or strtm."""
    corpus: Name
    """A built-in corpus for that method's paper, or one of your own."""
    setting: str
    """The setting to vary, such as `n_topics`."""
    values: list[Annotated[bool | int | float | str | None, BeforeValidator(_typed)]] = Field(min_length=1)
    """Its values. One that you add later is the only one to be fitted then."""
    settings: dict[str, Any] = Field(default={})
    """Other settings, which stay fixed."""
    seeds: Seeds = Field(default=[0])
    """Each value is fitted once with each."""

    @property
    def family(self) -> str:
        return METHODS[self.method].family

    @property
    def points(self) -> dict[str, dict[str, Any]]:
        """Each fit's settings, by a name that can stand in a path."""
        names = (quote(json.dumps(value).strip('"'), safe="") for value in self.values)
        return {name: {**self.settings, self.setting: value} for name, value in zip(names, self.values, strict=True)}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.method not in METHODS:
            raise ValueError(f"unknown method {self.method!r}; {suggest(self.method, METHODS)}")
        if len(self.points) < len(self.values):
            raise ValueError("a value is listed twice")
        for name in {"random_state", "n_threads"} & {self.setting, *self.settings}:
            raise ValueError(f"the workflow sets {name}; give `seeds`, or Snakemake's --set-threads")
        return self
