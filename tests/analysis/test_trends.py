import numpy as np
import pandas as pd
import pytest

from tests.invented import SUBJECTS, shop_table, small_model
from topicweft import TopicweftError, changes, effects, plot
from topicweft.analysis.effects import Regression
from topicweft.analysis.trends import trend

N = 900
TABLE = shop_table(N)
IS_COFFEE = np.arange(N) % 3 == 0
START = pd.Timestamp("2024-01-01")


def dated(days):
    return TABLE.assign(date=START + pd.to_timedelta(days, unit="D"))


@pytest.fixture(scope="module")
def model():
    return small_model("phrasectm-plus").fit(TABLE)


@pytest.fixture(scope="module")
def coffee(model):
    return model.predict([" ".join(SUBJECTS[0])])[0]


@pytest.fixture(scope="module")
def seen(model):
    return Regression(model, TABLE, "date").seen


def test_a_burst_is_placed_in_its_week(model, coffee):
    rng = np.random.default_rng(0)
    days = np.where(IS_COFFEE & (rng.random(N) < 0.2), 143 + rng.integers(7, size=N), rng.integers(365, size=N))
    row = changes(model, dated(days), "date").loc[coffee]
    assert row["change"] == "burst" and row["low"] > 0
    assert abs((row["start"] - START).days - 143) <= 1 and abs((row["end"] - START).days - 149) <= 1
    rows = effects(model, dated(days), "bs(date)").query("topic_number == @coffee and term == 'date[largest change]'")
    assert rows["q"].item() < 0.05 and rows["note"].item().startswith("burst from 2024-05-2")


def test_a_step_has_its_date_and_size_and_goes_when_its_cause_is_adjusted_for(model, coffee):
    rng = np.random.default_rng(1)
    is_late = rng.random(N) < np.where(IS_COFFEE, 0.8, 0.35)
    table = dated(rng.integers(200, size=N) + 200 * is_late)
    row = changes(model, table, "date").loc[coffee]
    assert row["change"] == "rise" and abs((row["start"] - START).days - 200) < 10
    assert row["low"] < IS_COFFEE[is_late].mean() - IS_COFFEE[~is_late].mean() < row["high"]
    assert row["share"] - row["share_otherwise"] == pytest.approx(row["difference"])
    assert set(changes(model, table, "date + shop")["change"]) == {"none"}


def test_random_dates_seldom_give_a_change(model, seen):
    rng, corpus = np.random.default_rng(2), seen.corpus
    draws = [rng.integers(365, size=N) if trial % 2 else rng.lognormal(3, 1, N).round() for trial in range(40)]
    tables = (type(corpus)(corpus, metadata=dated(days)[["date"]]) for days in draws)
    assert np.mean([(Regression(model, one, "date", seen=seen).changes["q"] < 0.05).any() for one in tables]) <= 0.08


def test_a_curve_follows_the_fitted_values_with_the_observed_means_behind_it(model):
    table = TABLE.assign(level=np.arange(N) % 7)
    found, shares = trend(Regression(model, table, "level")), model.transform(TABLE)[:, 0]
    curve, observed = (one.query("topic_number == 0") for one in found[:2])
    np.testing.assert_allclose(curve["share"], np.polyval(np.polyfit(table["level"], shares, 1), curve["x"]))
    np.testing.assert_allclose(observed["share"], pd.Series(shares).groupby(table["level"]).mean())


def test_a_curve_is_drawn_only_where_there_are_documents(model):
    rng = np.random.default_rng(3)
    late = trend(Regression(model, dated(np.r_[0, 40, 41, 130, rng.integers(240, 330, N - 4)]), "bs(date)"))
    assert late.curves["x"].min() == START + pd.Timedelta(days=240) and late.n_beyond == 4
    ends = TABLE.assign(day=np.r_[np.linspace(0, 10, N - 200), np.linspace(90, 100, 200)])
    shares = trend(Regression(model, ends, "bs(day)")).curves.set_index("x")["share"]
    assert shares[(shares.index > 20) & (shares.index < 80)].isna().all() and shares[shares.index < 10].notna().all()


def test_the_figure_shows_the_movers_and_says_what_was_adjusted_for(model, coffee):
    table = dated(np.random.default_rng(4).integers(200, size=N) + 100 * IS_COFFEE).assign(odd=np.arange(N) % 2)
    axes = plot(model, table, kind="trend", formula="bs(date) + odd")
    assert axes.get_legend().get_texts()[0].get_text().startswith(f"{coffee} ")
    assert "Adjusted for odd." in axes.get_xlabel()


def test_a_column_of_0_and_1_is_two_groups_and_no_trend(model):
    table = TABLE.assign(north=IS_COFFEE * 1)
    assert set(effects(model, table, "north")["term"]) == {"north"}
    with pytest.raises(TopicweftError, match="more than two values"):
        plot(model, table, kind="trend", formula="north")
