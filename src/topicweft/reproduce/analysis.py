"""Model a user's own corpus, keeping every row of it."""

from pathlib import Path
from typing import Any

from topicweft.analysis.editing import edit
from topicweft.analysis.export import describe_model
from topicweft.corpus.kept import kept_columns, with_kept
from topicweft.io import read_corpus
from topicweft.io.spreadsheets import to_csv
from topicweft.models.loading import read_model
from topicweft.models.recipes import fit_model, make_settings
from topicweft.reproduce.datasets.plan import OwnCorpus
from topicweft.runtime.files import write_json, write_text


def fit_corpus(
    checksums: Path, model: Path, own: OwnCorpus, method: str, settings: dict[str, Any], threads: int
) -> None:
    """`checksums` is an input only so that a change to the corpus reruns this."""
    corpus = read_corpus(own.path, **own.reading_options())
    fit_model(make_settings(method, **{"n_threads": threads, **settings}), corpus).save(model)


def analyse_corpus(
    first: Path,
    model: Path,
    topics: Path,
    sentences: Path,
    documents: Path,
    own: OwnCorpus,
    edits: list[dict[str, Any]],
    names: dict[int, str],
) -> None:
    corpus = read_corpus(own.path, **own.reading_options())
    kept = kept_columns(corpus, [own.keep] if isinstance(own.keep, str) else own.keep, as_given=True)
    fitted = read_model(first)
    for request in edits:
        fitted = edit(fitted, corpus, **request)
    fitted = fitted.renamed(names)
    fitted.save(model)
    write_json(topics, describe_model(fitted, n_terms=10))
    for path, results in ((sentences, fitted.annotate(corpus)), (documents, fitted.infer(corpus))):
        table = with_kept(results, kept, corpus)
        write_text(path, to_csv(table, exact=list(table)[results.shape[1] :]))
