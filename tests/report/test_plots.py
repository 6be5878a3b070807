import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

from tests.invented import shop_table, small_model
from topicweft import TopicweftError, effects, plot
from topicweft.report.plots import KINDS, choose_drawing

TABLE = shop_table()
NAME = r"$5 <b> $\nosuch_1 and then a name that is far too long for the width of any column in a journal"


@pytest.fixture(scope="module")
def model():
    return small_model("strtm-plus").fit(TABLE).rename({0: NAME})


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_saved_in_each_form_with_names_as_text(model, kind, tmp_path):
    drawing = choose_drawing(model, TABLE, kind, "shop + bs(date)", by="shop")
    drawing.save([tmp_path / f"figure.{form}" for form in ("pdf", "svg", "png")])
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")
    assert "$5 &lt;b&gt;" in (tmp_path / "figure.svg").read_text()


@pytest.mark.parametrize("kind", KINDS[1:])
def test_text_is_legible_and_inside_a_journals_column(model, kind):
    figure = plot(model, TABLE, kind=kind, formula="shop + bs(date)", by="shop").figure
    figure.draw_without_rendering()
    box = figure.get_tightbbox()
    assert figure.get_figwidth() == 3.4 and box.x0 >= 0 and box.x1 <= 3.4
    assert min(text.get_fontsize() for text in figure.findobj(Text)) >= 6


def test_effects_are_drawn_on_the_given_axes_where_the_table_has_them(model):
    axes = Figure().subplots()
    assert plot(model, TABLE, kind="effects", formula="shop", topics=[2, 0], ax=axes) is axes
    np.testing.assert_allclose(axes.lines[0].get_xdata(), effects(model, TABLE, "shop")["estimate"][[2, 0]])


def test_one_topics_trend_has_a_line_for_each_group(model):
    legend = plot(model, TABLE, kind="trend", formula="shop * date", topics=[1]).get_legend()
    assert [text.get_text().partition(":")[0] for text in legend.get_texts()] == ["North", "South"]


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("lda", {"kind": "graph"}, "no graph"),
        ("lda", {"kind": "positions"}, "fit structure"),
        ("strtm", {"kind": "trend", "formula": "shop"}, "a date or a number"),
        ("strtm", {"kind": "effects", "formula": "bs(date)"}, "kind trend"),
        ("strtm", {"kind": "effects"}, "formula"),
        ("strtm", {"kind": "topcs"}, "did you mean 'topics'"),
    ],
)
def test_a_figure_that_cannot_be_drawn_says_why(method, options, message):
    with pytest.raises(TopicweftError, match=message):
        plot(small_model(method, max_iter=2).fit(TABLE), TABLE, **options)


def test_a_notebook_shows_a_fitted_models_topics(model):
    shown = model._repr_mimebundle_()["text/html"]
    assert shown == model._repr_html_() and shown.count("<tr>") == 3 and "$5 &lt;b&gt;" in shown
    assert "<table" not in small_model("strtm")._repr_html_().partition("Parameters")[0]
