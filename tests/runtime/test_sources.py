import shutil

import pytest

from topicweft.runtime import sources


@pytest.fixture
def hash_after(tmp_path, monkeypatch):
    shutil.copytree(sources.PACKAGE, tmp_path / "topicweft", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(sources, "PACKAGE", tmp_path / "topicweft")

    def forget():
        for function in sources._read, sources._code_digest, sources.code_hash:
            function.cache_clear()

    def hash_after(name, old, new):
        path = tmp_path / "topicweft" / name
        text = path.read_text(encoding="utf-8")
        assert old in text
        path.write_text(text.replace(old, new, 1), encoding="utf-8")
        forget()
        return sources.code_hash("reproduce.findings")

    yield hash_after
    forget()


def test_code_and_data_change_the_hash_and_prose_does_not(hash_after):
    before = hash_after("errors.py", "\n", "\n")
    assert hash_after("report/page.py", "Write one HTML file", "Make\n    one HTML file") == before
    assert hash_after("report/page.py", "\n\n\ndef ", "\n\n# Why.\n\n\ndef ") == before
    edits = [("report/assets/panel.js", "\n", "\n\n"), ("text/function_words.txt", " al ", " all ")]
    edits += [("report/page.py", '"unknown-words"', '"unknown"')]
    assert len({before, *(hash_after(*one) for one in edits)}) == 4
