"""What a part of the benchmark reports."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    rows: Sequence[dict[str, Any]]
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Findings:
    tables: Sequence[Table]
    draw: Callable[[Path], list[Path]] | None = None  # writes figures into a folder
