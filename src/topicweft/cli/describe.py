"""Commands that describe a corpus or a model."""

import shlex
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from topicweft.cli.options import AsJson, Input, InputFlags, ModelFile, Themes, option_groups
from topicweft.cli.output import check_output, emit_json, emit_lines, output_path
from topicweft.errors import SettingsError

_EXAMPLE_WIDTH = 200
_MOST_DUPLICATES = 10
_SCORES = ("coherence", "exclusivity", "fidelity", "stability")


@option_groups(reading=InputFlags)
def inspect(source: Input, as_json: AsJson = False, *, reading: InputFlags) -> None:
    """Show how a file is read, and what is in it."""
    from topicweft.text.summary import summarise_corpus

    corpus = reading.read(source)
    summary = summarise_corpus(corpus, corpus.language)
    if as_json:
        emit_json(summary)
        return
    facts = {**summary.pop("reading"), **summary}
    lines = [
        f"{name.replace('_', ' '):<18} {_readable(value)}" for name, value in facts.items() if value not in (None, [])
    ]
    for document in corpus[:2]:
        lines += ["", f"document {document.id}", *(f"  | {text[:_EXAMPLE_WIDTH]}" for text in document.sentences[:4])]
    emit_lines(lines)


def _readable(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value[:30])) + (", ..." if len(value) > 30 else "")
    return f"{value:,}" if type(value) is int else str(value)


@option_groups(reading=InputFlags)
def topics(
    model_file: ModelFile,
    as_json: AsJson = False,
    terms: Annotated[int, Option(min=1, metavar="N", help="How many terms to list for each topic.")] = 10,
    rename: Annotated[list[str] | None, Option(metavar="NUMBER=NAME", help="Rename a topic in the file.")] = None,
    examples: Annotated[
        str | None, Option(metavar="INPUT", help="Add each topic's most typical sentences and documents in INPUT.")
    ] = None,
    pyldavis: Annotated[
        Path | None, Option(metavar="FILE.json", help="Write the arguments of pyLDAvis.prepare; needs --examples.")
    ] = None,
    themes: Themes = False,
    *,
    reading: InputFlags,
) -> None:
    """List a model's topics, or rename them."""
    from topicweft.analysis.export import describe_model, write_pyldavis
    from topicweft.analysis.suggestions import suggest_edits
    from topicweft.models.loading import read_model

    if pyldavis and not examples:
        raise SettingsError("pyLDAvis needs documents: add --examples INPUT")
    if rename and themes:
        raise SettingsError("--rename is for topics; to rename a theme, give its topics to `edit --theme` again")
    check_output(pyldavis, model_file, examples)
    model = read_model(model_file).by_themes() if themes else read_model(model_file)
    corpus = reading.read(examples, model.language_) if examples else None
    if rename:
        model = model.renamed(dict(map(_parse_rename, rename)))
        model.save(model_file)
    if pyldavis:
        with output_path(pyldavis) as path:
            write_pyldavis(model, corpus, path)
    description = describe_model(model, terms, corpus)
    if not themes:
        description["suggestions"] = suggest_edits(model)
    if as_json:
        emit_json(description)
    else:
        listed = description["topics"]
        finding = [description["finding"], ""] if "finding" in description else []
        lines = [line for topic in listed for line in _topic_lines(topic)]
        emit_lines([*finding, *lines, *_legend(listed), *_groups(description), *_suggestions(description)])


def _parse_rename(text: str) -> tuple[int, str]:
    number, equals, name = text.partition("=")
    if not (equals and number.strip().isdecimal()):
        raise SettingsError(f"--rename takes NUMBER=NAME, such as 3=Price, not {text!r}")
    return int(number), name


def _groups(description: dict[str, Any]) -> list[str]:
    themes = [f"  {name}: {', '.join(map(str, own))}" for name, own in description.get("themes", {}).items()]
    return ["", "Themes, which --themes shows:", *themes] if themes else []


def _suggestions(description: dict[str, Any]) -> list[str]:
    """As flags that can be pasted into `edit`."""
    suggested, lines = description.get("suggestions", {}), []
    if duplicates := suggested.get("duplicates", [])[:_MOST_DUPLICATES]:
        lines += ["", "Topics with much the same words, which `edit` can merge:"]
        for first, second in ([description["topics"][number] for number in one["topics"]] for one in duplicates):
            lines.append(f"  --merge {first['number']},{second['number']}    {first['name']}  +  {second['name']}")
    if themes := suggested.get("themes"):
        lines += ["", "Themes that `edit` could make:"]
        flags = (f"{name.replace('=', ' ')}={','.join(map(str, own))}" for name, own in themes.items())
        lines += [f"  --theme {shlex.quote(flag)}" for flag in flags]
    return lines


def _legend(listed: list[dict[str, Any]]) -> list[str]:
    from topicweft.models.phrase.quality import MARKS

    used = {topic.get("mark") for topic in listed}
    lines = [f"[{mark}]: {meaning}" for mark, meaning in MARKS.items() if mark in used]
    return ["", *lines] if lines else []


def _topic_lines(topic: dict[str, Any]) -> list[str]:
    scores = "".join(f", {score} {topic[score]:.2f}" for score in _SCORES if topic.get(score) is not None)
    mark = f"  [{topic['mark']}]" if topic.get("mark") else ""
    lines = [f"{topic['number']:>3}  {topic['name']}{mark}  ({topic['share']:.1%}{scores})"]
    terms, words = (", ".join(one["term"] for one in topic.get(key, [])) for key in ("terms", "words"))
    lines += [f"     phrases: {terms}", f"     words:   {words}"] if words and words != terms else [f"     {terms}"]
    for kind in ("sentence", "document"):
        lines += [
            f"     {kind} [{one['id']}] {one['text'][:_EXAMPLE_WIDTH]}" for one in topic.get(f"typical_{kind}s", [])
        ]
    return lines
