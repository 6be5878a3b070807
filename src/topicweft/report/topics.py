"""What the report says of each topic, apart from how it differs between documents."""

from collections.abc import Callable
from itertools import chain
from typing import Any

import numpy as np

from topicweft.analysis.examples import AnnotatedCorpus
from topicweft.models.base import TopTerms
from topicweft.models.phrase.base import PhraseModel
from topicweft.models.structure.base import StructureModel
from topicweft.report.documents import with_line_breaks
from topicweft.report.graphs import drawn_correlation
from topicweft.report.privacy import common_lists

_N_TERMS, _N_NEIGHBOURS, _N_EXAMPLES = 20, 6, 5
_LEAST_TIE = 0.15  # a lower correlation is no tie worth naming
_EXCERPT_CHARACTERS = 1200


def describe_topics(model: Any, shares: np.ndarray, common_only: bool) -> list[dict[str, Any]]:
    def listed(top: Callable[[int], TopTerms]) -> TopTerms:
        lists = common_lists(model, top, _N_TERMS) if common_only else top(_N_TERMS)
        return [[(term, float(f"{weight:.3g}")) for term, weight in terms] for terms in lists]

    topics = []
    for number, terms in enumerate(listed(model.top_terms)):
        topic = {"number": number, "name": model.topic_names_[number], "terms": terms}
        topic["share"] = round(float(shares[number]), 4)
        for name in ("stability", "start", "end"):
            if (values := getattr(model, f"{name}_", None)) is not None:
                topic[name] = round(float(values[number]), 4)
        topics.append(topic)
    for topic, neighbours in zip(topics, _neighbours(model), strict=False):
        topic["neighbours"] = neighbours
    if isinstance(model, PhraseModel):
        for topic, words in zip(topics, listed(model.top_words), strict=True):
            if words and model.phrase_topics_ is not None:
                topic["words"] = words
        for topic, quality in zip(topics, model.topic_quality_ or [], strict=False):
            topic |= {key: round(v, 4) if isinstance(v, float) else v for key, v in quality._asdict().items()}
    return topics


def describe_themes(model: Any, topics: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The largest first."""
    themes = [
        {"name": name, "topics": own, "share": sum(topics[number]["share"] for number in own)}
        for name, own in model.themes_.items()
    ]
    return sorted(themes, key=lambda theme: -theme["share"])


def _neighbours(model: Any) -> list[list[tuple]]:
    """For each topic, others with their correlation and its interval, or with the probability that they come next."""
    strengths, least = getattr(model, "transitions_", None), 0.005
    if getattr(model, "correlation_", None) is not None:
        strengths, supported = drawn_correlation(model)
        strengths, least = strengths * (1 - np.eye(len(strengths))), 0.005 if supported else _LEAST_TIE
    if strengths is None:
        return []
    low = getattr(model, "correlation_low_", None)
    matrices = [strengths] if low is None else [strengths, low, model.correlation_high_]
    return [
        [
            (other, *(round(float(matrix[number, other]), 2) for matrix in matrices))
            for other in np.argsort(-row, kind="stable")[:_N_NEIGHBOURS].tolist()
            if row[other] >= least
        ]
        for number, row in enumerate(strengths)
    ]


def find_examples(annotated: AnnotatedCorpus, titles: list[str | None]) -> tuple[list[list[dict[str, Any]]], set[int]]:
    """Each topic's typical sentences or the openings of its typical documents; and those documents' positions."""
    cited = set()

    def example(position: int, text: str) -> dict[str, Any]:
        cited.add(position)
        title = {"title": titles[position]} if titles[position] else {}
        return {"id": annotated.corpus[position].id, "text": _excerpt(text), **title}

    if isinstance(annotated.model, StructureModel):
        found = annotated.typical_sentences(_N_EXAMPLES)
        sentences = [one.position for one in chain(*found)]
        owners = iter((np.searchsorted(annotated.sentence_starts, sentences, side="right") - 1).tolist())
        return [[example(next(owners), one.text) for one in own] for own in found], cited
    return [
        [
            example(one.position, with_line_breaks(annotated.corpus[one.position]))
            | {"share": round(float(annotated.inference.shares[one.position, topic]), 3)}
            for one in own
        ]
        for topic, own in enumerate(annotated.typical_documents(_N_EXAMPLES))
    ], cited


def _excerpt(text: str) -> str:
    if len(text) <= _EXCERPT_CHARACTERS:
        return text
    last_space = text.rfind(" ", _EXCERPT_CHARACTERS // 2, _EXCERPT_CHARACTERS)
    return text[: last_space if last_space > 0 else _EXCERPT_CHARACTERS] + " […]"
