"""Fit PhraseCTM+ and PhraseCTM to raw text, as a user would, and score them on held-out or planted text."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from topicweft.analysis.coherence import TOP_TERMS, coherence_of_each
from topicweft.corpus import Corpus
from topicweft.errors import InputError
from topicweft.io import read_corpus
from topicweft.models.phrase.base import PhraseModel
from topicweft.models.phrase.phrasectm import PhraseCTMSettings
from topicweft.models.phrase.plus import PhraseCTMPlusSettings
from topicweft.models.phrase.stage_two import fit_correlation
from topicweft.models.phrase.variational import centred_correlation
from topicweft.models.recipes import fit_model, shared_work
from topicweft.reproduce.phrasectm import EDGE_THRESHOLD, PLAIN, PLUS
from topicweft.reproduce.phrasectm.planted_text import match_topics, plant_survey, plant_text
from topicweft.reproduce.phrasectm.plus_lists import ListScorer
from topicweft.reproduce.phrasectm.stage_two import pair_values
from topicweft.runtime.files import read_json, write_json
from topicweft.text.tokens import remembering_tokens

ABLATIONS: dict[str, dict[str, Any]] = {
    "repeated passages kept": {"passage_words": None},
    "the sampler's start": {"start": "sampler"},
    "smoothing not learnt": {"smoothing": 0.01},
    "lists by cohesion": {"ranking": "cohesion"},
}
_HELD_OUT_ONE_IN = 4
_DOCUMENTS_A_TOPIC = 80
_WEAK_NAME = 0.2


@threadpool_limits.wrap(limits=1)
@remembering_tokens()
def score_held_out(
    corpus: Path,
    groups: Path,
    scores: Path,
    corpus_name: str,
    n_topics: int,
    documents: int,
    seed: int,
    ablate: bool,
    threads: int,
) -> None:
    whole, rng = read_corpus(corpus), np.random.default_rng(seed)
    is_held_out = np.array(read_json(groups)) % _HELD_OUT_ONE_IN == 0
    if is_held_out.all():
        raise InputError(f"{corpus_name} is too small to hold some out: it needs at least two distinct documents")
    train, test = (
        whole.take(np.sort(rng.permutation(np.flatnonzero(part))[:documents])) for part in (~is_held_out, is_held_out)
    )
    shared: dict[str, Any] = {"n_topics": n_topics, "random_state": seed, "n_threads": threads}
    ours, theirs = shared_work(PhraseCTMPlusSettings(**shared), train), shared_work(PhraseCTMSettings(**shared), train)
    plus = fit_model(PhraseCTMPlusSettings(**shared), ours)
    shared["stage_two"] = "none"
    plain = fit_model(PhraseCTMSettings(**shared), theirs)
    models = {PLAIN: plain.renamed(dict(enumerate(plain.names_by_rank()))), PLUS: plus}
    if ablate:
        models |= {
            title: fit_model(PhraseCTMPlusSettings(**shared, **changes), ours) for title, changes in ABLATIONS.items()
        }
        models["PhraseCTM on our phrases"] = fit_model(PhraseCTMSettings(**shared), ours)
        models["PhraseCTM's phrases"] = fit_model(PhraseCTMPlusSettings(**shared), theirs)
        both = list(dict.fromkeys([*theirs.phrase_list, *map(ours.tokenizer.printed, ours.phrase_list)]))
        models["both lists of phrases"] = fit_model(PhraseCTMPlusSettings(**shared, phrases=both), train)
    lists = list(map(_listed_phrases, models.values()))
    coherences = coherence_of_each(lists, (document.text for document in test))
    both_parts = Corpus([*train, *test], train.reading)
    scorer, is_test = ListScorer(both_parts), np.arange(len(both_parts)) >= len(train)
    rows = []
    for (title, model), listed, coherence in zip(models.items(), lists, coherences, strict=True):
        about = {"corpus": corpus_name, "variant": title, "seed": seed, "miner": model.miner_["name"]}
        of_lists = {
            "phrases": len(model.phrase_list_),
            "npmi": coherence.npmi,
            "diversity": coherence.diversity,
            **scorer.score(model.topic_names_, listed, _shares(model, both_parts), is_test),
        }
        rows.append(about | of_lists | _score_model(model, test))
    if ablate:
        rows[1]["links"] = _compare_edges(plus, ours.phrase_counts())
    write_json(scores, rows)


def _listed_phrases(model: PhraseModel) -> list[list[str]]:
    """Without the words that stand in for an empty list."""
    return [[model.tokenizer_.printed(term) for term, _ in terms] for terms in model.ranked_terms(TOP_TERMS)]


def _shares(model: PhraseModel, corpus: Corpus) -> np.ndarray:
    inference = model.inference(corpus)
    return np.where(inference.known_per_document(corpus)[:, None] > 0, inference.shares, np.nan)


def _score_model(model: PhraseModel, test: Corpus) -> dict[str, Any]:
    qualities = pd.DataFrame(model.measure_topics(test))
    labels = pd.Series([document.labels[0] if len(document.labels) == 1 else None for document in test])
    counts = pd.crosstab(model.predict(test), labels).to_numpy()
    return {
        "purity": float(counts.max(axis=1).sum() / counts.sum()) if counts.size else None,
        "completion": model.score(test),
        "marked": int(qualities["mark"].notna().sum()),
        "weak_unmarked": int((qualities["mark"].isna() & (qualities["fidelity"] < _WEAK_NAME)).sum()),
    }


def _is_edge(model: Any) -> np.ndarray:
    """(K, K) bool: the pairs that the model's graph joins."""
    if model.edges_ is None:
        return model.correlation_ > EDGE_THRESHOLD
    edges, joined = model.edges_, np.zeros((model.n_topics_, model.n_topics_), dtype=bool)
    joined[edges["source"], edges["target"]] = True
    return joined | joined.T


def _compare_edges(model: Any, phrase_counts: Any) -> dict[str, Any]:
    """The edges from words, beside those that the phrases alone give the same topics."""
    found = fit_correlation(
        model.phrase_topics_, phrase_counts, seed=model.random_state_, n_threads=model.settings.n_threads
    )
    by_phrases, is_edge = pair_values(found.correlation), pair_values(_is_edge(model))
    return {
        "topics": model.n_topics_,
        "edges": int(is_edge.sum()),
        "edges_from_phrases": int((by_phrases > EDGE_THRESHOLD).sum()),
        "in_both": int((is_edge & (by_phrases > EDGE_THRESHOLD)).sum()),
        "positive_in_phrases": int((is_edge & (by_phrases > 0)).sum()),
        "agreement": np.corrcoef(by_phrases, pair_values(model.correlation_))[0, 1] if len(by_phrases) > 1 else None,
    }


@threadpool_limits.wrap(limits=1)
def recover_planted_text(scores: Path, n_topics: int, seed: int, threads: int) -> None:
    sizes: dict[str, Any] = {"n_topics": n_topics, "n_documents": _DOCUMENTS_A_TOPIC * n_topics, "seed": seed}
    cases: dict[str, Any] = {
        "Zipf topics, 20 words": plant_survey(20, seed),
        "Zipf topics, 150 words": plant_survey(150, seed),
        "correlated topics": plant_text(**sizes),
        "correlated topics, more alike": plant_text(**sizes, concentration=100),
        "uncorrelated topics": plant_text(**sizes, correlation=0),
    }
    rows = []
    for case, planted in cases.items():
        has_edges = hasattr(planted, "covariance")
        settings: dict[str, Any] = {"miner": "builtin", "random_state": seed, "n_threads": threads}
        settings |= {"n_topics": len(planted.word_topics)} | ({} if has_edges else {"stage_two": "none"})
        data = shared_work(PhraseCTMSettings(**settings), planted.corpus)
        for title, kind in (PLAIN, PhraseCTMSettings), (PLUS, PhraseCTMPlusSettings):
            model = fit_model(kind(**settings), data)
            matched, cosines = match_topics(planted, model.vocabulary_, model.word_topics_)
            row = {"case": case, "model": title, "seed": seed, "topics": len(matched), "similarity": cosines.mean()}
            rows.append(row | (_score_edges(planted.covariance, model, matched) if has_edges else {}))
    write_json(scores, rows)


def _score_edges(covariance: np.ndarray, model: Any, matched: np.ndarray) -> dict[str, Any]:
    is_edge, fitted = (pair_values(table[np.ix_(matched, matched)]) for table in (_is_edge(model), model.correlation_))
    is_planted, true = pair_values(covariance) > 0, pair_values(centred_correlation(covariance))
    scores = {"edges": int(is_edge.sum()), "false": float((is_edge & ~is_planted).sum() / max(is_edge.sum(), 1))}
    if is_planted.any():
        scores |= {
            "found": is_edge[is_planted].mean(),
            "mean_r": fitted[is_planted].mean(),
            "true_r": true[is_planted].mean(),
        }
    return scores
