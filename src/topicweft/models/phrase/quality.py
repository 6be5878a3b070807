"""How far to trust each topic of a phrase model: three scores, and a mark for one that is no subject."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

import numpy as np
from pydantic import FiniteFloat
from scipy import sparse

from topicweft.models.phrase.naming import Holdings
from topicweft.phrases.encoded import PhraseCorpus
from topicweft.phrases.passages import shared_runs
from topicweft.text.counting import count_matrix

Mark = Literal["boilerplate", "chatter", "few documents", "general", "mixed", "unstable"]

MARKS: dict[Mark, str] = {
    "boilerplate": "most uses of its top words are in wording that documents share word for word",
    "chatter": "its top words could be in a text on any subject",
    "few documents": "five documents supply most of its text",
    "general": "it is spread over many documents, and no name tells which",
    "mixed": "its documents have too little in common for a name to fit",
    "unstable": "when the model is fitted again, it comes back little more than a topic of shuffled words does",
}
SCORED_TERMS = 10

_RUN, _RUN_DOCUMENTS = 5, 3  # so many content words in a row, in so many documents, are no chance
_HANDFUL = 5
_LONG = 0.9  # the quantile of the documents' lengths
_MOST = 0.5
_WIDESPREAD = 0.2  # of the documents, counted as Kish's effective number
_LARGE = 2  # times the mean share
_WEAK_NAME, _WEAK_IF_WIDESPREAD, _WEAK_IF_ALSO_LARGE = 0.25, 0.35, 0.45
_BELOW_OTHERS = 0.65  # of the median fidelity; a name that fits so much worse than the others is weak too
_CHATTER_WORDS = 10


class Quality(NamedTuple):
    """Of one topic, in some documents."""

    coherence: FiniteFloat
    exclusivity: FiniteFloat
    fidelity: FiniteFloat | None  # None once the name that was measured has been replaced
    mark: Mark | None = None


def coherence(held: sparse.csc_array) -> float:
    """The mean NPMI between the columns of (D, terms) ones and zeros. A pair that is never together scores 0."""
    if held.shape[1] < 2:
        return 0.0
    joint = (held.T @ held).toarray().astype(float) / held.shape[0]
    first, second = np.triu_indices(len(joint), 1)
    both, by_chance = joint[first, second], joint[first, first] * joint[second, second]
    scores, defined = (both > 0).astype(float), (both > 0) & (both < 1)
    scores[defined] = np.log(by_chance[defined]) / np.log(both[defined]) - 1
    return float(scores.mean())


def exclusivity(held: sparse.csc_array, probabilities: np.ndarray, shares: np.ndarray, topic: int) -> float:
    """The chance that a term, where a document holds it, comes from this topic: the mean over the terms that occur.

    `held` is (D, terms), `probabilities` (K, terms) and `shares` (D, K).
    """
    chances = []
    for documents, p_term in zip(np.split(held.indices, held.indptr[1:-1]), probabilities.T, strict=False):
        if len(documents):
            priors = shares[documents]
            chances.append(np.mean(priors[:, topic] * p_term[topic] / np.maximum(priors @ p_term, 1e-300)))
    return float(np.mean(chances)) if chances else 0.0


def mark_topics(
    data: PhraseCorpus,
    holdings: Holdings,
    shares: np.ndarray,
    words: Sequence[list[str]],
    fidelities: Sequence[float],
    vague: Collection[str] = (),
) -> list[Mark | None]:
    """From the (D, K) shares, each topic's top words, and the fidelity that its best name may have in new documents.

    `vague` words are those of small talk.
    """
    copied, used = sparse.csc_array(_copied_words(data)), sparse.csc_array(holdings.word_counts)
    lengths = np.diff(data.word_starts)
    # One long document should not hide that many others share its subject.
    capped = np.minimum(lengths, np.quantile(lengths, _LONG))
    weak = np.clip(_BELOW_OTHERS * np.median(fidelities), _WEAK_NAME, _WEAK_IF_WIDESPREAD)

    def mark(own: np.ndarray, top_words: list[str], fidelity: float) -> Mark | None:
        columns = [holdings.columns[word] for word in top_words]
        if (own @ copied[:, columns]).sum() > _MOST * (own @ used[:, columns]).sum():
            return "boilerplate"
        text = own * (lengths if fidelity < _WEAK_NAME else capped)
        if np.sort(text)[-_HANDFUL:].sum() > _MOST * text.sum():
            return "few documents"
        if 2 * sum(word in vague for word in top_words[:_CHATTER_WORDS]) >= len(top_words[:_CHATTER_WORDS]) > 0:
            return "chatter"
        is_widespread = own.sum() ** 2 > _WIDESPREAD * len(own) * (own @ own)
        is_large = own.mean() > _LARGE / shares.shape[1]
        if is_widespread and fidelity < (_WEAK_IF_ALSO_LARGE if is_large else _WEAK_IF_WIDESPREAD):
            return "general"
        return "mixed" if fidelity < weak else None

    return [mark(*topic) for topic in zip(shares.T, words, fidelities, strict=True)]


def _copied_words(data: PhraseCorpus) -> sparse.csr_array:
    """(D, V) counts of the words in runs that several documents have."""
    firsts, documents, runs = shared_runs(data.words, data.word_starts, _RUN)
    spread = np.bincount(np.unique(runs * data.n_documents + documents) // data.n_documents)
    copied = firsts[spread[runs] >= _RUN_DOCUMENTS, None] + np.arange(_RUN)
    ids = np.full(len(data.words), -1, dtype=data.words.dtype)
    ids[copied] = data.words[copied]
    return count_matrix(ids, data.word_starts, len(data.vocabulary))
