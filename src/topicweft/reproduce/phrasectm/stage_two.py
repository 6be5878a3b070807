"""Run stage two as printed and by Monte Carlo EM, on planted correlations and on the halves of a real corpus."""

from itertools import product
from pathlib import Path
from typing import Any, get_args

import numpy as np
from threadpoolctl import threadpool_limits

from topicweft.files import read_json, write_json
from topicweft.models.loading import load_model
from topicweft.models.phrase.stage_two import Method, fit_correlation
from topicweft.phrases.encoded import PhraseCorpus
from topicweft.reproduce.scores.edges import EDGE_THRESHOLD, edge_recurrence, pair_values, split_in_halves
from topicweft.reproduce.scores.planted import plant_correlations, recovery


@threadpool_limits.wrap(limits=1)
def recover_planted(scores: Path, cases: list[dict[str, Any]], documents: int, seeds: list[int], threads: int) -> None:
    rows = []
    for case, seed in product(cases, seeds):
        planted = plant_correlations(**case, n_documents=documents, seed=seed)
        for method in get_args(Method):
            fit = fit_correlation(planted.phrase_topics, planted.phrase_counts, method, seed=seed, n_threads=threads)
            setting = {**case, "documents": documents, "seed": seed, "stage_two": method}
            rows.append({**setting, **recovery(planted, fit.correlation)._asdict(), "converged": bool(fit.converged)})
    write_json(scores, rows)


@threadpool_limits.wrap(limits=1)
def compare_halves(model_file: Path, encoded: Path, groups: Path, scores: Path, corpus_name: str, threads: int) -> None:
    model, counts = load_model(model_file), PhraseCorpus.load(encoded).phrase_counts()
    seed = model.random_state
    halves = [counts[rows] for rows in split_in_halves(np.array(read_json(groups)), seed)]
    rows = []
    for method in get_args(Method):
        reused = method == model.stage_two  # the model has fitted the whole corpus in this way already
        fits = [  # each with its own random numbers, so that the halves share no noise
            fit_correlation(model.phrase_topics_, part, method, seed=seed + number, n_threads=threads)
            for number, part in enumerate(halves if reused else [*halves, counts], start=1)
        ]
        whole = pair_values(model.correlation_ if reused else fits[2].correlation)
        recurrence = edge_recurrence(fits[0].correlation, fits[1].correlation)
        rows.append(
            {
                "corpus": corpus_name,
                "topics": model.n_topics_,
                "stage_two": method,
                "largest_r": float(whole.max()),
                "edges": int((whole > EDGE_THRESHOLD).sum()),
                "edges_first_half": recurrence.edges[0],
                "edges_second_half": recurrence.edges[1],
                "recurring": recurrence.recurring,
                "converged": all(fit.converged for fit in fits) and (model.converged_ or not reused),
                "miner": model.miner_["name"],
            }
        )
    write_json(scores, rows)
