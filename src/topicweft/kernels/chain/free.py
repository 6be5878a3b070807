"""Forward-backward for the chain without constraints, in which a document may use any of H states.

    forward[t, j] = emission[t, j] * sum_i forward[t - 1, i] * transitions[i, j]
    backward[t - 1, i] = sum_j transitions[i, j] * emission[t, j] * backward[t, j]

Each step of one document waits for the step before, so LANES documents advance side by side in a wave. A wave is as
long as its longest document, and short ones queue up to fill its other lanes. All waves together have T steps, each
with a slot in every lane. Arrays of slots are flat (step, lane). One step's values are flat (state, lane), with the
states padded to a multiple of four.

A step sums its sentences' log emissions from their terms, and later adds its posteriors to the terms' counts. Neither
is ever held for a whole chunk, since writing them out and reading them back would cost as much as the chain.
"""

from math import factorial
from typing import NamedTuple

import numpy as np

from topicweft.arrays.ragged import members, offsets, owners
from topicweft.kernels.simd.compiling import FUSED, in_place
from topicweft.kernels.simd.lanes import (
    LANES,
    Lanes,
    larger,
    load,
    load_rest,
    nearest_power,
    spread,
    store,
    transpose,
)
from topicweft.kernels.simd.vectors import aligned_rows, aligned_zeros, log64, prefetch_from, u64
from topicweft.kernels.some_rows import SomeRows, renumber

Rows = tuple[np.ndarray, np.ndarray]  # a table, and the number of its row for each of the N terms
Four = tuple[Lanes, Lanes, Lanes, Lanes]

LOWEST_LOG = -500.0  # keeps a path alive when the states that it must visit are far less likely than the rest
_TOGETHER = 4  # sums that any processor keeps in registers at once
_AHEAD = 48  # how many terms ahead a row is prefetched
_TILE = 8  # steps whose transitions are counted while they are in the cache
_EXP_SERIES = tuple(1 / factorial(n) for n in range(11, -1, -1))


class Waves(NamedTuple):
    starts: np.ndarray  # (waves + 1,) into the steps
    documents: np.ndarray  # (T * LANES,), 0 in an idle slot
    follows: np.ndarray  # ((T + 1) * LANES,) 1.0 for a sentence that is not its document's first
    ends: np.ndarray  # (T * LANES,) 1.0 for a sentence that is its document's last
    term_starts: np.ndarray  # (T + 1,) into the terms
    terms: np.ndarray  # (N,) int32, in the order of the slots
    lanes: np.ndarray  # (N,) uint8: each term's lane, so that one loop takes all of a step's sentences
    present: np.ndarray  # the distinct terms
    places: np.ndarray  # (N,) of the terms among those
    n_documents: int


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
    opening: np.ndarray  # the start probabilities of each lane's current document
    rows: np.ndarray  # (LANES, states): one step, lane by lane
    n_states: int


class _Sums(NamedTuple):
    terms: np.ndarray  # (present terms, states)
    pairs: np.ndarray  # (states, values)
    edges: np.ndarray  # (2, values): documents' first sentences, and their last
    log_likelihoods: np.ndarray


def lay_out(terms: np.ndarray, sentence_starts: np.ndarray, document_starts: np.ndarray) -> Waves:
    lengths, owner = np.diff(document_starts), owners(document_starts)
    queue = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    first_slots, starts = np.zeros(len(lengths), np.int64), np.zeros(len(queue) + 1, np.int64)
    starts = starts[: _fill_lanes(lengths, queue, first_slots, starts) + 1]
    numbers, n_slots = np.arange(len(owner)) - document_starts[owner], starts[-1] * LANES
    slots = first_slots[owner] + LANES * numbers
    documents, sizes = np.zeros(n_slots, dtype=np.int32), np.zeros(n_slots, dtype=np.int64)
    follows, ends, sentences = np.zeros(n_slots + LANES), np.zeros(n_slots), np.full(n_slots, -1)
    documents[slots], sizes[slots], sentences[slots] = owner, np.diff(sentence_starts), np.arange(len(owner))
    follows[slots], ends[slots] = numbers > 0, numbers == lengths[owner] - 1
    terms = terms[members(sentence_starts, sentences[sentences >= 0])].astype(np.int32)
    present, places = renumber(terms, int(terms.max(initial=0)) + 1)
    lanes = np.tile(np.arange(LANES, dtype=np.uint8), starts[-1]).repeat(sizes)
    term_starts = offsets(sizes)[::LANES].copy()
    return Waves(starts, documents, follows, ends, term_starts, terms, lanes, present, places, len(lengths))


@in_place()
def _fill_lanes(lengths: np.ndarray, queue: np.ndarray, first_slots: np.ndarray, starts: np.ndarray) -> int:
    """Set each document's first slot and each wave's start, and count the waves.

    Documents leave both ends of a queue that is longest first.
    """
    front, back, wave = 0, len(queue), 0
    while front < back:
        end = starts[wave + 1] = starts[wave] + lengths[queue[front]]
        for place in range(LANES):
            t = starts[wave]
            while front < back:
                if t + lengths[queue[front]] <= end:
                    document, front = queue[front], front + 1
                elif t + lengths[queue[back - 1]] <= end:
                    document, back = queue[back - 1], back - 1
                else:
                    break
                first_slots[document] = t * LANES + place
                t += lengths[document]
        wave += 1
    return wave


def free_forward_backward(
    table: np.ndarray, waves: Waves, start: np.ndarray, transitions: np.ndarray, end: np.ndarray
) -> Expected:
    """A sentence's log emissions are the sum of its terms' rows of the table. `start` is (H,) or (D, H).

    The table is (V, H), or for speed has the rows of `aligned_rows`.
    """
    n_states, longest = len(end), np.diff(waves.starts).max(initial=0)
    width, rows = n_states + -n_states % _TOGETHER, aligned_rows(LANES, n_states)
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


@in_place()
def _sum_terms(waves: Waves, step: int, table: np.ndarray, rows: np.ndarray) -> None:
    """Set each lane's row to the sum of its terms' rows of the table."""
    for place in range(LANES):
        for h in range(0, rows.shape[1], LANES):
            store(rows[place], h, spread(0.0))
    terms = table, waves.terms
    _add_rows((rows, waves.lanes), terms, terms, waves.term_starts[step], waves.term_starts[step + 1], 1)


@in_place()
def _count_terms(waves: Waves, step: int, rows: np.ndarray, counts: np.ndarray) -> None:
    """Add each lane's row to its terms' counts. The terms are taken last first, as the steps are."""
    terms = counts, waves.places
    _add_rows(terms, (rows, waves.lanes), terms, waves.term_starts[step + 1] - 1, waves.term_starts[step] - 1, -1)


@in_place()
def _add_rows(target: Rows, source: Rows, far: Rows, first: int, stop: int, way: int) -> None:
    """Add the source's rows to the target's, for range(first, stop, way). `far`, the large one, is prefetched."""
    width = target[0].shape[1]
    for h in range(0, width, 3 * LANES):
        # A constant number of blocks in each branch leaves no test in the loop.
        if width - h >= 3 * LANES:
            _add_blocks(target, source, far, first, stop, way, h, 3)
        elif width - h == 2 * LANES:
            _add_blocks(target, source, far, first, stop, way, h, 2)
        else:
            _add_blocks(target, source, far, first, stop, way, h, 1)


@in_place()
def _add_blocks(target: Rows, source: Rows, far: Rows, first: int, stop: int, way: int, h: int, n_blocks: int) -> None:
    last = u64(len(far[1]) - 1)
    for i in range(first, stop, way):
        sums, row = target[0][u64(target[1][u64(i)])], source[0][u64(source[1][u64(i)])]
        soon = far[0][u64(far[1][min(u64(np.int64(i + way * _AHEAD)), last)])]  # a place below 0 wraps round
        for block in range(n_blocks):
            at = h + block * LANES
            prefetch_from(soon, at)
            store(sums, at, load(sums, at) + load_rest(row, at))


@in_place()
def _load_four(values: np.ndarray, at: int, gap: int) -> Four:
    return load(values, at), load(values, at + gap), load(values, at + 2 * gap), load(values, at + 3 * gap)


@in_place()
def _spread_four(row: np.ndarray, j: int) -> Four:
    return spread(row[u64(j)]), spread(row[u64(j + 1)]), spread(row[u64(j + 2)]), spread(row[u64(j + 3)])


@in_place()
def _store_four(values: np.ndarray, at: int, four: Four) -> None:
    for k in range(_TOGETHER):
        store(values, at + k * LANES, four[k])


@in_place()
def _add_four(sums: Four, weight: Lanes, four: Four) -> Four:
    (a, b, c, d), (w, x, y, z) = sums, four
    return a + weight * w, b + weight * x, c + weight * y, d + weight * z


@in_place()
def _propagate(target: np.ndarray, source: np.ndarray, steps: np.ndarray) -> None:
    """target[j] = the sum of source[i] * steps[i, j]."""
    for j in range(0, steps.shape[1], _TOGETHER):
        sums = spread(0.0), spread(0.0), spread(0.0), spread(0.0)
        for i in range(len(steps)):
            sums = _add_four(sums, load(source, i * LANES), _spread_four(steps[i], j))
        _store_four(target, j * LANES, sums)


@in_place()
def _add_pairs(pairs: np.ndarray, before: np.ndarray, after: np.ndarray, begin: int, end: int) -> None:
    """Add before[t - 1, i] * after[t, j] to pairs[i, j], for these t."""
    for at in range(0, pairs.shape[1], _TOGETHER * LANES):
        for i in range(len(pairs)):
            sums = _load_four(pairs[i], at, LANES)
            for t in range(u64(begin), u64(end)):
                sums = _add_four(sums, load(before[t - u64(1)], i * LANES), _load_four(after[t], at, LANES))
            _store_four(pairs[i], at, sums)


@in_place(FUSED)  # regrouped, `nearest_power` would not round
def _exp(x: Lanes) -> Lanes:
    twos, power = nearest_power(x * spread(1.4426950408889634))
    rest, series = x - twos * spread(0.6931471805599453), spread(0.0)
    for coefficient in _EXP_SERIES:
        series = series * rest + spread(coefficient)
    return series * power


@in_place()
def _load_transposed(values: np.ndarray, at: int, gap: int) -> tuple[Lanes, ...]:
    return transpose(_load_four(values, at, gap) + _load_four(values, at + 4 * gap, gap))


@in_place()
def _set_logs(work: _Work, t: int) -> None:
    """Transpose the log emissions in `rows` into `logs`, and find each sentence's largest."""
    top = spread(-np.inf)
    for h in range(0, work.rows.shape[1], LANES):
        columns = _load_transposed(work.rows[0], h, work.rows.shape[1])
        for k in range(LANES):
            store(work.logs, (h + k) * LANES, columns[k])
            if h + k < work.n_states:
                top = larger(top, columns[k])
    store(work.tops, t * LANES, top)


@in_place()
def _open_documents(waves: Waves, slot: int, start: np.ndarray, opening: np.ndarray) -> None:
    for place in range(LANES):
        if not waves.follows[slot + place]:
            row = start[u64(min(waves.documents[slot + place], len(start) - 1))]
            for h in range(len(row)):
                opening[u64(h * LANES + place)] = row[h]


@in_place()
def _carried(waves: Waves, slot: int, work: _Work, t: int) -> Lanes:
    """What makes the forward probabilities of the step before sum to 1, or 0 where a document starts."""
    return load(waves.follows, slot) * load(work.scales, max(t - 1, 0) * LANES)


@in_place(FUSED)
def _step_forward(waves: Waves, slot: int, work: _Work, t: int, steps: np.ndarray, end: np.ndarray) -> None:
    """Each sentence's emissions are scaled to peak at 1, and take in the chance of ending there."""
    emissions, forward, total = work.emissions[t], work.forward[t], spread(0.0)
    if t:
        _propagate(forward, work.forward[t - 1], steps)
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


@in_place()
def _add_likelihoods(waves: Waves, first: int, stop: int, work: _Work, log_likelihoods: np.ndarray) -> None:
    """A sentence that is not idle adds its largest log emission, less the log of its scale."""
    logs, scales = work.tops[: stop - first], work.scales
    documents, goes_on, ends = waves.documents[first:], waves.follows[first + LANES :], waves.ends[first:]
    for i in range(len(logs)):
        logs[i] = (logs[i] - log64(scales[i])) * (goes_on[i] + ends[i])
    for i in range(len(logs)):
        log_likelihoods[u64(documents[i])] += logs[i]


@in_place(FUSED)
def _step_back(waves: Waves, slot: int, work: _Work, t: int, reverse: np.ndarray, edges: np.ndarray) -> None:
    """Put the posteriors in `rows`, multiply the emissions by `backward`, and set `message` for the step before."""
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
        rows = _load_transposed(message, h * LANES, LANES)
        for place in range(LANES):
            store(work.rows[place], h, rows[place])
    if t:
        _propagate(message, emissions, reverse)


@in_place()
def _infer(
    table: np.ndarray, waves: Waves, start: np.ndarray, steps: np.ndarray, end: np.ndarray, work: _Work, sums: _Sums
) -> None:
    for wave in range(len(waves.starts) - 1):
        first, length = waves.starts[wave] * LANES, waves.starts[wave + 1] - waves.starts[wave]
        for t in range(length):
            slot = first + t * LANES
            if len(start) > 1 or not slot:
                _open_documents(waves, slot, start, work.opening)
            _sum_terms(waves, slot // LANES, table, work.rows)
            _set_logs(work, t)
            _step_forward(waves, slot, work, t, steps[0], end)
        _add_likelihoods(waves, first, first + length * LANES, work, sums.log_likelihoods)
        for t in range(length - 1, -1, -1):
            slot = first + t * LANES
            _step_back(waves, slot, work, t, steps[1], sums.edges)
            _count_terms(waves, slot // LANES, work.rows, sums.terms)
            if t % _TILE == 0:
                _add_pairs(sums.pairs, work.forward, work.emissions, max(t, 1), min(t + _TILE, length))
