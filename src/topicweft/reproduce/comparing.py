"""Compare a finished paper run with the published copy."""

import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import pandas as pd

from topicweft.errors import InputError
from topicweft.reproduce.config import changed_settings
from topicweft.reproduce.tables import read_table
from topicweft.runtime.files import read_json

_VERDICTS = ("tables/claims.csv", "tables/questions.csv", "tables/improvements.csv")
# Lists of topics and of samples have no figures to compare, and the rest repeats the verdicts.
_WITHOUT_TOLERANCE = (
    "tables/phrasectm_topics_*",
    "tables/strtm_table6_*",
    "tables/claims*",
    "tables/questions*",
    "tables/improvements*",
)
_MOST_LINES = 5
ABSOLUTE, RELATIVE, DEVIATIONS = 0.02, 0.05, 3  # the tolerances that docs/claims.md states
# These swing with the last digit of a fit, and the verdicts sum up what they say.
_UNSTABLE = re.compile(r"(.*_)?(p|sd)|converged|at_edge_of_grid|fits")
_CLAIM, _VERDICT_COLUMNS = ["paper", "id", "corpus"], ["verdict", "on_equal_terms"]


def compare_with_published(run: Path, published: Path) -> list[str]:
    """The lines that say how a finished run differs from the published one."""
    if not (published / "run.json").is_file():
        return [f"There is no published copy to compare this run with: {published} has no run.json."]
    try:
        old, new = read_json(published / "run.json"), read_json(run / "run.json")
        commit = f" (commit {old['git']['commit'][:12]})" if old["git"] else ""
        lines = [*_differing_conditions(old, new), *_compare_tables(_tables(published, old), _tables(run, new))]
    except (OSError, ValueError, KeyError) as error:
        raise InputError(
            f"the run is finished, but cannot be compared with {published}: {type(error).__name__}: {error}"
        ) from None
    return [f"Compared with the published run{commit}:", *(f"  {line}" for line in lines)]


def _tables(folder: Path, record: dict[str, Any]) -> dict[str, pd.DataFrame]:
    return {name: read_table(folder / name) for name in record["results"] if fnmatchcase(name, "tables/*.csv")}


def _differing_conditions(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    """Why the two runs need not agree."""
    settings, versions = (changed_settings(old[part], new[part]) for part in ("settings", "versions"))
    miners = [{corpus: miner["name"] for corpus, miner in record["miners"].items()} for record in (old, new)]
    new_inputs = [name for name, digest in new["inputs"].items() if digest not in old["inputs"].values()]
    edited = [name for name, digest in new["model_sources"].items() if digest != old["model_sources"].get(name)]
    return [
        *_listed("The settings differ, so the results need not agree:", settings),
        *_listed("The phrase miner differs, so PhraseCTM's results need not agree:", changed_settings(*miners)),
        *_listed("These inputs differ:", new_inputs),
        *_listed("These versions differ:", versions),
        *([f"The source of these models differs: {', '.join(edited)}."] if edited else []),
    ]


def _compare_tables(old: dict[str, pd.DataFrame], new: dict[str, pd.DataFrame]) -> list[str]:
    lines = [f"{name} is missing from this run." for name in old if name not in new]
    lines += [f"{name} is not in the published copy." for name in new if name not in old]
    shared = [name for name in old if name in new]
    unequal = [name for name in shared if not old[name].equals(new[name])]
    if not lines and not unequal:
        return [f"All {len(shared)} tables are identical, and no verdict changed."]
    found = {
        name: differences(old[name], new[name])
        for name in unequal
        if not any(fnmatchcase(name, pattern) for pattern in _WITHOUT_TOLERANCE)
    }
    beyond = sum(map(bool, found.values()))
    lines.append(
        f"Tables identical: {len(shared) - len(unequal)}. Within the tolerance: {len(found) - beyond}. Beyond it:"
        f" {beyond}. Lists of topics, samples or claims that differ: {len(unequal) - len(found)}."
    )
    lines.append(f"The tolerance is the largest of {ABSOLUTE}, {RELATIVE:.0%} and {DEVIATIONS} standard deviations.")
    for name, cells in found.items():
        lines += _listed(f"{name} is beyond it:", cells)
    changed = [line for name in _VERDICTS if name in shared for line in changed_verdicts(old[name], new[name])]
    return lines + (_listed("These verdicts changed:", changed, len(changed)) or ["No verdict changed."])


def _listed(heading: str, items: list[str], most: int = _MOST_LINES) -> list[str]:
    rest = [f"and {len(items) - most} more"] if len(items) > most else []
    return [heading, *(f"  {item}" for item in items[:most] + rest)] if items else []


def differences(old: pd.DataFrame, new: pd.DataFrame) -> list[str]:
    """Whatever is beyond the tolerances. Rows are matched by their text, and then by their order."""
    if odd := sorted(set(old) ^ set(new)):
        return [f"only one of the two has the column {name}" for name in odd]
    stable = [name for name in old if not _UNSTABLE.fullmatch(name)]
    numbers = [name for name in stable if all(map(pd.api.types.is_numeric_dtype, (old[name], new[name])))]
    old, new = (_keyed(table, [name for name in stable if name not in numbers]) for table in (old, new))
    found = [f"{row}: no such row in this run" for row in old.index.difference(new.index)]
    found += [f"{row}: a new row" for row in new.index.difference(old.index)]
    old, new = old.align(new, join="inner", axis=0)
    for name in numbers:
        before, after = old[name].astype(float), new[name].astype(float)
        allowed = (RELATIVE * before.abs()).clip(lower=ABSOLUTE)
        if f"{name}_sd" in old:
            allowed = allowed.clip(lower=DEVIATIONS * old[f"{name}_sd"].fillna(0))
        beyond = ((after - before).abs() > allowed) | (before.isna() != after.isna())
        found += [f"{row}: {name} is {after[row]:.4g}, not {before[row]:.4g}" for row in old.index[beyond]]
    return found


def changed_verdicts(old: pd.DataFrame, new: pd.DataFrame) -> list[str]:
    before, after = (
        {claim: " / ".join(row.dropna()) for claim, row in _keyed(table, _CLAIM).filter(_VERDICT_COLUMNS).iterrows()}
        for table in (old, new)
    )
    return [
        f'{claim}: "{before.get(claim, "absent")}" is now "{after.get(claim, "absent")}"'
        for claim in before | after
        if before.get(claim) != after.get(claim)
    ]


def _keyed(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    names = pd.Series([", ".join(str(cell) for cell in row if pd.notna(cell)) for row in table[columns].to_numpy()])
    repeats = names.groupby(names).cumcount()
    return table.set_axis([f"{name} (row {n + 1})" if n else name for name, n in zip(names, repeats, strict=True)])
