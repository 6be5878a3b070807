import numpy as np
import pytest

from tests.invented import reviews
from tests.phrases.texts import corpus_of, tokens_of
from topicweft.text.boilerplate import COPYRIGHT_NOTICES, Wordings, without_repeats
from topicweft.text.summary import summarise_corpus

BODIES = [list(document.sentences) for document in reviews(60)]


def found_in(documents):
    return Wordings(tokens_of(documents)).boilerplate(3)


@pytest.mark.parametrize(
    ("line", "every", "expected"),
    [
        ("© {year} Northgate Press Ltd.", 15, COPYRIGHT_NOTICES),
        ("(C) {year} Northgate.", 15, COPYRIGHT_NOTICES),
        ("Crown Copyright {year}.", 15, COPYRIGHT_NOTICES),
        ("Share ({n}) Tweet", 10, "share # tweet"),
        ("Posted {n} days ago at example.org/{n}", 1, "posted # days ago at #"),
        ("Sent from my phone", 2, "sent from my phone"),
        (
            "Listing A{year} is offered by Harbour Lets, call 555 {year}",
            4,
            "listing # is offered by harbour lets call #",
        ),
    ],
)
def test_a_footer_is_found_whatever_its_numbers(line, every, expected):
    documents = [body + [line.format(n=n, year=1960 + n)] * (n % every == 0) for n, body in enumerate(BODIES)]
    wordings = Wordings(tokens_of(documents))
    assert wordings.boilerplate(3) == [expected]
    assert wordings.sentences_in([expected]).tolist() == [
        place >= len(body) for body, document in zip(BODIES, documents, strict=True) for place in range(len(document))
    ]
    assert wordings.boilerplate(None) == []


@pytest.mark.parametrize(
    ("line", "every"),
    [("No pets.", 1), ("Rent is {n} a month.", 1), ("Cats and dogs are welcome.", 3), ("Copyright law is old.", 3)],
)
def test_stock_sentences_are_content(line, every):
    lines = [[line.format(n=n)] * (n % every == 0) for n in range(60)]
    assert found_in([[body[0], *own, *body[1:]] for body, own in zip(BODIES, lines, strict=True)]) == []


def test_a_short_line_goes_with_the_long_one_that_it_always_precedes():
    block = ["Terms of this offer:", "All prices may change at any time and without notice."]
    assert found_in([body + block * (n % 4 == 0) for n, body in enumerate(BODIES)]) == [
        "all prices may change at any time and without notice",
        "terms of this offer",
    ]


def test_copies_of_a_document_make_no_boilerplate():
    assert found_in(BODIES + [BODIES[0]] * 30) == []


def test_a_corpus_of_repeats_is_left_as_it_is(caplog):
    documents = [
        [f"The flat is on floor {n} of the big house.", f"It faces the {'abc'[n % 3]} side."] for n in range(30)
    ]
    tokens = tokens_of(documents)
    assert found_in(documents) == []
    assert len(without_repeats(Wordings(tokens), [], 3).ids) == len(tokens.ids)
    assert "too much to be boilerplate" in caplog.text


def test_notices_are_found_among_repeats_unless_they_are_the_corpus():
    notice = "© 2019 The Authors, under exclusive licence to Harbour Science Publishing."
    assert found_in([[f"The {'abc'[n % 3]} side is dry.", notice] for n in range(30)]) == [COPYRIGHT_NOTICES]
    assert found_in([[f"w{n}", notice] for n in range(30)]) == []


def test_other_repeats_are_kept_once_and_every_sentence_keeps_its_place():
    documents = [
        [body[0], f"Room {n} was very clean", "Thank you.", "© Northgate"] for n, body in enumerate(BODIES[:6])
    ]
    wordings = Wordings(tokens_of(documents))
    lengths = np.diff(without_repeats(wordings, [COPYRIGHT_NOTICES], 5).sentence_starts).reshape(6, 4)
    assert lengths[:, 1:].tolist() == [[5, 2, 0]] + [[0, 2, 0]] * 5
    assert len(without_repeats(wordings, [], 7).ids) == len(wordings.tokens.ids)


def test_the_summary_names_duplicates_and_boilerplate():
    documents = [[*body, "Sent from my phone"] for body in BODIES + BODIES[:2]]
    summary = summarise_corpus(corpus_of([*documents, [], []]), "en")
    assert (summary["duplicate_documents"], summary["boilerplate"]) == (2, ["sent from my phone"])
    assert "phone" not in summary["top_words"]


@pytest.mark.parametrize("documents", [[], [[]], [["..."]]])
def test_a_corpus_without_words(documents):
    assert summarise_corpus(corpus_of(documents), "en")["boilerplate"] == []
