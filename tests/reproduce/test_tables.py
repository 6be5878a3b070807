import csv
import io

import pandas as pd

from topicweft.io.spreadsheets import to_csv
from topicweft.reproduce.tables import to_latex, to_markdown

FORMULAS = ["=CMD()", "+1+1", "-2+3", "@SUM(A1)", " =1", "\t=1"]


def test_a_formula_stays_text_in_a_csv():
    table = pd.DataFrame({"text": [*FORMULAS, "-12", "a\rb, c"], "score": -0.5})
    rows = list(csv.DictReader(io.StringIO(to_csv(table), newline="")))
    assert [row["text"] for row in rows] == [*(f"'{text}" for text in FORMULAS), "-12", "a\rb, c"]
    assert {row["score"] for row in rows} == {"-0.5"}


def test_markup_stays_text_in_latex_and_markdown():
    table = pd.DataFrame({"text": [r"$x_1$ & 5% \input{x} <b>|"]})
    assert r"\$x\_1\$ \& 5\% \textbackslash{}input\{x\}" in to_latex(table)
    assert r"| \$x\_1\$ \& 5% \\input{x} \<b\>\| |" in to_markdown(table)


def test_a_spread_joins_its_mean():
    table = pd.DataFrame({"tau": [0.5, 0.25], "tau_sd": [0.0123, None], "documents": [1200, 3]})
    assert to_markdown(table).splitlines() == [
        "| tau | documents |",
        "| --- | --- |",
        "| 0.500 ± 0.012 | 1,200 |",
        "| 0.250 | 3 |",
    ]
