"""The commands, and how they report. Each imports the library only when it runs, so that `--help` is quick."""

import logging
import os
import signal
import sys
from typing import Annotated

import typer

from topicweft import __version__
from topicweft.cli import apply, describe, edit, findings, fit, reproduce
from topicweft.errors import TopicweftError
from topicweft.kernels.simd.interrupts import relay_interrupts
from topicweft.runtime.processes import using_processes
from topicweft.runtime.progress import show_progress
from topicweft.runtime.startup import start_command

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(reproduce.reproduce)
app.command()(describe.inspect)
app.add_typer(fit.app, name="fit")
app.command()(describe.topics)
app.command()(edit.edit)
app.command()(apply.annotate)
app.command()(apply.evaluate)
app.command()(apply.order)
app.command()(apply.infer)
app.command()(findings.effects)
app.command()(findings.compare)
app.command()(findings.changes)
app.command()(findings.extract)
app.command()(findings.plot)
app.command()(findings.report)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"topicweft {__version__}")
        raise typer.Exit


@app.callback()
def _topicweft(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Find the parts of documents (strTM) and their subjects in phrases (PhraseCTM), or reproduce both papers."""


class _Messages(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return ("warning: " if record.levelno >= logging.WARNING else "") + record.getMessage()


def run() -> None:
    start_command()
    handler = logging.StreamHandler()
    handler.setFormatter(_Messages())
    logging.getLogger("topicweft").addHandler(handler)
    logging.getLogger("topicweft").setLevel(logging.INFO)
    # Unwind as on Ctrl-C, so that no temporary file is left behind.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        with relay_interrupts(), show_progress(), using_processes(None):
            app(prog_name="topicweft")
    except TopicweftError as error:
        sys.exit(f"error: {error}")
    except MemoryError:
        sys.exit("error: out of memory; try fewer topics or fewer documents")
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python fails again as it flushes
        sys.exit(f"error: {error}")
