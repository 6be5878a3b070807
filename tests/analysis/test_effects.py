import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import sparse
from statsmodels.stats.multitest import multipletests

from tests.invented import PARTS, reviews, shop_table, small_model
from topicweft import Corpus, Document, TopicweftError, effects, extract, read_corpus, subjects_by_part
from topicweft.analysis.corrections import confusion_of, unblurred_shares, unmix
from topicweft.analysis.effects import Regression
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


@pytest.mark.parametrize("cluster", [None, "author"])
def test_estimates_and_errors_are_those_of_statsmodels(model, cluster):
    ours = effects(model, TABLE, "shop * Member (yes/no) + log(net price)", cluster=cluster)
    errors = {"cov_type": "cluster", "cov_kwds": {"groups": TABLE["author"]}} if cluster else {"cov_type": "HC2"}
    names = {
        "shop[South]": "shop[T.South]",
        "Member (yes/no)[Yes]": "member[T.Yes]",
        "net price[log]": "np.log(price)",
        "shop[South]:Member (yes/no)[Yes]": "shop[T.South]:member[T.Yes]",
    }
    data = TABLE.assign(member=TABLE["Member (yes/no)"], price=TABLE["net price"])
    for topic, shares in enumerate(model.transform(TABLE).T):
        theirs = smf.ols("y ~ shop * member + np.log(price)", data.assign(y=shares)).fit(use_t=True, **errors)
        rows = ours[ours["topic_number"] == topic]
        expected = pd.concat([theirs.params, theirs.conf_int(), theirs.pvalues], axis=1).loc[rows["term"].map(names)]
        np.testing.assert_allclose(rows[["estimate", "low", "high", "p"]], expected, rtol=1e-6, atol=1e-12)
    for _, rows in ours.groupby("term"):
        np.testing.assert_allclose(rows["q"], multipletests(rows["p"], method="fdr_bh")[1])


@pytest.mark.parametrize("method", METHODS)
def test_every_model_has_effects_that_add_up_to_nothing(method):
    table = effects(small_model(method, max_iter=5).fit(TABLE), TABLE, "shop + cr(date, df=3)")
    assert table["term"][:4].tolist() == ["shop[South]", "date[spline 1]", "date[spline 2]", "date[spline 3]"]
    assert np.isfinite(table.iloc[:, 3:].to_numpy()).all()
    np.testing.assert_allclose(table.groupby("term")[["estimate", "corrected"]].sum(), 0, atol=1e-4)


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
    gaps.loc[:2, "shop"], gaps.loc[3:4, "review"] = [None, " ", "N/A"], ["", "Zzyzx."]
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


def test_a_document_alone_in_its_group_gets_no_narrow_interval(model):
    table = effects(model, TABLE.assign(kind=["rare", *["common"] * (N - 1)]), "kind")
    assert (table["high"] - table["low"]).min() > 1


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
        rows = effects(fitted, planted.corpus, "group").iloc[
            match_topics(planted, fitted.vocabulary_, fitted.word_topics_)[0][:4]
        ]
        found[method] = [1, -1, 1, -1] @ rows[["estimate", "corrected"]].to_numpy()
    assert found["word-ctm"][0] < 0.6 * found["phrasectm-plus"][1] < 0.85 * found["word-ctm"][1]


def test_a_known_confusion_is_undone():
    truth, confusion = np.eye(2)[[0, 0, 0, 1]], np.array([[0.8, 0.2], [0.3, 0.7]])
    np.testing.assert_allclose(unmix(truth @ confusion, confusion_of(truth, truth @ confusion)), truth, atol=0.005)


def test_the_order_of_parts_is_compared_between_groups(parts):
    turned = [Document(d.id, d.sentences[::-1] if n % 2 else d.sentences) for n, d in enumerate(reviews(N))]
    table = effects(
        parts, Corpus(turned, metadata=pd.DataFrame({"turned": np.arange(N) % 2})), "turned", measure="position"
    )
    assert table["low"][0] > 0.3 and table["high"][2] < -0.3 and table["q"][1] > 0.05


def test_a_trend_follows_the_fitted_values_and_stops_where_there_are_no_documents(model):
    trend = Regression(model, TABLE, "net price").trend()
    line = np.polyfit(TABLE["net price"], model.transform(TABLE)[:, 0], 1)
    first = trend[trend["topic_number"] == 0]
    np.testing.assert_allclose(first["share"], np.polyval(line, first["x"]))
    ends = TABLE.assign(day=np.r_[np.linspace(0, 1, 80), np.linspace(99, 100, 10)])
    assert Regression(model, ends, "bs(day)").trend().query("20 < x < 80")["share"].isna().all()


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
