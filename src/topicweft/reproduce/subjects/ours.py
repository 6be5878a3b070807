"""PhraseCTM+ with its defaults: at the true number of subjects, at its own, and beside subjects that it never saw."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from topicweft.models.phrase.plus import PhraseCTMPlusSettings
from topicweft.models.recipes import fit_model, shared_work
from topicweft.reproduce.subjects.samples import Sample, read_sample
from topicweft.runtime.files import write_json

_UNSEEN_ONE_IN = 10


def fit_ours(corpus: Path, vectors: Path, found: Path, seeds: list[int], threads: int) -> None:
    sample, rows = read_sample(corpus, vectors), []
    settings = PhraseCTMPlusSettings(n_threads=threads, stage_two="none")  # stage two moves no document
    prepared = shared_work(settings, sample.fitted)
    routes = [("PhraseCTM+", sample.without_vectors(), replace(prepared, vectors=None))]
    if prepared.vectors is not None:
        routes.append(("PhraseCTM+ with vectors", sample, prepared))
    for title, own, data in routes:
        for seed in seeds:
            for n_topics in [sample.n_subjects] if sample.subjects is None else [sample.n_subjects, None]:
                model = fit_model(replace(settings, n_topics=n_topics, random_state=seed), data)
                topics = np.concatenate([model.predict(own.fitted), model.predict(own.held_out)]).tolist()
                rows.append({"method": title + ", its own K" * (n_topics is None), "seed": seed, "topics": topics})
                if n_topics and own.subjects is not None and n_topics > 2:
                    rows[-1] |= _turned_away(own, own.subjects, replace(settings, random_state=seed))
    write_json(found, rows)


def _turned_away(sample: Sample, subjects: np.ndarray, settings: PhraseCTMPlusSettings) -> dict[str, Any]:
    """Fit without a tenth of the subjects. How many of their documents get no topic, and of the others' new ones."""
    fitted, held_out = np.split(subjects, [len(sample.fitted)])
    unseen = np.random.default_rng(settings.seed).permutation(np.unique(fitted))[
        : -(-sample.n_subjects // _UNSEEN_ONE_IN)
    ]
    is_unseen = np.isin(fitted, unseen)
    settings = replace(settings, n_topics=sample.n_subjects - len(unseen))
    model = fit_model(settings, sample.fitted.take(np.flatnonzero(~is_unseen)))
    strange = sample.fitted.take(np.flatnonzero(is_unseen))
    known = sample.held_out.take(np.flatnonzero(~np.isin(held_out, unseen)))
    return {name: float(np.mean(model.predict(some) < 0)) for name, some in (("unseen", strange), ("false", known))}
