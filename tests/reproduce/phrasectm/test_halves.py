"""The second reference, and the priors that TNG takes from held-out text."""

import numpy as np
import pytest

from tests.invented import PHRASES, reviews, small_model
from topicweft.errors import InputError
from topicweft.reproduce.phrasectm import fitting, scoring, tng_priors
from topicweft.runtime.files import read_json, write_json


@pytest.fixture
def files(tmp_path):
    reviews(80).save(tmp_path / "corpus.jsonl")
    small_model("phraselda", phrases=PHRASES).prepare(reviews(80)).save(tmp_path / "encoded.npz")
    write_json(tmp_path / "groups.json", [number // 2 for number in range(80)])
    return tmp_path / "corpus.jsonl", tmp_path / "encoded.npz", tmp_path / "groups.json"


def test_a_half_is_scored_in_the_documents_that_it_lacks(files, tmp_path, monkeypatch):
    corpus, encoded, groups = files
    about, summary = {"corpus": "c", "model": "phraselda", "seed": 0}, tmp_path / "fit.json"
    fitting.fit(encoded, [], summary, "phraselda", {"n_topics": 3, "max_iter": 8}, False, about, 1, groups=groups)
    whole, half = fitting.read_encoded(encoded, None), fitting.read_encoded(encoded, groups)
    np.testing.assert_array_equal(half.words, whole.take([n for n in range(80) if n % 4 < 2]).words)
    score, references = scoring.coherence_of_each, []
    monkeypatch.setattr(
        scoring, "coherence_of_each", lambda lists, texts: references.extend(texts) or score(lists, references)
    )
    scoring.score_halves([summary], corpus, groups, tmp_path / "scores.json", tmp_path / "topics.csv")
    assert references == [document.text for n, document in enumerate(reviews(80)) if n % 4 >= 2]
    assert read_json(tmp_path / "scores.json")[0]["npmi"] > 0


def test_tng_gets_the_others_support_and_priors_under_which_it_finds_phrases(files, tmp_path):
    _, encoded, groups = files
    tuned, grid = tmp_path / "tuned.json", {"gamma_free": [0.2, 1e6]}
    tng_priors.tune_tng(encoded, groups, tuned, {"n_topics": 3, "max_iter": 8, "gamma_bound": 1}, 3, grid, 10_000, 9)
    assert read_json(tuned)["best"] == {"gamma_free": 0.2, "min_support": 3}
    fitting.fit(encoded, [tuned], tmp_path / "fit.json", "tng", {"n_topics": 3, "max_iter": 2}, False, {}, 1)
    assert read_json(tmp_path / "fit.json")["settings"].items() >= read_json(tuned)["best"].items()


def test_words_that_did_not_stand_together_make_no_phrase_in_the_reference():
    data = small_model("phraselda", phrases=["red wine"], min_documents=1).prepare(["Red wine and cheese. Bread."])
    assert list(tng_priors.as_texts(data)) == ["0 red wine 0 cheese 0 bread"]


def test_one_document_cannot_be_halved(tmp_path):
    write_json(tmp_path / "groups.json", [0, 0])
    with pytest.raises(InputError, match="too small to be halved"):
        fitting.in_first_half(tmp_path / "groups.json")
