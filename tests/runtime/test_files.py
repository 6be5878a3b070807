import errno

import pytest

from topicweft.errors import TopicweftError
from topicweft.runtime.files import atomic_path, write_text


@pytest.mark.parametrize(
    ("failure", "seen"),
    [(OSError(errno.ENOSPC, "No space left on device"), TopicweftError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_full_disk_or_ctrl_c_leaves_the_old_file_whole(tmp_path, failure, seen):
    target = tmp_path / "out.csv"
    target.write_text("old")
    with pytest.raises(seen), atomic_path(target) as temporary:
        temporary.write_text("half of the new")
        raise failure
    assert target.read_text() == "old"
    assert list(tmp_path.iterdir()) == [target]


def test_a_link_and_a_private_mode_survive(tmp_path):
    (tmp_path / "real").write_text("old")
    (tmp_path / "real").chmod(0o600)
    (tmp_path / "link").symlink_to("real")
    write_text(tmp_path / "link", "new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "new"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600


def test_a_folder_is_not_replaced(tmp_path):
    with pytest.raises(TopicweftError, match="folder"):
        write_text(tmp_path, "text")


def test_a_read_only_file_is_not_replaced(tmp_path):
    (tmp_path / "out").write_text("old")
    (tmp_path / "out").chmod(0o444)
    with pytest.raises(TopicweftError, match="read-only"):
        write_text(tmp_path / "out", "new")
    assert (tmp_path / "out").read_text() == "old"


def test_the_next_version_of_a_private_file_is_private_while_it_is_written(tmp_path):
    (tmp_path / "out").touch(0o600)
    with atomic_path(tmp_path / "out") as temporary:
        temporary.write_text("new")
        assert temporary.stat().st_mode & 0o077 == 0
