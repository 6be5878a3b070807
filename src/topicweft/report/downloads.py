"""The tables and figures that a reader can save from the report, as data addresses."""

import base64
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from topicweft.io.spreadsheets import to_csv
from topicweft.report.differences import Differences, Grouping
from topicweft.report.plots import finding_drawings
from topicweft.report.routes import Routes

_MOST_DOWNLOADED = 200  # topics in a matrix
_FIGURE_INCHES = 4.5
_TOPIC_COLUMNS = "number name terms share stability start end words coherence exclusivity fidelity mark"


def downloads(
    model: Any,
    topics: list[dict[str, Any]],
    positions: list[dict[str, Any]],
    routes: Routes | None,
    differences: Differences,
) -> dict[str, str]:
    """By file name."""
    tables = _model_tables(model, topics)
    if positions:
        tenths = pd.DataFrame([row["profile"] for row in positions], [row["number"] for row in positions])
        tables["positions"] = tenths.rename(columns=lambda n: f"tenth_{n + 1}").reset_index(names="number")
    if routes and routes.commonest:
        rows = [(" > ".join(map(str, route)), count) for route, count in routes.commonest]
        tables["routes"] = pd.DataFrame(rows, columns=["route", "documents"])
    if differences.groupings:
        by_column = {grouping.column: _group_table(grouping) for grouping in differences.groupings}
        tables["groups"] = pd.concat(by_column, names=["column"]).reset_index(level="column")
    if differences.table is not None:
        tables["effects"] = differences.table
    if differences.changes:
        tables["changes"] = differences.changes.table.drop(columns="when")
    files = {f"{name}.csv": _address(_as_csv(table), "text/csv") for name, table in tables.items()}
    if differences.regression and differences.table is not None:
        with TemporaryDirectory() as folder:
            for name, drawing in finding_drawings(differences.regression, differences.table, _FIGURE_INCHES).items():
                drawing.save([path := Path(folder, f"{name}.svg")])
                files[path.name] = _address(path.read_bytes(), "image/svg+xml")
    return files


def _model_tables(model: Any, topics: list[dict[str, Any]]) -> dict[str, pd.DataFrame]:
    listed = pd.DataFrame(topics).filter(_TOPIC_COLUMNS.split())
    for name in {"terms", "words"}.intersection(listed):
        listed[name] = [", ".join(term for term, _ in topic.get(name, ())) for topic in topics]
    tables = {"topics": listed}
    if getattr(model, "edges_", None) is not None:
        tables["edges"] = model.edges_
    for name in "transitions", "correlation":
        if (matrix := getattr(model, f"{name}_", None)) is not None and len(matrix) <= _MOST_DOWNLOADED:
            tables[name] = pd.DataFrame(matrix, columns=model.get_feature_names_out()).reset_index(names="number")
    return tables


def _group_table(grouping: Grouping) -> pd.DataFrame:
    """That of `compare`, with each group's difference from the other documents."""
    names = {"estimate": "difference", "low": "difference_low", "high": "difference_high"}
    keys = ["group", "topic_number"]
    return grouping.table.merge(grouping.contrasts[[*keys, *names, "q"]].rename(columns=names), "left", keys)


def _as_csv(table: pd.DataFrame) -> bytes:
    return to_csv(table, exact=[name for name in ("p", "q") if name in table]).encode(errors="replace")


def _address(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
