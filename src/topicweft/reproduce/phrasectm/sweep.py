"""Fit PhraseCTM at each kappa and link threshold, and score it on held-out documents of the same corpus."""

from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from topicweft.analysis.coherence import coherence_of_each, top_terms
from topicweft.models.phrase.phrasectm import PhraseCTMSettings, fit_from_one_start
from topicweft.phrases.encoded import PhraseCorpus
from topicweft.reproduce.phrasectm.fitting import in_held_out_fifth, with_own_links
from topicweft.reproduce.phrasectm.scoring import overall_scores, read_texts
from topicweft.runtime.files import write_json


def sweep_links(
    corpus: Path,
    encoded: Path,
    groups: Path,
    scores: Path,
    corpus_name: str,
    points: list[dict[str, Any]],
    documents: int | None,
    threads: int,
) -> None:
    data = PhraseCorpus.load(encoded)
    held_out = in_held_out_fifth(groups)
    train = with_own_links(data.take(np.flatnonzero(~held_out)[:documents]))
    test = data.take(np.flatnonzero(held_out))
    rows, topics = [], []
    every = [PhraseCTMSettings(**point, n_threads=threads) for point in points]
    for settings, model in zip(every, fit_from_one_start(train, every), strict=True):
        topics.append(top_terms(model.topics(), model.n_topics_))
        linked = settings.links & (train.link_scores[train.phrases] > settings.link_threshold)
        rows.append(
            {
                "corpus": corpus_name,
                "seed": model.random_state_,
                "topics": model.n_topics_,
                "documents": train.n_documents,
                "miner": data.miner["name"],
                "kappa": settings.kappa if settings.links else None,
                "threshold": settings.link_threshold if settings.links else None,
                "linked": float(linked.mean()),
                "completion": model.score(test),
                "converged": bool(model.converged_),
            }
        )
    results = coherence_of_each(topics, compress(read_texts(corpus), held_out))
    write_json(scores, [{**row, **overall_scores(result)} for row, result in zip(rows, results, strict=True)])
