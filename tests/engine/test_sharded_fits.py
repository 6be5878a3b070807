import json
import logging
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from tests.engine.fits import N_SHARDS, SHARDED, interrupt, on_result, saved, sharded
from tests.invented import PHRASES, SUBJECTS, reviews, small_model
from tests.models.structure.planted_chain import TRANSITIONS, accuracy, planted_corpus, planted_topics
from topicweft import Corpus, Document, TopicweftError, choose_n_topics, load_model
from topicweft.engine import shards
from topicweft.engine.folder import hold_folder
from topicweft.models.archive import read_archive
from topicweft.models.phrase import preparing, stage_one
from topicweft.models.structure import strtm_plus


@pytest.mark.parametrize("method", ["strtm", "strtm-plus"])
def test_a_sample_that_is_the_whole_corpus_gives_the_fit_in_memory(method, tmp_path):
    corpus = reviews(labelled=True)
    on_disk, in_memory = small_model(method, work_dir=tmp_path).fit(corpus), small_model(method).fit(corpus)
    np.testing.assert_allclose(on_disk.history_, in_memory.history_, rtol=1e-9)
    np.testing.assert_allclose(on_disk.transform(corpus), in_memory.transform(corpus), atol=1e-9)
    np.testing.assert_allclose(on_disk.topic_shares_, in_memory.topic_shares_, atol=1e-9)


@pytest.mark.parametrize("method", ["strtm", "strtm-plus"])
def test_a_planted_chain_is_recovered_from_a_small_sample(method, tmp_path):
    corpus = planted_corpus(400, labelled=True)
    model = sharded(method, tmp_path, n_topics=4, max_iter=200).fit(corpus)
    numbers = planted_topics(model)
    assert accuracy(model, corpus, numbers) > 0.95
    np.testing.assert_allclose(model.transitions_[np.ix_(numbers, numbers)], TRANSITIONS, atol=0.15)


@pytest.mark.parametrize("method", ["phrasectm-plus", "phrasectm", "ctm", "word-ctm"])
def test_subjects_are_found_as_well_as_in_memory(method, corpus_file, tmp_path):
    model = sharded(method, tmp_path, max_iter=60).fit(corpus_file)
    assert model.converged_
    assert len(set(zip(model.predict(corpus_file), np.arange(120) % len(SUBJECTS), strict=True))) == 3
    in_memory, held_out = small_model(method).fit(corpus_file), reviews(seed=1)
    assert model.score(held_out) == pytest.approx(in_memory.score(held_out), abs=0.03)
    np.testing.assert_allclose(np.sort(model.topic_shares_), np.sort(in_memory.topic_shares_), atol=0.03)


def test_weak_links_need_no_stored_state(corpus_file, tmp_path, monkeypatch):
    def fit(name):
        model = sharded("phrasectm", tmp_path / name, kappa=0.1, stage_two="none").fit(corpus_file)
        return model.history_, sum(path.stat().st_size for path in model.work_dir.glob("*/*-state-*"))

    history, size = fit("without")
    monkeypatch.setattr(stage_one, "WEAK_LINK", 0)
    full_history, full_size = fit("with")
    np.testing.assert_allclose(history, full_history, rtol=1e-5)
    assert size < full_size


@pytest.mark.parametrize("method", SHARDED)
def test_shards_with_no_text_are_fitted_and_the_file_has_no_trace_of_the_machine(method, tmp_path):
    corpus = Corpus([*reviews(), *[Document("empty", ())] * 1000, *[Document("marks", ("?!",))] * 600])
    model = small_model(method, work_dir=tmp_path, max_iter=3).fit(corpus)
    saved(model)
    assert not {"work_dir", "scheduler", "sample_words"} & set(read_archive(tmp_path / "model")[0]["settings"])
    assert load_model(tmp_path / "model").score(corpus) == model.score(corpus) < 0


def test_rare_labels_and_given_phrases_need_not_be_drawn(tmp_path):
    odd = Document("odd", ("Ordered a quokka hutch.",), ("rare",))
    corpus = Corpus([*reviews(200, labelled=True), odd])
    model = sharded("strtm-plus", tmp_path / "labels", n_topics=None, sample_words=1000).fit(corpus)
    assert model.labels_ == corpus.labels
    model = sharded(
        "phrasectm", tmp_path / "phrases", phrases=[*PHRASES, "quokka hutch", "never seen"], sample_words=1000
    )
    terms = set(model.fit(corpus.without_labels()).topics(100)["term"])
    assert "quokka hutch" in terms
    assert "never seen" not in terms


@pytest.mark.parametrize(
    ("method", "into_stage_two", "settings"),
    [
        ("phrasectm", 0, {"kappa": 5}),
        ("phrasectm", N_SHARDS + 1, {}),
        ("phrasectm", N_SHARDS + 1, {"stage_two": "variational"}),
        ("ctm", 0, {}),
        ("strtm", 0, {}),
        ("strtm-plus", 0, {}),
    ],
)
def test_a_resumed_fit_equals_an_unbroken_one(
    method, into_stage_two, settings, corpus_file, tmp_path, monkeypatch, caplog
):
    model = sharded(method, tmp_path / "unbroken", **settings).fit(corpus_file)
    unbroken = saved(model)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        on_result(patch, N_SHARDS * model.n_iter_ + into_stage_two if into_stage_two else N_SHARDS + 3, interrupt)
        sharded(method, tmp_path / "broken", **settings).fit(corpus_file)
    for module, name in (
        (preparing, "mine"),
        (stage_one, "first_topics"),
        (shards, "_write_chunk"),
        (shards, "spool_text"),
    ):
        monkeypatch.setattr(module, name, interrupt)
    with caplog.at_level(logging.INFO):
        assert saved(sharded(method, tmp_path / "broken", n_threads=3, **settings).fit(corpus_file)) == unbroken
    assert ("correlations: resuming" if into_stage_two else "resuming after pass 1") in caplog.text


def test_passes_since_the_last_checkpoint_are_made_again(corpus_file, tmp_path, monkeypatch, caplog):
    unbroken = saved(sharded("strtm-plus", tmp_path / "unbroken").fit(corpus_file))
    monkeypatch.setattr(shards, "_WORK_PER_CHECKPOINT", 1e12)
    with pytest.raises(KeyboardInterrupt):
        on_result(monkeypatch, 3 * N_SHARDS + 3, interrupt)
        sharded("strtm-plus", tmp_path / "broken").fit(corpus_file)
    with caplog.at_level(logging.INFO):
        assert saved(sharded("strtm-plus", tmp_path / "broken").fit(corpus_file)) == unbroken
    assert "resuming after pass 1" in caplog.text
    assert len(list(tmp_path.glob("broken/*/*-state-*"))) == N_SHARDS


@pytest.mark.parametrize(("module", "name"), [(shards, "read_shard"), (strtm_plus, "fit_zone_weights")])
def test_a_fit_resumes_before_and_after_its_passes(module, name, corpus_file, tmp_path, monkeypatch):
    unbroken = saved(sharded("strtm-plus", tmp_path / "unbroken").fit(corpus_file))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(module, name, interrupt)
        sharded("strtm-plus", tmp_path / "broken").fit(corpus_file)
    assert saved(sharded("strtm-plus", tmp_path / "broken").fit(corpus_file)) == unbroken


def test_a_higher_max_iter_goes_on_and_a_lower_one_is_refused(corpus_file, tmp_path):
    unbroken = saved(sharded("phrasectm", tmp_path / "unbroken").fit(corpus_file))
    sharded("phrasectm", tmp_path / "raised", max_iter=2).fit(corpus_file)
    assert saved(sharded("phrasectm", tmp_path / "raised").fit(corpus_file)) == unbroken
    with pytest.raises(TopicweftError, match="more than max_iter=2"):
        sharded("phrasectm", tmp_path / "raised", max_iter=2).fit(corpus_file)


def test_an_unguarded_script_encodes_in_several_processes_with_the_same_result(corpus_file, tmp_path):
    (tmp_path / "script.py").write_text(
        "import topicweft.runtime.threads, topicweft.runtime.processes\n"
        "topicweft.runtime.threads._FEWEST_TOKENS, topicweft.runtime.processes.CHARACTERS_PER_PROCESS = 400, 1\n"
        "print('once')\n"
        "topicweft.StrTM(3, work_dir='work', sample_words=6000, max_iter=6, n_init=1, n_threads=2)"
        f".fit({str(corpus_file)!r}).save('model')\n"
    )
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stdout) == (0, "once\n"), done.stderr
    assert (tmp_path / "model").read_bytes() == saved(sharded("strtm", tmp_path / "one").fit(corpus_file))


def test_another_fits_folder_is_refused_and_nothing_in_it_is_lost(corpus_file, tmp_path):
    mine = [tmp_path / "text.shard", tmp_path / "topicweft-fit" / "notes.txt"]
    for path in mine:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    with pytest.raises(TopicweftError, match="no word to fit"):
        sharded("strtm", tmp_path).fit(["!"])  # which leaves the folder free
    model = sharded("strtm", tmp_path).fit(corpus_file)
    before = saved(model)
    for other, corpus, cause in (
        (model, reviews(120, seed=1), "input"),
        (replace(model, n_topics=4), corpus_file, "n_topics"),
        (sharded("ctm", tmp_path), corpus_file, "method"),
    ):
        with pytest.raises(TopicweftError, match=f"differs in its {cause}"):
            other.fit(corpus)
    assert saved(model.fit(corpus_file)) == before
    assert [path.read_text() for path in mine] == ["mine"] * 2


def test_a_folder_that_is_in_use_or_damaged_is_refused(corpus_file, tmp_path):
    with hold_folder(tmp_path), pytest.raises(TopicweftError, match="another fit is using"):
        sharded("strtm", tmp_path).fit(corpus_file)
    sharded("strtm", tmp_path, max_iter=1).fit(corpus_file)
    shard = next(tmp_path.glob("*/*-chunk-3.*"))
    shard.write_bytes(shard.read_bytes()[:-1] + b"\xff")
    with pytest.raises(TopicweftError, match=r"damaged; delete .*topicweft-fit"):
        sharded("strtm", tmp_path).fit(corpus_file)


def test_what_cannot_be_sharded_is_refused(corpus_file, tmp_path):
    (tmp_path / "empty.jsonl").touch()
    (tmp_path / "bad.jsonl").write_text((json.dumps({"text": "Fine."}) + "\n") * 2 + "{")
    for attempt, message in (
        (lambda: sharded("lda", tmp_path), "lda fits only in memory"),
        (lambda: sharded("htmm", tmp_path), "htmm fits only in memory"),
        (lambda: small_model("ctm", scheduler="tcp://127.0.0.1:1"), "give work_dir"),
        (lambda: choose_n_topics(sharded("ctm", tmp_path), corpus_file), "needs the corpus in memory"),
        (lambda: sharded("ctm", corpus_file).fit(corpus_file), "cannot work in"),
        (lambda: sharded("ctm", tmp_path / "work").fit(tmp_path), "inside the input"),
        (lambda: sharded("ctm", tmp_path).fit(tmp_path / "empty.jsonl"), "no text to fit"),
        (lambda: sharded("ctm", tmp_path).fit(tmp_path / "bad.jsonl"), "bad.jsonl: line 3 is not valid JSON"),
        (lambda: sharded("ctm", tmp_path).fit(tmp_path / "missing.jsonl"), "no such file"),
    ):
        with pytest.raises(TopicweftError, match=message):
            attempt()
