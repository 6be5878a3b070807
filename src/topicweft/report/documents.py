"""The documents as the report holds them: whole, with their line breaks, titles and topics, and compressed."""

import base64
import json
import logging
import re
import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from topicweft.analysis.examples import AnnotatedCorpus
from topicweft.analysis.formulas import Formula, Variable, columns_of, read_variable
from topicweft.corpus import Corpus, Document
from topicweft.corpus.kept import kept_columns
from topicweft.corpus.metadata import cell_text, plain_name
from topicweft.errors import InputError
from topicweft.io.records import cleaned
from topicweft.models.structure.base import StructureModel

log = logging.getLogger(__name__)

ORDER_CANDIDATES = 2000  # scoring shuffles is the slowest step, so a large corpus is screened first
PARAGRAPH = "\u2029"  # a blank line, in the one character that the space in its place had

_N_UNUSUAL, _MOST_MOVED = 20, 200  # documents; and sentences, among which the misplaced one is sought
_MAIN_SHARE = 0.2
_MOST_MARKS = 3  # at the start of a line
_MOST_LEVELS = 60
_TITLE = re.compile(r"(?:title|headline|heading|subject|subjectline|titel|titre|t[ií]tulo|titolo)$|^ti$")
_MOST_DOCUMENTS, _MOST_CHARACTERS = 500_000, 150_000_000  # more would not fit a browser's memory
_PACK_CHARACTERS = 2_000_000  # the page can answer a click between two packs


class Columns(NamedTuple):
    """What the page holds of the input's other columns."""

    filters: dict[str, Variable]
    titles: list[str | None]
    groups: list[str]  # the filters that are kept by name and are no dates


def shown_columns(corpus: Corpus, wanted: Sequence[str], formula: str | None) -> Columns:
    """Of the named columns, those that sort the documents into a few groups, and one that gives them titles.

    Dates sort them by their year, or else their month.
    """
    found = Columns({}, [None] * len(corpus), [])
    if not wanted and formula is None:
        return found
    kept = kept_columns(corpus, [name for name in wanted if name != "all"])
    columns, others = dict(kept.items()) | columns_of(corpus), []
    explaining = [] if formula is None else [one.column for one in Formula(formula, corpus).variables.values()]
    for name in columns if "all" in wanted else dict.fromkeys([*kept, *explaining]):
        cells = columns[name]
        if is_date := cells.dtype.kind == "M":
            cells = cells.dt.strftime("%Y" if cells.dt.year.nunique() > 2 else "%Y-%m")
        with suppress(InputError):  # it holds lists
            variable = read_variable(name, cells, "C")
            if 1 < len(variable.levels or ()) <= min(_MOST_LEVELS, len(corpus) / 2):
                found.filters[name] = variable
                found.groups.extend([name] * (name in kept and not is_date))
            elif name != corpus.reading.get("text_column") and (name in kept or "all" in wanted):
                others.append(name)
    # A column of people's names, say, is a title only for a user who asks for it and for no better one.
    titles = [name for name in others if _TITLE.search(plain_name(name))]
    titles = titles or [name for name in others if name in kept and columns[name].dtype.kind not in "iufbM"]
    for name in kept:
        if name not in (*found.filters, *titles[:1], *explaining):
            reason = f"it is not the title, and a filter needs 2 to {_MOST_LEVELS} values that documents share"
            log.warning("the page leaves out %r: %s", name, reason)
    return found._replace(titles=list(map(cell_text, columns[titles[0]]))) if titles else found


def with_line_breaks(document: Document) -> str:
    """Its text, with a line feed or `PARAGRAPH` for each space that stands where the writer ended a line."""
    text, pieces = document.text, []
    done = place = 0  # how much of the text is in `pieces`, and how much the lines so far have covered
    lines = [line.split() for line in cleaned(document.written or "").splitlines()]
    for words, following in pairwise(lines):
        place, is_found = _end_of_line(text, place, words) if words else (place, False)
        if is_found:
            pieces += [text[done : place - 1], "\n" if following else PARAGRAPH]
            done = place
    return "".join([*pieces, text[done:]])


def _end_of_line(text: str, start: int, words: list[str]) -> tuple[int, bool]:
    """Where the line after these words starts in the text, and whether a space stands there for the break.

    Splitting drops the marks of a list or of quoted mail, and a hyphen that breaks a word. It may add a missing space.
    """
    for first in range(min(len(words), _MOST_MARKS + 1)):
        if text.startswith(line := " ".join(words[first:]) + " ", start):
            return start + len(line), True
    last, reach = f"{words[-1]} ", start + len(" ".join(words)) + 1
    found = text.rfind(last, start, reach)
    if found < 0:
        found = text.find(last, max(start, reach - len(last)), reach + len(words))
    return (found + len(last), True) if found >= 0 else (reach - 2, False)


def unusual_documents(annotated: AnnotatedCorpus) -> dict[int, dict[str, Any]]:
    """By position, what is to be said of those whose real order is less likely than the average shuffle."""
    found: dict[int, dict[str, Any]] = {}
    for one in annotated.unusual_orders(_N_UNUSUAL, ORDER_CANDIDATES):
        if one.score > 0:
            found[one.position] = {"score": round(one.score, 2)}
            if len(annotated.corpus[one.position].sentences) <= _MOST_MOVED:
                found[one.position]["misplaced"] = annotated.misplaced_sentence(one.position)
    return found


def held_positions(corpus: Corpus, cited: Collection[int]) -> list[int]:
    """Every document; or, where a browser could not hold them, the cited and a random sample."""
    sizes = np.array([sum(map(len, document.sentences)) for document in corpus])
    shuffled = np.random.default_rng(0).permutation(len(corpus))
    ranked = shuffled[np.argsort(~np.isin(shuffled, list(cited)), kind="stable")]
    n_fitting = min(int(np.searchsorted(np.cumsum(sizes[ranked]), _MOST_CHARACTERS, "right")), _MOST_DOCUMENTS)
    return np.sort(ranked[: max(n_fitting, len(cited))]).tolist()


def document_records(
    annotated: AnnotatedCorpus,
    statuses: np.ndarray,
    columns: Columns,
    positions: Iterable[int],
    extras: Mapping[int, Mapping[str, Any]],
) -> Iterable[dict[str, Any]]:
    """A structure model's document has its sentences with a topic each, or -1. Any other has its main topics."""
    levels = [variable.values.fillna(-1).astype(int).tolist() for variable in columns.filters.values()]
    shares = annotated.inference.shares
    is_main = shares >= np.minimum(_MAIN_SHARE, shares.max(axis=1, keepdims=True))
    for position in positions:
        document = annotated.corpus[position]
        text = with_line_breaks(document)
        record: dict[str, Any] = {"id": document.id, "pieces": [text], "topics": []}
        if statuses[position] != "ok":
            record["status"] = statuses[position]
        elif isinstance(annotated.model, StructureModel):
            starts = accumulate((len(sentence) + 1 for sentence in document.sentences), initial=0)
            record["pieces"] = [text[start:end] for start, end in pairwise(starts)]
            record["topics"] = annotated.sentence_topics(position).tolist()
        else:
            main = np.flatnonzero(is_main[position])
            record["topics"] = main[np.argsort(-shares[position, main], kind="stable")][:3].tolist()
        if levels:
            record["levels"] = [column[position] for column in levels]
        if columns.titles[position]:
            record["title"] = columns.titles[position]
        yield record | dict(extras.get(position, {}))


def packed(records: Iterable[dict[str, Any]]) -> list[str]:
    """Each pack is a JSON list in zlib's format, as base64."""
    packs: list[str] = []
    lines: list[str] = []
    size = 0
    for record in records:
        lines.append(json.dumps(record, ensure_ascii=False, separators=(",", ":")))
        if (size := size + len(lines[-1])) >= _PACK_CHARACTERS:
            packs.append(_pack(lines))
            lines, size = [], 0
    return [*packs, _pack(lines)] if lines else packs


def _pack(lines: list[str]) -> str:
    content = f"[{','.join(lines)}]".encode(errors="replace")  # half a surrogate pair cannot be written
    return base64.b64encode(zlib.compress(content)).decode()
