"""What a paper's claims are judged by."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from topicweft.reproduce.datasets.facts import CorpusFacts
from topicweft.reproduce.scores.leads import Scores


class Measure(NamedTuple):
    title: str
    lacking: str = "The run has no such score."  # why a corpus may be without it
    lower_is_better: bool = False
    made_up: bool = False  # it is taken on PLANTED, and not on the run's corpora


PLANTED = "planted data"  # no corpus has a space in its name


@dataclass
class Evidence:
    """`ours` is keyed by measure and corpus, `theirs` by measure and the paper's corpus, and both then by row."""

    corpora: dict[str, CorpusFacts]
    measures: dict[str, Measure]
    titles: dict[str, str]  # of models, and of the conditions that follow a slash
    ours: dict[tuple[str, str], dict[str, Scores]] = field(default_factory=lambda: defaultdict(dict))
    theirs: dict[tuple[str, str | None], dict[str, float]] = field(default_factory=lambda: defaultdict(dict))

    def title(self, row: str | float) -> str:
        if not isinstance(row, str):
            return f"{row:g}"
        model, *conditions = (self.titles.get(part, part) for part in row.split("/"))
        return model + "".join(f" ({condition})" for condition in conditions)
