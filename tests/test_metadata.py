import io
import json

import pandas as pd
import pytest

from tests.io.forms import as_csv
from topicweft import Corpus, Document, TopicweftError, read_corpus
from topicweft.corpus.kept import kept_columns, with_kept

DAY = pd.Timestamp
FRAME = pd.DataFrame(
    {
        "body": ["Eins.", "Zwei. Drei.", ""],
        "n": pd.array([3, None, 1], "Int64"),
        "price": [1.5, float("nan"), 2.0],
        "code": ["007", "12", None],
        "day": pd.to_datetime(["2024-01-02", None, "2024-03-04 05:06"], format="ISO8601").tz_localize("Europe/Berlin"),
        "size": pd.Categorical(["small", "big", "small"], ["small", "big"], ordered=True),
        "ok": [True, False, True],
        "tags": [["a"], [], None],
    },
    index=pd.Index([30, 10, 20], name="row"),
)


def column(cells, separator=","):
    rows = [("text", "x"), *(("Fine.", cell) for cell in cells)]
    return read_corpus(io.StringIO(as_csv(rows, delimiter=separator))).metadata["x"]


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (["1", "-20", "0"], ",", [1, -20, 0]),
        (["1.5", "1,234.25", "1e-05", "NA", "", "#N/A"], ",", [1.5, 1234.25, 1e-05]),
        (["1.234", "2.500"], ",", [1.234, 2.5]),
        (["1,5", "1.234,25", "−2"], ";", [1.5, 1234.25, -2]),
        (["1,234,567", "1,000", "12 000"], ",", [1234567, 1000, 12000]),
        (["TRUE", "false", ""], ",", [True, False]),
        (
            ["2024-01-02", "2024/1/3 10:30", "4 Jan 2024"],
            ",",
            [DAY(2024, 1, 2), DAY(2024, 1, 3, 10, 30), DAY(2024, 1, 4)],
        ),
        (["01/02/2024", "13/02/2024"], ",", [DAY(2024, 2, 1), DAY(2024, 2, 13)]),
        (["01/02/2024", "2/13/2024 1:05 PM"], ",", [DAY(2024, 1, 2), DAY(2024, 2, 13, 13, 5)]),
        (["01.02.2024"], ";", [DAY(2024, 2, 1)]),
        (["2024-01-02T10:00:00Z", "2024-01-02T12:00+02:00"], ",", [DAY("2024-01-02 10:00Z")] * 2),
    ],
)
def test_numbers_and_dates_are_read_as_such(cells, separator, expected):
    values = column(cells, separator)
    assert values.dtype.kind in "ifbM"
    assert values.dropna().tolist() == expected


@pytest.mark.parametrize(
    "cells",
    [["00123", "45678"], ["+4420123"], ["12345678901234567"], ["1E5"], ["NA", "US"], ["3", "many"], ["2024-02-30"]],
)
def test_codes_and_words_stay_text(cells):
    assert column(cells).tolist() == cells


@pytest.mark.parametrize(
    ("cells", "separator"),
    [(["01/02/2024", "03/03/2024"], ","), (["1,234"], ","), (["1.234"], ";"), (["1,3", "2"], ",")],
)
def test_what_can_be_read_in_two_ways_stays_text_with_a_warning(caplog, cells, separator):
    assert column(cells, separator).tolist() == cells
    assert f"'x' stays text, since {cells[0]!r}" in caplog.text


def test_fields_that_come_late_or_nested_keep_their_rows():
    records = [{"text": "One."}] * 1200 + [{"text": "Two.", "user": {"age": 30}}]
    assert read_corpus(records).metadata["user.age"].dropna().to_dict() == {1200: 30}


def test_an_index_of_several_levels_is_saved(tmp_path):
    frame = FRAME[["body", "price"]].set_axis(pd.MultiIndex.from_arrays([list("aab"), [1, 2, 1]], names=["who", "n"]))
    read_corpus(frame).save(tmp_path / "saved.jsonl")
    pd.testing.assert_frame_equal(read_corpus(tmp_path / "saved.jsonl").metadata, frame[["price"]])


def test_a_corpus_without_metadata_has_rows_and_no_columns():
    assert Corpus([Document("a", ())]).metadata.shape == read_corpus(["One."]).metadata.shape == (1, 0)
    with pytest.raises(TopicweftError, match="1 documents but 3 rows"):
        Corpus([Document("a", ())], metadata=FRAME)


def test_a_frames_columns_index_and_language_travel(tmp_path):
    corpus = read_corpus(FRAME, text_column="body", language="German")
    corpus.take([2, 0, 1]).save(tmp_path / "saved.jsonl")
    for changed, rows in [
        (corpus.without_labels().without_sentence_labels(), [0, 1, 2]),
        (corpus[::-1].take([0, 0, 2]), [2, 2, 0]),
        (read_corpus(tmp_path / "saved.jsonl"), [2, 0, 1]),
    ]:
        assert (changed.language, list(changed)) == ("de", [corpus[row] for row in rows])
        pd.testing.assert_frame_equal(changed.metadata, FRAME.drop(columns="body").iloc[rows])
    assert read_corpus(FRAME["body"]).metadata.index.equals(FRAME.index)


def test_a_part_of_a_file_has_the_types_of_the_whole_and_counts_from_0(tmp_path):
    part = read_corpus(io.StringIO("text,zip\nOne.,00501\nTwo.,90210\n"))[1:]
    part.save(tmp_path / "saved.jsonl")
    assert part.metadata.to_dict() == read_corpus(tmp_path / "saved.jsonl").metadata.to_dict() == {"zip": {0: "90210"}}


def test_saved_metadata_may_have_any_name(tmp_path):
    metadata = pd.DataFrame({name: ["x"] for name in ("id", "text", "labels", "sentences", "index", "topicweft")})
    corpus = Corpus([Document("a", ("One.",), ("price",))], metadata=metadata)
    corpus.save(tmp_path / "saved.jsonl")
    again = read_corpus(tmp_path / "saved.jsonl")
    assert again == corpus
    pd.testing.assert_frame_equal(again.metadata, metadata)


def test_a_plain_corpus_is_saved_in_the_first_format(tmp_path):
    read_corpus(["One."]).save(tmp_path / "saved.jsonl")
    assert json.loads((tmp_path / "saved.jsonl").read_text()) == {"id": "0", "sentences": ["One."]}


def test_kept_columns_follow_their_documents_and_never_replace_a_result():
    corpus = read_corpus(pd.DataFrame({"text": FRAME["body"], "Status": list("abc"), "input_Status": list("xyz")}))
    results = pd.DataFrame({"sentence": [0, 0, 1, 0], "status": "ok", "text": "?"})
    table = with_kept(results, kept_columns(corpus, ["all", "TEXT"]), corpus)
    assert table.iloc[:, 3:].to_dict("list") == {
        "input_input_Status": list("abbc"),
        "input_Status": list("xyyz"),
        "input_text": ["Eins.", "Zwei. Drei.", "Zwei. Drei.", ""],
    }


def test_one_odd_cell_among_numbers_is_named(caplog):
    assert column(["1", "2", "about 3", "4"])[0] == "1"
    assert "'about 3' is not a plain number" in caplog.text


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Mon Jan 04 12:39:00 +0000 2021", "2021-01-04 12:39Z"),
        ("Mon, 4 Jan 2021 07:39:00 -0500 (EST)", "2021-01-04 12:39Z"),
        ("Mon Jan 04 2021 13:39:00 GMT+0100 (Central European Standard Time)", "2021-01-04 12:39Z"),
        ("Mon Jan  4 04:39:00 PST 2021", "2021-01-04 12:39Z"),
        ("Mon Jan 4 13:39:00 2021 +0100", "2021-01-04 12:39Z"),
        ("2021/01/04 6:09:00 pm GMT+5:30", "2021-01-04 12:39Z"),
        ("2021-01-04 12:39:00.5 +0000 UTC", "2021-01-04 12:39:00.5Z"),
        ("2021-01-04 13:39:00+01", "2021-01-04 12:39Z"),
        ("2021-01-04T13:39:00+01:00[Europe/Paris]", "2021-01-04 12:39Z"),
        ("04/Jan/2021:05:39:00 -0700", "2021-01-04 12:39Z"),
        ("20210104T123900Z", "2021-01-04 12:39Z"),
        ("Monday, January 4th, 2021 at 12:39\u202fa.m.", "2021-01-04 00:39"),
        ("04/Jan/21 12:39 PM", "2021-01-04 12:39"),
        ("04JAN2021:12:39:00", "2021-01-04 12:39"),
        ("2021-01-04 12:39:00 IST", "2021-01-04 12:39"),
        ("2021年1月4日 12:39", "2021-01-04 12:39"),
        ("1/24/21 12:39", "2021-01-24 12:39"),
        ("Sept. 4, 2021", "2021-09-04"),
    ],
)
def test_timestamps_as_exports_write_them_are_dates(caplog, cell, expected):
    assert column([cell, ""]).dropna().tolist() == [DAY(expected)]
    assert "WARNING" not in caplog.text


@pytest.mark.parametrize("cell", ["1.2.10", "10-11-12", "May", "Monday", "12:39", "4 Marks 2021", "Jan 4", "3/4/5"])
def test_what_only_resembles_a_date_stays_text(cell):
    assert column([cell]).tolist() == [cell]


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
def test_among_quoted_words_only_a_bare_na_is_missing(caplog, separator):
    rows = ['"text"|"region"|"n"', '"Fine, ""NA""."|"EU"|1', 'NA|"NA"|NA', '"NA"|NA|3']
    corpus = read_corpus(io.StringIO("\n".join(rows).replace("|", separator)))
    assert [document.text for document in corpus] == ['Fine, "NA".', "", "NA"]
    assert corpus.metadata["region"].fillna("-").tolist() == ["EU", "NA", "-"]
    assert corpus.metadata["n"].dropna().tolist() == [1, 3]
    assert "WARNING" not in caplog.text


def test_among_bare_words_na_is_missing_unless_they_are_codes_too():
    assert column(["owner", "NA", "renter"]).isna().tolist() == [False, True, False]
    assert column(["EU", "NA", "APAC"]).tolist() == ["EU", "NA", "APAC"]
    assert read_corpus(io.StringIO('text,x\nOne.,Asia\nTwo.,"NA"\n')).metadata["x"].tolist() == ["Asia", "NA"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["$1,234.50", "-$3.00", "($8.50)"], [1234.5, -3, -8.5]),
        (["1.234,50 €", "3,25 €"], [1234.5, 3.25]),
        (["45%", "2.5 %"], [45, 2.5]),
        (["12.50", "8.50-", "(3)"], [12.5, -8.5, -3]),
        (["$5", "€5"], ["$5", "€5"]),
        (["45%", "0.3"], ["45%", "0.3"]),
        (["(1)", "(2)"], ["(1)", "(2)"]),
        (["1.200", "45"], ["1.200", "45"]),
        (["Café", "Cafe\u0301"], ["Café", "Café"]),
    ],
)
def test_cells_as_spreadsheets_show_them(cells, expected):
    assert column(cells).tolist() == expected
