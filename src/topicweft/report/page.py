"""The HTML report: one file that holds its data, style and script, and may ask for nothing else."""

import base64
import hashlib
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import jinja2
import numpy as np
import pandas as pd

from topicweft.analysis.effects import Regression
from topicweft.analysis.examples import AnnotatedCorpus
from topicweft.analysis.formulas import CURVE_TERM, Formula, Variable, columns_of, read_variable
from topicweft.corpus import Corpus
from topicweft.corpus.metadata import kept_columns
from topicweft.errors import InputError, SettingsError
from topicweft.io.spreadsheets import to_csv
from topicweft.models.base import TopicModel, TopTerms, takes_estimators
from topicweft.models.methods import METHODS
from topicweft.models.phrase.base import PhraseModel
from topicweft.models.phrase.quality import MARKS
from topicweft.models.structure.base import StructureModel
from topicweft.report.graphs import (
    FEW_TOPICS,
    Slider,
    choose_slider,
    drawn_correlation,
    slider_diagram,
    tile_diagram,
    transition_diagram,
)
from topicweft.report.layout import LINE_HEIGHT, PADDING, Diagram
from topicweft.report.plots import finding_drawings
from topicweft.report.privacy import common_lists, without_rare_names
from topicweft.runtime.files import StrPath, write_text

log = logging.getLogger(__name__)

_ASSETS = Path(__file__).with_name("assets")
_SCRIPTS = ("elements.js", "documents.js", "panel.js", "graph.js", "page.js")
_STYLES = ("page.css", "graph.css")
_MINERS = {"autophrase": "AutoPhrase", "builtin": "the built-in miner", "user": "a given list", "none": None}
_N_TERMS, _N_NEIGHBOURS, _N_EXAMPLES, _N_UNUSUAL = 20, 6, 5, 20
_N_BINS, _N_EFFECTS = 10, 30
_LEAST_TIE = 0.15  # a lower correlation is no tie worth naming
_MAIN_SHARE = 0.2
_MOST_LEVELS, _MOST_DOWNLOADED = 60, 200
_FIGURE_INCHES = 4.5
_ORDER_CANDIDATES = 2000  # scoring shuffles is the slowest step, so a large corpus is screened first

# These keep the page small enough to send by mail.
_EXCERPT_CHARACTERS = 1200
_DOCUMENT_CHARACTERS, _DOCUMENT_SENTENCES = 12_000, 200
_SAMPLE_DOCUMENTS, _SAMPLE_CHARACTERS = 20_000, 8_000_000


@takes_estimators
def write_report(
    model: TopicModel,
    corpus: Any,
    path: StrPath,
    *,
    formula: str | None = None,
    cluster: str | None = None,
    columns: Sequence[str] | None = None,
) -> None:
    """Write one HTML file, which works offline, for exploring a fitted model.

    >>> from topicweft import StrTM, write_report
    >>> model = StrTM(3).fit("reviews.csv")
    >>> write_report(model, "reviews.csv", "report.html")

    model: A fitted model.
    corpus: Whatever `read_corpus` takes, or None. The page holds text and ids from these documents. A model holds no
        text, so with None the page has no examples, and only terms that at least five fitted documents hold.
    path: The file to write.
    formula: Add the effects and trends of these columns, as the function `effects` takes them.
    cluster: Likewise.
    columns: Those to filter the documents by, besides the formula's, or `["all"]`. The page holds no other column.
    """
    if corpus is None and formula is not None:
        raise SettingsError("a formula needs the documents: give INPUT")
    if corpus is None:
        model = without_rare_names(model)
        if model.common_terms_ is None:
            log.warning("this older model cannot tell which terms are rare, so the page has none; give INPUT or refit")
    topics = _topics(model, common_only=corpus is None)
    method = METHODS[model.method]
    is_structure = method.family == "structure"
    data: dict[str, Any] = {
        "topics": topics,
        "structure": is_structure,
        "termName": "words" if getattr(model, "phrase_topics_", None) is None else "phrases",
        "marks": {mark: meaning for mark, meaning in MARKS.items() if any(t.get("mark") == mark for t in topics)},
        "documents": [],
        "unusual": [],
        "filters": [],
    }
    counts, positions, findings = None, [], None
    if corpus is not None:
        documents = model.read(corpus)
        filters = _filters(documents, [columns] if isinstance(columns, str) else columns or [], formula)
        findings = None if formula is None else _findings(Regression(model, documents, formula, cluster), formula)
        annotated = AnnotatedCorpus(model, documents)
        counts, (examples, cited) = _count_documents(annotated), _examples(annotated, is_structure)
        for topic, own in zip(topics, examples, strict=True):
            topic["examples"] = own
        if is_structure:
            positions, unusual = _positions(annotated), _unusual_documents(annotated)
            data["unusual"], cited = list(unusual.values()), cited | set(unusual)
        data["documents"], data["known"] = _held_documents(annotated, cited, filters), counts["known"]
        data["filters"] = [{"name": name, "levels": variable.levels} for name, variable in filters.items()]
    downloads = _downloads(model, topics, positions)
    if findings:
        downloads["effects.csv"] = _address(findings["table"].encode(errors="replace"), "text/csv")
        downloads |= {f"{name}.svg": address for name, address in findings["figures"].items()}

    script, style = ("\n".join(map(_read_asset, names)) for names in (_SCRIPTS, _STYLES))
    page = _template().render(
        model=model,
        method=method,
        miner=_miner(model),
        data=data,
        graph=_graph(model, list(map(_card_terms, topics))),
        counts=counts,
        positions=positions,
        findings=findings,
        downloads=downloads,
        order_candidates=_ORDER_CANDIDATES,
        script=script,
        style=style,
        policy=f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; img-src data:; "
        "base-uri 'none'; form-action 'none'",
    )
    write_text(path, page.encode(errors="replace").decode())  # half a surrogate pair cannot be written


def _topics(model: Any, common_only: bool) -> list[dict[str, Any]]:
    def listed(top: Callable[[int], TopTerms]) -> TopTerms:
        return common_lists(model, top, _N_TERMS) if common_only else top(_N_TERMS)

    strengths, least = getattr(model, "transitions_", None), 0.005
    if getattr(model, "correlation_", None) is not None:
        strengths, least = drawn_correlation(model)[0], _LEAST_TIE
    topics = []
    for number, terms in enumerate(listed(model.top_terms)):
        topic = {"number": number, "name": model.topic_names_[number]}
        topic["terms"] = _rounded(terms)
        topic["share"] = round(float(model.topic_shares_[number]), 4)
        for name in ("stability", "start", "end"):
            if (values := getattr(model, f"{name}_", None)) is not None:
                topic[name] = round(float(values[number]), 4)
        if strengths is not None:
            ranked = np.argsort(-strengths[number], kind="stable").tolist()
            others = [other for other in ranked if other != number or hasattr(model, "transitions_")]
            nearest = [other for other in others[:_N_NEIGHBOURS] if strengths[number, other] >= least]
            topic["neighbours"] = [(other, float(f"{strengths[number, other]:.2f}")) for other in nearest]
        if (low := getattr(model, "correlation_low_", None)) is not None:
            ends = low[number], model.correlation_high_[number]
            topic["neighbours"] = [(k, r, *(round(float(end[k]), 2) for end in ends)) for k, r in topic["neighbours"]]
        topics.append(topic)
    if isinstance(model, PhraseModel):
        for topic, words in zip(topics, map(_rounded, listed(model.top_words)), strict=True):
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
        correlation, supported = drawn_correlation(model)
        slider = choose_slider(correlation, supported)
        return _Graph("Which topics go together", slider_diagram(names, terms, correlation, slider), slider)
    missing = "which topic follows which" if hasattr(model, "transitions_") else "correlations between topics"
    note = f"This model does not estimate {missing}, so no lines join them."
    return _Graph("Topics", tile_diagram(names, terms, note))


def _count_documents(annotated: AnnotatedCorpus) -> dict[str, int]:
    total, known = len(annotated.corpus), int(annotated.has_known_word.sum())
    empty = sum(not document.text.strip() for document in annotated.corpus)
    return {"total": total, "known": known, "empty": empty, "unknown": total - known - empty}


def _examples(annotated: AnnotatedCorpus, is_structure: bool) -> tuple[list[list[dict[str, Any]]], set[int]]:
    """Each topic's typical sentences or the openings of its typical documents; and those documents' positions."""
    if is_structure:
        found = annotated.typical_sentences(_N_EXAMPLES)
        cited = np.searchsorted(annotated.sentence_starts, [one.position for one in chain(*found)], side="right") - 1
        return [[{"id": one.id, "text": _excerpt(one.text)} for one in examples] for examples in found], set(
            cited.tolist()
        )
    shares, found = annotated.inference.shares, annotated.typical_documents(_N_EXAMPLES)
    return [
        [
            {"id": one.id, "text": _excerpt(one.text), "share": round(float(shares[one.position, topic]), 3)}
            for one in examples
        ]
        for topic, examples in enumerate(found)
    ], {one.position for one in chain(*found)}


def _positions(annotated: AnnotatedCorpus) -> list[dict[str, Any]]:
    """The topics that have sentences, in their usual order."""
    profiles = annotated.position_profiles(_N_BINS)
    means = profiles @ (np.arange(_N_BINS) + 0.5) / _N_BINS
    return [
        {"number": number, "profile": profiles[number].tolist(), "mean": means[number]}
        for number in annotated.usual_order()
    ]


def _held_documents(annotated: AnnotatedCorpus, cited: set[int], columns: dict[str, Variable]) -> list[dict[str, Any]]:
    """In input order, every document that has a known word; where they are too many, the cited and a random sample."""
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(annotated.has_known_word)).tolist()
    levels = [np.nan_to_num(variable.values.to_numpy(), nan=-1).astype(int) for variable in columns.values()]
    held: dict[int, dict[str, Any]] = {}
    size = 0
    for position in dict.fromkeys([*cited, *shuffled]):
        if position not in cited and (len(held) >= _SAMPLE_DOCUMENTS or size > _SAMPLE_CHARACTERS):
            break
        held[position] = _with_sentence_topics(annotated, position) | {"levels": [int(one[position]) for one in levels]}
        size += sum(len(text.encode(errors="replace")) for text in held[position]["sentences"])
    return [held[position] for position in sorted(held)]


def _filters(corpus: Corpus, wanted: Sequence[str], formula: str | None) -> dict[str, Variable]:
    """The named columns that sort the documents into a few groups. Dates do so by their year, or else their month."""
    if not wanted and formula is None:
        return {}
    kept = kept_columns(corpus, [name for name in wanted if name != "all"])
    columns, found = dict(kept.items()) | columns_of(corpus), {}
    explaining = [] if formula is None else [one.column for one in Formula(formula, corpus).variables.values()]
    for name in columns if "all" in wanted else dict.fromkeys([*kept, *explaining]):
        cells = columns[name]
        if cells.dtype.kind == "M":
            cells = cells.dt.strftime("%Y" if cells.dt.year.nunique() > 2 else "%Y-%m")
        with suppress(InputError):  # it holds lists
            variable = read_variable(name, cells, "C")
            if 1 < len(variable.levels or ()) <= min(_MOST_LEVELS, len(corpus) / 2):
                found[name] = variable
        if name in kept and name not in found:
            log.warning(
                "the page leaves out %r: a filter needs 2 to %d values that documents share", name, _MOST_LEVELS
            )
    return found


def _unusual_documents(annotated: AnnotatedCorpus) -> dict[int, dict[str, Any]]:
    """By position, those whose real order is less likely than the average shuffle."""
    found = {}
    for one in annotated.unusual_orders(_N_UNUSUAL, _ORDER_CANDIDATES):
        if one.score > 0:
            found[one.position] = _with_sentence_topics(annotated, one.position) | {"score": round(one.score, 2)}
            if len(annotated.corpus[one.position].sentences) <= _DOCUMENT_SENTENCES:
                before = annotated.sentence_topics(one.position)[: annotated.misplaced_sentence(one.position)]
                found[one.position]["misplaced"] = int((before >= 0).sum())
    return found


def _with_sentence_topics(annotated: AnnotatedCorpus, position: int) -> dict[str, Any]:
    """A phrase model's document has its main topics instead."""
    document, topics = annotated.corpus[position], annotated.sentence_topics(position)
    content = np.flatnonzero(topics >= 0)  # boilerplate has no topic to show
    sentences = [_excerpt(document.sentences[place]) for place in content[:_DOCUMENT_SENTENCES]]
    n_shown = int(np.searchsorted(np.cumsum(list(map(len, sentences))), _DOCUMENT_CHARACTERS))
    shown = topics[content[:n_shown]].tolist()
    if not isinstance(annotated.model, StructureModel):
        shares = annotated.inference.shares[position]
        shown = [int(k) for k in np.argsort(-shares, kind="stable")[:3] if shares[k] >= min(_MAIN_SHARE, shares.max())]
    return {"id": document.id, "length": len(content), "sentences": sentences[:n_shown], "topics": shown}


def _findings(regression: Regression, formula: str) -> dict[str, Any]:
    """The table of effects, and the figures as SVG."""
    table = regression.effects()
    drawings = finding_drawings(regression, table, _FIGURE_INCHES)
    with TemporaryDirectory() as folder:
        for name, drawing in drawings.items():
            drawing.save([Path(folder, f"{name}.svg")])
        figures = {name: _address(Path(folder, f"{name}.svg").read_bytes(), "image/svg+xml") for name in drawings}
    about = {"formula": formula, "documents": len(regression.rows), "left_out": regression.left_out}
    plain = table[~table["term"].str.contains(CURVE_TERM)].sort_values("p", kind="stable")
    shown = {
        "references": regression.references(),
        "rows": plain.head(_N_EFFECTS).to_dict("records"),
        "total": len(plain),
    }
    return {**about, **shown, "figures": figures, "table": to_csv(table, exact=("p", "q"))}


def _downloads(model: Any, topics: list[dict[str, Any]], positions: list[dict[str, Any]]) -> dict[str, str]:
    """The page's tables as CSV, by file name."""
    listed = pd.DataFrame(topics).drop(columns=["neighbours", "examples"], errors="ignore")
    for name in {"terms", "words"}.intersection(listed):
        listed[name] = [", ".join(term for term, _ in topic.get(name, ())) for topic in topics]
    tables = {"topics": listed}
    if getattr(model, "edges_", None) is not None:
        tables["edges"] = model.edges_
    for name in "transitions", "correlation":
        if (matrix := getattr(model, f"{name}_", None)) is not None and len(matrix) <= _MOST_DOWNLOADED:
            tables[name] = pd.DataFrame(matrix, columns=model.get_feature_names_out()).reset_index(names="number")
    if positions:
        tenths = pd.DataFrame([row["profile"] for row in positions], [row["number"] for row in positions])
        tables["positions"] = tenths.rename(columns=lambda n: f"tenth_{n + 1}").reset_index(names="number")
    return {
        f"{name}.csv": _address(to_csv(table).encode(errors="replace"), "text/csv") for name, table in tables.items()
    }


def _address(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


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
