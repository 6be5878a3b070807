"""A formula's design matrix, and the terms that are reported from it."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from formulaic import model_matrix
from formulaic.errors import FormulaicError
from formulaic.transforms import basis_spline, natural_cubic_spline, poly

from topicweft.analysis.formulas import CURVES, Formula, Variable
from topicweft.errors import InputError, SettingsError, listing

LEAST_DOCUMENTS, LEAST_CLUSTERS = 5, 3  # in a level that can be estimated
MOST_LEVELS = 200

_MOST_TERMS = 500
_GOOD_REFERENCE = 20  # documents
_FACTOR = re.compile(r"(?:basis\()?(v\d+)[^\[]*(?:\[(?:T\.)?(\d+)\])?")
_DAYS = {
    "year": 365.25,
    "month": 365.25 / 12,
    "week": 7,
    "day": 1,
    "hour": 1 / 24,
    "minute": 1 / 1440,
    "second": 1 / 86400,
}


class Factor(NamedTuple):
    code: str
    place: int  # a level, or one of a curve's stretches


Term = tuple[Factor, ...]


class Design:
    """The (n, p) `matrix` of some documents, with the intercept first, and the `terms` that are reported.

    Numbers and curves are centred, so that a term in an interaction is taken where they are typical, and not at 0. A
    column of too few documents is left out of the matrix if it follows from the others.
    """

    def __init__(self, formula: Formula, rows: np.ndarray, clusters: np.ndarray | None = None) -> None:
        self.variables = variables = formula.variables
        self.data = pd.DataFrame({code: _values(variable, rows, clusters) for code, variable in variables.items()})
        sizes = [self.data[code].nunique() if one.levels else 1 for code, one in variables.items()]
        if {"*", ":"} & set(formula.outline) and np.prod(sizes, dtype=float) > 20 * _MOST_TERMS:
            raise InputError("the formula's columns have too many levels to interact")
        try:
            numbers = {code: self.data[code].to_numpy() for code, one in variables.items() if not one.levels}
            self._bases = {code: _centred_basis(variables[code], values) for code, values in numbers.items()}
            self._context = {"basis": lambda values, code: self._bases[code](np.asarray(values))}
            text = " ".join(f"basis({part}, '{part}')" if part in numbers else part for part in formula.outline)
            built = model_matrix(text, self.data, context=self._context)
        except (FormulaicError, ValueError, np.linalg.LinAlgError) as error:
            raise SettingsError(f"cannot build the formula's terms: {str(error).splitlines()[0]}") from None
        if built.shape[1] > min(_MOST_TERMS, len(rows) - 2):
            raise InputError(f"the formula has {built.shape[1]:,} terms, which is too many for {len(rows):,} documents")
        self._spec, matrix = built.model_spec, built.to_numpy(dtype=float)
        self._points = {
            code: _points(values, variables[code].size) for code, values in numbers.items() if variables[code].size
        }
        self.terms = list(map(_factors, built.columns[1:]))
        self.shortages = [self._shortage(term, clusters) for term in self.terms]
        self._kept = self._independent_columns(matrix)
        self.matrix = matrix[:, self._kept]

    def of(self, data: pd.DataFrame) -> np.ndarray:
        """The matrix of other data, with the same knots and levels."""
        return self._spec.get_model_matrix(data, context=self._context).to_numpy(dtype=float)[:, self._kept]

    def without(self, column: str) -> np.ndarray:
        """The columns of the matrix that do not depend on this column of the input."""
        is_free = [all(self.variables[code].column != column for code, _ in term) for term in self.terms]
        return self.matrix[:, np.array([True, *is_free])[self._kept]]

    def contrasts(self) -> np.ndarray:
        """(terms, p). A curve's own coefficients mean nothing, so its terms are its changes from point to point."""
        steps = {code: np.diff(self._bases[code](points), axis=0) for code, points in self._points.items()}
        shapes = [tuple((code, None if code in steps else index) for code, index in term) for term in self.terms]
        weights = np.zeros((len(self.terms), 1 + len(self.terms)))
        for row, term in enumerate(self.terms):
            for column in (place for place, shape in enumerate(shapes) if shape == shapes[row]):
                pairs = zip(term, self.terms[column], strict=True)
                weights[row, 1 + column] = np.prod(
                    [steps[one.code][one.place, other.place] for one, other in pairs if one.code in steps]
                )
        return weights[:, self._kept]

    def name(self, term: Term, unit: str = "") -> str:
        """`unit`, from `units`, goes with the term's first slope."""
        slope = self.slope(term)
        name = ":".join(self._name(factor, unit if factor.code == slope else "") for factor in term)
        return f"{name} {unit}" if unit and slope is None else name

    def _name(self, factor: Factor, unit: str) -> str:
        variable = self.variables[factor.code]
        if variable.levels:
            detail = "" if variable.is_indicator and factor.place else variable.levels[factor.place]
        elif variable.size:
            start, end = map(variable.show, self._points[factor.code][factor.place : factor.place + 2])
            detail = f"{CURVES[variable.function]} from {start} to {end}"
        else:
            is_date = variable.first_date is not None and not variable.function
            detail = ", ".join(filter(None, [variable.function, unit or "per year" * is_date]))
        return f"{variable.column}[{detail}]" if detail else variable.column

    def slope(self, term: Term) -> str | None:
        """The code of the term's first number or date that is no curve."""
        return next((code for code, _ in term if code in self._bases and code not in self._points), None)

    def span(self, code: str) -> float:
        """Of a slope's values, in its first unit."""
        return float(np.ptp(self._bases[code](self.data[code].to_numpy())))

    def units(self, term: Term) -> dict[str, float]:
        """The units in which the term may be given, from the largest down, with their sizes."""
        if (code := self.slope(term)) is None:  # a difference of two differences can reach 2
            return {"": 1.0} | {f"/ {2**n}": 0.5**n for n in range(1, len(term))}
        if self.variables[code].first_date is not None and not self.variables[code].function:
            return {f"per {name}": days / _DAYS["year"] for name, days in _DAYS.items()}
        return {"": 1.0} | {f"per {0.1**n:g}": 0.1**n for n in range(1, 30)}

    def references(self) -> dict[str, str]:
        """The level of each column of groups with which the others are compared."""
        grouped = ((code, one) for code, one in self.variables.items() if one.levels)
        return {one.column: (one.levels or [])[self.data[code].cat.categories[0]] for code, one in grouped}

    def conditions(self, term: Term) -> str:
        """The values of the columns that the term interacts with, at which it is taken."""
        own = {code for code, _ in term}
        wider = (codes for other in self.terms if own < (codes := {code for code, _ in other}))
        partners, said = set().union(*wider) - own, []
        for code, variable in self.variables.items():
            if code in partners and variable.levels:
                said.append(f"where {variable.column} is {self.references()[variable.column]}")
            elif code in partners and variable.function in ("", "scale"):
                said.append(f"where {variable.column} is {variable.show(self.data[code].mean())}, its mean")
            elif code in partners:
                said.append(f"averaged over {variable.column}")
        return " and ".join(said)

    def _members(self, term: Term) -> np.ndarray:
        """(n,) bool: the documents that have all of the term's levels."""
        has_level = [(self.data[code] == index).to_numpy() for code, index in term if self.variables[code].levels]
        return np.all([np.ones(len(self.data), dtype=bool), *has_level], axis=0)

    def _shortage(self, term: Term, clusters: np.ndarray | None) -> str:
        """Why the term's documents, or those that they are compared with, are too few; or nothing."""
        others = tuple(
            Factor(code, self.data[code].cat.categories[0]) for code, _ in term if self.variables[code].levels
        )
        return shortage(self._members(term), clusters) or shortage(self._members(others), clusters)

    def _independent_columns(self, matrix: np.ndarray) -> np.ndarray:
        """(p,) bool. Terms that follow from the others are an error, unless they have too few documents anyway."""
        unit = matrix / np.maximum(np.linalg.norm(matrix, axis=0), 1e-300)
        is_short = np.array([False, *map(bool, self.shortages)])
        kept = ~is_short
        basis, triangle = np.linalg.qr(unit[:, kept])
        if len(dependent := np.flatnonzero(np.abs(np.diag(triangle)) < 1e-9)):
            first, names = dependent[0], [self.name(self.terms[place - 1]) for place in np.flatnonzero(kept)[1:]]
            weights = np.linalg.solve(triangle[:first, :first], triangle[:first, first])
            others = [name for name, weight in zip(names, weights[1:], strict=False) if abs(weight) > 1e-6]
            raise InputError(
                f"the terms are collinear: {names[first - 1]} follows from {listing(others) or 'a constant'}; leave "
                "one out, or give a spline a lower df"
            )
        rest = unit[:, is_short] - basis @ (basis.T @ unit[:, is_short])
        for number, place in enumerate(np.flatnonzero(is_short)):
            if (length := np.linalg.norm(rest[:, number])) > 1e-7:
                kept[place], direction = True, rest[:, number] / length
                rest[:, number + 1 :] -= np.outer(direction, direction @ rest[:, number + 1 :])
        return kept


def shortage(members: np.ndarray, clusters: np.ndarray | None) -> str:
    """Why the documents where `members` (n,) is true are too few to estimate anything; or nothing."""
    if (count := int(members.sum())) < LEAST_DOCUMENTS:
        return f"too few documents to estimate ({count})"
    if clusters is not None and (count := len(np.unique(clusters[members]))) < LEAST_CLUSTERS:
        return f"too few clusters to estimate ({count})"
    return ""


def _factors(column: str) -> Term:
    found = (_FACTOR.fullmatch(part) for part in column.split(":"))
    return tuple(Factor(one[1], int(one[2] or 0)) for one in found if one)


def _values(variable: Variable, rows: np.ndarray, clusters: np.ndarray | None) -> Any:
    values, column = variable.values.to_numpy(dtype=float)[rows], variable.column
    if variable.levels is not None:
        levels = np.unique(checked_levels(variable, rows)).tolist()
        first = _reference(variable, {level: values == level for level in levels}, clusters)
        return pd.Categorical(values.astype(int), [first, *(level for level in levels if level != first)])
    _check_varies(column, values)
    if (variable.function == "log" and values.min() <= 0) or (variable.function == "sqrt" and values.min() < 0):
        raise InputError(f"cannot take {variable.function}({column}), since the column goes down to {values.min():g}")
    if (n_distinct := len(np.unique(values))) <= variable.size:
        raise InputError(
            f"the column {column!r} has only {n_distinct} different values, which is too few for that curve; "
            f"use C({column}) to take them as groups"
        )
    return values


def checked_levels(variable: Variable, rows: np.ndarray) -> np.ndarray:
    """These documents' places in `variable.levels`, if they are groups that can be compared."""
    values = variable.values.to_numpy(dtype=float)[rows].astype(int)
    _check_varies(variable.column, values)
    if (n_distinct := len(np.unique(values))) > min(MOST_LEVELS, max(2, len(values) / 2)):
        raise InputError(
            f"the column {variable.column!r} has {n_distinct:,} different values in {len(values):,} documents, which "
            "is too many groups to compare; if it names authors, give it to --cluster"
        )
    return values


def _check_varies(column: str, values: np.ndarray) -> None:
    if values.min() == values.max():
        raise InputError(f"the column {column!r} has the same value in every document, so it can explain nothing")


def _reference(variable: Variable, members: dict[int, np.ndarray], clusters: np.ndarray | None) -> int:
    """The first level that is not small, since every comparison inherits the reference's error."""
    sizes = {level: int(rows.sum()) for level, rows in members.items()}
    able = [level for level, rows in members.items() if not shortage(rows, clusters)]
    if variable.has_reference and 0 not in able:
        why = shortage(members.get(0, np.zeros(0, dtype=bool)), clusters)
        level = (variable.levels or [])[0]
        raise InputError(f"{level!r} cannot be the reference of {variable.column!r}: it has {why}; choose another")
    if variable.has_reference or variable.is_indicator:
        return 0
    enough = min(_GOOD_REFERENCE, max(map(sizes.__getitem__, able or sizes)) / 2)
    return next(level for level in able or sizes if sizes[level] >= enough)


def _centred_basis(variable: Variable, values: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A function from (n,) values to (n, m) columns, whose knots and means are those of `values`."""
    state: dict[str, Any] = {}  # formulaic's transforms keep what they learn on their first call here
    functions: dict[str, Callable[[np.ndarray], Any]] = {
        "": lambda x: x,
        "log": np.log,
        "sqrt": np.sqrt,
        "scale": lambda x: x / values.std(ddof=1),
        "bs": lambda x: basis_spline(x, df=variable.size, _state=state),
        # Without the constraint, its columns would add up to the intercept.
        "cr": lambda x: natural_cubic_spline(x, df=variable.size, constraints="center", _state=state),
        "poly": lambda x: poly(x, degree=variable.size, _state=state),
    }

    def columns(x: np.ndarray) -> np.ndarray:
        found = functions[variable.function](x)
        return np.column_stack(list(found.values()) if isinstance(found, dict) else [np.asarray(found)])

    means = columns(values).mean(axis=0)
    return lambda x: columns(x) - means


def _points(values: np.ndarray, n_stretches: int) -> np.ndarray:
    """Values with about as many documents between each two. The outermost documents say too little of a curve."""
    points = np.quantile(values, np.linspace(0.05, 0.95, n_stretches + 1), method="nearest")
    if len(np.unique(points)) == len(points):
        return points
    return np.quantile(np.unique(values), np.linspace(0, 1, n_stretches + 1), method="nearest")
