"""The command that turns a first fit into a codebook."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from topicweft.cli.options import Input, InputFlags, ModelFile, option_groups
from topicweft.cli.output import open_model, output_path
from topicweft.errors import SettingsError

log = logging.getLogger(__name__)


@option_groups(reading=InputFlags)
def edit(
    model_file: ModelFile,
    source: Input,
    *,
    output: Annotated[Path, Option("--output", "-o", metavar="NEW", help="The model file to write.")],
    merge: Annotated[list[str] | None, Option(metavar="TOPICS", help="Make one topic of these, such as 3,7.")] = None,
    drop: Annotated[list[str] | None, Option(metavar="TOPICS", help="Leave their text with no topic.")] = None,
    split: Annotated[list[str] | None, Option(metavar="TOPICS", help="Learn two topics from each one's text.")] = None,
    add: Annotated[
        list[int] | None, Option(min=1, metavar="N", help="Learn N topics from the text that no topic fits.")
    ] = None,
    theme: Annotated[
        list[str] | None, Option(metavar="NAME=TOPICS", help='Group topics for --themes, such as "Health=6,23".')
    ] = None,
    reading: InputFlags,
) -> None:
    """Merge, drop, split or add topics, or group them into themes.

    Every flag may be repeated, and takes the names or numbers of MODEL. Other topics stay as they are.
    """
    from topicweft.analysis import editing

    themes: dict[str, list[str]] = {}
    for text in theme or []:
        name, equals, topics = text.partition("=")
        if not (equals and topics.strip()):
            raise SettingsError(f"--theme takes NAME=TOPICS, such as Health=6,23, not {text!r}")
        themes.setdefault(name.strip(), []).append(topics)
    model = open_model(model_file, source, output)
    corpus, merges = reading.read(source, model.language_), [[group] for group in merge or []]
    new = editing.edit(
        model, corpus, merge=merges, drop=drop or [], split=split or [], add=sum(add or []), theme=themes
    )
    with output_path(output) as path:
        new.save(path)
    in_themes = f" and {len(new.themes_)} theme{'s' * (len(new.themes_) > 1)}" * bool(new.themes_)
    log.info("wrote %s, with %d topics%s", output, new.n_topics_, in_themes)
