"""The `strtm` section of a run's config. Rule files import this, so it stays light."""

from typing import Annotated, Any

from pydantic import Field, PositiveInt, field_validator

from topicweft.errors import suggest
from topicweft.models.methods import METHODS, methods_of
from topicweft.reproduce.outside import OutsideMethod
from topicweft.reproduce.strtm import TRIVIAL
from topicweft.settings import Grid, Name, Names, Section, Seeds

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


class CurveSettings(Section):
    """The learning curves, on each corpus that has sentence labels."""

    more_corpora: Names = Field(default=[])
    """Corpora with sentence labels for the curves alone, besides those of `strtm.corpora`."""
    sizes: list[PositiveInt] = Field(default=[5, 20, 100, 200])
    """Numbers of labelled documents. One that a corpus cannot supply is left out."""
    draws: PositiveInt = 4
    """Draws of the labelled documents at each size. Four score each reported fifth once."""
    draws_of_all: PositiveInt = 1
    """Draws in which every document outside the test fifth keeps its sentence labels."""
    fitted_documents: Annotated[int, Field(ge=10)] = 1000
    """The most documents that a fit reads, labelled or not, unless more are labelled."""
    labelled_sentences: Annotated[int, Field(ge=100)] = 20_000
    """A corpus that has more is cut to a random sample of its labelled documents."""
    scored_documents: PositiveInt = 300
    """The most documents of the test fifth that are scored."""
    label_set_documents: PositiveInt = 20
    """The documents that bring their label sets, in the table of label sets."""
    label_set_draws: PositiveInt = 8
    """Draws of those documents."""
    picks: list[PositiveInt] = Field(default=[10, 20, 40])
    """Numbers of documents at which `to_label` is compared with a random choice."""
    encoder: str | None = None
    """`minilm`, which is downloaded, or an encoder's folder, for the rows with sentence vectors. They are left out
    without it, or without `topicweft[embeddings]`."""
    seed_words: dict[Name, dict[str, list[str]]] = Field(default={})
    """By corpus and label, seed words for the point with no labelled document, in place of `config/seed_words.yaml`."""

    def design(self) -> dict[str, Any]:
        """What every method shares."""
        return self.model_dump(exclude={"more_corpora", "picks", "encoder", "seed_words"})

    def usable_encoder(self) -> str | None:
        if self.encoder is None:
            return None
        from topicweft.text.vectors import has_extra  # it imports numpy

        return self.encoder if has_extra() else None


class StrTMSettings(Section):
    corpora: Names = Field(default=[])
    """Structure corpora. Those with sentence labels get every table; the others, ordering and graphs."""
    seeds: Seeds = Field(default=[0])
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
    outside: dict[Name, OutsideMethod] = Field(default={})
    """By name, [your own programs](extending.md#sentence-labels), as further rows of Tables 2 to 5."""
    curves: CurveSettings = CurveSettings()

    @field_validator("outside")
    @classmethod
    def _new_names(cls, outside: dict[str, OutsideMethod]) -> dict[str, OutsideMethod]:
        for name in outside.keys() & {*METHODS, *(method.title for method in METHODS.values()), TRIVIAL}:
            raise ValueError(f"{name} is the name of one of our rows; choose another")
        return outside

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
