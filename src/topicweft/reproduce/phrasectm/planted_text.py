"""Text whose topics and correlations are known."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from topicweft.corpus import Corpus
from topicweft.models.phrase.base import write_documents

_BLOCK_SIZE = 5
_WORDS_A_TOPIC, _PHRASES_A_TOPIC = 50, 15
_CONCENTRATION = 100  # of the Dirichlet that a topic's words come from, in all
_SYLLABLES = ["".join(letters) for letters in product("bdfgklmnprtvz", "aeiou")]


class PlantedText(NamedTuple):
    corpus: Corpus
    vocabulary: list[str]
    word_topics: np.ndarray  # (K, V), rows sum to 1
    covariance: np.ndarray  # (K, K), not centred


def block_covariance(n_topics: int, correlation: float, variance: float, block_size: int = _BLOCK_SIZE) -> np.ndarray:
    blocks = np.arange(n_topics) // block_size
    return variance * (correlation * (blocks[:, None] == blocks) + (1 - correlation) * np.eye(n_topics))


def plant_text(
    n_topics: int = 30,
    *,
    correlation: float = 0.7,
    variance: float = 4.0,
    shared_words: float = 0.0,
    n_documents: int = 8000,
    words_per_document: float = 70,
    phrases_per_document: float = 3,
    seed: int = 0,
) -> PlantedText:
    """Write documents from a CTM whose topics are correlated in blocks of five. Lengths are Poisson.

    Topics scatter around Zipf's law, so all use the commonest words. With `shared_words`, each also takes that share of
    its words from a list that it has in common with a topic of another block. A phrase is two of its topic's words.
    """
    rng = np.random.default_rng(seed)
    n_words = _WORDS_A_TOPIC * n_topics
    vocabulary = ["".join(_SYLLABLES[i] for i in np.unravel_index(n, 3 * [len(_SYLLABLES)])) for n in range(n_words)]
    zipf = 1 / (np.arange(n_words) + 50)
    own, common = rng.dirichlet(_CONCENTRATION * zipf / zipf.sum(), (2, n_topics))
    word_topics = (1 - shared_words) * own + shared_words * common[np.arange(n_topics) % -(-n_topics // 2)]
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
