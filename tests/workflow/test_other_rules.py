"""The rules that the smoke run cannot reach, since it downloads only abstracts. Here they get invented inputs."""

import hashlib
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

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
FILM_REVIEWS = {"compare_sentiments"}
PAPER_RUN_ONLY = {"parse_wikipedia", "read_sparsetp_topics", "publish"}


def rules_run_in(results):
    return {path.stem for path in (results / "logs").iterdir()}


def snakemake(folder, *arguments, root=ROOT):
    command = [sys.executable, "-m", "snakemake", "-c1", "-s", root / "Snakefile", "-d", folder, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_every_other_rule_is_in_the_smoke_run():
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("workflow/rules/*.smk"))
    rules = set(re.findall(r"use rule job from base as (\w+)", source))
    assert rules - rules_run_in(RESULTS) - PAPER_RUN_ONLY == WITH_VECTORS | OWN_CORPUS | FILM_REVIEWS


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
    shutil.copy(ROOT / "Snakefile", tmp_path)
    catalogue = pd.read_csv(ROOT / "config/catalogue.tsv", sep="\t")
    catalogue.loc[catalogue["dataset"] == "imdb", "sha256"] = hashlib.sha256(reviews.read_bytes()).hexdigest()
    catalogue.to_csv(tmp_path / "config/catalogue.tsv", sep="\t", index=False)

    snakemake(tmp_path, *FILM_REVIEWS, *SMOKE, root=tmp_path)
    table = pd.read_csv(tmp_path / "results/smoke/tables/effects_imdb.csv")
    assert table["low"].iloc[0] > 0 > table["high"].iloc[-1]
    assert any(word in table["topic"].iloc[0].lower() for word in words[1])
    assert (tmp_path / "results/smoke/figures/effects_imdb.png").stat().st_size
