import io
import json
import re

from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from tests.io.forms import as_csv, as_xlsx
from topicweft.corpus import Corpus, Document
from topicweft.errors import InputError
from topicweft.io import read_corpus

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


@seeded
@given(
    st.lists(cells, min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_a_table_reads_as_its_cells_do(texts, separator, encoding, line_end):
    # Quoted lines that look like rows are taken for rows, with a message: see "Odd rows" in the manual.
    like_a_row = r"\n.*\t" if separator == "\t" else rf"\n.*\d.*{re.escape(separator)}"
    assume(not any(re.search(like_a_row, text) for text in texts))
    content = as_csv([("id", "text"), *enumerate(texts)], delimiter=separator, lineterminator=line_end)
    assert list(read_corpus(io.BytesIO(content.encode(encoding)))) == list(read_corpus(texts))


@settings(seeded, max_examples=400)
@given(
    st.binary() | st.lists(cells | names).map("\n".join).map(str.encode) | json_values.map(json.dumps).map(str.encode),
    st.sampled_from([None, "csv", "json"]),
)
@example(b'{"text": "One is here. Two is here.", "sentence_labels": ["a"]}', None)
def test_any_bytes_give_documents_or_a_clear_error(content, form):
    try:
        corpus = read_corpus(io.BytesIO(content), format=form)
    except InputError as error:
        # Sentences are counted once the file is closed and the text is split, so that error names the document.
        assert re.match(r"cannot read the open file: |document .* sentences but \d+ sentence_labels$", str(error))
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
def test_no_row_is_lost_merged_or_added(tmp_path_factory, body, header, title, form):
    assume(any(opinion for _, opinion, _ in body))  # or nothing shows which row is the header, and a warning says so
    assume(len(title) < 3 or 2 * sum(bool(opinion) for _, opinion, _ in body) > len(body))  # see the next test
    rows = [*title, header]
    for number, (who, opinion, follows_a_blank) in enumerate(body):
        rows += [[]] * follows_a_blank + [[number, who, opinion]]
    path = tmp_path_factory.getbasetemp() / "table.csv"
    path.write_bytes(as_xlsx(Data=rows) if form == "xlsx" else as_csv(rows, delimiter=form).encode())
    expected = read_corpus([opinion for _, opinion, _ in body])
    assert [d.sentences for d in read_corpus(path, text_column=3)] == [d.sentences for d in expected]


def test_a_title_as_wide_as_most_rows_needs_the_header_row_to_be_given():
    title = [["Exported", "2024-05-01"], ["By:", "Ann"], []]
    rows = [*title, ["n", "who", "opinion"], [0, "Bo", "The bed was hard."], [1, "Cy", ""], [2, "Di", ""]]
    for content in as_xlsx(Data=rows), as_csv(rows).encode():
        corpus = read_corpus(io.BytesIO(content), header_row=4, text_column="opinion")
        assert [document.text for document in corpus] == ["The bed was hard.", "", ""]


@seeded
@given(st.lists(st.text(st.sampled_from(list('ab ,."')), min_size=1), min_size=1))
def test_an_unquoted_tab_separated_file_has_a_document_a_line(cells):
    content = "id\ttext\n" + "".join(f"{number}\t{cell}\n" for number, cell in enumerate(cells))
    assert [document.id for document in read_corpus(io.StringIO(content))] == [str(n) for n in range(len(cells))]
