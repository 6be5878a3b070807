"""The strTM steps, run in turn on someone's own labelled corpus."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

from tests.invented import PARTS, reviews
from topicweft.corpus import Corpus, Document
from topicweft.errors import InputError, SettingsError
from topicweft.models.structure.htmm import HTMMModel
from topicweft.reproduce.config import parse_config
from topicweft.reproduce.datasets.plan import CorpusFacts
from topicweft.reproduce.strtm import ablation
from topicweft.reproduce.strtm.annotation import annotate, held_out_split, whole_corpus
from topicweft.reproduce.strtm.corpus import DEVELOPMENT, ORDERING_TEST, prepare_corpus, read_prepared
from topicweft.reproduce.strtm.fits import tune
from topicweft.reproduce.strtm.ordering import order
from topicweft.reproduce.strtm.tables import (
    read_documents,
    tabulate_ablations,
    tabulate_annotation,
    tabulate_fitness,
    tabulate_ordering,
    tabulate_reorderings,
    tabulate_transitions,
)
from topicweft.reproduce.tuning import search
from topicweft.runtime.files import read_json
from topicweft.runtime.sources import project_root

PAPER = project_root() / "config" / "papers" / "strtm.yaml"
CORPORA = {"mine": CorpusFacts("Mine", "Ads", stand_in=False, sentence_labels=True)}


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """The files of a corpus that has sentence labels but no document labels, and a few copies."""
    folder = tmp_path_factory.mktemp("strtm") / "mine"
    documents = [replace(document, labels=()) for document in reviews(120, labelled=True)]
    copies = [replace(document, id=f"copy of {document.id}") for document in documents[:40]]
    Corpus([Document("short", ("Ordered it.",)), *documents, *copies]).save(folder / "source.jsonl")
    prepare_corpus(folder / "source.jsonl", folder / "corpus.jsonl", folder / "plan.json", None)
    return folder / "corpus.jsonl", folder / "plan.json"


def run(step, prepared, methods, **settings):
    fits = [prepared[0].parent / step.__name__ / f"{method}.json" for method in methods]
    for method, path in zip(methods, fits, strict=True):
        step(*prepared, [], path, path.with_suffix(".jsonl"), method, {}, [0, 1], threads=1, **settings)
    return fits, [path.with_suffix(".jsonl") for path in fits]


@pytest.fixture(scope="module")
def annotated(prepared):
    return run(annotate, prepared, ["htmm", "strtm", "trivial"], n_held_out=20)


def test_preparation_follows_the_paper(prepared):
    ready = read_prepared(*prepared)
    assert len(ready.corpus) == read_json(prepared[1])["statistics"]["documents"] == 160
    assert all(set(document.labels) == set(document.sentence_labels) for document in ready.corpus)
    assert ready.n_topics == 3


def test_a_corpus_too_small_to_split_is_refused(tmp_path):
    reviews(2).save(tmp_path / "source.jsonl")
    with pytest.raises(InputError, match="too small"):
        prepare_corpus(tmp_path / "source.jsonl", tmp_path / "corpus.jsonl", tmp_path / "plan.json", None)


@pytest.mark.parametrize("n_fitness", [10, 60])
def test_no_development_document_is_scored_and_no_copy_of_a_held_out_one_is_fitted(prepared, n_fitness):
    ready = read_prepared(*prepared)
    development, fifth = (
        set(ready.corpus.take(np.flatnonzero(ready.fifth == n))) for n in (DEVELOPMENT, ORDERING_TEST)
    )
    split = held_out_split(ready, n_fitness)
    held_out, fitness, withheld = split.tasks
    assert set(whole_corpus(ready).tasks[0].test) == set(ready.corpus) - development
    assert set(fitness.test) == set(withheld.test) <= set(held_out.test)
    assert fifth <= set(held_out.test) and (fifth == set(held_out.test)) == (n_fitness == 10)
    assert not development & set(held_out.test)
    assert not {d.text for d in held_out.test} & {d.text for d in [*split.train, *split.alignment]}
    assert fitness.columns["half"] == ["top"] * (n_fitness // 2) + ["bottom"] * (n_fitness // 2)
    assert fitness.columns["fitness"] == sorted(fitness.columns["fitness"], reverse=True)


def test_the_headline_is_scored_without_any_label(prepared, tmp_path, monkeypatch):
    predict, seen = HTMMModel.predict, []
    monkeypatch.setattr(HTMMModel, "predict", lambda model, corpus: seen.append(corpus) or predict(model, corpus))
    annotate(*prepared, [], tmp_path / "f.json", tmp_path / "f.jsonl", "htmm", {}, [0], n_held_out=10, threads=1)
    held_out = [d.id for d in held_out_split(read_prepared(*prepared), 10).tasks[0].test]
    assert [bool(corpus.labels) for corpus in seen if [d.id for d in corpus] == held_out] == [False, False]
    assert any(corpus.labels for corpus in seen)


def test_table_3_agrees_with_the_documents_and_puts_the_papers_figures_on_the_papers_rows(annotated, tmp_path):
    tabulate_annotation(annotated[0], PAPER, [tmp_path / "table.csv"], CORPORA, 3)
    table = pd.read_csv(tmp_path / "table.csv").set_index(["model", "saw"])
    printed = {("HTMM", "no labels; aligned"): 0.606, ("strTM", "document labels"): 0.747}
    assert table["paper_accuracy"].dropna().to_dict() == printed
    scored = read_documents(annotated[1]).query("task == 'whole' and model == 'htmm' and saw == 'no labels; aligned'")
    sums = scored.groupby("seed")[["right", "labelled"]].sum()
    expected = (sums["right"] / sums["labelled"]).agg(["mean", "std"]).tolist()
    assert table.loc[("HTMM", "no labels; aligned"), ["accuracy", "accuracy_sd"]].tolist() == pytest.approx(expected)
    new = read_documents(annotated[1], "held-out").query("model == 'htmm' and saw == 'document labels'")
    headline = table.loc[("HTMM", "document labels"), "held_out_accuracy"]
    assert headline == pytest.approx(new["right"].sum() / new["labelled"].sum())
    accuracy = table["accuracy"].groupby("model").max()
    assert accuracy["strTM"] > accuracy["position alone"] > accuracy["majority label"]


def test_tables_2_and_5_test_each_row_against_strtm(annotated, tmp_path):
    tabulate_transitions(annotated[0], PAPER, [tmp_path / "2.csv"], CORPORA)
    tabulate_fitness(*annotated, PAPER, [tmp_path / "5.csv"], CORPORA)
    transitions, fitness = (
        pd.read_csv(tmp_path / f"{n}.csv").drop_duplicates("model").set_index("model") for n in "25"
    )
    htmm, strtm = (np.mean([fit["kl"] for fit in read_json(path)[:2]], axis=0) for path in annotated[0][:2])
    assert transitions.loc["HTMM", ["kl", "p"]].tolist() == pytest.approx([htmm.mean(), ttest_rel(htmm, strtm).pvalue])
    assert fitness.loc["majority label", "top_p"] < 0.05
    assert np.isnan(fitness.loc["strTM", "top_p"])


def test_the_ordering_tables_and_table_6_without_its_text(prepared, tmp_path):
    fits, documents = run(order, prepared, ["lperm"])
    summary, bars, bare, full = (tmp_path / f"{name}.csv" for name in ("summary", "bars", "bare", "full"))
    tabulate_ordering(fits, documents, PAPER, [summary], [bars], CORPORA)
    assert pd.read_csv(summary)["tau"].item() == pytest.approx(read_documents(documents)["tau"].mean())
    assert pd.read_csv(bars)["share"].sum() == pytest.approx(1)
    tabulate_reorderings([prepared[0]], [prepared[1]], documents, [bare], [full], CORPORA, seed=0)
    sample = pd.read_csv(full).iloc[0]
    sentences = next(d.sentences for d in read_prepared(*prepared).corpus if d.id == sample["id"])
    assert sample["reordered"] == " ".join(f"({n}) {sentences[int(n)]}" for n in sample["order"].split())
    assert sample["id"] in bare.read_text()
    assert sentences[0] not in bare.read_text()


def test_an_ablation_is_measured_against_the_whole_model_where_it_can_matter(prepared, tmp_path, monkeypatch):
    telling_words = [word for words in PARTS.values() for word in words]
    monkeypatch.setattr(ablation, "ABLATIONS", {"blind": {"stop_words": telling_words}})
    monkeypatch.setattr(ablation, "LABELS_ONLY", {"stop_words"})
    fits = tmp_path / "mine" / "ablation" / "htmm.json"
    ablation.ablate(*prepared, [], fits, "htmm", {}, [0], labelled=True, most_documents=100, threads=1)
    tabulate_ablations([fits], [tmp_path / "table.csv"], CORPORA)
    whole, blind = pd.read_csv(tmp_path / "table.csv").itertuples()
    assert (whole.documents, whole.accuracy_change, whole.tau_change) == (100, 0, 0)
    assert blind.accuracy_change == pytest.approx(blind.accuracy - whole.accuracy)
    assert blind.accuracy_change < -0.1
    assert np.isnan(blind.tau)


def test_the_climb_follows_a_ridge_to_the_top_and_keeps_to_its_budget():
    tried, grid = [], {"a": list(range(9)), "b": list(range(9))}

    def fit(settings):
        tried.append(tuple(settings.values()))
        return {"score": -((settings["a"] - 7) ** 2) - 0.7 * (settings["a"] + settings["b"] - 8) ** 2}

    assert search(grid, fit, 100)["best"] == {"a": 7, "b": 1}
    assert len(set(tried)) == len(tried) < 30
    short = search(grid, fit, 4)
    assert len(short["trials"]) == 4
    assert short["best"] == max(short["trials"], key=lambda trial: trial["score"])["settings"]


def test_tuning_turns_down_smoothing_that_drowns_the_words(prepared, tmp_path):
    tune(*prepared, tmp_path / "tuned.json", "htmm", {}, {"smoothing": [0.1, 1e3, 1e5]}, 9, seed=0, threads=1)
    assert read_json(tmp_path / "tuned.json")["best"] == {"smoothing": 0.1}


def test_a_fixed_setting_is_not_tuned():
    settings = parse_config({"run": "mine", "strtm": {"models": {"strtm": {"pi": 0.4}}, "grids": {"htmm": {}}}}).strtm
    assert set(settings.grid_of("strtm")) == {"eta", "gamma"}
    assert settings.grid_of("htmm") == {}


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"seeds": [1, 1]}, "listed twice"),
        ({"grids": {"hmm": {}}}, "htmm"),
        ({"models": {"plsa": {"n_topics": 3}}}, "sets"),
    ],
)
def test_a_bad_config_is_named(section, message):
    with pytest.raises(SettingsError, match=message):
        parse_config({"run": "mine", "strtm": section})
