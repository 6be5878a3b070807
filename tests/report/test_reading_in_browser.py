"""A report as its reader meets it: on a desktop, on a phone and on paper."""

import numpy as np
import pytest

from tests.browser import browser, settled, visit  # noqa: F401
from tests.invented import PARTS, PHRASES, reviews, small_model
from tests.report.pages import subject_model, survey
from topicweft.corpus import Corpus, Document
from topicweft.report.page import write_report

pytestmark = pytest.mark.full

SCREENS = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 390, "height": 740}}
A4_TEXT_WIDTH = 602  # in pixels, within margins of an inch
PUBLISHERS = ["Süddeutsche Zeitung", "washingtonpost.com", "Associated Press", "Reuters", "AFP", "BBC", "Telegraph"]


@pytest.fixture(params=SCREENS)
def open_at(request, visit):  # noqa: F811
    return lambda path, view="": visit(path, view=view, **SCREENS[request.param])


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    table, path = survey(), tmp_path_factory.mktemp("answers") / "report.html"
    table.loc[:19, "text"] *= 150
    table.loc[3, "text"] += " The very end."
    table.loc[30, "text"] = "RNN and policy."
    table.loc[31, "text"] = "RNNs and policies, for a new router."
    table["publisher"] = [PUBLISHERS[row % 7] for row in range(len(table))]
    write_report(subject_model(), table, path, formula="arm + region + date", columns=["title", "publisher"])
    return path


@pytest.fixture(scope="module")
def many_topics(tmp_path_factory):
    """Every score, and a graph that is larger than a phone."""
    path, model = (
        tmp_path_factory.mktemp("many") / "report.html",
        small_model("phrasectm", 40, phrases=PHRASES, max_iter=5),
    )
    model.fit(reviews(150)).rename({2: "North Korea, uranium", 31: "China, Beijing", 35: "RNNs, representations"})
    model.correlation_ = np.eye(40) + 0.6 * np.eye(40, k=1) + 0.6 * np.eye(40, k=-1)
    model.stability_ = np.linspace(0, 1, 40)
    model.k_evidence_ = [{"n_topics": n, "modularity": 0.5 - abs(n - 40) / 99, "chosen": n == 40} for n in range(8, 43)]
    words = list(model.top_words_)
    words[2] = [("korea", 0.5), ("talks", 0.4), ("china", 0.1)]
    model.top_words_ = words
    write_report(model, reviews(150), path)
    return path


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    path = tmp_path_factory.mktemp("parts") / "report.html"
    corpus = reviews(120, labelled=True)
    write_report(small_model("strtm", seed_words=PARTS).fit(corpus), corpus, path)
    return path


def ids(page):
    return page.locator("#document-list .id").all_inner_texts()


def status(page):
    return page.inner_text("#document-list output")


def is_seen(page, selector):
    """Whether its middle is on the screen, with nothing over it."""
    script = """node => {
        const box = node.getBoundingClientRect();
        return node.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
    }"""
    return page.locator(selector).first.evaluate(script)


def test_a_finding_opens_its_topic_with_its_groups_and_trend(open_at, answers):
    page = open_at(answers)
    page.click("#findings li:has-text('Treated') a")
    assert is_seen(page, "#panel h2") and page.inner_text("#panel h2 bdi") == "coffee"
    assert page.locator("#panel .group-list li", has_text="Treated").inner_text().count("▲") == 1
    assert "Treated: roast" in page.inner_text("#panel")
    assert page.locator("#panel .trend polyline").count() == 1 and page.locator("#panel .trend circle").count() > 5
    title = page.locator("#panel cite button").first.inner_text()
    page.click("#panel cite button")
    assert page.locator("#document-list .title").first.inner_text() == title and is_seen(page, "#document-list .title")


def test_a_route_leads_to_its_documents(open_at, parts):
    page = open_at(parts)
    route, count = page.locator("#routes tbody tr").first.locator(".badge"), page.locator("[data-route]").first
    count.click()
    assert f"of {count.inner_text()} documents" in status(page)
    assert page.locator("article").first.locator(".run .badge").all_inner_texts() == route.all_inner_texts()


def test_a_document_is_read_whole_with_its_title_and_line_breaks(open_at, answers):
    page = open_at(answers)
    card = page.locator("#document-list article").nth(3)
    assert card.locator(".title").inner_text() == "Answer number 3" and "very end" not in card.inner_text()
    card.locator(".more").click()
    assert card.locator("p").inner_text().endswith("The very end.")
    page.fill("#document-search", "very end")
    assert page.locator("#document-list mark").all_inner_texts() == ["very", "end"]
    page.fill("#document-search", "a100")
    assert page.locator("#document-list article p").first.inner_text() == survey().loc[100, "text"]


def test_plurals_match_either_way_and_topics_are_ranked(open_at, answers, many_topics):
    page = open_at(answers)
    for query in "RNN", "rnns", "policy", "policies":
        page.fill("#document-search", query)
        assert ids(page) == ["a30", "a31"]
    page.fill("#document-search", "news")
    assert ids(page) == []
    page = open_at(many_topics)
    for query, numbers in ("china", ["31", "2"]), ("RNN", ["35"]):
        page.fill("#search", query)
        assert page.locator("#results .badge").all_inner_texts() == numbers
        page.press("#search", "Enter")
        assert page.inner_text("#panel h2 .badge") == numbers[0]
        assert is_seen(page, f'.card[data-topic="{numbers[0]}"]')


def test_back_and_reload_keep_the_page_the_sort_and_the_place(open_at, many_topics):
    page = open_at(many_topics)
    page.click('[data-sort="stability"]')
    for _ in range(2):
        page.click("#document-list >> text=Next")
    page.locator("#document-list .topic").first.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    page.locator("#document-list .topic").first.dispatch_event("click")
    for step in page.go_back, page.reload:
        step()
        settled(page).wait_for_selector("#panel:not(.open)", state="attached")
        assert status(page).startswith("11 to 15") and page.locator("#topics .badge").first.inner_text() == "39"
        assert abs(page.evaluate("scrollY") - place) <= 1


def test_back_after_a_section_link_stays_in_the_report(open_at, answers):
    page = open_at(answers)
    page.locator("nav").scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    page.click("nav >> text=Documents")
    assert is_seen(page, "#documents h2")
    assert is_seen(open_at(answers, page.url.partition("#")[2]), "#documents h2")
    page.go_back()
    page.wait_for_function(f"() => scrollY === {place}")
    assert page.url == answers.as_uri()


@pytest.mark.parametrize("box", ["#search", "#document-search"])
def test_typing_moves_nothing(open_at, many_topics, box):
    page = open_at(many_topics)
    page.evaluate("scrollTo(0, 1e6)")
    page.click(box)
    where = "() => [scrollY, document.querySelector('#documents').getBoundingClientRect().y]"
    before = page.evaluate(where)
    for key in *"chinaxx", *["Backspace"] * 7:
        page.keyboard.press(key)
        assert page.evaluate(where) == before


def test_the_graph_and_the_chosen_topic_are_seen_together(open_at, many_topics):
    linked, clicked = open_at(many_topics, "topic=35"), open_at(many_topics)
    clicked.click('.card[data-topic="35"]')
    for page in linked, clicked:
        assert is_seen(page, '.card[data-topic="35"]') and is_seen(page, "#panel h2")
        frame, panel = (page.locator(one).bounding_box() for one in (".scroller", "#panel"))
        assert frame["height"] > 300
        assert frame["x"] + frame["width"] <= panel["x"] or 0 <= frame["y"] <= panel["y"] - frame["height"]


def test_next_is_at_the_end_of_the_list_and_leads_to_its_start(open_at, answers):
    page = open_at(answers)
    last, button = page.locator("#document-list article").last, page.locator("#document-list >> text=Next").last
    box = last.bounding_box()
    assert 0 <= button.bounding_box()["y"] - box["y"] - box["height"] < 50 and box["height"] < 900
    button.click()
    assert ids(page)[0] == "a5" and is_seen(page, "#document-list h3")


FAULTS = r"""() => {
    const faults = [];
    const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); ) {
        const parent = node.parentElement;
        if (!parent.closest("table, #panel .bars") || !parent.checkVisibility()) continue;
        const edge = parent.closest("section, #panel").getBoundingClientRect().right;
        for (const word of node.data.matchAll(/[\p{L}\p{N}.]+/gu)) {
            const range = new Range();
            range.setStart(node, word.index);
            range.setEnd(node, word.index + word[0].length);
            if (range.getClientRects().length > 1) faults.push(`broken: ${word[0]}`);
            if (range.getBoundingClientRect().right > edge + 1) faults.push(`cut off: ${word[0]}`);
        }
    }
    for (const note of document.querySelectorAll("header, .note, summary, .effect:not(details)")) {
        faults.push(...(note.innerText.match(/\S*[a-z)][.:][A-Z]\S*/g) ?? []));
    }
    if (document.documentElement.scrollWidth > innerWidth) faults.push("the page is too wide");
    return faults;
}"""


@pytest.mark.parametrize("report", ["answers", "many_topics", "parts"])
def test_no_word_is_broken_cut_off_or_joined_at_any_width(visit, request, report):  # noqa: F811
    page = visit(request.getfixturevalue(report), view="topic=2")
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    for width in 320, 390, 768, 830, 1024, 1240, 1280:
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(FAULTS) == [], width
    page.emulate_media(media="print")
    page.set_viewport_size({"width": A4_TEXT_WIDTH, "height": 900})
    assert page.evaluate(FAULTS) == []


def printed(page):
    """The text of the printout, on A4 with margins of an inch."""
    import pypdfium2

    content = page.pdf(format="A4", margin=dict.fromkeys(["top", "right", "bottom", "left"], "1in"))
    with pypdfium2.PdfDocument(content) as document:
        return " ".join(" ".join(one.get_textpage().get_text_bounded() for one in document).split())


def test_the_printout_has_every_figure_and_the_chosen_topic(open_at, answers):
    page = open_at(answers, "topic=1")
    figures = [" ".join(text.split()) for text in page.locator("#effects td").all_text_contents()]
    text = printed(page)
    assert len(figures) > 9 and all(figure in text for figure in figures)
    assert "TYPICAL DOCUMENTS" in text and page.locator("#panel cite button").last.inner_text() in text
    assert all(name.split()[0] in text.partition("Topics by publisher")[2] for name in PUBLISHERS)


def test_the_printout_has_the_whole_graph_after_a_search(open_at, many_topics):
    page = open_at(many_topics)
    page.fill("#search", "china")
    page.press("#search", "Enter")
    page.locator("text=Zoom in").dispatch_event("click")
    graph = printed(page).partition("Which topics go together")[2].partition("of the average")[0].split()
    assert set(map(str, range(40))) <= set(graph)


@pytest.fixture(scope="module")
def articles(tmp_path_factory):
    """Over 20 MB, with a rare word at the end of a few articles, and one that has no known word."""
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("articles") / "report.html"
    words = np.array(["".join(letters) for letters in rng.choice(list("bcdfghlmnprstaeiou"), (3000, 11))])
    documents = [
        Document(f"n{number}", (text, " ".join(rng.choice(words, 450)), "Zugzwang." if number % 1000 == 7 else "End."))
        for number, text in enumerate(survey(3800)["text"])
    ]
    corpus = Corpus([*documents, Document("odd", ("Zzyzx.",))])
    assert sum(len(document.text) for document in corpus) > 20_000_000
    write_report(subject_model(), corpus, path)
    return path


def test_search_covers_every_document_of_a_large_corpus(open_at, articles):
    assert articles.stat().st_size < 12_000_000
    page = open_at(articles)
    page.fill("#document-search", "zugzwang")
    assert ids(page) == ["n7", "n1007", "n2007", "n3007"] and page.locator("#document-list mark").count() == 4
    assert "searched all 3,801 documents" in status(page)
    for name in "n0", "n3799", "odd":
        page.fill("#document-search", name)
        assert ids(page)[0] == name
