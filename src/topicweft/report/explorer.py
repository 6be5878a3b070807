"""The HTML report: one file that holds its data, style and script, and may ask for nothing else."""

import base64
import hashlib
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from topicweft.analysis.examples import Excerpts
from topicweft.files import StrPath, write_text
from topicweft.io import read_corpus
from topicweft.methods import METHODS
from topicweft.models.base import TopicModel
from topicweft.report import explorer_documents as documents
from topicweft.report.diagram.parts import LINE_HEIGHT, PADDING
from topicweft.report.explorer_graphs import graph_view

_ASSETS = Path(__file__).with_name("explorer_assets")
_SCRIPTS = ("elements.js", "documents.js", "panel.js", "page.js")
_STYLES = ("page.css", "graph.css")
_N_TERMS = 20
_N_NEIGHBOURS = 6
_MINERS = {"autophrase": "AutoPhrase", "builtin": "the built-in miner", "user": "a given list", "none": None}


def write_report(model: TopicModel, corpus: Any, path: StrPath) -> None:
    """Write a page for exploring a fitted model. A model holds no text, so with `corpus` None it has no examples."""
    model._check_fitted()
    reading = None if corpus is None else Excerpts(model, read_corpus(corpus))
    method = METHODS[model.method]
    is_structure = method.family == "structure"
    topics = _topics(model)
    data: dict[str, Any] = {
        "topics": topics,
        "structure": is_structure,
        "termName": "words" if is_structure or model.method == "word-ctm" else "phrases",
        "documents": [],
        "unusual": [],
    }
    if reading is not None:
        examples = documents.sentence_examples(reading) if is_structure else documents.document_examples(reading)
        for topic, own in zip(topics, examples, strict=True):
            topic["examples"] = own
        if is_structure:
            data |= {"documents": documents.sample_documents(reading), "unusual": documents.unusual_documents(reading)}

    script, style = ("\n".join(map(_read_asset, names)) for names in (_SCRIPTS, _STYLES))
    page = _template().render(
        model=model,
        method=method,
        miner=_miner(model),
        data=data,
        graph=graph_view(model, [[term for term, _ in topic["terms"]] for topic in topics]),
        statuses=None if reading is None else reading.statuses.tolist(),
        positions=_positions(reading) if is_structure and reading is not None else [],
        order_candidates=documents.ORDER_CANDIDATES,
        script=script,
        style=style,
        policy=f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; img-src data:; "
        "base-uri 'none'; form-action 'none'",
    )
    write_text(path, page.encode(errors="replace").decode())  # half a surrogate pair cannot be written


def _topics(model: Any) -> list[dict[str, Any]]:
    ties = getattr(model, "transitions_", getattr(model, "correlation_", None))
    topics = []
    for number, terms in enumerate(model.top_terms(_N_TERMS)):
        topic = {"number": number, "name": model.topic_names_[number]}
        topic["terms"] = [(term, float(f"{weight:.3g}")) for term, weight in terms]
        for name in ("topic_shares", "stability", "start", "end"):
            if (values := getattr(model, f"{name}_", None)) is not None:
                topic[name.replace("topic_shares", "share")] = round(float(values[number]), 4)
        if ties is not None:
            ranked = np.argsort(-ties[number], kind="stable").tolist()
            others = [other for other in ranked if other != number or hasattr(model, "transitions_")]
            nearest = [other for other in others[:_N_NEIGHBOURS] if ties[number, other] >= 0.005]
            topic["neighbours"] = [(other, float(f"{ties[number, other]:.2f}")) for other in nearest]
        topics.append(topic)
    return topics


def _positions(reading: Excerpts) -> list[dict[str, Any]]:
    """The topics that have sentences, the earliest first."""
    profiles = documents.position_profiles(reading)
    means = profiles @ (np.arange(documents.N_STRETCHES) + 0.5) / documents.N_STRETCHES
    return [
        {"number": number, "profile": profiles[number].tolist(), "mean": means[number]}
        for number in np.argsort(means, kind="stable").tolist()
        if profiles[number].any()
    ]


def _miner(model: TopicModel) -> str | None:
    name = (getattr(model, "miner_", None) or {}).get("name")
    return None if name is None else _MINERS.get(name, name)


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":"), "allow_nan": False}
    environment.filters |= {"thousands": "{:,}".format, "percent": "{:.1%}".format, "point": "{:.1f}".format}
    environment.globals |= {"LINE_HEIGHT": LINE_HEIGHT, "PADDING": PADDING}
    return environment.get_template("page.html")


def _read_asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
