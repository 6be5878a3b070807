"""What every topic model offers. Subclasses supply the mathematics; the tables and names are made here."""

import json
import logging
import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import NonNegativeInt, PositiveInt
from pydantic_core import to_jsonable_python
from threadpoolctl import threadpool_limits

from topicweft.arrays.ragged import offsets
from topicweft.corpus import Corpus
from topicweft.engine.loop import Chunks, P, Source, Statistics, StoppingRule, Stream, run_em
from topicweft.errors import InputError, SettingsError
from topicweft.io import Streamed, read_corpus
from topicweft.kernels.simd.interrupts import relay_interrupts
from topicweft.models.estimator import Estimator, estimator
from topicweft.models.methods import MAX_TOPICS, METHODS
from topicweft.models.sentence_labels import SentenceLabels
from topicweft.phrases.stop_lists import BY_LANGUAGE, ByLanguage, choose_stop_words, own_entries, warn_of_short_list
from topicweft.runtime.processes import using_processes
from topicweft.settings.phrases import TextSettings, TwoOrMore
from topicweft.text.boilerplate import Wordings, drop_sentences
from topicweft.text.stop_words import stop_language, stop_words_of
from topicweft.text.tokens import Tokens, tokenize, without_stop_phrases
from topicweft.text.words import RULES_VERSION, Tokenizer, is_plain_word

if TYPE_CHECKING:  # a fit makes no table, and need not wait for pandas
    import pandas as pd

log = logging.getLogger(__name__)

_LONG_ENOUGH = 22  # characters: about three words or two phrases
_MOST_TERMS = 3


class Inference(NamedTuple):
    """What a model makes of D documents with S sentences in all."""

    shares: np.ndarray  # (D, K), rows sum to 1
    known_words: np.ndarray  # (S,) how many of each sentence's words or phrases the model knows
    sentence_topics: np.ndarray  # (S,) the topic chosen for each sentence, or -1 for boilerplate
    sentence_probabilities: np.ndarray  # (S,) the posterior probability of that topic

    def known_per_document(self, corpus: Corpus) -> np.ndarray:
        return np.diff(offsets(self.known_words)[offsets([len(document.sentences) for document in corpus])])


@estimator
class TopicModel(Estimator, ABC, auto_wrap_output_keys=None):
    """Every method takes whatever `read_corpus` does: a corpus, a path, a list of strings or a DataFrame.

    stop_words: A language code, "none", a file with a word or phrase a line, or a list. Left at a default of "en", it
        follows the corpus's language.
    extra_stop_words: Words and phrases to leave out as well, in any of those forms.
    boilerplate_documents: The fewest documents that must repeat a sentence for it to be boilerplate. A phrase model
        fits other such repeats only once. None keeps every sentence.
    min_documents: Words in fewer documents are left out.
    max_iter: The most passes over the corpus.
    random_state: The same seed gives the same model. None, or a RandomState, draws a seed for each fit.
    n_threads: None uses every core. It never changes a result.
    work_dir: Fit from shards in this folder, in bounded memory, with checkpoints. The same fit again resumes.
    scheduler: With `work_dir`, the address of a Dask scheduler whose workers see that folder.
    sample_words: With `work_dir`, the size of the sample that gives the vocabulary, the phrases and the start.
    n_topics_: The number of topics, K.
    topic_names_: A name for each topic.
    topic_shares_: (K,) each topic's share of the fitted corpus.
    vocabulary_: The V words that the model knows.
    stop_words_: The stop words that were left out.
    boilerplate_: The sentences that are left out, with # for numbers and addresses.
    language_, rules_version_: The language and the version of the rules by which text is cut into words.
    converged_: Whether the stopping rule was met before `max_iter`.
    n_iter_: The number of passes.
    history_: The objective of each pass.
    random_state_: The seed that was used.
    stability_: (K,) the scores of `measure_stability`, or None.
    k_evidence_: The rows of `choose_n_topics`, or None.
    """

    n_topics: PositiveInt | None = field(default=None, kw_only=False)
    stop_words: str | Path | list[str] | None = BY_LANGUAGE
    extra_stop_words: str | Path | list[str] | None = None
    boilerplate_documents: TwoOrMore | None = TextSettings().boilerplate_documents
    min_documents: PositiveInt = 2
    max_iter: PositiveInt = 300
    random_state: NonNegativeInt | np.random.RandomState | None = 0
    n_threads: PositiveInt | None = None
    work_dir: str | Path | None = None
    scheduler: str | None = None
    sample_words: PositiveInt = 2_000_000

    _takes_shards: ClassVar[bool] = False
    _unused_labels_notice: ClassVar[str] = ""  # for a corpus with sentence labels, if the fit was not asked to use them
    _saved: ClassVar[dict[str, str]] = {
        "topic_names_": "K",
        "topic_shares_": "K",
        "language_": "",
        "rules_version_": "",
        "stop_words_": "",
        "boilerplate_": "",
        "history_": "",
        "converged_": "",
        "stability_": "?K",
        "k_evidence_": "",
    }

    @abstractmethod
    def _fit(self, source: Source) -> None:
        """Set `language_`, `stop_words_`, `boilerplate_`, `topic_shares_` and the model's own state."""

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

    def fit(self, corpus: Any, y: Any = None) -> Self:
        """Learn the topics. `y` is ignored."""
        return self._fit_with(corpus, SentenceLabels(notice=self._unused_labels_notice))

    def _fit_with(self, corpus: Any, sentence_labels: SentenceLabels) -> Self:
        self._check_settings()
        self.random_state_ = _draw_seed(self.random_state)
        self.rules_version_ = RULES_VERSION
        self.language_: str
        self.vocabulary_: list[str]
        self.stop_words_: list[str]
        self.boilerplate_: list[str]
        self.stability_: np.ndarray | None = None
        self.k_evidence_: list[dict[str, Any]] | None = None
        self.topic_shares_: np.ndarray
        # BLAS threads would fight ours, and their sums depend on their number.
        with (
            relay_interrupts(),
            threadpool_limits(1),
            using_processes(self.n_threads),
            self._open(corpus, sentence_labels) as source,
        ):
            self._fit(source)
        self.topic_names_ = self._name_topics()
        if not self.converged_:
            log.warning("%s did not converge in %d passes; raise max_iter", self.method, self.n_iter_)
        return self

    def prepare(self, corpus: Any) -> Any:
        """The work that several fits can share. The result has `take`, and `fit` and `score` take it as a corpus."""
        self._check_settings()
        if self.work_dir is not None:
            raise SettingsError("comparing several fits needs the corpus in memory; set work_dir to None, on a sample")
        return self._read(corpus)

    @property
    def n_topics_(self) -> int:
        return len(self.topic_shares_)

    @property
    def n_iter_(self) -> int:
        return len(self.history_)

    def transform(self, corpus: Any) -> Any:
        """(documents, topics) shares. A document with no known word gets equal shares; `infer` flags it."""
        # Only the parent's method is wrapped for `set_output`, since the wrapper takes no keyword `corpus`.
        return super().transform(corpus)

    def fit_transform(self, corpus: Any, y: Any = None, **labels: Any) -> Any:
        if not hasattr(corpus, "iloc"):  # a DataFrame or a Series, whose index `set_output` keeps
            corpus = read_corpus(corpus)
        return self.fit(corpus, **labels).transform(corpus)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The columns of `transform`, named as `infer` names them."""
        self._check_fitted()
        return np.array([f"topic_{number}" for number in range(self.n_topics_)], dtype=object)

    def predict(self, corpus: Any) -> Any:
        """Each document's largest topic, or -1 where it has no known word."""
        table = self.infer(corpus)
        return np.where(table["status"] == "ok", table.iloc[:, 2:].to_numpy(dtype=float).argmax(axis=1), -1)

    def score(self, corpus: Any, y: Any = None) -> float:
        """Log likelihood per known token, or the model's stand-in for it. Higher is better."""
        self._check_fitted()
        with threadpool_limits(1):
            return float(self._score(self._content(corpus)))

    def sample(self, n_documents: int = 1, random_state: int | None = 0) -> Corpus:
        """Documents drawn from the fitted model."""
        self._check_fitted()
        return self._sample(n_documents, np.random.default_rng(random_state))

    def topics(self, n_terms: int = 10) -> "pd.DataFrame":
        """A row for each top term of each topic: `number`, `name`, `term`, `weight`."""
        import pandas as pd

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

    def infer(self, corpus: Any) -> "pd.DataFrame":
        """A row for every document, in input order: `id`, `status`, `topic_0`, `topic_1` and so on.

        A DataFrame's or Series's index is kept.
        """
        documents = self._read_new(corpus)
        return self._share_table(documents, self.inference(documents))

    def annotate(self, corpus: Any) -> "pd.DataFrame":
        """A row for every sentence, and one for each empty document. A document with no known word gets no topic."""
        documents = self._read_new(corpus)
        return self._sentence_table(documents, self.inference(documents))

    def inference(self, corpus: Corpus) -> Inference:
        """The arrays behind `infer` and `annotate`."""
        self._check_fitted()
        content, is_boilerplate = self._without_boilerplate(corpus.without_sentence_labels())
        n_sentences = len(is_boilerplate)
        shares = np.zeros((len(corpus), self.n_topics_))
        known, topics, probabilities = np.zeros(n_sentences, dtype=int), np.full(n_sentences, -1), np.zeros(n_sentences)
        if not is_boilerplate.all():
            kept = ~is_boilerplate
            with threadpool_limits(1):
                shares, known[kept], topics[kept], probabilities[kept] = self._infer(content)
        return Inference(shares, known, topics, probabilities)

    def top_terms(self, n_terms: int) -> list[list[tuple[str, float]]]:
        """Each topic's first terms as they are printed, with their weights."""
        self._check_fitted()
        printed = self.tokenizer_.printed
        return [[(printed(term), weight) for term, weight in terms] for terms in self._top_terms(n_terms)]

    def _repr_html_inner(self) -> str:
        """What a notebook shows: once fitted, a table of the topics."""
        import pandas as pd

        if not self.__sklearn_is_fitted__():
            return super()._repr_html_inner()
        table = pd.DataFrame({"name": self.topic_names_, "share": [f"{share:.1%}" for share in self.topic_shares_]})
        for heading, lists in self._shown_terms().items():
            table[heading] = [", ".join(term for term, _ in terms) for terms in lists]
        with pd.option_context("display.max_colwidth", None):
            shown = table.to_html(classes=["tex2jax_ignore", "mathjax_ignore"])  # or $5 to $9 would be a formula
        return f"<p><b>{METHODS[self.method].title}</b> with {self.n_topics_} topics</p>{shown}"

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_inner()}

    def _shown_terms(self) -> dict[str, list[list[tuple[str, float]]]]:
        return {"terms": self.top_terms(8)}

    def _check_settings(self) -> None:
        super()._check_settings()
        most = MAX_TOPICS[METHODS[self.method].family]
        if (self.n_topics or 0) > most:
            raise SettingsError(
                f"n_topics (-k) asks for {self.n_topics:,} topics; {self.method} takes at most {most:,}"
            )
        if self.work_dir is None and self.scheduler is None:
            return
        if not self._takes_shards:
            raise SettingsError(
                f"{self.method} fits only in memory; work_dir and scheduler are for "
                "phrasectm-plus, phrasectm, ctm, word-ctm, strtm and strtm-plus"
            )
        if not self.work_dir:
            raise SettingsError("give work_dir (--work-dir) a folder; with a scheduler, one that every worker sees")
        if self.scheduler == "":
            raise SettingsError("the scheduler's address is empty")

    def _settings_used(self) -> dict[str, Any]:
        """Threads belong to the machine, not the model. Stop words that follow the corpus are left at their default."""
        settings = {**super()._settings_used(), "random_state": self.random_state_, "n_threads": None}
        return {name: value for name, value in settings.items() if not isinstance(value, ByLanguage)}

    def _restore(self, fitted: dict[str, Any]) -> None:
        super()._restore(fitted)
        self.random_state_ = _draw_seed(self.random_state)
        if self.rules_version_ not in range(1, RULES_VERSION + 1):
            raise SettingsError(f"its rules for words have version {self.rules_version_!r}")
        if not all(isinstance(text, str) for text in (self.language_, *self.stop_words_, *self.boilerplate_)):
            raise ValueError("its language, stop words and boilerplate must be text")

    def _read(self, corpus: Any) -> Any:
        return read_corpus(corpus)

    def _read_new(self, corpus: Any) -> Corpus:
        """Text that is not yet a corpus is split into sentences as the fitted text was."""
        self._check_fitted()
        is_plain = isinstance(corpus, Corpus) or self.language_ == "en"
        return read_corpus(corpus) if is_plain else read_corpus(corpus, language=self.language_)

    def _content(self, corpus: Any) -> Any:
        return self._without_boilerplate(self._read_new(corpus).without_sentence_labels())[0]

    @property
    def tokenizer_(self) -> Tokenizer:
        return Tokenizer(self.language_, self.rules_version_)

    def _tokenize(self, corpus: Corpus) -> Tokens:
        return without_stop_phrases(tokenize(corpus, self.tokenizer_), self.stop_words_)

    def _choose_stop_words(self, corpus: Corpus, tokens: Tokens) -> list[str]:
        if isinstance(type(self).stop_words, ByLanguage):  # otherwise there is no default list to replace
            warn_of_short_list(self.stop_words, stop_language((document.text for document in corpus), corpus.language))
        return choose_stop_words(self.stop_words, self.extra_stop_words, corpus, tokens)

    def _without_boilerplate(self, corpus: Corpus) -> tuple[Corpus, np.ndarray]:
        """The corpus without the model's boilerplate, and (S,) which sentences that is."""
        if not self.boilerplate_:
            return corpus, np.zeros(sum(len(one.sentences) for one in corpus), dtype=bool)
        is_boilerplate = Wordings(tokenize(corpus, self.tokenizer_)).sentences_in(self.boilerplate_)
        return drop_sentences(corpus, is_boilerplate), is_boilerplate

    def _open(self, corpus: Any, sentence_labels: SentenceLabels) -> AbstractContextManager[Source]:
        """The one place that decides where the chunks live."""
        if not self.work_dir:
            documents = self._read(corpus)
            is_text = isinstance(documents, Corpus)
            return nullcontext(Source(sentence_labels.attach(documents) if is_text else documents, self.n_threads))
        from topicweft.engine.shards import open_shards

        if not isinstance(corpus, Corpus):
            corpus = (corpus if isinstance(corpus, Streamed) else Streamed(corpus)).in_saved_language()
        free = ("work_dir", "scheduler", "max_iter")  # a fit may resume with others of these
        settings = {name: value for name, value in self._settings_used().items() if name not in free}
        for name in "stop_words", "extra_stop_words":  # a file counts by what it holds
            settings[name] = own_entries(getattr(self, name)) or settings.get(name)
        settings = to_jsonable_python({"method": self.method, **settings})
        settings["seed_words"] = json.dumps(settings.get("seed_words"))  # their order numbers the topics
        module = METHODS[self.method].module
        return open_shards(
            corpus, sentence_labels.mark, self.work_dir, self.scheduler, self.n_threads, module, settings
        )

    def _run_em(
        self,
        parameters: P,
        chunks: Chunks,
        e_step: Callable[[P, Any, Any, Stream], tuple[Statistics, Any]],
        m_step: Callable[[P, Statistics], tuple[P, float]],
        stop: StoppingRule,
        *,
        monotone: bool = True,
    ) -> P:
        """Run the fitting loop by this model's settings, and set `history_` and `converged_`."""
        fit = run_em(
            parameters,
            chunks,
            e_step,
            m_step,
            stop=stop,
            max_iter=self.max_iter,
            seed=self.random_state_,
            n_threads=self.n_threads,
            label=self.method,
            monotone=monotone,
        )
        self.history_, self.converged_ = fit.history, fit.converged
        return fit.parameters

    def _transform(self, corpus: Any) -> np.ndarray:
        return self.infer(corpus).iloc[:, 2:].to_numpy(dtype=float)

    def _share_table(self, corpus: Corpus, inference: Inference) -> "pd.DataFrame":
        import pandas as pd

        known = inference.known_per_document(corpus)
        shares = np.where(known[:, None] > 0, inference.shares.astype(float), 1 / self.n_topics_)
        table = pd.DataFrame(shares, index=corpus.frame_index, columns=self.get_feature_names_out().tolist())
        table.insert(0, "id", [document.id for document in corpus])
        table.insert(1, "status", [_status(document.text, n) for document, n in zip(corpus, known, strict=True)])
        return table

    def _sentence_table(self, corpus: Corpus, inference: Inference) -> "pd.DataFrame":
        import pandas as pd

        answers = zip(*(column.tolist() for column in inference[1:]), strict=True)
        rows: list[tuple] = []
        for document, known_in_document in zip(corpus, inference.known_per_document(corpus), strict=True):
            if not document.sentences:
                rows.append((document.id, 0, None, None, None, "empty", ""))
            for position, text in enumerate(document.sentences):
                known, topic, probability = next(answers)
                has_topic = known_in_document and topic >= 0
                answer = (self.topic_names_[topic], topic, probability) if has_topic else (None, None, None)
                status = "boilerplate" if topic < 0 else _status(text, known)
                rows.append((document.id, position, *answer, status, text))
        columns = ["id", "sentence", "topic", "topic_number", "probability", "status", "text"]
        return pd.DataFrame(rows, columns=columns).astype({"topic_number": "Int64", "probability": float})

    def _top_terms(self, n_terms: int) -> list[list[tuple[str, float]]]:
        terms, weights = self.topic_terms()
        return [
            [(terms[i], float(row[i])) for i in np.argsort(-scores, kind="stable")[:n_terms] if scores[i] > -np.inf]
            for row, scores in zip(weights, self._term_ranking(), strict=True)
        ]

    def _term_ranking(self) -> np.ndarray:
        """(K, terms) scores by which a topic's terms are listed. A term at minus infinity is never listed."""
        return self.topic_terms()[1]

    def _given_names(self) -> list[str]:
        """Names for the first topics, where labels or seed words gave them."""
        return []

    def _name_topics(self) -> list[str]:
        language = stop_language(self.topic_terms()[0], self.language_)
        skipped = {*self.stop_words_, *stop_words_of("en"), *stop_words_of(language)}
        names = [name_from_terms((term for term, _ in terms), skipped) for terms in self._top_terms(50)]
        given = self._given_names()
        return make_unique([*given, *map(self.tokenizer_.printed, names[len(given) :])])


def check_has_text(corpus: Corpus) -> None:
    if not any(document.sentences for document in corpus):
        raise InputError("there is no text to fit: every document is empty")


def _draw_seed(random_state: int | np.random.RandomState | None) -> int:
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(1 << 31))
    return secrets.randbits(31) if random_state is None else random_state


def _status(text: str, known_words: int) -> str:
    if known_words:
        return "ok"
    return "unknown-words" if text.strip() else "empty"


def name_from_terms(terms: Iterable[str], stop_words: Collection[str]) -> str:
    """Join a topic's first telling terms, skipping those that only repeat a word already in the name."""
    chosen: list[str] = []
    used: set[str] = set()
    for term in terms:
        words = {word.removesuffix("s") for word in term.split() if word not in stop_words and is_plain_word(word)}
        if words and not words & used:
            chosen.append(term)
            used |= words
        if len(chosen) == _MOST_TERMS or (len(chosen) > 1 and len(", ".join(chosen)) >= _LONG_ENOUGH):
            break
    return ", ".join(chosen)


def make_unique(names: Sequence[str]) -> list[str]:
    """Give an empty or repeated name its topic's number."""
    unique: list[str] = []
    for number, name in enumerate(names):
        name = name or f"topic {number}"
        while name in unique:
            name = f"{name} ({number})"
        unique.append(name)
    return unique
