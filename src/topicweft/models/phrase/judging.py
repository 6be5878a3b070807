"""Learn the subjects of whole documents, and judge any document by them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from topicweft.arrays.ragged import offsets
from topicweft.errors import InputError
from topicweft.models.phrase.evidence import Reading, Subjects, inverse_frequencies, subject_shares, tf_idf
from topicweft.models.phrase.misfits import Bounds, aloof_documents, find_landmarks, find_misfits, learn_bounds
from topicweft.models.phrase.start import Start
from topicweft.models.phrase.subjects import find_subjects, usual_sizes
from topicweft.models.phrase.unmixing import expected_counts
from topicweft.phrases.encoded import PhraseCorpus
from topicweft.runtime.threads import map_together, side_by_side

_MOST_LEARNT = 40_000  # documents
_BATCH = 8192
_DOUBT = 0.3  # the share that is spread evenly at the start, so that EM can still move a term or a document
_UNMIXINGS = 5

# How many tokens the evidence counts as. More would draw a document that mixes subjects towards its largest. A vector
# says more of a longer text, as far as an encoder reads.
_TOKENS, _WORDS_READ = 8.0, 60
_MORE_A_WORD, _MORE_WITH_VECTORS = 0.1, 0.6


class Verdicts(NamedTuple):
    tokens: sparse.csr_array  # (D, K) the evidence, as tokens of each topic
    fits: np.ndarray  # (D,) bool


class Judge(NamedTuple):
    idf: np.ndarray  # (V,), and 0 for a word that the sample lacks
    subjects: Subjects
    landmarks: np.ndarray | None
    bounds: Bounds | None

    def verdicts(self, data: PhraseCorpus, n_threads: int | None = 1) -> Verdicts:
        """Each document is judged alone, so none depends on another."""
        reading, more = read(data, self.idf), _MORE_A_WORD if data.vectors is None else _MORE_WITH_VECTORS

        def judge(rows: np.ndarray) -> Verdicts:
            some = reading.take(rows)
            shares = subject_shares(self.subjects, some)
            weights = _TOKENS + more * np.minimum(some.known, _WORDS_READ)
            misfits = find_misfits(self.subjects, self.landmarks, self.bounds, some, shares.argmax(axis=1))
            return Verdicts(sparse.csr_array(shares * weights[:, None], dtype=np.float32), ~misfits)

        # A sharded fit learns its subjects from a sample, which cannot judge a document whose words it mostly lacks.
        is_unsampled = 2 * np.diff(offsets(self.idf[data.words] == 0)[data.word_starts]) > reading.known
        batches = np.split(np.arange(data.n_documents), range(_BATCH, data.n_documents, _BATCH))
        tokens, fits = zip(*map_together(judge, batches, n_threads), strict=True)
        return Verdicts(sparse.vstack(tokens, format="csr"), np.concatenate(fits) | is_unsampled)


def read(data: PhraseCorpus, idf: np.ndarray) -> Reading:
    unknown = (
        np.zeros(data.n_documents) if data.unknown is None else np.diff(offsets(data.unknown)[data.document_starts])
    )
    return Reading(tf_idf(data.word_counts(), idf), np.diff(data.word_starts), unknown, data.vectors)


def learn_judge(
    data: PhraseCorpus, sizes: Sequence[int] | None, seeds: np.ndarray | None, seed: int, n_threads: int | None
) -> tuple[Judge, list[dict[str, Any]] | None]:
    """With the best of these numbers of subjects, or of the usual ones; and how each scored, if there were several.

    `seeds` is (D, S): the weight of the first S subjects' seed words in each document.
    """
    counts, rng = data.word_counts(), np.random.default_rng([seed, 3])
    rows = np.sort(rng.permutation(np.flatnonzero(~aloof_documents(counts)))[:_MOST_LEARNT])
    if not len(rows):
        raise InputError("there is no document with words to start from; with work_dir, raise sample_words")
    idf = inverse_frequencies(counts[rows]) * (counts.sum(axis=0) > 0)
    reading, seeds = read(data, idf).take(rows), None if seeds is None else seeds[rows]
    sizes = sizes or usual_sizes(len(rows), 2 if seeds is None else seeds.shape[1] + 1)
    subjects, clusters, tried = find_subjects(reading, sizes, seeds, seed, n_threads)
    landmarks, bounds = side_by_side(
        lambda: find_landmarks(reading, clusters, rng),
        lambda: learn_bounds(subjects, reading, clusters, np.random.default_rng([seed, 4])),
        n_threads,
    )
    return Judge(idf, subjects, landmarks, bounds), tried


def start_from_neighbours(counts: sparse.csr_array, n_topics: int, seed: int, n_threads: int | None) -> Start:
    """PhraseCTM+'s kind of start for any other model, from the (D, terms) counts that this model reads."""
    reading = Reading(tf_idf(counts, inverse_frequencies(counts)), counts.sum(axis=1), np.zeros(counts.shape[0]), None)
    learnt = np.flatnonzero(reading.known)[:_MOST_LEARNT]
    shares = subject_shares(find_subjects(reading.take(learnt), [n_topics], None, seed, n_threads).subjects, reading)
    with_evidence = sparse.hstack([counts, sparse.csr_array(_TOKENS * shares)], format="csr", dtype=np.float32)
    topics, logits = topics_of_subjects(with_evidence, n_topics, n_threads)
    return Start(np.ascontiguousarray(topics[:-n_topics]), logits)


def topics_of_subjects(counts: sparse.csr_array, n_topics: int, n_threads: int | None = 1) -> Start:
    """First topics, from (D, terms) counts whose last K columns are the evidence."""
    shares = counts[:, -n_topics:].toarray()
    shares /= shares.sum(axis=1, keepdims=True)
    topics, shares = counts.T @ shares, shares + _DOUBT / n_topics
    for _ in range(_UNMIXINGS):  # a subject's documents also hold other subjects' words, which this gives back to them
        topics = expected_counts(topics / np.maximum(topics.sum(axis=0), 1e-9), counts, shares, n_threads)
    logits = np.log(shares)
    return Start(topics, logits - logits.mean(axis=1, keepdims=True))
