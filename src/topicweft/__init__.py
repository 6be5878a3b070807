"""Structural and phrase-level topic models. The names in `__all__` are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Imported on first use, so that the command line and the workflow start without numba and pandas.
_EXPORTS = {
    "CTM": "models.phrase.ctm",
    "Corpus": "corpus",
    "Document": "corpus",
    "HTMM": "models.structure.htmm",
    "LDA": "models.phrase.lda",
    "LPerm": "models.structure.lperm",
    "NaiveBayesEM": "models.structure.nb_em",
    "PLSA": "models.structure.plsa",
    "PhraseCTM": "models.phrase.phrasectm",
    "PhraseCTMPlus": "models.phrase.plus",
    "PhraseLDA": "models.phrase.lda",
    "StrTM": "models.structure.strtm",
    "StrTMPlus": "models.structure.strtm_plus",
    "TNG": "models.phrase.tng",
    "TopicweftError": "errors",
    "WordCTM": "models.phrase.ctm",
    "changes": "analysis.trends",
    "choose_n_topics": "analysis.selection",
    "compare": "analysis.groups",
    "effects": "analysis.effects",
    "evaluate": "analysis.evaluation",
    "extract": "analysis.extraction",
    "load_model": "models.loading",
    "measure_stability": "analysis.selection",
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
    from topicweft.analysis.selection import measure_stability as measure_stability
    from topicweft.analysis.trends import changes as changes
    from topicweft.corpus import Corpus as Corpus
    from topicweft.corpus import Document as Document
    from topicweft.errors import TopicweftError as TopicweftError
    from topicweft.io import read_corpus as read_corpus
    from topicweft.models.loading import load_model as load_model
    from topicweft.models.phrase.ctm import CTM as CTM
    from topicweft.models.phrase.ctm import WordCTM as WordCTM
    from topicweft.models.phrase.lda import LDA as LDA
    from topicweft.models.phrase.lda import PhraseLDA as PhraseLDA
    from topicweft.models.phrase.phrasectm import PhraseCTM as PhraseCTM
    from topicweft.models.phrase.plus import PhraseCTMPlus as PhraseCTMPlus
    from topicweft.models.phrase.tng import TNG as TNG
    from topicweft.models.structure.htmm import HTMM as HTMM
    from topicweft.models.structure.lperm import LPerm as LPerm
    from topicweft.models.structure.nb_em import NaiveBayesEM as NaiveBayesEM
    from topicweft.models.structure.plsa import PLSA as PLSA
    from topicweft.models.structure.strtm import StrTM as StrTM
    from topicweft.models.structure.strtm_plus import StrTMPlus as StrTMPlus
    from topicweft.report.page import write_report as write_report
    from topicweft.report.plots import plot as plot
else:

    def __getattr__(name: str) -> Any:
        if name not in _EXPORTS:
            raise AttributeError(f"module 'topicweft' has no attribute {name!r}")
        return getattr(import_module(f"topicweft.{_EXPORTS[name]}"), name)


def __dir__() -> list[str]:
    return __all__
