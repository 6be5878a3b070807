"""The config's manual page and JSON schema, made from the settings by `make reference`."""

import json
from collections.abc import Iterator
from typing import Any, get_args, get_origin

from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from topicweft.files import write_text
from topicweft.reproduce.config import RunSettings
from topicweft.settings import Section
from topicweft.sources import project_root

_INTRODUCTION = """# Config

A config that names its `run` stands alone, over the defaults below. Any other config amends the quick run's
(`config/config.yaml`). An unknown key is an error. A change reruns only the rules that read the key.

This page and `workflow/schemas/config.schema.json` are written by `make reference`.
"""


def generated_files() -> dict[str, str]:
    lines = [_INTRODUCTION, "| key | default | meaning |", "| --- | --- | --- |", *_rows(RunSettings, "")]
    return {
        "docs/config.md": "\n".join(lines) + "\n",
        "workflow/schemas/config.schema.json": json.dumps(RunSettings.model_json_schema(), indent=2) + "\n",
    }


def _rows(section: type[Section], prefix: str) -> Iterator[str]:
    for name, field in section.model_fields.items():
        if field.description:
            yield f"| `{prefix}{name}` | {_default_of(field)} | {' '.join(field.description.split())} |"
        for inner, infix in _sections_within(field.annotation, ""):
            yield from _rows(inner, f"{prefix}{name}{infix}.")


def _default_of(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    default = field.get_default(call_default_factory=True)
    return "" if isinstance(default, Section) else f"`{json.dumps(to_jsonable_python(default))}`"


def _sections_within(annotation: Any, infix: str) -> Iterator[tuple[type[Section], str]]:
    if isinstance(annotation, type) and issubclass(annotation, Section):
        yield annotation, infix
    container = {dict: ".NAME", list: "[]"}.get(get_origin(annotation), "")
    for argument in get_args(annotation):
        yield from _sections_within(argument, infix + container)


if __name__ == "__main__":
    for path, text in generated_files().items():
        write_text(project_root() / path, text)
