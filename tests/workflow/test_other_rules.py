"""The rules that the smoke run cannot reach, since it downloads only abstracts. Here they get invented inputs."""

import gzip
import hashlib
import json
import re
import shutil
import subprocess
import sys
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import numpy as np
import pandas as pd
import pytest
import yaml

from tests.invented import shop_table
from tests.text.test_vectors import write_encoder
from topicweft import load_model
from topicweft.reproduce.phrasectm.planted_text import invent_words
from topicweft.runtime.sources import project_root

pytestmark = pytest.mark.after_smoke

ROOT = project_root()
RESULTS = ROOT / "results/smoke"
SMOKE = "--configfile", ROOT / "config/smoke.yaml"

WITH_VECTORS = {"encode_sentences", "fit_curves_with_vectors"}
OWN_CORPUS = {"record_checksums", "fit_own_corpus", "analyse_corpus", "present_analysis"}
OUTSIDE = {"annotate_by_outside_method", "fit_outside_phrase_method"}
AUTHORS = {"fetch_authors_corpus"}
FILM_REVIEWS = {"compare_sentiments"}
PAPER_RUN_ONLY = {"parse_wikipedia", "read_sparsetp_topics", "find_subjects_by_bertopic", "publish"}


def rules_run_in(results):
    return {path.stem for path in (results / "logs").iterdir()}


def snakemake(folder, *arguments, root=ROOT):
    command = [sys.executable, "-m", "snakemake", "-c1", "-s", root / "workflow/Snakefile", "-d", folder, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_every_other_rule_is_in_the_smoke_run():
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("workflow/rules/*.smk"))
    rules = set(re.findall(r"^rule (\w+):\n(?: .*\n)*?    shell:", source, re.MULTILINE))
    assert (
        rules - rules_run_in(RESULTS) - PAPER_RUN_ONLY == WITH_VECTORS | OWN_CORPUS | FILM_REVIEWS | OUTSIDE | AUTHORS
    )


def test_sentence_vectors_come_from_an_encoder_of_ones_own(tmp_path):
    write_encoder(tmp_path / "encoder")
    own = tmp_path / "results/smoke/strtm/pubmed"
    own.mkdir(parents=True)
    for name in "corpus.jsonl", "plan.json":
        shutil.copy(RESULTS / "strtm/pubmed" / name, own)
    setting = f"strtm={{curves: {{encoder: {tmp_path / 'encoder'}}}}}"
    target = "results/smoke/strtm/pubmed/curves/vectors.json"
    snakemake(tmp_path, target, "--allowed-rules", *WITH_VECTORS, "--config", setting, *SMOKE)
    assert rules_run_in(tmp_path / "results/smoke") == WITH_VECTORS
    accuracies = pd.read_json(tmp_path / target)["accuracy"]
    assert len(accuracies) > 1
    assert accuracies.between(0.2, 1).all()


def test_the_manuals_outside_methods_join_the_tables_and_nothing_else_is_fitted(tmp_path):
    for folder in "results/smoke", ".snakemake/metadata", "examples":
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.rmtree(tmp_path / "results/smoke/logs")
    blocks = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/extending.md").read_text(encoding="utf-8"), re.DOTALL)
    (tmp_path / "outside.yaml").write_text("".join(block for block in blocks if "outside:" in block))
    tables = [f"results/smoke/tables/paper_{name}.pubmed.csv" for name in ("strtm_table3", "phrasectm_figure3")]
    snakemake(tmp_path, *tables, *SMOKE, tmp_path / "outside.yaml")
    fitted = {rule for rule in rules_run_in(tmp_path / "results/smoke") if rule.startswith(("fit", "annotate"))}
    assert fitted == OUTSIDE
    accuracy, npmi = (pd.read_csv(tmp_path / table).set_index("model") for table in tables)
    assert (len(accuracy), len(npmi)) == (6, 7)
    assert accuracy.loc["regression", "accuracy"] > 0.1
    assert 0 < npmi.loc["svd", "npmi"] not in npmi["npmi"].drop("svd").tolist()


def test_an_authors_corpus_comes_from_its_address_or_a_file_and_is_the_papers_only_by_its_count(tmp_path):
    for name, count in ("Argentina.json.gz", 8617), ("mathematics.json.gz", 50):
        lines = (json.dumps({"content": f"Red wine and {'beef' if n % 2 else 'maize'}."}) for n in range(count))
        (tmp_path / name).write_bytes(gzip.compress("\n".join(lines).encode()))
    config = yaml.safe_load((ROOT / "config/authors.yaml").read_text())
    config["phrases"]["mining"]["miner"], config["phrasectm"]["corpora"] = "builtin", ["argentina", "mathematics"]
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/Argentina.json.gz?dl=1"
        config["data"]["authors"] = {"argentina": address, "mathematics": "mathematics.json.gz"}
        (tmp_path / "authors.json").write_text(json.dumps(config))
        snakemake(tmp_path, "phrasectm_table1", "--configfile", tmp_path / "authors.json")
        server.shutdown()
    assert rules_run_in(tmp_path / "results/authors") >= AUTHORS
    table = (tmp_path / "results/authors/tables/phrasectm_table1_corpora.md").read_text()
    counts = pd.read_csv(tmp_path / "results/authors/tables/phrasectm_table1_corpora.csv").query("source == 'ours'")
    assert counts["documents"].tolist() == [8617, 50]
    assert "Stand-ins, not the paper's own corpora: mathematics." in table


def test_the_workflow_serves_as_a_module(tmp_path):
    (tmp_path / "workflow").mkdir()
    (tmp_path / "workflow/Snakefile").write_text(
        f"module topics:\n    snakefile: {str(ROOT / 'workflow/Snakefile')!r}\n"
        "    config: {'run': 'inner', 'effects': {'replicates': 1, 'documents': 60}}\n"
        "use rule * from topics as topics_*\n"
    )
    snakemake(tmp_path, "topics_all", root=tmp_path)
    assert "effects_planted.csv" in (tmp_path / "results/inner/report.html").read_text(encoding="utf-8")


def test_ones_own_corpus_gets_a_model_a_report_and_its_effects(tmp_path):
    shop_table().to_csv(tmp_path / "reviews.csv", index=False)
    edited = "{settings: {n_topics: 4}, edits: [{merge: [[0, 1]]}, {theme: {Most: [0, 1]}}], names: {2: Last}}"
    (tmp_path / "shop.yaml").write_text(
        "run: shop\ndata: {own: {reviews: {path: reviews.csv}}}\n"
        f"analysis: {{formula: shop, phrases: null, structure: {edited}}}"
    )
    snakemake(tmp_path, "--configfile", tmp_path / "shop.yaml")
    assert rules_run_in(tmp_path / "results/shop") >= OWN_CORPUS
    analysis = tmp_path / "results/shop/analysis/reviews"
    assert pd.read_csv(analysis / "structure.findings/effects.csv")["term"].str.startswith("shop[").all()
    assert len(pd.read_csv(analysis / "structure.documents.csv")) == len(shop_table())
    assert 'id="effects"' in (analysis / "structure.html").read_text(encoding="utf-8")
    assert "Last" in (analysis / "structure.html").read_text(encoding="utf-8")
    first, cleaned = load_model(analysis / "unedited/structure.model"), load_model(analysis / "structure.model")
    assert (first.n_topics_, cleaned.themes_, cleaned.topic_names_[2:]) == (4, {"Most": [0, 1]}, ["Last"])
    assert cleaned.topic_shares_[0] == pytest.approx(first.topic_shares_[:2].sum())


def test_the_sentiments_table_leads_with_what_only_positive_reviews_say(tmp_path):
    rng, words = np.random.default_rng(0), np.reshape(invent_words(60), (2, 30))
    texts = [" ".join(rng.choice(words[number % 2], 25)) + "." for number in range(120)]
    reviews = tmp_path / "downloads/imdb/imdb_small.csv"
    reviews.parent.mkdir(parents=True)
    pd.DataFrame({"text": texts, "label": ["negative", "positive"] * 60}).to_csv(reviews, index=False)

    # In a copy of the project, whose catalogue takes these for the real ones.
    for folder in ("src", "workflow", "config", "envs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    catalogue = pd.read_csv(ROOT / "config/catalogue.tsv", sep="\t")
    catalogue.loc[catalogue["dataset"] == "imdb", "sha256"] = hashlib.sha256(reviews.read_bytes()).hexdigest()
    catalogue.to_csv(tmp_path / "config/catalogue.tsv", sep="\t", index=False)

    snakemake(tmp_path, *FILM_REVIEWS, *SMOKE, root=tmp_path)
    table = pd.read_csv(tmp_path / "results/smoke/tables/effects_imdb.csv")
    assert table["low"].iloc[0] > 0 > table["high"].iloc[-1]
    assert any(word in table["topic"].iloc[0].lower() for word in words[1])
    assert (tmp_path / "results/smoke/figures/effects_imdb.png").stat().st_size
