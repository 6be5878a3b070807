import pytest

from topicweft.io import read_corpus


@pytest.fixture
def read(tmp_path):
    def save_and_read(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_corpus(path, **options)

    return save_and_read
