import pytest
import stopwordsiso

from tests.phrases.texts import corpus_of
from topicweft.text.stop_words import LANGUAGES, stop_language, stop_words_of
from topicweft.text.summary import summarise_corpus


def test_english_keeps_content_words():
    assert "the" in stop_words_of("en")
    assert not stop_words_of("en") & {"system", "computer", "ai"}


def test_every_language_has_a_list():
    assert set(LANGUAGES.values()) <= stopwordsiso.langs()


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("tr", "İşte İstanbul İçin Işık, İyi ışık İle", ["ışık", "istanbul"]),
        ("it", "Anch'io, com'è, in quell'albergo e sull'autobus", ["albergo", "autobus"]),
        ("en", "这个酒店和地铁", ["地铁", "酒店"]),
        ("xx", "the end", ["end", "the"]),
    ],
)
def test_stop_words_are_spelled_as_the_text_is(language, text, expected):
    assert summarise_corpus(corpus_of([text]), language)["top_words"] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("这个 iPhone 很好", "zh"),
        ("機械学習は必要です", "ja"),
        ("ห้องน้ำกว้าง", "th"),
        ("We ate at the 酒店", "en"),
        ("", "en"),
    ],
)
def test_a_script_without_spaces_names_its_language(text, expected):
    assert stop_language([text], "en") == expected
    assert stop_language([text], "de") == "de"
