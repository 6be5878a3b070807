"""Settings and fitted models are frozen records, and an estimator only holds one of each."""

import subprocess
import sys
from dataclasses import FrozenInstanceError, replace
from zipfile import ZipFile

import numpy as np
import pytest

import topicweft
from tests.invented import SUBJECTS, reviews, small_model
from topicweft import Corpus, PhraseCTMPlus, TopicweftError, load_model
from topicweft.models import fitting
from topicweft.models.estimator import Estimator
from topicweft.models.loading import make_model

CORPUS = reviews()
TEXTS = [document.text for document in CORPUS]
SIGNATURE = "Kind regards from the office at Larkspur Crescent, open on weekdays until 5."
defaults = pytest.mark.parametrize("method", ["strtm-plus", "phrasectm-plus"])


@defaults
def test_an_interrupted_refit_leaves_the_earlier_model_whole(method, monkeypatch, tmp_path):
    model = small_model(method, max_iter=3).fit(CORPUS)
    before = model.transform(TEXTS)

    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(fitting, "run_em", interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.set_params(n_topics=2).fit([text.replace("e", "u") for text in TEXTS])
    monkeypatch.undo()
    model.save(tmp_path / "model")
    np.testing.assert_array_equal(load_model(tmp_path / "model").transform(TEXTS), before)
    with pytest.raises(FrozenInstanceError):
        model.model_.vocabulary_ = []


@pytest.mark.parametrize(
    ("method", "setting"),
    [
        ("phrasectm-plus", {"kappa": 1000}),
        ("phrasectm-plus", {"link_threshold": 0}),
        ("phrasectm-plus", {"start_sweeps": 1}),
        ("phrasectm-plus", {"autophrase_tokens": 1000}),
        ("phrasectm", {"min_support": 3, "phrases": ["milk frother"]}),
        ("word-ctm", {"phrases": ["milk frother"]}),
        ("tng", {"miner": "builtin"}),
        ("strtm", {"sample_words": 1000}),
    ],
    ids=str,
)
def test_a_setting_that_cannot_act_is_an_error(method, setting):
    with pytest.raises(TopicweftError, match=f"{next(iter(setting))}=.* has no effect without"):
        make_model(method, **setting)


@defaults
def test_a_list_of_strings_can_be_given_its_language(method, tmp_path):
    texts = [text.replace(" the ", " sotto ").replace(" and ", " della ") for text in TEXTS]
    for place in {}, {"work_dir": tmp_path}:
        model = small_model(method, max_iter=2, language="Italian", stop_words="it", **place).fit(texts)
        assert model.language_ == "it"
    with pytest.raises(TopicweftError, match="unknown"):
        small_model(method, language="Elvish")


@defaults
def test_a_file_recognises_boilerplate_without_holding_it(method, tmp_path):
    signed = Corpus(replace(one, sentences=(*one.sentences, SIGNATURE)) for one in CORPUS)
    model = small_model(method, max_iter=2).fit(signed)
    assert "larkspur" in model.boilerplate_[0]
    model.save(tmp_path / "model")
    with ZipFile(tmp_path / "model") as file:
        assert not any(b"larkspur" in file.read(name).lower() for name in file.namelist())
    others = [SIGNATURE.upper().replace("5", "6"), SIGNATURE.replace("from the", "the from"), CORPUS[0].sentences[0]]
    statuses = load_model(tmp_path / "model").annotate([" ".join(others)])["status"]
    assert (statuses == "boilerplate").tolist() == [True, False, False]


@defaults
def test_a_model_that_would_not_load_never_replaces_a_file(method, tmp_path):
    model = small_model(method, max_iter=2).fit(CORPUS)
    model.save(tmp_path / "model")
    with pytest.raises(TopicweftError, match="would not load again"):
        replace(model.model_, topic_shares_=np.full(3, np.nan)).save(tmp_path / "model")
    assert load_model(tmp_path / "model").topic_names_ == model.topic_names_


def test_far_more_topics_than_subjects_give_a_model_that_loads(tmp_path):
    rng = np.random.default_rng(0)
    groups = [[f"w{a}{b}x y{a}{b}z" for b in "abcdefghijkl"] for a in "abcde"]
    texts = [", ".join(rng.permutation(groups[number % 5])[:10]) for number in range(300)]
    PhraseCTMPlus(100, n_threads=1, max_iter=5).fit(texts).save(tmp_path / "model")
    assert np.isfinite(load_model(tmp_path / "model").topics()["weight"]).all()


@defaults
def test_a_sharded_fit_knows_the_words_that_its_sample_lacks(method, tmp_path):
    rare = [f"rare{a}{b}" for a in "abcd" for b in "abcde"]
    texts = [*(one.text for one in reviews(200)), *(f"A {word} of {SUBJECTS[0][4]}. {word}." for word in rare * 2)]
    model = small_model(method, max_iter=2, work_dir=tmp_path, sample_words=4000).fit([*texts, "A solitary word."])
    assert set(rare) <= set(model.vocabulary_) and "solitary" not in model.vocabulary_


@pytest.mark.parametrize("name", ["PhraseCTMPlus", "StrTMPlus"])
def test_a_default_model_is_at_most_two_classes_below_the_estimator(name):
    assert sum(issubclass(base, Estimator) for base in getattr(topicweft, name).__mro__) <= 3


@pytest.mark.parametrize("family", ["structure", "phrases"])
def test_the_commands_do_without_scikit_learn(family, tmp_path):
    (tmp_path / "in.txt").write_text("\n".join(TEXTS))
    for command in ["fit", family, "in.txt", "-k", "3", "-o", "m"], ["infer", "m", "in.txt"]:
        done = subprocess.run(
            [sys.executable, "-X", "importtime", "-m", "topicweft", *command], cwd=tmp_path, capture_output=True
        )
        assert done.returncode == 0 and b"topicweft.models.base" in done.stderr and b"sklearn" not in done.stderr
