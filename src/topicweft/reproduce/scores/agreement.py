"""Whether two runs' tables agree. docs/claims.md states the tolerances."""

import re

import pandas as pd

ABSOLUTE, RELATIVE, SPREADS = 0.02, 0.05, 3

_TIMING = re.compile(r"(.*_)?seconds(_sd)?")
# These swing with the last digit of a fit, and the verdicts sum up what they say.
_UNSTEADY = re.compile(r"(.*_)?(p|sd)|converged|at_edge_of_grid")
_CLAIM = ["paper", "id", "corpus"]


def without_timings(table: pd.DataFrame) -> pd.DataFrame:
    return table[[name for name in table if not _TIMING.fullmatch(name)]]


def differences(old: pd.DataFrame, new: pd.DataFrame) -> list[str]:
    """Whatever is beyond the tolerances. Rows are matched by their text, and then by their order."""
    old, new = without_timings(old), without_timings(new)
    if odd := sorted(set(old) ^ set(new)):
        return [f"only one of the two has the column {name}" for name in odd]
    steady = [name for name in old if not _UNSTEADY.fullmatch(name)]
    numbers = [name for name in steady if all(map(pd.api.types.is_numeric_dtype, (old[name], new[name])))]
    old, new = (_keyed(table, [name for name in steady if name not in numbers]) for table in (old, new))
    found = [f"{row}: no such row in this run" for row in old.index.difference(new.index)]
    found += [f"{row}: a new row" for row in new.index.difference(old.index)]
    old, new = old.align(new, join="inner", axis=0)
    for name in numbers:
        before, after = old[name].astype(float), new[name].astype(float)
        allowed = (RELATIVE * before.abs()).clip(lower=ABSOLUTE)
        if f"{name}_sd" in old:
            allowed = allowed.clip(lower=SPREADS * old[f"{name}_sd"].fillna(0))
        beyond = ((after - before).abs() > allowed) | (before.isna() != after.isna())
        found += [f"{row}: {name} is {after[row]:.4g}, not {before[row]:.4g}" for row in old.index[beyond]]
    return found


def changed_verdicts(old: pd.DataFrame, new: pd.DataFrame) -> list[str]:
    before, after = (_keyed(table, _CLAIM)["verdict"].to_dict() for table in (old, new))
    return [
        f'{claim}: "{before.get(claim, "absent")}" is now "{after.get(claim, "absent")}"'
        for claim in before | after
        if before.get(claim) != after.get(claim)
    ]


def _keyed(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    names = pd.Series([", ".join(str(cell) for cell in row if pd.notna(cell)) for row in table[columns].to_numpy()])
    repeats = names.groupby(names).cumcount()
    return table.set_axis([f"{name} (row {n + 1})" if n else name for name, n in zip(names, repeats, strict=True)])
