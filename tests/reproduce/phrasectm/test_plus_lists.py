import numpy as np
import pytest

from topicweft import read_corpus
from topicweft.reproduce.phrasectm.plus_lists import ListScorer

TEXTS = (
    ["It was Theresa May at the bus stops."] * 8 + ["It is a bus stop by the play area."] * 2 + ["A play area."] * 10
)
SHARES = np.repeat(np.eye(2), [8, 12], axis=0)


def score(names, lists, is_held_out=True):
    return ListScorer(read_corpus(TEXTS)).score(names, lists, SHARES, np.ones(20, dtype=bool) & is_held_out)


def test_strays_and_correlations_are_those_of_a_plain_count():
    scores = score(["Theresa May", "play area"], [["bus stop"], ["Play Area", "bus stop", "never seen"]])
    holds_stop, holds_area = np.arange(20) < 10, np.arange(20) >= 8
    expected = (
        np.corrcoef(holds_stop, SHARES[:, 0])[0, 1] + np.corrcoef(1 * holds_stop + holds_area, SHARES[:, 1])[0, 1]
    )
    assert scores == pytest.approx(
        {"listed": 2, "stray": 1 / 3, "list_correlation": expected / 2, "coverage": 1, "fragments": 0, "fidelity": 1}
    )


def test_only_held_out_documents_say_whether_a_phrase_strays():
    assert score(["a", "b"], [["bus stop"], []], np.arange(20) >= 7)["stray"] == 1


def test_a_piece_of_a_name_is_a_fragment():
    assert score(["theresa, bus stop", "play area"], [[], []])["fragments"] == 0.5
