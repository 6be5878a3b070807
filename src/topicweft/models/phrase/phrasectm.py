"""PhraseCTM (Huang et al. 2018): correlated topics of phrases, learnt with the help of the words around them."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field
from scipy import sparse

from topicweft.engine.job import Job
from topicweft.engine.loop import Placing
from topicweft.engine.stage import Shards
from topicweft.models.phrase.bags import Counting
from topicweft.models.phrase.correlated import CorrelatedModel
from topicweft.models.phrase.sharding import drawn_phrase_counts
from topicweft.models.phrase.stage_two import fit_correlation
from topicweft.phrases.encoded import PhraseCorpus

# The paper's model. It names no start, smoothing or tolerance, so those keep their defaults.
AS_PRINTED: dict[str, Any] = {
    "kappa": 0.001,
    "link_threshold": 0.4,
    "phrase_weight": 1.0,
    "repeat_power": 1.0,
    "covariance_prior": 0.0,
    "stage_two": "variational",
}


@dataclass(eq=False, repr=False, kw_only=True)
class PhraseCTM(CorrelatedModel):
    """Stage one fits topics of words and of phrases together. Stage two finds `correlation_` from the phrases alone.

    kappa: how strongly a link draws a phrase and its own words to one topic.
    link_threshold: a phrase is linked if the least NPMI between its words is over this.
    links: False gives PhraseCTM(-), which has none.
    phrase_weight: how many words a phrase counts as, besides its own words.
    stage_two: "variational" is as printed. With "none", `correlation_` is stage one's.
    """

    method: ClassVar[str] = "phrasectm"

    kappa: Annotated[float, Field(ge=0, le=1e4)] = 0.001
    link_threshold: Annotated[float, Field(ge=-1, le=1)] = 0.4
    links: bool = True
    phrase_weight: Annotated[float, Field(ge=0.01, le=100)] = 1.0
    stage_two: Literal["monte-carlo", "variational", "none"] = "monte-carlo"

    def _counting(self) -> Counting:
        threshold = self.link_threshold if self.links else np.inf
        return Counting(True, True, self.repeat_power, self.phrase_weight, threshold)

    def _link_strength(self) -> float:
        return self.kappa

    def _fit_encoded(self, data: PhraseCorpus, n_topics: int) -> None:
        super()._fit_encoded(data, n_topics)
        self._fit_stage_two(data.phrase_counts())

    def _finish_shards(self, job: Job, shards: Shards) -> None:
        # Named after stage one's passes, since a higher max_iter moves the topics on.
        place = partial(job.place, f"correlations-after-{self.n_iter_}")
        self._fit_stage_two(drawn_phrase_counts(shards.notes(), len(self.phrase_list_)), place)

    def _fit_stage_two(self, counts: sparse.csr_array, place: Placing = list) -> None:
        if self.stage_two != "none":
            assert self.phrase_topics_ is not None
            found = fit_correlation(
                self.phrase_topics_, counts, self.stage_two, self.random_state, self.n_threads, self.max_iter, place
            )
            self.correlation_ = found.correlation
            self.converged_ = self.converged_ and found.converged
