"""A work folder holds the user's text, often on a disk that others share."""

import os

import pytest

from tests.engine.fits import sharded
from topicweft.engine.folder import hold_folder


@pytest.fixture(autouse=True)
def open_to_all():
    before = os.umask(0)
    yield
    os.umask(before)


def test_only_its_owner_can_read_anything_in_a_new_work_folder(corpus_file, tmp_path):
    sharded("strtm", tmp_path / "work").fit(corpus_file)
    paths = [tmp_path / "work", *(tmp_path / "work").rglob("*")]
    assert len(paths) > 10
    assert [path for path in paths if path.stat().st_mode & 0o077] == []


def test_an_open_folder_of_an_earlier_fit_is_closed_and_the_users_own_is_left_alone(tmp_path):
    (tmp_path / "work/topicweft-fit").mkdir(parents=True)
    with hold_folder(tmp_path / "work") as folder:
        assert [path.stat().st_mode & 0o777 for path in (folder.path, folder.path.parent)] == [0o700, 0o777]
