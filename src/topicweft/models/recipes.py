"""Settings and fits by a method's name. Only the method that is asked for is imported."""

import logging
from dataclasses import fields
from importlib import import_module
from typing import Any

from threadpoolctl import threadpool_limits

from topicweft.errors import SettingsError, suggest
from topicweft.kernels.simd.interrupts import relay_interrupts
from topicweft.models.fitting import Recipe
from topicweft.models.methods import METHODS
from topicweft.models.settings import Settings
from topicweft.runtime.processes import using_processes

log = logging.getLogger(__name__)


def recipe_of(method: str) -> Recipe:
    if method not in METHODS:
        raise SettingsError(f"unknown method {method!r}; {suggest(method, METHODS)}")
    return import_module(f"topicweft.{METHODS[method].module}").RECIPES[method]


def check_names(method: str, names: Any) -> None:
    known = [item.name for item in fields(recipe_of(method).settings)]
    for name in sorted(set(names) - set(known)):
        raise SettingsError(f"{method} has no setting {name!r}; {suggest(name, known)}")


def make_settings(method: str, /, **values: Any) -> Any:
    """A method's settings, checked."""
    check_names(method, values)
    return recipe_of(method).settings(**values).checked()


def fit_model(settings: Settings, corpus: Any, **given: Any) -> Any:
    """The fitted record. `given` is whatever else the method's fitting function takes, such as `sentence_labels`."""
    settings = settings.checked().seeded()
    # BLAS threads would fight ours, and their sums depend on their number.
    with relay_interrupts(), threadpool_limits(1), using_processes(settings.n_threads):
        model = recipe_of(settings.method).fit(settings, corpus, **given)
    if not model.converged_:
        log.warning("%s did not converge in %d passes; raise max_iter", model.method, model.n_iter_)
    return model


def shared_work(settings: Settings, corpus: Any) -> Any:
    """What several fits can share. The result has `take`, and `fit_model` and `score` take it as a corpus."""
    if settings.work_dir is not None:
        raise SettingsError("comparing several fits needs the corpus in memory; set work_dir to None, on a sample")
    return recipe_of(settings.method).share(settings.checked(), corpus)
