"""Fit one model to one prepared corpus, and keep what the tables read."""

from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from topicweft.files import write_json
from topicweft.methods import METHODS
from topicweft.models.loading import make_model
from topicweft.models.phrase.base import by_probability
from topicweft.phrases.encoded import PhraseCorpus

_KEPT_TERMS = 20


def fit(
    encoded: Path,
    summary: Path,
    method: str,
    settings: dict[str, Any],
    as_printed: bool,
    about: dict[str, Any],
    threads: int,
    model_file: Path | None = None,
) -> None:
    """With `as_printed`, `settings` amend the paper's instead of the defaults. `about` names the fit in its summary."""
    if as_printed:  # imported by name, or an edit to PhraseCTM would rerun the baselines too
        settings = {**import_module(f"topicweft.{METHODS[method].module}").AS_PRINTED, **settings}
    data = PhraseCorpus.load(encoded)
    model = make_model(method, **settings, n_threads=threads).fit(data)
    if model_file is not None:
        model.save(model_file)
    write_json(
        summary,
        {
            **about,
            "settings": {**model.get_params(), "n_threads": None},
            "miner": data.miner["name"],
            "converged": bool(model.converged_),
            "passes": model.n_iter_,
            "topics": [[term for term, _ in terms] for terms in model.top_terms(_KEPT_TERMS)],
            "words": [[word for word, _ in words] for words in model.top_words(_KEPT_TERMS)],
            "topics_by_probability": _likeliest_terms(model),
            "correlation": None if model.correlation_ is None else model.correlation_.round(6).tolist(),
        },
    )


def _likeliest_terms(model: Any) -> list[list[str]]:
    """The paper's order, whatever the model's `ranking` is."""
    terms, topics = model.topic_terms()
    return [
        [terms[i] for i in np.argsort(-row, kind="stable")[:_KEPT_TERMS] if row[i] > 0]
        for row in by_probability(topics)
    ]
