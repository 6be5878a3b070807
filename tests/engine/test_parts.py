import json
from itertools import pairwise

import numpy as np
import pytest

from topicweft import TopicweftError
from topicweft.engine.folder import Folder
from topicweft.engine.spool import read_shard, spool_text
from topicweft.io.records import Draft
from topicweft.models.phrase.variational import Gaussian
from topicweft.settings.reading import ReadOptions


def test_the_store_keeps_types_and_layouts(tmp_path):
    table = np.arange(6.0).reshape(2, 3)
    Folder(tmp_path).write("file", {"a": (Gaussian(table[:, 0], table.T), np.float32(2), table[:0], None, [0.1])})
    gaussian, scalar, empty, *plain = Folder(tmp_path).read("file")["a"]
    assert (gaussian.mean.tolist(), gaussian.covariance.tolist()) == ([0, 3], table.T.tolist())
    assert np.isfortran(gaussian.covariance)
    assert (type(scalar), scalar, empty.shape, plain) == (np.float32, 2, (0, 3), [None, [0.1]])


def test_the_store_builds_only_our_own_records(tmp_path):
    Folder(tmp_path).write("file", np.unique_counts([1]))
    with pytest.raises(TopicweftError, match="unknown"):
        Folder(tmp_path).read("file")


def test_the_sample_is_bounded_and_even_and_the_shards_hold_every_document(tmp_path):
    drafts = [Draft((str(number), "é\u2028\r\n" * (number % 2 * 300)), ()) for number in range(2000)]
    spool, lines = spool_text(drafts, None, tmp_path / "text", sample_words=100_000, seed=0)
    numbers = np.array([int(json.loads(line)[0][0]) for line in lines])
    assert 300 < len(numbers) < 400
    assert all(a < b for a, b in pairwise(numbers))
    assert [np.mean(numbers % 2), np.mean(numbers < 1000)] == pytest.approx([0.5, 0.5], abs=0.08)
    shards = [read_shard(tmp_path / "text", bounds, ReadOptions()) for bounds in spool.bounds]
    assert len(shards) > 2
    assert [document.sentences for shard in shards for document in shard] == [draft.text for draft in drafts]
