"""What every topic model offers. Subclasses supply the mathematics; the tables are made here."""

import json
import logging
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt, PositiveInt
from pydantic_core import to_jsonable_python
from threadpoolctl import threadpool_limits

from topicweft.corpus import Corpus
from topicweft.engine.job import Job, open_job
from topicweft.errors import InputError, SettingsError
from topicweft.io import read_corpus
from topicweft.methods import METHODS
from topicweft.models.estimator import Estimator
from topicweft.models.naming import make_unique, name_from_terms
from topicweft.ragged import offsets
from topicweft.text.stop_words import resolve_stop_words

log = logging.getLogger(__name__)

MAX_TOPICS = 2000


class Inference(NamedTuple):
    """What a model makes of D documents with S sentences in all."""

    shares: np.ndarray  # (D, K), rows sum to 1
    known_words: np.ndarray  # (S,) how many of each sentence's words or phrases the model knows
    sentence_topics: np.ndarray  # (S,) the topic chosen for each sentence
    sentence_probabilities: np.ndarray  # (S,) the posterior probability of that topic

    def known_per_document(self, corpus: Corpus) -> np.ndarray:
        return np.diff(offsets(self.known_words)[offsets([len(document.sentences) for document in corpus])])


@dataclass(eq=False, repr=False)
class TopicModel(Estimator, ABC):
    """Every method takes whatever `read_corpus` does: a corpus, a path, a list of strings or a DataFrame.

    n_topics: None leaves the number to the model.
    stop_words: a language code, "none", a file with a word a line, or a list.
    min_documents: words in fewer documents are left out.
    n_threads: None uses every core. It never changes a result.
    work_dir: fit from shards in this folder, in bounded memory, with checkpoints. The same fit again resumes.
    scheduler: with `work_dir`, the address of a Dask scheduler whose workers see that folder.
    sample_words: with `work_dir`, the size of the sample that gives the vocabulary, the phrases and the start.
    """

    n_topics: Annotated[int, Field(ge=1, le=MAX_TOPICS)] | None = None
    stop_words: str | Path | list[str] | None = field(default="en", kw_only=True)
    min_documents: PositiveInt = field(default=2, kw_only=True)
    random_state: NonNegativeInt = field(default=0, kw_only=True)
    n_threads: PositiveInt | None = field(default=None, kw_only=True)
    work_dir: str | Path | None = field(default=None, kw_only=True)
    scheduler: str | None = field(default=None, kw_only=True)
    sample_words: PositiveInt = field(default=2_000_000, kw_only=True)

    _takes_shards: ClassVar[bool] = False
    _saved: ClassVar[dict[str, str]] = {
        "topic_names_": "K",
        "topic_shares_": "K",
        "stop_words_": "",
        "history_": "",
        "converged_": "",
        "stability_": "?K",
        "k_evidence_": "",
    }

    @abstractmethod
    def _fit(self, corpus: Any) -> None:
        """Fit what `prepare` gave. Set `history_`, `converged_`, `topic_shares_` and the model's own state."""

    @abstractmethod
    def _infer(self, corpus: Corpus) -> Inference:
        """Finite values for every document and sentence, even those with no known word."""

    @abstractmethod
    def _score(self, corpus: Corpus) -> float: ...

    @abstractmethod
    def _sample(self, n_documents: int, rng: np.random.Generator) -> Corpus: ...

    @abstractmethod
    def topic_terms(self) -> tuple[list[str], np.ndarray]:
        """The terms that users read, and a (K, terms) matrix whose rows sum to 1."""

    def _fit_shards(self, job: Job) -> None:
        """As `prepare` and `_fit` together, in a model that `_takes_shards`."""
        raise NotImplementedError

    def _check_settings(self) -> None:
        super()._check_settings()
        if self.work_dir is None and self.scheduler is None:
            return
        if not self._takes_shards:
            raise SettingsError(
                f"{self.method} fits only in memory; work_dir and scheduler are for "
                "phrasectm, ctm, word-ctm, strtm and strtm-plus"
            )
        if not self.work_dir:
            raise SettingsError("give work_dir (--work-dir) a folder; with a scheduler, one that every worker sees")
        if self.scheduler == "":
            raise SettingsError("the scheduler's address is empty")

    def _in_memory(self) -> Self:
        """An unfitted copy, for the sample of a sharded fit."""
        return replace(self, work_dir=None, scheduler=None)

    def _open_job(self, corpus: Any, work_dir: str | Path) -> AbstractContextManager[Job]:
        free = ("n_threads", "work_dir", "scheduler", "max_iter")  # a fit may resume with others of these
        settings = {name: value for name, value in self.get_params().items() if name not in free}
        settings = to_jsonable_python({"method": self.method, **settings, "stop_words": self.stop_words_})
        settings["seed_words"] = json.dumps(settings.get("seed_words"))  # their order numbers the topics
        return open_job(corpus, work_dir, self.scheduler, self.n_threads, METHODS[self.method].module, settings)

    def _term_ranking(self) -> np.ndarray:
        """(K, terms) scores by which a topic's terms are listed. A term at minus infinity is never listed."""
        return self.topic_terms()[1]

    def _given_names(self) -> list[str]:
        """Names for the first topics, where labels or seed words gave them."""
        return []

    def prepare(self, corpus: Any) -> Any:
        """The work that several fits can share. The result has `take`, and `fit` accepts it as a corpus."""
        if self.work_dir is not None:
            raise SettingsError("comparing several fits needs the corpus in memory; set work_dir to None, on a sample")
        documents = read_corpus(corpus).without_sentence_labels()
        if not any(document.sentences for document in documents):
            raise InputError("there is no text to fit: every document is empty")
        return documents

    def fit(self, corpus: Any, y: None = None) -> Self:
        self._check_settings()
        data = None if self.work_dir else self.prepare(corpus)
        self.stop_words_ = sorted(resolve_stop_words(self.stop_words))
        self.stability_: np.ndarray | None = None
        self.k_evidence_: list[dict[str, Any]] | None = None
        self.history_: list[float]
        self.converged_: bool
        self.topic_shares_: np.ndarray
        with threadpool_limits(1):  # BLAS threads would fight ours, and their sums depend on their number
            if self.work_dir:
                with self._open_job(corpus, self.work_dir) as job:
                    self._fit_shards(job)
            else:
                self._fit(data)
        self.topic_names_ = self._name_topics()
        if not self.converged_:
            log.warning("%s did not converge in %d passes; raise max_iter", self.method, self.n_iter_)
        return self

    @property
    def n_topics_(self) -> int:
        return len(self.topic_shares_)

    @property
    def n_iter_(self) -> int:
        return len(self.history_)

    def transform(self, corpus: Any) -> np.ndarray:
        """(documents, topics) shares. A document with no known word gets equal shares; `infer` flags it."""
        return self.infer(corpus).iloc[:, 2:].to_numpy(dtype=float)

    def fit_transform(self, corpus: Any, y: None = None) -> np.ndarray:
        documents = read_corpus(corpus)
        return self.fit(documents).transform(documents)

    def predict(self, corpus: Any) -> Any:
        """Each document's largest topic, or -1 where it has no known word."""
        table = self.infer(corpus)
        return np.where(table["status"] == "ok", table.iloc[:, 2:].to_numpy(dtype=float).argmax(axis=1), -1)

    def score(self, corpus: Any, y: None = None) -> float:
        """Log likelihood per known token, or the model's stand-in for it. Higher is better."""
        self._check_fitted()
        with threadpool_limits(1):
            return float(self._score(read_corpus(corpus).without_sentence_labels()))

    def sample(self, n_documents: int = 1, random_state: int = 0) -> Corpus:
        """Documents drawn from the fitted model."""
        self._check_fitted()
        return self._sample(n_documents, np.random.default_rng(random_state))

    def topics(self, n_terms: int = 10) -> pd.DataFrame:
        """A row for each top term of each topic: `number`, `name`, `term`, `weight`."""
        self._check_fitted()
        rows = [
            (number, self.topic_names_[number], term, weight)
            for number, terms in enumerate(self.top_terms(n_terms))
            for term, weight in terms
        ]
        return pd.DataFrame(rows, columns=["number", "name", "term", "weight"])

    def rename(self, names: Mapping[int, str]) -> Self:
        """Give topics new names by number. Names stay unique, and numbers never change."""
        self._check_fitted()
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
        self.topic_names_ = renamed
        return self

    def infer(self, corpus: Any) -> pd.DataFrame:
        """A row for every document, in input order: `id`, `status`, `topic_0`, `topic_1` and so on."""
        documents = read_corpus(corpus)
        return self._share_table(documents, self.inference(documents))

    def annotate(self, corpus: Any) -> pd.DataFrame:
        """A row for every sentence, and one for each empty document. A document with no known word gets no topic."""
        documents = read_corpus(corpus)
        return self._sentence_table(documents, self.inference(documents))

    def inference(self, corpus: Corpus) -> Inference:
        self._check_fitted()
        if not any(document.sentences for document in corpus):
            nothing = np.zeros(0, dtype=int)
            return Inference(np.zeros((len(corpus), self.n_topics_)), nothing, nothing, np.zeros(0))
        with threadpool_limits(1):
            return self._infer(corpus.without_sentence_labels())

    def _share_table(self, corpus: Corpus, inference: Inference) -> pd.DataFrame:
        known = inference.known_per_document(corpus)
        shares = np.where(known[:, None] > 0, inference.shares.astype(float), 1 / self.n_topics_)
        table = pd.DataFrame(shares, columns=[f"topic_{number}" for number in range(self.n_topics_)])
        table.insert(0, "id", [document.id for document in corpus])
        table.insert(1, "status", [_status(document.text, n) for document, n in zip(corpus, known, strict=True)])
        return table

    def _sentence_table(self, corpus: Corpus, inference: Inference) -> pd.DataFrame:
        answers = zip(*(column.tolist() for column in inference[1:]), strict=True)
        rows: list[tuple] = []
        for document, known_in_document in zip(corpus, inference.known_per_document(corpus), strict=True):
            if not document.sentences:
                rows.append((document.id, 0, None, None, None, "empty", ""))
            for position, text in enumerate(document.sentences):
                known, topic, probability = next(answers)
                answer = (self.topic_names_[topic], topic, probability) if known_in_document else (None, None, None)
                rows.append((document.id, position, *answer, _status(text, known), text))
        columns = ["id", "sentence", "topic", "topic_number", "probability", "status", "text"]
        return pd.DataFrame(rows, columns=columns).astype({"topic_number": "Int64", "probability": float})

    def top_terms(self, n_terms: int) -> list[list[tuple[str, float]]]:
        terms, weights = self.topic_terms()
        return [
            [(terms[i], float(row[i])) for i in np.argsort(-scores, kind="stable")[:n_terms] if scores[i] > -np.inf]
            for row, scores in zip(weights, self._term_ranking(), strict=True)
        ]

    def _name_topics(self) -> list[str]:
        skipped = {*self.stop_words_, *resolve_stop_words("en")}
        names = [name_from_terms((term for term, _ in terms), skipped) for terms in self.top_terms(50)]
        given = self._given_names()
        return make_unique(given + names[len(given) :])


def _status(text: str, known_words: int) -> str:
    if known_words:
        return "ok"
    return "unknown-words" if text.strip() else "empty"
