import json
import shlex
from pathlib import Path

import pandas as pd
import pytest
from openpyxl import load_workbook
from typer.testing import CliRunner

from tests.invented import PARTS, PHRASES, part_of, shop_table
from topicweft import load_model, read_corpus
from topicweft.cli.app import app

N_REVIEWS = len(shop_table())
SENTENCES = ["id", "sentence", "topic", "topic_number", "probability", "status", "text"]
EFFECTS = ["topic_number", "topic", "term", "estimate", "low", "high", "p", "q"]
CORRECTED = ["corrected", "corrected_low", "corrected_high"]


def run(line, stdin=None):
    done = CliRunner().invoke(app, shlex.split(line), stdin, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def fitted(line):
    run(f"fit {line} -o new.model")
    return load_model("new.model")


def table(line):
    run(f"{line} -o out.csv")
    return pd.read_csv("out.csv")


@pytest.fixture(scope="module", autouse=True)
def models(folder):
    run("fit structure reviews.xlsx -o parts.model")
    run("fit phrases reviews.xlsx -o subjects.model -k 3")


def test_inspect():
    summary = json.loads(run("inspect reviews.csv --json"))
    assert set(summary) >= {"documents", "empty_documents", "sentences", "tokens", "top_words", "labels", "reading"}
    assert summary["documents"] == N_REVIEWS


def test_the_reading_options():
    Path("odd.dat").write_text('Umfrage\nnr|was|art\n7|"Schön hier\nGern wieder"|lob\n', encoding="cp1252")
    columns = "--text-column WAS --id-column 1 --label-column art --header-row 2"
    form = "--format csv --separator | --encoding cp1252 --sentence-per-line --language de"
    summary = json.loads(run(f"inspect odd.dat --json {columns} {form}"))
    assert (summary["documents"], summary["sentences"], list(summary["labels"])) == (1, 2, ["lob"])
    assert json.loads(run("inspect reviews.xlsx --sheet 1 --json"))["documents"] == N_REVIEWS
    assert json.loads(run("inspect - --json", stdin="One text.\nAnother text.\n"))["documents"] == 2


@pytest.mark.parametrize(
    ("family", "method"),
    [
        *(("structure", method) for method in ("strtm-plus", "strtm", "htmm", "lperm", "plsa", "nb-em")),
        *(("phrases", method) for method in ("phrasectm-plus", "phrasectm", "phraselda", "tng", "ctm", "lda")),
        ("phrases", "word-ctm"),
    ],
)
def test_every_method(family, method):
    model = fitted(f"{family} reviews.csv --method {method} -k 3 --seed 7 --threads 1 --set max_iter=4")
    assert (model.method, model.n_topics_, model.random_state_, model.max_iter) == (method, 3, 7, 4)
    assert list(table("infer new.model reviews.csv")) == ["id", "status", "topic_0", "topic_1", "topic_2"]


def test_the_options_of_fit():
    assert fitted("structure reviews.csv -k 4 --seed-words seeds.txt").topic_names_[:2] == ["delivery", "verdict"]
    assert fitted("phrases reviews.csv -k 4 --seed-words seeds.txt").topic_names_[:2] == ["delivery", "verdict"]
    assert fitted("structure labelled.jsonl").labels_ == list(PARTS)
    assert fitted("structure labelled.jsonl --no-labels -k 3 --set boilerplate_documents=null").labels_ == []
    assert sorted(fitted("phrases reviews.csv -k 3 --phrases phrases.txt").phrase_list_) == sorted(PHRASES)
    words = fitted("phrases reviews.csv -k 3 --miner builtin --stop-words none --extra-stop-words stop.txt").vocabulary_
    assert "the" in words and {"trail", "ping"}.isdisjoint(words)
    assert fitted("phrases reviews.csv -k 3 --work-dir work --set sample_words=3000").n_topics_ == 3
    assert Path("work/topicweft-fit").is_dir()


def test_choosing_the_number_of_topics():
    assert [row["n_topics"] for row in fitted("phrases reviews.csv -k 2,3").k_evidence_] == [2, 3]
    model = fitted("phrases reviews.csv -k auto --stability 2")
    assert len(model.stability_) == model.n_topics_


def test_topics():
    parts, subjects = (json.loads(run(f"topics {name}.model --json")) for name in ("parts", "subjects"))
    assert set(parts) >= {"topics", "transitions", "start", "end"}
    assert set(subjects) >= {"topics", "correlation", "edges"}
    assert set(parts["topics"][0]) >= {"number", "name", "share", "terms"}
    assert set(subjects["topics"][0]) >= {"terms", "words", "coherence", "exclusivity", "fidelity"}
    run("topics parts.model --rename 0=Opening")
    assert load_model("parts.model").topic_names_[0] == "Opening"
    run("topics subjects.model --examples reviews.csv --pyldavis pyldavis.json")
    assert len(json.loads(Path("pyldavis.json").read_text())["doc_topic_dists"]) == N_REVIEWS


def test_tables_of_results():
    assert list(table("annotate parts.model reviews.csv --no-labels --keep shop")) == [*SENTENCES, "shop"]
    assert list(table("infer subjects.model reviews.csv --no-labels --keep all"))[5:7] == ["shop", "date"]
    first = json.loads(run("order parts.model reviews.csv --no-labels --keep shop").splitlines()[0])
    assert set(first) >= {"id", "order", "sentences", "shop"}
    assert sorted(first["order"]) == list(range(len(first["sentences"])))


@pytest.mark.parametrize(
    ("suffix", "read"),
    [
        ("tsv", pd.read_table),
        ("csv.gz", pd.read_csv),
        ("xlsx", lambda path: pd.read_excel(path, engine="calamine")),
        ("json", pd.read_json),
        ("jsonl", lambda path: pd.read_json(path, lines=True)),
        ("parquet", pd.read_parquet),
    ],
)
def test_the_extension_decides_the_format(suffix, read):
    run(f"infer subjects.model reviews.csv -o shares.{suffix}")
    assert read(f"shares.{suffix}")["status"].tolist() == ["ok"] * N_REVIEWS


def test_labelling_twenty_documents_and_cutting_out_a_part():
    for name, flags in ("label-me.xlsx", "20"), ("check-me.xlsx", "10 --at-random"):
        run(f"annotate parts.model reviews.csv --to-label {flags} -o {name}")
        workbook = load_workbook(name)
        for *_, text, label in workbook.worksheets[0].iter_rows(min_row=2):
            label.value = part_of(text.value)
        workbook.save(name)
    run("fit structure reviews.csv --sentence-labels label-me.xlsx -o labelled.model")
    scores = json.loads(run("evaluate labelled.model reviews.csv --sentence-labels check-me.xlsx --json"))
    assert scores["accuracy"] > 0.9
    run("extract labelled.model reviews.csv --topic verdict -o verdicts.jsonl")
    assert {part_of(sentence) for one in read_corpus("verdicts.jsonl") for sentence in one.sentences} == {"verdict"}
    assert "recommend" in fitted("phrases verdicts.jsonl").vocabulary_


@pytest.mark.parametrize(
    ("flags", "term"),
    [
        ("subjects.model --formula 'shop + bs(date, df=4)' --cluster author", "shop[South]"),
        ("""subjects.model --formula 'C(shop, ref="South") * scale(stars)'""", "shop[North]"),
        ("subjects.model --formula 'cr(date, df=4) + poly(stars, degree=2) + shop'", "shop[South]"),
        ("subjects.model --formula log(stars)", "stars[log]"),
        ("parts.model --formula stars --measure position", "stars"),
    ],
)
def test_effects(flags, term):
    found = table("effects " + flags.replace(".model", ".model reviews.csv"))
    assert set(found) >= {*EFFECTS, *CORRECTED}
    assert term in set(found["term"])


@pytest.mark.parametrize(
    ("line", "start"),
    [
        ("plot subjects.model --kind topics --topic 0 --width 5 -o figure.png", b"\x89PNG"),
        ("plot parts.model --kind graph -o figure.svg", b"<?xml"),
        ("plot parts.model reviews.csv --kind positions -o figure.pdf", b"%PDF"),
        ("plot subjects.model reviews.csv --kind effects --formula shop -o effects.pdf", b"%PDF"),
        ("plot subjects.model reviews.csv --kind trend --formula date -o trend.pdf", b"%PDF"),
        ("report parts.model -o bare.html", b"<!DOCTYPE html>"),
        ("report subjects.model reviews.csv --formula shop --keep stars -o report.html", b"<!DOCTYPE html>"),
    ],
)
def test_figures_and_reports(line, start):
    run(line)
    assert Path(line.split()[-1]).read_bytes().startswith(start)
