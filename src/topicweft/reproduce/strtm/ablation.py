"""Fit strTM+ with one of its changes switched off at a time."""

from pathlib import Path
from typing import Any

from topicweft.reproduce.strtm import LABELS
from topicweft.reproduce.strtm.annotation import fit_labeller, score_prediction, without_documents
from topicweft.reproduce.strtm.corpus import ORDERING_TEST, read_prepared
from topicweft.reproduce.strtm.fits import ModelSpec
from topicweft.reproduce.strtm.ordering import fit_and_order
from topicweft.reproduce.tuning import with_tuned
from topicweft.runtime.files import write_json
from topicweft.text.tokens import remembering_tokens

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


@remembering_tokens()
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
                records.append(about | fit_and_order(spec, prepared, seed)[0])
            if labelled and not (changes and ORDERING_ONLY.issuperset(changes)):
                split = without_documents(prepared, prepared.fifth == ORDERING_TEST)
                labeller, task = fit_labeller(spec, LABELS, prepared.labels, split, seed), split.tasks[0]
                withheld, known = (
                    score_prediction(one, labeller(one), prepared.labels)[0]
                    for one in (task, task._replace(shows_labels=True))
                )
                records.append(about | known | {"held_out_accuracy": withheld["accuracy"]})
    write_json(fits, records)
