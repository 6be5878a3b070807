"""Draw the corpora of a run from their sources."""

import logging
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from topicweft.corpus import Corpus, Document
from topicweft.errors import InputError
from topicweft.io import read_corpus
from topicweft.reproduce.datasets import authors, pubmed, wikipedia
from topicweft.reproduce.datasets.fetch import dataset_files
from topicweft.reproduce.datasets.loaders import LOADERS
from topicweft.reproduce.datasets.plan import CorpusRecipe, Kind, Subject
from topicweft.reproduce.datasets.records import read_records, seeded_sample, with_document_labels
from topicweft.runtime.files import write_json
from topicweft.text.duplicates import near_duplicate_groups
from topicweft.text.sentences import split_sentences

log = logging.getLogger(__name__)

_MIN_SENTENCES = 2
_LEAST_HELD_OUT_SHARE = 0.2


def build_structure_corpus(
    checksums: list[Path], parsed: list[Path], corpus: Path, recipe: CorpusRecipe, size: int | None, seed: int
) -> None:
    documents = source_documents(recipe, "structure", parsed)
    drawn = structure_corpus(documents, size, seed)
    _save(with_document_labels(drawn), _metadata_of(drawn, documents), corpus, in_passages=bool(parsed))


def build_phrase_corpus(
    checksums: list[Path],
    parsed: list[Path],
    corpus: Path,
    recipe: CorpusRecipe,
    size: int | None,
    seed: int,
    held_out: Path | None = None,
    held_out_size: int | None = None,
) -> None:
    is_authors = recipe.datasets[0].startswith("authors/")
    documents = authors.load(checksums[0]) if is_authors else source_documents(recipe, "phrases", parsed)
    if held_out:
        drawn, spared = hold_out(documents, size, held_out_size, seed)
        _save(spared, _metadata_of(spared, documents), held_out, in_passages=bool(parsed))
    else:
        drawn = Corpus(seeded_sample(documents, size, seed))
    _save(drawn, _metadata_of(drawn, documents), corpus, in_passages=bool(parsed))


def _metadata_of(drawn: Corpus, source: Iterable[Document]) -> Any:
    """The other columns of a user's own corpus, for the documents drawn. These go by identity, since ids may repeat."""
    if not isinstance(source, Corpus) or source.metadata.empty:
        return None
    rows = {id(document): row for row, document in enumerate(source)}
    return source.metadata.iloc[[rows[id(document)] for document in drawn]]


def _save(corpus: Corpus, metadata: Any, path: Path, *, in_passages: bool) -> None:
    """The big sources are split into sentences only now, so that a small sample stays cheap."""
    if not corpus:
        raise InputError(f"there are no documents to write to {path}")
    Corpus(map(split_passages, corpus) if in_passages else corpus, metadata=metadata).save(path)
    log.info("wrote %d documents to %s", len(corpus), path)


def source_documents(recipe: CorpusRecipe, kind: Kind, parsed: list[Path]) -> Iterable[Document]:
    if recipe.own:
        return read_corpus(Path(recipe.own.path).expanduser(), **recipe.own.reading_options())
    if recipe.name == "pubmed":
        return (pubmed.structured_abstracts if kind == "structure" else pubmed.all_abstracts)(*parsed)
    if parsed:
        return _subject_articles(recipe, *parsed)
    return LOADERS[recipe.name](dataset_files(recipe.name))


def _subject_articles(recipe: CorpusRecipe, articles: Path, links: Path) -> Iterable[Document]:
    subject = recipe.subject or Subject(titles=str(dataset_files(recipe.datasets[1])[0]))
    titles = wikipedia.read_titles(Path(subject.titles).expanduser()) if subject.titles else set()
    category = subject.category
    categories = wikipedia.subcategories(category, subject.depth, read_records(links)) if category else set()
    return wikipedia.subject_articles(articles, titles, categories, subject.words)


def split_passages(document: Document) -> Document:
    """Split a document whose "sentences" are still whole passages. A sentence takes its passage's label."""
    passages = [split_sentences(passage) for passage in document.sentences]
    labels = document.sentence_labels
    if labels is not None:
        labels = tuple(label for label, sentences in zip(labels, passages, strict=True) for _ in sentences)
    return replace(document, sentences=tuple(s for sentences in passages for s in sentences), sentence_labels=labels)


def structure_corpus(documents: Iterable[Document], size: int | None, seed: int) -> Corpus:
    """A sample of the documents that have an order to learn from, as in the strTM paper."""
    corpus = Corpus(seeded_sample(_long_enough(documents), size, seed))
    if not corpus:
        raise InputError(f"no document has {_MIN_SENTENCES} sentences or more, so there is no structure to learn")
    return corpus


def _long_enough(documents: Iterable[Document]) -> Iterator[Document]:
    kept = dropped = 0
    for document in documents:
        if len(document.sentences) >= _MIN_SENTENCES:
            kept += 1
            yield document
        else:
            dropped += 1
    log.info("%d documents have %d sentences or more; dropped %d that do not", kept, _MIN_SENTENCES, dropped)


def hold_out(
    documents: Iterable[Document], size: int | None, held_size: int | None, seed: int
) -> tuple[Corpus, Corpus]:
    """Up to `size` documents to train on, and up to `held_size` of the rest. At least a fifth is spared for those."""
    drawn = seeded_sample(documents, size + held_size if size and held_size else None, seed)
    spared = min(math.ceil(_LEAST_HELD_OUT_SHARE * len(drawn)), held_size or len(drawn))
    training = drawn[: len(drawn) - spared][:size]
    rest = drawn[len(training) :][:held_size]
    trained_on = {document.text for document in training}
    held_out = [document for document in rest if document.text not in trained_on]
    log.info(
        "held out %d documents, after dropping %d copies of training ones", len(held_out), len(rest) - len(held_out)
    )
    if not training or not held_out:
        raise InputError("too few distinct documents to hold some out: add more, or set data.reference to wikipedia")
    return Corpus(training), Corpus(held_out)


def group_documents(corpus: Path, groups: Path) -> None:
    """Group near-duplicates once, for the experiments that split a corpus."""
    write_json(groups, near_duplicate_groups(read_corpus(corpus)).tolist())
