import numpy as np
import pytest

from tests.invented import PHRASES, reviews
from tests.phrases.texts import corpus_of, tokens_of
from topicweft.errors import InputError
from topicweft.phrases.matching import Mined
from topicweft.phrases.mining import mine, mine_builtin
from topicweft.phrases.preparing import clean_tokens, own_phrases, prepare_corpus
from topicweft.settings.phrases import FilterSettings, MiningSettings, TextSettings
from topicweft.text.tokens import tokenize

TEXT = TextSettings()


def prepared(corpus, mined=None):
    tokens = clean_tokens(corpus, TEXT)
    return prepare_corpus(tokens, mined or mine(tokens, TEXT, MiningSettings(miner="builtin")), TEXT, FilterSettings())


@pytest.mark.parametrize("n_documents", [30, 200])
def test_a_small_corpus_gives_its_phrases_and_no_others(n_documents):
    assert sorted(prepared(reviews(n_documents)).phrase_list) == sorted(PHRASES)


def test_the_miner_tells_planted_phrases_from_words_that_meet_by_chance():
    rng = np.random.default_rng(0)
    terms = [f"w{number}" for number in range(12)] * 4 + ["support vector machine", "neural network", "the"]
    texts = [" ".join(rng.choice(terms, 30)) for _ in range(300)]
    mined = mine_builtin(tokens_of(texts), {"the"}, 5)
    assert set(list(mined.scores)[:2]) == {"support vector machine", "neural network"}
    assert not {"support vector", "vector machine"} & set(mined.scores)
    assert not [phrase for phrase in mined.scores if "the" in phrase.split()]


def test_the_modem_and_the_router_never_become_a_phrase():
    texts = [["Reset the modem.", f"Then a router failed on day {n}.", "Modem, router"] for n in range(40)]
    phrase_list = prepared(corpus_of(texts)).phrase_list
    assert "router failed" in phrase_list
    assert not [phrase for phrase in phrase_list if "modem" in phrase]


def test_support_is_counted_in_documents_unless_there_are_only_a_few():
    book = [f"{number}: a white whale" for number in range(9)]
    assert prepared(corpus_of([book])).phrase_list == ["white whale"]
    assert "white whale" not in prepared(corpus_of([book, *(d.sentences for d in reviews(30))])).phrase_list


def test_mined_phrases_are_filtered_and_the_users_own_are_not(caplog):
    listed = ["red wine", "the glass", "windows 95", "one two three four five", "the who"]
    corpus = corpus_of([f"{n}, {', '.join(listed)}, rare, bird" for n in range(30)] + ["A rare bird"])
    mined = Mined(dict.fromkeys([*listed, "rare bird"], 1.0), {"name": "builtin"})
    assert prepared(corpus, mined).phrase_list == ["red wine"]
    data = prepared(corpus, own_phrases([*listed, " Rare  BIRD", "", "red wine", "absent friend"], tokenize(corpus)))
    assert data.phrase_list == [*listed, "rare bird"]
    assert data.miner == {"name": "user"}
    assert "absent friend" in caplog.text
    with pytest.raises(InputError, match="none of the 1 given phrases"):
        prepared(corpus, own_phrases(["absent friend"], tokenize(corpus)))


def test_without_any_phrase_words_stand_in_and_it_is_said(caplog):
    data = prepared(corpus_of(["apples and pears", "pears or apples"]))
    assert sorted(data.phrase_list) == ["apples", "pears"]
    assert data.miner["fallback"] == "single words"
    assert "no phrase recurs" in caplog.text


def test_a_stop_phrase_is_never_mined():
    text = TextSettings(extra_stop_words=["Coffee Grinder"])
    tokens = clean_tokens(reviews(60), text)
    assert set(mine(tokens, text, MiningSettings(miner="builtin")).scores) == set(PHRASES) - {"coffee grinder"}
