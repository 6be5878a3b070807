"""From a formula and the columns that people type to variables.

formulaic evaluates Python. So it is given none of the user's text: only our own names for the variables.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from topicweft.corpus import Corpus
from topicweft.corpus.column_types import typed_frame
from topicweft.corpus.kept import kept_columns
from topicweft.corpus.metadata import cell_text, plain_name
from topicweft.errors import InputError, SettingsError, listing, suggest

FUNCTIONS = ("bs", "cr", "poly", "log", "sqrt", "scale", "C")
CURVES = {"bs": "spline", "cr": "spline", "poly": "polynomial"}
CURVE_TERM = r"\[(?:spline|polynomial) from "  # such terms are better read from the figure of the trend

_LONGEST = 1000
_NOTHING = ["nan", "NaN", "null", "NULL", "<NA>"]  # as programs write a missing value; Nan is a name
_YEAR = pd.Timedelta(days=365.25)
_CALL = r"""([\w.]+)\(\s*({names}|`[^`]*`|[^(),]*?)\s*(?:,\s*(?:(\w+)\s*=\s*)?("[^"]*"|'[^']*'|[^(),]*?)\s*)?\)"""
_NAME = re.compile(r"""`[^`]*`|"[^"]*"|'[^']*'|[^+*:()`]+""")
_FIGURES = re.compile(r"[-+$€£]?\d[\d.,' ]*%?|\d{1,4}[-/.]\w+[-/.]\d{1,4}.*|.*[A-Za-z]{3}\.?,? \d{4}")


@dataclass
class Variable:
    """A column as the formula uses it."""

    column: str
    values: pd.Series  # floats, with NaN where missing: numbers, years since `first_date`, or places in `levels`
    levels: list[str] | None = None
    first_date: pd.Timestamp | None = None
    function: str = ""
    size: int = 0  # a curve's `df` or `degree`
    has_reference: bool = False  # whether the user chose the first level
    is_indicator: bool = False  # a column of 0 and 1, whose two levels go by the column's name alone

    def as_given(self, numbers: Any) -> Any:
        if self.first_date is None:
            return numbers
        return self.first_date + pd.to_timedelta(np.round(numbers * _YEAR.total_seconds()), unit="s")

    def show(self, number: float) -> str:
        """A value as a reader would write it."""
        if self.first_date is None:
            return number_text(number)
        is_brief = self.values.max() * 365.25 < 10
        return self.as_given(number).strftime("%Y-%m-%d %H:%M" if is_brief else "%Y-%m-%d")


class Formula:
    """A checked formula, with its variables in every document of a corpus."""

    def __init__(self, text: str, corpus: Corpus) -> None:
        if not isinstance(text, str) or not text.strip(" ~") or len(text) > _LONGEST:
            raise SettingsError(
                f'a formula such as "party + bs(date, df=4)" is needed, of at most {_LONGEST} characters'
            )
        self.columns = columns_of(corpus)
        self.variables: dict[str, Variable] = {}
        self._codes: dict[tuple, str] = {}
        # The longest first, so that a name with a bracket or a colon in it needs no quotes.
        names = "|".join(map(re.escape, sorted(filter(None, self.columns), key=len, reverse=True))) or "(?!)"
        known, rest, parts = re.compile(rf"(?:{names})(?=\s*(?:[+*:)]|$))"), text.strip().removeprefix("~"), []
        while rest := rest.lstrip():
            if found := known.match(rest):
                parts.append(self._add(found[0]))
            elif found := re.match(_CALL.format(names=names), rest):
                parts.append(self._add(found[2], found[1], found[3], found[4]))
            elif found := re.match(r"[+*:()]", rest):
                parts.append(found[0])
            elif found := _NAME.match(rest):
                parts.append(self._add(found[0]))
            else:
                raise SettingsError(f"the formula has a ` that is not closed: {text}")
            rest = rest[found.end() :]
        outline = "".join(part if len(part) == 1 else "v" for part in parts)
        if not re.fullmatch(r"\(*v\)*(?:[+*:]\(*v\)*)*", outline) or outline.count("*") > 5:
            raise SettingsError(
                f"cannot read the formula {text!r}; join columns with +, or with * or : to let them interact"
            )
        self.outline = parts  # the variables' codes, and the signs between them

    def _add(self, name: str, function: str = "", keyword: str | None = None, argument: str | None = None) -> str:
        if function and function not in FUNCTIONS:
            raise SettingsError(f"a formula cannot use {function!r}; its functions are {', '.join(FUNCTIONS)}")
        column, size = find_column(name, self.columns), _size(function, keyword, argument)
        code = self._codes.setdefault((column, function, argument), f"v{len(self._codes)}")
        variable = self.variables[code] = read_variable(column, self.columns[column], function)
        variable.size = size
        if not function and variable.first_date is None and variable.levels is None:
            variable.is_indicator = set(variable.values.dropna()) == {0, 1}
            variable.levels = ["0", "1"] if variable.is_indicator else None
        if function == "C" and argument:
            _put_first(variable, argument.strip("\"'"))
        return code


def number_text(number: float) -> str:
    """Six digits, but a large number keeps all of its whole ones."""
    return f"{number:.6g}" if abs(number) < 1e5 else f"{number:.0f}"


def columns_of(corpus: Corpus) -> dict[str, pd.Series]:
    """The metadata, and the columns that gave the ids and the labels."""
    roles = [name for role in ("id_column", "label_column") if (name := corpus.reading.get(role))]
    columns = dict(
        kept_columns(corpus, ["all", *(name for name in roles if name in corpus.reading.get("columns", []))]).items()
    )
    if not corpus.reading.get("label_column") and corpus.labels:
        columns.setdefault("labels", pd.Series(["; ".join(document.labels) for document in corpus]))
    return {str(name): values for name, values in columns.items()}


def find_column(name: str, columns: Mapping[str, Any]) -> str:
    name = name.strip()
    name = name[1:-1] if len(name) > 1 and name[0] == name[-1] and name[0] in "`\"'" else name
    found = [name] if name in columns else [one for one in columns if plain_name(one) == plain_name(name) != ""]
    if len(found) == 1:
        return found[0]
    if not columns:
        raise InputError(f"there is no column {name!r}: the input has no column but its text")
    hint = "name only the explaining columns, with no ~" if "~" in name else suggest(name, columns)
    raise InputError(f"there is no column {name!r}; {hint}")


def _size(function: str, keyword: str | None, argument: str | None) -> int:
    """The number of terms in a curve, or 0 for any other function."""
    wanted, least = {"bs": ("df", 3), "cr": ("df", 2), "poly": ("degree", 1), "C": ("ref", 0)}.get(function, ("", 0))
    if argument is not None and (not wanted or keyword not in (None, wanted)):
        raise SettingsError(f"{function}() takes a column" + (f", and {wanted}=" if wanted else " alone"))
    if not least:
        return 0
    size = argument or ("2" if function == "poly" else "4")
    if not (size.isascii() and size.isdecimal() and least <= int(size) <= 20):
        raise SettingsError(f"{wanted} in {function}() must be a whole number from {least} to 20, not {size!r}")
    return int(size)


def read_variable(column: str, cells: pd.Series, function: str = "") -> Variable:
    """Numbers, dates, or levels that ignore case and spaces. `function` "C" asks for levels."""
    is_ordered = isinstance(cells.dtype, pd.CategoricalDtype)
    if cells.map(lambda cell: isinstance(cell, list | tuple | dict)).astype(bool).any():
        raise InputError(f"the column {column!r} holds lists; a formula needs one value for each document")
    if function != "C" and not is_ordered:
        if cells.dtype.kind not in "iufbM":  # a DataFrame's text has not been typed, and a month is no date to a reader
            texts = (re.sub(r"^(\d{4}-\d\d)$", r"\1-01", (cell_text(cell) or "").strip()) for cell in cells)
            typed = typed_frame([{column: text} for text in texts])[column]
            cells = typed if typed.dtype.kind in "iufM" else cells
        if cells.dtype.kind == "M":
            return Variable(column, (cells - cells.min()) / _YEAR, first_date=cells.min(), function=function)
        if cells.dtype.kind in "iuf":
            return Variable(column, cells.astype(float).replace([np.inf, -np.inf], np.nan), function=function)
    spellings = pd.Series([" ".join((cell_text(cell) or "").split()) for cell in cells], dtype=object)
    keys = spellings.str.normalize("NFKC").str.casefold().str.replace(r"(?<=\w)\.$", "", regex=True)
    keys = keys.where(lambda key: ~key.isin(["", "n/a", "#n/a"]) & ~spellings.isin(_NOTHING))
    distinct = keys.dropna().unique().tolist()
    figures = [key for key in distinct if _FIGURES.fullmatch(key)]
    if function != "C" and (function or (len(figures) > len(distinct) / 2 and not is_ordered)):
        odd = [key for key in distinct if key not in set(figures)][:3] or distinct[:3]
        raise InputError(
            f"the column {column!r} is not all numbers or dates that can be read in one way: see {listing(odd)}. Write "
            f"dates as 2024-01-31 and numbers as 1234.5, or use C({column}) to take its values as groups"
        )
    if is_ordered and cells.cat.ordered:
        order = list(keys.iloc[np.argsort(cells.cat.codes.to_numpy(), kind="stable")].dropna().unique())
    else:
        order = sorted(distinct, key=float if cells.dtype.kind in "iuf" else None)
    commonest = pd.DataFrame({"key": keys, "text": spellings}).value_counts().reset_index().drop_duplicates("key")
    shown = dict(zip(commonest["key"], commonest["text"], strict=True))
    return Variable(
        column, keys.map({key: place for place, key in enumerate(order)}).astype(float), [shown[key] for key in order]
    )


def _put_first(variable: Variable, reference: str) -> None:
    levels = variable.levels or []
    keys = [level.casefold() for level in levels]
    if reference.casefold() not in keys:
        raise InputError(f"the column {variable.column!r} has no level {reference!r}; {suggest(reference, levels)}")
    first, variable.has_reference = keys.index(reference.casefold()), True
    variable.levels = [levels[first], *levels[:first], *levels[first + 1 :]]
    variable.values = (variable.values + (variable.values < first)).mask(variable.values == first, 0)
