import numpy as np
import pandas as pd
import pytest

from tests.invented import PARTS, SUBJECTS, shop_table, small_model
from topicweft import TopicweftError, compare, plot
from topicweft.analysis.groups import Groups

N = 360
RNG = np.random.default_rng(0)
TABLE = shop_table(N).assign(side=RNG.choice(["left", "right"], N), weight=RNG.integers(4, size=N))
# Only on the left, and only about coffee, is the roast a burnt one.
TABLE["review"] = TABLE["review"].mask(TABLE["side"] == "left", TABLE["review"].str.replace("roast", "burnt roast"))


@pytest.fixture(scope="module")
def model():
    return small_model("phrasectm-plus").fit(TABLE)


def test_each_group_has_its_count_and_mean_share_and_the_total_comes_last(model):
    table, shares = compare(model, TABLE, "shop"), pd.DataFrame(model.transform(TABLE))
    assert list(table) == ["group", "topic_number", "topic", "documents", "share", "low", "high", "wording"]
    assert table["group"].tolist() == ["North"] * 3 + ["South"] * 3 + ["total"] * 3
    np.testing.assert_allclose(table["share"], np.vstack([shares.groupby(TABLE["shop"]).mean(), shares.mean()]).ravel())
    counts = pd.crosstab(TABLE["shop"], model.predict(TABLE), margins=True)
    assert table["documents"].tolist() == counts.to_numpy()[:, :3].ravel().tolist()
    assert ((table["low"] <= table["share"]) & (table["share"] <= table["high"])).all()


def test_a_weight_counts_like_so_many_copies_but_gives_no_more_certainty(model):
    weighted = compare(model, TABLE, "side", weights="weight")
    copied = compare(model, TABLE.loc[TABLE.index.repeat(TABLE["weight"])], "side")
    np.testing.assert_allclose(weighted["share"], copied["share"], atol=1e-6)
    assert (weighted["high"] - weighted["low"] > 1.3 * (copied["high"] - copied["low"])).all()
    with pytest.raises(TopicweftError, match="weights must be numbers"):
        compare(model, TABLE, "side", weights="shop")


@pytest.mark.parametrize("cluster", [None, "author"])
def test_intervals_cover_the_share_in_groups_of_every_size(model, cluster):
    rng, truth, covered = np.random.default_rng(1), model.transform(TABLE).mean(axis=0), []
    authors = np.arange(N) % 3 + 3 * (np.arange(N) // 15) if cluster else np.arange(N)  # each keeps to one subject
    for _ in range(25):
        groups = np.searchsorted([3, 8, 25], rng.permutation(authors.max() + 1), "right")[authors]
        table = Groups(model, TABLE.assign(group=groups, author=authors), "group", cluster).table
        low, high = (table[end].to_numpy().reshape(-1, 3)[:-1] for end in ("low", "high"))
        covered.append((low <= truth) & (truth <= high))
    assert (np.mean(covered, axis=(0, 2)) >= 0.9).all()


def test_planted_wording_is_found_in_its_topic_alone_and_quoted(model):
    coffee, table = model.predict([" ".join(SUBJECTS[0])])[0], compare(model, TABLE, "side")
    worded = table[table["wording"] != ""]
    assert worded[["group", "topic_number"]].to_numpy().tolist() == [["left", coffee]]
    assert "burnt" in worded["wording"].item()
    quotations = compare(model, TABLE, "side", topic=coffee)["quotations"][0].split(" | ")
    texts = TABLE.query("side == 'left'").set_index("id")["review"]
    assert len(quotations) == 3
    for name, sentence in (one[1:].split("] ") for one in quotations):
        assert "burnt" in sentence and sentence in texts[name]


def test_a_structure_models_parts_have_wording_too():
    table = TABLE.assign(
        review=TABLE["review"].mask(TABLE["side"] == "left", TABLE["review"].str.replace("appy", "ateful"))
    )
    found = compare(small_model("strtm-plus", seed_words=PARTS).fit(table), table, "side", topic="verdict")
    assert "hateful" in found["wording"][0] and "happy" in found["wording"][1]


def test_no_wording_comes_of_chance_subject_length_or_one_author(model):
    rng = np.random.default_rng(2)
    for share in [0.1, 0.5] * 5:
        assert not compare(model, TABLE.assign(random=rng.random(N) < share), "random")["wording"].any()
    assert not compare(model, TABLE, "shop")["wording"].any()
    assert not compare(model, TABLE.assign(long=TABLE["review"].str.count(r"\.") > 4), "long")["wording"].any()
    one_author = TABLE.assign(author=np.where(TABLE["side"] == "left", -1, np.arange(N)))
    assert not compare(model, one_author, "side", cluster="author").query("group == 'left'")["wording"].any()


@pytest.mark.parametrize(
    ("values", "first", "count"),
    [
        (pd.date_range("2024-01-01", periods=N, freq="D"), "2024-01", 12),
        (pd.date_range("2024-01-01", periods=N, freq="4h", tz="Asia/Tokyo"), "week of 2024-01-01", 9),
        (pd.date_range("2024-01-01", periods=N, freq="3D"), "2024 Q1", 12),
        (pd.date_range("1900-01-01", periods=N, freq="100D"), "1900 to 1909", 10),
        (pd.to_datetime([f"{2020 + n % 3}-01-01" for n in range(N)]), "2020", 3),
        (pd.to_datetime([f"2020-01-0{1 + n % 3}" for n in range(N)]), "2020-01-01", 3),
        (np.arange(N) % 5 + 1, "1", 5),
        (np.arange(N), "0 to 72", 5),
        (np.maximum(np.arange(N) - 200, 0), "0", 4),
    ],
)
def test_dates_become_periods_and_numbers_ranges(model, values, first, count):
    names = Groups(model, TABLE.assign(when=values), "when").names
    assert (names[0], len(names)) == (first, count)


def test_few_groups_are_drawn_side_by_side_and_many_as_a_heat_map(model):
    few, table = plot(model, TABLE, kind="groups", by="shop", topics=[0, 1, 2]), compare(model, TABLE, "shop")
    np.testing.assert_allclose([line.get_xdata() for line in few.lines], table["share"][:6].to_numpy().reshape(2, 3))
    many = plot(model, TABLE.assign(kind=np.arange(N) % 9), kind="groups", by="kind")
    assert many.collections[0].get_array().shape == (3, 10) and len(many.texts) == 30
