from dataclasses import replace

import pytest

from tests.invented import PARTS, reviews, small_model
from topicweft import Corpus, Document, TopicweftError, evaluate, to_label
from topicweft.analysis.labelling import known_labels

CORPUS, ANSWERS = reviews(labelled=True).without_labels(), reviews(labelled=True)


@pytest.fixture(scope="module")
def model():
    return small_model("strtm-plus").fit(CORPUS)


def chosen(*arguments, **options):
    return to_label(*arguments, **options)["id"].unique().tolist()


@pytest.mark.parametrize("at_random", [False, True])
def test_the_filled_table_teaches_a_fit_that_then_asks_for_other_documents(model, at_random):
    table = to_label(model, CORPUS, 6, at_random=at_random)
    assert list(table) == ["id", "sentence", "topic", "text", "label"]
    assert table["label"].isna().all()
    assert table.equals(to_label(model, CORPUS, 6, at_random=at_random))
    first = table["id"].unique().tolist()
    assert len(first) == 6
    table["label"] = [label for name in first for label in ANSWERS[int(name[1:])].sentence_labels]
    taught = small_model("strtm-plus", None).fit(CORPUS, sentence_labels=table)
    assert evaluate(taught, reviews(seed=1, labelled=True))["accuracy"] > 0.95
    assert known_labels(taught) == list(PARTS)
    assert set(chosen(taught, CORPUS, 100, at_random=at_random)) == {one.id for one in CORPUS} - set(first)


@pytest.mark.parametrize("at_random", [False, True])
def test_documents_that_could_teach_nothing_or_not_be_found_again_are_passed_over(model, at_random, caplog):
    documents = [
        *CORPUS[:2],
        Document("copy", tuple(text.upper() for text in CORPUS[0].sentences)),
        Document("empty", ()),
        Document("unknown", ("Quokka wombat.",)),
        replace(CORPUS[2], id="twice"),
        replace(CORPUS[3], id="twice "),
        replace(CORPUS[4], id=""),
    ]
    assert sorted(chosen(model, Corpus(documents), 5, at_random=at_random)) in (["r0", "r1"], ["copy", "r1"])
    assert "only 2 documents" in caplog.text
    with pytest.raises(TopicweftError, match="no document is left"):
        to_label(model, Corpus(documents[3:]), 5, at_random=at_random)


def test_a_few_documents_cover_every_subject_and_part(model):
    picked = [int(name[1:]) for name in chosen(model, CORPUS, 3)]
    assert {number % 3 for number in picked} == {0, 1, 2}
    assert {label for number in picked for label in ANSWERS[number].labels} == set(PARTS)


def test_length_alone_does_not_win(model):
    many = [text for one in reviews(100, seed=2) for text in one.sentences]
    corpus = Corpus([*CORPUS, *(Document(f"long{n}", tuple(many[40 * n : 40 * n + 40])) for n in range(5))])
    usual = sum(len(one.sentences) for one in corpus) / len(corpus)
    assert len(to_label(model, corpus, 5)) <= 1.5 * 5 * usual


def test_any_structure_model_will_do_and_n_is_checked(model):
    assert len(chosen(small_model("nb-em").fit(CORPUS), CORPUS, 4)) == 4
    for n in 0, 2.5, "3":
        with pytest.raises(TopicweftError, match="whole number"):
            to_label(model, CORPUS, n)


def test_the_picked_documents_have_no_more_sentences_than_average_ones(model):
    assert len(to_label(model, CORPUS, 12)) <= 12 * sum(len(one.sentences) for one in CORPUS) / len(CORPUS)


@pytest.mark.parametrize("at_random", [False, True])
def test_near_copies_of_labelled_documents_are_passed_over(at_random):
    taught = small_model("strtm-plus", None).fit(CORPUS, sentence_labels=ANSWERS[:5])
    near = [Document(f"near{n}", (*CORPUS[n % 5].sentences, f"Paid {PARTS['trial'][n // 5]}.")) for n in range(30)]
    assert not any(
        name.startswith("near") for name in chosen(taught, Corpus([*CORPUS, *near]), 40, at_random=at_random)
    )
