"""The real lists of claims, judged on planted scores."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest

from topicweft.errors import SettingsError
from topicweft.reproduce.claims.tables import judge_claims, read_claims
from topicweft.reproduce.claims.verdicts import FAILS, HOLDS, INCONCLUSIVE, NOT_TESTED
from topicweft.reproduce.datasets.plan import CorpusFacts
from topicweft.reproduce.phrasectm.settings import PAPER_ROWS
from topicweft.reproduce.strtm import EXAMPLES, ORDERING_METHODS, SUPERVISION, THROUGHOUT
from topicweft.runtime.files import write_json, write_text
from topicweft.runtime.sources import project_root

PAPERS = project_root() / "config/papers"
ADS = CorpusFacts("Ads", "Ads", stand_in=False, sentence_labels=True)
REVIEW = CorpusFacts("Review", "Review", stand_in=False, sentence_labels=True)
MATHS = CorpusFacts("Maths", "Mathematics", stand_in=True)

KINDS = "claims", "questions", "improvements"
RIVALS = "plsa", "lperm", "htmm", "nb-em", "position alone", "majority label", "ridge"
STRUCTURE = {**dict.fromkeys(RIVALS, 0.3), "strtm": 0.7}
PHRASES = {"lda": 0.1, "ctm": 0.1, "tng": 0.2, "phraselda": 0.3, "phrasectm-minus": 0.3, "phrasectm-printed": 0.4}
PHRASES |= {as_run: PHRASES[row] for row, as_run in PAPER_ROWS.items()}
PHRASES |= {"nmf": 0.1, "clusters": 0.1, "phrasectm-plus": 0.6}


def write_lines(path, rows):
    write_text(path, "".join(json.dumps(row) + "\n" for row in rows))
    return path


def plant_structure(folder, skill, drops=("strtm",), seeds=(0, 1), throughout=None):
    """Every score of a model is its skill, give or take a little in each document."""
    rng = np.random.default_rng(0)
    fits, annotated, ordered = [], [], []
    for seed, (model, usual) in product(seeds, skill.items()):
        for saw in SUPERVISION.get(model, (EXAMPLES,)):
            level = throughout if throughout and saw == THROUGHOUT else usual
            about = {"task": "whole", "model": model, "saw": saw, "seed": seed}
            fits.append({**about, "kl": (1 - rng.normal(level, 0.01, 5)).tolist(), "recall": level, "precision": level})
            for task, n in product(("whole", "held-out"), range(20)):
                annotated.append(
                    {**about, "task": task, "document": n, "labelled": 99, "right": int(rng.binomial(99, level))}
                )
            for n in range(40):
                half, fall = ("top", 0) if n < 20 else ("bottom", 0.15 * (model in drops))
                counts = {"labelled": 999, "right": int(rng.binomial(999, level - fall))}
                annotated.append({**about, "task": "fitness", "half": half, "document": n, **counts})
        for n in range(100 * (model in (*ORDERING_METHODS, "ridge"))):
            tau = float(n < 100 * usual)
            ordered.append({"model": model, "seed": seed, "document": n, "tau": tau, "free_tau": tau})
    write_json(folder / "annotation/all.json", fits)
    return {
        "annotation_fits": [folder / "annotation/all.json"],
        "annotated": [write_lines(folder / "annotation/all.jsonl", annotated)],
        "ordered": [write_lines(folder / "ordering/all.jsonl", ordered)],
    }


def plant_phrases(folder, skill, *, seeds=(0, 1, 2), printed_works=True, short=(), minutes=None):
    topics = [
        {
            "corpus": "maths",
            "model": model,
            "seed": seed,
            "topic": topic,
            **dict.fromkeys(["terms", "terms_by_probability"], 3 if model in short else 10),
            "npmi_by_probability": level + 0.01 * (topic + seed),
            "npmi": 0.0,  # the fitted pages are in its reference, so nothing may be judged by it
            "npmi_by_probability_unfitted": level,
            "npmi_unfitted": level + 0.1,
        }
        for model, level in skill.items()
        for seed in seeds
        for topic in range(10)
    ]
    works = {"variational": 0.8 * printed_works, "monte-carlo": 1.0}
    counts = {"corpus": "maths", "source": "ours", "words": 1000, "phrases": 100, "documents": 10}
    paths = [folder / name for name in ("statistics.csv", "npmi.json", "topics.csv", "planted.json")]
    write_text(paths[0], pd.DataFrame([counts]).to_csv(index=False))
    write_json(paths[1], [{"model": model, "ranking": "cohesion"} for model in skill])
    write_text(paths[2], pd.DataFrame(topics).to_csv(index=False))
    found = [{"stage_two": method, "found": share, "edges": int(100 * share)} for method, share in works.items()]
    write_json(paths[3], [{**row, "seed": 0, "planted_pairs": 100} for row in found])
    halves = {"corpus": "maths", "edges_first_half": 30, "edges_second_half": 20, "recurring": 0.9}
    write_json(folder / "halves.json", [{**row, **halves} for row in found])
    logs = []
    for model, times in (minutes or {}).items():
        for time in times:
            answer = {"topic": 0, "label": "x", "seconds": 60 * time, "accurate": True}
            task = {"corpus": "maths", "model": model, "answers": [answer]}
            log = {
                "format": 1,
                "study": "s",
                "participant": f"p{len(logs)}",
                "group": "A",
                "target": 1,
                "accepted": True,
            }
            logs.append(folder / f"log{len(logs)}.json")
            write_json(logs[-1], {**log, "tasks": [task]})
    return {"phrase_scores": paths, "halves": [folder / "halves.json"], "study_logs": logs}


def judged(folder, corpora, *planted):
    """Each table by its name."""
    inputs = ("annotation_fits", "annotated", "ordered", "phrase_scores", "halves", "own_halves", "study_logs")
    summaries = [f"{kind}_summary_{paper}" for kind in KINDS for paper in corpora]
    judge_claims(
        listed=[PAPERS / f"{paper}_claims.yaml" for paper in corpora],
        printed=[PAPERS / f"{paper}.yaml" for paper in corpora],
        **{name: [path for each in planted for path in each.get(name, [])] for name in inputs},
        **{name: [folder / f"{name}.csv"] for name in (*KINDS, "comparisons")},
        summaries=[folder / f"{name}.csv" for name in summaries],
        corpora=corpora,
    )
    return {name: pd.read_csv(folder / f"{name}.csv").astype(object).fillna("") for name in (*KINDS, *summaries)}


def of_corpus(table, *corpora):
    return table[table["corpus"].isin(corpora)].set_index("id")


def ids_by_verdict(table):
    return table.groupby("verdict")["id"].agg(set).to_dict()


def untestable(paper):
    return {claim.id for claim in read_claims(PAPERS / f"{paper}_claims.yaml").claims if claim.untestable}


def test_every_claim_holds_where_the_scores_are_as_the_papers_say(tmp_path):
    skill = {**STRUCTURE, "strtm-plus": 0.9}
    tables = judged(
        tmp_path,
        {"strtm": {"a": ADS, "r": REVIEW}, "phrasectm": {"maths": MATHS}},
        plant_structure(tmp_path / "a", skill),
        plant_structure(tmp_path / "r", {model: level - 0.2 for model, level in skill.items()}),
        plant_phrases(
            tmp_path, {**PHRASES, "phrasectm": 0.5}, minutes={"phrasectm": [6, 7, 8], "word-ctm": [12, 13, 14]}
        ),
    )
    claims = ids_by_verdict(tables["claims"])
    assert set(claims) == {HOLDS, NOT_TESTED}
    assert claims[NOT_TESTED] == untestable("strtm") | untestable("phrasectm")
    assert set(tables["improvements"]["verdict"]) == set(tables["questions"]["verdict"]) == {HOLDS}
    assert set(tables["questions"]["id"]).isdisjoint(tables["claims"]["id"])
    row = of_corpus(tables["claims"], "a").loc["beats-htmm"]
    assert row["paper_figure"] == "Accuracy: strTM 0.747; HTMM 0.606 (on Ads)"
    assert row["our_figure"].startswith("Accuracy: strTM 0.")
    assert "20 paired documents, 2 seeds" in row["reason"]
    assert (
        "Minutes: PhraseCTM 6.7; CTM on words 12.4"
        in of_corpus(tables["claims"], "maths").loc["labelled-faster", "paper_figure"]
    )
    summary = tables["claims_summary_phrasectm"].set_index("the claim")
    assert summary.loc["The links improve coherence"].to_dict() == {"maths*": HOLDS}


def test_every_strtm_claim_fails_where_the_baselines_win_whatever_our_model_does(tmp_path):
    skill = {**dict.fromkeys(STRUCTURE, 0.7), "strtm": 0.3, "strtm-plus": 0.9}
    planted = [plant_structure(tmp_path / name, skill, drops=["plsa", "strtm"]) for name in "ar"]
    for path in planted[0]["annotated"] + planted[1]["annotated"]:  # high fitness is now the worse half
        path.write_text(path.read_text().replace("top", "was").replace("bottom", "top").replace("was", "bottom"))
    claims = ids_by_verdict(judged(tmp_path, {"strtm": {"a": ADS, "r": REVIEW}}, *planted)["claims"])
    assert set(claims) == {FAILS, INCONCLUSIVE, NOT_TESTED}
    assert claims[INCONCLUSIVE] == {"ads-are-easier"}  # the two corpora score alike
    assert claims[NOT_TESTED] == untestable("strtm")


def test_both_verdicts_are_shown_where_the_same_supervision_changes_one(tmp_path):
    planted = plant_structure(tmp_path / "a", {**STRUCTURE, "strtm": 0.2, "strtm-plus": 0.9}, throughout=0.7)
    tables = judged(tmp_path, {"strtm": {"a": ADS}}, planted)
    claims = of_corpus(pd.concat([tables["claims"], tables["questions"]]), "a")
    summary = tables["claims_summary_strtm"].set_index("the claim")["a"]
    for name in "best-accuracy", "lowest-kl", "best-on-regular", "best-on-new-documents":
        assert claims.loc[name, ["verdict", "on_equal_terms"]].tolist() == [FAILS, HOLDS]
    assert claims.loc[["orders-best", "leads-without-labels"], "on_equal_terms"].tolist() == ["", ""]
    assert summary["strTM labels better than HTMM"] == "does not hold / holds"
    assert summary["strTM's accuracy drops at low fitness"] == HOLDS


def test_the_own_half_is_a_second_reference_and_is_never_mixed_with_the_first(tmp_path):
    planted = plant_phrases(tmp_path / "whole", {**PHRASES, "phrasectm": 0.5})
    half = plant_phrases(tmp_path / "half", {"tng": 0.5, "phraselda": 0.2})["phrase_scores"][2]
    claims = of_corpus(
        judged(tmp_path, {"phrasectm": {"maths": MATHS}}, planted, {"own_halves": [half]})["claims"], "maths"
    )
    assert claims.loc["phraselda-beats-tng", ["verdict", "on_equal_terms"]].tolist() == [HOLDS, FAILS]
    assert claims.loc["beats-phraselda", ["verdict", "on_equal_terms"]].tolist() == [HOLDS, ""]


def test_one_seed_is_judged_over_documents_and_says_so(tmp_path):
    planted = plant_structure(tmp_path / "a", {**STRUCTURE, "strtm-plus": 0.9}, seeds=[0])
    claims = of_corpus(judged(tmp_path, {"strtm": {"a": ADS}}, planted)["claims"], "a")
    assert claims.loc[["best-accuracy", "best-recall"], "verdict"].tolist() == [HOLDS, NOT_TESTED]
    assert "20 paired documents, one seed" in claims.loc["best-accuracy", "reason"]
    assert "needs at least two seeds" in claims.loc["best-recall", "reason"]
    assert claims.loc["ads-are-easier", "reason"] == "The run has no film reviews to compare with."


def test_a_corpus_tests_only_the_claims_that_it_can(tmp_path):
    corpora = {"mine": CorpusFacts("Mine", None, stand_in=False), "other": CorpusFacts("Other", "Ads", stand_in=True)}
    planted = [{"ordered": plant_structure(tmp_path / name, STRUCTURE)["ordered"]} for name in corpora]
    table = judged(tmp_path, {"strtm": corpora}, *planted)["claims"]
    mine, other, nowhere = (of_corpus(table, name) for name in ("mine", "other", ""))
    assert mine.loc["orders-best", ["verdict", "stand_in", "paper_figure"]].tolist() == [HOLDS, False, ""]
    assert mine.loc["best-accuracy", ["verdict", "reason"]].tolist() == [
        NOT_TESTED,
        "The corpus has no sentence labels.",
    ]
    assert "half-perfect" not in mine.index
    assert other.loc["half-perfect", ["verdict", "stand_in"]].tolist() == [NOT_TESTED, True]
    assert "another kind of text" in other.loc["half-perfect", "reason"]
    assert "neither the paper's Review corpus" in nowhere.loc["far-beyond-htmm", "reason"]


@pytest.mark.parametrize(("seeds", "over"), [([0], "10 paired topics, one seed"), ([0, 1, 2], "3 seeds")])
def test_links_that_change_nothing_and_short_topics_gain_nothing(tmp_path, seeds, over):
    skill = {**PHRASES, "phrasectm-printed": 0.3, "phrasectm": 0.5, "tng": 0.9, "tng-paper": 0.9}
    planted = plant_phrases(tmp_path, skill, seeds=seeds, printed_works=False, short=["tng", "tng-paper"])
    tables = judged(tmp_path, {"phrasectm": {"maths": MATHS}}, planted)
    claims = of_corpus(tables["claims"], "maths")
    assert f"exactly the same as PhraseCTM(-): lead +0.000 ({over})." in claims.loc["links-help", "reason"]
    failed = {"links-help", "most-coherent", "beats-phraselda", "phraselda-beats-tng", "finds-edges"}
    assert ids_by_verdict(claims.reset_index())[FAILS] == failed
    # The paper's measure lets TNG win with three phrases a topic. Equal terms do not.
    assert claims.loc["phraselda-beats-tng", "on_equal_terms"] == HOLDS
    assert claims.loc["tng-beats-phrases-alone", ["verdict", "on_equal_terms"]].tolist() == [HOLDS, FAILS]
    assert claims.loc["labelled-faster", "verdict"] == NOT_TESTED
    assert of_corpus(tables["questions"], "planted data").loc["recovers-correlations", "verdict"] == FAILS


def test_a_broken_list_of_claims_is_named(tmp_path):
    (tmp_path / "list.yaml").write_text("claims: [{id: x}]")
    with pytest.raises(SettingsError, match=r"list\.yaml is not a list of claims"):
        read_claims(tmp_path / "list.yaml")
