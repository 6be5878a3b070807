"""Fit strTM+ at each point of the learning curves, with the defaults that a user gets."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from topicweft.analysis.labelling import to_label
from topicweft.corpus import Corpus
from topicweft.errors import InputError, SettingsError, listing
from topicweft.models.recipes import fit_model, make_settings
from topicweft.models.sentence_labels import OTHER, label_key
from topicweft.models.structure.plus_model import StrTMPlusModel
from topicweft.reproduce.datasets.records import label_set
from topicweft.reproduce.strtm.curves import (
    AS_MANY,
    KEYWORDS,
    LABEL_SETS,
    PICKED,
    PLAIN,
    SEED_WORDS,
    WITH_BLANKS,
    WITH_VECTORS,
)
from topicweft.reproduce.strtm.curves.draws import Design, Draw, Sample, sentence_labels
from topicweft.reproduce.strtm.curves.vectors import read_vectors
from topicweft.reproduce.strtm.fits import WITHOUT_ORDERING
from topicweft.runtime.files import write_json
from topicweft.text.tokens import remembering_tokens
from topicweft.text.vectors import load_encoder

SeedWords = dict[str, list[str]]
Record = dict[str, Any]


@remembering_tokens()
def fit_plain(
    corpus: Path,
    plan: Path,
    seed_words: SeedWords,
    fits: Path,
    name: str,
    own_seed_words: SeedWords | None,
    design: Design,
    picks: list[int],
    threads: int,
) -> None:
    sample = Sample.read(corpus, plan, design.fitted_documents, design.labelled_sentences)
    seeds = _seed_words(own_seed_words, seed_words, name, sample)
    picks = sample.reachable([size for size in picks if size <= design.fitted_documents], design)
    records = list(_curve(sample, design, seeds, (*picks, design.label_set_documents), n_threads=threads))
    for number in range(design.label_set_draws):
        draw = sample.draw(number, design)
        records.append(_from_label_sets(draw, draw.labelled[: design.label_set_documents], n_threads=threads))
    for number in range(design.draws if sample.reachable([design.label_set_documents], design) else 0):
        records.append(_with_blanks(sample.draw(number, design), design.label_set_documents, n_threads=threads))
    for number in range(design.draws if picks else 0):
        records += _from_picked(sample.draw(number, design), picks, n_threads=threads)
    write_json(fits, records)


@remembering_tokens()
def fit_with_vectors(
    corpus: Path,
    plan: Path,
    seed_words: SeedWords,
    vectors: Path,
    fits: Path,
    name: str,
    own_seed_words: SeedWords | None,
    design: Design,
    encoder: str,
    threads: int,
) -> None:
    sample = Sample.read(corpus, plan, design.fitted_documents, design.labelled_sentences)
    seeds = _seed_words(own_seed_words, seed_words, name, sample)
    load_encoder(encoder).remember(read_vectors(vectors, sample))
    write_json(fits, list(_curve(sample, design, seeds, (), encoder=encoder, n_threads=threads)))


def _seed_words(own: SeedWords | None, built_in: SeedWords, name: str, sample: Sample) -> SeedWords:
    if own is None:
        return built_in
    labels = label_set(sentence_labels(sample.corpus).tolist())
    if unknown := [topic for topic in own if label_key(topic) not in map(label_key, labels)]:
        raise SettingsError(
            f"strtm.curves.seed_words.{name} names {listing(unknown)}, but its labels are {listing(labels)}"
        )
    return own


def _curve(
    sample: Sample, design: Design, seeds: SeedWords, more_sizes: tuple[int, ...], **settings: Any
) -> Iterator[Record]:
    for number in range(design.draws if seeds else 0):
        draw = sample.draw(number, design)
        model = _fit(draw, draw.text(), seed_words=seeds, **settings)
        yield _record(model, draw, SEED_WORDS, Corpus([]))
        if model.settings.encoder is None:
            yield _by_keywords(model, draw)
    for draw, given, examples in sample.points(design, more_sizes):
        yield _from_sentence_labels(draw, given, list(range(len(examples))), **settings)


def _from_sentence_labels(draw: Draw, given: str, places: list[int], **settings: Any) -> Record:
    """`places` are positions in `draw.labelled`, which are also those in the draw's text."""
    documents = list(draw.text(len(places)))
    for place in places:
        documents[place] = replace(draw.labelled[place], labels=())
    model = _fit(draw, Corpus(documents), sentence_labels=True, **settings)
    return _record(model, draw, given, draw.labelled.take(places))


def _from_label_sets(draw: Draw, examples: Corpus, **settings: Any) -> Record:
    documents = list(draw.text(len(examples)))
    for place, example in enumerate(examples):
        documents[place] = replace(documents[place], labels=label_set(example.sentence_labels))
    try:
        return _record(_fit(draw, Corpus(documents), **settings), draw, LABEL_SETS, examples)
    except InputError:  # the sets cannot tell the labels apart
        return {"model": PLAIN, "given": LABEL_SETS, "draw": draw.number, "documents": len(examples)}


def _with_blanks(draw: Draw, size: int, **settings: Any) -> Record:
    """A table like a user's, in which the commonest label plays the part of "none of these" and is not typed."""
    examples, text = draw.labelled[:size], draw.text(size)
    [(untyped, _)] = Counter(filter(None, sentence_labels(examples))).most_common(1)
    rows = [
        {"id": str(place), "sentence": number, "label": "?" if label is None else "" if label == untyped else label}
        for place, document in enumerate(examples)
        for number, label in enumerate(document.sentence_labels or ())
    ]
    if not any(row["label"] not in ("", "?") for row in rows):
        rows[0]["label"] = OTHER
    numbered = Corpus(replace(one, id=str(place)) for place, one in enumerate(text))
    model = _fit(draw, numbered, sentence_labels=rows, **settings)
    if OTHER in model.topic_names_:
        model = model.renamed({model.topic_names_.index(OTHER): untyped})
    return _record(model, draw, WITH_BLANKS, examples)


def _by_keywords(model: StrTMPlusModel, draw: Draw) -> Record:
    """The label with the most seeds in the sentence, or else `other`. It finds the same inflections as the model."""
    lexicon = model.lexicon
    hits = lexicon.encode(draw.test.without_labels()).counts @ (lexicon.seeds().T * 1.0)
    labels = np.where(hits.any(axis=1), np.array(model.topic_names_, dtype=object)[hits.argmax(axis=1)], OTHER)
    return draw.record(KEYWORDS, SEED_WORDS, Corpus([]), _as_spelled(labels, draw), np.full(len(labels), np.nan))


def _from_picked(draw: Draw, picks: list[int], **settings: Any) -> Iterator[Record]:
    """One round: a fit with no labels picks among the documents whose labels can then be looked up."""
    text = draw.text()
    candidates = Corpus(replace(one, id=str(place)) for place, one in enumerate(text[: len(draw.labelled)]))
    best_first = to_label(_fit(draw, text, **settings), candidates, max(picks))["id"].unique()
    for size in picks:
        record = _from_sentence_labels(draw, PICKED, list(map(int, best_first[:size])), **settings)
        yield record | {"documents": size}  # as asked for, even where too few are distinct
        lengths = np.array([len(one.sentences) for one in draw.labelled])
        n_drawn = np.abs(lengths.cumsum() - lengths[list(map(int, best_first[:size]))].sum()).argmin() + 1
        yield _from_sentence_labels(draw, AS_MANY, list(range(n_drawn)), **settings) | {"documents": size}


def _fit(draw: Draw, corpus: Corpus, sentence_labels: Any = None, **values: Any) -> StrTMPlusModel:
    settings = make_settings("strtm-plus", random_state=draw.number, **WITHOUT_ORDERING, **values)
    return fit_model(settings, corpus, sentence_labels=sentence_labels)


def _record(model: StrTMPlusModel, draw: Draw, given: str, examples: Corpus) -> Record:
    table = model.annotate(draw.test.without_labels())
    name = PLAIN if model.settings.encoder is None else WITH_VECTORS
    record = draw.record(name, given, examples, _as_spelled(table["topic"].fillna(""), draw), table["probability"])
    if estimate := model.cross_validation_:
        is_covered = estimate["low"] <= record["accuracy"] <= estimate["high"]
        record |= {"own_estimate": estimate["accuracy"], "covered": is_covered}
    return record


def _as_spelled(topics: Any, draw: Draw) -> list[str]:
    """A model takes labels that differ in case or spaces for one, and may spell it either way."""
    pairs = zip(topics, sentence_labels(draw.test), strict=True)
    return [truth if truth and label_key(topic) == label_key(truth) else topic for topic, truth in pairs]
