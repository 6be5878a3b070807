"""Our models where scikit-learn's own estimators go, and documented as those are."""

import ast
import doctest
import inspect
import pickle
import re

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.validation import check_is_fitted

import topicweft
from tests.invented import SUBJECTS, reviews, small_model
from topicweft.models.methods import METHODS

CORPUS = reviews()
TEXTS = [document.text for document in CORPUS]
every_method = pytest.mark.parametrize("method", METHODS)
both_families = pytest.mark.parametrize("method", ["strtm-plus", "phrasectm"])


@every_method
def test_it_fits_in_a_pipeline_and_can_be_cloned_and_pickled(method):
    model = small_model(method, max_iter=3)
    before = model.get_params()
    with pytest.raises(NotFittedError):
        check_is_fitted(model)
    shares = make_pipeline(model).fit(TEXTS).transform(TEXTS)
    check_is_fitted(model)
    assert clone(model).get_params() == model.get_params() == before
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).transform(corpus=TEXTS), shares)
    with pytest.raises(topicweft.TopicweftError, match="not fitted") as caught:
        clone(model).transform(TEXTS)
    assert isinstance(caught.value, NotFittedError)


@both_families
@pytest.mark.parametrize("corpus", [TEXTS, CORPUS, pd.DataFrame({"text": TEXTS})], ids=lambda one: type(one).__name__)
def test_a_grid_search_prefers_the_planted_number_of_topics(method, corpus):
    search = GridSearchCV(small_model(method, max_iter=15), {"n_topics": [1, 3]}, cv=2, error_score="raise")
    assert search.fit(corpus).best_params_ == {"n_topics": 3}


@pytest.mark.parametrize("routing", [False, True])
def test_topics_feed_a_classifier(routing):
    subjects = np.arange(len(TEXTS)) % len(SUBJECTS)
    with sklearn.config_context(enable_metadata_routing=routing):
        pipeline = make_pipeline(small_model("phrasectm"), LogisticRegression()).fit(TEXTS, subjects)
        assert pipeline.score(TEXTS, subjects) == 1


@both_families
def test_pandas_output_has_the_names_and_the_index(method):
    frame = pd.DataFrame({"text": TEXTS}, index=range(100, 160))
    model = small_model(method, max_iter=3).set_output(transform="pandas")
    for table in model.fit_transform(corpus=frame), model.transform(frame):
        assert list(table) == model.get_feature_names_out().tolist() == ["topic_0", "topic_1", "topic_2"]
        assert table.index.equals(frame.index)


@pytest.mark.parametrize("random_state", [None, np.random.RandomState(0)], ids=["None", "RandomState"])
def test_a_drawn_seed_differs_by_fit_and_is_saved(random_state, tmp_path):
    model = small_model("strtm", max_iter=3, random_state=random_state)
    assert model.fit(CORPUS).history_ != model.fit(CORPUS).history_
    assert model.random_state is random_state
    model.save(tmp_path / "model")
    assert clone(topicweft.load_model(tmp_path / "model")).fit(CORPUS).history_ == model.history_


@every_method
def test_the_docstring_has_every_parameter_and_an_example_that_runs(method, tmp_path, monkeypatch):
    cls = getattr(topicweft, METHODS[method].estimator)
    _, first, others, attributes, example = re.split(r"\n[\w ]+\n-{5,}\n", cls.__doc__)
    parameters = first + "\n" + others
    assert len(re.findall(r"(?m)^\w+ : ", first)) <= 10
    assert re.findall(r"(?m)^(\w+) : .*\n +\S", parameters) == list(inspect.signature(cls).parameters)
    named = re.findall(r"(?m)^(\w+)\n +\S", attributes)
    model = small_model(method, max_iter=1).fit(CORPUS)
    assert "topic_names_" in named
    assert [name for name in named if not hasattr(model, name)] == []
    assert f"{cls.__name__}(" in example
    pd.DataFrame({"review": TEXTS[:21]}).to_csv(tmp_path / "reviews.csv", index=False)
    monkeypatch.chdir(tmp_path)
    exec("".join(line.source for line in doctest.DocTestParser().get_examples(example)), {})


def test_type_checkers_see_every_export():
    tree = ast.parse(inspect.getsource(topicweft))
    checked = next(node for node in tree.body if isinstance(node, ast.If) and node.test.id == "TYPE_CHECKING")
    seen = {alias.asname: node.module for node in checked.body for alias in node.names}
    assert seen == {name: getattr(topicweft, name).__module__ for name in topicweft.__all__}
