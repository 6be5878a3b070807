"""How a run's settings differ from another's, and from those of the paper run."""

import json
from typing import Any

import yaml

from topicweft.reproduce.config.run import RunSettings, parse_config
from topicweft.sources import project_root

# They say where something lies on one machine, and not what is computed.
_PLACES = {"mirror", "phrases.mining.autophrase_folder", "phrasectm.study.logs"}


def flattened(nested: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """With keys such as "data.seed"."""
    flat: dict[str, Any] = {}
    for key, value in nested.items():
        flat |= flattened(value, f"{prefix}{key}.") if isinstance(value, dict) and value else {prefix + key: value}
    return flat


def changed_settings(before: dict[str, Any], after: dict[str, Any]) -> list[str]:
    old, new = flattened(before), flattened(after)
    keys = [key for key in old | new if not any(other.startswith(f"{key}.") for other in old | new)]
    return [
        f"{key} is {json.dumps(new.get(key))}, not {json.dumps(old.get(key))}"
        for key in keys
        if key not in _PLACES and old.get(key) != new.get(key)
    ]


def departures_from_paper_run(settings: RunSettings) -> list[str]:
    paper = parse_config(yaml.safe_load((project_root() / "config" / "paper.yaml").read_text(encoding="utf-8")))
    return changed_settings(paper.model_dump(), settings.model_dump())


def is_paper_run(settings: RunSettings) -> bool:
    return not departures_from_paper_run(settings)
