"""Commands that apply a fitted model to text."""

import json
import logging
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from topicweft.cli.options import Input, InputFlags, ModelFile, Output, option_groups
from topicweft.cli.output import check_output, emit, emit_table
from topicweft.errors import TopicweftError

log = logging.getLogger(__name__)


def _open(model_file: Path, source: str | None, output: Path | None) -> Any:
    from topicweft.models.loading import load_model

    check_output(output, model_file, source)
    return load_model(model_file)


def _emit_flagged(table: Any, output: Path | None) -> None:
    emit_table(table, output)
    for status, n_rows in table["status"].value_counts().drop("ok", errors="ignore").items():
        log.warning("%s of %s rows have the status %s", f"{n_rows:,}", f"{len(table):,}", status)


@option_groups(reading=InputFlags)
def annotate(model_file: ModelFile, source: Input, output: Output = None, *, reading: InputFlags) -> None:
    """Give each sentence a topic, as CSV or .xlsx."""
    _emit_flagged(_open(model_file, source, output).annotate(reading.read(source)), output)


@option_groups(reading=InputFlags)
def infer(model_file: ModelFile, source: Input, output: Output = None, *, reading: InputFlags) -> None:
    """Give each document its topic shares, as CSV or .xlsx."""
    _emit_flagged(_open(model_file, source, output).infer(reading.read(source)), output)


@option_groups(reading=InputFlags)
def order(model_file: ModelFile, source: Input, output: Output = None, *, reading: InputFlags) -> None:
    """Find the likeliest order of sentences, as JSON Lines."""
    model = _open(model_file, source, output)
    if not hasattr(model, "order"):
        raise TopicweftError(f"a {model.method} model knows nothing of order; use one from `topicweft fit structure`")
    records = model.order(reading.read(source)).to_dict("records")
    emit("".join(json.dumps(record) + "\n" for record in records), output)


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

    write_report(_open(model_file, source, output), None if source is None else reading.read(source), output)
    log.info("wrote %s", output)
