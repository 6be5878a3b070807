import numpy as np
import pytest

from tests.browser import browser, visit  # noqa: F401
from tests.invented import shop_table, small_model
from tests.report.pages import MARKUP, awkward_report
from topicweft.report.page import write_report

pytestmark = pytest.mark.full


@pytest.fixture
def open_report(visit, tmp_path):  # noqa: F811
    def open_family(family, with_corpus=True, **size):
        model, corpus = awkward_report(family)
        write_report(model, corpus if with_corpus else None, tmp_path / "report.html")
        return visit(tmp_path / "report.html", **size)

    return open_family


def described(page):
    return int(page.inner_text("#panel h2 .badge"))


def test_a_phrase_report_by_mouse(open_report):
    page = open_report("phrases")
    for threshold, n_lines in (("0.1", 2), ("0.6", 0), ("0.3", 1)):
        page.fill("#threshold", threshold)
        assert page.locator("#graph .link:not(.under)").count() == n_lines
        assert f"{n_lines} pair" in page.inner_text("#edge-count")

    page.click('.card[data-topic="1"]')
    assert page.inner_text("#panel h2 bdi") == f"name 1 {MARKUP}"
    assert page.locator(".card.faint").get_attribute("data-topic") == "2"
    for part in (".term-list li", "blockquote p", "blockquote cite"):
        assert MARKUP in page.locator(f"#panel {part}").first.text_content()
    page.locator("#panel .more").first.click()
    assert page.locator('#panel [aria-expanded="true"]').count() == 1
    assert page.locator("#panel .neighbours .figure").all_inner_texts() == ["0.60"]
    page.click("#panel .neighbours button")
    assert described(page) == 0

    page.fill("#search", "NAME 2")
    assert page.locator(".card.match").count() == page.locator("#topics tr.match").count() == 1
    page.press("#search", "Enter")
    assert described(page) == 2
    page.fill("#search", "(no such [term")
    assert page.inner_text("#matches") == "0 topics"
    page.fill("#search", "")
    page.click('[data-sort="stability"]')
    assert page.locator("#topics tbody .badge").all_inner_texts() == ["1", "2", "0"]
    assert page.title() != "run" and page.locator("img").count() == 0


def test_a_structure_report_by_mouse(open_report):
    page = open_report("structure")
    page.click('#positions [data-topic="2"]')
    assert described(page) == 2
    assert page.locator("#panel blockquote").count() > 0
    assert "1 to 5 of 32" in page.inner_text("#document-list output")
    page.click("#document-list >> text=Next")
    assert page.locator("#document-list .id").first.inner_text() == f"r5 {MARKUP}"
    page.fill("#document-search", "r17 <")
    page.select_option("#document-topic", "1")
    assert page.locator("#document-list article").count() == 1
    runs = page.locator("#document-list .run")
    assert runs.locator(".badge").all_inner_texts() == ["0", "1", "2"]  # never colour alone
    assert len(set(runs.evaluate_all("runs => runs.map(run => getComputedStyle(run).backgroundColor)"))) == 3
    assert MARKUP in runs.first.inner_text()
    assert page.locator("#unusual article").count() == page.locator("#unusual .misplaced").count() == 1
    page.locator('#unusual .legend [data-topic="0"]').first.click()
    assert described(page) == 0
    assert page.title() != "run" and page.locator("img").count() == 0


@pytest.mark.parametrize("family", ["structure", "phrases"])
def test_the_keyboard_reaches_every_topic(open_report, family):
    page = open_report(family, with_corpus=False)
    page.focus("#threshold" if family == "phrases" else '[data-zoom="0"]')
    page.keyboard.press("Tab")
    assert page.locator(".card:focus").count() == 1
    reached = set()
    for direction in ["Down", "Down", "Right", "Up", "Up", "Left", "Left", "Down", "Right"]:
        page.keyboard.press("Enter")
        reached.add(described(page))
        page.keyboard.press(f"Arrow{direction}")
    assert reached == {0, 1, 2}
    page.keyboard.press("Escape")
    assert page.locator('.card[aria-pressed="true"]').count() == 0


@pytest.mark.parametrize("family", ["structure", "phrases"])
def test_a_narrow_screen(open_report, family):
    page = open_report(family, width=360, height=700)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert not page.is_visible("#panel")
    page.click('#topics [data-topic="1"]')
    box = page.locator("#panel").bounding_box()
    assert described(page) == 1 and box["y"] + box["height"] <= 701
    page.click("#close")
    assert not page.is_visible("#panel")


def test_the_policy_refuses_a_request(open_report, tmp_path):
    page = open_report("phrases").context.new_page()  # unwatched, since the refusal is logged as an error
    page.goto((tmp_path / "report.html").as_uri())
    refused = """() => new Promise((resolve) => {
        document.addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
        fetch(location.href).catch(() => setTimeout(resolve, 2000));
    })"""
    assert page.evaluate(refused) == "connect-src"


WIDTHS = pytest.mark.parametrize("width", [1280, 390])
LONG_NAME = "the reviews of coffee grinders, frothers and espresso machines that came back within a year"


@pytest.fixture(scope="module")
def shop_report(tmp_path_factory):
    """Many topics, so that the graph is larger than a phone."""
    table, path = shop_table(150), tmp_path_factory.mktemp("shop") / "report.html"
    table.loc[:1, "review"] += [" AI and machine learning.", " Training aims at machines, and learning."]
    model = small_model("phrasectm", 24).fit(table).rename({23: "zebra crossing", 0: LONG_NAME})
    model.correlation_ = np.eye(24) + 0.6 * np.eye(24, k=1) + 0.6 * np.eye(24, k=-1) + 0.02 * (1 - np.eye(24))
    write_report(model, table, path, formula="shop + date")
    return path


def inside(page, selector):
    box, frame = (page.locator(one).bounding_box() for one in (selector, ".scroller"))
    bottom = min(frame["y"] + frame["height"], page.viewport_size["height"])
    across = frame["x"] - 1 <= box["x"] and box["x"] + box["width"] <= frame["x"] + frame["width"] + 1
    return across and (selector == "#graph" or frame["y"] <= box["y"] + box["height"] / 2 <= bottom)


@WIDTHS
def test_the_graph_fits_zooms_and_brings_a_match_into_view(visit, shop_report, width):  # noqa: F811
    page = visit(shop_report, width=width)
    assert inside(page, "#graph") and page.evaluate("document.documentElement.scrollWidth") <= width
    page.click("text=Zoom in")
    assert not inside(page, "#graph")
    page.click('[data-zoom="0"]')
    assert inside(page, "#graph")
    page.fill("#search", "zebra")
    page.press("#search", "Enter")
    assert inside(page, '.card[data-topic="23"]')
    assert page.locator('.card[data-topic="23"] text').first.bounding_box()["height"] >= 7


@WIDTHS
def test_back_reload_and_links_keep_the_topic_the_search_and_the_slider(visit, shop_report, width):  # noqa: F811
    page = visit(shop_report, width=width)
    page.fill("#threshold", "0.4")
    page.fill("#document-search", "beans")
    for number in (3, 23):
        page.click(f'#topics [data-topic="{number}"]')
    page.go_back()
    expect_topic(page, 3)
    page.go_forward()
    page.reload()
    expect_topic(page, 23)
    assert [page.input_value(box) for box in ("#threshold", "#document-search")] == ["0.4", "beans"]
    page.fill("#search", "zebra")
    other = page.context.new_page()
    other.goto(page.url)
    assert other.input_value("#search") == "zebra" and other.text_content("#matches") == "1 topic"


def expect_topic(page, number):
    page.wait_for_selector(f'.card[data-topic="{number}"][aria-pressed="true"]', timeout=3000)
    assert described(page) == number


@WIDTHS
def test_searches_match_words_and_mark_them(visit, shop_report, width):  # noqa: F811
    page = visit(shop_report, width=width)
    for query, ids in ("AI", ["r0"]), ("learning machine", ["r0", "r1"]), ("machine-learning", ["r0", "r1"]):
        page.fill("#document-search", query)
        assert page.locator("#document-list h3 bdi").all_inner_texts() == ids
    assert {"machine", "learning"} <= set(page.locator("#document-list mark").all_inner_texts())
    assert "searched all 150 documents" in page.inner_text("#document-list output")
    page.fill("#document-search", page.locator("#panel cite bdi").first.text_content())
    assert page.locator("#document-list h3 bdi").first.inner_text() == page.input_value("#document-search")
    page.fill("#document-search", "")
    page.select_option("[data-column] >> nth=0", label="shop: North")
    assert "of 50 documents" in page.inner_text("#document-list output")
    page.fill("#search", "crossing-zebra")
    assert page.locator("#panel h2 mark").all_text_contents() == ["zebra", "crossing"]


@WIDTHS
def test_typing_moves_no_page_and_the_panel_follows_the_search(visit, shop_report, width):  # noqa: F811
    page = visit(shop_report, width=width)
    page.evaluate(f"scrollTo(0, {400 if width > 1000 else 50})")
    page.locator("#search").scroll_into_view_if_needed()
    page.evaluate("document.querySelector('#search').focus({preventScroll: true})")
    before = page.evaluate("scrollY")
    page.keyboard.type("zebra")
    assert page.evaluate("scrollY") == before
    assert page.text_content("#panel h2 .badge") == "23"
    page.keyboard.type("xx")
    assert page.text_content("#panel") == "No topic matches."


@WIDTHS
def test_weak_ties_are_left_out_and_long_names_are_whole(visit, shop_report, width):  # noqa: F811
    page = visit(shop_report, width=width)
    page.click('#topics [data-topic="0"]')
    assert page.locator("#panel .neighbours .figure").all_inner_texts() == ["0.62"]
    assert " ".join(page.locator('.card[data-topic="0"] .heading').all_text_contents()) == LONG_NAME
    assert page.inner_text("#panel h2 bdi") == LONG_NAME


def test_effects_are_shown_and_tables_and_figures_can_be_saved(visit, shop_report):  # noqa: F811
    page = visit(shop_report)
    assert page.locator("#changes img").evaluate("image => image.naturalWidth > 0")
    assert "Where shop is South, against North" in page.inner_text("#effects")
    tables = {"effects": "topic_number,", "changes": "topic_number,", "groups": "column,group", "topics": "number,name"}
    for name, start in *((f"{name}.csv", start) for name, start in tables.items()), ("graph.svg", "<svg"):
        with page.expect_download() as saving:
            page.click(f"#downloads >> text={name}")
        assert saving.value.path().read_text(encoding="utf-8-sig").startswith(start)
