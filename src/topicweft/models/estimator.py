"""Our models as scikit-learn estimators. Dataclass fields are the one source of their settings, defaults and limits."""

import inspect
import os
import re
import textwrap
from dataclasses import dataclass, field, fields
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self, TypeVar, cast, dataclass_transform, get_type_hints

import numpy as np
from pydantic import ConfigDict, Field, TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from topicweft.errors import SettingsError, TopicweftError, suggest
from topicweft.models.loading import write_archive
from topicweft.runtime import startup
from topicweft.runtime.files import StrPath

Class = TypeVar("Class", bound=type)
PseudoCount = Annotated[float, Field(ge=1e-6, le=1e6)]  # within what the float32 kernels can multiply
Amount = Annotated[float, Field(ge=0, le=1e6)]

_SHARDING = ("work_dir", "scheduler", "sample_words")  # they say where and how a fit ran, and are not saved
_ENTRY = re.compile(r"^(\w+(?:, \w+)*): (.*(?:\n +.*)*)\n?", re.MULTILINE)
_EXAMPLE = re.compile(r"^(?:>>>|\.\.\.) .*\n?", re.MULTILINE)


@dataclass_transform(eq_default=False, kw_only_default=True, field_specifiers=(field,))
def estimator(cls: Class) -> Class:
    """Make a class's fields its settings, and lay its docstring out as scikit-learn does.

    A class explains only what it adds, in lines such as `tol: ...` and `history_: ...`, and inherits the rest.
    """
    made: Any = dataclass(eq=False, repr=False, kw_only=True)(cls)
    text = inspect.cleandoc(cls.__doc__ or "")
    made._explained = {name: words for names, words in _ENTRY.findall(text) for name in names.split(", ")}
    explained = {name: words for base in cls.__mro__[::-1] for name, words in vars(base).get("_explained", {}).items()}

    def entry(heading: str, name: str) -> str:
        return f"{heading}\n{textwrap.indent(textwrap.fill(' '.join(explained[name].split()), 100), '    ')}\n"

    sections = {
        "Parameters": [entry(f"{f.name} : default={f.default!r}", f.name) for f in fields(made) if f.name in explained],
        "Attributes": [entry(name, name) for name in explained if name.endswith("_")],
        "Examples": _EXAMPLE.findall(text),
    }
    parts = [f"{title}\n{'-' * len(title)}\n{''.join(lines).strip()}" for title, lines in sections.items() if lines]
    made.__doc__ = "\n\n".join([_EXAMPLE.sub("", _ENTRY.sub("", text)).strip(), *parts])
    return made


# scikit-learn has no types, and a base without them would make any misspelt name pass.
if TYPE_CHECKING or startup.is_command:
    UNUSED = ""
    _NotFitted = ValueError

    class _Transformer:
        """As much of scikit-learn's estimator as our own code uses."""

        def __init_subclass__(cls, auto_wrap_output_keys: Any = None) -> None:
            super().__init_subclass__()

        def get_params(self, deep: bool = True) -> dict[str, Any]:
            return {name: getattr(self, name) for name in sorted(item.name for item in fields(cast(Any, self)))}

        def set_params(self, /, **settings: Any) -> Self:
            self.__dict__.update(settings)
            return self

        if TYPE_CHECKING:

            def set_output(self, *, transform: str | None = None) -> Self: ...
            def __sklearn_tags__(self) -> Any: ...
            def _repr_html_inner(self) -> str: ...

else:
    from sklearn.base import BaseEstimator, TransformerMixin
    from sklearn.exceptions import NotFittedError as _NotFitted
    from sklearn.utils.metadata_routing import UNUSED

    class _Transformer(TransformerMixin, BaseEstimator):
        pass


class NotFittedError(TopicweftError, _NotFitted):
    """A model was used before `fit`."""


@dataclass(eq=False, repr=False)
class Estimator(_Transformer):
    method: ClassVar[str]

    # Each class names the fitted attributes that it adds to the model file, with their shapes. Equal letters must have
    # equal sizes, which keeps a damaged file out of the kernels. "" is any JSON value, and a leading "?" allows None.
    _saved: ClassVar[dict[str, str]] = {}

    # scikit-learn takes any argument that is not called X for metadata.
    __metadata_request__fit: ClassVar[dict[str, str]] = {"corpus": UNUSED}
    __metadata_request__predict = __metadata_request__score = __metadata_request__fit

    def transform(self, corpus: Any) -> Any:
        """scikit-learn wraps this method, to give it the container that `set_output` chose."""
        return self._transform(corpus)

    def set_params(self, /, **settings: Any) -> Self:
        known = self.get_params(deep=False)
        for name in settings.keys() - known.keys():
            raise SettingsError(f"{self.method} has no setting {name!r}; {suggest(name, known)}")
        return super().set_params(**settings)

    def save(self, path: StrPath) -> None:
        """Write one file that holds all that the model needs, its preprocessing included."""
        self._check_fitted()
        fitted = {name: getattr(self, name) for name in self._saved_shapes()}
        arrays = {name: value for name, value in fitted.items() if isinstance(value, np.ndarray)}
        header = {
            "method": self.method,
            "settings": {name: value for name, value in self._settings_used().items() if name not in _SHARDING},
            "fitted": {name: value for name, value in fitted.items() if name not in arrays},
        }
        write_archive(path, to_jsonable_python(header, fallback=_plain, inf_nan_mode="null"), arrays)

    def __sklearn_is_fitted__(self) -> bool:
        return all(hasattr(self, name) for name in self._saved_shapes())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _transform(self, corpus: Any) -> np.ndarray:
        raise NotImplementedError

    def _settings_used(self) -> dict[str, Any]:
        """The settings that would give this fit again."""
        return {item.name: getattr(self, item.name) for item in fields(self)}

    def _check_settings(self) -> None:
        for name, adapter in _adapters(cast(Any, type(self))).items():
            value = getattr(self, name)
            try:
                checked = adapter.validate_python(value)
            except ValidationError as error:
                raise SettingsError(f"{self.method}: {name}={value!r:.60}: {error.errors()[0]['msg']}") from None
            if not isinstance(value, type(checked)) or checked != value:
                setattr(self, name, checked)

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")

    @classmethod
    def _saved_shapes(cls) -> dict[str, str]:
        return {name: shape for base in cls.__mro__[::-1] for name, shape in vars(base).get("_saved", {}).items()}

    def _restore(self, fitted: dict[str, Any]) -> None:
        """Take the contents of a model file. A subclass that saves indices extends this to check their range."""
        sizes: dict[str, int] = {}
        for name, shape in self._saved_shapes().items():
            value = fitted[name]
            letters = shape.removeprefix("?")
            if letters and not (value is None and shape.startswith("?")):
                found = value.shape if isinstance(value, np.ndarray) else (len(value),)
                if len(found) != len(letters) or found != tuple(map(sizes.setdefault, letters, found)):
                    raise ValueError(f"{name} has the wrong shape")
            if isinstance(value, np.ndarray) and np.isnan(value).any():
                raise ValueError(f"{name} holds NaN")
            setattr(self, name, value)


@cache
def _adapters(cls: Any) -> dict[str, TypeAdapter]:
    hints, config = get_type_hints(cls, include_extras=True), ConfigDict(arbitrary_types_allowed=True)
    return {item.name: TypeAdapter(hints[item.name], config=config) for item in fields(cls)}


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else os.fspath(value)
