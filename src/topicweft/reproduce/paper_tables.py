"""Each table in its paper's own rows and columns, for one corpus. The figures are cut from the full grids."""

from pathlib import Path

import pandas as pd

from topicweft.reproduce.datasets.plan import CorpusFacts, SettledFacts
from topicweft.reproduce.phrasectm.settings import PAPER_ROWS
from topicweft.reproduce.phrasectm.tables import title_of
from topicweft.reproduce.strtm import LABELS, SUPERVISION
from topicweft.reproduce.strtm.tables import model_title
from topicweft.reproduce.tables import read_paper, read_table, write_table

_SCORES = ["accuracy", "recall", "precision"]
# By number: what the table shows, and its columns in the grid.
_STRUCTURE = {
    2: ("divergence from the true transitions", ["kl", "p"]),
    3: ("sentence annotation", _SCORES),
    4: ("sentence annotation", _SCORES),
    5: ("accuracy by structural fitness", ["top", "top_p", "bottom", "bottom_p"]),
}


def _about(facts: CorpusFacts) -> str:
    if not facts.stands_for:
        return f"{facts.title}, which is not a corpus of the paper"
    return f"{facts.title}, a stand-in for the paper's {facts.stands_for}" if facts.stand_in else facts.title


def cut_structure_table(
    grid: Path, table: list[Path], corpus: str, facts: SettledFacts, number: int, outside: list[str]
) -> None:
    subject, measures = _STRUCTURE[number]
    models = [name for name in SUPERVISION if name != "strtm-plus" and (name, number) != ("nb-em", 2)]
    wanted = [*((model_title(name), SUPERVISION[name][0]) for name in models), *((name, LABELS) for name in outside)]
    rows = read_table(grid).query("corpus == @corpus").set_index(["model", "saw"]).loc[wanted].droplevel("saw")
    columns = [name for one in measures for name in (one, f"paper_{one}") if name == one or rows[name].notna().any()]
    shown = rows[columns].reset_index()
    if number == 2:  # the paper's has a column for each model
        shown = rows[columns].T.rename(lambda name: name.replace("_", " ")).reset_index(names="measure")
    notes = [
        "Figures named paper are the authors', on their own corpus. Each model has the supervision that the paper gives"
        f" it. {grid.stem} has the spread over seeds, the fits on equal terms and our own models."
    ]
    write_table(shown, table, f"strTM paper, Table {number}: {subject} on {_about(facts)}", notes)


def cut_npmi_table(
    grid: Path, paper: Path, table: list[Path], corpus: str, facts: SettledFacts, outside: list[str]
) -> None:
    rows = read_table(grid).query("corpus == @corpus").set_index("model")
    ranks = {name: rank for rank, level in enumerate(read_paper(paper)["figure3"]["ranking"], 1) for name in level}
    on_equal_terms = rows.get("own_half_by_probability", rows["headline_by_probability"])
    shown = pd.DataFrame(
        {
            "model": title_of(name),
            "npmi": rows.loc[title_of(as_run), "npmi_by_probability"],
            "npmi_sd": rows.loc[title_of(as_run), "npmi_by_probability_sd"],
            "paper_rank": ranks.get(name),
            "on_equal_terms": on_equal_terms[title_of(name)],
        }
        for name, as_run in (PAPER_ROWS | dict(zip(outside, outside, strict=True))).items()
    )
    shown.insert(3, "rank", shown["npmi"].round(3).rank(ascending=False, method="min").astype(int))
    notes = [
        "Npmi is the paper's measure, with its baselines as it ran them: from a random start, and not tuned. Our copy"
        " of the paper lacks the bars, so paper rank is the ranking in its text, where equal ranks are comparable.",
        "On equal terms, every model has the same choice of starts, TNG is tuned, short topics gain nothing, and the"
        " reference holds no fitted page. The verdicts rest on these two columns.",
    ]
    caption = f"PhraseCTM paper, Figure 3: coherence on {_about(facts)}, with {rows['topics'].iloc[0]} topics"
    write_table(shown.astype({"paper_rank": "Int64"}), table, caption, notes)
