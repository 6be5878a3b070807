"""The same corpus in every form reads the same."""

import bz2
import csv
import gzip
import io
import json
import lzma
import subprocess
import sys

import pandas as pd
import pytest

from tests.io.forms import (
    CORPUS,
    FILES,
    RECORDS,
    ROWS,
    SENTENCES,
    TEXTS,
    as_csv,
    as_docx,
    as_ods,
    as_pdf,
    as_tar,
    as_xls,
    as_xlsx,
    as_zip,
)
from topicweft.io import read_corpus

FRAME = pd.DataFrame(RECORDS)
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
TITLE = [["Guest survey, spring"], ["Exported:", "2024-05-01"], []]
QUALTRICS = [["ResponseId", "Q1", "Q2"], ["Response ID", "How many stars?", "Tell us about your stay."]]
SURVEYMONKEY = [
    ["Respondent ID", "How many stars?", "Tell us about your stay."],
    ["", "Response", "Open-Ended Response"],
]
FORMS = {
    "plain.csv": as_csv(),
    "semicolons.csv": as_csv(delimiter=";"),
    "pipes.csv": as_csv(delimiter="|"),
    "tabs.tsv": as_csv(delimiter="\t"),
    "declared.csv": "sep=^\n" + as_csv(delimiter="^"),
    "quoted.csv": as_csv(quoting=csv.QUOTE_ALL),
    "backslashes.csv": as_csv(doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL),
    "mac.csv": as_csv(lineterminator="\r"),
    "doubled-ends.csv": as_csv([row[1:] for row in ROWS], lineterminator="\r\r\n"),
    "line-breaks.csv": as_csv([[*row[:2], row[2].replace(". ", ".\r\n").replace(" is ", "\nis ")] for row in ROWS]),
    "html.csv": as_csv([[*row[:2], row[2].replace(". ", ".<br /><br />").replace("é", "&eacute;")] for row in ROWS]),
    "title.csv": as_csv(TITLE + ROWS),
    "empty-rows.csv": as_csv([[], *ROWS[:2], [], ["", "", ""], *ROWS[2:], []]),
    "joined.csv": as_csv(ROWS[:3]) + "\ufeff" + as_csv(ROWS[:1] + ROWS[3:]),
    "shouting.csv": as_csv([[" ID", "Stars ", " TEXT "], *ROWS[1:]]),
    "question.csv": as_csv([*TITLE, ["Id", "Stars", "How was your stay?"], *ROWS[1:]]),
    "other-names.csv": as_csv([["n", "stars", "opinion"], *ROWS[1:]]),
    "pair-above.csv": as_csv([["Exported by", "Ann"], [], ["n", "opinion"], *(row[::2] for row in ROWS[1:])]),
    "hash.csv": as_csv([["#", "Please describe your stay."], *(row[::2] for row in ROWS[1:])]),
    "groups.csv": as_csv([["Visit", "", "Survey"], ["n", "stars", "opinion"], *ROWS[1:]]),
    "fenced.csv": f"```csv\n{as_csv()}```\n",
    "decomposed.csv": as_csv().replace("é", "e\u0301"),
    "coloured.csv": as_csv().replace("kettle", "\x1b[32mkettle\x1b[0m"),
    "no-header.csv": as_csv(ROWS[1:]),
    "one-column.csv": as_csv([row[2:] for row in ROWS]),
    "one-column-title.csv": as_csv([["Guest survey"], [""], ["# Exported: 2024-05-01"], *(row[2:] for row in ROWS)]),
    "one-unquoted-column.csv": "\n".join(["Review", *TEXTS]),
    "one-column-no-header.csv": as_csv([row[2:] for row in ROWS[1:]]),
    "pandas.csv": FRAME[["text"]].to_csv(),
    "marked.csv": as_csv().encode("utf-8-sig"),
    "western.csv": as_csv().encode("cp1252"),
    "unicode.txt": as_csv(delimiter="\t").encode("utf-16"),
    "unmarked.csv": as_csv().encode("utf-16-be"),
    "lines.txt": "\r\n".join(TEXTS) + "\r\n\r\n",
    "lines.jsonl": LINES,
    "utf16.jsonl": LINES.encode("utf-16"),
    "misnamed.json": LINES,
    "records.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"count": 5, "data": RECORDS}),
    "strings.json": json.dumps(TEXTS),
    "by-id.json": json.dumps(dict(enumerate(TEXTS))),
    "columns.json": FRAME.to_json(),
    "split.json": FRAME.to_json(orient="split"),
    "nested.json": json.dumps([{"id": record["id"], "post": {"words": record["text"]}} for record in RECORDS]),
    "sentences.jsonl": "\n".join(json.dumps({"sentences": sentences}) for sentences in SENTENCES),
    "plain.xlsx": as_xlsx(Data=ROWS),
    "sheets.xlsx": as_xlsx(About=[["Made in May"]], Blank=[], Data=[*TITLE, *([None, *row] for row in ROWS)]),
    "plain.xls": as_xls(TITLE + ROWS),
    "plain.ods": as_ods(TITLE + ROWS),
    "qualtrics.csv": as_csv([*QUALTRICS, ['{"ImportId":"QID1"}'] * 3, *ROWS[1:]]),
    "qualtrics.tsv": as_csv([*QUALTRICS, ['{"ImportId":"QID1"}'] * 3, *ROWS[1:]], delimiter="\t").encode("utf-16"),
    "qualtrics.xlsx": as_xlsx(Data=QUALTRICS + ROWS[1:]),
    "surveymonkey.csv": as_csv(SURVEYMONKEY + ROWS[1:]),
    "surveymonkey.xlsx": as_xlsx(Data=SURVEYMONKEY + ROWS[1:]),
    "citations.ris": "".join(f"TY  - JOUR\nTI  - A title\nAB  - {text}\nER  - \n\n" for text in TEXTS),
    "citations.nbib": "".join(f"PMID- {number}\nAB  - {text}\n\n" for number, text in enumerate(TEXTS)),
    "word.zip": as_zip({f"{number}.docx": as_docx([text]) for number, text in enumerate(TEXTS)}),
    "pdf.zip": as_zip({f"{number}.pdf": as_pdf([text]) for number, text in enumerate(TEXTS)}),
    "plain.parquet": FRAME.to_parquet(),
    "sentences.parquet": pd.DataFrame({"sentences": SENTENCES}).to_parquet(),
    "plain.csv.gz": gzip.compress(as_csv().encode()),
    "lines.jsonl.bz2": bz2.compress(LINES.encode()),
    "lines.txt.xz": lzma.compress("\n".join(TEXTS).encode()),
    "files.zip": as_zip({f"all/{name}": text for name, text in FILES.items()} | {"__MACOSX/all/._0.txt": b"\0"}),
    "table.zip": as_zip({"README.txt": "About the data.", "data.csv": as_csv()}),
    "files.tar.gz": as_tar({f"./{name}": text for name, text in reversed(FILES.items())}),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_file(read, name):
    corpus = read(name, FORMS[name])
    assert list(corpus) == list(CORPUS)
    assert json.loads(json.dumps(corpus.reading))["empty_documents"] == 1


@pytest.mark.parametrize("name", [name for name in FORMS if name.startswith(("plain.", "lines.json", "semi", "split"))])
def test_the_other_columns_are_the_same_too(read, name):
    pd.testing.assert_frame_equal(read(name, FORMS[name]).metadata, FRAME[["stars"]])


@pytest.mark.parametrize("name", sorted(set(FORMS) - {"one-column-no-header.csv", "one-column-title.csv"}))
def test_standard_input(monkeypatch, name):
    content = FORMS[name]
    stream = io.BytesIO(content.encode() if isinstance(content, str) else content)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
    assert list(read_corpus("-")) == list(CORPUS)


@pytest.mark.parametrize(
    "source",
    [
        TEXTS,
        RECORDS,
        SENTENCES,
        FRAME,
        FRAME.replace("", None),
        FRAME["text"].replace("", None),
        FRAME["text"].to_numpy(),
        FRAME.to_dict("list"),
        pd.DataFrame(TEXTS),
        list(CORPUS),
        CORPUS,
        io.StringIO(as_csv()),
    ],
)
def test_an_object(source):
    assert list(read_corpus(source)) == list(CORPUS)


def test_plain_files_need_no_heavy_library(tmp_path):
    (tmp_path / "a.csv").write_text(as_csv(), encoding="cp1252")
    program = "import sys, topicweft; topicweft.read_corpus('a.csv'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True).split()
    assert not {"pandas", "openpyxl", "pyarrow"} & set(modules)
