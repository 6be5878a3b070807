"""The logs here are test input, written by the tests or typed by a script. No person made them."""

import json

import numpy as np
import pandas as pd
import pytest

from tests.browser import browser, visit  # noqa: F401
from topicweft.errors import InputError
from topicweft.reproduce.phrasectm.study import NOT_RUN, build_page, crossed_design, labelling_table, topic_cards
from topicweft.runtime.files import read_json, write_json
from topicweft.runtime.sources import project_root

PAPER = project_root() / "config" / "papers" / "phrasectm.yaml"
CORPORA = ["mathematics", "argentina"]
MARKUP = "</script><b>{{ 7 * 7 }} & co"


def make_log(participant, group, minutes, **changes):
    """Each task reaches its second accurate label after `minutes`, past a wrong label and a skipped topic."""
    marks = [("right", True), ("wrong", False), ("", None), ("right", True), ("late", True)]
    tasks = [
        {
            "corpus": corpus,
            "model": model,
            "answers": [
                {"topic": topic, "label": label, "seconds": 15 * minutes[model], "accurate": accurate}
                for topic, (label, accurate) in enumerate(marks)
            ],
        }
        for its_group, corpus, model in crossed_design(CORPORA)
        if its_group == group
    ]
    head = {"format": 1, "study": "s", "target": 2, "participant": participant, "group": group, "accepted": True}
    return {**head, "tasks": tasks, **changes}


def tabulate(folder, *logs):
    paths = [folder / f"log{number}.json" for number in range(len(logs))]
    for path, log in zip(paths, logs, strict=True):
        write_json(path, log)
    labelling_table(paths, PAPER, [folder / "table.csv", folder / "table.md"])
    return pd.read_csv(folder / "table.csv"), (folder / "table.md").read_text(encoding="utf-8")


EVEN = {"word-ctm": 4, "phrasectm": 4}


def test_the_design_is_the_papers():
    assert crossed_design(CORPORA) == [
        ("A", "mathematics", "word-ctm"),
        ("A", "argentina", "phrasectm"),
        ("B", "mathematics", "phrasectm"),
        ("B", "argentina", "word-ctm"),
    ]


def test_neighbours_are_the_graphs_edges_strongest_first():
    cards = topic_cards([["a"], ["b"], ["c"]], np.array([[1, 0.4, 0.8], [0.4, 1, 0.3], [0.8, 0.3, 1]]))
    assert [card["neighbours"] for card in cards] == [[2, 1], [0], [0]]


@pytest.mark.parametrize("logs", [[], [make_log("x", "A", EVEN, accepted=False)]])
def test_without_accepted_logs_the_table_says_not_run(tmp_path, logs):
    table, text = tabulate(tmp_path, *logs)
    assert set(table["minutes"]) == {NOT_RUN}
    assert ("not accepted: 1" in text) == bool(logs)


def test_cells_average_participants_and_the_average_is_of_cells(tmp_path):
    unfinished = make_log("w", "A", EVEN)
    for task in unfinished["tasks"]:
        del task["answers"][2:]
    table, _ = tabulate(
        tmp_path,
        make_log("x", "A", {"word-ctm": 2, "phrasectm": 1}),
        make_log("y", "A", {"word-ctm": 4, "phrasectm": 3}),
        make_log("z", "B", {"word-ctm": 7, "phrasectm": 6}),
        unfinished,
    )
    assert table["minutes"].tolist() == [3, 7, 5, 2, 6, 4]
    assert table["participants"].tolist() == [3, 1, 4] * 2
    assert table["reached"].tolist() == [2, 1, 3] * 2
    assert table["paper_minutes"].notna().all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"participant": "x"}, "both accepted logs of participant 'x'"),
        ({"study": "other"}, "different topics"),
        ({"accepted": "yes"}, "log1.json is not a log of the labelling page: accepted"),
        (
            {"tasks": [{"corpus": "c", "model": "phrasectm", "answers": [{"topic": 0, "label": "a", "seconds": 1}]}]},
            "not every label in it is marked",
        ),
    ],
)
def test_logs_that_cannot_be_pooled_are_refused(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        tabulate(tmp_path, make_log("x", "A", EVEN), {**make_log("y", "B", EVEN), **change})


def make_page(folder, n_topics=3, terms=(MARKUP,)):
    summaries = []
    for corpus in CORPORA:
        for model in ("word-ctm", "phrasectm"):
            topics = [[f"{corpus} {model} {number}", *terms] for number in range(n_topics)]
            correlation = np.eye(n_topics).tolist()
            correlation[0][1] = correlation[1][0] = 0.5
            summaries.append(folder / f"{corpus}-{model}.json")
            write_json(summaries[-1], {"corpus": corpus, "model": model, "topics": topics, "correlation": correlation})
    build_page(summaries, folder / "page.html", target=2)
    return folder / "page.html"


def test_terms_cannot_end_the_pages_script(tmp_path):
    page = make_page(tmp_path).read_text(encoding="utf-8")
    assert page.count("</script>") == 1
    assert "argentina phrasectm 2" in page


def save(page, button, folder):
    with page.expect_download() as download:
        page.click(button)
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path


WIDTHS = pytest.mark.parametrize("width", [1280, 390])


def begin(page):
    page.fill("#participant", "test script")
    page.select_option("#group", "B")
    page.click("text=Begin")


@pytest.mark.full
@WIDTHS
def test_a_double_click_or_tap_skips_one_topic(tmp_path, visit, width):  # noqa: F811
    page = visit(make_page(tmp_path, n_topics=5), width=width)
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    begin(page)
    page.click("#resume")
    page.dblclick("#skip")
    assert "topic 2 of 5" in page.inner_text("#position")
    assert page.evaluate("document.activeElement.id") == "label"
    page.clock.fast_forward(2000)
    for _ in range(2):  # as a phone reports two taps
        page.click("#skip")
        page.clock.fast_forward(200)
    assert "topic 3 of 5" in page.inner_text("#position")


@pytest.mark.full
@WIDTHS
def test_a_reload_loses_no_label_and_a_saved_log_frees_the_page(tmp_path, visit, width):  # noqa: F811
    page = visit(make_page(tmp_path), width=width)
    page.on("dialog", lambda dialog: dialog.accept())
    begin(page)
    page.click("#resume")
    page.fill("#label", "first")
    page.press("#label", "Enter")
    page.fill("#label", "half a lab")
    terms = page.inner_text("#terms")
    page.reload()
    assert "done 1 of 6" in page.inner_text("#progress") and not page.is_visible("#terms")
    page.click("#resume")
    assert (page.inner_text("#terms"), page.input_value("#label")) == (terms, "half a lab")
    page.click("#pause")
    page.click("#stop")
    page.reload()
    assert [one["label"] for one in read_json(save(page, "#save", tmp_path))["tasks"][0]["answers"]] == ["first"]
    page.reload()
    begin(page)
    assert "done 0 of 6" in page.inner_text("#progress")


@pytest.mark.full
def test_a_phone_shows_the_terms_beside_the_box_with_its_keyboard_open(tmp_path, visit):  # noqa: F811
    page = visit(make_page(tmp_path, terms=["partial differential equation"] * 9), width=390, height=400)
    begin(page)
    page.click("#resume")
    for _ in range(2):
        page.keyboard.type("a label")
        for part in "#terms", "#label":
            box = page.locator(part).bounding_box()
            assert box["y"] >= 0 and box["y"] + box["height"] <= 400
        page.evaluate("scrollBy(0, 1000)")
        assert page.locator("#terms").bounding_box()["y"] >= 0
        page.keyboard.press("Enter")


@pytest.mark.full
@WIDTHS
def test_a_log_made_in_the_browser_becomes_table_2(tmp_path, visit, width):  # noqa: F811
    path = make_page(tmp_path)
    page = visit(path, width=width)
    page.clock.install(time=0)
    page.clock.pause_at(1000)  # from here on, only the test moves the page's clock
    begin(page)
    seen = set()
    for _ in CORPORA:
        page.click("#resume")
        for action in ("label", "skip", "label"):
            name, other = page.locator("#terms li").all_inner_texts()
            related = page.inner_text("#neighbours")
            assert other == MARKUP
            assert related == "None" if name[-1] == "2" else related == f"{name[:-1]}{1 - int(name[-1])}, {MARKUP}"
            seen.add(name)
            page.clock.fast_forward(20_000 if "phrasectm" in name else 50_000)
            page.click("#pause")
            assert not page.is_visible("#terms")
            page.clock.fast_forward(600_000)
            page.click("#resume")
            page.clock.fast_forward(10_000)
            if action == "skip":
                page.click("#skip")
            else:
                page.fill("#label", MARKUP)
                page.press("#label", "Enter")
    assert seen == {f"{task} {n}" for task in ("mathematics phrasectm", "argentina word-ctm") for n in range(3)}
    raw = save(page, "#save", tmp_path)
    assert set(tabulate(tmp_path, read_json(raw))[0]["minutes"]) == {NOT_RUN}

    page = visit(path)
    page.click("summary")
    for content, refusal in (("[", "is not a log"), (json.dumps(make_log("x", "A", EVEN)), "other topics")):
        page.set_input_files("#log-file", {"name": "a.json", "mimeType": "text/plain", "buffer": content.encode()})
        page.wait_for_selector(f"#log-problem:has-text('{refusal}')")
    page.set_input_files("#log-file", raw)
    page.wait_for_selector("#marks tr")
    assert page.locator("#marks td:nth-child(2)").all_inner_texts() == [MARKUP] * 4
    for box in page.locator("#marks input").all():
        box.check()
    page.reload()
    table, _ = tabulate(tmp_path, read_json(save(page, "#accept", tmp_path)))
    assert table[table["group"] == "B"][["model", "corpus", "minutes"]].to_numpy().tolist() == [
        ["CTM on words", "argentina", 3.0],
        ["PhraseCTM", "mathematics", 1.5],
    ]
