from topicweft import read_corpus
from topicweft.phrases.matching import Mined
from topicweft.phrases.preparing import prepare_corpus
from topicweft.settings.phrases import FilterSettings, TextSettings
from topicweft.text.tokens import tokenize


def test_a_fragment_takes_in_its_constant_neighbour_but_no_stop_word_and_none_across_a_mark():
    verbs = ["grew", "slept", "voted", "froze", "flooded", "waited"]
    tokens = tokenize(read_corpus([f"Upper Vale Town {verb} by the old mill, yes. Stone bridge" for verb in verbs]))
    mined = Mined(dict.fromkeys(["vale town", "old mill", "stone bridge"], 1.0), {"name": "builtin"})

    def listed(**filters):
        return prepare_corpus(tokens, mined, TextSettings(), FilterSettings(**filters)).phrase_list

    assert listed() == ["upper vale town", "old mill", "stone bridge"]
    assert listed(complete_phrases=False) == listed(max_phrase_words=2) == list(mined.scores)
