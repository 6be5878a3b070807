"""Forward-backward for the usual chain, in which a document may use any of H states.

Each step of one document waits for the step before, so documents advance side by side in `waves`. A step sums its
sentences' emissions from their terms, and later adds its posteriors to the terms' counts. Neither is ever held for a
whole chunk, since writing them out and reading them back would cost as much as the chain.
"""

from math import factorial
from typing import NamedTuple

import numpy as np

from topicweft.kernels.compiling import kernel
from topicweft.kernels.lane_products import TOGETHER, add_pairs, load_four, propagate
from topicweft.kernels.simd import LANES, Lanes, larger, load, nearest_power, spread, store, transpose
from topicweft.kernels.some_rows import SomeRows
from topicweft.kernels.vectors import IN_PLACE, aligned_rows, aligned_zeros, log64, u64
from topicweft.kernels.waves import Waves, count_terms, sum_terms

LOWEST_LOG = -500.0  # keeps a path alive when the states that it must visit are far less likely than the rest
_AS_WRITTEN = {**IN_PLACE, "fastmath": {"contract"}}  # regrouped, `nearest_power` would not round
_SERIES = tuple(1 / factorial(n) for n in range(11, -1, -1))
_TILE = 8  # steps whose transitions are counted while they are in the cache


class Expected(NamedTuple):
    terms: SomeRows  # (V, H): the posteriors of each term's sentences, summed
    start: np.ndarray  # (H,)
    transitions: np.ndarray  # (H, H)
    end: np.ndarray  # (H,)
    log_likelihoods: np.ndarray  # (D,)


class _Work(NamedTuple):
    """For one wave. A step's values are flat (state, lane), with the states padded."""

    emissions: np.ndarray  # (steps, values)
    forward: np.ndarray  # (steps, values), before their scales
    tops: np.ndarray  # (steps * LANES,) each sentence's largest log emission
    scales: np.ndarray  # (steps * LANES,) 1 over its probability, relative to that, given the sentences before it
    logs: np.ndarray  # one step's emissions
    message: np.ndarray  # one step's backward probabilities, times its scales
    opening: np.ndarray  # one step's: the start of each lane's latest document
    rows: np.ndarray  # (LANES, states): one step, lane by lane
    n_states: int


class _Sums(NamedTuple):
    terms: np.ndarray  # (present terms, states)
    pairs: np.ndarray  # (states, values)
    edges: np.ndarray  # (2, values): documents' first sentences, and their last
    log_likelihoods: np.ndarray


def free_forward_backward(
    table: np.ndarray, waves: Waves, start: np.ndarray, transitions: np.ndarray, end: np.ndarray
) -> Expected:
    """A sentence's log emissions are the sum of its terms' rows of the table. `start` is (H,) or (D, H).

    The table is (V, H), or for speed has the rows of `aligned_rows`.
    """
    n_states, longest = len(end), np.diff(waves.starts).max(initial=0)
    width, rows = n_states + -n_states % TOGETHER, aligned_rows(LANES, n_states)
    steps = np.zeros((2, n_states, width))  # there is no way into the states that pad
    steps[:, :, :n_states] = transitions, transitions.T
    emissions, forward = np.split(aligned_zeros(2 * longest, width * LANES), 2)
    (tops, scales), (logs, message, opening) = aligned_zeros(2, longest * LANES), aligned_zeros(3, rows.size)
    work = _Work(emissions, forward, tops, scales, logs, message, opening, rows, n_states)
    pairs, edges = np.split(aligned_zeros(width + 2, width * LANES), [width])
    sums = _Sums(aligned_rows(len(waves.present), n_states), pairs, edges, np.zeros(waves.n_documents))
    _infer(np.ascontiguousarray(table), waves, np.array(start, ndmin=2, order="C"), steps, end, work, sums)
    pairs, edges = (lanes.reshape(-1, width, LANES).sum(axis=2)[:, :n_states] for lanes in (pairs[:n_states], edges))
    counts = SomeRows((len(table), n_states), waves.present, sums.terms)
    return Expected(counts, edges[0], pairs * transitions, edges[1], sums.log_likelihoods)


@kernel(**_AS_WRITTEN)
def _exp(x: Lanes) -> Lanes:
    twos, power = nearest_power(x * spread(1.4426950408889634))
    rest, series = x - twos * spread(0.6931471805599453), spread(0.0)
    for coefficient in _SERIES:
        series = series * rest + spread(coefficient)
    return series * power


@kernel(**IN_PLACE)
def _turn_square(values: np.ndarray, at: int, gap: int) -> tuple[Lanes, ...]:
    return transpose(load_four(values, at, gap) + load_four(values, at + 4 * gap, gap))


@kernel(**IN_PLACE)
def _set_logs(work: _Work, t: int) -> None:
    """Turn the log emissions in `rows` into `logs`, and find each sentence's largest."""
    top = spread(-np.inf)
    for h in range(0, work.rows.shape[1], LANES):
        columns = _turn_square(work.rows[0], h, work.rows.shape[1])
        for k in range(LANES):
            store(work.logs, (h + k) * LANES, columns[k])
            if h + k < work.n_states:
                top = larger(top, columns[k])
    store(work.tops, t * LANES, top)


@kernel(**IN_PLACE)
def _open_documents(waves: Waves, slot: int, start: np.ndarray, opening: np.ndarray) -> None:
    for place in range(LANES):
        if not waves.follows[slot + place]:
            row = start[u64(min(waves.documents[slot + place], len(start) - 1))]
            for h in range(len(row)):
                opening[u64(h * LANES + place)] = row[h]


@kernel(**IN_PLACE)
def _carried(waves: Waves, slot: int, work: _Work, t: int) -> Lanes:
    """What makes the forward probabilities of the step before sum to 1, or 0 where a document starts."""
    return load(waves.follows, slot) * load(work.scales, max(t - 1, 0) * LANES)


@kernel(**_AS_WRITTEN)
def _step_forward(waves: Waves, slot: int, work: _Work, t: int, steps: np.ndarray, end: np.ndarray) -> None:
    """Each sentence's emissions are scaled to peak at 1, and take in the chance of ending there."""
    emissions, forward, total = work.emissions[t], work.forward[t], spread(0.0)
    if t:
        propagate(forward, work.forward[t - 1], steps)
    carried, opens = _carried(waves, slot, work, t), spread(1.0) - load(waves.follows, slot)
    top, ends = load(work.tops, t * LANES), load(waves.ends, slot)
    for h in range(len(end)):
        at, ending = h * LANES, (spread(1.0) - ends) + ends * spread(end[h])
        emission = ending * _exp(larger(load(work.logs, at) - top, spread(LOWEST_LOG)))
        joint = (load(forward, at) * carried + load(work.opening, at) * opens) * emission
        store(emissions, at, emission)
        store(forward, at, joint)
        total = total + joint
    store(work.scales, t * LANES, spread(1.0) / total)


@kernel(**IN_PLACE)
def _add_likelihoods(waves: Waves, first: int, stop: int, work: _Work, log_likelihoods: np.ndarray) -> None:
    logs, scales = work.tops[: stop - first], work.scales
    documents, goes_on, ends = waves.documents[first:], waves.follows[first + LANES :], waves.ends[first:]
    for i in range(len(logs)):
        logs[i] = (logs[i] - log64(scales[i])) * (goes_on[i] + ends[i])
    for i in range(len(logs)):
        log_likelihoods[u64(documents[i])] += logs[i]


@kernel(**_AS_WRITTEN)
def _step_back(waves: Waves, slot: int, work: _Work, t: int, reverse: np.ndarray, edges: np.ndarray) -> None:
    """Put the posteriors in `rows`. The emissions become what the step before has ahead, and give its `message`."""
    emissions, forward, message, firsts, lasts = work.emissions[t], work.forward[t], work.message, edges[0], edges[1]
    carried, opens = _carried(waves, slot, work, t), spread(1.0) - load(waves.follows, slot)
    followed, ends = load(waves.follows, slot + LANES), load(waves.ends, slot)
    closing = ends * load(work.scales, t * LANES)
    for at in range(0, len(reverse) * LANES, LANES):
        backward = load(message, at) * followed + closing
        posterior = load(forward, at) * backward
        store(emissions, at, load(emissions, at) * backward * carried)
        store(message, at, posterior)
        store(firsts, at, load(firsts, at) + posterior * opens)
        store(lasts, at, load(lasts, at) + posterior * ends)
    for h in range(0, len(reverse), LANES):
        rows = _turn_square(message, h * LANES, LANES)
        for place in range(LANES):
            store(work.rows[place], h, rows[place])
    if t:
        propagate(message, emissions, reverse)


@kernel(**IN_PLACE)
def _infer(
    table: np.ndarray, waves: Waves, start: np.ndarray, steps: np.ndarray, end: np.ndarray, work: _Work, sums: _Sums
) -> None:
    for wave in range(len(waves.starts) - 1):
        first, length = waves.starts[wave] * LANES, waves.starts[wave + 1] - waves.starts[wave]
        for t in range(length):
            slot = first + t * LANES
            if len(start) > 1 or not slot:
                _open_documents(waves, slot, start, work.opening)
            sum_terms(waves, slot // LANES, table, work.rows)
            _set_logs(work, t)
            _step_forward(waves, slot, work, t, steps[0], end)
        _add_likelihoods(waves, first, first + length * LANES, work, sums.log_likelihoods)
        for t in range(length - 1, -1, -1):
            slot = first + t * LANES
            _step_back(waves, slot, work, t, steps[1], sums.edges)
            count_terms(waves, slot // LANES, work.rows, sums.terms)
            if t % _TILE == 0:
                add_pairs(sums.pairs, work.forward, work.emissions, max(t, 1), min(t + _TILE, length))
