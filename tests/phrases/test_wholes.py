"""The built-in miner with tidy words, through the phrases that a model would know."""

import numpy as np
import pytest

from topicweft import PhraseCTMPlus

FRAMES = {
    "en": [
        "They wrote about {} and the {}.",
        "Was it {} or a {}?",
        "Nothing of {} is in the {}.",
        "We may see {}, {}.",
    ],
    "es": ["Se habla sobre {} y la {}.", "No es {} ni una {}.", "Hay algo de {} en la {}.", "Es un caso de {}, {}."],
    "fr": ["On parle sur {} et la {}.", "Ce n'est ni {} ni une {}.", "Il y a {} dans la {}.", "Elle aime {}, {}."],
    "de": ["Wir reden über {} und die {}.", "Ist es {} oder eine {}?", "Nicht {} ist in der {}.", "Sie mag {}, {}."],
}
NOUNS = [f"{start}{end}a" for start in ("mes", "sill", "lamp", "tor", "vel") for end in ("in", "ot", "ur", "ec", "ab")]


def mined(terms, language="en", **settings):
    rng = np.random.default_rng(0)
    texts = [rng.choice(FRAMES[language]).format(term, rng.choice(NOUNS)) for term in terms * 12]
    data = PhraseCTMPlus(language=language, min_support=5, boilerplate_documents=None, **settings).prepare(texts)
    return set(map(data.tokenizer.printed, data.phrase_list))


@pytest.mark.parametrize(
    ("language", "terms"),
    [
        ("en", ["Belt and Road Initiative", "Theresa May", "Marine Le Pen", "state of emergency", "George W. Bush"]),
        ("en", ["Centers for Disease Control and Prevention", "Lord of the Rings", "North Korea", "Will Smith"]),
        ("es", ["proyecto de ley", "Estados Unidos", "tarjeta de crédito", "Ministerio del Interior"]),
        ("fr", ["salle d'attente", "Marine Le Pen", "chemin de fer"]),
        ("de", ["Europäische Union", "Ursula von der Leyen"]),
    ],
)
def test_phrases_cross_function_words_and_are_whole(language, terms):
    found = mined(terms, language)
    assert found >= set(terms)
    assert not [part for part in found for term in terms if part != term and part in term]


@pytest.mark.parametrize(
    ("language", "terms", "expected"),
    [
        ("en", ["Schiff said", "Adam Schiff", "Adam Schiff said"], {"Adam Schiff"}),
        ("es", ["Sánchez dijo", "Pedro Sánchez"], {"Pedro Sánchez"}),
    ],
)
def test_a_verb_of_speech_makes_no_phrase(language, terms, expected):
    assert {phrase for phrase in mined(terms, language) if not phrase.islower()} == expected


@pytest.mark.parametrize("most", [4, 6])
def test_a_limit_on_length_cuts_no_name_in_two(most):
    found = mined(["British Prime Minister Theresa May", "Theresa May"], max_phrase_words=most)
    assert "Theresa May" in found
    assert not [phrase for phrase in found if phrase.endswith("Theresa") or phrase.count(" ") >= most]


def test_two_things_of_a_kind_are_not_one_and_an_article_joins_no_noun():
    lands = ["France", "Spain", "Italy", "Peru"]
    pairs = [f"{one} and {other}" for one in lands for other in lands if one != other]
    assert not [
        one for one in mined([*pairs, "The Company", *["the company"] * 3]) if " and " in one or "ompany" in one
    ]
