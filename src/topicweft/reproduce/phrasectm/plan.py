"""Turn the config into each fit's settings. The rule files call this as they are parsed, so it imports little."""

from pathlib import Path
from typing import Any, NamedTuple

from topicweft.errors import SettingsError
from topicweft.models.loading import make_model
from topicweft.reproduce.config.phrasectm import VARIANTS, PhraseCTMSettings
from topicweft.settings.phrases import FilterSettings, MiningSettings, TextSettings

# Estimator settings that the workflow decides elsewhere, and that `phrasectm.models` could only contradict.
_SET_ELSEWHERE = {
    "n_topics": "phrasectm.n_topics",
    "random_state": "phrasectm.seeds",
    "n_threads": "Snakemake's --set-threads",
    **dict.fromkeys(
        ["phrases", *TextSettings.model_fields, *MiningSettings.model_fields, *FilterSettings.model_fields],
        "the `phrases` section, which prepares one text for all models",
    ),
}


class Recipe(NamedTuple):
    """`as_printed` starts from the paper's settings instead of the model's defaults, and `settings` amends either."""

    settings: dict[str, Any]
    as_printed: bool = False


def check_model_settings(section: PhraseCTMSettings) -> None:
    for name, settings in section.models.items():
        elsewhere = {**_SET_ELSEWHERE, "kappa": "phrasectm.kappa"} if name == "phrasectm" else _SET_ELSEWHERE
        try:
            make_model(VARIANTS[name].method, **settings)
        except SettingsError as error:
            raise SettingsError(f"phrasectm.models.{name}: {error}") from None
        for key in settings:
            if key in elsewhere:
                raise SettingsError(f"phrasectm.models.{name}.{key} cannot be set here; use {elsewhere[key]}")


def recipe(section: PhraseCTMSettings, name: str, corpus: str, seed: int) -> Recipe:
    if name not in VARIANTS:
        raise SettingsError(f"unknown model {name!r}; choose from {', '.join(VARIANTS)}")
    variant = VARIANTS[name]
    settings = {**section.models.get(name, {}), "n_topics": section.topics_of(corpus), "random_state": seed}
    if name == "phrasectm" and section.kappa is not None:
        settings["kappa"] = section.kappa
    if name == "phrasectm-minus":
        settings["links"] = False
    if variant.method == "phrasectm" and (name, seed) != ("phrasectm", section.seeds[0]):
        settings["stage_two"] = "none"  # it changes no topic, and only the graph's fit has its correlations read
    return Recipe(settings, variant.as_printed)


def sweep_settings(section: PhraseCTMSettings, corpus: str, seed: int) -> list[dict[str, Any]]:
    """The settings of each point of the sweep. The first has no links."""
    sweep = section.sweep
    shared = {
        **section.models.get("phrasectm", {}),
        "n_topics": min(section.topics_of(corpus), sweep.n_topics),
        "random_state": seed,
        "stage_two": "none",
    }
    papers_threshold = 0.4
    points = [(kappa, papers_threshold) for kappa in sweep.kappas]
    points += [(sweep.threshold_kappa, threshold) for threshold in sweep.thresholds]
    return [
        {**shared, "links": False},
        *({**shared, "links": True, "kappa": kappa, "link_threshold": limit} for kappa, limit in dict.fromkeys(points)),
    ]


def study_logs(section: PhraseCTMSettings) -> list[str]:
    if section.study.logs is None:
        return []
    folder = Path(section.study.logs).expanduser()
    if not folder.is_dir():
        raise SettingsError(f"phrasectm.study.logs: {folder} is not a folder")
    return sorted(map(str, folder.glob("*.json")))
