"""Write the tables, the plot and the record, and copy them to the published results."""

import shutil
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from benchmarks.findings import Findings
from benchmarks.machine import hardware
from topicweft.reproduce.tables import write_table
from topicweft.runtime.files import atomic_path

PUBLISHED = Path("results/published/benchmark")


def write_findings(findings: Findings, folder: Path) -> list[Path]:
    machine = "Measured on {processor}, {cores} cores, {memory_gb} GB, {platform}.".format(**hardware())
    written = findings.draw(folder) if findings.draw else []
    for table in findings.tables:
        paths = [folder / f"{table.name}.{suffix}" for suffix in ("csv", "md", "tex")]
        write_table(pd.DataFrame(table.rows, dtype=object), paths, table.caption, [*table.notes, machine])
        written += paths
    return written


def publish(paths: Iterable[Path]) -> None:
    for path in paths:
        with atomic_path(PUBLISHED / path.name) as temporary:
            shutil.copyfile(path, temporary)
