"""The labelling page, and Table 2 from its logs."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from topicweft.analysis.coherence import TOP_TERMS
from topicweft.files import read_json
from topicweft.methods import METHODS
from topicweft.reproduce.labelling import write_labelling_page
from topicweft.reproduce.phrasectm.notes import read_paper
from topicweft.reproduce.scores.labelling import MODELS, Log, labelling_times, plan_study, read_logs, topic_cards
from topicweft.reproduce.tables import write_table

NOT_RUN = "not run: needs human participants"

_CELL = ["group", "model", "corpus"]


def build_page(summaries: list[Path], page: Path, target: int) -> None:
    cards: dict[str, dict[str, Any]] = defaultdict(dict)
    for fit in map(read_json, summaries):
        terms = [topic[:TOP_TERMS] for topic in fit["topics"]]
        cards[fit["corpus"]][fit["model"]] = topic_cards(terms, np.array(fit["correlation"]))
    write_labelling_page(page, plan_study(cards, target))


def labelling_table(logs: list[Path], paper: Path, table: list[Path]) -> None:
    theirs = read_paper(paper)["table2"]
    printed = pd.DataFrame(theirs["rows"])
    printed["paper_minutes"] = printed.pop("minutes").map(str)  # with the paper's own digits
    accepted = read_logs(logs)
    notes = [f"The paper's minutes are the time to {theirs['accurate_labels']} accurate labels, on its own topics."]
    if accepted:
        frame = _mean_times(accepted).merge(printed, on=_CELL, how="left")
        notes += [
            f"Ours are the time to {accepted[0].target} accurate labels in study {accepted[0].study}: the mean, ± one"
            " standard deviation, of the participants who reached that number. An average is of the model's cells.",
        ]
    else:
        frame = printed.assign(minutes=NOT_RUN)[[*_CELL, "minutes", "paper_minutes"]]
        notes.append("There are no accepted logs. docs/phrasectm-protocol.md says how to run the study.")
    if len(logs) > len(accepted):
        notes.append(f"Logs left out because they are not accepted: {len(logs) - len(accepted)}.")
    frame["model"] = [METHODS[model].title for model in frame["model"]]
    write_table(frame, table, "PhraseCTM, Table 2: the minutes that people take to label topics", notes)


def _mean_times(logs: list[Log]) -> pd.DataFrame:
    minutes = labelling_times(logs).groupby(_CELL)["minutes"]
    cells = minutes.agg(participants="size", reached="count", minutes="mean", minutes_sd="std").reset_index()
    averages = cells.groupby("model", as_index=False).agg(
        participants=("participants", "sum"),
        reached=("reached", "sum"),
        minutes=("minutes", lambda means: means.mean(skipna=False)),
    )
    rows = pd.concat([cells, averages.assign(group="average", corpus="all")])
    return rows.sort_values("model", key=lambda models: models.map(MODELS.index), kind="stable")
