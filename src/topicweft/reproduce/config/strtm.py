"""The `strtm` section of the config."""

from typing import Annotated, Any

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator

from topicweft.errors import suggest
from topicweft.methods import methods_of
from topicweft.settings import Name, Section

Grid = dict[str, Annotated[list[float], Field(min_length=1)]]

_SMOOTHING = [0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0]
_CONCENTRATION = [0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0]
_GRIDS: dict[str, Grid] = {
    "strtm": {
        "gamma": [0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0],
        "pi": [0.05, 0.1, 0.3, 0.5, 0.7, 0.9, 0.95],
        "eta": [0.01, 0.1, 1.0, 10.0, 100.0],
    },
    "htmm": {"smoothing": _SMOOTHING, "concentration": _CONCENTRATION},
    "plsa": {"smoothing": _SMOOTHING, "concentration": _CONCENTRATION},
    "lperm": {"smoothing": _SMOOTHING},
    "nb-em": {"smoothing": _SMOOTHING},
}
_SET_BY_THE_PROTOCOL = {"n_topics", "null_topic", "random_state", "n_threads"}


class StrTMSettings(Section):
    corpora: list[Name] = Field(default=[])
    """Structure corpora. Those with sentence labels get every table; the others, ordering and graphs."""
    seeds: list[NonNegativeInt] = Field(default=[0], min_length=1)
    """Every model is fitted once with each. Tuning, Figure 2 and Table 6 use the first."""
    ablation_seeds: PositiveInt = 1
    """How many of the seeds the strTM+ ablations use."""
    ablation_documents: Annotated[int, Field(ge=100)] | None = None
    """Run the ablations on a fixed sample of this many documents from each corpus. By default, on all."""
    n_topics: dict[Name, PositiveInt] = Field(default={"ads": 11, "imdb": 12})
    """Topics by corpus, not counting NULL. Any other corpus gets one for each label, or 8 if it has no labels."""
    fitness_documents: int = Field(default=100, ge=4)
    """Documents held out for Table 5, up to half of those that could be."""
    grids: dict[str, Grid] = Field(default={})
    """By method, values among which held-out likelihood chooses, in place of the built-in grid. {} tunes nothing."""
    models: dict[str, dict[str, Any]] = Field(default={})
    """By method, settings that are fixed instead of tuned or left at their defaults."""

    @field_validator("corpora", "seeds")
    @classmethod
    def _no_repeats(cls, values: list) -> list:
        if len(set(values)) < len(values):
            raise ValueError("a value is repeated")
        return values

    @field_validator("grids", "models")
    @classmethod
    def _known_methods(cls, by_method: dict[str, Any]) -> dict[str, Any]:
        for method, settings in by_method.items():
            if method not in methods_of("structure"):
                raise ValueError(f"unknown method {method!r}; {suggest(method, methods_of('structure'))}")
            if taken := sorted(_SET_BY_THE_PROTOCOL.intersection(settings)):
                raise ValueError(f"{method}: the protocol sets {taken[0]}")
        return by_method

    def grid_of(self, method: str) -> Grid:
        grid = self.grids.get(method, _GRIDS.get(method, {}))
        return {name: sorted(set(values)) for name, values in grid.items() if name not in self.models.get(method, {})}
