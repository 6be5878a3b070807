import numpy as np
import pandas as pd

from topicweft.reproduce import effects_tables
from topicweft.reproduce.phrasectm.planted_text import invent_words


def test_the_sentiments_table_leads_with_what_only_positive_reviews_say(tmp_path, monkeypatch):
    """The smoke run has no film reviews, so this step gets planted ones."""
    rng, words = np.random.default_rng(0), np.reshape(invent_words(60), (2, 30))
    texts = [" ".join(rng.choice(words[number % 2], 25)) + "." for number in range(120)]
    pd.DataFrame({"text": texts, "label": ["negative", "positive"] * 60}).to_csv(tmp_path / "reviews.csv", index=False)
    monkeypatch.setattr(effects_tables, "dataset_files", lambda name: [tmp_path / "reviews.csv"])
    effects_tables.compare_sentiments(tmp_path, [tmp_path / "table.csv"], [tmp_path / "figure.png"], 1)
    table = pd.read_csv(tmp_path / "table.csv")
    assert table["low"].iloc[0] > 0 > table["high"].iloc[-1]
    assert any(word in table["topic"].iloc[0].lower() for word in words[1])
    assert (tmp_path / "figure.png").stat().st_size
