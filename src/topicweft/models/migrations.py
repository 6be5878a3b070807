"""Bring the contents of an older model file up to the newest format."""

from typing import Any

from topicweft.models.methods import METHODS


def migrate(version: int, method: str, settings: dict[str, Any], fitted: dict[str, Any]) -> None:
    """In place. Each step gives what its format implied."""
    if version < 2:
        fitted |= {"language_": "en", "rules_version_": 1, "boilerplate_": []}
    if version < 3:
        fitted |= {"common_terms_": None, "usage_": {}}
        settings["tidy_words"] = False
    if METHODS[method].family == "phrases":
        from topicweft.models.phrase.migrations import migrate_phrases

        migrate_phrases(version, method, settings, fitted)
    else:
        from topicweft.models.structure.migrations import migrate_structure

        migrate_structure(version, method, settings, fitted)
