"""How often do the effects report a finding where there is none, and find one that is real?"""

from collections.abc import Callable
from copy import copy
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from topicweft.analysis.effects import Regression
from topicweft.analysis.observations import Observations
from topicweft.corpus import Corpus, Document
from topicweft.io import read_corpus
from topicweft.models.base import TopicModel
from topicweft.models.phrase.variational import centred_correlation
from topicweft.models.recipes import fit_model, make_settings
from topicweft.reproduce.phrasectm.planted_text import match_topics, plant_text
from topicweft.runtime.files import write_json

_SHORT_TEXT = 15  # words
_KEPT = 0.25  # of the words of a shortened document
_REAL_GROUP, _REAL_EFFECT = 200, 0.1


class Trial(NamedTuple):
    formula: str
    columns: dict[str, Any]
    clusters: np.ndarray | None = None
    documents: list[Document] | None = None  # in place of the corpus's own
    topic: int | None = None  # that really differs


Draw = Callable[[Observations, np.random.Generator], Trial]


def _some(n: int, size: float, rng: np.random.Generator) -> np.ndarray:
    """Two levels, of which one has this many of n places, or this share of them."""
    return np.where(rng.permutation(n) < (size * n if size < 1 else min(size, n // 2)), "b", "a")


def _group(size: float, formula: str = "group") -> Draw:
    def draw(seen: Observations, rng: np.random.Generator) -> Trial:
        n = len(seen.rows)
        others = {"skewed": rng.lognormal(0, 2, n), "year": rng.integers(2000, 2025, n), "many": rng.zipf(1.5, n) % 30}
        dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(365, size=n), unit="D")
        return Trial(formula, {"group": _some(n, size, rng), "date": dates, **others})

    return draw


def _authors(n_authors: int, size: float) -> Draw:
    """Each author writes a run of documents that are alike, and a group is of whole authors."""

    def draw(seen: Observations, rng: np.random.Generator) -> Trial:
        n, n_topics = seen.shares.shape
        tastes = rng.permutation(n_topics)[seen.shares.argmax(axis=1)] + rng.normal(0, 0.5, n)
        ends = np.cumsum(1 + rng.multinomial(n - n_authors, rng.dirichlet(np.full(n_authors, 2.0))))
        authors = np.searchsorted(ends, tastes.argsort().argsort(), "right")
        return Trial("group", {"group": _some(n_authors, size, rng)[authors]}, authors)

    return draw


def _shortened(at_random: bool) -> Draw:
    def shorten(document: Document, rng: np.random.Generator) -> Document:
        words = document.text.split()
        places = rng.permutation(len(words)) if at_random else np.arange(len(words))
        kept = np.sort(places[: max(3, round(_KEPT * len(words)))])
        return Document(document.id, (" ".join(words[place] for place in kept),))

    def draw(seen: Observations, rng: np.random.Generator) -> Trial:
        group = _some(len(seen.rows), 0.5, rng)
        documents = [shorten(one, rng) if level == "b" else one for one, level in zip(seen.corpus, group, strict=True)]
        return Trial("group", {"group": group}, documents=documents)

    return draw


def _real(seen: Observations, rng: np.random.Generator) -> Trial:
    """The group is drawn with a leaning to one topic, which raises its mean share by about `_REAL_EFFECT`."""
    topic, size = int(rng.integers(seen.shares.shape[1])), min(_REAL_GROUP, len(seen.rows) // 4)
    shares, noise = seen.shares[:, topic], rng.gumbel(size=len(seen.rows))
    for leaning in np.geomspace(0.1, 100, 200):
        is_member = (leaning * shares + noise).argsort().argsort() >= len(shares) - size
        if shares[is_member].mean() - shares[~is_member].mean() >= _REAL_EFFECT:
            break
    return Trial("group", {"group": np.where(is_member, "b", "a")}, topic=topic)


BY_CHANCE: dict[str, Draw] = {
    **{f"a random group of {size}": _group(size) for size in (2, 5, 20, 50, 200)},
    "a random half": _group(0.5),
    "30 random groups of unequal size": _group(0.5, "C(many)"),
    "a skewed number": _group(0.5, "skewed"),
    "a group of 20, and a second term": _group(20, "group + year"),
    "a half, and a second term": _group(0.5, "group + year"),
    "a group of 20 that interacts with a year": _group(20, "group * year"),
    "a curve over random dates": _group(0.5, "bs(date, df=4)"),
    "half of 8 clusters": _authors(8, 0.5),
    "5 of 50 clusters": _authors(50, 5),
    "half of 50 clusters": _authors(50, 0.5),
    "a half that keeps a random quarter of its words": _shortened(at_random=True),
    "a half that keeps the first quarter of its words": _shortened(at_random=False),
}
REAL: dict[str, Draw] = {f"a real difference of {_REAL_EFFECT} in a group of {_REAL_GROUP}": _real}


def rate_of_findings(seen: Observations, draw: Draw, trials: int, seed: int = 0) -> float:
    """How often any q is under 0.05; or where a topic really differs, that topic's."""
    rng, findings = np.random.default_rng(seed), 0
    for _ in range(trials):
        trial = draw(seen, rng)
        corpus = Corpus(trial.documents or seen.corpus, metadata=pd.DataFrame(trial.columns))
        shared = copy(seen)
        shared.clusters = trial.clusters
        table = Regression(seen.model, corpus, trial.formula, seen=None if trial.documents else shared).effects()
        findings += (table["q"] < 0.05)[(table["topic_number"] == trial.topic) | (trial.topic is None)].any()
    return findings / trials


def observe(model: TopicModel, corpus: Corpus) -> Observations:
    """The documents that have a topic, with the costly parts worked out once for every trial."""
    seen = Observations(model, Observations(model, corpus, []).corpus, [])
    _ = seen.tokens, seen.unblurred, seen.length_free
    return seen


def coverage_of_correlations(n_topics: int, seed: int, threads: int = 1, **planting: Any) -> tuple[int, int]:
    """Of a fit's edges on planted text: how many intervals hold the true correlation, and how many there are."""
    planted = plant_text(n_topics, seed=seed, **planting)
    settings = make_settings("phrasectm-plus", n_topics=n_topics, random_state=seed, n_threads=threads)
    model = fit_model(settings, planted.corpus)
    order = np.argsort(match_topics(planted, model.vocabulary_, model.word_topics_)[0])
    edges = model.edges_
    truth = centred_correlation(planted.covariance)[order[edges["source"]], order[edges["target"]]]
    return int(((edges["low"] <= truth) & (truth <= edges["high"])).sum()), len(edges)


@threadpool_limits.wrap(limits=1)
def count_findings(corpus: Path, scores: Path, trials: int, documents: int, threads: int) -> None:
    """On a sample of the corpus, and on the first words of each of its documents."""
    whole = read_corpus(corpus).without_labels()
    sample = whole.take(np.random.default_rng(0).permutation(len(whole))[:documents])
    openings = Corpus(Document(one.id, (" ".join(one.text.split()[:_SHORT_TEXT]),)) for one in sample)
    rows = []
    for name, texts in {"whole texts": sample, f"first {_SHORT_TEXT} words": openings}.items():
        seen = observe(fit_model(make_settings("phrasectm-plus", n_threads=threads, stage_two="none"), texts), texts)
        for design, draw in (BY_CHANCE | REAL).items():
            about = {"design": design, "texts": name, "documents": len(texts), "trials": trials}
            rows.append({**about, "rate": rate_of_findings(seen, draw, trials)})
    cases = [{"correlation": r, "words_per_document": length} for r in (0.4, 0.7) for length in (30, 150)]
    counts = [
        coverage_of_correlations(10, seed, threads, n_documents=documents, **case)
        for case in cases
        for seed in range(1 + trials // 50)
    ]
    covered, edges = np.sum(counts, axis=0).tolist()
    write_json(scores, {"findings": rows, "covered": covered, "edges": edges})
