import pandas as pd
import pytest

from tests.io.forms import ROWS, TEXTS, as_csv, as_xlsx, texts
from topicweft.errors import InputError, SettingsError
from topicweft.io import read_corpus

TWO_TEXTS = "who,pros,cons\nann,The bed is soft.,The tap drips.\nbo,The view is wide.,The lift is slow.\n"


def test_the_reading_is_recorded(read):
    reading = read("a.csv", as_csv([["Survey"], [], *ROWS], delimiter=";").encode("cp1252")).reading
    expected = {"format": "csv", "encoding": "cp1252", "separator": ";", "header_row": 3, "text_column": "text"}
    assert reading.items() >= expected.items()


def test_an_unclear_text_column_is_asked_for(read):
    with pytest.raises(InputError, match="--text-column from 'who', 'pros', 'cons'"):
        read("a.csv", TWO_TEXTS)
    with pytest.raises(InputError, match="--id-column 'name' is not there"):
        read("a.csv", TWO_TEXTS, id_column="name")
    for choice in ("CONS", 3, "3"):
        corpus = read("a.csv", TWO_TEXTS, text_column=choice, id_column="who")
        assert (corpus[1].id, corpus[1].text) == ("bo", "The lift is slow.")


def test_a_usual_name_settles_a_close_call(read):
    assert texts(read("a.csv", "title,body\nA small flat,It has two rooms.\n")) == ["It has two rooms."]


@pytest.mark.parametrize("cell", ["food; price", "food|price", "food, price", "['food', 'price']", '["food","price"]'])
def test_labels(read, cell):
    assert read("a.csv", as_csv([["text", "Labels"], ["Cheap soup.", cell]]))[0].labels == ("food", "price")


def test_other_columns_become_labels_only_when_asked(read):
    content = "text,label\nCheap soup.,good\n"
    assert read("a.csv", content).labels == []
    assert read("a.csv", content, label_column="label").labels == ["good"]


def test_blank_rows_keep_their_place_in_the_numbering(read):
    corpus = read("a.csv", "stars,text\n1,Bad.\n,\n2,\n3,Fair.\n\n")
    assert [(document.id, document.text) for document in corpus] == [("0", "Bad."), ("2", ""), ("3", "Fair.")]
    assert corpus.reading["blank_rows"] == 2


def test_repeated_ids_are_kept(read, caplog):
    assert [document.id for document in read("a.csv", "id,text\n007,One.\n007,Two.\n")] == ["007", "007"]
    assert "'007'" in caplog.text


def test_a_frames_index_gives_the_ids():
    assert [document.id for document in read_corpus(pd.DataFrame({"text": TEXTS}).iloc[3:])] == ["3", "4"]
    assert read_corpus(pd.DataFrame({"id": [7.0, None], "text": ["a", "b"]}))[0].id == "7"


def test_a_long_cell(read):
    assert len(read("a.csv", as_csv([["id", "text"], [1, "It is long, very long. " * 7000]]))[0].sentences) == 7000


@pytest.mark.parametrize("cell", ['"Great" is the word.', '"Great, but never closed.'])
def test_tab_separated_files_need_no_quoting(read, cell):
    assert texts(read("a.tsv", f"id\ttext\n1\t{cell}\n2\tFine.\n")) == [cell, "Fine."]


def test_short_rows_are_kept_with_a_warning(read, caplog):
    assert texts(read("a.csv", "id,text,stars\n1,Good.,5\n2,Fair.\n3\n")) == ["Good.", "Fair.", ""]
    assert "line 3" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('id,text\n1,Fine.\n2,"Never closed.\n3,Lost.\n', "line 3: a quote is not closed"),
        ('id,text\n1,"Never closed.\n2,"Swallowed."\n', "line 2: a quote is not closed"),
        ("id,text\n1,Fine.\n2,Good, but dear.\n", "line 3 has 3 cells where 2"),
        ("id,text\n", "no documents"),
        ("", "no documents"),
        ("a,b\n1,2\n3,4\n", "--text-column"),
        ("text,text\nOne thing.,Another.\n", "--text-column"),
    ],
)
def test_broken_tables(read, content, message):
    with pytest.raises(InputError, match=message):
        read("a.csv", content)


@pytest.mark.parametrize("option", ["format", "encoding", "separator", "language"])
def test_bad_options_name_their_flag(read, option):
    with pytest.raises(SettingsError, match=f"--{option}"):
        read("a.csv", as_csv(), **{option: "nonsense"})


def test_sheets_that_compete_are_asked_for(read):
    workbook = as_xlsx(May=ROWS, June=ROWS[:3])
    with pytest.raises(InputError, match="--sheet from 'May', 'June'"):
        read("a.xlsx", workbook)
    assert texts(read("a.xlsx", workbook, sheet="june")) == texts(read("a.xlsx", workbook, sheet=2)) == TEXTS[:2]


def test_workbook_cells(read):
    corpus = read("a.xlsx", as_xlsx(Data=[["id", "text"], [5668626895.0, "=CMD()"], [2, "One_x000D_\nTwo"], [3, 42]]))
    assert corpus[0].id == "5668626895"
    assert [document.sentences for document in corpus] == [("=CMD()",), ("One", "Two"), ("42",)]
