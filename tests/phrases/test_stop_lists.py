import pytest

from topicweft.errors import InputError, SettingsError
from topicweft.phrases.stop_lists import resolve_stop_words, warn_of_short_list


def test_a_language_goes_by_name_or_code():
    words = resolve_stop_words("English")
    assert words == resolve_stop_words("en") == resolve_stop_words(words)
    assert {"été", "le"} <= resolve_stop_words("French") == resolve_stop_words("fr-CA")


def test_extra_words_are_added():
    assert resolve_stop_words("en", ["Blood Pressure"]) == resolve_stop_words("en") | {"blood pressure"}


@pytest.mark.parametrize(
    ("choice", "warns"), [(["relate", "explain"], True), (["the", "a"], False), ("fr", False), ([], False)]
)
def test_a_short_list_of_content_words_gets_a_warning(caplog, choice, warns):
    warn_of_short_list(choice, "en")
    assert ("--extra-stop-words" in caplog.text) == warns


def test_a_file_holds_phrases_and_rows_of_words(tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("blood pressure\nC#\tend of the lease\na b c d e f g\n")
    assert resolve_stop_words(path) == {"blood pressure", "c#", "end of the lease", *"abcdefg"}


def test_none_and_lists():
    assert resolve_stop_words("none") == resolve_stop_words(None) == set()
    assert resolve_stop_words(["Don’t", " CAFE\u0301 ", "", "New York"]) == {"don't", "café", "new york"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file(tmp_path, encoding):
    path = tmp_path / "words.txt"
    path.write_bytes("# mine\r\nPrivé\r\nhotel, room # too common\r\n".encode(encoding))
    assert resolve_stop_words(path) == resolve_stop_words(str(path)) == {"privé", "hotel", "room"}


def test_mistakes_are_named(tmp_path):
    with pytest.raises(SettingsError, match="did you mean 'french'"):
        resolve_stop_words("frensh")
    with pytest.raises(InputError, match=r"gone\.txt"):
        resolve_stop_words(str(tmp_path / "gone.txt"))
