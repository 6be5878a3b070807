import csv
import io
import json
import re

import pandas as pd
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from tests.io.forms import as_csv, as_xlsx
from topicweft.corpus import Corpus, Document
from topicweft.corpus.cells import given_text
from topicweft.errors import InputError
from topicweft.io import read_corpus, read_table

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
cells = st.text(st.sampled_from(list("ab A1.,;|\t\"'\n\\é€")), max_size=30)
names = st.sampled_from(["id", "text", "sentences", "labels", "sentence_labels", "data", "columns", "x"])
json_values = st.recursive(
    st.none() | st.booleans() | st.floats() | cells,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner, max_size=3),
    max_leaves=8,
)


@st.composite
def documents(draw):
    sentences = draw(st.lists(st.text(), max_size=3))
    marks = st.none() | st.tuples(*(st.none() | st.text() for _ in sentences))
    return Document(draw(st.text()), tuple(sentences), tuple(draw(st.lists(st.text(), max_size=2))), draw(marks))


@seeded
@given(saved=st.lists(documents(), max_size=4))
def test_a_saved_corpus_reads_back_unchanged(tmp_path_factory, saved):
    path = tmp_path_factory.getbasetemp() / "saved.jsonl"
    Corpus(saved).save(path)
    assert list(read_corpus(path)) == saved


def read_or_settle(read, content, **options):
    """Only where the lines have as many tabs each, and yet are not the rows, may the reader ask about the quotes."""
    try:
        return read(io.BytesIO(content), **options)
    except InputError as error:
        if "--quotes" not in str(error):
            raise
    lines = [line for line in re.split(r"[\r\n]", content.decode("utf-16" if content[0] > 253 else "utf-8")) if line]
    settled = read(io.BytesIO(content), quotes=True, **options)
    assert len({line.count("\t") for line in lines}) == 1
    assert len(lines) > len(settled) + 1
    return settled


@seeded
@given(
    st.lists(cells, min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n"]),
)
@example(["a\n1\tb", "c"], "\t", "utf-16", "\n")
@example(["a\n1,b", "c"], ",", "utf-8", "\n")
def test_a_table_reads_as_its_cells_do(texts, separator, encoding, line_end):
    content = as_csv([("id", "text"), *enumerate(texts)], delimiter=separator, lineterminator=line_end)
    assert list(read_or_settle(read_corpus, content.encode(encoding))) == list(read_corpus(texts))


PIECES = [*"ab A1.,;|:^\t\"'\n\\é€", "\r\n", "NA", "text", "id", "\n2,", "\n2\t", '\\"', ', "', "The bed was hard."]
any_cells = st.lists(st.sampled_from(PIECES), max_size=8).map("".join) | st.text(
    st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="\ufeff"), max_size=8
)


@settings(seeded, max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    header=st.sampled_from([["text"], ["id", "text"], ["shop", "text", "stars"], ["text", "who"]]),
    body=st.lists(st.lists(any_cells, min_size=3, max_size=3), min_size=1, max_size=5),
    separator=st.sampled_from(",;\t|:^~ "),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    writer=st.sampled_from(["csv", "pandas", "pandas with its index"]),
    is_told=st.booleans(),
)
def test_whatever_csv_or_pandas_writes_reads_back_exactly(caplog, header, body, separator, quoting, writer, is_told):
    body = [row[: len(header)] for row in body]
    if writer == "csv":
        content = as_csv([header, *body], delimiter=separator, quoting=quoting)
    else:
        content = pd.DataFrame(body, columns=header).to_csv(sep=separator, quoting=quoting, index="index" in writer)
    caplog.clear()
    # Nothing tells words with spaces between them from prose.
    options = {"separator": separator} if is_told or separator == " " else {}
    table = read_or_settle(read_table, content.encode(), encoding="utf-8", **options)
    # Line ends become "\n", a cell of spaces is empty, and a row of empty cells is no row.
    expected = [[cell.replace("\r\n", "\n") if cell.strip() else None for cell in row] for row in body]
    rows = [[cell and given_text(cell) for cell in row] for row in table[header].to_numpy()]
    assert list(filter(any, rows)) == list(filter(any, expected))
    assert "WARNING" not in caplog.text


@settings(seeded, max_examples=400)
@given(
    st.binary() | st.lists(cells | names).map("\n".join).map(str.encode) | json_values.map(json.dumps).map(str.encode),
    st.sampled_from([None, "csv", "json"]),
)
@example(b'{"text": "One is here. Two is here.", "sentence_labels": ["a"]}', None)
@example(b"\n ", "csv")
def test_any_bytes_give_documents_or_a_clear_error(content, form):
    try:
        corpus = read_corpus(io.BytesIO(content), format=form)
    except InputError as error:
        assert str(error).startswith("cannot read the open file: ")
    else:
        assert all(isinstance(sentence, str) for document in corpus for sentence in (document.id, *document.sentences))


NAMES = ["ID", "id", "text", "Review", "note", "ann", "n/a", ""]
OPINIONS = [
    "The bed was hard.",
    "Good, but dear; ask Ann.",
    'It said "no".',
    "Two\nlines here.",
    "text",
    "ID",
    "ok",
    "",
]


@seeded
@given(
    body=st.lists(st.tuples(st.sampled_from(NAMES), st.sampled_from(OPINIONS), st.booleans()), min_size=1, max_size=8),
    header=st.sampled_from([["id", "who", "text"], ["n", "who", "opinion"], ["No.", "Who?", "Tell us how it was."]]),
    title=st.sampled_from([[], [["Survey"]], [["Survey"], []], [["Exported", "2024-05-01"], ["By:", "Ann"], []]]),
    form=st.sampled_from([",", ";", "\t", "|", "xlsx"]),
)
@example(body=[("", "", False)], header=["n", "who", "opinion"], title=[], form=",")
def test_no_row_is_lost_merged_or_added(tmp_path_factory, body, header, title, form):
    rows = [*title, header]
    for number, (who, opinion, follows_a_blank) in enumerate(body):
        rows += [[]] * follows_a_blank + [[number, who, opinion]]
    path = tmp_path_factory.getbasetemp() / "table.csv"
    path.write_bytes(as_xlsx(Data=rows) if form == "xlsx" else as_csv(rows, delimiter=form).encode())
    expected = read_corpus([opinion for _, opinion, _ in body])
    assert [d.sentences for d in read_corpus(path, text_column=3)] == [d.sentences for d in expected]


def test_a_title_as_wide_as_most_rows_is_not_the_header():
    title = [["Exported", "2024-05-01"], ["By:", "Ann"], []]
    rows = [*title, ["n", "who", "opinion"], [0, "Bo", "The bed was hard."], [1, "Cy", ""], [2, "Di", ""]]
    for content in as_xlsx(Data=rows), as_csv(rows).encode():
        corpus = read_corpus(io.BytesIO(content), text_column=3)
        assert [document.text for document in corpus] == ["The bed was hard.", "", ""]


@seeded
@given(st.lists(st.text(st.sampled_from(list('ab ,."')), min_size=1), min_size=1))
@example([' "', 'a"'])
def test_an_unquoted_tab_separated_file_has_a_document_a_line(cells):
    content = "id\ttext\n" + "".join(f"{number}\t{cell}\n" for number, cell in enumerate(cells))
    try:
        corpus = read_corpus(io.StringIO(content))
    except InputError as error:
        assert "--no-quotes" in str(error)
        assert len(list(csv.reader(io.StringIO(content), delimiter="\t", strict=True))) <= len(cells)
        corpus = read_corpus(io.StringIO(content), quotes=False)
    assert [document.id for document in corpus] == [str(n) for n in range(len(cells))]
