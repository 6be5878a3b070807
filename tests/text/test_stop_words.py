import pytest

from tests.phrases.texts import corpus_of
from topicweft.text.stop_words import LANGUAGES, stop_words_of
from topicweft.text.summary import summarise_corpus


def test_english_keeps_content_words():
    assert "the" in stop_words_of("en")
    assert not stop_words_of("en") & {"system", "computer", "ai"}


@pytest.mark.parametrize("language", LANGUAGES.values())
def test_every_language_has_a_list(language):
    assert len(stop_words_of(language)) >= 30


@pytest.mark.parametrize(
    ("language", "function_words", "content_words"),
    [
        ("es", "de la que está porque", "trabajo empleo poder estado gobierno tiempo país"),
        ("de", "der daß muß würde zwischen", "recht mensch jahr zeit gut macht weg"),
        ("ru", "и не который было чтобы", "война работа вода человек жизнь год время"),
        ("fr", "le qu dans sont leur", "état droit travail personne temps valeur"),
        ("pt", "de não uma está pelo", "trabalho estado poder sistema tempo"),
        ("it", "di che della sono dell", "lavoro governo casa paese tempo"),
        ("zh", "的 我们 因为", "问题 企业 使用 发展"),
    ],
)
def test_a_list_has_function_words_only(language, function_words, content_words):
    assert stop_words_of(language) >= set(function_words.split())
    assert stop_words_of(language).isdisjoint(content_words.split())


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("tr", "İşte İstanbul İçin Işık, İse ışık İle", ["ışık", "istanbul"]),
        ("it", "Anch'io, com'è, in quell'albergo e sull'autobus", ["albergo", "autobus"]),
        ("en", "这个酒店和地铁", ["地铁", "酒店"]),
        ("xx", "ba end", ["ba", "end"]),
    ],
)
def test_stop_words_are_spelled_as_the_text_is(language, text, expected):
    assert summarise_corpus(corpus_of([text]), language)["top_words"] == expected
