"""Set a finished run beside the published one."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import pandas as pd

from topicweft.errors import InputError
from topicweft.files import read_json
from topicweft.reproduce.config.paper import changed_settings
from topicweft.reproduce.scores.agreement import (
    ABSOLUTE,
    RELATIVE,
    SPREADS,
    changed_verdicts,
    differences,
    without_timings,
)

_VERDICTS = ("tables/claims.csv", "tables/improvements.csv")
# Lists of topics and of samples have no figures to compare, and the rest repeats the verdicts.
_WITHOUT_TOLERANCE = ("tables/phrasectm_topics_*", "tables/strtm_table6_*", "tables/claims*", "tables/improvements*")
_MOST_LINES = 5


def compare_with_published(run: Path, published: Path) -> list[str]:
    """The lines to print."""
    if not (published / "run.json").is_file():
        return [f"There is no published copy to compare this run with: {published} has no run.json."]
    try:
        old, new = read_json(published / "run.json"), read_json(run / "run.json")
        commit = f" (commit {old['git']['commit'][:12]})" if old["git"] else ""
        lines = [*_unlike(old, new), *_compare_tables(_tables(published, old), _tables(run, new))]
    except (OSError, ValueError, KeyError) as error:
        raise InputError(
            f"the run is finished, but cannot be compared with {published}: {type(error).__name__}: {error}"
        ) from None
    return [f"Compared with the published run{commit}:", *(f"  {line}" for line in lines)]


def _tables(folder: Path, record: dict[str, Any]) -> dict[str, pd.DataFrame]:
    names = [name for name in record["results"] if fnmatchcase(name, "tables/*.csv")]
    options = {"dtype": {"corpus": str}, "keep_default_na": False, "na_values": [""]}
    return {name: without_timings(pd.read_csv(folder / name, **options)) for name in names}


def _unlike(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    """Why the two runs need not agree."""

    def changes(part: str) -> list[str]:
        return changed_settings(old[part], new[part])

    miners = [{corpus: miner["name"] for corpus, miner in record["miners"].items()} for record in (old, new)]
    new_inputs = [name for name, digest in new["inputs"].items() if digest not in old["inputs"].values()]
    edited = [name for name, digest in new["model_sources"].items() if digest != old["model_sources"].get(name)]
    return [
        *_listed("The settings differ, so the results need not agree:", changes("settings")),
        *_listed("The phrase miner differs, so PhraseCTM's results need not agree:", changed_settings(*miners)),
        *_listed("These inputs differ:", new_inputs),
        *_listed("These versions differ:", changes("versions")),
        *([f"The source of these models differs: {', '.join(edited)}."] if edited else []),
    ]


def _compare_tables(old: dict[str, pd.DataFrame], new: dict[str, pd.DataFrame]) -> list[str]:
    lines = [f"{name} is missing from this run." for name in old if name not in new]
    lines += [f"{name} is not in the published copy." for name in new if name not in old]
    shared = [name for name in old if name in new]
    unequal = [name for name in shared if not old[name].equals(new[name])]
    if not lines and not unequal:
        return [f"All {len(shared)} tables are identical, timings aside, and no verdict changed."]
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
    lines.append(f"The tolerance is the largest of {ABSOLUTE}, {RELATIVE:.0%} and {SPREADS} standard deviations.")
    for name, cells in found.items():
        lines += _listed(f"{name} is beyond it:", cells)
    changed = [line for name in _VERDICTS if name in shared for line in changed_verdicts(old[name], new[name])]
    return lines + (_listed("These verdicts changed:", changed, len(changed)) or ["No verdict changed."])


def _listed(heading: str, items: list[str], most: int = _MOST_LINES) -> list[str]:
    rest = [f"and {len(items) - most} more"] if len(items) > most else []
    return [heading, *(f"  {item}" for item in items[:most] + rest)] if items else []
