import pytest
from hypothesis import given

from tests.phrases.texts import SEEDED, documents, phrase_lists, tokens_of
from topicweft.phrases.matching import match_phrases


def found(sentences, phrase_list):
    return [phrase_list[number] for number in match_phrases(tokens_of([sentences]), phrase_list).phrases]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Reset the modem.", "Then a router failed"],
        ["Reset the modem", "router failed"],
        ["the modem and the router"],
        ["the modem, router and cable"],
        ["modem (router)"],
        ["modem/router"],
        ["modem 5 router"],
    ],
)
def test_words_that_did_not_stand_side_by_side_are_no_phrase(sentences):
    assert found(sentences, ["modem router"]) == []
    assert found([*sentences, "A Modem  ROUTER."], ["modem router"]) == ["modem router"]


def test_overlaps_go_to_the_longer_phrase_and_then_to_the_one_listed_first():
    assert found(["high blood pressure"], ["blood pressure", "high blood pressure"]) == ["high blood pressure"]
    assert found(["high blood pressure"], ["blood pressure", "high blood"]) == ["blood pressure"]
    assert found(["high blood pressure"], ["high blood", "blood pressure"]) == ["high blood"]


@SEEDED
@given(documents, phrase_lists)
def test_the_matches_are_the_best_of_all_ways_to_match(documents, phrase_list):
    tokens = tokens_of(documents)
    words = [tokens.types[word] for word in tokens.ids]
    candidates = {
        (first, end): phrase_list.index(" ".join(words[first:end]))
        for first in range(len(words))
        for end in range(first + 1, min(first + 3, len(words)) + 1)
        if " ".join(words[first:end]) in phrase_list and tokens.joined[first + 1 : end].all()
    }

    def worth(spans):
        return sum(4 * (end - first) - 1 for first, end in spans), -sum(candidates[span] for span in spans)

    best = [[]]
    for place in range(1, len(words) + 1):
        best.append(max([best[-1], *([*best[a], (a, b)] for a, b in candidates if b == place)], key=worth))
    matches = match_phrases(tokens, phrase_list)
    spans = list(map(tuple, matches.spans.tolist()))
    assert [candidates[span] for span in spans] == matches.phrases.tolist()
    assert (matches.spans[1:, 0] >= matches.spans[:-1, 1]).all()
    assert worth(spans) == worth(best[-1])
