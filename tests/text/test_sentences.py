import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicweft.text.sentences import split_lines, split_sentences


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" \n ", []),
        ("Dr. Lee came at 5.30 today. She left.", ["Dr. Lee came at 5.30 today.", "She left."]),
        ("A heading\n\nThe body", ["A heading", "The body"]),
        ("Features:\r\n- a pool\r\n* a gym\r\n2) a lift", ["Features:", "a pool", "a gym", "a lift"]),
        ("Has • a pool • a gym", ["Has", "a pool", "a gym"]),
        ("good food\nslow staff", ["good food", "slow staff"]),
        ("The kettle\nleaks badly.", ["The kettle leaks badly."]),
        ("We met in\nParis. It rained.", ["We met in Paris.", "It rained."]),
        ("-5 degrees outside.", ["-5 degrees outside."]),
        ("The end.Next one!Then more.I left.", ["The end.", "Next one!", "Then more.", "I left."]),
        ('A 5" pipe. It leaks. A 6" pipe.', ['A 5" pipe.', "It leaks.", 'A 6" pipe.']),
        ("Sad :( It broke. Now fixed :) Good.", ["Sad :( It broke.", "Now fixed :) Good."]),
        ('"It broke. We left."', ['"It broke.', 'We left."']),
        ('He said "Stop. Now." Then he left.', ['He said "Stop. Now."', "Then he left."]),
        ("你好。世界！", ["你好。", "世界！"]),
    ],
)
def test_boundaries(text, expected):
    assert split_sentences(text) == expected


@pytest.mark.parametrize(
    "marked",
    [
        "Falls are common in adults.1 |Exercise helps.2,3 |Few trials exist.4-6 |We ran one.",
        "Falls are common in adults.¹ |Exercise helps (a lot).²⁻⁴ |It rose in 2019.7 |We ran a trial.",
        "It fell.[1] |It rose.[2][3] |It fell by 5%.[4, 5] |We left.",
        "See Fig.1 Left and version 2.5 Beta.",
        "The house was built in the '70s. |The roof leaks. |The owners' dog barks all night.",
        "We stayed ‘til noon. |Breakfast was cold. |The waiters’ manners were fine.",
        "'Tis cold. |We got 'em. |The girls' room was warm.",
        "He said 'Don't go. Stay.' |Then he left.",
        "Rowan et al. [2011] measured the flow. |[2] did not.",
        "The loss in Eq. 2 is convex, as Eq. (3), Sec. 4.1 and Tab. S1 show.",
        "Rent is approx. 900 a month incl. heating, excl. VAT.",
        "It has 70 sq. metres, a sep. entrance and a max. stay of 3 days.",
        "It was good. |we left. |It was fine. |5 stars.",
        "nice room. |friendly staff.",
        "The lease ends in May. |Call me. |Staff said no. |Rooms were OK. |Ten were found by CT. |Nine were ill. |Sad.",
        "We saw DR. Lee on Jan. 5 in Room No. 4, and Miss. Hall too.",
        "Patients took vitamin D. |Bone density was measured yearly.",
        "All had chronic Hepatitis B. |Treatment with cyclosporin A. |Levels fell in X and Y. |The end.",
        "Cells were kept at 37 °C. |Growth was recorded daily.",
        "We thank A. Smith, the author B. Jones, John F. Kennedy and a book by C. S. Lewis on E. coli.",
        "Trials were small. |© 2019 Northgate Press.",
    ],
)
def test_footnotes_apostrophes_abbreviations_and_single_letters(marked):
    assert split_sentences(marked.replace("|", "")) == marked.split(" |")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("New infra-\nstructure needs invest-\r\nment.", "New infrastructure needs investment."),
        ("Eine Biblio\u00ad\nthek.", "Eine Bibliothek."),
        ("A well-\nknown state-of-the-\nart COVID-\n19 test.", "A well-known state-of-the-art COVID-19 test."),
        ("An Anglo-\nSaxon e-\nmail, pre-\nand postwar.", "An Anglo-Saxon e-mail, pre- and postwar."),
        ("A follow-up is a follow-\nup.", "A follow-up is a follow-up."),
        ("The highway is a high-\nway.", "The highway is a highway."),
        ("It was late -\nvery late.", "It was late - very late."),
        (
            "我觉得这个酒店的早餐和会\n议室都很好。".replace("我", "我" * 50),
            "我" * 50 + "觉得这个酒店的早餐和会议室都很好。",
        ),
    ],
)
def test_a_word_that_a_line_break_cuts_is_mended(text, expected):
    assert split_sentences(text) == [expected]


@pytest.mark.parametrize("mark", ["> ", ">", "> > ", ">> "])
def test_quoted_mail(mark):
    quoted = [
        "The parcel has not arrived and I would like to know when the courier plans to deliver it.",
        "Write soon.",
    ]
    mail = f"Ann wrote:\n{textwrap.indent(textwrap.fill(' '.join(quoted), 60), mark)}\n{mark}\nit left today."
    assert split_sentences(mail) == ["Ann wrote:", *quoted, "it left today."]


def test_a_comparison_is_no_quotation():
    assert split_sentences("> 50 patients had a > b.") == ["> 50 patients had a > b."]


@pytest.mark.parametrize(
    "name", ["Node.js", "U.S.A", "ASP.NET", "Shop.Com", "Ann.Lee@example.org", "http://example.org/a.Bc?Q=1", "3.14"]
)
def test_a_stop_inside_a_name_ends_nothing(name):
    assert split_sentences(f"We like {name} a lot.") == [f"We like {name} a lot."]


@pytest.mark.parametrize("width", [60, 72, 80, 100])
def test_wrapping_changes_nothing(width):
    text = " ".join(f"On day {day} Ann Lee and Bo Chen walked from North Gate to South Quay." for day in range(9))
    assert split_sentences(textwrap.fill(text, width)) == split_sentences(text)


def test_long_texts():
    sentences = [f"Room {number} was clean." for number in range(5000)]
    assert split_sentences(" ".join(sentences)) == sentences
    assert split_sentences("word " * 50_000) == [("word " * 50_000).strip()]


def test_a_sentence_a_line():
    assert split_lines("One. Two.\r\n\n  three  four ") == ["One. Two.", "three four"]


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.text(st.sampled_from(list("abABI é世。.!?\"'(:\n\r\t😀")) | st.characters(categories=["L", "Z"])))
def test_no_character_is_lost_or_added(text):
    sentences = split_sentences(text)
    assert "".join("".join(sentences).split()) == "".join(text.split())
    assert all(sentence and sentence == " ".join(sentence.split()) for sentence in sentences)
