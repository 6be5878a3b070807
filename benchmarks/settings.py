"""What a run measures, and on what."""

from dataclasses import dataclass, field
from pathlib import Path

PREPARED = Path("results/paper")
_PEER_MINUTES: dict[str, float] = {"topica": 30, "topica-random": 8, "topica-svi": 3, "tomotopy": 4}


@dataclass(frozen=True)
class Settings:
    prepared: Path = PREPARED
    output: Path = Path("results/benchmark")
    documents: int | None = None  # a cap, for trying the benchmark out
    topics: int = 100
    structure_topics: int = 20
    threads: int = 2
    repeats: int = 1
    peer_minutes: dict[str, float] = field(default_factory=_PEER_MINUTES.copy)

    @property
    def text(self) -> Path:
        return self.prepared / "corpora/phrases/newsgroups.jsonl"

    @property
    def encoded(self) -> Path:
        return self.prepared / "phrases/newsgroups.npz"

    def at_most(self, documents: int) -> int:
        return min(documents, self.documents or documents)
