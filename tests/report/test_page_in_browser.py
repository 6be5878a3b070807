import pytest

from tests.browser import visit  # noqa: F401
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
    page.locator("#panel .link-like").first.click()
    assert page.locator('#panel [aria-expanded="true"]').count() == 1
    assert page.locator("#panel .neighbours .figure").all_inner_texts() == ["0.60"]
    page.click("#panel .neighbours button")
    assert described(page) == 0

    page.fill("#search", "NAME 2")
    assert page.locator(".card.match").count() == page.locator("#topics tbody tr:visible").count() == 1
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
    assert "1 to 5 of 30" in page.inner_text("#document-list output")
    page.click("#document-list >> text=Next")
    assert page.locator("#document-list h3 bdi").first.inner_text() == f"r5 {MARKUP}"
    page.fill("#document-search", "r17 <")
    page.select_option("#document-topic", "1")
    assert page.locator("#document-list article").count() == 1
    runs = page.locator("#document-list .run")
    assert runs.locator(".badge").all_inner_texts() == ["0", "1", "2"]  # never colour alone
    assert len(set(runs.evaluate_all("runs => runs.map(run => getComputedStyle(run).backgroundColor)"))) == 3
    assert MARKUP in runs.first.inner_text()
    page.locator('#unusual .legend [data-topic="0"]').first.click()
    assert described(page) == 0
    assert page.title() != "run" and page.locator("img").count() == 0


@pytest.mark.parametrize("family", ["structure", "phrases"])
def test_the_keyboard_reaches_every_topic(open_report, family):
    page = open_report(family, with_corpus=False)
    page.focus("#threshold" if family == "phrases" else "#search")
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
