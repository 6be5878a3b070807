"""The `phrasectm` section of a run's config, and the settings that it gives each fit.

Rule files import this, so it stays light.
"""

from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveInt, model_validator

from topicweft.errors import SettingsError, suggest
from topicweft.models.methods import METHODS
from topicweft.reproduce.outside import OutsideMethod
from topicweft.settings import Grid, Name, Names, Section, Seeds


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
    "phraselda-paper": Variant("phraselda", "PhraseLDA as the paper ran it", settings=(("annealing", 0),)),
    "tng-paper": Variant("tng", "TNG as the paper ran it", settings=(("annealing", 0),)),
    "lda-paper": Variant("lda", "LDA on phrases as the paper ran it", settings=(("annealing", 0),)),
    "ctm-paper": Variant("ctm", "CTM on phrases as the paper ran it", settings=(("start_sweeps", 0),)),
    "phraselda-plus": Variant(
        "phraselda",
        "PhraseLDA with our start and lists",
        settings=(("start", "neighbours"), ("ranking", "documents"), ("passage_words", 6)),
    ),
}
# The paper's own rows. Each baseline has a twin that starts at random and is not tuned, as the paper ran it.
PAPER_ROWS = {
    "lda": "lda-paper",
    "ctm": "ctm-paper",
    "tng": "tng-paper",
    "phraselda": "phraselda-paper",
    "phrasectm-minus": "phrasectm-minus",
    "phrasectm-printed": "phrasectm-printed",
}
OTHER_BASELINES = {"nmf": "NMF", "clusters": "k-means with class TF-IDF"}  # rows of Figure 3 that are no model of ours
_TNG_GRID: Grid = {"gamma_bound": [0.1, 1, 10, 100, 1000], "gamma_free": [0.2, 1, 10], "delta": [0.001, 0.01, 0.1]}


def _known_variant(name: str) -> str:
    if name not in VARIANTS:
        raise ValueError(f"unknown model {name!r}; {suggest(name, VARIANTS)}")
    return name


def _known_row(name: str) -> str:
    return name if name in OTHER_BASELINES else _known_variant(name)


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


class TuningSettings(Section):
    """TNG's priors are chosen for each corpus, by NPMI in held-out documents."""

    grid: Grid | None = None
    """Values to choose among, in place of the built-in grid. {} keeps MALLET's."""
    words: Annotated[int, Field(ge=1000)] = 200_000
    """The most words that a trial fits. Its topics are fewer in proportion."""


class HalfSettings(Section):
    """The second reference: each model is fitted again to half of the corpus, and scored in the other half."""

    seeds: list[NonNegativeInt] = Field(default=[])
    """With none, it is left out."""
    models: list[Annotated[str, AfterValidator(_known_row)]] | None = None
    """By default, all those of Figure 3 that list phrases, but for the baselines as the paper ran them."""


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
    ctm, word-ctm, phraselda-plus, phraselda-paper, tng-paper, lda-paper and ctm-paper, such as
    {tng: {max_iter: 200}}."""
    outside: dict[Name, OutsideMethod] = Field(default={})
    """By name, [your own programs](extending.md#topics-of-phrases), as further rows of Figure 3."""
    tng: TuningSettings = TuningSettings()
    half: HalfSettings = HalfSettings()
    sweep: SweepSettings = SweepSettings()
    planted: PlantedSettings = PlantedSettings()
    plus: PlusSettings = PlusSettings()
    study: StudySettings = StudySettings()

    def topics_of(self, corpus: str) -> int:
        return min(self.n_topics, self.most_topics.get(corpus, self.n_topics))

    @property
    def tng_grid(self) -> Grid:
        grid, fixed = _TNG_GRID if self.tng.grid is None else self.tng.grid, self.models.get("tng", {})
        return {name: sorted(set(values)) for name, values in grid.items() if name not in fixed}

    @property
    def half_models(self) -> list[str]:
        left_out = {"word-ctm", *PAPER_ROWS.values()} - PAPER_ROWS.keys()
        return self.half.models or [name for name in (*VARIANTS, *OTHER_BASELINES) if name not in left_out]

    def tries_both_starts(self, name: str, *, is_half: bool) -> bool:
        """The printed model always does, and its rivals in the fits that are judged on equal terms."""
        if name not in PAPER_ROWS or {"start", "start_sweeps", "annealing"} & self.models.get(name, {}).keys():
            return False
        return VARIANTS[name].as_printed or is_half or not self.half.seeds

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
    def _check_the_names(self) -> Self:
        for name in self.outside.keys() & {*VARIANTS, *OTHER_BASELINES, "sparsetp", "half"}:
            raise ValueError(f"outside.{name} has the name of one of our rows; choose another")
        for corpus in self.study_corpora:
            if corpus not in self.corpora:
                raise ValueError(f"study.corpora names {corpus!r}, which is not in phrasectm.corpora")
            if self.study_target > self.topics_of(corpus):
                raise ValueError(f"study.accurate_labels is more than the {self.topics_of(corpus)} topics of {corpus}")
        return self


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


def half_settings(section: PhraseCTMSettings, name: str, corpus: str, seed: int) -> dict[str, Any]:
    settings = variant_settings(section, name, corpus, seed)
    return {**settings, "stage_two": "none"} if VARIANTS[name].method == "phrasectm" else settings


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
