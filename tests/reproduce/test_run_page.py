import re

import pandas as pd
import pytest

from tests.browser import browser, visit  # noqa: F401
from tests.reproduce.finished_run import finished_run
from topicweft.models.methods import methods_of
from topicweft.report.style import model_colour
from topicweft.reproduce.exhibits import EXHIBITS
from topicweft.reproduce.phrasectm.settings import VARIANTS
from topicweft.reproduce.run_page import from_markdown, write_run_report
from topicweft.reproduce.tables import to_markdown
from topicweft.runtime.sources import project_root

CAPTIONS = sorted(project_root().glob("workflow/report/*.rst"))
MARKUP = "<script>document.title='run'</script><img src=x> a | b \\| *c* &amp; \\"


def report_of(run):
    write_run_report(run / "run.json", CAPTIONS, run / "report.html")
    return run / "report.html"


def test_markdown_is_read_back_cell_for_cell():
    table = pd.DataFrame({"a": [MARKUP, "", "|"], "b": [None, 0.5, 1.0]})
    rows = [[MARKUP, ""], ["", "0.500"], ["|", "1.000"]]
    assert from_markdown(to_markdown(table, MARKUP, [MARKUP, "two"])) == (MARKUP, ["a", "b"], rows, [MARKUP, "two"])


def test_each_caption_is_used_and_there():
    assert {path.stem for path in CAPTIONS} == {"workflow", *(exhibit.caption for exhibit in EXHIBITS)}


def test_the_page_is_in_the_papers_order_and_text_stays_text(tmp_path):
    html = report_of(finished_run(tmp_path, text=MARKUP)).read_text()
    anchors = ["claims-summary", "strtm-table1", "claims", "strtm-figure3-ordering", "phrasectm-topics"]
    assert re.findall(r'<section id="([\w-]+)"', html) == anchors
    assert "<script" not in html
    assert "sentence of the corpus" not in html
    links = [one for one in re.findall(r'(?:src|href)="([^"]*)', html) if not one.startswith(("#", "data:"))]
    assert len(links) == 7 and all((tmp_path / link).is_file() for link in links)
    assert html.index("Reproduced: “It orders best”.") < html.index("<table")


@pytest.mark.full
@pytest.mark.parametrize("width", [1280, 390])
def test_the_page_needs_nothing_else_and_fits_its_window(tmp_path, visit, width):  # noqa: F811
    page = visit(report_of(finished_run(tmp_path, text=MARKUP)), width=width)
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [150]
    assert MARKUP in page.locator("th.claim").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.locator("figure label").click()
    assert page.locator("img").bounding_box()["width"] > 300


@pytest.mark.parametrize("models", [methods_of("structure"), list(VARIANTS)])
def test_models_that_share_a_figure_each_have_a_colour_of_their_own(models):
    assert len({model_colour(model) for model in [*models, "unknown"]}) == len(models) + 1
