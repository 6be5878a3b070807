"""PhraseCTM+: PhraseCTM with a start that finds subjects, learnt smoothing, truer lists, and seed words."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from topicweft.errors import SettingsError
from topicweft.models.methods import MAX_TOPICS
from topicweft.models.phrase.bags import Counted, Counting, count_documents, count_terms
from topicweft.models.phrase.edges import fit_intervals
from topicweft.models.phrase.evidence import inverse_frequencies, tf_idf
from topicweft.models.phrase.fit import Relations, Stages, phrase_recipe
from topicweft.models.phrase.judging import Judge, learn_judge, topics_of_subjects
from topicweft.models.phrase.phrasectm import PhraseCTMSettings, relate_by_phrases
from topicweft.models.phrase.plus_model import SubjectModel, with_judge
from topicweft.models.phrase.preparing import Prepared, count_with_words, encoder_of
from topicweft.models.phrase.settings import Ranking
from topicweft.models.phrase.stage_one import CorrelatedStart, lay_out, run_variational_em
from topicweft.models.phrase.start import Start, first_topics
from topicweft.models.records import record
from topicweft.models.settings import Amount
from topicweft.phrases.encoded import PhraseCorpus
from topicweft.phrases.passages import without_repeated_passages
from topicweft.settings.phrases import Miner, TwoOrMore
from topicweft.text.seeds import seed_terms

log = logging.getLogger(__name__)

_SMOOTHINGS = np.geomspace(1e-3, 10, 401)
_COPY_WEIGHT = 0.01  # of a single word that stands in for a phrase, since it is counted as a word already
_SEED_WEIGHT = 0.5  # a seeded topic is credited with each of its seeds this many times as often as the corpus has it


@record
class PhraseCTMPlusSettings(PhraseCTMSettings):
    """
    n_topics: None lets the data choose, from 2 to 100.
    seed_words: Names for the first topics, each with words or phrases that mark it.
    links: True adds PhraseCTM's. At the paper's `kappa` they cost time, and move no responsibility by over 0.1%.
    encoder: "minilm", or a folder with an ONNX model and tokenizer.json. Documents are then judged by their vectors
        as well as their words. It needs topicweft[embeddings]. For vectors of your own, give `vectors` to `fit`.
    start: The subjects that documents share with their "neighbours", or PhraseCTM's "sampler".
    smoothing: A count added to each term in each topic. None learns one for words and one for phrases.
    stage_two: "words" finds `correlation_` from each document's words, with intervals. The others are PhraseCTM's.
    """

    method: ClassVar[str] = "phrasectm-plus"

    seed_words: dict[str, list[str]] | None = None
    encoder: str | Path | None = None
    links: bool = False
    passage_words: TwoOrMore | None = 6
    start: Literal["neighbours", "sampler"] = "neighbours"
    smoothing: Amount | None = None  # type: ignore[assignment]
    tidy_words: bool = True
    max_phrase_words: TwoOrMore = 6
    ranking: Ranking = "documents"
    miner: Miner = "builtin"
    stage_two: Literal["words", "monte-carlo", "variational", "none"] = "words"  # type: ignore[assignment]

    def seeds(self) -> dict[str, list[str]]:
        return self.seed_words or {}

    def judges_documents(self) -> bool:
        return self.start == "neighbours"

    def idle(self) -> dict[str, str]:
        unused = ("seed_words", "encoder") if self.start == "sampler" else ()
        return super().idle() | dict.fromkeys(unused, "start='neighbours'")

    def _check(self) -> None:
        super()._check()
        names, most = self.seeds(), self.n_topics or MAX_TOPICS["phrases"]
        if len(names) > most:
            raise SettingsError(f"the seed words name {len(names)} topics, but there can be only {most}; ask for more")


class PlusStart(NamedTuple):
    first: CorrelatedStart
    judge: Judge | None = None
    sizes_tried: list[dict[str, Any]] | None = None


def start_from_subjects(settings: PhraseCTMPlusSettings, prepared: Prepared) -> PlusStart:
    weight = _COPY_WEIGHT if "fallback" in prepared.sample.miner else 1.0
    counting, seed, n_threads = settings.counting()._replace(phrase_weight=weight), settings.seed, settings.n_threads
    if settings.start == "sampler":
        layout, counts = lay_out(settings, prepared, counting)
        draw = partial(first_topics, counts, layout.n_topics, settings.start_sweeps, seed, n_threads)
        topics = prepared.source.remember("the start", draw)
        return PlusStart(CorrelatedStart(layout, topics, _smoothing(settings, prepared.sample, topics, weight)))

    sample, sizes = prepared.fitted.passages()[0], [settings.n_topics] if settings.n_topics else None
    marks, seeds = _find_seeds(settings, sample)
    judge, tried = prepared.source.remember("the start", partial(learn_judge, sample, sizes, seeds, seed, n_threads))
    n_topics = judge.subjects.words.shape[1]
    if tried:
        log.info(
            "of %d to %d topics, %d keep similar documents together best",
            *(tried[end]["n_topics"] for end in (0, -1)),
            n_topics,
        )
    layout, counts = lay_out(replace(settings, n_topics=n_topics), prepared, counting, partial(_count_judged, judge))
    if left_out := count_with_words(sample) - counts.shape[0]:
        log.info("documents that fit no topic, and are left out of the fit: %s", f"{left_out:,}")
    topics = topics_of_subjects(counts, n_topics, n_threads)
    first = CorrelatedStart(layout, topics, _smoothing(settings, sample, topics, weight))
    if marks is not None:
        credit = _SEED_WEIGHT * counts.sum(axis=0)[marks.col] * layout.n_documents / counts.shape[0]
        first = first._replace(seeds=(marks.col, marks.row, credit))
    return PlusStart(first, judge, tried)


def run_em_with_evidence(settings: PhraseCTMPlusSettings, prepared: Prepared, start: PlusStart) -> SubjectModel:
    model, encoder = run_variational_em(settings, prepared, start.first, SubjectModel), encoder_of(settings)
    if start.judge is None:
        return model
    return replace(
        with_judge(model, start.judge),
        passage_length_=prepared.sample.passage_length,
        encoder_sha256_=encoder.sha256 if encoder else None,
        k_evidence_=None if settings.n_topics else start.sizes_tried or _only(model.n_topics_),
    )


def compare_sizes(settings: PhraseCTMPlusSettings, data: PhraseCorpus, sizes: Sequence[int]) -> list[dict[str, Any]]:
    """A row for each of these numbers of topics, as a fit with none gives them for the usual ones."""
    sample = without_repeated_passages(data, settings.passage_words).passages()[0]
    return learn_judge(sample, sizes, None, settings.seed, settings.n_threads)[1] or _only(sizes[0])


def relate_by_words(model: Any, prepared: Prepared, start: PlusStart) -> Relations:
    settings = model.settings
    if settings.stage_two != "words":
        return relate_by_phrases(model, prepared, start.first)
    counts = prepared.fitted.passages()[0].word_counts()
    return Relations(*fit_intervals(model.word_topics_, counts, settings.seed, settings.n_threads, settings.max_iter))


_STAGES = Stages(start_from_subjects, run_em_with_evidence, relate_by_words)
RECIPES = {"phrasectm-plus": phrase_recipe(PhraseCTMPlusSettings, SubjectModel, _STAGES)}


def _only(n_topics: int) -> list[dict[str, Any]]:
    return [{"n_topics": n_topics, "modularity": None, "chosen": True}]


def _count_judged(judge: Judge, data: PhraseCorpus, counting: Counting) -> tuple[Counted, sparse.csr_array]:
    """The passages that some topic fits, each with its evidence."""
    passages = data.passages()[0]
    tokens, fits = judge.verdicts(passages)
    return count_documents(passages.take(np.flatnonzero(fits)), counting, tokens[np.flatnonzero(fits)])


def _smoothing(settings: PhraseCTMPlusSettings, data: PhraseCorpus, start: Start, weight: float) -> tuple[float, float]:
    if settings.smoothing is not None:
        return settings.smoothing, weight * settings.smoothing
    words, phrases, _ = np.split(start.counts, np.cumsum([len(data.vocabulary), len(data.phrase_list)]))
    return likeliest_smoothing(words), weight * likeliest_smoothing(phrases / weight)


def _find_seeds(settings: PhraseCTMPlusSettings, data: PhraseCorpus) -> tuple[Any, np.ndarray | None]:
    """(S, terms) ones at the seeds, and (D, S) their weight in each document."""
    if not settings.seeds():
        return None, None
    counts = count_terms(data, Counting(words=True, phrases=True))
    marks = _seed_terms(settings.seeds(), data, counts)
    return marks.tocoo(), (tf_idf(counts, inverse_frequencies(counts)) @ marks.T).toarray()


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
