"""Commands that apply a fitted model to text."""

import logging
from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from topicweft.cli.options import AsJson, Input, InputFlags, KeepingFlags, ModelFile, Output, Themes, option_groups
from topicweft.cli.output import emit_json, emit_lines, emit_table, open_model
from topicweft.corpus import Corpus
from topicweft.corpus.kept import kept_columns, with_kept
from topicweft.errors import SettingsError, TopicweftError

log = logging.getLogger(__name__)

NoLabels = Annotated[bool, Option("--no-labels", help="Ignore the documents' labels.")]


def _read(model: Any, source: str, reading: KeepingFlags, no_labels: bool) -> tuple[Corpus, Any]:
    """The corpus and its kept columns, so that a wrong name fails before the long work."""
    corpus = reading.read(source, model.language_)
    kept = kept_columns(corpus, reading.keep or [], as_given=True)
    if no_labels:
        return corpus.without_labels(), kept
    known = set(getattr(model, "labels_", ()))
    if n_labelled := sum(not known.isdisjoint(document.labels) for document in corpus):
        log.info("using the labels of %s documents to narrow their topics; --no-labels ignores them", f"{n_labelled:,}")
    return corpus, kept


def _apply(method: Callable[[Corpus], Any], corpus: Corpus, kept: Any, output: Path | None, default: str) -> None:
    results = method(corpus)
    table = with_kept(results, kept, corpus)
    emit_table(table, output, default, exact=list(table)[results.shape[1] :])
    if "status" in results:
        for status, n_rows in results["status"].value_counts().drop("ok", errors="ignore").items():
            log.warning("%s of %s rows have the status %s", f"{n_rows:,}", f"{len(table):,}", status)


@option_groups(reading=KeepingFlags)
def annotate(
    model_file: ModelFile,
    source: Input,
    output: Output = None,
    to_label: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Only the N documents most worth labelling, with an empty `label` column."),
    ] = None,
    at_random: Annotated[
        bool, Option("--at-random", help="With --to-label, draw them at random, for a fair `evaluate`.")
    ] = False,
    no_labels: NoLabels = False,
    *,
    reading: KeepingFlags,
) -> None:
    """Give each sentence a topic, as CSV by default."""
    from topicweft.models.sentence_labels import holds_labels

    if at_random and not to_label:
        raise SettingsError("--at-random needs --to-label N")
    model = open_model(model_file, source, output)
    if output and output.is_file() and holds_labels(output):
        raise TopicweftError(f"{output} holds labels that would be lost; choose another name for the output")
    corpus, kept = _read(model, source, reading, no_labels)
    if to_label:
        _write_to_label(model, corpus, kept, to_label, at_random, output)
    else:
        _apply(model.annotate, corpus, kept, output, "csv")


def _write_to_label(model: Any, corpus: Corpus, kept: Any, n: int, at_random: bool, output: Path | None) -> None:
    from topicweft.analysis.labelling import known_labels, to_label

    sentences = to_label(model, corpus, n, at_random=at_random)
    places = {document.id: place for place, document in enumerate(corpus)}
    chosen = [places[name] for name in sentences["id"].unique()]
    table = with_kept(sentences, kept.iloc[chosen], corpus.take(chosen))
    emit_table(table, output, exact=list(table)[sentences.shape[1] :], labels=known_labels(model))
    log.info(
        "chose %s documents with %s sentences; fill in the `label` column, where a blank means `other` and ? means "
        "unknown, and give the file to `%s --sentence-labels`",
        f"{len(chosen):,}",
        f"{len(table):,}",
        "evaluate" if at_random else "fit structure",
    )


@option_groups(reading=KeepingFlags)
def infer(
    model_file: ModelFile,
    source: Input,
    output: Output = None,
    no_labels: NoLabels = False,
    names: Annotated[bool, Option("--names", help="Head the columns with the topics' names.")] = False,
    themes: Themes = False,
    *,
    reading: KeepingFlags,
) -> None:
    """Give each document its topic shares, as CSV by default."""
    model = open_model(model_file, source, output, themes)
    _apply(partial(model.infer, names=names), *_read(model, source, reading, no_labels), output, "csv")


@option_groups(reading=KeepingFlags)
def order(
    model_file: ModelFile, source: Input, output: Output = None, no_labels: NoLabels = False, *, reading: KeepingFlags
) -> None:
    """Find the best order of sentences, as JSON Lines by default."""
    model = open_model(model_file, source, output)
    if not hasattr(model, "order"):
        raise TopicweftError(f"a {model.method} model knows nothing of order; use one from `topicweft fit structure`")
    _apply(model.order, *_read(model, source, reading, no_labels), output, "jsonl")


@option_groups(reading=InputFlags)
def evaluate(
    model_file: ModelFile,
    source: Input,
    sentence_labels: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="The right answers: a table with id, sentence and label. Repeatable."),
    ] = None,
    as_json: AsJson = False,
    *,
    reading: InputFlags,
) -> None:
    """Score a structure model against labelled sentences, by default INPUT's own; or a phrase model's topics."""
    from topicweft.analysis import evaluation

    model = open_model(model_file, source, None)
    is_own = not sentence_labels or [path.resolve() for path in sentence_labels] == [Path(source).resolve()]
    scores = evaluation.evaluate(model, reading.read(source, model.language_), None if is_own else sentence_labels)
    if as_json:
        emit_json(scores)
    else:
        emit_lines(_topic_lines(scores) if "topics" in scores else _score_lines(scores))


def _topic_lines(scores: dict[str, Any]) -> list[str]:
    from topicweft.analysis.evaluation import TOPIC_SCORES

    def row(label: str, entry: dict[str, Any]) -> list[str]:
        mark = f"  [{entry['mark']}]" if entry.get("mark") else ""
        return [label, *(f"{entry[name]:.2f}" for name in TOPIC_SCORES), entry.get("name", "") + mark]

    topics = [row(str(topic["number"]), topic) for topic in scores["topics"]]
    return _aligned([["topic", *TOPIC_SCORES, "name"], *topics, row("mean", scores)])


def _score_lines(scores: dict[str, Any]) -> list[str]:
    def with_interval(entry: dict[str, Any], name: str) -> str:
        values = [entry[name + end] for end in ("", "_low", "_high")]
        return "-" if None in values else "{:.2f} ({:.2f} to {:.2f})".format(*values)

    is_best, error = scores["matching"] == "best", scores["calibration_error"]
    totals = [
        ["sentences", f"{scores['sentences']:,}, in {scores['documents']:,} documents"],
        *([f"  {status}", f"{n:,}, which count as errors"] for status, n in scores["without_topic"].items()),
        ["accuracy", with_interval(scores, "accuracy") + ", under the best matching of labels to topics" * is_best],
        ["macro F1", f"{scores['macro_f1']:.2f}"],
        ["calibration error", "-" if error is None else f"{error:.2f}"],
    ]
    by_label = [["label", "precision", "recall", "F1", "support", "topic" * is_best]]
    for entry in scores["labels"]:
        shares = [with_interval(entry, name) for name in ("precision", "recall", "f1")]
        by_label.append([entry["label"], *shares, f"{entry['support']:,}", (entry["topic"] or "-") * is_best])
    # Names would make the columns too wide, so they are numbered. Those past the labels are explained below.
    columns = [[str(number), name or "(no topic)"] for number, name in enumerate(scores["confusion_columns"])]
    confusion = [["", "", *(number for number, _ in columns)]]
    confusion += [[*column, *map(str, row)] for column, row in zip_longest(columns, scores["confusion"], fillvalue=())]
    return [
        *_aligned(totals),
        "",
        *_aligned(by_label),
        "",
        "A row for each label, and a column for each answer of the model:",
        *_aligned(confusion),
        "",
        "In brackets are 95% intervals.",
    ]


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
