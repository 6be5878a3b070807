"""What Snakemake would do after a finished smoke run."""

import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from topicweft.models.methods import METHODS
from topicweft.runtime.files import read_json
from topicweft.runtime.sources import project_root

pytestmark = pytest.mark.after_smoke

ROOT = project_root()
RESULTS = ROOT / "results/smoke"


def dry_run(*arguments, root=ROOT):
    command = [sys.executable, "-m", "snakemake", "-n", "-c1", "-s", root / "workflow/Snakefile", "-d", ROOT]
    return subprocess.run(
        [*command, "--configfile", ROOT / "config/smoke.yaml", *arguments], capture_output=True, text=True
    )


def outputs_to_remake(*arguments, root=ROOT):
    done = dry_run(*arguments, root=root)
    assert done.returncode == 0, done.stderr
    lines = re.findall(r"^\s+output: (.*)", done.stdout + done.stderr, re.MULTILINE)
    return {path.removeprefix("results/smoke/") for line in lines for path in line.split(", ")}


def fits_among(outputs):
    """The models that would be fitted again, as "paper/model"."""
    patterns = r"(strtm)/pubmed/\w+/([\w-]+)\.json", r"(phrasectm)/pubmed/([\w-]+)/seed\d+\.json"
    return {"/".join(found.groups()) for path in outputs for p in patterns if (found := re.fullmatch(p, path))}


def test_a_second_run_does_nothing():
    assert outputs_to_remake() == set()


def test_kappa_reruns_phrasectm_and_what_follows_it():
    outputs = outputs_to_remake("--config", "phrasectm={kappa: 7}")
    assert fits_among(outputs) == {"phrasectm/phrasectm"}
    assert "tables/phrasectm_figure3_npmi.csv" in outputs
    assert all(
        re.search(r"phrasectm|^tables/(claims|questions|improvements)|^run\.json|^report\.html", path)
        for path in outputs
    )


def test_a_further_value_in_a_sweep_is_all_that_is_fitted():
    outputs = outputs_to_remake("--config", "sweeps={topics: {values: [4, 6, 8]}}")
    shown = r"(tables|figures)/sweep_topics|run\.json|report\.html"
    assert [path for path in outputs if not re.match(shown, path)] == ["sweeps/topics/pubmed/6.json"]


def outputs_after_editing(modules, copy, line=b"EDITED = True\n"):
    for folder in ("src", "workflow", "config", "envs"):
        shutil.copytree(ROOT / folder, copy / folder)
    for module in modules:
        path = copy / "src/topicweft" / f"{module.replace('.', '/')}.py"
        path.write_bytes(path.read_bytes() + line)
    return outputs_to_remake(root=copy)


@pytest.mark.parametrize(
    ("method", "fits"), [("htmm", {"strtm/htmm"}), ("tng", {"phrasectm/tng", "phrasectm/tng-paper"})]
)
def test_editing_a_model_reruns_that_model(method, fits, tmp_path):
    assert fits_among(outputs_after_editing([METHODS[method].module], tmp_path)) == fits


def test_a_comment_or_docstring_reruns_nothing(tmp_path):
    # The papers' figures lie elsewhere in a copy, which alone remakes the tables that quote them.
    unedited = outputs_after_editing([], tmp_path / "same")
    assert not fits_among(unedited)
    prose = b'# edited\n"""Edited."""\n'
    assert outputs_after_editing(["corpus.__init__", "text.tokens"], tmp_path / "edited", prose) == unedited


def test_editing_the_tables_and_figures_fits_nothing(tmp_path):
    modules = "tables figures config exhibits run_page strtm.tables phrasectm.tables phrasectm.study claims.verdicts"
    outputs = outputs_after_editing([f"reproduce.{name}" for name in modules.split()], tmp_path)
    assert "tables/strtm_figure3_ordering.csv" in outputs
    shown = r"tables/|figures/|strtm/table6|phrasectm/labelling|run\.json|report\.html"
    assert [path for path in outputs if not re.match(shown, path)] == []


@pytest.mark.parametrize(
    ("setting", "name"), [("phrasectm={kapa: 1}", "phrasectm.kapa"), ("strtm={models: {htmm: {smoth: 1}}}", "smoth")]
)
def test_an_unknown_key_is_named(setting, name):
    done = dry_run("--config", setting)
    assert done.returncode != 0
    assert name in done.stderr
    assert "Traceback" not in done.stderr


def test_every_model_was_fitted():
    made = fits_among(path.relative_to(RESULTS).as_posix() for path in RESULTS.rglob("*.json"))
    assert {fit.split("/")[1] for fit in made} >= set(METHODS)


def test_the_record_names_the_inputs_the_miner_and_the_results():
    record = read_json(RESULTS / "run.json")
    assert record["inputs"]
    assert all(re.fullmatch(r"[0-9a-f]{64}", digest) for digest in record["inputs"].values())
    assert record["miners"]["pubmed"]["name"] in ("autophrase", "builtin")
    tables = [pd.read_csv(RESULTS / path) for path in record["results"] if re.fullmatch(r"tables/.*\.csv", path)]
    assert len(tables) > 10
    assert all(len(table) for table in tables)


def test_the_tables_own_up_to_their_limits():
    assert "held-out" in (RESULTS / "tables/phrasectm_figure3_npmi.md").read_text()
    assert "not run: needs human participants" in (RESULTS / "tables/phrasectm_table2_labelling.md").read_text()
