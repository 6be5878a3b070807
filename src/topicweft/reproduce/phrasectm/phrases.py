"""Mine a corpus's phrases, then filter them and encode the corpus once for all the models."""

from pathlib import Path

import numpy as np
import pandas as pd

from topicweft.io import read_corpus
from topicweft.io.spreadsheets import to_csv
from topicweft.phrases.matching import Mined
from topicweft.phrases.mining import mine
from topicweft.phrases.preparing import clean_tokens, prepare_corpus
from topicweft.runtime.files import write_text
from topicweft.settings.phrases import FilterSettings, MiningSettings, TextSettings


def mine_phrases(corpus: Path, phrases: Path, text: TextSettings, mining: MiningSettings, program: str) -> None:
    """`program` only makes the job run again when AutoPhrase is installed, removed or rebuilt."""
    mine(clean_tokens(read_corpus(corpus), text), text, mining).save(phrases)


def link_phrases(
    corpus: Path, phrases: Path, encoded: Path, links: Path, text: TextSettings, filters: FilterSettings
) -> None:
    data = prepare_corpus(clean_tokens(read_corpus(corpus), text), Mined.load(phrases), text, filters)
    data.save(encoded)
    counts = data.phrase_counts()
    table = {
        "phrase": data.phrase_list,
        "occurrences": counts.sum(axis=0),
        "documents": np.bincount(counts.indices, minlength=counts.shape[1]),
        "link_score": data.link_scores.round(6),
    }
    write_text(links, to_csv(pd.DataFrame(table)))
