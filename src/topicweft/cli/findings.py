"""Commands that turn a fitted model into findings: effects, comparisons, extracts, figures and the report."""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from typer import Argument, Option

from topicweft.cli.options import Input, InputFlags, KeepingFlags, ModelFile, Output, Themes, option_groups
from topicweft.cli.output import emit, emit_table, form_of, open_model, output_path
from topicweft.errors import SettingsError, listing

log = logging.getLogger(__name__)

_FORMULA = Option(metavar="COLUMNS", help='Such as "party + bs(date, df=4)". See docs/effects.md.')
_BY = Option(metavar="COLUMN", help="The groups. Dates are cut into periods, and numbers into ranges.")
Cluster = Annotated[str | None, Option(metavar="COLUMN", help="Allow for documents that share, say, an author.")]
Weights = Annotated[str | None, Option(metavar="COLUMN", help="Survey weights.")]
Measure = Annotated[
    Literal["share", "position"], Option(help="Compare the topics' shares, or where a structure model's parts stand.")
]
OptionalInput = Annotated[str | None, Argument(metavar="[INPUT]", help="The documents to show.")]


@option_groups(reading=InputFlags)
def effects(
    model_file: ModelFile,
    source: Input,
    *,
    formula: Annotated[str, _FORMULA],
    cluster: Cluster = None,
    weights: Weights = None,
    measure: Measure = "share",
    themes: Themes = False,
    output: Output = None,
    reading: InputFlags,
) -> None:
    """Regress the topics on the input's other columns, as CSV by default."""
    from topicweft.analysis.effects import Regression

    model = open_model(model_file, source, output, themes)
    regression = Regression(model, reading.read(source, model.language_), formula, cluster, weights)
    emit_table(regression.effects(measure), output, exact=("p", "q"))
    for column, level in regression.references().items():
        log.info("the levels of %r are compared with %r", column, level)


@option_groups(reading=InputFlags)
def compare(
    model_file: ModelFile,
    source: Input,
    *,
    by: Annotated[str, _BY],
    topic: Annotated[str | None, Option(metavar="NAME|NUMBER", help="Only this topic, with quotations.")] = None,
    cluster: Cluster = None,
    weights: Weights = None,
    themes: Themes = False,
    output: Output = None,
    reading: InputFlags,
) -> None:
    """Give each group's share of each topic, and how it words the topic, as CSV by default."""
    from topicweft.analysis import groups

    model = open_model(model_file, source, output, themes)
    corpus = reading.read(source, model.language_)
    emit_table(groups.compare(model, corpus, by, topic=topic, cluster=cluster, weights=weights), output)


@option_groups(reading=InputFlags)
def changes(
    model_file: ModelFile,
    source: Input,
    *,
    formula: Annotated[str, Option(metavar="COLUMNS", help='A date, and what to adjust for, such as "date + party".')],
    cluster: Cluster = None,
    weights: Weights = None,
    themes: Themes = False,
    output: Output = None,
    reading: InputFlags,
) -> None:
    """Say whether each topic changes over time, when and by how much, as CSV by default."""
    from topicweft.analysis import trends

    model = open_model(model_file, source, output, themes)
    table = trends.changes(model, reading.read(source, model.language_), formula, cluster=cluster, weights=weights)
    emit_table(table, output, exact=("p", "q"))


@option_groups(reading=KeepingFlags)
def extract(
    model_file: ModelFile,
    source: Input,
    *,
    topic: Annotated[str, Option(metavar="NAME|NUMBER", help="The topic to keep.")],
    themes: Themes = False,
    output: Output = None,
    reading: KeepingFlags,
) -> None:
    """Write one topic's sentences, or its documents, as a corpus: JSON Lines by default."""
    import pandas as pd

    from topicweft.analysis import extraction
    from topicweft.corpus.kept import kept_columns, with_kept

    model = open_model(model_file, source, output, themes)
    documents, keep = reading.read(source, model.language_), reading.keep or []
    columns = list(kept_columns(documents, keep))
    corpus = extraction.extract(model, documents, topic)
    if "all" not in keep:
        corpus = corpus.without_sentence_labels()
        if corpus.reading.get("label_column") not in columns:
            corpus = corpus.without_labels()
    if left_out := [name for name in corpus.metadata if name not in columns]:
        log.info("left out the columns %s; --keep copies them", listing(left_out))
    if form_of(output, "jsonl") == "jsonl":
        for name in left_out:
            del corpus.metadata[name]
        with TemporaryDirectory() as folder:
            corpus.save(Path(folder, "corpus"))
            emit(Path(folder, "corpus").read_bytes(), output)
        return
    texts = pd.DataFrame({"id": [one.id for one in corpus], "text": [one.text for one in corpus]})
    if corpus.labels and corpus.reading.get("label_column") not in columns:
        texts["labels"] = ["; ".join(one.labels) for one in corpus]
    table = with_kept(texts, kept_columns(corpus, keep, as_given=True), corpus)
    emit_table(table, output, exact=list(table))


@option_groups(reading=InputFlags)
def plot(
    model_file: ModelFile,
    source: OptionalInput = None,
    *,
    kind: Annotated[
        Literal["graph", "topics", "positions", "effects", "trend", "groups"], Option(help="What to draw.")
    ] = "topics",
    formula: Annotated[str | None, _FORMULA] = None,
    by: Annotated[str | None, _BY] = None,
    cluster: Cluster = None,
    weights: Weights = None,
    measure: Measure = "share",
    topic: Annotated[list[str] | None, Option(metavar="NAME|NUMBER", help="Draw this topic. May be repeated.")] = None,
    width: Annotated[float | None, Option(metavar="INCHES", help="By default a journal's column, 3.4.")] = None,
    themes: Themes = False,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="A .pdf, .svg or .png file.")],
    reading: InputFlags,
) -> None:
    """Draw a figure for a paper."""
    from topicweft.report.plots import choose_drawing

    if output.suffix.lower() not in (".pdf", ".svg", ".png"):
        raise SettingsError(f"a figure's name must end in .pdf, .svg or .png, which {output} does not")
    model = open_model(model_file, source, output, themes)
    corpus = None if source is None else reading.read(source, model.language_)
    choose_drawing(model, corpus, kind, formula, cluster, measure, topic, width, by, weights).save([output])
    log.info("wrote %s", output)


@option_groups(reading=KeepingFlags)
def report(
    model_file: ModelFile,
    source: OptionalInput = None,
    *,
    formula: Annotated[str | None, _FORMULA] = None,
    cluster: Cluster = None,
    weights: Weights = None,
    themes: Themes = False,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.html", help="The page to write.")],
    reading: KeepingFlags,
) -> None:
    """Write one HTML page that works offline."""
    from topicweft.report.page import write_report

    model = open_model(model_file, source, output, themes)
    corpus = None if source is None else reading.read(source, model.language_)
    with output_path(output) as path:
        write_report(model, corpus, path, formula=formula, cluster=cluster, weights=weights, columns=reading.keep)
    log.info("wrote %s", output)
