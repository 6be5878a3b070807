"""The methods by name. It holds no code of theirs, so listing them costs nothing."""

from typing import NamedTuple


class Method(NamedTuple):
    family: str
    module: str
    estimator: str
    title: str


# The most topics that each family takes. A chain's cost grows with the square of their number.
MAX_TOPICS = {"structure": 200, "phrases": 2000}

# The first of each family is its default.
METHODS = {
    "strtm-plus": Method("structure", "models.structure.strtm_plus", "StrTMPlus", "strTM+"),
    "strtm": Method("structure", "models.structure.strtm", "StrTM", "strTM"),
    "htmm": Method("structure", "models.structure.htmm", "HTMM", "HTMM"),
    "lperm": Method("structure", "models.structure.lperm", "LPerm", "lPerm"),
    "plsa": Method("structure", "models.structure.plsa", "PLSA", "pLSA"),
    "nb-em": Method("structure", "models.structure.nb_em", "NaiveBayesEM", "NB+EM"),
    "phrasectm-plus": Method("phrases", "models.phrase.plus", "PhraseCTMPlus", "PhraseCTM+"),
    "phrasectm": Method("phrases", "models.phrase.phrasectm", "PhraseCTM", "PhraseCTM"),
    "phraselda": Method("phrases", "models.phrase.lda", "PhraseLDA", "PhraseLDA"),
    "tng": Method("phrases", "models.phrase.tng", "TNG", "TNG"),
    "ctm": Method("phrases", "models.phrase.ctm", "CTM", "CTM on phrases"),
    "lda": Method("phrases", "models.phrase.lda", "LDA", "LDA on phrases"),
    "word-ctm": Method("phrases", "models.phrase.ctm", "WordCTM", "CTM on words"),
}


def methods_of(family: str) -> list[str]:
    return [name for name, method in METHODS.items() if method.family == family]
