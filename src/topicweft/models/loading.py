"""Open a model file, as a fitted record for the commands or as an estimator for Python programs."""

from dataclasses import replace
from importlib import import_module
from typing import Any

from topicweft.errors import ModelFileError, SettingsError
from topicweft.models.archive import read_archive
from topicweft.models.methods import METHODS
from topicweft.models.migrations import migrate
from topicweft.models.recipes import check_names, make_settings, recipe_of
from topicweft.runtime.files import StrPath


def read_model(path: StrPath) -> Any:
    """The fitted record in a file that `save` wrote."""
    header, arrays = read_archive(path)
    try:
        method, values, fitted = header["method"], dict(header["settings"]), header["fitted"] | arrays
        recipe = recipe_of(method)
        migrate(header["format_version"], method, values, fitted)
        check_names(method, values)
        settings = recipe.settings(**values)
        # Earlier releases let a setting that could not act have any value.
        settings = replace(settings, **{name: getattr(recipe.settings, name) for name in settings.idle()})
        model = recipe.model.restored(settings.checked().seeded(), fitted)
        if "edited" not in header:
            return model
        from topicweft.models.editing.edited import restore_edits  # which imports both families

        return restore_edits(model, header, arrays)
    except SettingsError as error:
        raise ModelFileError(f"{path} is damaged, or comes from a newer topicweft: {error}") from error
    except (KeyError, TypeError, ValueError, IndexError, AttributeError) as error:
        raise ModelFileError(f"{path} is damaged: {type(error).__name__}: {error}") from error


def load_model(path: StrPath) -> Any:
    """Open a file that a model's `save` wrote."""
    model = read_model(path)
    estimator = make_model(model.method, **model.settings.as_dict())
    estimator.model_ = model
    return estimator


def make_model(method: str, /, **values: Any) -> Any:
    """An unfitted estimator, with its settings checked."""
    settings = make_settings(method, **values)
    return getattr(import_module("topicweft"), METHODS[method].estimator)(**settings.as_dict())
