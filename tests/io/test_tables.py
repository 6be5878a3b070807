import io

import openpyxl
import pandas as pd
import pytest

from tests.io.forms import ROWS, TEXTS, as_csv, as_xlsx, texts
from topicweft.errors import InputError, SettingsError
from topicweft.io import read_corpus, read_table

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


OPINIONS = ["The room was clean.", "The bed was hard.", "The pool was cold.", "The lift was broken."]


@pytest.mark.parametrize("cell", ["ID", "id", "text", "Comments", "sentences"])
@pytest.mark.parametrize("header", [[["name", "country", "opinion"]], []])
@pytest.mark.parametrize("column", [0, 1, 2])
def test_a_cell_like_a_name_does_not_make_its_row_the_header(read, cell, header, column):
    rows = [list(row) for row in zip(["ann", "bob", "di", "ed"], ["US", "GB", "FR", "DE"], OPINIONS, strict=True)]
    rows[2][column] = cell
    table = [*header, *rows[:2], [], *rows[2:]]
    for name, content in ("a.csv", as_csv(table)), ("a.xlsx", as_xlsx(Data=table)):
        assert texts(read(name, content)) == [row[2] for row in rows]


@pytest.mark.parametrize(
    "rows",
    [
        [["Great hotel"], *zip(OPINIONS)],
        [["Fine."], ["text"], *zip(OPINIONS)],
        [["1", "text"], *enumerate(OPINIONS, 2)],
        [["n/a", "Good"], *enumerate(OPINIONS), ["n/a", "Bad"]],
        [["US", "Good"], *zip(["GB", "US", "FR", "DE"], OPINIONS, strict=True)],
        [["di", "text", "It was fine."], *(["bo", "mail", opinion] for opinion in OPINIONS)],
    ],
)
def test_a_first_row_that_could_be_data_is_data(read, rows):
    assert texts(read("a.csv", as_csv(rows))) == [row[-1] for row in rows]


def test_a_doubtful_header_is_named_and_can_be_settled(read, caplog):
    content = as_csv(zip(["Excellent", *OPINIONS]))
    assert texts(read("a.csv", content)) == OPINIONS
    assert "'Excellent'" in caplog.text
    assert "--header-row" in caplog.text
    assert texts(read("a.csv", content, header_row=0)) == ["Excellent", *OPINIONS]
    assert texts(read("a.csv", content, header_row=2)) == OPINIONS[1:]
    with pytest.raises(InputError, match="--header-row 9 is not"):
        read("a.csv", content, header_row=9)


STRAY = ['"Never again said my wife.', "The bed was hard.", 'The TV was 55"', "Good coffee."]


@pytest.mark.parametrize("header", ["id\ttext", "Survey\n\nid\ttext"])
def test_tabs_that_fit_with_and_without_quoting_are_asked_about(read, header):
    content = "\n".join([header, *(f"{number}\t{cell}" for number, cell in enumerate(STRAY))])
    with pytest.raises(InputError, match=r"lines \d to \d are one row.* --quotes .* --no-quotes"):
        read("a.tsv", content)
    assert texts(read("a.tsv", content, quotes=False)) == STRAY
    assert [document.id for document in read("a.tsv", content, quotes=True)] == ["0", "3"]


def test_stray_quotes_in_different_columns_join_no_rows(read):
    content = 'id\ttext\tsize\n1\t"Never again.\t5\n2\tThe TV is small.\t55"\n'
    assert texts(read("a.tsv", content)) == ['"Never again.', "The TV is small."]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    "cell", ["Nice room.\nWould come again.", "Wrong:\n2,5 kg came.", "Sizes:\n2,3,4 and 5.", 'a\\"b']
)
def test_a_table_that_parses_strictly_is_read_so_with_no_warning(read, caplog, separator, cell):
    content = as_csv([["id", "text", "stars"], [1, cell, 5], [2, "Fine.", 3]], delimiter=separator)
    assert list(read_table(io.StringIO(content))["text"]) == [cell, "Fine."]
    assert "WARNING" not in caplog.text


def test_a_quotation_that_opens_a_cell_keeps_its_quotes(read):
    assert texts(read("a.csv", 'id,text\n1,"Great" is the word.\n2,"Good, but dear."\n')) == [
        '"Great" is the word.',
        "Good, but dear.",
    ]


def test_a_cell_of_several_lines_among_misplaced_quotes_is_named(read, caplog):
    assert len(read("a.csv", 'id,text\n1,"Great" it is.\n2,"Never.\n3,It is 55"\n')) == 2
    assert "line 3" in caplog.text
    assert "--no-quotes" in caplog.text


@pytest.mark.parametrize("separator", ["\t", " ", ",", ";"])
@pytest.mark.parametrize("name", ["a.txt", "a.tsv"])
def test_the_tables_of_r(read, caplog, separator, name):
    lines = ['"shop"|"opinion"', '"1"|"a"|"It said \\"no\\" in C:\\dir."', '"2"|NA|NA', '"5"|"b"|"The bed was hard."']
    corpus = read(name, "\n".join(lines).replace("|", separator))
    assert [(d.id, d.text) for d in corpus] == [
        ("1", 'It said "no" in C:\\dir.'),
        ("2", ""),
        ("5", "The bed was hard."),
    ]
    assert corpus.metadata["shop"].dropna().tolist() == ["a", "b"]
    assert "WARNING" not in caplog.text


def test_row_names_without_quotes_are_not_a_comma_in_every_text(read):
    assert texts(read("a.tsv", "shop\ttext\n1\ta\tGood.\n2\tb\tBad.\n")) == ["Good.", "Bad."]
    with pytest.raises(InputError, match="line 2 has 3 cells"):
        read("a.csv", "id,text\n1,Good, but dear.\n2,Cheap, but far.\n")


@pytest.mark.parametrize("n_lines", [30, 70, 100, 199, 500])
@pytest.mark.parametrize("header", ["id,text,group,day", "number,letter,from,day"])
@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_cells_of_many_lines_do_not_hide_the_separator(read, name, header, n_lines):
    letter = "\n".join(["Well, the bed was hard."] * n_lines)
    corpus = read(name, "\n".join([header, *(f'{number},"{letter}",a,{number}' for number in range(5))]))
    assert [len(document.sentences) for document in corpus] == [n_lines] * 5


@pytest.mark.parametrize("name", ["id", "review_id"])
def test_a_blank_id_takes_no_other_rows_id(read, caplog, name):
    corpus = read("a.csv", f"{name},text\n1,Good.\n ,Bad.\n3,Fine.\n")
    assert [document.id for document in corpus] == ["1", "row-1", "3"]
    assert f"have a blank {name!r}" in caplog.text
    assert "record 2" in caplog.text


def test_numbers_formatted_with_zeros_keep_them(read):
    workbook, file = (
        openpyxl.load_workbook(io.BytesIO(as_xlsx(Data=[["id", "zip", "text"], [42, 501, "Fine."]]))),
        io.BytesIO(),
    )
    workbook.active["A2"].number_format = workbook.active["B2"].number_format = "00000"
    workbook.save(file)
    corpus = read("a.xlsx", file.getvalue())
    assert (corpus[0].id, corpus.metadata["zip"][0]) == ("00042", "00501")


def test_the_parts_of_a_survey_question_name_its_columns(read):
    header = [
        ["Respondent ID", "Collector ID", "Rate us", "", "Why?"],
        ["", "", "Food", "Price", "Open-Ended Response"],
    ]
    corpus = read("a.csv", as_csv([*header, *([number, 7, 4, 5, text] for number, text in enumerate(OPINIONS, 100))]))
    assert (corpus[0].id, texts(corpus)) == ("100", OPINIONS)
    assert list(corpus.metadata) == ["Collector ID", "Rate us - Food", "Rate us - Price"]


@pytest.mark.parametrize("save", [as_csv, lambda rows: as_xlsx(Data=rows)])
def test_a_table_of_cells(save):
    content = save([["To label"], [], ["id", "sentence", "label"], ["007", "0", "price"], ["007", "1", ""]])
    table = read_table(io.BytesIO(content) if isinstance(content, bytes) else io.StringIO(content))
    assert table.to_dict("list") == {"id": ["007", "007"], "sentence": ["0", "1"], "label": ["price", None]}


SHOPS = list(zip(["North", "South", "North", "South"], OPINIONS, strict=True))


@pytest.mark.parametrize("title", [["Survey", "Comments"], ["Umfrage", "Feedback"], ["Report", "Notes"]])
@pytest.mark.parametrize("header", [["shop", "what they said"], ["Laden", "Meinung"]])
def test_a_title_that_could_be_the_header_is_asked_about(read, title, header):
    for name, content in ("a.csv", as_csv([title, header, *SHOPS])), ("a.xlsx", as_xlsx(Data=[title, header, *SHOPS])):
        with pytest.raises(InputError, match=r"may be row 1, .* or row 2, .*--header-row"):
            read(name, content)
        corpus = read(name, content, header_row=2)
        assert (texts(corpus), list(corpus.metadata)) == (OPINIONS, header[:1])


def test_a_full_title_gives_way_to_a_row_with_more_signs_of_a_header(read, caplog):
    assert texts(read("a.csv", as_csv([["Survey", "Spring", "Guests"], *ROWS]))) == TEXTS
    assert "WARNING" not in caplog.text


def test_a_short_first_answer_is_no_header(read, caplog):
    assert len(read("a.csv", as_csv([["shop", "comment"], ["North", "Good"], *SHOPS]))) == 5
    assert "WARNING" not in caplog.text


@pytest.mark.parametrize(
    "header",
    [
        [["ResponseID", "Q1", "Q2"], ["ResponseID", "Age?", "Why?"], ["{'ImportId': 'QID1'}"] * 3],
        [["V1", "V2", "Q2"], ["ResponseID", "Q1", "Why?"]],
    ],
)
def test_older_qualtrics_exports(read, caplog, header):
    rows = [[f"R_{number}", 30 + number, text] for number, text in enumerate(OPINIONS)]
    corpus = read("a.csv", as_csv(header + rows), text_column="Q2")
    assert (corpus[0].id, texts(corpus), corpus.metadata["Q1"].tolist()) == ("R_0", OPINIONS, [30, 31, 32, 33])
    assert "WARNING" not in caplog.text


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["trial#purchase", "trial", "purchase#trial#verdict"], ["purchase", "trial", "verdict"]),
        (["C#", "C##Java", "F#;C#", "C#.NET", "bug#12"], ["C#", "C#.NET", "F#", "Java", "bug#12"]),
        (["цена#вкус"], ["вкус", "цена"]),
        (["FOOD#PRICE", "FOOD#TASTE", "WINE#PRICE"], ["FOOD#PRICE", "FOOD#TASTE", "WINE#PRICE"]),
    ],
)
def test_labels_joined_by_a_hash(read, cells, labels):
    assert read("a.csv", as_csv([["text", "labels"], *(["Fine.", cell] for cell in cells)])).labels == labels


def test_names_above_groups_and_sentences_are_a_header_in_any_language(read, caplog):
    assert texts(read("a.csv", as_csv([["Laden", "Meinung"], *SHOPS]))) == OPINIONS
    assert "WARNING" not in caplog.text


@pytest.mark.parametrize("title", [["Feedback"], ["Feedback", "Hotel Rex"], ["Guest survey", "March 2024", "Final"]])
@pytest.mark.parametrize("gap", [[], [[]]])
@pytest.mark.parametrize("name", ["Meinung", "What did you think?", "comment"])
@pytest.mark.parametrize("others", [["code"], ["stars", "shop"], ["shop", "code", "stars"]])
def test_a_title_is_never_taken_for_the_header(read, title, gap, name, others):
    answers = [f"{opinion[:-1]} on day {day}" for day in ("one", "two") for opinion in OPINIONS]
    columns = {"code": [f"A{n}" for n in range(8)], "stars": range(8), "shop": ["North", "South"] * 4}
    rows = [title, *gap, [*others, name], *zip(*map(columns.get, others), answers, strict=True)]
    try:
        corpus = read("a.csv", as_csv(rows))
    except InputError as error:
        assert len(title) > len(others)
        assert "--header-row" in str(error)
        corpus = read("a.csv", as_csv(rows), header_row=2 + len(gap))
    assert (texts(corpus), list(corpus.metadata)) == (answers, others)
