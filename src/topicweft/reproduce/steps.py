"""Describe a job to Snakemake, so that it reruns when its settings or its source change and not otherwise."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from pydantic_core import to_jsonable_python

from topicweft.models.methods import METHODS
from topicweft.runtime.sources import source_hash


def step(function: str, methods: Iterable[str] = (), **settings: Any) -> Callable[[Any], str]:
    """A rule's `step` param. `function` is "module.name" in this package; a setting may be a function of wildcards.

    The result is one string, because Snakemake compares params as sorted values without their names. A setting
    called `method` adds that model's source to the hash, and `methods` names any others that the job fits.
    """

    def describe(wildcards: Any) -> str:
        values = {name: value(wildcards) if callable(value) else value for name, value in settings.items()}
        modules = [f"reproduce.{function.rsplit('.', 1)[0]}"]
        modules += [METHODS[name].module for name in (values.get("method", ""), *methods) if name in METHODS]
        return json.dumps(
            {"function": function, "settings": to_jsonable_python(values), "source": source_hash(*modules)}
        )

    return describe


def named_files(wildcards: Any, input: Any, output: Any) -> str:
    """A rule's `files` param: its named inputs and outputs, which become the function's path arguments."""
    return json.dumps(dict([*input.items(), *output.items()]))


def wildcard(name: str) -> Callable[[Any], str]:
    return lambda wildcards: wildcards[name]
