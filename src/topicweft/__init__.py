"""Structural and phrase-level topic models. The names in `__all__` are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Imported on first use, so that the command line and the workflow start without numba and pandas.
_EXPORTS = {
    "CTM": "models.phrase.estimators",
    "Corpus": "corpus",
    "Document": "corpus",
    "HTMM": "models.structure.estimators",
    "LDA": "models.phrase.estimators",
    "LPerm": "models.structure.estimators",
    "NaiveBayesEM": "models.structure.estimators",
    "PLSA": "models.structure.estimators",
    "PhraseCTM": "models.phrase.estimators",
    "PhraseCTMPlus": "models.phrase.estimators",
    "PhraseLDA": "models.phrase.estimators",
    "StrTM": "models.structure.estimators",
    "StrTMPlus": "models.structure.estimators",
    "TNG": "models.phrase.estimators",
    "TopicweftError": "errors",
    "WordCTM": "models.phrase.estimators",
    "changes": "analysis.trends",
    "choose_n_topics": "analysis.selection",
    "compare": "analysis.groups",
    "edit": "analysis.editing",
    "effects": "analysis.effects",
    "evaluate": "analysis.evaluation",
    "extract": "analysis.extraction",
    "load_model": "models.loading",
    "measure_stability": "analysis.stability",
    "plot": "report.plots",
    "pyldavis_arrays": "analysis.export",
    "read_corpus": "io",
    "subjects_by_part": "analysis.extraction",
    "to_label": "analysis.labelling",
    "typical_documents": "analysis.examples",
    "typical_sentences": "analysis.examples",
    "write_report": "report.page",
}
__all__ = list(_EXPORTS)

if TYPE_CHECKING:  # so that type checkers and editors see the real classes
    from topicweft.analysis.editing import edit as edit
    from topicweft.analysis.effects import effects as effects
    from topicweft.analysis.evaluation import evaluate as evaluate
    from topicweft.analysis.examples import typical_documents as typical_documents
    from topicweft.analysis.examples import typical_sentences as typical_sentences
    from topicweft.analysis.export import pyldavis_arrays as pyldavis_arrays
    from topicweft.analysis.extraction import extract as extract
    from topicweft.analysis.extraction import subjects_by_part as subjects_by_part
    from topicweft.analysis.groups import compare as compare
    from topicweft.analysis.labelling import to_label as to_label
    from topicweft.analysis.selection import choose_n_topics as choose_n_topics
    from topicweft.analysis.stability import measure_stability as measure_stability
    from topicweft.analysis.trends import changes as changes
    from topicweft.corpus import Corpus as Corpus
    from topicweft.corpus import Document as Document
    from topicweft.errors import TopicweftError as TopicweftError
    from topicweft.io import read_corpus as read_corpus
    from topicweft.models.loading import load_model as load_model
    from topicweft.models.phrase.estimators import CTM as CTM
    from topicweft.models.phrase.estimators import LDA as LDA
    from topicweft.models.phrase.estimators import TNG as TNG
    from topicweft.models.phrase.estimators import PhraseCTM as PhraseCTM
    from topicweft.models.phrase.estimators import PhraseCTMPlus as PhraseCTMPlus
    from topicweft.models.phrase.estimators import PhraseLDA as PhraseLDA
    from topicweft.models.phrase.estimators import WordCTM as WordCTM
    from topicweft.models.structure.estimators import HTMM as HTMM
    from topicweft.models.structure.estimators import PLSA as PLSA
    from topicweft.models.structure.estimators import LPerm as LPerm
    from topicweft.models.structure.estimators import NaiveBayesEM as NaiveBayesEM
    from topicweft.models.structure.estimators import StrTM as StrTM
    from topicweft.models.structure.estimators import StrTMPlus as StrTMPlus
    from topicweft.report.page import write_report as write_report
    from topicweft.report.plots import plot as plot
else:

    def __getattr__(name: str) -> Any:
        if name not in _EXPORTS:
            raise AttributeError(f"module 'topicweft' has no attribute {name!r}")
        return getattr(import_module(f"topicweft.{_EXPORTS[name]}"), name)


def __dir__() -> list[str]:
    return __all__
