"""The HTML report: one file that holds its data, style and script, and may ask for nothing else."""

import base64
import hashlib
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np

from topicweft.analysis.examples import AnnotatedCorpus
from topicweft.analysis.observations import Observations
from topicweft.corpus import Corpus
from topicweft.errors import SettingsError
from topicweft.models.base import TopicModel, takes_estimators
from topicweft.models.methods import METHODS
from topicweft.models.phrase.quality import MARKS
from topicweft.models.structure.base import StructureModel
from topicweft.report import documents, findings
from topicweft.report.differences import Differences, Grouping, find_differences, group_cells, topic_differences
from topicweft.report.downloads import downloads
from topicweft.report.graphs import (
    FEW_TOPICS,
    Slider,
    choose_slider,
    correlation_graph,
    drawn_correlation,
    slider_diagram,
    transition_diagram,
)
from topicweft.report.layout import LINE_HEIGHT, PADDING, Diagram
from topicweft.report.privacy import without_rare_names
from topicweft.report.routes import Routes, find_routes, position_rows
from topicweft.report.topics import describe_themes, describe_topics, find_examples
from topicweft.runtime.files import StrPath, write_text

log = logging.getLogger(__name__)

_ASSETS = Path(__file__).with_name("assets")
_SCRIPTS = ("elements.js", "search.js", "documents.js", "panel.js", "graph.js", "topics.js", "address.js")
_STYLES = ("page.css", "tables.css", "panel.css", "graph.css", "print.css")
_MINERS = {"autophrase": "AutoPhrase", "builtin": "the built-in miner", "user": "a given list", "none": None}
_STATUSES = ("ok", "empty", "unknown-words", "no-topic")
_TABLE_LETTERS, _NARROWEST, _WIDEST = 62, 6, 24  # the room for groups across a printed page, and for one of them


@takes_estimators
def write_report(
    model: TopicModel,
    corpus: Any,
    path: StrPath,
    *,
    formula: str | None = None,
    cluster: str | None = None,
    weights: str | None = None,
    columns: Sequence[str] | None = None,
) -> None:
    """Write one HTML file, which works offline, that says what a fitted model found and lets a reader explore it.

    >>> from topicweft import StrTM, write_report
    >>> model = StrTM(3).fit("reviews.csv")
    >>> write_report(model, "reviews.csv", "report.html")

    model: A fitted model.
    corpus: Whatever `read_corpus` takes, or None. The page holds text and ids from these documents. A model holds no
        text, so with None the page has no examples, and only terms that at least five fitted documents hold.
    path: The file to write.
    formula: Add the groups, effects and changes of these columns, as the function `effects` takes them.
    cluster: Likewise.
    weights: Likewise.
    columns: Those to show besides the formula's, or `["all"]`: a title, and groups by which to filter and compare the
        documents. The page holds no other column.
    """
    if corpus is None:
        if formula is not None or weights is not None:
            raise SettingsError(f"{'a formula needs' if formula else 'weights need'} the documents: give INPUT")
        model = without_rare_names(model)
        if model.common_terms_ is None:
            log.warning("this older model cannot tell which terms are rare, so the page has none; give INPUT or refit")
        content = _Content(describe_topics(model, model.topic_shares_, common_only=True))
    else:
        wanted = [columns] if isinstance(columns, str) else columns or []
        with _each_message_once(logging.getLogger(Observations.__module__)):
            content = _read_documents(model, model.read(corpus), formula, cluster, weights, wanted)
    page = _render(model, content, is_weighted=weights is not None)
    write_text(path, page.encode(errors="replace").decode())  # half a surrogate pair cannot be written


@contextmanager
def _each_message_once(logger: logging.Logger) -> Iterator[None]:
    """Every table of the report would say again which documents it leaves out."""
    said: list[str] = []

    def is_new(record: logging.LogRecord) -> bool:
        said.append(record.getMessage())
        return said.count(said[-1]) == 1

    logger.addFilter(is_new)
    try:
        yield
    finally:
        logger.removeFilter(is_new)


@dataclass
class _Content:
    """All but the topics comes from the documents."""

    topics: list[dict[str, Any]]
    counts: dict[str, int] | None = None  # of each status, and how many are `held` of the `total`
    filters: list[dict[str, Any]] = field(default_factory=list)
    differences: Differences = field(default_factory=lambda: Differences([]))
    positions: list[dict[str, Any]] = field(default_factory=list)
    routes: Routes | None = None
    has_unusual: bool = False
    packs: list[str] = field(default_factory=list)


def _read_documents(
    model: TopicModel,
    corpus: Corpus,
    formula: str | None,
    cluster: str | None,
    weights: str | None,
    wanted: Sequence[str],
) -> _Content:
    columns = documents.shown_columns(corpus, wanted, formula)
    differences = find_differences(model, corpus, formula, columns.groups, cluster, weights)
    annotated = AnnotatedCorpus(model, corpus)
    statuses = model.share_table(corpus, annotated.inference)["status"].to_numpy(dtype=object)
    has_topics = statuses == "ok"
    shares = annotated.inference.shares[has_topics].mean(axis=0) if has_topics.any() else model.topic_shares_
    if weights is not None:
        seen = Observations(model, corpus, [], weights=weights)
        shares = np.average(seen.shares, axis=0, weights=seen.weights)
    content = _Content(describe_topics(model, shares, common_only=False), differences=differences)
    examples, cited = find_examples(annotated, columns.titles)
    for topic, own, more in zip(content.topics, examples, topic_differences(differences, len(shares)), strict=True):
        topic |= {"examples": own, **more}
    extras: dict[int, dict[str, Any]] = {}
    if isinstance(model, StructureModel):
        content.positions, content.routes = position_rows(annotated), find_routes(annotated, has_topics)
        extras = documents.unusual_documents(annotated)
        content.has_unusual, cited = bool(extras), cited | set(extras)
        places = {route: place for place, (route, _) in enumerate(content.routes.commonest)}
        for position, route in content.routes.of_document.items():
            if route in places:
                extras.setdefault(position, {})["route"] = places[route]
    held = documents.held_positions(corpus, cited)
    content.counts = {status: int((statuses == status).sum()) for status in _STATUSES}
    content.counts |= {"total": len(corpus), "held": len(held)}
    content.filters = [{"name": name, "levels": variable.levels} for name, variable in columns.filters.items()]
    content.packs = documents.packed(documents.document_records(annotated, statuses, columns, held, extras))
    return content


def _render(model: TopicModel, content: _Content, is_weighted: bool) -> str:
    topics, differences, method = content.topics, content.differences, METHODS[model.method]
    is_structure, graph = method.family == "structure", _graph(model, list(map(_card_terms, topics)))
    noun = "part" if is_structure else "topic"
    themes = describe_themes(model, topics)
    found = findings.overview(topics, content.counts, noun) + findings.largest_themes(themes)
    found += findings.route_findings(content.routes) if content.routes else []
    found += findings.difference_findings(differences, topics)
    found += findings.strongest_tie(topics, graph.slider.start) if graph.slider else []
    data = {
        "topics": topics,
        "structure": is_structure,
        "termName": "words" if getattr(model, "phrase_topics_", None) is None else "phrases",
        "marks": {mark: meaning for mark, meaning in MARKS.items() if any(t.get("mark") == mark for t in topics)},
        "counts": content.counts,
        "filters": content.filters,
        "groupings": [
            {"column": one.column, "groups": [(one.names[place], one.sizes[place]) for place in one.shown]}
            for one in differences.groupings
        ],
        "trend": _trend(differences),
    }
    script, style = ("\n".join(map(_read_asset, names)) for names in (_SCRIPTS, _STYLES))
    page = _template().render(
        vars(content),
        model=model,
        method=method,
        miner=_miner(model),
        data=data,
        graph=graph,
        found=found,
        themes=themes,
        cautions=findings.doubts(topics, noun) + findings.choice_of_size(model.k_evidence_, noun),
        is_weighted=is_weighted,
        downloads=downloads(model, topics, content.positions, content.routes, differences),
        script=script,
        style=style,
        policy=f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; img-src data:; "
        "base-uri 'none'; form-action 'none'",
    )
    return page.lstrip()


def _trend(differences: Differences) -> dict[str, Any] | None:
    """What the topics' panels share: the column, its ends, and a sentence for each topic that changes."""
    if (changes := differences.changes) is None:
        return None
    said = {row.topic_number: findings.change_sentence(row, changes) for row in changes.clear.itertuples()}
    said |= {number: ["Too few documents to tell."] for number in np.flatnonzero(changes.table["q"].isna()).tolist()}
    places = [] if changes.trend is None else changes.trend.curves["x"].agg(["min", "max"]).tolist()
    if places and changes.along.first_date is not None:
        form = "%Y-%m-%d" + " %H:%M" * ((places[1] - places[0]).days < 3)
        ends = [place.strftime(form) for place in places]
    else:
        ends = list(map(changes.along.show, places))
    return {"column": changes.along.column, "ends": ends, "said": said, "adjustedFor": changes.adjusted_for}


def _card_terms(topic: dict[str, Any]) -> list[str]:
    """Words and phrases in turn, so that even a small card has both."""
    in_turn = chain.from_iterable(zip_longest(topic.get("words", []), topic["terms"]))
    return list(dict.fromkeys(term for term, _ in filter(None, in_turn)))


class _Graph(NamedTuple):
    title: str
    diagram: Diagram | None = None
    slider: Slider | None = None
    absence: str = ""  # why there is no diagram


def _graph(model: Any, terms: list[list[str]]) -> _Graph:
    names = model.topic_names_
    title = "What follows what" if isinstance(model, StructureModel) else "Which topics go together"
    if getattr(model, "transitions_", None) is not None:
        columns = 4 if len(names) <= FEW_TOPICS else None  # a larger graph is clearer scrolled than squeezed
        diagram = transition_diagram(names, terms, model.transitions_, model.start_, model.end_, max_columns=columns)
        return _Graph(title, diagram)
    if finding := getattr(model, "finding_", None):
        return _Graph(title, absence=finding)
    if getattr(model, "correlation_", None) is None:
        missing = "which topic follows which" if isinstance(model, StructureModel) else "correlations between topics"
        return _Graph(title, absence=f"This model does not estimate {missing}, so there is no graph.")
    correlation, supported = drawn_correlation(model)
    slider = choose_slider(correlation, supported)
    if not correlation_graph(correlation, slider.start).number_of_edges():
        return _Graph(
            title, absence="No two topics clearly tend to come up in the same documents, so there is no graph."
        )
    return _Graph(title, slider_diagram(names, terms, correlation, slider), slider)


def _group_blocks(grouping: Grouping) -> list[list[int]]:
    """The groups to show, cut into tables that fit a printed page. If one is not enough, the largest come first."""
    longest = [max(map(len, name.split()), default=0) for name in grouping.names]
    widths = np.clip(longest, _NARROWEST, _WIDEST) + 2
    if widths[grouping.shown].sum() <= _TABLE_LETTERS:
        return [grouping.shown] if grouping.shown else []
    blocks: list[list[int]] = [[]]
    for place in sorted(grouping.shown, key=lambda place: -grouping.sizes[place]):
        if widths[[*blocks[-1], place]].sum() > _TABLE_LETTERS:
            blocks.append([])
        blocks[-1].append(place)
    return blocks


def _theme_share(cells: list[list[Any]], theme: dict[str, Any], group: int) -> float:
    return sum(cells[topic][group]["share"] or 0 for topic in theme["topics"])


def _miner(model: TopicModel) -> str | None:
    name = (getattr(model, "miner_", None) or {}).get("name")
    return None if name is None else _MINERS.get(name, name)


def _template() -> jinja2.Template:
    # Without trim_blocks, which would take away the space between two sentences.
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(_ASSETS), autoescape=True, lstrip_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":"), "allow_nan": False}
    environment.filters |= {"thousands": "{:,}".format, "percent": "{:.1%}".format, "point": "{:.1f}".format}
    environment.filters |= {"points": findings.points, "counted": findings.counted}
    environment.filters["path"] = lambda points: " ".join(f"{x:.1f},{y:.1f}" for x, y in points.tolist())
    environment.globals |= {"interval": findings.interval, "group_cells": group_cells, "group_blocks": _group_blocks}
    environment.globals |= {"LINE_HEIGHT": LINE_HEIGHT, "PADDING": PADDING}
    environment.globals |= {"GOOD_STABILITY": findings.GOOD_STABILITY, "POOR_STABILITY": findings.POOR_STABILITY}
    environment.globals |= {"ORDER_CANDIDATES": documents.ORDER_CANDIDATES, "theme_share": _theme_share}
    return environment.get_template("page.html")


def _read_asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
