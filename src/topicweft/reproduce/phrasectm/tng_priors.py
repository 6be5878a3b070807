"""Choose TNG's priors on held-out text. With MALLET's, it binds nearly every pair of neighbours."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from topicweft.analysis.coherence import TOP_TERMS, coherence_of_each
from topicweft.models.phrase.tng import TNGSettings
from topicweft.models.recipes import fit_model
from topicweft.phrases.encoded import PhraseCorpus
from topicweft.reproduce.phrasectm.fitting import in_first_half, likeliest_terms
from topicweft.reproduce.tuning import search
from topicweft.runtime.files import write_json
from topicweft.settings import Grid

_FEWEST_TOPICS = 5


def tune_tng(
    encoded: Path,
    groups: Path,
    tuned: Path,
    settings: dict[str, Any],
    min_support: int | None,
    grid: Grid,
    words: int,
    most_fits: int,
) -> None:
    """Within the first half alone, since the other is a reference. `min_support` is that of the mined phrases."""
    data, documents = PhraseCorpus.load(encoded), np.flatnonzero(in_first_half(groups))
    found = choose_priors(data, documents, {**settings, "min_support": min_support}, grid, words, most_fits)
    write_json(tuned, {**found, "best": {**found["best"], "min_support": min_support}})


def choose_priors(
    data: PhraseCorpus, documents: np.ndarray, settings: dict[str, Any], grid: Grid, words: int, most_fits: int
) -> dict[str, Any]:
    """By the measure that TNG is judged by. A trial fits up to half of these documents, and the others score it."""
    ends = np.cumsum(np.diff(data.word_starts)[documents])
    n_fitted = max(1, min(len(documents) // 2, int(np.searchsorted(ends, words))))
    train, reference = data.take(documents[:n_fitted]), list(as_texts(data.take(documents[n_fitted:])))
    n_topics = max(round(settings["n_topics"] * n_fitted / data.n_documents), min(_FEWEST_TOPICS, settings["n_topics"]))

    def score(priors: dict[str, float]) -> dict[str, Any]:
        model = fit_model(TNGSettings(**{**settings, **priors, "n_topics": n_topics, "n_threads": 1}), train)
        # With no phrase it lists single words, whose NPMI is no match for that of phrases.
        lists = likeliest_terms(model) if model.phrase_list_ else [[]] * n_topics
        (coherence,) = coherence_of_each([lists], reference, TOP_TERMS)
        return {"score": coherence.npmi_padded, "converged": bool(model.converged_)}

    return search(grid, score, most_fits)


def as_texts(data: PhraseCorpus) -> Iterator[str]:
    """Each document's content words. A 0 stands for whatever parted two of them, so that they make no phrase."""
    spelled = np.array([[f"0 {word}", word] for word in data.vocabulary], dtype=object)[data.words, data.joined * 1]
    return (" ".join(spelled[first:end]) for first, end in pairwise(data.word_starts))
