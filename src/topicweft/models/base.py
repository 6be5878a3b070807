"""A fitted model: a frozen record of what was learnt, with the tables that every family makes from it."""

import logging
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import is_dataclass, replace
from functools import cache, wraps
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self, TypeVar, cast, get_type_hints

import numpy as np
from pydantic import ConfigDict, TypeAdapter
from pydantic_core import to_jsonable_python
from threadpoolctl import threadpool_limits

from topicweft.arrays.ragged import offsets
from topicweft.corpus import Corpus
from topicweft.errors import SettingsError, TopicweftError
from topicweft.io import read_corpus
from topicweft.models.archive import write_archive
from topicweft.models.records import record
from topicweft.models.settings import Settings
from topicweft.runtime.files import StrPath
from topicweft.text.boilerplate import Wordings, drop_sentences, fingerprints
from topicweft.text.terms import without_stop_phrases
from topicweft.text.tokens import Tokens, tokenize
from topicweft.text.usage import Usage
from topicweft.text.words import RULES_VERSION, Tokenizer

if TYPE_CHECKING:  # a fit makes no table, and need not wait for pandas
    import pandas as pd

log = logging.getLogger(__name__)

Function = TypeVar("Function", bound=Callable[..., Any])

COMMON_DOCUMENTS = 5  # a term that fewer documents hold may give one of them away
DROPPED = -2  # in place of the topic of a sentence, if an edit has dropped it
TopTerms = list[list[tuple[str, float]]]  # each topic's terms, the best first, with their weights


class Inference(NamedTuple):
    """What a model makes of D documents with S sentences in all."""

    shares: np.ndarray  # (D, K), rows sum to 1
    known_words: np.ndarray  # (S,) how many of each sentence's words or phrases the model knows
    sentence_topics: np.ndarray  # (S,) the topic chosen for each sentence, -1 for boilerplate, or DROPPED
    sentence_probabilities: np.ndarray  # (S,) the posterior probability of that topic
    misfits: np.ndarray | None = None  # (D,) bool: no topic fits the document, whose words then count as unknown
    dropped: np.ndarray | None = None  # (D,) bool: an edit has dropped the document's largest topic

    def known_per_document(self, corpus: Corpus) -> np.ndarray:
        return np.diff(offsets(self.known_words)[offsets([len(document.sentences) for document in corpus])])


@record
class TopicModel(ABC):
    """Every method takes whatever `read_corpus` does: a corpus, a path, a list of strings or a DataFrame.

    n_topics_: The number of topics, K.
    topic_names_: A name for each topic.
    topic_shares_: (K,) each topic's share of a fitted document, on average.
    vocabulary_: The V words that the model knows.
    common_terms_: Its words and phrases that at least five fitted documents hold. None for a file of format 1 or 2.
    stop_words_: The stop words that were left out.
    boilerplate_: The sentences that are left out, with # for numbers and addresses. A file has only their fingerprints.
    language_, rules_version_: The language and the version of the rules by which text is cut into words.
    usage_: The `languages` that were found, the `forms` that count as one term, and how terms are `written`.
    converged_: Whether the stopping rule was met before `max_iter`.
    n_iter_: The number of passes.
    history_: The objective of each pass.
    random_state_: The seed that was used.
    stability_: (K,) the scores of `measure_stability`, or None.
    k_evidence_: The rows of `choose_n_topics`, or None.
    edits_: What each `edit` asked for, by the numbers that the topics had then.
    themes_: The numbers of each theme's topics, by its name.
    """

    # Every field but this is saved under its own name, and an estimator shows it under that name too. A string beside
    # a type is its shape. Equal letters must have equal sizes, which keeps a damaged file out of the kernels.
    settings: Settings

    topic_shares_: Annotated[np.ndarray, "K"]
    vocabulary_: Annotated[list[str], "V"]
    common_terms_: list[str] | None
    language_: str
    stop_words_: list[str]
    boilerplate_: list[str]
    history_: list[float]
    converged_: bool
    topic_names_: Annotated[list[str], "K"]
    rules_version_: int
    usage_: Usage
    stability_: Annotated[np.ndarray | None, "K"] = None
    k_evidence_: list[dict[str, Any]] | None = None

    @abstractmethod
    def _infer(self, corpus: Corpus) -> Inference:
        """Finite values for every document and sentence, even those with no known word."""

    @abstractmethod
    def _score(self, corpus: Any) -> float:
        """Of what `_content` gave."""

    @abstractmethod
    def _sample(self, n_documents: int, rng: np.random.Generator) -> Corpus: ...

    @abstractmethod
    def topic_terms(self) -> tuple[list[str], np.ndarray]:
        """The terms that users read, and a (K, terms) matrix whose rows sum to 1."""

    @abstractmethod
    def ranked_terms(self, n_terms: int) -> TopTerms:
        """Each topic's first terms as the model spells them, with their weights."""

    @property
    def method(self) -> str:
        return self.settings.method

    @property
    def n_topics_(self) -> int:
        return len(self.topic_shares_)

    @property
    def n_iter_(self) -> int:
        return len(self.history_)

    @property
    def random_state_(self) -> int:
        return self.settings.seed

    @property
    def tokenizer_(self) -> Tokenizer:
        return Tokenizer(self.language_, self.rules_version_, self.usage_)

    @property
    def edits_(self) -> list[dict[str, Any]]:
        return []

    @property
    def themes_(self) -> dict[str, list[int]]:
        return {}

    def by_themes(self) -> "TopicModel":
        """A model whose topics are the themes, with their summed shares, and then each topic that is in no theme."""
        raise SettingsError('this model has no themes; make some with `edit`, as in --theme "Health=6,23"')

    def read(self, corpus: Any) -> Corpus:
        """Text that is not yet a corpus is split into sentences as the fitted text was."""
        return read_corpus(corpus, language=self.language_)

    def transform(self, corpus: Any) -> Any:
        """(documents, topics) shares. A document with no known word gets equal shares; `infer` flags it."""
        return self.infer(corpus).iloc[:, 2:].to_numpy(dtype=float)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The columns of `transform`, named as `infer` names them."""
        return np.array([f"topic_{number}" for number in range(self.n_topics_)], dtype=object)

    def predict(self, corpus: Any) -> Any:
        """Each document's largest topic, or -1 where it has no known word."""
        table = self.infer(corpus)
        return np.where(table["status"] == "ok", table.iloc[:, 2:].to_numpy(dtype=float).argmax(axis=1), -1)

    def score(self, corpus: Any, y: Any = None) -> float:
        """Log likelihood per known token, or the model's stand-in for it. Higher is better."""
        with threadpool_limits(1):
            return float(self._score(self._content(corpus)))

    def sample(self, n_documents: int = 1, random_state: int | None = 0) -> Corpus:
        """Documents drawn from the fitted model."""
        return self._sample(n_documents, np.random.default_rng(random_state))

    def top_terms(self, n_terms: int) -> TopTerms:
        """Each topic's first terms as they are printed, with their weights."""
        printed = self.tokenizer_.printed
        return [[(printed(term), weight) for term, weight in terms] for terms in self.ranked_terms(n_terms)]

    def shown_terms(self) -> dict[str, TopTerms]:
        """The lists that a notebook shows, by heading."""
        return {"terms": self.top_terms(8)}

    def topics(self, n_terms: int = 10) -> "pd.DataFrame":
        """A row for each top term of each topic: `number`, `name`, `term`, `weight`."""
        import pandas as pd

        rows = [
            (number, self.topic_names_[number], term, weight)
            for number, terms in enumerate(self.top_terms(n_terms))
            for term, weight in terms
        ]
        return pd.DataFrame(rows, columns=["number", "name", "term", "weight"])

    def renamed(self, names: Mapping[int, str]) -> Self:
        """The model with new names for some topics, by number. Names stay unique, and numbers never change."""
        renamed = list(self.topic_names_)
        for number, name in names.items():
            if number not in range(self.n_topics_):
                raise SettingsError(f"there is no topic {number!r}; the numbers run from 0 to {self.n_topics_ - 1}")
            if not isinstance(name, str) or not name.strip():
                raise SettingsError(f"topic {number} needs a name that is not empty")
            renamed[number] = name.strip()
        repeated = sorted({name for name in renamed if renamed.count(name) > 1})
        if repeated:
            raise SettingsError(f"two topics would be named {repeated[0]!r}; names must be unique")
        return replace(self, topic_names_=renamed)

    def infer(self, corpus: Any, *, names: bool = False) -> "pd.DataFrame":
        """A row for every document, in input order: `id`, `status`, `topic_0`, `topic_1` and so on.

        A DataFrame's or Series's index is kept. With `names`, the columns have the topics' names.
        """
        if names and (taken := {"id", "status"}.intersection(self.topic_names_)):
            raise SettingsError(f"the table has a column {min(taken)!r} of its own, so rename the topic of that name")
        documents = self.read(corpus)
        table = self.share_table(documents, self.inference(documents))
        return table.set_axis(["id", "status", *self.topic_names_], axis=1) if names else table

    def annotate(self, corpus: Any) -> "pd.DataFrame":
        """A row for every sentence, and one for each empty document. A document with no known word gets no topic."""
        documents = self.read(corpus)
        return self.sentence_table(documents, self.inference(documents))

    def inference(self, corpus: Corpus) -> Inference:
        """The arrays behind `infer` and `annotate`."""
        content, is_boilerplate = self.without_boilerplate(corpus.without_sentence_labels())
        n_sentences = len(is_boilerplate)
        shares = np.zeros((len(corpus), self.n_topics_))
        known, topics, probabilities = np.zeros(n_sentences, dtype=int), np.full(n_sentences, -1), np.zeros(n_sentences)
        kept, misfits = ~is_boilerplate, None
        if kept.any():
            with threadpool_limits(1):
                shares, known[kept], topics[kept], probabilities[kept], misfits, _ = self._infer(content)
        return Inference(shares, known, topics, probabilities, misfits)

    def share_table(self, corpus: Corpus, inference: Inference) -> "pd.DataFrame":
        import pandas as pd

        known = inference.known_per_document(corpus)
        shares = np.where(known[:, None] > 0, inference.shares.astype(float), 1 / self.n_topics_)
        table = pd.DataFrame(shares, index=corpus.frame_index, columns=self.get_feature_names_out().tolist())
        table.insert(0, "id", [document.id for document in corpus])
        table.insert(1, "status", list(map(_status, (one.text for one in corpus), known, _misfits(inference))))
        return table

    def sentence_table(self, corpus: Corpus, inference: Inference) -> "pd.DataFrame":
        import pandas as pd

        answers = zip(*(column.tolist() for column in inference[1:4]), strict=True)
        rows: list[tuple] = []
        documents = zip(corpus, inference.known_per_document(corpus), _misfits(inference), strict=True)
        for document, known_in_document, is_misfit in documents:
            if not document.sentences:
                rows.append((document.id, 0, None, None, None, "empty", ""))
            for position, text in enumerate(document.sentences):
                known, topic, probability = next(answers)
                has_topic = known_in_document and topic >= 0
                answer = (self.topic_names_[topic], topic, probability) if has_topic else (None, None, None)
                status = "boilerplate" if topic == -1 else _status(text, known, is_misfit or topic == DROPPED)
                rows.append((document.id, position, *answer, status, text))
        columns = ["id", "sentence", "topic", "topic_number", "probability", "status", "text"]
        return pd.DataFrame(rows, columns=columns).astype({"topic_number": "Int64", "probability": float})

    def without_boilerplate(self, corpus: Corpus) -> tuple[Corpus, np.ndarray]:
        """The corpus without the model's boilerplate, and (S,) which sentences that is."""
        if not self.boilerplate_:
            return corpus, np.zeros(sum(len(one.sentences) for one in corpus), dtype=bool)
        is_boilerplate = Wordings(tokenize(corpus, self.tokenizer_)).sentences_in(self.boilerplate_)
        return drop_sentences(corpus, is_boilerplate), is_boilerplate

    def save(self, path: StrPath) -> None:
        """Write one file that holds all that the model needs, its preprocessing included."""
        try:
            header, arrays = self._contents()
        except ValueError as error:
            raise TopicweftError(f"the model would not load again, so {path} was not written: {error}") from error
        write_archive(path, header, arrays)

    def _contents(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The header and the arrays of its file."""
        fitted, arrays = self._saved()
        return {"method": self.method, "settings": _as_json(self.settings.as_saved()), "fitted": fitted}, arrays

    def _saved(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The fields as JSON, and those that are arrays. If they would not load again, it raises a ValueError."""
        fitted = {name: getattr(self, name) for name in _saved_fields(type(self))}
        fitted["boilerplate_"] = fingerprints(self.boilerplate_)
        arrays = {name: value for name, value in fitted.items() if isinstance(value, np.ndarray)}
        others = _as_json({name: value for name, value in fitted.items() if name not in arrays})
        self.restored(self.settings, others | arrays, **self._inner_models())
        return others, arrays

    def _inner_models(self) -> dict[str, Any]:
        """The fields that hold whole models, which are saved apart."""
        return {}

    @classmethod
    def restored(cls, settings: Settings, fitted: dict[str, Any], /, **inner_models: Any) -> Self:
        """From the contents of a model file. Damage raises a ValueError or a KeyError."""
        sizes: dict[str, int] = {}
        values = {}
        for name, (adapter, shape) in _saved_fields(cls).items():
            values[name] = value = adapter.validate_python(fitted[name])
            if shape and value is not None:
                found = value.shape if isinstance(value, np.ndarray) else (len(value),)
                if len(found) != len(shape) or found != tuple(map(sizes.setdefault, shape, found)):
                    raise ValueError(f"{name} has the wrong shape")
            if isinstance(value, np.ndarray) and np.isnan(value).any():
                raise ValueError(f"{name} holds NaN")
        model = cls(settings=settings, **values, **inner_models)
        model._check()
        return model

    def _check(self) -> None:
        """What types and shapes cannot say. A record that holds indices extends this to check their range."""
        if self.rules_version_ not in range(1, RULES_VERSION + 1):
            raise SettingsError(f"its rules for words have version {self.rules_version_!r}")

    def _content(self, corpus: Any) -> Any:
        return self.without_boilerplate(self.read(corpus).without_sentence_labels())[0]

    def _tokenize(self, corpus: Corpus) -> Tokens:
        return without_stop_phrases(tokenize(corpus, self.tokenizer_), self.stop_words_)


def takes_estimators(function: Function) -> Function:
    """Let a public function of fitted records be given estimators in their place."""

    @wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        return function(*map(as_model, arguments), **{name: as_model(value) for name, value in options.items()})

    return cast(Function, call)


def as_model(value: Any) -> Any:
    """An estimator's fitted record. Anything else stays as it is."""
    return value.model_ if hasattr(type(value), "model_") else value


@cache
def _saved_fields(cls: Any) -> dict[str, tuple[TypeAdapter, str]]:
    """Each with a check of its type, and its shape."""
    hints = get_type_hints(cls, include_extras=True)
    return {
        name: (
            TypeAdapter(
                hint, config=None if is_dataclass(hint) else ConfigDict(arbitrary_types_allowed=True, title=name)
            ),
            next((extra for extra in getattr(hint, "__metadata__", ()) if isinstance(extra, str)), ""),
        )
        for name, hint in hints.items()
        if name.endswith("_")
    }


def _as_json(value: Any) -> Any:
    return to_jsonable_python(value, fallback=_plain, inf_nan_mode="null")


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else os.fspath(value)


def _misfits(inference: Inference) -> np.ndarray:
    return np.zeros(len(inference.shares), dtype=bool) if inference.misfits is None else inference.misfits


def _status(text: str, known_words: int, is_misfit: bool) -> str:
    if is_misfit:
        return "no-topic"
    if known_words:
        return "ok"
    return "unknown-words" if text.strip() else "empty"
