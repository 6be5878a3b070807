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
from topicweft.errors import TopicweftError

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
