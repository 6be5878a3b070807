"""The config's manual page, made from the settings by `make reference`."""

import json
from collections.abc import Iterator
from typing import Any, get_args, get_origin

from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from topicweft.reproduce.config import RunSettings
from topicweft.runtime.files import write_text
from topicweft.runtime.sources import project_root
from topicweft.settings import Section
from topicweft.settings.reading import ReadOptions

_INTRODUCTION = """# Config

A config that names its `run` stands alone, over these defaults. Any other amends `config/config.yaml`. An unknown key
is an error. `data.own.NAME` also takes the [reading options](input.md#options). `make reference` writes this page.
"""


def config_page() -> str:
    return "\n".join([_INTRODUCTION, *_lines(RunSettings, "", set())]) + "\n"


def _lines(section: type[Section], prefix: str, shown: set[type[Section]]) -> Iterator[str]:
    """A section that stands under several keys is described once."""
    shown.update(section.__mro__[:2])
    for name, field in section.model_fields.items():
        if field.description and not (issubclass(section, ReadOptions) and name in ReadOptions.model_fields):
            yield f"- `{prefix}{name}`{_default_of(field)}: {' '.join(field.description.split())}"
        for inner, infix in _sections_within(field.annotation, ""):
            if inner not in shown:
                yield from _lines(inner, f"{prefix}{name}{infix}.", shown)


def _default_of(field: FieldInfo) -> str:
    if field.is_required():
        return " (required)"
    default = field.get_default(call_default_factory=True)
    if isinstance(default, Section) or default in (None, [], {}):
        return ""
    return f" (`{json.dumps(to_jsonable_python(default), separators=(',', ':'))}`)"


def _sections_within(annotation: Any, infix: str) -> Iterator[tuple[type[Section], str]]:
    if isinstance(annotation, type) and issubclass(annotation, Section):
        yield annotation, infix
    container = {dict: ".NAME", list: "[]"}.get(get_origin(annotation), "")
    for argument in get_args(annotation):
        yield from _sections_within(argument, infix + container)


if __name__ == "__main__":
    write_text(project_root() / "docs" / "config.md", config_page())
