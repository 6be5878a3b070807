import pytest

from tests.phrases.texts import corpus_of
from topicweft.text.chatter import has_speakers, without_chatter
from topicweft.text.words import Tokenizer


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RT @user1: late bus, @user_2's fault via @news", "late bus fault"),
        ("RT @usuario: el tren #Retraso", "el tren retraso"),
        ("RT was given to ann@example.org @ noon", "rt was given to ann@example.org noon"),
        (r"late\nbus\r\n\nNever\tagain", "late bus never again"),
        (r"see C:\new\table and $\nu$", "see c new table and nu"),
        ("it #39;s a quot;deal quot; &amp; more", "it's a deal more"),
    ],
)
def test_the_marks_of_a_medium_are_no_words(text, expected):
    assert " ".join(Tokenizer().words(without_chatter(text, False))) == expected


@pytest.mark.parametrize(
    "tag",
    [
        "[00:01:20] Respondent B:",
        "Dr. van Dijk (Chair):",
        "SPEAKER_01 00:12:",
        "agent:",
        "Участник 3: [смех]",
        "主持人：",
    ],
)
def test_a_tag_goes_only_in_talk(tag):
    talk = corpus_of([f"{tag} the bus is late"] * 5)
    assert has_speakers(talk)
    assert Tokenizer().words(without_chatter(talk[0].text, True)) == ["the", "bus", "is", "late"]
    assert without_chatter(talk[0].text, False) == talk[0].text


@pytest.mark.parametrize(
    "texts",
    [
        ["Parking: the parking is dear"] * 9,
        ["Iraq: talks end"] * 3 + ["The bus is late"] * 30,
        [f"Film{letter}: a review" for letter in "abcdefgh"],
        [[]],
    ],
)
def test_headings_are_no_speakers(texts):
    assert not has_speakers(corpus_of(texts))
