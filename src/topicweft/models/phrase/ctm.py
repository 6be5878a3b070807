"""The correlated topic model of Blei and Lafferty (2005), on phrases or on words. PhraseCTM builds on it."""

from typing import ClassVar

from topicweft.models.phrase.correlated import CorrelatedModel, CorrelatedSettings
from topicweft.models.phrase.fit import Stages, phrase_recipe
from topicweft.models.phrase.stage_one import run_variational_em, start_correlated
from topicweft.models.records import record


@record
class CTMSettings(CorrelatedSettings):
    method: ClassVar[str] = "ctm"
    reads_words: ClassVar[bool] = False


@record
class WordCTMSettings(CorrelatedSettings):
    method: ClassVar[str] = "word-ctm"
    phrases_from: ClassVar[str] = "nowhere"


_STAGES = Stages(start_correlated, run_variational_em)
RECIPES = {one.method: phrase_recipe(one, CorrelatedModel, _STAGES) for one in (CTMSettings, WordCTMSettings)}
