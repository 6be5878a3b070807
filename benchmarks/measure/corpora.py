"""The spreadsheets of raw text that the timed commands read."""

import csv
import random
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

from topicweft.reproduce.datasets import newsgroups, pubmed, wikipedia
from topicweft.reproduce.datasets.fetch import dataset_files
from topicweft.reproduce.datasets.loaders import LOADERS
from topicweft.reproduce.datasets.records import seeded_sample
from topicweft.text.sentences import split_sentences

_SHORT_WORDS = 150  # an article's opening ends with the paragraph that reaches this many


def write_tables(folder: Path, documents: int | None) -> dict[str, Any]:
    """The numbers of documents and words in each table. `documents` caps them all."""
    abstracts = [" ".join(text for text, _ in record["sections"]) for record in pubmed.parse(dataset_files("pubmed"))]
    posts = sorted((post.text for post in newsgroups.load(dataset_files("newsgroups"))), key=len, reverse=True)
    articles = [page["sentences"][1:] for page in wikipedia.parse_extracts(dataset_files("wikipedia"))]
    articles = [paragraphs for paragraphs in articles if paragraphs]
    for texts in abstracts, articles:
        random.Random(0).shuffle(texts)
    tables: dict[str, Iterable[str]] = {
        "ten": abstracts[-10:],
        "abstracts-500": abstracts[:500],
        "abstracts-1500": abstracts[:1500],
        "posts-4000": random.Random(0).sample(posts[:4000], 4000),
        "articles-4000": map("\n\n".join, articles[:4000]),
        "openings-4000": map(_opening, articles[:4000]),
        "openings-40000": map(_opening, articles[:40_000]),
    }
    long = (split_sentences("\n\n".join(paragraphs)) for paragraphs in articles if sum(map(len, paragraphs)) > 15_000)
    chosen = list(islice((sentences for sentences in long if len(sentences) >= 100), 1000))
    tables["sentences-100"] = ["\n".join(sentences[:100]) for sentences in chosen]
    _write_labels(
        folder / "labels.csv", [split_sentences(_opening(paragraphs)) for paragraphs in articles[:100]][:documents]
    )
    return {name: _write(folder / f"{name}.csv", islice(texts, documents)) for name, texts in tables.items()}


def write_subjects(folder: Path, documents: int) -> dict[str, Any]:
    """A sample of each corpus whose documents have a subject, and how many subjects it has."""
    found = {}
    for name in "banking", "stackoverflow", "agnews", "newsgroups":
        drawn = seeded_sample((one for one in LOADERS[name](dataset_files(name)) if one.sentences), documents, 0)
        _write(folder / f"{name}.csv", (one.text for one in drawn))
        found[name] = len({one.labels for one in drawn})
    return {"subjects": found}


def _opening(paragraphs: list[str]) -> str:
    kept: list[str] = []
    while paragraphs[len(kept) :] and sum(len(paragraph.split()) for paragraph in kept) < _SHORT_WORDS:
        kept.append(paragraphs[len(kept)])
    return "\n\n".join(kept)


def _write_labels(path: Path, documents: list[list[str]]) -> None:
    """Made up from the sentences' places, since only the time of a fit matters here."""
    rows = [
        (number, place, ("lead", "body", "rest")[min(place, 2)])
        for number, sentences in enumerate(documents)
        for place in range(len(sentences) - 1)
    ]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "sentence", "label"), *rows])


def _write(path: Path, texts: Iterable[str]) -> dict[str, int]:
    """`group` and `day` are made up, to give `effects` a formula of the usual size."""
    rows = [(number, text, "ab"[number % 2], number % 365) for number, text in enumerate(texts)]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text", "group", "day"), *rows])
    return {"documents": len(rows), "words": sum(len(row[1].split()) for row in rows)}
