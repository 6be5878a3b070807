from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.reproduce.finished_run import finished_run, paper_settings
from topicweft.errors import InputError, TopicweftError
from topicweft.reproduce.comparing import compare_with_published
from topicweft.reproduce.publishing import publish, shrink
from topicweft.runtime.files import read_json, write_text


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def published(tmp_path):
    target = tmp_path / "results/published"
    write_text(target / "benchmark/speed.csv", "kept")
    write_text(target / "tables/stale.csv", "gone")
    publish([finished_run(tmp_path / "first") / "report.html"], paper_settings(), target)
    return target


def test_the_copy_replaces_the_old_one_and_holds_no_text_or_path(published, tmp_path):
    files = contents(published)
    assert files["benchmark/speed.csv"] == b"kept"
    record = read_json(published / "run.json")
    assert set(files) == {*record["results"], "run.json", "README.md", "benchmark/speed.csv"}
    assert {"tables/claims.csv", "tables/claims.md", "figures/strtm_figure3_ordering.png"} < set(files)
    assert not any(b"sentence of the corpus" in each or str(tmp_path).encode() in each for each in files.values())
    assert list(record["inputs"]) == ["downloads/a.gz", "b.gz"]
    assert record["miners"]["ads"]["reason"] == "segphrase is missing"
    assert b"| It orders best | holds |" in files["README.md"]
    assert list(published.parent.iterdir()) == [published]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("another run", 'run is "quick"'),
        ("less data", "data.max_documents.held_out is 5"),
        ("stale", "made with other settings"),
        ("incomplete", "lacks tables/claims.tex"),
        ("path", "holds the path"),
        ("disk", "cannot write"),
    ],
)
def test_a_refusal_or_a_failure_leaves_the_old_copy(published, tmp_path, monkeypatch, fault, message):
    before, rename = contents(published), Path.rename
    less = paper_settings(data={"reference": "wikipedia", "max_documents": {"held_out": 5}})
    settings = {"another run": paper_settings(run="quick"), "less data": less}.get(fault, paper_settings())
    run = finished_run(tmp_path / "second", tau=0.9, settings=less if fault == "stale" else settings)
    if fault == "incomplete":
        (run / "tables/claims.tex").unlink()
    if fault == "path":
        (run / "tables/claims.md").write_text(str(Path.cwd() / "corpus.csv"))

    def fail_at_the_last(source, destination):
        if source.match("new/run.json"):
            raise OSError("no space")
        rename(source, destination)

    if fault == "disk":
        monkeypatch.setattr(Path, "rename", fail_at_the_last)
    with pytest.raises(TopicweftError, match=message):
        publish([run / "report.html"], settings, published)
    assert contents(published) == before


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({}, ["All 5 tables are identical"]),
        ({"tau": 0.51}, ["Within the tolerance: 1. Beyond it: 0.", "No verdict changed."]),
        ({"tau": 0.6}, ["Beyond it: 1.", "strTM: tau is 0.6, not 0.5"]),
        ({"verdict": "inconclusive"}, ['strTM, orders-best, ads: "holds" is now "inconclusive"']),
        ({"miner": "builtin"}, ["The phrase miner differs", 'ads is "builtin", not "autophrase"']),
        ({"settings": paper_settings(data={})}, ["The settings differ", 'data.reference is "held-out"']),
    ],
)
def test_the_comparison_says_what_changed(published, tmp_path, changes, said):
    text = "\n".join(compare_with_published(finished_run(tmp_path / "second", **changes), published))
    assert [words for words in said if words not in text] == []
    assert ("need not agree" in text) == bool({"miner", "settings"} & set(changes))
    assert "inputs differ" not in text


def test_a_missing_or_damaged_copy_is_named(published, tmp_path):
    (published / "tables/claims.csv").unlink()
    with pytest.raises(InputError, match=r"cannot be compared.*claims\.csv"):
        compare_with_published(tmp_path / "first", published)
    (published / "run.json").unlink()
    assert "no published copy" in compare_with_published(tmp_path / "first", published)[0]


def test_a_large_picture_is_brought_under_a_megabyte_and_a_small_one_is_left_alone(tmp_path):
    noise = np.random.default_rng(0).integers(256, size=(900, 900, 3), dtype=np.uint8)
    large, small = tmp_path / "large.png", tmp_path / "small.png"
    Image.fromarray(noise).save(large)
    Image.fromarray(noise[:99, :99]).save(small)
    before = small.read_bytes(), large.stat().st_size
    shrink(large)
    shrink(small)
    assert large.stat().st_size <= 1_000_000 < before[1]
    assert Image.open(large).size == (900, 900)
    assert small.read_bytes() == before[0]
