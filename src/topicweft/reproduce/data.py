"""Build the corpora of a run from their sources."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from topicweft.corpus import Corpus, Document
from topicweft.errors import InputError
from topicweft.reproduce.config.data import Kind, Subject
from topicweft.reproduce.datasets.fetch import dataset_files
from topicweft.reproduce.datasets.plan import Recipe
from topicweft.reproduce.datasets.records import read_records, seeded_sample
from topicweft.reproduce.datasets.selection import hold_out, split_passages, structure_corpus

log = logging.getLogger(__name__)


def build_structure_corpus(
    checksums: list[Path], parsed: list[Path], corpus: Path, recipe: Recipe, size: int | None, seed: int
) -> None:
    drawn = structure_corpus(_documents(recipe, "structure", parsed), size, seed)
    if not drawn.labels and any(document.sentence_labels for document in drawn):
        log.info("no document has labels, so each gets the set of its sentence labels, as in the paper")
        drawn = Corpus(replace(d, labels=tuple(sorted(set(filter(None, d.sentence_labels or ()))))) for d in drawn)
    _save(drawn, corpus, in_passages=bool(parsed))


def build_phrase_corpus(
    checksums: list[Path],
    parsed: list[Path],
    corpus: Path,
    recipe: Recipe,
    size: int | None,
    seed: int,
    held_out: Path | None = None,
    held_out_size: int | None = None,
) -> None:
    documents = _documents(recipe, "phrases", parsed)
    if held_out:
        drawn, spared = hold_out(documents, size, held_out_size, seed)
        _save(spared, held_out, in_passages=bool(parsed))
    else:
        drawn = Corpus(seeded_sample(documents, size, seed))
    _save(drawn, corpus, in_passages=bool(parsed))


def _save(corpus: Corpus, path: Path, *, in_passages: bool) -> None:
    """The big sources are split into sentences only now, so that a small sample stays cheap."""
    if not corpus:
        raise InputError(f"there are no documents to write to {path}")
    Corpus(map(split_passages, corpus) if in_passages else corpus).save(path)
    log.info("wrote %d documents to %s", len(corpus), path)


def _documents(recipe: Recipe, kind: Kind, parsed: list[Path]) -> Iterable[Document]:
    # Each loader is imported where it is used, since some bring heavy libraries.
    if recipe.own:
        from topicweft.io import read_corpus

        return read_corpus(Path(recipe.own.path).expanduser(), **recipe.own.reading_options())
    if recipe.name == "pubmed":
        from topicweft.reproduce.datasets import pubmed

        return (pubmed.structured_abstracts if kind == "structure" else pubmed.all_abstracts)(*parsed)
    if parsed:
        return _subject_articles(recipe, *parsed)
    from topicweft.reproduce.datasets import ads, hotels, imdb, mred, newsgroups, samd

    loaders = {"ads": ads, "hotels": hotels, "imdb": imdb, "mred": mred, "newsgroups": newsgroups, "samd": samd}
    return loaders[recipe.name].load(dataset_files(recipe.name))


def _subject_articles(recipe: Recipe, articles: Path, links: Path) -> Iterable[Document]:
    from topicweft.reproduce.datasets import wikipedia

    subject = recipe.subject or Subject(titles=str(dataset_files(recipe.datasets[1])[0]))
    titles = wikipedia.read_titles(Path(subject.titles).expanduser()) if subject.titles else set()
    category = subject.category
    categories = wikipedia.subcategories(category, subject.depth, read_records(links)) if category else set()
    return wikipedia.subject_articles(articles, titles, categories, subject.words)
