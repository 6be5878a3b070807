"""Fit one model to one prepared corpus, and keep what the tables read."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from topicweft.errors import InputError
from topicweft.models.methods import METHODS
from topicweft.models.phrase.ranking import by_probability
from topicweft.models.recipes import fit_model, make_settings
from topicweft.phrases.encoded import PhraseCorpus, words_of
from topicweft.phrases.preparing import link_scores
from topicweft.reproduce.tuning import with_tuned
from topicweft.runtime.files import read_json, write_json

KEPT_TERMS = 20


def in_first_half(groups: Path) -> np.ndarray:
    """(D,) bool. Near-duplicates share a half."""
    is_first = np.array(read_json(groups)) % 2 == 0
    if is_first.all() or not is_first.any():
        raise InputError(f"{groups.parent.name} is too small to be halved: it needs at least two distinct documents")
    return is_first


def in_held_out_fifth(groups: Path) -> np.ndarray:
    """(D,) bool. Near-duplicates share a fifth."""
    is_held_out = np.array(read_json(groups)) % 5 == 0
    if is_held_out.all():
        raise InputError(f"{groups.parent.name} is too small for a sweep: it needs at least two distinct documents")
    return is_held_out


def read_encoded(encoded: Path, groups: Path | None) -> PhraseCorpus:
    """With `groups`, the first half alone."""
    data = PhraseCorpus.load(encoded)
    return data if groups is None else with_own_links(data.take(np.flatnonzero(in_first_half(groups))))


def with_own_links(train: PhraseCorpus) -> PhraseCorpus:
    """Link scores from the whole corpus would tell the linked models something about the held-out documents."""
    places, skipped = {word: place for place, word in enumerate(train.vocabulary)}, frozenset(train.stop_words)
    phrase_words = [[places[word] for word in words_of(phrase, skipped)] for phrase in train.phrase_list]
    return replace(train, link_scores=link_scores(train.word_counts(), phrase_words))


def fit_method(
    data: PhraseCorpus, method: str, settings: dict[str, Any], as_printed: bool, threads: int, both_starts: bool = False
) -> Any:
    """With `as_printed`, `settings` amend the paper's instead of the defaults.

    With `both_starts` it is also fitted from neighbours, and the fit that ends with the higher objective is kept.
    """
    if as_printed:  # imported by name, or an edit to PhraseCTM would rerun the baselines too
        settings = {**import_module(f"topicweft.{METHODS[method].module}").AS_PRINTED, **settings}
    starts = [{}, {"start": "neighbours"}] if both_starts else [{}]
    fits = (fit_model(make_settings(method, **settings | start, n_threads=threads), data) for start in starts)
    return max(fits, key=lambda model: model.history_[-1])


def fit(
    encoded: Path,
    tuned: list[Path],
    summary: Path,
    method: str,
    settings: dict[str, Any],
    as_printed: bool,
    about: dict[str, Any],
    threads: int,
    both_starts: bool = False,
    model_file: Path | None = None,
    groups: Path | None = None,
) -> None:
    """`about` names the fit in its summary."""
    data = read_encoded(encoded, groups)
    model = fit_method(data, method, with_tuned(settings, tuned), as_printed, threads, both_starts)
    if model_file is not None:
        model.save(model_file)
    write_json(
        summary,
        {
            **about,
            "settings": {**model.settings.as_dict(), "n_threads": None},
            "miner": data.miner["name"],
            "converged": bool(model.converged_),
            "passes": model.n_iter_,
            "topics": [[term for term, _ in terms] for terms in model.top_terms(KEPT_TERMS)],
            "words": [[word for word, _ in words] for words in model.top_words(KEPT_TERMS)],
            "topics_by_probability": likeliest_terms(model),
            "correlation": None if model.correlation_ is None else model.correlation_.round(6).tolist(),
        },
    )


def likeliest_terms(model: Any) -> list[list[str]]:
    """The paper's order, whatever the model's `ranking` is."""
    terms, topics = model.topic_terms()
    return [
        [terms[i] for i in np.argsort(-row, kind="stable")[:KEPT_TERMS] if row[i] > 0] for row in by_probability(topics)
    ]
