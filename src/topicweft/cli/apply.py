"""Commands that apply a fitted model to text."""

import logging
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from topicweft.cli.options import Input, InputFlags, ModelFile, Output, option_groups
from topicweft.cli.output import check_output, emit_table, output_path
from topicweft.errors import TopicweftError
from topicweft.metadata import kept_columns, with_kept

log = logging.getLogger(__name__)


def _open(model_file: Path, source: str | None, output: Path | None) -> Any:
    from topicweft.models.loading import load_model

    check_output(output, model_file, source)
    return load_model(model_file)


def _apply(model: Any, method: str, source: str, reading: InputFlags, output: Path | None, default: str) -> None:
    corpus = reading.read(source, model.language_)
    kept = kept_columns(corpus, reading.keep or [])  # first, so that a wrong name fails before the long work
    results = getattr(model, method)(corpus)
    table = with_kept(results, kept, corpus)
    emit_table(table, output, default, exact=list(table)[results.shape[1] :])
    if "status" in results:
        for status, n_rows in results["status"].value_counts().drop("ok", errors="ignore").items():
            log.warning("%s of %s rows have the status %s", f"{n_rows:,}", f"{len(table):,}", status)


@option_groups(reading=InputFlags)
def annotate(model_file: ModelFile, source: Input, output: Output = None, *, reading: InputFlags) -> None:
    """Give each sentence a topic, as CSV by default."""
    _apply(_open(model_file, source, output), "annotate", source, reading, output, "csv")


@option_groups(reading=InputFlags)
def infer(model_file: ModelFile, source: Input, output: Output = None, *, reading: InputFlags) -> None:
    """Give each document its topic shares, as CSV by default."""
    _apply(_open(model_file, source, output), "infer", source, reading, output, "csv")


@option_groups(reading=InputFlags)
def order(model_file: ModelFile, source: Input, output: Output = None, *, reading: InputFlags) -> None:
    """Find the likeliest order of sentences, as JSON Lines by default."""
    model = _open(model_file, source, output)
    if not hasattr(model, "order"):
        raise TopicweftError(f"a {model.method} model knows nothing of order; use one from `topicweft fit structure`")
    _apply(model, "order", source, reading, output, "jsonl")


@option_groups(reading=InputFlags)
def report(
    model_file: ModelFile,
    source: Annotated[str | None, Argument(metavar="[INPUT]", help="Documents to show in the report.")] = None,
    *,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.html", help="The page to write.")],
    reading: InputFlags,
) -> None:
    """Write one HTML page that works offline."""
    from topicweft.report.page import write_report

    model = _open(model_file, source, output)
    with output_path(output) as path:
        write_report(model, None if source is None else reading.read(source, model.language_), path)
    log.info("wrote %s", output)
