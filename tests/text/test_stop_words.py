import pytest
import stopwordsiso

from topicweft.errors import InputError, SettingsError
from topicweft.text.stop_words import LANGUAGES, resolve_stop_words


def test_english_keeps_content_words():
    words = resolve_stop_words("English")
    assert words == resolve_stop_words("en") == resolve_stop_words(words)
    assert "the" in words
    assert not words & {"system", "computer", "ai"}


def test_other_languages():
    assert {"été", "le"} <= resolve_stop_words("French") == resolve_stop_words("fr-CA")
    assert set(LANGUAGES.values()) <= stopwordsiso.langs()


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
