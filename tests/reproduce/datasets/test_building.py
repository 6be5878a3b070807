import json
import os
import subprocess
import sys

import pytest

from tests.reproduce.datasets.formats import citation, pubmed_xml, write_dump
from topicweft.errors import InputError, SettingsError
from topicweft.io import read_corpus
from topicweft.reproduce.config import parse_config
from topicweft.reproduce.datasets import building, parsing
from topicweft.reproduce.datasets.plan import CorpusFacts, check_local_files, corpus_facts, corpus_recipe, local_files
from topicweft.reproduce.datasets.records import read_records
from topicweft.runtime.sources import project_root


def settings(**section):
    return parse_config({"run": "toy", "data": section}).data


@pytest.fixture
def own_ads(tmp_path):
    records = [
        {"id": "plain", "text": "A flat. Call us."},
        {"id": "short", "text": "A shed."},
        {"id": "marked", "sentences": ["A loft.", "Hello.", "Call me."], "sentence_labels": ["size", None, "contact"]},
    ]
    path = tmp_path / "my ads.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.mark.parametrize(
    ("section", "cause"),
    [
        ({"own": {"Ads": {"path": "a.csv"}}}, "own.Ads has the name of a built-in"),
        ({"subjects": {"pubmed": {"words": ["x"]}}}, "subjects.pubmed has the name"),
        ({"subjects": {"birds": {"category": "Birds"}}}, "needs wikipedia_dump"),
        ({"subjects": {"birds": {}}}, "give titles, a category or words"),
        ({"max_documents": {"phrases": {"pubmd": 5}}}, "did you mean 'pubmed'"),
    ],
)
def test_a_bad_setting_is_named(section, cause):
    with pytest.raises(SettingsError, match=cause):
        settings(**section)


def test_only_the_papers_own_corpora_are_not_stand_ins(own_ads):
    given = settings(own={"mine": {"path": str(own_ads), "original": "Ads"}}, wikipedia_dump=["dump.bz2"])
    mine = corpus_facts("mine", "structure", given)
    assert (mine.title, mine.stands_for, mine.sentence_labels) == ("mine", "Ads", True)
    assert corpus_facts("ads", "structure", given) == CorpusFacts("Apartment ads", "Ads", True, False)
    for section, candidates in (settings(), set()), (given, {"mathematics", "chemistry", "mine"}):
        facts = {name: corpus_facts(name, "phrases", section) for name in section.corpus_names("phrases")}
        assert {name for name, one in facts.items() if one.stands_for and not one.stand_in} == {"newsgroups"}
        assert {name for name, one in facts.items() if one.candidate} == candidates
    with pytest.raises(SettingsError, match="no structure corpus 'newsgroups'"):
        corpus_facts("newsgroups", "structure", given)


def test_patterns_expand_in_order_and_a_missing_file_is_named(tmp_path):
    for name in ("n2.xml.gz", "n1.xml.gz", "n1.xml.gz.md5"):
        (tmp_path / name).touch()
    found = local_files("full/pubmed", settings(pubmed_files=[str(tmp_path / "n*")]))
    assert found == [str(tmp_path / "n1.xml.gz"), str(tmp_path / "n2.xml.gz")]
    with pytest.raises(InputError, match="absent"):
        check_local_files(settings(own={"mine": {"path": str(tmp_path / "absent.csv")}}))


def test_an_own_corpus_follows_the_papers_protocol(own_ads, tmp_path):
    plan = corpus_recipe("mine", "structure", settings(own={"mine": {"path": str(own_ads)}}))
    building.build_structure_corpus([], [], tmp_path / "out.jsonl", plan, size=None, seed=0)
    labels = {record["id"]: record.get("labels") for record in read_records(tmp_path / "out.jsonl")}
    assert labels == {"plain": None, "marked": ["contact", "size"]}


@pytest.mark.parametrize(("depth", "expected"), [(0, {"Hen"}), (1, {"Hen", "Owl"})])
def test_a_subject_is_cut_from_a_dump_by_category(tmp_path, depth, expected):
    pages = {
        "Hen": "It clucks. [[Category:Birds]]",
        "Owl": "It hoots. [[Category:Night birds]]",
        "Eel": "It swims. [[Category:Fish]]",
        "Category:Night birds": "[[Category:Birds]]",
    }
    dump = write_dump(tmp_path / "dump.bz2", pages)
    parsed = [tmp_path / "articles.jsonl", tmp_path / "categories.jsonl"]
    parsing.parse_wikipedia(tmp_path / "checksums.json", [dump], *parsed, threads=1)
    given = settings(wikipedia_dump=[str(dump)], subjects={"birds": {"category": "Birds", "depth": depth}})
    building.build_phrase_corpus(
        [], parsed, tmp_path / "out.jsonl", corpus_recipe("birds", "phrases", given), size=None, seed=0
    )
    assert {record["sentences"][0] for record in read_records(tmp_path / "out.jsonl")} == expected


def test_the_rules_read_nlm_files_and_a_new_mirror_reruns_nothing(tmp_path):
    (tmp_path / "n 1.xml").write_bytes(pubmed_xml(*(citation(n, f"Moth {n} flew. It fell.") for n in range(1, 11))))
    corpora = "results/toy/corpora"

    def run(mirror):
        config = {"run": "toy", "mirror": mirror, "data": {"pubmed_files": ["n*.xml"]}}
        (tmp_path / "config.json").write_text(json.dumps(config))
        snakemake = [sys.executable, "-m", "snakemake", "-c1", "-s", os.fspath(project_root() / "workflow/Snakefile")]
        command = [*snakemake, f"{corpora}/phrases/pubmed.jsonl", "--configfile", "config.json"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    run("somewhere")
    parts = [list(read_records(tmp_path / corpora / part / "pubmed.jsonl")) for part in ("phrases", "held-out")]
    assert [len(part) for part in parts] == [8, 2]
    assert len(parts[1][0]["sentences"]) == 2
    assert "Nothing to be done" in run(None)


def test_an_own_corpus_keeps_its_columns_when_it_is_drawn(tmp_path):
    (tmp_path / "a.csv").write_text("id,n,text\n" + "".join(f"same,{n},Flat {n} is new. Call us.\n" for n in range(9)))
    recipe = corpus_recipe("mine", "structure", settings(own={"mine": {"path": str(tmp_path / "a.csv")}}))
    building.build_structure_corpus([], [], tmp_path / "drawn.jsonl", recipe, size=4, seed=1)
    drawn = read_corpus(tmp_path / "drawn.jsonl")
    assert [f"Flat {n} is new." for n in drawn.metadata["n"]] == [document.sentences[0] for document in drawn]
    assert len(drawn) == 4
