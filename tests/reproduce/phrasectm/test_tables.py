"""From made-up fits, whose scores can be worked out on paper, to the tables."""

import pandas as pd
import pytest

from topicweft.corpus import Corpus, Document
from topicweft.reproduce import figures
from topicweft.reproduce.datasets.plan import DataSettings, corpus_facts
from topicweft.reproduce.phrasectm import scoring, tables
from topicweft.runtime.files import write_json
from topicweft.runtime.sources import project_root

PAPER = project_root() / "config" / "papers" / "phrasectm.yaml"
FACTS = {name: corpus_facts(name, "phrases", DataSettings()) for name in ("newsgroups", "argentina")}
TOGETHER, APART = ["red fox", "grey wolf"], ["red fox", "blue whale"]


def test_figure_3_averages_seeds_and_says_what_cannot_be_compared(tmp_path, monkeypatch):
    reference = tmp_path / "reference.jsonl"
    Corpus([Document("a", ("A red fox.", "A grey wolf.")), Document("b", ("A blue whale.",))]).save(reference)
    Corpus([Document("a", ())]).save(tmp_path / "argentina.jsonl")
    summaries = []
    for corpus in FACTS:
        for model, seed, topic in (("phrasectm", 0, TOGETHER), ("phrasectm", 1, APART), ("word-ctm", 0, TOGETHER)):
            summaries.append(tmp_path / f"{corpus}-{model}-{seed}.json")
            names = {"corpus": corpus, "model": model, "seed": seed, "miner": "builtin", "converged": seed == 0}
            write_json(summaries[-1], {**names, "topics": [topic], "topics_by_probability": [APART]})
    write_json(tmp_path / "outside.json", [TOGETHER, APART, APART, APART])
    passes, read_texts = [], scoring.read_texts
    monkeypatch.setattr(scoring, "read_texts", lambda *arguments: passes.append(arguments) or read_texts(*arguments))
    scores, by_topic, table, text = (tmp_path / name for name in ("s.json", "topics.csv", "t.csv", "t.md"))

    within, outside = [tmp_path / "argentina.jsonl"], [tmp_path / "outside.json"]
    scoring.score_fits(summaries, [reference] * 2, list(FACTS), within, outside, scores, by_topic)
    tables.tabulate_npmi(scores, [], PAPER, [table, text], FACTS, "wikipedia")
    figures.draw_npmi(table, [tmp_path / "figure.png"], FACTS, "wikipedia")

    assert passes == [(reference,), (reference, {"a"})]
    assert pd.read_csv(by_topic).query("model == 'sparsetp'")["npmi"].tolist() == [1, 0, 0, 0]
    rows = pd.read_csv(table, keep_default_na=False)
    assert rows["corpus"].tolist() == ["newsgroups"] * 3 + ["argentina"] * 2
    assert rows["npmi"].tolist() == [0.5, 1, 0.25, 0.5, 1]
    assert rows["npmi_by_probability"].tolist() == [0, 0, 0.25, 0, 0]
    assert rows["npmi_unfitted"].tolist() == ["", "", "", "0", "0"]
    assert rows["headline"].tolist() == pytest.approx([0.5 / 45, 1 / 45, 0.25 / 45, 0, 0])
    assert rows["comparable"].tolist() == [True, False, False, True, False]
    assert rows["converged"].tolist() == ["1 of 2", "1 of 1", "", "1 of 2", "1 of 1"]
    facts = "0.500 ± 0.707", "2 English Wikipedia", "built-in miner", "own corpora: argentina.", "but not the headline"
    for fact in facts:
        assert fact in text.read_text(encoding="utf-8")
    assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")


def test_the_sweeps_gains_are_paired_by_seed(tmp_path):
    shared = {"corpus": "argentina", "topics": 2, "documents": 9, "miner": "builtin", "linked": 0, "diversity": 1}
    points = [(0, None, -8.0), (0, 10, -7.5), (1, None, -6.0), (1, 10, -5.5)]
    rows = [
        {"seed": seed, "kappa": kappa, "threshold": kappa and 0.4, "completion": score, "npmi_padded": -score}
        for seed, kappa, score in points
    ]
    write_json(tmp_path / "sweep.json", [{**shared, **row, "converged": True} for row in rows])
    tables.tabulate_link_sweep([tmp_path / "sweep.json"], [tmp_path / "table.csv"], FACTS)
    without, linked = pd.read_csv(tmp_path / "table.csv").to_dict("records")
    assert without["completion"] == -7
    assert pd.isna(without["completion_gain"])
    gains = [linked[name] for name in ("completion_gain", "completion_gain_sd", "npmi_gain")]
    assert gains == pytest.approx([0.5, 0, -0.5])
