"""Labels as people really save them."""

import csv
import io
import json

import pandas as pd
import pytest

from tests.invented import PARTS, reviews, small_model
from topicweft import Corpus, Document, TopicweftError
from topicweft.cli.output import emit_table
from topicweft.models.sentence_labels import SentenceLabels, holds_labels, label_names

CORPUS = Corpus(
    [
        Document("007", ("The café\u2019s terrace is sunny.", "-Rent is $1,200.", "Call us.")),
        Document(" =b", ("No pets, sorry.",)),
        Document("12", ("3/4",)),
    ]
)
HEADER = ["id", "sentence", "topic", "text", "label"]
ROWS = [
    ["007", 0, "x", CORPUS[0].sentences[0], "features"],
    ["007", 1, "x", CORPUS[0].sentences[1], "rent, fees"],
    ["007", 2, "x", CORPUS[0].sentences[2], None],
    [" =b", 0, "x", CORPUS[1].sentences[0], "-pets"],
    ["12", 0, "x", CORPUS[2].sentences[0], "1"],
]
EXPECTED = [("features", "rent, fees", "other"), ("-pets",), ("1",)]
TABLE = pd.DataFrame(ROWS, columns=HEADER)


def labels_from(given, corpus=CORPUS):
    return [one.sentence_labels for one in SentenceLabels.read(given).attach(corpus)]


def as_csv(rows=ROWS, header=HEADER, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows([header, *rows])
    return file.getvalue()


@pytest.mark.parametrize("form", ["csv", "tsv", "xlsx", "json", "jsonl", "parquet", "csv.gz"])
def test_every_format_that_we_write_reads_back(tmp_path, form, caplog):
    path = tmp_path / f"labels.{form}"
    emit_table(TABLE.assign(label=None), path, labels=["features"])
    assert not holds_labels(path)
    emit_table(TABLE, path, labels=["a label of very many words, longer than all of the text"] * 20)
    assert labels_from(path) == EXPECTED
    assert holds_labels(path)
    assert not caplog.text


SAVED = {
    "semicolons, in Windows' encoding": as_csv(delimiter=";").encode("cp1252"),
    "Unicode text": as_csv(delimiter="\t").encode("utf-16"),
    "with a byte order mark": as_csv().encode("utf-8-sig"),
    "opened in the wrong encoding": as_csv().encode().decode("cp1252").encode("utf-8-sig"),
    "saved without its accents": as_csv().encode("ascii", "replace"),
    "sorted, with empty rows": as_csv([*ROWS[::-1], [""] * 5, [""] * 5]).encode(),
    "with a title and a new header": (
        "My labels\n\n" + as_csv(header=["ID", "Sentence ", "a", "Text", "LABEL"])
    ).encode(),
    "with only what is needed": as_csv(
        [(a, f"{b}.0", c) for a, b, *_, c in ROWS], ["id", "sentence", "label"]
    ).encode(),
    "with a text made a date": as_csv().replace("3/4", "03/04/2024").encode(),
    "with stray spaces": as_csv([[*row[:4], f" {row[4] or ''} "] for row in ROWS]).encode(),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_that_a_spreadsheet_saved_gives_the_same_labels(tmp_path, how):
    (tmp_path / "labels.csv").write_bytes(SAVED[how])
    assert labels_from(tmp_path / "labels.csv") == EXPECTED


def test_other_forms_of_labels(tmp_path):
    labelled = SentenceLabels.read(TABLE).attach(CORPUS)
    labelled.save(tmp_path / "corpus.jsonl")
    records = json.loads(TABLE.to_json(orient="records"))
    for given in labelled, tmp_path / "corpus.jsonl", records, [TABLE[:2], TABLE[1:]]:
        assert labels_from(given) == EXPECTED
    assert labels_from(True, labelled) == EXPECTED


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (TABLE.replace({"id": {"007": 7}}), "rewrites ids"),
        (TABLE.replace({"id": {"007": "other"}}), "not in the corpus: 'other'"),
        (TABLE.assign(sentence=TABLE["sentence"] + 1), "sentence 1 of document '007' was"),
        (TABLE.drop(columns="text").assign(sentence=TABLE["sentence"] + 1), "count from 0"),
        (TABLE.assign(sentence="first"), "a sentence number"),
        (TABLE.assign(label=" "), "fill in"),
        (TABLE.drop(columns="label"), "needs the columns"),
        ([TABLE, TABLE.assign(label="other")], "labelled both"),
    ],
)
def test_labels_that_do_not_fit_name_the_cause(given, cause):
    with pytest.raises(TopicweftError, match=cause):
        labels_from(given)


def test_only_a_blank_in_a_labelled_document_is_other():
    def labels(*cells):
        return labels_from([TABLE.assign(label=column) for column in cells])

    assert labels(["a", "?", " ", None, "?"]) == [("a", None, "other"), None, None]
    assert labels(["a", "\uff1f", "None", None, None]) == [("a", None, "None"), None, None]
    assert labels_from(TABLE[:2]) == [("features", "rent, fees", None), None, None]
    one, other = ["a", None, None, None, None], [None, "b", None, None, None]
    assert labels(one, other) == labels(other, one) == [("a", "b", "other"), None, None]


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        (["verdict.", "verdict.", "verdict", '"Verdict"'], ["verdict"]),
        (["caf\u00e9", "cafe\u0301", "caf\u00e9", "\uff43af\u00e9\u200b"], ["caf\u00e9"]),
        (["C", "C#", "C++"], ["C", "C#", "C++"]),
        (["Sound; Image", "sound", "sound"], ["Image", "sound"]),
        (["Sound/Image", "Sound", "Image", "rent, fees", "rent"], ["Image", "Sound", "rent", "rent, fees"]),
    ],
)
def test_labels_as_people_type_them(typed, names):
    assert label_names(Corpus([Document("a", tuple(typed), (), tuple(typed))])) == names


def test_a_changed_text_is_seen_in_any_alphabet():
    given = {"id": ["a"], "sentence": [0], "label": ["x"], "text": ["Сдаю дом, TV."]}
    with pytest.raises(TopicweftError, match="the text has changed"):
        labels_from(given, Corpus([Document("a", ("Ищу жильё, TV.",))]))


def test_an_id_that_several_documents_have_is_refused():
    with pytest.raises(TopicweftError, match="several documents"):
        labels_from(TABLE, Corpus([*CORPUS, CORPUS[0]]))


def test_spellings_of_a_label_are_one(caplog):
    caplog.set_level("INFO", "topicweft")
    corpus = Corpus([Document("a", ("1", "2", "3"), (), ("Pet  policy", "pet policy", "pet policy"))])
    assert label_names(corpus) == ["pet policy"]
    assert "'Pet  policy' taken for" in caplog.text


def test_a_fit_in_shards_has_the_same_errors_and_notices(tmp_path, caplog):
    caplog.set_level("INFO", "topicweft")
    path, model = tmp_path / "corpus.jsonl", small_model("strtm-plus", max_iter=2, work_dir=tmp_path / "work")
    reviews(10, labelled=True).save(path)
    good = pd.DataFrame({"id": ["r7", "r8", "r9", "r9"], "sentence": [0, 0, 0, 1], "label": [*PARTS, "verdict"]})
    good.loc[len(good)] = ["r6", 0, "Verdict"]
    for change, cause in [("id", "not in the corpus"), ("sentence", "count from 0"), ("text", "text has changed")]:
        with pytest.raises(TopicweftError, match=cause):
            model.fit(path, sentence_labels=good.assign(**{change: 99 if change == "sentence" else "x"})[:1])
    assert model.fit(path, sentence_labels=good).labels_ == list(PARTS)  # the failures left the folder usable
    assert "'Verdict' taken for the label 'verdict'" in caplog.text
    assert "does not see" not in caplog.text
    model.set_params(work_dir=tmp_path / "other").fit(path)
    assert caplog.text.count("has sentence labels, which this fit does not see") == 1
