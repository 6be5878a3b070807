"""Read and write the tables of a run. Users' text stays text in CSV, Markdown and LaTeX."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from topicweft.io.spreadsheets import to_csv
from topicweft.runtime.files import read_json, write_text

_MARKDOWN_SPECIAL = re.compile(r"([\\`*_\[\]<>|$&~])")
_LATEX = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "*": "{*}",
        "±": r"$\pm$",
    }
)
_WIDE_COLUMN = 40  # characters, past which LaTeX must wrap a column


def read_paper(path: Path) -> dict[str, Any]:
    """The figures that a paper prints, from its file in config/papers/."""
    return yaml.safe_load(path.read_text(encoding="utf-8"))


def read_table(path: Path) -> pd.DataFrame:
    """A corpus may be called "2024" or "NA", and only an empty cell is missing."""
    return pd.read_csv(path, dtype={"corpus": str}, keep_default_na=False, na_values=[""])


def out_of(flags: pd.Series) -> str:
    """Such as "2 of 3", and empty where nothing is known."""
    known = flags.dropna()
    return f"{int(known.sum())} of {len(known)}" if len(known) else ""


def tuning_rows(tuned: Path, corpus: str, model: str) -> Iterator[dict[str, Any]]:
    """A row for each setting of a saved search."""
    search = read_json(tuned)
    chosen = next(trial for trial in search["trials"] if search["best"].items() >= trial["settings"].items())
    for setting, values in search["grid"].items():
        yield {
            "corpus": corpus,
            "model": model,
            "setting": setting,
            "chosen": search["best"][setting],
            "at_edge_of_grid": search["best"][setting] in (values[0], values[-1]),
            "held_out_score": chosen["score"],
            "fits": len(search["trials"]),
            "budget": search["most_fits"],
            "converged": out_of(pd.DataFrame(search["trials"])["converged"]),
        }


def to_markdown(table: pd.DataFrame, caption: str = "", notes: Iterable[str] = ()) -> str:
    def escape(text: str) -> str:
        return _MARKDOWN_SPECIAL.sub(r"\\\1", text)

    header, *body = [list(map(escape, row)) for row in _cells(table)]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *body])
    return "\n\n".join(filter(None, [caption and f"**{escape(caption)}**", grid, *map(escape, notes)])) + "\n"


def to_latex(table: pd.DataFrame, caption: str = "", notes: Iterable[str] = ()) -> str:
    """A `table` environment that needs the booktabs package."""
    cells = _cells(table)
    wide = [max(map(len, column)) > _WIDE_COLUMN for column in zip(*cells, strict=True)]
    columns = "".join(rf"p{{{0.6 / sum(wide):.2f}\linewidth}}" if is_wide else "l" for is_wide in wide)
    header, *body = [" & ".join(cell.translate(_LATEX) for cell in row) + r" \\" for row in cells]
    lines = [
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{caption.translate(_LATEX)}}}",
        rf"\begin{{tabular}}{{{columns}}}",
        *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}",
        *(rf"\par\footnotesize {note.translate(_LATEX)}" for note in notes),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def write_table(table: pd.DataFrame, paths: Iterable[Path], caption: str, notes: Iterable[str] = ()) -> None:
    """Write the table to each path, in the form that its suffix names.

    Columns `x` and `x_sd` stay numbers in the CSV, and become one "mean ± sd" column in the other forms.
    """
    notes = list(notes)
    for path in paths:
        if path.suffix == ".csv":
            write_text(path, to_csv(table))
        else:
            write_text(path, {".md": to_markdown, ".tex": to_latex}[path.suffix](table, caption, notes))


def _cells(table: pd.DataFrame) -> list[list[str]]:
    """The header and the rows, as people read them."""
    columns = []
    for name in table:
        if name.endswith("_sd") and name.removesuffix("_sd") in table:
            continue
        values = table[name].astype(object)
        floats = [value for value in values if isinstance(value, float) and pd.notna(value)]
        large = any(abs(value) >= 10 for value in floats)
        decimals = 3 if not large else 0 if all(value.is_integer() for value in floats) else 1
        cells = [_format(value, decimals) for value in values]
        if f"{name}_sd" in table:
            spreads = ["" if pd.isna(spread) else f" ± {spread:.3f}" for spread in table[f"{name}_sd"]]
            cells = [cell + spread for cell, spread in zip(cells, spreads, strict=True)]
        columns.append([name.replace("_", " "), *cells])
    return [list(row) for row in zip(*columns, strict=True)]


def _format(value: Any, decimals: int) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:.0e}" if 0 < abs(value) < 10**-decimals else f"{value:,.{decimals}f}"
    return " ".join(str(value).split())
