import bz2
import gzip
import json
import lzma

import pytest

from topicweft import TopicweftError, read_corpus
from topicweft.io import Streamed, records
from topicweft.settings.reading import LIMITS, ReadOptions

RECORDS = [
    {"post": {"body": "Un café <b>privé</b>. It is open."}, "labels": "a; b"},
    {"post": {"body": None}},
    {"post": {"body": ["Given. As one", "Two"]}, "labels": ["c"], "sentence_labels": ["c", None]},
]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\r\n" for record in RECORDS)
FILES = {
    "plain.jsonl": LINES.encode(),
    "misnamed.json": LINES.encode("utf-16"),
    "a.jsonl.gz": gzip.compress(LINES.encode("cp1252")),
    "b.ndjson.bz2": bz2.compress(LINES.encode()),
    "c.jsonl.xz": lzma.compress(LINES.encode()),
}


def write(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content)


def streamed(source, **options):
    reading = ReadOptions(**options)
    return [(records.sentences_of(draft.text, reading), *draft[1:]) for draft in Streamed(source, reading).drafts()]


def whole(source, **options):
    return [(d.sentences, d.labels, d.id, d.sentence_labels) for d in read_corpus(source, **options)]


@pytest.mark.parametrize("name", [*FILES, ""])
def test_json_lines_give_the_same_documents_past_the_limits_of_memory(name, tmp_path, monkeypatch):
    write(tmp_path, FILES)
    expected = whole(tmp_path / name)
    assert expected[0][:2] == (("Un café privé.", "It is open."), ("a", "b"))
    monkeypatch.setitem(LIMITS, "bytes", 10)
    assert streamed(tmp_path / name) == expected


def test_other_forms_and_options_give_the_same_documents(tmp_path):
    others = {"list.json": json.dumps(RECORDS).encode(), "one.jsonl": b'{"text": "A."}', "t.csv": b"id,text\n1,B. C.\n"}
    write(tmp_path, FILES | others)
    assert streamed(tmp_path) == whole(tmp_path)
    options = {"text_column": "post.body", "sentence_per_line": True}
    assert streamed(tmp_path / "plain.jsonl", **options) == whole(tmp_path / "plain.jsonl", **options)
    (tmp_path / "note.txt").write_text("Text files win.")
    assert streamed(tmp_path) == whole(tmp_path) == streamed([{"id": "note", "text": "Text files win."}])


def test_documents_come_before_the_end_is_parsed_and_errors_name_their_place(tmp_path):
    write(tmp_path, {"a.jsonl": LINES.encode() * 400 + b"{"})
    drafts = Streamed(tmp_path).drafts()
    assert next(drafts).labels == ("a", "b")
    with pytest.raises(TopicweftError, match=r"a\.jsonl: line 1,201"):
        list(drafts)
    write(tmp_path, {"cut.jsonl.gz": FILES["a.jsonl.gz"][:-9]})
    with pytest.raises(TopicweftError, match=r"cut\.jsonl\.gz: it is damaged or cut off"):
        streamed(tmp_path / "cut.jsonl.gz")
