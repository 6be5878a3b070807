"""PhraseCTM (Huang et al. 2018): correlated topics of phrases, learnt with the help of the words around them."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from functools import partial
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field
from threadpoolctl import threadpool_limits

from topicweft.models.phrase.bags import Counting
from topicweft.models.phrase.base import PhraseModel
from topicweft.models.phrase.correlated import CorrelatedModel, CorrelatedSettings
from topicweft.models.phrase.fit import Relations, Stages, fit_phrases, phrase_recipe
from topicweft.models.phrase.preparing import Prepared
from topicweft.models.phrase.stage_one import (
    CorrelatedStart,
    drawn_phrases,
    lay_out,
    run_variational_em,
    start_correlated,
)
from topicweft.models.phrase.stage_two import fit_correlation
from topicweft.models.records import record
from topicweft.phrases.encoded import PhraseCorpus

# The paper's model. It names no start, smoothing or tolerance, so those keep their defaults.
AS_PRINTED: dict[str, Any] = {
    "kappa": 0.001,
    "link_threshold": 0.4,
    "covariance_prior": 0.0,
    "stage_two": "variational",
}


@record
class PhraseCTMSettings(CorrelatedSettings):
    """
    kappa: How strongly a link draws a phrase and its own words to one topic.
    link_threshold: A phrase is linked if the least NPMI between its words is over this.
    links: False gives PhraseCTM(-), which has none.
    stage_two: "monte-carlo", or "variational", which is as printed. With "none", `correlation_` is stage one's.
    """

    method: ClassVar[str] = "phrasectm"

    kappa: Annotated[float, Field(ge=0, le=1e4)] = 0.001
    link_threshold: Annotated[float, Field(ge=-1, le=1)] = 0.4
    links: bool = True
    stage_two: Literal["monte-carlo", "variational", "none"] = "monte-carlo"

    def counting(self) -> Counting:
        return super().counting()._replace(link_threshold=self.link_threshold) if self.links else super().counting()

    def link_strength(self) -> float:
        return self.kappa

    def idle(self) -> dict[str, str]:
        return super().idle() | dict.fromkeys(() if self.links else ("kappa", "link_threshold"), "links=True")


def relate_by_phrases(model: Any, prepared: Prepared, start: CorrelatedStart) -> Relations:
    """The paper's stage two."""
    settings = model.settings
    if settings.stage_two == "none":
        return Relations(model.correlation_)
    counts = drawn_phrases(start.layout.chunks, len(model.phrase_list_))
    place = partial(prepared.source.place, f"correlations-after-{model.n_iter_}")  # more passes move the topics on
    found = fit_correlation(
        model.phrase_topics_, counts, settings.stage_two, settings.seed, settings.n_threads, settings.max_iter, place
    )
    return Relations(found.correlation, converged=found.converged)


_STAGES = Stages(start_correlated, run_variational_em, relate_by_phrases)
RECIPES = {"phrasectm": phrase_recipe(PhraseCTMSettings, CorrelatedModel, _STAGES)}


def fit_from_one_start(data: PhraseCorpus, points: Iterable[PhraseCTMSettings]) -> Iterator[PhraseModel]:
    """A model for each of some settings that differ only in their links, which the costly start does not read."""
    first: list[CorrelatedStart] = []

    def start(settings: PhraseCTMSettings, prepared: Prepared) -> CorrelatedStart:
        if not first:
            first.append(start_correlated(settings, prepared))
        layout = lay_out(settings, prepared, settings.counting())[0]
        return first[0]._replace(layout=layout, topics=deepcopy(first[0].topics))

    for settings in points:
        with threadpool_limits(1):
            model = fit_phrases(_STAGES._replace(start=start), settings.seeded(), data)
        yield model
