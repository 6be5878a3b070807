"""A pass of strTM, and the same in hmmlearn, which starts from our parameters and must agree with us."""

import time
from pathlib import Path
from typing import Any

import numpy as np
from hmmlearn.hmm import MultinomialHMM
from scipy.special import gammaln

from benchmarks.stopwatch import timed_steps
from topicweft.io import read_corpus
from topicweft.models.loading import make_model
from topicweft.text.counting import count_matrix
from topicweft.text.terms import word_ids
from topicweft.text.tokens import tokenize

_OUR_PASSES, _ITS_PASSES = 7, 3
_AGREEMENT = 1e-4  # relative
_PLAIN = {"estimator": "em", "tol": 0, "n_init": 1, "boilerplate_documents": None}  # the peer reads every sentence


def passes_of_both(folder: Path, text: str, documents: int, topics: int) -> dict[str, Any]:
    """hmmlearn has no background, so its states get the mixed emissions, and only its likelihood can be compared."""
    corpus = read_corpus(text)[:documents].without_labels()
    with timed_steps() as steps:
        ours: Any = make_model("strtm", n_topics=topics, max_iter=_OUR_PASSES, n_threads=1, **_PLAIN).fit(corpus)
    tokens = tokenize(corpus)
    counts = count_matrix(word_ids(tokens, ours.vocabulary_), tokens.sentence_starts, len(ours.vocabulary_))
    dense, lengths = counts.toarray(), np.diff(tokens.document_starts)
    peer, seconds = MultinomialHMM(topics, n_iter=1, init_params=""), []
    for _ in range(_ITS_PASSES):
        peer.startprob_, peer.transmat_ = ours.start_, ours.transitions_
        peer.emissionprob_ = ours.pi * ours.topic_words_ + (1 - ours.pi) * ours.background_
        began = time.perf_counter()
        peer.fit(dense, lengths[lengths > 0])
        seconds.append(time.perf_counter() - began)
    orderings = gammaln(dense.sum(axis=1) + 1).sum() - gammaln(counts.data + 1).sum()
    difference = float(abs((peer.monitor_.history[-1] - orderings) / dense.sum() / ours.score(corpus) - 1))
    if not difference < _AGREEMENT:
        raise RuntimeError(f"the peer's result differs from ours by {difference:.2g}")
    return {"ours": steps["strtm"], "peer": seconds, "sentences": len(dense), "difference": difference}
