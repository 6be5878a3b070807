import gzip
import io
import json
import sys
from pathlib import Path
from types import SimpleNamespace

import openpyxl
import pandas as pd
import pytest

from topicweft.cli.output import check_output, emit, emit_table, output_path
from topicweft.corpus.kept import kept_columns
from topicweft.errors import TopicweftError
from topicweft.io import read_corpus

TABLE = pd.DataFrame({"id": ["a", "é"], "share": [0.25, None], "price": [1234567.89, 2.0]})
READERS = {
    "csv": pd.read_csv,
    "TSV": lambda file: pd.read_csv(file, sep="\t"),
    "xlsx": pd.read_excel,
    "json": lambda file: pd.DataFrame(json.load(file)),
    "jsonl": lambda file: pd.DataFrame(map(json.loads, file)),
    "parquet": pd.read_parquet,
    "unknown": pd.read_csv,
}


@pytest.mark.parametrize("packing", ["", ".gz"])
@pytest.mark.parametrize("form", READERS)
def test_the_extension_decides_the_format(tmp_path, form, packing):
    path = tmp_path / f"out.{form}{packing}"
    emit_table(TABLE, path, exact=["price"])
    content = gzip.decompress(path.read_bytes()) if packing else path.read_bytes()
    pd.testing.assert_frame_equal(READERS[form](io.BytesIO(content)), TABLE, check_exact=True)


@pytest.mark.parametrize("form", READERS)
def test_any_kept_column_can_be_written(tmp_path, form):
    odd = {
        "day": pd.to_datetime(["2024-01-02T03:04Z", None]),
        "tags": [["a", 1], None],
        "n": pd.array([1, None], "Int64"),
    }
    emit_table(TABLE.assign(**odd), tmp_path / f"out.{form}", exact=list(odd))
    with (tmp_path / f"out.{form}").open("rb") as file:
        first = READERS[form](file).iloc[0]
    assert (pd.Timestamp(first["day"]), first["n"]) == (odd["day"][0], 1)
    assert first["tags"] in (["a", 1], '["a", 1]')


def test_a_workbook_holds_formulas_and_non_characters_as_text(tmp_path):
    emit_table(pd.DataFrame({"text": ["=CMD()", "bell\a", "won\uffffder\ufffe"]}), tmp_path / "t.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    assert list(sheet.values) == [("text",), ("=CMD()",), ("bell ",), ("won der ",)]
    assert sheet["A2"].data_type == "s"


def test_short_writes_lose_nothing(monkeypatch):
    written = io.BytesIO()
    unbuffered = SimpleNamespace(write=lambda data: written.write(data[:3]), flush=lambda: None)
    monkeypatch.setattr(sys, "stdout", SimpleNamespace(buffer=unbuffered))
    emit("all of it", Path("-"))
    with output_path(Path("-")) as path:
        path.write_text(", and more")
    assert written.getvalue() == b"all of it, and more"


@pytest.mark.parametrize("output", ["data/old.csv", "data/new/out.csv", "link/out.csv", "other/../data/out.csv"])
def test_an_output_inside_an_input_folder_is_refused(tmp_path, output):
    for name in ("data", "other"):
        (tmp_path / name).mkdir()
    (tmp_path / "data/old.csv").touch()
    (tmp_path / "link").symlink_to("data")
    check_output(tmp_path / "data.csv", tmp_path / "data")
    with pytest.raises(TopicweftError, match="inside the input folder"):
        check_output(tmp_path / output, tmp_path / "data")


GIVEN = """text,labels,version,joined,seen,n,price,ok,note\r
Fine <b>room</b>.  Yes.,a|b|c,1.10,2024-01-31,2024-01-31T23:30:00-05:00,5,2,TRUE, padded \r
Cold food.,,1.1,01/02/2024,2024-02-01T09:00:00-05:00,,0.123456789,false,NA\r
Late.,a,1.20,,Mon Jan 04 12:39:00 +0000 2021,7,1.5,TRUE,#N/A\r
"""


def test_kept_cells_are_copied_as_they_were_given(tmp_path, caplog):
    keep = ["text", "labels", "all"]
    corpus = read_corpus(io.StringIO(GIVEN), keep=keep)
    kept = kept_columns(corpus, keep, as_given=True)
    for form in READERS:
        emit_table(kept, tmp_path / f"out.{form}", exact=list(kept))
    assert (tmp_path / "out.csv").read_bytes().decode() == GIVEN
    first = json.loads((tmp_path / "out.json").read_text())[0]
    assert (first["version"], first["n"], first["price"]) == ("1.10", 5, 2)
    assert "WARNING" not in caplog.text
    assert kept_columns(corpus[::-1], ["version"], as_given=True)["version"].tolist() == ["1.20", "1.1", "1.10"]


@pytest.mark.parametrize("form", READERS)
def test_a_kept_column_of_words_and_numbers_can_be_written(tmp_path, form):
    records = [{"text": "One.", "age": 30, "big": 10**30}, {"text": "Two.", "age": "unknown", "big": 1}]
    kept = kept_columns(read_corpus(records), ["all"], as_given=True)
    emit_table(kept, tmp_path / f"out.{form}", exact=list(kept))
    with (tmp_path / f"out.{form}").open("rb") as file:
        assert list(map(str, READERS[form](file)["age"])) == ["30", "unknown"]
