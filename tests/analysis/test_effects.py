from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import sparse
from statsmodels.stats.multitest import multipletests

from tests.invented import PARTS, reviews, shop_table, small_model
from topicweft import Corpus, Document, TopicweftError, effects, extract, read_corpus, subjects_by_part
from topicweft.analysis.corrections import Unblurred, confusion_of, unblurred_shares, unmix
from topicweft.analysis.formulas import CURVES, FUNCTIONS
from topicweft.analysis.observations import Observations
from topicweft.models.methods import METHODS
from topicweft.reproduce.phrasectm.planted_text import match_topics, plant_survey

N = 90
TABLE = shop_table(N).assign(
    **{
        "Member (yes/no)": np.random.default_rng(0).choice(["No", "Yes"], N),
        "net price": 101.25 + 37 * np.arange(N) % N,
    },
    author=np.arange(N) % 35,
)


@pytest.fixture(scope="module")
def model():
    return small_model("phrasectm-plus").fit(TABLE)


@pytest.fixture(scope="module")
def parts():
    return small_model("strtm-plus", seed_words=PARTS).fit(TABLE)


@pytest.mark.parametrize("weights", [None, "net price"])
def test_estimates_are_those_of_statsmodels_and_errors_no_smaller(model, weights):
    ours = effects(model, TABLE, "shop * Member (yes/no) + log(net price)", weights=weights)
    names = {
        "shop[South]": "shop[T.South]",
        "Member (yes/no)[Yes]": "member[T.Yes]",
        "net price[log]": "np.log(price)",
        "shop[South]:Member (yes/no)[Yes]": "shop[T.South]:member[T.Yes]",
    }
    data = TABLE.assign(member=TABLE["Member (yes/no)"], price=TABLE["net price"])
    for topic, shares in enumerate(model.transform(TABLE).T):
        given = {"weights": data[weights]} if weights else {}
        theirs = smf.wls("y ~ shop * member + np.log(price)", data.assign(y=shares), **given)
        theirs, rows = theirs.fit(cov_type="HC2", use_t=True), ours[ours["topic_number"] == topic]
        np.testing.assert_allclose(rows["estimate"], theirs.params[rows["term"].map(names)], atol=1e-9)
        assert (rows["p"].to_numpy() >= theirs.pvalues[rows["term"].map(names)] * (1 - 1e-6)).all()
    assert ((ours["p"] < 0.05) == (ours["low"] * ours["high"] > 0)).all()
    assert (ours["q"] >= multipletests(ours["p"], method="fdr_bh")[1] - 1e-12).all()


@pytest.mark.parametrize("method", METHODS)
def test_every_model_has_effects_that_add_up_to_nothing(method):
    table = effects(small_model(method, max_iter=5).fit(TABLE), TABLE, "shop + cr(date, df=3)")
    assert table["term"][[0, 1, 4]].tolist() == [
        "shop[South]",
        "date[spline from 2024-01-21 to 2024-06-04]",
        "date[largest change]",
    ]
    assert np.isfinite(table[["estimate", "low", "high", "p", "q"]]).all(axis=None)
    np.testing.assert_allclose(table.groupby("term", sort=False)["estimate"].sum()[:4], 0, atol=1e-4)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_every_function_of_the_manual_gives_the_changes_of_a_plain_fit(model, function):
    assert f"`{function}(column" in (Path(__file__).parents[2] / "docs/effects.md").read_text()
    x, y = np.arange(N) % 9 + 1.0, model.transform(TABLE)[:, 0]
    rows = effects(model, TABLE.assign(x=x), f"{function}(x)").query(
        "topic_number == 0 and 'x[largest change]' != term"
    )
    if function in CURVES:
        theirs = {"bs": "bs(x, df=4)", "cr": "cr(x, df=5) - 1", "poly": "x + I(x**2)"}[function]
        ends = rows["term"].str.extract(r"from (\d) to (\d)").astype(int).to_numpy()
        expected = np.diff(
            smf.ols(f"y ~ {theirs}", pd.DataFrame({"x": x, "y": y})).fit().fittedvalues.to_numpy()[ends - 1]
        )[:, 0]
    elif function == "C":
        expected = [y[x == level].mean() - y[x == 1].mean() for level in range(2, 10)]
    else:
        expected = np.polyfit({"log": np.log(x), "sqrt": np.sqrt(x), "scale": x / x.std(ddof=1)}[function], y, 1)[0]
    np.testing.assert_allclose(rows["estimate"], expected, atol=1e-8)


def test_a_group_that_interacts_with_a_year_is_compared_in_the_mean_year(model):
    table = TABLE.assign(year=2015 + np.arange(N) // 9)
    plain, scaled = (effects(model, table, f"shop * {year}").set_index("term") for year in ("year", "scale(year)"))
    pd.testing.assert_frame_equal(plain.loc["shop[South]"], scaled.loc["shop[South]"])
    assert set(plain.loc["shop[South]", "note"]) == {"where year is 2019.5, its mean"}
    slopes = plain.loc["year", "estimate"].to_numpy() * table["year"].std()
    np.testing.assert_allclose(slopes, scaled.loc["year[scale]", "estimate"], atol=1e-9)


@pytest.mark.parametrize(
    ("formula", "term"),
    [("hour", "hour[per hour]"), ("tiny", "tiny[per 0.001]"), ("odd * crossed", "odd:crossed / 2"), ("poly(tiny)", "")],
)
def test_no_effect_lies_outside_minus_one_to_one(model, formula, term):
    is_north, odd = (TABLE["shop"] == "North").to_numpy(), np.arange(N) % 2
    steps = is_north + np.arange(N) / 1000
    hours = pd.Timestamp("2024-01-01") + pd.to_timedelta(3 * steps, unit="h")
    table = effects(model, TABLE.assign(hour=hours, tiny=steps / 300, odd=odd, crossed=odd ^ is_north), formula)
    assert table.drop(columns=["topic_number", "topic", "term", "note"]).abs().max(axis=None) <= 1
    assert not term or table.query("term == @term")["q"].min() < 1e-6


def test_a_level_too_small_to_estimate_says_so_and_is_never_the_reference(model):
    table = TABLE.assign(shop=["Aardvark", *TABLE["shop"][1:]], day=np.arange(N))
    for formula in "shop", "shop * day", "shop * Member (yes/no)":
        found = effects(model, table, formula)
        is_small = found["term"].str.contains("Aardvark")
        assert found[is_small]["note"].str.startswith("too few documents").all()
        assert found[is_small].loc[:, "estimate":"corrected_high"].isna().all(axis=None)
        assert found.query("term == 'shop[South]'")["q"].min() < 1e-6
    with pytest.raises(TopicweftError, match="'Aardvark' cannot be the reference"):
        effects(model, table, "C(shop, ref='aardvark')")


def test_a_level_of_one_author_is_not_estimated_with_clusters(model):
    table = effects(
        model, TABLE.assign(writer=np.minimum(np.arange(N), 60), late=np.arange(N) >= 60), "late", cluster="writer"
    )
    assert set(table["note"]) == {"too few clusters to estimate (1)"} and table["p"].isna().all()


def test_a_correction_is_given_only_where_it_is_identified(model, monkeypatch):
    shares = model.transform(TABLE)
    assert effects(model, TABLE, "shop")["corrected"].notna().all()
    noise = np.random.default_rng(0).normal(size=shares.shape)
    turned = (
        shares
        - 1.2 * (TABLE["shop"] == "South").to_numpy()[:, None] * effects(model, TABLE, "shop")["estimate"].to_numpy()
    )
    for wrong in (
        Unblurred(turned, 1.0),
        Unblurred(0.1 * shares + noise, 1.0),
        Unblurred(shares, 2.0),
        Unblurred(shares - 2, 1.0),
    ):
        monkeypatch.setattr(Observations, "unblurred", wrong)
        assert effects(model, TABLE, "shop").loc[:, "corrected":"corrected_high"].isna().all(axis=None)


def test_documents_that_no_topic_fits_are_left_out_with_a_count(model, caplog):
    unanswered = TABLE.assign(review=["n/a", "Don't know.", "No comment", "-", *TABLE["review"][4:]])
    pd.testing.assert_frame_equal(effects(model, unanswered, "shop"), effects(model, TABLE[4:], "shop"))
    assert "4 that no topic fits" in caplog.text


def test_columns_as_people_type_them_give_the_clean_result(model, tmp_path):
    spellings = ["%Y-%m-%d", "%d.%m.%Y", "%B %d, %Y", "%d %b %Y"]
    typed = TABLE.assign(
        shop=[shop if n % 4 else f" {shop.upper()}. " for n, shop in enumerate(TABLE["shop"])],
        date=[date.strftime(spellings[n % 4]) for n, date in enumerate(TABLE["date"])],
        **{"net price": [f"{price:.2f}".replace(".", ",") for price in TABLE["net price"]]},
    )
    typed.to_csv(tmp_path / "typed.csv", sep=";", index=False)
    clean = effects(model, TABLE, "shop + bs(date, df=4) + Member (yes/no):net price")
    for source in typed, tmp_path / "typed.csv":
        pd.testing.assert_frame_equal(
            effects(model, source, "~ Shop + bs(DATE) + `Member (yes/no)` : 'Net_Price'"), clean
        )


def test_missing_values_and_empty_documents_are_left_out_with_a_count(model, caplog):
    gaps = TABLE.copy()
    gaps.loc[:2, "shop"], gaps.loc[3:4, "review"] = [None, "nan", "N/A"], ["", "Zzyzx."]
    pd.testing.assert_frame_equal(effects(model, gaps, "shop"), effects(model, TABLE[5:], "shop"))
    assert "using 85 of 90 documents; left out are 3 with no value for 'shop' and 2 empty" in caplog.text


def test_a_reference_can_be_chosen_and_a_date_counts_in_years(model):
    turned = effects(model, TABLE, "C(shop, ref='south')")
    assert set(turned["term"]) == {"shop[North]"}
    np.testing.assert_allclose(turned["estimate"], -effects(model, TABLE, "shop")["estimate"])
    by_day = effects(model, TABLE.assign(day=np.arange(N) * 5), "day")
    np.testing.assert_allclose(effects(model, TABLE, "date")["estimate"], 365.25 * by_day["estimate"])


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("shpo", "did you mean 'shop'"),
        ("same", "'same' has the same value"),
        ("id", "90 different values in 90"),
        ("shop + copy", "collinear: copy.b. follows from 'shop.South.'"),
        ("stray", "'stray' is not all numbers.*'lots'"),
        ("bs(doubtful)", "'doubtful' is not all numbers or dates"),
        ("log(author)", "goes down to 0"),
        ("share ~ shop", "no ~"),
        ("shop +", "cannot read"),
        ("(shop", "cannot build|cannot read"),
        ("", "is needed"),
        ("bs(date, df=9**9**9)", "whole number"),
        ("bs(date, knots=1)", "takes a column, and df="),
        ("C(shop, ref='East')", "no level 'East'"),
        ("shop + print('run')", "cannot use 'print'"),
        ("{print('run')}", "no column"),
        ("np.log(author)", "cannot use 'np.log'"),
        ("log(print('run'))", "no column"),
        ("shop + `print('run')`", "no column"),
    ],
)
def test_a_formula_that_cannot_work_names_its_cause_and_runs_nothing(model, formula, message, capsys):
    table = TABLE.assign(
        same="x",
        copy=TABLE["shop"].map({"North": "a", "South": "b"}),
        stray=["lots", *map(str, np.arange(N - 1) % 9)],
        doubtful=[f"0{1 + n % 9}/0{1 + n % 7}/2024" for n in range(N)],
    )
    with pytest.raises(TopicweftError, match=message):
        effects(model, table, formula)
    assert not capsys.readouterr().out


def test_the_correction_undoes_the_shrinking_of_short_documents():
    rng = np.random.default_rng(0)
    topics, truth = rng.dirichlet(np.full(200, 0.1), 3), rng.dirichlet(np.full(3, 0.3), 4000)
    counts = sparse.csr_array(rng.multinomial(6, truth @ topics))
    guesses = rng.dirichlet(np.full(3, 0.3), 2000)  # the posterior mean, by weighting draws from the prior
    weights = np.exp(counts @ np.log(guesses @ topics).T)
    shares = weights @ guesses / weights.sum(axis=1, keepdims=True)
    slopes = [np.polyfit(truth[:, 0], one[:, 0], 1)[0] for one in (shares, unblurred_shares(counts, shares, topics)[0])]
    assert slopes[0] < 0.85 and slopes[1] == pytest.approx(1, abs=0.06)


def test_anchor_words_correct_a_model_whose_topics_are_blurred():
    planted, found = plant_survey(20, 1), {}
    for method in "word-ctm", "phrasectm-plus":
        fitted = small_model(method, 8, **({} if method == "word-ctm" else {"stage_two": "none"})).fit(planted.corpus)
        seen, is_in = Observations(fitted, planted.corpus, []), planted.corpus.metadata["group"].to_numpy() == 1
        shares = np.array([seen.shares, seen.unblurred.shares])
        differences = shares[:, is_in[seen.rows]].mean(axis=1) - shares[:, ~is_in[seen.rows]].mean(axis=1)
        affected = match_topics(planted, fitted.vocabulary_, fitted.word_topics_)[0][:4]
        found[method] = differences[:, affected] @ [1, -1, 1, -1]
    assert found["word-ctm"][0] < 0.6 * found["phrasectm-plus"][1] < 0.85 * found["word-ctm"][1]


def test_anchor_words_shrink_the_differences_of_a_model_that_takes_mixed_documents_for_pure():
    rng = np.random.default_rng(0)
    topics, truth = np.kron(np.eye(4), rng.dirichlet(np.ones(60))), rng.dirichlet(np.full(4, 0.8), 2000)
    counts, pure = sparse.csr_array(rng.multinomial(60, truth @ topics)), np.eye(4)[truth.argmax(axis=1)]
    found = unblurred_shares(counts, 0.96 * pure + 0.01, None)
    slope = np.polyfit(truth[:, 0], found.shares[:, 0], 1)[0]
    assert found.stretch < 0.9 and found.least * slope == pytest.approx(1, abs=0.15)


def test_a_known_confusion_is_undone():
    truth, confusion = np.eye(2)[[0, 0, 0, 1]], np.array([[0.8, 0.2], [0.3, 0.7]])
    np.testing.assert_allclose(unmix(truth @ confusion, confusion_of(truth, truth @ confusion)), truth, atol=0.005)


def test_the_order_of_parts_is_compared_between_groups(parts):
    turned = [Document(d.id, d.sentences[::-1] if n % 2 else d.sentences) for n, d in enumerate(reviews(N))]
    table = effects(
        parts, Corpus(turned, metadata=pd.DataFrame({"turned": np.arange(N) % 2})), "turned", measure="position"
    )
    assert table["low"][0] > 0.3 and table["high"][2] < -0.3 and table["q"][1] > 0.05


def test_extract_keeps_one_parts_sentences_with_ids_and_metadata(parts, model, tmp_path):
    extract(parts, TABLE, "Verdict").save(tmp_path / "verdicts.jsonl")
    verdicts, expected = read_corpus(tmp_path / "verdicts.jsonl"), parts.annotate(TABLE).query("topic == 'verdict'")
    assert [(d.id, text) for d in verdicts for text in d.sentences] == list(
        zip(expected["id"], expected["text"], strict=True)
    )
    assert verdicts.metadata["date"].tolist() == TABLE.set_index("id")["date"][[d.id for d in verdicts]].tolist()
    coffee = model.predict(["coffee grinder and beans"])[0]
    assert set(extract(model, TABLE, coffee).metadata["shop"]) == {"North"}
    with pytest.raises(TopicweftError, match="did you mean 'verdict'"):
        extract(parts, TABLE, "verdit")


def test_subjects_by_part_shows_where_a_subject_stands(parts, model):
    text = (
        "Ordered, paid and delivered the parcel: a coffee grinder. Overall I recommend the mountain bike, happy stars."
    )
    table = subjects_by_part(parts, model, [text] * 2)
    coffee, bike = (model.topic_names_[k] for k in model.predict(["coffee grinder", "mountain bike"]))
    assert (table["purchase"].idxmax(), table["verdict"].idxmax()) == (coffee, bike)
    assert table["trial"].isna().all()
