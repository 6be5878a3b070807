"""What the input brings to a model: its index, its language and its number of documents."""

import io
import sys

import numpy as np
import pandas as pd
import pytest

from tests.invented import reviews
from topicweft import Corpus, StrTM, load_model, read_corpus
from topicweft.cli import main
from topicweft.corpus.kept import kept_columns, with_kept

TEXTS = [document.text for document in reviews()][:30]
GERMAN = "Das Zimmer kostet ggf. Aufpreis. Die Lage ist gut."


@pytest.fixture(scope="module")
def model():
    return StrTM(3, n_threads=1, max_iter=3).fit(TEXTS)


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("logging.Logger.addHandler", lambda *_: None)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["topicweft", *line.split()])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code or capfd.readouterr().out

    return run


@pytest.mark.parametrize("index", [[7, 2, 5], ["b", "a", "b"], pd.MultiIndex.from_tuples([(1, 2), (1, 1), (0, 3)])])
def test_results_keep_the_index(model, index, run):
    frame = pd.DataFrame({"text": TEXTS[:3], "stars": [1, 2, 3]}, index=index)
    shares = model.transform(TEXTS[:3])
    for source in frame, frame["text"], read_corpus(frame):
        assert model.infer(source).index.equals(frame.index)
        assert model.order(source).index.equals(frame.index)
        np.testing.assert_array_equal(model.infer(source).iloc[:, 2:], shares)
    model.save("m.model")
    wrapped = load_model("m.model").set_output(transform="pandas").transform(frame)
    assert wrapped.index.equals(frame.index)
    np.testing.assert_array_equal(wrapped, shares)

    corpus = read_corpus(frame)
    corpus.save("saved.jsonl")
    written = pd.read_csv(io.StringIO(run("infer m.model saved.jsonl --keep stars")))
    for table in written, with_kept(model.infer(corpus), kept_columns(corpus, ["stars"]), corpus):
        assert table["stars"].tolist() == [1, 2, 3]
        np.testing.assert_allclose(table.iloc[:, 2:5], shares, atol=1e-3)


def test_the_language_goes_from_a_saved_corpus_to_the_model_and_on_to_new_text(run, tmp_path):
    Corpus(read_corpus([*TEXTS, GERMAN]), {"language": "de"}).save("saved.jsonl")
    fitted = StrTM(2, n_threads=1, max_iter=2, work_dir="work").fit("saved.jsonl")
    assert fitted.language_ == "de"
    assert "und" in fitted.stop_words_
    fitted.save("de.model")
    (tmp_path / "new.txt").write_text(GERMAN)
    assert len(run("annotate de.model new.txt").splitlines()) == 1 + 2
    assert len(run("annotate de.model new.txt --language en").splitlines()) == 1 + 3


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("structure three.txt -k 4", "-k 4 is more than the number of documents, 3"),
        ("phrases three.txt -k 2,9,3", "-k 9 is more than the number of documents, 3"),
        ("structure three.txt -k 4 --work-dir work", "-k 4 is more than the number of documents, 3"),
        ("structure absent.txt -k 2,201", "strtm-plus takes at most 200"),
        ("structure absent.txt -k 5000", "strtm-plus takes at most 200"),
        ("phrases absent.txt -k 2001", "phrasectm-plus takes at most 2,000"),
    ],
)
def test_too_many_topics_are_refused(run, tmp_path, line, message):
    (tmp_path / "three.txt").write_text("\n".join(TEXTS[:3]))
    assert message in run(f"fit {line} -o m.model")
