"""PhraseCTM (Huang et al. 2018): correlated topics of phrases, learnt with the help of the words around them."""

from functools import partial
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field
from scipy import sparse

from topicweft.engine.loop import Source
from topicweft.models.estimator import estimator
from topicweft.models.phrase.bags import Counting
from topicweft.models.phrase.ctm import CorrelatedModel
from topicweft.models.phrase.stage_two import fit_correlation

# The paper's model. It names no start, smoothing or tolerance, so those keep their defaults.
AS_PRINTED: dict[str, Any] = {
    "kappa": 0.001,
    "link_threshold": 0.4,
    "phrase_weight": 1.0,
    "repeat_power": 1.0,
    "covariance_prior": 0.0,
    "stage_two": "variational",
}


@estimator
class PhraseCTM(CorrelatedModel):
    """Stage one fits topics of words and of phrases together. Stage two finds `correlation_` from the phrases alone.

    >>> from topicweft import PhraseCTM
    >>> model = PhraseCTM(3).fit("reviews.csv")
    >>> topics, shares = model.topics(), model.infer("reviews.csv")

    kappa: How strongly a link draws a phrase and its own words to one topic.
    link_threshold: A phrase is linked if the least NPMI between its words is over this.
    links: False gives PhraseCTM(-), which has none.
    phrase_weight: How many words a phrase counts as, besides its own words.
    stage_two: "monte-carlo", or "variational", which is as printed. With "none", `correlation_` is stage one's.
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

    def _fit_stage_two(self, phrase_counts: sparse.csr_array, source: Source) -> None:
        if self.stage_two not in ("monte-carlo", "variational"):
            return
        assert self.phrase_topics_ is not None
        place = partial(source.place, f"correlations-after-{self.n_iter_}")  # a higher max_iter moves the topics on
        found = fit_correlation(
            self.phrase_topics_, phrase_counts, self.stage_two, self.random_state_, self.n_threads, self.max_iter, place
        )
        self.correlation_ = found.correlation
        self.converged_ = self.converged_ and found.converged
