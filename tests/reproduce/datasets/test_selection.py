import logging

import pytest

from topicweft.corpus import Document
from topicweft.errors import InputError
from topicweft.reproduce.datasets.building import hold_out, structure_corpus
from topicweft.reproduce.datasets.records import seeded_sample

DOCUMENTS = [Document(str(number), ("One.", f"Text {number}.")) for number in range(100)]


def test_a_sample_depends_on_the_seed_and_not_on_the_input_order():
    sample = seeded_sample(DOCUMENTS, 10, 0)
    assert sample == seeded_sample(reversed(DOCUMENTS), None, 0)[:10]
    assert set(sample) != set(seeded_sample(DOCUMENTS, 10, 1))


def test_short_documents_are_dropped_before_the_cap_and_counted(caplog):
    short = [Document(f"short {number}", ("One.",)) for number in range(300)]
    with caplog.at_level(logging.INFO, "topicweft"):
        assert set(structure_corpus(short + DOCUMENTS, 100, 0)) == set(DOCUMENTS)
    assert "dropped 300" in caplog.text
    with pytest.raises(InputError, match="no document has 2 sentences"):
        structure_corpus(short, None, 0)


@pytest.mark.parametrize(
    ("size", "held_size", "expected"),
    [(None, None, (80, 20)), (30, None, (30, 70)), (30, 5, (30, 5)), (500, 500, (80, 20)), (None, 5, (95, 5))],
)
def test_held_out_documents_are_apart(size, held_size, expected):
    training, held_out = hold_out(DOCUMENTS, size, held_size, 0)
    assert (len(training), len(held_out)) == expected
    assert set(training).isdisjoint(held_out)


def test_copies_of_training_documents_are_not_held_out():
    with pytest.raises(InputError, match="too few distinct"):
        hold_out([Document(str(number), ("Same.",)) for number in range(10)], None, None, 0)
