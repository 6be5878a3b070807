"""Draw documents from strTM, give each a subject that all its sentences share, and run the paper's experiments."""

from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from topicweft.arrays.ragged import offsets, owners
from topicweft.corpus import Corpus, Document
from topicweft.models.structure.chain import normalised
from topicweft.reproduce.datasets.records import label_set
from topicweft.reproduce.phrasectm.planted_text import draw_from_rows, invent_words
from topicweft.reproduce.strtm import ORDERING_METHODS, SUPERVISION
from topicweft.reproduce.strtm.annotation import fit_labeller, score_labellers, whole_corpus
from topicweft.reproduce.strtm.corpus import Prepared, label_names
from topicweft.reproduce.strtm.fits import ModelSpec, write_scores
from topicweft.reproduce.strtm.ordering import fit_and_order
from topicweft.text.tokens import remembering_tokens

_PI = 0.5
_STAY, _NEXT, _SKIP = 0.3, 0.35, 0.1  # any other step goes to a topic at random
_CONTRAST = 1.5  # the spread of a word's log frequency over the topics, and over the subjects
_SUBJECTS = 20
_ORDERED_DOCUMENTS = 500


def planted_chain(n_topics: int) -> tuple[np.ndarray, np.ndarray]:
    """The start and the transitions of documents that mostly move forwards."""
    transitions, topics = np.full((n_topics, n_topics), (1 - _STAY - _NEXT - _SKIP) / n_topics), np.arange(n_topics)
    for ahead, chance in enumerate((_STAY, _NEXT, _SKIP)):
        transitions[topics, np.minimum(topics + ahead, n_topics - 1)] += chance
    return normalised(0.6**topics), transitions


def plant_parts(shape: dict[str, Any], subject_share: float, scale: float) -> Corpus:
    """`shape` is a row of the paper's Table 1. Every share gets the same text, but for the words that it replaces."""
    rng, n_topics = np.random.default_rng(0), shape["labels"]
    n_documents, n_words = round(scale * shape["documents"]), round(scale * shape["vocabulary"])
    background = normalised(1 / (np.arange(n_words) + 10))
    topics, subjects = (
        normalised(background * rng.lognormal(0, _CONTRAST, (n, n_words))) for n in (n_topics, _SUBJECTS)
    )
    start, transitions = planted_chain(n_topics)
    lengths = 2 + rng.poisson(shape["sentences_per_document"] - 2, n_documents)
    paths = [rng.choice(n_topics, n_documents, p=start)]
    for _ in range(lengths.max() - 1):
        paths.append(draw_from_rows(transitions, paths[-1], rng))
    parts = np.array(paths).T[np.arange(lengths.max()) < lengths[:, None]]

    word_starts = offsets(1 + rng.poisson(shape["tokens_per_sentence"] - 1, len(parts)))
    sentences = owners(word_starts)
    words = draw_from_rows(_PI * topics + (1 - _PI) * background, parts[sentences], rng)
    subject_of = rng.integers(_SUBJECTS, size=n_documents)[owners(offsets(lengths))]
    of_subject = draw_from_rows(subjects, subject_of[sentences], rng)
    spelled = np.array(invent_words(n_words))[np.where(rng.random(len(words)) < subject_share, of_subject, words)]
    texts = [" ".join(spelled[first:end]) + "." for first, end in pairwise(word_starts)]
    labels = [f"part {part:02}" for part in parts]
    return Corpus(
        Document(str(number), tuple(texts[first:end]), label_set(labels[first:end]), tuple(labels[first:end]))
        for number, (first, end) in enumerate(pairwise(offsets(lengths)))
    )


@remembering_tokens()
def run_step(
    shape: dict[str, Any],
    fits: Path,
    annotated: Path,
    order_fits: Path,
    ordered: Path,
    subject_share: float,
    scale: float,
    seeds: list[int],
    threads: int,
) -> None:
    """Each model has its defaults, and the supervision that the paper gives it."""
    corpus = plant_parts(shape, subject_share, scale)
    numbers, names = np.arange(len(corpus)), label_names(corpus)
    prepared = Prepared(corpus, numbers % 5, numbers, names, len(names))
    specs = {method: ModelSpec(method, len(names), {}, threads) for method in SUPERVISION}
    fitters: dict[tuple[str, str], Any] = {
        (method, SUPERVISION[method][0]): partial(fit_labeller, spec, SUPERVISION[method][0], names)
        for method, spec in specs.items()
    }
    write_scores(fits, annotated, *score_labellers(fitters, [whole_corpus(prepared)], seeds, names))
    records, tables = [], []
    for method in ORDERING_METHODS:
        for seed in seeds:
            record, table = fit_and_order(specs[method], prepared, seed, _ORDERED_DOCUMENTS)
            records.append({"model": method, "seed": seed, **record})
            tables.append(table.assign(model=method, seed=seed))
    write_scores(order_fits, ordered, records, tables)
