"""Describe a job to Snakemake, so that it reruns when its settings or its code change and not otherwise."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from pydantic_core import to_jsonable_python

from topicweft.models.methods import METHODS
from topicweft.runtime.sources import code_hash


def step(module: str, methods: Iterable[str] = (), **settings: Any) -> Callable[[Any], str]:
    """A rule's `step` param. `module` has the rule's function. A setting may be a function of wildcards.

    The result is one string, because Snakemake compares params as sorted values without their names. A setting
    called `method` adds that model's code to the hash, and `methods` names any others that the job fits.
    """

    def describe(wildcards: Any) -> str:
        values = {name: value(wildcards) if callable(value) else value for name, value in settings.items()}
        modules = [f"reproduce.{module}"]
        modules += [METHODS[name].module for name in (values.get("method", ""), *methods) if name in METHODS]
        return json.dumps({"module": module, "settings": to_jsonable_python(values), "code": code_hash(*modules)})

    return describe


def named_files(wildcards: Any, input: Any, output: Any) -> str:
    """A rule's `files` param: its named inputs and outputs, which become the function's path arguments."""
    return json.dumps(dict([*input.items(), *output.items()]))


def wildcard(name: str) -> Callable[[Any], str]:
    return lambda wildcards: wildcards[name]
