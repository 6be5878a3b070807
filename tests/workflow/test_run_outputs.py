"""The claims, the reports and the tables of a finished smoke run."""

import re
import subprocess
import sys
import zipfile
from itertools import pairwise
from pathlib import Path

import pandas as pd
import pytest

from topicweft.reproduce.claims.tables import read_claims
from topicweft.reproduce.datasets.records import read_records
from topicweft.runtime.files import read_json
from topicweft.runtime.sources import project_root

pytestmark = pytest.mark.after_smoke

ROOT = project_root()
RESULTS = ROOT / "results/smoke"


def snakemake(*arguments):
    command = [sys.executable, "-m", "snakemake", "-c1", *arguments, "--configfile", "config/smoke.yaml"]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def exhibits():
    return [*RESULTS.glob("tables/*.csv"), *RESULTS.glob("figures/*.png")]


def test_every_claim_has_a_verdict_whose_figures_are_the_tables():
    claims = pd.read_csv(RESULTS / "tables/claims.csv").set_index("id")
    listed = [claim.id for path in ROOT.glob("config/papers/*_claims.yaml") for claim in read_claims(path).claims]
    assert sorted(claims.index) == sorted(listed)
    for claim, table, column in [
        ("lowest-kl", "strtm_table2_transitions", "kl"),
        ("best-accuracy", "strtm_table3_annotation", "accuracy"),
        ("best-on-irregular", "strtm_table5_fitness", "bottom"),
        ("orders-best", "strtm_figure3_ordering", "tau"),
    ]:
        as_in_the_paper = pd.read_csv(RESULTS / f"tables/{table}.csv").dropna(subset=f"paper_{column}")
        shown = [float(part.rpartition(" ")[2]) for part in claims.loc[claim, "our_figure"].split("; ")]
        assert sorted(shown) == pytest.approx(sorted(as_in_the_paper[column]), abs=6e-4)


def test_a_verdict_on_coherence_rests_on_the_two_columns_of_figure_3():
    table = pd.read_csv(RESULTS / "tables/paper_phrasectm_figure3.pubmed.csv").set_index("model")
    compared = pd.read_csv(RESULTS / "tables/claims_comparisons.csv")
    compared = compared.query("id in ('most-coherent', 'beats-phraselda')")
    assert compared["terms"].value_counts().to_dict() == {"the paper's": 5, "equal": 1}
    for row in compared.itertuples():
        column = table["on_equal_terms" if row.terms == "equal" else "npmi"]
        assert (row.score, row.its_score) == pytest.approx((column[row.model], column[row.against]), abs=1e-4)


def test_table_3_has_the_papers_rows_and_columns():
    table = pd.read_csv(RESULTS / "tables/paper_strtm_table3.pubmed.csv")
    assert table["model"].tolist() == ["pLSA", "lPerm", "HTMM", "NB+EM", "strTM"]
    assert list(table)[1:] == [f"{who}{name}" for name in ("accuracy", "recall", "precision") for who in ("", "paper_")]


def test_both_reports_have_every_table_and_figure(tmp_path):
    page = (RESULTS / "report.html").read_text(encoding="utf-8")
    done = snakemake("--report", tmp_path / "report.zip")
    assert done.returncode == 0, done.stderr
    zipped = {Path(name).name for name in zipfile.ZipFile(tmp_path / "report.zip").namelist()}
    assert len(exhibits()) > 20
    for path in exhibits():
        assert f"{path.parent.name}/{path.stem}." in page
        assert path.name in zipped


def test_nothing_that_can_be_published_quotes_a_corpus_or_names_this_folder():
    corpora = RESULTS.glob("corpora/*/pubmed.jsonl")
    sentences = [text for path in corpora for record in read_records(path) for text in record["sentences"]]
    openings = {text[:50] for text in sentences if len(text) >= 50}

    def quotes(path):
        text = path.read_text(encoding="utf-8")
        return str(ROOT) in text or any(opening in text for opening in openings)

    assert quotes(RESULTS / "strtm/table6_with_text.csv")
    files = [*RESULTS.glob("tables/*.csv"), *RESULTS.glob("figures/*.graphml")]
    assert [path.name for path in files if quotes(path)] == []


def test_timings_are_in_the_record_and_in_no_table():
    """A timing would make every run's tables differ from the published ones."""
    assert read_json(RESULTS / "run.json")["timings"]["job_seconds"] > 0
    columns = {name for path in RESULTS.glob("tables/*.csv") for name in pd.read_csv(path)}
    timed = {name for name in columns if any(word in name for word in ("time", "seconds", "minutes"))}
    assert timed == {"minutes", "paper_minutes"}  # people's


def test_a_smoke_run_cannot_be_published():
    done = snakemake("publish")
    assert done.returncode != 0
    assert "only the run of config/paper.yaml can be published" in done.stderr


def test_every_arrow_in_the_readme_is_a_path_between_rules():
    graph = snakemake("--rulegraph", "dot").stdout
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', graph))
    edges = {(names[first], names[second]) for first, second in re.findall(r"(\d+) -> (\d+)", graph)}

    def leads(first, last):
        return first == last or any(leads(second, last) for one, second in edges if one == first)

    chains = [line.split()[::2] for line in (ROOT / "README.md").read_text().splitlines() if " --> " in line]
    assert chains
    assert [pair for chain in chains for pair in pairwise(chain) if not leads(*pair)] == []
