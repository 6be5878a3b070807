import numpy as np
import pandas as pd

from tests.models.phrase.test_subjects import short_texts, vectors_of
from topicweft import Corpus, Document
from topicweft.reproduce.subjects.baselines import fit_baselines
from topicweft.reproduce.subjects.ours import fit_ours
from topicweft.reproduce.subjects.tables import match, tabulate_subjects


def test_held_out_documents_keep_the_fitted_ones_match_and_no_topic_is_wrong():
    subjects, topics = np.array([0, 0, 1, 1, 1, 0, 1]), np.array([2, 2, 0, -1, 1, 0, 2])
    assert match(subjects, topics, 5).tolist() in ([1, 1, 1, 0, 0, 0, 0], [1, 1, 0, 0, 1, 0, 0])


def test_every_method_finds_planted_subjects(tmp_path):
    texts, subjects = short_texts(4, 250, length=12)
    files = tmp_path / "sample.jsonl", tmp_path / "vectors.npy"
    Corpus(Document(str(n), (text,), (f"s{subjects[n]}",)) for n, text in enumerate(texts)).save(files[0])
    np.save(files[1], vectors_of(subjects))
    found = [tmp_path / "ours.json", tmp_path / "baselines.json"]
    for fit, path in zip((fit_ours, fit_baselines), found, strict=True):
        fit(*files, path, seeds=[0], threads=1)
    tabulate_subjects([files[0]], [files[1]], found, [tmp_path / "all.csv"], [tmp_path / "means.csv"], ["Planted"])
    table = pd.read_csv(tmp_path / "means.csv", index_col="method")
    assert len(table) == 8 and (table[["accuracy", "held_out"]] > 0.85).all(axis=None)
    assert table.loc["PhraseCTM+ with vectors", "unseen"] > 0.9 > 0.15 > table.loc["PhraseCTM+ with vectors", "false"]
