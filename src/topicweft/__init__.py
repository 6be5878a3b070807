"""Structural and phrase-level topic models. The names in `__all__` are the whole public API."""

from importlib import import_module
from typing import Any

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
    "PhraseLDA": "models.phrase.lda",
    "StrTM": "models.structure.strtm",
    "StrTMPlus": "models.structure.strtm_plus",
    "TNG": "models.phrase.tng",
    "TopicweftError": "errors",
    "WordCTM": "models.phrase.ctm",
    "choose_n_topics": "analysis.selection",
    "load_model": "models.loading",
    "measure_stability": "analysis.selection",
    "pyldavis_arrays": "analysis.export",
    "read_corpus": "io",
    "typical_documents": "analysis.examples",
    "typical_sentences": "analysis.examples",
    "write_report": "report.explorer",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'topicweft' has no attribute {name!r}")
    return getattr(import_module(f"topicweft.{_EXPORTS[name]}"), name)


def __dir__() -> list[str]:
    return __all__
