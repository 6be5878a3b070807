"""The samplers against the posterior of a tiny corpus, found by listing every state."""

from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest

from topicweft.arrays.ragged import offsets
from topicweft.models.phrase.gibbs import DocumentCounts
from topicweft.models.phrase.lda import CliqueChain, Cliques
from topicweft.models.phrase.tng import NgramChain, NgramPriors
from topicweft.phrases.encoded import PhraseCorpus

N_WORDS = 3
PRIORS = NgramPriors(beta=0.3, gamma_free=0.4, gamma_bound=0.7, delta=0.2)


class Urns:
    """The joint probability of a sequence of draws from Polya urns."""

    def __init__(self):
        self.counts, self.probability = Counter(), 1.0

    def draw(self, urn, ball, prior, prior_total):
        self.probability *= (self.counts[urn, ball] + prior) / (self.counts[urn] + prior_total)
        self.counts.update([(urn, ball), urn])


def clique_joint(documents, topics, alpha):
    urns, topics = Urns(), iter(topics)
    for number, document in enumerate(documents):
        for clique, topic in zip(document, topics, strict=False):
            for word in clique:
                urns.draw(f"document {number}", topic, alpha[topic], alpha.sum())
                urns.draw(f"topic {topic}", word, PRIORS.beta, N_WORDS * PRIORS.beta)
    return urns.probability


def ngram_joint(data, topics, bound, alpha):
    urns, gamma = Urns(), (PRIORS.gamma_free, PRIORS.gamma_bound)
    for number, (first, end) in enumerate(pairwise(data.word_starts)):
        for i in range(first, end):
            word, before = data.words[i], data.words[i - 1]
            urns.draw(f"document {number}", topics[i], alpha[topics[i]], alpha.sum())
            if data.joined[i]:
                urns.draw(f"status after {before} in {topics[i - 1]}", bound[i], gamma[bound[i]], sum(gamma))
            if bound[i]:
                urns.draw(f"topic {topics[i]} after {before}", word, PRIORS.delta, N_WORDS * PRIORS.delta)
            else:
                urns.draw(f"topic {topics[i]}", word, PRIORS.beta, N_WORDS * PRIORS.beta)
    return urns.probability


def assert_samples(chain, state_of, joint, alpha, n_sweeps=20_000):
    """Pearson's statistic for the states visited, and the chain's own log probability."""
    rng, visits = np.random.default_rng(1), Counter()
    for _ in range(n_sweeps):
        chain.sweep(alpha, rng)
        visits[state_of(chain)] += 1
    expected = n_sweeps * np.array(list(joint.values())) / sum(joint.values())
    seen = np.array([visits[state] for state in joint])
    assert seen.sum() == n_sweeps
    # Successive sweeps are correlated, which widens the statistic beyond its degrees of freedom.
    assert ((seen - expected) ** 2 / expected).sum() < 1.5 * len(joint) + 10 * np.sqrt(len(joint))
    logged = chain.log_probability() + DocumentCounts(chain.document_counts).log_probability(alpha)
    assert logged == pytest.approx(np.log(joint[state_of(chain)]))


@pytest.mark.parametrize(
    ("documents", "n_topics"),
    [
        pytest.param([[[0], [1], [0]], [], [[2], [0]]], 2, id="LDA"),
        pytest.param([[[0, 1], [2]], [[1, 1, 0], [1]]], 3, id="cliques, one with a word twice"),
        pytest.param([[[0], [0]]], 19, id="two blocks of topics and a remainder"),
        pytest.param([[[0, 1], [0]]], 16, id="whole blocks of topics"),
    ],
)
def test_the_clique_sampler_draws_from_the_posterior(documents, n_topics):
    flat = [clique for document in documents for clique in document]
    words = np.array([word for clique in flat for word in clique], dtype=np.int32)
    cliques = Cliques(words, offsets(list(map(len, flat))), offsets(list(map(len, documents))))
    alpha = np.random.default_rng(0).uniform(0.3, 1.5, n_topics)
    joint = {state: clique_joint(documents, state, alpha) for state in product(range(n_topics), repeat=len(flat))}
    chain = CliqueChain(cliques, N_WORDS, n_topics, PRIORS.beta, np.zeros(len(cliques.starts) - 1, dtype=np.int32))
    assert_samples(chain, lambda chain: tuple(chain.topics.tolist()), joint, alpha)


@pytest.mark.parametrize(
    ("words", "joined", "lengths", "n_topics"),
    [
        pytest.param([0, 1, 1, 0, 1], [0, 1, 0, 0, 1], [3, 0, 2], 2, id="a pair that recurs, and a lone word"),
        pytest.param([0, 0, 0, 1], [0, 1, 1, 1], [4], 2, id="a word that follows itself"),
        pytest.param([0, 1], [0, 1], [2], 11, id="many topics"),
    ],
)
def test_the_ngram_sampler_draws_from_the_posterior(words, joined, lengths, n_topics):
    words, none = np.array(words, dtype=np.int32), np.zeros(0, dtype=np.int32)
    starts = offsets(lengths), np.arange(len(lengths) + 1)
    data = PhraseCorpus(list("abc"), [], words, np.array(joined, dtype=bool), none, none.reshape(0, 2), *starts, none)
    alpha = np.random.default_rng(0).uniform(0.3, 1.5, n_topics)
    states = product(product(range(n_topics), repeat=len(words)), product(*(range(1 + may) for may in joined)))
    joint = {state: ngram_joint(data, *state, alpha) for state in states}
    chain = NgramChain(data, np.zeros_like(words), n_topics, PRIORS, np.random.default_rng(0))
    assert_samples(chain, lambda chain: (tuple(chain.topics.tolist()), tuple(chain.bound.tolist())), joint, alpha)
