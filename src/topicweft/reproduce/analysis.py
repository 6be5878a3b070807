"""Model a user's own corpus, keeping every row of it."""

from pathlib import Path
from typing import Any

from topicweft.analysis.export import describe_model
from topicweft.files import write_json, write_text
from topicweft.io import read_corpus
from topicweft.io.spreadsheets import to_csv
from topicweft.models.loading import make_model_for
from topicweft.report.page import write_report
from topicweft.reproduce.datasets.plan import OwnCorpus


def analyse_corpus(
    checksums: Path,
    model: Path,
    topics: Path,
    sentences: Path,
    documents: Path,
    report: Path,
    own: OwnCorpus,
    method: str,
    settings: dict[str, Any],
    threads: int,
) -> None:
    """`checksums` is an input only so that a change to the corpus reruns this."""
    corpus = read_corpus(own.path, **own.reading_options())
    fitted = make_model_for(own.language, method, {"n_threads": threads, **settings}).fit(corpus)
    fitted.save(model)
    write_json(topics, describe_model(fitted, n_terms=10))
    write_text(sentences, to_csv(fitted.annotate(corpus)))
    write_text(documents, to_csv(fitted.infer(corpus)))
    write_report(fitted, corpus, report)
