import os
import signal
import socket
import sys

import numpy as np
import pytest
from distributed import Client, LocalCluster

from tests.engine.fits import N_SHARDS, on_result, saved, sharded
from tests.text.test_vectors import write_encoder
from topicweft import PhraseCTMPlus, TopicweftError
from topicweft.engine import cluster, shards
from topicweft.engine.folder import Folder


@pytest.fixture(scope="module")
def client():
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as local, Client(local) as client:
        yield client


def tasks_run(client):
    return list(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.parametrize("method", ["phrasectm-plus", "ctm", "strtm", "strtm-plus"])
def test_two_workers_give_the_threaded_fit(method, client, corpus_file, tmp_path, monkeypatch):
    threaded = saved(sharded(method, tmp_path / "threads", n_threads=2).fit(corpus_file))
    before = tasks_run(client)
    monkeypatch.setattr(shards, "map_in_order", None)
    assert saved(sharded(method, tmp_path / "dask", scheduler=client.scheduler.address).fit(corpus_file)) == threaded
    assert all(now > then for now, then in zip(tasks_run(client), before, strict=True))


def test_a_worker_killed_in_mid_pass_changes_nothing(client, corpus_file, tmp_path, monkeypatch):
    threaded = saved(sharded("phrasectm", tmp_path / "threads").fit(corpus_file))
    victim = min(client.run(os.getpid).values())
    on_result(monkeypatch, N_SHARDS + 2, lambda: os.kill(victim, signal.SIGKILL))
    model = sharded("phrasectm", tmp_path / "dask", scheduler=client.scheduler.address)
    assert saved(model.fit(corpus_file)) == threaded
    client.wait_for_workers(2, timeout=120)
    assert victim not in client.run(os.getpid).values()


def test_workers_must_share_the_source_and_the_folder(client, corpus_file, tmp_path, monkeypatch):
    model = sharded("strtm", tmp_path, scheduler=client.scheduler.address)
    with monkeypatch.context() as patch, pytest.raises(TopicweftError, match="another version of topicweft"):
        patch.setattr(cluster, "source_hash", lambda module: "newer")
        model.fit(corpus_file)
    monkeypatch.setattr(Folder, "write", lambda *_: None)  # as if to a disk that only this machine has
    with pytest.raises(TopicweftError, match="work_dir must be shared"):
        model.fit(corpus_file)


def test_a_scheduler_that_is_not_there_and_a_missing_dask_are_named(corpus_file, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        model = sharded("strtm", tmp_path, scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(TopicweftError, match="cannot reach a Dask scheduler at tcp"):
            model.fit(corpus_file)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(TopicweftError, match=r"topicweft\[dask\]"):
        model.fit(corpus_file)


def test_a_phrase_fit_with_an_encoder_and_seeds_is_the_same_on_workers(client, tmp_path):
    write_encoder(tmp_path / "encoder")
    rng = np.random.default_rng(0)
    texts = [" ".join(f"{'ac'[number % 2]}word{word}" for word in rng.integers(40, size=8)) for number in range(300)]
    settings = {"encoder": str(tmp_path / "encoder"), "seed_words": {"animals": ["aword1"]}, "sample_words": 10_000}
    shares = [
        PhraseCTMPlus(2, work_dir=str(tmp_path / name), scheduler=scheduler, **settings).fit(texts).transform(texts)
        for name, scheduler in (("here", None), ("there", client.scheduler.address))
    ]
    np.testing.assert_array_equal(*shares)
    assert np.mean(shares[0].argmax(axis=1) == [0, 1] * 150) > 0.95
