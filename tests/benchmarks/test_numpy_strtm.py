import numpy as np
import pytest

from benchmarks.measure.strtm_peers import fitted, parameters_of, sentence_counts
from benchmarks.numpy_strtm import NumpyStrTM
from benchmarks.stopwatch import timed_steps
from topicweft.corpus import Corpus, Document

WORDS = ["apple", "brick", "cloud", "daisy", "eagle", "flute", "grape", "heron"]


@pytest.fixture
def corpus():
    """Of every length from none, and with sentences that hold no word."""
    rng = np.random.default_rng(0)
    return Corpus(
        Document(str(number), tuple(" ".join(rng.choice(WORDS, rng.integers(5))) + "." for _ in range(number % 7)))
        for number in range(30)
    )


def test_a_numpy_pass_equals_ours(corpus):
    before, after = fitted(corpus, 3, passes=2), fitted(corpus, 3, passes=3)
    counts, starts = sentence_counts(corpus, before)
    peer = NumpyStrTM(counts, starts, before.pi, before.eta, before.gamma)
    found, log_likelihood = peer.run_pass(parameters_of(before))
    assert log_likelihood / counts.sum() == pytest.approx(before.score(corpus))
    for own, expected in zip(found, parameters_of(after), strict=True):
        np.testing.assert_allclose(own, expected, rtol=1e-5)


def test_the_stopwatch_sees_each_pass(corpus):
    with timed_steps() as steps:
        fitted(corpus, 3, passes=4)
    assert len(steps["strtm"]) == 4
