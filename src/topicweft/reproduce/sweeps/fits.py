"""Fit one point of a sweep to four fifths of a prepared corpus, and score it on the fifth that is held out."""

from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from topicweft.analysis.coherence import coherence_of_each, top_terms
from topicweft.phrases.encoded import PhraseCorpus
from topicweft.reproduce.phrasectm.fitting import fit_method, in_held_out_fifth, with_own_links
from topicweft.reproduce.phrasectm.scoring import read_texts
from topicweft.reproduce.strtm import LABELS
from topicweft.reproduce.strtm.annotation import fit_labeller, score_prediction, without_documents
from topicweft.reproduce.strtm.corpus import DEVELOPMENT, development_split, read_prepared
from topicweft.reproduce.strtm.fits import ModelSpec
from topicweft.reproduce.strtm.ordering import ordering_scores
from topicweft.runtime.files import write_json
from topicweft.text.tokens import remembering_tokens


def fit_phrases(
    corpus: Path,
    encoded: Path,
    groups: Path,
    scores: Path,
    method: str,
    settings: dict[str, Any],
    seeds: list[int],
    threads: int,
) -> None:
    data, is_held_out = PhraseCorpus.load(encoded), in_held_out_fifth(groups)
    train, test = with_own_links(data.take(np.flatnonzero(~is_held_out))), data.take(np.flatnonzero(is_held_out))
    rows = []
    for seed in seeds:
        model = fit_method(train, method, {**settings, "random_state": seed}, False, threads)
        lists = top_terms(model.topics(), model.n_topics_)
        (coherence,) = coherence_of_each([lists], compress(read_texts(corpus), is_held_out))
        found = {"held_out_fit": model.score(test), "npmi": coherence.npmi_padded, "diversity": coherence.diversity}
        rows.append({**found, "converged": bool(model.converged_)})
    write_json(scores, rows)


@remembering_tokens()
def fit_structure(
    corpus: Path, plan: Path, scores: Path, method: str, settings: dict[str, Any], seeds: list[int], threads: int
) -> None:
    """On the development fifth, since a value that is chosen here may then be used for the papers' tables."""
    prepared, rows = read_prepared(corpus, plan), []
    n_topics = settings.get("n_topics") or prepared.n_topics
    spec = ModelSpec(method, n_topics, settings, threads)
    train, test = development_split(prepared.corpus.without_labels(), prepared.fifth)
    split = without_documents(prepared, prepared.fifth == DEVELOPMENT)
    for seed in seeds:
        model = spec.fit(train, seed)
        row = {"held_out_fit": model.score(test), "free_tau": ordering_scores(model, test, seed)["free_tau"].mean()}
        if len(split.tasks[0].test) and n_topics >= len(prepared.labels):
            labelled = fit_labeller(spec, LABELS, prepared.labels, split, seed)(split.tasks[0])
            row["accuracy"] = score_prediction(split.tasks[0], labelled, prepared.labels)[0]["accuracy"]
        rows.append({**row, "converged": bool(model.converged_)})
    write_json(scores, rows)
