"""Subtitles, chats and citations are read as what they are, or refused by name."""

import pandas as pd
import pytest

from tests.io.forms import as_zip, texts
from topicweft.errors import InputError

SPOKEN = ["I worry about the bus driver.", "So do I."]
SUBTITLES = {
    "teams.vtt": "WEBVTT\n\nNOTE made today\n\n5d1c/10-0\n"
    "00:00:00.000 --> 00:00:04.000\n<v Ann>I worry about\nthe bus</v>"
    "\n\n5d1c/10-1\n00:04.000 --> 00:05.000 align:start\n<v Ann>driver.</v>\n\n"
    "5d1c/11-0\n00:00:05.000 --> 00:00:09.000\n<v Bo>So do I.</v>\n",
    "zoom.vtt": "WEBVTT\n\n1\n00:00:00.000 --> 00:00:04.000\nAnn: I worry about the bus driver.\n\n"
    "2\n00:00:05.000 --> 00:00:09.000\nBo: So do I.\n",
    "rolling.vtt": "WEBVTT\nKind: captions\n\n00:00:00.000 --> 00:00:02.000\n \nI<00:00:00.500><c> worry</c> about\n\n"
    "00:00:02.000 --> 00:00:04.000\nI worry about\nthe bus driver.\n\n"
    "00:00:04.000 --> 00:00:06.000\nthe bus driver.\nSo do I.\n",
    "film.srt": "1\n00:00:01,000 --> 00:00:02,000\n[music]\n\n2\n00:00:02,000 --> 00:00:04,000\n"
    "{\\an8}<i>I worry about</i>\nthe bus driver.\n \n3\n00:00:05,000 --> 00:00:06,000\n- So do I.",
    "video.sbv": "0:00:00.000,0:00:04.000\nI worry about the bus driver.\n\n0:00:05.000,0:00:06.000\n>> So do I.\n",
}


@pytest.mark.parametrize("name", SUBTITLES)
def test_subtitles_give_their_speech_alone(read, name):
    for saved_as in name, "a.txt":
        corpus = read(saved_as, SUBTITLES[name].replace("\n", "\r\n").encode("utf-8-sig"))
        assert texts(corpus) == SPOKEN
    if name in ("teams.vtt", "zoom.vtt"):
        assert corpus.metadata["speaker"].tolist() == ["Ann", "Bo"]


def test_in_a_folder_each_recording_is_a_document(read):
    assert texts(read("a.zip", as_zip(SUBTITLES))) == [" ".join(SPOKEN)] * len(SUBTITLES)


@pytest.mark.parametrize(
    "stamp",
    ["13/03/2024, 10:22 - ", "3/13/24, 10:22\u202fAM - ", "13.03.24, 10:22 - ", "[13/03/2024, 10:22:00] "],
)
def test_a_chat_gives_a_document_a_message(read, stamp):
    lines = ["Messages are encrypted.", "Ann: The bus is late.\nNote: it rains.", "Bo: <Medien ausgeschlossen> "]
    lines += ["Ann added Cy", "+44 20 123: Fine, thanks. <This message was edited>", "Bo: This message was deleted"]
    lines += ["Ann: \u200eimage omitted"]
    corpus = read("a.txt", "\n".join(stamp + line for line in lines))
    assert texts(corpus) == ["The bus is late. Note: it rains.", "", "Fine, thanks.", "", ""]
    assert corpus.metadata["sender"].tolist() == ["Ann", "Bo", "+44 20 123", "Bo", "Ann"]
    if "." not in stamp:
        assert corpus.metadata["date"][0] == pd.Timestamp("2024-03-13 10:22")


@pytest.mark.parametrize("line", ["10:22:01 From {} to Everyone:\n\t{}", "[10:22] <{}> {}", "10:22:01\t From  {} : {}"])
def test_a_chat_with_times_alone(read, line):
    corpus = read("a.txt", "\n".join(map(line.format, ["Ann", "Bo", "Ann"], [*SPOKEN, "Good."])))
    assert (texts(corpus), corpus.metadata["sender"].tolist()) == ([*SPOKEN, "Good."], ["Ann", "Bo", "Ann"])


CITATIONS = {
    "web of science": "FN Clarivate Analytics Web of Science\nVR 1.0\n"
    + "PT J\nAU Ash A\n   Birch B\nTI Sleep\nAB Sleep helps. We tested\n   UK students.\nER\n\n" * 2
    + "EF",
    "endnote": "%0 Journal Article\n%A Ash A\n%A Birch B\n%T Sleep\n%X Sleep helps. We tested\nUK students.\n\n" * 2,
    "refworks": "RT Journal Article\nA1 Ash A\nA1 Birch B\nT1 Sleep\nAB Sleep helps. We tested UK students.\n\n" * 2,
}


@pytest.mark.parametrize("form", CITATIONS)
def test_tagged_citations(read, form):
    corpus = read("a.txt", CITATIONS[form].replace("AB ", "AB\xa0"))
    assert (corpus.reading["format"], texts(corpus)) == (form, ["Sleep helps. We tested UK students."] * 2)
    assert corpus.metadata.loc[1, ["title", "authors"]].tolist() == ["Sleep", "Ash A; Birch B"]


@pytest.mark.parametrize("word", ["AIDS-", "HIV -", "UK -"])
def test_a_wrapped_line_of_ris_is_no_tag(read, word):
    corpus = read("a.ris", f"TY  - JOUR\nAB  - We counted\n{word} and other deaths.\nER  - \n")
    assert texts(corpus) == [f"We counted {word} and other deaths."]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("% Encoding: UTF-8\n\n@Article{ash2020,\n  title = {Sleep},\n}\n", "BibTeX; export them as RIS"),
        ("Scopus\nEXPORT DATE: 1 May 2024\n\nAsh A.\nSleep\n", "Scopus"),
        ("1. J Ex. 2020;1:2.\n\nSleep.\n\nPMID: 11\n\n\n2. J Ex. 2021;1:2.\n", "PubMed"),
        ("[Script Info]\nTitle: A film\n", "subtitles .* .srt"),
        ("{1}{50}Hello.\n{60}{90}Goodbye.\n", "subtitles"),
        ("Ann, [13.03.2024 10:22]\nThe bus is late.\n\n" * 3, "chat export"),
        ("[13/03/2024 10:22] ann\nThe bus is late.\n\n" * 3, "chat export"),
        ("Ann Ash  10:22 AM\nThe bus is late.\n" * 3, "chat export"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(read, content, message):
    with pytest.raises(InputError, match=message):
        read("a.txt", content)
    assert len(read("a.txt", content, format="lines")) > 1


@pytest.mark.parametrize(
    "lines",
    [
        ["10:30 was too late for us.", "11:00 suits me: I work nights.", "9:15 is fine."],
        ["13/03/2024, 10:22 - I took the bus.", "14/03/2024, 09:00 - I walked."],
        ["RT @ann the bus is late", "RT Great news", "PT is what I need"],
        ["@ann {see this}, ok", "@bo (hello), fine"],
        ["The file starts with %PDF-1.4 and will not open.", "Please help."],
    ],
)
def test_prose_is_not_taken_for_an_export(read, lines):
    assert texts(read("a.txt", "\n".join(lines))) == lines
