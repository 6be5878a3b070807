import pytest

from topicweft import read_corpus
from topicweft.text import languages
from topicweft.text.languages import find_languages

ENGLISH = "The car was late again, and we had to wait for it in the rain."
FRENCH = "Le bus est toujours en retard, car il y a des travaux dans la ville."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ENGLISH, "en"),
        (FRENCH, "fr"),
        ("Der Zug kommt immer zu spät, und niemand sagt uns warum.", "de"),
        ("Поезд всегда опаздывает, и никто не говорит почему.", "ru"),
        ("这个酒店离地铁很近", "zh"),
        ("機械学習は必要です", "ja"),
        ("ห้องน้ำกว้าง", "th"),
        ("We ate at the 酒店", "en"),
        ("bakemi nosuta vobake mitano", "en"),
        ("\x00\x07 \ud800 <b> 12 34", "en"),
        ("", "en"),
    ],
)
def test_the_language_is_found_and_is_english_if_there_is_none(text, expected):
    assert find_languages([text] * 3).main == expected


def test_reading_says_what_it_found_and_a_given_language_overrides_it(caplog):
    caplog.set_level("INFO")
    assert read_corpus([FRENCH] * 3, language="en").language == "en"
    assert "French" not in caplog.text
    assert read_corpus([FRENCH] * 3).language == "fr"
    assert "the text is in French" in caplog.text


def test_a_function_word_of_one_language_stays_where_it_is_mostly_a_noun_of_another():
    found = find_languages([ENGLISH] * 30 + [FRENCH] * 10)
    assert found.beside("en") == ["en", "fr"]
    assert {"the", "dans", "est"} <= found.function_words("en")
    assert "car" not in found.function_words("en")
    assert "car" in find_languages([ENGLISH] * 10 + [FRENCH] * 30).function_words("fr")


@pytest.mark.parametrize(
    "texts", [[ENGLISH] * 5000 + [FRENCH] * 5000, [ENGLISH, FRENCH] * 2000, [ENGLISH * 9000, FRENCH * 9000]]
)
def test_a_bounded_sample_sees_the_whole_corpus(texts, monkeypatch):
    seen, detect = [], languages.pycld2.detect
    monkeypatch.setattr(languages.pycld2, "detect", lambda text, **flags: seen.append(text) or detect(text, **flags))
    assert set(find_languages(texts).words) == {"en", "fr"}
    assert sum(map(len, seen)) < 100_000
