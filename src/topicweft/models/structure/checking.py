"""Whether a fit's order and its parts predict held-out text better than none. A fit finds some even in noise."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from topicweft.models.structure.chain import Chain, normalised
from topicweft.models.structure.emissions import DocumentMixture, Sum
from topicweft.models.structure.encoding import Encoded

Trial = Callable[[Encoded], tuple[Chain, Sum]]  # what a short fit learns from some documents

_SIZES = 400, 4000  # documents; the larger trial is made only if the smaller finds no order
_MOST_TOKENS_EACH = 500  # for each of those documents, on average, so that long ones cost no more
_SHUFFLES = 3
_SIGNIFICANT = 3.0  # standard errors


def check_structure(data: Encoded, trial: Trial, seed: int) -> tuple[bool, bool]:
    """Whether there is an order, and whether there are parts. Each half of the documents is predicted by the other."""
    rng, sizes = np.random.default_rng(seed), np.diff(data.sentence_starts[data.document_starts])
    documents = rng.permutation(np.flatnonzero(sizes))
    if len(documents) < 2:
        return False, False
    affordable = [np.count_nonzero(sizes[documents[:size]].cumsum() <= size * _MOST_TOKENS_EACH) for size in _SIZES]
    for size in sorted({max(n, 2) for n in affordable}):
        halves = [data.take(half) for half in np.array_split(documents[:size], 2)]
        of_order, of_parts = [], []
        for train, test in halves, halves[::-1]:
            chain, emission = trial(train)
            of_order.append(_order_gains(chain, emission, test, rng))
            if _is_positive(np.concatenate(of_order)):
                return True, True
            of_parts.append(_part_gains(chain, emission, test))
    return False, _is_positive(np.concatenate(of_parts))


def _order_gains(chain: Chain, emission: Sum, data: Encoded, rng: np.random.Generator) -> np.ndarray:
    """By how much each document's log likelihood exceeds that of its sentences in a random order."""
    logs = emission.log_likelihoods(data, emission.observe(data))
    orders = (np.lexsort((rng.random(len(logs)), data.sentence_documents)) for _ in range(_SHUFFLES))
    at_random = np.mean([chain.document_logs(logs[order], data.outline) for order in orders], axis=0)
    return chain.document_logs(logs, data.outline) - at_random


def _part_gains(chain: Chain, emission: Sum, data: Encoded) -> np.ndarray:
    """By how much each document's terms are likelier if each sentence has one topic than if all topics were one."""
    shares = chain.infer(emission.log_likelihoods(data, emission.observe(data)), data.outline)[0].mean(axis=0)
    mixture = emission.part(DocumentMixture)
    odds, merged = mixture.observe(data), replace(mixture, terms=mixture.terms @ normalised(shares)[:, None])
    ratios = mixture.log_likelihoods(data, odds) - merged.log_likelihoods(data, odds)
    return data.document_sums(np.logaddexp.reduce(ratios + np.log(shares + 1e-30), axis=1))


def _is_positive(gains: np.ndarray) -> bool:
    """More so than if each gain had been as likely to be a loss. No one document can decide that."""
    return bool(gains.sum() > _SIGNIFICANT * np.sqrt(gains @ gains) + 1e-3)
