"""Our models as scikit-learn estimators. An estimator holds its settings and one fitted record, and does no work."""

import inspect
import re
import textwrap
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import fields, replace
from functools import wraps
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from sklearn import exceptions
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.metadata_routing import UNUSED

from topicweft.errors import TopicweftError
from topicweft.models.methods import METHODS
from topicweft.models.recipes import check_names, fit_model, recipe_of, shared_work

Class = TypeVar("Class", bound="type[Estimator]")

# What most users set. `help` lists these first, and the switches of experiments after them.
_FIRST = "n_topics language seed_words encoder phrases stop_words extra_stop_words random_state n_threads work_dir"
_ENTRY = re.compile(r"^(\w+(?:, \w+)*): (.*(?:\n +.*)*)\n?", re.MULTILINE)
_EXAMPLE = re.compile(r"^(?:>>>|\.\.\.) .*\n?", re.MULTILINE)

if TYPE_CHECKING:  # scikit-learn has no types, and a base without them would make any misspelt name pass

    class _Transformer:
        def __init_subclass__(cls, auto_wrap_output_keys: Any = None) -> None: ...
        def get_params(self, deep: bool = True) -> dict[str, Any]: ...
        def set_params(self, /, **settings: Any) -> Self: ...
        def set_output(self, *, transform: str | None = None) -> Self: ...
        def __sklearn_tags__(self) -> Any: ...
        def _repr_html_inner(self) -> str: ...

else:

    class _Transformer(TransformerMixin, BaseEstimator):
        def transform(self, corpus):  # noqa: ANN001, ANN202
            """scikit-learn wraps this method, to give it the container that `set_output` chose."""
            return self.model_.transform(corpus)

        def __getattr__(self, name: str) -> Any:
            """A fitted attribute is the record's."""
            if name.endswith("_") and not name.startswith("_"):
                return getattr(type(self).model_.fget(self), name)
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}", name=name, obj=self)


class NotFittedError(TopicweftError, exceptions.NotFittedError):
    """A model was used before `fit`."""


class Estimator(_Transformer, auto_wrap_output_keys=None):
    """A subclass also derives from its method's settings, which gives it their fields and their `__init__`."""

    method: ClassVar[str]
    _model: Any = None

    # scikit-learn takes any argument that is not called X for metadata.
    __metadata_request__fit: ClassVar[dict[str, str]] = {"corpus": UNUSED}
    __metadata_request__predict = __metadata_request__score = __metadata_request__fit

    def __setattr__(self, name: str, value: Any) -> None:
        """Both records are frozen. A setting is the estimator's own, and a fitted attribute replaces the model."""
        if name.endswith("_") and name in getattr(self._model, "__dataclass_fields__", ()):
            name, value = "_model", replace(self._model, **{name: value})
        object.__setattr__(self, name, value)

    @property
    def settings(self) -> Any:
        """The present settings, as a frozen record."""
        return recipe_of(self.method).settings(**self.get_params(deep=False))

    @property
    def model_(self) -> Any:
        """The fitted record. Only a fit that succeeds replaces it."""
        if self._model is None:
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")
        fitted = self._model.settings
        present = {name: getattr(self, name) for name in fitted.of_the_machine}
        if any(value != getattr(fitted, name) for name, value in present.items()):
            return replace(self._model, settings=replace(fitted, **present))
        return self._model

    @model_.setter
    def model_(self, model: Any) -> None:
        self._model = model

    def fit(self, corpus: Any, y: Any = None) -> Self:
        """Learn the topics. `y` is ignored."""
        self.model_ = fit_model(self.settings, corpus)
        return self

    def prepare(self, corpus: Any) -> Any:
        """The work that several fits can share. The result has `take`, and `fit` and `score` take it as a corpus."""
        return shared_work(self.settings, corpus)

    def transform(self, corpus: Any) -> Any:
        """(documents, topics) shares. A document with no known word gets equal shares; `infer` flags it."""
        # Only the parent's method is wrapped for `set_output`, since the wrapper takes no keyword `corpus`.
        return super().transform(corpus)  # type: ignore[misc]

    def fit_transform(self, corpus: Any, y: Any = None, **given: Any) -> Any:
        """Learn the topics, and give each document's shares."""
        if not hasattr(corpus, "iloc"):  # a DataFrame or a Series, whose index `set_output` keeps
            corpus = self.settings.checked().read(corpus)
        return self.fit(corpus, **given).transform(corpus)

    def rename(self, names: Mapping[int, str]) -> Self:
        """Give topics new names by number. Names stay unique, and numbers never change."""
        self.model_ = self.model_.renamed(names)
        return self

    def by_themes(self) -> Self:
        """A model whose topics are the themes, with their summed shares, and then each topic that is in no theme."""
        themed = copy(self)
        themed.model_ = self.model_.by_themes()
        return themed

    def set_params(self, /, **settings: Any) -> Self:
        check_names(self.method, settings)
        return super().set_params(**settings)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *(name for name in dir(self._model) if re.fullmatch(r"[a-z]\w*_", name))]

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _repr_html_inner(self) -> str:
        """What a notebook shows: once fitted, a table of the topics."""
        import pandas as pd

        if self._model is None:
            return super()._repr_html_inner()
        model = self._model
        table = pd.DataFrame({"name": model.topic_names_, "share": [f"{share:.1%}" for share in model.topic_shares_]})
        for heading, lists in model.shown_terms().items():
            table[heading] = [", ".join(term for term, _ in terms) for terms in lists]
        with pd.option_context("display.max_colwidth", None):
            shown = table.to_html(classes=["tex2jax_ignore", "mathjax_ignore"])  # or $5 to $9 would be a formula
        return f"<p><b>{METHODS[self.method].title}</b> with {model.n_topics_} topics</p>{shown}"

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_inner()}


def estimator(cls: Class) -> Class:
    """Give an estimator its record's public methods, and lay its docstring out as scikit-learn does.

    The settings and the record explain their own fields, in lines such as `tol: ...` and `history_: ...`.
    """
    recipe = recipe_of(cls.method)
    for name, method in inspect.getmembers(recipe.model, inspect.isfunction):
        if not name.startswith("_") and name != "renamed" and name not in {*vars(Estimator), *vars(cls)}:
            setattr(cls, name, _forwarded(method))

    texts = [inspect.cleandoc(base.__doc__ or "") for own in recipe[:2] for base in own.__mro__[-2::-1]]
    explained = {name: words for text in texts for names, words in _ENTRY.findall(text) for name in names.split(", ")}

    def entry(heading: str, name: str) -> str:
        return f"{heading}\n{textwrap.indent(textwrap.fill(' '.join(explained[name].split()), 100), '    ')}\n"

    entries = {f.name: entry(f"{f.name} : default={f.default!r}", f.name) for f in fields(recipe.settings)}
    first = [name for name in _FIRST.split() if name in entries]
    others = [name for name in entries if name not in first]
    text = inspect.cleandoc(cls.__doc__ or "")
    sections = {
        "Parameters": [entries[name] for name in first],
        "Other Parameters": [entries[name] for name in others],
        "Attributes": [entry(name, name) for name in explained if name.endswith("_")],
        "Examples": _EXAMPLE.findall(text),
    }
    parts = [f"{title}\n{'-' * len(title)}\n{''.join(lines).strip()}" for title, lines in sections.items()]
    cls.__doc__ = "\n\n".join([_EXAMPLE.sub("", text).strip(), *parts])
    parameters = inspect.signature(recipe.settings).parameters
    shown = [parameters[name].replace(annotation=inspect.Parameter.empty) for name in first + others]
    cls.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    return cls


def _forwarded(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method, updated=())
    def call(self: Estimator, *arguments: Any, **options: Any) -> Any:
        return getattr(self.model_, method.__name__)(*arguments, **options)  # an edited record has its own

    return call
