"""`python -m benchmarks`, from the top of a clone: measure the chosen parts, then report all that is current."""

import argparse
import subprocess
import sys
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

from benchmarks.findings import Findings
from benchmarks.machine import hardware, versions
from benchmarks.parts.ctm import PEERS
from benchmarks.runner import NotMeasuredError, Runner
from benchmarks.settings import PREPARED, Settings
from topicweft.errors import TopicweftError
from topicweft.runtime.files import write_json

_ON_NEWSGROUPS = ("ctm", "samplers", "tng", "strtm")
USUAL_PARTS = ("commands", "subjects", *_ON_NEWSGROUPS)
PARTS = (*USUAL_PARTS, "wikipedia")


def main() -> None:
    options = vars(_parser().parse_args())
    chosen, publishing = options.pop("parts", USUAL_PARTS), options.pop("publish", False)
    if "peer_minutes" in options:
        options["peer_minutes"] = dict(options["peer_minutes"])
    settings = Settings(**options)
    if publishing and settings.documents:
        raise TopicweftError("a run with --documents is a trial, and cannot be published")
    if set(chosen) & set(_ON_NEWSGROUPS):
        prepare(settings)
    runner, findings, failed = Runner(settings.output / "measurements"), {}, []
    for part in sorted(PARTS, key=lambda part: part not in chosen):
        runner.may_measure = part in chosen
        try:
            findings[part] = import_module(f"benchmarks.parts.{part}").run(runner, settings)
        except TopicweftError as error:
            if part in chosen or not isinstance(error, NotMeasuredError):
                print(f"error: {part}: {error}", file=sys.stderr)
                failed.append(part)
    _report({part: findings[part] for part in PARTS if part in findings}, runner, settings, publishing)
    if failed:
        raise TopicweftError(f"these parts failed: {', '.join(failed)}; the same command takes them up again")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks", argument_default=argparse.SUPPRESS)
    add = parser.add_argument
    add("--parts", nargs="*", choices=PARTS, metavar="PART", help=f"measure only these, of {', '.join(PARTS)}")
    add("--peers", nargs="+", type=_peer, dest="peer_minutes", metavar="NAME=MINUTES", help=f"of {', '.join(PEERS)}")
    add("--repeats", type=_positive, metavar="N", help="the fewest times to run each of our fits")
    add("--publish", action="store_true", help="copy the tables, the plot and the record to results/published/")
    add("--prepared", type=Path, metavar="DIR", help=f"a paper run's results, in place of {PREPARED}")
    add("--output", type=Path, metavar="DIR", help=f"in place of {Settings.output}")
    add("--documents", type=_positive, metavar="N", help="for a trial: use no more documents than this")
    add("--topics", type=_positive, metavar="K", help=f"for a trial: in place of {Settings.topics}")
    return parser


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number over 0")
    return int(text)


def _peer(text: str) -> tuple[str, float]:
    name, _, minutes = text.partition("=")
    if name not in PEERS or not minutes.replace(".", "", 1).isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not like topica=30; the peers are {', '.join(PEERS)}")
    return name, float(minutes)


def prepare(settings: Settings) -> None:
    """Have the workflow build 20 Newsgroups and mine its phrases, unless it has already."""
    if settings.text.exists() and settings.encoded.exists():
        return
    if settings.prepared != PREPARED:
        raise TopicweftError(f"--prepared needs both {settings.text} and {settings.encoded}")
    if subprocess.call([sys.executable, "-m", "topicweft", "reproduce", "paper", "--", str(settings.encoded)]):
        raise TopicweftError("the workflow could not prepare 20 Newsgroups")


def _report(findings: dict[str, Findings], runner: Runner, settings: Settings, publishing: bool) -> None:
    from benchmarks import outputs  # late, since a measurement's peak memory starts at ours

    missing = [part for part in USUAL_PARTS if part not in findings]
    tables = [path for each in findings.values() for path in outputs.write_findings(each, settings.output)]
    stated = {name: value for name, value in asdict(settings).items() if not isinstance(value, Path)}
    record = settings.output / "record.json"
    write_json(record, {"hardware": hardware(), "versions": versions(), "settings": stated, "measured": runner.used})
    print(f"The tables are in {settings.output}", file=sys.stderr)
    if publishing:
        outputs.publish(tables if missing else [*tables, record])
        held_back = f", but not the record, which lacks {', '.join(missing)}" if missing else ""
        print(f"Copied them to {outputs.PUBLISHED}{held_back}", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except TopicweftError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("\nStopped. The same command takes the run up again.")
