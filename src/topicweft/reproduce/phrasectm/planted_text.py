"""Text whose topics, correlations and effects are known."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax
from sklearn.preprocessing import normalize

from topicweft.corpus import Corpus
from topicweft.models.phrase.base import write_documents

_BLOCK_SIZE = 5
_WORDS_A_TOPIC, _PHRASES_A_TOPIC = 50, 15
_SYLLABLES = ["".join(letters) for letters in product("bdfgklmnprtvz", "aeiou")]


class PlantedText(NamedTuple):
    corpus: Corpus
    vocabulary: list[str]
    word_topics: np.ndarray  # (K, V), rows sum to 1
    covariance: np.ndarray  # (K, K), not centred


class PlantedSurvey(NamedTuple):
    corpus: Corpus  # its metadata has `group`, `time`, and `permuted`, which is `group` shuffled
    vocabulary: list[str]
    word_topics: np.ndarray


def plant_survey(length: float, seed: int, *, separated: bool = False, n_documents: int = 1500) -> PlantedSurvey:
    """Eight topics of 1,000 words, of which four depend on a group and two on time. Lengths are Poisson.

    A topic is 0.3 of one Zipf law, and 0.7 of a shuffled one. `separated` topics share no word.
    """
    rng, vocabulary, zipf = np.random.default_rng(seed), invent_words(1000), 1 / (np.arange(1000) + 5)
    topics = np.array([0.3 * zipf + 0.7 * rng.permutation(zipf) for _ in range(8)])
    if separated:
        topics = np.kron(np.eye(8), zipf[:125])
    topics /= topics.sum(axis=1, keepdims=True)
    group, time = rng.integers(2, size=n_documents), rng.random(n_documents)
    shares = survey_shares(group, time, rng)
    words = [rng.choice(vocabulary, max(1, rng.poisson(length)), p=mixture).tolist() for mixture in shares @ topics]
    metadata = pd.DataFrame({"group": group, "time": time, "permuted": rng.permutation(group)})
    return PlantedSurvey(Corpus(write_documents(words), metadata=metadata), vocabulary, topics)


def survey_shares(group: np.ndarray, time: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    logits = rng.normal([0.3, 0.3, -0.2, -0.2, 0, 0, 0.4, -0.6], 2, (len(group), 8))
    logits += np.outer(group - 0.5, [0.8, -0.8, 0.4, -0.4, 0, 0, 0, 0])
    logits += np.outer(np.sin(np.pi * (time - 0.5)), [0, 0, 0, 0, 0.6, -0.6, 0, 0])
    return softmax(logits, axis=1)


def match_topics(
    planted: PlantedText | PlantedSurvey, words: list[str], topics: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each planted topic, the row of (K, words) `topics` that stands for it, and their cosine."""
    columns = pd.Index(planted.vocabulary).get_indexer(pd.Index(words))
    cosines = normalize(planted.word_topics)[:, columns] @ normalize(topics).T
    rows, matched = linear_sum_assignment(cosines, maximize=True)
    return matched, cosines[rows, matched]


def draw_from_rows(table: np.ndarray, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A column for each of `rows`, by the chances in that row of the table."""
    drawn = np.empty(len(rows), dtype=np.int32)
    for row, chances in enumerate(table):
        drawn[rows == row] = rng.choice(len(chances), np.count_nonzero(rows == row), p=chances)
    return drawn


def invent_words(n_words: int) -> list[str]:
    return ["".join(_SYLLABLES[i] for i in np.unravel_index(n, 3 * [len(_SYLLABLES)])) for n in range(n_words)]


def block_covariance(n_topics: int, correlation: float, variance: float, block_size: int = _BLOCK_SIZE) -> np.ndarray:
    blocks = np.arange(n_topics) // block_size
    return variance * (correlation * (blocks[:, None] == blocks) + (1 - correlation) * np.eye(n_topics))


def plant_text(
    n_topics: int = 30,
    *,
    correlation: float = 0.7,
    variance: float = 4.0,
    concentration: float = 30.0,
    n_documents: int = 8000,
    words_per_document: float = 70,
    phrases_per_document: float = 3,
    seed: int = 0,
) -> PlantedText:
    """Write documents from a CTM whose topics are correlated in blocks of five. Lengths are Poisson.

    Topics are a Dirichlet draw around Zipf's law, so all use the commonest words, and a higher `concentration` makes
    them more alike. A phrase is two of its topic's words.
    """
    rng = np.random.default_rng(seed)
    n_words = _WORDS_A_TOPIC * n_topics
    vocabulary, zipf = invent_words(n_words), 1 / (np.arange(n_words) + 50)
    word_topics = rng.dirichlet(concentration * zipf / zipf.sum(), n_topics)
    covariance = block_covariance(n_topics, correlation, variance)
    shares = softmax(rng.multivariate_normal(np.zeros(n_topics), covariance, n_documents, method="cholesky"), axis=1)
    word_counts, phrase_counts = (
        rng.multinomial(rng.poisson(mean, n_documents), shares) for mean in (words_per_document, phrases_per_document)
    )
    documents: list[list[str]] = [[] for _ in shares]
    for topic, weights in enumerate(word_topics):
        pairs = rng.choice(n_words, (_PHRASES_A_TOPIC, 2), replace=False, p=weights)
        phrases = [f"{vocabulary[first]} {vocabulary[second]}" for first, second in pairs]
        for terms, chances, counts in (
            (vocabulary, weights, word_counts),
            (phrases, rng.dirichlet(np.ones(len(phrases))), phrase_counts),
        ):
            owners = np.repeat(np.arange(n_documents), counts[:, topic])
            for owner, term in zip(owners.tolist(), rng.choice(len(terms), len(owners), p=chances), strict=True):
                documents[owner].append(terms[term])
    corpus = write_documents([[document[i] for i in rng.permutation(len(document))] for document in documents])
    return PlantedText(corpus, vocabulary, word_topics, covariance)
