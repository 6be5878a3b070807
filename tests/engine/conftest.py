import pytest

from tests.invented import reviews
from topicweft.engine import shards
from topicweft.runtime import threads as chunks


@pytest.fixture(autouse=True)
def small_shards_and_every_checkpoint(monkeypatch):
    monkeypatch.setattr(chunks, "_FEWEST_TOKENS", 400)
    monkeypatch.setattr(shards, "_WORK_PER_CHECKPOINT", 0)


@pytest.fixture(scope="session")
def corpus_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "reviews.jsonl"
    reviews(120).save(path)
    return path
