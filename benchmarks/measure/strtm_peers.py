"""A pass of strTM in NumPy and SciPy, and in hmmlearn. Each starts from our parameters, and must agree with ours."""

import time
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from benchmarks.numpy_strtm import NumpyStrTM, Parameters
from topicweft.corpus import Corpus
from topicweft.io import read_corpus
from topicweft.models.structure.strtm import StrTM
from topicweft.text.tokens import count_matrix, tokenize, word_ids

_AGREEMENT = 1e-4  # relative


def numpy_passes(folder: Path, text: str, documents: int | None, topics: int, passes: int) -> dict[str, Any]:
    corpus = read_corpus(text)[:documents].without_labels()
    ours, later = fitted(corpus, topics, 1), fitted(corpus, topics, 1 + passes)
    peer = NumpyStrTM(*sentence_counts(corpus, ours), ours.pi, ours.eta, ours.gamma)
    parameters, steps = parameters_of(ours), []
    for _ in range(passes):
        began = time.perf_counter()
        parameters = peer.run_pass(parameters)[0]
        steps.append(time.perf_counter() - began)
    difference = max(np.abs(a - b).max() / b.max() for a, b in zip(parameters, parameters_of(later), strict=True))
    return {"steps": steps, "sentences": peer.counts.shape[0], "difference": _checked(difference)}


def hmmlearn_passes(folder: Path, text: str, documents: int | None, topics: int, passes: int) -> dict[str, Any]:
    """It has no background, so its states get the mixed emissions, and only its likelihood can be compared."""
    from hmmlearn.hmm import MultinomialHMM

    corpus = read_corpus(text)[:documents].without_labels()
    ours = fitted(corpus, topics, 1)
    counts, starts = sentence_counts(corpus, ours)
    dense, lengths = counts.toarray(), np.diff(starts)[np.diff(starts) > 0]
    peer = MultinomialHMM(topics, n_iter=1, init_params="")
    steps = []
    for _ in range(passes):
        peer.startprob_, peer.transmat_ = ours.start_, ours.transitions_
        peer.emissionprob_ = ours.pi * ours.topic_words_ + (1 - ours.pi) * ours.background_
        began = time.perf_counter()
        peer.fit(dense, lengths)
        steps.append(time.perf_counter() - began)
    orderings = gammaln(dense.sum(axis=1) + 1).sum() - gammaln(counts.data + 1).sum()
    difference = abs((peer.monitor_.history[-1] - orderings) / dense.sum() / ours.score(corpus) - 1)
    return {"steps": steps, "sentences": len(dense), "difference": _checked(difference)}


def fitted(corpus: Corpus, topics: int, passes: int) -> StrTM:
    """With the boilerplate, since the peers read every sentence."""
    return StrTM(topics, estimator="em", max_iter=passes, tol=0, n_init=1, boilerplate_documents=None).fit(corpus)


def parameters_of(model: StrTM) -> Parameters:
    assert model.start_ is not None and model.transitions_ is not None
    return Parameters(model.start_, model.transitions_, np.ascontiguousarray(model.topic_words_.T), model.background_)


def sentence_counts(corpus: Corpus, model: StrTM) -> tuple[sparse.csr_array, np.ndarray]:
    """(S, V) counts, and where each document starts among them."""
    tokens = tokenize(corpus)
    words = word_ids(tokens, model.vocabulary_)
    return count_matrix(words, tokens.sentence_starts, len(model.vocabulary_)), tokens.document_starts


def _checked(difference: float) -> float:
    if not difference < _AGREEMENT:
        raise RuntimeError(f"the peer's result differs from ours by {difference:.2g}")
    return float(difference)
