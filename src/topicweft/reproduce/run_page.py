"""One offline page with a run's claims, tables, figures and record. It has no script."""

import base64
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from topicweft.reproduce.claims.overview import overview
from topicweft.reproduce.claims.verdicts import FAILS, HOLDS, INCONCLUSIVE, NOT_TESTED
from topicweft.reproduce.config import flattened
from topicweft.reproduce.exhibits import in_reading_order
from topicweft.runtime.files import read_json, write_text

_ASSETS = Path(__file__).with_name("run_page_assets")
_VERDICT_CLASSES = {HOLDS: "holds", FAILS: "fails", INCONCLUSIVE: "inconclusive", NOT_TESTED: "untested"}
_CELL = re.compile(r"\| ((?:\\.|[^\\|])*) (?=\|)")
_PIXELS_PER_POINT = 1.5  # figures are saved at 150 dots an inch


class Table(NamedTuple):
    caption: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str]


def from_markdown(text: str) -> Table:
    """Undo `tables.to_markdown`, which is the one form with a caption, notes and rounded figures."""

    def plain(escaped: str) -> str:
        return re.sub(r"\\(.)", r"\1", escaped)

    caption, grid, *notes = text.removesuffix("\n").split("\n\n")
    header, _, *rows = [list(map(plain, _CELL.findall(line))) for line in grid.split("\n")]
    return Table(plain(caption[2:-2]), header, rows, list(map(plain, notes)))


def write_run_report(record: Path, captions: list[Path], page: Path) -> None:
    """`record` is the run's run.json, which lies beside its tables and figures."""
    folder, run = record.parent, read_json(record)
    caption_texts = {path.stem: path.read_text(encoding="utf-8").strip() for path in captions}
    parts: dict[str, list[dict[str, Any]]] = {}
    for exhibit, paths in in_reading_order(run["results"]):
        shown = {
            "heading": exhibit.heading,
            "anchor": re.sub(r"[\W_]+", "-", exhibit.files).strip("-"),
            "caption": caption_texts[exhibit.caption],
            "folded": exhibit.folded,
            "figures": [_figure(folder / path) for path in paths if path.suffix == ".png"],
            "tables": {
                path.stem: from_markdown((folder / path).read_text(encoding="utf-8"))
                for path in paths
                if path.suffix == ".md"
            },
        }
        parts.setdefault(exhibit.part, []).append(shown)
    environment = Environment(
        loader=FileSystemLoader(_ASSETS), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    html = environment.get_template("page.html").render(
        overview=overview(folder, run),
        parts=parts,
        record=run,
        analyses=[result for result in run["results"] if result.startswith("analysis/")],
        record_tables=list(_record_tables(run)),
        verdict_classes=_VERDICT_CLASSES,
        by_claim=_by_claim,
    )
    write_text(page, html)


def _figure(path: Path) -> dict[str, Any]:
    png = path.read_bytes()
    width = int.from_bytes(png[16:20]) / _PIXELS_PER_POINT
    return {"name": path.stem, "data": base64.b64encode(png).decode(), "width": round(width)}


def _by_claim(table: Table) -> Iterator[tuple[dict[str, str], Table]]:
    """A table of verdicts in pieces, each under the cells that its rows would repeat."""
    split = table.header.index("corpus")
    pieces: dict[tuple[str, ...], list[list[str]]] = {}
    for row in table.rows:
        pieces.setdefault(tuple(row[:split]), []).append(row[split:])
    for shared, rows in pieces.items():
        yield dict(zip(table.header, shared, strict=False)), Table("", table.header[split:], rows, [])


def _record_tables(record: dict[str, Any]) -> Iterator[Table]:
    for name in ("settings", "versions", "miners", "inputs", "model_sources", "timings"):
        if rows := [[key, str(value)] for key, value in flattened(record[name]).items()]:
            yield Table(name.replace("_", " ").capitalize(), ["name", "value"], rows, [])
