"""The learning curves, on someone's own corpus in which some documents and sentences have no label."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from tests.invented import PARTS, reviews
from topicweft.corpus import Corpus, Document
from topicweft.errors import InputError, SettingsError
from topicweft.reproduce.datasets.plan import CorpusFacts
from topicweft.reproduce.strtm.corpus import DEVELOPMENT, prepare_corpus
from topicweft.reproduce.strtm.curves import CRF, KEYWORDS, MAJORITY, PLAIN, TFIDF, VECTORS, WITH_VECTORS, fits, vectors
from topicweft.reproduce.strtm.curves.baselines import Task, crf_marginals, fit_baselines, position_features, tuned
from topicweft.reproduce.strtm.curves.draws import Design, Sample, score, sentence_labels
from topicweft.reproduce.strtm.curves.figure import draw_curves
from topicweft.reproduce.strtm.curves.tables import tabulate_curves
from topicweft.reproduce.strtm.settings import CurveSettings
from topicweft.reproduce.tables import read_table
from topicweft.runtime.files import read_json
from topicweft.text import vectors as encoders

DESIGN = Design(**CurveSettings(sizes=[20, 500], draws=1, label_set_draws=2, fitted_documents=90).design())
OWN_SEEDS = {part: words[:4] for part, words in PARTS.items()}


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("curves") / "mine"
    documents = [replace(document, labels=()) for document in reviews(120, labelled=True)]
    documents[:10] = [replace(one, sentence_labels=(None, *one.sentence_labels[1:])) for one in documents[:10]]
    documents[90:] = [replace(one, sentence_labels=None) for one in documents[90:]]
    copies = [replace(one, id=f"copy of {one.id}") for one in documents[:15]]
    Corpus(documents + copies).save(folder / "source.jsonl")
    prepare_corpus(folder / "source.jsonl", folder / "corpus.jsonl", folder / "plan.json", None)
    return folder / "corpus.jsonl", folder / "plan.json"


@pytest.fixture(scope="module")
def sample(prepared):
    return Sample.read(*prepared, DESIGN.fitted_documents, DESIGN.labelled_sentences)


def ids(corpus):
    return {document.id for document in corpus}


def test_four_draws_score_each_reported_document_once_and_never_fit_it_or_a_copy(sample):
    draws = [sample.draw(number, DESIGN) for number in range(4)]
    reported = sample.corpus.take(np.flatnonzero(sample.is_labelled & (sample.fifth != DEVELOPMENT)))
    assert sorted(one.id for draw in draws for one in draw.test) == sorted(ids(reported))
    for draw in draws:
        text = draw.text(len(sample.corpus))
        assert {one.text for one in text}.isdisjoint(one.text for one in draw.test)
        assert not any(one.labels or one.sentence_labels for one in text)


def test_the_caps_hold(prepared):
    small = Sample.read(*prepared, 10, 100)
    assert 94 < sentence_labels(small.corpus).astype(bool).sum() <= 100
    assert (~small.is_labelled).sum() == 10
    draw = small.draw(0, replace(DESIGN, fitted_documents=12, scored_documents=2))
    assert (len(draw.text()), len(draw.text(15)), len(draw.test)) == (12, 15, 2)


def test_labels_in_one_fifth_are_refused(sample):
    with pytest.raises(InputError, match="two fifths"):
        replace(sample, is_labelled=sample.is_labelled & (sample.fifth == 1)).draw(0, DESIGN)


def test_a_sentence_with_no_topic_is_wrong_and_one_with_no_label_is_not_scored():
    truth = np.array(["a", "a", "b", "b", None], dtype=object)
    scores = score(truth, ["a", "", "b", "other", "a"], [0.95, np.nan, 0.55, 0.55, 0.99])
    assert scores == pytest.approx({"accuracy": 0.5, "macro_f1": 2 / 3, "calibration_error": (0.05 + 0.1) / 3})


def test_position_features():
    rows = position_features(Corpus([Document("a", ("x", "y"))])).toarray()
    assert rows.tolist() == [[0, 0, 1, 0, 0, 0, 0, 0, -0.5, 1, 0], [0, 0, 0, 0, 0, 0, 1, 0, 0.5, 0, 1]]


def test_the_crf_tells_a_blank_sentence_from_its_neighbour():
    rows, starts = sparse.csr_array(np.tile([[1.0, 0], [0, 0], [0, 1], [0, 0]], (5, 1))), np.arange(0, 21, 2)
    found = crf_marginals(rows, np.tile([0, 1, 2, 3], 5), starts, rows[:4], starts[:3], variance=10)
    assert found.argmax(axis=1).tolist() == [0, 1, 2, 3]
    assert found.sum(axis=1) == pytest.approx(1)


def test_examples_of_one_label_give_that_label(sample):
    draw = sample.draw(0, DESIGN)
    alike = Corpus([replace(draw.labelled[0], sentence_labels=("trial",) * len(draw.labelled[0].sentences))])
    assert set(Task(draw, alike, {}).label(TFIDF, tuned(TFIDF, 1))[0]) == {"trial"}


def test_seed_words_for_a_label_that_the_corpus_lacks_are_refused(prepared, tmp_path):
    with pytest.raises(SettingsError, match="names 'price', but its labels are"):
        fits.fit_plain(*prepared, {}, tmp_path / "x.json", "mine", {"price": ["paid"]}, DESIGN, [], 1)


class CountingEncoder(encoders.Encoder):
    """It counts each part's words, and needs no network."""

    sha256 = format_2_sha256 = "0" * 64
    size = len(PARTS)

    def __init__(self):
        self._known, self.n_encoded = {}, 0

    def _encode(self, sentence):
        self.n_encoded += 1
        counts = np.array([sum(word in sentence.lower() for word in words) for words in PARTS.values()])
        return counts / np.linalg.norm(counts)


def tables(paths, folder, encoder=None):
    outputs = [
        [folder / f"{name}.csv", folder / f"{name}.md"] for name in ("summary", "curves", "sets", "steering", "picking")
    ]
    tabulate_curves(paths, *outputs, DESIGN, encoder)
    return [read_table(csv) for csv, _ in outputs]


def test_the_steps_in_turn_without_an_encoder(prepared, tmp_path):
    paths = [tmp_path / "mine/curves" / name for name in ("baselines.json", "plain.json")]
    fit_baselines(*prepared, [], paths[0], DESIGN)
    fits.fit_plain(*prepared, {}, paths[1], "mine", OWN_SEEDS, DESIGN, [10, 20], 1)
    summary, curves, sets, steering, picking = tables(paths, tmp_path, "minilm")

    models = [PLAIN, TFIDF, CRF, MAJORITY]
    assert list(zip(curves["labelled"], curves["model"], strict=True)) == [
        *(("0", model) for model in (PLAIN, KEYWORDS, MAJORITY)),
        *((size, model) for size in ("20", "all") for model in models),
    ]
    accuracy = curves.set_index(["labelled", "model"])["accuracy"]
    assert accuracy["20"][models[:3]].min() > 0.9 > 0.6 > accuracy["20"][MAJORITY]
    assert curves["own_estimate"].notna().tolist() == [False, False, False, *[True, False, False, False] * 2]
    assert picking["documents"].tolist() == [10, 20]
    assert (picking["picked_sentences"] - picking["random_sentences"]).abs().max() <= 3
    measured = steering.set_index("what is measured")["mine"]
    over_keywords = accuracy["0"][PLAIN] - accuracy["0"][KEYWORDS]
    assert measured[f"seed words: lead in accuracy over the {KEYWORDS}"] == pytest.approx(over_keywords, abs=5e-4)
    assert abs(measured["20 labelled documents: lead of blanks over a typed label"]) < 0.02
    assert measured["share of the fits whose interval holds"] == 1
    from_sets = [one["accuracy"] for one in read_json(paths[1]) if one["given"] == "label sets"]
    assert sets["worst_draw"].item() == pytest.approx(min(from_sets))
    lead = summary.set_index("what is measured")["mine"][f"lead over the {TFIDF}, from 20"]
    assert lead == pytest.approx(accuracy["20"][PLAIN] - accuracy["20"][TFIDF], abs=5e-4)
    assert "is not installed" in (tmp_path / "curves.md").read_text()
    draw_curves(tmp_path / "curves.csv", [tmp_path / "curves.png"], {"mine": CorpusFacts("Mine", None, False)})
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")


def test_saved_vectors_are_never_computed_again(prepared, tmp_path, monkeypatch):
    first, second = CountingEncoder(), CountingEncoder()
    monkeypatch.setattr(encoders, "has_extra", lambda: True)
    monkeypatch.setattr(encoders, "_fetch_minilm", lambda: ())
    monkeypatch.setattr(encoders, "_open", lambda last_layer: first)
    saved, ours, theirs = tmp_path / "vectors.npy", tmp_path / "ours.json", tmp_path / "theirs.json"
    vectors.encode(*prepared, saved, "minilm", DESIGN.fitted_documents, DESIGN.labelled_sentences, 1)
    monkeypatch.setattr(encoders, "_open", lambda last_layer: second)
    fits.fit_with_vectors(*prepared, {}, saved, ours, "mine", None, DESIGN, "minilm", 1)
    fit_baselines(*prepared, [saved], theirs, DESIGN)
    assert first.n_encoded > second.n_encoded == 0
    found = [one for one in read_json(ours) + read_json(theirs) if one["model"] in (WITH_VECTORS, VECTORS)]
    assert [one["accuracy"] > 0.9 for one in found] == [True] * 4
