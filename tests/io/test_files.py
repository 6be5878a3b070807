import gzip
import json

import numpy as np
import pandas as pd
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from scipy import sparse

from tests.io.forms import ROWS, as_csv, as_docx, as_pdf, as_xlsx, as_zip, texts
from topicweft.errors import InputError
from topicweft.io import read_corpus
from topicweft.io.word_lists import read_seed_words


def test_a_folder(tmp_path, caplog):
    (tmp_path / "more").mkdir()
    files = {"a10.txt": b"Ten.", "a2.txt": b"Priv\xe9.", "more/7": b"Seven.", "empty.txt": b"", ".hidden.txt": b"No."}
    for name, content in (files | {"photo.jpg": b"\xff\xd8\xff", "fake.txt": bytes(range(32)) * 9}).items():
        (tmp_path / name).write_bytes(content)
    corpus = read_corpus(tmp_path)
    expected = [("a2", "Privé."), ("a10", "Ten."), ("empty", ""), ("more/7", "Seven.")]
    assert [(document.id, document.text) for document in corpus] == expected
    assert corpus.reading["skipped_files"] == ["fake.txt", "photo.jpg"]
    assert "photo.jpg" in caplog.text


def test_several_tables_are_joined(read):
    corpus = read("a.zip", as_zip({"b.csv": "text\nTwo.", "a.jsonl": '{"id": "x", "text": "One."}'}))
    assert [(document.id, document.text) for document in corpus] == [("x", "One."), ("b.csv:0", "Two.")]


@pytest.mark.parametrize(
    "lines",
    [
        ["Good, but dear.", "Cheap, but far.", "Near, but loud."],
        ["Well, yes", "It cost 1,200 in all, sadly", "No"],
        ["[Edit] It broke.", "{name} was kind."],
        ['"Great" is the word.', '"Never closed'],
        ["Comments are closed.", "", "Review"],
    ],
)
def test_prose_is_not_taken_for_a_table(read, lines):
    assert texts(read("a.txt", "\n".join(lines))) == lines


def test_blank_lines_that_only_space_out_documents(read):
    assert texts(read("a.txt", "One.\n\nTwo.\n\nThree.\n")) == ["One.", "Two.", "Three."]


def test_a_sentence_a_line(read):
    corpus = read("a.txt", "no stop\nhere. Or here\n\n\nnext\n", sentence_per_line=True)
    assert [document.sentences for document in corpus] == [("no stop", "here. Or here"), ("next",)]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("privé", "latin-1"),
        ("“Größe” – naïve, São João, 5 m², don’t…", "cp1252"),
        ("L'été dernier, nous étions à l'hôtel près de la forêt. " * 9, "cp1252"),
        ("På søndag købte vi æbler og blåbær på torvet i Århus. " * 9, "cp1252"),
        ("Гостиница была очень чистой, а завтрак оказался вкусным.", "cp1251"),
        ("Pokój był bardzo czysty, a śniadanie naprawdę świetne i duże. " * 9, "cp1250"),
        ("部屋はとてもきれいで、朝食もおいしかったです。", "shift_jis"),
    ],
)
def test_legacy_encodings(read, text, encoding):
    assert "".join(read("a.txt", text.encode(encoding))[0].text.split()) == "".join(text.split())


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_that_first_comes_late(read, encoding):
    assert read("a.txt", (" " * 300_000 + "\nThe café was shut.").encode(encoding))[-1].text == "The café was shut."


def test_a_guessed_encoding_is_named(read, caplog):
    assert texts(read("a.csv", "id,text\n1,Řeka teče přes město.\n".encode("cp1250"))) == ["Řeka teče přes město."]
    assert "cp1250" in caplog.text
    assert "--encoding" in caplog.text


def test_a_file_that_is_cut_inside_a_letter_is_refused(read):
    with pytest.raises(InputError, match="byte 15 is not valid utf-8"):
        read("a.txt", "café thé privé".encode()[:-1])


def test_a_declared_encoding_is_obeyed_and_checked(read):
    assert texts(read("a.txt", "čaj".encode("cp1250"), encoding="cp1250")) == ["čaj"]
    assert texts(read("a.txt", "čaj".encode("utf-8-sig"), encoding="cp1250")) == ["čaj"]
    assert texts(read("a.txt", "čaj".encode("utf-16-le"), encoding="UTF16")) == ["čaj"]
    with pytest.raises(InputError, match="byte 4 is not valid utf-8"):
        read("a.txt", b"priv\xe9 x", encoding="utf-8")


def test_nuls_and_half_emoji_can_be_saved_again(read, tmp_path):
    assert texts(read("a.csv", "id,text\n1,one\0two\n" + "2,Fine.\n" * 20))[0] == "one two"
    corpus = read("a.jsonl", '{"id": "\\udc00", "text": "cut \\ud83d"}\n{"sentences": ["\\ud83d"]}')
    corpus.save(tmp_path / "b.jsonl")
    assert texts(read_corpus(tmp_path / "b.jsonl")) == ["cut \ufffd", "\ufffd"]


def test_labels_that_first_appear_late(read):
    assert read("a.jsonl", '{"sentences": []}\n' * 1500 + '{"sentences": [], "labels": ["x"]}').labels == ["x"]


BROKEN = {
    "a.pdf": (b"%PDF-1.7 text", "not a sound pdf"),
    "a.xls": (b"\xd0\xcf\x11\xe0\xa1\xb1", "not a sound xls"),
    "a.docx": (as_zip({"word/document.xml": "", "[Content_Types].xml": ""}), "not a sound docx"),
    "a.bin": (bytes(range(256)), "binary"),
    "cut.csv.gz": (gzip.compress(as_csv().encode())[:-20], "cut off"),
    "cut.xlsx": (as_xlsx(Data=ROWS)[:-200], "cut off"),
    "hollow.xlsx": (as_zip({"[Content_Types].xml": "<"}), "not a sound xlsx"),
    "cut.parquet": (b"PAR1\x15\x04 and no more", "not a sound parquet"),
    "photos.zip": (as_zip({"a.jpg": ""}), r"no text files.*a\.jpg"),
    "third.jsonl": ('{"text": "a"}\n\n{"text": "b"\n{"text": "c"}', "line 3 is not valid JSON"),
    "first.jsonl": ('{"text": "a"\n{"text": "b"}', "starts on line 1"),
    "comma.json": ('[\n{"text": "a"}\n{"text": "b"}]', "line 3 is not valid JSON"),
    "object.jsonl": ('{"text": "a"}\n{"text": {"b": 1}}', "record 2: the text is a list or an object"),
    "a.rtf": ("{\\rtf1 Hello}", "RTF"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_errors_name_the_file_and_the_cause(read, name):
    content, cause = BROKEN[name]
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read(name, content)


@pytest.mark.parametrize(
    ("source", "message"),
    [("gone.csv", "no such file"), ("A text. " * 999, "in a list"), (5, "from int"), ("", "no such")],
)
def test_what_is_no_input(source, message):
    with pytest.raises(InputError, match=message):
        read_corpus(source)


def test_sentence_labels_must_match_the_sentences(read):
    with pytest.raises(InputError, match=r"a\.jsonl: document 'a' has 1 sentences but 2 sentence_labels"):
        read("a.jsonl", '{"id": "a", "sentences": ["a"], "sentence_labels": ["x", "y"]}')


@pytest.mark.parametrize(
    ("labels", "expected"),
    [([{"name": "bug"}], ("bug",)), ({"label": "bug"}, ("bug",)), ([[0, 3, "PER"], {"n": 1}, "ui"], ("ui",))],
)
def test_labels_that_are_objects(read, caplog, labels, expected):
    assert read("a.jsonl", json.dumps({"text": "It fails.", "labels": labels}))[0].labels == expected
    assert ("objects with no name" in caplog.text) == (expected == ("ui",))


MEDLINE = """PMID- 11
TI  - Sleep.
AB  - Sleep helps. We tested sixty
      students.
AD  - Department of a Very Long Name, in a University of a Very Long Name, in a City.
AU  - Ash A
AU  - Birch B

PMID- 12
TI  - A letter with no abstract.
"""
RIS = """Provider: A library

TY  - JOUR
T1  - Sleep.
AU  - Ash A
AU  - Birch B
N2  - Sleep helps. We tested sixty
students.
TY  - JOUR
TI  - A letter with no abstract.
"""  # neither record has its end tag


@pytest.mark.parametrize(("name", "content"), [("a.txt", MEDLINE), ("a.nbib", MEDLINE), ("a.ris", RIS), ("a.txt", RIS)])
def test_a_citation_is_a_document_and_its_abstract_the_text(read, tmp_path, name, content):
    for corpus in read(name, content.replace("\n", "\r\n").encode("utf-8-sig")), read_corpus(tmp_path):
        assert texts(corpus) == ["Sleep helps. We tested sixty students.", ""]
        assert corpus.metadata["title"].tolist() == ["Sleep.", "A letter with no abstract."]
        assert corpus.metadata["authors"][0] == "Ash A; Birch B"
        assert (corpus[1].id == "12") == (content == MEDLINE)


def test_word_tables_and_tracked_changes_are_read_in_order(read):
    def edit(document):
        document.add_table(1, 1).cell(0, 0).text = "In a cell."
        paragraph = document.add_paragraph("It was ")._p
        for change, tag, text in ("del", "delText", "bad"), ("ins", "t", "good."):
            paragraph.append(parse_xml(f"<w:{change} {nsdecls('w')}><w:r><w:{tag}>{text}</w:{tag}></w:r></w:{change}>"))

    content = as_docx(["A heading"], edit)
    assert read("a.docx", content)[0].sentences == ("A heading", "In a cell.", "It was good.")
    assert len(read("a.docx", content, format="lines")) == 3


def test_a_scanned_page_is_named(read, caplog):
    assert texts(read("a.pdf", as_pdf(["The first page ends.", "", "The third too."]))) == [
        "The first page ends. The third too."
    ]
    assert "1 of the 3 pages" in caplog.text


def test_a_manual_beside_a_table_does_not_hide_it(read):
    corpus = read("a.zip", as_zip({"codebook.pdf": as_pdf(["About it."]), "data.csv": as_csv()}))
    assert (len(corpus), corpus.reading["skipped_files"]) == (5, ["codebook.pdf"])


COUNTS = np.array([[1, 0], [0, 2]])


@pytest.mark.parametrize(
    "source",
    [
        COUNTS,
        COUNTS.tolist(),
        sparse.csr_matrix(COUNTS),
        sparse.coo_array(COUNTS),
        list(sparse.csr_matrix(COUNTS)),
        pd.DataFrame(COUNTS, columns=["text", "rent"]),
        [[(0, 1)], [], [(1, 2)]],
    ],
)
def test_a_matrix_of_counts_is_refused(source):
    with pytest.raises(InputError, match="matrix of counts"):
        read_corpus(source)


@pytest.mark.parametrize(
    ("source", "first"),
    [
        ([["the", "rent", "is", "low"], ["call", "today"]], ("the rent is low",)),
        (pd.Series([["the", "rent"], ["call", "today"]]), ("the rent",)),
        (np.array([["the", "rent"], ["call", "today"]]), ("the rent",)),
        (pd.DataFrame({"text": ["['the', 'rent']", "['call', 'today']"]}), ("the rent",)),
        ([{"id": "a", "sentences": ["yes", "no"]}], ("yes", "no")),
        ([["Yes.", "No!"], ["It is low", "Call today"]], ("Yes.", "No!")),
        ([["房间很干净。", "早餐很好。"]], ("房间很干净。", "早餐很好。")),
    ],
)
def test_lists_of_tokens_are_joined_and_lists_of_sentences_are_not(source, first):
    assert read_corpus(source)[0].sentences == first


def test_seed_entries_may_be_phrases(tmp_path):
    (tmp_path / "seeds.txt").write_text("lease: end of the lease , café,\n", encoding="utf-16")
    assert read_seed_words(tmp_path / "seeds.txt") == {"lease": ["end of the lease", "café"]}


def test_labels_with_an_entry_for_each_sentence_get_a_warning(caplog):
    read_corpus([{"text": "It came. It broke.", "labels": ["a", "b"]}, {"text": "It came. It broke.", "labels": ["a"]}])
    assert not caplog.text
    read_corpus([{"text": "It came. It ran. It broke.", "labels": ["a", "b", "b"]}])
    assert "name the field `sentence_labels`" in caplog.text
