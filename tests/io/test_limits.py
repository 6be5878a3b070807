import bz2
import gzip
import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.io.forms import as_docx, as_ods, as_tar, as_xls, as_xlsx, as_zip
from topicweft.errors import InputError
from topicweft.settings import reading as limits

HUGE = b"a" * 2_000_000


def as_parquet(column):
    file = io.BytesIO()
    pq.write_table(pa.table({"text": column}), file)
    return file.getvalue()


EXPANDING = {
    "a.txt.gz": lambda: gzip.compress(HUGE),
    "a.txt.bz2": lambda: bz2.compress(HUGE),
    "tiny-lines.gz": lambda: gzip.compress(b"a\n" * 100_000),
    "a.zip": lambda: as_zip({"a.txt": HUGE}),
    "a.tar.gz": lambda: as_tar({"a.txt": HUGE}),
    "each-small.zip": lambda: as_zip({f"{number}.txt.gz": gzip.compress(HUGE[:400_000]) for number in range(5)}),
    "a.xlsx": lambda: as_xlsx(Data=[["a" * 30_000]] * 100),
    "far-cells.xlsx": lambda: as_xlsx(Data=[{"XFD": "a"}] * 100),
    "repeats.ods": lambda: as_ods([["a" * 30_000]], times=10**6),
    "many-cells.ods": lambda: as_ods([[1] * 90], times=10**6),
    "a.xls": lambda: as_xls([["a" * 30_000]] * 300),
    "a.docx": lambda: as_docx([HUGE.decode()]),
    "repeats.parquet": lambda: as_parquet(["a" * 10_000] * 500),
    "nested-repeats.parquet": lambda: as_parquet([["a" * 10_000]] * 500),
}


@pytest.mark.parametrize("name", EXPANDING)
def test_huge_expansion_is_refused(read, monkeypatch, name):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 10**6)
    with pytest.raises(InputError, match="expands past its limit"):
        read(name, EXPANDING[name]())


def test_packing_depth(read):
    content = b"Hello."
    for _ in range(limits.LIMITS["archives or compressions in one another"]):
        content = gzip.compress(content)
    assert read("a.gz", content)[0].text == "Hello."
    with pytest.raises(InputError, match="in one another"):
        read("a.gz", gzip.compress(content))


def test_json_depth(read):
    def nested(depth):
        return '{"text": "Hello.", "more": ' + '{"a":' * depth + "1" + "}" * depth + "}"

    assert read("a.json", nested(limits.LIMITS["levels of nesting"]))[0].text == "Hello."
    for depth in (limits.LIMITS["levels of nesting"] + 1, 100_000):
        with pytest.raises(InputError, match="levels of nesting"):
            read("a.json", nested(depth))


@pytest.mark.parametrize(
    ("limit", "name", "content"),
    [
        ("bytes", "a.txt", "a" * 21),
        ("characters in one document or line", "a.txt", "a" * 21),
        ("characters in one document or line", "a.csv", 'text\n"' + "a\n" * 21 + '"'),
        ("documents", "a.jsonl", '{"text": ""}\n' * 1000),
        ("columns", "a.csv", "text" + ",a" * 20 + "\nHello." + ",1" * 20),
        ("empty cells at the ends of rows", "a.csv", "text,a,b,c\n" + "Hello.\n" * 7),
        ("files", "a.zip", as_zip({f"{number}.txt": "" for number in range(21)})),
    ],
    ids=range(7),
)
def test_sizes(read, monkeypatch, limit, name, content):
    assert len(read(name, content)) > 0
    monkeypatch.setitem(limits.LIMITS, limit, 20)
    with pytest.raises(InputError, match="limit of 20 "):
        read(name, content)
