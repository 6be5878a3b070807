"""PhraseCTM+: PhraseCTM with a start that finds subjects, learnt smoothing, lists chosen together, and seed words."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field
from scipy import sparse
from scipy.special import gammaln

from topicweft.errors import SettingsError
from topicweft.models.estimator import Amount, estimator
from topicweft.models.methods import MAX_TOPICS
from topicweft.models.phrase.bags import Counting
from topicweft.models.phrase.base import Ranking
from topicweft.models.phrase.edges import fit_intervals, supported_edges
from topicweft.models.phrase.factors import factor_start
from topicweft.models.phrase.phrasectm import PhraseCTM
from topicweft.models.phrase.start import Start
from topicweft.models.phrase.variational import Priors
from topicweft.phrases.encoded import PhraseCorpus
from topicweft.phrases.matching import Mined
from topicweft.settings.phrases import Miner, TextSettings, TwoOrMore
from topicweft.text.seeds import find_seeds, seed_terms
from topicweft.text.tokens import Tokens

if TYPE_CHECKING:
    import pandas as pd

_SMOOTHINGS = np.geomspace(1e-3, 10, 401)
_COPY_WEIGHT = 0.01  # of a single word that stands in for a phrase, since it is counted as a word already


@estimator
class PhraseCTMPlus(PhraseCTM):
    """PhraseCTM with more coherent topics. Each step beyond the paper is a setting.

    >>> from topicweft import PhraseCTMPlus
    >>> model = PhraseCTMPlus(3, seed_words={"coffee": ["espresso machine", "beans"]}).fit("reviews.csv")
    >>> topics, shares = model.topics(), model.infer("reviews.csv")

    seed_words: Names for the first topics, each with words or phrases that mark it.
    seed_weight: A seeded topic is credited with each of its seeds this many times as often as the corpus has it.
    links: True adds PhraseCTM's. At the paper's `kappa` they cost time, and move no responsibility by over 0.1%.
    start: Rotated "factors" of the documents, or PhraseCTM's "sampler".
    spare_factors: Find this many more factors for each topic, and keep those with the best phrases.
    smoothing: A count added to each term in each topic. None learns one for words and one for phrases.
    stage_two: "words" finds `correlation_` from each document's words, with intervals. The others are PhraseCTM's.
    smoothing_: The two counts that were used.
    correlation_low_, correlation_high_: (K, K) the ends of each correlation's 95% interval, or None.
    edges_: The pairs of topics that the data support: `source`, `target`, `correlation`, `low` and `high`; or None.
    """

    method: ClassVar[str] = "phrasectm-plus"

    seed_words: dict[str, list[str]] | None = None
    seed_weight: Annotated[float, Field(ge=0, le=100)] = 0.5
    links: bool = False
    passage_words: TwoOrMore | None = 6
    start: Literal["factors", "sampler"] = "factors"
    spare_factors: Annotated[float, Field(ge=0, le=10)] = 1.0
    smoothing: Amount | None = None  # type: ignore[assignment]
    ranking: Ranking = "together"
    miner: Miner = "builtin"
    stage_two: Literal["words", "monte-carlo", "variational", "none"] = "words"  # type: ignore[assignment]

    _saved: ClassVar[dict[str, str]] = {"smoothing_": "", "correlation_low_": "?KK", "correlation_high_": "?KK"}

    @property
    def edges_(self) -> "pd.DataFrame | None":
        self._check_fitted()
        if self.correlation_ is None or self.correlation_low_ is None or self.correlation_high_ is None:
            return None
        return supported_edges(self.correlation_, self.correlation_low_, self.correlation_high_)

    def _check_settings(self) -> None:
        super()._check_settings()
        names, most = self._given_names(), self.n_topics or MAX_TOPICS["phrases"]
        if len(names) > most:
            raise SettingsError(f"the seed words name {len(names)} topics, but there can be only {most}; ask for more")
        if names and self.start != "factors":
            raise SettingsError("seed words need start='factors'")

    def _given_names(self) -> list[str]:
        return list(self.seed_words or ())

    def _count_topics(self, n_documents: int) -> int:
        """Unless the user says otherwise, one topic is left for what the seeds do not cover."""
        return self.n_topics or max(super()._count_topics(n_documents), len(self._given_names()) + 1)

    def _find_phrases(self, tokens: Tokens, text: TextSettings) -> Mined | None:
        seeds = sorted(find_seeds(self.seed_words, tokens)) if self.seed_words else []
        mined = super()._find_phrases(tokens, text)
        return mined and replace(mined, required=tuple(seeds))

    def _relate_topics(self, sample: PhraseCorpus) -> None:
        self.correlation_low_: np.ndarray | None = None
        self.correlation_high_: np.ndarray | None = None
        if self.stage_two == "words":
            assert self.word_topics_ is not None
            found = fit_intervals(
                self.word_topics_, sample.word_counts(), self.random_state_, self.n_threads, self.max_iter
            )
            self.correlation_, self.correlation_low_, self.correlation_high_, converged = found
            self.converged_ = self.converged_ and converged

    def _counting(self) -> Counting:
        counting = super()._counting()
        return counting._replace(phrase_weight=_COPY_WEIGHT) if "fallback" in self.miner_ else counting

    def _start(self, sample: PhraseCorpus, counts: sparse.csr_array, n_topics: int) -> Start:
        if self.start == "sampler":
            return super()._start(sample, counts, n_topics)
        seeds, n_words = self._seed_terms(counts) if self.seed_words else None, len(sample.vocabulary)
        own: dict[str, Any] = {"spare_factors": self.spare_factors, "seed_terms": seeds, "n_threads": self.n_threads}
        return factor_start(counts, n_words, n_topics, self.random_state_, **own)

    def _seed_terms(self, counts: sparse.csr_array) -> sparse.csr_array:
        """(S, terms) ones at each seeded topic's words and phrases, if the (D, terms) counts have them."""
        terms, occurs = [*self.vocabulary_, *self.phrase_list_], counts.sum(axis=0) > 0
        known = {terms[number]: number for number in np.flatnonzero(occurs)[::-1]}  # a word before its copy
        marks = sparse.lil_array((len(self._given_names()), len(terms)), dtype=np.float32)
        for topic, (name, entries) in enumerate((self.seed_words or {}).items()):
            own = {term for entry in entries for term in seed_terms(entry, known, self.tokenizer_)}
            if own.isdisjoint(known):
                raise SettingsError(f"the seed words of {name!r} are all stop words, numbers or absent from the text")
            marks[topic, sorted(known[term] for term in own if term in known)] = 1
        return marks.tocsr()

    def _priors(self, counts: sparse.csr_array, start: Start, n_documents: int) -> Priors:
        priors = super()._priors(counts, start, n_documents)
        self.smoothing_ = dict(zip(("words", "phrases"), priors.smoothing, strict=True))
        if not self.seed_words:
            return priors
        seeds = self._seed_terms(counts).tocoo()
        credit = self.seed_weight * counts.sum(axis=0)[seeds.col] * n_documents / counts.shape[0]
        return priors._replace(seeds=(seeds.col, seeds.row, credit))

    def _smoothing(self, start: Start) -> tuple[float, float]:
        if self.smoothing is not None:
            return super()._smoothing(start)
        words, phrases = np.split(start.counts, [len(self.vocabulary_)])
        weight = self._counting().phrase_weight
        return likeliest_smoothing(words), weight * likeliest_smoothing(phrases / weight)


def likeliest_smoothing(counts: np.ndarray) -> float:
    """The symmetric Dirichlet prior under which these (terms, K) counts are likeliest."""
    values, times = np.unique(counts[counts > 0.5].round(), return_counts=True)
    sizes = counts.round().sum(axis=0, dtype=float)

    def surprise(prior: float) -> float:
        drawn = times @ (gammaln(values + prior) - gammaln(prior))
        return float((gammaln(sizes + len(counts) * prior) - gammaln(len(counts) * prior)).sum() - drawn)

    return float(min(_SMOOTHINGS, key=surprise))
