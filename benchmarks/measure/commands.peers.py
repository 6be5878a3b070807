"""What a user of each peer would run on a spreadsheet: `python commands.peers.py NAME TABLE TOPICS`."""

import csv
import re
import sys
from collections import Counter
from functools import partial
from pathlib import Path


def _rows(table: str) -> list[dict[str, str]]:
    csv.field_size_limit(1 << 30)
    with Path(table).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def nmf(table: str, topics: int) -> None:
    """Words and pairs in under five documents are left out, as our rare phrases are."""
    from sklearn.decomposition import NMF
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = [row["text"] for row in _rows(table)]
    weights = TfidfVectorizer(ngram_range=(1, 2), stop_words="english", min_df=5).fit_transform(texts)
    NMF(topics, init="nndsvda", random_state=0).fit_transform(weights)


def stm(table: str, topics: int) -> None:
    """The fit, with the covariates in its prior, and then its effects by the method of composition."""
    import numpy as np
    import topica

    from topicweft.text.stop_words import stop_words_of

    rows, skipped = _rows(table), stop_words_of("en")
    words = [[word for word in re.findall(r"[a-z]{2,}", row["text"].lower()) if word not in skipped] for row in rows]
    spread = Counter(word for document in words for word in set(document))
    words = [[word for word in document if spread[word] > 1] for document in words]
    design = np.array([(row["group"] == "b", int(row["day"]) / 365) for row in rows], dtype=float)
    model = topica.STM(topics, seed=0)
    model.fit(words, design)
    topica.estimate_effect(model, design, nsims=25, seed=0)


def bertopic(table: str, topics: int) -> None:
    """With our encoder, so that it needs no PyTorch and both sides pay the same for their vectors."""
    from bertopic import BERTopic
    from sklearn.cluster import KMeans

    from topicweft.runtime.threads import map_in_order
    from topicweft.text.vectors import MINILM, load_encoder

    texts = [row["text"] for row in _rows(table)]
    vectors = load_encoder(MINILM, last_layer=True).encode(texts, partial(map_in_order, n_threads=None))
    BERTopic(hdbscan_model=KMeans(topics)).fit(texts, vectors)


if __name__ == "__main__":
    {"nmf": nmf, "stm": stm, "bertopic": bertopic}[sys.argv[1]](sys.argv[2], int(sys.argv[3]))
