"""Figures 2 and 3 of the strTM paper, drawn from saved results."""

from pathlib import Path

import numpy as np
import pandas as pd

from topicweft.files import read_json
from topicweft.report.transition_graph import draw_transition_graph
from topicweft.reproduce.datasets.facts import CorpusFacts
from topicweft.reproduce.strtm.summaries import Corpora, model_title
from topicweft.reproduce.tau_histograms import draw_tau_histograms


def draw_graph(graph: Path, figure: list[Path], model: str, facts: CorpusFacts) -> None:
    saved = read_json(graph)
    chain = [None if saved[name] is None else np.array(saved[name]) for name in ("start", "end")]
    remarks = ["from document labels" if saved["names"] else "without labels"] + ["not converged"] * (
        not saved["converged"]
    )
    title = f"{model_title(model)} on {_corpus_title(facts)}, {', '.join(remarks)}"
    draw_transition_graph(figure, saved["names"], saved["terms"], np.array(saved["transitions"]), *chain, title=title)


def draw_histograms(table: Path, histograms: Path, figure: list[Path], corpora: Corpora) -> None:
    summary, bars = (pd.read_csv(path, converters={"corpus": str}) for path in (table, histograms))
    draw_tau_histograms(figure, summary, bars, {name: _corpus_title(facts) for name, facts in corpora.items()})


def _corpus_title(facts: CorpusFacts) -> str:
    return f"{facts.title} (a stand-in for the paper's {facts.stands_for})" if facts.stand_in else facts.title
