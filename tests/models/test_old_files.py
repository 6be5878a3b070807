"""Files saved by earlier releases, from a made-up corpus. They must never be written again."""

from pathlib import Path

import numpy as np
import pytest

from topicweft import Corpus, Document, load_model
from topicweft.files import read_json

FOLDER = Path(__file__).with_name("format_1")
ANSWERS = read_json(FOLDER / "answers.json")
TEXTS = ANSWERS.pop("texts")


@pytest.mark.parametrize("method", ANSWERS)
def test_a_file_of_format_1_gives_the_answers_that_it_gave(method):
    model, then = load_model(FOLDER / f"{method}.model"), ANSWERS[method]
    assert model.topic_names_ == then["names"]
    assert model.topics(2)["term"].tolist() == then["terms"]
    # The answers have three decimals. Only lPerm samples as it infers, where other rounding can turn a draw.
    np.testing.assert_allclose(model.transform(TEXTS), then["shares"], atol=0.05 if method == "lperm" else 6e-4)


@pytest.mark.parametrize("method", ["strtm-plus", "phraselda"])
def test_a_file_of_format_1_keeps_its_rules_for_words_even_if_saved_again(method, tmp_path):
    folder = FOLDER.with_name("format_1_by_character")
    answers = read_json(folder / "answers.json")
    corpus = Corpus(Document("", tuple(sentences)) for sentences in answers["texts"])
    load_model(folder / f"{method}.model").save(tmp_path / "again.model")
    for model in load_model(folder / f"{method}.model"), load_model(tmp_path / "again.model"):
        assert model.topics(2)["term"].tolist() == answers[method]["terms"]
        np.testing.assert_allclose(model.transform(corpus), answers[method]["shares"], atol=2e-4)
