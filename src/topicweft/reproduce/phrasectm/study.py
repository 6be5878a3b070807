"""The labelling study: its offline page, the participants' logs, and Table 2 from those logs."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from jinja2 import Environment, FileSystemLoader
from pydantic import BaseModel, Field, PositiveInt, StrictBool, ValidationError

from topicweft.analysis.coherence import TOP_TERMS
from topicweft.errors import InputError
from topicweft.models.methods import METHODS
from topicweft.reproduce.phrasectm import EDGE_THRESHOLD
from topicweft.reproduce.tables import read_paper, write_table
from topicweft.runtime.files import read_json, write_text

_ASSETS = Path(__file__).with_name("study_assets")


MODELS = ("word-ctm", "phrasectm")
_NEIGHBOURS = 4

NOT_RUN = "not run: needs human participants"

_CELL = ["group", "model", "corpus"]


class Answer(BaseModel):
    topic: int
    label: str  # empty if the topic was skipped
    seconds: Annotated[float, Field(ge=0, allow_inf_nan=False)]
    accurate: StrictBool | None = None  # the experimenter's mark


class Task(BaseModel):
    corpus: str
    model: Literal["word-ctm", "phrasectm"]
    answers: list[Answer]  # in the order given


class Log(BaseModel):
    format: Literal[1]
    study: str
    target: PositiveInt  # the number of accurate labels that is timed
    participant: str
    group: Literal["A", "B"]
    tasks: list[Task]
    accepted: StrictBool = False


def crossed_design(corpora: Sequence[str]) -> list[tuple[str, str, str]]:
    """(group, corpus, model). Group A gets CTM on the first corpus and PhraseCTM on the second, and B the opposite."""
    return [
        (group, corpus, MODELS[(row + column) % 2])
        for row, group in enumerate("AB")
        for column, corpus in enumerate(corpora)
    ]


def topic_cards(terms: Sequence[Sequence[str]], correlation: np.ndarray) -> list[dict[str, Any]]:
    """Each topic's terms, and its strongest neighbours in the topic graph."""
    cards = []
    for number, row in enumerate(correlation):
        ranked = [other for other in np.argsort(-row, kind="stable").tolist() if other != number]
        neighbours = [other for other in ranked[:_NEIGHBOURS] if row[other] > EDGE_THRESHOLD]
        cards.append({"terms": list(terms[number]), "neighbours": neighbours})
    return cards


def plan_study(cards: dict[str, dict[str, list[dict[str, Any]]]], target: int) -> dict[str, Any]:
    """What the page needs, from the cards of each corpus and model. Its id changes with whatever participants see."""
    tasks = [
        {"group": group, "corpus": corpus, "model": model, "topics": cards[corpus][model]}
        for group, corpus, model in crossed_design(list(cards))
    ]
    return {"id": hashlib.sha256(repr((target, tasks)).encode()).hexdigest()[:12], "target": target, "tasks": tasks}


def read_logs(paths: Sequence[Path]) -> list[Log]:
    """The accepted logs. They must come from one page, and from different participants."""
    accepted: dict[Path, Log] = {}
    for path in paths:
        log = _read_log(path)
        if not log.accepted:
            continue
        if any(answer.label and answer.accurate is None for task in log.tasks for answer in task.answers):
            raise InputError(f"{path} is accepted, but not every label in it is marked as accurate or not")
        for other_path, other in accepted.items():
            if log.study != other.study:
                raise InputError(f"{other_path} and {path} come from pages with different topics")
            if log.participant == other.participant:
                raise InputError(f"{other_path} and {path} are both accepted logs of participant {log.participant!r}")
        accepted[path] = log
    return list(accepted.values())


def _read_log(path: Path) -> Log:
    try:
        return Log.model_validate_json(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "the file"
        raise InputError(f"{path} is not a log of the labelling page: {where}: {problem['msg']}") from None


def minutes_to_reach(answers: Sequence[Answer], target: int) -> float:
    """Time spent on wrong labels and skipped topics counts too. NaN if the target was never reached."""
    elapsed = accumulate(answer.seconds for answer in answers)
    times = [seconds for seconds, answer in zip(elapsed, answers, strict=True) if answer.label and answer.accurate]
    return times[target - 1] / 60 if len(times) >= target else np.nan


def labelling_times(logs: Sequence[Log]) -> pd.DataFrame:
    """A row for each task of each participant: `group`, `model`, `corpus`, `minutes`."""
    rows = [
        (log.group, task.model, task.corpus, minutes_to_reach(task.answers, log.target))
        for log in logs
        for task in log.tasks
    ]
    return pd.DataFrame(rows, columns=["group", "model", "corpus", "minutes"])


def build_page(summaries: list[Path], page: Path, target: int) -> None:
    """One HTML file that needs no network."""
    cards: dict[str, dict[str, Any]] = defaultdict(dict)
    for fit in map(read_json, summaries):
        terms = [topic[:TOP_TERMS] for topic in fit["topics"]]
        cards[fit["corpus"]][fit["model"]] = topic_cards(terms, np.array(fit["correlation"]))
    template = Environment(loader=FileSystemLoader(_ASSETS), autoescape=True).get_template("page.html")
    write_text(page, template.render(study=plan_study(cards, target)))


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
