"""The `phrasectm` section of the config."""

from typing import Annotated, Any, NamedTuple, Self

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveInt, model_validator

from topicweft.errors import suggest
from topicweft.methods import METHODS
from topicweft.settings import Name, Section


class Variant(NamedTuple):
    """A row of Figure 3."""

    method: str
    title: str
    as_printed: bool = False


VARIANTS = {
    "phrasectm": Variant("phrasectm", "PhraseCTM, our defaults"),
    "phrasectm-printed": Variant("phrasectm", "PhraseCTM as printed", as_printed=True),
    "phrasectm-minus": Variant("phrasectm", "PhraseCTM(-)", as_printed=True),
    **{method: Variant(method, METHODS[method].title) for method in ("phraselda", "tng", "lda", "ctm", "word-ctm")},
}


def _distinct(values: list) -> list:
    if len(set(values)) < len(values):
        raise ValueError("a value is listed twice")
    return values


def _known_variant(name: str) -> str:
    if name not in VARIANTS:
        raise ValueError(f"unknown model {name!r}; {suggest(name, VARIANTS)}")
    return name


Kappa = Annotated[float, Field(ge=0, le=10_000)]
Threshold = Annotated[float, Field(ge=-1, le=1)]
TopicCount = Annotated[int, Field(ge=2)]
Names = Annotated[list[Name], AfterValidator(_distinct)]
Seeds = Annotated[list[NonNegativeInt], Field(min_length=1), AfterValidator(_distinct)]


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
    """Estimator settings for any of phrasectm, phrasectm-printed, phrasectm-minus, phraselda, tng, lda, ctm and
    word-ctm, such as {tng: {max_iter: 200}}."""
    sweep: SweepSettings = SweepSettings()
    planted: PlantedSettings = PlantedSettings()
    study: StudySettings = StudySettings()

    def topics_of(self, corpus: str) -> int:
        return min(self.n_topics, self.most_topics.get(corpus, self.n_topics))

    @property
    def sweep_corpora(self) -> list[str]:
        return self.sweep.corpora or self.corpora[:2]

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
