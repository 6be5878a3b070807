import json
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, confusion_matrix, f1_score, precision_recall_fscore_support

from tests.invented import PARTS, reviews, small_model
from topicweft import Corpus, Document, TopicweftError, evaluate
from topicweft.analysis.evaluation import calibration_error

TRAINING, HELD_OUT = reviews(40, labelled=True), reviews(30, seed=1, labelled=True)


@pytest.fixture(scope="module")
def model():
    return small_model("strtm-plus").fit(TRAINING, sentence_labels=TRAINING[:10])


def relabelled(change, corpus=HELD_OUT):
    return Corpus(replace(one, sentence_labels=tuple(map(change, one.sentence_labels))) for one in corpus)


def test_the_scores_are_scikit_learns(model):
    rng = np.random.default_rng(0)
    corpus = relabelled(lambda label: [label, label, "trial", "other", None][rng.integers(5)])
    given = np.array([label for one in corpus for label in one.sentence_labels])
    truth, guesses = given[given.astype(bool)], model.annotate(corpus.without_labels())["topic"][given.astype(bool)]
    names = ["other", *PARTS]
    scores = json.loads(json.dumps(evaluate(model, corpus), allow_nan=False))
    assert [entry["label"] for entry in scores["labels"]] == scores["confusion_columns"] == names
    assert 0.3 < scores["accuracy"] == accuracy_score(truth, guesses) < 0.8
    assert scores["macro_f1"] == pytest.approx(f1_score(truth, guesses, average="macro"))
    assert scores["confusion"] == confusion_matrix(truth, guesses, labels=names).tolist()
    ours = [[entry[name] for entry in scores["labels"]] for name in ("precision", "recall", "f1", "support")]
    theirs = precision_recall_fscore_support(truth, guesses, labels=names, zero_division=np.nan)
    np.testing.assert_allclose(np.array(ours, dtype=float), theirs)
    for name in "precision", "recall", "f1":
        assert all(one[f"{name}_low"] < one[name] <= one[f"{name}_high"] for one in scores["labels"][1:])
    assert (np.diff([scores[f"confusion{end}"] for end in ("_low", "", "_high")], axis=0) >= 0).all()


def test_errors_that_share_a_document_widen_the_interval(model):
    documents = list(relabelled(lambda label: "other")[:15]) + list(HELD_OUT[15:])
    scores = evaluate(model, Corpus(documents))
    # Half of 30 documents, each all right or all wrong; 110 or so separate sentences would give 0.19.
    assert scores["accuracy_high"] - scores["accuracy_low"] == pytest.approx(2 * 1.96 * (0.25 / 30) ** 0.5, abs=0.05)


def test_a_perfect_score_still_has_an_interval(model, caplog):
    scores = evaluate(model, HELD_OUT)
    assert scores["accuracy_low"] < 0.98 < scores["accuracy"] == scores["accuracy_high"]
    assert not caplog.text


def test_calibration_error():
    probabilities, right = np.array([0.95, 1, 0.55, 0.55]), np.array([True, False, True, True])
    assert calibration_error(probabilities, right) == pytest.approx((0.95 + 0.9) / 4)


def test_the_documents_own_label_sets_are_withheld(model):
    misleading = Corpus(replace(one, labels=("trial",)) for one in HELD_OUT)
    assert set(model.annotate(misleading)["topic"]) == {"trial"}
    assert evaluate(model, misleading) == evaluate(model, HELD_OUT)


def test_labels_match_in_any_case_and_after_renaming(model):
    renamed = deepcopy(model).rename({0: "Buying it"})
    spellings = iter(["BUYING  IT", "purchase "] * 100)
    scores = evaluate(renamed, relabelled(lambda label: next(spellings) if label == "purchase" else label.title()))
    assert (scores["accuracy"], scores["matching"]) == (1, "names")
    assert {entry["topic"] for entry in scores["labels"]} == {"Buying it", "trial", "verdict"}
    assert len(scores["labels"]) == 3
    swapped = evaluate(deepcopy(model).rename({0: "trial", 1: "purchase"}), HELD_OUT)
    assert [entry["recall"] for entry in swapped["labels"]] == [0, 0, 1]


def test_unnamed_topics_are_matched_and_said_to_be(model, caplog):
    scores = evaluate(model, relabelled({"purchase": "c", "trial": "a", "verdict": "b"}.get))
    assert (scores["accuracy"], scores["matching"]) == (1, "best")
    assert [entry["topic"] for entry in scores["labels"]] == ["trial", "verdict", "purchase"]
    assert "flatters" in caplog.text


def test_what_the_model_cannot_answer_is_an_open_error(model, caplog):
    first = HELD_OUT[0]
    documents = [
        Document("a", first.sentences[:1], (), first.sentence_labels[:1]),
        Document("b", ("Quokka.", "Wombat."), (), (first.sentence_labels[0], None)),
        Document("c", ("Overall I recommend it, happy stars.",), (), ("other",)),
    ]
    scores = evaluate(model, Corpus(documents))
    assert (scores["sentences"], scores["accuracy"], scores["without_topic"]) == (3, 1 / 3, {"unknown-words": 1})
    assert scores["confusion_columns"] == ["other", first.sentence_labels[0], "verdict", None]
    assert scores["confusion"] == [[0, 0, 1, 0], [0, 1, 0, 1]]
    for notice in "no topic for 'other'", "(unknown-words)", "too narrow":
        assert notice in caplog.text
    assert evaluate(model, Corpus(documents[1:2]))["calibration_error"] is None


def test_scoring_what_the_fit_learnt_from_is_warned_of(model, caplog):
    assert evaluate(model, TRAINING, TRAINING[5:20])["documents_in_fit"] == 5
    assert "5 of these 15 documents" in caplog.text
    assert "cross-validated accuracy" in caplog.text


def test_no_labels_or_no_fit_is_a_clear_error(model):
    with pytest.raises(TopicweftError, match="--sentence-labels"):
        evaluate(model, HELD_OUT.without_labels())
    with pytest.raises(ValueError, match="not fitted"):
        evaluate(small_model("strtm"), HELD_OUT)


def test_a_phrase_model_gets_the_scores_of_its_topics():
    model = small_model("phrasectm-plus").fit(TRAINING)
    scores = json.loads(json.dumps(evaluate(model, HELD_OUT), allow_nan=False))
    assert [topic["name"] for topic in scores["topics"]] == model.topic_names_
    assert scores["fidelity"] > 0.6 and scores["exclusivity"] > 1 / 3 and scores["coherence"] > 0.1
    swapped = dict(enumerate(np.roll(model.topic_names_, 1).tolist()))
    assert evaluate(model.rename(swapped), HELD_OUT)["fidelity"] < 0
    with pytest.raises(TopicweftError, match="learns no labels"):
        evaluate(model, HELD_OUT, HELD_OUT)
