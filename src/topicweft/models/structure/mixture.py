"""strTM+'s steps, in which each term comes from its sentence's topic or from a source that stays fixed."""

from typing import NamedTuple

import numpy as np

from topicweft.engine.loop import Statistics, Stream
from topicweft.engine.threads import map_blocks
from topicweft.kernels.chain.emissions import mixed_counts, mixed_emissions
from topicweft.models.structure.chain import Chain, infer_states
from topicweft.models.structure.encoding import Encoded


class Evidence(NamedTuple):
    """All that stays fixed about a chunk while the topics change."""

    data: Encoded
    odds: np.ndarray  # (N,) pi over the probability that the background and the document give a token
    bonus: np.ndarray  # (S, K) added to log emissions
    duties: np.ndarray  # (D, K)
    weights: np.ndarray  # (S, 1) how much each sentence's terms count


class Parameters(NamedTuple):
    chain: Chain
    terms: np.ndarray  # (T, K), columns sum to 1
    one_count: np.ndarray  # (K,) what one count adds to `terms`; zero to leave nothing out
    emission_weight: float


def expect(
    parameters: Parameters, chunk: Evidence, previous: np.ndarray | None, stream: Stream
) -> tuple[Statistics, np.ndarray]:
    """A chunk's state is the weighted posteriors that went into the present topics."""
    data = chunk.data
    log_emissions = emit(parameters, chunk, previous)
    posteriors, statistics = infer_states(parameters.chain, log_emissions, data, chunk.duties)
    posteriors *= chunk.weights
    statistics["terms"] = mixed_counts(data.words, data.sentence_starts, chunk.odds, parameters.terms, posteriors)
    return statistics, posteriors


def estimate_terms(counts: np.ndarray, prior: np.ndarray, n_threads: int | None) -> tuple[np.ndarray, np.ndarray]:
    """(T, K) counts become probabilities, in place. Also returns each topic's count, with the (T, 1) prior's."""

    def smooth(rows: slice) -> np.ndarray:
        counts[rows] += prior[rows]
        return counts[rows].sum(axis=0)

    sizes = np.sum(map_blocks(smooth, counts.shape, n_threads), axis=0)
    map_blocks(lambda rows: np.divide(counts[rows], sizes, out=counts[rows]), counts.shape, n_threads)
    return counts, sizes


def emit(parameters: Parameters, evidence: Evidence, counted: np.ndarray | None = None) -> np.ndarray:
    """(S, K) log emissions, relative to what the fixed sources alone would give."""
    data = evidence.data
    own = np.zeros(evidence.bonus.shape) if counted is None else counted * parameters.one_count
    logs = mixed_emissions(data.words, data.sentence_starts, evidence.odds, parameters.terms, own)
    return parameters.emission_weight * logs + evidence.bonus
