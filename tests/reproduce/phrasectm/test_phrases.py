import pandas as pd

from tests.invented import PHRASES, reviews, small_model
from topicweft.phrases.encoded import PhraseCorpus
from topicweft.reproduce.phrasectm.phrases import link_phrases, mine_phrases
from topicweft.settings.phrases import FilterSettings, MiningSettings, TextSettings


def test_a_fit_on_the_encoded_file_is_the_fit_on_the_text(tmp_path):
    corpus, phrases, encoded, links = (tmp_path / name for name in ("a.jsonl", "a.tsv", "a.npz", "a.csv"))
    reviews().save(corpus)
    mine_phrases(corpus, phrases, TextSettings(), MiningSettings(miner="builtin"), "none")
    link_phrases(corpus, phrases, encoded, links, TextSettings(), FilterSettings())
    table = pd.read_csv(links).set_index("phrase")
    assert sorted(table.index) == sorted(PHRASES)
    assert table.loc["chain oil", "documents"] == sum("chain oil" in document.text for document in reviews())
    assert (table["link_score"] == 1).all()
    from_file, from_text = (small_model("phraselda").fit(data) for data in (PhraseCorpus.load(encoded), corpus))
    pd.testing.assert_frame_equal(from_file.annotate(corpus), from_text.annotate(corpus), check_exact=True)
    assert from_file.miner_ == from_text.miner_
