from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import topicweft
from tests.invented import PARTS, PHRASES, shop_table
from topicweft import Corpus, Document, PhraseCTMPlus, StrTMPlus, TopicweftError, load_model, read_corpus

N_REVIEWS = len(shop_table())
STRUCTURE = ["StrTMPlus", "StrTM", "HTMM", "LPerm", "PLSA", "NaiveBayesEM"]
PHRASE = ["PhraseCTMPlus", "PhraseCTM", "CTM", "WordCTM", "PhraseLDA", "LDA", "TNG"]


@pytest.fixture(scope="module")
def parts(folder):
    return StrTMPlus(n_topics=4, random_state=0, seed_words={"verdict": ["recommend", "stars"]}).fit("reviews.csv")


@pytest.fixture(scope="module")
def subjects(folder):
    return PhraseCTMPlus(3, seed_words={"bikes": ["pedal", "disc brakes"]}).fit("reviews.xlsx")


def test_a_corpus():
    corpus = read_corpus("labelled.jsonl")
    assert isinstance(corpus, Corpus) and isinstance(corpus[0], Document)
    assert (corpus.labels, corpus.language, corpus.without_labels().labels) == (list(PARTS), "en", [])
    assert corpus.without_sentence_labels()[0].sentence_labels is None
    corpus = read_corpus("reviews.csv", text_column="review")
    corpus.take([2, 0]).save("two.jsonl")
    assert corpus.reading["text_column"] == "review"
    assert read_corpus("two.jsonl").metadata["stars"].tolist() == [3, 1]
    with pytest.raises(TopicweftError):
        read_corpus("absent.csv")


def test_a_path_a_list_or_a_data_frame_will_do(subjects):
    frame = pd.read_csv("reviews.csv")
    for corpus in frame, frame["review"], frame["review"].tolist(), Path("reviews.csv"):
        np.testing.assert_allclose(subjects.transform(corpus), subjects.transform("reviews.csv"))


@pytest.mark.parametrize("name", STRUCTURE + PHRASE)
def test_the_methods_and_attributes_of_every_estimator(name):
    model = clone(getattr(topicweft, name)(3, max_iter=4, random_state=None))
    shares = model.fit_transform("reviews.csv")
    assert shares.shape == model.transform("reviews.csv").shape == (N_REVIEWS, model.n_topics_)
    rows = model.annotate("reviews.csv") if name in STRUCTURE else shares
    assert len(np.hstack(model.predict("reviews.csv"))) == len(rows)
    assert model.score("reviews.csv") < 0
    assert len(model.infer("reviews.csv")) == N_REVIEWS
    assert len(model.sample(5)) == 5
    assert set(model.topics(n_terms=5)) >= {"number", "name", "term"}
    assert len(model.topic_shares_) == 3 and model.vocabulary_ and model.history_ and model.n_iter_ <= 4
    assert (model.language_, model.boilerplate_, model.stability_, model.k_evidence_) == ("en", [], None, None)
    assert ("the" in model.stop_words_) == (name != "StrTMPlus") and model.converged_ in (True, False)
    if name in STRUCTURE:
        assert len(model.order("reviews.csv")) == N_REVIEWS and model.labels_ == []
        assert all(value is None or len(value) == 3 for value in (model.transitions_, model.start_, model.end_))
    else:
        assert len(model.top_words(5)) == len(model.measure_topics("reviews.csv")) == len(model.topic_quality_) == 3
        tables = model.correlation_, model.word_topics_, model.phrase_topics_
        assert all(value is None or len(value) == 3 for value in tables)
    model.rename({0: "Opening"}).save("python.model")
    loaded = load_model("python.model")
    assert (loaded.topic_names_[0], loaded.random_state_) == ("Opening", model.random_state_)


def test_what_the_default_models_learn(parts, subjects):
    assert (parts.topic_names_[0], subjects.topic_names_[0]) == ("verdict", "bikes")
    np.testing.assert_allclose(parts.transitions_.sum(axis=1), 1, rtol=1e-5)
    assert set(subjects.phrase_list_) >= set(PHRASES) and subjects.miner_["name"] == "builtin"
    assert isinstance(subjects.edges_, pd.DataFrame)
    assert subjects.correlation_low_.shape == subjects.correlation_high_.shape == subjects.correlation_.shape
    labelled = StrTMPlus().fit(read_corpus("labelled.jsonl"), sentence_labels=True)
    assert labelled.cross_validation_["accuracy"] > 0.9 and labelled.temperature_ > 0


def test_the_functions(parts, subjects):
    assert set(topicweft.evaluate(parts, "labelled.jsonl")) >= {"accuracy", "macro_f1", "calibration_error"}
    assert set(topicweft.effects(subjects, "reviews.csv", "shop")["term"]) >= {"shop[South]"}
    assert "shop" in topicweft.extract(parts, "reviews.csv", "verdict").metadata
    assert topicweft.to_label(parts, "reviews.csv", 5)["id"].nunique() == 5
    assert topicweft.subjects_by_part(parts, subjects, "reviews.csv").shape == (3, 4)
    assert len(topicweft.typical_documents(subjects, "reviews.csv", n=1)) == 3
    assert 0 < len(topicweft.typical_sentences(parts, "reviews.csv", n=1)) <= 4
    assert len(topicweft.pyldavis_arrays(subjects, "reviews.csv")["doc_lengths"]) == N_REVIEWS
    topicweft.write_report(subjects, "reviews.csv", "report.html")
    topicweft.plot(subjects, kind="topics").figure.savefig("topics.svg")
    assert all("bikes" in Path(name).read_text(encoding="utf-8") for name in ("report.html", "topics.svg"))
    model = PhraseCTMPlus()
    assert topicweft.choose_n_topics(model, "reviews.csv", [2, 3])["n_topics"].tolist() == [2, 3]
    topicweft.measure_stability(model, "reviews.csv", 2)
    assert len(model.stability_) == model.n_topics_


FILTERS = {"min_support": 3, "min_documents": 1, "max_phrase_words": 3, "stop_words_at_ends": True}
SWITCHES = ("clues", "leave_one_out", "end_state", "restrict_to_labels", "require_labels")
WEIGHTS = ("document", "emission", "null", "unlabelled", "place", "cohesion", "precedence")


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("StrTM", {"pi": 0.7, "n_init": 2, "restrict_to_labels": True, "null_topic": True}),
        ("StrTMPlus", dict.fromkeys(SWITCHES, False) | {"position_start": 0, "contrast_start": 0, "momentum": 0}),
        ("StrTMPlus", {f"{name}_weight": 0.25 for name in WEIGHTS} | {"null_topic": True}),
        ("StrTMPlus", {"stop_words": "en", "extra_stop_words": ["chain oil"], "boilerplate_documents": None}),
        ("PLSA", {"label_weight": 2.0, "n_init": 1}),
        ("LPerm", {"n_permutations": 10}),
        ("PhraseCTM", {"stage_two": "variational", "covariance_prior": 0, "ranking": "probability"}),
        ("PhraseCTM", {"kappa": 10, "ranking": "cohesion", "miner": "builtin", "complete_phrases": False, **FILTERS}),
        ("PhraseCTM", {"miner": "auto", "autophrase_tokens": 100_000, "min_phrase_quality": 0.6}),
        ("PhraseCTMPlus", {"passage_words": None, "smoothing": 0.01, "ranking": "cohesion"}),
        ("PhraseCTMPlus", {"start": "sampler", "miner": "auto", "links": True, "stage_two": "monte-carlo"}),
        ("PhraseLDA", {"beta": 0.02}),
        ("TNG", {"alpha_sum": 50}),
    ],
)
def test_the_settings_that_the_manual_names(name, settings):
    getattr(topicweft, name)(4, max_iter=4, **settings).fit("labelled.jsonl").save("set.model")
    model = load_model("set.model")
    assert {key: model.get_params()[key] for key in settings} == settings
    assert np.isfinite(model.transform("reviews.csv")).all()
