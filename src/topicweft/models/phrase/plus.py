"""PhraseCTM+: PhraseCTM with a start that finds subjects, learnt smoothing, truer lists, and seed words."""

from functools import partial
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field
from scipy import sparse
from scipy.special import gammaln

from topicweft.errors import SettingsError
from topicweft.models.methods import MAX_TOPICS
from topicweft.models.phrase.correlated import CorrelatedModel
from topicweft.models.phrase.edges import fit_intervals
from topicweft.models.phrase.factors import factor_start
from topicweft.models.phrase.fit import Relations, Stages, phrase_recipe
from topicweft.models.phrase.phrasectm import PhraseCTMSettings, relate_by_phrases
from topicweft.models.phrase.preparing import Prepared
from topicweft.models.phrase.settings import Ranking
from topicweft.models.phrase.stage_one import CorrelatedStart, lay_out, run_variational_em
from topicweft.models.phrase.start import first_topics
from topicweft.models.records import record
from topicweft.models.settings import Amount
from topicweft.phrases.encoded import PhraseCorpus
from topicweft.settings.phrases import Miner, TwoOrMore
from topicweft.text.seeds import seed_terms

_SMOOTHINGS = np.geomspace(1e-3, 10, 401)
_COPY_WEIGHT = 0.01  # of a single word that stands in for a phrase, since it is counted as a word already
_SEED_WEIGHT = 0.5  # a seeded topic is credited with each of its seeds this many times as often as the corpus has it


@record
class PhraseCTMPlusSettings(PhraseCTMSettings):
    """
    seed_words: Names for the first topics, each with words or phrases that mark it.
    links: True adds PhraseCTM's. At the paper's `kappa` they cost time, and move no responsibility by over 0.1%.
    start: Rotated "factors" of the documents, or PhraseCTM's "sampler".
    spare_factors: Find this many more factors for each topic, and keep those with the best phrases.
    smoothing: A count added to each term in each topic. None learns one for words and one for phrases.
    stage_two: "words" finds `correlation_` from each document's words, with intervals. The others are PhraseCTM's.
    """

    method: ClassVar[str] = "phrasectm-plus"

    seed_words: dict[str, list[str]] | None = None
    links: bool = False
    passage_words: TwoOrMore | None = 6
    start: Literal["factors", "sampler"] = "factors"
    spare_factors: Annotated[float, Field(ge=0, le=10)] = 1.0
    smoothing: Amount | None = None  # type: ignore[assignment]
    tidy_words: bool = True
    max_phrase_words: TwoOrMore = 6
    ranking: Ranking = "documents"
    miner: Miner = "builtin"
    stage_two: Literal["words", "monte-carlo", "variational", "none"] = "words"  # type: ignore[assignment]

    def seeds(self) -> dict[str, list[str]]:
        return self.seed_words or {}

    def idle(self) -> dict[str, str]:
        own = {"start_sweeps": "start='sampler'"} if self.start == "factors" else {"spare_factors": "start='factors'"}
        return super().idle() | own

    def _check(self) -> None:
        super()._check()
        names, most = self.seeds(), self.n_topics or MAX_TOPICS["phrases"]
        if len(names) > most:
            raise SettingsError(f"the seed words name {len(names)} topics, but there can be only {most}; ask for more")
        if names and self.start != "factors":
            raise SettingsError("seed words need start='factors'")


def find_subjects(settings: PhraseCTMPlusSettings, prepared: Prepared) -> CorrelatedStart:
    sample, seed, n_threads = prepared.fitted, settings.seed, settings.n_threads
    weight = _COPY_WEIGHT if "fallback" in sample.miner else 1.0
    layout, counts = lay_out(settings, prepared, settings.counting()._replace(phrase_weight=weight))
    seeds = _seed_terms(settings.seeds(), sample, counts) if settings.seeds() else None
    if settings.start == "sampler":
        find = partial(first_topics, counts, layout.n_topics, settings.start_sweeps, seed, n_threads)
    else:
        own: dict[str, Any] = {"spare_factors": settings.spare_factors, "seed_terms": seeds, "n_threads": n_threads}
        find = partial(factor_start, counts, len(sample.vocabulary), layout.n_topics, seed, **own)
    topics = prepared.source.remember("the start", find)

    if settings.smoothing is None:
        words, phrases = np.split(topics.counts, [len(sample.vocabulary)])
        smoothing = likeliest_smoothing(words), weight * likeliest_smoothing(phrases / weight)
    else:
        smoothing = settings.smoothing, weight * settings.smoothing
    if seeds is None:
        return CorrelatedStart(layout, topics, smoothing)
    marks = seeds.tocoo()
    credit = _SEED_WEIGHT * counts.sum(axis=0)[marks.col] * layout.n_documents / counts.shape[0]
    return CorrelatedStart(layout, topics, smoothing, (marks.col, marks.row, credit))


def relate_by_words(model: Any, prepared: Prepared, start: CorrelatedStart) -> Relations:
    settings = model.settings
    if settings.stage_two != "words":
        return relate_by_phrases(model, prepared, start)
    counts = prepared.fitted.word_counts()
    return Relations(*fit_intervals(model.word_topics_, counts, settings.seed, settings.n_threads, settings.max_iter))


_STAGES = Stages(find_subjects, run_variational_em, relate_by_words)
RECIPES = {"phrasectm-plus": phrase_recipe(PhraseCTMPlusSettings, CorrelatedModel, _STAGES)}


def _seed_terms(seeds: dict[str, list[str]], data: PhraseCorpus, counts: sparse.csr_array) -> sparse.csr_array:
    """(S, terms) ones at each seeded topic's words and phrases, if the (D, terms) counts have them."""
    terms, occurs = [*data.vocabulary, *data.phrase_list], counts.sum(axis=0) > 0
    known = {terms[number]: number for number in np.flatnonzero(occurs)[::-1]}  # a word before its copy
    marks = sparse.lil_array((len(seeds), len(terms)), dtype=np.float32)
    for topic, (name, entries) in enumerate(seeds.items()):
        own = {term for entry in entries for term in seed_terms(entry, known, data.tokenizer)}
        if own.isdisjoint(known):
            raise SettingsError(f"the seed words of {name!r} are all stop words, numbers or absent from the text")
        marks[topic, sorted(known[term] for term in own if term in known)] = 1
    return marks.tocsr()


def likeliest_smoothing(counts: np.ndarray) -> float:
    """The symmetric Dirichlet prior under which these (terms, K) counts are likeliest."""
    values, times = np.unique(counts[counts > 0.5].round(), return_counts=True)
    sizes = counts.round().sum(axis=0, dtype=float)

    def surprise(prior: float) -> float:
        drawn = times @ (gammaln(values + prior) - gammaln(prior))
        return float((gammaln(sizes + len(counts) * prior) - gammaln(len(counts) * prior)).sum() - drawn)

    return float(min(_SMOOTHINGS, key=surprise))
