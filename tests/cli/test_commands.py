"""The installed command, as a user runs it."""

import csv
import io
import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from tests.invented import PHRASES, part_of, reviews, small_model
from topicweft import Corpus, load_model

COMMAND = Path(sys.executable).with_name("topicweft")
CORPUS = reviews()
ROWS = [*((d.id, d.text) for d in CORPUS), ("blank", ""), ("=odd", "=CMD() quokka")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my files")
    with (folder / "in.csv").open("w", newline="", encoding="cp1252") as file:
        csv.writer(file, delimiter=";").writerows([("ID", "Review"), *ROWS])
    for family, flags in ("structure", []), ("phrases", ["--miner", "builtin"]):
        done = subprocess.run(
            [COMMAND, "fit", family, "in.csv", "-o", f"{family}.model", "-k", "3", *flags],
            cwd=folder,
            capture_output=True,
            text=True,
        )
        assert (done.returncode, done.stdout) == (0, ""), done.stderr
        assert ", converged in" in done.stderr
    return folder


def read_rows(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_help_imports_nothing_heavy():
    done = subprocess.run([sys.executable, "-X", "importtime", COMMAND, "--help"], capture_output=True, text=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "annotate" in done.stdout
    assert "typer" in imported
    assert not imported & {"numpy", "pandas", "numba", "pydantic", "snakemake"}


def test_inspect(run):
    summary = json.loads(run("inspect in.csv --json"))
    assert summary["documents"] == len(ROWS)
    assert summary["sentences"] == sum(len(document.sentences) for document in CORPUS) + 1
    assert "the" not in summary["top_words"]
    assert summary["reading"]["separator"] == ";"
    assert CORPUS[0].sentences[0] in run("inspect in.csv")


@pytest.mark.parametrize(("family", "matrix"), [("structure", "transitions"), ("phrases", "correlation")])
def test_topics_annotate_and_infer_agree(run, family, matrix):
    described = json.loads(run(f"topics {family}.model --json"))
    assert [topic["number"] for topic in described["topics"]] == [0, 1, 2]
    assert [len(row) for row in described[matrix]] == [3, 3, 3]
    sentences = read_rows(run(f"annotate {family}.model in.csv"))
    named = {(int(row["topic_number"]), row["topic"]) for row in sentences if row["status"] == "ok"}
    assert named == {(topic["number"], topic["name"]) for topic in described["topics"]}
    assert sentences[-1]["text"] == "'=CMD() quokka"
    documents = read_rows(run(f"infer {family}.model in.csv"))
    assert [row["status"] for row in documents] == ["ok"] * len(CORPUS) + ["empty", "unknown-words"]


@pytest.mark.parametrize("command", ["annotate", "infer", "order"])
def test_kept_columns_go_with_their_documents(run, command):
    with Path("more.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [("id", "zip", "price", "text"), *((n, f"00{n}", f"{n}234567.5", ROWS[-n][1]) for n in (1, 2, 3))]
        )
    run(f"{command} structure.model more.csv --keep all --keep id -o kept.csv")
    rows = read_rows(Path("kept.csv").read_text())
    assert {(row["id"], row["zip"], row["price"], row["input_id"]) for row in rows} == {
        (n, f"00{n}", f"{n}234567.5", n) for n in "123"
    }
    assert "choose from 'id', 'zip'" in run(f"{command} structure.model more.csv --keep nope", fails=True)


def test_order_mends_a_reversed_document_from_standard_input(folder):
    sentences = reviews(1, seed=5)[0].sentences[::-1]
    record = json.dumps({"id": "x", "sentences": sentences})
    done = subprocess.run(
        [COMMAND, "order", folder / "structure.model", "-"], input=record, capture_output=True, text=True, check=True
    )
    answer = json.loads(done.stdout)
    assert answer["sentences"] == [sentences[number] for number in answer["order"]]
    assert answer["order"][0] > answer["order"][-1]


def test_rename_examples_and_pyldavis(run, folder):
    (folder / "copy.model").write_bytes((folder / "phrases.model").read_bytes())
    shown = run("topics copy.model --rename 1=Mine --examples in.csv --pyldavis vis.json")
    assert "1  Mine" in shown
    assert "document [r" in shown
    assert load_model("copy.model").topic_names_[1] == "Mine"
    assert len(json.loads(Path("vis.json").read_text())["doc_lengths"]) == len(CORPUS)


def test_own_phrases_auto_and_stability(run):
    Path("phrases.txt").write_text("\n".join(PHRASES[:9]))
    run("fit phrases in.csv -o own.model --phrases phrases.txt -k 2,3 --stability 1")
    described = json.loads(run("topics own.model --json"))
    assert {term["term"] for topic in described["topics"] for term in topic["terms"]} <= set(PHRASES[:9])
    assert [row["chosen"] for row in described["k_evidence"]] == [False, True]
    assert all(0 < topic["stability"] <= 1 for topic in described["topics"])


def test_a_seeded_phrase_model_is_evaluated_without_labels(run):
    Path("subjects.txt").write_text("bikes: mountain bike, trail\n")
    run("fit phrases in.csv -o steered.model -k 3 --seed-words subjects.txt")
    scores, lines = json.loads(run("evaluate steered.model in.csv --json")), run("evaluate steered.model in.csv")
    assert lines.splitlines()[1].split()[-2:] == [f"{scores['topics'][0]['fidelity']:.2f}", "bikes"]
    assert lines.splitlines()[-1].split()[:2] == ["mean", f"{scores['coherence']:.2f}"]


def test_seed_words_name_and_steer_topics(run):
    Path("seeds.txt").write_text("verdict: recommend, stars\nbuying: ordered, paid\n")
    run("fit structure in.csv -o seeded.model -k 3 --seed-words seeds.txt")
    rows = read_rows(run("annotate seeded.model in.csv"))
    firsts = [row["topic"] for row in rows if row["sentence"] == "0" and row["status"] == "ok"]
    assert firsts.count("buying") > 0.9 * len(firsts)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fit structure missing.csv -o m", "missing.csv"),
        ("fit structure in.csv -o in.csv", "also an input"),
        ("infer structure.model . -o m", "inside the input folder"),
        ("fit structure in.csv -o . ", "folder"),
        ("fit structure in.csv -o m -k many", "-k takes"),
        ("fit structure in.csv -o m --method lda", "--method lda"),
        ("fit structure in.csv -o m --set max_itr=3", "did you mean 'max_iter'"),
        ("fit structure in.csv -o m --text-column nope", "Review"),
        ("fit phrases in.csv -o m --miner builtin --phrases in.csv", "not both"),
        ("annotate in.csv in.csv", "not a topicweft model"),
        ("order phrases.model in.csv", "fit structure"),
        ("annotate phrases.model in.csv --to-label 3 -o m", "fit structure"),
        ("annotate structure.model in.csv --at-random -o m", "needs --to-label"),
        ("evaluate structure.model in.csv", "--sentence-labels"),
        ("topics phrases.model --rename 9=x", "no topic 9"),
        ("reproduce quik", "no run 'quik'"),
    ],
)
def test_bad_input_names_its_cause(run, line, cause):
    assert cause in run(line, fails=True)
    assert not Path("m").exists()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_a_message_and_not_a_traceback(folder):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [COMMAND, "inspect", "in.csv"], cwd=folder, stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1] == "error: [Errno 28] No space left on device"


@pytest.mark.parametrize("command", ["fit structure", "fit phrases --miner builtin"])
def test_a_fit_in_a_work_folder_resumes_and_refuses_what_it_cannot_do(run, command, tmp_path):
    line = f"{command} in.csv --work-dir {tmp_path}/work -o {tmp_path}/"
    run(f"{line}first -k 3")
    run(f"{line}again -k 3")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "again").read_bytes()
    assert load_model(tmp_path / "first").n_topics_ == 3
    assert "differs in its n_topics" in run(f"{line}other -k 4", fails=True)
    assert "differs in its input" in run(f"{line}other -k 3 --text-column ID", fails=True)
    assert "makes one fit" in run(f"{line}other -k auto", fails=True)
    assert "makes one fit" in run(f"{line}other --stability 2", fails=True)
    assert "--work-dir" in run(f"{command} in.csv -o other --scheduler tcp://127.0.0.1:1", fails=True)


def test_the_labelling_loop_in_a_workbook(run, tmp_path, caplog):
    book, taught = tmp_path / "label-me.xlsx", tmp_path / "taught.model"
    run(f"annotate structure.model in.csv --to-label 8 --keep ID -o {book}")
    workbook = openpyxl.load_workbook(book)
    sheet = workbook.active
    assert next(sheet.values) == ("id", "sentence", "topic", "text", "label", "input_ID")
    (offer,) = sheet.data_validations.dataValidation
    assert (str(offer.sqref), offer.formula1) == (f"E2:E{sheet.max_row}", "labels!$A$1:$A$3")
    assert not offer.showErrorMessage
    assert [name for (name,) in workbook["labels"].values] == load_model("structure.model").topic_names_
    assert (sheet.freeze_panes, sheet["D2"].alignment.wrap_text) == ("A2", True)
    for name, _, _, text, label, kept in sheet.iter_rows(min_row=2):
        assert (label.value, kept.value) == (None, name.value)
        label.value = part_of(text.value)
    workbook.save(book)
    assert "would be lost" in run(f"annotate structure.model in.csv --to-label 8 -o {book}", fails=True)

    run(f"fit structure in.csv --sentence-labels {book} -o {taught}")
    rows = read_rows(run(f"annotate {taught} in.csv --to-label 12 --at-random"))
    pd.DataFrame([row | {"label": part_of(row["text"])} for row in rows]).to_csv(tmp_path / "check.csv")
    scores = json.loads(run(f"evaluate {taught} in.csv --sentence-labels {tmp_path}/check.csv --json"))
    assert (scores["documents"], scores["documents_in_fit"], scores["accuracy"]) == (12, 0, 1)
    assert re.search(
        r"(?m)^verdict +1\.00 \(0\.\d\d to 1\.00\)", run(f"evaluate {taught} in.csv --sentence-labels {book}")
    )
    assert "the labels of 8 of these 8 documents" in caplog.text


@pytest.mark.parametrize("command", ["annotate", "infer", "order"])
def test_using_the_documents_own_labels_is_said_and_can_be_refused(run, command, tmp_path, caplog):
    corpus = reviews(20, labelled=True)
    small_model("strtm-plus").fit(corpus).save(tmp_path / "m")
    Corpus(replace(one, labels=("trial",)) for one in corpus).save(tmp_path / "labelled.jsonl")
    corpus.without_labels().save(tmp_path / "plain.jsonl")
    line = f"{command} {tmp_path}/m {tmp_path}/"
    plain = run(f"{line}plain.jsonl")
    assert run(f"{line}labelled.jsonl --no-labels") == plain
    assert "--no-labels" not in caplog.text
    assert run(f"{line}labelled.jsonl") != plain
    assert "using the labels of 20 documents" in caplog.text
