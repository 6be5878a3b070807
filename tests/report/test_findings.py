"""The sentences that open a report are true, and agree with the tables that the commands give."""

import re

import pytest

from tests.invented import PARTS, reviews, small_model
from tests.report.pages import Page, subject_model, survey
from topicweft import Corpus, compare, edit, effects
from topicweft.corpus import Document
from topicweft.report.findings import choice_of_size, doubts, interval, overview, points


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    return Page(subject_model(), survey(), tmp_path_factory.mktemp("survey"), formula="arm + region + date + luck")


def test_two_groups_are_compared_as_effects_does(page):
    table = effects(subject_model(), survey(), "arm + region + date + luck")
    row = table.query("topic == 'coffee' and term == 'arm[Treated]'").iloc[0]
    sizes = [f"{100 * row[name]:.0f}" for name in ("estimate", "low", "high")]
    expected = (
        "Where arm is Treated, documents say more about “coffee” than where it is Control: {} points more ({} to {})."
    )
    assert expected.format(*sizes) in page.findings


def test_a_theme_has_the_summed_shares_of_its_topics(tmp_path):
    model = edit(subject_model(), survey(), theme={"Home <b>": ["coffee", "routers"]})
    page, table = Page(model, survey(), tmp_path, formula="arm"), compare(model.by_themes(), survey(), "arm")
    control, treated, total = table.query("topic_number == 0")["share"]
    assert f"There is one theme, “Home <b>” ({total:.0%})." in page.findings
    assert f"Theme: Home <b> {total:.1%} {control:.1%} {treated:.1%}" in page.text


def test_one_of_many_groups_a_change_and_no_difference_are_told(page):
    said = " ".join(page.findings)
    assert "Where region is West, documents say more about “bikes” than elsewhere" in said
    assert re.search(r"From (2\d June|\d July) 2024 on, documents say more about “routers” than before", said)
    assert "No topic's share differs clearly by luck" in said
    assert len(page.findings) == 5


def test_a_topic_has_its_own_groups_wording_and_trend(page):
    coffee = next(topic for topic in page.data["topics"] if topic["name"] == "coffee")
    rows = compare(subject_model(), survey(), "arm", topic="coffee")[:2]
    cells = coffee["groups"][0]
    assert [cell["share"] for cell in cells] == pytest.approx(rows["share"].tolist(), abs=1e-4)
    assert [(cell["sign"], cell["wording"]) for cell in cells] == [(-1, ""), (1, "roast")]
    assert coffee["curve"][0][1] > coffee["curve"][-1][1] and len(coffee["dots"]) > 5


def test_every_clear_effect_and_every_group_is_on_the_page(tmp_path):
    table = survey(1500)
    subjects = subject_model().predict(table)
    table["outlet"] = [f"outlet {subject}{'abcdefg'[row % 7]}" for row, subject in enumerate(subjects)]
    page = Page(subject_model(), table, tmp_path, formula="outlet")
    n_clear = (effects(subject_model(), table, "outlet")["q"] < 0.05).sum()
    assert page.source.count('data-label="q"') == n_clear > 20
    assert all(f'data-label="{name}"' in page.source for name in table["outlet"])


def test_a_group_that_only_goes_with_another_column_is_no_finding(tmp_path):
    table = survey()
    is_late = table["date"].dt.month >= 7
    table["half"], table["desk"] = (
        is_late,
        ["abc"[row % 3] if row % 5 < 2 else "ab"[late] for row, late in enumerate(is_late)],
    )
    assert "Where desk is b" in " ".join(Page(subject_model(), table, tmp_path, columns=["desk"]).findings)
    adjusted = Page(subject_model(), table, tmp_path, formula="desk + half")
    assert "No topic's share differs clearly by desk, allowing for half." in adjusted.findings


def test_a_slope_names_its_unit_and_weights_count(tmp_path):
    table = survey().assign(weight=lambda rows: 1 + 9 * (rows["region"] == "West"))
    page = Page(subject_model(), table, tmp_path, formula="age", weights="weight")
    assert "The largest are “bikes”" in page.findings[0]
    assert re.match(
        r"The share of “bikes” rises with age: [\d.]+ points more .* for each unit of age\.", page.findings[1]
    )


def test_routes_are_those_that_documents_take(tmp_path):
    model = small_model("strtm", seed_words=PARTS).fit(reviews(120, labelled=True))
    first, second, third = (" ".join(words) for words in PARTS.values())
    routes = [(first, first, second)] * 7 + [(second, third)] * 4 + [(first, third)] + [(third, third)] * 2
    page = Page(model, Corpus(Document(str(number), route) for number, route in enumerate(routes)), tmp_path)
    assert page.findings[1:3] == [
        "Among the 12 documents with more than one part, the commonest route is “purchase” → “trial”: "
        "7 documents (58%).",
        "Next comes “trial” → “verdict”: 4 documents (33%).",
    ]
    assert [one.get("route") for one in page.documents] == [0] * 7 + [1] * 4 + [None] * 3
    assert "“purchase” → “trial” → “verdict”" not in " ".join(page.findings)


def test_documents_without_a_topic_are_counted_by_cause():
    counts = {"total": 100, "ok": 80, "empty": 5, "unknown-words": 0, "no-topic": 15}
    said = overview([{"number": 0, "share": 1.0}], counts, "topic")[0]
    assert "".join(map(str, said)).endswith("20% of the documents: 5 with no text and 15 that no topic fits.")


def test_the_number_of_topics_and_stability_are_explained():
    rows = [{"n_topics": n, "modularity": score, "chosen": n == 9} for n, score in ((2, 0.3), (9, 0.6), (40, 0.5))]
    assert "from 2 to 40, 9 kept similar documents together best." in choice_of_size(rows, "topic")[0][0]
    assert "there may be more" in choice_of_size(rows[:2], "topic")[0][0]
    said = doubts([{"stability": score} for score in (0.9, 0.7, 0.5, 0.1)], "topic")[0][0]
    assert "good (over 0.6) for 2 of the 4, and poor (under 0.3) for 1." in said


def test_a_small_difference_keeps_its_digits():
    assert [points(share) for share in (0.161, -0.0234, 0.0004, 0)] == ["16", "−2.3", "0.04", "0"]
    assert interval(0.003, 0.3, 0.15) == "0.3 to 30"


def test_an_effect_within_groups_is_not_called_a_difference_between_them(tmp_path):
    page = Page(subject_model(), survey(), tmp_path, formula="arm:region")
    assert "Where arm is Treated, against Control; where region is East" in page.text
    assert "depends on" not in " ".join(page.findings)


def test_a_slope_of_large_numbers_has_a_step_that_can_be_read(tmp_path):
    table = survey().assign(income=lambda rows: 1000 * rows["age"])
    slope = effects(subject_model(), table, "income").query("topic == 'bikes'")["estimate"].item()
    said = Page(subject_model(), table, tmp_path, formula="income").findings[1]
    assert f"{1e6 * slope:.0f} points more" in said and said.endswith("for each 10,000 of income.")
