import gzip

import pytest

from tests.io.forms import ROWS, as_csv, as_xlsx, as_zip, texts
from topicweft.errors import InputError
from topicweft.io import read_corpus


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


def test_a_late_stray_byte_spoils_nothing(read, caplog):
    corpus = read("a.txt", "café thé\n".encode() + b" " * 2**16 + b"priv\xe9")
    assert texts(corpus) == ["café thé", "privé"]
    assert "--encoding" in caplog.text


def test_a_declared_encoding_is_obeyed_and_checked(read):
    assert texts(read("a.txt", "čaj".encode("cp1250"), encoding="cp1250")) == ["čaj"]
    with pytest.raises(InputError, match="byte 4 is not valid utf-8"):
        read("a.txt", b"priv\xe9 x", encoding="utf-8")


def test_nuls_and_half_emoji_can_be_saved_again(read, tmp_path):
    assert texts(read("a.csv", "id,text\n1,one\0two\n")) == ["one two"]
    corpus = read("a.jsonl", '{"id": "\\udc00", "text": "cut \\ud83d"}\n{"sentences": ["\\ud83d"]}')
    corpus.save(tmp_path / "b.jsonl")
    assert texts(read_corpus(tmp_path / "b.jsonl")) == ["cut \ufffd", "\ufffd"]


def test_labels_that_first_appear_late(read):
    assert read("a.jsonl", '{"sentences": []}\n' * 1500 + '{"sentences": [], "labels": ["x"]}').labels == ["x"]


BROKEN = {
    "a.pdf": (b"%PDF-1.7 text", "a PDF"),
    "a.xls": (b"\xd0\xcf\x11\xe0\xa1\xb1", r"\.xls"),
    "a.docx": (as_zip({"word/document.xml": "", "[Content_Types].xml": ""}), "Word document"),
    "a.bin": (bytes(range(256)), "binary"),
    "cut.csv.gz": (gzip.compress(as_csv().encode())[:-20], "cut off"),
    "cut.xlsx": (as_xlsx(Data=ROWS)[:-200], "cut off"),
    "hollow.xlsx": (as_zip({"[Content_Types].xml": "<"}), "not a sound xlsx"),
    "cut.parquet": (b"PAR1\x15\x04 and no more", "not a sound Parquet"),
    "photos.zip": (as_zip({"a.jpg": ""}), r"no text files.*a\.jpg"),
    "third.jsonl": ('{"text": "a"}\n\n{"text": "b"\n{"text": "c"}', "line 3 is not valid JSON"),
    "first.jsonl": ('{"text": "a"\n{"text": "b"}', "starts on line 1"),
    "comma.json": ('[\n{"text": "a"}\n{"text": "b"}]', "line 3 is not valid JSON"),
    "object.jsonl": ('{"text": "a"}\n{"text": {"b": 1}}', "record 2: the text is a list or an object"),
    "marks.jsonl": ('{"sentences": ["a"], "sentence_labels": ["x", "y"]}', "1 sentences but 2 sentence_labels"),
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
