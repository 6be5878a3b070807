"""The `analysis` section of the config: how your own corpora are modelled, outside the papers' experiments."""

from typing import Any, Self

from pydantic import model_validator

from topicweft.errors import suggest
from topicweft.methods import methods_of
from topicweft.settings import Section


class ModelChoice(Section):
    method: str | None = None
    """A method of `topicweft fit`. By default, the same as there."""
    settings: dict[str, Any] = {}
    """The model's settings, such as `n_topics`."""


class AnalysisSettings(Section):
    structure: ModelChoice | None = ModelChoice()
    """The model of the documents' parts. null leaves it out."""
    phrases: ModelChoice | None = ModelChoice()
    """The model of their subjects. null leaves it out."""

    def chosen(self) -> dict[str, tuple[str, dict[str, Any]]]:
        """The method and settings of each family that is wanted."""
        return {family: (choice.method or methods_of(family)[0], choice.settings) for family, choice in self if choice}

    @model_validator(mode="after")
    def _methods_fit_their_family(self) -> Self:
        for family, (method, _) in self.chosen().items():
            if method not in methods_of(family):
                raise ValueError(f"{family}.method cannot be {method!r}; {suggest(method, methods_of(family))}")
        return self
