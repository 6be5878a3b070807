"""What programs written against a release may use. Lines may be added to released_surface.txt, and never removed.

`python -m tests.test_released_surface` prints today's surface. The list leaves out scikit-learn's metadata routing,
which is that library's to change.
"""

import inspect
import subprocess
import sys
from pathlib import Path

import typer

import topicweft
from topicweft.cli import app
from topicweft.reproduce.config import RunSettings

ROOT = Path(__file__).parent.parent
RELEASED = Path(__file__).with_name("released_surface.txt")


def arguments(name, function):
    yield f"python {name}"
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.name != "self" and parameter.kind is not parameter.VAR_KEYWORD:
            position = "" if parameter.kind is parameter.KEYWORD_ONLY else f" at {place}"
            default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
            yield f"python {name}({parameter.name}{position}{default})"


def python_surface():
    for name in topicweft.__all__:
        value = getattr(topicweft, name)
        if name.endswith("Error"):
            yield f"python {name}"
            continue
        yield from arguments(name, value)
        for member, held in inspect.getmembers(value) if inspect.isclass(value) else ():
            if not member.startswith("_") and inspect.isfunction(held):
                yield from arguments(f"{name}.{member}", held)
            elif not member.startswith("_") and isinstance(held, property):
                yield f"python {name}.{member}"


def command_surface(command, name):
    yield f"command {name}"
    positional = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
    for place, parameter in enumerate(positional):
        yield f"command {name} argument {place}" + " required" * parameter.required
    for parameter in command.params:
        for flag in parameter.opts if parameter not in positional else ():
            yield f"command {name} {flag}" + " VALUE" * (not parameter.is_flag) + " required" * parameter.required
    for word, inner in getattr(command, "commands", {}).items():
        yield from command_surface(inner, f"{name} {word}")


def config_surface():
    schema = RunSettings.model_json_schema()

    def keys(node, path):
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rpartition("/")[2]]
        for name, inner in node.get("properties", {}).items():
            yield f"config {path}{name}"
            yield from keys(inner, f"{path}{name}.")
        for inner in node.get("anyOf", ()):
            yield from keys(inner, path)
        for inner in (node.get("additionalProperties"), node.get("items"), *node.get("patternProperties", {}).values()):
            if isinstance(inner, dict):
                yield from keys(inner, f"{path}*.")

    return keys(schema, "")


def rule_surface():
    command = [sys.executable, "-m", "snakemake", "--list-rules", "--nolock", "--quiet", "host"]
    listing = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    return [f"rule {line.split()[0]}" for line in listing.stdout.splitlines() if line[:1].isalpha()]


def surface():
    commands = command_surface(typer.main.get_command(app), "topicweft")
    return {*python_surface(), *commands, *config_surface(), *rule_surface()}


def test_all_that_was_released_is_still_there():
    released = set(RELEASED.read_text(encoding="utf-8").splitlines())
    assert {line.split()[0] for line in released} == {"python", "command", "config", "rule"}
    assert sorted(released - surface()) == []


if __name__ == "__main__":
    print(*sorted(surface()), sep="\n")
