"""Fit strTM+ with one of its changes switched off at a time."""

from pathlib import Path
from typing import Any

from topicweft.files import write_json
from topicweft.reproduce.strtm import LABELS
from topicweft.reproduce.strtm.annotation import predict_by_model, score_prediction, whole_corpus_task
from topicweft.reproduce.strtm.corpus import read_prepared
from topicweft.reproduce.strtm.fits import ModelSpec, with_tuned
from topicweft.reproduce.strtm.ordering import fit_and_order

# The settings that switch off each change.
ABLATIONS: dict[str, dict[str, Any]] = {
    "no document component": {"document_weight": 0.0},
    "stop words removed": {"stop_words": "en"},
    "labels do not restrict": {"restrict_to_labels": False},
    "no end state": {"end_state": False},
    "no start from position": {"position_start": False},
    "labels need not be used": {"require_labels": False},
    "no start from label contrasts": {"contrast_start": False},
    "NULL not discouraged": {"null_weight": 1.0},
    "words only": {"clues": False},
    "unlabelled documents count in full": {"unlabelled_weight": 1.0},
    "emissions not tempered": {"emission_weight": 1.0},
    "own counts left in": {"leave_one_out": False},
    "no place term": {"place_weight": 0.0},
    "no cohesion term": {"cohesion_weight": 0.0},
    "no precedence term": {"precedence_weight": 0.0},
}

# Settings that cannot change one of the two tasks, so that it need not be run for them.
LABELS_ONLY = {"restrict_to_labels", "require_labels", "contrast_start", "null_weight", "unlabelled_weight"}
ORDERING_ONLY = {"place_weight", "cohesion_weight", "precedence_weight"}


def ablate(
    corpus: Path,
    plan: Path,
    tuned: list[Path],
    fits: Path,
    method: str,
    fixed: dict[str, Any],
    seeds: list[int],
    labelled: bool,
    most_documents: int | None,
    threads: int,
) -> None:
    prepared = read_prepared(corpus, plan).sample(most_documents)
    records = []
    for variant, changes in {"all changes": {}, **ABLATIONS}.items():
        spec = ModelSpec(method, prepared.n_topics, {**with_tuned(fixed, tuned), **changes}, threads)
        for seed in seeds:
            about = {"variant": variant, "documents": len(prepared.corpus), "seed": seed}
            if not (changes and LABELS_ONLY.issuperset(changes)):
                records.append(about | fit_and_order(spec, prepared, seed, free_search=False)[0])
            if labelled and not (changes and ORDERING_ONLY.issuperset(changes)):
                task = whole_corpus_task(prepared)
                prediction = predict_by_model(spec, LABELS, prepared.labels, task, seed)
                records.append(about | score_prediction(task, prediction, prepared.labels)[0])
    write_json(fits, records)
