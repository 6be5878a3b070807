"""The config of a workflow run. Each paper's section, and `data`, lies beside the code that it steers.

Rule files import this, so it stays light.
"""

import json
from typing import Annotated, Any, Self

import yaml
from pydantic import Field, NonNegativeInt, PositiveInt, ValidationError, field_validator, model_validator

from topicweft.errors import SettingsError, suggest
from topicweft.models.methods import methods_of
from topicweft.reproduce.datasets.plan import DataSettings, check_corpus_name, check_local_files
from topicweft.reproduce.phrasectm.settings import VARIANTS, PhraseCTMSettings
from topicweft.reproduce.strtm.settings import StrTMSettings
from topicweft.reproduce.subjects.settings import SubjectSettings
from topicweft.reproduce.sweeps.settings import Sweep
from topicweft.runtime.sources import project_root
from topicweft.settings import Name, Section, Seeds
from topicweft.settings.phrases import FilterSettings, MiningSettings, PhraseSettings, TextSettings

# Estimator settings that the workflow decides elsewhere, and that `phrasectm.models` could only contradict.
_SET_ELSEWHERE = {
    "n_topics": "phrasectm.n_topics",
    "random_state": "phrasectm.seeds",
    "n_threads": "Snakemake's --set-threads",
    **dict.fromkeys(
        ["phrases", *TextSettings.model_fields, *MiningSettings.model_fields, *FilterSettings.model_fields],
        "the `phrases` section, which prepares one text for all models",
    ),
}


def check_model_settings(section: PhraseCTMSettings) -> None:
    for name, settings in section.models.items():
        elsewhere = {**_SET_ELSEWHERE, "kappa": "phrasectm.kappa"} if name == "phrasectm" else _SET_ELSEWHERE
        try:
            _check_model(VARIANTS[name].method, settings)
        except SettingsError as error:
            raise SettingsError(f"phrasectm.models.{name}: {error}") from None
        for key in settings:
            if key in elsewhere:
                raise SettingsError(f"phrasectm.models.{name}.{key} cannot be set here; use {elsewhere[key]}")


class Edit(Section):
    """One [edit](commands.md#editing-topics). Topics go by their names or numbers before it."""

    merge: list[list[int | str]] = Field(default=[])
    """Groups of topics, each of which becomes one topic."""
    drop: list[int | str] = Field(default=[])
    """Topics whose text then has no topic."""
    split: list[int | str] = Field(default=[])
    """Topics to divide in two."""
    add: NonNegativeInt = 0
    """The number of topics to learn from the text that no topic fits."""
    theme: dict[str, list[int | str]] = Field(default={})
    """Named groups of topics."""


class ModelChoice(Section):
    method: str | None = None
    """A method of `topicweft fit`. By default, the same as there."""
    settings: dict[str, Any] = Field(default={})
    """The model's settings, such as `n_topics`."""
    edits: list[Edit] = Field(default=[])
    """Edits to make in turn, as `topics --json` lists them: with `merge`, `drop`, `split`, `add` and `theme`."""
    names: dict[NonNegativeInt, str] = Field(default={})
    """New names for topics, by their numbers after the edits."""


class CorpusAnalysis(Section):
    structure: ModelChoice | None = ModelChoice()
    """The model of the documents' parts. null leaves it out."""
    phrases: ModelChoice | None = ModelChoice()
    """The model of their subjects, with the same keys."""
    formula: str | None = None
    """Columns whose [effects](effects.md) to tabulate and draw, such as "party + bs(date, df=4)"."""
    cluster: str | None = None
    """A column, such as the author, within whose groups the documents are not independent."""

    def chosen(self) -> dict[str, tuple[str, dict[str, Any]]]:
        """The method and settings of each family that is wanted."""
        choices = {"structure": self.structure, "phrases": self.phrases}
        return {family: (one.method or methods_of(family)[0], one.settings) for family, one in choices.items() if one}

    @model_validator(mode="after")
    def _methods_fit_their_family(self) -> Self:
        for family, (method, _) in self.chosen().items():
            if method not in methods_of(family):
                raise ValueError(f"{family}.method cannot be {method!r}; {suggest(method, methods_of(family))}")
        return self


class AnalysisSettings(CorpusAnalysis):
    corpora: dict[Name, CorpusAnalysis] = Field(default={})
    """By corpus, any of the keys above, in place of those."""

    def of(self, corpus: str) -> CorpusAnalysis:
        own = self.corpora.get(corpus, CorpusAnalysis())
        return self.model_copy(update={key: getattr(own, key) for key in own.model_fields_set})


class EffectSettings(Section):
    """Effects of metadata on planted text, and of columns that mean nothing."""

    replicates: NonNegativeInt = 0
    """Corpora that are drawn for each case. 0 leaves the table out."""
    documents: Annotated[int, Field(ge=50)] = 1500
    """Documents in each, and in the sample for the trials."""
    trials: NonNegativeInt = 0
    """Random columns of each kind, for the table of false findings. 0 leaves the table out."""
    corpus: str = "pubmed"
    """The corpus of those trials, which must be one of the run's corpora for phrases."""


class PhraseStep(Section):
    phrases: Annotated[float, Field(ge=0.1, le=30)]
    """Phrases in a document, on average."""
    links: Annotated[float, Field(ge=0, le=1)]
    """The chance that a word of a phrase comes from the phrase's own topic."""


class PlantedClaims(Section):
    """Each paper's claims on text from its own model, as that is moved towards real text."""

    subject_shares: list[Annotated[float, Field(ge=0, lt=1)]] = Field(default=[])
    """strTM's steps: the share of words that come from a subject of the whole document. With none, it is left out."""
    phrase_steps: list[PhraseStep] = Field(default=[])
    """PhraseCTM's steps. With none, it is left out."""
    scale: Annotated[float, Field(ge=0.01, le=10)] = 1
    """The text's size over that in the paper's Table 1."""
    seeds: Seeds = Field(default=[0])
    """Each model is fitted to each step's text once with each."""

    def step_names(self, paper: str) -> list[str]:
        if paper == "strtm":
            return [f"subject {share:.0%}" for share in self.subject_shares]
        return [f"phrases {step.phrases:g}, links {step.links:.0%}" for step in self.phrase_steps]

    @model_validator(mode="after")
    def _steps_differ(self) -> Self:
        if any(len(set(names)) < len(names) for names in map(self.step_names, ("strtm", "phrasectm"))):
            raise ValueError("a step is listed twice")
        return self


class RunSettings(Section):
    run: Name
    """The run's name. It writes to results/<run>/."""
    mirror: str | None = None
    """A folder that is searched for each source before its public address. TOPICWEFT_MIRROR stands for it."""
    tuning_fits: PositiveInt = 18
    """The most fits that any model may spend on choosing its settings for one corpus."""
    data: DataSettings = DataSettings()
    strtm: StrTMSettings = StrTMSettings()
    phrases: PhraseSettings = PhraseSettings()
    phrasectm: PhraseCTMSettings = PhraseCTMSettings()
    subjects: SubjectSettings = SubjectSettings()
    planted_claims: PlantedClaims = PlantedClaims()
    effects: EffectSettings = EffectSettings()
    sweeps: dict[Name, Sweep] = Field(default={})
    """By name, [sweeps](extending.md#sweeping-a-setting) of one setting of one model."""
    analysis: AnalysisSettings = AnalysisSettings()

    @field_validator("run")
    @classmethod
    def _not_named_published(cls, run: str) -> str:
        if run == "published":
            raise ValueError("results/published/ is a copy of a finished run; choose another name")
        return run


def with_quick_run(config: dict[str, Any]) -> dict[str, Any]:
    """A config that names its run stands alone. Anything else amends the quick run."""
    from snakemake.utils import update_config

    if "run" in config:
        return config
    quick = yaml.safe_load((project_root() / "config" / "config.yaml").read_text(encoding="utf-8"))
    update_config(quick, config)
    return quick


def parse_config(config: dict[str, Any]) -> RunSettings:
    try:
        return RunSettings.model_validate(config)
    except ValidationError as error:
        raise SettingsError("the config is not valid:\n" + "\n".join(map(_describe, error.errors()))) from None


def check_run(settings: RunSettings) -> None:
    """Name a missing file or a model's bad setting before any job starts."""
    check_local_files(settings.data)
    for name in settings.analysis.corpora.keys() - settings.data.own.keys():
        raise SettingsError(f"analysis.corpora names {name!r}, which is not in data.own")
    analyses = [
        choice for one in (settings.analysis, *settings.analysis.corpora.values()) for choice in one.chosen().values()
    ]
    for method, given in (*analyses, *settings.strtm.models.items()):
        _check_model(method, given)
    for method, grid in (*settings.strtm.grids.items(), ("tng", settings.phrasectm.tng.grid or {})):
        for extreme in (min, max):
            _check_model(method, {name: extreme(values) for name, values in grid.items()})
    check_model_settings(settings.phrasectm)
    for name, sweep in settings.sweeps.items():
        _check_sweep(name, sweep, settings.data)


def _check_sweep(name: str, sweep: Sweep, data: DataSettings) -> None:
    try:
        check_corpus_name(sweep.corpus, "phrases" if sweep.family == "phrases" else "structure", data)
        for point in sweep.points.values():
            _check_model(sweep.method, point)
            for key in point.keys() & (_SET_ELSEWHERE.keys() - {"n_topics"}) if sweep.family == "phrases" else ():
                raise SettingsError(f"{key} cannot be set here; use {_SET_ELSEWHERE[key]}")
    except SettingsError as error:
        raise SettingsError(f"sweeps.{name}: {error}") from None


def _check_model(method: str, settings: dict[str, Any]) -> None:
    if settings:  # the models are slow to import
        from topicweft.models.recipes import make_settings

        make_settings(method, **settings)


def _describe(problem: Any) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        return f"  unknown key {key!r}"
    return f"  {key or 'config'}: {problem['msg'].removeprefix('Value error, ')}"


# They say where something lies on one machine, and not what is computed.
_LOCAL_PATHS = {"mirror", "phrases.mining.autophrase_folder", "phrasectm.study.logs"}


def flattened(nested: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """With keys such as "data.seed"."""
    flat: dict[str, Any] = {}
    for key, value in nested.items():
        flat |= flattened(value, f"{prefix}{key}.") if isinstance(value, dict) and value else {f"{prefix}{key}": value}
    return flat


def changed_settings(before: dict[str, Any], after: dict[str, Any]) -> list[str]:
    old, new = flattened(before), flattened(after)
    keys = [key for key in old | new if not any(other.startswith(f"{key}.") for other in old | new)]
    return [
        f"{key} is {json.dumps(new.get(key))}, not {json.dumps(old.get(key))}"
        for key in keys
        if key not in _LOCAL_PATHS and old.get(key) != new.get(key)
    ]


def departures_from_paper_run(settings: RunSettings) -> list[str]:
    paper = parse_config(yaml.safe_load((project_root() / "config" / "paper.yaml").read_text(encoding="utf-8")))
    return changed_settings(paper.model_dump(), settings.model_dump())
