"""The config of a workflow run, and the settings that it gives each fit. The `data` section is in datasets/plan.py.

Rule files import this, so it stays light.
"""

import json
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

import yaml
from pydantic import (
    AfterValidator,
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    field_validator,
    model_validator,
)

from topicweft.errors import SettingsError, suggest
from topicweft.methods import METHODS, methods_of
from topicweft.reproduce.datasets.plan import DataSettings, check_local_files
from topicweft.settings import Name, Section
from topicweft.settings.phrases import FilterSettings, MiningSettings, PhraseSettings, TextSettings
from topicweft.sources import project_root


def _distinct(values: list) -> list:
    if len(set(values)) < len(values):
        raise ValueError("a value is listed twice")
    return values


Names = Annotated[list[Name], AfterValidator(_distinct)]
Seeds = Annotated[list[NonNegativeInt], Field(min_length=1), AfterValidator(_distinct)]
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


class CurveSettings(Section):
    """The learning curves, on each corpus that has sentence labels."""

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
        return self.model_dump(exclude={"picks", "encoder", "seed_words"})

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
    curves: CurveSettings = CurveSettings()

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


class Variant(NamedTuple):
    """A row of Figure 3."""

    method: str
    title: str
    as_printed: bool = False  # it starts from the paper's settings, and not from the model's defaults
    settings: tuple[tuple[str, Any], ...] = ()


VARIANTS = {
    "phrasectm-plus": Variant("phrasectm-plus", "PhraseCTM+", settings=(("stage_two", "none"),)),
    "phrasectm": Variant("phrasectm", "PhraseCTM, our defaults"),
    "phrasectm-printed": Variant("phrasectm", "PhraseCTM as printed", as_printed=True),
    "phrasectm-minus": Variant("phrasectm", "PhraseCTM(-)", as_printed=True),
    **{method: Variant(method, METHODS[method].title) for method in ("phraselda", "tng", "lda", "ctm", "word-ctm")},
    "phraselda-plus": Variant(
        "phraselda",
        "PhraseLDA with our start and lists",
        settings=(("start", "factors"), ("ranking", "together"), ("passage_words", 6)),
    ),
}
OTHER_BASELINES = {"nmf": "NMF", "clusters": "k-means with class TF-IDF"}  # rows of Figure 3 that are no model of ours


def _known_variant(name: str) -> str:
    if name not in VARIANTS:
        raise ValueError(f"unknown model {name!r}; {suggest(name, VARIANTS)}")
    return name


Kappa = Annotated[float, Field(ge=0, le=10_000)]
Threshold = Annotated[float, Field(ge=-1, le=1)]
TopicCount = Annotated[int, Field(ge=2)]


class SweepSettings(Section):
    """Do the links help? kappa varies at the paper's threshold, and the threshold at one kappa."""

    corpora: Annotated[Names, Field(min_length=1)] | None = None
    """None means the first two of `phrasectm.corpora`."""
    kappas: list[Kappa] = Field(default=[0.001, 0.1, 1, 10, 1000])
    """The link weights to try."""
    thresholds: list[Threshold] = Field(default=[0.0, 0.2, 0.6])
    """The other link thresholds to try."""
    threshold_kappa: Kappa = 10
    """The kappa at which they are tried. At the paper's 0.001 no threshold could matter."""
    n_topics: TopicCount = 50
    """The most topics of a fit in the sweep."""
    documents: PositiveInt | None = None
    """The most documents to fit. None takes all but the held-out fifth."""
    seeds: Seeds = Field(default=[0, 1, 2])
    """Each point is fitted once for each seed."""


class PlantedCase(Section):
    n_topics: Annotated[int, Field(ge=6)] = 30
    """Topics, in blocks of five."""
    variance: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 4
    """Of each topic's log weight."""
    correlation: Annotated[float, Field(ge=0, lt=1)] = 0.7
    """Between the topics of one block."""


class PlantedSettings(Section):
    """Stage two on documents whose correlations are known."""

    cases: list[PlantedCase] = Field(
        default=[PlantedCase(), PlantedCase(variance=1), PlantedCase(n_topics=100), PlantedCase(correlation=0)],
        min_length=1,
    )
    """The base case, a weaker signal, more topics, and nothing to find."""
    documents: Annotated[int, Field(ge=10)] = 8000
    """Documents in each case, with three phrases each on average."""
    seeds: Seeds = Field(default=[100])
    """Each case is drawn and fitted once for each seed."""


class PlusSettings(Section):
    """PhraseCTM+ from raw text, on held-out documents and on planted topics."""

    corpora: Annotated[Names, Field(min_length=1)] | None = None
    """None means the first two of `phrasectm.corpora`."""
    n_topics: TopicCount = 50
    """The most topics of a fit."""
    documents: PositiveInt = 8000
    """The most documents to fit."""
    planted_topics: Annotated[int, Field(ge=6)] = 100
    """Topics of the text with planted correlations, which has 80 documents for each."""


class StudySettings(Section):
    """The labelling study behind Table 2."""

    corpora: Annotated[Names, Field(min_length=1, max_length=2)] | None = None
    """The corpora whose topics are labelled. None means the first two of `phrasectm.corpora`."""
    accurate_labels: PositiveInt | None = None
    """How many accurate labels are timed. None means half of the topics, as the paper's 50 are of its 100."""
    logs: str | None = None
    """The folder that holds the participants' logs. Without accepted logs, Table 2 says that it was not run."""


class PhraseCTMSettings(Section):
    corpora: Names = Field(default=[])
    """pubmed, newsgroups, mathematics, chemistry, argentina, or the name of your own. With none, nothing is built."""
    n_topics: TopicCount = 100
    """The number of topics of every model."""
    most_topics: dict[Name, TopicCount] = Field(default={"mathematics": 50, "chemistry": 50, "argentina": 30})
    """A lower number for small corpora."""
    seeds: Seeds = Field(default=[0, 1, 2])
    """Each model is fitted once for each seed. The first gives the topic lists, the graphs and the study."""
    kappa: Kappa | None = None
    """The link weight of our PhraseCTM. None is the model's default. The as-printed row keeps the paper's."""
    models: dict[Annotated[str, AfterValidator(_known_variant)], dict[str, Any]] = Field(default={})
    """Estimator settings for any of phrasectm-plus, phrasectm, phrasectm-printed, phrasectm-minus, phraselda, tng, lda,
    ctm, word-ctm and phraselda-plus, such as {tng: {max_iter: 200}}."""
    sweep: SweepSettings = SweepSettings()
    planted: PlantedSettings = PlantedSettings()
    plus: PlusSettings = PlusSettings()
    study: StudySettings = StudySettings()

    def topics_of(self, corpus: str) -> int:
        return min(self.n_topics, self.most_topics.get(corpus, self.n_topics))

    @property
    def sweep_corpora(self) -> list[str]:
        return self.sweep.corpora or self.corpora[:2]

    @property
    def plus_corpora(self) -> list[str]:
        return self.plus.corpora or self.corpora[:2]

    @property
    def study_corpora(self) -> list[str]:
        return self.study.corpora or self.corpora[:2]

    @property
    def study_target(self) -> int:
        return self.study.accurate_labels or min(map(self.topics_of, self.study_corpora), default=0) // 2

    @model_validator(mode="after")
    def _check_the_study(self) -> Self:
        for corpus in self.study_corpora:
            if corpus not in self.corpora:
                raise ValueError(f"study.corpora names {corpus!r}, which is not in phrasectm.corpora")
            if self.study_target > self.topics_of(corpus):
                raise ValueError(f"study.accurate_labels is more than the {self.topics_of(corpus)} topics of {corpus}")
        return self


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


def variant_settings(section: PhraseCTMSettings, name: str, corpus: str, seed: int) -> dict[str, Any]:
    if name not in VARIANTS:
        raise SettingsError(f"unknown model {name!r}; choose from {', '.join(VARIANTS)}")
    variant = VARIANTS[name]
    settings = {
        **dict(variant.settings),
        **section.models.get(name, {}),
        "n_topics": section.topics_of(corpus),
        "random_state": seed,
    }
    if name == "phrasectm" and section.kappa is not None:
        settings["kappa"] = section.kappa
    if name == "phrasectm-minus":
        settings["links"] = False
    if variant.method == "phrasectm" and (name, seed) != ("phrasectm", section.seeds[0]):
        settings["stage_two"] = "none"  # it changes no topic, and only the graph's fit has its correlations read
    return settings


def sweep_settings(section: PhraseCTMSettings, corpus: str, seed: int) -> list[dict[str, Any]]:
    """The settings of each point of the sweep. The first has no links."""
    sweep = section.sweep
    shared = {
        **section.models.get("phrasectm", {}),
        "n_topics": min(section.topics_of(corpus), sweep.n_topics),
        "random_state": seed,
        "stage_two": "none",
    }
    papers_threshold = 0.4
    points = [(kappa, papers_threshold) for kappa in sweep.kappas]
    points += [(sweep.threshold_kappa, threshold) for threshold in sweep.thresholds]
    return [
        {**shared, "links": False},
        *({**shared, "links": True, "kappa": kappa, "link_threshold": limit} for kappa, limit in dict.fromkeys(points)),
    ]


def study_logs(section: PhraseCTMSettings) -> list[str]:
    if section.study.logs is None:
        return []
    folder = Path(section.study.logs).expanduser()
    if not folder.is_dir():
        raise SettingsError(f"phrasectm.study.logs: {folder} is not a folder")
    return sorted(map(str, folder.glob("*.json")))


class ModelChoice(Section):
    method: str | None = None
    """A method of `topicweft fit`. By default, the same as there."""
    settings: dict[str, Any] = Field(default={})
    """The model's settings, such as `n_topics`."""


class CorpusAnalysis(Section):
    structure: ModelChoice | None = ModelChoice()
    """The model of the documents' parts. null leaves it out."""
    phrases: ModelChoice | None = ModelChoice()
    """The model of their subjects. null leaves it out."""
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
    """Effects of metadata on planted text."""

    replicates: NonNegativeInt = 0
    """Corpora that are drawn for each case. 0 leaves the table out."""
    documents: Annotated[int, Field(ge=50)] = 1500
    """Documents in each."""


class RunSettings(Section):
    run: Name
    """The run's name. It writes to results/<run>/."""
    mirror: str | None = None
    """A folder that is searched for each source before its public address. TOPICWEFT_MIRROR stands for it."""
    data: DataSettings = DataSettings()
    strtm: StrTMSettings = StrTMSettings()
    phrases: PhraseSettings = PhraseSettings()
    phrasectm: PhraseCTMSettings = PhraseCTMSettings()
    effects: EffectSettings = EffectSettings()
    analysis: AnalysisSettings = AnalysisSettings()

    @field_validator("run")
    @classmethod
    def _not_named_published(cls, run: str) -> str:
        if run == "published":
            raise ValueError("results/published/ is a copy of a finished run; choose another name")
        return run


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
    for method, grid in settings.strtm.grids.items():
        for extreme in (min, max):
            _check_model(method, {name: extreme(values) for name, values in grid.items()})
    check_model_settings(settings.phrasectm)


def _check_model(method: str, settings: dict[str, Any]) -> None:
    if settings:  # the models are slow to import
        from topicweft.models.loading import make_model

        make_model(method, **settings)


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
        flat |= flattened(value, f"{prefix}{key}.") if isinstance(value, dict) and value else {prefix + key: value}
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
