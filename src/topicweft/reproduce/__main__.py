"""Run one workflow job: `python -m topicweft.reproduce FUNCTION STEP FILES THREADS LOG`. STEP and FILES are JSON."""

import inspect
import json
import logging
import os
import signal
import sys
import time
from importlib import import_module

from pydantic import validate_call

from topicweft.errors import TopicweftError
from topicweft.runtime.orphans import end_with_parent
from topicweft.runtime.startup import start_command

log = logging.getLogger("topicweft")


def main(full_name: str, step_json: str, files_json: str, threads: str, log_path: str) -> int:
    logging.basicConfig(filename=log_path, filemode="w", encoding="utf-8", format="%(levelname)s %(message)s")
    logging.captureWarnings(True)
    log.setLevel(logging.INFO)
    step = json.loads(step_json)
    log.info("%s %s", full_name, step["settings"])
    started = time.monotonic()
    try:
        module, name = full_name.rsplit(".", 1)
        if module != step["module"]:
            raise TopicweftError(f"the rule runs {full_name}, but would rerun on edits to {step['module']}")
        function = getattr(import_module(f"topicweft.reproduce.{module}"), name)
        arguments = {**json.loads(files_json), **step["settings"]}
        if "threads" in inspect.signature(function).parameters:
            arguments["threads"] = threads
        validate_call(function)(**arguments)  # turns JSON into the paths and settings that it is annotated with
    except TopicweftError as error:
        log.error("%s", error)
        print(f"error: {error}", file=sys.stderr)
        return 1
    except Exception:
        log.exception("the job failed")
        raise
    log.info("done in %.1f s", time.monotonic() - started)
    return 0


if __name__ == "__main__":
    start_command()
    end_with_parent(os.getppid())
    try:
        sys.exit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
