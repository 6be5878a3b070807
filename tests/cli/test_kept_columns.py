"""No column of the input leaves with a result unless the user names it."""

import base64
import re
import zipfile

import pytest
from typer.testing import CliRunner

from tests.invented import shop_table, small_model
from tests.report.pages import unpacked
from topicweft import read_corpus
from topicweft.cli.app import app

SECRETS = {"diagnosis": ["asthma", "eczema"], "salary": [7351917, 8462028], "labels": ["debtor", "donor"]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, table = tmp_path_factory.mktemp("kept"), shop_table()
    small_model("strtm").fit(table).save(folder / "m.model")
    for name, values in SECRETS.items():
        table[name] = values * (len(table) // 2)
    table.to_csv(folder / "in.csv", index=False)
    return folder


@pytest.fixture
def written(folder, run):
    """Run a command, and give all the text that its output holds."""

    def written(command, output, flags=""):
        run(f"{command} m.model in.csv -o {output} {flags}")
        if zipfile.is_zipfile(output):
            with zipfile.ZipFile(output) as workbook:
                return "".join(workbook.read(name).decode() for name in workbook.namelist())
        text = (folder / output).read_text(encoding="utf-8")
        text += "".join(unpacked(text))
        return text + "".join(base64.b64decode(one).decode() for one in re.findall(r";base64,([\w+/=]+)", text))

    return written


def secrets_in(text):
    return {name for name, values in SECRETS.items() if any(str(value) in text for value in values)}


@pytest.mark.parametrize(
    ("command", "output", "flags"),
    [
        ("report", "out.html", ""),
        ("extract", "out.jsonl", "--topic 0"),
        ("extract", "out.csv", "--topic 0"),
        ("annotate", "out.xlsx", "--to-label 20"),
        ("infer", "shares.csv", ""),
    ],
)
def test_only_the_named_columns_leave(written, command, output, flags):
    assert secrets_in(written(command, output, flags)) == set()
    for name in SECRETS:
        assert secrets_in(written(command, output, f"{flags} --keep {name}")) == {name}
    assert secrets_in(written(command, output, f"{flags} --keep all")) >= {"diagnosis", "salary"}


def test_a_report_can_be_filtered_by_the_formulas_columns_and_no_other(written):
    page = written("report", "out.html", "--formula shop")
    assert '"filters":[{"name":"shop","levels":["North","South"]}]' in page
    assert secrets_in(page) == set()


def test_a_report_takes_columns_as_the_tables_do_and_names_one_that_cannot_filter(written, caplog):
    assert '"filters":[{"name":"shop","levels":["North","South"]}]' in written(
        "report", "out.html", "--keep 3 --keep review"
    )
    assert "leaves out 'review'" in caplog.text


def test_an_extract_reads_back_with_its_kept_columns_and_their_types(written):
    written("extract", "part.jsonl", "--topic 0 --keep date --keep labels")
    corpus = read_corpus("part.jsonl")
    assert [(name, column.dtype.kind) for name, column in corpus.metadata.items()] == [("date", "M")]
    assert corpus.labels == SECRETS["labels"]


@pytest.mark.parametrize("command", ["fit phrases", "inspect", "evaluate m.model", "effects m.model", "plot m.model"])
def test_a_command_that_copies_no_column_refuses_the_flag(command):
    done = CliRunner().invoke(app, [*command.split(), "in.csv", "--keep", "shop"])
    assert done.exit_code == 2 and "No such option" in done.output
