"""An edited model in every command."""

import io
import json

import pandas as pd
import pytest

from tests.invented import shop_table, small_model


@pytest.fixture(scope="module", params=["phrasectm-plus", "strtm-plus"])
def folder(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    shop_table(90).to_csv(folder / "in.csv", index=False)
    small_model(request.param, 5).fit(folder / "in.csv").save(folder / "old")
    return folder


@pytest.fixture
def run(run, folder):
    if not (folder / "new").exists():
        run("edit old in.csv -o merged --merge 0,1")
        run("edit merged in.csv -o new --split 0 --drop 3 --theme Most=0 --theme Most=1")
    return run


def table(text):
    return pd.read_csv(io.StringIO(text))


def test_topics_shows_the_edits_and_the_themes(run):
    described = json.loads(run("topics new --json"))
    assert described["edits"] == [{"merge": [[0, 1]]}, {"drop": [3], "split": [0], "theme": {"Most": [0, 1]}}]
    assert described["themes"] == {"Most": [0, 1, 3]}
    themes, topics = json.loads(run("topics new --json --themes"))["topics"], described["topics"]
    assert [theme["name"] for theme in themes] == ["Most", topics[2]["name"]]
    assert themes[0]["share"] == pytest.approx(sum(topics[number]["share"] for number in (0, 1, 3)))
    assert "Most: 0, 1, 3" in run("topics new")
    run("topics new --rename 2=Alone")
    assert list(table(run("infer new in.csv --themes --names"))) == ["id", "status", "Most", "Alone"]


@pytest.mark.parametrize(
    ("line", "column"), [("compare new in.csv --by shop", "share"), ("effects new in.csv --formula shop", "estimate")]
)
def test_a_theme_sums_its_topics(run, line, column):
    topics, themes = table(run(line)), table(run(f"{line} --themes"))
    parts = topics[topics["topic_number"] != 2].groupby("group" if "group" in topics else "term", sort=False)[column]
    assert themes[themes["topic"] == "Most"][column].tolist() == pytest.approx(parts.sum().tolist(), abs=1e-3)


@pytest.mark.parametrize("flag", ["", "--themes"])
def test_figures_and_the_page(run, folder, flag):
    for kind in "topics", "graph", "groups --by shop":
        run(f"plot new in.csv --kind {kind} -o figure.svg {flag}")
        assert ("Most" in (folder / "figure.svg").read_text()) == bool(flag)
    for source in "", "in.csv --formula shop":
        run(f"report new {source} -o page.html {flag}")
        assert ('"name":"Most"' in (folder / "page.html").read_text()) >= bool(flag)


def test_the_other_commands(run):
    assert set(table(run("annotate new in.csv"))["topic_number"].dropna()) <= {0, 1, 2, 3}
    assert len(table(run("changes new in.csv --formula date"))) == 4
    assert run("extract new in.csv --topic 3").count("\n") > 5
    assert "sentence [" in run("topics new --examples in.csv --pyldavis arrays.json")
    if "transitions" in json.loads(run("topics new --json")):
        assert run("order new in.csv") == run("order old in.csv")
        assert table(run("annotate new in.csv --to-label 2"))["id"].nunique() == 2
    else:
        assert len(json.loads(run("evaluate new in.csv --json"))["topics"]) == 4


def test_mistakes_are_explained(run, folder):
    assert "NAME=TOPICS" in run("edit old in.csv -o bad --theme Health", fails=True)
    assert "two or more" in run("edit old in.csv -o bad --merge 1 --merge 2", fails=True)
    assert "also an input" in run("edit old in.csv -o old --drop 1", fails=True)
    assert "no themes" in run("infer old in.csv --themes", fails=True)
    assert not (folder / "bad").exists()
