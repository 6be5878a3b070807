import pytest

from tests.phrases.texts import corpus_of
from topicweft.text.forms import with_forms, with_written_forms
from topicweft.text.inflections import inflection_keys
from topicweft.text.stop_words import stop_words_of
from topicweft.text.tokens import tokenize
from topicweft.text.words import RULES_VERSION, Tokenizer


def merged(texts, language="en"):
    return with_forms(tokenize(corpus_of(texts), Tokenizer(language, RULES_VERSION)), stop_words_of(language))


@pytest.mark.parametrize(
    ("language", "groups"),
    [
        (
            "en",
            "price prices priced pricing, study studies studied, stop stopped, box boxes, child children children's",
        ),
        ("en", "animal animals, animation, new, news, organ, organization, angel angels, angeles, local, locale"),
        (
            "en",
            "business businesses, busy, virus viruses, delivery deliveries, deliver delivered, car cars, care cared",
        ),
        ("es", "casa casas, caso casos, ley leyes, luz luces, ciudad ciudades, precario precaria, trabajo, trabajador"),
        ("de", "haus häuser häusern, arzt ärzte, wohnung wohnungen, wohnen"),
        ("fr", "cheval chevaux, port ports, porte portes"),
        ("it", "casa case, caso casi, paese paesi"),
        ("ru", "врач врача врачом враче, вокзал вокзала вокзалом вокзалов"),
        ("xx", "tray, trays"),
    ],
)
def test_inflections_share_a_key_and_other_words_of_one_root_do_not(language, groups):
    words, found = groups.replace(",", "").split(), {}
    for word, key in zip(words, inflection_keys(words, language, set(words)), strict=True):
        found.setdefault(key, []).append(word)
    assert ", ".join(map(" ".join, found.values())) == groups


def test_the_commonest_form_stands_for_all_even_those_that_the_text_lacks():
    tokenizer = merged(
        ["the trays and the trays", "one tray", "two APIs and an API and an API", "the 1's and 1"]
    ).tokenizer
    assert tokenizer.words("Tray tray's APIs others 1 quokkas") == ["trays", "trays", "api", "others", "1", "quokkas"]


def test_a_name_or_a_noun_in_ing_is_no_form_of_another_word():
    texts = ["We run Windows by the window.", "No parking near the park.", "They are walking the walk."] * 6
    assert len(set(merged(texts).tokenizer.words("windows window parking park walking walk"))) == 5


def test_an_acronym_is_no_function_word_but_stress_makes_none():
    texts = ["They told us that the US is not ready, not now, not ever."] * 40 + ["It is NOT so."] * 5
    assert merged(texts).tokenizer.words("US us NOT") == ["US", "us", "not"]


@pytest.mark.parametrize(
    ("texts", "word", "written"),
    [
        (["Buses are late."] * 9 + ["We like buses."], "buses", "buses"),
        (["Why The Buses Are Late"] * 9 + ["We like buses."], "buses", "buses"),
        (["We trust the NHS."] * 3 + ["the nhs"], "nhs", "NHS"),
        (["They won the Champions League at last."] * 5 + ["It is a hard league."], "league", "league"),
        (["Мы едем в Москву."], "москву", "Москву"),
    ],
)
def test_a_word_is_written_with_only_the_capitals_that_are_its_own(texts, word, written):
    assert with_written_forms(merged(texts), [word]).tokenizer.printed(word) == written
