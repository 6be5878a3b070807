"""Run someone else's program as a row of a table. Rule files import this, so it stays light."""

import json
import logging
import re
import shlex
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import field_validator

from topicweft.errors import TopicweftError
from topicweft.settings import Section

log = logging.getLogger(__name__)

_PLACE = re.compile(r"\{(\w+)\}")


class OutsideMethod(Section):
    command: str
    """A program and its arguments. It is run without a shell, and must write the file {output}."""

    @field_validator("command")
    @classmethod
    def _has_an_output(cls, command: str) -> str:
        if not any("{output}" in word for word in shlex.split(command)):
            raise ValueError("it must have {output}, the file that the program is to write")
        return command

    def files(self) -> list[str]:
        """Those that the command names, such as its script, whose edits should rerun it."""
        return [word for word in shlex.split(self.command) if len(word) < 250 and Path(word).is_file()]

    def run(self, inputs: dict[str, Iterable[dict[str, Any]]], **values: int) -> list[Any]:
        """Give it each of `inputs` as a JSON Lines file, and return the lines of its output."""
        with tempfile.TemporaryDirectory() as scratch:
            paths = {name: Path(scratch, f"{name}.jsonl") for name in (*inputs, "output")}
            for name, records in inputs.items():
                paths[name].write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
            places = paths | values
            words = [
                _PLACE.sub(lambda one: str(places.get(one[1], one[0])), word) for word in shlex.split(self.command)
            ]
            try:
                done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
                log.info("%s%s", done.stdout, done.stderr)
                if done.returncode:
                    said = done.stderr.strip().rpartition("\n")[2]
                    raise TopicweftError(f"`{self.command}` failed with exit code {done.returncode}: {said}")
                lines = paths["output"].read_text(encoding="utf-8-sig").split("\n")
                return [json.loads(line) for line in lines if line.strip()]
            except OSError as error:
                raise TopicweftError(f"`{self.command}` could not be run, or wrote no output: {error}") from None
            except ValueError as error:
                raise TopicweftError(f"the output of `{self.command}` is not JSON Lines in UTF-8: {error}") from None
