"""Fit strTM+ with one change switched off at a time."""

from pathlib import Path
from typing import Any

from topicweft.files import write_json
from topicweft.reproduce.strtm.ablations import ABLATIONS, LABELS_ONLY, ORDERING_ONLY
from topicweft.reproduce.strtm.annotation import answer_by_model, mark, whole_corpus_task
from topicweft.reproduce.strtm.corpus import read_prepared
from topicweft.reproduce.strtm.fits import Recipe, with_tuned
from topicweft.reproduce.strtm.ordering import fit_and_order
from topicweft.reproduce.strtm.rows import LABELS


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
        recipe = Recipe(method, prepared.n_topics, {**with_tuned(fixed, tuned), **changes}, threads)
        for seed in seeds:
            about = {"variant": variant, "documents": len(prepared.corpus), "seed": seed}
            if not (changes and LABELS_ONLY.issuperset(changes)):
                records.append(about | fit_and_order(recipe, prepared, seed, free_search=False)[0])
            if labelled and not (changes and ORDERING_ONLY.issuperset(changes)):
                task = whole_corpus_task(prepared)
                answer = answer_by_model(recipe, LABELS, prepared.labels, task, seed)
                records.append(about | mark(task, answer, prepared.labels)[0])
    write_json(fits, records)
