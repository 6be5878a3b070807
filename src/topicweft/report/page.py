"""The HTML report: one file that holds its data, style and script, and may ask for nothing else."""

import base64
import hashlib
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np

from topicweft.analysis.examples import AnnotatedCorpus
from topicweft.files import StrPath, write_text
from topicweft.io import read_corpus
from topicweft.methods import METHODS
from topicweft.models.base import TopicModel
from topicweft.models.phrase.base import PhraseModel
from topicweft.models.phrase.quality import MARKS
from topicweft.report.graphs import FEW_TOPICS, Slider, choose_slider, slider_diagram, tile_diagram, transition_diagram
from topicweft.report.layout import LINE_HEIGHT, PADDING, Diagram

_ASSETS = Path(__file__).with_name("assets")
_SCRIPTS = ("elements.js", "documents.js", "panel.js", "page.js")
_STYLES = ("page.css", "graph.css")
_MINERS = {"autophrase": "AutoPhrase", "builtin": "the built-in miner", "user": "a given list", "none": None}
_N_TERMS, _N_NEIGHBOURS, _N_EXAMPLES, _N_UNUSUAL = 20, 6, 5, 20
_N_BINS = 10
_ORDER_CANDIDATES = 2000  # scoring shuffles is the slowest step, so a large corpus is screened first

# These keep the page small enough to send by mail.
_EXCERPT_CHARACTERS = 1200
_DOCUMENT_CHARACTERS, _DOCUMENT_SENTENCES = 12_000, 200
_SAMPLE_DOCUMENTS, _SAMPLE_CHARACTERS = 2000, 1_500_000


def write_report(model: TopicModel, corpus: Any, path: StrPath) -> None:
    """Write one HTML file, which works offline, for exploring a fitted model.

    >>> from topicweft import StrTM, write_report
    >>> model = StrTM(3).fit("reviews.csv")
    >>> write_report(model, "reviews.csv", "report.html")

    model: A fitted model.
    corpus: Whatever `read_corpus` takes, or None. The page holds text and ids from these documents. A model holds no
        text, so with None the page has no examples.
    path: The file to write.
    """
    topics = _topics(model)
    method = METHODS[model.method]
    is_structure = method.family == "structure"
    data: dict[str, Any] = {
        "topics": topics,
        "structure": is_structure,
        "termName": "words" if getattr(model, "phrase_topics_", None) is None else "phrases",
        "marks": {mark: meaning for mark, meaning in MARKS.items() if any(t.get("mark") == mark for t in topics)},
        "documents": [],
        "unusual": [],
    }
    counts, positions = None, []
    if corpus is not None:
        annotated = AnnotatedCorpus(model, read_corpus(corpus))
        counts = _count_documents(annotated)
        for topic, examples in zip(topics, _examples(annotated, is_structure), strict=True):
            topic["examples"] = examples
        if is_structure:
            positions = _positions(annotated)
            data |= {"documents": _sample_documents(annotated), "unusual": _unusual_documents(annotated)}

    script, style = ("\n".join(map(_read_asset, names)) for names in (_SCRIPTS, _STYLES))
    page = _template().render(
        model=model,
        method=method,
        miner=_miner(model),
        data=data,
        graph=_graph(model, list(map(_card_terms, topics))),
        counts=counts,
        positions=positions,
        order_candidates=_ORDER_CANDIDATES,
        script=script,
        style=style,
        policy=f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; img-src data:; "
        "base-uri 'none'; form-action 'none'",
    )
    write_text(path, page.encode(errors="replace").decode())  # half a surrogate pair cannot be written


def _topics(model: Any) -> list[dict[str, Any]]:
    strengths = getattr(model, "transitions_", getattr(model, "correlation_", None))
    topics = []
    for number, terms in enumerate(model.top_terms(_N_TERMS)):
        topic = {"number": number, "name": model.topic_names_[number]}
        topic["terms"] = _rounded(terms)
        topic["share"] = round(float(model.topic_shares_[number]), 4)
        for name in ("stability", "start", "end"):
            if (values := getattr(model, f"{name}_", None)) is not None:
                topic[name] = round(float(values[number]), 4)
        if strengths is not None:
            ranked = np.argsort(-strengths[number], kind="stable").tolist()
            others = [other for other in ranked if other != number or hasattr(model, "transitions_")]
            nearest = [other for other in others[:_N_NEIGHBOURS] if strengths[number, other] >= 0.005]
            topic["neighbours"] = [(other, float(f"{strengths[number, other]:.2f}")) for other in nearest]
        topics.append(topic)
    if isinstance(model, PhraseModel):
        for topic, words in zip(topics, map(_rounded, model.top_words(_N_TERMS)), strict=True):
            if words and model.phrase_topics_ is not None:
                topic["words"] = words
        for topic, quality in zip(topics, model.topic_quality_ or [], strict=False):
            topic |= {key: round(v, 4) if isinstance(v, float) else v for key, v in quality._asdict().items()}
    return topics


def _rounded(terms: list[tuple[str, float]]) -> list[tuple[str, float]]:
    return [(term, float(f"{weight:.3g}")) for term, weight in terms]


def _card_terms(topic: dict[str, Any]) -> list[str]:
    """Words and phrases in turn, so that even a small card has both."""
    in_turn = chain.from_iterable(zip_longest(topic.get("words", []), topic["terms"]))
    return list(dict.fromkeys(term for term, _ in filter(None, in_turn)))


class _Graph(NamedTuple):
    title: str
    diagram: Diagram
    slider: Slider | None = None


def _graph(model: Any, terms: list[list[str]]) -> _Graph:
    names = model.topic_names_
    if getattr(model, "transitions_", None) is not None:
        columns = 4 if len(names) <= FEW_TOPICS else None  # a larger graph is clearer scrolled than squeezed
        diagram = transition_diagram(names, terms, model.transitions_, model.start_, model.end_, max_columns=columns)
        return _Graph("What follows what", diagram)
    if getattr(model, "correlation_", None) is not None:
        slider = choose_slider(model.correlation_)
        return _Graph("Which topics go together", slider_diagram(names, terms, model.correlation_, slider), slider)
    missing = "which topic follows which" if hasattr(model, "transitions_") else "correlations between topics"
    note = f"This model does not estimate {missing}, so no lines join them."
    return _Graph("Topics", tile_diagram(names, terms, note))


def _count_documents(annotated: AnnotatedCorpus) -> dict[str, int]:
    total, known = len(annotated.corpus), int(annotated.has_known_word.sum())
    empty = sum(not document.text.strip() for document in annotated.corpus)
    return {"total": total, "known": known, "empty": empty, "unknown": total - known - empty}


def _examples(annotated: AnnotatedCorpus, is_structure: bool) -> list[list[dict[str, Any]]]:
    """For each topic, its typical sentences, or else the openings of its typical documents."""
    if is_structure:
        found = annotated.typical_sentences(_N_EXAMPLES)
        return [[{"id": one.id, "text": _excerpt(one.text)} for one in examples] for examples in found]
    shares = annotated.inference.shares
    return [
        [
            {"id": one.id, "text": _excerpt(one.text), "share": round(float(shares[one.position, topic]), 3)}
            for one in examples
        ]
        for topic, examples in enumerate(annotated.typical_documents(_N_EXAMPLES))
    ]


def _positions(annotated: AnnotatedCorpus) -> list[dict[str, Any]]:
    """The topics that have sentences, the earliest first."""
    profiles = position_profiles(annotated)
    means = profiles @ (np.arange(_N_BINS) + 0.5) / _N_BINS
    return [
        {"number": number, "profile": profiles[number].tolist(), "mean": means[number]}
        for number in np.argsort(means, kind="stable").tolist()
        if profiles[number].any()
    ]


def position_profiles(annotated: AnnotatedCorpus) -> np.ndarray:
    """(topics, bins): how each topic's sentences spread from the start of their documents to the end.

    Sentence i of n covers the part from i / n to (i + 1) / n, so short documents leave no false peaks.
    """
    lengths = np.diff(annotated.sentence_starts)
    n = np.repeat(lengths, lengths)
    place = np.arange(len(n)) - np.repeat(annotated.sentence_starts[:-1], lengths)
    known = annotated.inference.known_words > 0
    topics, n_topics = annotated.inference.sentence_topics[known], annotated.model.n_topics_
    cumulative = [
        np.bincount(topics, np.clip(edge * n - place, 0, 1)[known], minlength=n_topics)
        for edge in np.linspace(0, 1, _N_BINS + 1)
    ]
    return np.diff(cumulative, axis=0).T / np.maximum(cumulative[-1], 1)[:, None]


def _sample_documents(annotated: AnnotatedCorpus) -> list[dict[str, Any]]:
    """Every document that has a known word, or a random sample where they are too many, in input order."""
    sample: dict[int, dict[str, Any]] = {}
    size = 0
    for position in np.random.default_rng(0).permutation(np.flatnonzero(annotated.has_known_word)).tolist():
        if len(sample) == _SAMPLE_DOCUMENTS or size > _SAMPLE_CHARACTERS:
            break
        sample[position] = _with_sentence_topics(annotated, position)
        size += sum(len(text.encode(errors="replace")) for text in sample[position]["sentences"])
    return [sample[position] for position in sorted(sample)]


def _unusual_documents(annotated: AnnotatedCorpus) -> list[dict[str, Any]]:
    found = annotated.unusual_orders(_N_UNUSUAL, _ORDER_CANDIDATES)
    return [_with_sentence_topics(annotated, one.position) | {"score": round(one.score, 2)} for one in found]


def _with_sentence_topics(annotated: AnnotatedCorpus, position: int) -> dict[str, Any]:
    document, first = annotated.corpus[position], annotated.sentence_starts[position]
    topics = annotated.inference.sentence_topics[first : first + len(document.sentences)]
    content = np.flatnonzero(topics >= 0)  # boilerplate has no topic to show
    sentences = [_excerpt(document.sentences[place]) for place in content[:_DOCUMENT_SENTENCES]]
    n_shown = int(np.searchsorted(np.cumsum(list(map(len, sentences))), _DOCUMENT_CHARACTERS))
    return {
        "id": document.id,
        "length": len(content),
        "sentences": sentences[:n_shown],
        "topics": topics[content[:n_shown]].tolist(),
    }


def _excerpt(text: str) -> str:
    if len(text) <= _EXCERPT_CHARACTERS:
        return text
    last_space = text.rfind(" ", _EXCERPT_CHARACTERS // 2, _EXCERPT_CHARACTERS)
    return text[: last_space if last_space > 0 else _EXCERPT_CHARACTERS] + " […]"


def _miner(model: TopicModel) -> str | None:
    name = (getattr(model, "miner_", None) or {}).get("name")
    return None if name is None else _MINERS.get(name, name)


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":"), "allow_nan": False}
    environment.filters |= {"thousands": "{:,}".format, "percent": "{:.1%}".format, "point": "{:.1f}".format}
    environment.filters["points"] = lambda points: " ".join(f"{x:.1f},{y:.1f}" for x, y in points.tolist())
    environment.globals |= {"LINE_HEIGHT": LINE_HEIGHT, "PADDING": PADDING}
    return environment.get_template("page.html")


def _read_asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
