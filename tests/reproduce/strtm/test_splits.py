from dataclasses import replace

import numpy as np

from topicweft.corpus import Corpus, Document
from topicweft.reproduce.strtm.corpus import development_split, fifths, ordering_split


def distinct_documents(n):
    rng = np.random.default_rng(0)
    return Corpus(Document(str(i), (" ".join(f"w{w}" for w in rng.integers(500, size=20)),)) for i in range(n))


def test_fifths_are_about_equal_and_survive_shuffling_and_cutting():
    corpus = distinct_documents(500)
    fifth = fifths(corpus)
    assert np.abs(np.bincount(fifth) - 100).max() < 30
    some = np.random.default_rng(0).permutation(500)[:200]
    assert fifths(corpus.take(some)).tolist() == fifth[some].tolist()


def test_near_duplicates_share_a_fifth():
    originals = distinct_documents(50)
    copies = [replace(d, id=f"copy of {d.id}", sentences=(*d.sentences, "Call now.")) for d in originals]
    fifth = fifths(Corpus([*originals, *copies]))
    assert fifth[:50].tolist() == fifth[50:].tolist()


def test_tuning_never_meets_a_reported_test_document():
    corpus = distinct_documents(100)
    fifth = fifths(corpus)
    train, test = map(set, ordering_split(corpus, fifth))
    tuning_train, development = map(set, development_split(corpus, fifth))
    assert test and development
    assert train == set(corpus) - test == tuning_train | development
    assert not tuning_train & development
