"""Files saved by earlier releases, from a made-up corpus. They must never be written again."""

import json
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from topicweft import Corpus, Document, load_model, read_corpus
from topicweft.models.archive import FORMAT_VERSION
from topicweft.models.methods import METHODS
from topicweft.runtime.files import read_json

FOLDER = Path(__file__).with_name("format_1")
FILES = sorted(Path(__file__).parent.glob("format_?/*.model"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_saved_file_gives_the_answers_that_it_gave(path):
    answers = read_json(path.with_name("answers.json"))
    model, then = load_model(path), answers[path.stem]
    assert path.parent.name == f"format_{json.loads(ZipFile(path).read('model.json'))['format_version']}"
    assert model.topic_names_ == then["names"]
    assert model.topics(2)["term"].tolist() == then["terms"]
    # The answers have three decimals. Only lPerm samples as it infers, where other rounding can turn a draw.
    shares, tolerance = model.transform(answers["texts"]), 0.05 if path.stem == "lperm" else 6e-4
    np.testing.assert_allclose(shares, then["shares"], atol=tolerance)


def test_the_newest_format_has_a_file_of_every_method():
    assert {path.stem for path in FILES if path.parent.name == f"format_{FORMAT_VERSION}"} >= set(METHODS)


def test_a_saved_corpus_opens_whole():
    corpus = read_corpus(FOLDER.with_name("format_2") / "corpus.jsonl")
    assert corpus[0] == Document("a", ("Bought it.", "Fine."), ("purchase", "verdict"), ("purchase", None))
    assert corpus.metadata.to_dict("list") == {
        "shop": ["007", "North"],
        "stars": [4, 5],
        "date": [pd.Timestamp("2024-01-02"), pd.Timestamp("2024-03-04")],
    }


@pytest.mark.parametrize("method", ["strtm-plus", "phraselda"])
def test_a_file_of_format_1_keeps_its_rules_for_words_even_if_saved_again(method, tmp_path):
    folder = FOLDER.with_name("format_1_by_character")
    answers = read_json(folder / "answers.json")
    corpus = Corpus(Document("", tuple(sentences)) for sentences in answers["texts"])
    load_model(folder / f"{method}.model").save(tmp_path / "again.model")
    for model in load_model(folder / f"{method}.model"), load_model(tmp_path / "again.model"):
        assert model.topics(2)["term"].tolist() == answers[method]["terms"]
        np.testing.assert_allclose(model.transform(corpus), answers[method]["shares"], atol=2e-4)
