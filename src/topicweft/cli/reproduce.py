"""`topicweft reproduce`: run the workflow in the current folder."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from topicweft.errors import TopicweftError
from topicweft.runtime.orphans import tie_to_parent
from topicweft.runtime.sources import project_root

_CONFIGS = {"quick": "config.yaml", "paper": "paper.yaml", "authors": "authors.yaml", "smoke": "smoke.yaml"}


def reproduce(
    arguments: Annotated[
        list[str] | None,
        Argument(
            metavar="[quick|paper|authors|smoke] [-- SNAKEMAKE ARGS]",
            help="quick (the default) takes minutes, paper uses every corpus, authors uses the PhraseCTM author's own, "
            "and smoke only checks that all runs.",
        ),
    ] = None,
    cores: Annotated[int | None, Option("--cores", "-c", min=1, metavar="N", help="Every core by default.")] = None,
    mirror: Annotated[
        Path | None,
        Option(envvar="TOPICWEFT_MIRROR", exists=True, file_okay=False, help="Look for sources in this folder first."),
    ] = None,
) -> None:
    """Reproduce both papers into results/."""
    if sys.platform == "win32":
        raise TopicweftError("the workflow needs Linux or macOS; on Windows, run it under WSL")
    extra = list(arguments or [])
    named = extra.pop(0) if extra and extra[0] in _CONFIGS else None
    run = named or "quick"
    if extra and "--" not in sys.argv:
        raise TopicweftError(
            f"there is no run {extra[0]!r}; choose quick, paper, authors or smoke, and put targets after --"
        )
    environment = {**os.environ, **({"TOPICWEFT_MIRROR": str(mirror.resolve())} if mirror else {})}
    command = _command(named, cores, extra)
    snakemake = subprocess.Popen(command, env=environment, preexec_fn=tie_to_parent())
    try:
        status = snakemake.wait()
    finally:
        snakemake.terminate()  # does nothing once it has ended
        snakemake.wait()
    if status:
        print("The run stopped. The same command takes it up again where it left off.", file=sys.stderr)
        raise Exit(max(status, 1))
    if folder := (_folder_of(command) if extra else Path("results", run)):
        for line in _closing_lines(folder):
            print(line, file=sys.stderr)


def _folder_of(command: list[str]) -> Path | None:
    """The folder of the run that Snakemake was asked for, since a config can rename it. None after a dry run."""
    from snakemake.cli import get_argument_parser, parse_config
    from snakemake.common.configfile import load_configfile

    given, _ = get_argument_parser().parse_known_args(command[command.index("snakemake") + 1 :])
    if given.dryrun:
        return None
    configs = [*map(load_configfile, given.configfile or ()), parse_config(given.config)]
    run = next((config["run"] for config in reversed(configs) if "run" in config), "quick")
    return Path(given.directory or "", "results", run)


def _closing_lines(folder: Path) -> Iterator[str]:
    report = folder / "report.html"
    made = [path.stat().st_mtime for kind in ("tables", "figures") for path in folder.glob(f"{kind}/*")]
    if report.is_file() and report.stat().st_mtime >= max(made, default=0):
        if folder.name == "paper":
            from topicweft.reproduce.comparing import compare_with_published

            yield from compare_with_published(folder, project_root() / "results" / "published")
        yield f"The report is {report.absolute()}"
    elif made:
        yield f"The tables and figures so far are in {folder.absolute()}. A run without targets adds the report."


def _command(run: str | None, cores: int | None, extra: list[str]) -> list[str]:
    """With no run named, the Snakefile takes the user's own config, or else the quick one."""
    root, arguments = project_root(), extra
    if run:  # Snakemake keeps only its last --configfile option, so ours must join the user's
        end = [*extra, "--"].index("--")  # only targets can follow that
        place = next((place for place, word in enumerate(extra[:end]) if word.startswith("--configfile")), end)
        theirs = [word.partition("=")[2] for word in extra[place : place + 1] if "=" in word] + extra[place + 1 : end]
        arguments = [*extra[:place], "--configfile", str(root / "config" / _CONFIGS[run]), *theirs, *extra[end:]]
    # "all" would override a profile's cores, and cap a cluster job's threads at this host's.
    has_profile = any(word.partition("=")[0] == "--profile" for word in extra)
    return [
        *(sys.executable, "-m", "snakemake", "--snakefile", str(root / "workflow" / "Snakefile")),
        *([] if has_profile and not cores else ["--cores", str(cores or "all")]),
        *([] if extra else ["--quiet", "rules", "host"]),
        *("--rerun-incomplete", "--nolock"),  # the workflow holds its own lock
        *arguments,
    ]
